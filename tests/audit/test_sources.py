import json

import pytest

WRONG, RIGHT = "(a - b)^2 = a^2 + 2ab + b^2", r"\frac{x_1 + x_1}{2} = x_1"


def places(steps):
    return [(step["path"], step["line"], step["column"], step["finding"]) for step in steps]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", r"So \\(@\\) holds."),
        ("a.md", "\\\\[\n@\n\\\\]"),
        ("a.md", "In a sentence, $$@$$ holds."),
        ("a.md", "> $$\n> @\n> $$"),
        ("a.md", "```{math}\n:label: square\n\n@\n```"),
        ("a.md", ":::{math}\n:label: square\n@\n:::"),
        ("a.md", "So {math}`@` holds."),
        ("a.md", "````{prf:theorem} Squares\n:label: t\n```{math}\n@\n```\n````"),
        ("a.md", "```{note}\n$$@$$ (square)\n```\n\n```{code-cell} r\n$x = 1$\n```"),
        ("a.qmd", "```{python}\nprint('$1 = 2$')\n```\n\n::: {#thm-a}\n$$\n@\n$$ {#eq-a}\n:::"),
        ("a.tex", "\\begin{document}\n    ``So'' \\begin{align*}\n      @ % = 3\n\\end{align*}"),
        ("a.tex", "% $1 = 2$\n\\verb|$1 = 2$| 5\\% \\[ @ \\]\n\\end{document} $1 = 2$"),
        ("a.tex", "\\def\\be{\\begin{equation}}\\def\\ee{\\end{equation}}\n\\be\n% why\n@\n\\ee"),
    ],
)
def test_dialects(notes, name, text):
    typed = text.replace("@", WRONG)
    before = typed[: typed.index(WRONG) + WRONG.index("=")].split("\n")
    assert places(notes.steps(typed, name)) == [(name, len(before), len(before[-1]) + 1, "suspect")]
    assert notes.findings(text.replace("@", RIGHT), name) == ["confirmed"]


def test_kramdown_takes_one_backslash_off(notes):
    text = r"\\[ \begin{aligned} x\_1 + x\_1 &= 2 x\_1 \\\\ &= \\{3x\_1\\} - x\_1 \end{aligned} \\]"
    assert notes.findings(text) == ["confirmed"] * 2


def test_a_notebook_is_one_page_and_its_code_is_not_read(notes):
    cells = [
        {"cell_type": "markdown", "source": ["Let $f(x) = x^3$."]},
        {"cell_type": "code", "source": ["'$1 = 2$'"]},
        {"cell_type": "markdown", "source": ["Then\n", "$$f'(x) = 2x^2$$"]},
    ]
    _, step = notes.steps(json.dumps({"cells": cells}, indent=1), "a.ipynb")
    assert (step["finding"], step["cell"], step["cell_line"]) == ("suspect", 3, 2)
    assert "(cell 1, line 1)" in step["message"]


def test_tex_with_its_macros_and_inputs(notes):
    notes.write("own.sty", r"\providecommand{\sq}[1]{\ensuremath{{#1}^2}}")
    notes.write(
        "parts/one.tex",
        "\\input{main}\n$\\sq{y} = \\sq{\\len{2x}}$\n$\\sq{(x - 1)} = x^2 + 2x + 1$",
    )
    notes.write("latin.tex", b"\xe9")
    notes.write(
        "main.tex",
        "\\usepackage{amsmath,own}\n\\DeclarePairedDelimiter\\len{\\lvert}{\\rvert}\n"
        "\\newcommand{\\note}{$1 = 2$}\nLet $y = 2x$.\n"
        "\\input{parts/one}\\input{gone}\\input{latin}",
    )
    steps = notes.steps()
    assert [(path, line, finding) for path, line, _, finding in places(steps)] == [
        ("main.tex", 4, "open"),
        ("parts/one.tex", 2, "confirmed"),
        ("parts/one.tex", 3, "suspect"),
    ]
    assert "(main.tex, line 4)" in steps[1]["message"]


def test_macros_of_the_page_and_of_the_site(notes):
    notes.write("mkdocs.yml", "site_name: a\nplugins:\n- mdx_checks:\n    macros: {two: '2'}")
    text = "\\newcommand{\\three}{3}\n\n$\\def\\five{5}$ $$\\two + \\three = \\five$$"
    assert notes.findings(text, "docs/a.md") == ["confirmed"]
