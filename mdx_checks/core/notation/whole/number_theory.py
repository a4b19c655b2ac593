"""What `\\bmod` applies to, sums over divisors, `n!!`, and the functions of Euler and Möbius."""

from collections.abc import Sequence

from mdx_checks.core.context import names
from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.latex.signs import (
    CONGRUENT,
    DIVIDES,
    INCONGRUENT,
    IS_PRIME_SIGN,
    NOT_DIVIDING,
    RECURS,
)
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, leaf, scripted
from mdx_checks.core.lower.builder import Builder, Env, Rules
from mdx_checks.core.notation.special_calls import is_called
from mdx_checks.core.notation.topic import Topic
from mdx_checks.core.notation.whole import recurrences, residues
from mdx_checks.core.notation.whole.moduli import MODULI
from mdx_checks.core.operators.arithmetic import ONLY_IF, test
from mdx_checks.core.operators.atoms import CONSTANT, SIZE, rational
from mdx_checks.core.operators.elementwise import ABS
from mdx_checks.core.operators.integers import DOUBLE_FACTORIAL, MOEBIUS, TOTIENT
from mdx_checks.core.operators.special_functions import NORMAL_DENSITY
from mdx_checks.core.resolve.callees import with_scripts_of
from mdx_checks.core.resolve.reach import Factors, bracket_after
from mdx_checks.core.resolve.resolver import Form, Habit, Resolver, Scope
from mdx_checks.core.resolve.tree import Applied, Expr, Noted, tree_node
from mdx_checks.model.problem import Note

_BRACKETS = "put what is divided in brackets"


@tree_node
class Totient(Expr):
    """Outside number theory, `φ` of a whole number may be the normal density too."""

    operand: Expr
    is_certain: bool


def _mod_in(term: Syntax) -> int:
    """Where the last `\\bmod` stands among the factors; 0 if there is none."""
    return max((n for n, x in enumerate(term.items("product")) if x.text == "\\bmod"), default=0)


