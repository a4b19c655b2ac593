"""The general term of a sum that ends in dots.

Each whole number in the last term may stand still, count up, double, or run through the squares or
the factorials. The pattern is the one choice that gives back the terms before, and they are
compared as products of powers, since `x` is seldom written `1 x^1 / 1!`.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from typing import Literal, NamedTuple

from mdx_checks.core.latex.syntax import Syntax, joined, leaf

COUNTER = "\\square_{\\infty}"
_FEWEST_TERMS = 3
_MOST_NUMBERS, _MOST_DIGITS, _MOST_CHOICES = 6, 12, 8_000
_LARGEST_POWER = 200


class Monomial(NamedTuple):
    coefficient: Fraction
    powers: tuple[tuple[str, Fraction], ...] = ()


class _UnreadableError(Exception):
    """The term has no value at these numbers."""


def _times(a: Monomial, b: Monomial, exponent: Fraction | int = 1) -> Monomial:
    """`a` times a power of `b`."""
    if not -_LARGEST_POWER <= exponent <= _LARGEST_POWER or (not b.coefficient and exponent < 0):
        raise _UnreadableError
    powers = dict(a.powers)
    if exponent % 1 and b.coefficient != 1:
        b = Monomial(Fraction(1), (*b.powers, (str(b.coefficient), Fraction(1))))
    for base, power in b.powers:
        powers[base] = powers.get(base, 0) + power * exponent
    factor = b.coefficient ** int(exponent)
    if max(abs(factor.numerator), factor.denominator).bit_length() > 16 * _LARGEST_POWER:
        raise _UnreadableError
    return Monomial(
        a.coefficient * factor, tuple(sorted((x, Fraction(n)) for x, n in powers.items() if n))
    )


_ONE = Monomial(Fraction(1))


def _atom(key: object) -> Monomial:
    return Monomial(Fraction(1), ((str(key), Fraction(1)),))


def monomial(
    node: Syntax, numbers: Callable[[Syntax], Fraction | None] = lambda _: None
) -> Monomial:
    """`numbers` may give a number or a letter another value."""
    kind, value = node.kind, numbers(node)
    if value is not None or kind == "number":
        return Monomial(Fraction(node.text) if value is None else value)
    if not node.parts:
        return _ONE if node.text in ("I", "\\mathbf{I}") else _atom(node.tex)
    if kind == "product":
        return _of_product(node.parts, numbers)
    parts = [monomial(part, numbers) for part in node.parts]
    first = parts[0]
    if node.is_bracket("(", "[", "\\{"):
        return first
    if kind == "minus":
        return first._replace(coefficient=-first.coefficient)
    if kind == "frac":
        return _times(first, parts[1], -1)
    if kind == "root" and not node.parts[0].tex:
        return _times(_ONE, parts[1], Fraction(1, 2))
    if kind == "sum" and not any(part.powers for part in parts):
        return Monomial(sum((part.coefficient for part in parts), Fraction(0)))
    if kind == "sum":
        return _atom(sorted(part for part in parts if part.coefficient))
    if kind == "factorial" and not first.powers:
        if first.coefficient % 1 or not 0 <= first.coefficient <= _LARGEST_POWER:
            raise _UnreadableError
        return Monomial(Fraction(math.factorial(int(first.coefficient))))
    if kind == "script" and len(parts) == 3 and not node.sups[0].is_bracket("("):
        base = _atom((first, parts[1])) if node.sub else first
        # A power such as `e^{2x}` is the square of `e^x`.
        base = _atom((base, parts[2].powers)) if parts[2].powers else base
        return _times(_ONE, base, parts[2].coefficient)
    return _atom((kind, node.text, parts))


def _of_product(
    factors: Sequence[Syntax], numbers: Callable[[Syntax], Fraction | None]
) -> Monomial:
    total, exponent = _ONE, 1
    for position, factor in enumerate(factors):
        if factor.base.kind == "function":
            end = next(
                (n for n in range(position + 1, len(factors)) if factors[n].kind == "times"),
                len(factors),
            )
            operand = _of_product(factors[position + 1 : end], numbers)
            called = _times(total, _atom((monomial(factor, numbers), operand)), exponent)
            return _times(called, _of_product(factors[end:], numbers))
        if factor.kind == "times":
            exponent = -1 if factor.text == "/" else 1
        else:
            total = _times(total, monomial(factor, numbers), exponent)
    return total


class Course(NamedTuple):
    """How a number goes on: a count from `start` by `step`, or a function of that count."""

    kind: Literal["power", "factorial", "geometric"]
    start: Fraction | int
    step: Fraction | int
    exponent: int = 1

    def at(self, later: int) -> Fraction:
        count = self.start + self.step * later
        if self.kind == "geometric":
            return self.start * Fraction(self.step) ** later
        if self.kind == "factorial":
            return Fraction(math.factorial(int(count)) if count >= 0 else 0)
        return Fraction(count**self.exponent)

    @property
    def oddness(self) -> int:
        """Of two patterns that fit, a reader takes the one in which numbers stand or count up."""
        if self.kind == "power" and self.exponent == 1:
            return (self.step != 0) + 2 * (self.step < 0)
        return 2


class Pattern(NamedTuple):
    """`general` has a hole for each number that changes, and one for the count of later terms."""

    general: Syntax
    courses: tuple[tuple[str, Course], ...]


def _courses(number: str) -> Iterator[Course]:
    if "." in number:
        yield Course("power", Fraction(number), 0)
        yield from (Course("geometric", Fraction(number), Fraction(1, n)) for n in (2, 10, 100))
        return
    value = int(number)
    yield from (Course("power", value, step) for step in (*range(7), -1) if step <= value)
    for ratio in (*range(2, 11), 100):
        if value and not value % ratio**2:
            yield Course("geometric", value, ratio)
    for step, exponent in product((1, 2), (2, 3, 4)):
        if (root := round(value ** (1 / exponent))) ** exponent == value and root > 2 * step:
            yield Course("power", root, step, exponent)
    for step, root in product((1, 2), range(3, 14)):
        if math.factorial(root) == value:
            yield Course("factorial", root, step)


def _value(term: Syntax, numbers: Callable[[Syntax], Fraction | None]) -> Monomial | None:
    try:
        return monomial(term, numbers)
    except _UnreadableError:
        return None


def following_terms(terms: Sequence[Syntax]) -> Pattern | None:
    """The term that comes `COUNTER` places after the last one, if three or more show a pattern."""
    last = terms[-1]
    numbers = [x for x in last.walk() if x.kind == "number" and len(x.text) < _MOST_DIGITS]
    options = [list(_courses(x.text)) for x in numbers[:_MOST_NUMBERS]]
    is_large = len(numbers) > _MOST_NUMBERS or math.prod(map(len, options)) > _MOST_CHOICES
    if len(terms) < _FEWEST_TERMS or is_large:
        return None
    shown = [_value(term, lambda _: None) for term in terms[::-1]]
    sign = -1 if (last.kind == "minus") != (terms[-2].kind == "minus") else 1

    def term(courses: Sequence[Course], later: int) -> Monomial | None:
        values = {number: x.at(later) for number, x in zip(numbers, courses, strict=True)}
        found = _value(last, values.get)
        return found and found._replace(coefficient=found.coefficient * sign ** abs(later))

    def rank(courses: Sequence[Course]) -> tuple[int, int]:
        misses = (n for n in range(1, len(shown)) if not shown[n] or term(courses, -n) != shown[n])
        return next(misses, len(shown)), -sum(course.oddness for course in courses)

    ranks = {courses: rank(courses) for courses in product(*options)}
    length, _ = best = max(ranks.values())
    chosen = [courses for courses in ranks if ranks[courses] == best]
    # Three terms in a pattern may be chance, if two before them break it.
    if length < _FEWEST_TERMS or len(shown) - length > length - 2:
        return None
    if len({(term(courses, 1), term(courses, 2)) for courses in chosen}) > 1:
        return None
    general = last.unsigned
    holes: list[tuple[str, Course]] = []
    for number, course in zip(numbers, chosen[0], strict=True):
        if course.step:
            holes.append((f"{COUNTER}^{{{len(holes)}}}", course))
            general = general.replacing(number, leaf("hole", holes[-1][0], number.span))
    if sign < 0:
        holes.append((f"{COUNTER}^{{{len(holes)}}}", Course("geometric", 1, -1)))
        turn = leaf("hole", holes[-1][0], last.span), leaf("times", "\\cdot", last.span)
        general = joined("product", [*turn, *general.items("product")])
    return Pattern(last.with_parts([general]) if last.kind == "minus" else general, tuple(holes))


def start_of(general: Syntax, letter: str, terms: Sequence[Syntax]) -> tuple[int, int] | None:
    """For `1 + x + ⋯ + x^n + ⋯`: how many terms come before the pattern, and the first `n`."""
    shown = [_value(term, lambda _: None) for term in terms]

    def term(n: int) -> Monomial | None:
        return _value(
            general,
            lambda node: Fraction(n) if node.kind == "name" and node.text == letter else None,
        )

    for head, first in product(range(len(terms)), range(4)):
        if all(x and term(first + n) == x for n, x in enumerate(shown[head:])):
            return head, first
    return None
