"""Spectra, special functions and whole numbers, straight from their definitions."""

import math

from tests.evidence.oracle import algebra
from tests.evidence.oracle.algebra import UndefinedError, each, matrix, mp, number
from tests.evidence.oracle.tokens import UnreadError


def whole(a):
    value = number(a)
    if abs(value - mp.nint(value)) > algebra.TOLERANCE:
        raise UndefinedError
    return int(mp.nint(value))


def _remainder(a, m):
    if number(m) <= 0:
        raise UndefinedError
    return matrix(whole(a) % whole(m))


def _eigenvalues(a):
    if not algebra.compare(algebra.fixed(a), "=", a.T):
        raise UnreadError("eigenvalues with no order")
    return sorted(mp.eigsy(algebra.square(a), eigvals_only=True), reverse=True)


def _at(values, place):
    """`place` counts from 1, and from the end if it is negative."""
    if not 0 < abs(place) <= len(values):
        raise IndexError
    return matrix(values[place - (place > 0)])


def exponential(a):
    return matrix(mp.expm(algebra.square(a)).tolist())


def _condition(a):
    values = algebra.singular_values(a)
    return algebra.divide(matrix(max(values)), matrix(min(values)))


FUNCTIONS = {
    "gcd": lambda *xs: matrix(math.gcd(*map(whole, xs))),
    "lcm": lambda *xs: matrix(math.lcm(*map(whole, xs))),
    "bmod": _remainder,
    "congruent": lambda a, b, m: matrix(int((whole(a) - whole(b)) % whole(m) == 0)),
    "floor": lambda a: each(mp.floor, a),
    "cond": _condition,
    "erfc": lambda a: each(mp.erfc, a),
    r"\lambda": lambda place, a: _at(_eigenvalues(a), whole(place)),
    r"\sigma": lambda place, a: _at(algebra.singular_values(a), whole(place)),
    r"\rho": lambda a: matrix(max(map(abs, mp.eig(algebra.square(a), right=False)))),
    r"\kappa": _condition,
    r"\psi": lambda a: each(mp.digamma, a),
    r"\zeta": lambda a: each(mp.zeta, a),
    r"\Phi": lambda a: each(mp.ncdf, a),
    r"\varphi": lambda a: each(mp.npdf, a),
    "B": lambda a, b: matrix(mp.beta(number(a), number(b))),
}
# These letters are functions only where they stand straight before their bracket and are unknown.
LETTERS = {r"\rho", r"\kappa", r"\psi", r"\zeta", r"\Phi", r"\varphi", "B"}


def parse_call(parser, token):
    """None, with nothing taken, unless the token opens one of these calls."""
    kept = list(parser.rest)
    below = parser.scripts().get("_") if token in (r"\lambda", r"\sigma") else None
    if parser.next == "(" and (below or token in FUNCTIONS.keys() - {r"\lambda", r"\sigma"}):
        arguments = parser.arguments()
        if below and any(x.isupper() for x in str(arguments)):
            place = {"max": ["1"], "min": ["-", "1"]}.get(below[0], below)
            return "known", token, parser.inner(place), *arguments
        if not below and (token != "B" or len(arguments) == 2):
            return "known", token, *arguments
    parser.rest = kept
    return None


def value(point, name, *operands):
    if name in LETTERS and name in point.values:
        if len(operands) != 1:
            raise UnreadError(f"{name} before a list")
        return algebra.multiply(point.values[name], point(operands[0]))
    return FUNCTIONS[name](*(algebra.fixed(point(x)) for x in operands))
