"""Write a counterexample down."""

import re
from functools import partial
from typing import Any

import numpy as np
from flint import acb, arb, ctx

from mdx_checks.core.graph.node import Mismatch, Node
from mdx_checks.core.graph.program import Extents, Run
from mdx_checks.core.graph.relation import STRICT, Relation
from mdx_checks.core.graph.sizes import SPARE
from mdx_checks.core.judging.confirm import Observation
from mdx_checks.core.judging.exhibits import tables_of
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.balls import each
from mdx_checks.core.operators.atoms import INPUT, is_zero
from mdx_checks.core.sampling.domain import Domain, closure, connected, letters_in, sizes_in
from mdx_checks.core.sampling.measure import Truth, decide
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
        (names.get(x.name, x.name), size.letters[x.name])
        for x in domain.letters
        if x.name in used - {SPARE}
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
    if relation.sign in STRICT and _rows(left, _MOST_DIGITS) == _rows(right, _MOST_DIGITS):
        digits = 4
    symbols = [node for node in visible_symbols(domain, relation) if node in run.values]
    enough = _digits_for_hypotheses(domain, seen, symbols, max(6, min(digits, 17)))
    values = [
        x for node in symbols for x in _members(node, _at(run, node, seen.at), run.size, enough)
    ]
    indices = sorted(relation.left.indices | relation.right.indices, key=lambda node: node.param[1])
    at = tuple(
        (x.param[1], round(float(_at(run, x, seen.at)[0, 0]))) for x in indices if x.param[1]
    )
    sides = [Value("", _rows(_at(run, x, seen.at), digits)) for x in relation.written_sides]
    witness = _witness(relation, right - left, run) if relation.sign in "≺⪯" else ()
    sizes = _sizes(run.size, domain, relation, names) + at
    if relation.failure:
        return Counterexample(sizes, tuple(values))
    tables = tuple(tables_of(domain, seen))
    return Counterexample(
        sizes, tuple(values), sides[0], sides[1], None, witness, tables, relation.compares
    )


def failure_of(seen: Observation) -> str:
    """What is wrong, where the sides that were compared are not the author's own."""
    value = _rows(_at(seen.run, seen.relation.left, seen.at), 4)[0][0]
    return seen.relation.failure.replace("{}", value)


def _digits_for_hypotheses(
    domain: Domain, seen: Observation, symbols: list[Node], least: int
) -> int:
    """As printed, a point near the edge of a range must still lie inside it.

    An equation with an irrational solution can be met only to the digits shown.
    """
    bounds = [x for x in domain.relations if x.sign != "="]
    if not bounds:
        return least
    run, row = seen.run, seen.at[0]
    for digits in (least, *(n for n in (9, 12, 17, 32) if n > least)):
        with ctx.workprec(4 * _MOST_DIGITS):
            printed = {x: each(partial(_as_printed, digits=digits), run.values[x]) for x in symbols}
            rounded = run.changed(printed)
            points = max(len(array) for array in run.values.values())
            if all(decide(x, rounded, points)[row].min() >= Truth.TIE for x in bounds):
                return digits
    return _MOST_DIGITS


def _as_printed(ball: Any, digits: int) -> Any:
    if not ball.is_finite():
        return ball
    real, imaginary = (arb(_real(part, digits)) for part in (ball.real, ball.imag))
    return acb(real, imaginary) if isinstance(ball, acb) else real


def _witness(relation: Relation, gap: Array, run: Run) -> tuple[Value, ...]:
    """A vector along which `gap` is not positive: of small whole numbers, if there is one."""
    matrix = run.backend.doubles(gap)
    if not np.isfinite(matrix).all():
        return ()
    order, scale = len(matrix), np.abs(matrix).max()
    lowest = np.linalg.eigh(matrix + matrix.conj().T)[1][:, 0]
    lowest = lowest / lowest[np.abs(lowest).argmax()]
    tries = [*np.eye(order), *(np.round(n * lowest) for n in (1, 2, 3, 4, 5, 6, 10, 100, 1e4, 1e8))]
    for vector in [*tries, lowest]:
        form = (vector.conj() @ matrix @ vector).real / (vector.conj() @ vector).real
        if form < -1e-13 * scale or (relation.sign in STRICT and form <= 1e-15 * scale):
            break
    else:
        return ()
    left, _, right = relation.place.parts
    taken = relation.place.tex
    name = next(
        (x for x in "vuzw" if not re.search(rf"(?<![a-zA-Z]){x}(?![a-zA-Z])", taken)), "\\xi"
    )
    high, low = (left, right) if relation.written_sides[0] is relation.right else (right, left)
    parts = [x.tex if x.base.kind in ("name", "bracket") else f"({x.tex})" for x in (high, low)]
    middle = parts[0] if is_zero(relation.left) else f"({high.tex} - {parts[1]})"
    with ctx.workprec(4 * _MOST_DIGITS):
        column = run.backend.lift(vector[:, None] + 0.0)
        value = each(lambda ball: ball.real, run.backend.conjugate(column).T @ gap @ column)
    turn = "H" if np.iscomplexobj(vector) else "T"
    return Value(name, _rows(column, 17)), Value(f"{name}^{turn} {middle} {name}", _rows(value, 4))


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
    if isinstance(ball, arb):
        return real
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
