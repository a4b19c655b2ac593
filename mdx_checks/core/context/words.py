"""Which runs of letters are one word: `log`, `loss`, `TP`. It is settled before parsing."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.latex.cursor import closer_of
from mdx_checks.core.latex.spellings import WORD_NAMES
from mdx_checks.core.latex.tidy import Token

_Role = Literal["defines", "declares", "equates", "bounds"]
# What the sign after a name does with it.
_ROLES: dict[str, _Role] = {
    ":=": "defines",
    "\\in": "declares",
    ":": "declares",
    "=": "equates",
    **dict.fromkeys((">", "\\ge", "<"), "bounds"),
}
_BEFORE_SUBJECT = (",", "row", "begin", "&", "connective")
_PRIMED_INDICES = frozenset("dijklmnpqrst")


class _Subject(NamedTuple):
    """A run of letters, or a word, that opens a relation."""

    tokens: list[Token]
    is_called: bool
    role: _Role
    # Whether its first argument comes again after the sign, as in a definition.
    reuses_argument: bool


class Spelt(NamedTuple):
    """What one formula declares. A `possible` word, such as `TP` in `TP > 0`, may be a product."""

    letters: frozenset[str]
    words: frozenset[str]
    possible: frozenset[str]
    runs: str
    # The words that it gives a meaning, and those that it would if it were a hypothesis.
    defined: frozenset[str]
    equated: frozenset[str]
    opens_with_name: bool


def _end_of_name(tokens: list[Token], start: int) -> int:
    """Past the letters that start here, and any digits after them."""
    end = start
    for kind in ("letter", "digit"):
        while end < len(tokens) and tokens[end].kind == kind:
            end += 1
        if end == start:
            break
    return end


def _subject_at(tokens: list[Token], start: int) -> _Subject | None:
    def kind(position: int) -> str:
        return tokens[position].kind if position < len(tokens) else ""

    end = after = start + 1 if kind(start) in ("word", "text") else _end_of_name(tokens, start)
    if end == start:
        return None
    while kind(after) in ("_", "^"):
        after = closer_of(tokens, after + 1) + 1
    argument = tokens[after + 1].text if kind(after + 1) == "letter" else None
    if is_called := kind(after) == "open":
        after = closer_of(tokens, after) + 1
    while kind(after) == "," and kind(after + 1) == "letter":
        after = _end_of_name(tokens, after + 1)
    # Words that end a row are its remark, and not the left side of the next.
    while kind(after) == "&" or (kind(after) == "row" and kind(start) != "text"):
        after += 1
    role = _ROLES.get(tokens[after].text) if kind(after) else None
    reuses = is_called and any(token.text == argument for token in tokens[after:])
    return _Subject(tokens[start:end], is_called, role, reuses) if role else None


def _primed_indices(tokens: list[Token]) -> Iterator[str]:
    """Primed letters where an index or a size stands: in a subscript, or the exponent of a set."""
    for start, token in enumerate(tokens):
        on_set = token.kind == "^" and start > 1 and tokens[start - 2].text in ("\\in", ":")
        if token.kind == "_" or on_set:
            for at in range(start + 2, closer_of(tokens, start + 1)):
                after = [x.kind for x in tokens[at + 1 : at + 5]]
                primed = after[0] == "prime" or after == ["^", "{", "prime", "}"]
                if primed and tokens[at].text in _PRIMED_INDICES and not tokens[at].font:
                    yield tokens[at].text + "'"


def _primed_subjects(
    tokens: list[Token], starts: list[int], signs: tuple[str, ...]
) -> Iterator[str]:
    """The small letter of `x' = …` or `\\Delta x' = …`."""
    for start in (0, *starts):
        run = tokens[start : start + 4]
        run = run[bool(run) and run[0].text == "\\Delta" :]
        if (
            len(run) > 2
            and run[0].kind == "letter"
            and run[1].kind == "prime"
            and run[2].text in signs
            and not run[0].font
            and not names.is_capital(run[0].text)
        ):
            yield run[0].text + "'"


def _is_reason(word: Token, tokens: list[Token]) -> bool:
    """Text before the `=` of a later row may give its reason, as in `\\text{(expand)} &= …`."""
    first = next(token for token in tokens if token.kind not in ("begin", "&"))
    if word.kind != "text" or word is first:
        return False
    is_name = word.text.isascii() and word.text.isalnum()
    return word.text.startswith(("(", "[")) or not (is_name or first.kind == "text")


def spelt_in(tokens: list[Token]) -> Spelt:
    letters, words, possible, defined, equated = set(), set(), set(), set(), set()
    starts = [n for n, x in enumerate(tokens, 1) if x.kind in _BEFORE_SUBJECT or x.text in _ROLES]
    for run, is_called, role, reuses in filter(
        None, (_subject_at(tokens, n) for n in (0, *starts))
    ):
        name, introduced = "".join([token.text for token in run]), role in ("defines", "declares")
        if role == "equates" and _is_reason(run[0], tokens):
            continue
        if introduced:
            defined.add(name)
        elif role == "equates" and reuses:
            equated.add(name)
        if len(run) == 1 and run[0].kind == "letter":
            letters.add(name)
        elif len(run) == 1 or name in WORD_NAMES:
            words.add(name.replace(" ", ""))
        elif "\\" in name:
            if [x.kind for x in run] == ["letter"] * 2 and run[0].text == "\\delta" and introduced:
                words.add(name)
        elif name[-1].isdigit():
            if introduced or (role == "equates" and name[-1] != "1"):
                words.add(name)
        elif role == "defines" or (is_called and len(name) > 3 and name[1:].islower()):
            words.add(name)
        elif role != "equates" or len(name) > 3:
            possible.add(name)
    if any(token.kind == "prime" for token in tokens):
        defined.update(_primed_subjects(tokens, starts, (":=",)))
        equated.update(_primed_subjects(tokens, starts, ("=",)))
        words.update(_primed_indices(tokens))
    plain = [
        x.text if x.kind == "letter" and len(x.text) == 1 and x.font != "mathbb" else " "
        for x in tokens
    ]
    opens = any(x.kind == "accent" or x.text == "\\Delta" for x in tokens) or bool(letters or words)
    declared = frozenset(letters), frozenset(words), frozenset(possible)
    return Spelt(*declared, "".join(plain), frozenset(defined), frozenset(equated), opens)


def bare_words(formulas: list[Spelt], functions: frozenset[str]) -> frozenset[str]:
    letters = frozenset[str]().union(*[x.letters for x in formulas])
    words = frozenset[str]().union(*[x.words for x in formulas])
    possible = frozenset[str]().union(*[x.possible for x in formulas])
    # A known function needs no backslash, unless all its letters are declared.
    hidden = {word for word in functions | words & WORD_NAMES if letters.issuperset(word)}
    # An undeclared Δ is a prefix, as in `\\Delta x`.
    known = (functions | words | {"\\Delta"} - letters) - hidden
    possible = frozenset(
        x
        for x in possible
        if not any(len(word) > 2 and word in x for word in words)
        and not x.startswith(tuple(functions - hidden))
    )
    if not possible:
        return known
    # Letters that never stand apart make a word.
    rest = " ".join(formula.runs for formula in formulas)
    for word in sorted(known | possible, key=lambda word: (-len(word), word)):
        rest = rest.replace(word, " ")
    loose = set(rest)
    return known | {
        x for x in possible if not (loose.issuperset(x) if len(x) > 3 else loose & set(x))
    }
