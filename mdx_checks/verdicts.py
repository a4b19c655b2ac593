"""Gets each problem judged once: across languages, pages and runs."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import fields, is_dataclass
from typing import Any

from mdx_checks.cache import Cache
from mdx_checks.diagnostics import Diagnostic, Span
from mdx_checks.judging.judge import judge
from mdx_checks.meaning.outline import fingerprint, relocate
from mdx_checks.problem import Condition, Counterexample, Judgement, Problem, Step, Value
from mdx_checks.workers import Progress, judge_all

_RECORDS = {
    record.__name__: record
    for record in (Condition, Counterexample, Diagnostic, Judgement, Span, Step, Value)
}


def judgements(
    problems: Sequence[Problem], cache: Cache, workers: int = 1, progress: Progress | None = None
) -> list[Judgement]:
    names = [f"verdict {fingerprint(each)}" for each in problems]
    known: dict[str, Judgement] = {}
    unknown: dict[str, Problem] = {}
    for name, problem in zip(names, problems, strict=True):
        if name not in known and name not in unknown:
            if (stored := cache.get(name)) is None:
                unknown[name] = problem
            else:
                known[name] = _from_json(stored)
    with closing(judge_all(list(unknown.values()), workers)) as fresh:
        for done, (name, judgement) in enumerate(zip(unknown, fresh, strict=True), 1):
            known[name] = judgement
            # An error points at the very characters that were typed, so it cannot be shared.
            if judgement.verdict != "error":
                cache.put(name, _to_json(judgement))
            if progress:
                progress(done, len(unknown))

    def answer(name: str, problem: Problem) -> Judgement:
        # Even a fresh judgement is relocated, so that a report never depends on the cache.
        if known[name].verdict != "error":
            return relocate(known[name], problem)
        return known[name] if unknown[name] == problem else judge(problem)

    return list(map(answer, names, problems))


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
