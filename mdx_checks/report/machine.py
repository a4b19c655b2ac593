"""Reports for programs: JSON, and GitHub's workflow annotations."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from mdx_checks.document.outcome import Outcome
from mdx_checks.document.source import Place, Source
from mdx_checks.report.findings import Finding, locate, shown_path
from mdx_checks.report.terminal import evidence, harmless

_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {":": "%3A", ",": "%2C"}


def as_json(outcomes: Iterable[tuple[Outcome, Source]], findings: Iterable[Finding]) -> str:
    blocks = [_block(outcome, source) for outcome, source in outcomes]
    return json.dumps({"blocks": blocks, "errors": list(map(_finding, findings))})


def _block(outcome: Outcome, source: Source) -> dict[str, Any]:
    block, judgement = outcome.block, outcome.judgement
    failures = outcome.failures
    if not failures and outcome.first_refuted:
        failures = [outcome.failure_at(judgement.steps[outcome.first_refuted - 1])]
    findings = [locate(failure, source) for failure in failures]
    return {
        **_place(source.place(block.fence.start)),
        "kind": block.kind,
        "id": block.anchor,
        "verdict": judgement.verdict,
        "passed": not outcome.failures,
        "message": "\n".join(_message(finding) for finding in findings),
        "steps": [
            {
                **_place(source.place(outcome.question.extent(step.sign).start)),
                "verdict": step.verdict,
            }
            for step in judgement.steps
        ],
        "diagnostics": list(map(_finding, findings)),
        "hypotheses": judgement.hypotheses,
        "shapes": judgement.shapes,
        "conditions": list(map(asdict, judgement.conditions)),
        "layout": judgement.layout,
        "points": judgement.points,
    }


def _place(place: Place) -> dict[str, Any]:
    return {"path": shown_path(place.path), "line": place.line, "column": place.column}


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        **_place(finding.place),
        "code": finding.code,
        "message": finding.message,
        "hints": finding.hints,
        "counterexample": finding.counterexample and asdict(finding.counterexample),
    }


def _message(finding: Finding) -> str:
    hints = (f"hint: {hint}" for hint in finding.hints)
    return "\n".join(map(harmless, (finding.message, *evidence(finding.counterexample), *hints)))


def as_annotation(finding: Finding) -> str:
    place = finding.place
    file = shown_path(place.path).translate(str.maketrans(_IN_PROPERTY))
    message = _message(finding).translate(str.maketrans(_IN_MESSAGE))
    return (
        f"::error file={file},line={place.line},col={place.column},title={finding.code}::{message}"
    )
