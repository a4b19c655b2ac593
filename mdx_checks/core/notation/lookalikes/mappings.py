"""Lookalikes among functions, and what acts on them."""

from itertools import pairwise

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.notation.lookalikes.record import Lookalikes, Seen, triples

OF_FUNCTIONS = Lookalikes()
_TRANSFORMS = ("L", "F", "Z")
_UNKNOWN_FUNCTIONS = frozenset("fguy")


def _defined(name: Syntax, seen: Seen) -> Declaration | None:
    found = seen.usage.declared.get(name.text)
    return found if found and found.kind == "function" else None


def _calls_in(node: Syntax, seen: Seen) -> list[tuple[Declaration, Syntax]]:
    """Each defined function of a product that has a bracket, with what is in that."""
    return [
        (function, bracket.parts[0])
        for head, bracket in pairwise(node.parts)
        if bracket.is_bracket("(", "[") and (function := _defined(head.base, seen))
    ]


@OF_FUNCTIONS.of(
    "product",
    "a transform",
    "write its integral or its sum",
    r"\mathcal{L}\{1\} = \frac{1}{s}",
    is_refused=True,
)
def _transform(node: Syntax, seen: Seen) -> bool:
    return any(
        after.base.is_bracket("\\{")
        and seen.is_undeclared(head.base)
        and names.letter_of(head.base.text) in _TRANSFORMS
        for head, after in pairwise(node.parts)
    )


@OF_FUNCTIONS.of(
    "product",
    "a convolution",
    "write its integral or its sum; for a product, `\\cdot`",
    "[1, 2, 3] * [1, 1] = [1, 3, 5, 3]",
    is_refused=True,
)
def _convolution(node: Syntax, seen: Seen) -> bool:
    def is_signal(part: Syntax) -> bool:
        is_list = part.kind == "bracket" and part.parts[0].kind == "list"
        return is_list or part.text in seen.usage.functions

    return any(
        sign.text == "*"
        and is_signal(a)
        and is_signal(b)
        and (a is node.parts[0] or a.text == "[ ]")
        for a, sign, b in triples(node)
    )


@OF_FUNCTIONS.of(
    "product",
    "a convolution",
    "write its integral or its sum; for a product, `\\cdot`",
    r"f(t) := t ⊢ f(t) * f(t) = \frac{t^3}{6}",
)
def _convolved_calls(node: Syntax, seen: Seen) -> bool:
    return any(
        a.is_bracket("(", "[") and sign.text == "*" and b.text in seen.usage.functions
        for a, sign, b in triples(node)
    )


@OF_FUNCTIONS.of(
    "product",
    "a composition",
    "write `f(g(x))` or `f(x) g(x)`",
    "f(x) := 2x ⊢ g(x) := x^2 ⊢ fg(3) = 18",
    is_refused=True,
)
def _composition(node: Syntax, seen: Seen) -> bool:
    return any(
        _defined(f, seen)
        and _defined(g, seen)
        and bracket.is_bracket("(")
        and bracket.parts[0].kind != "sum"
        for f, g, bracket in triples(node)
    )


@OF_FUNCTIONS.of(
    "product",
    "an operator on functions",
    "write the definition out for this function",
    r"L(y) := y'' + y ⊢ L(\sin x) = 0",
)
def _differential_operator(node: Syntax, seen: Seen) -> bool:
    """A number is put for the parameter, so its primed name would stay as it is."""
    return any(
        f"{parameter.tex}'" in function.content.tex and inside.tex != parameter.tex
        for function, inside in _calls_in(node, seen)
        if function.content and len(function.parameters) == 1
        for parameter in function.parameters
        if parameter.text in _UNKNOWN_FUNCTIONS
    )


