// Keeps TeX from writing anything but maths and web links. \mmlToken, \bbox, \color and others copy
// an author's text into attributes, so the tree is vetted, whichever command built it.

const PLAIN = String.raw`(?:[\w\s#.,%+!-]|(?:rgb|hsl)a?\([\d\s.,%/]*\))*`;
const BOX_STYLE = `\\s*(?:border|padding|background-color|color)[a-z-]*\\s*:${PLAIN}`;
const PLAIN_VALUE = new RegExp(`^${PLAIN}$`);
const ALLOWED_VALUES = new Map([
  ["href", /^(?:#|https?:\/\/|[^:]*$)/],
  ["id", /^mjx-eqn:/],
  ["class", /^MathJax_ref$/],
  ["style", new RegExp(`^(?:${BOX_STYLE}(?:;|$))*\\s*$`)],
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
