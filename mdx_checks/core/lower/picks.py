"""Indices, and the members, entries, rows and columns that they pick."""

from functools import partial

from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.context.subscripts import MOST_INDICES
from mdx_checks.core.graph.dims import ONE
from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.lower.builder import Builder, Env, Statement
from mdx_checks.core.lower.confining import confined
from mdx_checks.core.lower.symbols import definition_env, layout_of, node_of, read_definition
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import ADD, ONLY_IF, scale, shift, subtract, test
from mdx_checks.core.operators.indexing import INDEX, kronecker_delta
from mdx_checks.core.operators.matrix import transpose, without_row
from mdx_checks.core.operators.sequences import STEP
from mdx_checks.core.resolve.tree import Delta, Index, Member, Pick, Progression
from mdx_checks.model.diagnostics import MathError


def index_value(builder: Builder, tree: Index, env: Env) -> Node:
    free = env.statement.free
    for letter in tree.free:
        if letter not in free:
            free[letter] = builder.ranges.open(letter)
    inner = env.with_indices({letter: free[letter] for letter in tree.free}) if tree.free else env
    node = builder.value(tree.value, inner)
    if not node.is_scalar:
        message = f"`{tree.place.tex}` is not a number, so it cannot be an index"
        raise MathError("index", message, tree.place.span)
    return node


def member_value(builder: Builder, tree: Member, env: Env) -> Node:
    value = _member(builder, tree, env)
    if tree.declaration.kind != "value" or not tree.indices or env.conditional:
        return value
    # An index with no stated limits runs over the members that there are.
    places = zip(tree.declaration.indices, builder.values(tree.indices, env), strict=True)
    stated = {
        letter: place
        for letter, place in places
        if not any(map(builder.ranges.is_open, place.indices))
    }
    return confined(builder, tree.declaration, value, Env(Statement(), {}, stated))


def _member(builder: Builder, tree: Member, env: Env) -> Node:
    if tree.declaration.kind == "value" and tree.indices:
        places = builder.values(tree.indices, env)
        is_endless = any(index.op is not INDEX for place in places for index in place.indices)
        is_endless |= any(node.op is STEP for node in reachable(places))
        if is_endless or _is_by_size(builder, tree.declaration):
            # No table of members can hold those that a series, a limit or a recurrence reaches.
            own = dict(zip(tree.declaration.indices, places, strict=True))
            inner = definition_env(builder, tree.declaration, env).with_indices(own)
            return read_definition(builder, tree.declaration, inner, env)
    node = node_of(builder, tree.declaration, env)
    if tree.fills:
        builder.graph.sizes.unify(node.shape[0], node_of(builder, tree.fills, env).shape[0])
    if not tree.indices:
        return node
    at = (*builder.values(tree.indices, env), builder.number(1))
    pick = partial(builder.ranges.pick, conditional=env.conditional, guards=env.statement.guards)
    key = tree.declaration.key
    block = pick(node, (at[0], at[1]), *layout_of(node), family=key)
    if len(tree.indices) < MOST_INDICES:
        return block
    depth, member = builder.depths[tree.declaration]
    return pick(block, (at[2], at[3]), member, (depth, ONE), family=(key, "depth"))


def _is_by_size(builder: Builder, declaration: Declaration) -> bool:
    """`I_n := ∫ x^n dx` is a formula for any `n`, and not a table of so many members."""
    content = declaration.content
    return content is not None and any(sign in content.tex for sign in ("\\int", "\\infty"))


def pick_value(builder: Builder, tree: Pick, env: Env) -> Node:
    node, indices = builder.value(tree.whole, env), (tree.row, tree.column)
    row, column = (builder.value(x, env) if x else builder.number(1) for x in indices)
    rows, columns = node.known_shape
    block = (ONE if tree.row else rows, ONE if tree.column else columns)
    grid = (rows if tree.row else ONE, columns if tree.column else ONE)
    builder.at(tree.place)
    entry = builder.ranges.pick(
        node,
        (row, column),
        block,
        grid,
        first=(tree.first if tree.row else 1, tree.first if tree.column else 1),
        conditional=env.conditional,
        guards=env.statement.guards,
    )
    return (
        transpose(without_row(transpose(without_row(node, row)), column)) if tree.minor else entry
    )


def delta_value(builder: Builder, tree: Delta, env: Env) -> Node:
    a, b = builder.values(tree.indices, env)
    builder.ranges.alike(a, b)
    return kronecker_delta(a, b)


def terms_of(builder: Builder, tree: Progression, env: Env) -> tuple[Node, Node]:
    """An index that counts the terms, and the term at that index."""
    firsts = builder.values((hole.first for hole in tree.holes), env)
    lasts = builder.values((hole.last for hole in tree.holes), env)
    if tree.steps is None:
        length = scale(tree.holes[0].step, subtract(lasts[0], firsts[0]))
    else:
        length = atoms.size(builder.graph, tree.steps)
    over = builder.ranges.between("", builder.number(1), shift(length, 1))
    holes = {
        hole.name: ADD(first, scale(hole.step, shift(over, -1)))
        for hole, first in zip(tree.holes, firsts, strict=True)
    }
    return over, builder.value(tree.template, env.with_indices(holes))


def if_long_enough(over: Node, value: Node) -> Node:
    """Undefined at sizes so small that the written terms of a progression overlap."""
    return ONLY_IF(test(over.args[1], 0, 1), value)
