"""The `mdx-checks` command: its arguments, and how its process starts and ends."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from mdx_checks.model.settings import SettingsError

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader has gone; without this, Python reports it again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status


def _run(options: argparse.Namespace) -> int:
    from mdx_checks.command import commands
    from mdx_checks.running.project import Projects

    try:
        projects = Projects(options.config)
        if options.command == "explain":
            path, line = options.place
            return commands.run_explain(path, line, projects, options.seed)
        if options.command == "audit":
            from mdx_checks.command.auditing import Request, run_audit

            request = Request(options.format, options.seed, not options.no_cache, options.wrap)
            return run_audit(options.paths, projects, request)
        return commands.run_check(
            options.paths, projects, options.format, options.seed, not options.no_cache
        )
    except SettingsError as error:
        return commands.complain(str(error), commands.WRONG_CALL)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mdx-checks",
        description="Check the LaTeX derivations in Markdown files and notebooks.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    checker = commands.add_parser(
        "check",
        help="judge every block in files and folders",
        epilog="Exit status: 0 all pass, 1 a block fails or there is none, 2 wrong call.",
    )
    auditor = commands.add_parser(
        "audit",
        help="look for mistakes in notes that have no blocks",
        epilog="Exit status: 0 no suspect, 1 suspects, 2 wrong call.",
    )
    for command in (checker, auditor):
        command.add_argument(
            "paths", nargs="*", type=_existing, metavar="PATH", help="file or folder"
        )
        command.add_argument(
            "--format", choices=("text", "json", "github"), default="text", help="default: text"
        )
        command.add_argument("--no-cache", action="store_true", help="read and store no verdicts")
    wrapping = auditor.add_mutually_exclusive_group()
    for name, effect in (
        ("write", "put each confirmed Markdown display in an `identity` block"),
        ("diff", "show what --write would insert, and write nothing"),
    ):
        wrapping.add_argument(
            f"--{name}", dest="wrap", action="store_const", const=name, help=effect
        )
    explainer = commands.add_parser("explain", help="show how one block was read")
    explainer.add_argument("place", type=_place, metavar="FILE:LINE", help="any line of the block")
    for command in (checker, auditor, explainer):
        command.add_argument(
            "--config",
            type=_existing,
            metavar="FILE",
            help="the site's configuration file; default: the nearest above each file",
        )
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
