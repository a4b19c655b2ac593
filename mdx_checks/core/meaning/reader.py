"""The state of one reading of a block, shared by the modules that read each kind of notation."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from mdx_checks.core.graph.node import Graph, Node
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.meaning.ranges import Ranges
from mdx_checks.core.meaning.scope import Declaration
from mdx_checks.core.meaning.usage import Usage
from mdx_checks.core.operators import arithmetic, atoms, elementwise, indexing
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import NOWHERE, Diagnostic, MathError
from mdx_checks.model.problem import LAYOUTS, Condition, Layout, Requirement


@dataclass
class Statement:
    """What the sides of one chain share."""

    free: dict[str, Node] = field(default_factory=dict)
    # Letters that stand free somewhere in the chain, and so stay fixed in `\sum_{i \ne j}`.
    fixed: frozenset[str] = frozenset()
    # The free indices whose range is stated, and so may be empty.
    ranged: list[Node] = field(default_factory=list)
    guards: list[Node] = field(default_factory=list)
    # Relations that the labels of braces state.
    asides: list[Relation] = field(default_factory=list)


class Env(NamedTuple):
    """`parameters` reach into the definitions that an expression uses; `indices` do not."""

    statement: Statement
    parameters: Mapping[str, Node] = {}
    indices: Mapping[str, Node] = {}
    # Under a condition, an index may safely run past the end of what it picks from.
    conditional: bool = False

    def with_parameters(self, more: Mapping[str, Node]) -> "Env":
        indices = {name: node for name, node in self.indices.items() if name not in more}
        return self._replace(parameters={**self.parameters, **more}, indices=indices)

    def with_indices(self, more: Mapping[str, Node]) -> "Env":
        return self._replace(indices={**self.indices, **more})

    def bound(self, name: str) -> Node | None:
        return self.indices.get(name) or self.parameters.get(name)


class Fork(NamedTuple):
    """A place with several readings, and what to say if their verdicts differ."""

    options: int
    diagnostic: Diagnostic


class Guess(NamedTuple):
    """The choices that one reading rests on."""

    choices: Mapping[Hashable, int] = {}
    # Undeclared small letters whose kind differs from what their use suggests.
    flipped: frozenset[str] = frozenset()
    # Where the members of a family start, if not at 1.
    origins: Mapping[Hashable, int] = {}


class Reader:
    def __init__(
        self,
        usage: Usage,
        layout: Layout | None,
        guess: Guess,
        read: Callable[["Reader", Syntax, Env], Node],
    ) -> None:
        self.graph = Graph()
        self.usage, self.guess, self._read = usage, guess, read
        self.ranges = Ranges(self.graph, guess.origins)
        self._layout = layout
        self.layout_used: Layout | None = None
        self.forks: dict[Hashable, Fork] = {}
        # A refutation that rests on one of these nodes may come from a misreading.
        self.doubts: dict[Node, Diagnostic] = {}
        # Each with the definitions in which it arose; None stands for the formulas themselves.
        self.conditions: dict[Condition, set[Declaration | None]] = {}
        self.nodes: dict[Hashable, Node] = {}
        self.inferred: dict[str, Declaration] = {}
        # For each undeclared small letter that could be either, whether it was taken as a vector.
        self.open_kinds: dict[str, bool] = {}
        # How often a vector was read where only a scalar is plainly right.
        self.strain = 0
        self.defining: list[Declaration] = []
        self.called: set[Declaration] = set()
        self.notes: dict[str, None] = {}
        # How to show a derivative, whose own operations would tell the author little.
        self.captions: dict[Node, tuple[str, Node]] = {}
        # A side is read once, though two steps share it. Holding `env` keeps its `id` taken.
        self._values: dict[tuple[Syntax, int], tuple[Node, Env]] = {}

    def value(self, node: Syntax, env: Env) -> Node:
        key = (node, id(env))
        if key not in self._values:
            self.usage.expressions_read += 1
            if self.usage.expressions_read > limits.EXPRESSIONS:
                what = "the number of expressions read, with definitions written out,"
                raise limits.exceeded(what, limits.EXPRESSIONS)
            try:
                self._values[key] = (self._read(self, node, env), env)
            except MathError as error:
                raise error.at(node.span) from None
        return self._values[key][0]

    def nodes_read(self) -> dict[Syntax, Node]:
        return {written: node for (written, _), (node, _) in self._values.items()}

    def at(self, *operands: Syntax) -> None:
        """Say what is being combined, for the message if the shapes disagree."""
        self.graph.place = operands

    def number(self, value: int) -> Node:
        return atoms.constant(self.graph, value)

    def choose(self, place: Syntax, what: str, hint: str, key: Hashable = None) -> bool:
        """Whether to take the second of two readings. Both are judged, and must agree."""
        message = f"`{place.tex}` can be read as {what}, and the verdict depends on which"
        return bool(
            self._fork(
                key or place.tex,
                2,
                Diagnostic(
                    "ambiguous", message, None if place.span == NOWHERE else place.span, (hint,)
                ),
            )
        )

    def layout(self, place: Syntax) -> Layout:
        self.layout_used = self._layout
        if self._layout:
            return self._layout
        message = "the verdict depends on the layout of derivatives, and none is set"
        hint = "add the line `layout: numerator`, `layout: denominator` or `layout: mixed`"
        return LAYOUTS[self._fork("layout", 3, Diagnostic("layout", message, place.span, (hint,)))]

    def _fork(self, key: Hashable, options: int, diagnostic: Diagnostic) -> int:
        self.forks.setdefault(key, Fork(options, diagnostic))
        return self.guess.choices.get(key, 0)

    def doubt(self, node: Node, place: Syntax, message: str, hint: str) -> Node:
        self.doubts.setdefault(node, Diagnostic("ambiguous", message, place.span, (hint,)))
        return node

    def require(self, requirement: Requirement, place: Syntax, node: Node | None) -> None:
        """Tell the reader what a formula needs in order to be defined, unless that is plain."""
        plain = node and node.is_scalar and _is_positive(node, requirement == "nonnegative")
        if not plain:
            inner = place.unbracketed
            within = next((d for d in self.defining[::-1] if d.kind == "value"), None)
            self.conditions.setdefault(Condition(requirement, inner.tex), set()).add(within)


def _is_positive(node: Node, or_zero: bool, depth: int = 8) -> bool:
    op = node.op
    if op is atoms.CONSTANT:
        return not node.complex
    if node.complex or not depth:
        return False
    if op in (atoms.SIZE, elementwise.EXP, elementwise.COSH):
        return True
    if or_zero and (op is elementwise.ABS or (op is arithmetic.TIMES and len(set(node.args)) == 1)):
        return True
    if op is indexing.SUM:
        return _is_positive(node.args[-1], or_zero, depth - 1)
    signed = (atoms.rational(arg) or 0 for arg in node.args)
    if op not in (
        arithmetic.ADD,
        arithmetic.TIMES,
        arithmetic.DIVIDE,
        atoms.NAMED,
        elementwise.SQRT,
    ):
        return False
    if any(number < 0 for number in signed):
        return False
    strict = [_is_positive(arg, or_zero, depth - 1) for arg in node.args]
    if op is arithmetic.ADD and any(strict) and not or_zero:
        return all(_is_positive(arg, True, depth - 1) for arg in node.args)
    return all(strict)
