"""Nodes, the operators that make them, and the graph that shares equal ones."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from mdx_checks.core.graph.dims import ONE, SCALAR, Dim, Shape
from mdx_checks.core.graph.sizes import Sizes
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.numeric.backend import Array
from mdx_checks.model import limits
from mdx_checks.model.problem import Requirement

# How a value varies with its operands. Rational and analytic formulas that differ do so nearly
# everywhere, and rational ones at any magnitude. The others can differ in one small place, and a
# stepwise one has no slope to lead there.
Smoothness = Literal["rational", "analytic", "piecewise", "stepwise"]

_NO_INDICES: frozenset["Node"] = frozenset()


class Mismatch(NamedTuple):
    """Two sizes that must be equal, the shapes they belong to, and what was written there."""

    sizes: tuple[Dim, Dim]
    shapes: tuple[Shape, Shape]
    place: tuple[Syntax, ...]


class Fit:
    """What a shape rule works with."""

    __slots__ = ("graph", "mismatches", "param")

    def __init__(self, graph: "Graph", param: Any = None) -> None:
        self.graph, self.param = graph, param
        self.mismatches: tuple[Mismatch, ...] = ()

    def equal(self, a: Dim, b: Dim, first: Shape, second: Shape) -> None:
        if a != b and not self.graph.sizes.unify(a, b):
            self.mismatches += (Mismatch((a, b), (first, second), self.graph.place),)

    def same(self, first: Shape, second: Shape) -> Shape:
        self.equal(first[0], second[0], first, second)
        self.equal(first[1], second[1], first, second)
        return second if self.mismatches and self.is_scalar(first) else first

    def square(self, shape: Shape) -> Shape:
        self.equal(shape[0], shape[1], shape, shape[::-1])
        return shape

    def is_scalar(self, shape: Shape) -> bool:
        return shape == SCALAR or self.graph.sizes.shape(shape) == SCALAR


@dataclass(frozen=True, eq=False)
class Operator:
    """One record says all there is to say about an operator.

    `shape(fit, *shapes)` gives the result's shape. `value(run, node, *arrays)` works on either
    backend. `tangents` has one rule `(result, direction, *operands)` for each operand, or None
    where the result does not vary smoothly with it. `example` is a true formula that uses it.
    """

    name: str
    shape: Callable[..., Shape]
    value: Callable[..., Array]
    tangents: tuple[Callable[..., "Node"] | None, ...]
    example: str
    # The hypotheses of the example.
    given: tuple[str, ...] = ()
    # The names that it is typed by, as a word or a command. MathJax is taught those that it lacks.
    spellings: tuple[str, ...] = ()
    # How `explain` prints it, with `{0}` for the first operand. By default, `name(operands)`.
    form: str = ""
    # The default promises nothing, and so gets the widest search.
    smoothness: Smoothness = "piecewise"
    # What its first operand must be, if it is not defined for all.
    domain: Requirement | None = None
    # Whether it is a function of a number, which an array takes entry by entry.
    entrywise: bool = False
    # What `^{-1}` on its name means.
    inverse: "Operator | None" = None
    # Whether the result is real even for complex operands.
    real: bool = False
    # How many of the first operands are indices that it runs over.
    binds: int = 0
    # Whether it can make numbers of a wholly different magnitude.
    grows: bool = False
    # Whether its value hangs on telling a number from zero.
    jumps: bool = False
    # Whether it stands for an infinite process, which is cut off and leaves a remainder.
    truncates: bool = False
    # For a function that levels off: how many bits below its limit it lies, given |operand|.
    saturation: Callable[[float], float] | None = None

    def __call__(self, *operands: "Node", param: Hashable = None) -> "Node":
        return operands[0].graph.node(self, operands, param)


class Node:
    __slots__ = (
        "args",
        "complex",
        "graph",
        "indices",
        "mismatches",
        "number",
        "op",
        "param",
        "shape",
    )

    def __init__(self, graph: "Graph", op: Operator, args: tuple["Node", ...], param: Any) -> None:
        self.graph, self.op, self.args, self.param = graph, op, args, param
        self.number = len(graph.nodes)
        fit = Fit(graph, param)
        self.shape: Shape = op.shape(fit, *[arg.shape for arg in args])
        self.mismatches = fit.mismatches
        self.complex = False
        # The indices that the value varies with.
        self.indices: frozenset[Node] = _NO_INDICES
        for arg in args:
            self.complex |= arg.complex and not op.real
            if arg.indices:
                self.indices |= arg.indices
        if op.binds:
            self.indices -= set(args[: op.binds])

    @property
    def known_shape(self) -> Shape:
        return self.graph.sizes.shape(self.shape)

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR or self.known_shape == SCALAR

    @property
    def is_column(self) -> bool:
        rows, columns = self.known_shape
        return rows != ONE and columns == ONE

    @property
    def is_row(self) -> bool:
        rows, columns = self.known_shape
        return rows == ONE and columns != ONE

    @property
    def is_matrix(self) -> bool:
        return ONE not in self.known_shape

    @property
    def is_square(self) -> bool:
        """A scalar is square too."""
        return len(set(self.known_shape)) == 1


@dataclass(eq=False)
class Symbol:
    """What an input of the graph stands for.

    The reader sees a `value` and a `direction`. A `raw` input is an ingredient of one of those.
    An `optimum` is searched for.
    """

    name: str
    role: Literal["value", "direction", "raw", "optimum"]
    shape: Shape
    # For a family: the shape of a member, how many there are down and across, and their names.
    member: Shape = SCALAR
    grid: Shape = SCALAR
    member_name: Callable[[int, int], str] | None = None
    # If set, the input is drawn from 0, 1, …, `choices - 1`, and no search moves it.
    choices: int = 0


class Optimum(NamedTuple):
    """An objective to minimise and its constraints, in terms of the inputs that hold the optimum.

    `answer` is the point, as the author would write it. If it `is_single`, a formula that names
    it takes it to be the only one.
    """

    variables: tuple[Node, ...]
    answer: Node
    objective: Node
    zeros: tuple[Node, ...]
    nonnegatives: tuple[Node, ...]
    positives: tuple[Node, ...]
    place: Syntax
    is_single: bool

    @property
    def nodes(self) -> list[Node]:
        return [self.objective, self.answer, *self.zeros, *self.nonnegatives, *self.positives]


class Exhibit(NamedTuple):
    """A table for a counterexample, with a row for each value of the indices in its columns.

    The last column is a probability. With `about`, each is the share of one coupling.
    """

    headings: tuple[str, ...]
    columns: tuple[Node, ...]
    about: str = ""


class Graph:
    def __init__(self) -> None:
        self.sizes = Sizes()
        self.nodes: dict[tuple[Operator, tuple[Node, ...], Hashable], Node] = {}
        # How to build an input from raw ones, so that it meets its hypotheses. A derivative
        # stops at the input: its entries stay independent.
        self.recipes: dict[Node, Node] = {}
        self.optima: dict[Node, Optimum] = {}
        # Groups of inputs that weigh the parts of a mixture, such as the couplings of two laws.
        self.mixtures: list[list[Node]] = []
        self.place: tuple[Syntax, ...] = ()
        # For nodes that are far longer than the notation they come from, such as means.
        self.captions: dict[Node, str] = {}
        # If the graph has random variables: the tables that some of its nodes rest on.
        self.exhibits: Callable[[Collection[Node]], Iterable[Exhibit]] | None = None

    def node(self, op: Operator, args: tuple[Node, ...] = (), param: Hashable = None) -> Node:
        key = (op, args, param)
        node = self.nodes.get(key)
        if node is None:
            if len(self.nodes) > limits.NODES:
                raise limits.exceeded("the number of operations in this block", limits.NODES)
            node = self.nodes[key] = Node(self, op, args, param)
        return node


def symbols_in(root: Node) -> list[Node]:
    """The inputs that the reader sees."""
    return [x for x in reachable([root]) if isinstance(x.param, Symbol) and x.param.role != "raw"]


def mismatches_in(roots: Iterable[Node]) -> list[Mismatch]:
    return [mismatch for node in reachable(roots) for mismatch in node.mismatches]


def depending_on(sources: Iterable[Node], nodes: Iterable[Node]) -> set[Node]:
    """The sources, and those of `nodes`, which are in order, that are computed from any."""
    found = set(sources)
    for node in nodes:
        if not found.isdisjoint(node.args):
            found.add(node)
    return found


def reachable(roots: Iterable[Node], through: Mapping[Node, Node] | None = None) -> list[Node]:
    """Operands come before their users. `through` gives inputs an operand, such as a recipe."""
    order: dict[Node, None] = {}
    opened: set[Node] = set()
    pending = list(roots)[::-1]
    while pending:
        node = pending.pop()
        if node in order:
            continue
        operands = node.args or ((through[node],) if through and node in through else ())
        if operands and node not in opened:
            opened.add(node)
            pending += (node, *operands[::-1])
        else:
            order[node] = None
    return list(order)
