"""Whatever the checker reads, MathJax must typeset."""

import tomllib
from pathlib import Path

import pytest

from mdx_checks.core.latex import spellings as known
from mdx_checks.core.operators.catalogue import SPELLINGS
from mdx_checks.model.problem import Formula
from mdx_checks.site.typeset import submit_page, typeset_page

CORPUS = sorted((Path(__file__).parents[1] / "corpus").glob("*.toml"))
SIZES = {name for name in known.MEANINGLESS if name.lower().startswith(r"\big")}
RULES = {r"\hline", r"\hdashline"}
# A use of each kind of spelling, which stands where @ is.
USES = {
    "a @ b": [
        *known.LETTERS,
        *known.FONT_SWITCHES,
        *known.NUMBER_SETS,
        *known.SIGNS,
        *known.GAPS,
        *known.INFIX_FRACTIONS,
    ],
    "@{a}": [*known.FONTS, *known.TEXT_FONTS, *known.ACCENTS, *known.TRANSPARENT],
    "\\@{a}": SPELLINGS,
    "@{a}{b}": [*known.FRACTIONS, *known.DECORATIONS - {r"\vspace"}],
    "a @{1em} b": [*known.SPACERS, r"\vspace"],
    "a @ 1em b": known.KERNS,
    r"\left( \sum@ | \right)": known.MEANINGLESS - RULES,
    "@(": SIZES | known.OPENING_SIZES | known.CLOSING_SIZES,
    r"\begin{array}{c} a \\ @ b \end{array}": RULES,
    r"\begin{aligned} a @ b \end{aligned}": known.ROW_BREAKS,
    "a = b @ = c": known.ROW_BREAKS,
    r"\begin{@} a \end{@}": {
        *known.LAYOUT_ENVIRONMENTS,
        *known.CASES_ENVIRONMENTS,
        *known.MATRIX_ENVIRONMENTS,
    }
    - known.ENVIRONMENTS_WITH_COLUMNS,
    r"\begin{@}{c} a \end{@}": ["array", "subarray"],
    r"\begin{@}{1} a \end{@}": known.ENVIRONMENTS_WITH_COLUMNS - {"array", "subarray"},
}


def test_every_spelling_is_typeset():
    texs = [use.replace("@", spelling) for use, kind in USES.items() for spelling in sorted(kind)]
    page = typeset_page([Formula(tex) for tex in texs])
    assert [(texs[index], message) for index, message in page.errors] == []


@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)
def test_every_readable_case_is_typeset(path):
    pages = {
        case["id"]: submit_page(
            [*(Formula(tex, display=False) for tex in case.get("given", [])), Formula(case["tex"])]
        )
        for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]
        if case["expect"] != "error"
    }
    assert pages
    assert {name: errors for name, page in pages.items() if (errors := page.result().errors)} == {}
