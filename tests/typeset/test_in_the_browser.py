"""A Material site with tabs, instant navigation and its old MathJax recipe, in Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.host.sites import FALSE, Site, block
from tests.site import harness
from tests.site.conftest import require

RECIPE = """
window.MathJax = {options: {ignoreHtmlClass: ".*|", processHtmlClass: "arithmatex"}};
document$.subscribe(() => MathJax.startup.promise.then(() => MathJax.typesetPromise()));
"""
MATHS = r"""
# Maths

By \eqref{in-tab} and \eqref{folded}, $x^2 + \frac{1}{2}$.

$$\sum_{i=1}^n \left( \frac{a_i}{\sqrt{b}} \right)^2$$

=== "One"

    Text

=== "Two"

    $$a = b \label{in-tab}$$

??? note

    $$c = d \label{folded}$$
"""
# What a site's own MathJax is still there for: markup that never passes through Markdown.
FOOTER = r'<span class="arithmatex">\(\sum x^2 + \frac{1}{\sqrt{2}}\)</span>'
SHAPES = """() => [...document.querySelectorAll(".mdx-math mjx-math, .mdx-math mjx-math *")]
  .map(part => [part.offsetWidth, part.offsetHeight, getComputedStyle(part, "::before").content])"""


@pytest.fixture(scope="module")
def browser():
    require(harness.find_chromium(), "Chromium")
    with harness.chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    require(shutil.which("npm"), "npm, which fetches MathJax 3,")
    site = Site(tmp_path_factory.mktemp("material"))
    mathjax = harness.npm_package("mathjax", "3.2.2", tmp_path_factory.mktemp("npm")) / "es5"
    shutil.copytree(mathjax / "output/chtml", site.root / "docs/js/output/chtml")
    shutil.copy(mathjax / "tex-mml-chtml.js", site.root / "docs/js")
    site.write("docs/js/recipe.js", RECIPE)
    site.page("# Home\n\n[To maths](maths.md) [To wrong](wrong.md)")
    site.write("docs/maths.md", MATHS)
    site.write("docs/wrong.md", block(FALSE) + "\nText\n" * 60 + "\n[Last line](index.md)")
    site.write("docs/secret.md", "---\npassword: sesame\n---\n# Secret\n\n$\\frac{a}{b}$")
    with harness.serve(site.root / "site") as origin:
        site.configure(
            site_url=origin,
            copyright=FOOTER,
            theme={"name": "material", "font": False, "features": ["navigation.instant"]},
            plugins=["mdx_checks", {"encryptcontent": {"webcrypto": True, "kdf_pow": 2}}],
            markdown_extensions=[
                {"pymdownx.arithmatex": {"generic": True}},
                {"pymdownx.tabbed": {"alternate_style": True}},
                "pymdownx.details",
            ],
            extra_javascript=["js/recipe.js", "js/tex-mml-chtml.js"],
        )
        assert site.build("serve").status == 0
        yield origin


@pytest.fixture
def page(browser, url):
    with browser.new_context(base_url=url) as context:
        context.set_default_timeout(10_000)
        context.route(lambda address: not address.startswith(url), lambda route: route.abort())
        yield context.new_page()


def enter_and_follow(page, link):
    page.goto("", wait_until="networkidle")
    page.evaluate("window.sameDocument = true")
    page.get_by_text(link).click()
    page.wait_for_url(f"**/{link.split()[-1]}/")


def test_the_sites_own_mathjax_leaves_our_maths_as_it_is(page):
    page.goto("maths/", wait_until="networkidle")
    expect(page.locator("footer mjx-container").first).to_be_visible()
    expect(page.locator(".mdx-math mjx-container mjx-container")).to_have_count(0)
    beside_it = page.evaluate(SHAPES)
    page.route("**/js/*.js", lambda route: route.abort())
    page.reload(wait_until="networkidle")
    assert page.evaluate(SHAPES) == beside_it


def test_copying_works_after_entering_on_a_page_without_maths(page):
    enter_and_follow(page, "To maths")
    page.locator(".mdx-display").first.hover()
    expect(page.locator(".mdx-copy").first).to_be_visible()
    assert page.evaluate("window.sameDocument")


@pytest.mark.parametrize("label", ["in-tab", "folded"])
def test_a_reference_opens_what_hides_its_equation(page, label):
    equation = page.locator(f'[id="mjx-eqn:{label}"]')
    enter_and_follow(page, "To maths")
    expect(equation).to_be_hidden()
    page.locator(f'a[href$="{label}"] tex-c').first.click()
    expect(equation).to_be_in_viewport()
    page.goto("")
    page.goto(f"maths/#mjx-eqn:{label}")
    expect(equation).to_be_in_viewport()


def test_the_banner_comes_and_goes_with_its_page_and_covers_no_line(page):
    enter_and_follow(page, "To wrong")
    banner, last = page.locator(".mdx-banner"), page.get_by_text("Last line")
    expect(banner).to_be_in_viewport()
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    assert last.bounding_box()["y"] + last.bounding_box()["height"] <= banner.bounding_box()["y"]
    last.click()
    expect(banner).to_have_count(0)
    assert page.evaluate("window.sameDocument")


def test_an_encrypted_page_shows_its_maths_once_opened_and_no_trace_before(page):
    served = page.goto("secret/", wait_until="networkidle").text()
    # Random base64 spells any three letters now and then, so look outside the ciphertext.
    ciphertext = page.locator("#mkdocs-encrypted-content").text_content()
    assert re.fullmatch(r"[A-Za-z0-9+/=;]+", ciphertext)
    assert "mjx" not in served.replace(ciphertext, "")
    page.locator("#mkdocs-content-password").fill("sesame")
    page.keyboard.press("Enter")
    top, bottom = page.locator("tex-num"), page.locator("tex-den")
    expect(top).to_be_visible()
    assert top.bounding_box()["y"] < bottom.bounding_box()["y"]
