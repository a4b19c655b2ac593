"""What the laws imply for the search: supports, distinct values, and what the mark must say."""

from collections.abc import Iterator

from mdx_checks.core.context import names
from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import Comparison
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.operators import atoms, indexing, matrix
from mdx_checks.core.operators.arithmetic import spread
from mdx_checks.core.operators.elementwise import FLOOR
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.averaging.drawn import Drawn
from mdx_checks.core.probability.building.construction import Construction, indicator
from mdx_checks.core.probability.building.model import Model
from mdx_checks.core.probability.scanning.totals import free_uses
from mdx_checks.core.probability.space import claims, questions
from mdx_checks.core.probability.space.joint import Joint
from mdx_checks.core.probability.space.questions import Observed
from mdx_checks.core.probability.space.variables import Random, on_simplex
from mdx_checks.core.probability.wording.phrase import chain, equation, name_of, phrases_in
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Note


def surely(model: Model, link: Link) -> list[Relation]:
    """A bound on a capital with a named law is about all its outcomes, so the law must meet it."""
    variables = model.variables_in(link.left, link.right)
    if len(variables) != 1 or variables[0].is_tabular or not variables[0].symbol.is_scalar:
        return []
    if not names.is_capital(variables[0].name) or link.sign.text in ("\\in", "\\ne"):
        return []
    chance = Quantity(questions.mean(model.main, indicator(model, link)))
    is_sure = (chance - 1).has_sign(0, 1)
    return [
        Relation(
            "≠", is_sure.node, is_sure.of(0).node, chain(link.left, link.sign.text, link.right)
        )
    ]


def implied(model: Model, construction: Construction, free: set[Node]) -> list[Relation]:
    place = model.place(model.passage.sides[0])
    found: list[Relation] = []
    for joint in model.joints.values():
        for variable, law in joint.stated.items():
            if law.build:
                # Its faults must show even if no step uses it.
                source = joint.factor(variable).source
                found += [
                    Relation("=", x, x, place)
                    for x in (source.distribution.nodes if source else ())
                ]
        found += _unmet(joint, place)
    for key, variable in model.variables.items():
        joint = next((x for x in model.joints.values() if variable in x.stated), model.main)
        source = None if variable.is_tabular else joint.factor(variable).source
        if source and variable.symbol in free:
            found += _in_support(model, source, variable.symbol, place)
        for value in (
            _values(model, key, construction) if source or construction.uses[key].named else ()
        ):
            found += _in_support(
                model,
                source or joint.factor(variable).source,
                model.apart(value),
                model.place(value),
            )
        if (
            variable.is_tabular
            and variable.is_told_apart
            and variable.has_values
            and not variable.is_mixed
        ):
            found += _distinct(variable, place)
    return found + model.relations


def _unmet(joint: Joint, place: Syntax) -> Iterator[Relation]:
    for variables, _ in joint.restrictions:
        if any(
            a is not b and a not in joint.parents[b] and b not in joint.parents[a]
            for a in variables
            for b in variables
        ):
            message = "a hypothesis that ties independent variables together is not checked"
            raise MathError("unsupported", message)
    for statement in joint.unmet:
        if not all(v.is_tabular for v in joint.above(statement.variables)):
            message = "these statements of independence cannot be met together with the stated laws"
            raise MathError(
                "hypotheses", message, None, "state which variables are mutually independent"
            )
        sides = (
            [Observed(v.symbol, v.symbol) for v in joint.parents if v in side] for side in statement
        )
        _, left, right = claims.independence_comparison(joint, *sides)
        yield Relation("=", joint.grounded(left), joint.grounded(right), place)


def _values(model: Model, key: str, construction: Construction) -> Iterator[Syntax]:
    """The undeclared letters at which a density is taken. They are meant to lie in its support."""
    sides = model.passage.sides
    has_pieces = any(
        x.kind == "cases" or x.text in names.ONES for side in sides for x in side.walk()
    )
    bound = {x.extra[0].tex for x in model.passage.phrases("over")}
    seen = set()
    for density in construction.uses[key].densities:
        for item in density.main:
            chained = next((x.main[0] for x in phrases_in(item, "event")), None)
            is_value = equation(item) or density.sense.head == "F"
            if not (
                chained
                and is_value
                and name_of(chained.parts[0])
                and model.cast.key(chained.parts[0]) == key
            ):
                continue
            value = chained.parts[2]
            declared = model.cast.declaration(value)
            is_free = (
                value.kind == "name"
                and not model.random_in(value)
                and value.tex not in model.builder.usage.summed | model.builder.usage.free_indices
            )
            if (
                is_free
                and value.tex not in seen
                and not has_pieces
                and (not declared or declared.kind == "range")
                and (value.tex not in bound or any(value.tex in free_uses(x) for x in sides))
            ):
                seen.add(value.tex)
                model.builder.notes[Note("in support", (value.tex, key))] = None
                yield value


def _in_support(model: Model, source: Drawn | None, x: Node, place: Syntax) -> Iterator[Relation]:
    if source is None:
        return
    law, (low, high) = source.law, source.distribution.ends
    if law.total and not law.whole:
        yield Relation("=", x, on_simplex(x), place)
        return
    if law.whole:
        model.whole_values.add(x)
        yield Relation("=", x, x if indexing.as_dim(x) else FLOOR(x), place, subject=x)
    sign: Comparison = "≤" if law.whole else "<"
    if low:
        yield Relation(sign, spread(model.grounded(low.node), x), x, place)
    if high:
        yield Relation(sign, x, spread(model.grounded(high.node), x), place)
    if law.total:
        total = Quantity(matrix.TOTAL(x)) - law.total(*source.parameters)
        yield Relation("≠", total.has_sign(0).node, total.of(0).node, place)


def _distinct(variable: Random, place: Syntax) -> Iterator[Relation]:
    """A position tells a value only if no two values are equal."""
    value = variable.member_value
    if variable.listed and not any(x.op is atoms.INPUT for x in reachable([value])):
        return
    other = indexing.index("", *variable.position.args)
    apart = (Quantity(variable.position) - other).has_sign(1).node
    yield Relation("≠", value, substitute(value, {variable.position: other}), place, guard=apart)


def describe(model: Model, construction: Construction) -> None:
    variables, notes = list(model.variables.values()), model.builder.notes
    events = [v for key, v in model.variables.items() if model.parts[key].is_event]
    arbitrary = [
        v for v in variables if v.is_tabular and not construction.uses[model.key_of(v)].named
    ]
    fixed = [x.tex for x in model.cast.fixed.values()]
    lists = {
        "random": [
            v.name
            for key, v in model.variables.items()
            if not model.parts[key].doubt and v not in events
        ],
        "events": [v.name for v in events],
        "fixed": fixed,
        "random or fixed": [part.sample.tex for part in model.cast.parts.values() if part.doubt],
        "discrete": [v.name for v in arbitrary if not v.is_continuous and v not in events],
        "continuous": [
            v.name for v in variables if v.is_continuous or v in construction.components
        ],
    }
    for kind, found in lists.items():
        if found:
            notes[Note(kind, (", ".join(x.strip() for x in found),))] = None
