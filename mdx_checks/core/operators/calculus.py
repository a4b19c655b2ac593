"""Exact derivatives. Tangents are nodes again, so higher orders come free."""

from collections.abc import Mapping

from mdx_checks.core.graph.dims import ONE, Shape
from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.operators.arithmetic import ADD, WHERE_DEFINED
from mdx_checks.core.operators.atoms import INPUT, NAMED, constant, zeros_like
from mdx_checks.core.operators.indexing import PICK, UNIT, counter, tabulate
from mdx_checks.core.operators.matrix import KRONECKER, MATMUL, RESHAPE, TRANSPOSE, transpose
from mdx_checks.model.diagnostics import MathError


def tangents(
    roots: list[Node], seeds: Mapping[Node, Node], through: Mapping[Node, Node] | None = None
) -> list[Node | None]:
    """How each root moves when the seeded nodes move as given. None is exactly zero."""
    moved: dict[Node, Node] = {}
    for node in reachable(roots, through):
        if node in seeds:
            moved[node] = seeds[node]
        elif through and through.get(node) in moved:
            moved[node] = moved[through[node]]
        elif (optimum := node.graph.optima.get(node)) and any(
            part in seeds for part in reachable(optimum.nodes, through)
        ):
            raise MathError(
                "unsupported",
                "a derivative through an optimum, or an optimum within another, is not checked",
            )
        for operand, rule in zip(node.args, node.op.tangents, strict=True):
            if rule and operand in moved and node not in seeds:
                part = rule(node, moved[operand], *node.args)
                moved[node] = ADD(moved[node], part) if node in moved else part
    return [moved.get(root) for root in roots]


def along(
    function: Node, seeds: Mapping[Node, Node], through: Mapping[Node, Node] | None = None
) -> Node:
    """The differential, defined only where the function is."""
    return WHERE_DEFINED(tangents([function], seeds, through)[0] or zeros_like(function), function)


def owner(variable: Node) -> Node | None:
    """The symbol or defined name of which `variable` is an entry, a part or a rearrangement."""
    while variable.op in (PICK, TRANSPOSE, RESHAPE):
        variable = variable.args[0]
    return variable if variable.op in (INPUT, NAMED) else None


def _seed(variable: Node, direction: Node) -> dict[Node, Node]:
    while variable.op not in (INPUT, NAMED):
        whole = variable.args[0]
        if variable.op is PICK:
            place = _unit(variable.args[1], variable.args[2], variable.param[1])
            direction = RESHAPE(KRONECKER(place, direction), param=whole.shape)
        elif variable.op is TRANSPOSE:
            direction = transpose(direction)
        else:
            direction = RESHAPE(direction, param=whole.shape)
        variable = whole
    return {variable: direction}


def _unit(row: Node, column: Node, shape: Shape) -> Node:
    down = UNIT(row, param=shape[0])
    return down if shape[1] == ONE else MATMUL(down, TRANSPOSE(UNIT(column, param=shape[1])))


def partials(function: Node, variable: Node, through: Mapping[Node, Node] | None = None) -> Node:
    """The block matrix, shaped like `variable`, of the derivatives by each of its entries."""
    graph = function.graph
    if variable.is_scalar:
        return along(function, _seed(variable, constant(graph, 1)), through)
    shape = variable.known_shape
    row, column = counter(graph, shape[0]), counter(graph, shape[1])
    return tabulate(
        row, column, along(function, _seed(variable, _unit(row, column, shape)), through)
    )
