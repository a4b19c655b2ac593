"""TeX that MathJax or KaTeX shows in a browser is shown here too."""

import re
from pathlib import Path

import pytest

from mdx_checks.model.settings import OPTIONAL_PACKAGES, PACKAGES
from mdx_checks.site.typeset import engine
from tests.typeset.pages import mathml, page, spoken


@pytest.mark.parametrize(
    ("tex", "shown"),
    [
        (r"\pu{3 kJ/mol}", "3 kJ/mol"),
        (r"\begin{prooftree}\AxiomC{A}\AxiomC{B}\BinaryInfC{C}\end{prooftree}", "ABC"),
        (r"\texttip{x}{a} \mathtip{y}{b} \toggle{c}{d}\endtoggle", "xaybcd"),
        (r"90\degree", "90°"),
        (r"a\*b", "a\u2062b"),
        (r"\text{a\dots b}", "a…b"),
        (r"\text{if \mathbf{x} is \frac{1}{2}}", "if x is 12"),
        (r"\color{var(--x)} y \color{color-mix(in srgb, red, var(--y))} z", "yz"),
        (r"\bbox[margin: 2px; background: yellow]{z}", "z"),
        (r"\infin \rarr \exist \Alpha", "∞→∃A"),
        (r"\left\llbracket x \right\rrbracket \lang y \rang", "⟦x⟧⟨y⟩"),
        (r"\gdef\mine#1{#1y} \mine{x}", "xy"),
        (r"\providecommand{\alpha}{a}\providecommand{\mine}[1]{#1}\alpha\mine{b}", "αb"),
        (r"\newcommand{\1}{\mathbf{1}} \1", "1"),
    ],
)
def test_it_is_shown(tex, shown):
    result = page(tex)
    assert result.errors == []
    assert spoken(result.html[0]) == shown


def test_every_synonym_of_katex_stands_for_something():
    script = (Path(engine.__file__).parent / "js/katex.js").read_text(encoding="utf-8")
    names = re.findall(r'(\w+): "', script)
    assert len(names) > 50
    errors = page(*(rf"\{name}{{a}}{{b}}" for name in names)).errors
    assert [message for _, message in errors if "Undefined" in message] == []


def test_chemistry_brings_its_font():
    result = page(r"\ce{2H2 + O2 -> 2H2O}")
    assert result.errors == []
    assert "mjx-mhc-m.woff2" in result.css


PHYSICS = [r"\pdv{f}{x}", r"\braket{a}{b}", r"\dd[2]{x}"]


def test_a_required_package_lasts_to_the_end_of_its_page_and_outranks_ours():
    result = page(PHYSICS[1], r"\require{physics}", *PHYSICS)
    assert result.html[1] == ""
    assert [spoken(html) for html in result.html if html] == ["⟨a⟩b", "∂f∂x", "⟨a|b⟩", "d2x"]
    assert spoken(page(PHYSICS[1]).html[0]) == "⟨a⟩b"


def test_a_package_can_be_set_for_the_site():
    result = page(*PHYSICS, packages=["physics"])
    assert [spoken(html) for html in result.html] == ["∂f∂x", "⟨a|b⟩", "d2x"]


@pytest.mark.parametrize("package", PACKAGES)
def test_every_package_that_may_be_set_leaves_plain_maths_alone(package):
    assert page("x^2", packages=[package]).html == page("x^2").html


def test_the_engine_and_the_settings_name_the_same_optional_packages():
    script = (Path(engine.__file__).parent / "js/packages.js").read_text(encoding="utf-8")
    assert re.findall(r'"(\w+)"', re.search("OPTIONAL = .*", script)[0]) == [*OPTIONAL_PACKAGES]


def test_a_package_that_writes_markup_cannot_be_required():
    result = page(r"\require{texhtml}<tex-html><b>x</b></tex-html>", r"\require{noundefined}\myop")
    assert mathml(result.html[0]).find(".//b") is None
    assert [index for index, _ in result.errors] == [1]


DISPLAYS = [
    "a",
    r"b \label{b}",
    r"\label{c} \begin{split} c \end{split}",
    r"d &= e \label{d}",
    r"\begin{equation} f \end{equation}",
    r"g \tag{*}",
]


@pytest.mark.parametrize(
    ("tags", "shown"),
    [
        ("ams", ["a", "(1)b", "(2)c", "(3)d=e", "(4)f", "(*)g"]),
        ("all", ["(1)a", "(2)b", "(3)c", "(4)d=e", "(5)f", "(*)g"]),
        ("none", ["a", "b", "c", "d=e", "f", "(*)g"]),
    ],
)
def test_numbering(tags, shown):
    assert [spoken(html) for html in page(*DISPLAYS, tags=tags).html] == shown
