"""The small changes that would make a side most like the maths round it.

Most of a row is copied from the row before or from a fact, and most slips are made in copying. So
a slip stands nowhere else, and what belongs in its place does.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from heapq import nlargest
from itertools import product
from typing import NamedTuple

from mdx_checks.audit.chains import links_in
from mdx_checks.audit.slips.echoes import END, Echoes, Tokens, tokens_of
from mdx_checks.audit.slips.undoing import LETTERS, POWERS, Change, changes_of, is_balanced
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.model.problem import Formula, Slip

# What speaks for a change besides its echoes, on the same scale.
_FLIPPED_SIGN, _NEXT_NUMBER, _OTHER_NUMBER, _DROPPED_POWER = 4, 1, -3, -3
_BY_KIND: dict[Slip, int] = {"sign": -1, "transpose": -1, "term": -3, "factor": -2}
_RESTORES, _REMOVES_STRANGER, _ON_THE_LEFT = 2, 1, -2
_UNFINISHED = ("+", "-", "^", "_", "\\cdot", "\\frac", "\\sqrt")
# In tokens. The search takes the square of a side's length.
_LONGEST = 400
# The most tokens on each side of an edit that are quoted with it, and the fewest in a quote.
_QUOTED, _SHORTEST_QUOTE = 12, 3


class Miscopy(NamedTuple):
    """A `change` of one side's `tokens`. The greater its `likelihood`, the sooner it is tried."""

    likelihood: int
    is_left: bool
    tokens: Tokens
    change: Change

    def mended(self, step: Link) -> Link | None:
        side = " ".join(self._with(self.change.new, _LONGEST, _LONGEST))
        left, right = (side, step.right.tex) if self.is_left else (step.left.tex, side)
        for read in links_in(Formula(f"{left} {step.sign.text} {right}"))[:1]:
            return (
                replace(step, left=read.left) if self.is_left else replace(step, right=read.right)
            )
        return None

    @property
    def advice(self) -> str:
        middles = self.tokens[self.change.start : self.change.end], self.change.new
        # The shortest quote that is no fragment of a bracket or a fraction.
        reaches = sorted(product(range(_QUOTED), repeat=2), key=sum)
        whole = (x for x in reaches if all(_is_quotable(self._with(y, *x)) for y in middles))
        reach = next(whole, (_QUOTED, _QUOTED))
        old, new = (" ".join(self._with(x, *reach)) for x in middles)
        side = "left" if self.is_left else "right"
        return f"on the {side}, it holds with `{_tight(new)}` in place of `{_tight(old)}`"

    def _with(self, middle: Sequence[str], back: int, on: int) -> list[str]:
        _, start, end, _ = self.change
        before, after = self.tokens[max(start - back, 0) : start], self.tokens[end : end + on]
        return [x for x in (*before, *middle, *after) if x != END]


class Originals(NamedTuple):
    """What a step may have been copied from: its facts and next row, and what else is `nearby`."""

    sources: Sequence[Syntax]
    nearby: Sequence[Syntax]

    def miscopies(self, step: Link, most: int, also_left: bool) -> list[Miscopy]:
        """The likeliest first."""
        sides = (False, True) if also_left else (False,)
        found = (x for is_left in sides for x in self._in_side(step, is_left))
        return nlargest(most, found, key=lambda miscopy: miscopy.likelihood)

    def _in_side(self, step: Link, is_left: bool) -> Iterator[Miscopy]:
        side, other = (step.left, step.right) if is_left else (step.right, step.left)
        own, sources = tokens_of(side.tex), [tokens_of(x.tex) for x in (other, *self.sources)]
        nearby = (tokens_of(x.tex) for x in self.nearby if x.span != side.span)
        echoes = Echoes(own, (*sources, *nearby))
        lacking = Counter(sources[0]) - Counter(own)
        known = {token for source in sources for token in source}
        as_it_is = cache(lambda start, end: echoes.with_tokens(start, end, own[start:end]))
        for change in changes_of(own, sources) if len(own) <= _LONGEST else ():
            _, start, end, new = change
            old = own[start:end]
            likelihood = (
                echoes.with_tokens(start, end, new)
                - as_it_is(start, end)
                + _prior(change.kind, old, new)
                + _RESTORES * any(x in lacking and _is_value(x) for x in new)
                + _REMOVES_STRANGER * any(x not in known and _is_value(x) for x in old)
                + _ON_THE_LEFT * is_left
            )
            yield Miscopy(likelihood, is_left, own, change)


def _prior(kind: Slip, old: Tokens, new: Tokens) -> int:
    if not old:
        return _BY_KIND.get(kind, 0)
    if kind == "sign":
        return _FLIPPED_SIGN
    if old[0].isdecimal():
        return _NEXT_NUMBER if abs(int(old[0]) - int(new[0])) == 1 else _OTHER_NUMBER
    return 0 if new else _DROPPED_POWER


def _is_value(token: str) -> bool:
    return token in LETTERS or token in POWERS or token.isdecimal()


def _is_quotable(quote: Sequence[str]) -> bool:
    return (
        len(quote) >= _SHORTEST_QUOTE
        and is_balanced(quote)
        and quote[0][0] not in "^_{"
        and quote[-1] not in _UNFINISHED
        and not any(x == "\\frac" and not _has_two_groups(quote[n:]) for n, x in enumerate(quote))
    )


def _has_two_groups(tokens: Sequence[str]) -> bool:
    ends = (n for n, token in enumerate(tokens, 1) if token == "}")
    return sum(is_balanced(tokens[:end]) for end in ends) > 1


def _tight(tex: str) -> str:
    return re.sub(r"(?<=[{(\[^_]) | (?=[})\]^_{,])", "", tex)
