"""What an author is told about a wrong step, and what a reader is told about a right one."""

import re
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from mdx_checks import check_latex
from mdx_checks.core.deciding.explain import explain
from mdx_checks.core.judge import judge
from mdx_checks.core.reading.outline import fingerprint, opening_names, relocate
from mdx_checks.model.problem import Condition, Formula, Problem
from mdx_checks.report.terminal import evidence
from tests.evidence.planting import cases, planted, problem_of

SQUARE = r"A \in \mathbb{R}^{n \times n}"
TALL = r"X \in \mathbb{R}^{m \times n}"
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
        ("(a - b)^2 = a^2 + 2ab + b^2", [], None, "`2 a b` has the wrong sign"),
        ("(AB)^T = A^T B^T", [], None, "`B^{T} A^{T}` in place of"),
        ("(a + b)^2 = a^2 + b^2", [], None, "the right side lacks the term `2 a b`"),
        (r"\|A\|_2^2 = \operatorname{tr} A^T A", [SQUARE], None, "the Frobenius norm"),
        (r"\sqrt{2} = 1.414", [], None, r"it holds with `\approx`"),
        (r"1.414 = \sqrt{2}", [], None, r"it holds with `\approx`"),
        (r"\sum_{k=1}^\infty \frac{1}{k^2} = \frac{\pi^2}{3}", [], None, "a factor of 1/2"),
        (r"2^k \ge k^2", [r"k \in \mathbb{N}"], None, r"if `k \ge 4`"),
    ],
)
def test_hint(tex, given, layout, hint):
    step = check_latex(tex, given=given, layout=layout).steps[0]
    assert any(hint in repair.advice for repair in step.repairs)
    assert {repair.advice for repair in step.repairs} <= set(step.diagnostic.hints)


@pytest.mark.parametrize(
    ("kind", "tex", "old", "new"),
    [
        ("letter", "(a + b)(c + p) = ac + ap + bc + bq", "q", "p"),
        ("letter", "(a + b)^2 = a^2 + 2ab + a^2", "a^{2} + 2 a b + a^{2}", "b^{2} + 2 a b + a^{2}"),
        ("index", r"(AB)_{ij} = \sum_k A_{ik} B_{jk}", "B_{j k}", "B_{k j}"),
        ("factor", r"\frac{d}{dx} e^{ax} = e^{ax}", "e^{a x}", "a e^{a x}"),
        ("term", r"(x + 1)^2 = x^2 + 2x + 1 + y", "x^{2} + 2 x + 1 + y", "x^{2} + 2 x + 1"),
        ("power", r"\det(cA) = c \det A, \quad A \in \mathbb{R}^{n \times n}", "c", "c^{n}"),
        ("operator", r"\sin 2x = 2 \sin x \sin x", r"2 \sin x \sin x", r"2 \cos x \sin x"),
        ("sign", r"\cos 2x = \cos^2 x + \sin^2 x", r"\sin^{2} x", r"-\sin^{2} x"),
        (
            "limit",
            r"\sum_{k=0}^{n-1} 2^k + 2^n = \sum_{k=0}^{n+1} 2^k",
            r"\sum_{k = 0}^{n + 1}",
            r"\sum_{k = 0}^{n}",
        ),
        ("bracket", "ab + ac + ad = a b + c + d", "a b + c + d", "a (b + c + d)"),
        ("order", "(ABC)^T = C^T A^T B^T", "C^{T} A^{T} B^{T}", "C^{T} B^{T} A^{T}"),
        ("transpose", r"\nabla_X \operatorname{tr} AX = A", "A", r"A^{\top}"),
        ("relation", r"x^2 + y^2 \le 2xy", r"\le", r"\ge"),
        ("number", r"\frac12 + \frac13 = \frac{2}{5}", r"\frac{2}{5}", r"\frac{5}{6}"),
    ],
)
def test_a_repair_says_what_it_edits(kind, tex, old, new):
    repair = check_latex(tex).steps[0].repairs[0]
    assert (repair.kind, repair.is_edit) == (kind, True)
    assert (repair.old, repair.new) == (old, new)


