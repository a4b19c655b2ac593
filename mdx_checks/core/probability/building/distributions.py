"""A named law with its parameters read, and the law that hypotheses state for one variable."""

from collections.abc import Sequence
from functools import reduce
from operator import add, mul

from mdx_checks.core.context import names
from mdx_checks.core.graph.dims import ONE, SCALAR
from mdx_checks.core.graph.node import Node
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.signs import BOUNDS
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.builder import Env, Statement
from mdx_checks.core.lower.symbols import read_whole
from mdx_checks.core.operators import atoms, indexing, matrix
from mdx_checks.core.operators.arithmetic import TIMES
from mdx_checks.core.operators.calculus import owner
from mdx_checks.core.operators.elementwise import FLOOR, SIN
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.probability.algebra.degrees import folded
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.averaging.drawn import Drawn, stand_in
from mdx_checks.core.probability.averaging.mean import integral_over
from mdx_checks.core.probability.averaging.outcomes import numerical_mean
from mdx_checks.core.probability.building.model import Model
from mdx_checks.core.probability.laws.law_operators import SETTLED
from mdx_checks.core.probability.laws.named_laws import BETA, GAMMA, NORMAL, product_of_entries
from mdx_checks.core.probability.laws.record import Distribution, Law, Parameter
from mdx_checks.core.probability.scanning.cast import letter_key
from mdx_checks.core.probability.scanning.passage import index_letters
from mdx_checks.core.probability.scanning.stated import LawFact
from mdx_checks.core.probability.space.factors import arbitrary_chance
from mdx_checks.core.probability.space.joint import Joint
from mdx_checks.core.probability.space.variables import (
    Random,
    coincide,
    on_simplex,
    positive,
    shaped,
)
from mdx_checks.core.probability.wording.phrase import Phrase, as_phrase, name_of
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Note

_RANGES = {
    "positive": "positive",
    "covariance": "at least 0",
    "probability": "between 0 and 1",
    "count": "a whole number",
    "above first": "above the lower end",
}
# How near to 1 the integral of a stated density must come.
_NORMALISED = 10**7


def distribution_of(model: Model, phrase: Phrase, env: Env, like: Node | None) -> Distribution:
    """`like` has the shape of the values, if anything tells that."""
    builder, law = model.builder, phrase.sense.law
    assert law is not None
    nodes: list[Node] = []
    for written, role in zip(phrase.extra, law.parameters, strict=True):
        is_mean = law is NORMAL and not nodes
        node = model.resolved(
            read_whole(builder, written, env, like)
            if is_mean and like
            else builder.read(written, env)
        )
        builder.at(written, phrase)
        if law is NORMAL:
            like = like or node
            node = shaped(node, like.shape if is_mean else (like.shape[0], like.shape[0]))
        elif role.vector:
            node = matrix.as_column(node)
            node = shaped(node, like.shape if like and law.total else (node.shape[0], ONE))
        else:
            node = shaped(node, SCALAR)
        nodes.append(_in_range(model, node, role, written, nodes))
    roles = [parameter.role for parameter in law.parameters]
    if law is GAMMA and _is_scale(model, phrase.extra[1]):
        nodes[1], roles[1] = (1 / Quantity(nodes[1])).node, "scale"
    if law is NORMAL and not nodes[0].is_scalar:
        roles[1] = "covariance"
    shown = f"{phrase.sense.head}({', '.join(x.tex for x in phrase.extra)})"
    builder.notes[Note("law: " + ", ".join(roles), (shown,))] = None
    return Distribution(law, tuple(nodes))


def _is_scale(model: Model, second: Syntax) -> bool:
    """A `θ` is a scale, unless it is a rate elsewhere, in a law or in `e^{-θx}`."""
    if names.letter_of(second.base.text.split("_")[0]) != "\\theta" or not name_of(second):
        return False
    for side in model.passage.sides:
        for node in side.walk():
            law = as_phrase(node, "law")
            record = law and law.sense.law
            has_rate = record and record is not GAMMA and record.parameters[-1].role == "rate"
            if law and has_rate and law.extra[-1].tex == second.tex:
                return False
            if (
                node.kind == "minus"
                and node.parts[0].kind == "product"
                and any(x.tex == second.tex for x in node.parts[0].parts)
            ):
                in_exponent = any(
                    node in x.sups or (x.kind == "bracket" and x.parts[0] is node)
                    for x in side.walk()
                )
                if in_exponent and not any(x.text == "/" for x in node.parts[0].parts):
                    return False
    return True


