"""Copying LaTeX, by pointer, finger, keyboard and selection."""

import pytest
from playwright.sync_api import expect

from mdx_checks.site.wording import WORDINGS
from tests.site.harness import PHONE

WORDS = WORDINGS["en"]
INVERSE = "(AB)^{-1} = B^{-1} A^{-1}"
REFUSE = (
    "navigator.clipboard.writeText = () => Promise.reject(new DOMException('', 'NotAllowedError'))"
)


@pytest.fixture
def visit(new_page, notes):
    faults = []

    def visit(path="maths/", **settings):
        page = new_page(permissions=["clipboard-read", "clipboard-write"], **settings)
        page.on("pageerror", faults.append)
        page.goto(notes + path)
        return page

    yield visit
    assert faults == []


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()").strip()


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def press_copy(page, block):
    page.hover(f"{block} .mdx-display")
    page.click(f"{block} .mdx-copy")
    return page.locator(f"{block} .mdx-copy")


def test_the_button_waits_for_a_pointer_that_moves_straight_to_it(visit):
    page = visit()
    page.hover("#inverse .mdx-display")
    button = page.locator("#inverse .mdx-copy")
    page.mouse.move(*centre(button), steps=30)
    page.mouse.down()
    page.mouse.up()
    expect(button).to_have_text(WORDS.copied)
    assert clipboard(page) == INVERSE


def test_a_finger_can_copy(visit):
    page = visit(**PHONE)
    page.tap("#inverse .mdx-display")
    page.tap("#inverse .mdx-copy")
    expect(page.locator("#inverse .mdx-copy")).to_have_text(WORDS.copied)
    assert clipboard(page) == INVERSE


def test_the_keyboard_reaches_every_display(visit):
    page = visit()
    copied = []
    for _ in range(30):
        page.keyboard.press("Tab")
        if (button := page.locator(".mdx-copy:focus")).count():
            expect(button).to_have_css("opacity", "1")
            page.keyboard.press("Enter")
            expect(button).to_have_text(WORDS.copied)
            copied.append(clipboard(page).splitlines()[0])
    displays = page.locator(".mdx-display").all()
    assert set(copied) == {display.get_attribute("data-tex") for display in displays}


@pytest.mark.parametrize("refusal", [REFUSE, "delete Navigator.prototype.clipboard"])
def test_a_clipboard_that_refuses_is_reached_by_selection(visit, refusal):
    page = visit()
    page.evaluate(f"() => {{ window.board = navigator.clipboard; {refusal} }}")
    expect(press_copy(page, "#inverse")).to_have_text(WORDS.copied)
    assert page.evaluate("board.readText()") == f"$${INVERSE}$$"


def test_the_reader_is_told_when_nothing_could_be_copied(visit):
    page = visit()
    page.evaluate(f"() => {{ {REFUSE}; document.execCommand = () => false }}")
    expect(press_copy(page, "#inverse")).to_have_text(WORDS.not_copied)
    page.keyboard.press("ControlOrMeta+c")
    assert clipboard(page) == f"$${INVERSE}$$"


def test_the_button_copies_a_mistake_with_its_verdict(visit):
    page = visit()
    expect(press_copy(page, "#commuting")).to_have_text(WORDS.copied)
    assert clipboard(page) == f"AB = BA\n% {WORDS.is_wrong}"


@pytest.mark.parametrize("selected", ["article", "#commuting", "#commuting .mdx-display"])
def test_a_selected_mistake_keeps_its_verdict(visit, selected):
    page = visit()
    page.locator(selected).select_text()
    page.keyboard.press("ControlOrMeta+c")
    text = clipboard(page)
    assert f"$$AB = BA$$ {WORDS.is_wrong}" in " ".join(text.split())
    assert text.count(WORDS.is_wrong) == 1
    assert WORDS.what_it_means not in text


def test_copying_outlasts_instant_navigation_from_a_page_without_maths(visit):
    page = visit("")
    page.wait_for_load_state("networkidle")  # Material must have read the sitemap.
    page.evaluate("window.sameDocument = true")
    for _ in range(2):
        page.get_by_text("the next one").click()
        expect(press_copy(page, "#inverse")).to_have_text(WORDS.copied)
        assert clipboard(page) == INVERSE
        page.go_back()
    assert page.evaluate("window.sameDocument")
