"""Every record of the catalogue, on the operands that its own example gives it."""

import numpy as np
import pytest
from flint import arb

from mdx_checks.api import check_latex
from mdx_checks.core.numeric.balls import Balls
from mdx_checks.core.numeric.doubles import DOUBLES
from mdx_checks.core.operators.catalogue import RECORDS
from mdx_checks.model.diagnostics import MathError
from tests.evidence.graphs import POINTS, Example

# The derivatives that the checker refuses to take, by their lowest order.
REFUSED = {
    "singular adjugate": 1,
    "recurrence": 1,
    "term": 1,
    "upper incomplete gamma": 1,
    "lower incomplete gamma": 1,
    "slope of an eigenvalue": 1,
    "spectral projector": 1,
    "fractional matrix power": 1,
    "extreme eigenvalue": 2,
}


def name_of(record):
    return getattr(record, "name", None) or (*record.spellings, record.example)[0]


def smooth_positions(record):
    if hasattr(record, "tangents"):
        return [at for at, rule in enumerate(record.tangents) if rule]
    return list(range(record.arity))


every_record = pytest.mark.parametrize("record", RECORDS, ids=name_of)


@every_record
def test_its_example_holds_and_uses_it(record):
    assert check_latex(record.example, given=getattr(record, "given", ())).verdict == "holds"
    assert Example(record).uses


@every_record
def test_both_precisions_give_the_same_values_in_the_shape_of_its_rule(record):
    example = Example(record)
    results = [result for result, _ in example.uses]
    defined = 0
    for size, point in example.trials(results):
        quick = example.values(results, size, point, DOUBLES)
        with Balls(256).working() as balls:
            exact = [balls.doubles(x) for x in example.values(results, size, point, balls)]
        for result, doubles, reference in zip(results, quick, exact, strict=True):
            assert doubles.shape == reference.shape
            assert doubles.shape[-2:] == size.shape(result.shape)
            np.testing.assert_allclose(doubles, reference, rtol=1e-7, atol=1e-7, equal_nan=True)
            defined += np.isfinite(reference).sum()
    assert defined


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("record", list(filter(smooth_positions, RECORDS)), ids=name_of)
def test_its_derivatives_match_central_differences(record, order):
    """Each operand moves alone for the first derivative, and all together for the second."""
    example, positions = Example(record), smooth_positions(record)
    for moving in [[at] for at in positions] if order == 1 else [positions]:
        curves = slopes = [example.moved(*use, moving) for use in example.uses[:3]]
        try:
            for _ in range(order):
                slopes = [example.slope(slope) for slope in slopes]
        except MathError as error:
            refusal = error.diagnostic
            assert refusal.code == "unsupported"
            assert any(name in refusal.message for name in REFUSED)
            assert order >= REFUSED.get(name_of(record), 2)
            continue
        compared = sum(
            compare(example, curve, slope, order)
            for curve, slope in zip(curves, slopes, strict=True)
        )
        assert compared


def compare(example, curve, slope, order):
    """The differences use only values, at 400 bits and a step of 2⁻⁶⁰, and no tangent rule."""
    compared = 0
    for size, point in example.trials([curve, slope]):
        with Balls(400).working() as balls:
            step = arb(2) ** -60

            def at(steps, size=size, point=point, step=step):
                time = np.full((POINTS, 1, 1), arb(1) / 16 + steps * step, object)
                return example.values([curve, slope], size, point | {example.time: time}, balls)

            (before, _), (here, found), (after, _) = map(at, (-1, 0, 1))
            if order == 1:
                difference = (after - before) / (2 * step)
            else:
                difference = (after - 2 * here + before) / step**2
            expected = np.vectorize(lambda ball: complex(ball.mid()))(difference)
            known = np.vectorize(lambda ball: ball.is_finite())(difference)
            found = balls.doubles(found)
        found, expected, known = np.broadcast_arrays(found, expected, known)
        # A rule may be undefined where the function has a kink, but it may never be wrong.
        both = known & np.isfinite(found)
        np.testing.assert_allclose(found[both], expected[both], rtol=1e-12, atol=1e-20)
        compared += both.sum()
    return compared
