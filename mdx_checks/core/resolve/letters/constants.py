"""The names that mean something unless they are declared: `I`, `0`, `δ`, `e`, `π`, `i`."""

from mdx_checks.core.context import names
from mdx_checks.core.context.names import Use, letters_in, subscript_parts
from mdx_checks.core.context.subscripts import index_letters
from mdx_checks.core.latex.syntax import Syntax, joined, leaf
from mdx_checks.core.resolve.letters.entries import index_of, is_index_like
from mdx_checks.core.resolve.letters.superscripts import Found
from mdx_checks.core.resolve.resolver import Resolver, Scope
from mdx_checks.core.resolve.sets import sizes_of
from mdx_checks.core.resolve.tree import Delta, Expr, Filled, Guess, Noted, Number
from mdx_checks.model.diagnostics import MathError


def built_in(resolver: Resolver, use: Use, place: Syntax, scope: Scope) -> Found | None:
    usage, base, sub = resolver.usage, use.base, use.sub
    if base == "I" and _is_quantity(resolver, place):
        return None
    if base in names.IDENTITIES and sub and len(index_letters(subscript_parts(sub))) == 2:
        base = "\\delta" if usage.sizes.isdisjoint(letters_in(sub)) else base
    if base in names.IDENTITIES or base in names.ONES or base == names.ZERO:
        return _filled(resolver, use, place, scope)
    if base == "\\delta" and sub:
        parts = subscript_parts(sub)
        upper = use.sups[0].text if len(parts) == len(use.sups) == 1 else ""
        raised = scope.binds(upper) or upper in usage.free_indices
        if (len(parts) == 2 or raised) and is_index_like(sub):
            a, b = (index_of(resolver, part, scope) for part in (*parts, *use.sups)[:2])
            return Found(Delta(place, (a, b)), (), () if raised else use.sups)
    if sub is None and base in usage.free_indices:
        return Found(index_of(resolver, leaf("name", base, place.span), scope), (), use.sups)
    if sub is None and (constant := _constant(resolver, use, place)):
        return Found(constant, (), use.sups)
    return None


def _is_quantity(resolver: Resolver, place: Syntax) -> bool:
    kinds = resolver.usage.kinds
    if not kinds.quantity or "I" in kinds.scalars:
        return "I" in kinds.scalars
    hint = "add `given: $I \\in \\mathbb{R}$`, or give a matrix its shape"
    return not resolver.guess(
        Guess("I", place.base, ("a number", "the identity"), hint, lenient=True)
    )


def _filled(resolver: Resolver, use: Use, place: Syntax, scope: Scope) -> Found:
    """A subscript gives its sizes, unless it picks an entry."""
    sub, entry = use.sub, None if use.base in names.IDENTITIES else int(use.base != names.ZERO)
    if sub is None:
        return Found(Filled(place, entry, ()), (), use.sups)
    if any(x in scope.indices or x in resolver.usage.free_indices for x in letters_in(sub)):
        return Found(Filled(place, entry, ()), (sub,), use.sups)
    pair = [part.tex for part in subscript_parts(sub)] if sub.kind == "product" else []
    if len(pair) == 2 and not pair[0].isdigit() and (entry == 0 or pair[0] == pair[1]):
        # 0_{mn} and I_{nn} give both sizes.
        sub = joined("list", subscript_parts(sub), ",")
    return Found(Filled(place, entry, sizes_of(resolver, sub, scope)), (), use.sups)


def _constant(resolver: Resolver, use: Use, place: Syntax) -> Expr | None:
    usage = resolver.usage
    if (
        use.base == "e"
        and usage.vectors.get(use.base) == "certain"
        and not (use.sups and not names.is_transposed(place))
    ):
        message = "an undeclared `e` is Euler's number, but here it is used as a vector"
        raise MathError("ambiguous", message, place.span, "add `given: $e \\in \\mathbb{R}^n$`")
    name = use.base
    if name not in ("i", "j"):
        return Number(place, names.CONSTANTS[name]) if name in names.CONSTANTS else None
    among_complex = usage.is_complex or usage.complex_names.bar_conjugates
    # A block has one unit, and `i` has the first claim to it.
    is_free = name == "i" or "i" not in usage.alone - usage.summed - usage.free_indices
    is_unit = is_free and (among_complex or name in usage.survey.letters["in phase"])
    hint = f"write `\\mathrm{{{name}}}` for the unit, or add `given: ${name} \\in \\mathbb{{R}}$`"
    if is_unit or not resolver.choose(place.base, "the imaginary unit", "a real number", hint):
        return Noted(place, Number(place, "i"), f"{name} = \\sqrt{{-1}}")
    return None
