"""The built pages as a screen reader and axe find them."""

import pytest
from playwright.sync_api import expect

from tests.site.harness import PHONE, SHOW_EVERYTHING, address


@pytest.fixture(scope="module")
def browser_flags():
    """As under a screen reader, which makes Chromium expose formulas that are off the screen."""
    return ["--force-renderer-accessibility"]


def test_every_formula_reaches_screen_readers_as_mathml(new_page):
    page = new_page()
    page.goto("zh/trace-proof/")
    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")
    spoken = sum(node.get("role", {}).get("value") == "MathMLMath" for node in tree["nodes"])
    assert spoken >= page.locator("mjx-container:not(details *)").count() > 0


@pytest.mark.parametrize(
    ("language", "name", "scheme"),
    [("en", "least-squares", "light"), ("zh", "index", "dark"), ("ko", "mistakes", "dark")],
)
def test_axe_finds_nothing_serious_in_the_article(new_page, axe_script, language, name, scheme):
    page = new_page(color_scheme=scheme, **PHONE)
    page.goto(address(language, name))
    theme = {"light": "default", "dark": "slate"}[scheme]
    expect(page.locator("body")).to_have_attribute("data-md-color-scheme", theme)
    page.evaluate(SHOW_EVERYTHING)
    page.add_script_tag(path=axe_script)
    report = page.evaluate("axe.run('article', {resultTypes: ['violations']})")
    assert report["passes"]
    assert {
        violation["id"]: violation["nodes"][0]["html"]
        for violation in report["violations"]
        if violation["impact"] in ("serious", "critical")
    } == {}
