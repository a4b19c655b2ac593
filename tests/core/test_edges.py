"""The edges are reached by design, and so at every seed."""

from pathlib import Path

import pytest

from mdx_checks import check_latex

LINES = (Path(__file__).with_name("cases") / "edges.txt").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("line", [line for line in LINES if line.startswith("r |")])
def test_it_is_refuted_at_other_seeds(line):
    _, given, tex = line.split(" | ", 2)
    verdicts = {check_latex(tex, given=given.split(";;"), seed=seed).verdict for seed in (1, 2)}
    assert verdicts == {"refuted"}
