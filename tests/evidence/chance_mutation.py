"""Make the slips of probability in true steps, and compare each verdict with the oracle's.

    python -m tests.evidence.chance_mutation

The exit status is 1 if the two disagree, or if a mutant holds that the oracle cannot read.
"""

import re
import sys
from collections import Counter
from dataclasses import replace

from tests.evidence.mutants import KINDS, Mutant, mutants_of
from tests.evidence.oracle.chances import IID, opinion
from tests.evidence.soundness import judge_soundly
from tests.evidence.sources import problem_of

_APART, _GIVEN_Z, _SAMPLE = r"X \perp Y", r"X \perp Y \mid Z", (IID, "n \\ge 2")
_MEAN = r"\bar X := \frac{1}{n} \sum_{i=1}^n X_i"
_TRUE = [
    ("E[a X + b Y] = a E[X] + b E[Y]",),
    ("Var(X) = E[X^2] - E[X]^2",),
    ("Var(a X + b) = a^2 Var(X)",),
    ("Var(X + Y) = Var(X) + Var(Y) + 2 Cov(X, Y)",),
    ("Cov(X, Y) = E[X Y] - E[X] E[Y]",),
    ("Cov(X + Y, X - Y) = Var(X) - Var(Y)",),
    ("E[(X - a)^2] = Var(X) + (E[X] - a)^2",),
    ("E[(X - E[X])^3] = E[X^3] - 3 E[X] E[X^2] + 2 E[X]^3",),
    (r"Cov(X, Y)^2 \le Var(X) Var(Y)",),
    (r"E[X]^2 \le E[X^2]",),
    (r"E[E[X \mid Y]] = E[X]",),
    (r"E[X Y \mid Y] = Y E[X \mid Y]",),
    (r"E[E[X \mid Y, Z] \mid Z] = E[X \mid Z]",),
    (r"Var(X) = E[Var(X \mid Y)] + Var(E[X \mid Y])",),
    (r"Cov(X, Y) = E[Cov(X, Y \mid Z)] + Cov(E[X \mid Z], E[Y \mid Z])",),
    (r"E[(X - E[X \mid Y])^2] \le Var(X)",),
    ("E[X Y] = E[X] E[Y]", _APART),
    ("Var(X - Y) = Var(X) + Var(Y)", _APART),
    ("Var(X Y) = E[X^2] E[Y^2] - E[X]^2 E[Y]^2", _APART),
    (r"E[X \mid Y] = E[X]", _APART),
    ("E[(X + Y)^2] = Var(X) + E[Y^2]", _APART, "E[X] = 0"),
    (r"E[X Y \mid Z] = E[X \mid Z] E[Y \mid Z]", _GIVEN_Z),
    (r"P(A \cup B) = P(A) + P(B) - P(A \cap B)",),
    (r"P(A \mid B) = \frac{P(B \mid A) P(A)}{P(B)}",),
    (r"P(A) = P(A \mid B) P(B) + P(A \mid B^c) P(B^c)",),
    (r"P(A \cap B \mid C) = P(A \mid B \cap C) P(B \mid C)",),
    (r"P(A \cup B) = 1 - P(A^c) P(B^c)", r"A \perp B"),
    (r"p(x \mid y, z) = \frac{p(y \mid x, z) p(x \mid z)}{p(y \mid z)}",),
    (r"p(x, y, z) = p(z) p(x \mid z) p(y \mid z)", _GIVEN_Z),
    (r"H(X, Y) = H(X) + H(Y \mid X)",),
    (r"I(X; Y) = H(X) - H(X \mid Y)",),
    (r"I(X; Y, Z) = I(X; Z) + I(X; Y \mid Z)",),
    (r"I(X; Y) \le I(X; Z)", _GIVEN_Z),
    (r"Var(\bar X) = \frac{Var(X_1)}{n}", *_SAMPLE, _MEAN),
    (r"E[\frac{1}{n - 1} \sum_{i=1}^n (X_i - \bar X)^2] = Var(X_1)", *_SAMPLE, _MEAN),
    (r"E[(\sum_{i=1}^n X_i)^2] = n E[X_1^2] + n (n - 1) E[X_1]^2", *_SAMPLE),
]
SOURCES = [
    problem_of(re.sub("Var|Cov", r"\\operatorname{\g<0>}", tex), givens) for tex, *givens in _TRUE
]


def _slip(pattern, new):
    return lambda maths: ((*x.span(), x.expand(new)) for x in re.finditer(pattern, maths))


_SLIPS = {
    "drop a mean": _slip(r"E(?=\[)", " "),
    "swap a condition": _slip(r"(?<=[(\[])(\w) \\mid (\w)", r"\2 \\mid \1"),
    "drop a condition": _slip(r" \\mid \w(?=[)\]])", ""),
    "lose a square": _slip(r"\^2", " "),
    "n for n - 1": _slip("n - 1", "n"),
    "lose a complement": _slip(r"\^c", " "),
    **{kind: KINDS[kind] for kind in ("flip a sign", "change a coefficient")},
}
_OUTCOMES = {
    ("refuted", "false"): "refuted, and the oracle agrees",
    ("refuted", "unread"): "refuted, unread by the oracle",
    ("refuted", "true"): "DISPUTED",
    ("holds", "true"): "holds, and the oracle agrees",
    ("holds", "unread"): "UNEXPLAINED",
    ("holds", "false"): "FALSE PASS",
}


def mutants(problem):
    name = problem.body[0].tex
    yield from mutants_of(name, problem, _SLIPS)
    for given in problem.givens:
        if given.tex not in (_MEAN, _SAMPLE[1]):
            fewer = replace(problem, givens=tuple(x for x in problem.givens if x != given))
            yield Mutant(name, "remove a hypothesis", problem, fewer, f"without {given.tex}")


def outcome_of(problem):
    """Faults are in capitals."""
    verdict = judge_soundly(problem, advise=False).verdict
    if verdict == "error":
        return verdict
    return _OUTCOMES[verdict, opinion([x.tex for x in problem.givens], problem.body[0].tex)]


def main():
    counts = Counter()
    for problem in SOURCES:
        if (outcome := outcome_of(problem)) != _OUTCOMES["holds", "true"]:
            counts["NOT HOLDING"] += 1
            print(f"NOT HOLDING ({outcome}) {problem.body[0].tex}")
        for mutant in mutants(problem):
            counts[outcome := outcome_of(mutant.problem)] += 1
            if outcome.isupper():
                print(outcome, mutant.name, flush=True)
    print(f"{counts.total()} mutants of {len(SOURCES)} steps: {dict(counts)}")
    return int(any(map(str.isupper, counts)))


if __name__ == "__main__":
    sys.exit(main())
