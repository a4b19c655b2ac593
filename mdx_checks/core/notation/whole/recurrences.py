"""Hypotheses such as `F_n = F_{n-1} + F_{n-2}`, which define a sequence term by term."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial, reduce
from itertools import chain
from typing import NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.context.starts import number_of, require_within_end, start_of
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.context.vectors import inference_key
from mdx_checks.core.graph.dims import SCALAR, Shape
from mdx_checks.core.graph.node import Node, Symbol
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import RECURS
from mdx_checks.core.latex.syntax import Syntax, leaf, scripted
from mdx_checks.core.lower.builder import Builder, Env, Statement
from mdx_checks.core.lower.symbols import whole_value
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import HADAMARD
from mdx_checks.core.operators.sequences import (
    EARLIER,
    STEP,
    TERM,
    TOGETHER,
    Recurrences,
    Recursion,
)
from mdx_checks.core.resolve.letters.entries import index_of
from mdx_checks.core.resolve.letters.lookup import look_up
from mdx_checks.core.resolve.letters.superscripts import Found, finish
from mdx_checks.core.resolve.resolver import Habit, Resolver, Scope, doubted
from mdx_checks.core.resolve.tree import Expr, Fitting, Related, tree_node
from mdx_checks.model.diagnostics import NOWHERE, MathError

# Among the indices of an `Env`, this marks the body of a recurrence.
_WITHIN = "within a recurrence"
# The most first terms that a recurrence may need.
_HIGHEST_ORDER = 32
_USUAL_STEPS = "ijkmn"


class WrittenTerm(NamedTuple):
    """A term: `name` tells `x_k` from `x^{(k)}`, and `slot` is what counts it."""

    name: str
    slot: Syntax
    node: Syntax

    @property
    def offset(self) -> tuple[str, int] | None:
        return names.offset_in(self.slot)

    def numbered(self, number: int) -> Syntax:
        written = names.written_number(number, self.slot)
        return names.without_sups(self.node, self.name[-1] == "^").replacing(self.slot, written)


def _written(node: Syntax) -> WrittenTerm | None:
    use = names.use_of(node) if node.kind == "script" else None
    if use and use.sups and use.sups[0].is_bracket("("):
        return WrittenTerm(use.base + "^", use.sups[0].parts[0], node)
    return WrittenTerm(use.base + "_", use.sub, node) if use and use.sub else None


def _terms_in(*sides: Syntax) -> Iterator[WrittenTerm]:
    return (found for side in sides for node in side.walk() if (found := _written(node)))


def _subject(link: Link) -> WrittenTerm | None:
    """The term that stands alone on the left."""
    found = _written(link.left)
    is_bare = found and len(link.left.sups) + bool(link.left.sub) == 1
    return found if found and is_bare and found.offset else None


def _is_rule(term: WrittenTerm) -> bool:
    return bool(term.offset and term.offset[0])


def _recursive_function(link: Link) -> str | None:
    """The `T` of `T(n) = 2 T(n - 1) + 1`."""
    head, *rest = link.left.items("product")
    if link.sign.text not in ("=", ":=") or len(rest) != 1 or not rest[0].is_bracket("(", "["):
        return None
    term = WrittenTerm(head.text, rest[0].parts[0], head)
    recurs = head.kind == "name" and head.text in names.letters_in(link.right)
    return head.text if recurs and _is_rule(term) and term.slot.tex[0] in _USUAL_STEPS else None


@lru_cache(maxsize=1024)
def _subscripted(node: Syntax, called: frozenset[str]) -> Syntax:
    """`T(n)` as `T_n`. Cached, so that two links still share a side."""
    if called.isdisjoint(names.letters_in(node)) or not node.parts:
        return node
    parts: list[Syntax] = []
    for part in (_subscripted(part, called) for part in node.parts):
        if node.kind == "product" and parts and parts[-1].text in called and names.is_round(part):
            term = scripted(parts[-1], part.base.parts[0], *part.sups)
            parts[-1] = Syntax("script", "", term.parts, term.span.to(part.span))
        else:
            parts.append(part)
    return parts[0] if len(parts) == 1 < len(node.parts) else node.with_parts(parts)


def _with_argument(link: Link) -> tuple[str, str] | None:
    """The `T` and `(x)` of `T_{n+1}(x) = 2x T_n(x) - T_{n-1}(x)`."""
    head, *rest = link.left.items("product")
    term = _written(head) if len(rest) == 1 and rest[0].is_bracket("(") else None
    members = (x for x in link.right.walk() if x.sub and x.base.text == head.base.text)
    recurs = term and _is_rule(term) and any(members)
    return (head.base.text, rest[0].tex) if recurs and link.sign.text in ("=", ":=") else None


def _without_argument(
    givens: Sequence[Link], body: Sequence[Link], base: str, argument: str
) -> tuple[Sequence[Link], Sequence[Link]]:
    """Only if every term has that same argument."""

    @cache
    def stripped(node: Syntax) -> Syntax:
        parts: list[Syntax] = []
        for before, part in zip((None, *node.parts), node.parts, strict=False):
            follows = before and before.base.text == base and part.base.kind == "bracket"
            if before and before.sub and follows and part.base.tex == argument:
                parts[-1] = Syntax(
                    "script", "", (*before.parts, *part.sups), before.span.to(part.span)
                )
            elif follows or (part.base.text == base and part.sub and node.kind != "product"):
                raise LookupError
            else:
                parts.append(
                    stripped(part)
                    if base in names.letters_in(part) and part.base.text != base
                    else part
                )
        if len(parts) == 1 < len(node.parts):
            return parts[0]
        return node if tuple(parts) == node.parts else node.with_parts(parts)

    try:
        return [x.with_sides(stripped) for x in givens], [x.with_sides(stripped) for x in body]
    except LookupError:
        message = f"a recurrence of functions is checked only at `{argument}`"
        raise MathError("unsupported", message) from None


def _without_endless_ranges(links: list[Link]) -> list[Link]:
    """Where it defines no sequence, `k = 0, 1, 2, …` after an update says nothing."""
    updates = {
        (x.sign.span.formula, x.chain)
        for x in links
        if x.ranges and _written(x.left) and x.left.base.text in names.letters_in(x.right)
    }
    return [_bounded(x) if (x.sign.span.formula, x.chain) in updates else x for x in links]


@lru_cache(maxsize=256)
def _bounded(link: Link) -> Link:
    kept = tuple(x for x in link.ranges if not _is_endless(x))
    return link if kept == link.ranges else replace(link, ranges=kept)


def _is_endless(stated: Syntax) -> bool:
    values = stated.parts[2].items("list")
    return names.is_dots(values[-1]) and names.counts_in_ones(values)


def _with_recurrences(
    givens: Sequence[Link], body: Sequence[Link]
) -> tuple[list[Link], list[Link]]:
    assumed, claimed = map(_without_endless_ranges, _marked(givens, body))
    return assumed, claimed


def _marked(givens: Sequence[Link], body: Sequence[Link]) -> tuple[list[Link], list[Link]]:
    """A recurrence and its first values get a sign of their own, and so define no single name."""
    if called := frozenset(filter(None, map(_recursive_function, givens))):
        subscripted = partial(_subscripted, called=called)
        givens, body = ([x.with_sides(subscripted) for x in links] for links in (givens, body))
    for base, argument in filter(None, map(_with_argument, givens)):
        givens, body = _without_argument(givens, body, base, argument)
    equations = {
        link: subject
        for link in givens
        if link.sign.text in ("=", ":=")
        and link.left.kind == "script"
        and (subject := _subject(link))
    }
    rules = {x.name: link for link, x in equations.items() if _is_rule(x) and _looks_back(link, x)}
    if not rules:
        return list(givens), list(body)
    wholes = {
        x.text for link in givens if link.sign.text == "\\in" for x in link.left.items("list")
    }
    cyclic = [name for name in rules if name in _reached(name, rules) and name[:-1] not in wholes]
    own = {
        (x.name, x.slot.tex)
        for name in cyclic
        for x in _terms_in(rules[name].left, rules[name].right)
    }
    others = [x for link in (*givens, *body) for x in _terms_in(link.left, link.right)]
    # `x_{k+1} = …` with no other term in sight is one step, which is a plain definition.
    if all((x.name, x.slot.tex) in own for x in others if x.name in cyclic):
        return list(givens), list(body)
    marked = list(givens)
    for number, link in enumerate(givens):
        term = equations.get(link)
        if term and term.name in cyclic and (link is rules[term.name] or not _is_rule(term)):
            assert term.offset
            _refuse_derivatives(link, term.name)
            start = start_of(link, term.offset[0], givens) if _is_rule(term) else None
            if _is_rule(term):
                require_within_end(link, term.offset, [*givens, *body], partial(_is_of, term.name))
            marked[number] = _with_sign(link, term.offset[0], start)
    return marked, list(body)


def _refuse_derivatives(rule: Link, name: str) -> None:
    """Within its rule, an earlier term is a bare value, whose derivative would be zero."""
    operands = [b for a, b in rule.right.side_by_side() if names.is_derivative(a)]
    for node in rule.right.walk():
        if names.is_derivative(node) or node.kind == "integral":
            operands += node.parts[2 if node.kind == "integral" else 0].items("product")
        elif any(sup.text == "'" for sup in node.sups):
            operands.append(node)
    if any(_is_of(name, x) for operand in operands for x in operand.unbracketed.items("sum")):
        message = "a recurrence that differentiates or integrates its terms is not checked"
        raise MathError("unsupported", message, rule.extent, "define each term by itself")


def _is_of(name: str, node: Syntax) -> bool:
    term = _written(node)
    return term is not None and term.name == name


@lru_cache(maxsize=256)
def _with_sign(link: Link, letter: str, start: int | None) -> Link:
    """A rule's stated start becomes its one condition."""
    span = link.sign.span
    marked = replace(link, sign=leaf("sign", RECURS, span), ranges=())
    if start is None:
        return marked
    sides = leaf("name", letter, span), names.written_number(start, link.sign)
    return replace(marked, conditions=(Link(leaf("sign", "\\ge", span), *sides, link.chain),))


