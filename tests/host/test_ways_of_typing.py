"""However a block is typed, its true form passes and is typeset, and its false form fails."""

import re

import pytest

from tests.host.sites import FALSE, TICK, TRUE, block, typeset, visible_text

BODIES = {
    "inline": "So $@$ holds.",
    "spaced inline": "So $ @ $ holds.",
    "inline spaced at one end": "So $@ $ holds.",
    "inline touching Chinese": "于是$@$成立。",
    "inline touching Korean": "따라서 $@$이다.",
    "inline over two lines": "So $@\n$ holds.",
    "round brackets": r"So \(@\) holds.",
    "backticks in dollars": "So $`@`$ holds.",
    "display": "\n$$\n@\n$$\n",
    "display on one line": "$$@$$",
    "display in a paragraph": "Then\n$$\n@\n$$\nas claimed.",
    "display after text": "于是：$$@$$",
    "display opened after text": "Then $$\n@\n$$ as claimed.",
    "double dollars in a sentence": "For $$x$$ we have $$@$$ as claimed.",
    "adjacent displays": "$$y = y$$\n$$@$$",
    "touching displays": "$$y = y$$$$@$$",
    "blank lines in a display": "$$\n\n@\n\n$$",
    "indented rows": "$$\n\n        @\n$$",
    "square brackets": "\\[\n@\n\\]",
    "environment": "\\begin{equation}\n@\n\\end{equation}",
    "starred environment": "\\begin{align*}\n@\n\\end{align*}",
    "math fence": "```math\n@\n```",
    "tilde math fence": "~~~ math\n@\n~~~",
    "list": "- item $$@$$\n- more",
    "display under an item": "1. item\n   $$\n   @\n   $$",
    "quote": "> $$\n> @\n> $$",
    "table": "| a | b |\n| - | - |\n| $|x|$ | $@$ |",
    "bold": "**$@$**",
    "raw HTML": "<center>$@$</center>",
    "admonition": "!!! note\n\n    $$\n    @\n    $$",
    "another block": "/// details | More\n$@$\n///",
    "indented body": "\n    $$\n    @\n    $$",
    "zero-width spaces": "\u200b$$\u200b\n@\u200b\n\u200b$$",
    "code beside it": "`$y = 0$` and $@$\n\n```\n$$y = 0$$\n///\n```",
    "comment beside it": "<!-- $y = 0$\n///\n--> $@$",
    "heading": "### Why $@$",
    "another block's title": "/// details | Since $@$\nText\n///",
    "highlighted code": "So `#!math @` holds.",
    "beside a reference": "$$y = y \\label{eq:a=b}$$\nBy \\eqref{eq:a=b}, $@$.",
}
PLAIN = "/// identity\n\n$$\n@\n$$\n\n///"


def indented(margin, text=PLAIN):
    return "\n".join(margin + line for line in text.split("\n"))


