"""What `\\dots` leaves out: the pattern that the terms on either side of it share."""

from collections.abc import Sequence
from typing import NamedTuple

from mdx_checks.core.context.names import is_dots, subscript_parts, use_of
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, Dim
from mdx_checks.core.latex.syntax import Syntax, joined, leaf, scripted
from mdx_checks.core.operators.indexing import MOST_MONOMIALS
from mdx_checks.core.resolve.resolver import Resolver, Scope
from mdx_checks.core.resolve.tree import Expr, Hole, Progression
from mdx_checks.model.diagnostics import MathError

_PRODUCT_SIGNS = ("\\cdot", "\\times")


class _Pattern(NamedTuple):
    """For each hole of the template, what fills it at the first end and at the last."""

    template: Syntax
    firsts: list[Syntax]
    lasts: list[Syntax]


def polynomial(usage: Usage, node: Syntax, scope: Scope) -> Dim | None:
    """The value of a whole number that is made of sizes and indices, with `+`, `-` and products."""
    if use := use_of(node):
        key = use.key()
        known = key in usage.sizes or key in usage.free_indices or key in scope.indices
        return dims.letter(key) if known and not use.sups else None
    if node.kind == "hole":
        return dict(scope.holes).get(node.text)
    if node.kind == "number":
        return None if "." in node.text else dims.whole(int(node.text))
    if node.kind not in ("sum", "minus", "product") and not node.is_bracket("("):
        return None
    total = ONE if node.kind == "product" else dims.ZERO
    for part in node.parts:
        if part.text in (*_PRODUCT_SIGNS, "*"):
            continue
        value = polynomial(usage, part, scope)
        if value is None or len(total) > MOST_MONOMIALS:
            return None
        total = dims.times(total, value) if node.kind == "product" else dims.plus(total, value)
    return dims.minus(dims.ZERO, total) if node.kind == "minus" else total


def each_item(resolver: Resolver, items: Sequence[Syntax], scope: Scope) -> tuple[Expr, ...]:
    found = expand(resolver, items, scope)
    return tuple([x if isinstance(x, Progression) else resolver.resolve(x, scope) for x in found])


def expand(resolver: Resolver, items: Sequence[Syntax], scope: Scope) -> list[Syntax | Progression]:
    """Replace the dots, and the neighbours that follow their pattern, by a progression."""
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
    matcher = _Matcher(resolver.usage, scope)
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
        steps = matcher.differences(ends[0], ends[1] or [])
    else:
        steps = [
            matcher.direction(a, b) for a, b in zip(pattern.firsts, pattern.lasts, strict=True)
        ]
    firsts, lasts = pattern.firsts, pattern.lasts
    while before and (found := matcher.like(pattern, before[-1], last)):
        if matcher.differences(found.firsts, firsts) != steps:
            raise _no_pattern(items[gap])
        firsts = found.firsts
        before.pop()
    while after and (found := matcher.like(pattern, first, after[0])):
        if matcher.differences(lasts, found.lasts) != steps:
            break
        lasts = found.lasts
        after.pop(0)
    run = _progression(resolver, matcher, _Pattern(pattern.template, firsts, lasts), steps)
    if run is None:
        raise _no_pattern(items[gap])
    return [*before, run, *expand(resolver, after, scope)]


def _no_pattern(dots: Syntax) -> MathError:
    message = "the terms round these dots do not count up or down in one even pattern"
    return MathError("dots", message, dots.span, "check their indices, or write a `\\sum`")


def _progression(
    resolver: Resolver, matcher: "_Matcher", pattern: _Pattern, steps: list[int | None]
) -> Progression | None:
    scope, counts = matcher.scope, set()
    holes: list[Hole] = []
    for first, last, step in zip(pattern.firsts, pattern.lasts, steps, strict=True):
        gap = matcher.gap(first, last)
        if not step or any(coefficient % step for _, coefficient in gap):
            return None
        counts.add(tuple((monomial, coefficient // step) for monomial, coefficient in gap))
        ends = resolver.resolve(first, scope), resolver.resolve(last, scope)
        holes.append(Hole(_hole_name(scope, len(holes)), *ends, step))
    count = counts.pop()
    in_ones = abs(holes[0].step) == 1
    if counts or not (in_ones or resolver.usage.sizes.issuperset(dims.letters(count))):
        return None
    counter = dims.letter(holes[0].name)
    values = [
        (
            x.name,
            dims.plus(matcher.value(x.first.place) or (), dims.times(dims.whole(x.step), counter)),
        )
        for x in holes
    ]
    inner = scope.with_indices(dict(values))._replace(holes=(*scope.holes, *values))
    template = resolver.resolve(pattern.template, inner)
    return Progression(pattern.template, template, tuple(holes), None if in_ones else count)


def _hole_name(scope: Scope, number: int) -> str:
    return f"\\square_{{{len(scope.indices) + number}}}"


class _Matcher:
    def __init__(self, usage: Usage, scope: Scope) -> None:
        self.usage, self.scope = usage, scope
        self.holes: list[tuple[Syntax, Syntax]] = []

    def value(self, node: Syntax) -> Dim | None:
        return polynomial(self.usage, node, self.scope)

    def gap(self, first: Syntax, last: Syntax) -> Dim:
        return dims.minus(self.value(last) or dims.ZERO, self.value(first) or dims.ZERO)

    def differences(self, earlier: list[Syntax], later: list[Syntax]) -> list[int | None]:
        return [dims.as_whole(self.gap(a, b)) for a, b in zip(earlier, later, strict=True)]

    def direction(self, first: Syntax, last: Syntax) -> int | None:
        gap = self.gap(first, last)
        leading = [c for monomial, c in gap if monomial] or [c for _, c in gap]
        return 1 if any(c > 0 for c in leading) else -1

    def match(self, first: Syntax, last: Syntax) -> _Pattern | None:
        self.holes = []
        template = self._common(first, last)
        firsts, lasts = ([pair[end] for pair in self.holes] for end in (0, 1))
        return _Pattern(template, firsts, lasts) if template else None

    def like(self, pattern: _Pattern, first: Syntax, last: Syntax) -> _Pattern | None:
        found = self.match(first, last)
        return found if found and found.template.tex == pattern.template.tex else None

    def _common(self, a: Syntax, b: Syntax) -> Syntax | None:
        if a.tex == b.tex or (a.kind == b.kind == "dots"):
            return a
        if a.kind == b.kind == "product" and len(a.parts) != len(b.parts):
            a, b = (
                joined("product", [x for x in y.parts if x.text not in _PRODUCT_SIGNS])
                for y in (a, b)
            )
        paired = (
            a.kind == b.kind and a.kind in ("product", "minus") and len(a.parts) == len(b.parts)
        )
        if not paired and None not in (values := (self.value(a), self.value(b))):
            if values[0] == values[1]:
                return a
            self.holes.append((a, b))
            return leaf("hole", _hole_name(self.scope, len(self.holes) - 1), a.span)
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


def _to_the_first(node: Syntax) -> Syntax:
    """`x` as `x^1`, to match `x^n`."""
    base, sub = node.parts if node.kind == "script" else (node, None)
    return scripted(base, sub, leaf("number", "1", node.span))
