"""Where a hypothesis about the members of a family or a sequence is said to start and end."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from mdx_checks.core.context import names
from mdx_checks.core.context.survey import USUAL_INDICES
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import RELATION_SIGNS
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.model.diagnostics import MathError

# A letter, or "" for none, and what is added to it.
Offset = tuple[str, int]


def number_of(index: Syntax | None) -> int | None:
    offset = index and names.offset_in(index)
    return offset[1] if offset and not offset[0] else None


def start_of(link: Link, letter: str, hypotheses: Iterable[Link]) -> int | None:
    """By its range, or by a bound such as `k > 2` in its formula. A gap is refused."""
    starts = [_first(x.parts[2], x) for x in link.ranges if x.parts[0].text == letter]
    for other in _beside(link, letter, hypotheses):
        starts += _start_in(other, letter)
    return max(starts, default=None)


def _beside(link: Link, letter: str, hypotheses: Iterable[Link]) -> Iterator[Link]:
    for other in hypotheses:
        is_beside = other.sign.span.formula == link.sign.span.formula and other is not link
        if is_beside and letter in (other.left.text, other.right.text):
            yield other


def require_within_end(
    link: Link, index: Offset, links: Sequence[Link], is_member: Callable[[Syntax], bool]
) -> None:
    """What `link` says of the members at `index`, for `k ≤ n`, does not reach `x_{n+5}`."""
    others = [x for x in links if x.sign.span.formula != link.sign.span.formula]
    for letter, last in _ends(link, index[0], links):
        for other in others:
            lasts = {x.parts[0].text: x.parts[2].items("list")[-1] for x in other.ranges}
            for member, (own, added) in _highest(other.place, lasts, is_member):
                # A letter may be as large as any number needs, and no number bounds a letter.
                if added > last + index[1] if own == letter else not letter:
                    message = f"`{member.tex}` may be past the last that `{link.tex}` is stated for"
                    hint = "state it for all indices from some number on"
                    raise MathError("unsupported", message, member.span, hint)


def _ends(link: Link, letter: str, links: Iterable[Link]) -> Iterator[Offset]:
    for stated in (x for x in link.ranges if x.parts[0].text == letter):
        if end := names.offset_in(stated.parts[2].items("list")[-1]):
            yield end
    for bound in _beside(link, letter, links):
        sign, is_left = RELATION_SIGNS.get(bound.sign.text), bound.left.text == letter
        end = names.offset_in(bound.right if is_left else bound.left)
        if sign and sign.bounds and is_left != sign.turned and end:
            yield end[0], end[1] - (sign.compares == "<")


def _highest(
    node: Syntax, lasts: Mapping[str, Syntax], is_member: Callable[[Syntax], bool]
) -> Iterator[tuple[Syntax, Offset]]:
    """Each member with its highest index. `lasts` are those of the letters that have limits."""
    if node.index and is_member(node) and (offset := names.offset_in(node.index)):
        letter, added = offset
        if letter in lasts and (last := names.offset_in(lasts[letter])):
            yield node, (last[0], last[1] + added)
        elif letter not in USUAL_INDICES:
            yield node, offset
        return
    for part in node.parts:
        if part.base.binder and part.sub and part.sups and part.sub.kind == "chain":
            lasts = {**lasts, part.sub.parts[0].text: part.sups[0]}
        else:
            yield from _highest(part, lasts, is_member)


def _start_in(bound: Link, letter: str) -> list[int]:
    sign = RELATION_SIGNS.get(bound.sign.text)
    if bound.sign.text == "\\in":
        is_listed = bound.right.is_bracket("\\{")
        return [_first(bound.right.parts[0], bound.place)] if is_listed else []
    if not (sign and sign.bounds):
        raise _not_a_start(bound.place)
    is_left = bound.left.text == letter
    other = bound.right if is_left else bound.left
    if is_left == sign.turned:
        return [_first(other, bound.place) + (sign.compares == "<")]
    return []


def _first(values: Syntax, place: Syntax) -> int:
    items = values.items("list")
    number = number_of(items[0])
    if number is None or (len(items) > 1 and not any(map(names.is_dots, items))):
        raise _not_a_start(place)
    names.require_ones(items)
    return number


def _not_a_start(place: Syntax) -> MathError:
    message = f"a recurrence or a law can be given a first and a last index, but not `{place.tex}`"
    hint = "state it for all indices from some number on, or a law for `i = 1, \\dots, 10`"
    return MathError("unsupported", message, place.span, hint)
