"""Maths in a heading keeps its anchor, and is legible in the contents."""

import re

import markdown
import pytest
from pymdownx.slugs import slugify

from mdx_checks.site.plain import plain
from tests.host.sites import visible_text

PAGE = r"""
# On $\hat\theta$

[TOC]

## The $\alpha$ step
## The $\alpha$ step
## **Bold $a<b$** and $\frac{a+b}{c}$ `code`
## Case 1
## Case $1$
## 关于 \(x_i^2\) 的
## Named $x$ {#named}

=== "Tab $\beta$"

    Text
"""


def convert(extensions, options):
    md = markdown.Markdown(
        extensions=["toc", "attr_list", "pymdownx.arithmatex", "pymdownx.tabbed", *extensions],
        extension_configs={"pymdownx.tabbed": {"slugify": slugify()}, **options},
    )
    return md, md.convert(PAGE)


@pytest.mark.parametrize("toc", [{}, {"slugify": slugify(case="lower"), "anchorlink": True}])
@pytest.mark.parametrize("arithmatex", [{"generic": True}, {}, {"preview": False}])
def test_anchors_are_those_of_arithmatex(arithmatex, toc):
    options = {"pymdownx.arithmatex": arithmatex, "toc": toc}
    before, after = (
        re.findall(r' id="([^"]*)"', convert(extensions, options)[1])
        for extensions in ([], ["mdx_checks"])
    )
    assert len(before) == 9
    assert after == before


def test_every_copy_of_the_contents_is_plain_text():
    md, html = convert(["mdx_checks"], {})
    (title,) = md.toc_tokens
    names = [title["name"], *(entry["name"] for entry in title["children"])]
    assert names[:4] == ["On θ̂", "The α step", "The α step", "Bold a&lt;b and (a+b)/c code"]
    assert "Bold a<b and (a+b)/c code" in visible_text(md.toc)
    assert "Bold a<b and (a+b)/c code" in visible_text(html)
    assert html.count("<mjx-container") == 9


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\nabla_A \operatorname{tr} AB", "∇_A tr AB"),
        (r"(\mathbf{X}^\top X)^{-1}", "(Xᵀ X)⁻¹"),
        (r"\frac{\partial y}{\partial \lambda}", "∂ y/∂ λ"),
        (r"\frac{a+b}{c}", "(a+b)/c"),
        (r"\frac{1}{2n} \tfrac12", "1/(2n) 1/2"),
        (r"\hat\theta \bar{x} \tilde\mathbf{x}", "θ̂ x̄ x̃"),
        (r"e^{x+y} a_{ij} x_{\max}", "e^(x+y) aᵢⱼ x_max"),
        (r"O(n \sqrt{n+1} \sqrt[3]{n} \log n)", "O(n √(n+1) ³√n log n)"),
        (r"\mathbb{R}^n \subseteq \R \not\in A", "ℝⁿ ⊆ ℝ ∉ A"),
        (r"\sup \binom{n}{k} \pmod{p} \{x\}", "sup C(n, k) (mod p) {x}"),
        ("{" * 5000 + "x", "…"),
        (r"\begin{bmatrix} 4 & 6 \\ 6 & 14 \end{bmatrix}^{-1}", "[4 6; 6 14]⁻¹"),
        (r"\begin{aligned} a &= b \\[4pt] &= c \end{aligned}", "a = b = c"),
        ("x" * 300, "x" * 250 + "…"),
    ],
    ids=lambda value: value[:30],
)
def test_plain_text_of_a_formula(tex, text):
    assert plain(tex) == text
