"""Sums over a set that has only a name, as in `\\sum_{i \\in S}`, and its size `|S|`."""

from functools import partial

from mdx_checks.core.context.names import Use
from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, SCALAR
from mdx_checks.core.graph.node import Node, Symbol
from mdx_checks.core.graph.sizes import INFERRED
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.symbols import inferred_shape
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.matrix import TOTAL
from mdx_checks.core.resolve.binders import is_named_set
from mdx_checks.core.resolve.resolver import Habit, Resolver, Scope
from mdx_checks.core.resolve.tree import Expr, tree_node


@tree_node
class Cardinality(Expr):
    """The number of members."""

    of: Syntax


def _membership(builder: Builder, name: Syntax) -> Node:
    """For each index, 1 if it is in the set. A set of points has as many as the sizes say."""
    key = ("members", name.tex)
    if key not in builder.nodes:
        shape = (builder.graph.sizes.fresh(INFERRED), ONE)
        readings, hint = ("some of the indices", "all of them"), "give the sum its limits"
        if _of_points(builder, name) or builder.choose(name, *readings, hint, "named set"):
            builder.nodes[key] = atoms.filled(builder.graph, shape, 1)
        else:
            chosen = Symbol(f"\\mathbb{{1}}_{{{name.tex}}}", "value", shape, shape, choices=2)
            builder.nodes[key] = atoms.symbol(builder.graph, chosen)
    return builder.nodes[key]


def _of_points(builder: Builder, name: Syntax) -> bool:
    return name.tex in builder.usage.survey.letters["set of points"]


def run_over(builder: Builder, letter: str, name: Syntax, env: Env) -> tuple[Node, Node, Env]:
    """The index, the condition that it is in the set, and where the body is built."""
    over, members, one = builder.ranges.open(letter), _membership(builder, name), builder.number(1)
    pick = partial(builder.ranges.pick, at=(over, one), conditional=False, guards=[])
    inside = pick(members, block=SCALAR, grid=members.shape)
    if not _of_points(builder, name):
        return over, inside, env.with_indices({letter: over})
    key = ("points", name.tex)
    if key not in builder.nodes:
        point = leaf("name", letter, name.span)
        declared = builder.usage.is_declared(letter)
        member = (
            builder.read(point, env).shape
            if declared
            else inferred_shape(builder, Use(letter, None, ()))
        )
        shape = (dims.times(members.shape[0], member[0]), member[1])
        points = Symbol(
            name.tex, "value", shape, member, members.shape, lambda at, _: f"{letter}_{{{at + 1}}}"
        )
        builder.nodes[key] = atoms.symbol(builder.graph, points)
    family = builder.nodes[key]
    return (
        over,
        inside,
        env.with_parameters({letter: pick(family, block=family.param.member, grid=members.shape)}),
    )


def _size_of_set(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    is_size = node.is_bracket("|") and is_named_set(resolver.usage, node.parts[0])
    return Cardinality(node, node.parts[0]) if is_size else None


def cardinality_value(builder: Builder, tree: Cardinality, env: Env) -> Node:
    return TOTAL(_membership(builder, tree.of))


SIZE_OF_SET = Habit(
    "syntax", "bracket", _size_of_set, r"\sum_{i \in S} (x_i + 1) = |S| + \sum_{i \in S} x_i"
)
