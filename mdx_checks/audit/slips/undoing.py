"""Each small change of a side's tokens that would undo a slip of the pen."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from string import ascii_letters
from typing import NamedTuple

from mdx_checks.audit.slips.echoes import END, Tokens
from mdx_checks.core.latex.spellings import GREEK
from mdx_checks.model.problem import Slip

LETTERS = frozenset((*ascii_letters, *GREEK, "\\ell"))
POWERS: dict[str, Slip] = {"^{2}": "power", "^{-1}": "power", "^{\\top}": "transpose"}
_SIGNS = {"+": "-", "-": "+"}
_DEPTHS = {"{": 1, "(": 1, "[": 1, "}": -1, ")": -1, "]": -1}
_SEPARATORS = frozenset((END, ",", "&", "\\\\"))
_BEFORE_TERM = _SEPARATORS | {*"([{"}
_AFTER_TERM = _SEPARATORS | {*"+-)]}="}
_ENDS_VALUE = LETTERS | {*")]}|", "\\|"}
_BIG_OPERATORS = ("\\sum", "\\prod", "\\int")
_USUAL_TERMS = (("+", "1"), ("-", "1"))
# How many letters may stand in for a wrong one, and how many tokens a lost term may have.
_MOST_LETTERS, _LONGEST_TERM = 14, 13


class Change(NamedTuple):
    """`new` belongs from `start` to `end`."""

    kind: Slip
    start: int
    end: int
    new: Tokens


def changes_of(side: Tokens, sources: Sequence[Tokens]) -> Iterator[Change]:
    """What is put in comes from the side itself or from `sources`, the nearest first."""
    known = dict.fromkeys(token for tokens in (*sources, side) for token in tokens)
    letters = [x for x in known if x in LETTERS][:_MOST_LETTERS]
    numbers = [x for x in known if x.isdecimal()]
    terms = dict.fromkeys((*_USUAL_TERMS, *(x for y in (*sources, side) for x in _terms_in(y))))
    factors = dict.fromkeys((("2",), *(x for y in (*sources, side) for x in _reciprocals_in(y))))
    for at in range(1, len(side)):
        yield from _replacements(side, at, letters, numbers)
        yield from _insertions(side, at, terms, factors)


def _replacements(
    side: Tokens, at: int, letters: Iterable[str], numbers: Iterable[str]
) -> Iterator[Change]:
    old = side[at]
    if old in _SIGNS:
        yield Change("sign", at, at + 1, () if side[at - 1] in _BEFORE_TERM else (_SIGNS[old],))
    elif old in POWERS:
        yield Change(POWERS[old], at, at + 1, ())
    elif old in LETTERS:
        kind = _kind_at(side, at, "letter")
        alike = (x for x in letters if x != old and x.islower() == old.islower())
        yield from (Change(kind, at, at + 1, (x,)) for x in alike)
    elif old.isdecimal():
        kind = _kind_at(side, at, "number")
        others = dict.fromkeys((str(abs(int(old) - 1)), str(int(old) + 1), *numbers))
        # Nobody means to write a term or a factor of 0.
        unmeant = (old,) if kind in ("limit", "index") else (old, "0")
        yield from (Change(kind, at, at + 1, (x,)) for x in others if x not in unmeant)


def _insertions(
    side: Tokens, at: int, terms: Iterable[Tokens], factors: Iterable[Tokens]
) -> Iterator[Change]:
    before, after = side[at - 1], side[at]
    # A font or an accent holds one letter, and nothing beside it.
    if _is_in_font(side, at) or after[0] in "^_{":
        return
    if before in _BEFORE_TERM and after not in _SIGNS:
        yield Change("sign", at, at, ("-",))
    if before in _ENDS_VALUE and not _ends_exponent(side, at - 1):
        yield from (Change(kind, at, at, (power,)) for power, kind in POWERS.items())
    if after in _AFTER_TERM:
        yield from (Change("term", at, at, x) for x in terms if before not in _BEFORE_TERM)
    elif before in _BEFORE_TERM or before in ("+", "-", "\\cdot", ")", "}"):
        yield from (Change("factor", at, at, x) for x in factors)


def _is_in_font(side: Tokens, at: int) -> bool:
    opener = at - 1 if side[at - 1] == "{" else at - 2
    command = side[opener - 1] if opener > 0 and side[opener] == "{" else ""
    return command.startswith("\\") and command not in ("\\frac", "\\sqrt", "\\binom")


def _ends_exponent(side: Tokens, at: int) -> bool:
    return side[at] == "}" and side[_opener(side, at) - 1] == "^"


def _kind_at(side: Tokens, at: int, plain: Slip) -> Slip:
    """What a change is called in a subscript, an exponent or a limit."""
    opener = _opener(side, at)
    if side[opener] != "{" or side[opener - 1] not in ("_", "^"):
        return plain
    base = opener - 2
    if side[base] == "}" and side[(sub := _opener(side, base)) - 1] == "_":
        base = sub - 2
    if side[base] in _BIG_OPERATORS:
        return "limit"
    return "index" if side[opener - 1] == "_" else "power" if plain == "number" else plain


def _opener(side: Tokens, at: int) -> int:
    """Where the innermost bracket round a place opens; 0 if there is none."""
    depths = accumulate(_DEPTHS.get(token, 0) for token in side[at - 1 :: -1])
    return next((at - back for back, depth in enumerate(depths, 1) if depth > 0), 0)


def _terms_in(tokens: Tokens) -> Iterator[Tokens]:
    """Each with its sign."""
    for start in (n for n, token in enumerate(tokens) if token in _SIGNS):
        depth = 0
        for length, token in enumerate(tokens[start + 1 : start + _LONGEST_TERM + 1], 1):
            if not depth and token in _AFTER_TERM:
                yield from [tokens[start : start + length]] * (length > 1)
                break
            depth += _DEPTHS.get(token, 0)


def _reciprocals_in(tokens: Tokens) -> Iterator[Tokens]:
    """Of one letter or number."""
    opening = ("\\frac", "{", "1", "}", "{")
    for start in (n for n, token in enumerate(tokens) if token == "\\frac"):
        found = tokens[start : start + len(opening) + 2]
        if found[:-2] == opening and found[-1] == "}":
            yield found


def is_balanced(tokens: Sequence[str]) -> bool:
    depths = [0, *accumulate(_DEPTHS.get(token, 0) for token in tokens)]
    return min(depths) == depths[-1] == 0