def _in_range(
    model: Model, node: Node, role: Parameter, written: Syntax, earlier: list[Node]
) -> Node:
    """Undefined outside its range. A name keeps to the range by a hypothesis, and needs no test."""
    value = Quantity(node)
    if role.extent == "simplex":
        return _on_simplex(model, node, written)
    if role.extent == "real" or (
        owner(node) is node and node.op is atoms.INPUT and role.extent != "covariance"
    ):
        return node
    if role.extent == "covariance" and not node.is_scalar:
        return node
    gap = value - earlier[0] if role.extent == "above first" else value
    number = folded(gap.node)
    if number is not None:
        fits = {
            "covariance": number >= 0,
            "probability": 0 <= number <= 1,
            "count": number >= 0 and number.denominator == 1,
        }
        if not fits.get(role.extent, number > 0):
            message = f"this law's {role.role} must be {_RANGES[role.extent]}, not `{written.tex}`"
            raise MathError("hypotheses", message, written.span)
        return node
    if model.main.used_in(node) or (role.extent == "covariance" and written.sups):
        return node
    test = gap.has_sign(*((1,) if role.extent in ("positive", "above first") else (0, 1)))
    if role.extent == "probability":
        test *= (1 - value).has_sign(0, 1)
    elif role.extent == "count":
        test *= (value - value.apply(FLOOR)).has_sign(0)
    return value.where(product_of_entries(test).apply(SETTLED)).node


def _on_simplex(model: Model, node: Node, written: Syntax) -> Node:
    cast, value = model.cast, Quantity(node)
    if node.is_scalar:
        message = f"`{written.tex}` is read as one number, where a vector of chances belongs"
        raise MathError("shapes", message, written.span)
    letter = letter_key(cast, written)
    is_summed = any(
        link.sign.text == "="
        and link.right.tex == "1"
        and letter in map(names.letter_of, names.letters_in(link.left))
        for link in cast.hypotheses
    )
    if node.op is atoms.INPUT and not model.main.used_in(node):
        if not is_summed and not any(x.left is node for x in model.relations):
            model.relations.append(Relation("=", node, on_simplex(node), model.place(written)))
        elif is_summed and not any(x.right is node for x in model.relations):
            model.relations.append(
                Relation("≤", atoms.zeros_like(node), node, model.place(written))
            )
        return node
    if model.main.used_in(node):
        return node
    is_one = _is_one(value.apply(matrix.TOTAL))
    return value.where((product_of_entries(value.has_sign(0, 1)) * is_one).apply(SETTLED)).node


def _is_one(total: Quantity) -> Quantity:
    return (1 / total.of(_NORMALISED) - abs(total - 1)).has_sign(1)


def stated_law(
    model: Model, name: str, variable: Random, facts: Sequence[LawFact]
) -> Distribution | Node:
    """A named law, or for a variable with a table, the formula of its density."""
    builder, first = model.builder, facts[0]
    env, member = Env(Statement()), None
    if variable.members and (index_letters(first.subject) or isinstance(first.subject, Phrase)):
        member = builder.ranges.between(
            "", builder.number(1), atoms.size(model.graph, variable.length)
        )
        env = env.with_indices(dict.fromkeys(index_letters(first.subject), member))
    if first.law is None:
        return _formula(model, name, variable, facts, env)
    like = stand_in(model.graph, variable.block) if member else variable.symbol
    cases = []
    for fact in facts:
        if fact.law is None or fact.law.sense.law is not first.law.sense.law:
            message = f"the laws of `{variable.name}` in its several cases must be of one kind"
            raise MathError("unsupported", message, fact.link.extent)
        found = distribution_of(model, fact.law, env, like)
        cases.append([_in_slots(model, node, fact, env) for node in found.nodes])
    nodes = cases[0]
    if conditions := [x for fact in facts if (x := _condition(model, fact, env))]:
        rest = 1 - reduce(add, conditions)
        nodes = [
            reduce(
                add,
                (x * case[k] for x, case in zip(conditions, cases, strict=True)),
                rest * _unrelated(nodes[k], role),
            ).node
            for k, role in enumerate(found.law.parameters)
        ]
    law = Distribution(found.law, tuple(nodes))
    if not (law.law is NORMAL or law.law.total):
        shaped_ = shaped(like, SCALAR)
        model.relations.append(Relation("=", shaped_, shaped_, model.place(first.subject)))
    return _for_members(law, variable, member, first) if member else law


