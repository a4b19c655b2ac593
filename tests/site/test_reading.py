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

# The words of a step's reason, where any of them is outside the box that shows its formula.
REASONS_OFF_SCREEN = """() => [...document.querySelectorAll("tex-mtd:nth-child(4) tex-mtext")]
  .filter(words => words.getBoundingClientRect().right
    > words.closest("mjx-container").getBoundingClientRect().right + 1)
  .map(words => words.textContent)"""

# A formula whose next character is Hangul, but on another line.
STRANDED_PARTICLES = """() => [...document.querySelectorAll("p > .mdx-math")].filter(formula => {
  const after = formula.nextSibling;
  if (!/^[가-힣]/.test(after?.data ?? "")) return false;
  const particle = new Range();
  particle.setStart(after, 0);
  particle.setEnd(after, 1);
  const symbol = [...formula.querySelector("mjx-math").getClientRects()].at(-1);
  return particle.getBoundingClientRect().left < symbol.right - 2;
}).map(formula => formula.dataset.tex)"""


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
        assert page.evaluate(REASONS_OFF_SCREEN) == [], name
        assert page.evaluate(STRANDED_PARTICLES) == [], name
    page.wait_for_load_state("networkidle")
    assert faults == []
    assert any(url.endswith(".woff2") for url in requests)
    assert [url for url in requests if not url.startswith(site.url)] == []


@pytest.mark.parametrize("width", [744, 960, 1280])
def test_reasons_are_on_wider_screens_too(new_page, width):
    page = new_page(viewport={"width": width, "height": 800})
    for name in ["trace-lemmas", "trace-proof", "numerator-proof"]:
        page.goto(address("en", name))
        page.evaluate(SHOW_EVERYTHING)
        expect(page.locator("tex-mtd:nth-child(4) tex-mtext").first).to_be_attached()
        assert page.evaluate(REASONS_OFF_SCREEN) == [], name


def test_a_link_past_a_derivation_with_reasons_lands_on_its_heading(new_page):
    page = new_page(**PHONE)
    page.goto("ko/trace-proof/#solve")
    page.wait_for_load_state("networkidle")
    assert 48 < page.locator("#solve").bounding_box()["y"] < 100


def test_an_error_code_is_never_broken(new_page):
    page = new_page(**PHONE)
    page.goto("manual/diagnostics/")
    lines = page.locator("tr[id] > :first-child code").evaluate_all(
        """codes => codes.map(code => {
          const text = new Range();
          text.selectNodeContents(code);
          return text.getClientRects().length;
        })"""
    )
    assert set(lines) == {1}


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
