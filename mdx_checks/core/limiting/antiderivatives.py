"""Integrals with no limits, in a chain that is compared up to a constant."""

from collections.abc import Sequence
from dataclasses import replace

from mdx_checks.core.analysis.bound import variable
from mdx_checks.core.analysis.integrals import PRIMITIVE
from mdx_checks.core.context import names
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.graph.dims import SCALAR
from mdx_checks.core.graph.node import Node, reachable, symbols_in
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.link import Link, sides_of
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.limiting.integrands import (
    USUAL_VARIABLES,
    free_names,
    is_variable,
    variables_of,
)
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.calls import bind
from mdx_checks.core.lower.relations import relation_of
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import WHERE_DEFINED
from mdx_checks.core.operators.calculus import tangents
from mdx_checks.model.diagnostics import MathError

# While this parameter is bound, an integral with no limits is an antiderivative.
INDEFINITE = "\\int"
_CONSTANTS = ("C", "\\mathrm{C}", "\\mathrm{const}", "\\mathrm{constant}", "\\mathrm{Const}")
_MAYBE_CONSTANTS = ("c", "K")


def is_unlimited(node: Syntax) -> bool:
    return node.kind == "integral" and not (node.parts[0].tex or node.parts[1].tex)


def _constants(usage: Usage, sides: Sequence[Syntax], spellings: Sequence[str]) -> list[Syntax]:
    """The terms such as `C` and `C_1`."""
    nodes = [node for side in sides for node in side.walk()]
    terms = [x.unsigned for node in nodes if node.kind == "sum" for x in node.parts]
    inside = {x for node in nodes if node.kind == "integral" for x in names.letters_in(node)}
    defined = {x.key for x in usage.declarations if x.kind not in ("set", "range")}
    return [
        x
        for x in (*terms, *sides)
        if x.base.text in spellings
        and is_variable(x)
        and x.base.text not in inside
        and x.tex not in defined
    ]


def primitive_of(builder: Builder, node: Syntax, env: Env) -> Node:
    (written, *others), body = variables_of(node), node.parts[2]
    at = builder.read(written, env)
    if others or not at.is_scalar:
        message = "an antiderivative is checked only by one real variable"
        raise MathError("unsupported", message, node.span, "give the integral its limits")
    x = variable(builder.graph, written.tex)
    # By a defined name or an expression, the integrand stays in terms of what that is made of.
    is_symbol = at.op is atoms.INPUT
    inner = (
        env.with_parameters(bind(written, atoms.NAMED(x, param=written.tex))) if is_symbol else env
    )
    return PRIMITIVE(
        x, at, builder.read(body, inner) if body.tex else builder.number(1), param=is_symbol
    )


def _primitives(side: Node) -> list[Node]:
    """Those whose value matters, as against one that has been differentiated."""
    found, seen, pending = [], set(), [side]
    while pending:
        if (node := pending.pop()) not in seen:
            seen.add(node)
            found += [node] * (node.op is PRIMITIVE)
            pending += node.args[:1] if node.op is WHERE_DEFINED else node.args
    return found


def _stands_bare(name: str, side: Syntax) -> bool:
    def without_labelled(node: Syntax) -> Syntax:
        return leaf("number", "1", node.span) if node.sub and node.base.text == name else node

    return name in free_names(side.rewritten(without_labelled))


def is_indefinite(builder: Builder, chain: Sequence[Link]) -> bool:
    sides = sides_of(chain)
    integrals = [part for side in sides for part in side.walk() if is_unlimited(part)]
    if not integrals:
        return False
    own = {
        x for node in integrals for x in names.letters_in(node.parts[3])
    } - builder.usage.constants
    # The `μ_0` beside `∫ … dμ` is another name.
    labelled = {x.tex for node in integrals for x in node.parts[3].walk() if x.sub}
    free = {x for side in sides for x in free_names(side) if labelled or _stands_bare(x, side)}
    is_by_function = any(
        not is_variable(x) for node in integrals if node.parts[3].tex for x in variables_of(node)
    )
    return bool(own & free or _constants(builder.usage, sides, _CONSTANTS) or is_by_function)


def up_to_a_constant(
    builder: Builder, link: Link, chain: Sequence[Link], env: Env
) -> list[Relation] | None:
    graph, sides = builder.graph, sides_of(chain)
    constants = _constants(builder.usage, sides, _CONSTANTS + _MAYBE_CONSTANTS)
    bound = {INDEFINITE: builder.number(0)}
    for term in constants:
        bound |= bind(
            term, builder.nodes.setdefault(("constant", term.tex), atoms.raw(graph, SCALAR))
        )
    inner = env.with_parameters(bound)
    left, right = (builder.read(side, inner) for side in (link.left, link.right))
    every = [x for side in sides for x in _primitives(builder.read(side, inner))]
    if not _primitives(left) and not _primitives(right) and link.sign.text != "=":
        return None
    if link.sign.text != "=":
        message = "antiderivatives can only be said to be equal"
        raise MathError("unsupported", message, link.sign.span, "give the integral its limits")
    place = link.place
    builder.at(link.left, link.right)
    unknown = {x for x in bound.values() if x.op is atoms.INPUT}
    has_constant = not unknown.isdisjoint(reachable([left, right]))
    is_exact = not (_primitives(left) or _primitives(right) or has_constant) and (
        not every
        or builder.choose(
            place, "equal up to a constant", "equal", "add `+ C` to each side", "constant"
        )
    )
    if is_exact:
        return [relation_of("=", left, right, place, inner)]
    x = _common_variable(every or [x for x in reachable([left, right]) if x.op is PRIMITIVE], link)
    slopes = []
    for side, slope in zip(
        (left, right), tangents([left, right], {x: builder.number(1)}), strict=True
    ):
        if slope and (_primitives(slope) or not unknown.isdisjoint(reachable([slope]))):
            message = "this step hangs on the constant of an antiderivative"
            raise MathError("unsupported", message, link.extent, "give the integral its limits")
        slopes.append(WHERE_DEFINED(slope or atoms.zeros_like(side), side))
    relation = relation_of("=", slopes[0], slopes[1], place, inner)
    failure = f"the sides differ by more than a constant, as `{x.param.name}` varies"
    return [replace(relation, failure=failure)]


def _common_variable(primitives: list[Node], link: Link) -> Node:
    points = list(dict.fromkeys(node.args[1] for node in primitives))
    found = [point for point in points if point.op is atoms.INPUT]
    if not found:
        found = [
            x for x in symbols_in(points[0]) if all(x in symbols_in(point) for point in points)
        ]
        found = [x for x in found if x.param.name in USUAL_VARIABLES] or found
    if len(found) != 1 or not all(found[0] in reachable([point]) for point in points):
        message = "these antiderivatives are by different variables, and nothing relates them"
        raise MathError(
            "ambiguous", message, link.extent, "define one by the other, as in `given: $u := x^2$`"
        )
    return found[0]
