"""Indices, and the entries, rows and columns that they pick."""

from mdx_checks.core.context import names
from mdx_checks.core.context.names import letters_in, split_subscript, subscript_parts
from mdx_checks.core.context.subscripts import MOST_INDICES
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.resolve.resolver import ArrayKind, Resolver, Scope
from mdx_checks.core.resolve.tree import Expr, Index, Pick
from mdx_checks.model.diagnostics import MathError

Parts = tuple[Syntax, ...]


def index_of(resolver: Resolver, part: Syntax, scope: Scope) -> Index:
    """A letter that nothing binds or declares is a free index: the formula is for all of them."""
    usage = resolver.usage
    free = tuple(
        letter
        for letter in letters_in(part)
        if not (scope.binds(letter) or letter in usage.sizes or letter in usage.by_base)
    )
    return Index(part, resolver.resolve(part, scope.with_indices(free) if free else scope), free)


def is_index_like(part: Syntax) -> bool:
    return (
        not any(
            (node.kind == "name" and names.is_word(node.text))
            or (node.kind == "function" and len(node.text) > 2)
            or (node.kind == "mark" and node.text != ":")
            for node in part.walk()
        )
        and len(subscript_parts(part)) <= MOST_INDICES
    )


def _entry_indices(kind: ArrayKind, entry: Parts) -> Parts | None:
    if kind == "scalar":
        return None
    if len(entry) != 1:
        return entry if len(entry) == 2 else None
    split = split_subscript(entry[0], 2 if kind == "matrix" else 1)
    if split and not split[1]:
        return split[0]
    return subscript_parts(entry[0]) if len(subscript_parts(entry[0])) == 2 else None


def can_pick(kind: ArrayKind, entry: Parts, from_zero: bool) -> bool:
    indices = _entry_indices(kind, entry)
    if indices and len(indices) == 2 and kind != "matrix":
        return indices[kind == "column"].tex == "1"
    return bool(indices) and (from_zero or entry[0].tex != "0")


def picked(
    resolver: Resolver, whole: Expr, kind: ArrayKind, entry: Parts, place: Syntax, scope: Scope
) -> Pick:
    """An entry, a row `A_{i,:}`, a column `A_{:,j}`, or the minor's matrix `A_{-i,-j}`."""
    indices = _entry_indices(kind, entry)
    if indices is None:
        what = (
            "a scalar has no entries" if kind == "scalar" else "these indices do not fit the shape"
        )
        hint = "write a row as `A_{i,:}`, a column as `A_{:,j}`"
        raise MathError("index", what, entry[0].span, hint)
    minor = len(indices) == 2 and all(part.kind == "minus" for part in indices)
    at = [
        None if part.tex == ":" else index_of(resolver, part.unsigned if minor else part, scope)
        for part in indices
    ]
    if len(at) == 1:
        at.insert(int(kind == "column"), None)
    return Pick(place, whole, at[0], at[1], minor, int(not counts_from_zero(resolver.usage, place)))


def counts_from_zero(usage: Usage, place: Syntax) -> bool:
    return place.base.text in usage.survey.letters["from zero"]
