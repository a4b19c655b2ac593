// Starts MathJax from SOURCES, with no browser, file system or network to lean on.

globalThis.global = globalThis;
globalThis.console = { log() {}, warn() {}, error() {} };

const run = (path) => void (0, eval)(SOURCES[path]);

globalThis.MathJax = {
  loader: {
    paths: { mathjax: "/mathjax", fonts: "/@mathjax" },
    require: run,
    load: ["adaptors/liteDOM", "input/tex-base", "output/chtml"],
  },
  output: { font: "mathjax-newcm" },
  chtml: { fontURL: "FONTS" },
  startup: { typeset: false },
};
run("/mathjax/startup.js");
