"""The conditions beside a mark are those that nothing else ensures."""

import pytest

from mdx_checks import check_latex


@pytest.mark.parametrize(
    ("given", "tex", "listed"),
    [
        ([r"s \in \mathbb{R}"], r"\frac{s^4}{2 s^4} = \frac12", ["2 s^{4}"]),
        (["s > 0"], r"\frac{s^4}{2 s^4} = \frac12", []),
        (["s > -1"], r"\frac{s}{2 s} = \frac12", ["2 s"]),
        (["m > n"], r"\frac{m - n}{m - n} = 1", []),
        ([r"m \ge n"], r"\frac{m - n}{m - n} = 1", ["m - n"]),
        ([r"S \succ 0"], "S^{-1} S = I", []),
        ([r"S \succeq 0"], "S^{-1} S = I", ["S"]),
        ([], r"\frac{2}{4 - 2} = 1", []),
    ],
)
def test_only_open_conditions_are_listed(given, tex, listed):
    judgement = check_latex(tex, given=given)
    assert (judgement.verdict, [x.tex for x in judgement.conditions]) == ("holds", listed)
