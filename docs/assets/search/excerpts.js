// A result as it is listed, with the words that were found marked.

import { termsOf } from "./terms.js";

const ROOT = new URL("../../", import.meta.url);
const EXCERPT_LENGTH = 170;
const LEAD_IN = 50;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const placesOf = (terms, text) =>
  termsOf(text)
    .filter(({ term }) => terms.includes(term))
    .sort((a, b) => a.start - b.start);

function marked(text, terms) {
  const nodes = [];
  let done = 0;
  for (const { start, end } of placesOf(terms, text)) {
    if (end <= done) continue;
    nodes.push(text.slice(done, start), element("mark", {}, text.slice(Math.max(start, done), end)));
    done = end;
  }
  return [...nodes, text.slice(done)];
}

/** Cut between words, round the first thing that was found. */
function excerpt({ text, language }, terms) {
  const words = new Intl.Segmenter(language, { granularity: "word" }).segment(text);
  const boundary = (at) => words.containing(Math.max(at, 0))?.index ?? text.length;
  const found = placesOf(terms, text)[0]?.start ?? 0;
  const start = boundary(Math.min(found - LEAD_IN, text.length - EXCERPT_LENGTH));
  const end = boundary(start + EXCERPT_LENGTH);
  return `${start ? "…" : ""}${text.slice(start, end).trim()}${end < text.length ? "…" : ""}`;
}

export function listed({ entry, terms }) {
  const link = element(
    "a",
    { href: new URL(entry.url, ROOT), lang: entry.language },
    element("small", {}, entry.trail),
    element("strong", {}, ...marked(entry.title, terms)),
    element("span", {}, ...marked(excerpt(entry, terms), terms)),
  );
  return element("li", {}, link);
}
