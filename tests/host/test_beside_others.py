"""The plugin beside the plugins, extensions and scripts that a site already has."""

import json
import re
from html import unescape

import pytest

from mdx_checks.model.problem import Formula
from mdx_checks.site.typeset import typeset_page
from tests.host.sites import FALSE, TICK, TRUE, block, typeset, visible_text
from tests.typeset.pages import spoken

EVERY_DELIMITER = "$a$ \\(b\\)\n\n$$c$$\n\n\\[d\\]\n\n\\begin{align}e\\end{align}\n\n"
MORE = "\n\n<!-- more -->\n\n$$b \\label{y}$$"


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ({"inline_syntax": ["round"]}, ["b", "c", "d", r"\begin{align}e\end{align}"]),
        ({"inline_syntax": ["dollar"], "block_syntax": ["dollar"]}, ["a", "c"]),
        ({"inline_syntax": [], "block_syntax": ["square"]}, ["d"]),
    ],
)
def test_arithmatexs_choice_of_delimiters_holds_outside_blocks(site, options, shown):
    site.configure(markdown_extensions=[{"pymdownx.arithmatex": options}])
    site.page(f"{EVERY_DELIMITER}/// identity\n${TRUE}$\n///")
    assert site.build() == (0, "")
    assert typeset(site.html()) == [*shown, TRUE]


def test_packages_and_tags_are_settings(site):
    site.configure({"packages": ["physics"], "tags": "all", "macros": {"1": r"\mathbf{1}"}})
    site.page(r"$$\pdv{f}{x} \1$$")
    assert site.build() == (0, "")
    assert 'id="mjx-eqn:1"' in site.html()


def test_a_package_does_not_change_what_a_checked_formula_shows(site):
    site.configure({"packages": ["physics"]})
    tex = r"\sin[x] \div 1 = \sin x"
    site.page(f"$${tex}$$\n\n{block(tex)}")
    assert site.build() == (0, "")
    outside, inside, *_ = re.findall("<mjx-container.*?</mjx-container>", site.html())
    assert "∇" in spoken(outside)
    assert spoken(inside).replace("\u2061", "") == "sin[x]÷1=sinx"


def left_for_the_script(html):
    return [unescape(tex) for tex in re.findall(r'class="arithmatex"[^>]*>\\.([^<]*)\\.<', html)]


def test_without_typesetting_the_sites_own_macros_stand(site):
    site.configure({"typeset": False, "macros": {"tr": r"\operatorname{Sp}"}})
    square = r"given: $A \in \R^{n \times n}$"
    site.page(block(r"\norm{A} = \norm{A^T}", square) + r"$\R \norm{x} \tr$")
    assert site.build() == (0, "")
    texs = left_for_the_script(site.html())
    assert texs[-1] == r"\R \norm{x} \tr"
    result = typeset_page(list(map(Formula, texs)), [r"\def\R{r}\def\norm#1{n}"])
    assert result.errors == []
    assert spoken(result.html[2]) == "‖A‖=‖AT‖"
    assert spoken(result.html[-1]) == "rnSp"


def test_the_site_for_print_has_its_maths_and_keeps_equal_labels_apart(site):
    site.configure(theme="material", plugins=["mdx_checks", "print-site"])
    site.page("# One\n\n$$a \\label{x}$$\n\nSee \\eqref{x}.\n\n" + block(TRUE))
    site.write("docs/two.md", "# Two\n\n$$b \\label{x}$$\n\nSee \\eqref{x}.")
    assert site.build() == (0, "")
    html = site.html("print_page/index.html")
    assert typeset(html) == [r"a \label{x}", r"\eqref{x}", TRUE, r"b \label{x}", r"\eqref{x}"]
    assert html.count('url("../assets/mathjax/mjx-ncm-n-everyday.woff2")') == 1
    anchors = re.findall(r' id="(mjx-eqn[^"]*)"', html)
    assert len(set(anchors)) == 2
    assert re.findall(r'href="#(mjx-eqn[^"]*)"', html) == anchors
    site.write("docs/two.md", "# Two\n\n" + block(FALSE))
    assert site.build().status == 1
    assert not (site.root / "site/print_page/index.html").exists()


def test_on_a_blogs_index_each_reference_finds_its_own_equation(site):
    site.configure(theme="material", plugins=["blog", "mdx_checks"])
    post = "---\ndate: 2020-01-0{}\n---\n# Post\n\n$$a \\label{{x}}$$\n\n\\eqref{{x}} \\eqref{{y}}"
    for day in (1, 2):
        site.write(f"docs/blog/posts/{day}.md", post.format(day) + MORE)
    assert site.build() == (0, "")
    html = site.html("blog/index.html")
    first, second = re.findall(r' id="(mjx-eqn[^"]*)"', html)
    assert first != second
    assert re.findall(r'href="([^"]*#mjx-eqn[^"]*)"', html) == [
        *(f"#{first}", "../blog/2020/01/02/post/#mjx-eqn:y"),
        *(f"#{second}", "../blog/2020/01/01/post/#mjx-eqn:y"),
    ]
    assert ' id="mjx-eqn:y"' in site.html("blog/2020/01/01/post/index.html")


def test_a_feed_has_the_tex_that_arithmatex_gave_it(site):
    feed = {"abstract_chars_count": -1, "use_git": False, "date_from_meta": {"as_creation": "date"}}
    site.configure(site_url="http://localhost/", plugins=["mdx_checks", {"rss": feed}])
    site.page("---\ndate: 2020-01-01\n---\n# Post\n\nSo $a<b$ and\n\n$$c$$")
    assert site.build() == (0, "")
    (item,) = json.loads(site.html("feed_json_created.json"))["items"]
    assert visible_text(item["content_html"]).split() == ["Post", "So", r"\(a<b\)", "and", r"\[c\]"]
    assert "a&amp;lt;b" in site.html("feed_rss_created.xml").replace("&#38;", "&amp;")


def test_generated_markdown_is_typeset_and_checked_with_the_pages_macros(site):
    site.configure(
        plugins=["markdown-exec", "mdx_checks"],
        markdown_extensions=["pymdownx.superfences"],
    )
    site.write("theme/main.html", "<head></head>{{ page.toc }}{{ page.content }}")
    page = '$\\def\\two{{2}} a$\n\n```python exec="1"\nprint({!r})\n```'
    site.page(page.format("## About $\\beta$\n\n" + block(r"x + x = \two x")))
    assert site.build() == (0, "")
    assert typeset(site.html()) == [r"\def\two{2} a", r"\beta", r"x + x = \two x"]
    assert TICK in site.html()
    assert "About β - #" in site.html()
    site.page(page.format(block(FALSE)))
    assert site.build().status == 1
