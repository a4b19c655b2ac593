"""Thousands of choices of whole numbers in one run, to find the few that are worth a trial."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.node import Graph, Node, reachable
from mdx_checks.core.graph.program import Extents, Point, Program, Run
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.doubles import DOUBLES
from mdx_checks.core.operators import atoms
from mdx_checks.core.sampling import draws
from mdx_checks.core.sampling.measure import is_met
from mdx_checks.core.sampling.size_choices import Letter, allows, allows_each
from mdx_checks.core.sampling.structures import SizeRule
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError

# How many choices are run, and the largest number among them. Sums make a run dear, and then the
# next pair is tried.
_EFFORTS = ((32_768, 2000), (6000, 2000), (720, 360), (300, 100), (150, 24), (60, 9))
_WORK = limits.WORK // 40
# Rules are cheap to test, so this many times more choices are drawn to meet them.
_SPARE = 8
_CHOSEN = 24


class Space(NamedTuple):
    """The letters that vary, and what they must meet."""

    letters: Sequence[Letter]
    rules: Sequence[SizeRule]
    hypotheses: Sequence[Relation]
    seed: int
    budget: limits.Budget
    named_numbers: Sequence[float] = ()

    @property
    def names(self) -> list[str]:
        return [letter.name for letter in self.letters]


class Grid(NamedTuple):
    """Choices from the smallest up, the values at each, and which of them meet the hypotheses."""

    names: list[str]
    choices: Array
    run: Run
    usable: Array

    def letters(self, row: int) -> dict[str, int]:
        sizes = self.run.size
        fixed = {name: n for name, n in sizes.letters.items() if name not in sizes.sizes.greatest}
        return fixed | dict(zip(self.names, map(int, self.choices[row]), strict=True))


def _choices(letters: Sequence[Letter], count: int, top: int, seed: int) -> Array:
    """All the small ones, and random ones at several scales."""
    side = max(min(round((0.8 * count) ** (1 / len(letters))), top), 1)
    side = side if side ** len(letters) <= 2 * count else side - 1
    signed = np.array([letter.signed for letter in letters])
    box = np.indices((side,) * len(letters)).reshape(len(letters), -1).T
    generator = np.random.default_rng(seed % 2**64)
    tops = generator.choice([min(x, top) for x in (4, 8, 16, 40, 150)], (count // 5, 1))
    scattered = generator.integers(np.where(signed, -tops, 1), tops + 1)
    return np.concatenate([box + np.where(signed, -(side // 2), 1), scattered])


def _along_each(space: Space, top: int) -> Array:
    """Each letter in turn runs up to the named numbers, while the others stay small."""
    values = draws.wholes_up_to(space.named_numbers, top)[:, None]
    count = len(space.letters)
    small = np.random.default_rng(space.seed % 2**64).integers(1, 3, (len(values), count))
    lines = [
        np.where(np.arange(count) == k, sign * (values + 1), small)
        for k, letter in enumerate(space.letters)
        for sign in (1, -1)[: 1 + letter.signed]
    ]
    return np.concatenate(lines).astype(int)


def _with(size: Extents, names: list[str], choices: Array) -> dict[str, Any]:
    return size.letters | dict(zip(names, choices.T, strict=True))


def _allowed(space: Space, size: Extents, count: int, top: int) -> Array:
    """From the smallest up."""
    spare = _SPARE if any(rule.sign == "=" for rule in space.rules) else 1
    choices = _choices(space.letters, count * spare, top, space.seed)
    kept = _in_order(space, size, choices)[:count]
    if space.named_numbers:
        return _in_order(space, size, np.concatenate([kept, _along_each(space, top)]))
    return kept


def _in_order(space: Space, size: Extents, choices: Array) -> Array:
    """Those that the rules allow, each once."""
    allowed = allows_each(space.rules, _with(size, space.names, choices))
    choices = choices[np.broadcast_to(allowed, len(choices))]
    weights = (2 * np.abs(choices) + 3 * (choices < 1)).sum(axis=1)
    order = np.lexsort((*choices.T, weights))
    is_new = np.diff(choices[order], axis=0, prepend=np.inf).any(axis=1)
    kept: Array = choices[order][is_new]
    return kept


def screened(
    space: Space, size: Extents, point: Point, roots: Sequence[Node], dense: bool = False
) -> Grid | None:
    """The other sizes stay as in `size`, and the points are used in turn."""
    roots = [*roots, *(node for relation in space.hypotheses for node in relation.nodes)]
    graph, nodes = roots[0].graph, reachable(roots, roots[0].graph.recipes)
    written = {x: graph.sizes.resolve(x.param) for x in nodes if x.op is atoms.SIZE}
    moving = {x: dim for x, dim in written.items() if set(space.names) & set(dims.letters(dim))}
    if any(name not in size.letters for dim in moving.values() for name in dims.letters(dim)):
        return None
    if any(x.op is atoms.INPUT and x not in point and x not in graph.recipes for x in nodes):
        return None
    program = Program(graph, roots, given=moving)
    for count, top in _EFFORTS[2 if program.axes else 0 if dense else 1 :]:
        choices = _allowed(space, size, count, top)
        if not len(choices):
            return None
        values, share = _with(size, space.names, choices), limits.Budget(_WORK)
        inputs = {node: x[np.arange(len(choices)) % len(x)] for node, x in point.items()}
        for node, dim in moving.items():
            inputs[node] = np.reshape(dims.evaluate(dim, values), (-1, 1, 1)).astype(float)
        try:
            run = program.run(DOUBLES, size, inputs, share)
        except MathError:
            continue
        space.budget.spend(_WORK - share.left)
        met = [is_met(relation, run, len(choices)) for relation in space.hypotheses]
        return Grid(space.names, choices, run, np.all([choices[:, 0] < np.inf, *met], axis=0))
    return None


def meeting(graph: Graph, space: Space, usual: list[dict[str, int]]) -> list[dict[str, int]]:
    """Choices that meet hypotheses such as `gcd(a, m) = 1`, which the `usual` ones seldom do."""
    grid = screened(space, Extents(graph, usual[-1]), {}, ()) if space.letters and usual else None
    if grid is None or not grid.usable.any():
        return usual
    rows = np.flatnonzero(grid.usable)
    # The smallest, and others of the first few hundred.
    spaced = np.unique(np.geomspace(1, min(len(rows), 10 * _CHOSEN), _CHOSEN).astype(int)) - 1
    found = []
    for turn, row in enumerate(rows[spaced]):
        own = {name: grid.letters(row)[name] for name in space.names}
        mixed = usual[turn * len(usual) // len(spaced)] | own
        found.append(mixed if allows(space.rules, mixed) else usual[-1] | own)
    return found
