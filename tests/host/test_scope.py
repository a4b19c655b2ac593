"""What is in force where a block stands, and where its text came from."""

import pytest

from mdx_checks.document.problems import questions
from mdx_checks.document.scanner import scan
from mdx_checks.model.settings import Settings
from tests.host.sites import EXTENSIONS, FALSE, TICK, TRUE, block


def problems(text, **settings):
    asked = questions(scan(text), Settings(**settings), seed=0)
    return [question.problem for question in asked if question.block.kind != "given"]


def given(tex, *options):
    return block(tex, *options, kind="given")


def test_a_given_lasts_to_the_end_of_its_section():
    claim, own = block("a b c = c b a"), block("a b = b a", "given: $c > 0$")
    page = (
        f"{given('a > 0')}# One\n{claim}## Two\n{given('b > 0')}{own}"
        f"### Three\n{claim}```\n# code\n```\n{claim}\nFour\n----\n{claim}"
    )
    in_force = ["".join(each.tex[0] for each in problem.givens) for problem in problems(page)]
    assert in_force == ["a", "abc", "ab", "ab", "a"]


def test_the_nearest_layout_wins():
    page = (
        f"{block(TRUE)}# One\n/// given\n    layout: denominator\n///\n"
        f"{block(TRUE, 'layout: mixed')}{block(TRUE)}# Two\n{block(TRUE)}"
    )
    layouts = [problem.layout for problem in problems(page, layout="numerator")]
    assert layouts == ["numerator", "mixed", "denominator", "numerator"]


def test_a_formula_knows_the_macros_before_it():
    definition = r"\newcommand{\b}{2}"
    first, second = problems(f"{block(TRUE)}${definition}$\n{block(TRUE)}", macros=("site",))
    assert first.body[0].macros == ("site",)
    assert second.body[0].macros == ("site", definition)


def test_a_name_is_defined_only_once_in_a_section(site):
    first = block("J(w) = (w + w)^2 = 4 w^2")
    site.page(first)
    assert site.verdicts() == ["holds"]
    site.page(first + block("J(w) = (w - w)^2 = 0"))
    assert site.verdicts() == ["holds", "error"]
    site.page("## One\n\n" + first + "\n## Two\n\n" + block("J(w) = (w - w)^2 = 0"))
    assert site.verdicts() == ["holds", "holds"]


def test_a_faulty_hypothesis_is_reported_once(site):
    site.page(given(r"x > \nonsense") + block(TRUE) + block("x = x"))
    assert [line for _, line in site.errors()] == [2]


@pytest.mark.parametrize(
    ("include", "options"),
    [
        ('--8<-- "parts/a.md"', {}),
        ('- item\n\n    --8<-- "parts/a.md:proof"', {}),
        ('--8<-- "parts/a.md:3:8"', {"dedent_subsections": True}),
        ("--8<--\nparts/outer.md\n--8<--", {}),
        ('--8<-- "a.md"', {"base_path": ["parts"]}),
        ("Text", {"auto_append": ["parts/a.md"]}),
    ],
)
def test_a_snippet_is_reported_at_its_own_file_and_line(site, include, options):
    site.configure(markdown_extensions=[{"pymdownx.snippets": options}])
    site.page(f"---\ntitle: Page\n---\n\n{include}\n")
    site.write("parts/outer.md", 'Text\n\n--8<-- "parts/a.md"\n')
    part = "\ufeffText\r\n\r\n<!-- --8<-- [start:proof] -->\n{}<!-- --8<-- [end:proof] -->\n"
    site.write("parts/a.md", part.format(block(FALSE)))
    for status, output in (site.command("check", "docs"), site.build()):
        assert status == 1
        assert output.startswith("parts/a.md:5:9: error")
    site.write("parts/a.md", part.format(block(TRUE)))
    assert site.build() == (0, "")
    assert TICK in site.html()


def test_a_snippet_that_is_no_page_is_checked_only_where_it_is_included(site):
    site.configure(exclude_docs="parts/")
    site.page(given("x > 0") + '--8<-- "docs/parts/a.md"')
    site.write("docs/parts/a.md", block(r"\sqrt{x^2} = x"))
    assert site.verdicts() == ["holds", "holds"]
    assert site.command("explain", "docs/parts/a.md:2").status == 0


@pytest.mark.parametrize("name", ["docs/bad.md", "part.md"])
def test_a_file_that_is_not_utf8_is_named(site, name):
    site.page('--8<-- "part.md"\n')
    site.write("docs/other.md", block(FALSE))
    site.write(name, "Text\n正规方程".encode("gbk"))
    for status, output in (site.command("check", "docs"), site.build()):
        assert status == 1
        assert f"{name}:2:1: error[unreadable-file]: this file is not UTF-8" in output
        assert "docs/other.md:2:9: error" in output


def test_the_text_that_other_plugins_leave_is_what_is_judged(site):
    site.configure(hooks=["hook.py"], markdown_extensions=EXTENSIONS)
    site.write(
        "hook.py",
        "def on_page_markdown(markdown, **_):\n"
        "    return 'New\\n\\nlines\\n\\n' + markdown.replace('2x', '2x + 1')\n",
    )
    site.page("# Title\n\n" + block(TRUE))
    status, output = site.build()
    assert status == 1
    assert output.startswith("docs/index.md:4:9: error")
    assert FALSE in output
