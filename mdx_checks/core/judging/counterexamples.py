"""Make a counterexample small enough to check by hand, and write it down."""

from typing import Any

import numpy as np

from mdx_checks.core.graph.node import Mismatch, Node
from mdx_checks.core.graph.program import Extents, Run
from mdx_checks.core.graph.relation import STRICT, Relation
from mdx_checks.core.judging.confirm import REFUTING, Finding, examine
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.atoms import INPUT
from mdx_checks.core.sampling import draws, sizes
from mdx_checks.core.sampling.domain import Domain, closure, connected, letters_in, sizes_in
from mdx_checks.core.sampling.equations import Effort
from mdx_checks.core.sampling.measure import worst
from mdx_checks.model.problem import Counterexample, Value

_MOST_DIGITS = 60


def _visible(domain: Domain, relation: Relation) -> list[Node]:
    """The step's symbols, and those that a hypothesis ties to them."""
    tied = connected(domain.graph, list(relation.nodes), domain.relations, by_sizes=False)
    nodes = closure(domain.graph, [node for x in (relation, *tied) for node in x.nodes])
    return [node for node in nodes if node.op is INPUT and node.param.role != "raw"]


def shrink(domain: Domain, finding: Finding) -> Finding:
    """The smallest sizes first, then the simplest numbers."""
    relation, limit = (
        finding.relation,
        sum(finding.sample.size.letters[x.name] for x in domain.letters),
    )
    symbols = _visible(domain, relation)
    roots = [*relation.nodes, *symbols]
    choices = [
        x
        for x in sizes.smallest(domain.letters, domain.rules, domain.seed)
        if sum(x.values()) < limit
    ]
    for size in [
        *domain.extents(choices[-3:] if domain.is_searched else choices),
        finding.sample.size,
    ]:
        if relation.clashes(size):
            continue
        sample = domain.settle(
            size, draws.draw_small(domain.inputs, size, domain.seed), effort=Effort.QUICK
        )
        run, usable = domain.evaluate(sample, roots)
        least = worst(relation, run, len(usable))
        failing = np.flatnonzero(
            usable & (least <= 0 if relation.sign in STRICT else least < -1e-9)
        )
        if len(failing):
            ugliness = sum(_ugliness(run.values[node], len(usable)) for node in roots)
            for row in failing[
                np.argsort((ugliness + 100 * ~sample.solid)[failing], kind="stable")[:2]
            ]:
                found = examine(domain, sample.take([row]), [relation], shown=symbols)[0][0]
                if found.truth in REFUTING:
                    return found
    found = examine(domain, finding.sample, [relation], shown=symbols)[0][0]
    return found if found.truth in REFUTING else finding


def _ugliness(array: Array, points: int) -> Array:
    """Small positive whole numbers are best; a zero shows little; fractions are hard to follow."""
    x = np.abs(np.nan_to_num(array))
    score = np.minimum(x, 20) + 1.5 * (x == 0) + 0.5 * (array.real < 0)
    score += 3 * (np.abs(x - np.rint(x)) > 1e-9) + 30 * (np.abs(20 * x - np.rint(20 * x)) > 1e-7)
    total: Array = score.reshape(len(score), -1).mean(axis=1) + np.zeros(points)
    return total


def _sizes(
    size: Extents, domain: Domain, relation: Relation, names: dict[str, str]
) -> tuple[tuple[str, int], ...]:
    used = sizes_in(domain.graph, [*relation.operands, *_visible(domain, relation)])
    used |= letters_in(domain.graph, [dim for x in relation.all_mismatches for dim in x.sizes])
    return tuple(
        (names.get(x.name, x.name), size.letters[x.name]) for x in domain.letters if x.name in used
    )


def of_shapes(
    domain: Domain, relation: Relation, mismatch: Mismatch, size: Extents, names: dict[str, str]
) -> Counterexample:
    first, second = (size.shape(shape) for shape in mismatch.shapes)
    return Counterexample(_sizes(size, domain, relation, names), shapes=(first, second))


def of_values(
    domain: Domain, finding: Finding, names: dict[str, str], turned: bool
) -> Counterexample:
    relation, run = finding.relation, finding.run
    left, right = (_at(run, node, finding.at) for node in relation.nodes[:2])
    digits = next((n for n in (4, 8, 16, 32) if _rows(left, n) != _rows(right, n)), _MOST_DIGITS)
    digits = (
        4
        if _rows(left, _MOST_DIGITS) == _rows(right, _MOST_DIGITS) and relation.sign in STRICT
        else digits
    )
    values = []
    for node in _visible(domain, relation):
        if node in run.values:
            values += _members(node, _at(run, node, finding.at), run.size, max(6, min(digits, 17)))
    indices = sorted(relation.left.indices | relation.right.indices, key=lambda node: node.param[1])
    at = tuple(
        (x.param[1], round(float(_at(run, x, finding.at)[0, 0]))) for x in indices if x.param[1]
    )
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
        return "undefined"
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
