"""Hypotheses that authors often leave unstated."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from mdx_checks.core.advice.screening import Move, Prospect, Screen
from mdx_checks.core.graph.node import Node
from mdx_checks.core.graph.program import Point
from mdx_checks.core.graph.sizes import is_open
from mdx_checks.core.judging.confirm import Observation
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.atoms import INPUT
from mdx_checks.core.sampling import size_choices

# Each kind of hypothesis is tried on only so many symbols, or groups of them.
_FEW = 4
# Each usual range of a number, and how to move a point into it.
_RANGES: dict[str, Callable[[Array], Array]] = {
    "{} > 0": lambda x: np.abs(x) + (x == 0),
    "-1 \\le {} \\le 1": np.tanh,
}
# A claim may be true only up to one of these sizes, or only from one on.
_THRESHOLDS = range(2, 8)


class Unstated(NamedTuple):
    """`move` takes points onto the hypotheses. With none, `prospect` says how they fare."""

    hypotheses: tuple[str, ...]
    move: Move | None = None
    prospect: Prospect = Prospect.MAY_HOLD


def _inputs(screen: Screen, role: str) -> list[Node]:
    inputs = (
        x for x in screen.case.relation.operands if x.op is INPUT and x in screen.sample.point
    )
    return [x for x in inputs if x.param.role == role and not x.param.member_name]


def _is_square(node: Node) -> bool:
    return node.is_matrix and len(set(node.known_shape)) == 1


def _each(group: list[Node], form: str, change: Callable[[Array], Array]) -> Unstated:
    names = (x.param.name.replace(" ", "", x.param.role == "direction") for x in group)
    return Unstated(
        tuple(map(form.format, names)), lambda point: {x: change(point[x]) for x in group}
    )


def _groups(symbols: list[Node]) -> list[list[Node]]:
    return [[x] for x in symbols[:_FEW]] + [symbols] * (len(symbols) > 1)


def of_structure(screen: Screen) -> Iterator[Unstated]:
    """What is held constant, what is symmetric, and what is square."""
    directions = _inputs(screen, "direction")
    for count in range(1, min(len(directions), _FEW)):
        for held in islice(combinations(directions, count), 2 * _FEW):
            yield _each(list(held), "{} = 0", np.zeros_like)
    for group in _groups(list(filter(_is_square, _inputs(screen, "value")))):
        yield _each(group, "{0} = {0}^T", lambda x: x + x.swapaxes(1, 2))
    letters = screen.domain.letters
    known = {x.name: screen.sample.size.letters[x.name] for x in letters}
    lengths = [x.name for x in letters if x.axis and not is_open(x.name)]
    for a, b in islice(combinations(lengths, 2), _FEW + 2):
        if _holds_at_sizes(screen, known | dict.fromkeys((a, b), 3)):
            others = (known | dict.fromkeys((a, b), length) for length in (2, 4))
            yield Unstated((f"{a} = {b}",), prospect=screen.prospect_at_sizes(others))


def of_values(screen: Screen) -> Iterator[Unstated]:
    """Matrices that commute, weights that sum to one, and numbers in a usual range."""
    symbols = _inputs(screen, "value")
    square = list(filter(_is_square, symbols))
    if len(square) == 2 and square[0].known_shape == square[1].known_shape:
        a, b = (x.param.name for x in square)
        yield Unstated((f"{a} {b} = {b} {a}",), partial(_commuting, square[0], square[1]))
    for x in [x for x in symbols if x.is_column][:_FEW] if screen.case.relation.sign == "=" else ():
        yield _each(
            [x],
            "\\mathbf{{1}}^T {} = 1",
            lambda x: x + (1 - x.sum(axis=1, keepdims=True)) / x.shape[1],
        )
    if all(x.is_scalar for x in symbols) and len(symbols) <= _FEW:
        for form, change in _RANGES.items():
            yield from (_each(group, form, change) for group in _groups(symbols))


def _commuting(a: Node, b: Node, point: Point) -> Point:
    """What commutes with a matrix in general position is a polynomial in it."""
    first, weights = point[a], point[b][:, :1, :1]
    return {
        b: first @ first / (1 + np.abs(first).max(axis=(1, 2), keepdims=True))
        + weights * first
        + np.eye(first.shape[-1])
    }


def _holds_at_sizes(screen: Screen, letters: dict[str, int]) -> bool:
    if not size_choices.allows(screen.domain.rules, letters):
        return False
    size = screen.domain.extents([letters])[0]
    return screen.holds_at(screen.case.relation, screen.few_points(size))


def of_counts(screen: Screen) -> Iterator[Unstated]:
    """With one size letter: a formula for small matrices, or one for large enough counts."""
    letters, refutation = screen.domain.letters, screen.case.refutation
    if len(letters) != 1 or not refutation or is_open(letters[0].name):
        return
    name, is_axis, _ = letters[0]
    # Sizes are tried from the smallest up, so those before this one passed.
    failing = refutation.sample.size.letters[name]
    if is_axis and failing - 1 in _THRESHOLDS:
        yield Unstated((f"{name} \\le {failing - 1}",))
    elif failing + 1 in _THRESHOLDS and _holds_at_sizes(screen, {name: failing + 1}):
        is_onward = _holds_at_sizes(screen, {name: failing + 2})
        yield Unstated((f"{name} \\ge {failing + 1}" if is_onward else f"{name} = {failing + 1}",))


def against_degeneracy(seen: Observation) -> Iterator[Unstated]:
    """What is special about a counterexample: a zero, a singular matrix, or two equal numbers."""
    values = {
        node: seen.run.backend.doubles(array[seen.at[0] % len(array)])
        for node, array in seen.run.values.items()
        if node.op is INPUT and node.param.role == "value" and not node.param.member_name
    }
    for node, value in islice(values.items(), _FEW):
        if _is_square(node) and (abs(np.linalg.det(value)) < 1e-9).all():
            yield Unstated((f"\\det {node.param.name} \\ne 0",))
        elif not node.is_matrix and not value.any():
            yield Unstated((f"{node.param.name} \\ne 0",))
    for a, b in islice(combinations(values, 2), _FEW):
        if a.is_scalar and b.is_scalar and (values[a] == values[b]).all():
            yield Unstated((f"{a.param.name} \\ne {b.param.name}",))
