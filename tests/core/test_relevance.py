"""A block gets only those of its section's hypotheses that bear on it."""

import pytest

from mdx_checks.core.reading.relevance import bearing_on
from mdx_checks.model.problem import Formula

MATRICES = [r"A \in \mathbb{R}^{m \times n}", r"B \in \mathbb{R}^{n \times n}"]
VECTOR = r"x \in \mathbb{R}^n"


@pytest.mark.parametrize(
    ("givens", "tex", "kept"),
    [
        ([*MATRICES, "dB = 0", "B = B^T"], "(A^T)^T = A", [0]),
        ([*MATRICES, "dB = 0", "B = B^T"], "d B^T = 0", [1, 2, 3]),
        ([r"A_1 \in \mathbb{R}^n", r"A_2 \in \mathbb{R}^n"], "A_2 + A_2 = 2 A_2", [1]),
        ([r"A_1 \in \mathbb{R}^n", r"A_2 \in \mathbb{R}^n"], r"\sum_i A_i = 0", [0, 1]),
        ([*MATRICES, "a_{ij} > 0"], r"A \ne 0", [0, 2]),
        ([VECTOR, r"\hat{x} := 2 x", "f := x^T x"], r"x^T x \ge 0", [0]),
        ([VECTOR, r"\hat{x} := 2 x", "f := x^T x"], r"\hat{x} = x + x", [0, 1]),
        # A constraint reaches through definitions, and on to sizes.
        ([VECTOR, "J := x^T x", r"\nabla J = 0"], "x = 0", [0, 1, 2]),
        ([MATRICES[0], r"\operatorname{rank} A = n"], r"m \ge n", [0, 1]),
        ([r"C \in \mathbb{R}^{(m - n) \times 2}"], "m > n", [0]),
        # What makes a letter whole, complex, a vector, or no longer new.
        (MATRICES, "(-1)^{2n} = 1", [0]),
        ([VECTOR, r"z \in \mathbb{C}"], "i^2 = -1", [1]),
        (["f := y^T y"], "y + y = 2y", [0]),
        (["loss := t^2"], r"\mathrm{loss} \ge 0", [0]),
        ([r"\operatorname{tr} B = 0"], r"\operatorname{tr} A = \operatorname{tr} A^T", []),
    ],
)
def test_what_a_block_needs(givens, tex, kept):
    assert bearing_on([Formula(tex)], tuple(map(Formula, givens))) == kept