def _in_slots(model: Model, node: Node, fact: LawFact, env: Env) -> Node:
    """What the hypothesis lists after its bar is what later uses put other values in place of."""
    listed = [
        x for x in fact.given if name_of(x) and not model.random_in(x) and not model.is_idle(x)
    ]
    slots = {model.builder.read(x, env): model.slots.get(model.slot_key(x)) for x in listed}
    return substitute(node, {old: new for old, new in slots.items() if new})


def _condition(model: Model, fact: LawFact, env: Env) -> Quantity | None:
    events = [x for x in fact.given if as_phrase(x, "event") or model.is_event(x)]
    tests = [Quantity(model.builder.read(x, env)) for x in events]
    return reduce(mul, tests).apply(SETTLED) if tests else None


def _unrelated(node: Node, role: Parameter) -> Quantity:
    """Another value of a parameter, for the cases that no hypothesis covers."""
    if role.extent == "real":
        return Quantity(node) + atoms.raw(node.graph, node.shape)
    share = (Quantity(SIN(atoms.raw(node.graph, SCALAR))) + 2) / 4
    return Quantity(node) * (
        share if role.extent in ("positive", "covariance", "probability") else 1
    )


def _for_members(law: Distribution, variable: Random, member: Node, fact: LawFact) -> Distribution:
    """One law for the column of all the members."""
    graph = member.graph
    if law.law is not NORMAL:
        if law.law.total or any(
            role.vector and member in x.indices
            for x, role in zip(law.nodes, law.law.parameters, strict=True)
        ):
            message = "a family of vectors is checked only under a normal law"
            raise MathError("unsupported", message, fact.link.extent)
        return Distribution(
            law.law,
            tuple(
                indexing.tabulate(member, None, x) if member in x.indices else x for x in law.nodes
            ),
        )
    mean, covariance = law.nodes
    unit = atoms.identity(graph, variable.length)
    if not covariance.is_scalar:
        other = indexing.counter(graph, variable.length)
        whole = indexing.tabulate(
            member, other, TIMES(indexing.kronecker_delta(member, other), covariance)
        )
    elif member in covariance.indices:
        whole = matrix.DIAGONAL(indexing.tabulate(member, None, covariance))
    else:
        whole = TIMES(covariance, unit)
    return Distribution(NORMAL, (indexing.tabulate(member, None, mean), whole))


def _formula(
    model: Model, name: str, variable: Random, facts: Sequence[LawFact], env: Env
) -> Distribution | Node:
    builder, first = model.builder, facts[0]
    joint = model.joints[name]
    values = []
    for fact in facts:
        assert fact.formula is not None
        value = Quantity(shaped(model.resolved(builder.read(fact.formula, env)), SCALAR))
        values.append(
            Quantity(
                _in_slots(model, (value.exp() if fact.is_logarithm else value).node, fact, env)
            )
        )
    if first.value:
        return _with_other_values(model, joint, variable, facts, values, env)
    formula = values[0]
    if conditions := [x for fact in facts if (x := _condition(model, fact, env))]:
        formula = reduce(
            add, (x.choose(value) for x, value in zip(conditions, values, strict=True))
        ).where(reduce(add, conditions))
    if variable.members:
        message = "a formula for the density of a family's members is not checked"
        raise MathError(
            "unsupported",
            message,
            first.link.extent,
            "name the law, or define a function with `:=`",
        )
    if not variable.is_tabular:
        return _by_formula(model, variable, first, formula)
    chance = Quantity(variable.grounded(formula.node)) * (variable.width or 1)
    total = Quantity(variable.axis).apply(indexing.total, chance)
    if not first.is_normalised:
        return (formula / total).node
    place = model.place(first.subject)
    model.relations.append(Relation("=", model.grounded(total.node), builder.number(1), place))
    return formula.where(formula.has_sign(0, 1).apply(SETTLED)).node


