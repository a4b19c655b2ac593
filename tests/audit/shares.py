"""How many steps of multi-step displays an audit confirms, and how many suspects it finds.

python -m tests.audit.shares FOLDER... [--every N] [--suspects FILE]
"""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

from mdx_checks.audit.jobs import Assignment, audit_all
from mdx_checks.command.auditing import read_sources
from mdx_checks.model.audited import STATUSES
from mdx_checks.report import suspects, terminal
from mdx_checks.running.cache import Cache
from mdx_checks.running.project import Projects


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth file")
    parser.add_argument("--cache", type=Path, help="a folder to keep results in")
    return parser


def audited(folder, every, cache):
    """Each file's job and steps."""
    projects = Projects()
    sources, _ = read_sources([folder], projects)
    jobs = [Assignment(source, projects.of(path).settings, 0) for path, source in sources.items()][
        ::every
    ]
    found = audit_all(jobs, cache, terminal.ProgressLine(sys.stderr, "files"))
    cache.save()
    return list(zip(jobs, found, strict=True))


def in_long_displays(steps):
    """The steps of the displays that have two or more, with the displays that continue them."""
    lengths = Counter(step.passage for step in steps)
    return [step for step in steps if step.display and lengths[step.passage] > 1]


def row(name, counts, all_suspects):
    shares = " | ".join(f"{counts[status] / max(counts.total(), 1):.1%}" for status in STATUSES)
    return f"| {name} | {counts.total():,} | {shares} | {all_suspects} |"


def main():
    parser = arguments(__doc__)
    parser.add_argument("--suspects", type=Path, help="write the text report of them all here")
    options = parser.parse_args()
    cache, total, everything = Cache(options.cache), Counter(), []
    print("| Folder | Steps |", " | ".join(STATUSES), "| Suspects, in any formula |")
    for folder in options.folders:
        started = time.monotonic()
        pages = [
            suspects.AuditedPage(job.source, x) for job, x in audited(folder, options.every, cache)
        ]
        counts = Counter(
            x.assessment.status for page in pages for x in in_long_displays(page.steps)
        )
        seconds = time.monotonic() - started
        print(row(folder, counts, len(suspects.suspects_of(pages))), f"{seconds:.0f} s", flush=True)
        total += counts
        everything += pages
    print(row("All", total, len(suspects.suspects_of(everything))))
    if options.suspects:
        with options.suspects.open("w", encoding="utf-8") as stream:
            suspects.write_text(everything, [], stream)


if __name__ == "__main__":
    main()
