// TeX to a MathML tree, with the macros and labels of one page.

// Commands whose effect outlasts their formula.
const DEFINES = new RegExp(
  "^(?:(?:re)?new(?!line)|provide|New|Declare|" +
    "(?:def|gdef|definecolor|let|usetagform|mathtoolsset|require|(?:begin|end)group\\w*)$)",
);
const REFERS = /^(?:ref|eqref|refeq)$/;

// The tables of commands and environments that each prelude defines.
const fallbacks = new Map();

function fallbacksOf(prelude) {
  if (!fallbacks.has(prelude)) {
    const parser = new PageParser([], "none");
    parser.parse(MISSING + KATEX + prelude, false);
    const { handlers } = parser.input.parseOptions;
    const { CommandMap, DelimiterMap, EnvironmentMap } = MathJax._.input.tex.TokenMap;
    const { delimiter, environment } = MathJax._.input.tex.ParseMethods.default;
    const commands = new CommandMap(`fallback-commands-${fallbacks.size}`, {});
    const environments = new EnvironmentMap(`fallback-envs-${fallbacks.size}`, environment, {});
    commands.map = handlers.retrieve("new-Command").map;
    environments.map = handlers.retrieve("new-Environment").map;
    const brackets = new DelimiterMap("fallback-brackets", delimiter, KATEX_BRACKETS);
    fallbacks.set(prelude, {
      macro: [commands.name, brackets.name],
      delimiter: [brackets.name],
      environment: [environments.name],
    });
  }
  return fallbacks.get(prelude);
}

class PageParser {
  /** `fallback` names tables that count only where no package has the command. */
  constructor(packages, tags, fallback = {}) {
    this.packages = new Set([...STANDING, ...packages.filter((name) => OPTIONAL.includes(name))]);
    // Only a new input processor is sure to have forgotten the last page.
    this.input = new MathJax._.input.tex_ts.TeX({
      packages: ["base", ...this.packages],
      tags: NUMBERINGS[tags],
      maxBuffer: 2 * LIMITS.characters[0],
      formatError: (_, error) => {
        throw error;
      },
    });
    this.input.setMmlFactory(MathJax.startup.document.mmlFactory);
    this.tags = this.input.parseOptions.tags;
    letAutoloadedGiveWay(this.input);
    const { handlers } = this.input.parseOptions;
    new MathJax._.input.tex.TokenMap.CommandMap("overriding", {
      ...DISARMED,
      providecommand: provideCommand,
      require: (parser, command) => this.require(parser.GetArgument(command).trim()),
    });
    handlers.add({ macro: ["overriding"] }, {}, PRIORITY.overriding);
    handlers.add(fallback, {}, PRIORITY.fallback);
    before(handlers.get("macro"), "parse", ([parser, name]) => {
      this.defines ||= DEFINES.test(name);
      if (CHEMISTRY.test(name)) loadChemistryFont();
      this.refers ||= name === "label";
      if (REFERS.test(name)) {
        const label = peekArgument(parser);
        this.refers = true;
        const { id, tag } = this.tags.allLabels[label] ?? {};
        if (!id || !tag) this.unknownLabel ??= label;
      }
    });
  }

  /** Any other name is passed over: a command that is then missing is an error of its own. */
  require(name) {
    if (OPTIONAL.includes(name) && !this.packages.has(name)) {
      this.packages.add(name);
      this.input.configuration.add(name, this.input);
    }
  }

  /** Gives MathJax's item, and whether the formula changes or depends on the page. */
  parse(tex, display, repairs = REPAIRS) {
    try {
      return this.compile(tex, display);
    } catch (error) {
      const { [error.id]: repair, ...others } = repairs;
      if (!repair) throw error;
      try {
        return this.parse(repair(tex, display), display, others);
      } catch (second) {
        // The author is told only of faults in what they typed.
        throw Object.hasOwn(REPAIRS, second.id) ? error : second;
      }
    }
  }

  compile(tex, display) {
    resetLimits();
    spend("characters", tex.length);
    this.defines = this.refers = false;
    this.unknownLabel = undefined;
    const { document } = MathJax.startup;
    const item = new document.options.MathItem(tidied(tex), this.input, display);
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
