"""Matrices and cases written out."""

from collections.abc import Sequence

from mdx_checks.core.context.names import is_dots
from mdx_checks.core.latex.syntax import Syntax, joined, leaf
from mdx_checks.core.operators.matrix import DIAGONAL
from mdx_checks.core.resolve.dots import each_item
from mdx_checks.core.resolve.resolver import Resolver, Scope, doubted
from mdx_checks.core.resolve.sets import truth_of
from mdx_checks.core.resolve.tree import Applied, Blocks, Cases, Expr, Stacked
from mdx_checks.model.diagnostics import MathError


def stacked(resolver: Resolver, items: Sequence[Syntax], scope: Scope, *, down: bool) -> Expr:
    place = joined("list", items, ";" if down else ",")
    return Stacked(place, each_item(resolver, items, scope), down)


def matrix_of(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    width = max(len(row.parts) for row in node.parts)
    if any(len(row.parts) != width and not is_dots(row) for row in node.parts) and not _is_diagonal(
        node
    ):
        raise MathError("syntax", "the rows of this matrix differ in length", node.span)
    zero = leaf("number", "0", node.span)
    grid = [
        [zero if cell.kind == "empty" else cell for cell in row.parts]
        + [zero] * (width - len(row.parts))
        for row in node.parts
    ]
    if not any(is_dots(cell) for row in grid for cell in row):
        value = Blocks(node, tuple(resolver.each(row, scope) for row in grid))
        if width == 1 and len(grid) == 2 and grid[0][0].text in resolver.usage.sizes:
            message = f"`{node.tex}` is read as a vector, but may be a binomial coefficient"
            return doubted(value, node, message, "write a binomial coefficient with `\\binom`")
        return value
    if _is_diagonal(node) and len(grid) == width > 1:
        diagonal = stacked(resolver, [row[k] for k, row in enumerate(grid)], scope, down=True)
        return Applied(node, DIAGONAL, (diagonal,))
    return stacked(resolver, node.parts, scope, down=True)


def _is_diagonal(node: Syntax) -> bool:
    return all(
        cell.kind in ("empty", "dots") or cell.text == "0"
        for i, row in enumerate(node.parts)
        for j, cell in enumerate(row.parts)
        if i != j
    )


def cases_of(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    rows = [row.parts for row in node.parts]
    if any(not condition.tex for _, condition in rows[:-1]):
        raise MathError("syntax", "only the last case can go without a condition", node.span)
    otherwise = None if rows[-1][1].tex else resolver.resolve(rows.pop()[0], scope)
    readings = "its first", "its last case, where the conditions overlap"
    if len(rows) > 1 and resolver.choose(node, *readings, "make the conditions exclusive", "cases"):
        rows.reverse()
    cases = [(resolver.resolve(x, scope), truth_of(resolver, when, scope)) for x, when in rows]
    return Cases(node, tuple(cases), otherwise)
