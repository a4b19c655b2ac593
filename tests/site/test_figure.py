"""The figure of a fitted line, against NumPy."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.site.harness import LANGUAGES, PHONE, address

VALUES = [1, 3, 2, 4]


def numbers(text):
    return [float(number) for number in re.findall(r"-?\d+\.?\d*", text.replace("−", "-"))]


def points(page):
    labels = [point.get_attribute("aria-label") for point in page.locator(".fit-point").all()]
    return [tuple(numbers(label)[1:]) for label in labels]


def assert_fits(page, times, values):
    assert points(page) == list(zip(times, values, strict=True))
    a, b = np.column_stack([np.ones(4), times]), np.array(values)
    x = np.linalg.pinv(a) @ b
    residuals = b - a @ x
    for name, expected in {
        "gram": a.T @ a,
        "moments": a.T @ b,
        "solution": x,
        "residuals": residuals,
        "cost": residuals @ residuals,
    }.items():
        shown = numbers(page.inner_text(f".fit-{name}"))
        assert shown == pytest.approx(np.ravel(expected), abs=0.0051), name


def centres(page):
    page.locator(".fit-plot").evaluate("plot => plot.scrollIntoView({block: 'center'})")
    boxes = [point.bounding_box() for point in page.locator(".fit-point").all()]
    return [(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes]


def test_the_line_follows_the_mouse_and_points_stay_in_the_frame(new_page):
    page = new_page()
    page.goto("least-squares/")
    assert_fits(page, [0, 1, 2, 3], VALUES)
    first, second, third, _ = centres(page)
    line = page.get_attribute(".fit-line", "d")
    page.mouse.move(*first)
    page.mouse.down()
    page.mouse.move(second[0], third[1], steps=3)
    assert_fits(page, [1, 1, 2, 3], [2, 3, 2, 4])
    assert page.get_attribute(".fit-line", "d") != line
    page.mouse.move(0, 700)
    page.mouse.up()
    page.mouse.move(*third)
    assert_fits(page, [0, 1, 2, 3], [0, 3, 2, 4])


def test_a_finger_drags_a_point_and_not_the_page(new_page):
    page = new_page(**PHONE)
    page.goto("least-squares/")
    first, *_, last = centres(page)
    scrolled = page.evaluate("scrollY")
    touch = page.context.new_cdp_session(page)
    for kind, places in ("Start", [last]), ("Move", [(last[0], first[1])]), ("End", []):
        fingers = [{"x": x, "y": y} for x, y in places]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    assert_fits(page, [0, 1, 2, 3], [1, 3, 2, 1])
    assert page.evaluate("scrollY") == scrolled


def test_the_keyboard_moves_a_point(new_page):
    page = new_page()
    page.goto("least-squares/")
    page.locator(".fit-point").first.focus()
    for key in ["Tab", "ArrowRight", "ArrowRight", "Shift+ArrowDown"]:
        page.keyboard.press(key)
    assert_fits(page, [0, 1.2, 2, 3], [1, 2.5, 2, 4])


@pytest.mark.parametrize("language", LANGUAGES)
def test_dependent_columns_give_many_lines_and_the_shortest_solution(new_page, language):
    page = new_page()
    page.goto(address(language, "least-squares"))
    page.click(".fit-stack")
    assert_fits(page, [2] * 4, VALUES)
    expect(page.locator(".fit-status")).to_contain_text("AᵀA")
    expect(page.locator(".fit-others")).to_be_visible()
    page.locator(".fit-point").first.press("ArrowLeft")
    assert_fits(page, [1.9, 2, 2, 2], VALUES)
    expect(page.locator(".fit-others")).to_be_hidden()
    page.click(".fit-reset")
    assert_fits(page, [0, 1, 2, 3], VALUES)


@pytest.mark.parametrize(
    ("media", "script", "still"),
    [("screen", True, False), ("print", True, True), ("screen", False, True)],
)
def test_the_picture_stays_for_print_and_for_readers_without_script(new_page, media, script, still):
    page = new_page(java_script_enabled=script)
    page.emulate_media(media=media)
    page.goto("ko/least-squares/")
    expect(page.locator("img[src$='fitted-line.svg']")).to_be_visible(visible=still)
    expect(page.locator(".fit")).to_be_visible(visible=not still)