def test_no_repair_rests_on_rounding():
    step = check_latex(r"\cosh^2(20x) - \sinh^2(20x) = 2", given="x > 2").steps[0]
    assert "0" not in [repair.new for repair in step.repairs]


def test_a_hypothesis_is_told_from_an_edit():
    edit, hypothesis = check_latex(r"x^T A^T y = y^T A^T x", given=SQUARE).steps[0].repairs
    assert edit.is_edit
    assert (hypothesis.is_edit, hypothesis.kind, hypothesis.new) == (False, "hypothesis", "A = A^T")


def with_repair(case, repair, tex=None):
    """The block as its author would mend it. An edit gives only its own step."""
    if repair.is_edit:
        return problem_of(case, repair.mended)
    if repair.kind == "layout":
        return problem_of(case | {"layout": repair.new}, tex)
    return problem_of(case, tex, [repair.new])


def test_four_in_five_refuted_cases_get_a_repair_that_is_true():
    refuted = [(case, judge(problem_of(case))) for case in cases("refuted")]
    steps = [
        (case, x.steps, x.steps[case["wrong_step"] - 1])
        for case, x in refuted
        if x.verdict == "refuted"
    ]
    assert sum(bool(step.repairs) for _, _, step in steps) >= 0.79 * len(steps)
    untrue = [
        (case["id"], repair.advice)
        for case, all_steps, step in steps
        for repair in step.repairs
        # A step that stands on a definition or a premise in its block cannot be judged alone.
        if all(other.verdict != "assumed" for other in all_steps) and repair.kind != "premise"
        if judge(with_repair(case, repair), advise=False)
        .steps[0 if repair.is_edit else case["wrong_step"] - 1]
        .verdict
        != "holds"
    ]
    assert not untrue


def test_a_planted_slip_is_usually_undone():
    found = [any(x.is_edit for x in repairs) for *_, repairs in planted(every=12)]
    assert sum(found) > 0.65 * len(found) > 50


@pytest.mark.parametrize(
    ("tex", "given"),
    [
        ("A^T = A", [SQUARE]),
        ("A - A^T = 0", [SQUARE]),
        ("AB = BA", []),
        ("2x > 0", []),
        ("x - y \\ne 0", []),
        (r"\det Q = 1", [r"Q \in \mathbb{R}^{n \times n}", "Q^T Q = I"]),
        (r"\frac{d}{dx} (x - a)^2 = 0", []),
    ],
)
def test_no_hint_assumes_the_claim_or_empties_it(tex, given):
    for repair in check_latex(tex, given=given).steps[0].repairs:
        assert repair.kind not in ("hypothesis", "premise")
        assert repair.new != "I"


def test_a_term_that_the_right_side_lost_is_not_struck_out_on_the_left():
    (repair,) = check_latex("a(b + c) + d = ab + ac").steps[0].repairs
    assert repair.advice == "the right side lacks the term `d`"


def test_a_side_that_the_step_before_vouches_for_is_not_edited():
    step = check_latex(r"x + x = 2x = \frac{x \sin x}{\cos x} + x").steps[1]
    assert not any("left" in repair.advice for repair in step.repairs)


def test_advice_changes_nothing_else():
    for case in list(cases("refuted"))[::6]:
        plain, advised = (judge(problem_of(case), advise=x) for x in (False, True))
        assert replace(plain, steps=()) == replace(advised, steps=())
        assert [x.verdict for x in plain.steps] == [x.verdict for x in advised.steps]


def test_a_fault_in_advice_costs_no_verdict(monkeypatch):
    monkeypatch.setattr("mdx_checks.core.advice.advise.repairs_for", None)
    assert check_latex("x + x = 3x").verdict == "refuted"


