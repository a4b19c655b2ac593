import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown import Markdown

from mdx_checks.document.scanner import scan
from mdx_checks.extension import ChecksExtension
from mdx_checks.running.cache import Cache
from mdx_checks.site.rendering import Renderer
from tests.host.invariants import PIECES, check_scan
from tests.host.sites import EXTENSIONS, FALSE, TRUE, block

BODY = f"${TRUE}$"
NEAR_MISSES = [
    (f"/// identiy\n{BODY}\n///", "unknown-block", 1),
    (f"/// Errata\n{BODY}\n///", "unknown-block", 1),
    (f"///gvien\n{BODY}\n///", "unknown-block", 1),
    (f"// identity\n{BODY}\n///", "bad-fence", 1),
    (f"/// identity Title\n{BODY}\n///", "bad-fence", 1),
    (f"//// identity\n{BODY}\n///", "bad-fence", 3),
    (f"/// identity\n{BODY}", "unclosed-block", 1),
    (f"/// identity\n{BODY}\n\n{block(TRUE)}", "unclosed-block", 1),
    (f"/// identity\n{BODY}\n/// details\ntext\n///", "unclosed-block", 1),
    (f"Text /// identity\n{BODY}\n///", "stray-fence", 3),
    (f"{block(TRUE)}${FALSE}$\n///", "stray-fence", 5),
    (block(TRUE, "gven: $x > 0$"), "unknown-option", 2),
    (block(TRUE, "layout: numerater"), "bad-option", 2),
    (block(TRUE, "layout: mixed", "layout: numerator"), "bad-option", 3),
    (block(TRUE, "layout numerator"), "bad-option", 2),
    (block(TRUE, "given: $x > 0$,", "    $x < 1$"), "bad-option", 3),
    (f"/// identity\nLayout: mixed\n{BODY}\n///", "misplaced-option", 2),
    (block(TRUE, "given:"), "bad-option", 2),
    (block(TRUE, "step: 1"), "bad-option", 2),
    (block(FALSE, "step: 0", kind="erratum"), "bad-option", 2),
    (block(TRUE, 'id: a"b'), "bad-option", 2),
    (block(TRUE, "id: a") * 2, "bad-option", 5),
    (f"/// identity\n  given: $x > 0$\n{BODY}\n///", "misplaced-option", 2),
    (f"/// identity\n{BODY}\n\n    layout: mixed\n///", "misplaced-option", 4),
    (f"/// identity\n{BODY} and $x = 1\n///", "stray-delimiter", 2),
    (f"/// identity\n{BODY}\n$$\nx = 1\n///", "stray-delimiter", 3),
    (f"/// identity\n{BODY}\nx = 1\\]\n///", "stray-delimiter", 3),
    (f"/// identity\n{BODY}\n\\(x = 1\n///", "stray-delimiter", 3),
    (f"/// identity\n{BODY}\n\\begin{{align}} x = 1\n///", "stray-delimiter", 3),
    (f"/// identity\n{BODY}\n```math\nx = 1\n///", "stray-delimiter", 3),
    (f"/// identity\n{BODY}\n＄x = 1\n///", "stray-delimiter", 3),
    (block(TRUE, "given: $x > 0"), "stray-delimiter", 2),
    (f"/// identity\n{BODY}\n\n    $$x = 1$$\n///", "indented-maths", 4),
    ("/// identity\n$a + a = 2a$ = $3a$\n///", "split-formula", 2),
    ("/// identity\n$a + a$ &lt; $a$ and $b = b$\n///", "split-formula", 2),
    ("/// identity\n$a + a = 2a$\n$+ 1$\n///", "split-formula", 3),
    (f"/// identity | Why $1 = 2$\n{BODY}\n///", "relation-in-title", 1),
    (block(TRUE, "given: $A$ is symmetric"), "empty-given", 2),
    ("/// given\n$A$ is symmetric.\n///", "empty-given", 1),
    (block(TRUE, kind="erratum"), "erratum-holds", 1),
    (block(FALSE, "step: 2", kind="erratum"), "erratum-step", 3),
]


@pytest.mark.parametrize(("page", "code", "line"), NEAR_MISSES)
def test_near_miss_is_an_error_with_a_hint(site, page, code, line):
    site.page(page)
    assert site.errors() == [(code, line)]
    for status, output in (site.command("check", "docs"), site.build()):
        assert status == 1
        assert f"error[{code}]" in output
        assert "hint: " in output


@pytest.mark.parametrize("body", ["Only words.", "Only $x$.", f"{BODY}\n\n$$x + 2$$"])
def test_a_block_needs_claims_and_only_claims(site, body):
    site.page(f"/// identity\n{body}\n///")
    assert site.verdicts() == ["error"]
    assert site.build().status == 1


@pytest.mark.parametrize("name", ["note", "details", "error", "define", "important", "caption"])
def test_other_extensions_blocks_are_left_alone(name):
    page = scan(f"/// {name} | Title\ntext\n///")
    assert (page.blocks, page.faults) == ([], [])


@pytest.mark.parametrize(
    "page",
    [
        f"Text <!--\n\n{block(FALSE)}\n-->",
        f"/// identity\n{BODY}\n\nA ` tick\n***\n$x = 1$ and a ` tick\n///",
    ],
)
def test_what_markdown_shows_but_the_scanner_skipped_fails_the_build(site, page):
    site.page(page)
    status, output = site.build()
    assert status == 1
    assert "error[unchecked-markup]" in output


def test_erratum_passes_when_the_named_step_is_the_first_wrong_one(site):
    site.page(block(f"{TRUE} \\\\\n= 2x + 1", "step: 2", kind="erratum"))
    assert site.verdicts() == ["refuted"]
    assert site.command("check", "docs").status == 0


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
@settings(deadline=None, max_examples=300)
def test_any_markdown_converts_and_leaks_no_token(text):
    check_scan(text)
    extension = ChecksExtension(typeset=False)
    extension.renderer = Renderer(Cache(None))
    html = Markdown(extensions=[*EXTENSIONS, extension]).convert(text)
    html, jobs = extension.renderer.fill(html)
    assert "data-mdx-slot" not in html
    assert "\ufdd0" not in html or not jobs
