// Which of MathJax's TeX packages a page has.

// What MathJax's default build has or loads by itself, and those that only add commands. Each comes
// after those that it needs.
const STANDING = [
  "newcommand", "ams", "textmacros", "action", "amscd", "bbox", "boldsymbol", "braket",
  "bussproofs", "enclose", "cancel", "empheq", "cases", "centernot", "color", "extpfeil",
  "gensymb", "html", "mathtools", "mhchem", "textcomp", "unicode", "upgreek", "verb",
];
// These change what commands mean, so a page or the site has to ask for them. Left out on purpose:
// texhtml and setoptions, which let TeX write markup, and noerrors and noundefined, which hide
// mistakes.
const OPTIONAL = ["begingroup", "colortbl", "colorv2", "fontsizev3", "physics", "units"];

// A lower number wins. MathJax's own packages have 1 to 10, and an author's definitions -100.
const PRIORITY = { overriding: 2, autoloaded: 10, fallback: 20 };

const configurationOf = (name) =>
  MathJax._.input.tex.Configuration.ConfigurationHandler.get(name);

function loadPackages() {
  for (const name of [...STANDING, ...OPTIONAL]) run(`/mathjax/input/tex/extensions/${name}.js`);
}

/** In a browser these are loaded only if nothing else defines their commands, as physics does. */
function letAutoloadedGiveWay(input) {
  const commands = input.parseOptions.handlers.get("macro");
  for (const name of ["braket", "color"]) {
    const maps = configurationOf(name).handler.macro;
    commands.remove(maps);
    commands.add(maps, null, PRIORITY.autoloaded);
  }
}

/** The optional package that would define a command, if any. */
function packageDefining(command) {
  const { MapHandler } = MathJax._.input.tex.MapHandler;
  const defines = (map) => MapHandler.getMap(map)?.contains(command);
  return OPTIONAL.find((name) => configurationOf(name).handler.macro.some(defines));
}

const CHEMISTRY = /^(?:ce|pu|tripledash|mhchem\w+)$/;
let hasChemistryFont = false;

function loadChemistryFont() {
  if (!hasChemistryFont) run("/@mathjax/mathjax-mhchem-font-extension/chtml.js");
  hasChemistryFont = true;
}
