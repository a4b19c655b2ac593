"""The lessons' Markdown: translations in step, and no derivation outside a block."""

import re

import pytest

from mdx_checks.core.reading.outline import fingerprint, has_relation
from mdx_checks.document.page import Heading
from mdx_checks.document.problems import questions
from mdx_checks.document.scanner import scan
from mdx_checks.model.problem import Formula
from mdx_checks.model.settings import Settings
from tests.site.harness import DOCS, LANGUAGES, PAGES

TRANSLATIONS = ["zh", "ko"]


def read(language, name):
    return (DOCS / LANGUAGES[language] / f"{name}.md").read_text(encoding="utf-8")


def mathematics(text):
    return [
        (asked.block.kind, asked.block.anchor, asked.block.wrong_step, fingerprint(asked.problem))
        for asked in questions(scan(text), Settings(), seed=0)
    ]


def skeleton(text):
    return {
        "outline": [
            item.level if isinstance(item, Heading) else item.kind for item in scan(text).outline
        ],
        "anchors": re.findall(r"\{#([\w-]+)\}", text),
        "links": sorted(re.findall(r"\]\((?:\.\./)?([^)]+)\)", text)),
    }


@pytest.mark.parametrize("language", TRANSLATIONS)
def test_each_language_has_the_same_pages(language):
    assert sorted(path.stem for path in (DOCS / language).glob("*.md")) == PAGES


@pytest.mark.parametrize("language", TRANSLATIONS)
@pytest.mark.parametrize("name", PAGES)
def test_a_translation_differs_only_in_its_words(language, name):
    original, translation = read("en", name), read(language, name)
    assert mathematics(translation) == mathematics(original)
    assert skeleton(translation) == skeleton(original)


@pytest.mark.parametrize(
    ("old", "new"),
    [(r"X^T X \theta - X^T", r"X^T X \theta + X^T"), ("{rank} X = n", "{rank} X = m")],
    ids=["step", "hypothesis"],
)
def test_a_translation_that_drifts_is_noticed(old, new):
    drifted = read("ko", "trace-proof").replace(old, new)
    assert mathematics(drifted) != mathematics(read("en", "trace-proof"))


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", PAGES)
def test_every_relation_is_in_a_block(language, name):
    page = scan(read(language, name))
    inside = {maths for block in page.blocks for maths in block.givens + block.body}
    outside = [Formula(maths.tex, maths.display) for maths in page.maths if maths not in inside]
    assert [formula.tex for formula in outside if formula.display or has_relation(formula)] == []


@pytest.mark.parametrize("name", PAGES)
def test_a_titled_block_has_an_anchor_for_search_to_lead_to(name):
    page = scan(read("en", name))
    unanchored = [block.title for block in page.blocks if block.title and not block.anchor]
    assert [page.text[start:end] for start, end in unanchored] == []


def test_the_formula_sheet_has_sixty_identities_with_their_own_anchors():
    blocks = scan(read("en", "formula-sheet")).blocks
    anchors = [block.anchor for block in blocks if block.kind == "identity"]
    assert None not in anchors
    assert len(set(anchors)) == len(anchors) >= 60
