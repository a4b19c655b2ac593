"""The model-labelled cases of tests/corpus."""

import tomllib
from pathlib import Path

import pytest

from mdx_checks import check_latex

FILES = sorted((Path(__file__).parents[1] / "corpus").rglob("*.toml"))


def judged(path, seed):
    for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]:
        options = {"given": case.get("given", ()), "layout": case.get("layout"), "seed": seed}
        yield case, check_latex(case["tex"], **options)


def first_refuted(judgement):
    return next((n for n, x in enumerate(judgement.steps, 1) if x.verdict == "refuted"), None)


def is_right(case, judgement):
    if judgement.verdict == "error" and case.get("or_error"):
        return True
    is_placed = case["expect"] != "refuted" or first_refuted(judgement) == case["wrong_step"]
    return judgement.verdict == case["expect"] and is_placed


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_verdict_matches_its_label(path):
    wrong = [
        (case["id"], judgement.verdict)
        for case, judgement in judged(path, seed=0)
        if not is_right(case, judgement)
    ]
    assert not wrong
