"""Changes a formula's notation and not its meaning. That may give an error, never another verdict.

Usage: python -m tests.evidence.respelling
"""

import re
import sys
from collections import Counter
from dataclasses import replace
from functools import partial

from mdx_checks.core.judge import judge
from mdx_checks.model.problem import Formula
from tests.evidence.sources import corpus

# Letters that have a meaning of their own where they are not declared.
LOADED = "deijTHEPI"
SYNONYMS = [
    (r"\^(?:T|\{T\})(?![a-zA-Z])", r"^{\\top}"),
    (r"\^(?:\\top\b|\{\\top\})", r"^{\\mathsf{T}}"),
    (r"\\frac\b", r"\\dfrac"),
    (r"\\operatorname\{tr\}", r"\\mathrm{Tr}"),
    (r"\\mathbf(?=\{[a-zA-Z]\})", r"\\boldsymbol"),
    (r"\\le\b", r"\\leqslant"),
    (r"\\ge\b", "≥"),
    (r"\\log\b(?!_)", r"\\ln"),
    (r"\\(?:left|right)(?=[()\[\]])", r"\\big"),
    (r"\\cdots\b", r"\\dots"),
    (r"\\mathbb\{R\}", r"\\R "),
    (r"\\sum_", r"\\sum\\limits_"),
    (r"bmatrix", "pmatrix"),
    (r"\\(?:Rightarrow)\b", r"\\implies"),
]
# A command with any words that it holds, or a function typed without its backslash, or a letter.
_PIECE = re.compile(
    r"\\(?:text(?!bf)\w*|math(?:rm|sf|bb|cal)|operatorname\*?|begin|end|color|tag|label)"
    r"\s*\{[^{}]*\}(?:\{[lcr|]+\})?|\\[a-zA-Z]+|\\.|%.*"
    r"|tr|Tr|det|log|exp|diag|rank|vec|max|min|sin|cos|Var|Cov|const"
    r"|([a-zA-Z])"
)
_TRANSPOSE = re.compile(r"\^(?:T|\{-?T\})")


def _edited(problem, change):
    givens, body = (
        tuple(formula._replace(tex=change(formula.tex)) for formula in formulas)
        for formulas in (problem.givens, problem.body)
    )
    return replace(problem, givens=givens, body=body)


def _renamed(problem, old, new):
    def swap(piece):
        return f" {new}" if piece[1] == old else piece[0]

    return _edited(problem, lambda tex: _PIECE.sub(swap, tex))


def variants(problem):
    """Each with a name."""
    text = " ".join(formula.tex for formula in problem.formulas)
    letters = {piece[1] for piece in _PIECE.finditer(_TRANSPOSE.sub("", text))}
    if not re.search(r"[A-QSU-Z]|\\mathbf|\\mathbb\{R\}\^", text):
        # With no array in sight, `^T` may be a power.
        letters |= set(text) & {"T"}
    spare = [x for x in LOADED if x not in letters and f"mathrm{{{x}}}" not in text]
    lists = [x.tex.partition(r"\in")[0] for x in problem.givens if r"\in " in x.tex]
    declared = {name.strip() for names in lists for name in names.split(",")}
    in_words = "".join(x[0] for x in _PIECE.finditer(text) if x[0].isalpha() and not x[1])
    for old in sorted((declared & letters) - set(LOADED + "Ft" + in_words)):
        # `a_{ij}` is an entry of `A`, so the two would have to change together.
        for new in spare if old.swapcase() not in letters else ():
            if new.isupper() == old.isupper() and new.swapcase() not in letters - set("ij"):
                yield f"{old} renamed to {new}", _renamed(problem, old, new)
    for name in [*spare, *"Qq"]:
        if name not in letters and name.swapcase() not in letters:
            for shape in ("", r"^{\nu \times \nu}"):
                given = Formula(rf"{name} \in \mathbb{{R}}{shape}")
                yield f"with {given.tex}", replace(problem, givens=(given, *problem.givens))
    for pattern, synonym in SYNONYMS:
        # Beside a `T` that is a value, `^T` may be a power.
        if re.search(pattern, text) and not ("T" in letters and "T" in pattern):
            yield f"with {synonym}", _edited(problem, partial(re.sub, pattern, synonym))


def outcomes(choose=list):
    """The name of each chosen variant of each case, its case's label, and its own verdict."""
    for label in ("holds", "refuted"):
        for name, problem in corpus(label, folders=True).items():
            for change, variant in choose(list(variants(problem))):
                yield f"{name}, {change}", label, judge(variant, advise=False).verdict


if __name__ == "__main__":
    counts = Counter()
    for name, label, verdict in outcomes():
        outcome = "same" if verdict == label else "error" if verdict == "error" else "flipped"
        counts[outcome] += 1
        if outcome == "flipped":
            print(f"{name}: {verdict}, but labelled {label}", flush=True)
    print(dict(counts))
    sys.exit(bool(counts["flipped"]))
