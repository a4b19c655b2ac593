"""What `mdx-checks check` and `mdx-checks explain` do. Each returns its exit status."""

import sys
from collections.abc import Sequence
from pathlib import Path

from mdx_checks.command.checking import check_paths
from mdx_checks.command.files import page_showing
from mdx_checks.document.origins import UnreadableError, absolute
from mdx_checks.model.settings import SettingsError
from mdx_checks.report import machine, terminal
from mdx_checks.report.findings import locate, shown_path, summary, unreadable
from mdx_checks.running.cache import Cache
from mdx_checks.running.cpu import load_core_on_one_thread
from mdx_checks.running.project import Projects

PASSED, FAILED, WRONG_CALL = 0, 1, 2
_NO_BLOCK = "found no block; put maths between `/// identity` and `///`, or try `mdx-checks audit`"


def complain(message: str, status: int) -> int:
    lines = map(terminal.harmless, f"mdx-checks: {message}".split("\n"))
    print(*lines, sep="\n", file=sys.stderr)
    return status


def paths_or_site(paths: Sequence[Path], projects: Projects) -> Sequence[Path]:
    if paths:
        return paths
    if not (projects.chosen and projects.chosen.docs_dir):
        raise SettingsError("name a file or a folder, or a site with `--config`")
    if not projects.chosen.docs_dir.is_dir():
        raise SettingsError(f"there is no folder {shown_path(projects.chosen.docs_dir)}")
    return [projects.chosen.docs_dir]


def run_check(
    paths: Sequence[Path], projects: Projects, form: str, seed: int, use_cache: bool
) -> int:
    paths = paths_or_site(paths, projects)
    progress = terminal.ProgressLine(sys.stderr, "blocks")
    blocks, findings = check_paths(paths, projects, seed, use_cache, progress)
    if form == "json":
        print(machine.as_json(blocks, findings))
    else:
        if form == "github":
            sys.stdout.writelines(machine.as_annotation(finding) + "\n" for finding in findings)
        else:
            terminal.write_findings(findings, sys.stdout)
        if blocks or findings:
            steps = sum(len(block.outcome.judgement.steps) for block in blocks)
            print(summary(len(blocks), steps, len(findings)))
    if not blocks and not findings:
        return complain(_NO_BLOCK, FAILED)
    return FAILED if findings else PASSED


def run_explain(path: Path, line: int, projects: Projects, seed: int) -> int:
    load_core_on_one_thread()
    from mdx_checks.core.deciding.explain import explain
    from mdx_checks.document.problems import questions
    from mdx_checks.running.check import Check
    from mdx_checks.running.workers import Workers

    try:
        file = page_showing(path, projects)
    except UnreadableError as error:
        terminal.write_findings([unreadable(error)], sys.stdout)
        return FAILED
    for question in questions(file.page, file.project.settings, seed):
        first, last = map(file.source.place, question.block.extent)
        if first.path == absolute(path) and first.line <= line <= last.line:
            break
    else:
        return complain(f"line {line} of {shown_path(path)} is in no block", WRONG_CALL)
    (outcome,) = Check([question], Workers(Cache(None))).outcomes()
    print(f"{shown_path(first.path)}:{first.line}: {outcome.block.kind}", end="\n\n")
    if not question.faults:
        print(*map(terminal.harmless, explain(question.problem).splitlines()), sep="\n")
        print()
    terminal.write_findings((locate(each, file.source) for each in outcome.failures), sys.stdout)
    return FAILED if outcome.failures else PASSED
