"""The built pages as a screen reader and axe find them."""

import pytest
from playwright.sync_api import expect

from tests.site.harness import PHONE, SHOW_EVERYTHING, address

# What is amiss with the focused element, once it has stopped moving.
FOCUS_FAULT = """async () => {
  await new Promise(requestAnimationFrame);
  document.getAnimations().filter(each => each instanceof CSSTransition).forEach(t => t.finish());
  const focused = document.activeElement;
  if (focused == document.body) return null;
  // The palette's radio buttons are shown by a label.
  const shown = focused.matches(".md-option")
    ? focused.parentElement.querySelector("label:not([hidden])") : focused;
  const box = shown.getClientRects()[0];
  const top = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
  const fault = !shown.contains(top) ? "covered"
    : !shown.checkVisibility({opacityProperty: true}) ? "transparent"
    : getComputedStyle(shown).outlineStyle == "none" ? "no outline" : null;
  return fault && `${fault}: ${focused.outerHTML.slice(0, 120)}`;
}"""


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


@pytest.mark.parametrize("width", [375, 1280])
@pytest.mark.parametrize("key", ["Tab", "Shift+Tab"])
def test_the_focus_can_always_be_seen(new_page, width, key):
    page = new_page(viewport={"width": width, "height": 600})
    page.goto("denominator-proof/")
    faults = []
    for _ in range(80):
        page.keyboard.press(key)
        faults.append(page.evaluate(FOCUS_FAULT))
    assert set(faults) == {None}
