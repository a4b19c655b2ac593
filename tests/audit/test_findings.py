import pytest

C, S, O, U = "confirmed", "suspect", "open", "unread"  # noqa: E741


def rows(*sides):
    first, *others = sides
    return (
        "$$\n\\begin{aligned}\n"
        + first
        + " &= "
        + " \\\\\n&= ".join(others)
        + "\n\\end{aligned}\n$$\n"
    )


@pytest.mark.parametrize(
    ("text", "findings"),
    [
        (rows("K", "(a + b)^2", "a^2 + 2ab + b^2"), [O, C]),
        (rows("(a - b)^2", "(a - b)(a - b)", "a^2 + 2ab + b^2"), [C, S]),
        # One wrong row makes two steps false, and is one suspect.
        (rows("(a + b)^2", "a^2 + ab + b^2", "a(a + 2b) + b^2"), [S, O]),
        (rows("(x + y)^3", "x^3 + 5 x^2 + 7 y^4", "(x + y)(x^2 + 2xy + y^2)"), [S, O]),
        (r"$$(a + b)^2 = a^2 + b^2$$", [S]),
        (r"$$\mathrm{Var}(a X + b) = a \mathrm{Var}(X)$$", [S]),
        (r"Hence $(AB)^T = A^T B^T$.", [S]),
        (r"$$\frac{d}{dx} x^3 = 2 x^2$$", [S]),
        (r"$$3 \cdot 4 - 5 \cdot 2 = 12 + 10$$ $$2 + 2 = 4$$", [S, C]),
        (r"Let $x \in \mathbb{R}^n$, $n \le 10$ and $y := 2x$.", [O, O, O]),
        ("$$(a + b)^2$$\n\n$$= a^2 + 2ab + b^2$$\n\nand so\n\n$$= a(a + 2b) + b^2$$", [C, C]),
        (r"$$10^3 \equiv 3^3 \equiv 6 \pmod 7$$", [C, C]),
        (r"$$3 + 4 = 9 \equiv 1 \pmod 2$$", [O, C]),
        # What the judge cannot mend from values is mended from what the row was copied from.
        (rows("2 E[(X - m)^2] + c^2 - c", "c(c - 1) + 2 E[X - m]"), [S]),
        (rows("h(u + 1)^2 - w(u)^2", "(h(u + 1) - w(u)) (h(u + 1) - w(u))"), [S]),
        # A sum, an integral or a mean that every term has need not be computed.
        (rows(r"\int_C a (f(x) + g(x)) dx", r"a \int_C f(x) dx + a \int_C g(x) dx"), [C]),
        (
            rows(
                r"\langle a x + y \rangle_{q(x)}",
                r"a \langle x \rangle_{q(x)} + \langle y \rangle_{q(x)}",
            ),
            [C],
        ),
        (rows(r"\int_C x f(x) dx", r"x \int_C f(x) dx"), None),
        (rows(r"\langle x y \rangle", r"x \langle y \rangle"), None),
        # One bad token costs its own steps.
        (rows("2x", "x + x", r"x \heartsuit 2", "3x - x", "x + x"), [C, U, U, C]),
        (rows("2x", "x + x", "(x + x", "2x") + rows("y", "y") + "$$ { x = 2x $$", None),
        (r"$$(13)(12) = (12)(23)$$", [U]),
        (r"$$A \sqsubset B = 2 + x = x + 2$$", [U, C]),
        (r"$$x + x = 2x = " + "(" * 200 + "x" + ")" * 200 + "$$", [C, U]),
        ("$$x = " + "x + " * 6000 + "x$$ $$2x = x + x$$", [U, C]),
        # What the sides share need not be understood.
        (r"$$\oint_\gamma (z + 1)^2 \, dz + \sum_{d \mid n} (d + 1)^2 = 7$$", [U]),
        (r"$$G(n^2) (1 + H(n)) = G(n^2) + H(n) G(n^2)$$", [C]),
        (r"$$\sum_{i=1}^n g(i) h(i) u(i) = g(i) \sum_{i=1}^n h(i) u(i)$$", None),
    ],
)
def test_findings(notes, text, findings):
    found = notes.findings(text)
    assert found == findings if findings else found[-1] != C


