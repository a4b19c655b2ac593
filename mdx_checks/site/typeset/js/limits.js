// Bounds on one formula. They are counted, not timed, so that a slow machine gives the same answer.

const LIMITS = {
  characters: [50_000, "characters"],
  expansions: [20_000, "macro expansions; does a macro call itself?"],
  expanded: [1_000_000, "characters of expanded macros; does a macro call itself?"],
  nodes: [60_000, "symbols and groups"],
  depth: [200, "levels of nesting"],
  repeats: [100, "repeated columns"],
  cells: [20_000, "table cells"],
  drawn: [60_000, "characters to draw"],
};

/** A formula is at fault, and the message says how. */
class Refusal extends Error {}

function checkLimit(name, amount) {
  const [limit, what] = LIMITS[name];
  if (amount > limit) {
    throw new Refusal(`too large to typeset: more than ${limit.toLocaleString("en")} ${what}`);
  }
}

let spent = {};

function resetLimits() {
  spent = {};
}

function spend(name, amount) {
  checkLimit(name, (spent[name] = (spent[name] ?? 0) + amount));
}

/** Makes `object[method]` call `check` with its arguments first. */
function before(object, method, check) {
  const original = object[method];
  object[method] = function (...args) {
    check.apply(this, args);
    return original.apply(this, args);
  };
}

/** What `parser.GetArgument` would give next. */
function peekArgument(parser) {
  const start = parser.i;
  parser.GetBrackets("\\begin");
  const argument = parser.GetArgument("\\begin");
  parser.i = start;
  return argument;
}

function installLimits() {
  const { tex } = MathJax._.input;
  // MathJax counts expansions for each group apart, so macros that double escape its own limit.
  tex.ParseUtil.ParseUtil.checkMaxMacros = () => spend("expansions", 1);
  before(tex.ParseUtil.ParseUtil, "addArgs", (_, expansion) => spend("expanded", expansion.length));
  before(MathJax.startup.document.mmlFactory, "create", () => spend("nodes", 1));
  before(MathJax._.core.MmlTree.MmlNode.TextNode.prototype, "setText", (text) =>
    spend("drawn", text.length),
  );
  before(tex.ColumnParser.ColumnParser.prototype, "repeat", function (state) {
    checkLimit("repeats", parseInt(this.getBraces({ ...state })));
  });
  before(tex.TokenMap.EnvironmentMap.prototype, "parse", ([parser, name]) => {
    if (/align(ed)?at/.test(name)) checkLimit("repeats", parseInt(peekArgument(parser)));
  });
}

/** Short rows are filled out to the longest, so a short formula can make a vast table. */
function spendCells(table) {
  const rows = table.childNodes;
  spend("cells", rows.length * Math.max(0, ...rows.map((row) => row.childNodes.length)));
}
