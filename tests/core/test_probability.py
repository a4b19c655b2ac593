"""The records of probability, and what its verdicts tell the author."""

import subprocess
import sys
from fractions import Fraction

import pytest

from mdx_checks import check_latex
from mdx_checks.core.graph.node import Operator
from mdx_checks.core.probability.laws import law_operators
from mdx_checks.core.probability.laws.named_laws import LAWS
from mdx_checks.site.notes import SENTENCES
from tests.evidence import chance_mutation

OPERATORS = [x for x in vars(law_operators).values() if isinstance(x, Operator)]
RECORDS = [*dict.fromkeys(LAWS.values()), *OPERATORS]


def refuted(tex, *given):
    (step,) = check_latex(tex, given=given).steps
    assert step.verdict == "refuted"
    return step


@pytest.mark.parametrize("example", sorted({x.example for x in RECORDS} - {""}))
def test_every_example_holds(example):
    assert check_latex(example).verdict == "holds"


def test_a_table_can_be_checked_by_hand():
    example = refuted("E[XY] = E[X] E[Y]").counterexample
    (table,) = example.tables
    rows = [[Fraction(cell.rows[0][0]) for cell in row] for row in table.rows]
    assert table.headings == ("X", "Y", "P")
    assert sum(p for _, _, p in rows) == 1
    assert float(sum(x * y * p for x, y, p in rows)) == pytest.approx(
        float(Fraction(example.left.rows[0][0])), rel=1e-3
    )


def test_named_laws_are_shown_by_their_coupling():
    step = refuted("E[XY] = 0", r"X \sim N(0, 1)", r"Y \sim N(0, 1)")
    assert [table.about for table in step.counterexample.tables] == ["X, Y"]


@pytest.mark.parametrize(
    ("tex", "given", "hint"),
    [
        ("E[XY] = E[X] E[Y]", [], r"if `X \perp Y`"),
        (r"\operatorname{Var}(X) = E[X^2]", [], r"if `\mathbb{E}[X] = 0`"),
        (r"p(z \mid x) = p(x \mid z) p(z)", [], r"with `\propto`"),
        (
            r"\operatorname{Var}(\sum_{i=1}^n X_i) = \sum_{i=1}^n \operatorname{Var}(X_i)",
            [],
            "the members are independent",
        ),
    ],
)
def test_hints(tex, given, hint):
    assert any(hint in x for x in refuted(tex, *given).diagnostic.hints)


def test_the_mark_names_what_was_random_and_how_a_law_was_read():
    notes = check_latex(r"E[aX] = a k / r", given=[r"X \sim \operatorname{Gamma}(k, r)"]).notes
    kinds = {note.kind: note.tex for note in notes}
    assert kinds["random"] == ("X",)
    assert "law: shape, rate" in kinds
    assert kinds.keys() <= SENTENCES.keys()


def test_too_many_variables_are_a_limit():
    terms = " + ".join(f"E[{letter}]" for letter in "ABCFGJKLMRSTU")
    judgement = check_latex(f"{terms} = 0")
    faults = [*judgement.diagnostics, *(step.diagnostic for step in judgement.steps)]
    assert faults[0].code == "limit"


@pytest.mark.parametrize("problem", chance_mutation.SOURCES[::3], ids=lambda x: x.body[0].tex)
def test_the_oracle_agrees_on_slips(problem):
    mutants = [x.problem for x in chance_mutation.mutants(problem)]
    assert not any(chance_mutation.outcome_of(x).isupper() for x in (problem, *mutants))


def test_a_block_without_probability_does_not_load_it():
    code = (
        "import sys, mdx_checks; mdx_checks.check_latex('a b = b a');"
        "sys.exit('mdx_checks.core.probability.preparation' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