@pytest.mark.parametrize(
    "text",
    [
        r"Solve $$2x = x + 1$$",
        r"$$x^2 - 2x + 1 = 0$$",
        r"$$x + y = x - y$$",
        r"$$2x = 3x$$",
        r"$$P^2 = P$$",
        r"If $y = 1$ we accept, and if $y = -1$ we reject.",
        "$$\n\\begin{aligned} a + b &= 1 \\\\ a - b &= 1 \\end{aligned}\n$$",
        r"$$\frac{22}{7} = 3.14$$",
        r"Modulo 7, $$3 \cdot 5 = 1$$",
        r"$$\sum_i (x_i - m)^2 w_i = \sum_i (y_i - m)^2 w_i$$",
        r"$$\sqrt{2 \pi \sigma^2} = \sigma \sqrt{2 \pi}$$",
        r"$$F = -kx$$ With friction, $$F = -kx - bv$$",
        r"$$N K (p + q) = K N p + N K q$$",
        "<!-- mdx-checks: ignore -->\nOften wrongly, with $a$:\n\n$$(a - b)^2 = a^2 + 2ab + b^2$$",
        "/// erratum\n$$(a - b)^2 = a^2 + 2ab + b^2$$\n///",
    ],
)
def test_a_false_step_without_evidence_of_a_slip_is_open(notes, text):
    assert set(notes.findings(text)) == {O}


def test_a_comment_silences_one_display(notes):
    wrong = "$$(a - b)^2 = a^2 + 2ab + b^2$$\n\n"
    other = wrong.replace("a", "x")
    assert notes.findings("<!-- mdx-checks: ignore -->\n\n" + wrong + other) == [O, S]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Let $y = 2x$.\n\n$$y^2 + y = 4x^2 + 2x$$", [1]),
        ("$u = x + 1$\n$w = 5$\n$v = u^2$\n\n$$v - 1 = x^2 + 2x$$", [1, 3]),
        ("$f(x) = x^3$\n\n$$f'(x) = 3x^2$$", [1]),
        ("$$p(y|m) = (a + b)^2$$\n\n$$p(y|m) = a^2 + 2ab + b^2$$", [1]),
        ("$$2x + 4y = 6$$\n\n$$x + 2y - 3 = 0$$", [1]),
        ("$$g(t) = 2t - 4$$\n\n$$g(t) = 0 \\\\ 0 = t - 2$$", [1, 3]),
        ("$$\\sqrt{s^2} = s \\quad \\text{if } s > 0$$", [1]),
        ("$$u = r^2 \\quad \\text{where } r = a + 1$$\n\n$$2r = 2a + 2$$", [1]),
        ("Take $s > 0$.\n\n$$\\sqrt{4 s^2} = 2s$$", [1]),
        ("$$y = 2x \\label{a}$$\n\n$$y = 3x$$\n\n$$y^2 \\overset{\\eqref{a}}{=} 4x^2$$", [1]),
        ("$$y = 2x$$ {#eq-a}\n\n$$y = 3x$$\n\nBy @eq-a,\n\n$$y^2 = 4x^2$$", [1]),
        ("$$y = 2x$$\n\n$$y = 3x$$\n\n$$y^2 = 9x^2$$", [3]),
        ("/// given\n$y := 2x$\n///\n\n$$y^2 = 4x^2$$", [2]),
    ],
)
def test_the_facts_are_listed_with_their_lines(notes, text, lines):
    step = notes.last(text)
    assert (step["finding"], [fact["line"] for fact in step["facts"]]) == (C, lines)
    assert all(f"(line {line})" in step["message"] for line in lines)


def test_a_slip_is_found_through_a_fact(notes):
    step = notes.last("$f(x) = x^3$\n\n$$f'(x) = 2x^2$$")
    assert (step["finding"], step["facts"][0]["line"]) == (S, 1)


