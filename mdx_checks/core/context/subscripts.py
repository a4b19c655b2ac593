"""Subscripts as syntax: which letters they bind, leave free, or make a family of."""

from collections.abc import Collection

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import Declaration, mentions
from mdx_checks.core.context.names import letters_in
from mdx_checks.core.context.sought import OPTIMA, sought_in
from mdx_checks.core.latex.syntax import Syntax

MOST_INDICES = 3


def bound_letters(sub: Syntax) -> tuple[list[str], list[str]]:
    """The letters that a binder's subscript names outright, and those in its conditions."""
    named: list[str] = []
    conditional: list[str] = []
    for item in sub.items("list"):
        if item.kind != "chain":
            named += [part.base.text for part in item.items("product") if part.base.kind == "name"]
        elif item.parts[1].text in ("=", "\\in", "\\to") and item.parts[0].kind == "name":
            named.append(item.parts[0].text)
        else:
            conditional += [side.text for side in item.parts if side.kind == "name"]
    return named, [letter for letter in dict.fromkeys(conditional) if letter not in named]


def free_subscripts(node: Syntax, bound: frozenset[str] = frozenset()) -> list[str]:
    """The letters in subscripts and `(i)` superscripts that no sum round them mentions."""
    found = []
    if node.kind == "script" and node.parts[0].kind != "function":
        marks = [sup for sup in node.parts[2:] if sup.is_bracket("(", "[")]
        found = [x for part in (node.parts[1], *marks) for x in letters_in(part) if x not in bound]
    for part in node.parts:
        if part.kind == "script" and part.base.binder:
            bound |= frozenset(letters_in(part.parts[1]))
        elif part.parts:
            found += free_subscripts(part, bound)
    return found


def index_letters(parts: tuple[Syntax, ...]) -> tuple[str, ...]:
    letters = tuple(
        part.text for part in parts if part.kind == "name" and not names.is_word(part.text)
    )
    return letters if len(set(letters)) == len(parts) <= MOST_INDICES else ()


def without_members(declarations: list[Declaration]) -> tuple[Declaration, ...]:
    """Beside the family `x_i`, what is said of `x_j`, `x_1` or `x_{t+1}` is a hypothesis on it."""
    families: dict[str, Declaration] = {}
    for family in sorted((d for d in declarations if d.indices), key=lambda d: d.kind == "range"):
        families.setdefault(family.subject.base, family)
    return tuple(d for d in declarations if not _is_member(d, families.get(d.subject.base)))


def _is_member(other: Declaration, family: Declaration | None) -> bool:
    if family is None or other is family or other.is_function:
        return False
    if family.kind == "value" and family.content and other.key in mentions(family.content):
        # The start of `x_t := A^t x_0` is a name of its own.
        return False
    return _fits(other.subject.sub, family.subject.sub, len(family.sub_indices)) and _fits(
        other.sup, family.sup, int(family.sup_index is not None)
    )


def _fits(script: Syntax | None, pattern: Syntax | None, count: int) -> bool:
    if script is None or pattern is None or not count:
        return (script.tex if script else "") == (pattern.tex if pattern else "")
    if pattern.kind == "bracket":
        return script.text == pattern.text and len(script.parts[0].items("product")) == 1
    return fills(script, count)


def fills(script: Syntax, count: int) -> bool:
    """Whether it is just so many indices."""
    split = names.split_subscript(script, count)
    return bool(split and not split[1] and not any(map(names.is_word, letters_in(script))))


def starts_at_zero(limit: Syntax) -> bool:
    return limit.kind == "chain" and [part.text for part in limit.parts[1:]] == ["=", "0"]


def set_named_in(limit: Syntax) -> Syntax | None:
    """The `S` of `i \\in S`, unless that is a set of numbers."""
    if limit.kind != "chain" or len(limit.parts) != 3 or limit.parts[1].text != "\\in":
        return None
    name = limit.parts[2].base.text
    is_named = limit.parts[0].kind == "name" and names.is_capital(name) and "mathbb" not in name
    return limit.parts[2] if is_named and not limit.parts[2].sups else None


def free_letters(node: Syntax, bound: frozenset[str] = frozenset()) -> list[str]:
    """Each use of a name that no binder round it binds, nor a sum in an earlier term."""
    if node.kind == "name":
        return [] if node.text in bound else [node.text]
    found: list[str] = []
    if node.kind == "integral":
        low, high, body, variables = node.parts
        inner = bound | {x for part in variables.items("list") for x in letters_in(part)}
        # A limit may be the variable's own letter, but a region only speaks of it.
        ends = [x.parts[-1] if x.kind == "chain" and high.tex else x for x in (low, high)]
        found = [x for end in ends for x in free_letters(end, bound if high.tex else inner)]
        return found + free_letters(body, inner)
    for part in node.parts:
        if part.base.binder and part.sub:
            named, conditional = bound_letters(part.sub)
            own = {*named, *conditional, *reaching_letters(part)}
            found += [x for x in letters_in(part) if x not in own and x not in bound]
            bound |= own
        elif not part.base.binder:
            found += free_letters(part, bound)
        if node.kind == "sum":
            bound |= {x for sign in part.unsigned.items("product") for x in reaching_letters(sign)}
    return found


def counts_terms(sub: Syntax, subscripts: Collection[str]) -> bool:
    """Whether a `max` runs over an index, which its body has among these, and not a variable."""
    first = sub.items("list")[0]
    named, conditional = bound_letters(first.items("list")[0])
    is_listed = any(part.kind == "dots" for part in sub.walk()) and not first.sub
    is_range = (
        len(first.parts) == 5 and first.kind == "chain" and first.parts[2].text in ("i", "j", "k")
    )
    return is_listed or is_range or not {*named, *conditional}.isdisjoint(subscripts)


def reaching_letters(sign: Syntax) -> list[str]:
    """The letters by which a binder may reach into the terms after its own."""
    binder = sign.base.binder
    if not (binder and sign.sub) or binder.later_terms == "none":
        return []
    named, conditional = bound_letters(sign.sub)
    if binder.name in OPTIMA and not counts_terms(sign.sub, ()):
        return [variable.base.text for variable in sought_in(sign.sub).variables]
    return named or conditional[:1] or letters_in(sign.sub)[:1]
