"""That a quantity has a named law, or that two are independent, as equations between means."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mdx_checks.core.graph.dims import Shape
from mdx_checks.core.graph.node import Node
from mdx_checks.core.operators import atoms, matrix
from mdx_checks.core.operators.arithmetic import TIMES
from mdx_checks.core.operators.elementwise import FLOOR, SIN
from mdx_checks.core.probability.algebra.degrees import Dependence, simplified
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.averaging.drawn import Drawn, stand_in
from mdx_checks.core.probability.averaging.mean import closed_mean, mean_over
from mdx_checks.core.probability.laws.named_laws import NORMAL, STUDENT
from mdx_checks.core.probability.laws.record import Distribution
from mdx_checks.core.probability.space import questions
from mdx_checks.core.probability.space.joint import Joint
from mdx_checks.core.probability.space.questions import Observed
from mdx_checks.core.probability.space.variables import outer

# For a law of vectors with no generating function: how many moments of a projection are compared.
_PROJECTED_MOMENTS = 4


class Compared(NamedTuple):
    """`what` is TeX for the quantity that is compared, with `{0}` for the random one."""

    what: str
    left: Node
    right: Node


def law_comparisons(
    joint: Joint,
    subject: Node,
    law: Distribution,
    given: Sequence[Observed],
    shown: Callable[[Shape, Callable[[Node], Node]], Node],
) -> list[Compared]:
    """`shown(shape, recipe)` makes the symbol `t`, at which a function of the law is compared."""
    source = Drawn(stand_in(subject.graph, subject.shape), law)

    def compare(what: str, function: Callable[[Quantity], Quantity]) -> Compared:
        left = questions.mean(joint, function(Quantity(subject)).node, given)
        return Compared(what, left, mean_over(function(Quantity(source.x)).node, source))

    used = joint.above(joint.used_in(subject))
    dependence = Dependence(v.symbol for v in used)
    subject = simplified(subject, dependence)
    sources = [joint.factor(v).source for v in used if not v.is_tabular]
    is_normal = all(x and x.law is NORMAL for x in sources)
    is_simple = dependence.is_at_most(subject, 2 if is_normal else 1)
    centre = mean_over(source.x, source)
    gap = (Quantity(source.x) - centre).node
    spread = mean_over(outer(gap, gap), source)
    found = []
    if (is_simple and law.law is not STUDENT) or not subject.is_scalar:
        variance = questions.covariance(joint, subject, subject, given)
        found += [
            Compared("\\mathbb{{E}}[{0}]", questions.mean(joint, subject, given), centre),
            Compared("\\operatorname{{Var}}({0})", variance, spread),
        ]
    quantities = [subject, *(clause.subject for clause in given)]
    if law.law is NORMAL and questions.is_gaussian(joint, quantities):
        return found
    width = Quantity(spread if spread.is_scalar else matrix.TRACE(spread)).sqrt()
    is_one = sum(not x.x.is_scalar for x in sources if x) == 0 and len(sources) <= 1
    probe = (Quantity(matrix.TOTAL(TIMES(stand_in(subject.graph, subject.shape), source.x)))).exp()
    has_transform = law.is_finite or closed_mean(probe.node, source) is not None
    if subject.is_scalar and (is_one or not (is_simple and has_transform)):
        heavy = not has_transform and law.ends[1] is None
        t = shown(subject.shape, lambda raw: raw if heavy else (width * raw + centre).node)
        level = Quantity(FLOOR(t) if law.law.whole and not sources else t)
        return [*found, compare("P({0} \\le {t})", lambda x: (level - x).has_sign(0, 1))]
    t = shown(subject.shape, lambda raw: (Quantity(SIN(raw)) / (2 * width)).node)

    def projected(x: Quantity) -> Quantity:
        return (x * t).apply(matrix.TOTAL) if not t.is_scalar else x * t

    inner = "{t} ({0})" if t.is_scalar else "{t}^T ({0})"
    if has_transform:
        return [
            *found,
            compare(f"\\mathbb{{{{E}}}}[e^{{{{{inner}}}}}]", lambda x: projected(x).exp()),
        ]
    return found + [
        compare(f"\\mathbb{{{{E}}}}[({inner})^{r}]", lambda x, r=r: projected(x) ** r)  # type: ignore[misc]
        for r in range(3, _PROJECTED_MOMENTS + 1)
    ]


def independence_comparison(
    joint: Joint, first: Sequence[Observed], second: Sequence[Observed], given: Sequence[Observed]
) -> Compared:
    if questions.is_gaussian(joint, [x.subject for x in (*first, *second, *given)]):
        a, b = (questions.stacked([x.subject for x in side]) for side in (first, second))
        shared = questions.covariance(joint, a, b, given)
        return Compared("\\operatorname{{Cov}}({0})", shared, atoms.zeros_like(shared))
    apart = TIMES(*(questions.density(joint, side, given) for side in (first, second)))
    return Compared("p({0})", questions.density(joint, [*first, *second], given), apart)
