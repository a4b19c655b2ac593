"""Where a side departs, by a token or a few, from a stretch of the maths round it.

Most of a row is copied from the row before or from a fact, and most slips are made in copying.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, product
from typing import NamedTuple

from mdx_checks.audit.chains import links_in
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.model.problem import Formula, Slip

# A short script, a styled letter and a plain fraction are each one token.
_TOKEN = re.compile(
    r"[\^_]\{(?:[^{}]{1,9}|\\mathrm\{T\})\}|\\frac\{\w\}\{\w\}|\\(?:left|right)[.|]"
    r"|\\(?:math\w+|boldsymbol|text|operatorname\*?|hat|bar|tilde|vec|begin|end)\{[^{}]*\}"
    r"|\\[a-zA-Z]+|\\.|[\d.]+|\S"
)
_SIZING = re.compile(r"\\(?:left|right)(?=[()\[\]])|\\,")
_TRANSPOSE = re.compile(r"\^\{(?:T|\\top|\\mathrm\{T\})\}")
_LETTER = re.compile(r"[a-zA-Z]|\\(?!cdot|times|frac|left|right|mid)[a-zA-Z]+(?:\{[^{}]*\})?")
# To put in or take out one of these changes what is said, and is no slip of the pen.
_NO_VALUES = frozenset(
    (*"=,&'[|0", "\\\\", "\\mid", "\\nabla", "\\partial", "\\sum", "\\int", "\\bmod", "\\cdots")
)
_UNFINISHED = ("+", "-", "^", "_", "\\cdot", "\\frac", "\\sqrt")
_DEPTHS = {"{": 1, "(": 1, "[": 1, "}": -1, ")": -1, "]": -1}
# Stands before and after each side, so that an end counts as something in common.
_END = "$"
# How many tokens may have been lost or added, and how many must agree round them.
_MOST_LOST, _MOST_ADDED, _LEAST_CONTEXT = 6, 3, 2
# Comparing takes the product of two lengths.
_LONGEST = 400
# The most tokens on each side of an edit that are quoted with it, and the fewest in a quote.
_QUOTED, _SHORTEST_QUOTE = 12, 3


class Miscopy(NamedTuple):
    """`new` belongs from `start` to `end`. `context` counts the tokens that agree round it."""

    context: int
    kind: Slip
    is_left: bool
    tokens: tuple[str, ...]
    start: int
    end: int
    new: tuple[str, ...]

    def mended(self, step: Link) -> Link | None:
        side = " ".join(self._with(self.new, _LONGEST, _LONGEST))
        left, right = (side, step.right.tex) if self.is_left else (step.left.tex, side)
        for read in links_in(Formula(f"{left} {step.sign.text} {right}"))[:1]:
            return (
                replace(step, left=read.left) if self.is_left else replace(step, right=read.right)
            )
        return None

    @property
    def old(self) -> tuple[str, ...]:
        return self.tokens[self.start : self.end]

    @property
    def advice(self) -> str:
        # The shortest quote that is no fragment of a bracket or a fraction.
        reaches = sorted(product(range(_QUOTED), repeat=2), key=sum)
        whole = (
            x for x in reaches if _is_quotable(self._with(self.old, *x), self._with(self.new, *x))
        )
        reach = next(whole, (_QUOTED, _QUOTED))
        old, new = (" ".join(self._with(x, *reach)) for x in (self.old, self.new))
        side = "left" if self.is_left else "right"
        return f"on the {side}, it holds with `{_tight(new)}` in place of `{_tight(old)}`"

    def _with(self, middle: Sequence[str], back: int, on: int) -> list[str]:
        before, after = self.tokens[max(self.start - back, 0) : self.start], self.tokens[self.end :]
        return [x for x in (*before, *middle, *after[:on]) if x != _END]


def miscopies(step: Link, sources: Sequence[Syntax], also_left: bool) -> list[Miscopy]:
    """Those with the most in common first. Each side is also compared with the other."""
    found = [*_in_side(step.right, (step.left, *sources), is_left=False)]
    found += _in_side(step.left, (step.right, *sources), is_left=True) if also_left else ()
    return sorted(found, key=lambda x: len(x.old) + len(x.new) - 2 * x.context + x.is_left)


def _in_side(side: Syntax, sources: Iterable[Syntax], is_left: bool) -> Iterable[Miscopy]:
    own, others = _tokens(side.tex), map(_tokens, dict.fromkeys(x.tex for x in sources))
    runs = [(other, _common_runs(own, other)) for other in others]
    weights = [0, *accumulate(token not in "{}" for token in own)]
    # The longest run in common from each place.
    spans = dict(sorted((i, i + length) for _, found in runs for (i, _), length in found.items()))
    best: dict[tuple[str, ...], Miscopy] = {}
    for other, found in runs:
        for first, start, end, last, new in _gaps(own, other, found):
            context = weights[start] - weights[first] + weights[last] - weights[end]
            if context < _LEAST_CONTEXT or not (kind := _kind(own[start:end], new)):
                continue
            # What stands elsewhere just as it is here was copied rightly.
            if any(a < start and end < b and b - a >= last - first for a, b in spans.items()):
                continue
            edited = (*own[:start], *new, *own[end:])
            if edited not in best or best[edited].context < context:
                best[edited] = Miscopy(context, kind, is_left, own, start, end, new)
    return best.values()


def _is_quotable(*quotes: Sequence[str]) -> bool:
    return all(
        len(x) >= _SHORTEST_QUOTE
        and _is_balanced(x)
        and x[0][0] not in "^_{"
        and x[-1] not in _UNFINISHED
        for x in quotes
    )


def _tight(tex: str) -> str:
    return re.sub(r"(?<=[{(\[^_]) | (?=[})\]^_{,])", "", tex)


def _tokens(tex: str) -> tuple[str, ...]:
    found = _TOKEN.findall(_TRANSPOSE.sub(r"^{\\top}", _SIZING.sub(" ", tex)))
    return (_END, *(found if len(found) <= _LONGEST else ()), _END)


def _common_runs(own: Sequence[str], other: Sequence[str]) -> dict[tuple[int, int], int]:
    """The length of each longest run in common, by where it starts in both."""
    places = defaultdict(list)
    for j, token in enumerate(other):
        places[token].append(j)
    lengths: dict[tuple[int, int], int] = {}
    for i in reversed(range(len(own))):
        for j in places[own[i]]:
            lengths[i, j] = lengths.pop((i + 1, j + 1), 0) + 1
    return lengths


def _gaps(
    own: Sequence[str], other: tuple[str, ...], runs: dict[tuple[int, int], int]
) -> Iterator[tuple[int, int, int, int, tuple[str, ...]]]:
    """Two runs with little between them: where each starts and ends, and what `other` has there."""
    sizes = [(1, 1), (2, 1), (1, 2)]
    sizes += [(0, n + 1) for n in range(_MOST_LOST)] + [(n + 1, 0) for n in range(_MOST_ADDED)]
    for ((i, j), length), (added, lost) in product(runs.items(), sizes):
        start, there = i + length, j + length
        end = start + added
        if end >= len(own):
            continue
        after = 0
        for ours, theirs in zip(own[end:], other[there + lost :], strict=False):
            if ours != theirs:
                break
            after += 1
        # One token for another needs nothing in common after it, as at the end of a term.
        if after or (added <= 1 and lost == 1 and length > _LEAST_CONTEXT):
            yield i, start, end, end + after, other[there : there + lost]


def _kind(old: Sequence[str], new: Sequence[str]) -> Slip | None:
    """None if the change is no usual slip."""
    both = (*old, *new)
    if (not new and not old) or _END in both or not (_is_balanced(old) and _is_balanced(new)):
        return None
    if all(x in "+-" for x in both):
        return "sign"
    if all(x.startswith("^") for x in both):
        return "transpose" if "^{\\top}" in both else "power"
    if old and new:
        if all(x.startswith("_") for x in both):
            return "limit" if "=" in new[0] else "index"
        if len(both) > 2:
            return None
        if all(x[0].isdigit() or x.startswith("\\frac{") for x in both):
            return "number"
        return "letter" if all(map(_LETTER.fullmatch, both)) else None
    if both[0][0] in "_^" or _NO_VALUES & {*both}:
        return None
    if both[0] in "+-" or both[-1] in "+-":
        return "term"
    return None if {"+", "-"} & {*both} else "factor"


def _is_balanced(tokens: Sequence[str]) -> bool:
    depths = [0, *accumulate(_DEPTHS.get(token, 0) for token in tokens)]
    return min(depths) == depths[-1] == 0
