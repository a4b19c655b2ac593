"""A slice of the mutation run, and checks on the run's own instruments."""

import ast
import random
from pathlib import Path

import pytest

from tests.evidence import oracle
from tests.evidence.mutants import mutants_of
from tests.evidence.mutation import EXPLAINED, outcome_of, true_sources
from tests.evidence.oracle.opinion import opinion
from tests.evidence.sources import problem_of

MUTANTS = {name: list(mutants_of(name, problem)) for name, problem in true_sources().items()}


def test_a_slice_of_the_mutants_is_judged_rightly():
    """One mutant each of a tenth of the sources. A new source changes no other's choice."""
    outcomes = {}
    for name, mutants in MUTANTS.items():
        generator = random.Random(name)
        if mutants and generator.random() < 0.1:
            mutant = generator.choice(mutants)
            outcomes[mutant.name] = outcome_of(mutant)
    assert {name: outcome for name, outcome in outcomes.items() if outcome.isupper()} == {}
    assert {"refuted, and the oracle agrees", "holds, and the oracle agrees"} <= {
        *outcomes.values()
    }


def test_every_listed_reason_is_for_a_mutant():
    made = {(x.source, x.change) for mutants in MUTANTS.values() for x in mutants}
    assert made >= EXPLAINED.keys()


def test_each_kind_of_slip_is_made_and_notes_are_left_alone():
    problem = problem_of(r"2 A^T B_{ij} - C \quad \text{step 1 - a b}")
    made = {
        (x.kind, "".join(x.problem.body[0].tex.split(r"\quad")[0].split()))
        for x in mutants_of("", problem)
    }
    assert made == {
        ("drop a transpose", "2AB_{ij}-C"),
        ("flip a sign", "2A^TB_{ij}+C"),
        ("swap two factors", "2B_{ij}A^T-C"),
        ("change a coefficient", "3A^TB_{ij}-C"),
        ("change an index", "2A^TB_{ji}-C"),
        ("change an index", "2A^TB_{jj}-C"),
        ("change an index", "2A^TB_{ii}-C"),
    }


@pytest.mark.parametrize(
    ("edited", "expected"),
    [
        (r"\nabla_x x^T A x = (A^T + A) x", "true"),
        (r"\nabla_x x^T A x = 2 A x", "false"),
        (r"\nabla_x x^T A x = (1 + 10^{-15}) (A + A^T) x", "false"),
        (r"\nabla_x x^T A x = x^T (A + A^T)", "false"),
        (r"\nabla_x x^T A x = \mystery x", "unread"),
    ],
)
def test_the_oracle_tells_true_from_false(edited, expected):
    givens = (r"A \in \mathbb{R}^{n \times n}", r"x \in \mathbb{R}^n")
    assert opinion(givens, None, (r"\nabla_x x^T A x = (A + A^T) x",), (edited,)) == expected


def test_the_oracle_shares_no_code_with_the_checker():
    imported = {
        getattr(node, "module", None) or alias.name
        for path in Path(oracle.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    ours = {name for name in imported if name.startswith(("mdx_checks", "tests", "flint"))}
    assert ours
    assert all(name.startswith(oracle.__name__) for name in ours)
