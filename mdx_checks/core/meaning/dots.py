"""What `\\dots` leaves out: the pattern that the terms on either side of it share."""

from collections.abc import Sequence
from typing import NamedTuple

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import Dim
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax, joined, leaf, scripted
from mdx_checks.core.meaning.names import is_dots, subscript_parts, use_of
from mdx_checks.core.meaning.reader import Env, Reader
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import ADD, ONLY_IF, scale, shift, subtract, test
from mdx_checks.core.operators.indexing import as_dim
from mdx_checks.model.diagnostics import MathError

_ARITHMETIC = frozenset(("sum", "minus", "product", "times", "number", "hole"))


class Run(NamedTuple):
    """Terms in a pattern: `template`, read in `env`, for each value of the index `over`."""

    template: Syntax
    over: Node
    env: Env

    def if_long_enough(self, value: Node) -> Node:
        """Undefined at sizes so small that the written terms overlap."""
        return ONLY_IF(test(self.over.args[1], 0, 1), value)


class _Pattern(NamedTuple):
    template: Syntax
    firsts: list[Node]
    lasts: list[Node]


def expand(reader: Reader, items: Sequence[Syntax], env: Env) -> list[Syntax | Run]:
    """Replace the dots, and the neighbours that follow their pattern, by a run."""
    gap = next((position for position, item in enumerate(items) if is_dots(item)), None)
    if gap is None:
        return list(items)
    before = list(items[:gap])
    after = list(items[gap + 1 :])
    skipped = [items[gap]]
    while after and is_dots(after[0]):
        skipped.append(after.pop(0))
    for cell in (cell for row in skipped if row.kind == "row" for cell in row.parts):
        if cell.kind not in ("dots", "empty"):
            raise MathError("dots", "an entry in a row of dots would go unchecked", cell.span)
    if not after:
        raise MathError(
            "unsupported",
            "dots with no last term are a limit, which is not checked",
            items[gap].span,
        )
    matcher = _Matcher(reader, env)
    pattern = matcher.match(before[-1], after[0]) if before else None
    signs_agree = pattern and (items[gap].kind == "minus") == (pattern.template.kind == "minus")
    if pattern is None or not pattern.firsts or not signs_agree:
        raise _no_pattern(items[gap])
    first, last = before.pop(), after.pop(0)
    earlier = matcher.like(pattern, before[-1], last) if before else None
    later = matcher.like(pattern, first, after[0]) if after else None
    if earlier or later:
        ends = (
            (earlier.firsts, pattern.firsts) if earlier else (pattern.lasts, later and later.lasts)
        )
        steps = _differences(ends[0], ends[1] or [])
    else:
        steps = [_direction(a, b) for a, b in zip(pattern.firsts, pattern.lasts, strict=True)]
    firsts, lasts = pattern.firsts, pattern.lasts
    while before and (found := matcher.like(pattern, before[-1], last)):
        if _differences(found.firsts, firsts) != steps:
            raise _no_pattern(items[gap])
        firsts = found.firsts
        before.pop()
    while after and (found := matcher.like(pattern, first, after[0])):
        if _differences(lasts, found.lasts) != steps:
            break
        lasts = found.lasts
        after.pop(0)
    run = _run(reader, _Pattern(pattern.template, firsts, lasts), steps, env)
    if run is None:
        raise _no_pattern(items[gap])
    return [*before, run, *expand(reader, after, env)]


def _no_pattern(dots: Syntax) -> MathError:
    message = "the terms round these dots do not count up or down in one even pattern"
    return MathError("dots", message, dots.span, "check their indices, or write a `\\sum`")


def _gap(first: Node, last: Node) -> Dim:
    return dims.minus(as_dim(last) or dims.ZERO, as_dim(first) or dims.ZERO)


def _differences(earlier: list[Node], later: list[Node]) -> list[int | None]:
    return [dims.as_whole(_gap(a, b)) for a, b in zip(earlier, later, strict=True)]


def _direction(first: Node, last: Node) -> int | None:
    gap = _gap(first, last)
    leading = [c for monomial, c in gap if monomial] or [c for _, c in gap]
    return 1 if any(c > 0 for c in leading) else -1


