"""What stands between brackets: matrices written out, cases, bars, norms and inner products."""

from functools import reduce
from itertools import pairwise

from mdx_checks.core.context import names
from mdx_checks.core.graph.dims import ONE
from mdx_checks.core.graph.node import Node
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.picks import terms_of
from mdx_checks.core.lower.symbols import both_values, side_value, whole_value
from mdx_checks.core.operators import atoms, elementwise, norms
from mdx_checks.core.operators.arithmetic import CHOOSE, DIVIDE
from mdx_checks.core.operators.indexing import counter, tabulate
from mdx_checks.core.operators.matrix import DETERMINANT, STACK, beside
from mdx_checks.core.resolve.tree import (
    Bars,
    Blocks,
    Cases,
    Expr,
    Group,
    Guess,
    InnerProduct,
    Norm,
    Power,
    Progression,
    Stacked,
)


def stacked_value(builder: Builder, tree: Stacked, env: Env) -> Node:
    nodes = []
    for item in tree.items:
        if isinstance(item, Progression):
            (over, member), one = terms_of(builder, item, env), counter(builder.graph, ONE)
            nodes.append(tabulate(*((over, one) if tree.down else (one, over)), member))
        else:
            nodes.append(whole_value(builder, item, env))
    builder.at(tree.items[0].place, tree.items[-1].place)
    return reduce(STACK if tree.down else beside, nodes)


def blocks_value(builder: Builder, tree: Blocks, env: Env) -> Node:
    """Blocks that line up lend their sizes to `0` and `I`."""
    known = {cell: side_value(builder, cell, env) for row in tree.rows for cell in row}
    numbers = all(value is None or value.is_scalar for value in known.values())

    def block(cell: Expr) -> Node:
        like = builder.number(0) if numbers and cell.place.text == "0" else None
        return known[cell] or whole_value(builder, cell, env, like)

    blocks = [[block(cell) for cell in row] for row in tree.rows]
    for column in zip(*blocks, strict=True):
        for above, below in pairwise(column):
            builder.graph.sizes.align(above.shape[1], below.shape[1])
    builder.at(tree.place)
    return reduce(STACK, [reduce(beside, row) for row in blocks])


def make_diagonal_square(builder: Builder, tree: Expr, env: Env) -> None:
    """A square matrix of undeclared blocks has square ones on its diagonal."""
    for block in _diagonal(builder, tree, env):
        if block:
            builder.graph.sizes.align(*block.shape)


def align_partitions(builder: Builder, first: Expr, second: Expr, env: Env) -> None:
    """Two equal matrices of undeclared blocks are cut in the same places."""
    diagonals = _diagonal(builder, first, env), _diagonal(builder, second, env)
    for a, b in zip(*diagonals, strict=True) if len(diagonals[0]) == len(diagonals[1]) else ():
        if a and b and not (a.is_scalar or b.is_scalar):
            builder.graph.sizes.align(a.shape[0], b.shape[0])


def _diagonal(builder: Builder, tree: Expr, env: Env) -> list[Node | None]:
    """Of a square grid of blocks, or of its inverse."""
    while isinstance(tree, Group | Power):
        tree = tree.value if isinstance(tree, Group) else tree.base
    if not isinstance(tree, Blocks) or len(tree.rows) != len(tree.rows[0]):
        return []
    return [side_value(builder, row[position], env) for position, row in enumerate(tree.rows)]


def cases_value(builder: Builder, tree: Cases, env: Env) -> Node:
    inner = env._replace(conditional=True)
    written = [value for value, _ in tree.rows] + ([tree.otherwise] if tree.otherwise else [])
    values = [side_value(builder, value, inner) for value in written]
    like = next(filter(None, values), builder.number(0))
    if tree.otherwise:
        result = whole_value(builder, tree.otherwise, inner, like)
    else:
        builder.require("domain", tree.place, None)
        result = DIVIDE(atoms.zeros_like(like), builder.number(0))
    for value, condition in reversed(tree.rows):
        chosen, applies = whole_value(builder, value, inner, like), builder.value(condition, inner)
        builder.at(value.place, written[-1].place)
        result = CHOOSE(applies, chosen, result)
    return result


def bars_value(builder: Builder, tree: Bars, env: Env) -> Node:
    node, content = tree.place, builder.value(tree.inner, env)
    make_diagonal_square(builder, tree.inner, env)
    builder.at(tree.inner.place)
    declared = builder.usage.declared.get(node.parts[0].tex)
    two_axes = (
        declared
        and declared.kind == "set"
        and declared.content
        and "\\times" in declared.content.tex
    )
    if content.is_matrix or node.parts[0].kind == "matrix" or (two_axes and content.is_scalar):
        return DETERMINANT(content)
    if content.op is atoms.SIZE and names.is_capital(node.parts[0].text or "x"):
        # The number of members of a set, such as `|S|` in a limit.
        return content
    if content.is_scalar:
        return elementwise.ABS(content)
    if "\\vec" in node.tex:
        return norms.euclidean(content)
    builder.misfits += 1
    readings, hint = ("a length", "the absolute value of each entry"), "write `\\|x\\|` or `|x_i|`"
    if builder.answer(Guess("bars", node, readings, hint, lenient=True)):
        return elementwise.ABS(content)
    return norms.euclidean(content)


def norm_value(builder: Builder, tree: Norm, env: Env) -> Node:
    node, content = tree.place, builder.value(tree.inner, env)
    order = tree.order.place if tree.order else None
    builder.at(tree.inner.place)
    label = names.letter_of(order.tex) if order else None
    if label in ("F", "Fro", "fro") or (label is None and not content.is_matrix):
        return norms.euclidean(content)
    if order is None or tree.order is None:
        hint = "write `\\|A\\|_F` or `\\|A\\|_2`"
        if not builder.choose(node, "the Frobenius", "the spectral norm", hint, "matrix norm"):
            return norms.euclidean(content)
        return norms.induced_norm(content, builder.number(2))
    if order.tex == "*" and content.is_matrix:
        return norms.nuclear_norm(content)
    if order.tex == "\\max":
        return norms.entrywise_norm(content, None)
    if label == "op":
        return norms.induced_norm(content, builder.number(2))
    p = None if order.tex == "\\infty" else builder.value(tree.order, env)
    if p is not None and not p.is_scalar:
        return norms.weighted_norm(content, p)
    if not content.is_matrix:
        return norms.entrywise_norm(content, p)
    if p is None or atoms.rational(p) == 1:
        hint = "write out the sum or the maximum"
        if builder.choose(node, "the induced norm", "the entrywise one", hint, "induced norm"):
            return norms.entrywise_norm(content, p)
    return norms.induced_norm(content, p)


def inner_product_value(builder: Builder, tree: InnerProduct, env: Env) -> Node:
    a, b = both_values(builder, tree.first, tree.second, env)
    builder.at(tree.first.place, tree.second.place)
    readings, hint = ("conjugating its first", "its second entry"), "write `x^H y`"
    if (a.complex or b.complex) and builder.choose(tree.place, *readings, hint, "inner product"):
        a, b = b, a
    if a.is_scalar and b.is_scalar:
        message = f"`{tree.place.tex}` is read as a product of two numbers"
        hint = "write a vector in round brackets, and an inner product of functions as an integral"
        return builder.doubt(norms.inner(a, b), tree.place, message, hint)
    return norms.inner(a, b)
