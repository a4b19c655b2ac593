"""A step whose terms all have the same sum, integral or mean follows from the step without it.

That needs no quadrature, and no knowledge of what the operator runs over.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mdx_checks.audit import terms
from mdx_checks.core.context import names
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, leaf


class _Operator(NamedTuple):
    """`tex` has its limits and its measure. It runs over `bound`, or over who knows what."""

    tex: str
    bound: frozenset[str] | None


class _Term(NamedTuple):
    """`rest` is the term without its operator, and `outside` is what that did not cover."""

    operator: _Operator
    rest: Syntax
    outside: tuple[Syntax, ...] = ()


def summands(left: Syntax, right: Syntax) -> tuple[Syntax, Syntax] | None:
    found = _stripped(left), _stripped(right)
    if found[0] is None or found[1] is None or found[0].operator != found[1].operator:
        return None
    bound, outside = found[0].operator.bound, (*found[0].outside, *found[1].outside)
    if bound is None:
        is_constant = all(x.kind == "times" or is_numeral(x) for x in outside)
    else:
        is_constant = not any(bound & _names_in(x) for x in outside)
    return (found[0].rest, found[1].rest) if is_constant else None


def _stripped(node: Syntax) -> _Term | None:
    if node.kind == "product":
        return _of_product(node.parts)
    if node.kind == "integral":
        low, high, body, variables = node.parts
        operator = _Operator(
            f"{low.tex} to {high.tex} by {variables.tex}", _names_in(variables) or None
        )
        return _Term(operator, bracketed(body)) if body.tex else None
    if node.base.is_bracket("\\langle") and not node.sups and node.base.parts[0].kind != "list":
        bound = _names_in(node.sub) if node.sub else None
        operator = _Operator(f"mean {node.sub.tex if node.sub else ''}", bound)
        return _Term(operator, bracketed(node.base.parts[0]))
    if node.kind not in ("sum", "minus", "frac") and not node.is_bracket("(", "[", "\\{"):
        return None
    linear = node.parts[:1] if node.kind == "frac" else node.parts
    found = [x for x in map(_stripped, linear) if x]
    if len(found) < len(linear) or len({x.operator for x in found}) > 1:
        return None
    others = node.parts[len(linear) :]
    rest = node.with_parts([*(x.rest for x in found), *others])
    return _Term(found[0].operator, rest, (*(y for x in found for y in x.outside), *others))


def _of_product(factors: tuple[Syntax, ...]) -> _Term | None:
    for position, factor in enumerate(factors):
        before, after = factors[:position], factors[position + 1 :]
        # After a name, a bracket may hold an argument.
        is_argument = (
            before and names.use_of(before[-1]) and factor.base.is_bracket("(", "[", "\\{")
        )
        if factor.base.kind == "function":
            term, after = _of_sum(factor, after), ()
        elif is_argument or (term := _stripped(factor)) is None:
            continue
        has_gap = any(x.text == "/" or x.base.text in names.DIFFERENTIALS for x in before)
        if term is None or has_gap or any(map(terms.hides_dependence, before)):
            return None
        rest = joined("product", [*before, *_following(before, term.rest, after), *after])
        return _Term(term.operator, rest, (*before, *after, *term.outside))
    return None


def _following(before: Sequence[Syntax], rest: Syntax, after: Sequence[Syntax]) -> list[Syntax]:
    """A dot keeps a bracket from being an argument, but would hide a lost transpose."""
    if not before or before[-1].kind == "times":
        return [rest]
    factors = rest.parts[0].items("product") if rest.is_bracket("(") else [rest]
    if factors[0].base.kind == "name" and not after:
        return list(factors)
    return [leaf("times", "\\cdot", rest.span), rest]


def _of_sum(sign: Syntax, operand: tuple[Syntax, ...]) -> _Term | None:
    if sign.base.text != "sum" or not operand:
        return None
    bound = _names_in(terms.bound_by(sign.sub)) if sign.sub else None
    return _Term(_Operator(sign.tex, bound), bracketed(joined("product", operand)))


def _names_in(node: Syntax) -> frozenset[str]:
    return frozenset(x.text for x in node.walk() if x.kind == "name")