@OF_FUNCTIONS.of(
    "script", "an iterate", "write `f(f(x))` or `f(x)^2`", "f(x) := 2x ⊢ f^2(x) = f(f(x))"
)
def _iterate(node: Syntax, seen: Seen) -> bool:
    name = node.base.text
    is_raised = _defined(node.base, seen) and node.sups and node.sups[0].kind == "number"
    return bool(is_raised) and any(x in seen.link.tex for x in (f"{name} ({name} ", "\\circ"))


@OF_FUNCTIONS.of(
    "product",
    "a function as an argument",
    "write the definition out for this function",
    "L(f) := f(0) ⊢ g(x) := x + 1 ⊢ L(g) = 1",
    is_refused=True,
)
def _functional(node: Syntax, seen: Seen) -> bool:
    def calls_a_parameter(function: Declaration) -> bool:
        own = {x.tex for x in function.parameters}
        pairs = function.content.side_by_side() if function.content else ()
        return any(
            head.base.text in own and after.is_bracket("(") and after.parts[0].kind != "sum"
            for head, after in pairs
        )

    return any(
        calls_a_parameter(function)
        and any(x.text in seen.usage.functions for x in names.items_in(inside))
        for function, inside in _calls_in(node, seen)
    )


@OF_FUNCTIONS.of(
    "product",
    "a limit from one side",
    "write `\\lim_{x \\to 0^+} f(x)`",
    r"f(x) := \operatorname{sgn} x ⊢ f(0^+) = 1",
    is_refused=True,
)
def _one_sided_value(node: Syntax, seen: Seen) -> bool:
    return any(
        inside.unsigned.base.kind == "number"
        and any(x.text in ("+", "-") for x in inside.unsigned.sups)
        for _, inside in _calls_in(node, seen)
    )


@OF_FUNCTIONS.of(
    "chain",
    "a partial derivative that holds a defined name fixed",
    "define a function of both variables, and write `f_x`",
    r"y := x^2 ⊢ z := xy ⊢ \frac{dz}{dx} = \frac{\partial z}{\partial x} + 2x^2",
)
def _partial_beside_total(node: Syntax, seen: Seen) -> bool:
    tops = [x.parts[0].items("product") for x in node.walk() if names.is_derivative(x)]
    signs = {(top[0].text == "partial", top[-1].tex) for top in tops if seen.value_of(top[-1])}
    return any((not is_partial, name) in signs for is_partial, name in signs)


@OF_FUNCTIONS.of(
    "script",
    "an inverse function",
    "define the inverse, or write `1/f(x)`",
    "f(x) := 2x ⊢ f^{-1} = x/2",
)
def _inverse_function(node: Syntax, seen: Seen) -> bool:
    is_small = _defined(node.base, seen) and not names.is_capital(node.base.text)
    return bool(is_small) and any(x.tex == "-1" for x in node.sups)


@OF_FUNCTIONS.of(
    "chain",
    "the derivative of a constant",
    "write `f'(2)` for the slope at a point",
    r"f(x) := x^3 ⊢ \frac{d}{dx} f(2) = 0",
)
def _derivative_of_a_value(node: Syntax, seen: Seen) -> bool:
    return any(
        names.is_derivative(sign) and bracket.is_bracket("(") and is_numeral(bracket.parts[0])
        for side, other in seen.sides
        if other.text == "0"
        for sign, _, bracket in triples(side)
    )


@OF_FUNCTIONS.of(
    "product",
    "a parameter with the letter of another variable",
    "give the parameter a letter of its own",
    "c := x^2 ⊢ f(x) := c x ⊢ f(2) = 2 x^2",
)
def _shadowed_variable(node: Syntax, seen: Seen) -> bool:
    """A defined name in the function's body follows the parameter, or keeps the outer variable."""
    return any(
        parameter.text in names.letters_in(value)
        and parameter.text in seen.link.letters.difference(names.letters_in(inside))
        for function, inside in _calls_in(node, seen)
        for parameter in function.parameters
        for name in (function.content.walk() if function.content else ())
        if (value := seen.value_of(name))
    )
