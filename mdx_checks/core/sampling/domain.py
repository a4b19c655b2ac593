"""The sizes and points at which some formulas are to be tried: those that meet the hypotheses."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, Dim
from mdx_checks.core.graph.node import Graph, Node, Optimum, reachable
from mdx_checks.core.graph.program import Extents, Point, Program, Run
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.balls import Balls
from mdx_checks.core.numeric.doubles import DOUBLES
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.elementwise import FLOOR
from mdx_checks.core.operators.integers import REMAINDER
from mdx_checks.core.sampling import draws, size_choices
from mdx_checks.core.sampling.equations import Effort, Solver, is_smooth, residuals_of
from mdx_checks.core.sampling.measure import Truth, decide, is_met, is_noise
from mdx_checks.core.sampling.optimising.optima import Optimiser
from mdx_checks.core.sampling.structures import Assumptions, SizeRule
from mdx_checks.core.sampling.whole_grid import Space, meeting
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError

# A formula of scalars has one choice of sizes, so it gets as many points as six would give.
_SCALAR_BATCHES = 6
# As a share of the points.
_MOST = 0.75


class Sample(NamedTuple):
    """Points at one choice of sizes. Any `usable` one can refute; a tick needs `counted` ones."""

    size: Extents
    point: Point
    usable: Array
    counted: Array
    free: Array | None = None
    # Whether 0.1 stands for one tenth, and not for the double nearest to it.
    decimal: bool = False

    def take(self, rows: Array | Sequence[int]) -> "Sample":
        free = None if self.free is None else self.free[rows]
        return Sample(
            self.size,
            draws.take(self.point, rows),
            self.usable[rows],
            self.counted[rows],
            free,
            self.decimal,
        )


def closure(graph: Graph, roots: Iterable[Node]) -> list[Node]:
    """All that the roots rest on, through recipes and objectives."""
    nodes = reachable(roots, graph.recipes)
    found = [node for node in nodes if node in graph.optima]
    for variable in found:
        inner = reachable(graph.optima[variable].nodes, graph.recipes)
        found += [node for node in inner if node in graph.optima and node not in found]
        nodes = inner + nodes
    return list(dict.fromkeys(nodes))


def _dims_in(graph: Graph, nodes: Iterable[Node]) -> set[Dim]:
    written = {
        dim for node in nodes for dim in ((node.param,) if node.op is atoms.SIZE else node.shape)
    }
    return {graph.sizes.resolve(dim) for dim in written}


def letters_in(graph: Graph, found: Iterable[Dim]) -> set[str]:
    letters, pending = (
        set(),
        [name for dim in found for name in dims.letters(graph.sizes.resolve(dim))],
    )
    for name in pending:
        if name in graph.sizes.greatest:
            inner = (graph.sizes.resolve(dim) for dim in graph.sizes.greatest[name])
            pending += [x for dim in inner for x in dims.letters(dim) if x not in pending]
        else:
            letters.add(name)
    return letters


def sizes_in(graph: Graph, nodes: Iterable[Node]) -> set[str]:
    return letters_in(graph, _dims_in(graph, nodes))


def connected(
    graph: Graph, roots: list[Node], relations: list[Relation], by_sizes: bool = True
) -> list[Relation]:
    """The relations that share a symbol or a size with the roots, directly or through others."""

    def marks(nodes: Iterable[Node]) -> set[object]:
        found = closure(graph, nodes)
        return {
            *(node for node in found if node.op is atoms.INPUT),
            *(sizes_in(graph, found) if by_sizes else ()),
        }

    if not relations:
        return []
    known, waiting = marks(roots), {relation: marks(relation.nodes) for relation in relations}
    while joining := [relation for relation, own in waiting.items() if own & known]:
        known.update(*(waiting.pop(relation) for relation in joining))
    return [relation for relation in relations if relation not in waiting]


def _starts(turn: int) -> list[int]:
    return [*draws.STARTS[0], *draws.STARTS[1 + turn % 3]]


def _has_no_inputs(graph: Graph, relation: Relation) -> bool:
    return all(node.op is not atoms.INPUT for node in closure(graph, relation.nodes))


def _varies_smoothly(graph: Graph, nodes: Iterable[Node]) -> bool:
    """Whether some input reaches one of them other than through a rounding or a test."""
    found = list(nodes)
    for node in found:
        operands = [graph.recipes[node]] if node in graph.recipes else node.args
        if node.op is atoms.INPUT and not operands and not node.param.choices:
            return True
        if node.op is REMAINDER or not node.op.jumps:
            found += [x for x in operands if x not in found]
    return False


class Domain:
    def __init__(
        self,
        assumptions: Assumptions,
        relations: list[Relation],
        roots: list[Node],
        seed: int,
        budget: limits.Budget,
        rules: Sequence[SizeRule] = (),
        compared: Iterable[Dim] = (),
    ) -> None:
        graph = self.graph = assumptions.graph
        self.assumptions, self.relations = assumptions, relations
        self.seed, self.budget = seed, budget
        self.required = [node for relation in relations for node in relation.nodes]
        self.nodes = closure(graph, self.required + roots)
        open_ones = [relation for relation in relations if relation not in assumptions.built]
        self.solver = self._solver(open_ones)
        solved = self.solver is not None and self.solver.system is not None
        self.screened = [
            relation
            for relation in (relations if solved else open_ones)
            if not (
                solved
                and relation.sign == "="
                and (relation in assumptions.built or relation in self._solved)
            )
        ]
        self.optimisers = [Optimiser(graph, x, budget) for x in self._optima()]
        inputs = [
            node for node in self.nodes if node.op is atoms.INPUT and node not in graph.recipes
        ]
        found = {*inputs, *(self.solver.inputs if self.solver else ())}
        self.inputs = sorted(found, key=lambda node: node.number)
        self.is_searched = solved or bool(self.optimisers)
        self._settle_sizes(rules, compared)
        scalars = all(node.is_scalar for node in self.inputs) and not self.letters
        self.batch = 1 if not self.inputs else draws.BATCH * (_SCALAR_BATCHES if scalars else 1)
        self._starts_only = self.is_searched and not (scalars and not self.optimisers)
        if self.is_searched:
            self.batch = draws.BATCH * (1 if self._starts_only else 2)
        self._programs: dict[tuple[Node, ...], Program] = {}

    def _solver(self, relations: list[Relation]) -> Solver | None:
        """Bounds and inequalities that mostly hold by construction are only screened."""
        self._solved = [r for r in relations if is_smooth(r) and r not in self.assumptions.bounds]
        optima = self.graph.optima.keys()
        for relation in list(self._solved) if optima else ():
            if optima & reachable(relation.nodes):
                if relation.sign == "=":
                    raise MathError(
                        "unsupported",
                        "an equation on an `argmin` is not solved",
                        relation.place.span,
                    )
                self._solved.remove(relation)
        if not self._solved:
            return None
        key = tuple(self._solved)
        if key not in self.assumptions.solvers:
            exact, hinges = (
                [x for part in parts for x in part]
                for parts in zip(*map(residuals_of, key), strict=True)
            )
            self.assumptions.solvers[key] = Solver(self.graph, exact, hinges, self.budget)
        solver: Solver = self.assumptions.solvers[key]
        return solver

    def _optima(self) -> list[Optimum]:
        """An optimum that another's objective uses comes first."""
        optima = self.graph.optima
        return list(dict.fromkeys(optima[node] for node in optima if node in self.nodes))

    def _settle_sizes(self, extra: Sequence[SizeRule], compared: Iterable[Dim]) -> None:
        graph = self.graph
        resolve = graph.sizes.resolve
        names = letters_in(graph, [*_dims_in(graph, self.nodes), *compared])
        waiting = [SizeRule(sign, resolve(dim)) for sign, dim in (*self.assumptions.rules, *extra)]
        self.rules = []
        while joining := [
            rule
            for rule in waiting
            if not dims.letters(rule.dim) or names.intersection(dims.letters(rule.dim))
        ]:
            names.update(name for rule in joining for name in dims.letters(rule.dim))
            self.rules += joining
            waiting = [rule for rule in waiting if rule not in joining]
        lengths = {resolve(dim) for shape in {node.shape for node in self.nodes} for dim in shape}
        derived = graph.sizes.greatest.keys()
        self.rules += [
            SizeRule("≥", dims.minus(dim, ONE))
            for dim in lengths
            if any(c < 0 for _, c in dim) and not derived & dims.letters(dim)
        ]
        self.rules = [rule for rule in self.rules if not derived & dims.letters(rule.dim)]
        axes = {name for dim in lengths for name in dims.letters(dim)}
        axes |= letters_in(graph, [dims.letter(name) for name in axes & derived])
        self.letters = [
            size_choices.Letter(name, name in axes, name in self.assumptions.signed)
            for name in sorted(names - derived)
        ]

    def extents(self, choices: Iterable[dict[str, int]]) -> list[Extents]:
        return [Extents(self.graph, choice) for choice in choices]

    def sizes(self) -> list[Extents]:
        usual = size_choices.choose(self.letters, self.rules, self.seed)
        if of_sizes := [x for x in self.screened if _has_no_inputs(self.graph, x)]:
            counts = [letter for letter in self.letters if not letter.axis]
            space = Space(counts, self.rules, of_sizes, self.seed, self.budget)
            usual = meeting(self.graph, space, usual)
        shapes = map(self.graph.sizes.shape, {node.shape for node in self.nodes})
        tall = size_choices.tall(self.letters, self.rules, shapes) if len(self.letters) > 1 else []
        return self.extents([*usual, *(choice for choice in tall if choice not in usual)])

    def is_above_one(self, size: Extents) -> bool:
        """Whether no array is squeezed to size 1, where too much is true."""
        return all(size.letters[letter.name] > 1 for letter in self.letters if letter.axis)

    def program(self, roots: Sequence[Node]) -> Program:
        key = tuple(roots)
        if key not in self._programs:
            self._programs[key] = Program(self.graph, [*self.required, *roots])
        return self._programs[key]

    def draw(self, size: Extents, turn: int) -> Point:
        stream = 1000 * self.seed + 2 * (turn % 2 if turn < draws.FRESH else turn)
        point = draws.draw(self.inputs, size, stream, self.batch)
        return draws.take(point, _starts(turn)) if self._starts_only else point

    def settle(
        self,
        size: Extents,
        start: Point,
        turn: int | None = 0,
        effort: Effort = Effort.THOROUGH,
        keep_small: bool = False,
    ) -> Sample:
        """Move drawn points onto the hypotheses. With no `turn`, by the shortest way."""
        points = len(next(iter(start.values()))) if start else 1
        sample = Sample(size, start, np.ones(points, bool), np.ones(points, bool))
        if self.solver:
            solved = Sample(size, *self.solver.solve(size, start, turn, effort, keep_small))
            sample = (solved.usable.mean() < _MOST and self._already_met(sample)) or solved
        for optimiser in self.optimisers:
            matters = None if turn is None else partial(self._meets_hypotheses, sample)
            point, found = optimiser.minimise(size, sample.point, self.seed + (turn or 0), matters)
            sample = sample._replace(point=sample.point | point, usable=sample.usable & found)
        return sample

    def _already_met(self, drawn: Sample) -> Sample | None:
        """Where other hypotheses imply the equations, a solver would follow rounding errors."""
        if any(relation.sign != "=" or relation.truncated for relation in self._solved):
            return None
        run, met = self.evaluate(drawn, [])[0], drawn.usable
        for relation in self._solved:
            met = met & is_noise(relation, run, len(met))
        return drawn._replace(usable=met, counted=met) if met.mean() >= _MOST else None

    def _meets_hypotheses(self, sample: Sample) -> Array:
        return self.evaluate(sample, [])[1]

    def sample(self, size: Extents, turn: int, effort: Effort) -> Sample:
        """Drawn and settled. Trials under the same hypotheses share the solving."""
        key = (
            *self.relations,
            *self.inputs,
            *((x.name, size.letters[x.name]) for x in self.letters),
            turn,
        )
        if not self.is_searched:
            return self.settle(size, self.draw(size, turn))
        if key not in self.assumptions.samples:
            self.assumptions.samples[key] = self.settle(size, self.draw(size, turn), turn, effort)
        sample: Sample = self.assumptions.samples[key]
        # An awkward start may need no moving, and is then as little evidence as when it is drawn.
        is_generic = (
            draws.GENERIC[_starts(turn)] if self._starts_only else draws.generic(self.batch)
        )
        counted = sample.counted & is_generic
        return sample._replace(size=size, counted=counted if counted.any() else sample.counted)

    def met_only_by_luck(self) -> Relation | None:
        """A hypothesis such as `x / π ∈ ℤ`, which is neither built nor solved, and seldom holds."""
        for relation in self.screened:
            sides = relation.nodes[:2]
            is_exact = relation.sign == "=" and any(x.op in (FLOOR, REMAINDER) for x in sides)
            if is_exact and _varies_smoothly(self.graph, sides):
                return relation
        return None

    def evaluate(self, sample: Sample, roots: Sequence[Node]) -> tuple[Run, Array]:
        """In doubles. Also returns which points meet the hypotheses."""
        run = self.program(roots).run(DOUBLES, sample.size, sample.point, self.budget)
        usable = sample.usable
        for relation in self.screened:
            is_kept = relation in self.assumptions.bounds
            usable = usable & is_met(relation, run, len(usable), is_kept)
        return run, usable

    def evaluate_exactly(
        self, sample: Sample, roots: Sequence[Node], balls: Balls
    ) -> tuple[Run, list[int]]:
        """On balls. Also returns, for each point, the least `Truth` of any hypothesis."""
        points = len(sample.usable)
        lift = balls.lift_decimals if sample.decimal else balls.lift
        exact = {node: lift(array) for node, array in sample.point.items()}
        if self.is_searched:
            polished = [
                self._polish(sample.take([row]), draws.take(exact, [row]), balls)
                for row in range(points)
            ]
            exact = {node: np.concatenate([point[node] for point in polished]) for node in exact}
        run = self.program(roots).run(balls, sample.size, exact, self.budget)
        met = np.full(points, Truth.TRUE.value)
        for relation in self.relations:
            if self.is_searched or relation not in self.assumptions.built:
                met = np.minimum(met, decide(relation, run, points).reshape(points, -1).min(axis=1))
        return run, met.tolist()

    def _polish(self, sample: Sample, exact: Point, balls: Balls) -> Point:
        # An equation with an integral in it is solved only as well as that is known.
        blur = balls.bits - 42 if any(x.truncated for x in self.relations) else 48
        if self.solver and self.solver.exact and sample.free is not None:
            exact = self.solver.exact.polish(
                sample.size, sample.point, exact, sample.free[0], balls, blur
            )
        for optimiser in self.optimisers:
            blur += 16
            exact = optimiser.polish(sample.size, sample.point, exact, balls, blur)
        return exact
