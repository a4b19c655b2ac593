import json
import re
from base64 import b64decode
from itertools import pairwise
from xml.etree import ElementTree

import pytest

from mdx_checks.site.typeset import assets, engine, head, standalone_css
from mdx_checks.site.typeset.elements import own_css, own_html
from tests.typeset.pages import mathml, page, spoken


def test_a_formula_is_drawn_for_the_eye_and_given_as_mathml():
    (html,) = page(r"\frac{a}{b}").html
    assert ElementTree.fromstring(html).find("mjx-math").get("aria-hidden") == "true"
    assert ElementTree.tostring(mathml(html), encoding="unicode") == (
        '<math display="block"><mfrac><mi>a</mi><mi>b</mi></mfrac></math>'
    )
    assert "data-latex" not in html


@pytest.mark.parametrize(
    ("tex", "message"),
    [
        (r"\myop{A}", r"Undefined control sequence \myop"),
        (r"\frac{a}{b", "Missing close brace"),
        (r"{a", "missing close brace"),
        (r"a}", "Extra close brace"),
        (r"{a & b}", "Misplaced &"),
        (r"x^a^b", "Double exponent"),
        (r"\left( x", r"missing \right"),
        (r"\begin{nothing}x\end{nothing}", "Unknown environment"),
        (r"\eqref{nowhere}", r"no numbered equation on this page has \label{nowhere}"),
        (r"x \label{a} \notag \eqref{a}", r"no numbered equation on this page has \label{a}"),
        (r"\text{\myop}", r"Undefined control sequence \myop"),
        (r"\pdv{f}{x}", "needs the setting `packages: [physics]`"),
    ],
)
def test_bad_tex_is_an_error_and_spares_its_neighbours(tex, message):
    result = page("a", tex, "b")
    ((index, said),) = result.errors
    assert index == 1
    assert message in said
    assert ElementTree.fromstring(result.html[1]).text == tex
    assert [spoken(result.html[0]), spoken(result.html[2])] == ["a", "b"]


@pytest.mark.parametrize("display", [True, False])
@pytest.mark.parametrize(
    "tex",
    [
        r"a = b \\ = c",
        r"a = b \\\ = c",
        r"a &= b \\ &= c",
        "a &= b \\\\ &= c % a comment",
    ],
)
def test_rows_with_no_environment_break_as_rows(tex, display):
    result = page(tex, display=display)
    assert result.errors == []
    drawn = ElementTree.fromstring(result.html[0])
    rows = drawn.findall(".//tex-mtr") + drawn.findall(".//tex-linebox")
    assert len(rows) == 2 or drawn.find(".//tex-break[@newline]") is not None


@pytest.mark.parametrize(
    ("tex", "shown"),
    [
        (r"a \tag{1} \\ b \tag{2}", "(1)a(2)b"),
        (r"\begin{aligned} a &= b \tag{3} \end{aligned}", "(3)a=b"),
        (r"\text{by lemma_2 & \alpha}", "by lemma_2 & α"),
        (r"\text{正规方程 정규방정식}", "正规方程 정규방정식"),
        ("α ≤ β × γ，", "α≤β×γ，"),
        (r"\require{cancel}\cancel{x}", "x"),
        (r"\bm{x}", "x"),
        ("x^\u200b2", "x2"),
        (r"\large \begin{align} a &= b \end{align}", "a=b"),
        (r"\begin{equation}\begin{split} a \tag{1} \end{split}\end{equation}", "(1)a"),
        (r"\begin{equation}\begin{align*} a \end{align*}\end{equation}", "a"),
        (r"a &= b \hfill c", "a=bc"),
        (r"\color{red} a \fcolorbox{blue}{#ff0}{b} \bbox[2px,border:1px solid red]{c}", "abc"),
    ],
)
def test_habits_of_real_notes(tex, shown):
    result = page(tex)
    assert result.errors == []
    assert spoken(result.html[0]) == shown


@pytest.mark.parametrize("font", [r"\mathbf", r"\mathrm", r"\boldsymbol", r"\operatorname"])
@pytest.mark.parametrize(("typed", "meant"), [("A^TB", "A^{T}B"), ("a_ib", "a_{i}b")])
def test_a_script_without_braces_is_one_letter_in_any_font(font, typed, meant):
    for html in page(f"{font}{{{typed}}}", f"{font}{{{meant}}}").html:
        (script,) = (node[1] for node in mathml(html).iter() if node.tag in ("msub", "msup"))
        assert "".join(script.itertext()) == typed[2]


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        (r"\newcommand{\mine}{y}", r"\mine"),
        (r"\def\mine{y}", r"\mine"),
        (r"\let\mine=y", r"\mine"),
        (r"\DeclareMathOperator{\mine}{y}", r"\mine"),
        (r"\DeclarePairedDelimiter\mine{(}{)}", r"\mine{y}"),
        (r"\newenvironment{mine}{y}{}", r"\begin{mine}\end{mine}"),
    ],
)
def test_a_definition_reaches_to_the_end_of_its_page_only(definition, use):
    result = page(use, definition, use)
    assert [index for index, _ in result.errors] == [0]
    assert result.html[1] == ""
    assert "y" in spoken(result.html[2])
    assert [index for index, _ in page(use).errors] == [0]


