"""The ways to write a derivative: which part is the function, and which the variables."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.context.names import use_of
from mdx_checks.core.latex.syntax import Syntax, joined, scripted
from mdx_checks.core.operators.matrix import transpose
from mdx_checks.core.resolve.callees import callee_of, order_in, own_arguments, plain_call, too_high
from mdx_checks.core.resolve.resolver import Resolver, Scope
from mdx_checks.core.resolve.tree import Applied, Derivative, Expr, Gradient
from mdx_checks.model.diagnostics import MathError


class Written(NamedTuple):
    """`variables` are as written, the outermost first. No `function` means an operator."""

    function: Syntax | None
    variables: list[Syntax]


def is_differential(resolver: Resolver, node: Syntax, scope: Scope) -> bool:
    use = use_of(node)
    if use is None or use.base not in names.DIFFERENTIALS or use.sub:
        return False
    usage = resolver.usage
    taken = "d" in usage.declared or "d" in usage.sizes or "d" in usage.alone or scope.binds("d")
    return use.base != "d" or not taken


def order_of(sign: Syntax) -> int:
    if len(sign.sups) > 1:
        raise too_high(sign)
    return order_in(sign.sups[0]) if sign.sups else 1


def is_derivative_sign(resolver: Resolver, scope: Scope, node: Syntax) -> bool:
    """`∂`, or a `d` that is not a declared number. In a derivative it may also be a size."""
    if (use := use_of(node)) and use.key() == "d":
        usage = resolver.usage
        return not (scope.binds("d") or ("d" in usage.declared and "d" not in usage.sizes))
    return node.base.text in ("partial", "\\mathrm{d}")


def _is_plain_d(node: Syntax) -> bool:
    return node.base.text == "d" and not node.sub


def derivative_in(resolver: Resolver, fraction: Syntax, scope: Scope) -> Written | None:
    """Read `\\frac{\\partial y}{\\partial x}` and its like."""
    if fraction.kind != "frac":
        return None
    top, bottom = (part.items("product") for part in fraction.parts)

    is_sign: Callable[[Syntax], bool] = partial(is_derivative_sign, resolver, scope)
    if top[0].base.text == bottom[0].text == "d" and len(bottom) > 1 and not is_sign(top[0]):
        # Nobody leaves a number `d` above and below the line, unless to cancel it.
        readings, hint = ("a derivative", "a quotient"), "write a derivative with `\\mathrm{d}`"
        if len(top) == 1 or top[0].sups or not resolver.choose(fraction, *readings, hint, "d"):
            is_sign = _is_plain_d
    if any(item.text == "/" and is_sign(after) for item, after in pairwise(top)):
        return None
    if not (is_sign(top[0]) and is_sign(bottom[0]) and len(bottom) > 1):
        return None
    order, groups = order_of(top[0]), []
    for factor in bottom:
        if is_sign(factor):
            groups.append([factor])
        else:
            groups[-1].append(factor)
    variables = []
    for sign, *factors in groups:
        if not factors:
            raise MathError("syntax", "a variable is missing here", sign.span)
        variable, repeats = joined("product", factors), order_of(sign)
        last = variable.parts[-1] if variable.kind == "script" and len(variable.parts) > 2 else None
        if last and last.kind == "number" and order > len(groups) and repeats == 1:
            variable, repeats = scripted(*variable.parts[:-1]), order_of(scripted(sign, None, last))
        variables += [variable] * repeats
    if len(variables) != order:
        message = f"this derivative is of order {order} above the line, but {len(variables)} below"
        raise MathError("derivative", message, fraction.span)
    return Written(joined("product", top[1:]) if top[1:] else None, variables)


def _function(
    resolver: Resolver, operand: Syntax, variables: Sequence[Syntax], scope: Scope
) -> Expr:
    """A `Call` for `f(x)` or a bare `f`, whose arguments can then be told from the variables."""
    name, *rest = operand.items("product")
    callee = callee_of(resolver, name, scope)
    if (
        callee is None
        or callee.sups
        or len(rest) > 1
        or (rest and not rest[0].is_bracket("(", "["))
    ):
        return resolver.resolve(operand, scope)
    arguments = (
        names.arguments_of(rest[0]) if rest else own_arguments(resolver, callee, *variables[:1])
    )
    return plain_call(resolver, callee, arguments, operand, scope)


def derivative_of(
    resolver: Resolver, operand: Syntax, variables: Sequence[Syntax], place: Syntax, scope: Scope
) -> Expr:
    function = _function(resolver, operand, variables, scope)
    return Derivative(place, function, resolver.each(variables, scope))


def differentiated(resolver: Resolver, sign: Syntax, operand: Syntax, scope: Scope) -> Expr:
    """`\\frac{d}{dx} f`, `∇_x f`, `∇²_x f`, `∂_x f`, or `∇f(x)` by its one argument."""
    place, sub = joined("product", [sign, operand]), sign.sub
    if found := derivative_in(resolver, sign, scope):
        return derivative_of(resolver, operand, found.variables, place, scope)
    turned = names.is_transposed(sign)
    order = order_of(scripted(*sign.parts[:-1]) if turned else sign)
    if sign.base.text == "partial":
        if sub is None:
            message = "this `\\partial` does not say by which variable"
            raise MathError("derivative", message, sign.span)
        return derivative_of(resolver, operand, _written_variables(sub, order), place, scope)
    if sub is None:
        groups: list[Sequence[Syntax]] = [()] * order
    elif sub.kind == "list" and order == 1:
        groups = [sub.parts]
    else:
        groups = [[variable] for variable in _written_variables(sub, order)]
    function = _function(resolver, operand, groups[0], scope)
    gradient = Gradient(place, function, tuple(resolver.each(x, scope) for x in groups), sign)
    return Applied(place, transpose, (gradient,)) if turned else gradient


def _written_variables(sub: Syntax, order: int) -> list[Syntax]:
    several: Sequence[Syntax] = sub.items("list") if sub.kind == "list" else sub.items("product")
    if len(several) == 2 and (order == 2 or several[0].tex == several[1].tex):
        return list(several)
    if sub.kind == "list":
        raise MathError(
            "unsupported", "a gradient by several variables at once is not checked", sub.span
        )
    return [sub] * order
