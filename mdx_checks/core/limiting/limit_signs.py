"""`\\lim`, and `[F]_a^b`, whose ends are limits wherever F has no value there."""

from mdx_checks.core.analysis.bound import infinite_sign, variable, varying_with
from mdx_checks.core.analysis.tending import LIMIT, Way
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.limiting.integrands import (
    free_names,
    is_variable,
    likeliest_variable,
    point_of,
    side_of,
    within,
)
from mdx_checks.core.limiting.motions import Motion, Path, motions_of
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.calls import bind
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import DIVIDE, ordered, subtract
from mdx_checks.core.operators.elementwise import POWER
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.resolve.resolver import Resolver, Scope
from mdx_checks.core.resolve.tree import Bound, Guess, tree_node
from mdx_checks.model.diagnostics import MathError


@tree_node
class Tending(Bound):
    motion: Motion
    body: Syntax


def limit_under(resolver: Resolver, sign: Syntax, body: Syntax, scope: Scope) -> Tending:
    if sign.sub is None or sign.sups:
        message = "this limit does not say what tends where"
        raise MathError("syntax", message, sign.span, "write it below: `\\lim_{x \\to 0}`")
    motion, *others = motions_of(sign.sub)
    if others:
        message = "a limit in several variables at once is not checked"
        raise MathError("unsupported", message, sign.sub.span, "take one limit after the other")
    assert sign.base.binder is not None
    return Tending(sign, sign.base.binder, motion, body)


def tending_value(builder: Builder, tree: Tending, env: Env) -> Node:
    path = Path(builder, [tree.motion], env, tree.body)
    with within(builder, tree.motion.name):
        return path.limit(builder.read(tree.body, path.env))


def _variable_between(builder: Builder, node: Syntax) -> Syntax:
    """The one that a limit names; or else that of an integral in the block; or the usual one."""
    body, usage = node.parts[0], builder.usage
    if named := next(filter(None, (point_of(end)[0] for end in node.parts[1:])), None):
        return named
    letters = free_names(body) | {
        x.tex for x in body.walk() if is_variable(x) and x.kind == "script"
    }
    for name in letters & usage.functions:
        letters |= {x.tex for d in usage.by_base[name] for x in d.parameters if name in usage.alone}
    if letters <= usage.functions:
        letters |= {
            x.parts[3].tex for x in usage.survey.integrals if x.parts[3].tex not in usage.functions
        } or {"x"}
        letters -= usage.functions
        if len(letters) == 1:
            return leaf("name", letters.pop(), node.span)
    integrals = [x for x in usage.survey.integrals if x.parts[3].tex in letters]
    alike = [
        x for x in integrals if [y.tex for y in x.parts[:2]] == [y.tex for y in node.parts[1:]]
    ]
    found = list({x.parts[3].tex: x.parts[3] for x in alike or integrals}.values())
    if not found:
        ends = free_names(node.parts[1]) | free_names(node.parts[2])
        likely = likeliest_variable(usage, body)
        found = [x for x in likely if x.tex not in ends] or likely
    if len(found) > 1:
        readings = tuple(f"taken in `{x.tex}`" for x in found)
        hint = f"name the variable, as in `]_{{{found[0].tex} = a}}^{{b}}`"
        return found[builder.answer(Guess(("between", *readings), node, readings, hint))]
    if not found:
        raise MathError(
            "ambiguous",
            "nothing in this bracket is a variable",
            node.span,
            "name it, as in `]_{x = a}^{b}`",
        )
    return found[0]


def between_of(builder: Builder, node: Syntax, env: Env) -> Node:
    name = _variable_between(builder, node)
    x = variable(builder.graph, name.tex)
    with within(builder, name):
        body = builder.read(
            node.parts[0], env.with_parameters(bind(name, atoms.NAMED(x, param=name.tex)))
        )
    values = []
    for end, inwards in zip(node.parts[1:], (1, -1), strict=True):
        written, side = side_of(point_of(end)[1])
        point = ordered(builder.read(written, env))
        is_plain = not infinite_sign(point) and not side and not _may_be_singular(x, body)
        builder.at(node)
        values.append(
            substitute(body, {x: point})
            if is_plain
            else LIMIT(x, point, body, param=Way(side or inwards, or_value=not side))
        )
    return subtract(values[1], values[0])


def _may_be_singular(x: Node, body: Node) -> bool:
    return any(
        node.op.domain
        or (node.op is DIVIDE and x in node.args[1].indices)
        or (node.op is POWER and x in node.args[0].indices)
        for node in varying_with(x, body)
    )