@pytest.mark.parametrize(
    "text",
    [
        "$$y^2 = 4x^2$$\n\nwhere $y = 2x$, and $1 = 2$.",
        "$$(a + b)^2 = a^2 + b^2$$\n\nOnce more,\n\n$$(a + b)^2 = a^2 + b^2$$",
        "$$(a + b)^2 = a^2 + b^2$$\n\nTurned,\n\n$$b^2 + a^2 = (b + a)^2$$",
        "$$C_2(x) = 2x^2 - 1$$\n\n$$C_2(0) = 2 \\times 0^2$$",
        "$$x = 2 \\text{ or } x = -2$$\n\n$$x + 1 = -1$$",
        "$$y = 1 \\quad \\text{if } x = 0$$\n\n$$y + 1 = 2$$",
        "$$y = e^{tX} + \\frac{1}{E[X]}$$\n\n$$E[X^2] + 1 = E[X]^2 + 1$$",
        "$$p/q < c$$\n\n$$\\frac{p}{q} < c$$",
        "Let $x > 1$ and $x < 0$.\n\n$$|x| + x = 5x$$",
        "Let $x = 1$ and $x = 2$.\n\n$$x + 1 = 3$$",
        "$$x + y = 1$$\n$$x + y = 2$$\n\n$$x y = 7$$",
        "$$E(X) = \\mu$$\n\n$$2 E(Y) = 2 \\mu$$",
        "Let $x = 0$.\n\n$$\\int_0^1 (x + x^2) \\, dx = \\int_0^1 3 \\cdot 0 \\, dx$$",
        "/// erratum\n$$y = 2x$$\n///\n\n$$y^2 = 4x^2$$",
        # Facts that make both sides vanish, empty a sum, or are an update.
        "$$u = v w$$\n\n$$(u - v w)^2 = (u - v w) u$$",
        "Where $k > n$ and $k < 1$, it is 0.\n\n$$\\sum_{k=1}^n k x = \\sum_{k=1}^n 2 k x$$",
        "$$w := w - 2 g$$\n\n$$(w + g)^2 = w^2 + g^2$$",
        # What an equivalence explains, and the derivative of a name that nothing defines.
        "$$u \\perp v \\iff u^T v = 0$$\n\n$$u^T u + u^T v = u^T u - u^T v$$",
        "$$j = \\frac{1}{z} \\frac{d}{dt} (a b)$$\n\n$$x + j t = x - j t$$",
        # Beside an order of growth, a call is no product.
        "$$\\frac{n}{T}$$ $$T(n) = 2T(n/2) + O(n \\log n) = O(n \\log n)$$",
    ],
)
def test_what_confirms_nothing(notes, text):
    assert C not in notes.findings(text)


SYMMETRIC, DEFINITE = "x^T A y = y^T A x", "x^T A x \\ge 0"


