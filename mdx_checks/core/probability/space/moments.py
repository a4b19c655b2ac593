"""Values that meet hypotheses on their moments exactly: centred, decorrelated and whitened."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce

from mdx_checks.core.graph.node import Node
from mdx_checks.core.operators import matrix
from mdx_checks.core.operators.arithmetic import ADD, DIVIDE, TIMES, subtract
from mdx_checks.core.operators.elementwise import SQRT
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.laws.law_operators import CHOLESKY
from mdx_checks.core.probability.space import questions
from mdx_checks.core.probability.space.joint import Joint
from mdx_checks.core.probability.space.questions import Observed
from mdx_checks.core.probability.space.variables import Random, outer

Mean = Callable[[Node], Node]


@dataclass
class Target:
    """What a moment must be, given some other variables. `value` gets the drawn moment."""

    value: Callable[[Node], Node]
    given: Sequence[Random] = ()


@dataclass
class Moments:
    """`square` is the mean of `x xᵀ`. With `entrywise`, only the variances are meant."""

    mean: Target | None = None
    covariance: Target | None = None
    square: Target | None = None
    entrywise: bool = False
    uncorrelated: list[Random] = field(default_factory=list)

    @property
    def others(self) -> list[Random]:
        targets = filter(None, (self.mean, self.covariance, self.square))
        return [*self.uncorrelated, *(v for target in targets for v in target.given)]


def adjusted(joint: Joint, variable: Random, wanted: Moments, drawn: Node) -> Node:
    def mean_given(target: Target | None) -> Mean:
        if variable.is_spread and variable.members != "grid":
            return joint.table(variable).member_mean
        clauses = [Observed(v.symbol, v.symbol) for v in (target.given if target else ())]
        return lambda body: joint.grounded(questions.mean(joint, body, clauses))

    second = wanted.covariance or wanted.square
    if wanted.square and not wanted.mean:
        return _whitened(drawn, mean_given(second), wanted.square.value, wanted.entrywise)
    conditional = next((x for x in (wanted.mean, second) if x and x.given), None)
    centre = mean_given(conditional)(drawn)
    noise = subtract(drawn, centre)
    if wanted.uncorrelated:
        noise = _residual(joint, noise, wanted.uncorrelated)
    if wanted.mean and (wanted.mean.given or not conditional):
        centre = wanted.mean.value(centre)
    elif wanted.mean:
        overall = mean_given(None)(drawn)
        centre = ADD(subtract(centre, overall), wanted.mean.value(overall))
    if second:
        target = second.value
        if second is wanted.square:
            known = TIMES(centre, centre) if wanted.entrywise else outer(centre, centre)
            target = lambda now: subtract(second.value(now), known)  # noqa: E731
        noise = _whitened(noise, mean_given(second), target, wanted.entrywise)
    return joint.grounded(ADD(centre, noise)) if wanted.others else ADD(centre, noise)


def _residual(joint: Joint, noise: Node, others: Sequence[Random]) -> Node:
    known = reduce(matrix.STACK, (other.symbol for other in others))
    gap = subtract(known, joint.integral(known))
    slope = matrix.multiply(
        joint.integral(outer(noise, gap)), matrix.INVERSE(joint.integral(outer(gap, gap)))
    )
    return subtract(noise, matrix.multiply(slope, gap))


def _whitened(noise: Node, mean: Mean, target: Mean, entrywise: bool) -> Node:
    if entrywise or noise.is_scalar:
        now = mean(TIMES(noise, noise))
        return (Quantity(SQRT(DIVIDE(target(now), now))) * noise).node
    now = mean(outer(noise, noise))
    return matrix.MATMUL(matrix.MATMUL(CHOLESKY(target(now)), matrix.INVERSE(CHOLESKY(now))), noise)
