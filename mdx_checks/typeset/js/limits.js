// Bounds on one formula. They are counted, not timed, so that a slow machine gives the same answer.

const LIMITS = {
  characters: 50_000,
  expansions: 20_000,
  nodes: 60_000,
  depth: 200,
  drawnCharacters: 500_000,
  repeats: 100,
};

/** A formula is at fault, and the message says how. */
class Refusal extends Error {}

const pastLimit = (name, what) =>
  new Refusal(`too large to typeset: more than ${LIMITS[name].toLocaleString("en")} ${what}`);

let spent = {};

function resetLimits(tex) {
  spent = { expansions: 0, nodes: 0, drawnCharacters: 0 };
  if (tex.length > LIMITS.characters) throw pastLimit("characters", "characters");
}

/** Makes `object[method]` call `check` with its arguments first. */
function before(object, method, check) {
  const original = object[method];
  object[method] = function (...args) {
    check.apply(this, args);
    return original.apply(this, args);
  };
}

function checkRepeats(count) {
  if (parseInt(count) > LIMITS.repeats) throw pastLimit("repeats", "repeated columns");
}

/** What `parser.GetArgument` would give next. */
function peekArgument(parser) {
  const start = parser.i;
  parser.GetBrackets("\\begin");
  const argument = parser.GetArgument("\\begin");
  parser.i = start;
  return argument;
}

// MathJax counts expansions for each group apart, so macros that double escape its own limit.
function installLimits() {
  const { tex } = MathJax._.input;
  tex.ParseUtil.ParseUtil.checkMaxMacros = () => {
    if (++spent.expansions > LIMITS.expansions) {
      throw pastLimit("expansions", "macro expansions; does a macro call itself?");
    }
  };
  before(MathJax.startup.document.mmlFactory, "create", () => {
    if (++spent.nodes > LIMITS.nodes) throw pastLimit("nodes", "symbols and groups");
  });
  // A tall bracket is drawn with as many pieces as its height needs.
  before(MathJax.startup.adaptor, "text", (text) => {
    spent.drawnCharacters += text.length;
    if (spent.drawnCharacters > LIMITS.drawnCharacters) {
      throw pastLimit("drawnCharacters", "characters to draw");
    }
  });
  before(tex.ColumnParser.ColumnParser.prototype, "repeat", function (state) {
    checkRepeats(this.getBraces({ ...state }));
  });
  before(tex.TokenMap.EnvironmentMap.prototype, "parse", function ([parser, name]) {
    if (/align(ed)?at/.test(name) && this.contains(name)) checkRepeats(peekArgument(parser));
  });
}
