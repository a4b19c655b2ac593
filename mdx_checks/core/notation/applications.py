"""A bracket after something that is no function's name: an argument, or a factor."""

from collections.abc import Sequence
from itertools import pairwise

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.context.names import Use
from mdx_checks.core.context.subscripts import free_letters
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, leaf, scripted
from mdx_checks.core.resolve.callees import (
    Callee,
    call_of,
    callee_of,
    inverse_or_power,
    names_bound_by,
    own_arguments,
    with_scripts_of,
)
from mdx_checks.core.resolve.derivatives import derivative_in, derivative_of
from mdx_checks.core.resolve.products import product_of, stands_alone
from mdx_checks.core.resolve.reach import bracket_after
from mdx_checks.core.resolve.resolver import Habit, Resolver, Scope, doubted
from mdx_checks.core.resolve.tree import At, Expr, Guess

_ARGUMENT = "\\xi"
# A bracket after one of these, undeclared, may hold what a derivative acts on.
_DERIVATIVE_LETTERS = frozenset("DHJL")


def _applied_in(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    """A head and its arguments become one factor, so that an operator before them covers both."""
    factors = node.parts
    for position, (head, following) in enumerate(pairwise(factors)):
        rule, bracket = _RULES.get(head.base.kind), following.base
        if not (
            rule and bracket.is_bracket("(") and (value := rule(resolver, head, bracket, scope))
        ):
            continue
        if len(factors) == 2:
            return with_scripts_of(resolver, head, following, value, scope)
        whole = bracketed(joined("product", [head, following]))
        return resolver.resolve(
            node.with_parts([*factors[:position], whole, *factors[position + 2 :]]), scope
        )
    return None


def _is_function(resolver: Resolver, node: Syntax, scope: Scope) -> bool:
    return node.kind != "product" and callee_of(resolver, node, scope) is not None


def _pointwise(resolver: Resolver, node: Syntax, arguments: Syntax, scope: Scope) -> Syntax:
    """`fg + f \\circ g` with its arguments written in: `f(ξ) g(ξ) + f(g(ξ))`."""
    if _is_function(resolver, node, scope):
        return bracketed(joined("product", [node, arguments]))
    factors = node.items("product")
    if (circle := next((n for n, x in enumerate(factors) if x.text == "\\circ"), None)) is not None:
        inner = _pointwise(resolver, joined("product", factors[circle + 1 :]), arguments, scope)
        return _pointwise(resolver, joined("product", factors[:circle]), bracketed(inner), scope)
    if node.kind == "product":
        called = [
            [x, arguments]
            if _is_function(resolver, x, scope)
            else [_pointwise(resolver, x, arguments, scope)]
            for x in factors
        ]
        return node.with_parts([part for parts in called for part in parts])
    values = node.parts[:1] if node.kind == "script" else node.parts
    if not values or node.base.kind in ("name", "function"):
        return node
    return node.with_parts(
        [*(_pointwise(resolver, x, arguments, scope) for x in values), *node.parts[len(values) :]]
    )


def _of_functions(resolver: Resolver, head: Syntax, bracket: Syntax, scope: Scope) -> Expr | None:
    """`(fg)'(x)`, `(f \\circ g)(x)`, `(\\nabla L)(w)`"""
    inner = head.base.parts[0]
    functions = [x for x in inner.walk() if x.kind == "name" and x.text in resolver.usage.functions]
    called = {
        a.base
        for a, b in inner.side_by_side()
        if names.is_round(b) and b.base.parts[0].kind != "sum"
    }
    if (
        not functions
        or called.intersection(functions)
        or not head.base.is_bracket("(", "[")
        or head.sub
    ):
        return None
    if any(scope.binds(x.text) for x in functions) or _mentions_function(resolver, bracket):
        return None
    if inner.kind == "frac" and (found := derivative_in(resolver, inner, scope)) and not head.sups:
        return _of_derivative(resolver, inner, bracket, scope) if found.function else None
    if not head.sups or (head.sups[0].tex != "'" and not head.sups[0].is_bracket("(")):
        if any(sup.kind != "number" for sup in head.sups):
            raise inverse_or_power(head)
        return resolver.resolve(
            scripted(bracketed(_pointwise(resolver, inner, bracket, scope)), None, *head.sups),
            scope,
        )
    argument = leaf("name", _ARGUMENT, head.span)
    content = _pointwise(resolver, inner, bracketed(argument), scope)
    link = Link(leaf("sign", ":=", head.span), head, content, 0)
    function = Declaration("function", Use(head.base.tex, None, ()), content, link, (argument,))
    return call_of(
        resolver, Callee(function, None, head.sups), names.arguments_of(bracket), head, scope
    )


def _mentions_function(resolver: Resolver, bracket: Syntax) -> bool:
    """In `(f + g)(f - g)` and `σ'(1 - σ)`, the bracket is a factor."""
    return any(stands_alone(name, bracket) for name in resolver.usage.functions)


def _of_derivative(resolver: Resolver, head: Syntax, bracket: Syntax, scope: Scope) -> Expr | None:
    """`\\frac{df}{dx}(0)`"""
    found = derivative_in(resolver, head, scope)
    if not (found and found.function) or _mentions_function(resolver, bracket):
        return None
    arguments = names.arguments_of(bracket)
    if callee := callee_of(resolver, found.function, scope):
        own = own_arguments(resolver, callee, found.variables[0])
        variables = (
            own
            if callee.declaration.kind == "function" or len(arguments) > 1
            else found.variables[:1]
        )
        if callee.declaration.kind == "signature":
            if len(arguments) > 1 or found.variables[0].parts:
                called = joined("product", [found.function, bracket])
                return derivative_of(resolver, called, found.variables, head, scope)
            called = joined("product", [found.function, bracketed(variables[0])])
            head = head.replacing(found.function, called)
        return (
            _at(resolver, head, variables, arguments, scope)
            if len(variables) == len(arguments)
            else None
        )
    rests_on = _variables_of(resolver.usage, found.function) | {x.tex for x in found.variables}
    return _of_value(resolver, head, bracket, rests_on, found.variables[:1], scope)


def _of_defined(resolver: Resolver, head: Syntax, bracket: Syntax, scope: Scope) -> Expr | None:
    """`L(w)` or `y(0)`, where the name was defined without arguments."""
    use = names.use_of(head)
    declaration = use and resolver.usage.declared.get(use.key())
    if not (use and declaration) or declaration.kind != "value" or scope.binds(use.key()):
        return None
    if declaration.indices or any(sup.tex != "'" for sup in use.sups):
        return None
    own, arguments = _variables_of(resolver.usage, head), names.arguments_of(bracket)
    is_matrix = resolver.kind_of(resolver.resolve(names.without_sups(head), scope)) == "matrix"
    # A matrix acts on what follows it, unless that is a number that it varies with.
    if is_matrix and resolver.kind_of(resolver.resolve(arguments[0], scope)) != "scalar":
        return None
    alike = [
        x for x in sorted(own) if names.letter_of(x) == names.letter_of(arguments[0].base.text)
    ]
    chosen = alike or (
        sorted(own) if len(own) == 1 else [x for x in ("x", "t", "w", "\\theta") if x in own]
    )
    return _of_value(
        resolver, head, bracket, own, [leaf("name", x, head.span) for x in chosen[:1]], scope
    )


def _variables_of(usage: Usage, node: Syntax) -> set[str]:
    """The undefined names that an expression rests on."""
    found, pending, seen = set(), free_letters(node), set()
    while pending:
        name = pending.pop()
        declaration = usage.declared.get(name)
        is_sign = name in usage.constants or (declaration is None and name in ("T", "d"))
        if name in seen or name in usage.sizes or is_sign:
            continue
        seen.add(name)
        if declaration and declaration.kind == "value" and declaration.content:
            pending += free_letters(declaration.content)
        elif not (declaration and declaration.is_function):
            found.add(name)
        elif name in usage.alone:
            # In `h := f + g`, each function stands for its value at its own parameters.
            found.update(x.tex for x in declaration.parameters)
    return found


def _of_value(
    resolver: Resolver,
    head: Syntax,
    bracket: Syntax,
    own: set[str],
    variables: Sequence[Syntax],
    scope: Scope,
) -> Expr | None:
    arguments = names.arguments_of(bracket)
    if all(x.tex in own for x in arguments):
        return resolver.resolve(head, scope)
    if len(arguments) > 1 or not variables or arguments[0].kind == "sum":
        return None
    place = joined("product", [head, bracket])
    readings = "a product", f"the value at `{variables[0].tex} = {arguments[0].tex}`"
    hint = "write `\\cdot` for a product, or define a function with its arguments"
    if not resolver.guess(Guess(("at", head.tex), place, readings, hint, lenient=True)):
        return None
    return _at(resolver, head, variables, arguments, scope)


def _at(
    resolver: Resolver,
    head: Syntax,
    variables: Sequence[Syntax],
    arguments: Sequence[Syntax],
    scope: Scope,
) -> Expr:
    # In `∂f/∂x (x, 2x)`, the first `x` is bound too, or the second would vary with it.
    pairs = list(zip(variables, arguments, strict=True))
    moved = pairs if any(x.tex != at.tex for x, at in pairs) else []
    inner = scope.with_parameters([name for x, _ in moved for name in names_bound_by(x)])
    points = tuple((resolver.resolve(x, scope), resolver.resolve(at, scope)) for x, at in moved)
    return At(head, resolver.resolve(head, inner), points)


_RULES = {"bracket": _of_functions, "frac": _of_derivative, "name": _of_defined}


def _composition(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    """`f \\circ g(x)`, or `f \\circ g` at the variable of `g`."""
    factors = node.parts
    for at in range(len(factors) - 2, 0, -1):
        if factors[at].text == "\\circ" and all(
            _is_function(resolver, factors[at + n], scope) for n in (-1, 1)
        ):
            end = at + 2 + (bracket_after(factors, at + 1) is not None)
            call = list(factors[at + 1 : end])
            if len(call) == 1 and (callee := callee_of(resolver, call[0], scope)):
                call.append(bracketed(joined("list", own_arguments(resolver, callee), ",")))
            inner = bracketed(joined("product", call))
            return resolver.resolve(node.with_parts([*factors[:at], inner, *factors[end:]]), scope)
    return None


def _operator_on_function(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    usage = resolver.usage
    for letter, following in pairwise(node.parts if usage.functions else ()):
        if (
            names.plain(letter.text) in _DERIVATIVE_LETTERS
            and letter.text not in usage.by_base
            and letter.text not in usage.sizes
            and _is_function(resolver, following, scope)
        ):
            message = (
                f"`{letter.text}` is not declared, and may be a derivative of `{following.tex}`"
            )
            hint = "write a derivative with `\\nabla` or `\\partial`, or declare the letter"
            return doubted(product_of(resolver, node, scope), letter, message, hint)
    return None


APPLICATIONS = (
    Habit("syntax", "product", _applied_in, r"f(x) := x^3, \frac{df}{dx}(2) = (ff)'(1) + 6"),
    Habit("syntax", "product", _composition, r"f(x) := x^2, g(x) := 2x, f \circ g(3) = 36"),
    Habit("syntax", "product", _operator_on_function, r"f(x) := x^2, H f(2) = 4H"),
)
