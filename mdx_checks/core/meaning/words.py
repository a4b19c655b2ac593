"""Which runs of letters are one word: `log`, `loss`, `TP`. It is settled before parsing."""

import re
from typing import NamedTuple

from mdx_checks.core.latex.spellings import WORD_NAMES
from mdx_checks.core.latex.tidy import Token
from mdx_checks.core.operators.catalogue import NEVER_BARE, SPELLINGS

_FUNCTIONS = (frozenset(SPELLINGS) | {"arg"}) - NEVER_BARE
# One character for each token, so that a pattern can find what a formula declares.
_KIND_CODES = {
    "letter": "a",
    "digit": "9",
    "prime": "'",
    "word": "w",
    "text": "w",
    "open": "(",
    "close": ")",
    "_": "v",
    "^": "_",
    **{kind: kind for kind in "{},"},
    **dict.fromkeys(("row", "begin", "&", "connective"), ";"),
}
_SIGN_CODES = {":=": "D", "\\in": "E", ":": "E", "=": "=", ">": "R", "\\ge": "R", "<": "R"}
_SUBJECT = re.compile(r"(?:^|[,;D=ER])(a+9*|w)(?:[v_]\{[^}]*\})*(\([^)]*\))?(?=(?:,a+9*)*([DE=R]))")
# Where an index or a size stands: in a subscript, or in the exponent of a set.
_PRIMED = re.compile(r"(?:v|(?<=Ea)_)\{(?:[^{}]|\{[^{}]*\})*\}")


class Spelt(NamedTuple):
    """What one formula declares. A `possible` word, such as `TP` in `TP > 0`, may be a product."""

    letters: frozenset[str]
    words: frozenset[str]
    possible: frozenset[str]
    runs: str


def spelt_in(tokens: list[Token]) -> Spelt:
    codes = "".join([_SIGN_CODES.get(x.text) or _KIND_CODES.get(x.kind, "x") for x in tokens])
    letters, words, possible = set(), set(), set()
    for match in _SUBJECT.finditer(codes):
        name = "".join([token.text for token in tokens[match.start(1) : match.end(1)]])
        if match[1] == "a":
            letters.add(name)
        elif match[1] == "w" or name in WORD_NAMES:
            words.add(name.replace(" ", ""))
        elif "\\" in name:
            if match[1] == "aa" and name.startswith("\\delta") and match[3] in "DE":
                words.add(name)
        elif name[-1].isdigit():
            if match[3] in "DE" or (match[3] == "=" and name[-1] != "1"):
                words.add(name)
        elif match[3] == "D" or (match[2] and len(name) > 3 and name[1:].islower()):
            words.add(name)
        elif match[3] in "ER" or len(name) > 3:
            possible.add(name)
    for match in _PRIMED.finditer(codes):
        for prime in re.finditer(r"a(?:'|_\{'\})", match[0]):
            letter = tokens[match.start() + prime.start()]
            if letter.text in "dijklmnpqrst" and not letter.font:
                words.add(letter.text + "'")
    plain = [
        x.text if x.kind == "letter" and len(x.text) == 1 and x.font != "mathbb" else " "
        for x in tokens
    ]
    return Spelt(frozenset(letters), frozenset(words), frozenset(possible), "".join(plain))


def bare_words(formulas: list[Spelt]) -> frozenset[str]:
    letters, words, possible = (frozenset[str]().union(*[x[n] for x in formulas]) for n in range(3))
    # A known function needs no backslash, unless all its letters are declared.
    hidden = {word for word in _FUNCTIONS | words & WORD_NAMES if letters.issuperset(word)}
    # An undeclared Δ is a prefix, as in `\\Delta x`.
    known = (_FUNCTIONS | words | {"\\Delta"} - letters) - hidden
    possible = frozenset(
        x for x in possible if not any(len(word) > 2 and word in x for word in words)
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