@pytest.mark.parametrize(
    ("words", "step", "holds"),
    [
        ("Let $A$ be symmetric.", SYMMETRIC, True),
        ("For a real [symmetric](a.md) $n \\times n$ matrix $A$:", SYMMETRIC, True),
        ("$A$ and $B$ are symmetric.", "(AB)^T = BA", True),
        ("$A \\in \\mathbb{R}^{n \\times n}$ is symmetric and positive definite.", DEFINITE, True),
        ("$Q$ is an orthogonal matrix.", "\\|Q x\\|^2 = x^T x", True),
        ("$u$ and $v$ are orthogonal.", "(u + v)^T (u + v) = u^T u + v^T v", True),
        ("$A$ is invertible.", "\\operatorname{rank}(AB) = \\operatorname{rank}(B)", True),
        ("$X$ and $Y$ are independent.", "E[XY] = E[X] E[Y]", True),
        ("$X$ 与 $Y$ 相互独立。", "E[XY] = E[X] E[Y]", True),
        ("$X$와 $Y$는 서로 독립이다.", "E[XY] = E[X] E[Y]", True),
        (
            "$X_1, \\dots, X_n$ are independent.",
            "E[\\prod_{i=1}^n X_i] = \\prod_{i=1}^n E[X_i]",
            True,
        ),
        ("$X$ and $Y$ are not independent.", "E[XY] = E[X] E[Y]", False),
        ("$X$ and $Y$ are independent given $Z$.", "E[XY] = E[X] E[Y]", False),
        ("设 $A$ 是实对称矩阵，则", SYMMETRIC, True),
        ("对于正定矩阵 $A$，", DEFINITE, True),
        ("$A$는 대칭 행렬이다.", SYMMETRIC, True),
        ("대칭행렬 $A$에 대하여", SYMMETRIC, True),
        ("$A$ is not symmetric.", SYMMETRIC, False),
        ("For a non-symmetric matrix $A$:", SYMMETRIC, False),
        ("$A$ is skew-symmetric.", SYMMETRIC, False),
        ("$A$ is arbitrary and $B$ is symmetric.", SYMMETRIC, False),
        ("$B$ is symmetric and $A$ is arbitrary.", SYMMETRIC, False),
        ("$B$ is symmetric, $A$ is arbitrary.", SYMMETRIC, False),
        ("$A$ 不是对称矩阵。", SYMMETRIC, False),
        ("非对称矩阵 $A$", SYMMETRIC, False),
        ("$A$는 대칭 행렬이 아니다.", SYMMETRIC, False),
        ("$u$ and $v$ are linearly independent.", "u^T v + u^T u = u^T u", False),
        ("$u$ and $v$ are independent.", "u^T v + u^T u = u^T u", False),
    ],
)
def test_plain_words(notes, words, step, holds):
    assert (notes.last(f"{words}\n\n$${step}$$")["finding"] == C) == holds


def test_a_miscopy_is_quoted_whole(notes):
    step = notes.last(rows("2 E[(X - m)^2] + c^2 - c", "c(c - 1) + 2 E[(X - m)]"))
    assert "it holds with `" in step["edit"] and "(X - m)^{2}" in step["edit"]
    assert step["counterexample"]


def test_a_stationary_point_does_not_tie_the_variable_of_a_later_derivative(notes):
    page = r"$$p = q$$ Then $$\frac{\partial^2}{\partial q^2} (2pq - q^2) = SIGN 2$$"
    assert notes.last(page.replace("SIGN", "-"))["finding"] == C
    assert notes.last(page.replace("SIGN", "+"))["finding"] != C


def test_a_vector_that_has_lost_its_transpose_is_not_taken_for_a_number(notes):
    page = r"$$s = r^T r$$ Then $$\frac{2a}{LEFT r} = 2 \frac{a}{LEFT r}$$"
    assert notes.last(page.replace("LEFT", "r^T"))["finding"] == C
    assert notes.last(page.replace("LEFT", "r"))["finding"] != C


def test_a_number_in_a_range_may_later_be_a_vector(notes):
    page = r"Let $x \in [a, b]$. Then $$x^T (x + y) = x^T x + PRODUCT$$"
    assert notes.last(page.replace("PRODUCT", "y^T x"))["finding"] == C
    assert notes.last(page.replace("PRODUCT", "y x"))["finding"] != C


def test_a_slip_that_leaves_a_side_with_no_value_is_not_called_false(notes):
    by_parts = r"\left[ x^2 e^{-x} \right]_0^\infty + \int_0^\infty x^2 e^{x} dx"
    step = notes.last(rows(r"\int_0^\infty 2 x e^{-x} dx", by_parts))
    assert step["finding"] == S and "`e^{- x}`" in step["edit"]
    assert "cannot be confirmed (" in step["message"] and "diverges" in step["message"]


def test_an_edit_never_quotes_half_a_fraction(notes):
    step = notes.last(rows(r"-\frac{g(u)}{h(u)} + w(u)", r"w(u) + \frac{-g(u)}{-h(u)}"))
    assert step["finding"] == S
    assert all(x.count("}{") == x.count("\\frac") for x in step["edit"].split("`"))