@pytest.mark.parametrize(
    ("tex", "given", "hypotheses"),
    [
        (r"\ln x^2 = 2 \ln x", [r"x \in \mathbb{R}"], ["x > 0"]),
        (r"\sqrt{ab} = \sqrt{a} \sqrt{b}", [r"a, b \in \mathbb{R}"], [r"a \ge 0", r"b \ge 0"]),
        (r"x = \sin \arcsin x", [r"x \in \mathbb{R}"], ["-1 < x < 1"]),
        (r"\frac{1}{1 - z} = \sum_{k=0}^\infty z^k", [r"z \in \mathbb{R}"], ["-1 < z < 1"]),
        ("X^+ = X^T (X X^T)^{-1}", [TALL, r"\operatorname{rank} X = n"], ["m = n"]),
        (r"\ln\det(X^T X) = \ln\det(X X^T)", [], [r"X \in \mathbb{R}^{n \times n}"]),
        ("(X^T X)^{-1} X^T X = I", [r"X \in \mathbb{R}^{m \times (n + 12)}"], [r"m \ge n + 12"]),
    ],
)
def test_an_error_of_domain_names_the_hypotheses_that_mend_it(tex, given, hypotheses):
    (hint,) = check_latex(tex, given=given).steps[0].diagnostic.hints
    assert re.findall(r"\$(.*?)\$", hint) == hypotheses
    assert check_latex(tex, given=given + hypotheses).verdict == "holds"


def numbers(value):
    return np.array([[Fraction(x) for x in row] for row in value.rows])


def test_a_counterexample_near_an_edge_lies_inside_it_as_printed():
    example = check_latex(r"-\ln(1 - q) \le 25", given="0 < q < 1").steps[0].counterexample
    assert 1 - 1e-10 < numbers(example.values[0]).item() < 1


@pytest.mark.parametrize("tex", [r"A + B - I \succ 0", r"0 \preceq AB + BA", r"A^2 \succeq B^2"])
def test_a_witness_shows_that_a_matrix_is_not_definite(tex):
    given = [r"A, B \in \mathbb{S}^n_{+}", r"A \succeq B"]
    example = check_latex(tex, given=given).steps[0].counterexample
    vector, form = map(numbers, example.witness)
    gap = (numbers(example.left) - numbers(example.right)) * (-1 if "prec" in tex else 1)
    assert len(vector) == 2
    assert (vector.T @ gap @ vector).item() == form.item() <= 0
    assert "witness: v = " in list(evidence(example))[-1]


def test_explain_keeps_the_signs_of_sizes_and_lists_only_points_that_counted():
    given = (Formula(r"X \in \mathbb{R}^{n \times p}"), Formula("p = p_0 + p_1"))
    tex = r"\operatorname{tr}(I_n - X (X^T X)^{-1} X^T) = n - p"
    problem = Problem((*given, Formula(r"p_0, p_1 \in \mathbb{N}")), (Formula(tex),))
    text = explain(problem)
    assert "(n - (p_{0} + p_{1}))" in text
    assert f"held at {judge(problem).points} points" in text
    sizes = re.findall(r"\((\d+), (\d+), (\d+)\)", text)
    assert sizes
    assert all(int(n) >= int(a) + int(b) for n, a, b in sizes)


def test_no_hint_is_offered_that_does_not_hold():
    assert check_latex(r"\det(A + B) = \det A + \det B").steps[0].repairs == ()


def test_a_refutation_names_the_shapes_that_it_inferred():
    (hint,) = check_latex(r"\det(A + B) = \det A + \det B").steps[0].diagnostic.hints
    assert hint == "read with `A` as a matrix of n×n, `B` as a matrix of n×n"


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
    (diagnostic,) = check_latex(r"|x| = x \quad \text{for suitable } x > 0").diagnostics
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
        judge(Problem(body=(formula,), defined_elsewhere=opening_names(formula))).verdict == "error"
    )


def test_a_display_goes_on_from_the_last_display_past_an_aside():
    body = (Formula("x + x = 2x"), Formula("1 + 1 = 2", display=False), Formula("= 3x - x"))
    assert [step.verdict for step in judge(Problem(body=body)).steps] == ["holds"] * 3


def test_conditions_come_only_from_definitions_that_are_used():
    given = [SQUARE, "P := A^{-1}"]
    assert check_latex("A + A = 2A", given=given).conditions == ()
    assert check_latex("P + P = 2P", given=given).conditions == (Condition("invertible", "A"),)


@pytest.mark.parametrize("tex", ["J(w, b) = w", r"J\left(w\right) &= w", "J = 2 = 1 + 1"])
def test_a_definition_is_seen_from_other_blocks(tex):
    assert opening_names(Formula(tex)) == {"J"}
