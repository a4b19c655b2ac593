"""An audit's findings as text, as annotations and as JSON."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple, TextIO

from mdx_checks.document.outcome import Failure
from mdx_checks.document.page import Extent, Fault
from mdx_checks.document.source import Source
from mdx_checks.model.audited import STATUSES, AuditedStep, Ground
from mdx_checks.report import machine, terminal
from mdx_checks.report.findings import Finding, counted, locate, shown_path

_REASONS_SHOWN = 5


class AuditedPage(NamedTuple):
    source: Source
    steps: Sequence[AuditedStep]


def suspects_of(pages: Iterable[AuditedPage]) -> list[Finding]:
    """The strongest first."""
    found = [
        (x, page.source) for page in pages for x in page.steps if x.assessment.status == "suspect"
    ]
    found.sort(key=lambda pair: -pair[0].assessment.strength)
    return list(dict.fromkeys(_finding(step, source) for step, source in found))


def _finding(step: AuditedStep, source: Source) -> Finding:
    said = step.assessment
    message = _with_grounds(step, source)
    hints = (said.edit,) if said.edit else ()
    fault = Fault(said.reason, message, Extent(*step.extent), hints, Extent(*step.sign))
    return locate(Failure(fault, said.counterexample), source)


def _with_grounds(step: AuditedStep, source: Source) -> str:
    said, here = step.assessment, source.place(step.sign[0])

    def cited(ground: Ground) -> str:
        place = source.place(ground.offset)
        where = f"line {place.line}"
        if place.in_cell:
            where = "cell {}, line {}".format(*place.in_cell)
        elif place.path != here.path:
            where = f"{shown_path(place.path)}, {where}"
        return f"`{ground.tex}` ({where})"

    given = ", given " + " and ".join(map(cited, said.grounds)) if said.grounds else ""
    read = ", read with " + ", ".join(f"`{x}`" for x in said.presumed) if said.presumed else ""
    return said.message + given + read


def write_text(pages: Sequence[AuditedPage], errors: Sequence[Finding], stream: TextIO) -> None:
    terminal.write_findings(suspects_of(pages), stream, "suspect")
    terminal.write_findings(errors, stream, "warning")
    print(*_totals(pages, errors), sep="\n", file=stream)


def write_annotations(
    pages: Sequence[AuditedPage], errors: Sequence[Finding], stream: TextIO
) -> None:
    lines = [
        machine.as_annotation(x._replace(code=f"suspect {x.code}")) for x in suspects_of(pages)
    ]
    lines += [machine.as_annotation(error, "warning") for error in errors]
    print(*lines, next(_totals(pages, errors)), sep="\n", file=stream)


def _totals(pages: Sequence[AuditedPage], errors: Sequence[Finding]) -> Iterator[str]:
    said = [step.assessment for page in pages for step in page.steps]
    counts = Counter(each.status for each in said)
    tally = ", ".join(f"{counts[status]:,} {status}" for status in STATUSES)
    skipped = f"; {counted(len(errors), 'file')} skipped" * bool(errors)
    yield f"Audited {counted(len(said), 'step')} in {counted(len(pages), 'file')}: {tally}{skipped}"
    if reasons := Counter(each.reason for each in said if each.status == "unread"):
        yield "The commonest reasons for unread:"
        for reason, count in reasons.most_common(_REASONS_SHOWN):
            yield f"{count:>8,}  {terminal.harmless(reason)}"


def audit_as_json(pages: Sequence[AuditedPage], errors: Sequence[Finding], **more: object) -> str:
    steps = [_step(step, page.source) for page in pages for step in page.steps]
    counts = Counter(step["finding"] for step in steps)
    return json.dumps(
        {
            "steps": steps,
            "counts": {status: counts[status] for status in STATUSES},
            "errors": list(map(machine.finding_fields, errors)),
            **more,
        }
    )


def _step(step: AuditedStep, source: Source) -> dict[str, Any]:
    said = step.assessment
    return {
        **machine.place_fields(source.place(step.sign[0])),
        "finding": said.status,
        "message": _with_grounds(step, source) + f"; {said.edit}" * bool(said.edit),
        "reason": said.reason,
        "display": step.display,
        "formula_line": source.place(step.passage[0]).line,
        "facts": [
            {**machine.place_fields(source.place(x.offset)), "tex": x.tex} for x in said.grounds
        ],
        "edit": said.edit or None,
        "counterexample": said.counterexample and asdict(said.counterexample),
    }
