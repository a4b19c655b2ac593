"""Measures the figures in docs/manual/performance.md. Each is a ratio within one run."""

import argparse
import compileall
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import fmean, median

import mdx_checks
from mdx_checks.running.cpu import load_core_on_one_thread
from tests.benchmarks import inputs
from tests.benchmarks.sites import CHECKED, COMMAND, PLAIN, STATES, Cost, Site, cpu_seconds, timed


def report(what, ours, reference, target, unit="s"):
    ratio = ours / reference
    missed = "" if ratio <= target else "  MISSED"
    figures = f"{ours:7.2f} {unit:2} / {reference:7.2f} {unit:2} = {ratio:5.2f}"
    print(f"{what:46} {figures} (at most {target}){missed}", flush=True)


def medians(repeats, *measures):
    """Taken in turn, so that a busy spell falls on all alike."""
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [median(results) for results in zip(*rounds, strict=True)]


def twin_sites(folder, pages):
    return Site(folder / "checked", pages, CHECKED), Site(folder / "plain", pages, PLAIN)


def builds(folder, repeats):
    ours, plain = twin_sites(folder, inputs.pages(200, 5))
    cold = medians(repeats, lambda: ours.cold_build().seconds, lambda: plain.cold_build().seconds)
    report("cold build, 200 pages and 1,000 blocks", *cold, 3)
    edited = medians(repeats, ours.build_after_edit, plain.build_after_edit)
    report("build after one edit", *edited, 1.2)
    with ours.serving() as rebuild_ours, plain.serving() as rebuild_plain:
        report("serve after one edit", *medians(repeats, rebuild_ours, rebuild_plain), 1.2)


def commands(folder, repeats):
    def seconds(*command):
        return lambda: timed(*command, cwd=folder)[0]

    (folder / "small.md").write_text(inputs.pages(1, 1)[0])
    first_call = r"from mdx_checks import check_latex; check_latex('(AB)^T = B^T A^T')"
    check, call, numpy = medians(
        3 * repeats,
        seconds(COMMAND, "check", "--no-cache", "small.md"),
        seconds(sys.executable, "-c", first_call),
        seconds(sys.executable, "-c", "import numpy"),
    )
    report("check one small file / import numpy", check, numpy, 2)
    report("first check_latex / import numpy", call, numpy, 2)
    for name, pages in (("check", inputs.pages(200, 5)), ("audit", inputs.notes(40, 5))):
        site = Site(folder / name, pages, CHECKED)
        runs = (partial(site.command_seconds, name, state) for state in STATES)
        times = zip(STATES, medians(repeats, *runs), strict=True)
        print(f"{name}, {len(pages)} pages:", ", ".join(f"{x} {t:.2f} s" for x, t in times))


def givens(folder, repeats):
    """In CPU time, less that of a run with one block."""
    sizes = (300, 30, 1)
    for size in sizes:
        (folder / f"{size}.md").write_text(inputs.long_section(size)[0])
    runs = (partial(cpu_seconds, COMMAND, "check", "--no-cache", folder / f"{n}.md") for n in sizes)
    large, small, least = medians(repeats, *runs)
    report("300 / 30 givens in a section, CPU", large - least, small - least, 12)


def our_share(folder, pages, repeats):
    ours, plain = twin_sites(folder, pages)
    ours, plain = zip(
        *((ours.cold_build(), plain.cold_build()) for _ in range(repeats)), strict=True
    )
    return Cost(*(median(c[i] for c in ours) - median(c[i] for c in plain) for i in range(2)))


def scaling(folder, repeats):
    for what, size, generate in (
        ("pages", 20, lambda n: inputs.pages(n, 5)),
        ("blocks on a page", 50, lambda n: inputs.pages(1, n)),
        ("steps in a block", 15, inputs.long_chain),
    ):
        large, small = (
            our_share(folder / f"{what} {n}", generate(n), repeats) for n in (10 * size, size)
        )
        label = f"{10 * size} / {size} {what}, our share of"
        report(f"{label} time", large.seconds, small.seconds, 12)
        report(f"{label} memory", large.megabytes, small.megabytes, 12, "MB")


def cases(paths):
    load_core_on_one_thread()  # as the command and the workers do
    from tests.benchmarks.cases import judge_cases

    for path in paths:
        results = list(judge_cases(path))
        right = sum(judgement.verdict == case["expect"] for case, judgement, _ in results)
        ms = [1e3 * seconds / max(1, len(judgement.steps)) for _, judgement, seconds in results]
        print(
            f"{path.name}: {right}/{len(results)} verdicts as labelled; "
            f"{sum(seconds for *_, seconds in results):.2f} s of CPU; "
            f"ms a step: median {median(ms):.2f}, mean {fmean(ms):.2f}, most {max(ms):.0f}"
        )


def main():
    groups = {group.__name__: group for group in (builds, commands, scaling, givens)}
    parser = argparse.ArgumentParser(prog="python run.py benchmark", description=__doc__)
    parser.add_argument("--only", choices=groups, action="append", help="repeatable")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    parser.add_argument(
        "--cases", nargs="+", type=Path, metavar="TOML", help="time these case files instead"
    )
    arguments = parser.parse_args()
    # Installing does this, but an editable install may have to compile at every start.
    compileall.compile_dir(Path(mdx_checks.__file__).parent, quiet=1)
    if arguments.cases:
        cases(arguments.cases)
        return
    for name in arguments.only or groups:
        with tempfile.TemporaryDirectory() as folder:
            groups[name](Path(folder), arguments.repeats)


main()
