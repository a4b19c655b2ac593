"""A tick may not quietly shrink what the author declared. Where it would, name what to assume."""

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import combinations

import numpy as np

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import Dim
from mdx_checks.core.graph.node import Node, reachable, symbols_in
from mdx_checks.core.graph.program import Run
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.judging.confirm import CONFIRMING, examine
from mdx_checks.core.judging.evidence import Evidence
from mdx_checks.core.judging.trial import Trial
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.balls import Balls
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import NEGATE, STATED_DOMAIN, TIMES
from mdx_checks.core.operators.indexing import SUM
from mdx_checks.core.operators.matrix import DETERMINANT, INVERSE, MATMUL, TRANSPOSE
from mdx_checks.core.sampling import draws, size_choices
from mdx_checks.core.sampling.domain import Domain, Sample
from mdx_checks.core.sampling.equations import Effort
from mdx_checks.model.diagnostics import Diagnostic

# What an operand must be, as a hypothesis. An inverse or a quotient presupposes that it exists.
_HYPOTHESES = {"positive": "{} > 0", "nonnegative": "{} \\ge 0", "semidefinite": "{} \\succeq 0"}
_PRESUPPOSED = (None, "invertible", "nonzero")
# Doubles may have overflowed, so balls look at this many points of this many samples.
_POINTS, _SAMPLES, _BITS = 4, 4, 256
# Rounding lets a singular matrix pass for invertible now and then, but never as often as this.
_RARE = 0.05
# The ranges that are offered for a number, where no operand tells what is needed.
_RANGES: dict[str, Callable[[Array], Array]] = {
    "{} > 0": lambda x: x > 0,
    "{} < 0": lambda x: x < 0,
    "{} > 1": lambda x: x > 1,
    "-1 < {} < 1": lambda x: np.abs(x) < 1,
}


def _given(hypotheses: list[str]) -> str:
    return "`given: " + ", ".join(f"${x}$" for x in hypotheses) + "`"


def only_at_equal_sizes(trial: Trial, case: Evidence, names: dict[str, str]) -> Diagnostic | None:
    """For a step that held, but was defined only where two independent sizes are equal."""
    if not case.undefined:
        return None
    letters = [letter.name for letter in trial.domain.letters]
    pairs = [x for x in combinations(letters, 2) if _must_be_equal(trial, case, *x)]
    if not pairs:
        return None
    equations = [f"{names.get(a, a)} = {names.get(b, b)}" for a, b in pairs]
    message = "both sides are defined only where " + " and ".join(f"`{x}`" for x in equations)
    if any(name in names for pair in pairs for name in pair):
        # The author has no letters for these sizes, so the line must declare the shapes.
        message = "both sides are defined only where two of the inferred sizes are equal"
        same = names | {b: names.get(a, a) for a, b in pairs[::-1]}
        equations = list(_declarations(case.relation, same, {x for pair in pairs for x in pair}))
    hint = f"look for a misplaced transpose or inverse, or add {_given(equations)}"
    return Diagnostic("domain", message, None, (hint,))


def _declarations(relation: Relation, names: dict[str, str], letters: set[str]) -> Iterator[str]:
    for node in relation.operands:
        shape = node.known_shape
        if node.op is atoms.INPUT and node.param.name and letters & {*map(dims.as_letter, shape)}:
            sizes = " \\times ".join(dims.tex(dim, names) for dim in shape[: 2 - node.is_column])
            yield f"{node.param.name} \\in \\mathbb{{R}}^{{{sizes}}}"


def _must_be_equal(trial: Trial, case: Evidence, a: str, b: str) -> bool:
    def differ(sample: Sample) -> bool:
        return sample.size.letters[a] != sample.size.letters[b]

    held = [x for x in case.passed if x.rows.any()]
    unequal = [x.sample.take(np.flatnonzero(x.rows)) for x in held if differ(x.sample)]
    if sum(len(x.usable) for x in unequal) > _RARE * case.points:
        return False
    if not any(differ(x) and x.counted.any() for x in case.undefined):
        return False
    # The sizes that were tried are few, so try those next to some that worked.
    domain = trial.domain
    for passed in held[-2:]:
        known = {letter.name: passed.sample.size.letters[letter.name] for letter in domain.letters}
        for name, step in ((a, 1), (b, 1), (a, -1), (b, -1)):
            letters = known | {name: known[name] + step}
            if letters[name] > 0 and size_choices.allows(domain.rules, letters):
                sample = domain.sample(domain.extents([letters])[0], 0, Effort.QUICK)
                unequal += [sample.take(np.flatnonzero(sample.counted))] * differ(sample)
    return not any(_holds_somewhere(domain, case.relation, sample) for sample in unequal)


