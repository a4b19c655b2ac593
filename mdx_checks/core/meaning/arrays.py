"""Matrices written out: entries, blocks, lists and dots."""

import itertools
from collections.abc import Sequence
from functools import reduce

from mdx_checks.core.graph.dims import ONE
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.meaning.dots import Run, expand
from mdx_checks.core.meaning.names import is_dots
from mdx_checks.core.meaning.reader import Env, Reader
from mdx_checks.core.meaning.symbols import fitting, whole_value
from mdx_checks.core.operators.indexing import counter, tabulate
from mdx_checks.core.operators.matrix import DIAGONAL, STACK, beside
from mdx_checks.model.diagnostics import MathError


def concatenate(reader: Reader, items: Sequence[Syntax], env: Env, *, down: bool) -> Node:
    nodes = []
    for item in expand(reader, items, env):
        if isinstance(item, Run):
            member, one = reader.value(item.template, item.env), counter(reader.graph, ONE)
            nodes.append(tabulate(*((item.over, one) if down else (one, item.over)), member))
        else:
            nodes.append(whole_value(reader, item, env))
    reader.at(*items[:1], *items[-1:])
    return reduce(STACK if down else beside, nodes)


def matrix(reader: Reader, node: Syntax, env: Env) -> Node:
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
        value = _blocks(reader, node, grid, env)
        if width == 1 and len(grid) == 2 and grid[0][0].text in reader.usage.sizes:
            message = f"`{node.tex}` is read as a vector, but may be a binomial coefficient"
            reader.doubt(value, node, message, "write a binomial coefficient with `\\binom`")
        return value
    if _is_diagonal(node) and len(grid) == width > 1:
        return DIAGONAL(concatenate(reader, [row[k] for k, row in enumerate(grid)], env, down=True))
    return concatenate(reader, node.parts, env, down=True)


def _is_diagonal(node: Syntax) -> bool:
    return all(
        cell.kind in ("empty", "dots") or cell.text == "0"
        for i, row in enumerate(node.parts)
        for j, cell in enumerate(row.parts)
        if i != j
    )


def _blocks(reader: Reader, node: Syntax, grid: list[list[Syntax]], env: Env) -> Node:
    """Blocks that line up lend their sizes to `0` and `I`."""
    sizes = reader.graph.sizes
    values = [
        [None if fitting(reader, cell) is not None else reader.value(cell, env) for cell in row]
        for row in grid
    ]
    numbers = all(value is None or value.is_scalar for row in values for value in row)
    blocks = [
        [
            value
            or whole_value(
                reader, cell, env, reader.number(0) if numbers and cell.text == "0" else None
            )
            for cell, value in zip(*rows, strict=True)
        ]
        for rows in zip(grid, values, strict=True)
    ]
    for column in zip(*blocks, strict=True):
        for above, below in itertools.pairwise(column):
            sizes.align(above.shape[1], below.shape[1])
    reader.at(node)
    return reduce(STACK, [reduce(beside, row) for row in blocks])