def _run(reader: Reader, pattern: _Pattern, steps: list[int | None], env: Env) -> Run | None:
    counts = set()
    for first, last, step in zip(pattern.firsts, pattern.lasts, steps, strict=True):
        gap = _gap(first, last)
        if not step or any(coefficient % step for _, coefficient in gap):
            return None
        counts.add(tuple((monomial, coefficient // step) for monomial, coefficient in gap))
    if len(counts) > 1:
        return None
    if abs(steps[0] or 0) == 1:
        length = scale(steps[0] or 0, subtract(pattern.lasts[0], pattern.firsts[0]))
    elif pattern.firsts[0].indices or pattern.lasts[0].indices:
        return None
    else:
        length = atoms.size(reader.graph, counts.pop())
    index = reader.ranges.between("", reader.number(1), shift(length, 1))
    holes = {
        _hole_name(env, number): ADD(first, scale(step or 0, shift(index, -1)))
        for number, (first, step) in enumerate(zip(pattern.firsts, steps, strict=True))
    }
    return Run(pattern.template, index, env.with_indices(holes))


def _hole_name(env: Env, number: int) -> str:
    return f"\\square_{{{len(env.indices) + number}}}"


class _Matcher:
    def __init__(self, reader: Reader, env: Env) -> None:
        self.reader, self.env = reader, env
        self.holes: list[tuple[Syntax, Syntax]] = []

    def match(self, first: Syntax, last: Syntax) -> _Pattern | None:
        self.holes = []
        template = self._common(first, last)
        if template is None:
            return None
        firsts, lasts = (
            [self.reader.value(x[end], self.env) for x in self.holes] for end in (0, 1)
        )
        if any(as_dim(node) is None for node in firsts + lasts):
            return None
        return _Pattern(template, firsts, lasts)

    def like(self, pattern: _Pattern, first: Syntax, last: Syntax) -> _Pattern | None:
        found = self.match(first, last)
        return found if found and found.template.tex == pattern.template.tex else None

    def _is_whole(self, node: Syntax) -> bool:
        if use := use_of(node):
            usage = self.reader.usage
            known = use.key() in usage.sizes or use.key() in usage.free_indices
            return not use.sups and (known or use.key() in self.env.indices)
        fits = node.kind in _ARITHMETIC or node.is_bracket("(")
        return fits and "." not in node.text and all(map(self._is_whole, node.parts))

    def _common(self, a: Syntax, b: Syntax) -> Syntax | None:
        if a.tex == b.tex or (a.kind == b.kind == "dots"):
            return a
        if a.kind == b.kind == "product" and len(a.parts) != len(b.parts):
            a, b = (joined("product", [x for x in y.parts if x.text not in _DOTS]) for y in (a, b))
        paired = (
            a.kind == b.kind and a.kind in ("product", "minus") and len(a.parts) == len(b.parts)
        )
        if self._is_whole(a) and self._is_whole(b) and not paired:
            if as_dim(self.reader.value(a, self.env)) == as_dim(self.reader.value(b, self.env)):
                return a
            self.holes.append((a, b))
            return leaf("hole", _hole_name(self.env, len(self.holes) - 1), a.span)
        if b.kind == "script" and len(b.parts) == 3 and len(a.parts) < 3:
            a = _to_the_first(a)
        elif a.kind == "script" and len(a.parts) == 3 and len(b.parts) < 3:
            b = _to_the_first(b)
        if (a.kind, a.text, len(a.parts)) != (b.kind, b.text, len(b.parts)) or not a.parts:
            return None
        pairs = list(zip(a.parts, b.parts, strict=True))
        if a.kind == "script":
            subs = [subscript_parts(sub) for sub in pairs[1]]
            if len(subs[0]) == len(subs[1]) > 1 and pairs[1][0].tex != pairs[1][1].tex:
                pairs[1] = (joined("list", subs[0], ","), joined("list", subs[1], ","))
        parts = []
        for position, (x, y) in enumerate(pairs):
            marks = a.kind == "script" and position > 1 and x.kind == y.kind == "bracket"
            part = self._common(*((x.parts[0], y.parts[0]) if marks else (x, y)))
            if part is None:
                return None
            parts.append(x.with_parts([part]) if marks else part)
        return a.with_parts(parts)


_DOTS = ("\\cdot", "\\times")


def _to_the_first(node: Syntax) -> Syntax:
    """`x` as `x^1`, to match `x^n`."""
    base, sub = node.parts if node.kind == "script" else (node, None)
    return scripted(base, sub, leaf("number", "1", node.span))
