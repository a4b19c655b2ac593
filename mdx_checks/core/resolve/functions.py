"""Known functions such as `\\sin`, `\\log_2` and `\\operatorname{tr}`, applied to an operand."""

from functools import reduce

from mdx_checks.core.context.names import is_dots
from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.operators.arithmetic import DIVIDE, NEGATE, ordered
from mdx_checks.core.operators.catalogue import FUNCTIONS
from mdx_checks.core.operators.elementwise import LOG, MAXIMUM, MINIMUM, power
from mdx_checks.core.operators.function import Composite
from mdx_checks.core.operators.matrix import DIAGONAL, block_diagonal
from mdx_checks.core.operators.norms import greatest_entry
from mdx_checks.core.resolve.arrays import stacked
from mdx_checks.core.resolve.letters.superscripts import with_superscripts
from mdx_checks.core.resolve.resolver import Resolver, Scope
from mdx_checks.core.resolve.tree import Applied, Expr, Function
from mdx_checks.model.diagnostics import MathError


def is_entrywise(sign: Syntax) -> bool:
    record = FUNCTIONS.get(sign.base.text)
    return record is not None and record.entrywise


def function_of(resolver: Resolver, sign: Syntax, operand: Syntax, scope: Scope) -> Expr:
    name, sups, place = sign.base.text, sign.sups, joined("product", [sign, operand])
    if sign.sub and name != "ln":
        message = f"a subscript on `{name}` has no known meaning"
        raise MathError("unknown-notation", message, sign.sub.span)
    record = FUNCTIONS[name]
    if sups and sups[0].tex == "-1" and record.inverse:
        record, sups = record.inverse, sups[1:]
    value = _applied(resolver, record, operand, place, scope)
    if sign.sub:
        base = Applied(place, LOG, (resolver.resolve(sign.sub, scope),))
        value = Applied(place, DIVIDE, (value, base))
    for sup in sups:
        if not record.entrywise:
            value = with_superscripts(resolver, value, [sup], sign, scope)
        elif sup.tex in ("'", "-1") or sup.is_bracket("("):
            message = f"`{sign.tex}` is not understood"
            raise MathError("ambiguous", message, sign.span, "write `\\frac{d}{dx}` or a fraction")
        else:
            value = Applied(place, power, (value, resolver.resolve(sup, scope)))
    return value


def _applied(
    resolver: Resolver, record: Operator | Composite, operand: Syntax, place: Syntax, scope: Scope
) -> Expr:
    items = operand.unbracketed.items("list")
    listed = len(items) > 1 and not any(map(is_dots, items))
    if record in (MAXIMUM, MINIMUM) and not listed:
        entries = stacked(resolver, items, scope, down=True)
        if resolver.kind_of(entries) == "scalar":
            message = f"this `\\{record.spellings[0]}` does not say over what"
            raise MathError("ambiguous", message, operand.span, "add a subscript")
        return Applied(place, _greatest if record is MAXIMUM else _least, (entries,))
    if record in (MAXIMUM, MINIMUM, DIAGONAL) and listed:
        pair = block_diagonal if record is DIAGONAL else record
        return Applied(place, lambda *values: reduce(pair, values), resolver.each(items, scope))
    if record is DIAGONAL and len(items) > 1:
        return Applied(place, DIAGONAL, (stacked(resolver, items, scope, down=True),))
    if len(items) > 1 and record.entrywise:
        raise MathError("syntax", f"`{record.spellings[0]}` takes one argument", operand.span)
    return Function(place, record, resolver.resolve(operand, scope))


def _greatest(entries: Node) -> Node:
    return greatest_entry(ordered(entries))


def _least(entries: Node) -> Node:
    return NEGATE(_greatest(NEGATE(entries)))
