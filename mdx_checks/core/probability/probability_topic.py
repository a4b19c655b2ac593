"""Probability as a field of notation. Its maths is loaded only for a block that may need it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import starmap

from mdx_checks.core.graph.node import Node
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.cursor import not_checked
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import INDEPENDENT, LAW_SIGNS
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.builder import Builder, Env, Rules
from mdx_checks.core.notation.topic import Preparation, Topic
from mdx_checks.core.probability.wording.keys import HABITS
from mdx_checks.core.resolve.resolver import Form, Habit, Resolver, Scope
from mdx_checks.core.resolve.tree import Expr, Related, tree_node

_SIGNS = frozenset((*LAW_SIGNS, INDEPENDENT, "\\propto"))
_LETTERS = frozenset((*"EVDHIPQpqNfF", "\\pi", "\\mathrm{H}"))
_WORDS = (
    "\\mathbb{E",
    "\\mathbb{V",
    "\\mathbb{P",
    "\\mathbf{E",
    "\\mathbf{P",
    "\\mathcal{",
    "\\mathrm{",
    "\\text{",
)


@tree_node
class Phrased(Expr):
    """Its place is a phrase, whose parts are read when it is built."""


@lru_cache(maxsize=4096)
def _may_concern(link: Link) -> bool:
    """A quick look, which spares most blocks a closer one."""
    if link.sign.text in _SIGNS or (link.sign.text == ":" and "\\Omega" in link.right.tex):
        return True
    for node in link.walk():
        is_constant = "onst" in node.text
        if node.kind in ("conditional", "phrase") or is_constant or node.text == "\\mathbb{E}":
            return True
    return any(any(starmap(_may_open, x.side_by_side())) for x in (link.left, link.right))


def _may_open(head: Syntax, following: Syntax) -> bool:
    name = head.base.text
    if not following.base.is_bracket("(", "[", "\\{"):
        return head.text == "E" and following.base.is_bracket("|")
    if name in ("f", "F"):
        return head.sub is not None
    return name in _LETTERS or name.startswith(_WORDS) or following.base.parts[0].text == ";"


def _prepare(
    givens: Sequence[Link],
    body: Sequence[Link],
    conditions: Sequence[Link],
    not_new: frozenset[str],
) -> Preparation | None:
    if not any(map(_may_concern, (*givens, *body))):
        return None
    from mdx_checks.core.probability.preparation import prepared

    return prepared(givens, body, conditions, not_new)


def _end_of_phrase(
    resolver: Resolver, factors: Sequence[Syntax], position: int, scope: Scope
) -> int | None:
    """A phrase ends the operand of a function, as a call does."""
    return position + 1 if factors[position].base.kind == "phrase" else None


def _built(builder: Builder, tree: Phrased, env: Env) -> Node:
    assert builder.interpreter is not None
    return builder.interpreter.value(tree.place, env)


def _out_of_place(builder: Builder, tree: Related, env: Env) -> list[Relation]:
    what = "relations between sets" if "seteq" in tree.sign else f"such uses of `{tree.sign}`"
    raise not_checked(what, tree.place.span)


PROBABILITY = Topic(
    forms=(
        Form(
            frozenset(["phrase"]),
            _end_of_phrase,
            lambda resolver, factors, scope: resolver.resolve(factors[0], scope),
            r"\ln a \, \mathbb{E}[X] = \mathbb{E}[X] \ln a",
        ),
    ),
    habits=(
        *HABITS,
        Habit("syntax", "phrase", lambda resolver, node, scope: Phrased(node), r"E[2X] = 2 E[X]"),
    ),
    rules=Rules(
        {Phrased: _built},
        dict.fromkeys(_SIGNS - {"\\sim"} | {"\\subseteq", "\\supseteq"}, _out_of_place),
    ),
    prepare=_prepare,
)
