// Lets a reader copy LaTeX. The maths shows without this script. It listens on the document, since
// a theme with instant navigation swaps the content without loading scripts again.
(() => {
  if (window.mdxChecksCopy) return;
  window.mdxChecksCopy = true;

  const NOTICE_MS = 2500;
  const displays = document.getElementsByClassName("mdx-display");
  const buttons = new WeakMap();
  let pointed = null;

  const around = (node, selector) =>
    (node instanceof Element ? node : node?.parentElement)?.closest(selector);
  // A mistake that is shown on purpose must not be copied without saying so.
  const verdictOn = (node) => around(node, ".mdx-erratum")?.querySelector(".mdx-verdict");

  // Buttons wait for the reader's first move, so that they cost nothing while the page loads.
  function addButtons() {
    for (const display of displays) {
      if (buttons.has(display)) continue;
      const button = document.createElement("button");
      button.type = "button";
      button.className = "mdx-copy";
      button.textContent = display.dataset.copy;
      button.setAttribute("aria-live", "polite");
      button.addEventListener("click", () => copyDisplay(display, button));
      buttons.set(display, button);
      display.append(button);
    }
  }

  async function copyDisplay(display, button) {
    const { tex, copy, copied, notCopied } = display.dataset;
    const verdict = verdictOn(display);
    try {
      await navigator.clipboard.writeText(verdict ? `${tex}\n% ${verdict.textContent}` : tex);
      button.textContent = copied;
    } catch {
      // The browser may refuse, and a page served without HTTPS has no `clipboard` at all.
      getSelection().selectAllChildren(display);
      button.textContent = document.execCommand("copy") ? copied : notCopied;
    }
    setTimeout(() => (button.textContent = copy), NOTICE_MS);
  }

  // The box round a display and its button holds every straight path from one to the other.
  function isOnTheWay({ clientX: x, clientY: y }) {
    const { left, right, bottom } = pointed.getBoundingClientRect();
    const { top } = buttons.get(pointed).getBoundingClientRect();
    return left <= x && x <= right && top <= y && y <= bottom;
  }

  function followPointer(event) {
    if (pointed && isOnTheWay(event)) return;
    pointed?.classList.remove("mdx-pointed");
    pointed = around(event.target, ".mdx-display");
    if (!pointed) return;
    addButtons();
    pointed.classList.add("mdx-pointed");
  }

  // A selection that holds maths is copied with each formula as its LaTeX.
  function copySelection(event) {
    const selection = getSelection();
    if (selection.isCollapsed) return;
    const range = selection.getRangeAt(0).cloneRange();
    const first = around(range.startContainer, ".mdx-math");
    const last = around(range.endContainer, ".mdx-math");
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
    // Of a mark, what qualifies the formula is kept: its verdict and its caveats.
    for (const mark of copy.querySelectorAll(".mdx-mark")) {
      mark.replaceChildren(...mark.querySelectorAll(".mdx-verdict, .mdx-caveat"));
    }
    const verdict = verdictOn(range.endContainer);
    if (verdict && range.comparePoint(verdict, 0) > 0) copy.append("\n", verdict.cloneNode(true));
    event.clipboardData.setData("text/plain", copy.textContent);
    event.clipboardData.setData("text/html", copy.innerHTML);
    event.preventDefault();
  }

  document.addEventListener("pointermove", followPointer);
  document.addEventListener("pointerdown", followPointer);
  document.addEventListener("keydown", addButtons);
  document.addEventListener("focusin", addButtons);
  document.addEventListener("copy", copySelection);
})();
