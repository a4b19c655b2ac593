"""The terms of sequences that a recurrence defines, computed one after another."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mdx_checks.core.graph.dims import SCALAR, Shape
from mdx_checks.core.graph.node import Node, Operator, depending_on, reachable
from mdx_checks.core.graph.program import CALL_COST, Run
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.arithmetic import no_derivative
from mdx_checks.core.operators.atoms import INPUT
from mdx_checks.model.diagnostics import MathError

# Terms past this many are left undefined.
_LONGEST = 400
_EXAMPLE = r"F_{n+2} = 1 + \sum_{k=1}^n F_k"
_GIVEN = (r"F_0 = 0", r"F_1 = 1", r"F_n = F_{n-1} + F_{n-2}")


class Recursion(NamedTuple):
    """`body` is the term `lead` places after the step. `firsts` need no computing."""

    body: Node
    lead: int
    firsts: dict[int, Node]


@dataclass(eq=False)
class Recurrences:
    """Sequences that are defined together, by their names. None has a term before `start`."""

    step: Node
    start: int
    members: dict[str, Recursion]
    # The terms of the last run, which all its uses of these sequences share.
    latest: "_Terms | None" = None

    @cached_property
    def moving(self) -> dict[str, list[Node]]:
        """The parts of each body that change from step to step, operands first."""
        found = {}
        for name, member in self.members.items():
            nodes = reachable([member.body])
            changing = depending_on([self.step, *(x for x in nodes if x.op is EARLIER)], nodes)
            found[name] = [node for node in nodes if node in changing and node is not self.step]
        return found


class _Terms:
    def __init__(self, run: Run, system: Recurrences) -> None:
        self.run, self.system, self.values = run, system, run.values
        self.known: dict[tuple[str, int], Array] = {}

    def at(self, name: str, shape: Shape, position: Array) -> Array:
        places = self.run.wholes(position)
        if places.size == 1 and self.system.start <= places.item() < _LONGEST:
            return self.term(name, shape, int(places.item()))
        result = self.run.matrix(np.full(self.run.size.shape(shape), np.nan))
        wanted = np.unique(places[(places >= self.system.start) & (places < _LONGEST)]).astype(int)
        for place in map(int, wanted):
            term = self.term(name, shape, place)
            result = np.where(places == place, term, result)
        return result

    def term(self, name: str, shape: Shape, place: int) -> Array:
        run, member = self.run, self.system.members[name]
        if place in member.firsts:
            return run.values[member.firsts[place]]
        if (name, place) not in self.known:
            # A term that comes to need itself is undefined.
            self.known[name, place] = run.matrix(np.full(run.size.shape(shape), np.nan))
            self.known[name, place] = self._computed(name, place - member.lead)
        return self.known[name, place]

    def _computed(self, name: str, step: int) -> Array:
        run, system = self.run, self.system
        outer, spans = run.values, run.spans
        run.values = {**outer, system.step: run.scalar(run.backend.number(step))}
        run.spans = {x: span for x, span in spans.items() if x not in system.moving[name]}
        try:
            for node in system.moving[name]:
                operands = [run.values[arg] for arg in node.args]
                if node.op is EARLIER:
                    run.values[node] = self.at(*node.param, *operands)
                else:
                    run.values[node] = node.op.value(run, node, *operands)
                run.budget.spend(CALL_COST + run.values[node].size * run.backend.cost)
            return run.values[system.members[name].body]
        finally:
            run.values, run.spans = outer, spans


def _recall(run: Run, parts: Node) -> None:
    """A series or limit hands its body only the operands, so make again what they rest on."""
    for node in reachable([parts]) if parts.args[0] not in run.values else ():
        if node.op is INPUT:
            message = "a series or limit of a recurrence with symbols in it is not checked"
            raise MathError("unsupported", message)
        run.values[node] = node.op.value(run, node, *[run.values[arg] for arg in node.args])


def _term(run: Run, node: Node, position: Array, parts: Array) -> Array:
    system, name, shape = node.param
    _recall(run, node.args[1])
    if system.latest is None or system.latest.values is not run.values:
        system.latest = _Terms(run, system)
    terms: _Terms = system.latest
    places = run.wholes(position)
    # From the first term up, so that none has to look far back.
    last = int(np.max(places, initial=0, where=places < _LONGEST))
    for place in range(system.start, last):
        terms.term(name, shape, place)
    return terms.at(name, shape, position)


_not_through = no_derivative("through a recurrence")


# The letter that counts a recurrence's steps, and a term that its body refers to. `TERM` gives
# them their values; a program gives them only stand-ins.
STEP = Operator(
    "step",
    shape=lambda fit: SCALAR,
    value=lambda run, node: run.scalar(run.backend.number(1)),
    tangents=(),
    example=_EXAMPLE,
    given=_GIVEN,
    smoothness="rational",
)
EARLIER = Operator(
    "earlier term",
    shape=lambda fit, position: fit.param[1],
    value=lambda run, node, position: run.matrix(np.ones(run.size.shape(node.shape))),
    tangents=(None,),
    example=_EXAMPLE,
    given=_GIVEN,
    smoothness="rational",
)
# Computes nothing. It makes all that a recurrence rests on into one operand.
TOGETHER = Operator(
    "recurrence",
    shape=lambda fit, a, b: a,
    value=lambda run, node, a, b: a,
    tangents=(_not_through, _not_through),
    example=_EXAMPLE,
    given=_GIVEN,
    smoothness="rational",
)
TERM = Operator(
    "term",
    shape=lambda fit, position, parts: fit.param[2],
    value=_term,
    tangents=(None, _not_through),
    example=_EXAMPLE,
    given=_GIVEN,
    form="term({0})",
    grows=True,
    smoothness="stepwise",
)