def _looks_back(link: Link, subject: WrittenTerm) -> bool:
    """Whether it gives each term by earlier ones, with no end."""
    assert subject.offset
    letter, lead = subject.offset
    summed = {
        x
        for part in link.right.walk()
        if part.base.binder and part.sub
        for x in names.letters_in(part.sub)
    }
    for term in _terms_in(link.right):
        if term.name != subject.name or not (letters := set(names.letters_in(term.slot))):
            continue
        is_later = term.offset and term.offset[0] == letter and term.offset[1] >= lead
        if is_later or not letters <= {letter, *summed}:
            return False
    return all(map(_is_endless, link.ranges))


def _reached(name: str, rules: dict[str, Link]) -> list[str]:
    """The sequences that this one's rule leads to."""
    found: list[str] = []
    for link in (rules[x] for x in chain([name], found)):
        for term in _terms_in(link.right):
            if term.name in rules and term.name not in found and names.letters_in(term.slot):
                found.append(term.name)
    return found


@lru_cache(maxsize=64)
def _stated(usage: Usage) -> dict[str, list[tuple[WrittenTerm, Link]]]:
    """For each sequence, its rule and then its first values."""
    found: dict[str, list[tuple[WrittenTerm, Link]]] = {}
    for link in usage.hypotheses:
        if link.sign.text == RECURS and (term := _subject(link)):
            own = found.setdefault(term.name, [])
            own.insert(0 if _is_rule(term) else len(own), (term, link))
    return {name: own for name, own in found.items() if _is_rule(own[0][0])}


