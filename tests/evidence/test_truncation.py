"""The operators that leave a remainder: their records, and that the remainder covers the truth."""

import numpy as np
import pytest
from flint import arb

from mdx_checks.api import check_latex
from mdx_checks.core.analysis import bound, integrals, series, tending
from mdx_checks.core.graph.node import Operator
from mdx_checks.core.graph.program import Extents, Program
from mdx_checks.core.numeric.balls import Balls
from mdx_checks.core.numeric.doubles import DOUBLES
from mdx_checks.core.operators.arithmetic import shift
from mdx_checks.core.operators.catalogue import RECORDS as CATALOGUED
from mdx_checks.core.operators.elementwise import POWER
from mdx_checks.core.reading.readings import readings_of
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError
from tests.evidence.graphs import POINTS, Example
from tests.evidence.sources import problem_of

RECORDS = list(
    dict.fromkeys(
        record
        for module in (bound, integrals, series, tending)
        for record in vars(module).values()
        if isinstance(record, Operator) and record not in CATALOGUED
    )
)
# An antiderivative has no value of its own to take differences of.
SMOOTH = [x for x in RECORDS if any(x.tangents) and x is not integrals.PRIMITIVE]


def name_of(record):
    return record.name


@pytest.mark.parametrize("record", RECORDS, ids=name_of)
def test_its_example_holds_and_both_precisions_agree(record):
    assert check_latex(record.example).verdict == "holds"
    example = Example(record)
    results = [result for result, _ in example.uses]
    assert results
    for size, point in example.trials(results):
        quick = example.values(results, size, point, DOUBLES)
        with Balls(256).working() as balls:
            exact = [x.astype(complex) for x in example.values(results, size, point, balls)]
        for result, doubles, reference in zip(results, quick, exact, strict=True):
            assert doubles.shape[-2:] == reference.shape[-2:] == size.shape(result.shape)
            doubles, reference = np.broadcast_arrays(doubles, reference)
            # Doubles may give up, as they do on every limit, but may not be wrong.
            known = ~np.isnan(doubles)
            np.testing.assert_allclose(doubles[known], reference[known], rtol=1e-8, atol=1e-12)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("record", SMOOTH, ids=name_of)
def test_its_derivatives_match_central_differences(record, order):
    example = Example(record)
    positions = [at for at, rule in enumerate(record.tangents) if rule]
    for moving in [[at] for at in positions] if order == 1 else [positions]:
        result, operands = example.uses[0]
        curve = slope = example.moved(result, operands, moving)
        if record is series.INFINITE_PRODUCT:
            # Its factors must still tend to 1, so they are raised to a power.
            curve = slope = record(*operands[:2], POWER(operands[2], shift(example.time, 1)))
        for _ in range(order):
            slope = example.slope(slope)
        size, point = next(example.trials([curve, slope]))
        with Balls(768).working() as balls:
            step = arb(2) ** -20
            times = [np.full((POINTS, 1, 1), arb(1) / 16 + k * step, object) for k in (-1, 0, 1)]
            (before, _), (here, found), (after, _) = (
                example.values([curve, slope], size, point | {example.time: x}, balls)
                for x in times
            )
            change = (after - before) / 2 if order == 1 else (after - 2 * here + before) / step
            expected, found = (change / step).astype(complex), found.astype(complex)
        found, expected = np.broadcast_arrays(found, expected)
        known = np.isfinite(expected)
        assert known.sum() > POINTS / 2
        np.testing.assert_allclose(found[known], expected[known], rtol=1e-8, atol=1e-9)


@pytest.mark.parametrize(
    ("tex", "is_proven"),
    [
        (r"\int_0^1 e^x \sin x \, dx = \frac{e (\sin 1 - \cos 1) + 1}{2}", True),
        (r"\int_1^2 \ln x \, dx = 2 \ln 2 - 1", True),
        (r"\int_0^1 \ln x \, dx = -1", False),
        (r"\int_{-1}^2 |x| \, dx = \frac52", False),
        (r"\int_{-\infty}^\infty e^{-10^6 (x - 1000)^2} dx = \frac{\sqrt\pi}{1000}", False),
        (r"\int_0^\infty x^{-0.99} e^{-x} dx = \Gamma(0.01)", False),
        (r"\int_e^\infty \frac{dx}{x \ln^2 x} = 1", False),
        (r"\int_0^\infty \sin(x^2) \, dx = \sqrt{\pi / 8}", False),
        (r"\int_0^1 \int_y^1 e^{x^2} dx \, dy = \frac{e - 1}{2}", False),
        (r"\sum_{k=0}^\infty 0.9999^k = 10^4", False),
        (r"\sum_{k=1}^\infty \frac{\sin^2 k}{k^2} = \frac{\pi - 1}{2}", False),
        (r"\prod_{k=1}^\infty \frac{4k^2}{4k^2 - 1} = \frac{\pi}{2}", False),
        (r"\lim_{x \to 0} \frac{x - \sin x}{x^3} = \frac16", False),
        (r"\lim_{n \to \infty} \sum_{k=1}^n \frac{1}{n + k} = \ln 2", False),
    ],
)
@pytest.mark.parametrize("bits", [256, 768])
def test_the_ball_holds_the_truth_and_the_mark_says_on_what_that_rests(tex, is_proven, bits):
    plan = readings_of(problem_of(tex))[0].plan
    left, right = plan.claims[0].relations[0].nodes[:2]
    with Balls(bits).working() as balls, np.errstate(all="ignore"):
        program = Program(plan.graph, [left, right])
        values = program.run(balls, Extents(plan.graph, {}), {}, limits.Budget()).values
        found, truth = values[left].item(), values[right].item()
        assert found.overlaps(truth)
        assert found.rad() < 1e-10 * abs(truth)
    assert ("estimate" in [note.kind for note in check_latex(tex).notes]) != is_proven


def test_the_mark_says_when_a_series_holds_only_where_it_converges():
    def kinds(*given):
        notes = check_latex(r"\sum_{k=0}^\infty r^k = \frac{1}{1 - r}", given=given).notes
        return {note.kind for note in notes}

    assert kinds() - kinds("0 < r < 0.9") == {"converges"}


def test_a_rounded_decimal_is_offered_the_approximation_sign():
    step = check_latex(r"\sqrt{2} = 1.414").steps[0]
    assert (step.verdict, step.diagnostic.hints[0]) == ("refuted", r"it holds with `\approx`")


def test_a_wrong_remainder_is_explained_without_sides_that_nobody_wrote():
    step = check_latex(r"\sin(a h) = a h + O(h^4)", given=[r"h \to 0"]).steps[0]
    assert "outgrows every multiple of `h^{4}`" in step.diagnostic.message
    assert [value.name for value in step.counterexample.values] == ["a"]
    assert step.counterexample.left is None


def test_work_is_counted_inside_nested_integrals():
    tex = r"\int_0^1 " * 5 + r"e^{v w x y z} \, dv \, dw \, dx \, dy \, dz > 0"
    plan = readings_of(problem_of(tex))[0].plan
    program = Program(plan.graph, plan.claims[0].relations[0].nodes[:2])
    with Balls(256).working() as balls, pytest.raises(MathError, match="past the limit"):
        program.run(balls, Extents(plan.graph, {}), {}, limits.Budget(10**7))
