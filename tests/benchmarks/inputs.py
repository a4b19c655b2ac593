"""Generated sites: true two-step derivations, each with its own letters and coefficients."""

import random
import re
from itertools import count, cycle, islice
from string import Template


class Blank(Template):
    delimiter = "@"


MATRIX = r"@A \in \mathbb{R}^{m \times n}"
SQUARE = r"@A, @B \in \mathbb{R}^{n \times n}"
VECTORS = r"@x, @y \in \mathbb{R}^n"
# Hypotheses, then the three sides with their signs. @p and @q are coefficients.
DERIVATIONS = {
    "expansion": (
        [MATRIX, r"@x \in \mathbb{R}^n", r"@y \in \mathbb{R}^m"],
        r"\|@A @x - @p @y\|^2",
        r"= (@A @x - @p @y)^T (@A @x - @p @y)",
        r"= @x^T @A^T @A @x - 2 \cdot @p @y^T @A @x + @p^2 @y^T @y",
    ),
    "trigonometry": (
        [r"@x, @y \in \mathbb{R}"],
        r"@p \sin(@x + @y) + @p \sin(@x - @y)",
        r"= 2 \cdot @p \sin(@x) \cos(@y)",
        r"= 4 \cdot @p \sin\frac{@x}{2} \cos\frac{@x}{2} \cos(@y)",
    ),
    "gradient": (
        [SQUARE],
        r"\nabla_{@A} \operatorname{tr}(@p @A @B @A^T + @q @A)",
        r"= @p @A @B^T + @p @A @B + @q I",
        r"= @p @A (@B + @B^T) + @q I",
    ),
    "hessian": (
        [MATRIX, r"@x \in \mathbb{R}^n", r"@y \in \mathbb{R}^m"],
        r"\nabla^2_{@x} \left( \|@A @x - @y\|^2 + @p \|@x\|^2 \right)",
        r"= 2 @A^T @A + 2 \cdot @p I",
        r"= 2 (@A^T @A + @p I)",
    ),
    "solving": (
        [
            MATRIX,
            r"@x \in \mathbb{R}^n",
            r"@y \in \mathbb{R}^m",
            r"@A^T (@A @x - @y) + @p @x = 0",
        ],
        r"@x",
        r"= (@A^T @A + @p I)^{-1} @A^T @y",
        r"= @A^T (@A @A^T + @p I)^{-1} @y",
    ),
    "inequality": (
        [VECTORS],
        r"@p @x^T @y",
        r"\le @p \|@x\| \|@y\|",
        r"\le \frac{@p}{2} \left( @q \|@x\|^2 + \frac{1}{@q} \|@y\|^2 \right)",
    ),
    "inverse": (
        [SQUARE],
        r"@p @A^{-1} - @p @B^{-1}",
        r"= @p @A^{-1} (I - @A @B^{-1})",
        r"= @p @A^{-1} (@B - @A) @B^{-1}",
    ),
    "sums": (
        [VECTORS],
        r"\sum_{i=1}^n (@{x}_i - @p @{y}_i)^2",
        r"= \|@x - @p @y\|^2",
        r"= @x^T @x - 2 \cdot @p \sum_{i=1}^n @{x}_i @{y}_i + @p^2 @y^T @y",
    ),
}
PROSE = "Each step follows from the one before it, for any size $n$, by the usual rules.\n"


def block(hypotheses, left, *steps):
    options = "".join(f"    given: ${hypothesis}$\n" for hypothesis in hypotheses)
    rows = " \\\\\n".join(f"  &{step}" for step in steps)
    body = f"\\begin{{aligned}}\n{left}\n{rows}\n\\end{{aligned}}"
    return f"/// identity\n{options}\n$$\n{body}\n$$\n\n///\n"


def blocks(kinds=tuple(DERIVATIONS)):
    """Endlessly many, no two alike."""
    chance = random.Random(0)
    for number, kind in zip(count(2), cycle(kinds)):
        names = dict(
            zip("ABxy", chance.sample("ABCMPX", 2) + chance.sample("uvwxyz", 2), strict=True)
        )
        yield Blank(block(*DERIVATIONS[kind])).substitute(names, p=number, q=chance.randint(2, 9))


def pages(how_many, blocks_each):
    supply = blocks()
    return [
        f"# Page {number}\n\n"
        + "\n".join(f"{PROSE}\n{text}" for text in islice(supply, blocks_each))
        for number in range(how_many)
    ]


def notes(how_many, displays_each):
    """The same pages as nobody has marked them up: each hypothesis is a sentence."""
    unmarked = (re.sub(r"^///.*\n", "", x, flags=re.M) for x in pages(how_many, displays_each))
    sections = (page.replace(PROSE, "## A result\n") for page in unmarked)
    return [re.sub(r"^ +given: (.*)", r"Let \1.", page, flags=re.M) for page in sections]


def long_section(givens):
    """One page, on which each `given` block declares a matrix that the next block uses."""
    text = "# A section\n"
    for k in range(1, givens + 1):
        matrix = f"A_{{{k}}}"
        text += f"\n/// given\n\nLet ${matrix} \\in \\mathbb{{R}}^{{m \\times n}}$.\n\n///\n\n"
        text += block([], f"({k + 1} {matrix}^T {matrix})^T", f"= {k + 1} {matrix}^T {matrix}")
    return [text]


def long_chain(steps):
    """One page with one block."""
    rows = (rf"= ({k} A + B)^T x - {k - 1} A^T x" for k in range(2, steps + 2))
    hypotheses = [r"A, B \in \mathbb{R}^{m \times n}", r"x \in \mathbb{R}^m"]
    return ["# A chain\n\n" + block(hypotheses, "(A + B)^T x", *rows)]
