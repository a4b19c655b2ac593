"""The graph of one reading as it is built, shared by the modules that build each kind of node."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.graph.dims import Dim, Shape
from mdx_checks.core.graph.node import Graph, Node
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.plain_conditions import goes_without_saying
from mdx_checks.core.lower.ranges import Ranges
from mdx_checks.core.operators import atoms
from mdx_checks.core.resolve.resolver import Resolver, Scope
from mdx_checks.core.resolve.tree import Bound, Expr, Guess, Related
from mdx_checks.model.diagnostics import Diagnostic, MathError
from mdx_checks.model.problem import LAYOUTS, Condition, Layout, Note, Requirement


@dataclass
class Statement:
    """What the sides of one chain share."""

    free: dict[str, Node] = field(default_factory=dict)
    # Letters that stand free somewhere in the chain, and so stay fixed in `\sum_{i \ne j}`.
    fixed: frozenset[str] = frozenset()
    lone: frozenset[str] = frozenset()
    links: tuple[Link, ...] = ()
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


class WrittenDerivative(NamedTuple):
    """The derivative of a bare name, or with no `by`, its differential. It `denies` it by `= 0`."""

    name: Declaration
    by: Declaration | None
    is_partial: bool
    denies: bool


class Choices(NamedTuple):
    """What one reading rests on."""

    # For each guess, which of its readings is taken. The first, by default.
    answers: Mapping[Hashable, int] = {}
    # Undeclared small letters whose kind differs from what their use suggests.
    flipped: frozenset[str] = frozenset()
    # Where the members of a family start, if not at 1.
    origins: Mapping[Hashable, int] = {}
    written: tuple[WrittenDerivative, ...] = ()
    # Whether it is read only to find those, past any derivative that has nothing that varies.
    is_scouting: bool = False


class Rules(NamedTuple):
    """`values` build each class of tree node, and `relations` the signs that compare nothing."""

    values: Mapping[type[Expr], Callable[["Builder", Any, Env], Node]]
    relations: Mapping[str, Callable[["Builder", Related, Env], list[Relation]]]


class Interpreter(Protocol):
    """For a topic whose values hang on the whole block, as a mean does on what is random."""

    def value(self, node: Syntax, env: Env) -> Node: ...

    def relations(
        self,
        link: Link,
        neighbours: Sequence[Link],
        env: Env,
        plainly: Callable[[], list[Relation]],
    ) -> list[Relation]:
        """Of any step or hypothesis. `plainly` gives what they would be without the topic."""

    def suggestions(self, link: Link) -> Iterable[tuple[str, str]]:
        """Hypotheses that may mend a step: each as TeX, and in words if those are plainer."""

    def implied(self) -> list[Relation]:
        """Further hypotheses, once the whole block has been read."""


class Builder:
    def __init__(
        self, resolver: Resolver, rules: Rules, layout: Layout | None, choices: Choices
    ) -> None:
        self.graph = Graph()
        self.resolver, self.usage = resolver, resolver.usage
        self.rules, self.choices = rules, choices
        self.ranges = Ranges(self.graph, choices.origins)
        self.interpreter: Interpreter | None = None
        self._layout = layout
        self.layout_used: Layout | None = None
        # The guesses that this reading has come to.
        self.guesses: dict[Hashable, Guess] = {}
        # The signs with two standard meanings that it has met.
        self.conventions: dict[str, None] = {}
        # A refutation that rests on one of these nodes may come from a misreading.
        self.doubts: dict[Node, Diagnostic] = {}
        # Each with the definitions in which it arose; None stands for the formulas themselves.
        self.conditions: dict[Condition, set[Declaration | None]] = {}
        self.nodes: dict[Hashable, Node] = {}
        # The `U x` of each call of an arbitrary function, of whose growth nothing is known.
        self.phases: dict[Node, None] = {}
        # For a family with three indices: the count of the third, and the shape of a member.
        self.depths: dict[Declaration, tuple[Dim, Shape]] = {}
        self.written: dict[WrittenDerivative, None] = {}
        # Whether a derivative had nothing in it that is known to vary.
        self.lacks_dependence = False
        # The equations that tie symbols, once a derivative has asked for them.
        self.ties: Sequence[object] | None = None
        self.inferred: dict[str, Declaration] = {}
        # For each undeclared small letter that could be either, whether it was taken as a vector.
        self.open_kinds: dict[str, bool] = {}
        # How often a vector was read where only a scalar is plainly right.
        self.misfits = 0
        self.defining: list[Declaration] = []
        self.called: set[Declaration] = set()
        # How something was read: as a formula, or as a sentence for the mark.
        self.notes: dict[str | Note, None] = {}
        # How to show a derivative, whose own operations would tell the author little.
        self.captions: dict[Node, tuple[str, Node]] = {}
        # A side is built once, though two steps share it. Holding `env` keeps its `id` taken.
        self._values: dict[tuple[Expr, int], tuple[Node, Env]] = {}

    def value(self, tree: Expr, env: Env) -> Node:
        key = (tree, id(env))
        if key not in self._values:
            self.resolver.spend()
            build = tree.binder.build if isinstance(tree, Bound) else self.rules.values[type(tree)]
            try:
                self._values[key] = (build(self, tree, env), env)
            except MathError as error:
                raise error.at(tree.place.span) from None
        return self._values[key][0]

    def values(self, trees: Iterable[Expr], env: Env) -> list[Node]:
        return [self.value(tree, env) for tree in trees]

    def scope_of(self, env: Env) -> Scope:
        defining = frozenset(self.defining)
        return Scope(
            frozenset(env.parameters),
            frozenset(env.indices),
            env.statement.fixed,
            defining,
            env.statement.lone,
        )

    def tree(self, node: Syntax, env: Env) -> Expr:
        """A definition is resolved where it is used, since a call's parameters reach into it."""
        return self.resolver.resolve(node, self.scope_of(env))

    def read(self, node: Syntax, env: Env) -> Node:
        return self.value(self.tree(node, env), env)

    def nodes_read(self) -> dict[Syntax, Node]:
        return {tree.place: node for (tree, _), (node, _) in self._values.items()}

    def at(self, *operands: Syntax) -> None:
        """Say what is being combined, for the message if the shapes disagree."""
        self.graph.place = operands

    def number(self, value: int) -> Node:
        return atoms.constant(self.graph, value)

    def answer(self, guess: Guess) -> int:
        self.guesses.setdefault(guess.key, guess)
        return self.choices.answers.get(guess.key, 0)

    def choose(
        self, place: Syntax, first: str, second: str, hint: str, key: Hashable = None
    ) -> bool:
        """Whether to take the second of two meanings that a sign has at these shapes."""
        return bool(self.answer(Guess(key or place.tex, place, (first, second), hint)))

    def follows(self, sign: str, first: str, second: str) -> bool:
        """Whether a sign has its second standard meaning. Each is a kind of note for the mark."""
        is_second = bool(self.choices.answers.get(sign))
        self.conventions[sign] = self.notes[Note(second if is_second else first, (sign,))] = None
        return is_second

    def layout(self, place: Syntax) -> Layout:
        self.layout_used = self._layout
        hint = "add the line `layout: numerator`, `layout: denominator` or `layout: mixed`"
        return self._layout or LAYOUTS[self.answer(Guess("layout", place, LAYOUTS, hint))]

    def doubt(self, node: Node, place: Syntax, message: str, hint: str) -> Node:
        self.doubts.setdefault(node, Diagnostic("ambiguous", message, place.span, (hint,)))
        return node

    def require(self, requirement: Requirement, place: Syntax, node: Node | None) -> None:
        """Tell the reader what a formula needs in order to be defined, unless that is plain."""
        inner = place.unbracketed
        if not goes_without_saying(self.usage, requirement, inner, node):
            within = next((d for d in self.defining[::-1] if d.kind == "value"), None)
            self.conditions.setdefault(Condition(requirement, inner.tex), set()).add(within)
