"""Integrals, series, limits and remainders, by mpmath's own methods and to about ten digits."""

import numpy as np

from tests.evidence.oracle import algebra
from tests.evidence.oracle.algebra import UndefinedError, fixed, matrix, mp, number
from tests.evidence.oracle.tokens import UnreadError, split

TOLERANCE = mp.mpf(10) ** -10
_WORKING_DIGITS = 16
_NEAR = (mp.mpf(10) ** -14, mp.mpf(10) ** -17)


def parse_integral(parser):
    scripts, tokens, waiting = parser.scripts(), [], 1
    while waiting and parser.next is not None:
        if parser.next == r"\frac" and parser.rest[-2:-4:-1] == ["{", "d"]:
            _, (_, name), below = parser.rest.pop(), parser.enclosed(), parser.enclosed()
            tokens += [r"\frac", "1", "{", *below, "}", "d", name]
        elif parser.next == "d":
            tokens += [parser.rest.pop(), parser.rest.pop()]
        else:
            waiting += parser.next == r"\int"
            tokens.append(parser.rest.pop())
            continue
        waiting -= 1
    if waiting or not scripts:
        raise UnreadError("an integral with no differential or no limits")
    if "^" not in scripts and scripts["_"] != ["Real"]:
        raise UnreadError("the region of an integral")
    ends = (
        _ends(parser, scripts)
        if "^" in scripts
        else _ends(parser, {"_": ["-", r"\infty"], "^": [r"\infty"]})
    )
    return "infinite", "integral", tokens[-1], parser.inner(tokens[:-2] or ["1"]), *ends


def _ends(parser, scripts):
    return [parser.inner(split(scripts[mark], {"="})[-1]) for mark in "_^"]


def parse_between(parser, body, scripts):
    return "infinite", "between", None, body, *_ends(parser, scripts)


def parse_limit(parser):
    name, arrow, *target = parser.scripts().get("_", [None, None])
    if arrow != r"\to":
        raise UnreadError("a limit of something else than a name")
    side = next((int(x + "1") for x in "+-" if target[-2:] == ["^", x]), 0)
    target = parser.inner(target[: -2 if side else None])
    return "infinite", "limit", name, parser.product(), target, ("number", str(side))


def value(point, kind, name, body, *ends):
    name = name or next((x for x in ("x", "t", r"\phi") if repr(x) in repr(body)), None)

    def function(x):
        with mp.workdps(80):
            return fixed(point.where({name: matrix(x)})(body))

    return _METHODS[kind](function, *(_end(point, end) for end in ends))


def _end(point, tree):
    if tree[0] == "negate":
        return -_end(point, tree[1])
    return mp.inf if tree == ("name", r"\infty") else number(point(tree))


def _integral(function, low, high):
    def integrand(x):
        try:
            return number(function(x))
        except UndefinedError:
            # Only an end may be singular, and the nodes come within rounding of it.
            if min(abs(x - low), abs(x - high)) > 1e-12:
                raise
            return 0

    cuts = [low, *[0] * (low < 0 < high), high]
    with mp.workdps(_WORKING_DIGITS):
        found, error = mp.quad(integrand, cuts, error=True, maxdegree=5)
    if error > TOLERANCE / 100 * min(1, 1e6 / (abs(found) + 1)):
        raise UndefinedError
    return matrix(found)


def _series(function, low):
    terms = [function(low + k) for k in range(64)]
    sizes = [np.abs(term).max() for term in terms]
    if (
        max(sizes[-4:]) < TOLERANCE**2 * max(sizes)
        and np.abs(function(low + 400)).max() < TOLERANCE
    ):
        return sum(terms)
    # mpmath would also sum a series that diverges.
    if abs(number(function(low + 10**6))) > sizes[-1] / 1000:
        raise UndefinedError
    with mp.workdps(_WORKING_DIGITS):
        sums = [mp.nsum(lambda k: number(function(k)), [low + n, mp.inf]) for n in (0, 7)]
    if abs(sums[0] - sums[1] - number(sum(terms[:7]))) > TOLERANCE / 100:
        raise UndefinedError
    return matrix(sums[0])


def _limit(function, target, side=0):
    if mp.isinf(target):
        places = [mp.sign(target) * mp.nint(1 / h) for h in _NEAR]
    else:
        places = [target + sign * h for sign in ([side] if side else [1, -1]) for h in _NEAR]
    *earlier, last = map(function, places)
    if any(np.abs(x - last).max() > TOLERANCE / 10 for x in earlier):
        raise UndefinedError
    return last


def _between(function, low, high):
    first, last = (_limit(function, x) if mp.isinf(x) else function(x) for x in (low, high))
    return last - first


_METHODS = {"integral": _integral, "series": _series, "limit": _limit, "between": _between}


def is_of_its_order(point, left, right, moving):
    """For `left = right + O(g)`, by the ratio at two small values of the one letter in `g`."""
    _, shown, (_, (_, kind), argument) = right
    ratios = []
    for h in (mp.mpf(10) ** -4, mp.mpf(10) ** -8):
        near = point.where({moving: matrix(1 / h if moving == "n" else h)})
        gap = algebra.add(near(left), near(("negate", shown)))
        ratios.append(np.abs(gap).max() / abs(number(near(argument))) + TOLERANCE**4)
    return ratios[1] < ratios[0] * (100 if kind == "O" else mp.mpf("0.01")) + TOLERANCE**3
