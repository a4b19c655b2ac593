"""The cache and the worker processes may change how long a run takes, and nothing else."""

import multiprocessing
import os
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

import mdx_checks
from mdx_checks import plugin
from mdx_checks.document.delimiters import ALL_DELIMITERS
from mdx_checks.running import cache, pool, scans, workers
from mdx_checks.running.cache import Cache
from tests.host.sites import FALSE, TICK, TRUE, block

DOCS = Path(__file__).parents[2] / "docs"
DATABASE = cache.FOLDER / "cache.sqlite3"
ROOT = r"\sqrt{x^2} = x"
DERIVATIVE = block(r"\frac{\partial (a^T x)}{\partial x} = a^T", r"given: $a, x \in \mathbb{R}^n$")
MIXED = block(TRUE) + block(FALSE) + block(r"x = \nonsense") + block("AB = BA", kind="erratum")


def test_a_stored_verdict_gives_the_same_report(site, judged):
    site.page(MIXED)
    site.report()
    site.page("Moved down.\n\n" + MIXED.replace("x + x", "x+x"))
    judged.clear()
    stored = site.report()
    assert [problem.body[0].tex for problem in judged] == [r"x = \nonsense"]
    assert stored == site.report("--no-cache")


def test_checking_unchanged_pages_loads_no_maths(site):
    site.page(block(TRUE))
    site.write(
        "probe.py",
        "import sys\nfrom mdx_checks.cli import main\nmain(['check', 'docs'])\n"
        "print('numpy' in sys.modules)",
    )
    assert [site.run("probe").output.split()[-1] for _ in range(2)] == ["True", "False"]


def test_a_rebuild_judges_only_what_changed(site, judged):
    site.page(block(TRUE))
    site.write("docs/other.md", block("y = y"))
    site.build()
    before = site.html("other/index.html")
    site.page(block(TRUE) + block("z = z"))
    judged.clear()
    site.build()
    assert [problem.body[0].tex for problem in judged] == ["z = z"]
    assert site.html("other/index.html") == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ((block(TRUE), {}), (block(FALSE), {})),
        ((block(ROOT, "given: $x > 0$"), {}), (block(ROOT, "given: $x < 0$"), {})),
        (
            (block("x > 0", kind="given") + block(ROOT), {}),
            ("# A\n" + block("x > 0", kind="given") + "# B\n" + block(ROOT), {}),
        ),
        ((DERIVATIVE, {"layout": "numerator"}), (DERIVATIVE, {"layout": "denominator"})),
        ((block(r"\c = 2"), {"macros": {"c": "2"}}), (block(r"\c = 2"), {"macros": {"c": "3"}})),
        (("$\\def\\c{2}$\n" + block(r"\c = 2"), {}), ("$\\def\\c{3}$\n" + block(r"\c = 2"), {})),
    ],
)
def test_no_change_leaves_a_stale_pass(site, before, after):
    for (page, settings), status in ((before, 0), (after, 1)):
        site.page(page)
        site.configure(settings)
        assert site.build().status == status
        assert site.command("check", "docs").status == status


def test_another_seed_is_judged_afresh(site, judged):
    site.page(block(TRUE))
    for seed in "010":
        site.report("--seed", seed)
    assert [problem.seed for problem in judged] == [0, 1]


def test_the_key_covers_the_packages_code(tmp_path, monkeypatch):
    package = tmp_path / "mdx_checks"
    shutil.copytree(
        Path(mdx_checks.__file__).parent, package, ignore=shutil.ignore_patterns("mathjax")
    )
    monkeypatch.setattr(cache, "__file__", str(package / "cache.py"))
    versions = {cache.code_version.__wrapped__()}
    for name in ("core/judge.py", "site/typeset/package-lock.json"):
        with (package / name).open("a") as file:
            file.write("\n")
        versions.add(cache.code_version.__wrapped__())
    assert len(versions) == 3


def test_git_ignores_the_cache_and_no_cache_writes_none(site):
    site.page(block(TRUE))
    site.report("--no-cache")
    assert not (site.root / ".cache").exists()
    site.report()
    subprocess.run(["git", "init", "-q"], check=True)
    assert DATABASE.exists()
    assert b".cache" not in subprocess.check_output(["git", "status", "--short"])


def swap_values():
    with closing(sqlite3.connect(DATABASE)) as database, database:
        keys, values = zip(*database.execute("SELECT key, value FROM entry"), strict=True)
        swapped = zip(values[1:] + values[:1], keys, strict=True)
        database.executemany("UPDATE entry SET value = ? WHERE key = ?", swapped)


def put_a_file_in_the_way():
    shutil.rmtree(".cache")
    Path(".cache").touch()


@pytest.mark.parametrize(
    "damage",
    [
        lambda: DATABASE.write_bytes(b"not a database" * 100),
        lambda: DATABASE.write_bytes(DATABASE.read_bytes()[:5000]),
        lambda: DATABASE.write_bytes(b""),
        lambda: DATABASE.chmod(0o444),
        swap_values,
        put_a_file_in_the_way,
    ],
)
def test_a_damaged_cache_changes_no_verdict(site, damage):
    site.page(MIXED)
    expected = site.report()
    damage()
    assert site.report() == expected
    assert site.report() == expected


