"""The formulas that the evidence starts from: the corpus, and the site's English pages."""

import tomllib
from pathlib import Path

from mdx_checks.document.problems import questions
from mdx_checks.document.scanner import scan
from mdx_checks.model.problem import Formula, Problem
from mdx_checks.model.settings import Settings

ROOT = Path(__file__).parents[2]
_TRANSLATIONS = {"zh", "ko"}


def problem_of(tex, given=(), layout=None):
    return Problem(tuple(map(Formula, given)), (Formula(tex),), layout)


def corpus(expect=None, folders=False):
    """Problems by name; with `expect`, only those that are labelled so.

    The oracle cannot read the notation in the corpus's folders, so those come only on request.
    """
    return {
        f"{path.stem}/{case['id']}": problem_of(
            case["tex"].strip(), case.get("given", ()), case.get("layout")
        )
        for path in sorted((ROOT / "tests/corpus").glob("**/" * folders + "*.toml"))
        for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]
        if expect in (None, case["expect"])
    }


def published():
    """The `identity` blocks by name, each with the hypotheses in force where it stands."""
    problems = {}
    for path in sorted((ROOT / "docs").rglob("*.md")):
        page = path.relative_to(ROOT / "docs")
        if page.parts[0] in _TRANSLATIONS:
            continue
        asked = questions(scan(path.read_text(encoding="utf-8")), Settings(), seed=0)
        identities = [question for question in asked if question.block.kind == "identity"]
        for number, question in enumerate(identities, 1):
            problems[f"{page.as_posix()}#{question.block.anchor or number}"] = question.problem
    return problems
