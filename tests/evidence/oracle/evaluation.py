"""The value of a tree at one point."""

import functools
import itertools
import operator
from dataclasses import dataclass, field, replace

import numpy as np

from tests.evidence.oracle import algebra, infinite, named
from tests.evidence.oracle.algebra import STEP, Elastic, ShapeError, fixed, matrix, mp, number
from tests.evidence.oracle.newton import solve
from tests.evidence.oracle.tokens import UnreadError

LONGEST = 5
_CONSTANTS = {
    "e": matrix(mp.e),
    r"\pi": matrix(mp.pi),
    "I": Elastic(mp.one),
    "b1": Elastic(mp.one, np.ones),
}
_OF_VALUES = {
    "add": algebra.add,
    "multiply": algebra.multiply,
    "dot": algebra.dot,
    "divide": algebra.divide,
    "transpose": algebra.transpose,
    "pseudo_inverse": algebra.pseudo_inverse,
    "power": algebra.power,
    "negate": lambda a: algebra.multiply(matrix(-1), a),
    "odot": lambda a, b: operator.mul(*algebra.alike(a, b)),
    "otimes": lambda a, b: np.kron(fixed(a), fixed(b)),
    "bars": lambda a: np.abs(a) if algebra.is_scalar(a) else algebra.FUNCTIONS["det"](a),
    "factorial": lambda a: algebra.each(mp.factorial, a),
    "binomial": lambda a, b: matrix(mp.binomial(number(a), number(b))),
    "labelled": lambda a, b: a if algebra.compare(a, "=", b) else a + 1,
}


class UnknownNameError(UnreadError):
    """Its argument is the name."""


