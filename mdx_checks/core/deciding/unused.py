"""Shortens `A, B ∈ S` to `A ∈ S` for the reader of a block that has no use for `B`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from mdx_checks.core.latex.link import Link
from mdx_checks.core.reading.outline import outline
from mdx_checks.model.problem import Judgement, Problem

_LETTER = re.compile(r"\\[a-z]+|[^\W\d_]")
_FONT = re.compile(r"\\(?:math[a-z]+|boldsymbol)")
_NAME = rf"(?:{_FONT.pattern}\{{\\?[A-Za-z]+\}}|\\?[A-Za-z]+)"
_LISTED = re.compile(rf"{_NAME}(?:, {_NAME})+(?= \\in )")


def without_unused_names(judgement: Judgement, problem: Problem) -> Judgement:
    if not any(map(_LISTED.match, judgement.hypotheses)):
        return judgement
    givens, body = outline(problem)
    counts = Counter(letter for tex in _stated([*givens, *body]) for letter in _letters(tex))

    def shortened(hypothesis: str) -> str:
        if not (listed := _LISTED.match(hypothesis)):
            return hypothesis
        used = [x for x in listed[0].split(", ") if any(counts[y] != 1 for y in _letters(x))]
        return ", ".join(used) + hypothesis[listed.end() :] if used else hypothesis

    return replace(judgement, hypotheses=tuple(map(shortened, judgement.hypotheses)))


def _stated(links: Iterable[Link]) -> Iterator[str]:
    for link in links:
        yield link.tex
        yield from _stated((*link.conditions, *link.others))


def _letters(tex: str) -> list[str]:
    """In any font and either case, since `a_{ij}` may be an entry of `A`."""
    return _LETTER.findall(_FONT.sub("", tex).lower())
