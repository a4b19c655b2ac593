"""One rule for each kind of syntax."""

from collections.abc import Callable
from fractions import Fraction

from mdx_checks.core.context import names
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax, bracketed
from mdx_checks.core.operators import elementwise
from mdx_checks.core.operators.arithmetic import ordered
from mdx_checks.core.operators.matrix import transpose
from mdx_checks.core.resolve.arrays import cases_of, matrix_of, stacked
from mdx_checks.core.resolve.binders import with_later_terms
from mdx_checks.core.resolve.callees import callee_of, names_bound_by
from mdx_checks.core.resolve.derivatives import derivative_in, derivative_of
from mdx_checks.core.resolve.dots import each_item
from mdx_checks.core.resolve.letters.lookup import look_up
from mdx_checks.core.resolve.letters.superscripts import Found, finish, with_superscripts
from mdx_checks.core.resolve.products import product_of
from mdx_checks.core.resolve.resolver import Resolver, Rule, Scope
from mdx_checks.core.resolve.sets import chained, truth_of
from mdx_checks.core.resolve.tree import (
    Applied,
    At,
    Bars,
    Expr,
    Fitting,
    Group,
    Guess,
    InnerProduct,
    Labelled,
    Negated,
    Norm,
    Number,
    Quotient,
    Root,
    Stacked,
    Sum,
    Variable,
)
from mdx_checks.model.diagnostics import MathError

_ROUNDINGS: dict[str, Callable[[Node], Node]] = {
    "\\lfloor \\rfloor": lambda x: elementwise.FLOOR(ordered(x)),
    "\\lceil \\rceil": lambda x: elementwise.CEILING(ordered(x)),
}


def _number(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    number = Number(node, Fraction(node.text) if "." in node.text else int(node.text))
    return Fitting(node, 0, number) if node.text == "0" else number


def _name(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    usage, use = resolver.usage, names.use_of(node)
    if use is None:
        return _script(resolver, node, scope)
    if usage.functions and callee_of(resolver, node, scope):
        return product_of(resolver, node, scope)
    value = finish(resolver, look_up(resolver, use, node, scope), node, scope)
    if node.text in (names.ZERO, *names.ONES) and not usage.is_declared(node.text):
        return Fitting(node, int(node.text != names.ZERO), value)
    return value


def _script(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    base, sub, sups = node.parts[0], node.sub, node.sups
    if base.kind == "function":
        return product_of(resolver, node, scope)
    if base.is_bracket("\\|") and sub:
        norm = Norm(base, resolver.resolve(base.parts[0], scope), resolver.resolve(sub, scope))
        return with_superscripts(resolver, norm, sups, node, scope)
    if base.is_bracket("(", "[") and sub and sub.kind == "chain":
        return with_superscripts(resolver, _at(resolver, node, scope), sups, node, scope)
    # A tuple that is transposed is a row to begin with.
    is_tuple = base.kind == "bracket" and base.parts[0].kind == "list"
    value = _bracket(resolver, base, scope) if is_tuple else resolver.resolve(base, scope)
    return finish(resolver, Found(value, (sub,) if sub else (), sups), node, scope)


def _minus(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    if node.is_either_sign:
        hint = "state each of the two values by itself"
        raise MathError("unsupported", "a definition with ± is not checked", node.span, hint)
    return Negated(node, resolver.resolve(node.parts[0], scope))


def _sum(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    return Sum(node, each_item(resolver, with_later_terms(resolver, node.parts, scope), scope))


def _fraction(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    found = derivative_in(resolver, node, scope)
    if found is None:
        return Quotient(node, *resolver.each(node.parts, scope))
    if found.function is None:
        return product_of(resolver, node, scope)
    return derivative_of(resolver, found.function, found.variables, node, scope)


def binomial_of(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    parts = resolver.each(node.parts, scope)
    if all(resolver.kind_of(part) == "scalar" for part in parts):
        return Applied(node, elementwise.binomial, parts)
    return Stacked(node, parts, down=True)


def _root(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    degree, radicand = node.parts
    order = resolver.resolve(degree, scope) if degree.tex else None
    return Root(node, resolver.resolve(radicand, scope), order)


def _bracket(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    inner = node.parts[0]
    if node.is_bracket("\\|"):
        return Norm(node, resolver.resolve(inner, scope), None)
    if node.is_bracket("\\langle"):
        if len(inner.items("list")) != 2:
            message = "an inner product has two entries, with a comma between"
            raise MathError("syntax", message, node.span)
        return InnerProduct(node, *resolver.each(inner.parts, scope))
    if node.text in ("( ]", "[ )"):
        raise MathError("syntax", "these brackets do not match", node.span)
    if node.is_bracket("[") and inner.kind == "chain":
        return truth_of(resolver, inner, scope)
    if inner.kind == "list" and node.is_bracket("(", "["):
        rows = [x if x.kind != "list" else bracketed(x) for x in inner.parts]
        return stacked(resolver, rows, scope, down=inner.text == ";")
    value = resolver.resolve(inner, scope)
    if node.text in _ROUNDINGS:
        return Applied(node, _ROUNDINGS[node.text], (value,))
    return Bars(node, value) if node.is_bracket("|") else Group(node, value)


def _tuple(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    """`(a, b)` is a row, but where only a column fits, it is that."""
    row = _bracket(resolver, node, scope)
    inner = node.parts[0]
    if inner.text != "," or not node.is_bracket("(", "[") or resolver.kind_of(row) != "row":
        return row
    hint = "write a column as `(a; b)` or `(a, b)^T`"
    is_column = resolver.guess(Guess("tuple", node, ("a row", "a column"), hint, lenient=True))
    return Applied(node, transpose, (row,)) if is_column else row


def _braced(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    content, label = node.parts
    relations = chained(resolver, [content, *label.parts[1:]], scope)
    return Labelled(node, resolver.resolve(content, scope), relations)


def _at(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    """`f|_{x = a}`"""
    points, inner = [], scope
    for item in node.parts[1].items("list"):
        if item.kind != "chain" or [part.text for part in item.parts[1::2]] != ["="]:
            message = "a bar is read only with a point, as in `|_{x=0}`"
            raise MathError("unsupported", message, item.span)
        variable, point = resolver.each(item.parts[::2], scope)
        points.append((variable, point))
        inner = inner.with_parameters(names_bound_by(variable.place))
    return At(node, resolver.resolve(node.parts[0], inner), tuple(points))


RULES: dict[str, Rule] = {
    "number": _number,
    "name": _name,
    "accent": _name,
    "script": _name,
    "hole": lambda resolver, node, scope: Variable(node, node.text),
    "sum": _sum,
    "minus": _minus,
    "product": product_of,
    "function": product_of,
    "frac": _fraction,
    "binom": binomial_of,
    "root": _root,
    "factorial": lambda resolver, node, scope: Applied(
        node, elementwise.factorial, resolver.each(node.parts, scope)
    ),
    "bracket": _tuple,
    "matrix": matrix_of,
    "row": lambda resolver, node, scope: stacked(resolver, node.parts, scope, down=False),
    "cases": cases_of,
    "braced": _braced,
    "at": _at,
}
