import io
import json
import re
import shlex
from pathlib import Path

import jsonschema
import pytest
import yaml
from wcwidth import wcswidth

import mdx_checks
from mdx_checks.model.settings import Settings, SettingsError, parse_settings
from mdx_checks.report import terminal
from tests.host.sites import FALSE, TRUE, block

DERIVATIVE = r"\frac{\partial (a^T x)}{\partial x} = a^T"
VECTORS = r"given: $a, x \in \mathbb{R}^n$"


def test_exit_status(site):
    site.page("No blocks.")
    assert site.command("check", "docs").status == 1
    site.page(block(TRUE))
    assert site.command("check", "docs") == (0, "Checked 1 block, 1 step: no errors\n")
    for call in (["check"], ["check", "nowhere"], ["check", "docs", "--seed", "-1"], []):
        assert site.command(*call).status == 2


def test_json_gives_the_lines_of_fences_and_signs(site):
    site.page("---\na: b\n---\n" + block("\n" + TRUE + " \\\\\n\n= 2x + 1\n"))
    (found,) = site.report()["blocks"]
    assert (found["path"], found["line"], found["kind"]) == ("docs/index.md", 4, "identity")
    assert (found["verdict"], found["passed"]) == ("refuted", False)
    assert [(step["line"], step["verdict"]) for step in found["steps"]] == [
        (6, "holds"),
        (8, "refuted"),
    ]
    assert "counterexample" in found["message"]


def test_a_failure_shows_a_counterexample_and_both_sides(site):
    site.page(block("(x + y)^2 = x^2 + y^2"))
    output = site.command("check", "docs").output
    for words in ("counterexample:", "x = ", "y = ", "left side:", "right side:"):
        assert words in output


