// TeX to a MathML tree, with the macros and labels of one page.

// Commands whose effect outlasts their formula.
const DEFINES =
  /^(?:(?:re)?new(?!line)|provide|New|Declare|(?:def|definecolor|let|usetagform|mathtoolsset)$)/;
const REFERS = /^(?:ref|eqref|refeq)$/;

// TeX for what is written in notes everywhere, though MathJax has no such command.
const HABITS = String.raw`\newcommand{\require}[1]{}`;

const OUTER_ROWS = /^\s*\\begin\s*\{(aligned|split|gathered)\}([^]*)\\end\s*\{\1\}\s*$/;
const environment = (name, rows) => `\\begin{${name}}${rows}\n\\end{${name}}`;

// Rows that the checker reads and MathJax refuses as typed, by MathJax's name for its refusal.
const REPAIRS = {
  Misplaced: (tex, display) => environment(display ? "align*" : "aligned", tex),
  MultipleCommand: (tex) => environment(tex.includes("&") ? "align*" : "gather*", tex),
  CommandNotAllowedInEnv: (tex) =>
    tex.replace(OUTER_ROWS, (_, name, rows) =>
      environment(name === "gathered" ? "gather*" : "align*", rows),
    ),
};

/** The checker passes over notes such as \text{by lemma_2, as \alpha is small}, so these must show. */
function relaxText() {
  const { MapHandler, textmacros } = MathJax._.input.tex;
  for (const sign of "_^&#") MapHandler.MapHandler.getMap("text-special").remove(sign);
  const { prototype } = textmacros.TextParser.TextParser;
  const refuse = prototype.Error;
  prototype.Error = function (id, message, command, ...rest) {
    const isSymbol = id === "MathMacro" && this.texParser.lookup("macro", command.slice(1)).char;
    if (!isSymbol) refuse.call(this, id, message, command, ...rest);
  };
}

class PageParser {
  constructor() {
    // Only a new input processor is sure to have forgotten the last page.
    this.input = new MathJax._.input.tex_ts.TeX({
      packages: ["base", ...PACKAGES],
      tags: "ams",
      maxBuffer: 2 * LIMITS.characters[0],
      formatError: (_, error) => {
        throw error;
      },
    });
    this.input.setMmlFactory(MathJax.startup.document.mmlFactory);
    this.tags = this.input.parseOptions.tags;
    before(this.input.parseOptions.handlers.get("macro"), "parse", ([parser, name]) => {
      this.defines ||= DEFINES.test(name);
      this.refers ||= name === "label";
      if (REFERS.test(name)) {
        const label = peekArgument(parser);
        this.refers = true;
        if (!this.tags.allLabels[label]?.id) this.unknownLabel ??= label;
      }
    });
    this.parse(HABITS, false);
  }

  /** Gives MathJax's item, and whether the formula changes or depends on the page. */
  parse(tex, display) {
    try {
      return this.compile(tex, display);
    } catch (error) {
      if (!Object.hasOwn(REPAIRS, error.id)) throw error;
      try {
        return this.compile(REPAIRS[error.id](tex, display), display);
      } catch (second) {
        throw second.id === error.id || second.id === "ErroneousNestingEq" ? error : second;
      }
    }
  }

  compile(tex, display) {
    resetLimits();
    spend("characters", tex.length);
    this.defines = this.refers = false;
    this.unknownLabel = undefined;
    const { document } = MathJax.startup;
    const item = new document.options.MathItem(tex, this.input, display);
    const numbered = this.tags.allCounter;
    item.compile(document);
    vet(item.root);
    const { defines, refers, unknownLabel } = this;
    const standsAlone = !defines && !refers && numbered === this.tags.allCounter;
    return { item, defines, standsAlone, unknownLabel };
  }

  /** Makes labels known before they are set, as TeX does on its second run. */
  foresee(labels) {
    this.tags.allLabels = { ...labels };
    this.input.parseOptions.options.ignoreDuplicateLabels = true;
  }
}
