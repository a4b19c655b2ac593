// Which displays get a number, under each value of the setting `tags`.

function installNumbering() {
  const { AbstractTags, AllTags, TagsFactory } = MathJax._.input.tex.Tags;
  // Themes look a link's target up without decoding it.
  AbstractTags.prototype.formatUrl = (id) => `#${encodeURIComponent(id).replaceAll("%3A", ":")}`;

  /** As in LaTeX, and a plain display that has a label too. */
  class LabelledTags extends AbstractTags {
    finalize(node, env) {
      const numbering = this.label && !this.noTag ? AllTags : AbstractTags;
      return numbering.prototype.finalize.call(this, node, env);
    }
  }
  TagsFactory.add("labelled", LabelledTags);
}

const NUMBERINGS = { none: "none", ams: "labelled", all: "all" };
