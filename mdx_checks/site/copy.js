// Lets a reader copy LaTeX. The maths shows without this script.
(() => {
  if (window.mdxChecksCopy) return;
  window.mdxChecksCopy = true;

  const formulaAround = (node) =>
    (node instanceof Element ? node : node?.parentElement)?.closest(".mdx-math");

  function offerButton({ target }) {
    const display = formulaAround(target);
    if (!display?.dataset.copy || !navigator.clipboard || display.querySelector(".mdx-copy")) return;
    const button = document.createElement("button");
    button.type = "button";
    button.className = "mdx-copy";
    button.textContent = display.dataset.copy;
    button.setAttribute("aria-live", "polite");
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(display.dataset.tex);
      button.textContent = display.dataset.copied;
      setTimeout(() => (button.textContent = display.dataset.copy), 1500);
    });
    display.append(button);
  }

  // A selection that holds maths is copied with each formula as its LaTeX.
  function copySelection(event) {
    const selection = getSelection();
    if (selection.isCollapsed) return;
    const range = selection.getRangeAt(0).cloneRange();
    const first = formulaAround(range.startContainer);
    const last = formulaAround(range.endContainer);
    if (first) range.setStartBefore(first);
    if (last) range.setEndAfter(last);
    const copy = document.createElement("div");
    copy.append(range.cloneContents());
    const formulas = copy.querySelectorAll(".mdx-math");
    if (!formulas.length) return;
    for (const formula of formulas) {
      const dollars = formula.matches(".mdx-display") ? "$$" : "$";
      formula.replaceWith(dollars + formula.dataset.tex + dollars);
    }
    for (const mark of copy.querySelectorAll(".mdx-mark")) mark.remove();
    event.clipboardData.setData("text/plain", copy.textContent);
    event.clipboardData.setData("text/html", copy.innerHTML);
    event.preventDefault();
  }

  document.addEventListener("pointerover", offerButton);
  document.addEventListener("focusin", offerButton);
  document.addEventListener("copy", copySelection);
})();
