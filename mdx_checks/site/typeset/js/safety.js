// Keeps TeX from writing anything but maths and web links. \mmlToken, \bbox, \color and others copy
// an author's text into attributes, so the tree is vetted, whichever command built it.

// A bracket may open only after the name of one of these, so that nothing is fetched.
const CSS_FUNCTIONS = "rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color(?:-mix)?|light-dark|var|calc";
const PLAIN_CHARACTER = String.raw`[\w \t\n#.,%+!/)\u00a0-\uffff-]`;
const PLAIN_VALUE = new RegExp(`^(?:${PLAIN_CHARACTER}|(?<=(?:^|[ ,(])(?:${CSS_FUNCTIONS}))[(])*$`);
// What a formula looks like, but not where it stands.
const LOOKS =
  /^\s*(?:background|border|box-shadow|color|font|margin|opacity|outline|padding|text-|visibility)/;

function isHarmlessStyle(declaration) {
  const [, property, value] = declaration.match(/^([\sa-z-]+):([^]*)$/) ?? [];
  return value !== undefined && LOOKS.test(property) && PLAIN_VALUE.test(value);
}

const ALLOWED_VALUES = new Map([
  ["href", /^(?:#|https?:\/\/|mailto:|[^:]*$)/],
  ["id", /^mjx-eqn:/],
  ["class", /^(?:MathJax_ref|MathML-Unit)$/],
  ["style", { test: (style) => style.split(";").every((it) => !it.trim() || isHarmlessStyle(it)) }],
  // A proof tree's notes on its own parts.
  ["semantics", /^bspr_[\w:;]*$/],
  // Brackets, which MathJax draws as text.
  ["open", /^/],
  ["close", /^/],
]);

/** Refuses unsafe attributes and oversized trees, and drops MathJax's notes of the source. */
function vet(node, depth = 0) {
  checkLimit("depth", depth);
  if (node.kind === "mtable") spendCells(node);
  if (node.kind === "text") return;
  for (const name of node.attributes.getExplicitNames()) {
    const value = node.attributes.getExplicit(name);
    const allowed = ALLOWED_VALUES.get(name) ?? PLAIN_VALUE;
    if (name.startsWith("data-latex")) {
      node.attributes.unset(name);
    } else if (typeof value === "string" && !allowed.test(value)) {
      throw new Refusal(`a formula may not set ${name} to "${value.slice(0, 60)}"`);
    }
  }
  for (const child of node.childNodes) vet(child, depth + 1);
}
