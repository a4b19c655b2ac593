"""Arb's integration, which proves its remainder: for an analytic body over a bounded range."""

import numpy as np
from flint import acb

from mdx_checks.core.analysis.bodies import BodyRun, Problems
from mdx_checks.core.analysis.bound import varying_with
from mdx_checks.core.graph.node import Node
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.balls import NAN
from mdx_checks.core.numeric.truncation.estimate import Estimate
from mdx_checks.core.operators import elementwise as functions
from mdx_checks.core.operators.arithmetic import WHERE_DEFINED
from mdx_checks.core.operators.atoms import rational
from mdx_checks.core.operators.indexing import INDEX

# Arb bounds the remainder by the body's size on an ellipse, so the body must be analytic there.
# A pole shows by itself. A branch cut does not, and is avoided by keeping to the right half-plane.
_MEROMORPHIC = (
    *(functions.EXP, functions.SIN, functions.COS, functions.SINH, functions.COSH),
    *(functions.TANH, functions.ERF, functions.GAMMA, WHERE_DEFINED),
)
_CUT_ON_THE_LEFT = (functions.LOG, functions.SQRT, functions.POWER)
# An integrand that needs more is singular or sharp, and is better served by the other rule.
_EVALUATIONS = 160
# Where the body is first sized up. The ends are among them, so that a singular one is seen early.
_GLANCES = np.linspace(0, 1, 8) ** 1.1


def _branching(node: Node) -> list[Node] | None:
    """The operands that must stay to the right of 0, or None if the body may not be analytic."""
    dummy, found = node.args[0], []
    for part in varying_with(dummy, node.args[-1]):
        op = part.op
        if op in _CUT_ON_THE_LEFT:
            exponent = rational(part.args[-1]) if op is functions.POWER else None
            if dummy in part.args[0].indices and (exponent is None or exponent.denominator > 1):
                found.append(part.args[0])
        elif op not in _MEROMORPHIC and (
            op.smoothness != "rational" or op.real or op in (functions.CONJUGATE, INDEX)
        ):
            return None
    return found


class _Analytic:
    """The body of one problem as Arb calls it, with no value wherever it may not be analytic."""

    def __init__(self, problems: Problems, operands: list[Node]) -> None:
        self.operands, self.row, self.is_clear = operands, 0, True
        self.function = problems.function(problems.node.args[-1:], self._inspect)
        # An exception cannot pass through Arb, so it waits here.
        self.error: Exception | None = None

    def _inspect(self, call: BodyRun) -> None:
        self.is_clear = all(z.real > 0 for x in self.operands for z in call.values[x].flat)

    def at(self, places: Array) -> Array:
        return self.function(np.full(len(places), self.row), places)

    def __call__(self, z: acb, analytic: bool) -> acb:
        try:
            value = NAN if self.error else self.at(np.array([z], object))[0, 0]
        except Exception as error:
            self.error, value = error, NAN
        return acb(value if self.is_clear else NAN)


def proven(problems: Problems, low: Array, high: Array) -> Estimate | None:
    """None unless every problem is solved this way."""
    node, gauge, operands = problems.node, problems.gauge, _branching(problems.node)
    if operands is None or not node.is_scalar or not all(x.is_finite() for x in (*low, *high)):
        return None
    body = _Analytic(problems, operands)
    values, masses = np.empty((problems.count, 1), object), np.zeros(problems.count)
    for row, (start, end) in enumerate(zip(low, high, strict=True)):
        body.row = row
        sizes = gauge.sizes(body.at(start + (end - start) * gauge.lift(_GLANCES)))
        masses[row] = sizes.mean() * abs(float(end - start))
        if not (body.is_clear and 0 < masses[row] < np.inf):
            return None
        tolerance = gauge.goal * masses[row]
        value = acb.integral(
            body, start, end, rel_tol=gauge.goal, abs_tol=tolerance, eval_limit=_EVALUATIONS
        )
        if body.error:
            raise body.error
        if not value.rad() < 1024 * max(tolerance, gauge.goal * float(value.abs_lower())):
            return None
        values[row, 0] = value if node.complex else value.real
    return Estimate(values, np.zeros(problems.count), masses)