PAGES = {name: f"/// identity\n{body}\n///\n" for name, body in BODIES.items()} | {
    "no space or blank line": "Text\n///identity\n$@$\n///\nText",
    "long fence": "///// identity | Title\n$@$\n/////",
    "upper case": "/// IDENTITY\n$@$\n///",
    "full-width signs": "/// identity｜标题\n    layout：numerator\n$@$\n///",
    "maths in the title": "/// identity | About $x^2$\n$@$\n///",
    "option after a tab": "/// identity\n\tgiven: $x \\in \\mathbb{R}$\n$@$\n///",
    "option without dollars": "/// identity\n    given: x \\in \\mathbb{R}\n$@$\n///",
    "trailing spaces": "/// identity  \n$@$  \n///  \n",
    "zero-width fence": "\u200b/// identity\u200b\n$@$\n\u200b///",
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "BOM": "\ufeff" + PLAIN,
    "front matter": "---\ntitle: $1 = 2$\n---\n\n" + PLAIN,
    "after a table": "| a |\n| - |\n| b |\n" + PLAIN,
    "before a rule": PLAIN + "\n---",
    "before a list": PLAIN + "\n- item",
    "in a tight item": "- item\n" + indented("    ") + "\n- next",
    "in a loose item": "1. item\n\n" + indented("    ") + "\n\n2. next",
    "in an item by two spaces": "- item\n\n" + indented("  "),
    "in an item by a tab": "- item\n\n" + indented("\t"),
    "on an item's first line": "- /// identity\n      layout: mixed\n  $@$\n  ///",
    "in a nested item": "- a\n\n    - b\n\n" + indented(" " * 8),
    "in a quote": indented("> "),
    "in a quote with options": "> /// identity\n>     layout: mixed\n> $@$\n> ///",
    "in a quote in an item": "- item\n\n" + indented("    > "),
    "in an admonition": "!!! note\n\n" + indented("    "),
    "right under an admonition": '!!! note "Title"\n' + indented("    "),
    "in details": "???+ note\n\n" + indented("    "),
    "in a tab": '=== "One"\n\n    Text\n\n=== "Two"\n\n' + indented("    "),
    "in a tab in an admonition": '!!! note\n\n    === "One"\n\n' + indented(" " * 8),
    "in a longer fence": f"//// tab | One\n{PLAIN}\n////",
    "in a fence as long": f"/// details | One\n{PLAIN}\n///",
    "in a definition": "Term\n\n:   Meaning\n\n" + indented("    "),
    "in a footnote": "Text[^1]\n\n[^1]: Note\n\n" + indented("    "),
    "in HTML with Markdown": f"<div markdown>\n{PLAIN}\n</div>",
}


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_true_form_is_ticked_and_typeset(site, page):
    site.page(page.replace("@", TRUE))
    assert site.verdicts() == ["holds"]
    assert site.build() == (0, "")
    html = site.html()
    assert html.count(TICK) == 1
    assert any(TRUE in tex for tex in typeset(html))
    prose = visible_text(re.sub(r"(?s)<code>.*?</code>|<!--.*?-->", "", html))
    assert not re.search(r"[$\\\ufdd0]|///", prose)


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_false_form_fails_at_its_sign(site, page):
    site.page(page.replace("@", FALSE))
    before = page[: page.index("@")].split("\n")
    place = f"docs/index.md:{len(before)}:{len(before[-1]) + FALSE.index('=') + 1}: error"
    for status, output in (site.command("check", "docs"), site.build()):
        assert status == 1
        assert output.startswith(place)
    assert not (site.root / "site/index.html").exists()


@pytest.mark.parametrize(
    ("name", "tag"),
    [("in a tight item", "li"), ("in a quote", "blockquote"), ("in a longer fence", "div")],
)
def test_block_stays_in_its_container(site, name, tag):
    site.page(PAGES[name].replace("@", TRUE))
    site.build()
    before = site.html().partition('<div class="mdx-block')[0]
    assert before.count(f"<{tag}") > before.count(f"</{tag}")


@pytest.mark.parametrize(
    "page",
    [
        f"```\n{PLAIN}\n```",
        f"````markdown\n```\n{PLAIN}\n```\n````",
        f"~~~\n{PLAIN}\n~~~",
        "Text\n\n" + indented("    "),
        "- item\n\n" + indented(" " * 8),
        "- item\n\n" + indented("    ", f"```\n{PLAIN}\n```"),
        indented("> ", f"```\n{PLAIN}\n```"),
        f"<!--\n{PLAIN}\n-->",
        f"<pre>\n{PLAIN}\n</pre>",
        "`/// identity` and `$@$`",
    ],
)
def test_in_code_or_a_comment_a_block_is_only_text(site, page):
    site.page(page.replace("@", FALSE))
    assert site.report() == {"blocks": [], "errors": []}
    assert site.build() == (0, "")
    assert FALSE in re.sub(r"</?span[^>]*>", "", site.html())
    assert "mdx-" not in site.html()


@pytest.mark.parametrize(
    "prose",
    [
        "$5 and $10",
        "from $5-$10, or $5/$10",
        "5$ and 10$",
        "$ 5 or $ 10",
        "价格是$5，另一个是$10。",
        "US$5.50, US$6",
        "$HOME and $PATH, or $HOME/$USER",
        "costs $$ a lot",
        "With x=1 the price is $$",
        "$$ means that it costs more",
        "in a shell, $$ is the process and x=1 a variable",
        "one $ sign\n\nanother $ sign",
    ],
)
def test_money_stays_text(site, prose):
    site.page(f"{prose}\n\nAnd $x$.")
    assert site.build() == (0, "")
    assert typeset(site.html()) == ["x"]
    assert prose.split() == visible_text(site.html()).split()[:-2]


