import os
import subprocess

import pytest

PAGE = r"""Let $y = 2x$.

$$
y^2 = (2x)^2
= 4x^2
$$

> Quoted:
>
> $$2(a + b) = 2a + 2b$$

- In a list:

    $$\frac{a}{2} + \frac{a}{2} = a$$

Left alone are $a + a = 2a$, a display in words $$b + b = 2b$$ like this, and

$$u + u = 2u = v + w$$

$$c + c = 2c$$"""
WRAPPED = r"""Let $y = 2x$.

/// identity
    given: $y = 2 x$

$$
y^2 = (2x)^2
= 4x^2
$$
///

> Quoted:
>
> /// identity
>
> $$2(a + b) = 2a + 2b$$
> ///

- In a list:

    /// identity

    $$\frac{a}{2} + \frac{a}{2} = a$$
    ///

Left alone are $a + a = 2a$, a display in words $$b + b = 2b$$ like this, and

$$u + u = 2u = v + w$$

/// identity

$$c + c = 2c$$
///"""


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_write_only_inserts_lines_and_only_once(notes, mark, ending):
    notes.write("notes.md", mark + PAGE.replace("\n", ending))
    for blocks in (4, 0):
        assert f"Wrote {blocks} blocks" in notes.command("audit", ".", "--write").output
        assert notes.read() == mark + WRAPPED.replace("\n", ending)
    assert notes.command("check", ".") == (0, "Checked 4 blocks, 5 steps: no errors\n")


def test_diff_writes_nothing_and_is_a_patch(notes):
    notes.write("notes.md", PAGE)
    patch = notes.start("mdx_checks", "audit", ".", "--diff").communicate()[0]
    assert notes.read() == PAGE
    subprocess.run(["git", "apply", "-p0"], input=patch, text=True, check=True)
    assert notes.read() == WRAPPED


def test_the_report_points_at_the_lines_after_writing(notes):
    notes.write("notes.md", "$$a + a = 2a$$\n\n$$(a - b)^2 = a^2 + 2ab + b^2$$\n")
    assert "notes.md:6:13: suspect" in notes.command("audit", ".", "--write").output


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tex", "$$a + a = 2a$$\n"),
        ("a.ipynb", '{"cells": [{"cell_type": "markdown", "source": "$$a + a = 2a$$"}]}'),
        ("a.md", "\\\\[a + a = 2a\\\\]\n"),
        ("a.md", "<!-- mdx-checks: ignore -->\n$$a + a = 2a$$\n"),
        ("a.md", "$$a + a = 2a \\\\ b$$\n"),
        # A second definition of J on the page would make the first a claim.
        (
            "a.md",
            "/// identity\n$$J(w) = (w + 1)^2 = w^2 + 2w + 1$$\n///\n\n$$J(v) = v + v + v = 3v$$\n",
        ),
    ],
)
def test_what_check_would_not_pass_is_left_alone(notes, name, text):
    notes.write(name, text)
    assert "Wrote 0 blocks" in notes.command("audit", ".", "--write").output
    assert notes.read(name) == text


def test_a_definition_at_the_head_is_wrapped(notes):
    notes.write("notes.md", "$$J(w) = (w + 1)^2 = w^2 + 2w + 1$$\n")
    notes.command("audit", ".", "--write")
    assert notes.command("check", ".") == (0, "Checked 1 block, 2 steps: no errors\n")


@pytest.mark.skipif(os.name == "nt", reason="needs links and modes")
def test_a_link_and_a_mode_are_kept(notes):
    notes.write("real.txt", "$$a + a = 2a$$\n")
    (notes.root / "real.txt").chmod(0o664)
    (notes.root / "notes.md").symlink_to("real.txt")
    notes.command("audit", ".", "--write", "--no-cache")
    assert (notes.root / "notes.md").is_symlink()
    assert (notes.root / "real.txt").stat().st_mode & 0o777 == 0o664
    assert notes.read("real.txt").startswith("/// identity")


def test_a_failed_write_leaves_the_file_whole(notes, monkeypatch):
    def full(_descriptor):
        raise OSError(28, "No space left on device")

    notes.write("notes.md", PAGE)
    monkeypatch.setattr(os, "fsync", full)
    output = notes.command("audit", ".", "--write", "--no-cache").output
    assert "this file was left as it is: No space left on device" in output
    assert ([path.name for path in notes.root.iterdir()], notes.read()) == (["notes.md"], PAGE)