def _holds_somewhere(domain: Domain, relation: Relation, sample: Sample) -> bool:
    if not len(sample.usable) or relation.clashes(sample.size):
        return False
    run, usable = domain.evaluate(sample, relation.nodes)
    rows = np.flatnonzero(
        usable & _is_defined(run, relation.left) & _is_defined(run, relation.right)
    )
    found = examine(domain, sample.take(rows[:_POINTS]), [relation]) if len(rows) else []
    return any(seen.truth in CONFIRMING for (seen,) in found)


def _is_defined(run: Run, node: Node) -> Array:
    """For each point, or once for all if the node does not vary."""
    defined = run.backend.is_defined(run.values[node])
    return np.asarray(defined.reshape(len(defined), -1).all(axis=1))


def _origins(run: Run, root: Node, row: int) -> list[Node]:
    """The nodes that leave `root` undefined at this point, though their operands are defined."""

    def is_undefined(node: Node) -> bool:
        defined = _is_defined(run, node)
        return not defined[row % len(defined)]

    pending, origins = [root] * is_undefined(root), []
    for node in pending:
        # The body of an integral or a series has no value of its own.
        causes = [] if node.op.truncates else list(filter(is_undefined, node.args))
        origins += [node] * (not causes)
        pending += [x for x in dict.fromkeys(causes) if x not in pending]
    return origins


def narrower_on_the_right(
    trial: Trial,
    case: Evidence,
    undeclared: Collection[Node | None],
    presupposed: list[Node],
    written: Mapping[Node, Syntax],
) -> Diagnostic | None:
    """For a step that held, but whose right side is undefined in a region where its left is not.

    What rests on an `undeclared` symbol gets its condition inferred, and what stands in one of the
    `presupposed` definitions is assumed with it.
    """
    left, right = case.relation.written_sides
    exempt = set(reachable([left, *presupposed]))
    partial = {
        node
        for node in reachable([right])
        if (node.op.domain not in _PRESUPPOSED or node.param is STATED_DOMAIN)
        and node not in exempt
        and not any(symbol in undeclared for symbol in symbols_in(node))
    }
    # The trial itself has told a series that diverges from one that only settles slowly.
    finite = {node for node in partial if not node.op.truncates}
    found = _undefined_in_a_region(trial.domain, case, finite) if finite else []
    found += [node for node in partial if node is case.outrun]
    if not found:
        return None
    needs = []
    for node in found:
        operand = node.args[0]
        # A function's parameter goes by the name of what was passed for it.
        passed = written.get(operand.args[0]) if operand.op is atoms.NAMED else None
        if (syntax := passed or written.get(operand)) and node.op.domain in _HYPOTHESES:
            needs.append(_HYPOTHESES[node.op.domain].format(syntax.tex))
        else:
            needs += _range_for(trial.domain, case, node)
    what = next((written[node].tex for node in found if node in written), None)
    part = f"`{what}`" if what else "the right side"
    message = f"{part} is undefined in a part of the declared range where the left side is defined"
    hint = (
        f"add {_given(list(dict.fromkeys(needs)))}" if needs else "narrow the range with `given:`"
    )
    return Diagnostic("domain", message, None, (hint,))


def _range_for(domain: Domain, case: Evidence, node: Node) -> list[str]:
    """The usual range of one of its symbols in which it was most often defined."""
    samples = [*case.undefined, *(passed.sample for passed in case.passed)][: 3 * _SAMPLES]
    runs = [(domain.evaluate(x, case.relation.nodes)[0], x.counted) for x in samples]
    shares: dict[str, float] = {}
    for symbol in (x for x in symbols_in(node) if x.is_scalar and not x.complex):
        for form, is_inside in _RANGES.items():
            defined = np.concatenate(
                [
                    np.resize(_is_defined(run, node), len(rows))[
                        rows & is_inside(run.values[symbol].ravel())
                    ]
                    for run, rows in runs
                ]
            )
            if len(defined):
                shares[form.format(symbol.param.name)] = defined.mean()
    # Near the end of its range, a series may not have settled.
    return [max(shares, key=shares.__getitem__)] if shares and max(shares.values()) > 0.75 else []


