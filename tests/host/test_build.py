"""The plugin, and the extension alone, under each host."""

import json
import logging
import re
import signal
import socket
import subprocess
from urllib.request import ProxyHandler, build_opener

import markdown
import pytest

from mdx_checks.extension import ChecksError
from mdx_checks.site.wording import WORDINGS
from tests.host.sites import FALSE, TICK, TRUE, block, typeset, visible_text

INVERSE = r"(AB)^{-1} = B^{-1} A^{-1}"
LANGUAGES = [{"locale": name, "name": name, "default": name == "en"} for name in WORDINGS]


def in_three_languages(site):
    site.configure(theme="mkdocs", plugins=["mdx_checks", {"i18n": {"languages": LANGUAGES}}])


def test_every_failure_is_listed_and_only_failing_pages_are_held_back(site, caplog):
    site.page(block(TRUE))
    site.write("docs/a.md", block(FALSE) * 2)
    site.write("docs/b.md", "Text\n\n$\\nosuchcommand$")
    status, output = site.build()
    assert status == 1
    places = re.findall(r"(?m)^(\S+): error", output)
    assert places == ["docs/a.md:2:9", "docs/a.md:5:9", "docs/b.md:3:1"]
    assert [page.name for page in (site.root / "site").rglob("*.html")] == ["index.html"]
    assert re.fullmatch(r"Checked 3 blocks, 3 steps in \S+ s: 3 errors", caplog.messages[-1])


def test_the_mark_opens_to_what_the_verdict_rests_on(site):
    site.page(block(INVERSE, r"given: $A \in \mathbb{R}^{n \times n}$", "id: inverse"))
    site.build()
    mark = site.html().partition(TICK)[2]
    assert 'id="inverse"' in site.html()
    assert 'href="#inverse"' in site.html()
    for words in ("Checked numerically", "Hypotheses", "Inferred shapes", "is invertible"):
        assert words in visible_text(mark)
    assert 'data-tex="A \\in \\mathbb{R}^{n \\times n}"' in mark
    assert "mjx-error" not in mark


def test_a_definition_is_shown_as_assumed(site):
    site.page(block("y := x + x = 2x"))
    site.build()
    assert "step 1, as a premise or a definition" in site.html()


def test_an_erratum_shows_its_counterexample_typeset(site):
    site.page(block("AB = BA", r"given: $A, B \in \mathbb{R}^{n \times n}$", kind="erratum"))
    assert site.build() == (0, "")
    assert "This is wrong" in site.html()
    assert TICK not in site.html()
    assert any(tex.startswith(r"A = \begin{bmatrix}") for tex in typeset(site.html()))


def test_a_block_is_judged_once_and_marked_in_each_language(site, judged):
    in_three_languages(site)
    for suffix, note in (("md", "twice"), ("zh.md", "两倍"), ("ko.md", "두 배")):
        site.write(f"docs/index.{suffix}", block(rf"{TRUE} \quad \text{{({note})}}"))
    assert site.build() == (0, "")
    assert len(judged) == 1
    for language, folder in (("en", ""), ("zh", "zh/"), ("ko", "ko/")):
        assert WORDINGS[language].checked in site.html(f"{folder}index.html")


def test_failures_of_all_languages_are_listed_together_and_once(site):
    in_three_languages(site)
    site.page(block(TRUE))
    site.write("docs/index.ko.md", block(FALSE))
    site.write("docs/untranslated.md", block(FALSE))
    status, output = site.build()
    assert status == 1
    assert re.findall(r"(?m)^docs/(\S+)\.md:", output) == ["index.ko", "untranslated"]
    assert not (site.root / "site/ko/index.html").exists()


@pytest.mark.parametrize("theme", ["mkdocs", "readthedocs"])
def test_a_built_in_theme_gets_maths_and_a_search_without_tex(site, theme):
    site.configure(theme=theme, plugins=["search", "mdx_checks"])
    site.write("docs/a/b.md", "# About $\\alpha^2$\n\n" + block(r"\frac{x}{2} = 0.5 x"))
    assert site.build() == (0, "")
    html = site.html("a/b/index.html")
    assert TICK in html
    needed = re.findall(r'"(\.\./\.\./assets/[^"]+)"', html)
    assert len(needed) > 1
    assert all((site.root / "site/a/b" / url).is_file() for url in needed)
    (page, *_) = json.loads(site.html("search/search_index.json"))["docs"]
    assert (page["title"], page["text"].strip()) == ("About α²", "About α²")


def test_beside_arithmatex_everything_is_typeset_once(site):
    site.configure(markdown_extensions=[{"pymdownx.arithmatex": {"generic": True}}, "mdx_checks"])
    site.page("$a$ costs $5-$10\n\n" + block(TRUE))
    assert site.build() == (0, "")
    assert typeset(site.html()) == ["a", TRUE]
    assert "arithmatex" not in site.html()


def test_without_typesetting_arithmatexs_markup_is_left(site):
    site.configure({"typeset": False, "macros": {"Real": "R"}})
    site.page("$a<b$\n\n" + block(TRUE))
    assert site.build() == (0, "")
    found = re.findall(r'<(\w+) class="arithmatex"[^>]*>([^<]*)', site.html())
    assert found[:3] == [
        ("span", r"\(\newcommand{\Real}{R}\)"),
        ("span", r"\(a&lt;b\)"),
        ("div", rf"\[{TRUE}\]"),
    ]
    assert TICK in site.html()
    assert not (site.root / "site/assets/mathjax").exists()


