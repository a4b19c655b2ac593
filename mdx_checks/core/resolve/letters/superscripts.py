"""What the scripts of a value are: an entry, a mark such as a transpose, or an exponent."""

from collections.abc import Sequence
from typing import NamedTuple

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import SCALAR
from mdx_checks.core.graph.node import Node, symbols_in
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.syntax import Syntax, scripted
from mdx_checks.core.operators.elementwise import power
from mdx_checks.core.resolve.letters.entries import Parts, picked
from mdx_checks.core.resolve.resolver import ArrayKind, Resolver, Scope
from mdx_checks.core.resolve.tree import Applied, Expr, Marked, Negated, Power, Size
from mdx_checks.model.diagnostics import MathError

_MARKS = {"'": "'", "+": "+", "*": "*", "\\dagger": "†", "\\circ": "°"}


class Found(NamedTuple):
    """A value, and the scripts still to be applied to it: entry indices, then superscripts."""

    value: Expr
    entry: Parts = ()
    sups: Parts = ()
    # If it is known already.
    kind: ArrayKind | None = None


def finish(resolver: Resolver, found: Found, place: Syntax, scope: Scope) -> Expr:
    """Pick the entry and apply the superscripts. `A^T_{ij}` is an entry of `A^T`."""
    if not found.entry:
        return with_superscripts(resolver, found.value, found.sups, place, scope)

    def rule() -> Expr:
        value, sups, kind = (
            found.value,
            list(found.sups),
            found.kind or resolver.kind_of(found.value),
        )
        is_slice = any(part.tex == ":" for index in found.entry for part in index.walk())
        while sups and kind == "matrix" and not is_slice and _comes_first(resolver, sups[0], place):
            value = raised(resolver, value, sups.pop(0), place.base, scope)
        value = picked(resolver, value, kind, found.entry, place, scope)
        return with_superscripts(resolver, value, sups, place, scope)

    return resolver.apart(place, rule)


def _comes_first(resolver: Resolver, sup: Syntax, place: Syntax) -> bool:
    if sup.tex == "-1" and place.base.kind == "name":
        readings = "an entry of the inverse", "the reciprocal of an entry"
        return not resolver.choose(place, *readings, "write `(A^{-1})_{ij}` or `1/A_{ij}`")
    return sup.kind == "mark" or is_transpose_sign(sup) or sup.tex == "-1"


def with_superscripts(
    resolver: Resolver, value: Expr, sups: Sequence[Syntax], place: Syntax, scope: Scope
) -> Expr:
    """`sups` are the last superscripts of `place`."""
    for position, sup in enumerate(sups):
        kept = len(place.parts) - len(sups) + position
        operand = scripted(*place.parts[:kept]) if place.kind == "script" and kept > 1 else place
        value = raised(resolver, value, sup, operand, scope, place)
    return value


def raised(
    resolver: Resolver,
    base: Expr,
    sup: Syntax,
    operand: Syntax,
    scope: Scope,
    place: Syntax | None = None,
) -> Expr:
    text, place = sup.tex, place or scripted(operand, None, sup)
    if text in _MARKS:
        return Marked(place, base, operand, _MARKS[text])
    if text in ("T", "H", "t", "-T", "-H"):
        return resolver.apart(place, lambda: _lettered(resolver, base, sup, operand, place, scope))
    if is_transpose_sign(sup):
        return Marked(place, base, operand, "H" if "H" in text else "T")
    if sup.kind == "mark":
        message = f"the superscript `{text}` has no known meaning"
        raise MathError("unknown-notation", message, sup.span)
    factors = sup.items("product")
    if len(factors) == 2 and factors[0].text in ("\\odot", "\\circ"):
        return Applied(place, power, (base, resolver.resolve(factors[1], scope)))
    return Power(place, base, operand, resolver.resolve(sup, scope))


def _lettered(
    resolver: Resolver, base: Expr, sup: Syntax, operand: Syntax, place: Syntax, scope: Scope
) -> Expr:
    """A plain `T`, `H` or `t` is a mark, unless it is a number here."""
    usage, text = resolver.usage, sup.tex
    name = sup.unsigned.tex
    is_free = (
        name != "t"
        and name not in usage.sizes
        and not (usage.is_declared(name) or scope.binds(name))
    )
    if is_free and resolver.probe(base, is_of_scalars):
        # In `γ^T`, T is as likely a horizon as a transpose.
        hint = f"add `given: ${name} \\in \\mathbb{{N}}$`, or write a transpose as `^\\top`"
        if resolver.choose(scripted(operand, None, sup), "a transpose", "a power", hint, name):
            horizon = Size(sup, dims.letter(name))
            return Applied(
                place, power, (base, Negated(sup, horizon) if sup.kind == "minus" else horizon)
            )
    if _is_exponent(resolver, base, sup.unsigned, operand, scope):
        return Power(place, base, operand, resolver.resolve(sup, scope))
    return Marked(place, base, operand, text.upper())


def _is_exponent(
    resolver: Resolver, base: Expr, sup: Syntax, operand: Syntax, scope: Scope
) -> bool:
    usage, name = resolver.usage, sup.tex
    is_number = name in usage.sizes or name in usage.free_indices or scope.binds(name)
    if not is_number and (usage.is_declared(name) or name in usage.alone):
        is_number = resolver.kind_of(resolver.resolve(sup, scope)) == "scalar"
    if not is_number:
        return name == "t" and resolver.probe(base, is_of_scalars)
    if resolver.probe(base, is_of_scalars):
        return True
    if not resolver.probe(base, lambda x: x.is_square and (name == "t" or x.is_matrix)):
        return False
    whole, hint = scripted(operand, None, sup), "write a transpose as `^\\top`"
    return name == "t" or resolver.choose(whole, "a transpose", "a power", hint, name)


def is_of_scalars(node: Node) -> bool:
    """A scalar with no vector or matrix in it, as against `x^T y`."""
    shape = node.graph.sizes.shape
    return node.is_scalar and all(shape(x.param.member) == SCALAR for x in symbols_in(node))
