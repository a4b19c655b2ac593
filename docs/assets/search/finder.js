// Ranks the entries of theme/search_index.py for a query, with the Lunr that MkDocs carries.

import { nameOf, readQuery, termsOf } from "./terms.js";

const FIELD_WEIGHTS = { title: 5, names: 5, aliases: 3, trail: 1, text: 1 };
// For an entry that has the whole query as a name: first where it is defined, then by its title.
const NAME_WEIGHTS = { names: 8, title: 3, aliases: 2 };
const PAGE_WEIGHT = 1.5;
const LOOSE_WEIGHT = 0.5;
// By part of an address. Most readers are after a lesson, and the manual is only in English.
const REFERENCE_WEIGHTS = { "formula-sheet": 0.6, "manual/": 0.4 };
// Where no entry has every piece of a query, the best must still have more than this share.
const NEAR_SHARE = 0.5;
const SHORTEST_MISSPELT = 5;

function loadLunr() {
  const src = new URL("lunr.js", import.meta.url);
  return new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror })),
  );
}

function indexOf(entries) {
  const builder = new lunr.Builder();
  builder.tokenizer = (text) => termsOf(text).map(({ term }) => new lunr.Token(term));
  for (const [field, boost] of Object.entries(FIELD_WEIGHTS)) builder.field(field, { boost });
  entries.forEach((entry, id) => {
    const reference = Object.keys(REFERENCE_WEIGHTS).find((part) => entry.url.includes(part));
    const weight = REFERENCE_WEIGHTS[reference] ?? 1;
    builder.add({ ...entry, id }, { boost: entry.trail ? weight : weight * PAGE_WEIGHT });
  });
  return builder.build();
}

function nameWeight(entry, name) {
  const hasName = (field) => entry[field].split(/[,，、]/).some((each) => nameOf(each) === name);
  return NAME_WEIGHTS[Object.keys(NAME_WEIGHTS).find(hasName)] ?? 1;
}

/** The results of a query, best first, and whether they have all of it as it was typed. */
function find(entries, index, query) {
  const { pieces, phrases } = readQuery(query);
  const results = entries.map((entry) => ({ entry, score: 0, pieces: new Set(), terms: [] }));
  const isFound = (piece) => results.some((result) => result.pieces.has(piece));
  /** `loosely` has Lunr's options for a looser match, which counts only where no other did. */
  function lookUp(term, piece, loosely) {
    for (const { ref, score, matchData } of index.query((q) => q.term(term, { ...loosely }))) {
      const result = results[ref];
      if (loosely && result.pieces.has(piece)) continue;
      result.score += loosely ? LOOSE_WEIGHT * score : score;
      result.terms.push(...Object.keys(matchData.metadata));
      if (piece) result.pieces.add(piece);
    }
  }

  for (const phrase of phrases) lookUp(phrase);
  for (const piece of pieces) {
    for (const term of piece.whole) lookUp(term, piece);
    if (piece.start) lookUp(piece.start, piece, { wildcard: lunr.Query.wildcard.TRAILING });
  }
  const unknown = pieces.filter((piece) => !isFound(piece));
  for (const piece of unknown) {
    if (piece.start?.length >= SHORTEST_MISSPELT) lookUp(piece.start, piece, { editDistance: 1 });
  }

  const most = Math.max(...results.map((result) => result.pieces.size));
  if (most <= pieces.length * NEAR_SHARE) return { results: [], complete: false };
  const best = results.filter((result) => result.pieces.size === most);
  const name = nameOf(query);
  for (const result of best) result.score *= nameWeight(result.entry, name);
  best.sort((a, b) => b.score - a.score);
  return { results: best, complete: most === pieces.length && !unknown.length };
}

export async function loadFinder(language) {
  const listed = fetch(new URL(`${language}.json`, import.meta.url)).then((reply) => reply.json());
  const [entries] = await Promise.all([listed, loadLunr()]);
  const index = indexOf(entries);
  return (query) => find(entries, index, query);
}