def test_a_remembered_formula_follows_the_macros_in_force():
    redefined = page(r"\alpha", r"\renewcommand{\alpha}{z}", r"\alpha")
    assert [spoken(redefined.html[0]), spoken(redefined.html[2])] == ["α", "z"]
    assert spoken(page(r"\alpha", macros=[r"\def\alpha{w}"]).html[0]) == "w"
    assert spoken(page(r"\alpha").html[0]) == "α"


def test_a_bad_site_macro_is_named():
    result = page(r"\good", macros=[r"\newcommand{\bad}{", r"\newcommand{\good}{g}"])
    assert result.macro_errors == [(0, "Missing close brace")]
    assert spoken(result.html[0]) == "g"


def test_equations_are_numbered_by_page_and_may_be_cited_early():
    plain, labelled = (
        r"\begin{equation}a\end{equation}",
        r"\begin{equation}b\label{b}\end{equation}",
    )
    for _ in range(2):
        result = page(r"\eqref{b}", plain, plain, labelled, r"\ref{b}")
        assert [spoken(html) for html in result.html] == ["(3)", "(1)a", "(2)a", "(3)b", "3"]
    assert 'href="#mjx-eqn:b"' in result.html[0]
    assert result.html[3].count('id="mjx-eqn:b"') == 1
    assert page(r"\eqref{b}").errors
    assert page(r"\eqref{b}", labelled, labelled).errors == [(2, "Label 'b' multiply defined")]


@pytest.mark.parametrize(
    "tex",
    [
        r"\href{javascript:alert(1)}{x}",
        r"\href{ JavaScript:alert(1)}{x}",
        r"\href{data:text/html,x}{x}",
        r'\mmlToken{mi}[href="javascript:alert(1)"]{x}',
        r'\mmlToken{mi}[style="position:fixed"]{x}',
        r'\mmlToken{mi}[class="md-header"]{x}',
        r'\mmlToken{mi}[id="__search"]{x}',
        r'\mmlToken{mi}[mathcolor="red;position:fixed"]{x}',
        r"\bbox[position:fixed]{x}",
        r"\bbox[border-image:url(/x.png)]{x}",
        r"\colorbox{url(/x.png)}{x}",
        r"\color{var(--x, url(/x.png))}x",
        r"\bbox[background:image-set(var(--x) 1x)]{x}",
        r'\color{red" onclick="alert(1)}x',
        r"\unicode[serif;position:fixed]{66}",
    ],
)
def test_tex_cannot_write_links_styles_or_markup(tex):
    result = page(tex)
    assert len(result.errors) == 1
    assert [node.tag for node in ElementTree.fromstring(result.html[0]).iter()] == ["code"]


@pytest.mark.parametrize(
    "tex",
    [
        r"\text{</style><script>alert(1)</script>}",
        r"\verb|<script>|",
        r'x \tag{"><script>} \label{"><script>}',
        r"\undefined <script>",
    ],
)
def test_markup_in_tex_stays_text(tex):
    result = page(tex)
    assert "<script" not in re.sub(r'="[^"]*"', "", result.html[0])
    assert "<" not in result.css


def test_commands_that_restyle_the_page_show_only_their_maths():
    styled = page(r"\require{html}\style{top:0}{\class{md-header}{\cssId{a}{\data{b=c}{x}}}}")
    assert styled.html == page("{{{{x}}}}").html


def test_a_style_keeps_only_its_looks():
    assert 'style="color: red;"' in page(r"\style{color:red;position:fixed}{x}").html[0]


def test_web_links_are_kept():
    assert 'href="../proofs/#a"' in page(r"\href{../proofs/#a}{x}").html[0]


def doubling(body):
    names = "abcdefghijklmnopqrstuvwxyz"
    steps = (rf"\def\z{new}{{{body}}}".replace("@", rf"\z{old} ") for old, new in pairwise(names))
    return r"\def\za{x}" + "".join(steps) + r"\zz"


