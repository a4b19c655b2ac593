"""The binders that seek an optimum, or the point at which it is reached."""

from functools import partial

from mdx_checks.core.context import names
from mdx_checks.core.graph.dims import Shape
from mdx_checks.core.graph.node import Node, Optimum, Symbol, reachable
from mdx_checks.core.latex.binder import Binder
from mdx_checks.core.latex.syntax import joined
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.calls import bind
from mdx_checks.core.lower.symbols import inferred_shape, shape_in
from mdx_checks.core.notation.sums import extreme_term
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import NEGATE, ONLY_IF, ordered
from mdx_checks.core.operators.calculus import partials
from mdx_checks.core.resolve.binders import OverIndices, OverVariable, over_either, over_variable
from mdx_checks.model.diagnostics import MathError


def _extreme(builder: Builder, tree: OverIndices | OverVariable, env: Env, *, least: bool) -> Node:
    if isinstance(tree, OverIndices):
        return extreme_term(builder, tree, env, least=least)
    return _optimum(builder, tree, env, least=least)


def _optimum(builder: Builder, tree: OverVariable, env: Env, *, least: bool) -> Node:
    name, variable, body = tree.binder.name, tree.variable.place, tree.body.place
    key = ("optimum", tree.place.tex, body.tex, *env.parameters.items(), *env.indices.items())
    if key in builder.nodes:
        return builder.nodes[key]
    shape = _shape_of_variable(builder, tree, env)
    point = atoms.symbol(builder.graph, Symbol(f"{variable.tex}^\\star", "optimum", shape, shape))
    inner = env.with_parameters(bind(variable, point))
    value = builder.value(tree.body, inner)
    if not ordered(value).is_scalar or value.indices or point not in reachable([value]):
        message = f"`{name}` needs a scalar that depends on `{variable.tex}` and has no free index"
        raise MathError("unsupported", message, body.span)
    objective = value if least else NEGATE(value)
    for bound in tree.bounds if point.is_scalar else ():
        objective = ONLY_IF(builder.value(bound, inner), objective)
    place = joined("product", [tree.place, body])
    builder.require("domain", place, None)
    builder.graph.optima[point] = Optimum(objective, partials(objective, point), place)
    builder.nodes[key] = point if tree.binder.over == "variable" else value
    return builder.nodes[key]


def _shape_of_variable(builder: Builder, tree: OverVariable, env: Env) -> Shape:
    usage, use, space = builder.usage, names.use_of(tree.variable.place), tree.space
    assert use is not None
    known = usage.is_declared(use.key()) or use.key() in usage.bare or env.bound(use.key())
    like = builder.value(tree.variable, env) if known and not space else None
    if (space and space.numbers != "real") or (like and like.complex):
        message = f"`{tree.binder.name}` over complex numbers is not checked"
        raise MathError("unsupported", message, tree.place.parts[1].span)
    if space:
        return shape_in(builder, space, env)
    return like.shape if like else inferred_shape(builder, use)


EXTREMES = (
    # An optimum must be attained to be found, and then it is the supremum too.
    Binder(
        ("max", "sup"),
        "either",
        over_either,
        partial(_extreme, least=False),
        r"\max_x \, 2x - x^2 = 1",
        later_terms="up to the last use",
    ),
    Binder(
        ("min", "inf"),
        "either",
        over_either,
        partial(_extreme, least=True),
        r"\min_i |x_i| \le \|\mathbf{x}\|",
        later_terms="up to the last use",
    ),
    Binder(
        ("argmax",),
        "variable",
        over_variable,
        partial(_optimum, least=False),
        r"\arg\max_x \, 2x - x^2 = 1",
        later_terms="all",
    ),
    Binder(
        ("argmin",),
        "variable",
        over_variable,
        partial(_optimum, least=True),
        r"\arg\min_x (x - a)^2 = a",
        later_terms="all",
    ),
)
