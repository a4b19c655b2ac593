// Starts MathJax from SOURCES, with no browser, file system or network to lean on.

globalThis.global = globalThis;
globalThis.console = { log() {}, warn() {}, error() {} };

// Left out on purpose: texhtml, setoptions and require, which let TeX write markup or load code,
// and noerrors and noundefined, which hide mistakes.
const PACKAGES = [
  "ams", "amscd", "bbox", "boldsymbol", "braket", "cancel", "cases", "centernot", "color",
  "empheq", "enclose", "extpfeil", "gensymb", "html", "mathtools", "newcommand", "textcomp",
  "textmacros", "unicode", "upgreek", "verb",
];

const run = (path) => void (0, eval)(SOURCES[path]);

globalThis.MathJax = {
  loader: {
    paths: { mathjax: "/mathjax", fonts: "/@mathjax" },
    require: run,
    load: [
      "adaptors/liteDOM", "input/tex-base", "output/chtml",
      ...PACKAGES.map((name) => `[tex]/${name}`),
    ],
  },
  output: { font: "mathjax-newcm" },
  chtml: { fontURL: "FONTS" },
  startup: { typeset: false },
};
run("/mathjax/startup.js");
