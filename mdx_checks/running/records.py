"""The model's records as JSON, for the cache."""

from dataclasses import fields, is_dataclass
from typing import Any

from mdx_checks.model import audited, diagnostics, problem
from mdx_checks.model.diagnostics import Span

_RECORDS = {"Span": Span} | {
    name: record
    for module in (audited, diagnostics, problem)
    for name, record in vars(module).items()
    if isinstance(record, type) and is_dataclass(record)
}


def to_json(value: Any) -> Any:
    if isinstance(value, Span):
        return {"Span": list(value)}
    if is_dataclass(value):
        return {type(value).__name__: [to_json(getattr(value, f.name)) for f in fields(value)]}
    return list(map(to_json, value)) if isinstance(value, tuple) else value


def from_json(value: Any) -> Any:
    if isinstance(value, dict):
        ((record, parts),) = value.items()
        return _RECORDS[record](*map(from_json, parts))
    return tuple(map(from_json, value)) if isinstance(value, list) else value
