"""Juxtaposition: each factor of a product, with what it covers or is applied to."""

from collections.abc import Mapping
from itertools import groupby

from mdx_checks.core.context import names
from mdx_checks.core.latex.syntax import Syntax, joined, leaf, scripted
from mdx_checks.core.resolve.callees import (
    arguments_for,
    call_of,
    callee_of,
    may_be_call,
    maybe_called,
    own_arguments,
    running_argument,
    takes_matrix,
    undeclared_call,
    with_scripts_of,
)
from mdx_checks.core.resolve.derivatives import differentiated, order_of
from mdx_checks.core.resolve.dots import expand
from mdx_checks.core.resolve.functions import function_of
from mdx_checks.core.resolve.letters.superscripts import Found, finish
from mdx_checks.core.resolve.reach import ARGUMENT_BRACKETS, Factors, bracket_after
from mdx_checks.core.resolve.resolver import Resolver, Scope
from mdx_checks.core.resolve.tree import Differential, Expr, Group, Product, Progression
from mdx_checks.model.diagnostics import MathError


def product_of(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    factors = Factors(resolver, node.items("product"), scope)
    items = factors.items
    if any(item.kind == "dots" for item in items[1:]) and not factors.opens_operator(0):
        return _with_dots(factors, node)
    return _product(factors, node, {})


def _product(factors: Factors, node: Syntax, progressions: Mapping[Syntax, Expr]) -> Expr:
    groups: list[list[Expr]] = [[]]
    signs: list[Syntax] = []
    position = 0
    while position < len(factors.items):
        item, end = factors.items[position], position + 1
        if item in progressions:
            groups[-1].append(progressions[item])
        elif item.kind != "times":
            value, end = _factor(factors, position)
            place = factors.between(position, end)
            groups[-1].append(value if value.place is place else Group(place, value))
        elif groups[-1]:
            groups.append([])
            signs.append(item)
        else:
            raise MathError("syntax", f"`{item.text}` was not expected here", item.span)
        position = end
    if not groups[-1]:
        message = f"something is missing after `{signs[-1].text}`"
        raise MathError("syntax", message, signs[-1].span)
    return Product(node, tuple(map(tuple, groups)), tuple(signs))


def _with_dots(whole: Factors, node: Syntax) -> Expr:
    groups = [
        list(group)
        for is_sign, group in groupby(whole.items, lambda x: x.text in ("\\cdot", "\\times"))
        if not is_sign
    ]
    items = [item for group in groups for item in group]
    if any(len(group) == 1 and group[0].kind == "dots" for group in groups):
        # The written signs show where each factor begins.
        items = [joined("product", group) for group in groups]
    if len(items) == 1 or any(item.kind == "times" for item in items):
        raise MathError("dots", "these dots stand in no sum, product or list", items[0].span)
    progressions: dict[Syntax, Expr] = {}
    parts = []
    for item in expand(whole.resolver, items, whole.scope):
        if isinstance(item, Progression):
            parts.append(leaf("hole", "\\square", item.place.span))
            progressions[parts[-1]] = item
        else:
            parts.append(item)
    return _product(Factors(whole.resolver, parts, whole.scope), node, progressions)


def _factor(factors: Factors, position: int) -> tuple[Expr, int]:
    """One factor, and where the next one starts."""
    resolver, scope, item = factors.resolver, factors.scope, factors.items[position]
    if found := factors.form_at(position):
        form, end = found
        return form.resolve(resolver, factors.items[position:end], scope), end
    if factors.opens_operator(position):
        if position + 1 == len(factors.items) or factors.items[position + 1].kind == "times":
            raise MathError("syntax", f"`{item.tex}` has nothing to act on", item.span)
        return _operator(factors, position)
    callee, use = callee_of(resolver, item, scope), names.use_of(item)
    if bracket := bracket_after(factors.items, position):
        value = None
        # In `σ(1 - σ)` the name stands alone as a value, so this is a product.
        if callee and not (item.kind == "name" and stands_alone(item.text, bracket)):
            value = call_of(resolver, callee, arguments_for(callee, bracket.parts[0]), item, scope)
        elif use and may_be_call(resolver, use, bracket, scope):
            value = undeclared_call(resolver, item, bracket, scope)
            if value is None:
                return maybe_called(resolver.resolve(item, scope), item, bracket), position + 1
        if value:
            following = factors.items[position + 1]
            return with_scripts_of(resolver, item, following, value, scope), position + 2
    following = factors.items[position + 1] if position + 1 < len(factors.items) else item
    if callee and following.base.kind == "matrix" and takes_matrix(resolver, item):
        value = call_of(resolver, callee, arguments_for(callee, following.base), item, scope)
        return with_scripts_of(resolver, item, following, value, scope), position + 2
    if callee:
        powers = tuple(sup for sup in callee.sups if sup.tex != "'")
        primed = callee._replace(sups=callee.sups[: len(callee.sups) - len(powers)])
        arguments = running_argument(resolver, callee, scope) or own_arguments(resolver, callee)
        value = call_of(resolver, primed, arguments, item, scope)
        return finish(resolver, Found(value, (), powers), item, scope), position + 1
    return resolver.resolve(item, scope), position + 1


def stands_alone(name: str, node: Syntax) -> bool:
    called = {head.base for head, after in node.side_by_side() if names.is_round(after)}
    return any(x.text == name and x not in called for x in node.walk())


def _operator(factors: Factors, position: int) -> tuple[Expr, int]:
    resolver, scope, sign = factors.resolver, factors.scope, factors.items[position]
    if factors.is_derivative(position):
        return _derivative(factors, position)
    if sign.base.kind != "function":
        end = factors.end_of_one(position + 1)
        value = resolver.resolve(factors.between(position + 1, end), scope)
        return Differential(sign, value, order_of(sign)), end
    if binder := factors.binder_at(position):
        if len(sign.sups) > 1:
            raise MathError("syntax", "this operator has two upper limits", sign.span)
        end = factors.end_of_body(position, binder)
        return binder.resolve(resolver, sign, factors.between(position + 1, end), scope), end
    end = factors.end_of_operand(position)
    operand = factors.between(position + 1, end)
    if end == position + 2 and _scripts_apply_after(resolver, sign, operand):
        value = function_of(resolver, sign, operand.base, scope)
        return with_scripts_of(resolver, sign, operand, value, scope), end
    return function_of(resolver, sign, operand, scope), end


def _scripts_apply_after(resolver: Resolver, sign: Syntax, operand: Syntax) -> bool:
    """`\\det(A)^2` is a power of the determinant; `\\log(x)^2` is used for both."""
    if operand.kind != "script" or not operand.base.is_bracket(*ARGUMENT_BRACKETS):
        return False
    inverted_trace = sign.base.text == "tr" and operand.parts[-1].tex == "-1"
    if not inverted_trace and (sign.base.text != "ln" or operand.parts[-1].tex == "'"):
        return True
    readings = "the function of a power", "a power of the function"
    place = joined("product", [sign, operand])
    return resolver.choose(place, *readings, "add brackets round what is meant", "log power")


def _derivative(factors: Factors, position: int) -> tuple[Expr, int]:
    resolver, scope, items = factors.resolver, factors.scope, factors.items
    sign, end = items[position], factors.end_of_derivative(position)
    last = items[end - 1]
    if (
        sign.base.text == "nabla"
        and names.is_transposed(last)
        and factors.names_function(position + 1)
        and end == factors.end_of_one(position + 1)
    ):
        # ∇f(x)^T is the transposed gradient.
        plain = joined("product", [*items[position + 1 : end - 1], scripted(*last.parts[:-1])])
        value = differentiated(resolver, sign, plain, scope)
        return finish(resolver, Found(value, (), last.parts[-1:]), last, scope), end
    return differentiated(resolver, sign, factors.between(position + 1, end), scope), end
