"""All the members of a random family are built alike, so what is said of some must cover all."""

from collections.abc import Iterator, Mapping
from functools import partial

from mdx_checks.core.context import names
from mdx_checks.core.context.starts import number_of, require_within_end, start_of
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.probability.scanning.cast import Cast
from mdx_checks.core.probability.scanning.passage import uses_in
from mdx_checks.core.probability.wording.phrase import as_phrase
from mdx_checks.model.diagnostics import MathError


def require_coverage(cast: Cast) -> None:
    """After `X_2, …, X_n ~ N(0, 1)`, nothing may ask about `X_1`."""
    for link in cast.hypotheses:
        for key, start in _starts(cast, link):
            for other in cast.labels.passage.links:
                ranges = {x.parts[0].text: number_of(x.parts[2].parts[0]) for x in other.ranges}
                is_own = other.sign.span.formula == link.sign.span.formula
                for side in () if is_own else (other.left, other.right):
                    for member, lowest in _lowest(cast, side, ranges):
                        if lowest < start and cast.key(member) == key:
                            raise _left_out(link, member, start)


def _starts(cast: Cast, link: Link) -> Iterator[tuple[str, int]]:
    """The families that it speaks of from some member on."""
    side = as_phrase(link.left, "statement")
    subjects = side.main if side else () if cast.definition(link.left) else (link.left,)
    for subject in subjects:
        members = [x for x in uses_in(subject) if x.index]
        if not side and len({x.index.tex for x in members if x.index}) > 1:
            # `E[X_i X_j] = 0` for `i ≠ j` is met pair by pair.
            continue
        member = members[0] if members else None
        part = member and cast.parts.get(cast.key(member))
        offset = member and member.index and names.offset_in(member.index)
        if not (part and part.is_family and offset):
            continue
        if offset[0]:
            is_member = partial(_is_in, cast, part.key)
            require_within_end(link, offset, cast.labels.passage.links, is_member)
        if not offset[0] and as_phrase(subject, "statement"):
            yield part.key, offset[1]
        elif offset[0] and (start := start_of(link, offset[0], cast.hypotheses)) is not None:
            yield part.key, start + offset[1]


def _is_in(cast: Cast, key: str, node: Syntax) -> bool:
    return bool(names.use_of(node)) and cast.key(node) == key


def _lowest(
    cast: Cast, node: Syntax, firsts: Mapping[str, int | None]
) -> Iterator[tuple[Syntax, int]]:
    """Each member with its lowest index. `firsts` are those of the letters that have limits."""
    if names.use_of(node) and node.index and (offset := names.offset_in(node.index)):
        letter, added = offset
        first = firsts.get(letter) if letter else 0
        if first is not None:
            yield node, first + added
        elif letter not in cast.usage.sizes:
            yield node, max(added + 1, 1)
        return
    for part in node.parts:
        limit = part.sub if part.base.binder else None
        if limit and limit.kind == "chain" and limit.parts[1].text == "=":
            firsts = {**firsts, limit.parts[0].text: number_of(limit.parts[2])}
        else:
            yield from _lowest(cast, part, firsts)


def _left_out(link: Link, member: Syntax, start: int) -> MathError:
    message = f"`{link.tex}` starts at member {start}, but `{member.tex}` may be an earlier one"
    hint = "state it for every member, or give the earlier ones another letter"
    return MathError("unsupported", message, member.span, hint)