@dataclass(frozen=True)
class Point:
    """`definitions` map a name to (parameters, tree); a family's members are its columns."""

    values: dict
    definitions: dict
    families: frozenset = frozenset()
    directions: dict = field(default_factory=dict)
    layout: str | None = None

    def where(self, changes):
        return replace(self, values=self.values | changes)

    def __call__(self, tree):
        kind, *parts = tree
        if kind == "power" and parts[0] == ("name", "e") and "e" not in self.values:
            exponent = fixed(self(parts[1]))
            if len(exponent) == exponent.shape[1] > 1:
                return named.exponential(exponent)
        if kind in _OF_VALUES:
            return _OF_VALUES[kind](*map(self, parts))
        return getattr(self, f"_{kind}")(*parts)

    def _number(self, text):
        return algebra.ZERO if text == "0" else matrix(text)

    def _name(self, name):
        if name in self.values:
            return self.values[name]
        if name in self.definitions and not self.definitions[name][0]:
            return self(self.definitions[name][1])
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        raise UnknownNameError(name)

    def _known(self, *parts):
        return named.value(self, *parts)

    def _infinite(self, *parts):
        return infinite.value(self, *parts)

    def _roughly(self, left, sign, right):
        return matrix(int(algebra.compare(self(left), sign, self(right), infinite.TOLERANCE)))

    def _order(self, *parts):
        return matrix(int(infinite.is_of_its_order(self, *parts)))

    def _norm(self, tree, order):
        return algebra.norm(fixed(self(tree)), order)

    def _blocks(self, rows):
        return algebra.blocks([list(map(self, row)) for row in rows])

    def _relation(self, left, sign, right):
        return matrix(int(algebra.compare(self(left), sign, self(right))))

    def _if(self, condition, then, otherwise):
        return self(then if number(self(condition)) else otherwise)

    def _prime(self, tree):
        """A derivative if there is only one symbol, and it is a scalar; else a transpose."""
        if [x.shape for x in self.directions.values()] == [(1, 1)]:
            return self._along(tree, dict.fromkeys(self.directions, 1))
        return algebra.transpose(self(tree))

    def _function(self, name, *operands):
        function = algebra.FUNCTIONS.get(name) or functools.partial(algebra.each, getattr(mp, name))
        if len(operands) > 2:
            raise UnreadError("a function of so many arguments")
        return function(*(fixed(self(x)) for x in operands))

    def _arbitrary(self, tree):
        entries = self(tree).ravel()
        mixes = [sum(mp.sin(k * j + 1) * x for k, x in enumerate(entries, 1)) for j in (1, 2, 3)]
        return matrix(mp.sin(mixes[0]) * mp.exp(mixes[1] / 3) + mixes[2] ** 3)

    def _call(self, name, order, operands):
        parameters, body = self.definitions[name]
        if operands is None and name in self.values:
            return self.values[name]
        operands = operands or [("name", parameter) for parameter in parameters]
        if len(operands) != len(parameters):
            raise UnreadError(f"the arguments of {name}")
        for _ in range(order):
            body = ("partial", body, ("name", parameters[0]))
        bound = {name: fixed(self(x)) for name, x in zip(parameters, operands, strict=True)}
        return self.where(bound)(body)

    def _whole(self, tree):
        if not mp.isint(value := number(self(tree))):
            raise UnreadError("an index that is not whole")
        return int(value)

    def _pick(self, base, *indices):
        name = base[1] if base[0] == "name" else None
        if name in self.definitions and self.definitions[name][0]:
            return self._call(name, 0, indices)
        at = [index and self._whole(index) for index in indices]
        if name == "I":
            return matrix(np.eye(at[0]))
        if name == r"\delta" and name not in self.values:
            return matrix(int(at[0] == at[1]))
        if name and name not in self.values and name not in self.definitions:
            relatives = ("b" + name, name.upper(), "b" + name.upper())
            base = next((("name", x) for x in relatives if x in self.values), base)
        array = fixed(self(base))
        if base[1] in self.families and base[0] == "name":
            array, at = array[:, _slice(at[0], array.shape[1])], at[1:]
            if not at:
                return array
        if len(at) == 1 and 1 in array.shape:
            array, at = array.reshape(-1, 1), [at[0], 1]
        if len(at) != 2:
            raise UnreadError("the number of indices")
        return array[_slice(at[0], len(array)), _slice(at[1], array.shape[1])]

    def _terms(self, letter, low, high, body):
        """With no upper limit, as many as there are entries to pick."""
        terms = []
        for at in range(self._whole(low), 1 + (self._whole(high) if high else LONGEST)):
            try:
                terms.append(self.where({letter: matrix(at)})(body))
            except IndexError:
                if high or not terms:
                    raise
        return terms

    def _sum(self, *parts):
        return functools.reduce(algebra.add, self._terms(*parts) or [algebra.ZERO])

    def _prod(self, *parts):
        return functools.reduce(algebra.multiply, self._terms(*parts), matrix(1))

    def _along(self, tree, directions):
        after, before = (
            fixed(
                self.where({x: fixed(self._name(x)) + h * d for x, d in directions.items()})(tree)
            )
            for h in (STEP, -STEP)
        )
        return (after - before) / (2 * STEP)

    def _differential(self, tree):
        return self._along(tree, self.directions)

    def _slopes(self, tree, variable):
        """The derivative by each entry of `variable`, and that variable's shape."""
        owner = variable
        while owner[0] in ("pick", "transpose"):
            owner = owner[1]
        if owner[0] != "name":
            raise UnreadError("a derivative by an expression")
        known = self.values | self.definitions
        name = next(
            (x for x in (owner[1], "b" + owner[1], "b" + owner[1].upper()) if x in known), None
        )
        shape = fixed(self._name(name or owner[1])).shape
        # Number the owner's entries, and see which numbers the variable picks.
        numbered = np.arange(shape[0] * shape[1]).reshape(shape)
        picked = self.where({name: matrix(numbered.tolist())})(variable)
        slopes = [self._along(tree, {name: 1 * (numbered == int(x))}) for x in picked.flat]
        return slopes, picked.shape

    def _nabla(self, tree, variable, layout="mixed"):
        slopes, shape = self._slopes(tree, variable)
        if shape == (1, 1):
            return slopes[0]
        if layout is None:
            raise UnreadError("no layout")
        if algebra.is_scalar(slopes[0]):
            gradient = np.array([number(x) for x in slopes]).reshape(shape)
            return gradient.T if layout == "numerator" else gradient
        if 1 not in shape or 1 not in slopes[0].shape:
            raise UnreadError("a derivative with more than two indices")
        jacobian = np.stack([x.ravel() for x in slopes], axis=1)
        return jacobian.T if layout == "denominator" else jacobian

    def _partial(self, tree, variable):
        return self._nabla(tree, variable, self.layout)

    def _argmin(self, objective, variable):
        """A stationary point with a definite Hessian, for a column of the length that fits."""
        gradient = ("nabla", objective, variable)
        for length in itertools.chain(range(2, LONGEST + 1), [1]):
            start = {variable[1]: matrix(np.ones((length, 1)))}
            try:
                number(self.where(start)(objective))
            except (ShapeError, UnreadError):
                continue
            found = self.where(solve(lambda values: [self.where(values)(gradient)], start))
            curvature = found(("nabla", gradient, variable))
            if not algebra.compare(curvature, r"\succ", algebra.ZERO):
                raise algebra.UndefinedError
            return found(variable)
        raise UnreadError("no column fits the objective")

    def _argmax(self, objective, variable):
        return self._argmin(("negate", objective), variable)


def _slice(at, length):
    if at is None:
        return slice(None)
    if not 1 <= at <= length:
        raise IndexError
    return slice(at - 1, at)
