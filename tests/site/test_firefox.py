"""One page in a second engine."""

from marionette_driver import By, Wait
from marionette_driver.keys import Keys

from mdx_checks.site.wording import WORDINGS
from tests.site import harness
from tests.site.conftest import require

# The width of a formula, and how far its numerator is above its denominator, in em.
MEASURE = """const done = arguments[0], block = document.getElementById("gradient-of-length");
block.scrollIntoView({block: "center"});
requestAnimationFrame(() => requestAnimationFrame(() => document.fonts.ready.then(() => {
  const box = selector => block.querySelector(selector).getBoundingClientRect();
  const em = parseFloat(getComputedStyle(block.querySelector("mjx-math")).fontSize);
  done({
    width: box("mjx-math").width / em,
    rise: (box("tex-den").top - box("tex-num").top) / em,
    fonts: [...document.fonts].filter(font => font.status == "loaded").length,
  });
})));"""


def test_firefox_lays_out_and_copies_maths(site, tmp_path):
    require(harness.find_firefox(), "Firefox")
    with harness.firefox(tmp_path) as browser:
        browser.navigate(f"{site.url}formula-sheet/")
        formula = browser.execute_async_script(MEASURE)
        assert 5 < formula["width"] < 8
        assert 0.7 < formula["rise"] < 1.6
        assert formula["fonts"] > 0

        browser.find_element(By.CSS_SELECTOR, "#gradient-of-length .mdx-display").click()
        button = browser.find_element(By.CSS_SELECTOR, "#gradient-of-length .mdx-copy")
        button.click()
        Wait(browser).until(lambda _: button.text == WORDINGS["en"].copied)

        browser.find_element(By.CSS_SELECTOR, ".search-button").click()
        box = browser.find_element(By.CSS_SELECTOR, ".search input")
        box.send_keys(Keys.CONTROL, "v")
        tex = r"\nabla_{\mathbf{x}} \|\mathbf{x}\| = \frac{\mathbf{x}}{\|\mathbf{x}\|}"
        assert box.get_property("value") == tex
