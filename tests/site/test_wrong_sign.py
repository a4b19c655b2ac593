"""One flipped sign in a published proof fails the real build, at the line where it was typed."""

import re
import shutil

from tests.site.harness import DOCS, LANGUAGES, ROOT, address, build

# For each proof, a row as published and with one sign flipped.
FLIPS = {
    "least-squares": (r"&= \|(\mathbf{b} - A\hat", r"&= \|(\mathbf{b} + A\hat"),
    "trace-lemmas": ("&= CAB + C^T A B^T", "&= CAB - C^T A B^T"),
    "trace-proof": (r"&= X^T X \theta - X^T \vec{y}", r"&= X^T X \theta + X^T \vec{y}"),
    "numerator-proof": (r"&= -(A^T \mathbf{b})^T - ", r"&= -(A^T \mathbf{b})^T + "),
    "denominator-proof": (r"&= -2 A^T \mathbf{b} + ", r"&= -2 A^T \mathbf{b} - "),
}


def flip(path, right, wrong):
    before, after = path.read_text(encoding="utf-8").split(right)
    path.write_text(before + wrong + after, encoding="utf-8")
    return before.count("\n") + 1


def test_one_build_lists_the_flipped_sign_of_each_proof_in_each_language(tmp_path):
    shutil.copy(ROOT / "mkdocs.yml", tmp_path)
    shutil.copytree(DOCS, tmp_path / "docs")
    flipped = {}
    for name, rows in FLIPS.items():
        for folder in LANGUAGES.values():
            path = f"docs/{folder}{name}.md"
            flipped[path] = flip(tmp_path / path, *rows)

    result = build(tmp_path, tmp_path / "site")

    assert result.returncode != 0
    assert "Traceback" not in result.stdout
    # A wrong side also breaks the step after it, so the first report of each file is what counts.
    first = {}
    for path, line in re.findall(r"(docs\S+\.md):(\d+):\d+: error", result.stdout):
        first.setdefault(path.replace("\\", "/"), int(line))
    assert first == flipped
    for language in LANGUAGES:
        for name in FLIPS:
            assert not (tmp_path / "site" / address(language, name) / "index.html").exists()
