"""`O(h^2)`, `o(h)`, and dots that stand for higher powers: steps that hold up to a remainder."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from mdx_checks.core.analysis.bound import MAY_BE_INFINITE
from mdx_checks.core.analysis.tending import BOUND, LIMIT
from mdx_checks.core.context import names
from mdx_checks.core.context.names import is_dots
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.graph.dims import SCALAR
from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import BOUNDS
from mdx_checks.core.latex.syntax import Syntax, joined, negated
from mdx_checks.core.limiting.integrands import free_in, free_names, is_variable
from mdx_checks.core.limiting.motions import (
    DISTANCE,
    Motion,
    Path,
    bare_side,
    is_whole,
    to_infinity,
    to_zero,
)
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.relations import relation_of
from mdx_checks.core.lower.symbols import read_whole
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import ADD, DIVIDE, ONLY_IF, TIMES, subtract, test
from mdx_checks.core.operators.elementwise import ABS, MAXIMUM, power
from mdx_checks.core.operators.norms import euclidean
from mdx_checks.core.resolve.reach import bracket_after
from mdx_checks.core.resolve.resolver import Resolver, Scope
from mdx_checks.core.resolve.tree import Expr, tree_node
from mdx_checks.model.diagnostics import MathError

ORDERS = {
    **dict.fromkeys(("O", "\\mathcal{O}", "\\mathscr{O}"), "O"),
    **dict.fromkeys(("o", "\\mathcal{o}", "\\omicron"), "o"),
    "\\Theta": "Θ",
    "\\Omega": "Ω",
}
# The `o(g)` that a left side is tried with is `g` times this power of the distance to the limit.
_SLOWLY = Fraction(1, 4)
_MIRRORED = {"\\le": "\\ge", "\\ge": "\\le", "<": ">", ">": "<"}


@tree_node
class Order(Expr):
    """Some function of this order. `head` tells it from every other."""

    head: Syntax
    argument: Expr


class Rest(NamedTuple):
    """An `O(g)` as it was written, or with the last term shown for `g`, the dots after that."""

    head: Syntax
    kind: str
    argument: Syntax


def _is_order(usage: Usage, head: Syntax, following: Syntax | None) -> bool:
    return bool(
        head.kind == "name"
        and head.text in ORDERS
        and following
        and following.is_bracket("(", "[", "\\{")
        and following.parts[0].kind not in ("list", "conditional")
        and head.text not in usage.by_base
        and (head.text not in usage.alone or not following.is_bracket("("))
    )


def end_of_order(
    resolver: Resolver, factors: Sequence[Syntax], position: int, scope: Scope
) -> int | None:
    head = factors[position]
    is_order = not scope.binds(head.text) and _is_order(
        resolver.usage, head, bracket_after(factors, position)
    )
    return position + 2 if is_order and factors[position + 1].kind == "bracket" else None


def order_of_size(resolver: Resolver, factors: Sequence[Syntax], scope: Scope) -> Expr:
    return Order(factors[0], factors[0], resolver.resolve(factors[1].parts[0], scope))


def rests_in(usage: Usage, side: Syntax) -> list[Rest]:
    """Leaving out those under a `\\lim`, which stand for any function of their order."""
    if not any(f"{head} " in side.tex for head in ORDERS):
        return []
    found = []
    for position, part in enumerate(side.parts):
        following = side.parts[position + 1] if position + 1 < len(side.parts) else None
        if part.base.text == "lim":
            break
        if side.kind == "product" and following and _is_order(usage, part, following):
            found.append(Rest(part, ORDERS[part.text], following.parts[0]))
        elif not (found and side.kind == "product" and side.parts[position - 1] is found[-1].head):
            found += rests_in(usage, part)
    return found


def size_of(value: Node) -> Node:
    return ABS(value) if value.is_scalar else euclidean(value)


def _any_of_order(
    builder: Builder, rest: Rest, size: Node, env: Env, like: Node | None = None
) -> Node:
    if (distance := env.bound(DISTANCE)) is None:
        message = f"nothing here says where the argument of `{rest.head.tex}` tends"
        raise MathError("unsupported", message, rest.head.span, "use it in a step with `=`")
    if rest.kind == "o":
        exponent = atoms.constant(builder.graph, -_SLOWLY if distance.param else _SLOWLY)
        size = TIMES(size, power(ABS(distance), exponent))
    shape = like.shape if like else SCALAR
    factor = builder.nodes.setdefault(("order", rest.head, shape), atoms.raw(builder.graph, shape))
    # Zero is of any order, but says nothing of what the step claims.
    return TIMES(size, factor if rest.kind in "Oo" else ADD(ABS(factor), builder.number(1)))


def order_value(builder: Builder, tree: Order, env: Env) -> Node:
    size = size_of(builder.value(tree.argument, env))
    if factor := env.bound(_key(tree.head)):
        return TIMES(factor, size)
    return _any_of_order(builder, Rest(tree.head, ORDERS[tree.head.text], tree.place), size, env)


def _key(head: Syntax) -> str:
    return f"{head.text} {id(head)}"


def _centre(name: Syntax, argument: Syntax) -> Syntax | None:
    """The `a` of `O((x - a)^2)`."""
    for part in argument.walk():
        if part.kind == "sum" and len(part.parts) == 2:
            first, second = part.parts
            if first.tex == name.tex and (second.kind in ("minus", "number")):
                return negated(second)
            if (
                first.kind == "number"
                and second.kind == "minus"
                and second.unsigned.tex == name.tex
            ):
                return first
    return None


def _symbols(usage: Usage, node: Syntax, with_exponents: bool) -> list[Syntax]:
    if (use := names.use_of(node)) and use.base not in usage.constants:
        name = names.without_sups(node, keep=bool(use.mark))
        own = [] if use.base in usage.functions or use.base in names.IDENTITIES else [name]
        return own + [
            x
            for sup in use.sups[bool(use.mark) :]
            for x in _symbols(usage, sup, True)
            if with_exponents
        ]
    parts = node.parts[:1] if node.kind == "script" and not with_exponents else node.parts
    parts = (node.parts[0], *parts[2:]) if node.kind == "script" else parts
    return [x for part in parts for x in _symbols(usage, part, with_exponents)]


def _grows(name: Syntax, argument: Syntax) -> bool:
    """Whether it is plainly a negative power of this name."""
    factors = argument.items("product")
    if argument.kind == "frac" or (len(factors) > 2 and factors[1].text == "/"):
        top, *below = argument.parts
        return name.tex not in free_names(top) and below[-1].base.tex == name.tex
    return argument.base.tex == name.tex and any(x.kind == "minus" for x in argument.sups)


def implied_motions(usage: Usage, rests: Sequence[Rest], link: Link) -> list[Motion]:
    """With no limit stated, a real symbol inside goes to 0, and a whole one to infinity."""
    arguments = [rest.argument for rest in rests]
    found = [x for argument in arguments for x in _symbols(usage, argument, False)]
    found = found or [x for argument in arguments for x in _symbols(usage, argument, True)]
    if not found:
        letters = sorted(free_in(link) - ORDERS.keys() - usage.constants - usage.functions)
        found = [x for x in link.walk() if x.kind == "name" and [x.text] == letters]
    symbols = list({x.tex: x for x in found}.values())
    real = [x for x in symbols if not is_whole(usage, x)]
    is_defined = any((d := usage.declared.get(x.tex)) and d.kind == "value" for x in symbols)
    if (
        not symbols
        or is_defined
        or (real and len(real) < len(symbols))
        or not all(map(is_variable, symbols))
    ):
        raise needs_a_limit(link, "nothing shows which symbol tends where in this step", symbols)
    if growing := [x for x in real if any(_grows(x, argument) for argument in arguments)]:
        message = f"by default `{growing[0].tex}` tends to 0, but there this remainder grows"
        hint = f"state the limit, as in `given: ${growing[0].tex} \\to \\infty$`"
        raise MathError("approximation", message, link.extent, hint)
    motions: list[Motion] = []
    for name in real:
        centre = next(filter(None, (_centre(name, argument) for argument in arguments)), None)
        if not any(name.tex in [y.tex for y in _symbols(usage, x.target, True)] for x in motions):
            motions.append(Motion(name, centre) if centre else to_zero(name))
    return motions or list(map(to_infinity, symbols))


def needs_a_limit(link: Link, message: str, symbols: Sequence[Syntax]) -> MathError:
    name = symbols[0].tex if symbols else "h"
    target = "\\infty" if name in ("n", "N") else "0"
    return MathError(
        "approximation",
        message,
        link.extent,
        f"state the limit, as in `given: ${name} \\to {target}$`",
    )


def is_vanishing(
    path: Path, link: Link, ratio: Node, failure: str, operator: Operator = LIMIT
) -> Relation:
    place = link.place
    value = MAY_BE_INFINITE(path.limit(ratio, operator))
    relation = relation_of("=", value, path.builder.number(0), place, path.outer)
    stated = " and ".join(f"`{motion.tex}`" for motion in path.motions)
    return replace(relation, failure=f"as {stated}, {failure}")


def _split(side: Syntax, rests: Sequence[Rest]) -> tuple[Syntax | None, list[Rest]]:
    """A side without the terms that are only a remainder, which take any shape, and those terms."""
    kept, whole = [], []
    for term in side.items("sum"):
        factors = term.unsigned.items("product")
        own = [x for x in rests if x.head is factors[0] and (len(factors) == 2 or is_dots(term))]
        whole += own
        kept += [term] * (not own)
    return (joined("sum", kept) if kept else None), whole


def with_any_rest(
    builder: Builder, side: Syntax, rests: Sequence[Rest], env: Env, like: Node | None = None
) -> Node:
    """A left side: each remainder is any function of its order."""
    shown, whole = _split(side, rests)
    value = read_whole(builder, shown, env, like) if shown else None
    for rest in whole:
        term = _any_of_order(
            builder, rest, size_of(builder.read(rest.argument, env)), env, value or like
        )
        value = ADD(value, term) if value else term
    assert value is not None
    return value


def up_to_a_rest(
    builder: Builder,
    link: Link,
    rests: tuple[list[Rest], list[Rest]],
    motions: list[Motion],
    is_stated: bool,
    env: Env,
) -> list[Relation]:
    sides, sign = [link.left, bare_side(link.right)], link.sign.text
    if sign not in ("=", "\\approx", "\\sim", *BOUNDS):
        raise MathError("unsupported", f"`{sign}` is not checked up to a remainder", link.sign.span)
    path = Path(builder, motions, env, *sides)
    if not rests[1]:
        readings = "an expansion of the right side", "true of any remainder"
        hint, is_dotted = "put the side with the remainder on the right", is_dots(rests[0][0].head)
        if sign == "=" and not is_dotted and builder.choose(link.place, *readings, hint):
            left = with_any_rest(builder, sides[0], rests[0], path.env)
            gap = size_of(subtract(left, builder.read(sides[1], path.env)))
            return [is_vanishing(path, link, test(gap, 1), "the remainder need not be zero")]
        sides, rests, sign = sides[::-1], rests[::-1], _MIRRORED.get(sign, sign)
    shown, whole = _split(sides[1], rests[1])
    kinds, nested = {rest.kind for rest in rests[1]}, [x for x in rests[1] if x not in whole]
    if len(kinds) > 1 or (kinds & {"Θ", "Ω"} and nested):
        raise MathError("unsupported", "these remainders are not checked together", sides[1].span)

    def right_with(chosen: Rest | None) -> Node | None:
        factors = {_key(x.head): builder.number(int(x is chosen)) for x in nested}
        return builder.read(shown, path.env.with_parameters(factors)) if shown else None

    right = right_with(None)
    left = with_any_rest(builder, sides[0], rests[0], path.env, right)
    builder.at(*sides)
    gap = subtract(left, right) if right else left
    if sign in BOUNDS:
        gap = MAXIMUM(
            gap if sign in ("\\le", "<") else subtract(atoms.zeros_like(gap), gap),
            builder.number(0),
        )
    sizes = [size_of(builder.read(rest.argument, path.env)) for rest in whole]
    sizes += [size_of(subtract(right_with(rest) or left, right or left)) for rest in nested]
    allowed, kind = reduce(ADD, sizes), kinds.pop()
    error = size_of(gap)
    if not is_stated and not path.is_far:
        # By default a real symbol goes to 0, which cannot be meant if the remainder then grows.
        arguments = reduce(ADD, [size_of(builder.read(x.argument, path.env)) for x in rests[1]])
        if path.t in arguments.indices:
            error = ONLY_IF(test(path.limit(arguments), 0), error)
    written = " + ".join(f"`{x.argument.tex}`" for x in rests[1])
    found = []
    if kind == "o":
        failure = f"the remainder does not vanish beside {written}: their ratio tends to {{}}"
        found.append(is_vanishing(path, link, DIVIDE(error, allowed), failure))
    if kind in "OΘ":
        failure = f"the remainder outgrows every multiple of {written}"
        found.append(is_vanishing(path, link, DIVIDE(error, allowed), failure, BOUND))
    if kind in "ΘΩ":
        failure = f"the remainder falls below every multiple of {written}"
        found.append(is_vanishing(path, link, DIVIDE(allowed, error), failure, BOUND))
    if any(_is_under_a_function(sides[1], rest.head) for rest in nested):
        for relation in found:
            message = "a remainder inside a power or a function is checked only to first order"
            builder.doubt(relation.left, nested[0].head, message, "write it as a term of its own")
    return found


def _is_under_a_function(node: Syntax, head: Syntax) -> bool:
    inside = next((part for part in node.parts if head in part.walk()), None)
    is_curved = node.kind in ("script", "root") or any(
        x.base.kind == "function" for x in node.parts
    )
    return inside is not None and (is_curved or _is_under_a_function(inside, head))