def _with_other_values(
    model: Model,
    joint: Joint,
    variable: Random,
    facts: Sequence[LawFact],
    values: list[Quantity],
    env: Env,
) -> Node:
    """The values that no hypothesis names share what probability is left."""
    matches = [
        Quantity(coincide(variable.value, model.builder.read(x.value, env)))
        for x in facts
        if x.value
    ]
    is_named, left = reduce(add, matches), 1 - reduce(add, values)
    parents = [joint.factor(parent) for parent in joint.parents[variable]]
    share = arbitrary_chance(variable, parents, joint.parameters, True, (1 - is_named).node)
    named = reduce(add, (match * value for match, value in zip(matches, values, strict=True)))
    chance = is_named.choose(named, left * share)
    is_possible = reduce(mul, (x.has_sign(0, 1) for x in (*values, left)))
    return chance.where(is_possible.apply(SETTLED)).node


def bounds_of(model: Model, key: str) -> list[Syntax | None]:
    """What the hypotheses put below and above a variable, or the letter for its values."""
    cast, own = model.cast, {key, model.facts.dummies.get(key)}
    ends: list[Syntax | None] = [None, None]
    for link in cast.hypotheses:
        sides = (
            (link.left, link.right) if link.sign.text in ("<", "\\le") else (link.right, link.left)
        )
        for at in (0, 1) if link.sign.text in BOUNDS else ():
            if sides[1 - at].tex in own and not model.random_in(sides[at]):
                ends[at] = sides[at]
        if link.sign.text == "\\in" and link.left.tex in own and link.right.is_bracket("(", "["):
            items = link.right.parts[0].items("list")
            ends = names.finite_ends(items) if len(items) == 2 else ends
    return ends


def _by_formula(model: Model, variable: Random, fact: LawFact, formula: Quantity) -> Distribution:
    """Its one parameter is the formula, so that it is seen to vary with other variables."""
    x, key = variable.symbol, model.cast.key(fact.subject)
    low, high = (Quantity(model.apart(end)) if end else None for end in bounds_of(model, key))
    sets = [
        link.right
        for link in model.cast.hypotheses
        if link.sign.text == "\\in" and link.left.tex in (key, model.facts.dummies.get(key))
    ]
    leasts = [names.least_whole(x) for x in sets if x.base.text in names.INTEGER_SETS]
    is_whole = bool(leasts)
    if not low and (least := max((x for x in leasts if x is not None), default=None)) is not None:
        low = formula.of(least)
    own = stand_in(model.graph, x.shape)
    shape = substitute(formula.node, {x: own})

    def law_of(density: Node) -> Distribution:
        record = Law(
            ("",),
            (Parameter("density"),),
            density=lambda at, value: Quantity(substitute(value.node, {own: at.node})),
            support=lambda value: (low, high),
            whole=is_whole,
            of_arrays=True,
            bump=lambda at, twist, value: at.apply(matrix.TOTAL).has_sign(1),
            example="",
        )
        return Distribution(record, (density,))

    is_asked = model.is_averaged(key)
    if not is_asked and fact.is_normalised:
        return law_of(shape)
    if not is_asked:
        return law_of(TIMES(positive(atoms.raw(model.graph, SCALAR)), shape))
    reference = standard_source(x, low, high, is_whole)
    total = Quantity(
        (reference and integral_over(formula.node, reference))
        or numerical_mean(formula.of(1).node, Drawn(x, law_of(shape)))
    )
    if not fact.is_normalised:
        return law_of((Quantity(shape) / total).node)
    is_one = _is_one(total).apply(SETTLED)
    model.builder.require("domain", fact.link.left, None)
    return law_of(Quantity(shape).where(is_one).node)


def standard_source(
    x: Node, low: Quantity | None, high: Quantity | None, whole: bool
) -> Drawn | None:
    """A law on this range, through which integrals over the range may have a closed form."""
    one, ends = atoms.constant(x.graph, 1), [end and folded(end.node) for end in (low, high)]
    if low is None and high is None and not whole and not x.is_matrix:
        unit = one if x.is_scalar else atoms.identity(x.graph, x.shape[0])
        return Drawn(x, Distribution(NORMAL, (atoms.zeros_like(x), unit)))
    if whole or not x.is_scalar or ends[0] != 0 or (high and ends[1] != 1):
        return None
    return Drawn(x, Distribution(BETA if high else GAMMA, (one, one)))
