// Keeps the reader's place when the language is switched. Translations share their anchors.

function anchorInView() {
  const top = document.querySelector(".md-header").getBoundingClientRect().bottom;
  const anchors = [...document.querySelectorAll("article :is(h2, h3, h4, .mdx-block, tr)[id]")];
  const offset = (anchor) => anchor.getBoundingClientRect().top - top;
  // The anchor in the address is kept while it is on screen. Near a page's end it cannot reach the top.
  const linked = anchors.find((anchor) => anchor.matches(":target"));
  if (linked && offset(linked) >= 0 && offset(linked) < innerHeight - top) return linked;
  if (scrollY === 0) return undefined;
  const reached = anchors.filter((anchor) => offset(anchor) < innerHeight / 5);
  return reached.find((anchor) => offset(anchor) > -2 * top) ?? reached.at(-1);
}

// Set ahead of the click, so that opening the link in a new tab keeps the place too.
for (const link of document.querySelectorAll(".md-select__link")) {
  for (const type of ["pointerenter", "focus", "click"]) {
    link.addEventListener(type, () => (link.hash = anchorInView()?.id ?? ""));
  }
}