def _undefined_in_a_region(domain: Domain, case: Evidence, partial: set[Node]) -> list[Node]:
    left, right = case.relation.written_sides
    found: set[Node] = set()
    looks = 0
    for sample in case.undefined:
        run, usable = domain.evaluate(sample, case.relation.nodes)
        one_sided = usable & sample.counted & _is_defined(run, left) & ~_is_defined(run, right)
        # The first point at which each of them fails.
        rows: dict[Node, int] = {}
        for row in np.flatnonzero(one_sided)[: draws.BATCH]:
            for node in partial.intersection(_origins(run, right, row)) - found:
                rows.setdefault(node, int(row))
        if rows:
            found |= _confirmed(domain, case.relation, sample.take(list(rows.values())), list(rows))
            looks += 1
        if found == partial or looks == _SAMPLES:
            break
    return sorted(found, key=lambda node: node.number)


def _confirmed(domain: Domain, relation: Relation, sample: Sample, nodes: list[Node]) -> set[Node]:
    """Those that fail on balls too, each at its own point, and not just at a zero or a pole."""
    left, right = relation.written_sides
    with Balls(_BITS).working() as balls:
        run, _ = domain.evaluate_exactly(sample, relation.nodes, balls)
        left_defined = np.resize(_is_defined(run, left), len(nodes))
        confirmed = set()
        for row, node in enumerate(nodes):
            if left_defined[row] and node in _origins(run, right, row):
                arrays = (run.values[x] for x in (node.args[0], node))
                values = (balls.doubles(x[row % len(x)]) for x in arrays)
                if _is_outside(node, *values):
                    confirmed.add(node)
        return confirmed


def _is_outside(node: Node, operand: Array, result: Array) -> bool:
    """Whether the points round this one fail too."""
    if operand.shape[-2:] in (result.shape[-2:], (1, 1)):
        operand, result = np.broadcast_arrays(operand, result)
        operand = operand[np.isnan(result)]
    if node.op.domain in ("positive", "nonnegative"):
        return bool((operand.real < 0).any())
    return node.op.domain != "domain" or bool((operand != np.rint(operand.real)).any())


def size_hypotheses(trial: Trial, case: Evidence, names: dict[str, str]) -> tuple[str, ...]:
    """For a step that is defined nowhere: a product that is inverted needs wide enough factors."""
    needs: dict[str, None] = {}
    for node in case.relation.operands:
        if node.op in (INVERSE, DETERMINANT):
            order = node.args[0].known_shape[0]
            for inner in _inner_sizes(node.args[0]):
                tried = [x.size for x in case.undefined]
                short = sum(size(inner) < size(order) for size in tried)
                if short and short >= sum(map(trial.domain.is_above_one, tried)):
                    needs[f"{dims.tex(inner, names)} \\ge {dims.tex(order, names)}"] = None
    if not needs:
        return ()
    return (f"a product here is singular at the sizes tried: it needs {_given(list(needs))}",)


def _inner_sizes(node: Node) -> Iterator[Dim]:
    if node.op is MATMUL:
        yield node.args[0].known_shape[1]
    if node.op in (MATMUL, TRANSPOSE, NEGATE, TIMES, atoms.NAMED):
        for operand in node.args:
            if not operand.is_scalar and (
                node.op is not TIMES or any(x.is_scalar for x in node.args)
            ):
                yield from _inner_sizes(operand)


def only_where_empty(trial: Trial, case: Evidence) -> Diagnostic | None:
    """A sum whose terms are never defined still has a value where no index meets its condition."""
    relation = case.relation
    if relation.truncated or any(side.op is not SUM for side in relation.nodes[:2]):
        return None
    if relation.left.graph.exhibits:
        return None  # An outcome may be impossible, and a mean may well be zero.
    for sample, rows, _ in (x for x in case.passed if x.rows.any()):
        run = trial.domain.evaluate(sample.take(rows.nonzero()[0]), relation.nodes)[0]
        if run.values[relation.left].any():
            return None
    message = "both sides are defined only where their sums have no terms"
    hint = "give each sum its index and its limits"
    return Diagnostic("undefined-everywhere", message, None, (hint,))
