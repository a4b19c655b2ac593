// TeX to a MathML tree, with the macros and labels of one page.

// Commands whose effect outlasts their formula.
const DEFINES =
  /^(?:(?:re)?new(?!line)|provide|New|Declare|(?:def|definecolor|let|usetagform|mathtoolsset)$)/;
const REFERS = /^(?:ref|eqref|refeq)$/;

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
    this.parse(DISARMED + MISSING, false);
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
