"""Gets each problem judged once: across languages, pages and runs."""

from mdx_checks.core.judge import judge
from mdx_checks.core.reading.outline import fingerprint, relocate
from mdx_checks.model.problem import Judgement, Problem
from mdx_checks.running.cache import Cache
from mdx_checks.running.records import from_json, to_json


def judgement(problem: Problem, cache: Cache) -> Judgement:
    name = f"verdict {fingerprint(problem)}"
    if (stored := cache.get(name)) is not None:
        return relocate(from_json(stored), problem)
    fresh = judge(problem)
    if fresh.verdict == "error":
        return fresh  # It points at the very characters that were typed, so it cannot be shared.
    cache.put(name, to_json(fresh))
    return relocate(fresh, problem)  # As a stored one is, so no report depends on the cache.
