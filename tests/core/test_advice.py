"""What an author is told about a wrong step, and what a reader is told about a right one."""

import pytest

from mdx_checks import check_latex
from mdx_checks.core.advice.explain import explain
from mdx_checks.core.judge import judge
from mdx_checks.core.reading.outline import defined_names, fingerprint, relocate
from mdx_checks.model.problem import Condition, Formula, Problem

SQUARE = r"A \in \mathbb{R}^{n \times n}"
VECTOR = r"x \in \mathbb{R}^n"


@pytest.mark.parametrize(
    ("tex", "given", "layout", "hint"),
    [
        (r"\nabla_x x^T x = x", [VECTOR], None, "off by a factor of 2"),
        (r"(\cos x)' = \sin x", [], None, "off by a sign"),
        (r"\nabla_X \operatorname{tr} X^2 = 2X", [], None, "is transposed"),
        (r"\frac{\partial x^T x}{\partial x} = 2x", [VECTOR], "numerator", "denominator layout"),
        (r"\nabla_x x^T A x = 2 A x", [SQUARE, VECTOR], None, "if `A = A^T`"),
        ("Q Q^T = I", [r"Q \in \mathbb{R}^{m \times n}", "Q^T Q = I"], None, "if `m = n`"),
        (r"d(A B) = dA \, B", [], None, "if `dB = 0`"),
        (r"\frac{d}{dx} (x - a)^2 = 0 \Rightarrow x = a", [], None, r"\overset{!}{=}"),
        ("(a - b)^2 = a^2 + 2ab + b^2", [], None, "`2 a b` has the wrong sign"),
        ("(AB)^T = A^T B^T", [], None, "`B^{T} A^{T}` in place of"),
    ],
)
def test_hint(tex, given, layout, hint):
    advice = check_latex(tex, given=given, layout=layout).steps[0].diagnostic.hints[0]
    assert hint in advice


def test_no_hint_is_offered_that_does_not_hold():
    assert check_latex(r"\det(A + B) = \det A + \det B").steps[0].diagnostic.hints == ()


def test_counterexample_is_smallest_and_whole():
    example = check_latex("AB = BA").steps[0].counterexample
    assert [size for _, size in example.sizes] == [2]
    assert [value.name for value in example.values] == ["A", "B"]
    entries = [int(x) for value in example.values for row in value.rows for x in row]
    assert max(map(abs, entries)) <= 3
    assert example.left.rows != example.right.rows


def test_counterexample_meets_the_hypotheses():
    example = check_latex("x = 1", given="x^2 = x + 6").steps[0].counterexample
    assert example.values[0].rows in ((("3",),), (("-2",),))


def test_sides_are_shown_with_enough_digits_to_differ():
    example = check_latex("x + 10^{-12} = x").steps[0].counterexample
    assert example.left.rows != example.right.rows


def test_mismatch_gives_both_shapes_and_their_origin():
    given = [r"A \in \mathbb{R}^{m \times n}", r"y \in \mathbb{R}^m"]
    diagnostic = check_latex("A y = A y", given=given).steps[0].diagnostic
    assert diagnostic.message == "the shapes disagree: `A` is m×n, and `y` is m×1"
    assert r"`A \in \mathbb{R}^{m \times n}`" in diagnostic.hints[-1]


def test_reader_sees_shapes_and_conditions():
    judgement = check_latex(r"(X^T X)^{-1} X^T X = I \frac{\ln t}{\ln t}")
    assert judgement.verdict == "holds"
    assert r"X \in \mathbb{R}^{n \times m}" in judgement.shapes
    assert Condition("invertible", "X^{T} X") in judgement.conditions
    assert Condition("positive", "t") in judgement.conditions


def test_side_condition_offers_the_line_to_add():
    (diagnostic,) = check_latex(r"|x| = x \quad \text{if } x > 0").diagnostics
    assert "`given: $x > 0$`" in diagnostic.hints[0]


def test_explain_brackets_each_side():
    text = explain(Problem((Formula(SQUARE),), (Formula(r"\operatorname{tr} A A + 1 = 2"),)))
    assert "(tr((A A)) + 1)" in text
    assert r"A: n × n, from A \in \mathbb{R}^{n \times n}" in text


def test_translations_share_a_fingerprint_but_not_their_places():
    first, second, other = (
        Problem(body=(Formula(tex),))
        for tex in (r"x + x = 2x && \text{add}", r"\text{（合并）} x+x = 2x", "x + x = 3x")
    )
    assert fingerprint(first) == fingerprint(second) != fingerprint(other)
    sign = relocate(check_latex(first.body[0].tex), second).steps[0].sign
    assert second.body[0].tex[sign.start : sign.end] == "="


def test_a_function_defined_elsewhere_is_not_defined_again():
    formula = Formula("J(w) = w + w = 2w")
    assert judge(Problem(body=(formula,))).verdict == "holds"
    assert (
        judge(Problem(body=(formula,), defined_elsewhere=defined_names(formula))).verdict == "error"
    )


def test_a_display_goes_on_from_the_last_display_past_an_aside():
    body = (Formula("x + x = 2x"), Formula("1 + 1 = 2", display=False), Formula("= 3x - x"))
    assert [step.verdict for step in judge(Problem(body=body)).steps] == ["holds"] * 3


def test_conditions_come_only_from_definitions_that_are_used():
    given = [SQUARE, "P := A^{-1}"]
    assert check_latex("A + A = 2A", given=given).conditions == ()
    assert check_latex("P + P = 2P", given=given).conditions == (Condition("invertible", "A"),)


@pytest.mark.parametrize(
    "tex", ["J(w, b) = w", r"J \triangleq 1", r"J\left(w\right) &= w", r"J: \R \to \R", "J := 2"]
)
def test_a_definition_is_seen_from_other_blocks(tex):
    assert defined_names(Formula(tex)) == {"J"}
