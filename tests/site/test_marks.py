"""Marks and formulas on a site that has only the plugin."""

import pytest
from playwright.sync_api import expect

from mdx_checks.site.wording import WORDINGS
from tests.site.harness import PHONE

WORDS = WORDINGS["en"]


@pytest.fixture
def page(new_page, notes):
    page = new_page(java_script_enabled=False, **PHONE)
    page.goto(f"{notes}maths/")
    return page


@pytest.mark.parametrize(
    ("block", "meaning"), [("#inverse", WORDS.checked_means), ("#commuting", WORDS.refuted_means)]
)
def test_a_mark_explains_itself(page, block, meaning):
    mark = page.locator(f"{block} .mdx-mark")
    mark.locator("summary").first.click()
    expect(mark.get_by_text(meaning)).to_be_hidden()
    mark.get_by_text(WORDS.what_it_means).click()
    expect(mark.get_by_text(meaning)).to_be_visible()


def test_hypotheses_stand_one_to_a_line(page):
    page.locator("#inverse summary").first.click()
    hypotheses = page.locator("#inverse dt", has_text=WORDS.hypotheses).locator("+ dd .mdx-math")
    first, second = (each.bounding_box() for each in hypotheses.all())
    assert first["x"] == second["x"]
    assert first["y"] < second["y"]


@pytest.mark.parametrize("media", ["screen", "print"])
def test_conditions_show_on_a_closed_mark(page, media):
    page.emulate_media(media=media)
    conditions = page.locator("#inverse .mdx-caveat")
    expect(conditions).to_be_visible()
    expect(conditions).to_contain_text("is invertible")
    expect(page.locator("#numbers .mdx-caveat")).to_have_count(0)


def test_a_given_says_how_long_it_lasts(page):
    expect(page.locator("#for-the-page .mdx-mark")).to_have_text(WORDS.for_the_page)
    expect(page.locator("#for-the-section .mdx-mark")).to_have_text(WORDS.for_the_section)


def test_one_point_is_not_plural(page):
    expect(page.locator("#numbers .mdx-mark")).to_contain_text("at the one point tried.")


def test_only_a_formula_that_goes_on_has_a_shadow_and_its_number_is_in_reach(page):
    numbered = page.locator("#numbered .mdx-display > mjx-container")
    numbered.scroll_into_view_if_needed()
    expect(numbered).not_to_have_css("box-shadow", "none")
    expect(page.locator("#numbers .mdx-display > mjx-container")).to_have_css("box-shadow", "none")
    number = numbered.locator("tex-labels tex-mtd")
    expect(number).not_to_be_in_viewport()
    number.scroll_into_view_if_needed()
    expect(number).to_be_in_viewport(ratio=0.9)
