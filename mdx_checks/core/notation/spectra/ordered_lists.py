"""A hypothesis with dots in its chain, such as `σ_1 ≥ σ_2 ≥ … ≥ σ_n > 0`."""

from collections.abc import Sequence
from functools import lru_cache

from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import joined, leaf, negated, scripted
from mdx_checks.core.resolve.resolver import Habit


def _without_dots(givens: Sequence[Link], body: Sequence[Link]) -> tuple[list[Link], list[Link]]:
    links: list[Link] = []
    for link in givens:
        run = _run(links[-1], link) if link.left.kind == "dots" and links else None
        links[len(links) - bool(run) :] = [run or link]
    return links, list(body)


@lru_cache(maxsize=256)
def _run(before: Link, after: Link) -> Link | None:
    """Each member against the next. Cached, so that a section's blocks share the link."""
    first, last, dots = before.left, after.right, after.left
    alike = first.base.tex == last.base.tex and before.sign.text == after.sign.text
    if not (alike and first.sub and last.sub and before.right is dots):
        return None
    index, one = leaf("name", "i", dots.span), leaf("number", "1", dots.span)
    end = joined("sum", [*last.sub.items("sum"), negated(one)])
    values = joined("list", [first.sub, dots, end], ",")
    stated = joined("chain", [index, leaf("sign", "=", dots.span), values])
    member = scripted(first.base, index, *first.sups)
    following = scripted(last.base, joined("sum", [index, one]), *last.sups)
    return Link(before.sign, member, following, before.chain, ranges=(stated,))


ORDERED_LISTS = Habit("links", "", _without_dots, r"s_1 \ge s_n", (r"s_1 \ge \dots \ge s_n",))
