"""The tables of this folder, and the values that need no module of their own."""

from collections.abc import Callable

from mdx_checks.core.analysis.bound import infinity
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.binder import Binder
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.limiting.antiderivatives import INDEFINITE, is_unlimited, primitive_of
from mdx_checks.core.limiting.arrows import read_arrows
from mdx_checks.core.limiting.bars import gather_evaluations
from mdx_checks.core.limiting.differentials import gather_integrals
from mdx_checks.core.limiting.dotted import Filling, filling_value, series_with_dots
from mdx_checks.core.limiting.endless import Endless, end_of_endless, endless_of, endless_value
from mdx_checks.core.limiting.integrands import integral_of
from mdx_checks.core.limiting.limit_signs import between_of, limit_under, tending_value
from mdx_checks.core.limiting.motions import MOTION_SIGNS
from mdx_checks.core.limiting.orders import ORDERS, Order, end_of_order, order_of_size, order_value
from mdx_checks.core.limiting.steps import analytic_step, out_of_place
from mdx_checks.core.lower.builder import Builder, Env, Rules
from mdx_checks.core.notation.topic import Topic
from mdx_checks.core.resolve.resolver import Form, Habit, Resolver, Scope
from mdx_checks.core.resolve.tree import Expr, tree_node


@tree_node
class Deferred(Expr):
    """What it binds hangs on shapes and on its chain, so it is read as it is built."""

    build: Callable[[Builder, Syntax, Env], Node]


def _deferred(
    build: Callable[[Builder, Syntax, Env], Node],
) -> Callable[[Resolver, Syntax, Scope], Expr]:
    return lambda resolver, node, scope: Deferred(node, build)


def _integral(builder: Builder, node: Syntax, env: Env) -> Node:
    is_primitive = env.bound(INDEFINITE) and is_unlimited(node)
    return (primitive_of if is_primitive else integral_of)(builder, node, env)


def _infinity(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    return (
        Deferred(node, lambda builder, *_: infinity(builder.graph))
        if node.text == "\\infty"
        else None
    )


ANALYSIS = Topic(
    binders=[
        Binder(
            # Where a limit exists, it is the upper and the lower one too.
            ("lim", "limsup", "liminf"),
            "variable",
            limit_under,
            tending_value,
            r"\lim_{x \to 0} \frac{\sin x}{x} = 1",
            yields=False,
            later_terms="up to the last use",
        )
    ],
    forms=[
        Form(frozenset(("sum", "prod")), end_of_endless, endless_of, r"\sum_{k \ge 1} 2^{-k} = 1"),
        Form(frozenset(ORDERS), end_of_order, order_of_size, r"e^h = 1 + h + O(h^2)"),
    ],
    habits=[
        Habit("formula", "_", gather_evaluations, r"x^2 \Big|_1^2 = 3"),
        Habit("formula", "integral", gather_integrals, r"\int_1^2 \frac{dx}{x} = \ln 2"),
        Habit(
            "formula",
            "\\to \\ll \\gg \\Rightarrow side text",
            read_arrows,
            r"\frac1n \to 0 \text{ as } n \to \infty",
        ),
        Habit("syntax", "integral", _deferred(_integral), r"\int x \, dx = \frac{x^2}{2} + C"),
        Habit("syntax", "between", _deferred(between_of), r"\left[ -e^{-x} \right]_0^\infty = 1"),
        Habit("syntax", "mark", _infinity, r"\sum_{k=1}^\infty \frac1k = \infty"),
        Habit("syntax", "sum", series_with_dots, r"1 + \frac12 + \frac14 + \cdots = 2"),
    ],
    rules=Rules(
        {
            Deferred: lambda builder, tree, env: tree.build(builder, tree.place, env),
            Endless: endless_value,
            Filling: filling_value,
            Order: order_value,
        },
        dict.fromkeys((*MOTION_SIGNS, "\\sim"), out_of_place),
    ),
    steps=[analytic_step],
)
