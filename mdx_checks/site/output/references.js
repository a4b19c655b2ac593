// Shows the equation that a link cites, though it lies in a closed tab or a folded note.
(() => {
  if (window.mdxChecksReferences) return;
  window.mdxChecksReferences = true;

  const PANEL = ".tabbed-set :is(.tabbed-block, .tabbed-content)";

  // PyMdown has two styles of tab: all panels after the buttons, or each after its own.
  function buttonOf(panel) {
    const group = panel.closest(".tabbed-set");
    const panels = group.querySelectorAll(":scope > .tabbed-content > .tabbed-block");
    const all = panels.length ? panels : group.querySelectorAll(":scope > .tabbed-content");
    return group.querySelectorAll(":scope > input")[[...all].indexOf(panel)];
  }

  function reveal(hash) {
    if (!hash.startsWith("#mjx-eqn")) return;
    const target = document.getElementById(decodeURIComponent(hash.slice(1)));
    let opened = false;
    for (let outer = target; outer; outer = outer.parentElement) {
      const button = outer.matches(PANEL) && buttonOf(outer);
      if (button && !button.checked) {
        button.click();
        opened = true;
      } else if (outer.matches("details:not([open])")) {
        outer.open = opened = true;
      }
    }
    // After the theme has scrolled to keep the tab's button in place.
    if (opened) setTimeout(() => target.scrollIntoView({ block: "center" }));
  }

  const revealCurrent = () => reveal(location.hash);
  document.addEventListener("click", ({ target }) => {
    const link = target.closest?.("a[href]");
    if (link?.pathname === location.pathname) reveal(link.hash);
  }, true);
  addEventListener("hashchange", revealCurrent);
  addEventListener("DOMContentLoaded", () => {
    // Material announces each page that its instant navigation swaps in.
    window.document$ ? document$.subscribe(() => setTimeout(revealCurrent)) : revealCurrent();
  });
})();
