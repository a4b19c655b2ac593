"""The tables of a counterexample, such as the outcomes of a law with their probabilities."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from mdx_checks.core.graph.node import Exhibit, Node
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.judging.confirm import Observation
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.atoms import INPUT
from mdx_checks.core.sampling.domain import Domain, closure, sizes_in
from mdx_checks.model.problem import Table, Value

_MOST_ROWS = 64
# A number is written as a fraction if its denominator is no larger.
_DENOMINATOR = 1000


def exhibits_of(domain: Domain, relation: Relation) -> list[Exhibit]:
    graph = domain.graph
    if graph.exhibits is None:
        return []
    inputs, letters = {*domain.inputs, *graph.recipes}, {x.name for x in domain.letters}

    def is_drawn(exhibit: Exhibit) -> bool:
        nodes = closure(graph, exhibit.columns)
        has_inputs = inputs.issuperset(x for x in nodes if x.op is INPUT)
        return has_inputs and sizes_in(graph, nodes) <= letters

    return list(filter(is_drawn, graph.exhibits(set(closure(graph, relation.nodes)))))


def tables_of(domain: Domain, seen: Observation) -> Iterator[Table]:
    for exhibit in exhibits_of(domain, seen.relation):
        # Naming them together gives each index that they have an axis of its own.
        together = Relation("=", exhibit.columns[0], exhibit.columns[-1], seen.relation.place)
        run = domain.evaluate(seen.sample, [*exhibit.columns, *together.nodes])[0]
        arrays = [run.values[column][0] for column in exhibit.columns]
        shape = np.broadcast_shapes(*(array.shape[:-2] for array in arrays))
        indices = sorted(
            frozenset().union(*(x.indices for x in exhibit.columns)), key=lambda x: x.number
        )
        failing = {run.axes[x] + 2: _position(seen, x) for x in indices if x in _free(seen)}
        rows, marked = list[tuple[Value, ...]](), None
        # The first column varies slowest.
        for at in (cell[::-1] for cell in np.ndindex(*shape[::-1])):
            cells = [np.broadcast_to(x, shape + x.shape[-2:])[at] for x in arrays]
            if exhibit.about or cells[-1].item() > 0:
                if failing and marked is None and all(at[axis] == k for axis, k in failing.items()):
                    marked = len(rows)
                rows.append(tuple(map(_written, cells)))
        yield Table(
            exhibit.headings,
            tuple(rows[:_MOST_ROWS]),
            exhibit.about,
            marked,
            max(len(rows) - _MOST_ROWS, 0),
        )


def _free(seen: Observation) -> frozenset[Node]:
    return seen.relation.left.indices | seen.relation.right.indices


def _position(seen: Observation, index: Node) -> int:
    return seen.at[seen.run.axes[index] + 2]


def _written(matrix: Array) -> Value:
    return Value("", tuple(tuple(_number(float(x)) for x in row) for row in matrix.real))


def _number(x: float) -> str:
    if not np.isfinite(x):
        return "undefined"
    near = Fraction(x).limit_denominator(_DENOMINATOR)
    if abs(x - near) < 1e-12 * max(1, abs(x)) and (near or abs(x) < 1e-14):
        return str(near) if 100 % near.denominator else f"{float(near):.12g}"
    return f"{x:.6g}".replace("e+", "e").replace("e0", "e").replace("e-0", "e-")
