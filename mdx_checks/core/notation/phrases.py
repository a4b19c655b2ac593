"""Authors' habits that are seen in the syntax, and may hang on what is declared."""

from collections import Counter
from functools import partial

from mdx_checks.core.context import names
from mdx_checks.core.context.subscripts import free_subscripts
from mdx_checks.core.latex.spellings import BASE_OF_LG, BASE_OF_LOG, UNSAID_BASES
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, leaf, scripted
from mdx_checks.core.notation.sums import sum_sign
from mdx_checks.core.operators.elementwise import MAXIMUM
from mdx_checks.core.operators.matrix import TRACE
from mdx_checks.core.resolve.callees import callee_of, own_arguments
from mdx_checks.core.resolve.derivatives import (
    derivative_of,
    differentiated,
    is_derivative_sign,
    order_of,
)
from mdx_checks.core.resolve.expressions import RULES
from mdx_checks.core.resolve.letters.superscripts import with_superscripts
from mdx_checks.core.resolve.reach import bracket_after
from mdx_checks.core.resolve.resolver import Habit, Resolver, Scope, doubted
from mdx_checks.core.resolve.sets import truth_of
from mdx_checks.core.resolve.tree import Applied, Expr, Guess, Noted, Number

_LOGARITHMS: dict[int | str, str] = {"e": "`\\ln`", 10: "`\\log_{10}`", 2: "`\\log_2`"}
# What an unsaid base may be, and how to say it.
_POSSIBLE_BASES: dict[str, tuple[tuple[int | str, ...], str]] = {
    BASE_OF_LG: (
        (10, 2),
        "write `\\log_{10}` or `\\log_2`, or define `\\lg` as one of them with `\\renewcommand`",
    ),
    BASE_OF_LOG: (("e", 10, 2), "write the one that you mean"),
}


