"""Sums and products with no last term."""

from collections.abc import Sequence
from functools import partial

from mdx_checks.core.analysis.bound import infinite_sign, variable, varying_with
from mdx_checks.core.analysis.series import INFINITE_PRODUCT, SERIES
from mdx_checks.core.context import names
from mdx_checks.core.context.names import is_infinite
from mdx_checks.core.context.subscripts import bound_letters
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.core.latex.signs import RELATION_SIGNS
from mdx_checks.core.latex.syntax import Syntax, joined, leaf
from mdx_checks.core.limiting.integrands import within
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.operators.arithmetic import ADD, CHOOSE, TIMES, shift, subtract
from mdx_checks.core.operators.atoms import identity, zeros_like
from mdx_checks.core.operators.indexing import PICK
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.resolve.reach import Factors
from mdx_checks.core.resolve.resolver import Resolver, Scope
from mdx_checks.core.resolve.sets import truth_of
from mdx_checks.core.resolve.tree import Applied, Expr, Number, tree_node
from mdx_checks.model.diagnostics import MathError


@tree_node
class Endless(Expr):
    """With no `low` it is endless both ways, and with a `high` it runs down from there."""

    operator: Operator
    letter: Syntax
    low: Expr | None
    high: Expr | None
    conditions: tuple[Expr, ...]
    body: Expr


def picks(usage: Usage, letter: str, body: Syntax) -> bool:
    """Whether it counts the members of a family that no formula defines, and so has an end."""
    for part in body.walk():
        use, scripts = names.use_of(part), [part.sub] if part.sub else []
        scripts += [use.mark] if use and use.mark and use.mark.is_bracket("(", "[") else []
        if part.base.kind != "function" and any(letter in names.letters_in(x) for x in scripts):
            kinds = {x.kind for x in usage.by_base.get(part.base.text, ())}
            is_known = (
                part.base.text in ("\\delta", *usage.survey.letters["recurring"])
                or part.base.is_bracket("\\|")
                or (part.base.text == "C" and part.sups)
            )
            if kinds.isdisjoint(("value", "function")) and not is_known:
                return True
    return False


def end_of_endless(
    resolver: Resolver, factors: Sequence[Syntax], position: int, scope: Scope
) -> int | None:
    sign = factors[position]
    if sign.kind != "script" or position + 1 == len(factors) or not sign.base.binder:
        return None
    if not any(is_infinite(x) for part in sign.parts[1:] for x in part.walk()):
        items = sign.sub.items("list") if sign.sub and not sign.sups else ()
        first = next((x for x in items if x.kind != "name"), None)
        if first is None or first.kind != "chain" or len(first.parts) != 3:
            return None
        letter, relation, limit = first.parts
        is_set = relation.text == "\\in" and limit.base.text in names.INTEGER_SETS
        body = joined("product", factors[position + 1 :])
        is_open = is_set or relation.text in (">", "\\ge")
        bounded = any(
            letter.text in names.letters_in(x) and x.parts[1].text in ("<", "\\le")
            for x in sign.parts[1].items("list")[1:]
            if x.kind == "chain"
        )
        if (
            letter.kind != "name"
            or not is_open
            or bounded
            or picks(resolver.usage, letter.text, body)
        ):
            return None
    return Factors(resolver, factors, scope).end_of_body(position, sign.base.binder)


