"""Matrices and cases written out."""

import re
from collections.abc import Sequence

from mdx_checks.core.context import names
from mdx_checks.core.context.names import is_dots
from mdx_checks.core.latex.syntax import Syntax, joined, leaf
from mdx_checks.core.operators.elementwise import binomial
from mdx_checks.core.operators.matrix import DIAGONAL
from mdx_checks.core.resolve.dots import each_item, polynomial
from mdx_checks.core.resolve.resolver import Resolver, Scope
from mdx_checks.core.resolve.sets import truth_of
from mdx_checks.core.resolve.tree import Applied, Blocks, Cases, Expr, Guess, Stacked
from mdx_checks.model.diagnostics import MathError

_USUAL_COUNT = re.compile(r"[ijkmnrKMN\d +-]+")


def stacked(resolver: Resolver, items: Sequence[Syntax], scope: Scope, *, down: bool) -> Expr:
    place = joined("list", items, ";" if down else ",")
    return Stacked(place, each_item(resolver, items, scope), down)


def matrix_of(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    node = _without_blank_columns(node)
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
        is_pair = width == 1 and len(grid) == 2 and grid[0][0].kind != "number"
        if is_pair and _are_counts(resolver, [row[0] for row in grid], scope):
            hint = "write a binomial coefficient with `\\binom`"
            if not resolver.guess(
                Guess("pair", node, ("a binomial coefficient", "a vector"), hint, lenient=True)
            ):
                return Applied(node, binomial, tuple(row[0] for row in value.rows))
        return value
    node = node.rewritten(_with_repeated_variable)
    if _is_diagonal(node) and len(grid) == width > 1:
        diagonal = stacked(resolver, [row[k] for k, row in enumerate(grid)], scope, down=True)
        return Applied(node, DIAGONAL, (diagonal,))
    return stacked(resolver, node.parts, scope, down=True)


def _are_counts(resolver: Resolver, entries: Sequence[Syntax], scope: Scope) -> bool:
    """They are made of sizes and indices, or of undeclared letters as in "n choose k"."""
    usage = resolver.usage
    unknown = [x for x in entries if polynomial(usage, x, scope) is None]
    is_declared = any(usage.is_declared(x) for entry in unknown for x in names.letters_in(entry))
    is_usual = all(_USUAL_COUNT.fullmatch(x.tex) for x in unknown) and not is_declared
    return not unknown or (is_usual and ("n" in entries[0].tex or "k" in entries[1].tex))


def _without_blank_columns(node: Syntax) -> Syntax:
    """`&&` between all the entries is only a wider gap."""
    columns = list(zip(*(row.parts for row in node.parts), strict=False))
    blank = {n for n, cells in enumerate(columns) if all(cell.kind == "empty" for cell in cells)}
    if not blank or (_is_diagonal(node) and len(node.parts) == len(columns)):
        return node
    return node.with_parts(
        [
            row.with_parts([x for n, x in enumerate(row.parts) if n not in blank])
            for row in node.parts
        ]
    )


def _with_repeated_variable(node: Syntax) -> Syntax:
    """`∂²f/∂x_1²` as `∂²f/∂x_1∂x_1`, to match its neighbours in a Hessian."""
    below = node.parts[1].items("product") if node.kind == "frac" else ()
    if len(below) != 2 or below[0].text != "partial" or [x.tex for x in below[1].sups] != ["2"]:
        return node
    if [x.tex for x in node.parts[0].items("product")[0].sups] != ["2"]:
        return node
    return node.with_parts(
        [node.parts[0], joined("product", [below[0], names.without_sups(below[1])] * 2)]
    )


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