def test_without_typesetting_the_sites_form_of_arithmatex_is_kept(site):
    site.configure({"typeset": False}, markdown_extensions=["pymdownx.arithmatex"])
    site.page("$a</script>b$")
    site.build()
    assert '<script type="math/tex">a< /script>b</script>' in site.html()


def test_a_macro_that_mathjax_rejects_is_reported_once_at_its_own_line(site):
    site.configure({"macros": {"good": "g", "open": r"\mathbb{R"}})
    site.page("$x$")
    site.write("docs/other.md", "$y$")
    status, output = site.build()
    assert status == 1
    ((line, code),) = re.findall(r"(?m)^mkdocs.yml:(\d+):\d+: error\[(\S+)\]", output)
    assert code == "bad-macro"
    assert "open:" in (site.root / "mkdocs.yml").read_text().split("\n")[int(line) - 1]


def test_a_blogs_excerpt_shows_its_blocks_and_adds_no_failure(site):
    site.configure(theme="material", plugins=["blog", "mdx_checks"])
    post = "---\ndate: 2020-01-01\n---\n# Post\n\n{}\n<!-- more -->\n\nRest"
    site.write("docs/blog/posts/a.md", post.format(block(TRUE)))
    assert site.build() == (0, "")
    assert TICK in site.html("blog/index.html")
    site.write("docs/blog/posts/a.md", post.format(block(FALSE)))
    assert re.findall(r"(?m)^(\S+): error", site.build().output) == ["docs/blog/posts/a.md:7:9"]
    assert not (site.root / "site/blog/index.html").exists()


def test_dirty_builds_keep_failing_and_notice_snippets(site):
    site.page('--8<-- "part.md"')
    site.write("part.md", block(TRUE))
    assert site.build().status == 0
    site.write("part.md", block(FALSE))
    for _ in range(2):
        assert site.build(dirty=True).status == 1
        assert not (site.root / "site/index.html").exists()


def test_a_preview_marks_the_wrong_step_and_escapes_the_authors_text(site, caplog):
    site.page(block(FALSE) + block(TRUE, "layout: <script>alert(1)</script>"))
    assert site.build("serve").status == 0
    html = site.html()
    assert "<mark>=</mark>" in html
    assert "Left side" in html
    assert TICK not in html
    assert "<script>alert" not in html
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


def test_serve_survives_a_failure_and_clears_it(site):
    site.page('--8<-- "part.md"')
    site.write("part.md", block(FALSE))
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def page_after(words):
        assert any(words in line for line in server.stdout)
        with build_opener(ProxyHandler({})).open(f"http://{address}/") as response:
            return response.read().decode()

    with site.start("mkdocs", "serve", "--livereload", "--strict", "-a", address) as server:
        try:
            assert 'class="mdx-banner"' in page_after("Serving on")
            site.write("part.md", block(TRUE))
            page = page_after("Reloading browsers")
        finally:
            server.send_signal(signal.SIGINT)
    assert TICK in page
    assert 'class="mdx-banner"' not in page


def test_gh_deploy_publishes_nothing_when_a_step_is_wrong(site):
    site.page(block(FALSE))
    subprocess.run(["git", "init", "-q"], check=True)
    status, output = site.run("mkdocs", "gh-deploy", "--dirty")
    assert status == 1
    assert "docs/index.md:2:9: error" in output
    assert "Traceback" not in output
    assert not list((site.root / ".git/refs/heads").iterdir())


ALONE = {"plugins": ["search"], "markdown_extensions": ["mdx_checks"]}


@pytest.mark.parametrize(
    ("host", "config"),
    [
        ("properdocs", {"theme": {"name": None, "custom_dir": "theme"}}),
        ("mkdocs", {"theme": "mkdocs", **ALONE}),
        ("zensical", {"theme": {"name": "material"}, **ALONE}),
    ],
)
def test_other_hosts_typeset_a_right_step_and_fail_on_a_wrong_one(site, host, config):
    site.configure(**config)
    site.page("---\ntitle: Page\n---\n\n" + block(r"\frac{x}{2} = 0.5 x"))
    assert site.run(host, "build").status == 0
    assert TICK in site.html()
    assert "<mjx-container" in site.html()
    assert not any("frac" in index.read_text() for index in site.root.glob("site/**/search*.json"))
    site.page("---\ntitle: Page\n---\n\n" + block(FALSE))
    status, output = site.run(host, "build")
    assert status != 0
    assert "docs/index.md:6:9: error" in output.partition("Traceback")[0]


def test_the_extension_alone_makes_a_page_that_needs_no_other_file(site, capsys):
    md = markdown.Markdown(
        extensions=["mdx_checks"], extension_configs={"mdx_checks": {"language": "ko"}}
    )
    html = md.convert(block(TRUE))
    assert WORDINGS["ko"].checked in html
    assert "data:font/woff2" in html
    assert md.reset().convert("No maths.") == "<p>No maths.</p>"
    with pytest.raises(ChecksError):
        md.reset().convert(block(FALSE))
    assert capsys.readouterr().err.startswith("<markdown>:2:9: error")
