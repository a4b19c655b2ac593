"""The command gives the answer that the build would give."""

import re

import pytest

from mdx_checks.site import draft
from tests.host.sites import FALSE, TRUE, block

DERIVATIVE = block(r"\frac{\partial (a^T x)}{\partial x} = a^T", r"given: $a, x \in \mathbb{R}^n$")
# The checker passes over a note, and MathJax does not.
BAD_NOTE = TRUE + r" \quad \text{by \nosuch}"


def errors(run):
    return re.findall(r"(?m)^(\S+): error\[(\S+)\]", run.output)


def agreed_errors(site):
    checked, built = site.command("check", "docs"), site.build()
    assert (checked.status, errors(checked)) == (built.status, errors(built))
    return errors(checked)


@pytest.mark.parametrize(
    ("name", "config", "is_page"),
    [
        ("drafts/a.md", {"draft_docs": "drafts/"}, False),
        ("a_old.md", {"exclude_docs": "# old pages\n*_old.md\n"}, False),
        ("templates/a.md", {}, False),
        ("templates/a.md", {"exclude_docs": "other.md"}, False),
        ("a.md", {"exclude_docs": "a.md", "draft_docs": "!a.md"}, False),
        ("deeper/templates/a.md", {}, True),
        ("templates/a.md", {"exclude_docs": "!/templates/"}, True),
        (".notes/a.md", {"exclude_docs": "!.notes"}, True),
        ("drafts/a.md", {"draft_docs": "drafts/*\n!drafts/a.md"}, True),
    ],
)
def test_the_same_files_are_pages(site, name, config, is_page):
    site.configure(**config)
    site.page(block(TRUE))
    site.write(f"docs/{name}", block(FALSE))
    assert agreed_errors(site) == [(f"docs/{name}:2:9", "refuted")] * is_page


@pytest.mark.parametrize("path", ["docs/drafts", "docs/drafts/a.md"])
def test_a_draft_is_checked_when_it_is_named(site, path):
    site.configure(draft_docs="drafts/")
    site.write("docs/drafts/a.md", block(FALSE))
    assert errors(site.command("check", "docs", path)) == [("docs/drafts/a.md:2:9", "refuted")]


@pytest.mark.parametrize(("syntax", "count"), [(["square"], 0), (["dollar"], 1)])
def test_the_same_delimiters_mark_maths(site, syntax, count):
    site.configure(markdown_extensions=[{"pymdownx.arithmatex": {"block_syntax": syntax}}])
    site.page(block(TRUE) + "\n$$\nx = 1\n")
    assert len(agreed_errors(site)) == count


def test_the_built_site_is_no_source(site):
    site.page(block(TRUE))
    site.write("site/copy.md", block(FALSE))
    assert site.command("check", ".").status == 0


@pytest.mark.parametrize("group", ["group", "material/group"])
def test_settings_are_found_in_materials_groups(site, group):
    pytest.importorskip("material")

    def grouped(enabled, layout):
        return {group: {"enabled": enabled, "plugins": [{"mdx_checks": {"layout": layout}}]}}

    site.page(DERIVATIVE)
    site.configure(
        theme="material", plugins=[grouped(True, "denominator"), grouped(False, "numerator")]
    )
    assert [code for _, code in agreed_errors(site)] == ["shapes"]
    site.configure(theme="material", plugins=[grouped(False, "numerator")])
    assert site.verdicts() == ["holds"]


def test_config_names_the_site(site):
    site.configure({"layout": "denominator"})
    site.write(
        "config/other.yml",
        "docs_dir: ../docs\nplugins: [mdx_checks: {layout: numerator}]\n"
        "markdown_extensions: [pymdownx.snippets]",
    )
    site.page('--8<-- "part.md"')
    site.write("part.md", DERIVATIVE)
    assert site.command("check", "docs").status == 1
    for call in (["check", "docs"], ["check"], ["explain", "part.md:1"]):
        assert site.command(*call, "--config", "config/other.yml").status == 0
    for wrong in ("nowhere.yml", "config"):
        assert site.command("check", "docs", "--config", wrong).status == 2


@pytest.mark.parametrize(
    ("page", "place"),
    [
        (block(BAD_NOTE), "2:1"),
        (f"/// identity | On $\\nosuch$\n${TRUE}$\n///", "1:19"),
        ("Text\n\n$\\newcommand{\\a}[x]{1}$\n\n" + block(TRUE), "3:1"),
    ],
)
def test_tex_that_mathjax_rejects_fails_both(site, page, place):
    site.page(page)
    for _ in ("cold", "warm"):
        assert agreed_errors(site) == [(f"docs/index.md:{place}", "bad-tex")]


