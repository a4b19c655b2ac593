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

from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, leaf, scripted

COUNTER = "\\square_{\\infty}"
_FEWEST_TERMS = 3
_MOST_NUMBERS, _MOST_CHOICES = 6, 20_000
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


def _number(value: int, like: Syntax) -> Syntax:
    number = leaf("number", str(abs(value)), like.span)
    return number if value >= 0 else Syntax("minus", "", [number], like.span)


def _line(start: int, step: int, k: Syntax) -> Syntax:
    stride = joined("product", [_number(abs(step), k), leaf("times", "\\cdot", k.span), k])
    stride = stride if step > 0 else Syntax("minus", "", [stride], k.span)
    # Square brackets would be an index, and a lone round one the order of a derivative.
    return Syntax("bracket", "\\{ \\}", [joined("sum", [_number(start, k), stride])], k.span)


class _Course(NamedTuple):
    """How a number goes on: a count from `start` by `step`, or a function of that count."""

    kind: Literal["power", "factorial", "geometric"]
    start: int
    step: int
    exponent: int = 1

    def at(self, later: int) -> Fraction:
        count = self.start + self.step * later
        if self.kind == "geometric":
            return self.start * Fraction(self.step) ** later
        if self.kind == "factorial":
            return Fraction(math.factorial(count) if count >= 0 else 0)
        return Fraction(count**self.exponent)

    def written(self, k: Syntax) -> Syntax:
        start, count = _number(self.start, k), _line(self.start, self.step, k)
        if self.kind == "geometric":
            growth = scripted(_number(self.step, k), None, k)
            return bracketed(joined("product", [start, leaf("times", "\\cdot", k.span), growth]))
        if self.kind == "factorial":
            return Syntax("factorial", "", [count], k.span)
        if self.exponent > 1:
            return bracketed(scripted(count, None, _number(self.exponent, k)))
        return count if self.step else start


def _courses(value: int) -> Iterator[_Course]:
    yield from (_Course("power", value, step) for step in (*range(7), -1) if step <= value)
    for ratio in (*range(2, 11), 100):
        if value and not value % ratio**2:
            yield _Course("geometric", value, ratio)
    for step, exponent in product((1, 2), (2, 3, 4)):
        if (root := round(value ** (1 / exponent))) ** exponent == value and root > 2 * step:
            yield _Course("power", root, step, exponent)
    for step, root in product((1, 2), range(3, 14)):
        if math.factorial(root) == value:
            yield _Course("factorial", root, step)


def _value(term: Syntax, numbers: Callable[[Syntax], Fraction | None]) -> Monomial | None:
    try:
        return monomial(term, numbers)
    except _UnreadableError:
        return None


def following_terms(terms: Sequence[Syntax]) -> Syntax | None:
    """The term that comes `COUNTER` places after the last one, if three or more show a pattern."""
    last = terms[-1]
    numbers = [
        x for x in last.walk() if x.kind == "number" and x.text.isdigit() and len(x.text) < 12
    ]
    options = [list(_courses(int(x.text))) for x in numbers]
    if (
        len(terms) < _FEWEST_TERMS
        or len(numbers) > _MOST_NUMBERS
        or math.prod(map(len, options)) > _MOST_CHOICES
    ):
        return None
    shown = [_value(term, lambda _: None) for term in terms[::-1]]
    alternates = (last.kind == "minus") != (terms[-2].kind == "minus")
    best: dict[tuple[Monomial | None, ...], tuple[_Course, ...]] = {}
    longest = _FEWEST_TERMS
    for courses in product(*options):

        def term(n: int, courses: tuple[_Course, ...] = courses) -> Monomial | None:
            values = {number: course.at(n) for number, course in zip(numbers, courses, strict=True)}
            found = _value(last, values.get)
            return found and found._replace(
                coefficient=found.coefficient * (-1 if alternates and n % 2 else 1)
            )

        length = next(
            (n for n in range(1, len(shown)) if not shown[n] or term(-n) != shown[n]), len(shown)
        )
        if length >= longest:
            best, longest = best if length == longest else {}, length
            best.setdefault((term(1), term(2)), courses)
    # Three terms in a pattern may be chance, if as many before them break it.
    if len(best) != 1 or len(shown) - longest > longest - 2:
        return None
    k, general = leaf("hole", COUNTER, last.span), last.unsigned
    for number, course in zip(numbers, next(iter(best.values())), strict=True):
        general = general.replacing(number, course.written(k))
    sign = scripted(bracketed(_number(-1, k)), None, k)
    general = (
        joined("product", [sign, leaf("times", "\\cdot", k.span), *general.items("product")])
        if alternates
        else general
    )
    return last.with_parts([general]) if last.kind == "minus" else general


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
