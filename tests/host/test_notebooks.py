"""Blocks in the Markdown cells of a notebook, under the command and under mkdocs-jupyter."""

import json

import pytest

from mdx_checks.document.notebook import markdown_cells
from tests.host.sites import FALSE, TRUE, block

PATH = "docs/notes.ipynb"
ROOT = r"\sqrt{x^2} = x"


def cell(text, kind="markdown"):
    extra = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": {}, "source": text.splitlines(keepends=True), **extra}


def notebook(*cells, indent=1):
    cells = [cell(each) if isinstance(each, str) else each for each in cells]
    whole = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(whole, indent=indent)


def line_of(text, words):
    return text[: text.index(words)].count("\n") + 1


@pytest.fixture
def jupyter_site(site):
    pytest.importorskip("mkdocs_jupyter")
    site.configure(plugins=["mkdocs-jupyter", "mdx_checks"])
    site.page("Home")
    return site


def test_a_false_step_is_placed_in_the_file_and_in_its_cell(site):
    text = notebook("# 제목", cell(block("1 = 2"), "code"), "Text\n\n" + block(FALSE))
    site.write(PATH, text)
    line = line_of(text, FALSE)
    (error,) = site.report()["errors"]
    assert (error["line"], error["cell"], error["cell_line"]) == (line, 3, 4)
    status, output = site.command("check", PATH)
    assert status == 1
    assert output.startswith(f"{PATH}:{line}:9: error[refuted]: cell 3, line 4: ")
    assert f"| $${FALSE}$$\n" in output
    assert site.command("explain", f"{PATH}:{line}").status == 1


def test_givens_and_macros_reach_later_cells_until_the_section_ends(site):
    cells = ["# One", r"$\def\two{2}$", block("x > 0", kind="given"), block(ROOT)]
    site.write(PATH, notebook(*cells, "# Two", block(ROOT), block(r"\two = 2")))
    assert site.verdicts() == ["holds", "holds", "refuted", "holds"]


@pytest.mark.parametrize(
    ("opener", "closer"), [("```", "```"), ("<!--", "-->"), ("<pre>", "</pre>")]
)
def test_what_a_cell_leaves_open_hides_no_block(site, opener, closer):
    site.write(PATH, notebook(opener, block(FALSE), closer))
    assert site.verdicts() == ["refuted"]


def test_a_display_left_open_outside_blocks_is_let_be(site):
    site.write(PATH, notebook("$$\nx = 1", block(TRUE)))
    assert site.errors() == []


def test_a_block_ends_in_its_own_cell(site):
    site.write(PATH, notebook(f"/// identity\n${TRUE}$", "///"))
    assert [code for code, _ in site.errors()] == ["unclosed-block", "stray-fence"]


@pytest.mark.parametrize(
    "text",
    [
        notebook(block(FALSE), indent=None),
        "\ufeff" + notebook(block(FALSE)).replace("\n", "\r\n"),
        notebook(block(FALSE).replace("\n", "\r\n")),
        notebook(block(FALSE)).replace("/", r"\/"),
        notebook(cell("") | {"source": block(FALSE)}),
        notebook(cell("") | {"source": list(block(FALSE))}),
        notebook(cell('"source": [', "code") | {"metadata": {'a"source': 1}}, "", block(FALSE)),
        json.dumps({"worksheets": [{"cells": [cell(block(FALSE))]}], "nbformat": 3}),
    ],
)
def test_a_notebook_is_read_however_it_was_written(site, text):
    site.write(PATH, text)
    (error,) = site.report()["errors"]
    assert (error["code"], error["cell_line"], error["column"]) == ("refuted", 2, 9)


def test_cells_with_the_same_text_keep_their_own_lines():
    cells = markdown_cells(notebook("a\nb", "a\nb"))
    assert [[row.line for row in each.rows] for each in cells] == [[7, 8], [15, 16]]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('{\n"cells": [\n<<<<<<< HEAD', 3),
        ("[]", 1),
        (notebook(cell(block(FALSE), "Markdown")), 1),
        ('{"cells": [1]}', 1),
        ('{"cells": [{"cell_type": "markdown", "source": [1]}]}', 1),
        pytest.param("[" * 1_000_000, 1, id="deep"),
    ],
)
def test_a_broken_notebook_is_named(site, text, line):
    site.write(PATH, text)
    assert site.errors() == [("unreadable-file", line)]


def test_a_false_block_in_a_notebook_fails_the_build(jupyter_site):
    site = jupyter_site
    site.write(PATH, notebook("# Notes", block(TRUE), "`/// identity` opens a block."))
    assert site.build() == (0, "")
    site.write(PATH, notebook("# Notes", block(FALSE)))
    for _ in range(2):  # The second time, mkdocs-jupyter has the page in its own cache.
        status, output = site.build()
        assert status == 1
        assert output.splitlines()[0] == site.command("check", "docs").output.splitlines()[0]
        assert not (site.root / "site/notes/index.html").exists()


def test_a_notebook_that_mkdocs_jupyter_ignores_is_left_out(jupyter_site):
    site = jupyter_site
    site.configure(plugins=[{"mkdocs-jupyter": {"ignore": ["notes.*"]}}, "mdx_checks"])
    site.page(block(TRUE))
    site.write(PATH, notebook(block(FALSE)))
    assert site.build().status == site.command("check", "docs").status == 0


def test_a_notebook_kept_as_markdown_is_checked(jupyter_site):
    kernel = "{display_name: Python, language: python, name: python3}"
    header = f"---\njupyter:\n  kernelspec: {kernel}\n---\n\n"
    jupyter_site.write("docs/notes.md", header + block(FALSE))
    status, output = jupyter_site.build()
    assert status == 1
    assert "docs/notes.md:7:9: error[refuted]" in output


def test_a_block_in_a_notebook_kept_as_python_is_refused(jupyter_site):
    comments = "".join(f"# {line}\n" for line in block(FALSE).splitlines())
    jupyter_site.write("docs/notes.py", f"# %% [markdown]\n{comments}")
    status, output = jupyter_site.build()
    assert status == 1
    assert "docs/notes.py:2:3: error[unchecked-markup]" in output


def test_a_block_in_a_cells_output_is_refused(jupyter_site):
    shown = {"output_type": "display_data", "metadata": {}, "data": {"text/markdown": block(FALSE)}}
    jupyter_site.write(PATH, notebook(cell("show()", "code") | {"outputs": [shown]}))
    status, output = jupyter_site.build()
    assert status == 1
    assert "error[unchecked-markup]" in output
