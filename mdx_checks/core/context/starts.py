"""Where a hypothesis about the members of a family or a sequence is said to start."""

from collections.abc import Iterable

from mdx_checks.core.context import names
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import RELATION_SIGNS
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.model.diagnostics import MathError


def number_of(index: Syntax | None) -> int | None:
    offset = index and names.offset_in(index)
    return offset[1] if offset and not offset[0] else None


def start_of(link: Link, letter: str, hypotheses: Iterable[Link]) -> int | None:
    """By its range, or by a bound such as `k > 2` in its formula. Any other limit is refused."""
    starts = [_first(x.parts[2], x) for x in link.ranges if x.parts[0].text == letter]
    for other in hypotheses:
        is_beside = other.sign.span.formula == link.sign.span.formula and other is not link
        if is_beside and letter in (other.left.text, other.right.text):
            starts += _start_in(other, letter)
    return max(starts, default=None)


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
    # A last value that is a letter may be as large as any formula needs.
    if number_of(other) is not None:
        raise _not_a_start(bound.place)
    return []


def _first(values: Syntax, place: Syntax) -> int:
    items = values.items("list")
    number = number_of(items[0])
    if number is None or (len(items) > 1 and not any(map(names.is_dots, items))):
        raise _not_a_start(place)
    names.require_ones(items)
    return number


def _not_a_start(place: Syntax) -> MathError:
    message = f"a recurrence or a law can be given a first index, but not `{place.tex}`"
    hint = "state it for all indices from some number on, or a law for `i = 1, \\dots, 10`"
    return MathError("unsupported", message, place.span, hint)
