// A page's formulas to HTML, errors and CSS.

// Formulas that mean the same wherever they stand, by the definitions in force and their TeX.
const remembered = new Map();
const REMEMBERED_CHARACTERS = 20_000_000;
let rememberedCharacters = 0;

function remember(key, rendered) {
  rememberedCharacters += key.length + rendered.html.length;
  if (rememberedCharacters > REMEMBERED_CHARACTERS) {
    remembered.clear();
    rememberedCharacters = 0;
  }
  remembered.set(key, rendered);
}

// Definitions can be long, so a key holds a number that stands for them.
const contexts = new Map();

function context(...definitions) {
  const text = JSON.stringify(definitions);
  if (!contexts.has(text)) contexts.set(text, contexts.size);
  return contexts.get(text);
}

function describe(error) {
  if (error instanceof RangeError) return "too large to typeset: nested too deeply";
  if (error.id === "UndefinedControlSequence") {
    const name = packageDefining(error.message.split("\\").at(-1));
    if (name) return `${error.message}, which needs the setting \`packages: [${name}]\``;
  }
  if (error instanceof Refusal || error.id) return error.message;
  return `MathJax failed on this formula (${error.message})`;
}

/** One run through the page. A second is given the first, to finish what looks ahead. */
function pass({ prelude, macros, packages, tags, formulas }, first) {
  const parser = new PageParser(packages, tags, fallbacksOf(prelude));
  if (first) parser.foresee(first.labels);
  const macroErrors = [];
  macros.forEach((tex, index) => {
    try {
      parser.parse(tex, false);
    } catch (error) {
      macroErrors.push([index, describe(error)]);
    }
  });
  let inForce = context(prelude, macros, packages, tags);
  const results = formulas.map(([tex, display], index) => {
    const key = `${inForce} ${display} ${tex}`;
    const settled = first?.results[index].looksAhead ? undefined : first?.results[index];
    if (remembered.has(key)) return settled ?? remembered.get(key);
    try {
      const { item, defines, standsAlone, unknownLabel } = parser.parse(tex, display);
      if (settled) return settled;
      if (defines && item.root.isEmpty) return { html: "" };
      if (unknownLabel !== undefined) {
        const error = `no numbered equation on this page has \\label{${unknownLabel}}`;
        return { error, looksAhead: true };
      }
      const rendered = render(item);
      if (standsAlone) remember(key, rendered);
      return rendered;
    } catch (error) {
      return settled ?? { error: describe(error) };
    } finally {
      if (parser.defines) inForce = context(inForce, tex);
    }
  });
  return { results, macroErrors, labels: parser.tags.allLabels };
}

function asCode(tex) {
  const shown = MathJax.startup.adaptor.parser.protectHTML(tex.slice(0, 2000).toWellFormed());
  return `<code class="mjx-error">${shown}</code>`;
}

function typesetPage(request) {
  const first = pass(request);
  const isDone = !first.results.some(({ looksAhead }) => looksAhead);
  const { results, macroErrors } = isDone ? first : pass(request, first);
  return {
    html: results.map(({ html }, index) => html ?? asCode(request.formulas[index][0])),
    errors: results.flatMap(({ error }, index) => (error ? [[index, error]] : [])),
    macroErrors,
    css: styleSheet(results.filter(({ html }) => html)),
  };
}

loadPackages();
installNumbering();
installLimits();
relaxText();
endScriptsAfterOneLetter();
setUpOutput();