def test_a_block_with_rejected_tex_has_not_passed(site):
    site.page(block(BAD_NOTE) + block(TRUE))
    bad, good = site.report()["blocks"]
    assert (bad["verdict"], bad["passed"], good["passed"]) == ("error", False, True)
    assert [each["code"] for each in bad["diagnostics"]] == ["bad-tex"]


def test_a_formula_that_neither_can_read_is_reported_once(site):
    site.page(block(r"x = \nosuch"))
    assert len(agreed_errors(site)) == 1


def test_labels_and_macros_outside_a_block_reach_it(site):
    labelled = r"\begin{equation} a \label{later} \end{equation}"
    site.page(
        "$\\def\\two{2}$\n\n" + block(r"1 + 1 = \two \quad \text{by \eqref{later}}") + labelled
    )
    assert agreed_errors(site) == []


@pytest.mark.parametrize("plugins", [[{"mdx_checks": {"typeset": False}}], []])
def test_tex_is_let_be_where_the_build_would_not_typeset_it(site, plugins):
    site.configure(plugins=plugins)
    site.page(block(BAD_NOTE))
    assert agreed_errors(site) == []


def test_mathjax_is_asked_again_only_when_formulas_or_settings_change(site, monkeypatch):
    asked, submit = [], draft.submit_page
    monkeypatch.setattr(draft, "submit_page", lambda *page: asked.append(page) or submit(*page))
    site.configure({"macros": {"nosuch": "a"}})
    for prose in ("", "More words.\n\n"):
        site.page(prose + block(BAD_NOTE))
        assert site.errors() == []
    assert len(asked) == 1
    site.configure()
    assert site.errors() == [("bad-tex", 4)]


PLUGIN = "site_name: bad\ntheme: {name: null, custom_dir: theme}\nplugins:\n  - mdx_checks:\n"


@pytest.mark.parametrize(
    ("macros", "place"),
    [
        ("\n        ok: 'x'\n        # bad: 'x'\n        bad: '\\frac{a'", "8:9"),
        (" {ok: x, '\\bad': ['{', 1]}", "5:23"),
        ("\n        - '\\def\\ok{x}'\n        - '\\newcommand{\\bad}[x]{1}'", "7:12"),
        (" |\n        \\def\\ok{x}\n        \\newcommand{\\bad}{{1}\n        \\def\\b{y}", "7:9"),
        (' "\\\\def\\\\ok{x} \\\\newcommand{\\\\bad}[x]{1}"', "5:29"),
    ],
)
@pytest.mark.parametrize("file", ["mkdocs.yml", "base.yml"])
def test_a_malformed_macro_is_reported_at_its_own_line(site, macros, place, file):
    site.write("mkdocs.yml", "INHERIT: base.yml")
    site.write(file, f"{PLUGIN}      macros:{macros}\n")
    site.page(block(TRUE))
    site.write("docs/other.md", block(TRUE))
    assert agreed_errors(site) == [(f"{file}:{place}", "bad-macro")]


def test_an_annotations_path_starts_at_the_workspace(site, monkeypatch):
    site.page(block(FALSE))
    monkeypatch.setenv("GITHUB_WORKSPACE", str(site.root))
    monkeypatch.chdir(site.root / "docs")
    output = site.command("check", ".", "--format", "github").output
    assert output.startswith("::error file=docs/index.md,line=2,")


@pytest.mark.parametrize(
    ("base", "part"),
    [
        ("[!relative '']", "docs/a/part.txt"),
        ("[other, !relative '']", "docs/a/part.txt"),
        ("[!relative $docs_dir]", "docs/part.txt"),
        ("[!relative $config_dir/parts]", "parts/part.txt"),
    ],
)
def test_a_snippet_is_found_from_a_relative_base(site, base, part):
    site.write(
        "mkdocs.yml", f"{PLUGIN}markdown_extensions: [pymdownx.snippets: {{base_path: {base}}}]"
    )
    site.page(block(TRUE))
    site.write("docs/a/page.md", '--8<-- "part.txt"')
    site.write(part, block(FALSE))
    assert agreed_errors(site) == [(f"{part}:2:9", "refuted")]
    site.write(part, block(TRUE))
    assert agreed_errors(site) == []