@tree_node
class Term(Expr):
    """Of the sequence with this name."""

    name: str
    position: Expr


@lru_cache(maxsize=64)
def _looking_ahead(usage: Usage) -> dict[str, Link]:
    """Hypotheses such as `G_t = r_t + γ G_{t+1}`, which are read for their one `t` alone."""
    found = {}
    for link in usage.hypotheses:
        subject = _subject(link) if link.sign.text in ("=", ":=") else None
        is_for_one = subject and usage.free_indices.isdisjoint(names.letters_in(subject.slot))
        if subject and is_for_one and _is_rule(subject) and not _looks_back(link, subject):
            found[subject.name] = link
    return found


def _past_the_rule(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    term, use = _written(node), names.use_of(node)
    link = _looking_ahead(resolver.usage).get(term.name) if term else None
    if not (term and use and link):
        return None
    if any(x.slot.tex == term.slot.tex for x in _terms_in(link.left, link.right)):
        return None
    value = finish(resolver, look_up(resolver, use, node, scope), node, scope)
    message = f"`{link.tex}` is not read as a recurrence, so it says nothing of `{node.tex}`"
    return doubted(value, node, message, "give each term by earlier ones, or state this one too")


def _term(resolver: Resolver, node: Syntax, scope: Scope) -> Expr | None:
    stated = _stated(resolver.usage)
    if _looking_ahead(resolver.usage) and (value := _past_the_rule(resolver, node, scope)):
        return value
    term = _written(node) if stated else None
    if term is None or term.name not in stated or scope.binds(names.without_sups(node).tex):
        return None
    value = Term(node, term.name, index_of(resolver, term.slot, scope))
    if term.name[-1] == "_":
        return finish(resolver, Found(value, (), node.sups), node, scope)
    return finish(
        resolver, Found(value, (node.sub,) if node.sub else (), node.sups[1:]), node, scope
    )


def stated(builder: Builder, tree: Related, env: Env) -> list[Relation]:
    """The terms are built to meet it, so it leaves nothing to solve."""
    return []


def term_value(builder: Builder, tree: Term, env: Env) -> Node:
    position, name = builder.value(tree.position, env), tree.name
    group = _group(builder.usage, name)
    rules = [_stated(builder.usage)[x][0][1] for x in group]
    used = {x for link in rules for x in names.letters_in(link.right)}
    used -= {x for link in rules for x in names.letters_in(link.left)}
    if _WITHIN not in env.indices and used & {*env.parameters, *env.indices}:
        raise MathError("unsupported", "a recurrence that varies with a parameter is not checked")
    firsts = _firsts(builder, name, _start(builder.usage, group))
    if (number := atoms.rational(position)) in firsts:
        return firsts[int(number or 0)]
    shape = _shape(builder, name, firsts)
    step = builder.graph.node(STEP, (), group)
    if env.indices.get(_WITHIN) is step:
        earlier = EARLIER(position, param=(name, shape))
        earlier.complex = any(first.complex for first in firsts.values())
        return earlier
    if ("recurrence", group) not in builder.nodes:
        builder.nodes["recurrence", group] = _together(builder, group, step)
    parts = builder.nodes["recurrence", group]
    return TERM(position, parts, param=(parts.param, name, shape))


def _group(usage: Usage, name: str) -> tuple[str, ...]:
    """The sequences that are defined through this one, and it through them."""
    rules = {x: own[0][1] for x, own in _stated(usage).items()}
    return tuple(sorted({name, *(x for x in _reached(name, rules) if name in _reached(x, rules))}))


def _start(usage: Usage, group: tuple[str, ...]) -> int:
    """At the first value stated, or else at the lowest of `x_0` and `x_1` that is written."""
    firsts = [term for name in group for term, _ in _stated(usage)[name][1:]]
    written = [
        scripted(leaf("name", x.use.base, NOWHERE), x.use.sub, *x.use.sups)
        for x in usage.survey.occurrences
    ]
    written += [link.left for link in usage.hypotheses]
    terms = [term for term in _terms_in(*written) if term.name in group]
    numbers = [x.offset[1] for x in firsts or terms if x.offset and not x.offset[0]]
    return min(numbers) if firsts else min((x for x in numbers if x <= 1), default=0)


def _firsts(builder: Builder, name: str, start: int) -> dict[int, Node]:
    """Those that no hypothesis gives are symbols."""
    (subject, rule), *given = _stated(builder.usage)[name]
    assert subject.offset
    letter, lead = subject.offset
    referred = [x.offset for x in _terms_in(rule.right) if x.name in _stated(builder.usage)]
    order = max(lead - x[1] if x and x[0] == letter else 1 for x in referred)
    for stated_start in rule.conditions:
        order = max(order, (number_of(stated_start.right) or 0) + lead - start)
    if order > _HIGHEST_ORDER:
        raise MathError(
            "unsupported", f"a recurrence may need at most {_HIGHEST_ORDER} first terms"
        )
    values = {
        term.offset[1]: _last_side(builder.usage, link) for term, link in given if term.offset
    }
    env, firsts = Env(Statement()), {}
    for number in sorted({*values, *range(start, start + order)}):
        key = ("first term", name, number)
        if key not in builder.nodes:
            tree = builder.tree(values[number], env) if number in values else None
            if isinstance(tree, Fitting) and _is_array(builder.usage, name[:-1]):
                like = _symbol(builder, subject.numbered(number), rule)
                builder.nodes[key] = whole_value(builder, tree, env, like)
            else:
                builder.nodes[key] = (
                    builder.value(tree, env)
                    if tree
                    else _symbol(builder, subject.numbered(number), rule)
                )
        firsts[number] = builder.nodes[key]
    return firsts


def _last_side(usage: Usage, link: Link) -> Syntax:
    """`F_1 = F_2 = 1` gives both the last value."""
    return next(
        (_last_side(usage, x) for x in usage.hypotheses if x.left is link.right), link.right
    )


def _is_array(usage: Usage, base: str) -> bool:
    return (
        base in usage.by_base
        or names.is_bold(base)
        or inference_key(base, True) in usage.vectors
        or base in usage.vectors
    )


def _symbol(builder: Builder, written: Syntax, rule: Link) -> Node:
    resolver, use = builder.resolver, names.use_of(written)
    assert use is not None
    capitals = set(filter(names.is_capital, names.letters_in(rule.right)))
    if capitals == {use.base} and not _is_array(builder.usage, use.base):
        return atoms.symbol(builder.graph, Symbol(written.tex, "value", SCALAR))
    tree = resolver.apart(
        written,
        lambda: finish(resolver, look_up(resolver, use, written, Scope()), written, Scope()),
    )
    return builder.value(tree, Env(Statement()))


def _shape(builder: Builder, name: str, firsts: dict[int, Node]) -> Shape:
    """A sequence that needs no first term has the shape of its rule."""
    if firsts:
        return firsts[min(firsts)].shape
    group = _group(builder.usage, name)
    return _body(builder, name, builder.graph.node(STEP, (), group)).shape


def _body(builder: Builder, name: str, step: Node) -> Node:
    subject, rule = _stated(builder.usage)[name][0]
    assert subject.offset
    if ("rule", name) not in builder.nodes:
        env = Env(Statement(), {}, {subject.offset[0]: step, _WITHIN: step})
        builder.nodes["rule", name] = builder.read(rule.right, env)
    return builder.nodes["rule", name]


def _together(builder: Builder, group: tuple[str, ...], step: Node) -> Node:
    system = Recurrences(step, _start(builder.usage, group), {})
    parts = [step]
    for name in group:
        subject, rule = _stated(builder.usage)[name][0]
        assert subject.offset
        body, firsts = _body(builder, name, step), _firsts(builder, name, system.start)
        system.members[name] = Recursion(body, subject.offset[1], firsts)
        builder.at(rule.left, rule.right)
        parts += [body, *(HADAMARD(first, body) for first in firsts.values())]
    return TOGETHER(reduce(TOGETHER, parts), step, param=system)


_FIBONACCI = (r"F_1 = F_2 = 1", r"F_{n+2} = F_{n+1} + F_n")
RECURRENCES = (
    Habit("links", "", _with_recurrences, r"F_{10} = 55", _FIBONACCI),
    Habit("syntax", "script", _term, r"x_k = a^k x_0", (r"x_{k+1} = a x_k",)),
)