def endless_of(resolver: Resolver, factors: Sequence[Syntax], scope: Scope) -> Expr:
    sign, body = factors[0], joined("product", factors[1:])
    items = list(sign.sub.items("list")) if sign.sub else []
    if items and items[0].kind != "chain" and not (len(items) > 1 and items[0].kind == "name"):
        # \sum_0^\infty
        items[0] = joined(
            "chain", [_only_counter(resolver, sign, body), leaf("sign", "=", sign.span), items[0]]
        )
    named, conditional = bound_letters(joined("list", items, ",")) if items else ([], [])
    shared = [x for x in items if x.kind == "name"]
    first = next((x for x in items if x.kind == "chain"), None)
    if first is None or not (named or conditional):
        raise MathError(
            "index",
            "nothing shows where this series starts",
            sign.span,
            "write `\\sum_{k=0}^\\infty`",
        )
    letter, low = _start(resolver, first, scope)
    top = (
        sign.sups[0].parts[-1]
        if sign.sups and sign.sups[0].kind == "chain"
        else next(iter(sign.sups), None)
    )
    high = None if top is None or is_infinite(top) else resolver.resolve(top, scope)
    letters = [*shared, letter]
    if any(picks(resolver.usage, x.text, body) for x in letters):
        raise undefined_sequence(sign)
    inner = scope.with_indices(x.text for x in letters)
    conditions = tuple(
        truth_of(resolver, x, inner) for x in items if x is not first and x not in shared
    )
    operator = SERIES if sign.base.text == "sum" else INFINITE_PRODUCT
    tree = resolver.resolve(body, inner)
    for name in reversed(letters):
        tree, conditions = Endless(sign, operator, name, low, high, conditions, tree), ()
    return tree


def _only_counter(resolver: Resolver, sign: Syntax, body: Syntax) -> Syntax:
    letters = set(names.letters_in(body)) & set("nkijm") - resolver.usage.declared.keys()
    if len(letters) != 1:
        raise MathError(
            "index",
            "nothing shows which index this runs over",
            sign.span,
            "write it below: `\\sum_{k=0}`",
        )
    return leaf("name", letters.pop(), sign.span)


def _start(resolver: Resolver, stated: Syntax, scope: Scope) -> tuple[Syntax, Expr | None]:
    letter, sign, low = stated.parts[:3]
    if len(stated.parts) == 5 and is_infinite(stated.parts[4]) and sign.text in ("<", "\\le"):
        letter, low = low, letter
    elif len(stated.parts) != 3 or sign.text not in ("=", ">", "\\ge", "\\in"):
        letter = stated
    if letter.kind != "name":
        raise MathError("index", f"`{stated.tex}` does not say where a series starts", stated.span)
    if sign.text == "\\in":
        if low.base.text not in names.INTEGER_SETS or any(x.kind != "mark" for x in low.sups):
            raise MathError("unsupported", f"a series over `{low.tex}` is not checked", low.span)
        least, hint = names.least_whole(low), "write the limits: `\\sum_{k=1}^\\infty`"
        if least and low.kind == "name" and resolver.choose(low, "starting at 1", "at 0", hint):
            least = 0
        return letter, None if least is None else Number(low, least)
    if is_infinite(low):
        return letter, None
    first = resolver.resolve(low, scope)
    return letter, Applied(low, partial(shift, amount=1), (first,)) if RELATION_SIGNS[
        sign.text
    ].compares == "<" else first


def endless_value(builder: Builder, tree: Endless, env: Env) -> Node:
    k = variable(builder.graph, tree.letter.text, whole=True)
    inner = env.with_indices({tree.letter.text: k})._replace(conditional=True)
    with within(builder, tree.letter):
        term = builder.value(tree.body, inner)
    for condition in builder.values(tree.conditions, inner):
        neutral = (
            zeros_like(term) if tree.operator is SERIES else identity(builder.graph, term.shape[0])
        )
        term = CHOOSE(condition, term, neutral)
    refuse_families(k, term, tree.place)
    builder.at(tree.place)
    low, high = (end and builder.value(end, env) for end in (tree.low, tree.high))
    if low and not infinite_sign(low):
        return tree.operator(k, low, term)
    if tree.operator is not SERIES and not term.is_scalar:
        raise MathError(
            "unsupported", "this product of matrices has no first factor", tree.place.span
        )
    last = high or builder.number(0)
    downwards = tree.operator(k, builder.number(0), substitute(term, {k: subtract(last, k)}))
    join = ADD if tree.operator is SERIES else TIMES
    return downwards if high else join(downwards, tree.operator(k, builder.number(1), term))


def refuse_families(k: Node, body: Node, place: Syntax) -> None:
    for node in varying_with(k, body):
        if node.op is PICK and any(k in at.indices for at in node.args[1:]):
            raise undefined_sequence(place)


def undefined_sequence(place: Syntax) -> MathError:
    message = "a sequence is followed to infinity only if a formula defines it"
    return MathError("unsupported", message, place.span, "define it, as in `given: $a_k := 1/k$`")
