// A MathML tree to HTML, and the CSS that a page's HTML needs.

// Makes MathJax's x-height that of common text fonts, as MathJax does in a browser.
const SCALE = 1.13;
// A formula wider than this may not fit a phone.
const NARROW_EM = 12;
const NARROW_SYMBOLS = 14;
// As in \mathbf{x}. The group draws nothing, and a browser pays for each element that it parses.
const LETTER_IN_A_GROUP =
  /<mjx-TeXAtom((?: (?:space|size)="\w+")*) texclass="ORD"><mjx-mi>(<mjx-c [^<]*<\/mjx-c><\/mjx-mi>)<\/mjx-TeXAtom>/g;

function setUpOutput() {
  const { output } = MathJax.startup;
  // Rarer glyphs load on first use, and here that needs no waiting.
  Object.assign(MathJax._.mathjax.mathjax, {
    asyncIsSynchronous: true,
    asyncLoad: (name) => run(MathJax._.components.package.Package.resolvePath(name)),
  });
  // `fontRules` names only the fonts in use.
  output.font.constructor.defaultFonts = {};
  output.font.constructor.defaultStyles = {};
  output.font.addDynamicFontCss = output.font.constructor.addDynamicFontCss = () => {};
  // Pages have no script to listen with; page.css shows tooltips.
  output.factory.getNodeClass("maction").prototype.setEventHandler = () => {};
  before(output, "processMath", (wrapper) => (output.outermost = wrapper));
}

/** Places to break cost markup and a font, so only inline formulas that need them get them. */
function needsBreaks(root) {
  let symbols = 0;
  root.walkTree((node) => {
    if (node.isToken) symbols += node.attributes.get("linebreak") === "newline" ? Infinity : 1;
  });
  return symbols > NARROW_SYMBOLS;
}

function assistiveMathml(node) {
  const { parser } = MathJax.startup.adaptor;
  if (node.kind === "text") return parser.protectHTML(node.getText());
  let inner = "";
  for (const child of node.childNodes) inner += assistiveMathml(child);
  if (node.isInferred) return inner;
  const { visitor } = MathJax.startup;
  const kind = visitor.getKind(node);
  let attributes = "";
  for (const name of node.attributes.getExplicitNames()) {
    let value = node.attributes.getExplicit(name);
    // MathJax's own variants open with a dash.
    if (name === "mathvariant" && value[0] === "-") value = visitor.constructor.variants[value];
    // An id would be a duplicate of the drawn formula's, and a link an unseen stop for the Tab key.
    if (value !== undefined && !/^(?:data-|id$|href$)/.test(name)) {
      attributes += ` ${name}="${parser.protectAttribute(value, true)}"`;
    }
  }
  // A row of one element means that element.
  const parts = node.childNodes[0]?.isInferred ? node.childNodes[0].childNodes : node.childNodes;
  if (kind === "mrow" && !attributes && parts.length === 1) return inner;
  return `<${kind}${attributes}>${inner}</${kind}>`;
}

/** Gives the HTML, and what it uses of the style sheet. */
function render(item) {
  const { adaptor, document, output } = MathJax.startup;
  const mathml = assistiveMathml(item.root);
  output.clearCache();
  output.options.linebreaks.inline = !item.display && needsBreaks(item.root);
  item.setMetrics(16, 8, 1e6, SCALE);
  item.start.node = adaptor.body(document.document);
  const container = output.typeset(item, document);
  adaptor.removeAttribute(container, "overflow");
  if (item.display) {
    const { w, h, d } = output.outermost.getOuterBBox();
    // With its height known, a display can wait to be laid out until it is on screen.
    adaptor.setStyle(container, "contain-intrinsic-height", `auto ${(h + d).toFixed(1)}em`);
    if (w > NARROW_EM) adaptor.setAttribute(container, "tabindex", "0");
  }
  for (const child of adaptor.childNodes(container)) {
    adaptor.setAttribute(child, "aria-hidden", "true");
  }
  const drawn = adaptor
    .outerHTML(container)
    .slice(0, -"</mjx-container>".length)
    .replace(LETTER_IN_A_GROUP, "<mjx-mi$1>$2")
    // A link hidden from screen readers must not take the focus.
    .replace(/<a (?=[^<>]*>)/g, '<a tabindex="-1" ');
  return {
    html: `${drawn}<mjx-assistive-mml>${mathml}</mjx-assistive-mml></mjx-container>`,
    usage: usages().map((usage) => usage.update()),
    fonts: new Set(drawn.match(/(?<=[" ])(?:NCM|MHC)-[\w-]+(?=[^<>]*>)/g)),
    symbols: drawn.replace(/[ -~]+/g, ""),
    breaks: drawn.includes("<mjx-break"),
  };
}

function usages() {
  const { output } = MathJax.startup;
  return [output.wrapperUsage, output.font.charUsage, output.font.delimUsage];
}

const rareCharacters = {};

/** Some fonts come with a small copy, which has ASCII and what everyday.json lists. */
function smallestFile(font, rendered) {
  const rare = (rareCharacters[font] ??= eval(SOURCES[`/${font}-rare.js`]));
  return rare && !rendered.some(({ symbols }) => rare.test(symbols)) ? `${font}-everyday` : font;
}

function fontRules(rendered) {
  const face = (family, font) => {
    const file = smallestFile(`mjx-${font}`, rendered);
    return `@font-face{font-family:${family};src:url("FONTS/${file}.woff2") format("woff2")}`;
  };
  const rules = [face("MJX-NCM-ZERO", "ncm-zero")];
  if (rendered.some(({ breaks }) => breaks)) rules.push(face("MJX-BRK", "ncm-brk"));
  for (const name of new Set(rendered.flatMap(({ fonts }) => [...fonts]))) {
    rules.push(face(`MJX-${name}`, name.toLowerCase()));
    rules.push(`.${name}{font-family:MJX-NCM-ZERO,MJX-${name}}`);
  }
  return rules.join("");
}

function styleSheet(rendered) {
  if (!rendered.length) return "";
  const { adaptor, document, output } = MathJax.startup;
  output.clearCache();
  usages().forEach((usage, kind) => {
    for (const formula of rendered) formula.usage[kind].forEach((used) => usage.add(used));
  });
  const css = adaptor.textContent(output.styleSheet(document)) + PAGE_CSS;
  return fontRules(rendered) + css.replace(/\/\*[^]*?\*\/|\n\s*/g, "");
}
