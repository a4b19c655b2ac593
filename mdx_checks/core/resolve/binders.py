"""What a binder binds: its indices with their limits, or its variable."""

from functools import partial
from typing import NamedTuple

from mdx_checks.core.context.names import is_dots, letters_in
from mdx_checks.core.context.subscripts import (
    bound_letters,
    counts_terms,
    free_letters,
    free_subscripts,
    reaching_letters,
    set_named_in,
)
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.latex.signs import RELATION_SIGNS
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, leaf
from mdx_checks.core.operators.arithmetic import shift
from mdx_checks.core.resolve.resolver import Resolver, Scope, doubted
from mdx_checks.core.resolve.sets import set_in, truth_of
from mdx_checks.core.resolve.tree import Applied, Bound, Expr, tree_node
from mdx_checks.model.diagnostics import MathError

_ASCENDING = {"<": 1, "\\le": 0}


class Running(NamedTuple):
    """An index. With no `high`, it runs as far as what it picks from."""

    letter: str
    low: Expr | None
    high: Expr | None
    # The named set that it runs over, if any.
    within: Syntax | None = None


@tree_node
class OverIndices(Bound):
    """The outermost index comes first. Only values that meet the `conditions` count."""

    indices: tuple[Running, ...]
    conditions: tuple[Expr, ...]
    body: Expr


def is_named_set(usage: Usage, node: Syntax) -> bool:
    return any(
        node.tex in usage.survey.letters[role] for role in ("set of indices", "set of points")
    )


def runs_over_index(sub: Syntax | None, body: Syntax) -> bool:
    if sub is None:
        return False
    return counts_terms(sub, free_subscripts(body))


def _summed_letters(
    resolver: Resolver, sub: Syntax | None, body: Syntax, scope: Scope
) -> list[str]:
    usage = resolver.usage
    named, conditional = bound_letters(sub) if sub else ([], free_subscripts(body))
    if named:
        return list(dict.fromkeys(named))
    possible = [
        x for x in dict.fromkeys(conditional) if x not in usage.sizes and x not in usage.by_base
    ]
    if sub is None:
        possible = [letter for letter in possible if letter in usage.summed]
    moving = [x for x in possible if not scope.binds(x) and x not in scope.fixed]
    return moving or possible[:1]


def over_indices(resolver: Resolver, sign: Syntax, body: Syntax, scope: Scope) -> OverIndices:
    sub, top = sign.sub, next(iter(sign.sups), None)
    if sub and sub.kind == "number":
        # \sum_1^n
        name = leaf("name", "".join(_summed_letters(resolver, None, body, scope)[:1]), sub.span)
        sub = joined("chain", [name, leaf("sign", "=", sub.span), sub]) if name.text else None
    letters = _summed_letters(resolver, sub, body, scope)
    if not letters or (sub is None and len(letters) > 1):
        raise MathError(
            "index",
            "nothing shows which index this runs over",
            sign.span,
            "write it below: `\\sum_i`",
        )
    if "\\infty" in sign.tex:
        raise MathError("unsupported", "infinite sums are limits, which are not checked", sign.span)
    items = _limit_items(sub)
    conditions = [item for item in items if item.kind == "chain" and not _is_start(item, letters)]
    for item in items:
        if item.kind != "chain" and any(part.kind != "name" for part in item.items("product")):
            raise MathError("index", f"`{item.tex}` cannot be an index", item.span)
    indices, unstarted = [], ""
    for letter in letters:
        within = next(
            (x for item in items if (x := set_named_in(item)) and item.parts[0].text == letter),
            None,
        )
        if within and is_named_set(resolver.usage, within) and not top:
            if any(map(scope.binds, letters_in(within))):
                raise MathError("unsupported", "a set that varies is not checked", within.span)
            indices.append(Running(letter, None, None, within))
            of_points = within.tex in resolver.usage.survey.letters["set of points"]
            scope = scope.with_parameters([letter]) if of_points else scope.with_indices([letter])
            continue
        low, high, used_up = _bounds(resolver, letter, letters, items, scope)
        if top:
            high = resolver.resolve(top.parts[-1] if top.kind == "chain" else top, scope)
        if high and not low and (stated := _start_below_one(resolver, letter, conditions, scope)):
            low, start = stated
            conditions.remove(start)
        if used_up and not low and letter not in free_subscripts(body):
            unstarted = letter
        conditions = [condition for condition in conditions if condition is not used_up]
        indices.append(Running(letter, low, high))
        scope = scope.with_indices([letter])
    tests = tuple(truth_of(resolver, condition, scope) for condition in conditions)
    term = resolver.resolve(body, scope)
    if unstarted:
        message = f"`{unstarted}` is read as starting at 1, but nothing says so"
        term = doubted(term, sign, message, "give it a lower limit")
    assert sign.base.binder is not None
    return OverIndices(sign, sign.base.binder, tuple(indices), tests, term)


