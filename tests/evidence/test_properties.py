"""Properties of `judge` on random input. Set `EVIDENCE_EFFORT=20` for twenty times the examples."""

import os
import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mdx_checks.core.judge import judge
from tests.evidence.rewrites import GIVEN, identities
from tests.evidence.soundness import judge_soundly
from tests.evidence.sources import corpus, problem_of

_EFFORT = int(os.environ.get("EVIDENCE_EFFORT", "1"))
_TOKEN = re.compile(r"\\(?:begin|end|operatorname|mathbb)\{\w+\}|\\[A-Za-z]+|\\.|\S")
CASES = list(corpus().values())
TOKENS = sorted({t for case in CASES for x in case.formulas for t in _TOKEN.findall(x.tex)})
# Few tokens, so that many sequences get past the parser.
COMMON = r"x y A B i n f d 0 1 2 + - = ^ _ ^T ^{-1} ( ) { } | \| , ' \frac \sum \partial \nabla"
tokens = st.sampled_from(TOKENS) | st.sampled_from(COMMON.split())
formulas = st.lists(tokens, max_size=12).map(" ".join)


def examples(count):
    return settings(
        max_examples=count * _EFFORT,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def verdict(tex):
    return judge(problem_of(tex, GIVEN), advise=False).verdict


@examples(60)
@given(identities())
def test_rewriting_by_true_rules_holds(identity):
    left, right, _ = identity
    assert verdict(f"{left} = {right}") == "holds"


@examples(25)
@given(identities(depth=2), st.sampled_from([r"\nabla_A", r"\nabla_x", r"\frac{d}{da}", "d"]))
def test_equal_functions_have_equal_derivatives(identity, derivative):
    left, right, symbol = identity
    sides = [
        rf"{derivative} (\operatorname{{tr}}(({symbol})^T ({side})) + a x^T A^T A x)"
        for side in (left, right)
    ]
    # The pseudo-inverse of a product that has lost rank has no derivative to compare.
    allowed = ("holds", "error") if "^+" in left + right else ("holds",)
    assert verdict(" = ".join(sides)) in allowed


@examples(40)
@given(identities(), st.sampled_from(["1", "0.001", "10^{-9}", "10^{-30}"]))
def test_a_small_term_added_to_one_side_is_refuted(identity, factor):
    left, right, symbol = identity
    assert verdict(f"{left} = {right} + {factor} {symbol}") == "refuted"


@examples(150)
@given(st.text(), st.lists(st.text(), max_size=2))
def test_any_text_gets_a_judgement(tex, hypotheses):
    judge_soundly(problem_of(tex, hypotheses))


@examples(250)
@given(formulas, formulas, st.lists(formulas, max_size=1))
def test_any_sequence_of_tokens_gets_a_judgement(left, right, hypotheses):
    judge_soundly(problem_of(f"{left} = {right}", hypotheses))


@examples(100)
@given(st.sampled_from(CASES), st.data())
def test_a_damaged_case_gets_a_judgement(case, data):
    texts = [formula.tex for formula in case.formulas]
    number = data.draw(st.integers(0, len(texts) - 1))
    token = data.draw(st.sampled_from(list(_TOKEN.finditer(texts[number]))))
    new = data.draw(st.just("") | tokens)
    texts[number] = f"{token.string[: token.start()]} {new} {token.string[token.end() :]}"
    judge_soundly(problem_of(texts[-1], texts[:-1], case.layout))
