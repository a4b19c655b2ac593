"""Finding one's way: the language switcher, links and the 404 page."""

import pytest
import yaml
from playwright.sync_api import expect

from tests.site.harness import DOCS, LANGUAGES, PHONE, address

WORDS = yaml.safe_load((DOCS / "assets/words.yml").read_bytes())


def switch(page, language):
    page.click(".md-select button")
    # Playwright would scroll the page to reach a link that is still sliding in.
    page.locator(".md-select__inner").evaluate("menu => menu.getAnimations().map(a => a.finish())")
    page.click(f".md-select a[hreflang={language}]")


@pytest.mark.parametrize("name", ["index", "trace-proof", "manual/blocks"])
def test_the_switcher_keeps_the_page(new_page, site, name):
    page = new_page()
    page.goto(address("en", name))
    for language in ["zh", "ko", "en"]:
        switch(page, language)
        expect(page).to_have_url(site.url + address(language, name))
        expect(page.locator("html")).to_have_attribute("lang", language)


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["desktop", "phone"])
def test_the_switcher_keeps_the_place(new_page, site, screen):
    page = new_page(**screen)
    page.goto("existence/#ridge")
    switch(page, "zh")
    expect(page).to_have_url(f"{site.url}zh/existence/#ridge")
    expect(page.locator("#ridge")).to_be_in_viewport()

    page.locator("#solve-do-not-invert").evaluate("heading => heading.scrollIntoView()")
    switch(page, "ko")
    expect(page).to_have_url(f"{site.url}ko/existence/#solve-do-not-invert")
    expect(page.locator("#solve-do-not-invert")).to_be_in_viewport()


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_missing_page_and_a_permalink_speak_the_readers_language(new_page, site, language):
    page, words = new_page(), WORDS[language]
    missing = address(language, "no/such/page")
    assert page.goto(missing).status == 404
    expect(page.locator("h1")).to_have_text(words["not_found"]["title"])
    expect(page).to_have_url(site.url + missing)
    page.click(".search-button")
    page.fill(".search input", "QR")
    expect(page.locator(".search a").first).to_have_attribute("lang", language)
    page.keyboard.press("Escape")
    page.get_by_role("link", name=words["not_found"]["home"]).click()
    expect(page).to_have_url(site.url + address(language, "index"))
    expect(page.locator("h2 .headerlink").first).to_have_attribute("title", words["permalink"])


def keys(words):
    return {key: keys(value) for key, value in words.items()} if isinstance(words, dict) else None


def test_every_language_has_all_the_sites_words():
    assert keys(WORDS) == dict.fromkeys(LANGUAGES, keys(WORDS["en"]))
