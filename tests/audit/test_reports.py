import json

from mdx_checks.audit import trying
from mdx_checks.running import workers

PAGE = r"""# Squares

$$x + x = 3x$$

$$
(a - b)^2 = (a - b)(a - b)
= a^2 + 2ab + b^2
$$

Also $K = 2$ and $a \heartsuit b = b$.
"""


def test_exit_status(notes):
    notes.write("notes.md", "No maths.")
    assert notes.command("audit", ".").status == 0
    notes.write("notes.md", PAGE)
    assert notes.command("audit", ".").status == 1
    for call in ([], ["nowhere"], [".", "--write", "--diff"], [".", "--format", "xml"]):
        assert notes.command("audit", *call).status == 2


def test_text_shows_the_strongest_suspect_first_and_then_the_counts(notes):
    notes.write("notes.md", PAGE)
    first, second, totals = notes.command("audit", "notes.md").output.split("\n\n")
    assert first.startswith("notes.md:7:1: suspect[sign]: this step is false\n")
    assert "counterexample: " in first
    assert "hint: " in first
    assert second.startswith("notes.md:3:9: suspect[")
    assert totals.splitlines() == [
        "Audited 5 steps in 1 file: 1 confirmed, 2 suspect, 1 open, 1 unread",
        "The commonest reasons for unread:",
        r"       1  unknown-notation: `\heartsuit` has no known meaning",
    ]


def test_annotations(notes):
    notes.write("a,b.md", PAGE)
    first, second, totals = notes.command("audit", ".", "--format", "github").output.splitlines()
    assert first.startswith("::error file=a%2Cb.md,line=7,col=1,title=suspect sign::this step")
    assert second.startswith("::error file=a%2Cb.md,line=3,")
    assert totals.startswith("Audited 5 steps")


def test_a_file_that_cannot_be_read_is_reported_and_the_run_goes_on(notes):
    notes.write("a.md", b"caf\xe9")
    notes.write("b.ipynb", "{")
    notes.write("c.md", "$x + x = 2x$")
    status, output = notes.command("audit", ".")
    assert status == 0
    assert "a.md:1:1: warning[unreadable-file]" in output
    assert "1 confirmed, 0 suspect, 0 open, 0 unread; 2 files skipped" in output
    report = json.loads(notes.command("audit", ".", "--format", "json").output)
    assert [error["path"] for error in report["errors"]] == ["a.md", "b.ipynb"]


def test_a_rerun_judges_only_what_was_edited(notes, monkeypatch):
    cold = notes.steps(PAGE)
    judged, judge = [], trying.judge
    monkeypatch.setattr(trying, "judge", lambda x, **more: judged.append(x) or judge(x, **more))
    assert (notes.steps(), judged) == (cold, [])
    assert notes.steps(PAGE + "$y + y = 2y$")[:-1] == cold
    assert [problem.body[0].tex for problem in judged] == ["y + y = 2 y"]


def test_the_report_is_the_same_on_many_cores(notes, monkeypatch):
    for number in range(4):
        notes.write(f"{number}.md", PAGE.replace("3x", f"{number}x"))
    alone = notes.steps(None, "", "--no-cache")
    for name, value in {"WORTHWHILE_SECONDS": 0, "_SAMPLE_SECONDS": 0, "cores": lambda: 2}.items():
        monkeypatch.setattr(workers, name, value)
    assert notes.steps() == alone


def test_a_fault_of_the_checker_costs_one_page(notes, monkeypatch):
    judge = trying.judge
    monkeypatch.setattr(
        trying, "judge", lambda x, **more: judge(x, **more) if "x" in x.body[0].tex else 1 / 0
    )
    notes.write("a.md", "$y + y = 2y$")
    failed, confirmed = notes.steps("$x + x = 2x$", "b.md")
    assert (failed["finding"], confirmed["finding"]) == ("unread", "confirmed")
    assert "ZeroDivisionError" in failed["message"]
