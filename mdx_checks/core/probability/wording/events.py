"""Events: relations, names, and their unions, meets and complements."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from mdx_checks.core.context import names
from mdx_checks.core.latex.syntax import Syntax, joined, scripted
from mdx_checks.core.probability.wording.keys import AND, EMPTY, OR
from mdx_checks.core.probability.wording.phrase import Phrase, Sense, name_of, named
from mdx_checks.core.resolve.reach import ARGUMENT_BRACKETS
from mdx_checks.model.diagnostics import MathError

NOT = "\\neg"
_COMPLEMENTS = ("c", "C", "\\complement", "'")


def event_of(node: Syntax, relation: Callable[[Syntax], Syntax]) -> Syntax:
    """`relation` finds the phrases in a comparison."""
    event = partial(event_of, relation=relation)
    if isinstance(node, Phrase):
        return node
    if node.kind == "chain":
        return Phrase(Sense("event"), node, [relation(node)])
    if node.is_bracket(*ARGUMENT_BRACKETS):
        return event(node.parts[0])
    if node.kind == "list":
        return Phrase(Sense("event", AND), node, [event(x) for x in node.parts])
    if node.text in (EMPTY, "\\Omega"):
        return Phrase(Sense("event", OR if node.text == EMPTY else AND), node)
    if inner := complemented(node):
        return Phrase(Sense("event", NOT), node, [event(inner)])
    if node.kind == "sum" and not any(x.kind == "dots" for x in node.parts):
        first, *others = node.parts
        found = event(first)
        for term in others:
            other = event(term.unsigned)
            other = Phrase(Sense("event", NOT), term, [other]) if term.kind == "minus" else other
            found = Phrase(
                Sense("event", AND if term.kind == "minus" else OR), node, [found, other]
            )
        return found
    if node.kind != "product":
        if not name_of(node):
            raise MathError("syntax", f"`{node.tex}` is not an event", node.span)
        return Phrase(Sense("event", "name"), node, [node])
    unions = [list(x) for is_sign, x in groupby(node.parts, lambda x: x.text == OR) if not is_sign]
    if len(unions) > 1:
        return Phrase(Sense("event", OR), node, [event(joined("product", x)) for x in unions])
    meeting, negated = list[Syntax](), False
    for factor in node.parts:
        if factor.text not in (AND, NOT, "\\setminus", "\\cdot"):
            own = event(factor)
            meeting.append(Phrase(Sense("event", NOT), factor, [own]) if negated else own)
        negated = factor.text in (NOT, "\\setminus")
    return Phrase(Sense("event", AND), node, meeting)


def complemented(node: Syntax) -> Syntax | None:
    if node.kind == "accent" and node.text == "\\bar":
        return node.parts[0]
    base = node.base
    if base.kind == "name" and base.text.startswith("\\bar{") and base.text[5] in "ABCDEFGH":
        return scripted(named(base.text[5:-1], node), node.sub, *node.sups)
    is_set = base.kind == "bracket" or names.is_capital(base.text)
    if node.kind == "script" and is_set and node.sups and node.sups[-1].tex in _COMPLEMENTS:
        is_value = node.sups[-1].tex == "'" and base.text not in "ABCDEF"
        return None if is_value else scripted(node.parts[0], node.sub, *node.sups[:-1])
    return None
