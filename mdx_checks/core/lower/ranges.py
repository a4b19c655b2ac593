"""How far each index runs, and how many members each family has."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, Dim, Shape
from mdx_checks.core.graph.node import Fit, Graph, Mismatch, Node
from mdx_checks.core.graph.sizes import ELASTIC, INFERRED
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import TIMES, shift, subtract, test
from mdx_checks.core.operators.indexing import PICK, as_dim, index
from mdx_checks.model.diagnostics import MathError


class StartsEarlierError(Exception):
    """A family has a member before its first, so the block must be read again."""

    def __init__(self, family: Hashable, origin: int) -> None:
        self.family, self.origin = family, origin


@dataclass
class Range:
    """An index with no stated limits has a `count`, which it takes from what it picks."""

    letter: str
    low: Dim | None
    high: Dim | None
    count: Dim | None = None
    # For the index of a sum: where it stands, in case nothing tells how far it runs.
    place: Syntax | None = None
    picks: bool = False
    # The first family that it picks from, and along which axis.
    family: Hashable = None


@dataclass
class _Reach:
    node: Node
    count: Dim
    last: Dim
    binding: bool
    place: tuple[Syntax, ...]


class Ranges:
    def __init__(self, graph: Graph, origins: Mapping[Hashable, int]) -> None:
        self.graph, self.origins = graph, origins
        self.ranges: dict[str, Range] = {}
        self._reaches: list[_Reach] = []
        self._alike: list[tuple[Range, Range]] = []

    def between(self, letter: str, low: Node, high: Node) -> Node:
        node = index(letter, low, high)
        self.ranges[node.param[0]] = Range(letter, as_dim(low), as_dim(high))
        return node

    def open(self, letter: str, place: Syntax | None = None) -> Node:
        sizes = self.graph.sizes
        low, count = sizes.fresh(ELASTIC), sizes.fresh(INFERRED)
        high = dims.minus(dims.plus(low, count), ONE)
        node = index(letter, atoms.size(self.graph, low), atoms.size(self.graph, high))
        self.ranges[node.param[0]] = Range(letter, low, high, count, place)
        return node

    def of(self, node: Node) -> Range | None:
        dim = as_dim(node)
        return self.ranges.get(dims.as_letter(dim) or "") if dim else None

    def is_open(self, node: Node) -> bool:
        """Whether it is an index with no stated limits."""
        found = self.of(node)
        return bool(found and found.count)

    def alike(self, a: Node, b: Node) -> None:
        """Two indices that Kronecker's delta compares run alike, unless something says more."""
        first, second = self.of(a), self.of(b)
        if first and second:
            self._alike += [(first, second), (second, first)]

    def pick(
        self,
        whole: Node,
        at: tuple[Node, Node],
        block: Shape,
        grid: Shape,
        *,
        family: Hashable = None,
        first: tuple[int, int] = (1, 1),
        conditional: bool,
        guards: list[Node],
    ) -> Node:
        origins = [self.origins.get((family, axis), first[axis]) for axis in (0, 1)]
        moved = [shift(node, 1 - origin) for node, origin in zip(at, origins, strict=True)]
        picked = PICK(whole, *moved, param=(block, grid))
        for axis, count in enumerate(grid):
            position = as_dim(at[axis])
            if position is None or (position == ONE and count == ONE):
                continue
            used = [self.ranges[name] for name in dims.letters(position) if name in self.ranges]
            unlimited = [found for found in used if found.count]
            if len(used) == len(unlimited) == 1:
                exact = dims.as_letter(position) is not None
                self._take_range(
                    picked, unlimited[0], count, origins[axis], exact, family and (family, axis)
                )
                if not exact:
                    last = atoms.size(self.graph, count)
                    guards.append(
                        TIMES(test(moved[axis], 1), test(subtract(last, moved[axis]), 0, 1))
                    )
                continue
            lowest, last_dim = self._extreme(position, -1), self._extreme(position, 1)
            start = None if lowest is None else dims.as_whole(lowest)
            if start is not None and start < origins[axis] and not conditional:
                if family is None:
                    raise MathError(
                        "index",
                        f"entries are counted from {origins[axis]}, but this reaches {start}",
                    )
                raise StartsEarlierError((family, axis), start)
            if last_dim is not None:
                last_dim = dims.plus(last_dim, dims.whole(1 - origins[axis]))
                binding = bool(used) and not conditional and dims.as_whole(last_dim) is None
                self._reaches.append(_Reach(picked, count, last_dim, binding, self.graph.place))
        return picked

    def _take_range(
        self, picked: Node, found: Range, count: Dim, origin: int, exact: bool, family: Hashable
    ) -> None:
        if found.count is None or found.low is None or (found.picks and not exact):
            return
        self.start(found, origin, family)
        fit = Fit(self.graph)
        fit.equal(found.count, count, (found.count, ONE), (count, ONE))
        picked.mismatches += fit.mismatches

    def start(self, found: Range, origin: int, family: Hashable) -> None:
        """Fix where an index with no stated limits starts."""
        name = dims.letters(found.low or ONE)[0]
        known = dims.as_whole(self.graph.sizes.bound.setdefault(name, dims.whole(origin))) or 0
        found.family = found.family if found.picks else family
        if known != origin:
            if later := family if known < origin else found.family:
                raise StartsEarlierError(later, min(known, origin))
            message = f"`{found.letter}` runs over members that are counted from different starts"
            raise MathError("index", message)
        found.picks = True

    def _extreme(self, position: Dim, direction: int) -> Dim | None:
        """The greatest (1) or least (-1) value over the indices in it."""
        while name := next((x for x in dims.letters(position) if x in self.ranges), None):
            rising = all(c > 0 for monomial, c in position if name in monomial)
            found = self.ranges[name]
            limit = found.high if rising == (direction > 0) else found.low
            if limit is None:
                return None
            position = dims.substitute(position, {name: limit})
        return position

    def settle(self) -> None:
        """Call once every size that the shapes determine is known."""
        sizes = self.graph.sizes
        for found in self.ranges.values():
            if found.count and found.low:
                sizes.bound.setdefault(dims.letters(found.low)[0], ONE)
        self._settle_families()
        for reach in self._reaches:
            count, last = sizes.resolve(reach.count), sizes.resolve(reach.last)
            spare = dims.as_whole(dims.minus(count, last))
            if reach.binding and (spare is None or spare < 0):
                if spare is None and any(map(sizes.is_free, dims.letters(last))):
                    sizes.unify(count, last)
                shapes = ((last, ONE), (count, ONE))
                greatest = self._greatest([count, last])
                reach.node.mismatches += (Mismatch((greatest, count), shapes, reach.place),)
        self._reaches = []
        for found in self.ranges.values():
            if found.count and not found.picks:
                self._settle_idle(found, found.count)

    def _settle_families(self) -> None:
        sizes = self.graph.sizes
        reached: dict[str, list[_Reach]] = {}
        for reach in self._reaches:
            name = dims.as_letter(sizes.resolve(reach.count))
            if name and sizes.is_free(name):
                reached.setdefault(name, []).append(reach)
        for name, reaches in reached.items():
            lasts = {sizes.resolve(reach.last) for reach in reaches}
            if name in sizes.bound or any(name in dims.letters(last) for last in lasts):
                continue
            if not any(reach.binding for reach in reaches):
                # Picking `x_2` or `x_k` does not tell where the family ends.
                lasts.add(sizes.fresh(INFERRED))
            longest = [
                last
                for last in sorted(lasts)
                if not any((dims.as_whole(dims.minus(other, last)) or 0) > 0 for other in lasts)
                and (last != ONE or len(lasts) == 1)
            ]
            alone = len(longest) == 1 and longest[0] != ONE
            sizes.bound[name] = longest[0] if alone else self._greatest(longest)

    def _greatest(self, candidates: list[Dim]) -> Dim:
        name = f"^{len(self.graph.sizes.greatest)}"
        self.graph.sizes.greatest[name] = candidates
        return dims.letter(name)

    def _settle_idle(self, found: Range, count: Dim) -> None:
        """An index that picks nothing runs as its namesakes do."""
        sizes = self.graph.sizes
        others = [b for a, b in self._alike if a is found] or [
            other for other in self.ranges.values() if other.letter == found.letter
        ]
        lasts = {
            sizes.resolve(other.high)
            for other in others
            if other.high and (other.picks or not other.count) and other.low
            if sizes.resolve(other.low) == ONE
        }
        if len(lasts) == 1 and not any(x in self.ranges for x in dims.letters(min(lasts))):
            sizes.unify(count, min(lasts))
        elif found.place and any(a is found and not b.place for a, b in self._alike):
            sizes.unify(count, others[0].count or count)
        elif found.place:
            message = f"nothing tells how far `{found.letter}` runs"
            hint = f"give the limits, as in `\\sum_{{{found.letter}=1}}^n`"
            raise MathError("index", message, found.place.span, hint)
