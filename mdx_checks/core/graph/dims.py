"""Sizes as polynomials with whole coefficients, since blocks add sizes and `⊗` multiplies them."""

from collections.abc import Mapping
from math import prod
from typing import Any

Monomial = tuple[str, ...]
Dim = tuple[tuple[Monomial, int], ...]
Shape = tuple[Dim, Dim]

ZERO: Dim = ()
ONE: Dim = (((), 1),)
SCALAR: Shape = (ONE, ONE)


def whole(number: int) -> Dim:
    return (((), number),) if number else ZERO


def letter(name: str) -> Dim:
    return (((name,), 1),)


def _collect(terms: list[tuple[Monomial, int]]) -> Dim:
    total: dict[Monomial, int] = {}
    for monomial, coefficient in terms:
        total[monomial] = total.get(monomial, 0) + coefficient
    return tuple(sorted(term for term in total.items() if term[1]))


def plus(*dims: Dim) -> Dim:
    return _collect([term for dim in dims for term in dim])


def minus(a: Dim, b: Dim) -> Dim:
    return _collect([*a, *((monomial, -coefficient) for monomial, coefficient in b)])


def times(a: Dim, b: Dim) -> Dim:
    if ONE in (a, b):
        return b if a == ONE else a
    return _collect([(tuple(sorted(m + n)), c * d) for m, c in a for n, d in b])


def letters(dim: Dim) -> list[str]:
    return [name for monomial, _ in dim for name in monomial]


def as_letter(dim: Dim) -> str | None:
    single = len(dim) == 1 and dim[0][1] == 1 and len(dim[0][0]) == 1
    return dim[0][0][0] if single else None


def as_whole(dim: Dim) -> int | None:
    return None if letters(dim) else sum(coefficient for _, coefficient in dim)


def substitute(dim: Dim, replacements: Mapping[str, Dim]) -> Dim:
    terms = []
    for monomial, coefficient in dim:
        term = whole(coefficient)
        for name in monomial:
            term = times(term, replacements.get(name, letter(name)))
        terms.append(term)
    return plus(*terms)


def evaluate(dim: Dim, sizes: Mapping[str, Any]) -> Any:
    """The sizes are whole numbers, or arrays of them."""
    total = 0
    for monomial, coefficient in dim:
        total += coefficient * prod([sizes[name] for name in monomial])
    return total


def tex(dim: Dim, names: Mapping[str, str]) -> str:
    text = ""
    for monomial, coefficient in sorted(dim, key=lambda term: (term[1] < 0, not term[0])):
        number = [str(abs(coefficient))] * (abs(coefficient) != 1 or not monomial)
        product = " ".join([*number, *(names.get(name, name) for name in monomial)])
        text += (" - " if coefficient < 0 else " + ") + product
    return text.removeprefix(" + ").strip() or "0"
