"""Search, as a reader types it."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.site.harness import LANGUAGES, PAGES, PHONE, address

# What must come first. A place is a pattern, since a term may have more than one good home.
FIRST = {
    "en": {
        "normal equation": "",
        "log det": "formula-sheet/#.*log-determinant",
        "logdet": "formula-sheet/#.*log-determinant",
        "Cauchy-Schwarz": "formula-sheet/#cauchy-schwarz",
        "Cauchy-Schwartz": "formula-sheet/#cauchy-schwarz",
        "Sherman-Morrison": "formula-sheet/#sherman-morrison",
        "woodb": "formula-sheet/#woodbury",
        "pseudoinverse": "svd/#pseudo-inverse",
        "SVD": "svd/",
        "condition number": "svd/#condition-number",
        "minimum norm": "svd/#minimum-norm",
        "ridge shrinkage": "svd/#shrinkage",
        "ridge prior": "likelihood/#posterior-mode",
        "maximum likelihood": "likelihood/#maximum-likelihood",
        "MLE": "likelihood/#maximum-likelihood",
        "MAP estimate": "likelihood/#(posterior-)?mode",
        "unbiased": "estimate/#unbiased",
        "standard error": "estimate/#covariance",
        "Gauss-Markov": "estimate/#gauss-markov",
        "BLUE": "estimate/#gauss-markov",
        "degrees of freedom": "estimate/#degrees-of-freedom",
        "ridge": "existence/#ridge",
        "regularization": "existence/#ridge",
        "nullspace": "existence/#rank",
        "derivative of a determinant": "trace-lemmas/#lemma-4",
        "layout": "layouts/",
        "error[layout]": "manual/diagnostics/#error-layout",
        "error[erratum-holds]": "manual/diagnostics/#error-erratum-holds",
    },
    "zh": {
        "正规方程": "",
        "法方程": "|least-squares/#perpendicular",
        "QR分解": "existence/#(qr|solve-do-not-invert)",
        "正定": "existence/#rank",
        "奇异值分解": "svd/",
        "伪逆": "svd/#pseudo-inverse",
        "条件数": "svd/#condition-number",
        "极大似然估计": "likelihood/#maximum-likelihood",
        "最大后验": "likelihood/#posterior-mode",
        "无偏估计": "estimate/#unbiased",
        "高斯马尔可夫定理": "estimate/#gauss-markov",
        "自由度": "estimate/#degrees-of-freedom",
        "岭回归": "existence/#ridge",
        "迹": "trace-lemmas/(#trace)?",
        "Jacobian": "layouts/#vector-by-vector",
        "error[layout]": "manual/diagnostics/#error-layout",
    },
    "ko": {
        "정규방정식": "",
        "정규 방정식": "",
        "정규방정식에서는": "",
        "대각합": "trace-lemmas/(#trace)?",
        "릿지회귀": "existence/#ridge",
        "행렬미분": "vector-derivatives/",
        "의사역행렬": "svd/#pseudo-inverse",
        "특이값분해": "svd/",
        "조건수": "svd/#condition-number",
        "최대우도법": "likelihood/#maximum-likelihood",
        "사후분포": "likelihood/#posterior-mode",
        "불편추정량": "estimate/#unbiased",
        "가우스 마르코프": "estimate/#gauss-markov",
        "자유도": "estimate/#degrees-of-freedom",
        "최소자승법": "|least-squares/#the-problem",
        "헤시안": "vector-derivatives/#quadratic-form",
        "QR": "existence/#(qr|solve-do-not-invert)",
        "chain rule": "layouts/#chain-rule",
    },
}


def opened(new_page, language="en", **settings):
    page = new_page(**settings)
    page.goto(address(language, "layouts"))
    page.click(".search-button")
    return page


def search(page, query):
    status = page.locator(".search [role=status]")
    page.fill(".search input", "")
    expect(status).to_be_empty()
    page.fill(".search input", query)
    expect(status).not_to_be_empty(timeout=30_000)
    return page.locator(".search a")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_right_section_comes_first(new_page, site, language):
    page, root = opened(new_page, language), site.url + LANGUAGES[language]
    wrong = {}
    for query, place in FIRST[language].items():
        found = search(page, query).evaluate_all("links => links.map(link => link.href)")
        if not (found and re.fullmatch(f"{re.escape(root)}(?:{place})", found[0])):
            wrong[query] = found[:2]
    assert wrong == {}


def test_a_chinese_term_is_not_found_in_its_scattered_characters(new_page):
    results = search(opened(new_page, "zh"), "正定").all_inner_texts()
    assert len(results) > 1
    assert [text for text in results if "正定" not in text] == []


def test_an_excerpt_has_its_maths_and_marks_what_was_found(new_page):
    results = search(opened(new_page), "sends to zero")
    expect(results.filter(has_text=re.compile(r"If Aᵀ ?A sends v to zero"))).to_have_count(1)
    expect(results.locator("mark").first).to_contain_text("sends")


def test_odd_queries_find_nothing_and_break_nothing(new_page):
    page = opened(new_page)
    for query in ["xyzzy", "*", "xyzzy:^~+", "<xyzzy>", "\\", "qz " * 500]:
        expect(search(page, query)).to_have_count(0)
        expect(page.locator(".search [role=status]")).to_have_text("Nothing was found.")


def test_search_by_keyboard(new_page, site):
    page = new_page()
    page.goto("layouts/")
    page.keyboard.press("/")
    page.keyboard.type("sherman")
    expect(page.locator(".search a").first).to_be_visible()
    page.keyboard.press("ArrowDown")
    expect(page.locator(".search a").first).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".search")).to_be_hidden()
    page.keyboard.press("/")
    page.keyboard.type("woodbury\n")
    expect(page).to_have_url(f"{site.url}formula-sheet/#woodbury")
    expect(page.locator("#woodbury")).to_be_in_viewport()


def test_a_shortcut_straight_after_closing_opens_the_search_again(new_page):
    page = opened(new_page, "en")
    reopened = page.evaluate("""() => {
        const input = document.querySelector(".search input");
        for (const key of ["Escape", "/"])
            input.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
        return input.closest("dialog").open;
    }""")
    assert reopened


def test_a_result_on_the_same_page_is_shown_on_a_phone(new_page):
    page = opened(new_page, "ko", **PHONE)
    search(page, "연쇄 법칙").first.tap()
    expect(page.locator(".search")).to_be_hidden()
    expect(page.locator("#chain-rule")).to_be_in_viewport()


def test_a_search_that_failed_to_load_says_so_and_tries_again(new_page):
    page = new_page()
    page.route("**/en.json", lambda route: route.abort())
    page.goto("layouts/?q=ridge")
    expect(page.locator(".search [role=status]")).to_contain_text("could not be loaded")
    page.unroute("**/en.json")
    expect(search(page, "ridge").first).to_contain_text("Ridge regression")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_index_holds_every_lesson_and_no_tex_or_wrong_formula(site, language):
    entries = json.loads((site.folder / f"assets/search/{language}.json").read_bytes())
    # The manual is about TeX, and names commands in its prose.
    texts = {e["url"]: e["title"] + e["text"] for e in entries if "manual/" not in e["url"]}
    assert {address(language, name) for name in PAGES} <= set(texts)
    assert [url for url, text in texts.items() if re.search(r"[\\$]|mjx|\*\*", text)] == []
    assert not any(re.search("BC ?= ?CB", text) for text in texts.values())
