"""An opinion on steps about probability, from whole joint tables of a few outcomes.

A random variable is an array with an axis for each variable, and a mean is a weighted sum of it.
It reads `X`, `Y`, `Z`, the events `A`, `B`, `C`, a sample `X_i`, and a few hypotheses on them.
"""

import re
from functools import reduce
from math import prod

import numpy as np

from tests.evidence.oracle.tokens import UnreadError

_LAWS, _TOLERANCE = 150, 1e-7
_AXES = {letter: at for letters in ("XYZ", "xyz", "ABC") for at, letter in enumerate(letters)}
_TOKEN = re.compile(r"\\sum_\{i=1\}\^n|X_[i12]|\\bar X|\\[A-Za-z]+|\S")
_ENDS = {*"+-)]},;=", r"\mid", r"\le", r"\ge", ""}
_SIGNS = {"=": lambda gap: abs(gap), r"\le": lambda gap: gap, r"\ge": lambda gap: -gap}
IID = r"X_1, \dots, X_n \text{ iid}"


class Space:
    """One joint law that meets the hypotheses."""

    def __init__(self, givens, tex, generator):
        self.generator, is_sample = generator, "X_" in tex or r"\bar" in tex
        self.count = int(generator.integers(2, 5)) if is_sample else 3
        self.size = 2 if re.search("[ABC][^a-z]", tex) else 3
        self.chance = self._table(givens)
        self.chance = self.chance / self.chance.sum()
        drawn = generator.choice([0.3, 2, 10]) * generator.normal(size=(self.count, self.size))
        self.values = [self._along(drawn[at], at) for at in self.axes]
        if IID in givens:
            self.values = [self._along(self.values[0].ravel(), at) for at in self.axes]
        if "E[X] = 0" in givens:
            self.values[0] = self.values[0] - self.mean(self.values[0])
        self.numbers = dict(zip("ab", 2 * generator.normal(size=2), strict=True))
        self.numbers["n"] = self.count

    @property
    def axes(self):
        return range(self.count)

    def _along(self, values, axis):
        return np.reshape(values, [self.size if at == axis else 1 for at in self.axes])

    def _weights(self, axes):
        shape = [self.size if at in axes else 1 for at in self.axes]
        return self.generator.random(shape) ** 4 + 1e-4

    def _table(self, givens):
        if IID in givens:
            member = self._weights([0]).ravel()
            return prod(self._along(member, at) for at in self.axes)
        last = self._weights(self.axes)
        if {r"X \perp Y", r"A \perp B"} & set(givens):
            return self._weights([0]) * self._weights([1]) * last / last.sum(2, keepdims=True)
        if r"X \perp Y \mid Z" in givens:
            return self._weights([0, 2]) * self._weights([1, 2])
        return last

    def _total(self, array, kept):
        return array.sum(tuple(at for at in self.axes if at not in kept), keepdims=True)

    def mean(self, value, given=(), event=1):
        weight = self.chance * event
        return self._total(weight * value, given) / self._total(weight, given)

    def density(self, variables, given):
        return self._total(self.chance, variables + given) / self._total(self.chance, given)

    def entropy(self, variables, given):
        return -self.mean(np.log(self.density(variables, given)))

    def indicator(self, letter):
        return self._along([0, 1], _AXES[letter])


class Reader:
    """Evaluates as it reads."""

    def __init__(self, tex, space):
        tex = re.sub(r"\\left|\\right|\\,|\\operatorname", "", tex)
        self.tokens = [*_TOKEN.findall(re.sub(r"\{(Var|Cov)\}", r"\\\1", tex)), ""]
        self.at, self.space, self.index = 0, space, None

    def take(self, *wanted):
        token = self.tokens[self.at]
        if not token or (wanted and token not in wanted):
            raise UnreadError(token)
        self.at += 1
        return token

    def skips(self, token):
        return self.tokens[self.at] == token and bool(self.take())

    def holds(self):
        left, sign, right = self.total(), self.take(*_SIGNS), self.total()
        if self.tokens[self.at]:
            raise UnreadError(self.tokens[self.at])
        return np.all(_SIGNS[sign](left - right) <= _TOLERANCE * (1 + abs(left) + abs(right)))

    def total(self):
        value = 0 if self.tokens[self.at] in ("+", "-") else self.term()
        while self.tokens[self.at] in ("+", "-"):
            value = value + (1 if self.take() == "+" else -1) * self.term()
        return value

    def term(self):
        value = self.power()
        while self.tokens[self.at] not in _ENDS:
            value = value * self.power()
        return value

    def power(self):
        value = self.atom()
        return value ** int(self.take(*"123456789")) if self.skips("^") else value

    def atom(self):
        token, space = self.take(), self.space
        if token in "([{":
            value = self.total()
            self.take(")]}"["([{".index(token)])
            return value
        if token.isdigit() or token in space.numbers:
            return space.numbers.get(token) or int(token)
        if token in ("X", "Y", "Z", "X_1", "X_2"):
            return space.values[_AXES[token] if token in _AXES else int(token[-1]) - 1]
        if token == "X_i" and self.index is not None:
            return space.values[self.index]
        if token == r"\bar X":
            return sum(space.values) / space.count
        if token == r"\frac":
            return self.atom() / self.atom()
        if token.startswith(r"\sum_"):
            return self._sum()
        closer = ")]"["([".index(self.take("(", "["))]
        value = self._call(token)
        self.take(closer)
        return value

    def _sum(self):
        start, value = self.at, 0
        for self.index in self.space.axes:  # noqa: B020
            self.at = start
            value = value + self.term()
        self.index = None
        return value

    def _call(self, name):
        space = self.space
        if name == "E":
            return space.mean(self.total(), self._given())
        if name in (r"\Var", r"\Cov"):
            first = self.total()
            second = self.take(",") and self.total() if name == r"\Cov" else first
            given = self._given()
            gaps = (x - space.mean(x, given) for x in (first, second))
            return space.mean(prod(gaps), given)
        if name == "P":
            event = self._event()
            return space.mean(event, (), self._event() if self.skips(r"\mid") else 1)
        if name in ("p", "H"):
            return (space.density if name == "p" else space.entropy)(
                self._variables(), self._given()
            )
        if name == "I":
            first, _, second = self._variables(), self.take(";"), self._variables()
            given = self._given()
            return space.entropy(first, given) - space.entropy(first, second + given)
        raise UnreadError(name)

    def _given(self):
        return self._variables() if self.skips(r"\mid") else []

    def _variables(self):
        found = [_AXES[self.take(*"XYZxyz")]]
        return found + self._variables() if self.skips(",") else found

    def _event(self):
        meeting = [self._single()]
        while self.skips(r"\cap"):
            meeting.append(self._single())
        event = reduce(np.minimum, meeting)
        return np.maximum(event, self._event()) if self.skips(r"\cup") else event

    def _single(self):
        event = self.space.indicator(self.take(*"ABC"))
        return 1 - event if self.skips("^") and self.take("c") else event


def opinion(givens, tex):
    """`"true"`, `"false"` or `"unread"`, of one step."""
    generator = np.random.default_rng(0)
    try:
        laws = (Space(givens, tex, generator) for _ in range(_LAWS))
        return "true" if all(Reader(tex, space).holds() for space in laws) else "false"
    except (UnreadError, ZeroDivisionError):
        return "unread"
