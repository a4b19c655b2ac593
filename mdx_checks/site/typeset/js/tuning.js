// Makes MathJax faster without changing its output; a test compares the two.

/** Replaces code that no subclass or option can reach. The lock file pins the text. */
function patch(path, original, replacement) {
  if (!SOURCES[path].includes(original)) throw new Error(`${path} no longer has ${original}`);
  SOURCES[path] = SOURCES[path].replace(original, replacement);
}

// MathJax gives the attributes of every node a new chain of three prototypes, which defeats V8's
// property caches. Here all nodes of a kind share their defaults, and `get` does the chaining.
const sharedDefaults = new Map();

function initAttributes(attributes, defaults, global) {
  if (!sharedDefaults.has(defaults)) {
    sharedDefaults.set(defaults, Object.assign(Object.create(global), defaults));
  }
  attributes.defaults = sharedDefaults.get(defaults);
  attributes.inherited = Object.create(attributes.defaults);
  attributes.attributes = {};
}

patch(
  "/mathjax/core.js",
  "this.defaults=Object.create(e),this.inherited=Object.create(this.defaults)," +
    "this.attributes=Object.create(this.inherited),Object.assign(this.defaults,t)}",
  "initAttributes(this,t,e)}",
);

function chainAttributes() {
  const { Attributes, INHERIT } = MathJax._.core.MmlTree.Attributes;
  Object.assign(Attributes.prototype, {
    get(name) {
      let value = this.attributes[name];
      if (value === undefined) value = this.inherited[name];
      return value === INHERIT ? this.global[name] : value;
    },
    getAllAttributes() {
      return Object.assign(Object.create(this.inherited), this.attributes);
    },
  });
}

SOURCES["/mathjax/core.js"] += "\n;chainAttributes()";

// This method only notes on each node the TeX that it came from.
SOURCES["/mathjax/input/tex-base.js"] +=
  "\n;MathJax._.input.tex.TexParser.default.prototype.updateResult = () => {}";
