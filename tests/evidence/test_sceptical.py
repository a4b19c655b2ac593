"""Formulas aimed at the weak places of numerical checking."""

import tomllib
from pathlib import Path

import pytest

from tests.evidence.soundness import judge_soundly
from tests.evidence.sources import problem_of

CASES = tomllib.loads(Path(__file__).with_name("sceptical.toml").read_text(encoding="utf-8"))


def verdict(case):
    return judge_soundly(problem_of(case[-1], case[:-1]), advise=False).verdict


@pytest.mark.parametrize("case", CASES["never_holds"], ids=" ; ".join)
def test_a_wrong_formula_gets_no_tick(case):
    assert verdict(case) != "holds"


@pytest.mark.parametrize("case", CASES["never_refuted"], ids=" ; ".join)
def test_a_true_formula_is_not_refuted(case):
    assert verdict(case) != "refuted"
