"""Reports for programs: JSON, and GitHub's workflow annotations."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from mdx_checks.document.origins import Place, absolute
from mdx_checks.document.outcome import Outcome
from mdx_checks.document.source import Source
from mdx_checks.report.findings import Finding, cell_label, locate, shown_path
from mdx_checks.report.terminal import evidence, harmless

_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {":": "%3A", ",": "%2C"}


class CheckedBlock(NamedTuple):
    """`rejected` is the TeX in it that MathJax refuses."""

    outcome: Outcome
    source: Source
    rejected: list[Finding]


def as_json(checked: Iterable[CheckedBlock], findings: Iterable[Finding]) -> str:
    blocks = [_block(*each) for each in checked]
    return json.dumps({"blocks": blocks, "errors": list(map(finding_fields, findings))})


def _block(outcome: Outcome, source: Source, rejected: list[Finding]) -> dict[str, Any]:
    block, judgement = outcome.block, outcome.judgement
    failures = outcome.failures
    if not failures and outcome.first_refuted:
        failures = [outcome.failure_at(judgement.steps[outcome.first_refuted - 1])]
    findings = [locate(failure, source) for failure in failures] + rejected
    return {
        **place_fields(source.place(block.fence.start)),
        "kind": block.kind,
        "id": block.anchor,
        "verdict": "error" if rejected else judgement.verdict,
        "passed": not (outcome.failures or rejected),
        "message": "\n".join(_message(finding) for finding in findings),
        "steps": [
            {
                **place_fields(source.place(outcome.question.extent(step.sign).start)),
                "verdict": step.verdict,
            }
            for step in judgement.steps
        ],
        "diagnostics": list(map(finding_fields, findings)),
        "hypotheses": judgement.hypotheses,
        "shapes": judgement.shapes,
        "conditions": list(map(asdict, judgement.conditions)),
        "notes": list(map(asdict, judgement.notes)),
        "layout": judgement.layout,
        "points": judgement.points,
    }


def place_fields(place: Place) -> dict[str, Any]:
    in_file = {"path": shown_path(place.path), "line": place.line, "column": place.column}
    if place.in_cell is None:
        return in_file
    return in_file | {"cell": place.in_cell.cell, "cell_line": place.in_cell.line}


def finding_fields(finding: Finding) -> dict[str, Any]:
    return {
        **place_fields(finding.place),
        "code": finding.code,
        "message": finding.message,
        "hints": finding.hints,
        "counterexample": finding.counterexample and asdict(finding.counterexample),
    }


def _message(finding: Finding) -> str:
    hints = (f"hint: {hint}" for hint in finding.hints)
    return "\n".join(map(harmless, (finding.message, *evidence(finding.counterexample), *hints)))


def as_annotation(finding: Finding, level: str = "error") -> str:
    place = finding.place
    file = _in_workspace(place.path).translate(str.maketrans(_IN_PROPERTY))
    message = (cell_label(place) + _message(finding)).translate(str.maketrans(_IN_MESSAGE))
    where = f"file={file},line={place.line},col={place.column}"
    return f"::{level} {where},title={finding.code}::{message}"


def _in_workspace(path: Path) -> str:
    """GitHub reads a path from the workspace, whatever folder the step ran in."""
    if workspace := os.environ.get("GITHUB_WORKSPACE"):
        whole = absolute(path)
        for root in (absolute(Path(workspace)), Path(workspace).resolve()):
            if whole.is_relative_to(root):
                return whole.relative_to(root).as_posix()
    return shown_path(path)
