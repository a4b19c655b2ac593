"""Syntax to the tree, and the way in which a rule leaves a question open.

A rule is plain code that may call `choose` or `probe`. The first time, that ends the rule, and
its result is an `Either`. Each alternative is the same rule run again, with the answer known.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.graph.dims import ONE, Dim
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.cursor import not_checked
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.resolve.tree import Doubted, Either, Expr, Group, Guess, Probe, Unreadable
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import Diagnostic, MathError

ArrayKind = Literal["scalar", "column", "row", "matrix"]
_KINDS: tuple[ArrayKind, ...] = ("scalar", "column", "row", "matrix")
# An expression is counted when it is resolved and when it is built, each with its parts.
_PASSES = 3


class Scope(NamedTuple):
    """What is bound at a place. `parameters` reach into the definitions that it uses."""

    parameters: frozenset[str] = frozenset()
    indices: frozenset[str] = frozenset()
    # Letters that stand free somewhere in the chain, and so stay fixed in `\sum_{i \ne j}`.
    fixed: frozenset[str] = frozenset()
    # The names whose own definitions this place is part of.
    defining: frozenset[Declaration] = frozenset()
    # The free indices that stand in only one term of a claim.
    lone: frozenset[str] = frozenset()
    # The value of each hole in the progressions round this place, in terms of their counters.
    holes: tuple[tuple[str, Dim], ...] = ()

    def with_parameters(self, more: Collection[str]) -> "Scope":
        return Scope(self.parameters.union(more), self.indices.difference(more), *self[2:])

    def with_indices(self, more: Iterable[str]) -> "Scope":
        return Scope(self.parameters, self.indices.union(more), *self[2:])

    def binds(self, name: str) -> bool:
        return name in self.indices or name in self.parameters


class Habit(NamedTuple):
    """A way of writing that is not the textbook's, and a true `example` that needs it.

    It is tried where one of the `triggers` is the kind or the text of a token of a `formula` or a
    `clause`, and then `rule(tokens, vocabulary)` gives other tokens. On `syntax`, the trigger is a
    node's kind, and `rule(resolver, node, scope)` gives its tree, or None where it does not apply.
    On `links`, it is a piece of their TeX, and `rule(hypotheses, steps)` gives both again.
    """

    stage: Literal["formula", "clause", "links", "syntax"]
    triggers: str
    rule: Callable[..., Any]
    example: str
    # The hypotheses of the example.
    given: tuple[str, ...] = ()


class Form(NamedTuple):
    """A call with a meaning of its own, such as `Γ(x)`. `heads` are the names that can open it.

    `end(resolver, factors, position, scope)` is where it ends, or None if this is not one.
    `resolve(resolver, its_factors, scope)` gives its tree.
    """

    heads: frozenset[str]
    end: Callable[["Resolver", Sequence[Syntax], int, Scope], int | None]
    resolve: Callable[["Resolver", Sequence[Syntax], Scope], Expr]
    example: str


Rule = Callable[["Resolver", Syntax, Scope], Expr]


class Grammar(NamedTuple):
    """The tables that drive a resolver: by the kind of syntax, and by the head of a call."""

    rules: Mapping[str, Rule]
    habits: Mapping[str, Sequence[Habit]]
    forms: Mapping[str, Sequence[Form]]


class _OpenQuestionError(Exception):
    def __init__(self, question: Guess | Probe) -> None:
        self.question = question


class Resolver:
    """One serves all the readings of a block."""

    def __init__(self, usage: Usage, grammar: Grammar) -> None:
        self.usage, self.grammar = usage, grammar
        # One declaration for all the uses of an undeclared name.
        self.inferred: dict[str, Declaration] = {}
        self._trees: dict[tuple[Syntax, Scope], Expr] = {}
        # For the rule that is running: the answers that it has yet to be given, and its guesses.
        self._answers: list[int] = []
        self._guessed: dict[Hashable, int] = {}
        self._work = 0

    def resolve(self, node: Syntax, scope: Scope) -> Expr:
        """The result's `place` is `node`."""
        tree = self._trees.get((node, scope))
        if tree is None:
            tree = self._trees[node, scope] = self.apart(node, lambda: self._rule(node, scope))
        return tree

    def each(self, nodes: Iterable[Syntax], scope: Scope) -> tuple[Expr, ...]:
        return tuple([self.resolve(node, scope) for node in nodes])

    def _rule(self, node: Syntax, scope: Scope) -> Expr:
        for habit in self.grammar.habits.get(node.kind, ()):
            found: Expr | None = habit.rule(self, node, scope)
            if found:
                return found
        return self.grammar.rules.get(node.kind, _no_value)(self, node, scope)

    def apart(self, place: Syntax, rule: Callable[[], Expr], answers: Sequence[int] = ()) -> Expr:
        """Run a rule so that its questions and its errors stay within its own result."""
        self.spend()
        outer = self._answers, self._guessed
        self._answers, self._guessed = list(answers), {}
        try:
            tree = rule()
            return tree if tree.place is place else Group(place, tree)
        except _OpenQuestionError as open_:
            alternatives: dict[int, Expr] = {}

            def alternative(answer: int) -> Expr:
                if answer not in alternatives:
                    alternatives[answer] = self.apart(place, rule, (*answers, answer))
                return alternatives[answer]

            return Either(place, open_.question, alternative)
        except MathError as error:
            if error.diagnostic.code == "limit":
                raise
            return Unreadable(place, error.diagnostic)
        finally:
            self._answers, self._guessed = outer

    def spend(self) -> None:
        """Count one more expression, resolved or built."""
        self._work += 1
        if self._work > _PASSES * limits.EXPRESSIONS:
            what = "the number of expressions read, with definitions written out,"
            raise limits.exceeded(what, limits.EXPRESSIONS)

    def guess(self, guess: Guess) -> int:
        if guess.key not in self._guessed:
            self._guessed[guess.key] = self._ask(guess)
        return self._guessed[guess.key]

    def choose(
        self, place: Syntax, first: str, second: str, hint: str, key: Hashable = None
    ) -> bool:
        """Whether to take the second of two readings."""
        return bool(self.guess(Guess(key or place.tex, place, (first, second), hint)))

    def probe(self, subject: Expr, test: Callable[[Node], bool]) -> bool:
        return bool(self._ask(Probe(subject, test)))

    def kind_of(self, subject: Expr) -> ArrayKind:
        return _KINDS[self._ask(Probe(subject, _kind_of))]

    def _ask(self, question: Guess | Probe) -> int:
        if not self._answers:
            raise _OpenQuestionError(question)
        return self._answers.pop(0)


def _kind_of(node: Node) -> int:
    rows, columns = node.known_shape
    return (rows != ONE) + 2 * (columns != ONE)


def _no_value(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    if node.kind == "conditional":
        raise not_checked("probabilities and expectations", node.span)

    if node.kind == "dots":
        raise MathError("dots", "these dots stand in no sum, product or list", node.span)
    what = f"`{node.tex}` is not a value" if node.tex else "something is missing here"
    raise MathError("syntax", what, node.span)


def doubted(value: Expr, place: Syntax, message: str, hint: str) -> Expr:
    diagnostic = Diagnostic("ambiguous", message, place.span, (hint,))
    return Doubted(value.place, value, diagnostic)