@pytest.mark.parametrize("before", ["于是得到", "따라서\t", "e\u0301 ", "很长" * 200])
def test_the_caret_stands_under_the_sign(site, before):
    site.page(f"/// identity\n{before}${FALSE}$\n///")
    _, row, underline, *_ = site.command("check", "docs").output.split("\n")
    assert wcswidth(row[: row.index("=")]) == underline.index("^")
    assert len(row) < 200


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_colour_follows_the_terminal_and_no_color(site, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    assert terminal.wants_colour(Terminal())
    assert not terminal.wants_colour(io.StringIO())
    site.page(block(FALSE))
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[1;31m" in site.command("check", "docs").output
    monkeypatch.setenv("NO_COLOR", "1")
    assert not terminal.wants_colour(Terminal())
    assert "\x1b" not in site.command("check", "docs").output


@pytest.mark.parametrize(("stream", "shown"), [(Terminal(), True), (io.StringIO(), False)])
def test_a_long_run_shows_progress_only_on_a_terminal(monkeypatch, stream, shown):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(terminal, "_QUIET_SECONDS", 0)
    terminal.ProgressLine(stream, "blocks")(3, 10)
    assert ("Checking blocks: 3/10" in stream.getvalue()) is shown


def test_a_pages_text_cannot_command_the_terminal_or_the_workflow(site):
    site.write("docs/a,b.md", block(TRUE, "layout: \x1b[2J%0A::warning::x"))
    assert "\x1b" not in site.command("check", "docs").output
    annotation, _summary = site.command("check", "docs", "--format", "github").output.splitlines()
    assert annotation.startswith("::error file=docs/a%2Cb.md,line=2,col=5,title=bad-option::")
    assert "%250A::warning::x`%0Ahint: " in annotation


def test_explain_shows_the_block_at_a_line(site):
    site.page(block(TRUE) + "\n" + block("(AB)^T = B^T A^T"))
    status, output = site.command("explain", "docs/index.md:6:3:")
    assert status == 0
    assert output.startswith("docs/index.md:5: identity")
    assert "B" in output
    assert site.command("explain", "docs/index.md:4").status == 2


def test_each_file_gets_the_settings_of_the_nearest_site(site):
    site.configure({"layout": "numerator"})
    site.page(block(DERIVATIVE, VECTORS))
    site.write("docs/inner/page.md", block(DERIVATIVE, VECTORS))
    site.write(
        "docs/inner/base.yml", "plugins:\n  mdx_checks:\n    layout: !ENV [NONE, denominator]"
    )
    site.write("docs/inner/mkdocs.yml", "INHERIT: base.yml\nx: !!python/object/apply:os.abort []")
    assert site.verdicts() == ["holds", "refuted"]


def test_settings_are_read_from_zensicals_file(site):
    site.write("docs/zensical.toml", '[project.markdown_extensions.mdx_checks]\nlayout = "mixed"')
    site.page(block(DERIVATIVE, VECTORS))
    assert site.verdicts() == ["refuted"]


@pytest.mark.parametrize(
    "config", ["plugins: [", "- list", "plugins: [mdx_checks: {layuot: mixed}]", "INHERIT: no.yml"]
)
def test_a_bad_configuration_is_named(site, config):
    site.page(block(TRUE))
    site.write("mkdocs.yml", config)
    status, output = site.command("check", "docs")
    assert status == 2
    assert "mkdocs.yml: " in output


@pytest.mark.parametrize(
    "macros",
    [
        r"\newcommand{\twice}[1]{2 #1}",
        [r"\def\twice#1{2 #1}"],
        {"twice": "2 #1"},
        {r"\twice": ["2 #1", 1]},
    ],
)
def test_the_checker_and_mathjax_read_the_sites_macros(site, macros):
    site.configure({"macros": macros})
    site.page(block(r"x + x = \twice{x}"))
    assert site.verdicts() == ["holds"]
    assert site.build() == (0, "")


@pytest.mark.parametrize(
    ("options", "valid"),
    [
        ({}, True),
        ({"layout": "mixed", "typeset": False, "language": "ko"}, True),
        ({"macros": {"R": "x", "f": ["#1", 1], "g": ["#1", 1, "y"]}}, True),
        ({"layout": "rows"}, False),
        ({"typeset": "no"}, False),
        ({"language": "xx"}, False),
        ({"macros": [1]}, False),
        ({"macros": {"a1": "x"}}, False),
        ({"macros": {"a": ["x"]}}, False),
        ({"other": 1}, False),
    ],
)
def test_the_schema_and_the_code_agree(options, valid):
    schema = json.loads(Path(mdx_checks.__file__).with_name("schema.json").read_text())
    assert set(schema["definitions"]["settings"]["properties"]) == {*Settings._fields, "enabled"}
    assert jsonschema.Draft7Validator(schema).is_valid({"mdx_checks": options}) is valid
    if valid:
        assert isinstance(parse_settings(options), Settings)
    else:
        with pytest.raises(SettingsError):
            parse_settings(options)


def test_the_pre_commit_hook_fails_on_a_wrong_step(site):
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    _, *call = shlex.split(hook["entry"]) + hook["args"]
    for tex, status in ((TRUE, 0), (FALSE, 1)):
        site.page(block(tex))
        assert site.command(*call).status == status


def test_the_tutorial_fails_and_passes_where_it_says(site):
    tutorial = (Path(__file__).parents[2] / "docs/manual/tutorial.md").read_text(encoding="utf-8")
    samples = re.findall(r"(?ms)^```(?:markdown|text|latex)\n(.*?)^```", tutorial)
    page, report, mended_row, bare_claim, claim = samples
    mended = page.replace("  &= A^T A x - A^T b\n", mended_row)
    site.page(page)
    assert site.command("check", "docs").output.splitlines()[:3] == report.splitlines()[:3]
    for addition, status in (("", 0), (bare_claim, 1), (claim, 0)):
        site.page(f"{mended}\n{addition}")
        assert site.command("check", "docs").status == status


def test_the_command_loads_no_site_generator(site):
    site.page(block(TRUE))
    site.write(
        "probe.py",
        "import sys\nfrom mdx_checks.cli import main\nassert 'numpy' not in sys.modules\n"
        "main(['check', 'docs'])\nassert not {'markdown', 'mkdocs'} & set(sys.modules)",
    )
    assert site.run("probe") == (0, "Checked 1 block, 1 step: no errors\n")
