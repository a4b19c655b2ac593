"""Gets each problem judged once: across languages, pages and runs."""

from dataclasses import fields, is_dataclass
from typing import Any

from mdx_checks.core.judge import judge
from mdx_checks.core.reading.outline import fingerprint, relocate
from mdx_checks.model.diagnostics import Diagnostic, Span
from mdx_checks.model.problem import (
    Condition,
    Counterexample,
    Judgement,
    Note,
    Problem,
    Repair,
    Step,
    Value,
)
from mdx_checks.running.cache import Cache

_RECORDS = {
    record.__name__: record
    for record in (
        Condition,
        Counterexample,
        Diagnostic,
        Judgement,
        Note,
        Repair,
        Span,
        Step,
        Value,
    )
}


def judgement(problem: Problem, cache: Cache) -> Judgement:
    name = f"verdict {fingerprint(problem)}"
    if (stored := cache.get(name)) is not None:
        return relocate(_from_json(stored), problem)
    fresh = judge(problem)
    if fresh.verdict == "error":
        return fresh  # It points at the very characters that were typed, so it cannot be shared.
    cache.put(name, _to_json(fresh))
    return relocate(fresh, problem)  # As a stored one is, so no report depends on the cache.


def _to_json(value: Any) -> Any:
    if isinstance(value, Span):
        return {"Span": list(value)}
    if is_dataclass(value):
        return {type(value).__name__: [_to_json(getattr(value, f.name)) for f in fields(value)]}
    return list(map(_to_json, value)) if isinstance(value, tuple) else value


def _from_json(value: Any) -> Any:
    if isinstance(value, dict):
        ((record, parts),) = value.items()
        return _RECORDS[record](*map(_from_json, parts))
    return tuple(map(_from_json, value)) if isinstance(value, list) else value
