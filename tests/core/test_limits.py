"""Input past a limit gets a clear error, whatever its size."""

import pytest

from mdx_checks import check_latex

KRONECKER = r" \otimes ".join("A" * 30)
HUGE = {
    "brackets": ("(" * 9000 + "x" + ")" * 9000 + "= x", ()),
    "more brackets": ("(" * 20_000 + "x" + ")" * 20_000 + "= x", ()),
    "braces": ("{" * 9000 + "x" + "}" * 9000 + "= x", ()),
    "fractions": (r"\frac1" * 2000 + "x = x", ()),
    "functions": (r"\sin " * 3000 + "x = x", ()),
    "bars": ("|" * 4000 + "x" + "|" * 4000 + "= x", ()),
    "primes": ("x" + "'" * 9000 + "= x", ()),
    "recursive macro": (r"\def\a{\a\a} \a = 1", ()),
    "looping macro": (r"\def\a{\a} \a = 1", ()),
    "doubling macro": (r"\def\a#1{\a{#1#1}} \a x = 1", ()),
    "long sum": (r"\sum_{k=1}^{10^{12}} k = 1", ()),
    "nested sums": (r"\sum_{i=1}^{9000} \sum_{j=1}^{9000} \sum_{k=1}^{9000} i j k = 1", ()),
    "tower": ("9^{9^{9^{9^{9^9}}}} = 9^{9^{9^{9^{9^9}}}}", ()),
    "tiny": (r"x^2 + 1 + 10^{-100000} = x^2 + 1", ()),
    "large matrix": ("A^T = A", [r"A \in \mathbb{R}^{100000 \times 100000}"]),
    "large identity": (r"\operatorname{tr} I_{100000} = 100000", ()),
    "large size": ("x + x = 2x", [r"x \in \mathbb{R}^n", "n = 10^{9}"]),
    "kronecker": (f"{KRONECKER} = {KRONECKER}", ()),
    "free indices": (
        r"x_{i,j} = y_{k,l} + z_{p,q} + u_{r,s} + v_{a,b}",
        [r"x, y, z, u, v \in \mathbb{R}^{9 \times 9}"],
    ),
    "long formula": ("x + " * 1_000_000 + "x = x", ()),
    "long number": ("9" * 5000 + " = x", ()),
    "derivatives": (r"\frac{d}{dx}" * 35 + r"e^{\sin x} \tan x = x", ()),
    "definitions": (
        "f_{30}(x) = x",
        ["f_0(t) := t + 1", *(f"f_{{{k + 1}}}(t) := f_{{{k}}}(f_{{{k}}}(t))" for k in range(30))],
    ),
}


@pytest.mark.parametrize(("tex", "given"), HUGE.values(), ids=HUGE)
def test_is_refused(tex, given):
    judgement = check_latex(tex, given=given)
    faults = [*judgement.diagnostics, *(step.diagnostic for step in judgement.steps)]
    assert judgement.verdict == "error"
    assert faults[0].code in ("limit", "size"), faults[0].message


@pytest.mark.parametrize(
    ("tex", "given"),
    [
        (" + ".join(["x"] * 2000) + " = 2000 x", ()),
        ("(" * 30 + "x" + ")" * 30 + "= x", ()),
        (r"\sum_{k=1}^{5000} k = 12502500", ()),
        ("(A B)^T = B^T A^T", [r"A, B \in \mathbb{R}^{64 \times 64}"]),
        (" \\\\ ".join(f"(x + {k})^2 = x^2 + {2 * k} x + {k * k}" for k in range(400)), ()),
        (" \\\\ ".join(["A_{ij} = (A^T)_{ji}"] * 50), ()),
        ("x_1 + x_2 = x_2 + x_1", [r"x \in \mathbb{R}^{784}"]),
    ],
    ids=["terms", "nesting", "sum", "matrix", "steps", "indices", "vector"],
)
def test_large_but_real_use_is_judged(tex, given):
    assert check_latex(tex, given=given).verdict == "holds"