def test_a_cache_that_another_build_has_locked_is_done_without(site, monkeypatch):
    monkeypatch.setattr(cache, "_LOCK_SECONDS", 0)
    site.page(block(TRUE))
    site.build()
    with closing(sqlite3.connect(DATABASE)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert site.build() == (0, "")
        assert TICK in site.html()
    assert DATABASE.exists()


def test_the_cache_drops_its_oldest_entries(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 100_000)
    for number in range(100):
        store = Cache(tmp_path)
        store.put(str(number), os.urandom(5000).hex())
        store.save()
    assert (tmp_path / DATABASE).stat().st_size <= 100_000
    assert Cache(tmp_path).get("99")
    assert Cache(tmp_path).get("0") is None


def test_many_cores_give_the_same_report_as_one(site, monkeypatch, judged):
    site.page(MIXED + "".join(block(f"x + {n} = {n} + x") for n in range(2, 8)))
    monkeypatch.setattr(workers, "cores", lambda: 1)
    alone = site.report("--no-cache")
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(workers, "WORTHWHILE_SECONDS", 0)
    monkeypatch.setattr(workers, "_SAMPLE_SECONDS", 0)
    judged.clear()
    assert site.report("--no-cache") == alone
    assert not judged


def test_a_pooled_build_gives_the_same_pages_and_failures(site, monkeypatch, judged):
    site.page(block(TRUE) + block("AB = BA", kind="erratum"))
    site.write("docs/wrong.md", MIXED)
    alone = site.build(), site.html()
    shutil.rmtree(".cache")
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(workers, "WORTHWHILE_SECONDS", 0)
    monkeypatch.setattr(workers, "_SAMPLE_SECONDS", 0)
    judged.clear()
    assert (site.build(), site.html()) == alone
    assert not judged
    assert not multiprocessing.active_children()


BUSY = """
import sys
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mdx_checks import plugin
from mdx_checks.running import workers
plugin._PAGES_OF_A_BUSY_BUILD, workers.cores = 1, lambda: 2
print("started")
build(load_config())
print("numpy" in sys.modules)
"""


def test_a_busy_build_leaves_an_edit_to_a_worker_that_does_not_run_the_script_again(site):
    site.page(block(TRUE))
    site.build()
    site.page(block("x > 0", kind="given") + block(ROOT) + block("AB = BA", kind="erratum"))
    site.write("busy.py", BUSY)
    assert site.run("busy").output.split() == ["started", "False"]
    aside = site.html()
    shutil.rmtree(".cache")
    site.build()
    assert site.html() == aside


@pytest.mark.parametrize("start", [pool._start_worker, partial(os._exit, 1)])
def test_a_busy_build_reports_the_same_failures_though_its_workers_die(site, monkeypatch, start):
    site.page(MIXED + block(TRUE, "unknown: option"))
    expected = site.build()
    shutil.rmtree(".cache")
    monkeypatch.setattr(plugin, "_PAGES_OF_A_BUSY_BUILD", 1)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(pool, "_start_worker", start)
    assert site.build() == expected
    assert expected.status == 1


def test_a_stored_scan_is_the_same_as_a_fresh_one(monkeypatch):
    texts = [file.read_text(encoding="utf-8") for file in sorted(DOCS.glob("*.md"))]
    store = Cache(None)
    fresh = [repr(scans.scanned(text, ALL_DELIMITERS, store)) for text in texts]
    monkeypatch.setattr(scans, "scan", None)
    assert [repr(scans.scanned(text, ALL_DELIMITERS, store)) for text in texts] == fresh


def test_verdicts_come_even_if_the_workers_die(site, monkeypatch):
    site.page(MIXED)
    expected = site.report("--no-cache")
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(workers, "_SAMPLE_SECONDS", 0)
    monkeypatch.setattr(pool, "_start_worker", partial(os._exit, 1))
    assert site.report("--no-cache") == expected


POOLED = """
import sys
from mdx_checks.running import workers
from mdx_checks import cli
from mdx_checks.report.terminal import ProgressLine
if __name__ == "__main__":
    workers.WORTHWHILE_SECONDS = workers._SAMPLE_SECONDS = 0
    workers.cores = lambda: 2
    ProgressLine.__call__ = lambda self, done, total: done == 8 and print("pooled", flush=True)
    sys.exit(cli.main(["check", "docs"]))
"""


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize(
    ("stop", "status"),
    [(lambda run: os.killpg(run.pid, signal.SIGINT), 130), (lambda run: run.kill(), -9)],
    ids=["Ctrl-C", "killed"],
)
def test_a_stopped_run_leaves_no_process_behind(site, stop, status):
    site.page("".join(block(f"(A + {n} B)^T = A^T + {n} B^T") for n in range(600)))
    site.write("pooled.py", POOLED)
    with site.start("pooled", start_new_session=True) as run:
        assert run.stdout.readline() == "pooled\n"
        stop(run)
        # The pipe stays open for as long as any worker lives.
        output, _ = run.communicate(timeout=60)
    assert run.returncode == status
    assert "Traceback" not in output