def test_a_tie_in_a_sentence_ends_with_its_section(notes):
    case, step = "Take the case $a = b$.\n\n", rows("a (c + 1)^2", "b (c^2 + 2c + 1)")
    assert notes.last(case + step)["finding"] == C
    assert notes.last(case + "## In general\n\n" + step)["finding"] != C


def test_two_values_of_a_name_are_not_taken_together(notes):
    formulas = (
        r"e_i = (\hat{y_i} - y_i)^2",
        r"e_i = \frac{1}{2} (\hat{y_i} - y_i)^2",
        r"E = \sum_{i=1}^N e_i = \sum_{i=1}^N \frac{1}{PARTS} (\hat{y_i} - y_i)^2",
    )
    page = "\n\nor\n\n".join(f"$${x}$$" for x in formulas)
    assert notes.last(page.replace("PARTS", "2"))["finding"] == C
    assert notes.last(page.replace("PARTS", "3"))["finding"] != C


def test_a_sum_that_is_set_aside_leaves_no_dot_product(notes):
    left = r"\sum_{i=1}^m a_i \mathbf{w}^T \mathbf{x}_i"
    assert notes.last(rows(left, r"\mathbf{w}^T \sum_{i=1}^m a_i \mathbf{x}_i"))["finding"] == C
    assert notes.last(rows(left, r"\mathbf{w} \sum_{i=1}^m a_i \mathbf{x}_i"))["finding"] != C


@pytest.mark.parametrize(
    ("facts", "step", "right", "wrong"),
    [
        # With a real λ, the equation leaves only sin θ = 0.
        (
            r"$$(\cos\theta - \lambda)^2 + \sin^2\theta = 0$$",
            r"(\cos\theta - \lambda)^2 + \sin^2\theta = (\lambda - \cos\theta)^2 SLIP \sin^2\theta",
            "+",
            "-",
        ),
        (r"$$a^2 + b^2 = 2ab$$", r"c + a + (a - b)^2 = c + a SLIP (b - a)^2", "+", "-"),
        (
            "$u$ and $v$ are orthogonal.",
            "(u + v)^T (u + v) = u^T u + SLIP u^T v + v^T v",
            "2",
            "3",
        ),
        (
            "$X$ and $Y$ are independent.",
            r"\mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y) + SLIP \mathrm{Cov}(X, Y)",
            "2",
            "3",
        ),
    ],
)
def test_a_slip_in_a_term_that_the_facts_make_idle_is_not_confirmed(
    notes, facts, step, right, wrong
):
    page = f"{facts}\n\n$${step}$$"
    assert notes.last(page.replace("SLIP", right))["finding"] == C
    assert notes.last(page.replace("SLIP", wrong))["finding"] != C


@pytest.mark.parametrize(("words", "is_kept"), [("Here", True), ("For instance,", False)])
def test_a_function_in_an_example_lapses(notes, words, is_kept):
    between = " ".join(f"$a_{{{n}}} = b + {n}$" for n in range(12))
    page = f"{words} $f(x) = x^2$ is convex. {between}\n\n$$f(2y) = 4 y^2$$"
    assert (notes.last(page)["finding"] == C) == is_kept


def test_a_definition_that_makes_a_term_vanish_confirms_no_slip_in_it(notes):
    by_x, by_y = (rf"\frac{{\partial}}{{\partial {x}}}" for x in "xy")
    by_both = r"\frac{\partial^2}{\partial x \partial y}"
    page = (
        rf"$$w(s, t) = DEFINED$$ $${by_both} w(x, y)^2 = 2 ({by_x} w(x, y)) ({by_y} w(x, y))"
        rf" SLIP 2 w(x, y) {by_both} w(x, y)$$"
    )
    assert notes.last(page.replace("DEFINED", "s^2 t").replace("SLIP", "+"))["finding"] == C
    wrong = notes.last(page.replace("DEFINED", "s^2 - t").replace("SLIP", "-"))
    assert (wrong["finding"], wrong["reason"]) == (O, "special case")
