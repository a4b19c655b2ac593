"""Mutate every true formula, judge each mutant, and ask the oracle whether the verdict is right.

    python -m tests.evidence.mutation [TEXT...]

With TEXT, only the sources whose names contain one. The exit status is 1 if a mutant holds and the
oracle does not find it true, or is refuted and the oracle does, unless `reasons.toml` says why.
"""

import sys
import tomllib
from collections import Counter
from pathlib import Path

from tests.evidence.mutants import KINDS, mutants_of
from tests.evidence.oracle.opinion import opinion
from tests.evidence.soundness import judge_soundly
from tests.evidence.sources import corpus, published

_REASONS = tomllib.loads(Path(__file__).with_name("reasons.toml").read_text(encoding="utf-8"))
EXPLAINED = {
    (source, change): verdict
    for verdict, sources in _REASONS.items()
    for source, changes in sources.items()
    for change in changes
}
_OUTCOMES = {
    ("refuted", "false"): "refuted, and the oracle agrees",
    ("refuted", "unread"): "refuted, unread by the oracle",
    ("refuted", "explained"): "refuted, for a listed reason",
    ("error", "unread"): "error",
    ("holds", "true"): "holds, and the oracle agrees",
    ("holds", "explained"): "holds, for a listed reason",
    ("holds", "unread"): "UNEXPLAINED",
    ("holds", "false"): "FALSE PASS",
    ("refuted", "true"): "DISPUTED",
}


def true_sources():
    return corpus("holds") | published()


def outcome_of(mutant):
    """Faults are in capitals."""
    verdict = judge_soundly(mutant.problem, advise=False).verdict
    givens, before, after = (
        tuple(formula.tex for formula in formulas)
        for formulas in (mutant.problem.givens, mutant.original.body, mutant.problem.body)
    )
    second = "unread"
    if verdict != "error":
        second = opinion(givens, mutant.problem.layout, before, after)
    outcome = _OUTCOMES[verdict, second]
    if outcome.isupper() and EXPLAINED.get((mutant.source, mutant.change)) == verdict:
        return _OUTCOMES[verdict, "explained"]
    return outcome


def main(wanted):
    sources = {
        name: problem
        for name, problem in true_sources().items()
        if not wanted or any(text in name for text in wanted)
    }
    counts = Counter()
    for name, problem in sources.items():
        if judge_soundly(problem, advise=False).verdict != "holds":
            counts["NOT HOLDING", None] += 1
            print(f"NOT HOLDING {name}", flush=True)
            continue
        for mutant in mutants_of(name, problem):
            outcome = outcome_of(mutant)
            counts[outcome, mutant.kind] += 1
            if outcome.isupper():
                print(f"{outcome} {mutant.name}", flush=True)
    print(f"{counts.total()} mutants of {len(sources)} formulas\n")
    print("| outcome |", " | ".join(KINDS), "| all |")
    for outcome in _OUTCOMES.values():
        row = [counts[outcome, kind] for kind in KINDS]
        print(f"| {outcome} |", " | ".join(map(str, row)), f"| {sum(row)} |")
    return int(any(outcome.isupper() for outcome, _ in counts))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
