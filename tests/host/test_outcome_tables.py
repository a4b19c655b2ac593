"""A counterexample's table of outcomes reaches the terminal, the JSON report and the page."""

from tests.host.sites import block

WRONG = "E[XY] = E[X] E[Y]"


def test_the_terminal_shows_the_table_from_the_cache_too(site):
    site.page(block(WRONG))
    first, second = (site.command("check", "docs").output for _ in range(2))
    assert ["X", "Y", "P"] in [line.split() for line in first.splitlines()]
    assert first == second


def test_the_report_has_the_table(site):
    site.page(block(WRONG))
    assert site.report()["errors"][0]["counterexample"]["tables"][0]["headings"] == ["X", "Y", "P"]


def test_an_erratum_shows_the_table(site):
    site.page(block(WRONG, kind="erratum"))
    assert site.build().status == 0
    assert "<table" in site.html()
