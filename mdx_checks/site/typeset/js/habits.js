// Lets MathJax show maths as people type it.

// Commands that would restyle the page. Their maths is shown, and the rest dropped.
function onlyMaths(parser, command) {
  parser.GetArgument(command);
  parser.Push(parser.create("node", "TeXAtom", [parser.ParseArg(command)]));
}

function harmlessStyle(parser, command) {
  const style = parser.GetArgument(command).split(";").filter(isHarmlessStyle).join(";");
  parser.Push(parser.create("node", "TeXAtom", [parser.ParseArg(command)], style ? { style } : {}));
}

const DISARMED = { class: onlyMaths, cssId: onlyMaths, data: onlyMaths, style: harmlessStyle };

const MISSING = String.raw`\def\medspace{\:}\def\thickspace{\;}\def\vspace#1{}\def\lefteqn{\mathrlap}
  \def\widecheck{\check}\def\overrightharpoon#1{\overset{\rightharpoonup}{#1}}
  \newenvironment{subequations}{}{}`;

const OUTER_EQUATION = /^\s*\\begin\s*\{(equation\*?)\}([^]*)\\end\s*\{\1\}\s*$/;
const OUTER_ROWS = /^\s*\\begin\s*\{(aligned|split|gathered)\}([^]*)\\end\s*\{\1\}\s*$/;
const WHOLE_DISPLAY = /\\(begin|end)\s*\{(align|gather|equation)\*?\}/g;
const INNER_FORMS = { align: "aligned", gather: "gathered", equation: "gathered" };
const environment = (name, rows) => `\\begin{${name}}${rows}\n\\end{${name}}`;

// What the checker reads and MathJax refuses as typed, by MathJax's name for its refusal.
const REPAIRS = {
  Misplaced: (tex) => environment("aligned", tex),
  MultipleCommand: (tex) => environment(tex.includes("&") ? "align*" : "gather*", tex),
  CommandNotAllowedInEnv: (tex) =>
    tex.replace(OUTER_EQUATION, "$2").replace(OUTER_ROWS, (_, name, rows) =>
      environment(name === "gathered" ? "gather*" : "align*", rows),
    ),
  ErroneousNestingEq: (tex) =>
    OUTER_EQUATION.test(tex)
      ? tex.replace(OUTER_EQUATION, "$2")
      : tex.replace(WHOLE_DISPLAY, (_, end, name) => `\\${end}{${INNER_FORMS[name]}}`),
  UnsupportedHFill: (tex) => tex.replace(/\\hfill(?![a-zA-Z])/g, "\\qquad"),
};

/** The checker passes over notes such as \text{by lemma_2 for \alpha}, so these must show. */
function relaxText() {
  const { MapHandler, textmacros } = MathJax._.input.tex;
  for (const sign of "_^&#") MapHandler.MapHandler.getMap("text-special").remove(sign);
  const { prototype } = textmacros.TextParser.TextParser;
  const parseAsText = prototype.parse;
  prototype.parse = function (kind, input) {
    const [, name] = input;
    if (kind !== "macro" || !isOnlyForMaths(this, name)) return parseAsText.call(this, kind, input);
    let tex = `\\${name}`;
    while (this.string[this.i] === "{") tex += `{${this.GetArgument(tex)}}`;
    this.saveText();
    const TexParser = MathJax._.input.tex.TexParser.default;
    this.PushMath(new TexParser(tex, this.stack.env, this.texParser.configuration).mml());
  };
}

function isOnlyForMaths(textParser, name) {
  if (textParser.contains("macro", name)) return false;
  const command = textParser.texParser.lookup("macro", name);
  return command && command.func !== MathJax._.input.tex.base.BaseMethods.default.Macro;
}

/** Drops what editors leave unseen, as the checker does. */
const tidied = (tex) => tex.replaceAll("\t", " ").replace(/[\u200b\u2060\ufeff]/g, "");

/** MathJax joins the letters in a font command, and would show \mathbf{A^TB} as A^{TB}. */
function endScriptsAfterOneLetter() {
  before(MathJax._.input.tex.ParseMethods.default, "variable", (parser) => {
    if (parser.stack.env.multiLetterIdentifiers && parser.stack.Top().isKind("subsup")) {
      parser.string = `${parser.string.slice(0, parser.i)} ${parser.string.slice(parser.i)}`;
    }
  });
}
