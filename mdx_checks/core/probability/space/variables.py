"""A random variable, and the table of values of one whose law is not named."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Literal

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, SCALAR, Dim, Shape
from mdx_checks.core.graph.node import Fit, Node, reachable
from mdx_checks.core.graph.sizes import SPARE
from mdx_checks.core.operators import atoms, indexing, matrix
from mdx_checks.core.operators.arithmetic import ADD, TIMES, subtract, test
from mdx_checks.core.operators.elementwise import ABS, square
from mdx_checks.core.operators.substitution import bare, substitute
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.averaging.drawn import stand_in
from mdx_checks.core.probability.laws.law_operators import DIGIT, SETTLED

# How the members of a family go together. `joint` ones are one long vector, and those on a `grid`
# take every combination of their own values. `identical` ones share a law, but may be dependent.
Members = Literal["", "joint", "grid", "identical", "independent", "iid"]
_MEMBER_VALUES = 3


@dataclass(frozen=True)
class Listed:
    """All the values that a variable takes: `value` gives the one at a position, from 1."""

    count: Node
    value: Callable[[Node], Node]


@dataclass(eq=False)
class Random:
    """`symbol` stands for its value in any graph, until a table or a mean takes its place.

    `pinned` values are among those that it takes, since a formula asks how likely they are.
    """

    name: str
    symbol: Node
    members: Members = ""
    # For a family: how many members it has, and the shape of each.
    length: Dim = ONE
    block: Shape = SCALAR
    is_tabular: bool = True
    is_continuous: bool = False
    listed: Listed | None = None
    pinned: list[Node] = field(default_factory=list)
    # Another variable whose values it shares, since one law is put to both.
    twin: "Random | None" = None
    # Turns the drawn value into one that meets the hypotheses on its moments.
    adjust: Callable[[Node], Node] | None = None
    # Whether that value depends on other variables, so that its position no longer tells it.
    is_mixed: bool = False
    # Whether a formula has relied on its values being distinct.
    is_told_apart: bool = False
    # For each node that is the value at another position than the current one: that position.
    positions: dict[Node, Node] = field(default_factory=dict)

    def __hash__(self) -> int:
        """Not by its address, so that a set of variables has the same order in every run."""
        return self.symbol.number

    @property
    def is_spread(self) -> bool:
        """Whether it is a family with an outcome for each combination of its members' values."""
        return self.members not in ("", "joint")

    @cached_property
    def member_shape(self) -> Shape:
        return self.symbol.graph.sizes.shape(self.block if self.is_spread else self.symbol.shape)

    @cached_property
    def member(self) -> Node:
        """The index over a family's members."""
        return indexing.counter(self.symbol.graph, self.length)

    @cached_property
    def count(self) -> Node:
        """How many values one member takes. A vector needs more than it has entries."""
        graph = self.symbol.graph
        if self.twin:
            return self.twin.count
        if self.listed:
            return self.listed.count
        rows = self.member_shape[0] if self.member_shape[0] != ONE else self.member_shape[1]
        if self.is_spread and rows == ONE:
            free = dims.whole(_MEMBER_VALUES - (self.members == "grid"))
        else:
            free = dims.plus(rows, dims.letter(SPARE) if rows == ONE else dims.whole(2))
        fixed = [self.room_for(node) for node in self.pinned]
        # Values that are pinned make room for themselves, but one always stays free.
        return atoms.size(graph, dims.plus(free, *fixed, dims.whole(-bool(fixed))))

    def room_for(self, pinned: Node) -> dims.Dim:
        return pinned.param.grid[0] if pinned.known_shape != self.member_shape else ONE

    @cached_property
    def position(self) -> Node:
        """The index over one member's values."""
        return indexing.index("", atoms.constant(self.symbol.graph, 1), self.count)

    @cached_property
    def axis(self) -> Node:
        """The index over all its outcomes."""
        if not self.is_spread:
            return self.position
        outcomes = Quantity(self.count) ** self.member.args[1]
        return indexing.index("", self.position.args[0], outcomes.node)

    @cached_property
    def place(self) -> Node:
        """The position that `member` has in the outcome `axis`."""
        return (Quantity(DIGIT((Quantity(self.axis) - 1).node, self.member, self.count)) + 1).node

    @property
    def coordinates(self) -> list[Node]:
        """The indices that one member's value or probability varies with."""
        return [self.position, *[self.member] * (self.members in ("grid", "independent"))]

    @cached_property
    def drawn(self) -> Node:
        if self.twin:
            return substitute(self.twin.member_value, {self.twin.position: self.position})
        if self.listed:
            return self.listed.value(self.position)
        free = cells(self.coordinates, self.member_shape)
        if not self.pinned:
            return free
        pins = reduce(matrix.STACK, self.pinned)
        length = dims.plus(*map(self.room_for, self.pinned))
        one = self.position.args[0]
        pinned = indexing.PICK(pins, self.position, one, param=(self.member_shape, (length, ONE)))
        beyond = (Quantity(self.position) - atoms.size(one.graph, length)).has_sign(1)
        return beyond.apply(SETTLED).choose(free, pinned).node

    @cached_property
    def member_value(self) -> Node:
        return self.adjust(self.drawn) if self.adjust else self.drawn

    @cached_property
    def value(self) -> Node:
        """In the outcome `axis`."""
        if not self.is_spread:
            return self.member_value
        each = substitute(self.member_value, {self.position: self.place})
        return indexing.tabulate(self.member, None, each)

    @property
    def has_values(self) -> bool:
        """Whether any formula has used it as a number."""
        return "drawn" in vars(self)

    @cached_property
    def width(self) -> Node | None:
        """How much of the line each value stands for, so that a density can exceed 1."""
        if self.twin and self.twin.width:
            return substitute(self.twin.width, {self.twin.position: self.position})
        return positive(cells([self.position])) if self.is_continuous else None

    def grounded(self, node: Node) -> Node:
        """With the symbol, and its values at other positions, read from the table."""
        present = set(reachable([node]))
        found = {
            symbol: substitute(self.value, {self.axis: position})
            for symbol, position in {self.symbol: self.axis, **self.positions}.items()
            if symbol in present
        }
        return substitute(node, found)

    def at_any_position(self, build: Callable[[Node], Node], shape: Shape) -> tuple[Node, Node]:
        """A new index over its outcomes, and what `build` makes of the value there."""
        x, self.is_told_apart = stand_in(self.symbol.graph, shape), True
        at = self.positions[x] = indexing.index("", *self.axis.args)
        try:
            return at, substitute(build(x), {x: substitute(self.value, {self.axis: at})})
        finally:
            del self.positions[x]

    def picks(self, node: Node) -> list[Node]:
        """The members that a node uses."""
        return [
            x
            for x in reachable([node])
            if x.op is indexing.PICK and bare(x.args[0]) is self.symbol
            if x.known_shape == self.symbol.graph.sizes.shape(self.block)
        ]


