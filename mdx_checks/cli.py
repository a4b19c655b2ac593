"""The `mdx-checks` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from mdx_checks.cache import Cache
from mdx_checks.check import answer
from mdx_checks.document.problems import questions
from mdx_checks.document.source import UnreadableError
from mdx_checks.files import check_paths, read_file
from mdx_checks.report import machine, terminal
from mdx_checks.report.findings import locate, shown_path, summary, unreadable
from mdx_checks.settings import SettingsError
from mdx_checks.workers import use_one_blas_thread

PASSED, FAILED, WRONG_CALL, INTERRUPTED = 0, 1, 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    use_one_blas_thread()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = _parser().parse_args(arguments)
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except SettingsError as error:
        return _complain(str(error), WRONG_CALL)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has gone; without this, Python reports it again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    return status


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mdx-checks", description="Check the LaTeX derivations in Markdown files."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    checker = commands.add_parser(
        "check",
        help="judge every block in files and folders",
        epilog="Exit status: 0 all pass, 1 a block fails or there is none, 2 wrong call.",
    )
    checker.set_defaults(run=_check)
    checker.add_argument("paths", nargs="+", type=_existing, metavar="PATH", help="file or folder")
    checker.add_argument(
        "--format", choices=("text", "json", "github"), default="text", help="default: text"
    )
    checker.add_argument("--no-cache", action="store_true", help="read and store no verdicts")
    explainer = commands.add_parser("explain", help="show how one block was read")
    explainer.set_defaults(run=_explain)
    explainer.add_argument("place", type=_place, metavar="FILE:LINE", help="any line of the block")
    for command in (checker, explainer):
        command.add_argument(
            "--seed", type=_seed, default=0, metavar="N", help="try other random points"
        )
    return parser


def _existing(argument: str) -> Path:
    if not os.access(argument, os.F_OK):
        raise argparse.ArgumentTypeError(f"there is no file or folder {argument!r}")
    return Path(argument)


def _place(argument: str) -> tuple[Path, int]:
    """`FILE:LINE`, or `FILE:LINE:COLUMN:` as pasted from a report."""
    file, _, line = argument.rstrip(":").rpartition(":")
    if file.rpartition(":")[2].isdecimal() and ":" in file:
        file, _, line = file.rpartition(":")
    if not file or not line.isdecimal():
        raise argparse.ArgumentTypeError("give a file and a line, such as docs/index.md:12")
    return _existing(file), int(line)


def _seed(argument: str) -> int:
    if not argument.isdecimal():
        raise argparse.ArgumentTypeError("the seed must be a whole number, 0 or more")
    return int(argument)


def _complain(message: str, status: int) -> int:
    lines = map(terminal.harmless, f"mdx-checks: {message}".split("\n"))
    print(*lines, sep="\n", file=sys.stderr)
    return status


def _check(options: argparse.Namespace) -> int:
    progress = terminal.ProgressLine(sys.stderr, "blocks")
    outcomes, findings = check_paths(options.paths, options.seed, not options.no_cache, progress)
    if options.format == "json":
        print(machine.as_json(outcomes, findings))
    else:
        if options.format == "github":
            sys.stdout.writelines(machine.as_annotation(finding) + "\n" for finding in findings)
        else:
            terminal.write_findings(findings, sys.stdout)
        if outcomes or findings:
            steps = sum(len(outcome.judgement.steps) for outcome, _ in outcomes)
            print(summary(len(outcomes), steps, len(findings)))
    if not outcomes and not findings:
        return _complain("found no block; put maths between `/// identity` and `///`", FAILED)
    return FAILED if findings else PASSED


def _explain(options: argparse.Namespace) -> int:
    from mdx_checks.judging.explain import explain

    path, line = options.place
    try:
        file = read_file(path)
    except UnreadableError as error:
        terminal.write_findings([unreadable(error)], sys.stdout)
        return FAILED
    for question in questions(file.page, file.project.settings, options.seed):
        first, last = map(file.source.place, question.block.extent)
        if first.path == file.path and first.line <= line <= last.line:
            break
    else:
        return _complain(f"line {line} of {shown_path(path)} is in no block", WRONG_CALL)
    (outcome,) = answer([question], Cache(None))
    print(f"{shown_path(first.path)}:{first.line}: {outcome.block.kind}", end="\n\n")
    if not outcome.block.faults:
        print(*map(terminal.harmless, explain(outcome.question.problem).splitlines()), sep="\n")
        print()
    terminal.write_findings((locate(each, file.source) for each in outcome.failures), sys.stdout)
    return FAILED if outcome.failures else PASSED
