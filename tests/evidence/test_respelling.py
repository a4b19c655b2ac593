"""A slice of the respelling run."""

import random

from tests.evidence.respelling import outcomes, variants
from tests.evidence.sources import problem_of


def test_no_change_of_notation_flips_a_verdict():
    generator = random.Random(0)

    def one_for_a_third(found):
        return generator.sample(found, 1) if found and generator.random() < 1 / 3 else []

    tried = list(outcomes(one_for_a_third))
    assert [name for name, label, verdict in tried if verdict not in (label, "error")] == []
    assert sum(verdict == label for _, label, verdict in tried) > 0.85 * len(tried)


def test_a_letter_is_renamed_only_where_it_is_a_name():
    problem = problem_of(r"\tan a = \frac{\sin a}{\cos a} \text{ a rule}", [r"a \in \mathbb{R}"])
    renamed = dict(variants(problem))["a renamed to d"].body[0].tex
    assert renamed.replace(" ", "") == r"\tand=\frac{\sind}{\cosd}\text{arule}"
