"""The sets that can follow `\\in`, and the relations that a chain states."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal

from mdx_checks.core.context import names
from mdx_checks.core.context.names import is_dots
from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.resolve.dots import polynomial
from mdx_checks.core.resolve.resolver import Resolver, Scope
from mdx_checks.core.resolve.tree import Expr, Indicator, Number, NumberSet, Related
from mdx_checks.model.diagnostics import MathError

Field = Literal["real", "complex", "integer"]
_FIELDS: dict[str, Field] = {
    "R": "real",
    "C": "complex",
    "N": "integer",
    "Z": "integer",
    "S": "real",
    "H": "complex",
}
# For each decoration of a set, whether it excludes zero.
_POSITIVE = {"+": False, "+ +": True, "> 0": True, "\\ge 0": False, "0": False, "*": True}


_ORIGINS = ("\\{0\\}", "\\{\\mathbf{0}\\}")


def relations_in(
    resolver: Resolver, left: Syntax, sign: Syntax, right: Syntax, scope: Scope
) -> list[Related]:
    """One for each member of a list on either side."""
    if left.kind == "list" or (right.kind == "list" and sign.text != ":"):
        pairs = [(a, b) for a in left.items("list") for b in right.items("list")]
        return [found for a, b in pairs for found in relations_in(resolver, a, sign, b, scope)]
    place = joined("chain", [left, sign, right])
    if sign.text == ":":
        raise MathError("definition", f"`{left.tex}` is not a new name", place.span)
    other = (
        set_in(resolver, right, scope) if sign.text == "\\in" else resolver.resolve(right, scope)
    )
    return [Related(place, resolver.resolve(left, scope), sign.text, other)]


def chained(resolver: Resolver, parts: Sequence[Syntax], scope: Scope) -> tuple[Related, ...]:
    """`parts` are sides, with a sign between each two."""
    links = zip(parts[::2], parts[1::2], parts[2::2], strict=False)
    return tuple(found for link in links for found in relations_in(resolver, *link, scope))


def truth_of(resolver: Resolver, condition: Syntax, scope: Scope) -> Expr:
    """Of a chain, or of a list of chains."""
    relations: list[Related] = []
    for chain in condition.items("list"):
        if chain.kind != "chain":
            raise MathError("syntax", f"`{chain.tex}` is not a condition", chain.span)
        relations += chained(resolver, chain.parts, scope)
    return Indicator(condition, tuple(relations))


def set_in(resolver: Resolver, node: Syntax, scope: Scope) -> NumberSet:
    factors = node.items("product")
    if len(factors) == 3 and factors[1].text == "\\setminus" and factors[2].tex in _ORIGINS:
        return replace(set_in(resolver, factors[0], scope), nonzero=True)
    base, *scripts = node.parts if node.kind == "script" else (node,)
    marks = [script.tex for script in scripts if script.kind == "mark" or script is scripts[0]]
    exponents = [script for script in scripts[1:] if script.kind != "mark"]
    marks = [mark for mark in marks if mark]
    letter = names.letter_of(base.text) if base.kind == "name" else ""
    if len(exponents) > 1 or len(marks) > 1 or any(mark not in _POSITIVE for mark in marks):
        raise _unknown(node)
    sizes = sizes_of(resolver, exponents[0], scope) if exponents else ()
    if base.kind == "bracket" and not marks:
        return replace(_listed(resolver, base, scope), sizes=sizes)
    if letter not in _FIELDS or base.text in ("C", "N", "Z", "H") or (letter in "SH" and not sizes):
        raise _unknown(node)
    space = NumberSet(node, _FIELDS[letter], sizes, hermitian=letter in "SH")
    if marks == ["*"] and letter != "N":
        return replace(space, nonzero=True)
    if marks or letter == "N":
        mark = marks[0] if marks else "+"
        # ℕ and ℤ₊ start at 1. ℝ⁺ is positive, but ℝ₊ holds zero.
        raised = mark == "+" and any(sup.tex == "+" for sup in scripts[1:])
        excluded = _POSITIVE[mark] or raised or (space.numbers == "integer" and mark == "+")
        return replace(space, low=(Number(node, 0), excluded))
    return space


def _unknown(node: Syntax) -> MathError:
    hint = "use ℝ, ℂ, ℕ, ℤ or 𝕊 with a shape, an interval, or a list such as `\\{0, 1\\}`"
    return MathError("unknown-notation", f"`{node.tex}` is not a known set", node.span, hint)


def _listed(resolver: Resolver, bracket: Syntax, scope: Scope) -> NumberSet:
    items = bracket.parts[0].items("list")
    if bracket.is_bracket("\\{") and any(map(is_dots, items)):
        first, last = integer_range(resolver, bracket.parts[0], scope)
        return NumberSet(bracket, "integer", (), (first, False), (last, False) if last else None)
    if bracket.is_bracket("\\{"):
        return NumberSet(bracket, options=resolver.each(items, scope))
    if bracket.is_bracket("[") and len(items) == 1:
        last = resolver.resolve(items[0], scope)
        return NumberSet(bracket, "integer", (), (Number(bracket, 1), False), (last, False))
    if not bracket.is_bracket("(", "[") or len(items) != 2:
        raise _unknown(bracket)
    low, high = (
        (resolver.resolve(item, scope), end in "()") if item else None
        for item, end in zip(names.finite_ends(items), bracket.text.split(), strict=True)
    )
    return NumberSet(bracket, low=low, high=high)


def integer_range(resolver: Resolver, listed: Syntax, scope: Scope) -> tuple[Expr, Expr | None]:
    """The ends of `1, 2, \\dots, n`."""
    items = listed.items("list")
    if names.counts_down(items[0], items[-1]):
        items = items[::-1]
    gap = next((position for position, item in enumerate(items) if is_dots(item)), 0)
    steps = [
        dims.minus(*(polynomial(resolver.usage, x, scope) or dims.ZERO for x in (b, a)))
        for a, b in (*pairwise(items[:gap]), *pairwise(items[gap + 1 :]))
    ]
    if not gap or any(step != ONE for step in steps):
        raise MathError("dots", "a range must count up in ones", listed.span)
    last = resolver.resolve(items[-1], scope) if gap + 1 < len(items) else None
    return resolver.resolve(items[0], scope), last


def sizes_of(resolver: Resolver, node: Syntax, scope: Scope) -> tuple[Expr, ...]:
    """`n`, `m \\times n`, `m \\times n + 1` or `m, n`."""
    pieces: list[list[Syntax]] = [[]]
    for number, item in enumerate(node.items("list")):
        pieces += [[]] * bool(number)
        for term in item.items("sum"):
            factors: list[Syntax] = []
            for factor in term.items("product"):
                if factor.kind == "times" and factor.text in ("\\times", "*"):
                    pieces[-1] = [*pieces[-1], joined("product", factors)]
                    pieces, factors = [*pieces, []], []
                else:
                    factors.append(factor)
            pieces[-1] = [*pieces[-1], joined("product", factors)]
    if len(pieces) > 2:
        raise MathError("unsupported", "arrays with more than two axes are not checked", node.span)
    return resolver.each([joined("sum", piece) for piece in pieces], scope)
