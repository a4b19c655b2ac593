"""Which sizes to try: few choices, in which every letter takes every value and every order."""

import operator
import random
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from itertools import combinations, islice, product
from math import prod
from typing import NamedTuple

import numpy as np

from mdx_checks.core.graph import dims
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.sampling.structures import SizeRule
from mdx_checks.model import limits

_COMPARE = {"=": operator.eq, "≠": operator.ne, "≥": operator.ge}
# The choices that are made, those they are picked from, and the draws to find those under rules.
_CHOSEN, _CANDIDATES, _TRIES = 24, 160, 4000
# The top value of an axis and of a count. Five rows tell apart what two or three do not, and a
# letter that is alone can afford more.
_TOP = {True: 5, False: 7}
_TOP_ALONE = {True: 6, False: 10}
# Room for five blocks of two columns each, in a few of the matrices.
_TALLEST, _TALL_CHOICES = 12, 3
# The small sizes of an axis and of a count, and how many of their combinations are tried.
_SMALL, _SMALL_CHOICES = {True: (2, 3), False: (1, 2, 3, 4)}, 64
Choice = tuple[int, ...]


class Letter(NamedTuple):
    """An `axis` is the length of an array, and so costs more to enlarge than a mere count."""

    name: str
    axis: bool
    signed: bool


def choose(letters: Sequence[Letter], rules: Iterable[SizeRule], seed: int) -> list[dict[str, int]]:
    """From the smallest up."""
    values, placed = _canonical(letters, rules)
    names = [letter.name for letter in letters]
    return [dict(zip(names, choice, strict=True)) for choice in _covering(values, placed, seed)]


def smallest(
    letters: Sequence[Letter], rules: Iterable[SizeRule], seed: int
) -> list[dict[str, int]]:
    names = [letter.name for letter in letters]
    allowed = _allowed(*_canonical(letters, rules), seed)
    return [dict(zip(names, choice, strict=True)) for choice in allowed[:8]]


def small(letters: Sequence[Letter], rules: Sequence[SizeRule]) -> list[dict[str, int]]:
    """Every combination of small sizes, as far as their number allows, from the smallest up."""
    names = [letter.name for letter in letters]
    choices = sorted(islice(product(*(_SMALL[x.axis] for x in letters)), _TRIES), key=_order)
    found = (dict(zip(names, choice, strict=True)) for choice in choices)
    return list(islice((x for x in found if allows(rules, x)), _SMALL_CHOICES))


def allows(rules: Iterable[SizeRule], sizes: dict[str, int]) -> bool:
    return all(_COMPARE[sign](dims.evaluate(dim, sizes), 0) for sign, dim in rules)


def allows_each(rules: Iterable[SizeRule], sizes: dict[str, Array]) -> Array:
    """For many choices at once."""
    met = [_COMPARE[sign](dims.evaluate(dim, sizes), 0) for sign, dim in rules]
    return np.array(reduce(operator.and_, met, True))


def tall(
    letters: Sequence[Letter], rules: Sequence[SizeRule], shapes: Iterable[dims.Shape]
) -> list[dict[str, int]]:
    """For a matrix of blocks, sizes at which its other side is longer than all of them together."""
    found: list[dict[str, int]] = []
    base = dict.fromkeys((letter.name for letter in letters), 2)
    for short, long in sorted({pair for shape in shapes for pair in (shape, shape[::-1])}):
        own = [name for name in dims.letters(short) if name not in dims.letters(long)]
        known = base.keys() >= {*dims.letters(short), *dims.letters(long)}
        if own and known and dims.letters(long) and not dims.as_letter(long):
            grown = (base | {own[0]: length} for length in range(3, _TALLEST))
            longer = (
                x
                for x in grown
                if dims.evaluate(short, x) > dims.evaluate(long, x) and allows(rules, x)
            )
            found += [x for x in islice(longer, 1) if x not in found]
    return found[:_TALL_CHOICES]


def _canonical(
    letters: Sequence[Letter], rules: Iterable[SizeRule]
) -> tuple[tuple[Choice, ...], tuple[SizeRule, ...]]:
    """Each letter's values, and the rules with letters numbered, so that choices are reused."""
    if len(letters) > limits.SIZE_LETTERS:
        raise limits.exceeded("the number of size letters", limits.SIZE_LETTERS)
    position = {letter.name: dims.letter(str(number)) for number, letter in enumerate(letters)}
    placed = tuple(sorted({SizeRule(sign, dims.substitute(dim, position)) for sign, dim in rules}))
    constants = {
        abs(c) for rule in placed for monomial, c in rule.dim if not monomial and abs(c) > 2
    }
    values = []
    for letter in letters:
        top = (_TOP_ALONE if len(letters) == 1 else _TOP)[letter.axis]
        own = set(range(-3 if letter.signed and not letter.axis else 1, top + 1))
        own |= {c + step for c in constants for step in range(-1, 4)}
        values.append(tuple(sorted(own)))
    return tuple(values), placed


@lru_cache(maxsize=512)
def _allowed(values: tuple[Choice, ...], rules: tuple[SizeRule, ...], seed: int) -> list[Choice]:
    generator = random.Random(seed)
    names = [str(number) for number in range(len(values))]
    candidates: Iterable[Choice]
    if prod(map(len, values)) <= _TRIES // 4:
        candidates = product(*values)
    else:
        flat = [tuple(own[min(level, len(own) - 1)] for own in values) for level in range(6)]
        draws = _TRIES if rules else _CANDIDATES
        candidates = flat + [tuple(map(generator.choice, values)) for _ in range(draws)]
    allowed = {
        x for x in candidates if not rules or allows(rules, dict(zip(names, x, strict=True)))
    }
    return sorted(allowed, key=_order)


def _order(choice: Choice) -> tuple[int, Choice]:
    return sum(2 * abs(value) + 3 * (value < 1) for value in choice), choice


@lru_cache(maxsize=512)
def _covering(values: tuple[Choice, ...], rules: tuple[SizeRule, ...], seed: int) -> list[Choice]:
    allowed = _allowed(values, rules, seed)
    if len(values) < 2 or len(allowed) < 2:
        return allowed
    pool = random.Random(seed).sample(allowed, min(len(allowed), _CANDIDATES))
    bits: dict[object, int] = {}
    covers = {
        choice: sum({1 << bits.setdefault(feature, len(bits)) for feature in _features(choice)})
        for choice in (allowed[0], *pool)
    }
    chosen, covered = [allowed[0]], covers[allowed[0]]
    while len(chosen) < _CHOSEN:
        best = max(covers, key=lambda choice: (covers[choice] & ~covered).bit_count())
        if not covers[best] & ~covered:
            break
        chosen.append(best)
        covered |= covers[best]
    return sorted(chosen, key=_order)


def _features(choice: Choice) -> list[object]:
    """What one choice shows: values, orders, parities, and a 1 beside larger sizes."""
    found: list[object] = [("above_one", min(choice) > 1, min(choice) > 2), *enumerate(choice)]
    for (i, a), (j, b) in combinations(enumerate(choice[:12]), 2):
        found.append(("order", i, j, (a > b) - (a < b), min(a, b) > 1))
        found += [("parity", i, j, a % 2, b % 2)] * (len(choice) < 4)
    if len(choice) < 6:
        for (i, a), (j, b), (k, c) in combinations(enumerate(choice), 3):
            found += [("three", i, j, k, a < b, b < c, a < c)] * (len({a, b, c}) == 3)
    return found
