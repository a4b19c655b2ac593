"""The one place where the evidence reaches inside the core: to build and run parts of a graph."""

import sys
from dataclasses import replace

import numpy as np

from mdx_checks.core.graph.dims import SCALAR
from mdx_checks.core.graph.node import Operator, reachable
from mdx_checks.core.graph.program import Program
from mdx_checks.core.numeric.balls import Balls
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import ADD, TIMES
from mdx_checks.core.operators.calculus import tangents
from mdx_checks.core.reading.readings import readings_of
from mdx_checks.core.sampling.domain import Domain
from mdx_checks.core.sampling.structures import Assumptions
from mdx_checks.model.limits import Budget
from tests.evidence.sources import problem_of

POINTS = 6
# The signs whose second standard meaning is an operator of its own.
_SECOND = frozenset(("\\log", "\\sqrt{\\cdot}"))


class Example:
    """A record's example, read. `uses` are the record's (result, operands) in its claims."""

    def __init__(self, record):
        self.record = record
        calls = []

        def spy(frame, event, result):
            if event == "call" and frame.f_code is record.expand.__code__:
                names = frame.f_code.co_varnames[: frame.f_code.co_argcount]
                calls.append([None, tuple(frame.f_locals[name] for name in names)])
            elif event == "return" and frame.f_code is record.expand.__code__:
                calls[-1][0] = result

        # A composite leaves no node of its own, so watch for its expansion.
        sys.setprofile(None if isinstance(record, Operator) else spy)
        try:
            plan = readings_of(
                replace(
                    problem_of(record.example, getattr(record, "given", ())), conventions=_SECOND
                )
            )[0].plan
        finally:
            sys.setprofile(None)
        self.graph = plan.graph
        self.assumptions = Assumptions(plan.graph, plan.hypotheses)
        sides = [x for claim in plan.claims for relation in claim.relations for x in relation.nodes]
        nodes = reachable(sides, plan.graph.recipes)
        self.uses = [(node, node.args) for node in nodes if node.op is record]
        self.uses += [(result, operands) for result, operands in calls if result in nodes]
        self.time = atoms.raw(self.graph, SCALAR)
        self.rates = set()

    def moved(self, result, operands, positions):
        """The result as a function of `time`, which stretches each entry of those operands."""
        operands = list(operands)
        for at in positions:
            rate = atoms.raw(self.graph, operands[at].shape)
            self.rates.add(rate)
            operands[at] = ADD(operands[at], TIMES(self.time, TIMES(rate, operands[at])))
        if isinstance(self.record, Operator):
            return self.record(*operands, param=result.param)
        return self.record(*operands)

    def slope(self, node):
        seed = {self.time: atoms.constant(self.graph, 1)}
        return tangents([node], seed)[0] or atoms.zeros_like(node)

    def trials(self, roots):
        """For a few choices of sizes, the smallest and largest among them: (sizes, point)."""
        domain = Domain(self.assumptions, [], roots, 0, Budget())
        generator = np.random.default_rng(0)
        choices = domain.sizes()
        for size in dict.fromkeys([choices[0], choices[len(choices) // 2], choices[-1]]):
            point = {}
            for node in domain.inputs:
                rows, columns = size.shape(node.shape)
                drawn = generator.standard_normal((POINTS, *[max(rows, columns)] * 2))
                # Symmetric rates keep a symmetric operand so, and any other in general position.
                if node in self.rates:
                    drawn = (drawn + drawn.swapaxes(1, 2)) / 2
                # Between them, these meet the domain of every function.
                drawn[0], drawn[1] = np.abs(np.tanh(drawn[0])) / 2, 1.5 + np.abs(drawn[1])
                point[node] = drawn[:, :rows, :columns]
            yield size, point

    def values(self, roots, size, point, backend):
        if isinstance(backend, Balls):
            point = {n: x if x.dtype == object else backend.lift(x) for n, x in point.items()}
        with np.errstate(all="ignore"):
            run = Program(self.graph, roots).run(backend, size, point, Budget(10**12))
        return [run.values[root] for root in roots]
