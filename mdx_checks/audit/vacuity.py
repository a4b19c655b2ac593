"""Facts that leave only a special case. A step may hold there whatever slip it has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mdx_checks.audit import terms
from mdx_checks.audit.chains import Chain
from mdx_checks.audit.facts import Fact
from mdx_checks.audit.trying import Tried, Trier
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, leaf


def is_vacuous(tried: Tried, chain: Chain, trier: Trier) -> bool:
    """Whether the facts with which a step holds make its sides zero, or one of its terms idle."""
    attempt, step = tried.attempt, tried.attempt.step
    confining = [fact for fact in attempt.givens if _confines(fact, attempt.givens)]
    unconfined = tuple(x for x in attempt.givens if x not in confining and not x.defines_function)

    def are_equal(left: Syntax, right: Syntax, givens: tuple[Fact, ...] = attempt.givens) -> bool:
        sign = leaf("sign", "=", step.sign.span)
        claim = replace(step, left=left, sign=sign, right=right, others=())
        return trier.tried(attempt._replace(step=claim, givens=givens), tried.presumed).holds

    if any(are_equal(x, leaf("number", "0", x.span)) for x in _wholes(tried, chain)):
        return True
    # A step may drop a term because the facts make it idle, but has no reason to arrive at one.
    outcome = step.left if terms.is_zero(step.right) else step.right
    # A step about any function may follow a definition of one that is too simple for it.
    watched = {x.head for x in attempt.givens if x.defines_function and x.head}
    if confining:
        watched.update(*(fact.symbols for fact in attempt.givens))
    return any(
        are_equal(outcome, changed) and not are_equal(outcome, changed, unconfined)
        for changed in _with_a_term_doubled(outcome, watched)
    )


def _wholes(tried: Tried, chain: Chain) -> Iterator[Syntax]:
    """What should not be zero, unless zero is the aim."""
    attempt, step = tried.attempt, tried.attempt.step
    sides = (side for link in (*chain.links, step) for side in (link.left, link.right))
    has_facts = any(fact.kind != "trait" for fact in attempt.facts)
    if has_facts and step.sign.text == "=" and not any(map(terms.is_zero, sides)):
        yield step.left
        # The derivative of a name that nothing defines is zero too.
        values = (x.link for x in attempt.givens if x.kind == "value")
        yield from (x.right for x in values if terms.hides_dependence(x.right))


def _confines(fact: Fact, givens: Sequence[Fact]) -> bool:
    """Whether it ties symbols down, and does more than declare, bound or define one."""
    if fact.kind == "trait":
        return not fact.is_declaration and len(fact.symbols) > 1
    if fact.kind == "value" or fact.defines_function:
        earlier = givens[: givens.index(fact)]
        return terms.is_zero(fact.link.right) or any(
            x.link.left.tex == fact.link.left.tex for x in earlier
        )
    return True


def _with_a_term_doubled(side: Syntax, symbols: set[str]) -> Iterator[Syntax]:
    """Each term or entry, at any depth, that has the letter of one of the symbols."""
    nodes, stems = list(side.walk()), set(map(terms.stem, symbols))
    in_subscripts = {part for node in nodes if node.sub for part in node.sub.walk()}
    lists = (x for x in nodes if x.kind in ("sum", "row") and x not in in_subscripts)
    found = {part.unsigned.tex: part.unsigned for node in lists for part in node.parts}
    for term in found.values():
        if not stems.isdisjoint(map(terms.stem, terms.symbols_in(term))):
            twice = joined("product", [leaf("number", "2", term.span), bracketed(term)])
            yield side.replacing(term, twice)
