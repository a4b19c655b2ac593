"""Sums and integrals over all the values of a variable."""

from mdx_checks.core.analysis.integrals import over_space
from mdx_checks.core.context import names
from mdx_checks.core.graph.node import Node
from mdx_checks.core.limiting.integrands import within
from mdx_checks.core.lower.builder import Env
from mdx_checks.core.operators import indexing
from mdx_checks.core.operators.arithmetic import TIMES
from mdx_checks.core.operators.elementwise import FLOOR
from mdx_checks.core.operators.indexing import when
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.averaging.drawn import Drawn, stand_in
from mdx_checks.core.probability.averaging.mean import integral_over
from mdx_checks.core.probability.averaging.outcomes import numerical_mean
from mdx_checks.core.probability.building.asking import Asking
from mdx_checks.core.probability.building.distributions import standard_source
from mdx_checks.core.probability.building.tables import subject_of
from mdx_checks.core.probability.laws.law_operators import SETTLED
from mdx_checks.core.probability.laws.record import Distribution, Law, Parameter
from mdx_checks.core.probability.scanning.totals import INTEGRAL
from mdx_checks.core.probability.space.variables import Random
from mdx_checks.core.probability.wording.phrase import Phrase, phrases_in
from mdx_checks.model.diagnostics import MathError


def over_values(asking: Asking, phrase: Phrase, env: Env) -> Node:
    model, builder, name = asking.model, asking.builder, phrase.extra[0]
    written = subject_of(model, phrase)
    subject = asking.subject(written, env)
    variable = model.variable_at(subject)

    def body(x: Node) -> Node:
        with within(builder, name):
            return asking.read(phrase.main[0], env.with_parameters({name.tex: x}))

    if variable and variable.is_tabular:
        at, term = variable.at_any_position(body, subject.shape)
        if phrase.sense.name == INTEGRAL and variable.width:
            term = TIMES(substitute(variable.width, {variable.axis: at}), term)
        if (
            phrase.sense.name != INTEGRAL
            and phrase.given
            and not names.is_infinite(phrase.given[0])
        ):
            # The sum steps through whole numbers from its first, and may miss some values.
            value = Quantity(substitute(variable.value, {variable.axis: at}))
            steps = value - builder.read(phrase.given[0], env)
            is_met = steps.has_sign(0, 1) * (steps - steps.apply(FLOOR)).has_sign(0)
            term = when(SETTLED(is_met.node), term)
        return indexing.total(at, term)
    x = stand_in(model.graph, subject.shape)
    source = variable and _source(asking, phrase, variable)
    low, high = source.distribution.ends if source else (None, None)
    is_whole = phrase.sense.name != INTEGRAL
    if is_whole and not (source and source.law.whole):
        message = f"nothing lists the values that `{name.tex}` runs over"
        raise MathError(
            "index", message, phrase.span, "give the sum its limits, or write an integral"
        )
    if phrase.given:
        ends = [
            Quantity(builder.read(end, env)) if end else None
            for end in names.finite_ends(phrase.given)
        ]
        low, high = (ends[0] or low, high) if is_whole else ends
    elif source and source.law.total:
        found = integral_over(body(x), Drawn(x, source.distribution))
        if found or source.law.whole:
            return found or numerical_mean(
                (Quantity(body(x)) / source.formula(x)).node, Drawn(x, source.distribution)
            )
        raise MathError(
            "limit",
            "this integral over a simplex has no closed form that is known here",
            phrase.span,
        )
    reference = standard_source(x, low, high, is_whole)
    term = body(x)
    if reference and (found := integral_over(term, reference)):
        return found
    if not x.is_scalar:
        return over_space(model.graph, x.shape[0], lambda at: substitute(term, {x: at}))
    flat = Law((), (Parameter(""),), lambda at, one: one, "", lambda one: (low, high), is_whole)
    return numerical_mean(term, Drawn(x, Distribution(flat, (builder.number(1),))))


def _source(asking: Asking, phrase: Phrase, variable: Random) -> Drawn | None:
    """The law that tells the variable's range: one that the integrand uses, if there is any."""
    model = asking.model
    names = [model.facts.law_name(x) for x in phrases_in(phrase, "density")]
    joints = [joint for name, joint in model.joints.items() if variable in joint.variables]
    joint = next((model.joints[x] for x in names if model.joints[x] in joints), joints[0])
    return joint.factor(variable).source