def _in_product(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    if not (at := _mod_in(node)):
        return None
    before, after = node.parts[:at], node.parts[at + 1 :]
    sign = next((n for n, x in enumerate(after) if x.kind == "times"), 0)
    if sign and resolver.choose(
        node, "a remainder by the product", "by its first factor", _BRACKETS
    ):
        inner = bracketed(joined("product", node.parts[: at + 1 + sign]))
        return resolver.resolve(joined("product", [inner, *after[sign:]]), scope)
    binder = max((n + 1 for n, x in enumerate(before) if x.base.binder and x.sub), default=0)
    if binder and resolver.choose(node, "a remainder of the whole", "of each term", _BRACKETS):
        inner = bracketed(joined("product", node.parts[binder:]))
        return resolver.resolve(joined("product", [*before[:binder], inner]), scope)
    value, modulus = (resolver.resolve(joined("product", x), scope) for x in (before, after))
    return residues.Reduced(node, value, modulus)


def _taking_in(terms: Sequence[Syntax]) -> Syntax:
    """The last term's `\\bmod` applied to all the terms."""
    last = terms[-1].unsigned
    dividend = joined("product", last.parts[: _mod_in(last)])
    whole = joined("sum", [*terms[:-1], terms[-1].replacing(last, dividend)])
    return joined("product", [bracketed(whole), *last.parts[_mod_in(last) :]])


def _in_negation(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    return resolver.resolve(_taking_in([node]), scope) if _mod_in(node.parts[0]) else None


def _in_sum(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    """`a + b \\bmod m` is written for both groupings, unless the terms show which is meant."""
    terms = list(node.parts)
    found = [n for n, term in enumerate(terms) if _mod_in(term.unsigned)]
    if not found:
        return None
    at, factors = found[0], terms[found[0]].unsigned.parts
    split = _mod_in(terms[at].unsigned)
    dividend, modulus = (joined("product", x) for x in (factors[:split], factors[split + 1 :]))
    is_plain = len(found) > 1 or any(
        term.unsigned.tex == dividend.tex or modulus.tex in names.letters_in(term)
        for term in terms[:at]
    )
    if (
        at
        and not is_plain
        and resolver.choose(node, "a remainder of one term", "of all", _BRACKETS)
    ):
        return resolver.resolve(
            joined("sum", [_taking_in(terms[: at + 1]), *terms[at + 1 :]]), scope
        )
    if [x.tex for x in terms[at + 1 :]] == ["-1"] and resolver.choose(
        node, "a remainder less 1", "a remainder by one less", "add brackets"
    ):
        wider = bracketed(joined("sum", [modulus, terms.pop()]))
        terms[at] = terms[at].replacing(
            terms[at].unsigned, joined("product", [*factors[: split + 1], wider])
        )
        return resolver.resolve(joined("sum", terms), scope)
    for n in found:
        terms[n] = (
            terms[n].replacing(terms[n].unsigned, bracketed(terms[n].unsigned))
            if n
            else bracketed(terms[n])
        )
    return resolver.resolve(node.with_parts(terms), scope)


def _modulo(resolver: Resolver, node: Syntax, scope: Scope) -> Expr:
    return residues.Modulo(node, *resolver.each(node.parts, scope))


def _double_factorial(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    return Applied(node, DOUBLE_FACTORIAL, resolver.each(node.parts, scope)) if node.text else None


def _dividing(sign: Syntax) -> Syntax | None:
    """The `d \\mid n` that opens a subscript, if nothing else there says how far `d` runs."""
    first = sign.sub.items("list")[0] if sign.sub else sign
    if first.kind != "chain" or first.parts[1].text != DIVIDES or first.parts[0].kind != "name":
        return None
    return None if sign.sups else first


def _end_of_divisor_sum(
    resolver: Resolver, factors: Sequence[Syntax], position: int, scope: Scope
) -> int | None:
    sign = factors[position]
    if not (_dividing(sign) and sign.base.binder and position + 1 < len(factors)):
        return None
    return Factors(resolver, factors, scope).end_of_body(position, sign.base.binder)


def _divisor_sum(resolver: Resolver, factors: Sequence[Syntax], scope: Scope) -> Expr:
    sign, stated = factors[0], _dividing(factors[0])
    assert stated and sign.sub and sign.base.binder
    letter, span = stated.parts[0], stated.span
    size = Syntax("bracket", "| |", [stated.parts[2]], span)
    top = Syntax("bracket", "\\lfloor \\rfloor", [size], span)
    items = [joined("chain", [letter, leaf("sign", "=", span), leaf("number", "1", span)])]
    items += sign.sub.items("list")
    if letter.text == "p":
        items.append(
            joined("chain", [letter, leaf("sign", IS_PRIME_SIGN, span), leaf("text", "", span)])
        )
    counted = scripted(sign.base, joined("list", items, ","), top)
    value: Expr = sign.base.binder.resolve(resolver, counted, joined("product", factors[1:]), scope)
    # Every number divides 0.
    value = Applied(sign, _unless_zero, (value, resolver.resolve(stated.parts[2], scope)))
    return Noted(sign, value, Note("primes", ("p",))) if letter.text == "p" else value


def _unless_zero(value: Node, number: Node) -> Node:
    return ONLY_IF(test(ABS(number), 1), value)


def _end_of_call(
    resolver: Resolver, factors: Sequence[Syntax], position: int, scope: Scope
) -> int | None:
    head, bracket = factors[position], bracket_after(factors, position)
    if not (bracket and bracket.is_bracket("(") and is_called(resolver, head.text, scope)):
        return None
    if bracket.parts[0].kind in ("list", "chain", "conditional"):
        return None
    if resolver.usage.survey.letters["arithmetic"]:
        return position + 2
    may_be = head.text == "\\varphi" and not is_called(resolver, "\\Phi", scope)
    return (
        position + 2
        if may_be and resolver.probe(resolver.resolve(bracket, scope), _is_whole)
        else None
    )


def _is_whole(node: Node) -> bool:
    number = rational(node)
    of_sizes = all(x.args or x.op in (SIZE, CONSTANT) for x in reachable([node]))
    return number.denominator == 1 if number is not None else node.is_scalar and of_sizes


def _call(resolver: Resolver, factors: Sequence[Syntax], scope: Scope) -> Expr:
    head, bracket = factors
    place, operand = joined("product", [head, bracket.base]), resolver.resolve(bracket.base, scope)
    value: Expr = Totient(place, operand, bool(resolver.usage.survey.letters["arithmetic"]))
    if head.text == "\\mu":
        value = Noted(place, Applied(place, MOEBIUS, (operand,)), Note("moebius", (head.text,)))
    return with_scripts_of(resolver, head, bracket, value, scope)


def _totient_value(builder: Builder, tree: Totient, env: Env) -> Node:
    letter, operand = tree.place.parts[0].text, builder.value(tree.operand, env)
    if tree.is_certain:
        builder.notes[Note("totient", (letter,))] = None
    elif builder.follows(letter, "totient", "normal density"):
        return NORMAL_DENSITY(operand)
    residues.if_prime(builder, tree.operand.place, env)
    return TOTIENT(operand)


WHOLE_NUMBERS = Topic(
    forms=(
        Form(
            frozenset(("sum", "prod")), _end_of_divisor_sum, _divisor_sum, r"\sum_{d \mid 6} d = 12"
        ),
        Form(frozenset(("\\varphi", "\\phi", "\\mu")), _end_of_call, _call, r"\varphi(12) = 4"),
    ),
    habits=(
        *MODULI,
        *recurrences.RECURRENCES,
        Habit("syntax", "product", _in_product, r"2 a \bmod 2 = 0"),
        Habit("syntax", "minus", _in_negation, r"-1 \bmod 5 = 4"),
        Habit("syntax", "sum", _in_sum, r"a - a \bmod b = b \lfloor a / b \rfloor"),
        Habit("syntax", "modulo", _modulo, r"a + m \equiv a \pmod{m}"),
        Habit("syntax", "factorial", _double_factorial, r"n!! \, (n - 1)!! = n!"),
    ),
    rules=Rules(
        {
            residues.Reduced: residues.remainder_value,
            residues.Modulo: residues.misplaced_modulus,
            Totient: _totient_value,
            recurrences.Term: recurrences.term_value,
        },
        {
            **dict.fromkeys((CONGRUENT, INCONGRUENT), residues.congruence),
            **dict.fromkeys((DIVIDES, NOT_DIVIDING), residues.divisibility),
            IS_PRIME_SIGN: residues.primality,
            RECURS: recurrences.stated,
        },
    ),
)
