// Makes MathJax faster without changing its output; a test compares the two.

// This method only notes on each node the TeX that it came from.
MathJax._.input.tex.TexParser.default.prototype.updateResult = () => {};

/**
 * MathJax gives the attributes of every node a new chain of three prototypes, which defeats V8's
 * property caches. Here all nodes of a kind share their defaults, and `get` does the chaining.
 */
function shareDefaults(factory) {
  const { Attributes, INHERIT } = MathJax._.core.MmlTree.Attributes;
  function FlatAttributes(own, defaults) {
    this.global = own.getAllGlobals();
    this.defaults = defaults;
    this.inherited = Object.create(defaults);
    this.attributes = { ...own.getAllAttributes() };
  }
  FlatAttributes.prototype = Object.assign(Object.create(Attributes.prototype), {
    get(name) {
      let value = this.attributes[name];
      if (value === undefined) value = this.inherited[name];
      return value === INHERIT ? this.global[name] : value;
    },
    getAllAttributes() {
      return Object.assign(Object.create(this.inherited), this.attributes);
    },
  });
  const defaults = new Map();
  const { create } = factory;
  factory.create = function (kind, ...rest) {
    const node = create.call(this, kind, ...rest);
    if (node.attributes) {
      if (!defaults.has(kind)) defaults.set(kind, node.attributes.getAllDefaults());
      node.attributes = new FlatAttributes(node.attributes, defaults.get(kind));
    }
    return node;
  };
}

shareDefaults(MathJax.startup.document.mmlFactory);