def _limit_items(sub: Syntax | None) -> list[Syntax]:
    """Keep `i = 1, \\dots, n` in one piece."""
    items = list(sub.items("list")) if sub else []
    if any(map(is_dots, items)) and items[0].kind == "chain":
        name, equals, first = items[0].parts[:3]
        listed = Syntax(
            "bracket", "\\{ \\}", [joined("list", [first, *items[1:]], ",")], first.span
        )
        return [joined("chain", [name, Syntax("sign", "\\in", (), equals.span), listed])]
    return items


def _is_start(item: Syntax, letters: list[str]) -> bool:
    return (
        len(item.parts) == 3
        and item.parts[0].text in letters
        and item.parts[1].text in ("=", "\\in")
    )


def _bounds(
    resolver: Resolver, letter: str, letters: list[str], items: list[Syntax], scope: Scope
) -> tuple[Expr | None, Expr | None, Syntax | None]:
    """A letter's stated limits, and the condition that they use up, if any."""
    later = False
    for item in items:
        later |= item.text == letter
        if item.kind != "chain":
            continue
        first, sign, last = item.parts[0], item.parts[1].text, item.parts[-1]
        if _is_start(item, letters) and (first.text == letter or later):
            if sign == "=":
                return resolver.resolve(last, scope), None, None
            space = set_in(resolver, last, scope)
            if space.numbers != "integer" or space.nonzero or not (space.low and space.high):
                raise MathError(
                    "unsupported", "an index must run over a range of whole numbers", last.span
                )
            return space.low[0], space.high[0], None
        signs = [part.text for part in item.parts[1::2]]
        inside = [part.text for part in item.parts[::2]]
        if letter in inside and last.text not in letters and all(x in _ASCENDING for x in signs):
            low = (
                None
                if first.text in letters
                else _shifted(resolver.resolve(first, scope), _ASCENDING[signs[0]])
            )
            high = _shifted(resolver.resolve(last, scope), -_ASCENDING[signs[-1]])
            return low, high, item if len(set(inside) & set(letters)) == 1 else None
    return None, None, None


def _start_below_one(
    resolver: Resolver, letter: str, conditions: list[Syntax], scope: Scope
) -> tuple[Expr, Syntax] | None:
    """From `k ≥ 0` or `-n < k`, with that condition. An index otherwise starts at 1."""
    for condition in conditions:
        sign = RELATION_SIGNS.get(condition.parts[1].text)
        if sign and sign.bounds and len(condition.parts) == 3:
            low, _, high = condition.parts[:: -1 if sign.turned else 1]
            if high.text == letter and (low.tex == "0" or low.tex.startswith("-")):
                return _shifted(resolver.resolve(low, scope), int(sign.compares == "<")), condition
    return None


def _shifted(limit: Expr, amount: int) -> Expr:
    return Applied(limit.place, partial(shift, amount=amount), (limit,))


def with_later_terms(
    resolver: Resolver, terms: tuple[Syntax, ...], scope: Scope
) -> tuple[Syntax, ...]:
    """In `\\sum_i a_i + b_i` and `\\min_x f(x) + g(x)`, the body takes in the later terms."""
    for position, term in enumerate(terms[:-1]):
        signed = term.unsigned
        factors = signed.items("product")
        for start, sign in enumerate(factors[:-1]):
            letters, binder = set(reaching_letters(sign)), sign.base.binder
            later = [
                n
                for n in range(position + 1, len(terms))
                if letters and letters.intersection(free_letters(terms[n]))
            ]
            if not (later and binder):
                continue
            body, end = joined("product", factors[start + 1 :]), later[-1] + 1
            if binder.over == "index" or binder.name == "lim" or runs_over_index(sign.sub, body):
                if any(x in scope.fixed or scope.binds(x) for x in letters):
                    continue
            elif binder.later_terms == "all":
                end = len(terms)
            elif letters & resolver.usage.declared.keys():
                readings = "an optimum of the later terms too", "of the first term"
                if resolver.choose(signed, *readings, "put the objective in brackets"):
                    continue
            wider = bracketed(joined("sum", [body, *terms[position + 1 : end]]))
            whole = term.replacing(signed, joined("product", [*factors[: start + 1], wider]))
            return (*terms[:position], whole, *with_later_terms(resolver, terms[end:], scope))
    return terms
