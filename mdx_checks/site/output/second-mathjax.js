// A MathJax 3 that the site still loads would typeset the MathML that is there for screen readers.
(() => {
  const finder = window.MathJax?._?.input?.mathml?.FindMathML?.FindMathML.prototype;
  const process = finder?.processMath;
  if (!process) return;
  finder.processMath = function (found) {
    return process.call(this, new Set([...found].filter((math) => !math.closest(".mdx-math"))));
  };
})();
