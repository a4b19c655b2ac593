"""Letters that name a special function unless they are declared: `B`, `ψ`, `Φ`, `φ`, `ζ`, `γ`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.notation.topic import Topic
from mdx_checks.core.operators import atoms, special_functions
from mdx_checks.core.operators.calculus import partials
from mdx_checks.core.operators.elementwise import GAMMA, power
from mdx_checks.core.resolve.callees import (
    derivative_marks,
    inverse_or_power,
    order_in,
    with_scripts_of,
)
from mdx_checks.core.resolve.letters.superscripts import with_superscripts
from mdx_checks.core.resolve.reach import bracket_after
from mdx_checks.core.resolve.resolver import Form, Habit, Resolver, Scope
from mdx_checks.core.resolve.tree import Applied, Expr, Noted, Number
from mdx_checks.model.problem import Note


class Special(NamedTuple):
    """`note` is the kind of the sentence with which the mark names it."""

    function: Callable[..., Node]
    arity: int
    note: str


_SPECIALS = {
    "B": Special(special_functions.BETA_FUNCTION, 2, "beta function"),
    "\\mathrm{B}": Special(special_functions.BETA_FUNCTION, 2, "beta function"),
    "\\mathrm{Beta}": Special(special_functions.BETA_FUNCTION, 2, "beta function"),
    "\\Gamma": Special(special_functions.UPPER_GAMMA, 2, "upper gamma"),
    "\\gamma": Special(special_functions.LOWER_GAMMA, 2, "lower gamma"),
    "\\psi": Special(special_functions.DIGAMMA, 1, "digamma"),
    "\\zeta": Special(partial(special_functions.ZETA, param=0), 1, "zeta function"),
    "\\Phi": Special(special_functions.NORMAL_CDF, 1, "normal distribution function"),
    "\\varphi": Special(special_functions.NORMAL_DENSITY, 1, "normal density"),
    "\\phi": Special(special_functions.NORMAL_DENSITY, 1, "normal density"),
}
_PRIMED_GAMMA = Special(GAMMA, 1, "gamma function")


def is_called(resolver: Resolver, letter: str, scope: Scope) -> bool:
    """Whether the block has this letter only before brackets, and gives it no meaning."""
    usage = resolver.usage
    taken = letter in usage.by_base or letter in usage.sizes or scope.binds(letter)
    return letter in usage.survey.calls and not taken and letter not in usage.alone


def _special(head: Syntax) -> Special:
    return (
        _PRIMED_GAMMA if head.tex.lstrip("{").startswith("\\Gamma'") else _SPECIALS[head.base.text]
    )


def _end_of_call(
    resolver: Resolver, factors: Sequence[Syntax], position: int, scope: Scope
) -> int | None:
    head, bracket = factors[position], bracket_after(factors, position)
    letter = head.base.text
    if not (bracket and bracket.is_bracket("(") and is_called(resolver, letter, scope)):
        return None
    # `\phi` is more often a feature map or a potential.
    if letter == "\\phi" and not is_called(resolver, "\\Phi", scope):
        return None
    arguments = names.arguments_of(bracket)
    if (
        (head.sub and (letter != "\\psi" or head.sub.kind != "number"))
        or len(arguments) != _special(head).arity
        or any(argument.kind in ("chain", "conditional") for argument in arguments)
        or any(map(names.is_transposed, factors[position : position + 2]))
        or any(sup.tex == "*" for sup in (*head.sups, *factors[position + 1].sups))
    ):
        return None
    kinds = map(resolver.kind_of, resolver.each(arguments, scope))
    return position + 2 if all(kind == "scalar" for kind in kinds) else None


def _call(resolver: Resolver, factors: Sequence[Syntax], scope: Scope) -> Expr:
    head, bracket = factors
    place, letter = joined("product", [head, bracket.base]), head.base.text
    function, arity, note = _special(head)
    sups, order = list(head.sups), order_in(head.sub, lowest=0) if head.sub else 0
    if letter == "\\Phi" and sups and sups[0].tex == "-1":
        function, sups = special_functions.NORMAL_QUANTILE, sups[1:]
    if arity == 1:
        primes, sups = derivative_marks(sups)
        order += primes
    arguments = resolver.each(names.arguments_of(bracket.base), scope)
    value: Expr = Applied(place, partial(_derivative, function, order), arguments)
    for sup in sups:
        if sup.kind != "number":
            raise inverse_or_power(head)
        value = Applied(place, power, (value, resolver.resolve(sup, scope)))
    return with_scripts_of(
        resolver, head, bracket, Noted(place, value, Note(note, (letter,))), scope
    )


def _derivative(function: Callable[..., Node], order: int, *operands: Node) -> Node:
    if not order:
        return function(*operands)
    point = atoms.NAMED(operands[0], param="argument")
    value = function(point)
    for _ in range(order):
        value = partials(value, point)
    return value


def _eulers_constant(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    """Beside `ψ`. What holds for any `γ` holds for this one, so nothing is refuted unfairly."""
    if node.base.text != "\\gamma" or node.sub or not is_called(resolver, "\\psi", scope):
        return None
    if "\\gamma" in resolver.usage.by_base or scope.binds("\\gamma"):
        return None
    value = Applied(node, special_functions.eulers_constant, (Number(node, 1),))
    noted = Noted(node, value, Note("euler constant", ("\\gamma",)))
    return with_superscripts(resolver, noted, node.sups, node, scope)


SPECIAL_FUNCTIONS = Topic(
    forms=(Form(frozenset(_SPECIALS), _end_of_call, _call, r"\psi'(1) = \zeta(2)"),),
    habits=(Habit("syntax", "name script", _eulers_constant, r"\psi(1) = -\gamma"),),
)
