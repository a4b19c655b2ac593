"""A judgement lists only those names of a declaration that the block uses."""

import pytest

from mdx_checks import check_latex

SQUARE = r"A, B, C \in \mathbb{R}^{n \times n}"


@pytest.mark.parametrize(
    ("given", "tex", "names"),
    [
        ([SQUARE], "(A^T)^T = A", "A"),
        ([SQUARE], "(AC)^T = A^T C^T", "A, C"),
        ([SQUARE, "A = B^T B"], "A^T = A", "A, B"),
        ([SQUARE], r"\operatorname{tr} A + b_{11} = b_{11} + \operatorname{tr} A", "A, B"),
        ([SQUARE], r"A^T = A \quad \text{if } A = C + C^T", "A, C"),
        ([SQUARE], r"\sum_{i=1}^n 1 = n", "A, B, C"),
        ([r"\alpha, \beta \in \mathbb{R}"], r"\beta + \beta = 2 \beta", r"\beta"),
        ([r"\mathbf{x}, \mathbf{y} \in \mathbb{R}^n"], "y_1 + y_1 = 2 y_1", r"\mathbf{y}"),
    ],
)
def test_the_names_listed(given, tex, names):
    assert check_latex(tex, given=given).hypotheses[0].partition(r" \in ")[0] == names
