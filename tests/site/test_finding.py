"""Finding one's way: the language switcher and search."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.site.harness import LANGUAGES, PAGES, address


@pytest.mark.parametrize("name", ["index", "trace-proof", "manual/blocks"])
def test_the_switcher_keeps_the_page(new_page, site, name):
    page = new_page()
    page.goto(address("en", name))
    for language in ["zh", "ko", "en"]:
        page.hover(".md-select button")
        page.click(f".md-select a[hreflang={language}]")
        expect(page).to_have_url(site.url + address(language, name))
        expect(page.locator("html")).to_have_attribute("lang", language)


@pytest.mark.parametrize(
    ("language", "query", "name"),
    [
        ("en", "normal equation", "index"),
        ("zh", "正规方程", "index"),
        ("zh", "迹", "trace-lemmas"),
        ("zh", "岭回归", "existence"),
        ("ko", "정규방정식", "index"),
        ("ko", "정규방정식은", "index"),
        ("ko", "정규방정식에서는", "index"),
        ("ko", "대각합", "trace-lemmas"),
    ],
)
def test_search_finds_the_page(new_page, site, language, query, name):
    page = new_page()
    page.goto(address(language, "layouts"))
    page.click(".md-search__input")
    page.keyboard.insert_text(query)
    page.keyboard.press("End")  # Material reads the box when a key comes up.
    results = page.locator(".md-search-result__list")
    wanted = results.locator(f'a[href="{site.url}{address(language, name)}"]')
    expect(wanted).to_be_attached(timeout=30_000)
    assert not re.search(r"\\[a-z]|\$", results.text_content())


def test_the_search_index_holds_every_page_and_no_tex(site):
    index = json.loads((site.folder / "search/search_index.json").read_bytes())
    texts = {entry["location"]: entry["title"] + entry["text"] for entry in index["docs"]}
    assert {address(language, name) for language in LANGUAGES for name in PAGES} <= set(texts)
    # The manual is about TeX, and names commands in its prose.
    lessons = {place: text for place, text in texts.items() if "manual/" not in place}
    assert [place for place, text in lessons.items() if re.search(r"[\\$^]|mjx", text)] == []
