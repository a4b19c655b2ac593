"""From what is written under `min` to the variables, and to the constraints on them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.context.sought import sought_in
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import BOUNDS
from mdx_checks.core.latex.syntax import Syntax, joined, leaf
from mdx_checks.core.resolve.binders import over_indices, runs_over_index
from mdx_checks.core.resolve.callees import names_bound_by
from mdx_checks.core.resolve.functions import function_of
from mdx_checks.core.resolve.resolver import Resolver, Scope
from mdx_checks.core.resolve.sets import set_in
from mdx_checks.core.resolve.tree import Bound, Expr, NumberSet, tree_node
from mdx_checks.model.diagnostics import MathError

_AS_FUNCTIONS = {"sup": "max", "inf": "min"}
# After other variables, a bound on one of these is its own.
_OFTEN_BOUNDED = ("\\sigma", "\\xi")
_USUAL_WHOLES = ("i", "j", "k", "m", "n", "N")
_LOEWNER = ("\\succ", "\\succeq")


class Unknown(NamedTuple):
    """`outside` is what the name means outside the optimum, if anything."""

    outside: Expr
    space: NumberSet | None


@tree_node
class OverVariables(Bound):
    """`constraints` are chains, resolved when they are built since their indices are their own.
    With a `doubt`, which is a message and a hint, they may not be those that were meant."""

    unknowns: tuple[Unknown, ...]
    constraints: tuple[Syntax, ...]
    doubt: tuple[str, str] | None
    body: Expr


def over_either(resolver: Resolver, sign: Syntax, body: Syntax, scope: Scope) -> Expr:
    if sign.sub is None and (name := _AS_FUNCTIONS.get(sign.base.text)):
        return function_of(resolver, leaf("function", name, sign.span), body, scope)
    rule = over_indices if runs_over_index(sign.sub, body) else _over_variables
    return rule(resolver, sign, body, scope)


def _over_variables(resolver: Resolver, sign: Syntax, body: Syntax, scope: Scope) -> OverVariables:
    name, sub, usage = sign.base.text, sign.sub, resolver.usage
    variables, items, certain = sought_in(sub) if sub else ([], (), True)
    if not variables or sign.sups:
        message = f"this `{name}` does not say over which variable"
        raise MathError("ambiguous", message, sign.span, "add a subscript")
    variables = list({x.tex: x for x in (_whole_of(resolver, x) for x in variables)}.values())
    for variable in variables:
        if (
            not names.use_of(variable)
            or variable.tex in usage.sizes
            or variable.tex in usage.functions
        ):
            message = (
                f"`{name}` is checked over real numbers and arrays, and `{variable.tex}` is none"
            )
            raise MathError("unsupported", message, variable.span)
    constraints, doubt = list(_shared(resolver, items, variables)), None
    if not certain and any(usage.is_declared(x.tex) for x in variables):
        listed = ", ".join(x.tex for x in variables)
        doubt = f"this `{name}` is read as over `{listed}`", "name the variables under the sign"
    unknowns, bound = [], [key for x in variables for key in names_bound_by(x)]
    for variable in variables:
        own = [x.parts[2] for x in constraints if _is_membership(x, variable)]
        space = set_in(resolver, own[0], scope) if own else None
        if variable.text in _USUAL_WHOLES and not (own or usage.is_declared(variable.tex)):
            message = f"`{variable.tex}` is read as a real number, but may be a whole one"
            doubt = (
                message,
                f"if it is real, write `{variable.tex} \\in \\mathbb{{R}}` under the sign",
            )
        unknowns.append(Unknown(resolver.resolve(variable, scope), space))
        for link in usage.hypotheses if not own else ():
            if (
                (stated := _limiting(resolver, link, variable))
                and len(items) <= len(variables)
                and all(x.kind != "chain" for x in items)
            ):
                constraints.append(stated)
            elif stated or _ties(link, variable, usage.declarations):
                message = (
                    f"the hypothesis `{link.tex}` is not read as a constraint of this `{name}`"
                )
                doubt = doubt or (message, "if it is one, write it under the sign")
    assert sign.base.binder is not None
    objective = resolver.resolve(body, scope.with_parameters(bound))
    return OverVariables(
        sign, sign.base.binder, tuple(unknowns), tuple(constraints), doubt, objective
    )


def _whole_of(resolver: Resolver, variable: Syntax) -> Syntax:
    """The `x_1` of `x_1 + x_2 = 1` is an entry, if `x` is declared."""
    usage = resolver.usage
    is_entry = usage.is_declared(variable.base.text) and not usage.is_declared(variable.tex)
    return variable.base if is_entry and variable.sub else variable


def _is_membership(chain: Syntax, variable: Syntax) -> bool:
    return chain.parts[0].tex == variable.tex and chain.parts[1].text == "\\in"


def _shared(
    resolver: Resolver, items: Sequence[Syntax], variables: list[Syntax]
) -> Iterator[Syntax]:
    """The constraints, with `x, y ≥ 0` as two."""
    waiting: list[Syntax] = []
    seen: set[str] = set()
    for item in items:
        if item.kind != "chain":
            waiting.append(item)
            continue
        subject, sign = item.parts[0], item.parts[1].text
        repeated = [
            x
            for n, x in enumerate(waiting)
            if x.tex in seen or x.tex in (y.tex for y in waiting[:n])
        ]
        opening = [x for x in waiting if not seen and not repeated and subject.kind == "name"]
        if subject.tex in (x.tex for x in waiting) or (
            sign != "\\in" and names.plain(subject.base.text) in _OFTEN_BOUNDED
        ):
            opening = []
        elif sign == "\\in":
            opening = [x for x in opening if not resolver.usage.is_declared(x.tex)]
        elif opening and not (
            subject in variables
            and resolver.choose(
                joined("list", [*opening, item], ","),
                "a bound on the last variable",
                "on all",
                "bound each one by itself",
            )
        ):
            opening = []
        for name in (*(waiting if seen else repeated or opening), subject):
            listed = names.arguments_of(name) if name.is_bracket("(") and sign == "\\in" else ()
            if len(listed) > 1:
                raise MathError("unsupported", "give each variable its own set", name.span)
            yield item.with_parts([name, *item.parts[1:]])
        seen.update(x.tex for x in (*waiting, subject))
        waiting = []
    if seen and waiting and waiting[0] not in variables:
        raise MathError("syntax", f"`{waiting[0].tex}` is not a constraint", waiting[0].span)


def _limiting(resolver: Resolver, link: Link, variable: Syntax) -> Syntax | None:
    """A hypothesis that says only where the variable may lie, such as `0 < p` or `S ≻ 0`."""
    sign = link.sign.text
    for own, other in ((link.left, link.right), (link.right, link.left)):
        if variable.tex not in (x.tex for x in own.items("list")):
            continue
        if sign == "\\in":
            is_limiting = not set_in(resolver, link.right, Scope()).is_whole
        else:
            is_limiting = (sign in BOUNDS or sign in _LOEWNER) and is_numeral(other)
        if is_limiting:
            sides = (variable, other) if own is link.left else (other, variable)
            return joined("chain", [sides[0], link.sign, sides[1]])
    return None


def _ties(link: Link, variable: Syntax, declarations: Sequence[Declaration]) -> bool:
    if link.sign.text in ("\\in", ":", "\\ne") or any(
        d.link is link and d.kind != "range" for d in declarations
    ):
        return False
    return variable.base.text in link.letters