def _slashed_derivative(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    items, is_sign = node.parts, partial(is_derivative_sign, resolver, scope)
    for slash in range(1, len(items) - 2):
        if items[slash].text != "/" or not is_sign(items[slash + 1]):
            continue
        start = next((n for n in range(slash)[::-1] if is_sign(items[n])), None)
        if start is None:
            continue
        end = slash + 3
        while end + 1 < len(items) and is_sign(items[end]) and order_of(items[start]) > 1:
            end += 2
        top, bottom = (joined("product", x) for x in (items[start:slash], items[slash + 1 : end]))
        fraction = Syntax("frac", "", [top, bottom], top.span.to(bottom.span))
        return resolver.resolve(joined("product", [*items[:start], fraction, *items[end:]]), scope)
    return None


def _nabla_twice(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    items = node.parts
    for at in range(len(items) - 2):
        if items[at].text == items[at + 1].text == "nabla":
            twice = scripted(items[at], None, leaf("number", "2", items[at].span))
            return resolver.resolve(node.with_parts([*items[:at], twice, *items[at + 2 :]]), scope)
    return None


def _unbracketed_numerator(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    top, bottom = node.parts
    if top.kind != "sum" or bottom.kind != "product" or "partial" in top.parts[1].tex:
        return None
    sign, *first = top.parts[0].items("product")
    if not (
        first
        and sign.base.text == "partial"
        and is_derivative_sign(resolver, scope, bottom.parts[0])
    ):
        return None
    function = joined("sum", [joined("product", first), *top.parts[1:]])
    return resolver.resolve(node.with_parts([joined("product", [sign, function]), bottom]), scope)


def _condition_below(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    base, sub = node.parts[:2]
    stated = sub.parts[0] if sub.kind == "bracket" else sub
    if stated.kind != "chain" or base.text not in names.INDICATORS:
        return None
    return with_superscripts(resolver, truth_of(resolver, stated, scope), node.sups, node, scope)


def _plain_zero_or_one(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    base, *scripts = node.parts
    if base.text not in ("0", "1") or not (node.sub or names.is_transposed(node)):
        return None
    bold = leaf("name", f"\\mathbf{{{base.text}}}", base.span)
    return resolver.resolve(node.with_parts([bold, *scripts]), scope)


def _lettered_binomial(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    usage, use = resolver.usage, names.use_of(node) if node.parts[0].text == "C" else None
    if not (use and names.is_binomial(use)) or "C" in usage.by_base or "C" in usage.bare:
        return None
    binomial = Syntax("binom", "", node.parts[1:], node.span)
    return Noted(node, resolver.resolve(binomial, scope), f"{node.tex} = {binomial.tex}")


def _positive_part(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    base, sub = node.parts[:2]
    if sub.tex != "+" or base.kind != "bracket" or base.is_bracket("\\|"):
        return None
    value = Applied(node, MAXIMUM, (resolver.resolve(base, scope), Number(sub, 0)))
    return with_superscripts(resolver, value, node.sups, node, scope)


def _labelled_inner_product(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    base, sub = node.parts[:2]
    if sub.tex not in ("F", "2") or not base.is_bracket("\\langle"):
        return None
    return resolver.resolve(scripted(base, None, *node.sups), scope)


def _root_of_minus_one(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    return Number(node, "i") if node.tex == "\\sqrt{-1}" else None


def _repeated_index(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    """An index that two factors share, and nothing else has, may be summed over."""
    shared = (
        Counter(x for factor in node.parts for x in set(free_subscripts(factor)))
        if scope.lone
        else Counter()
    )
    usage = resolver.usage
    letters = [
        x
        for x in sorted(scope.lone)
        if shared[x] > 1 and x in usage.free_indices and not scope.binds(x)
    ]
    if not letters or any(names.is_transposed(x) or x.base.binder for x in node.parts):
        return None
    readings = f"holding for each `{letters[0]}`", "a sum over it"
    if not resolver.choose(
        node,
        *readings,
        f"write `\\sum_{letters[0]}`, or `\\forall {letters[0]}` beside it",
        "repeated index",
    ):
        return None
    indices = joined("list", [leaf("name", x, node.span) for x in letters], ",")
    sign = scripted(sum_sign(node), indices)
    return resolver.resolve(joined("product", [sign, bracketed(node)]), scope)


def _dots_on_defined(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    usage, dotted = resolver.usage, names.undotted(node.text)
    found = usage.declared.get(dotted[0]) if dotted and not usage.is_declared(node.text) else None
    if not (dotted and found) or found.kind != "value":
        return None
    name, time = (leaf("name", text, node.span) for text in (dotted[0], "t"))
    value = derivative_of(resolver, name, [time] * dotted[1], node, scope)
    return doubted(
        value,
        node,
        f"`{node.tex}` is read as a derivative by `t`",
        "write `\\frac{d}{dt}`, with its variable",
    )


def _bias_added(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    """Notes on neural networks add the `b` of `XW + b` to each row."""
    *others, last = (term.unsigned for term in node.parts)
    bias, factors = last.base.text, others[-1].items("product")
    if not names.is_bold(bias) or names.is_capital(bias) or bias in resolver.usage.by_base:
        return None
    if len(factors) < 2 or not all(names.is_capital(x.base.text) for x in factors):
        return None
    message = f"`{last.tex}` is read as a column, but may be a row that is added to every row"
    hint = f"write `\\mathbf{{1}} {last.tex}^T`, or declare its shape"
    return doubted(RULES["sum"](resolver, node, scope), node, message, hint)


def _laplacian(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    """`Δf` of a function of several variables; and `∇²f`, where only a scalar fits."""
    factors = list(node.items("product"))
    for at, head in enumerate(factors if resolver.usage.functions else ()):
        if head.text.startswith("\\Delta ") and not resolver.usage.is_declared(head.text):
            name, start = leaf("name", head.text.removeprefix("\\Delta "), head.span), at
        elif head.tex == "\\nabla^{2}" and factors[at + 1 :]:
            name, start = factors[at + 1], at + 1
        else:
            continue
        callee = callee_of(resolver, name, scope)
        if callee is None or (
            len(callee.declaration.parameters) < 2
            and not (start == at and names.is_bold(own_arguments(resolver, callee)[0].text))
        ):
            continue
        hint = "write `\\Delta` for the Laplacian, or `\\nabla^2_x` for the Hessian"
        if start > at and not resolver.guess(
            Guess("laplacian", head, ("the Hessian", "the Laplacian"), hint, lenient=True)
        ):
            continue
        end = start + 1 + (bracket_after(factors, start) is not None)
        if end - at < len(factors):
            whole = bracketed(joined("product", factors[at:end]))
            return resolver.resolve(
                joined("product", [*factors[:at], whole, *factors[end:]]), scope
            )
        twice = scripted(leaf("function", "nabla", head.span), None, leaf("number", "2", head.span))
        hessian = differentiated(
            resolver, twice, joined("product", [name, *factors[start + 1 :]]), scope
        )
        return Applied(node, TRACE, (hessian,))
    return None


def _unsaid_base(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    if node.text not in _POSSIBLE_BASES:
        return None
    bases, hint = _POSSIBLE_BASES[node.text]
    sign = leaf("mark", UNSAID_BASES[node.text], node.span)
    readings = tuple(_LOGARITHMS[base] for base in bases)
    return Number(node, bases[resolver.guess(Guess(sign.tex, sign, readings, hint))])


PHRASES = (
    Habit("syntax", "mark", _unsaid_base, r"\lg x^3 = 3 \lg x"),
    Habit(
        "syntax", "sum", _bias_added, r"B \in \R^{n \times 1}, A B + \mathbf{b} = \mathbf{b} + A B"
    ),
    Habit("syntax", "name", _dots_on_defined, r"x := t^3, \ddot{x} = 6t"),
    Habit(
        "syntax", "product name", _laplacian, r"f(x, y) := x^2 y, \Delta f = \nabla^2 f(x, y) = 2y"
    ),
    Habit(
        "syntax",
        "product",
        _repeated_index,
        r"x_i x_i \ge 0",
    ),
    Habit("syntax", "product", _slashed_derivative, r"\partial x^2 / \partial x = 2x"),
    Habit("syntax", "product", _nabla_twice, r"f(x) := x^3, \nabla \nabla f(x) = 6x"),
    Habit(
        "syntax", "frac", _unbracketed_numerator, r"\frac{\partial x^2 + x}{\partial x} = 2x + 1"
    ),
    Habit("syntax", "script", _condition_below, r"\mathbb{1}_{x > 0} + 1_{x \le 0} = 1"),
    Habit("syntax", "script", _plain_zero_or_one, r"x \in \R^n, 1_n^T x = \sum_i x_i"),
    Habit("syntax", "script", _lettered_binomial, r"C_n^1 = n"),
    Habit("syntax", "script", _positive_part, r"(x)_+ - (-x)_+ = x"),
    Habit("syntax", "script", _labelled_inner_product, r"\langle A, A \rangle_F = \|A\|_F^2"),
    Habit("syntax", "root", _root_of_minus_one, r"\sqrt{-1}^2 = -1"),
)
