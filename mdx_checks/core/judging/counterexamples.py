"""Write a counterexample down."""

from typing import Any

import numpy as np

from mdx_checks.core.graph.node import Mismatch, Node
from mdx_checks.core.graph.program import Extents, Run
from mdx_checks.core.graph.relation import STRICT, Relation
from mdx_checks.core.judging.confirm import Observation
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.atoms import INPUT
from mdx_checks.core.sampling.domain import Domain, closure, connected, letters_in, sizes_in
from mdx_checks.model.problem import Counterexample, Value

_MOST_DIGITS = 60


def visible_symbols(domain: Domain, relation: Relation) -> list[Node]:
    """The step's symbols, and those that a hypothesis ties to them."""
    tied = connected(domain.graph, list(relation.nodes), domain.relations, by_sizes=False)
    nodes = closure(domain.graph, [node for x in (relation, *tied) for node in x.nodes])
    return [node for node in nodes if node.op is INPUT and node.param.role != "raw"]


def _sizes(
    size: Extents, domain: Domain, relation: Relation, names: dict[str, str]
) -> tuple[tuple[str, int], ...]:
    used = sizes_in(domain.graph, [*relation.operands, *visible_symbols(domain, relation)])
    used |= letters_in(domain.graph, [dim for x in relation.all_mismatches for dim in x.sizes])
    return tuple(
        (names.get(x.name, x.name), size.letters[x.name]) for x in domain.letters if x.name in used
    )


def of_shapes(
    domain: Domain, relation: Relation, mismatch: Mismatch, size: Extents, names: dict[str, str]
) -> Counterexample:
    first, second = (size.shape(shape) for shape in mismatch.shapes)
    return Counterexample(_sizes(size, domain, relation, names), shapes=(first, second))


def of_values(domain: Domain, seen: Observation, names: dict[str, str]) -> Counterexample:
    relation, run = seen.relation, seen.run
    left, right = (_at(run, node, seen.at) for node in relation.nodes[:2])
    digits = next((n for n in (4, 8, 16, 32) if _rows(left, n) != _rows(right, n)), _MOST_DIGITS)
    digits = (
        4
        if _rows(left, _MOST_DIGITS) == _rows(right, _MOST_DIGITS) and relation.sign in STRICT
        else digits
    )
    values = []
    for node in visible_symbols(domain, relation):
        if node in run.values:
            values += _members(node, _at(run, node, seen.at), run.size, max(6, min(digits, 17)))
    indices = sorted(relation.left.indices | relation.right.indices, key=lambda node: node.param[1])
    at = tuple(
        (x.param[1], round(float(_at(run, x, seen.at)[0, 0]))) for x in indices if x.param[1]
    )
    turned = relation.place.parts[1].text in (">", "\\ge", "\\succ", "\\succeq")
    sides = [
        Value("", _rows(side, digits)) for side in ((right, left) if turned else (left, right))
    ]
    return Counterexample(
        _sizes(run.size, domain, relation, names) + at, tuple(values), sides[0], sides[1]
    )


def _at(run: Run, node: Node, at: tuple[int, ...]) -> Array:
    array = run.values[node]
    matrix: Array = array[
        tuple(min(k, length - 1) for k, length in zip(at, array.shape, strict=False))
    ]
    return matrix


def _members(node: Node, matrix: Array, size: Extents, digits: int) -> list[Value]:
    symbol = node.param
    if symbol.member_name is None:
        return [Value(symbol.name, _rows(matrix, digits))]
    height, width = size.shape(symbol.member)
    return [
        Value(
            symbol.member_name(i, j),
            _rows(matrix[i * height :, j * width :][:height, :width], digits),
        )
        for i, j in np.ndindex(*size.shape(symbol.grid))
    ]


def _rows(matrix: Array, digits: int) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(_number(entry, digits) for entry in row) for row in matrix)


def _number(ball: Any, digits: int) -> str:
    if not ball.is_finite():
        return {"inf": "∞", "-inf": "-∞"}.get(str(float(ball.real)), "undefined")
    real = _real(ball.real, digits)
    imaginary = _real(ball.imag, digits)
    if imaginary == "0":
        return real
    unit = {"1": "", "-1": "-"}.get(imaginary, imaginary) + "i"
    return unit if real == "0" else f"{real}{'' if unit[0] == '-' else '+'}{unit}"


def _real(ball: Any, digits: int) -> str:
    if ball.contains(0):
        return "0"
    whole_digits = min(len(str(int(abs(float(ball))))), 15) if abs(ball) < 1e15 else 0
    mantissa, _, exponent = ball.mid().str(max(digits, whole_digits), radius=False).partition("e")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    return f"{mantissa}e{exponent.lstrip('+')}" if exponent else mantissa
