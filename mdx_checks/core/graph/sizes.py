"""Shape inference: unification of the sizes that the author left open.

A size that the author named is never bound. One that was inferred for a symbol (`?3`) is never
narrowed to 1. The size of `I`, `0` or an index's range (`~3`) takes whatever fits.
"""

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, Dim, Shape

INFERRED, ELASTIC = "?", "~"
# How many values an arbitrary law takes, less one. No author can write this letter.
SPARE = "#"


def is_open(name: str) -> bool:
    return name[0] in (INFERRED, ELASTIC)


class Sizes:
    def __init__(self) -> None:
        self.bound: dict[str, Dim] = {}
        # Sizes that are the greatest of others, such as the length of a family that two sums reach.
        self.greatest: dict[str, list[Dim]] = {}
        self.pending: list[tuple[Dim, Dim]] = []
        # Counts that start at 0, though no hypothesis says so.
        self.from_zero: set[str] = set()
        self.frozen = 0
        self._count = 0

    def fresh(self, kind: str) -> Dim:
        self._count += 1
        return dims.letter(f"{kind}{self._count:05}")

    def resolve(self, dim: Dim) -> Dim:
        bound = self.bound
        if len(dim) == 1 and dim[0][1] == 1 and len(monomial := dim[0][0]) < 2:
            return self.resolve(bound[monomial[0]]) if monomial and monomial[0] in bound else dim
        known = {name: self.resolve(bound[name]) for name in dims.letters(dim) if name in bound}
        return dims.substitute(dim, known) if known else dim

    def shape(self, shape: Shape) -> Shape:
        return self.resolve(shape[0]), self.resolve(shape[1])

    def unify(self, a: Dim, b: Dim) -> bool:
        """False if the two are not yet known to be equal; `settle` tries again."""
        if self.align(a, b):
            return True
        self.pending.append((a, b))
        return False

    def align(self, a: Dim, b: Dim) -> bool:
        """Make the two equal if they can be, and ask no more if they cannot."""
        return a == b or self._solve(self.resolve(a), self.resolve(b))

    def settle(self) -> None:
        while True:
            before, self.pending = self.pending, []
            for a, b in before:
                self.unify(a, b)
            if len(self.pending) == len(before):
                return

    def freeze(self) -> None:
        """From here on, only sizes made later can be bound."""
        self.frozen = self._count

    @property
    def has_grown(self) -> bool:
        return self._count > self.frozen

    def is_free(self, name: str) -> bool:
        return is_open(name) and int(name[1:]) > self.frozen

    def _solve(self, a: Dim, b: Dim) -> bool:
        if a == b:
            return True
        difference = _without_common_factor(dims.minus(a, b))
        names = dims.letters(difference)
        # Elastic sizes give way first, then the latest.
        for name in sorted(filter(self.is_free, names), reverse=True):
            coefficient = dict(difference).get((name,), 0)
            if abs(coefficient) != 1 or names.count(name) > 1:
                continue
            value = dims.minus(dims.letter(name), dims.times(dims.whole(coefficient), difference))
            alone = dims.letter(name) in (a, b)
            positive = any(c > 0 for _, c in value) and all(c > 0 or not m for m, c in value)
            # A zero block fills what is left, as the `m - k` columns beside `k` others.
            fills = (
                name[0] == ELASTIC
                and any(c > 0 for m, c in value if m)
                and sum(map(is_open, names)) == 1
            )
            if (alone or positive or fills) and value and (name[0] == ELASTIC or value != ONE):
                self.bound[name] = value
                return True
        return False


def _without_common_factor(dim: Dim) -> Dim:
    for name in dim[0][0] if len(dim) > 1 else ():
        if all(name in monomial for monomial, _ in dim):
            at = [monomial.index(name) for monomial, _ in dim]
            dim = tuple((m[:k] + m[k + 1 :], c) for (m, c), k in zip(dim, at, strict=True))
    return dims.plus(dim)
