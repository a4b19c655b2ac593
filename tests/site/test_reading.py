"""The built pages in a real browser: on a phone, on paper and without scripts."""

import re

import pytest
from playwright.sync_api import expect

from mdx_checks.site.wording import WORDINGS
from tests.site.harness import LANGUAGES, PAGES, PHONE, SHOW_EVERYTHING, address

# A formula is in reach if it fits in the article, or in a box that scrolls to both of its ends.
OUT_OF_REACH = """mayScroll => {
  const article = document.querySelector("article");
  const scrolls = box => mayScroll && getComputedStyle(box).overflowX == "auto";
  return [...article.querySelectorAll("mjx-math > *")].filter(part => {
    if (!part.checkVisibility()) return false;
    let box = part.parentElement;
    while (box != article && !scrolls(box)) box = box.parentElement;
    const ink = part.getBoundingClientRect(), frame = box.getBoundingClientRect();
    const right = box == article ? frame.right : frame.left + box.scrollWidth;
    return ink.left < frame.left - 1 || ink.right > right + 1
      || ink.top < frame.top - 1 || ink.bottom > frame.bottom + 1;
  }).map(part => part.closest(".mdx-math").dataset.tex);
}"""

# A scrollbar is stray if it is vertical, or if the formula beside it fits.
STRAY_SCROLLBARS = """() => [...document.querySelectorAll(".mdx-block *:is(mjx-container, dd)")]
  .filter(box => {
    const { overflowX, overflowY } = getComputedStyle(box);
    const widths = [...box.querySelectorAll("mjx-math")].map(f => f.getBoundingClientRect().width);
    return overflowY == "auto" && box.scrollHeight > box.clientHeight
      || overflowX == "auto" && box.scrollWidth > box.clientWidth
         && Math.max(...widths) < box.clientWidth - 16;
  }).map(box => box.textContent)"""


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_page_fits_a_phone_and_asks_only_for_what_the_site_has(new_page, site, language):
    page = new_page(**PHONE)
    requests, faults = [], []
    page.context.on("request", lambda request: requests.append(request.url))
    page.context.on("response", lambda reply: reply.status < 400 or faults.append(reply.url))
    page.on("pageerror", lambda error: faults.append(error.message))
    for name in [*PAGES, "manual/blocks"]:
        page.goto(address(language, name))
        page.evaluate(SHOW_EVERYTHING)
        assert page.evaluate("document.documentElement.scrollWidth") == 375, name
        assert page.evaluate(OUT_OF_REACH, True) == [], name
        assert page.evaluate(STRAY_SCROLLBARS) == [], name
    page.wait_for_load_state("networkidle")
    assert faults == []
    assert any(url.endswith(".woff2") for url in requests)
    assert [url for url in requests if not url.startswith(site.url)] == []


def test_a_long_formula_scrolls_by_itself(new_page):
    page = new_page(**PHONE)
    page.goto("trace-proof/")
    formula = page.locator("#gradient-of-cost mjx-container[display]")
    formula.scroll_into_view_if_needed()
    assert formula.evaluate("box => box.parentElement.dataset.tex") in page.evaluate(
        OUT_OF_REACH, False
    )
    formula.focus()
    page.keyboard.press("ArrowRight")
    page.wait_for_function("box => box.scrollLeft > 0", arg=formula.element_handle())
    assert page.evaluate("scrollX") == 0


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_formula_fits_on_paper(new_page, language):
    # A4, less Material's margins of 25 mm.
    page = new_page(viewport={"width": 605, "height": 934}, color_scheme="dark")
    page.emulate_media(media="print")
    for name in PAGES:
        page.goto(address(language, name))
        page.evaluate(SHOW_EVERYTHING)
        assert page.evaluate(OUT_OF_REACH, False) == [], name
    expect(page.locator("article h1")).to_have_css("color", re.compile(r"rgba?\(0, 0, 0"))


@pytest.mark.parametrize("language", LANGUAGES)
def test_maths_and_marks_need_no_javascript(new_page, language):
    page = new_page(java_script_enabled=False)
    page.goto(address(language, "numerator-proof"))
    block = page.locator("#solution")
    block.scroll_into_view_if_needed()
    expect(block.locator("mjx-container[display] mjx-math")).to_be_visible()
    assert not re.search(r"[$\\]", page.inner_text("article"))

    words = WORDINGS[language]
    hypotheses = block.locator("dt", has_text=words.hypotheses).locator("+ dd")
    expect(hypotheses).to_be_hidden()
    block.get_by_text(words.checked).click()
    expect(hypotheses.locator('[data-tex*="rank"]')).to_be_visible()
    expect(page.locator(".mdx-counterexample")).to_contain_text(words.counterexample)


def test_counterexamples_can_be_checked_by_hand(new_page):
    page = new_page()
    page.goto("mistakes/")
    points = page.locator(".mdx-erratum .mdx-counterexample dd:first-of-type")
    assert points.count() == page.locator(".mdx-erratum").count() > 0
    for value in points.locator(".mdx-math").evaluate_all("all => all.map(f => f.dataset.tex)"):
        assert not re.search(r"\d\d|\d\.\d\d", value)


def test_a_formula_can_be_copied_as_latex(new_page):
    page = new_page(permissions=["clipboard-read", "clipboard-write"])
    page.goto("formula-sheet/")
    formula = page.locator("#transpose-of-product .mdx-display")
    formula.hover()
    formula.get_by_role("button").click()
    expect(formula.get_by_role("button")).to_have_text(WORDINGS["en"].copied)
    assert page.evaluate("navigator.clipboard.readText()").strip() == "(UV)^T = V^T U^T"