TOO_LARGE = {
    "4 MB": ("x+" * 2_000_000, "50,000 characters"),
    "brackets": ("(" * 20_000 + "x" + ")" * 20_000, "symbols and groups"),
    "braces": ("{" * 20_000 + "x" + "}" * 20_000, "nest"),
    "tower": ("2^{" * 150 + "2" + "}" * 150, "levels of nesting"),
    "recursion": (r"\def\a{\a}\a", "macro expansions"),
    "recursion in groups": (r"\def\a{\frac{\a}{\a}}\a", "nest"),
    "doubling": (doubling(r"\frac{@}{@}"), "macro expansions"),
    "long recursion": (r"\def\a{" + " " * 40_000 + r"\a}\a", "expanded macros"),
    "long text": (r"\def\a{\text{" + "x" * 40_000 + r"}}\a\a", "characters to draw"),
    "alignat": (r"\begin{alignat}{1000000000}a\end{alignat}", "repeated columns"),
    "array": (r"\begin{array}{*{1000000000}{c}}a\end{array}", "repeated columns"),
    "table": (r"\begin{matrix}" + "&" * 999 + r"\\" * 999 + r"x\end{matrix}", "table cells"),
}


@pytest.mark.parametrize(("tex", "limit"), TOO_LARGE.values(), ids=TOO_LARGE)
def test_limits(tex, limit):
    result = page(tex, "y")
    ((index, message),) = result.errors
    assert index == 0
    assert message.startswith("too large to typeset")
    assert limit in message
    assert spoken(result.html[1]) == "y"


def test_the_head_loads_just_the_fonts_in_use_from_the_site():
    html = head(page(r"x \in \mathbb{R}").css, "../..")
    preloaded = re.findall(r'<link rel="preload" href="\.\./\.\./([^"]+)"', html)
    fonts = ("zero", "n-everyday", "ds-everyday")
    assert preloaded == [f"assets/mathjax/mjx-ncm-{name}.woff2" for name in fonts]
    assert re.findall(r'url\("\.\./\.\./([^"]+)"', html) == preloaded
    assert html.count("url(") == len(preloaded)
    assert re.findall(r'ncm-(\w+)[^>]*fetchpriority="low"', html) == ["n", "ds"]
    assert all(assets()[name].is_file() for name in [*preloaded, "assets/mathjax/LICENSE"])
    assert "GUST Font License" in assets()["assets/mathjax/FONT-LICENSE.txt"].read_text()
    assert head(page().css, ".") == ""


def test_a_standalone_sheet_holds_its_fonts():
    urls = re.findall(r'url\("([^"]+)"', standalone_css(page("x").css))
    assert [b64decode(url.removeprefix("data:font/woff2;base64,")) for url in urls] == [
        assets()[f"assets/mathjax/mjx-ncm-{name}.woff2"].read_bytes()
        for name in ("zero", "n-everyday")
    ]


@pytest.mark.parametrize(
    ("tex", "font"), [(r"\aleph", "n"), (r"\mathbb{W}", "ds"), (r"\bigsqcup_i x", "lo")]
)
def test_a_page_with_a_rare_character_gets_the_whole_font(tex, font):
    everyday = r"\sum_i \alpha_i \mathbf{x}_i \in \mathbb{R}"
    assert f"mjx-ncm-{font}-everyday.woff2" in page(everyday).css
    assert f"mjx-ncm-{font}.woff2" in page(everyday, tex).css


VARIED = [
    r"\left( \frac{\partial \|\mathbf{b} - A\mathbf{x}\|_2^2}{\partial \mathbf{x}} \right)^T \\ x",
    r"\begin{align} \sum_{i=1}^n a_i &= \underbrace{\sqrt[3]{x'}}_{k} \\ &\ne \hat{y} \end{align}",
    r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \\ 5 & 6 \\ 7 & 8 \end{bmatrix} {\Large\color{red}\cal L}",
    r"\begin{multline} \mathfrak{g} \boldsymbol{\theta} \\ \text{é 中}\xmapsto a\end{multline}",
    r"\ce{2H2 + O2 <=>[a] 2H2O}",
    r"\mathbb{R} \mathsf{T} \mathscr{F} \mathtt{Ж} \overbrace{a+b+c+d+e+f} \bigoplus \leadsto",
]


def test_every_font_that_a_sheet_names_is_published():
    names = re.findall(r'url\("\./([^"]+)"', head(page(*VARIED).css, "."))
    assert len(names) > 8
    assert set(names) <= set(assets())


def test_neither_tuning_nor_earlier_pages_change_the_output():
    page(*reversed(VARIED), r"\require{physics}\ce{A -> B}")
    late = page(*VARIED)
    formulas = [(tex, True) for tex in VARIED]
    request = {"prelude": "", "macros": [], "packages": [], "tags": "ams", "formulas": formulas}
    with engine.start(tuple(name for name in engine.SCRIPTS if name != "speed")) as fresh:
        expected = fresh.execute(f"typesetPage({json.dumps(request)})")
    assert late.errors == []
    assert (late.html, late.css) == ([*map(own_html, expected["html"])], own_css(expected["css"]))
