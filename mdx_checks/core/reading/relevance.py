"""Which of a section's hypotheses bear on a block. In doubt, a hypothesis is kept.

It goes by tokens, since how a formula parses depends on the hypotheses that are kept.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from mdx_checks.core.latex.cursor import closer_of, depths_of
from mdx_checks.core.latex.tidy import Token
from mdx_checks.core.reading.language import BARE_FUNCTIONS
from mdx_checks.core.reading.outline import respelt_tokens
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Formula

# Unless they are declared, formulas share these without having anything to do with each other.
_COMMON = frozenset((*"deijklHIT", "\\pi", "partial", "nabla", *BARE_FUNCTIONS))
_INTRODUCING = ("\\in", ":=")
_COMPLEX = "\\mathbb{C}"


class _Name(NamedTuple):
    """A letter in any font. `A_1` and `A_2` have nothing in common, but each is part of `A`."""

    letter: str
    number: str = ""


class _Gist(NamedTuple):
    names: frozenset[_Name]
    # What it declares or defines. If it says anything else, it is a constraint.
    subjects: frozenset[_Name]
    is_constraint: bool
    sizes: frozenset[str]
    is_definition: bool


def bearing_on(own: Sequence[Formula], givens: tuple[Formula, ...]) -> list[int]:
    """The positions of the `givens` that a block with these formulas needs."""
    try:
        return _section(givens).needed_for([_gist(formula) for formula in own])
    except (MathError, RecursionError):
        return list(range(len(givens)))


@lru_cache(maxsize=16)
def _section(givens: tuple[Formula, ...]) -> "_Hypotheses":
    return _Hypotheses([_gist(formula) for formula in givens])


class _Hypotheses:
    def __init__(self, gists: list[_Gist]) -> None:
        self.gists = gists
        self.introducing = _Register(gist.subjects for gist in gists)
        self.sizes = frozenset[str]().union(*(gist.sizes for gist in gists))
        self.shared = self.sizes | _COMMON - self.introducing.letters
        self.touching = _Register(map(self._touched, gists))
        # A constraint such as `rank X = n` also says something of the sizes of `X`.
        self.on_sizes = {
            number: self._rested_on(gist, definitions_only=False)
            for number, gist in enumerate(gists)
            if gist.is_constraint and _Name("d") not in gist.names
        }

    def _is_own(self, name: _Name) -> bool:
        return name.letter not in self.shared and not name.letter.startswith("\\mathbb")

    def _rested_on(self, gist: _Gist, definitions_only: bool) -> set[_Name]:
        found, pending = set(gist.names), list(gist.names)
        for name in pending:
            for other in (self.gists[number] for number in self.introducing[name]):
                if other.is_definition or not definitions_only:
                    pending += other.names - found
                    found |= other.names
        return found

    def _touched(self, gist: _Gist) -> Iterable[_Name]:
        """The names that it narrows, or shows the kind of, without introducing them."""
        if gist.is_constraint:
            names = self._rested_on(gist, definitions_only=True)
            return [name for name in names if self._is_own(name)] or names
        return [x for x in gist.names if self._is_own(x) and not self.introducing[x]]

    def needed_for(self, own: list[_Gist]) -> list[int]:
        kept = {number for number, gist in enumerate(self.gists) if not gist.names}
        names: set[_Name] = set()
        fresh = set[_Name]().union(*(gist.names for gist in own))
        introduced = set[_Name]().union(*(gist.subjects for gist in own))
        while fresh:
            names |= fresh
            kept.update(*(self._about(name, name in introduced) for name in fresh))
            fresh = self._names_in(kept) - names
            if not fresh:
                kept.update(self._setting_the_scene(names, [*own, *(self.gists[n] for n in kept)]))
                fresh = self._names_in(kept) - names
        return sorted(kept)

    def _names_in(self, numbers: Iterable[int]) -> set[_Name]:
        return set[_Name]().union(*(self.gists[number].names for number in numbers))

    def _about(self, name: _Name, is_introduced: bool) -> list[int]:
        found = self.introducing[name]
        if not (found or is_introduced):
            # An undeclared `A` may be the matrix of the `a_{ij}`, or of the columns `a_i`.
            found = self.introducing[_Name(name.letter.lower())]
        return found + self.touching[name]

    def _setting_the_scene(self, names: set[_Name], known: list[_Gist]) -> Iterator[int]:
        """What makes `n` a size, bounds two sizes by each other, or makes `i` the unit."""
        sizes = self.sizes & {name.letter for name in names}
        for size in sizes.difference(*(gist.sizes for gist in known)):
            yield next(n for n, gist in enumerate(self.gists) if size in gist.sizes)
        for number, reached in self.on_sizes.items():
            if sum(_Name(size) in reached for size in sizes) > 1:
                yield number
        if _Name(_COMPLEX) not in names and any(
            name.letter in ("i", "j") or (self._is_own(name) and not self.introducing[name])
            for name in names
        ):
            yield from [n for n, x in enumerate(self.gists) if _Name(_COMPLEX) in x.names][:1]


class _Register:
    """The positions of the hypotheses that have each name."""

    def __init__(self, names: Iterable[Iterable[_Name]]) -> None:
        self._found: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for position, own in enumerate(names):
            for name in own:
                self._found[name.letter][name.number].append(position)
        self.letters = frozenset(self._found)

    def __getitem__(self, name: _Name) -> list[int]:
        found = self._found.get(name.letter, {})
        numbers = ("", name.number) if name.number else found
        return [position for number in numbers for position in found.get(number, ())]


@lru_cache(maxsize=4096)
def _gist(formula: Formula) -> _Gist:
    tokens = respelt_tokens(formula, 0)
    subjects, sizes, signs = set[_Name](), set[str](), set[str]()
    for piece in _pieces(tokens):
        at = next((n for n, token in enumerate(piece) if token.kind == "relation"), len(piece))
        left, sign, right = piece[:at], piece[at : at + 1], piece[at + 1 :]
        subject = _subject_in(left)
        subjects.update(subject)
        signs.update([x.text for x in sign] if subject else ["?"])
        if sign and sign[0].text == "\\in":
            sizes.update(name.letter for name in _names_in(_exponents(right)))
            # `ℝ^{n-k}` says that k < n, and `[0, a]` that a ≥ 0.
            signs.update("?" for x in right if x.kind in ("open", "relation") or x.text == "-")
    is_constraint = not signs or not signs.issubset(_INTRODUCING)
    names = frozenset(_names_in(tokens))
    if any(token.kind == "dots" for token in tokens):
        names, subjects = (
            names | {_Name(x.letter) for x in names},
            {_Name(x.letter) for x in subjects},
        )
    return _Gist(names, frozenset(subjects), is_constraint, frozenset(sizes), ":=" in signs)


def _pieces(tokens: list[Token]) -> Iterator[list[Token]]:
    """Between the commas that are in no bracket."""
    commas = [
        x.kind == "," and not depth for x, depth in zip(tokens, depths_of(tokens), strict=True)
    ]
    for is_comma, run in groupby(range(len(tokens)), key=commas.__getitem__):
        if not is_comma:
            yield [tokens[position] for position in run]


def _subject_in(left: list[Token]) -> list[_Name]:
    """If it is one name, with no more than accents, scripts and arguments."""
    outer = [x for x, depth in zip(left, depths_of(left), strict=True) if not depth]
    heads = [x for x in outer if x.kind in ("letter", "word", "text", "accent")]
    plain = all(x.kind in ("_", "^", "{", "}", "open", "close", "prime") for x in outer[1:])
    first = next((n for n, x in enumerate(left) if x.kind in ("letter", "word", "text")), None)
    if first is None or len(heads) != 1 or heads[0] is not left[0] or not plain:
        return []
    return [] if left[0].font == "command" else list(_named_at(left, first))


def _exponents(tokens: list[Token]) -> list[Token]:
    starts = [n + 1 for n, token in enumerate(tokens) if token.kind == "^"]
    return [token for start in starts for token in tokens[start : closer_of(tokens, start)]]


def _names_in(tokens: list[Token]) -> Iterator[_Name]:
    for position, token in enumerate(tokens):
        if token.kind in ("letter", "word", "text"):
            yield from _named_at(tokens, position)
            # An accent may also cover an expression, or derive a value from the letter's own.
            yield from _named_at(tokens[position:], 0) if _accent_at(tokens, position) else ()
    # `loss` may be the same word as `\mathrm{loss}`.
    for is_letter, run in groupby(tokens, key=lambda token: token.kind == "letter"):
        letters = [token.text for token in run]
        if is_letter and len(letters) > 1:
            yield _Name("".join(letters))


def _named_at(tokens: list[Token], position: int) -> Iterator[_Name]:
    token, sub = tokens[position], list[Token]()
    if [x.kind for x in tokens[position + 1 : position + 2]] == ["_"]:
        sub = tokens[position + 3 : closer_of(tokens, position + 2)]
    is_numbered = all(x.kind == "digit" for x in sub)
    letter = f"\\mathbb{{{token.text}}}" if token.font == "mathbb" else token.text.replace(" ", "")
    number = "".join(x.text for x in sub) if is_numbered else ""
    yield _Name(_accent_at(tokens, position) + letter, number)
    if len(sub) > 1 and letter.islower():
        # `a_{ij}` may be an entry of `A`.
        yield _Name(letter.title(), number)


def _accent_at(tokens: list[Token], position: int) -> str:
    """An accent that makes another name of the letter here."""
    before = [token.text for token in tokens[max(position - 2, 0) : position]]
    return before[0] if before in (["\\hat", "{"], ["\\tilde", "{"]) else ""
