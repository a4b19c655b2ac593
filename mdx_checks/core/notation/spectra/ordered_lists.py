"""Hypotheses with dots: `σ_1 ≥ σ_2 ≥ … ≥ σ_n > 0`, and `x_2, …, x_n > 0`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from mdx_checks.core.context import names
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import BOUNDS
from mdx_checks.core.latex.syntax import Syntax, joined, leaf, negated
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
            links += _of_some_members(
                link, _length_of(link, givens), _do_ends_matter(link, [*givens, *body])
            )
    return links, list(body)


def _at(member: Syntax, index: Syntax) -> Syntax:
    return member.replacing(member.index or member, index)


def _gap(first: Syntax, second: Syntax) -> int | None:
    """How far the second member of a family stands after the first, if that is a number."""
    a, b = (x and names.offset_in(x) for x in (first.index, second.index))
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
    start, stop = first.index, last.index
    if not (start and stop and before.right is dots and before.sign.text == after.sign.text):
        return None
    if _at(first, stop).tex != last.tex:
        return None
    counts_down = names.counts_down(start, stop)
    low, high = (stop, start) if counts_down else (start, stop)
    index, one = leaf("name", "i", dots.span), leaf("number", "1", dots.span)
    end = joined("sum", [*high.items("sum"), negated(one)])
    values = joined("list", [low, dots, end], ",")
    stated = joined("chain", [index, leaf("sign", "=", dots.span), values])
    places = [index, joined("sum", [index, one])][:: -1 if counts_down else 1]
    member, following = (_at(first, place) for place in places)
    return Link(before.sign, member, following, before.chain, ranges=(stated,))


def _do_ends_matter(link: Link, links: Sequence[Link]) -> bool:
    """Whether `x_1, …, x_n` stands beside an `x_0` or `x_{n+1}`, or beside both `n` and `Σ_i`."""
    is_bound = link.sign.text in BOUNDS
    if link.left.kind != "list" or not (is_bound or link.sign.text == "\\in"):
        return False
    first, last = link.left.parts[0], link.left.parts[-1]
    if (end := last.index) is None:
        return False
    others = [x for x in links if x is not link]
    scripts = [(x, index) for other in others for x in other.walk() if (index := x.index)]
    if is_bound and any((_gap(first, x) or 0) < 0 or (_gap(last, x) or 0) > 0 for x, _ in scripts):
        return True
    open_ended = {at.text for x, at in scripts if x.base.binder and at.text and not x.sups}
    is_summed = any(x.base.text == first.base.text and at.text in open_ended for x, at in scripts)
    return is_summed and any(end.text in other.letters for other in others)


def _length_of(link: Link, givens: Sequence[Link]) -> str:
    """As it is declared, for the vector whose entries the link may list."""
    name = names.plain(link.left.items("list")[0].base.text)
    for other in givens if link.left.kind == "list" and not link.right.sups else ():
        declared = [names.plain(x.tex) for x in other.left.items("list")]
        if other.sign.text == "\\in" and other.right.sups and name in declared:
            return other.right.sups[0].tex
    return ""


@lru_cache(maxsize=256)
def _of_some_members(link: Link, length: str, ends_matter: bool) -> list[Link]:
    """A list with dots stands for a whole family. One that leaves members out gets its range."""
    items = link.left.items("list")
    written = [x for x in items if x.kind != "dots"]
    if (
        link.ranges
        or len(written) in (0, len(items))
        or not all(x.index for x in (*written, items[-1]))
    ):
        return [link]
    first, values = written[0], [x.index or x for x in items]
    if any(x.base.tex != first.base.tex for x in written) or values[0].tex == values[-1].tex:
        return [link]
    if names.counts_down(values[0], values[-1]):
        values.reverse()
    is_bound = link.sign.text in BOUNDS
    ends_early = values[-1].tex != length if length else is_bound and values[-1].kind == "sum"
    is_whole = values[0].tex in ("0", "1") and not (ends_early or ends_matter)
    if is_whole and names.counts_in_ones(values):
        return [link]
    index = leaf("name", "i", first.span)
    stated = joined("chain", [index, leaf("sign", "=", first.span), joined("list", values, ",")])
    # The list has at least one member.
    is_long = Link(leaf("sign", "\\ge", first.span), values[-1], values[0], link.chain, caption="")
    ranged = replace(link, left=_at(first, index), ranges=(stated,), caption=link.tex)
    return [ranged, is_long] if is_long.letters else [ranged]


ORDERED_LISTS = Habit("links", "", _without_dots, r"s_1 \ge s_n", (r"s_1 \ge \dots \ge s_n",))