def cells(indices: Iterable[Node], shape: Shape = (ONE, ONE)) -> Node:
    """A fresh random array for each combination of the indices, which start at 1."""
    first, *others = indices
    graph = first.graph
    across, column = ONE, Quantity(atoms.constant(graph, 1))
    for over in others:
        stride = atoms.size(graph, across)
        column = Quantity(over) if across == ONE else column + (Quantity(over) - 1) * stride
        across = dims.times(across, indexing.count_of(over))
    down = indexing.count_of(first)
    whole = atoms.raw(graph, (dims.times(down, shape[0]), dims.times(across, shape[1])))
    return indexing.PICK(whole, first, column.node, param=(shape, (down, across)))


def positive(free: Node) -> Node:
    return ADD(square(free), SETTLED(test(free, 0)))


def on_simplex(like: Node) -> Node:
    """Fresh positive entries that add up to 1."""
    free = Quantity(positive(atoms.raw(like.graph, like.shape)))
    return (free / free.apply(matrix.TOTAL)).node


def coincide(a: Node, b: Node) -> Node:
    """1 if two arrays are equal, else 0."""
    gap = subtract(a, b)
    return SETTLED(test(gap if gap.is_scalar else matrix.TOTAL(ABS(gap)), 0))


def outer(a: Node, b: Node) -> Node:
    """`a bᵀ`."""
    return TIMES(a, b) if a.is_scalar and b.is_scalar else matrix.multiply(a, matrix.adjoint(b))


def shaped(node: Node, shape: Shape) -> Node:
    """The node, with a mismatch if it cannot have this shape."""
    fit = Fit(node.graph)
    fit.same(node.shape, shape)
    return ADD(atoms.filled(node.graph, shape, 0), node) if fit.mismatches else node
