"""Steps that claim a law, or independence."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from mdx_checks.core.graph.dims import Shape
from mdx_checks.core.graph.node import Node, Symbol
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.link import Link, sides_of
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.builder import Env
from mdx_checks.core.lower.relations import relation_of
from mdx_checks.core.operators import atoms
from mdx_checks.core.probability.building.asking import Asking
from mdx_checks.core.probability.building.distributions import distribution_of
from mdx_checks.core.probability.space import claims
from mdx_checks.core.probability.space.questions import Observed
from mdx_checks.core.probability.wording.bracketed import MAIN
from mdx_checks.core.probability.wording.phrase import Phrase, as_phrase
from mdx_checks.model.diagnostics import MathError


def _relation(link: Link, found: claims.Compared, what: str, env: Env) -> Relation:
    relation = relation_of("=", found.left, found.right, link.place, env)
    return replace(relation, compares=what)


def has_law(asking: Asking, link: Link, side: Phrase, env: Env) -> list[Relation]:
    model, law = asking.model, as_phrase(link.right, "law")
    is_repeated = any(x.tex == link.tex for x in model.cast.hypotheses if x is not link)
    if is_repeated:
        one = model.builder.number(1)
        return [relation_of("=", one, one, link.place, env)]
    if law is None or link.sign.text != "\\sim":
        message = "as a step, `\\sim` is checked only with one named law on its right"
        raise MathError(
            "unsupported", message, link.extent, "if this is assumed, move it to a `given:` line"
        )
    taken = model.passage.letters
    letter = next(x for x in ("t", "s", "u", "\\tau", "\\xi", "t'") if x not in taken or x == "t'")

    def shown(shape: Shape, recipe: Callable[[Node], Node]) -> Node:
        symbol = atoms.symbol(model.graph, Symbol(letter, "value", shape, shape))
        model.graph.recipes[symbol] = recipe(atoms.raw(model.graph, shape))
        return symbol

    question, found = asking.question(model.facts.law_name(side), side.given, env), []
    for written in side.main:
        subject = asking.subject(
            written.main[-1]
            if isinstance(written, Phrase) and written.role == "statement"
            else written,
            env,
        )
        distribution = distribution_of(model, law, env, subject)
        compared = claims.law_comparisons(
            question.joint, subject, distribution, question.given, shown
        )
        found += [_relation(link, x, x.what.format(written.tex, t=letter), env) for x in compared]
    return found


def are_independent(asking: Asking, link: Link, chain: Sequence[Link], env: Env) -> list[Relation]:
    sides = [x for node in sides_of(chain) if (x := as_phrase(node, "statement"))]
    own = as_phrase(link.right, "statement")
    assert own is not None
    position = next((k for k, x in enumerate(sides) if x.tex == own.tex and k), 1)
    earlier = [item for side in sides[:position] for item in side.main]

    def clauses(items: Sequence[Syntax]) -> list[Observed]:
        return [Observed(node, node) for node in (asking.subject(x, env) for x in items)]

    question = asking.question(MAIN, sides[-1].given, env)
    found = claims.independence_comparison(
        question.joint, clauses(earlier), clauses(own.main), question.given
    )
    listed = ", ".join(x.tex for x in (*earlier, *own.main))
    return [_relation(link, found, found.what.format(listed), env)]