@pytest.mark.parametrize(
    ("prose", "formulas"),
    [
        ("$5 buys $x$", ["x"]),
        ("$a$$b$", ["a", "b"]),
        (r"\$3 and $a_1 * b_1 * c$", ["a_1 * b_1 * c"]),
        (r"$\text{if $x$ is}$", [r"\text{if $x$ is}"]),
        (r"see \[1\] and \[a = b\]", ["a = b"]),
        ("$$\na\n+ b\n- c\n$$", ["a + b - c"]),
        ("> $$\n> a\n> > b\n> $$", ["a > b"]),
        ("[$x$](https://example.org/$a$b) <a title='$y$'>z</a>", ["x"]),
        (r"[V8](https://example.org/V8_\(engine\)) and https://example.org/?$a=1&$b=2", []),
        (r"\begin{document} text \end{document}", []),
        (
            r"\begin{prooftree}\AxiomC{A}\end{prooftree}",
            [r"\begin{prooftree}\AxiomC{A}\end{prooftree}"],
        ),
        ("$$\na = b\n\n% the next row\n\n= c\n$$", ["a = b % the next row = c"]),
        ("`#!math a_1` and `` `#!math b` `` and `#!python c`", ["a_1"]),
        ("/// tab | The $a$ case\nText\n///\n\n/// details | $$b$$\nText\n///", ["a", "b"]),
        (
            "By \\eqref{b} or \\ref{b}:\n\n$$a \\label{b}$$",
            [r"\eqref{b}", r"\ref{b}", r"a \label{b}"],
        ),
        (r"\ref{$a$}", ["a"]),
        (r"Write `\label{b}` there, and cite it as \ref{b}.", []),
    ],
)
def test_maths_outside_blocks_is_typeset(site, prose, formulas):
    site.page(prose)
    assert site.build() == (0, "")
    assert typeset(site.html()) == formulas


@pytest.mark.parametrize(
    ("page", "line"),
    [
        ("Text\n\n$$\nx = 1\n\nMore text.", 3),
        ("$$ x = 1\n\nMore text.", 1),
        ("So $$x^2$ and more.", 1),
        ("We have $$\n\\alpha", 1),
        ("x = 1 $$", 1),
        ("$$\nx = 1\n\nand then for $y$ we get\n\n$$\ny = 2\n$$", 1),
        ("$$\nx = 1\n\n于是得到\n\n$$\ny = 2\n$$", 1),
        ("$$\nx = 1\n\nThus:\n\n$$\ny = 2\n$$", 1),
        ("- item\n\n    $$\n    x = 1\n\n# Next", 3),
    ],
)
def test_a_display_left_open_is_an_error_at_its_opener(site, page, line):
    site.page(page)
    assert site.errors() == [("stray-delimiter", line)]
    status, output = site.build()
    assert status == 1
    assert re.findall(r"(?m)^docs/index.md:(\d+):\d+: error", output) == [str(line)]


def test_a_dollar_sign_can_be_escaped_in_a_block(site):
    site.page(f"/// identity\nFor \\$5: ${TRUE}$\n///")
    assert site.build() == (0, "")
    assert "For $5: " in site.html()


def test_maths_in_an_attribute_stays_as_typed(site):
    site.page("![plot of $x<1$](https://example.org/a.png)")
    site.build()
    assert 'alt="plot of $x&lt;1$"' in site.html()


def test_a_body_shares_the_pages_links_and_footnotes(site):
    site.page(f"/// identity\nSee [this][a][^1]: ${TRUE}$\n///\n\n[a]: https://a.org\n[^1]: Note")
    site.build()
    assert '<a href="https://a.org">this</a><sup id="fnref:1">' in site.html()


def test_tabs_are_kept_in_code_and_math_fences_are_still_read(site):
    site.configure(markdown_extensions=[{"pymdownx.superfences": {"preserve_tabs": True}}])
    site.page(f"/// identity\n```math\n{TRUE}\n```\n\n```\n\tcode\n```\n///\n" + block(TRUE))
    assert site.build() == (0, "")
    assert site.html().count(TICK) == 2
    assert "\tcode" in site.html()
