// Text to search terms, in one way for the index and for a query.
//
// Chinese has no spaces and Korean spacing varies, so neither is cut into words. A unit is one of
// their characters, or a word of any other script. Each unit is a term, and so is each pair of
// neighbours, whatever space or dash is between them. So 릿지회귀 finds 릿지 회귀, 正定 does not find
// 正规 and 确定, and "pseudoinverse" finds "pseudo-inverse".

const SYLLABLE = String.raw`[\p{sc=Han}\p{sc=Hangul}]`;
const UNIT = new RegExp(String.raw`${SYLLABLE}|(?:(?!${SYLLABLE})[\p{L}\p{N}])+`, "gu");
const RUN = new RegExp(String.raw`${SYLLABLE}+|${UNIT.source}`, "gu");
const IS_SYLLABLE = new RegExp(`^${SYLLABLE}`, "u");
const JOINS = /^[\s\p{Pd}_]*$/u;
// What a query's grammar adds to its terms: the Chinese 的, and Korean particles.
const GRAMMAR =
  /的|(?<=[가-힣]{2})(?:[을를은는이가의와과도만]|(?:에서?|으?로)[는도의]?|이?란|부터|까지|입니다)(?![가-힣])/g;

const folded = (word) =>
  word.normalize("NFKD").replace(/\p{M}/gu, "").normalize("NFC").toLowerCase();
const american = (word) => word.replace(/(?<=i)s(?=(?:e[drs]?|ations?|ing)$)/, "z");
const stem = (word) => lunr.stemmer(new lunr.Token(american(word))).toString();
// The mark keeps a pair from being found by the start of a word: "normal" in "norm always".
const pair = (...words) => `+${stem(words.join(""))}`;

/** Equal for two ways of writing one name, such as "The normal equation" and "normal equations". */
export const nameOf = (text) => stem(tellingRuns(text).join(""));

/** The words of a text, or its unbroken Chinese or Korean, without those that are only grammar. */
function tellingRuns(text) {
  const runs = (text.normalize("NFKC").replace(GRAMMAR, " ").match(RUN) ?? []).map(folded);
  const telling = runs.filter((run) => lunr.stopWordFilter(new lunr.Token(run)));
  return telling.length ? telling : runs;
}

/** Each term of a text, with the place where it stands. */
export function termsOf(text) {
  const terms = [];
  let last;
  for (const { 0: typed, index: start } of text.matchAll(UNIT)) {
    const unit = { word: folded(typed), start, end: start + typed.length };
    // The whole word ranks an exact match first, and serves a query that is not finished.
    const forms = new Set([stem(unit.word), american(unit.word), unit.word]);
    for (const term of forms) terms.push({ ...unit, term });
    if (last && JOINS.test(text.slice(last.end, start))) {
      terms.push({ term: pair(last.word, unit.word), start: last.start, end: unit.end });
    }
    last = unit;
  }
  return terms;
}

/**
 * The pieces of a query. An entry has a piece if it has one of its `whole` terms, or else a term
 * that begins with its `start`. `phrases` are the pairs that put an entry higher.
 */
export function readQuery(query) {
  const pieces = tellingRuns(query).flatMap((run, at, all) => {
    if (IS_SYLLABLE.test(run)) {
      const units = [...run];
      const pairs = units.slice(1).map((unit, before) => pair(units[before], unit));
      return (pairs.length ? pairs : units).map((term) => ({ whole: [term] }));
    }
    // The page may write this word as two, or as one with its neighbour.
    const joined = [all.slice(at, at + 2), all.slice(Math.max(at - 1, 0), at + 1)];
    const whole = [stem(run), american(run), pair(run), ...joined.map((two) => stem(two.join("")))];
    return { whole: [...new Set(whole)], start: run };
  });
  const phrases = termsOf(query).map(({ term }) => term).filter((term) => term.startsWith("+"));
  return { pieces, phrases };
}
