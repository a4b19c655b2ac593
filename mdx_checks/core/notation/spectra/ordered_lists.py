"""Hypotheses with dots: `σ_1 ≥ σ_2 ≥ … ≥ σ_n > 0`, and `x_2, …, x_n > 0`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from mdx_checks.core.context import names
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import BOUNDS
from mdx_checks.core.latex.syntax import Syntax, joined, leaf, negated, scripted
from mdx_checks.core.resolve.resolver import Habit
from mdx_checks.model.diagnostics import MathError


def _without_dots(givens: Sequence[Link], body: Sequence[Link]) -> tuple[list[Link], list[Link]]:
    links: list[Link] = []
    for link in givens:
        run = _run(links[-1], link) if link.left.kind == "dots" and links else None
        if run:
            _require_neighbours(links[-1].left, link.right, givens)
            links[-1] = run
        else:
            links += _of_some_members(link, _length_of(link, givens))
    return links, list(body)


def _gap(first: Syntax, second: Syntax) -> int | None:
    """How far the second member of a family stands after the first, if that is a number."""
    a, b = (x.sub and names.offset_in(x.sub) for x in (first, second))
    return b[1] - a[1] if a and b and a[0] == b[0] and first.base.tex == second.base.tex else None


def _require_neighbours(first: Syntax, last: Syntax, givens: Sequence[Link]) -> None:
    """In `s_1 ≥ s_3 ≥ … ≥ s_9`, the dots do not stand for every member."""
    for link in givens:
        is_beside = link.right is first or link.left is last
        if is_beside and _gap(link.left, link.right) not in (None, 1, -1):
            hint = "state it for a typical member, as in `s_{2i-1} \\ge s_{2i+1}`"
            raise MathError("dots", "the members beside dots must count in ones", link.extent, hint)


@lru_cache(maxsize=256)
def _run(before: Link, after: Link) -> Link | None:
    """Each member against the next. Cached, so that a section's blocks share the link."""
    first, last, dots = before.left, after.right, after.left
    spelt = [[x.tex for x in (end.base, *end.sups)] for end in (first, last)]
    alike = spelt[0] == spelt[1] and before.sign.text == after.sign.text
    if not (alike and first.sub and last.sub and before.right is dots):
        return None
    gap = _gap(first, last)
    counts_down = last.sub.kind == "number" if gap is None else gap < 0
    low, high = (last.sub, first.sub) if counts_down else (first.sub, last.sub)
    index, one = leaf("name", "i", dots.span), leaf("number", "1", dots.span)
    end = joined("sum", [*high.items("sum"), negated(one)])
    values = joined("list", [low, dots, end], ",")
    stated = joined("chain", [index, leaf("sign", "=", dots.span), values])
    places = [index, joined("sum", [index, one])][:: -1 if counts_down else 1]
    member, following = (scripted(first.base, place, *first.sups) for place in places)
    return Link(before.sign, member, following, before.chain, ranges=(stated,))


def _length_of(link: Link, givens: Sequence[Link]) -> str:
    """As it is declared, for the vector whose entries the link may list."""
    name = names.plain(link.left.items("list")[0].base.text)
    for other in givens if link.left.kind == "list" and not link.right.sups else ():
        declared = [names.plain(x.tex) for x in other.left.items("list")]
        if other.sign.text == "\\in" and other.right.sups and name in declared:
            return other.right.sups[0].tex
    return ""


@lru_cache(maxsize=256)
def _of_some_members(link: Link, length: str) -> list[Link]:
    """A list with dots stands for a whole family. One that leaves members out gets its range."""
    items = link.left.items("list")
    written = [x for x in items if x.kind != "dots"]
    if (
        link.ranges
        or len(written) in (0, len(items))
        or not all(x.sub for x in (*written, items[-1]))
    ):
        return [link]
    first, values = written[0], [x.sub or x for x in items]
    if any(x.base.tex != first.base.tex for x in written) or values[0].tex == values[-1].tex:
        return [link]
    if values[-1].tex in ("0", "1"):
        values.reverse()
    is_bound = link.sign.text in BOUNDS
    ends_early = values[-1].tex != length if length else is_bound and values[-1].kind == "sum"
    if values[0].tex in ("0", "1") and names.counts_in_ones(values) and not ends_early:
        return [link]
    index = leaf("name", "i", first.span)
    stated = joined("chain", [index, leaf("sign", "=", first.span), joined("list", values, ",")])
    member = scripted(first.base, index, *first.sups)
    # The list has at least one member.
    is_long = Link(leaf("sign", "\\ge", first.span), values[-1], values[0], link.chain, caption="")
    ranged = replace(link, left=member, ranges=(stated,), caption=link.tex)
    return [ranged, is_long] if is_long.letters else [ranged]


ORDERED_LISTS = Habit("links", "", _without_dots, r"s_1 \ge s_n", (r"s_1 \ge \dots \ge s_n",))
