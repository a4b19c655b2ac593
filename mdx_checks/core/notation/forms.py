"""Calls that have a meaning of their own: indicators and `Γ(x)`."""

from collections.abc import Sequence

from mdx_checks.core.context import names
from mdx_checks.core.latex.syntax import Syntax, leaf, scripted
from mdx_checks.core.resolve.callees import callee_of, with_scripts_of
from mdx_checks.core.resolve.functions import function_of
from mdx_checks.core.resolve.reach import bracket_after
from mdx_checks.core.resolve.resolver import Form, Resolver, Scope
from mdx_checks.core.resolve.sets import truth_of
from mdx_checks.core.resolve.tree import Expr


def _end_of_indicator(
    resolver: Resolver, factors: Sequence[Syntax], position: int, scope: Scope
) -> int | None:
    bracket, head = bracket_after(factors, position), factors[position]
    stated = bracket and bracket.parts[0].items("list")[0].kind == "chain"
    return (
        position + 2 if stated and not head.parts and not callee_of(resolver, head, scope) else None
    )


def _indicator(resolver: Resolver, factors: Sequence[Syntax], scope: Scope) -> Expr:
    head, bracket = factors
    value = truth_of(resolver, bracket.base.parts[0], scope)
    return with_scripts_of(resolver, head, bracket, value, scope)


def _end_of_gamma(
    resolver: Resolver, factors: Sequence[Syntax], position: int, scope: Scope
) -> int | None:
    usage, use = resolver.usage, names.use_of(factors[position])
    if use is None or usage.is_declared(use.key()) or not bracket_after(factors, position):
        return None
    is_gamma = use.key() == "\\Gamma" and "\\Gamma" not in usage.alone
    return position + 2 if is_gamma else None


def _gamma(resolver: Resolver, factors: Sequence[Syntax], scope: Scope) -> Expr:
    head, bracket = factors
    sign = scripted(leaf("function", "Gamma", head.span), None, *head.sups)
    return with_scripts_of(
        resolver, head, bracket, function_of(resolver, sign, bracket.base, scope), scope
    )


FORMS = (
    Form(
        frozenset((*names.INDICATORS, "\\delta", "\\chi")),
        _end_of_indicator,
        _indicator,
        r"x \, \mathbb{1}(x > 0) = \max(x, 0)",
    ),
    Form(frozenset(["\\Gamma"]), _end_of_gamma, _gamma, r"\Gamma(n + 1) = n!"),
)
