"""A block's relations as syntax, and what can be known of them without judging."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from mdx_checks.core.context.declarations import mentions
from mdx_checks.core.context.heads import called_with_variables, subject_of
from mdx_checks.core.context.words import Spelt, bare_words, spelt_in
from mdx_checks.core.latex.cursor import Vocabulary
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.macros import defines_macros
from mdx_checks.core.latex.rows import states_something
from mdx_checks.core.latex.statements import links_of
from mdx_checks.core.latex.tidy import Token, tokens_of
from mdx_checks.core.operators.learning import REDEFINABLE
from mdx_checks.core.reading.language import BARE_FUNCTIONS, VOCABULARY, relinked, respell_formula
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError, Span
from mdx_checks.model.problem import Formula, Judgement, Problem


class Outline(NamedTuple):
    givens: list[Link]
    body: list[Link]


class _Words(NamedTuple):
    """The runs of letters that are one word, and the known functions that the page redefines."""

    bare: frozenset[str]
    redefined: frozenset[str]


@lru_cache(maxsize=64)
def _vocabulary(words: _Words) -> Vocabulary:
    functions = {x: name for x, name in VOCABULARY.functions.items() if x not in words.redefined}
    return VOCABULARY._replace(functions=functions, bare=words.bare)


@lru_cache(maxsize=4096)
def respelt_tokens(formula: Formula, number: int) -> list[Token]:
    return respell_formula(tokens_of(formula, number), VOCABULARY)


@lru_cache(maxsize=4096)
def _given_links(formula: Formula, number: int, words: _Words) -> list[Link]:
    return links_of([respelt_tokens(formula, number)], _vocabulary(words), given=True)


def _statements(formulas: tuple[Formula, ...], first: int) -> list[int]:
    """The numbers of the formulas that are neither mentions nor only macro definitions."""
    numbers = []
    for number, formula in enumerate(formulas, first):
        tokens = respelt_tokens(formula, number)
        if states_something(tokens) or (formula.display and tokens):
            numbers.append(number)
        elif formula.display and not defines_macros(formula.tex):
            whole = Span(number, 0, len(formula.tex))
            raise MathError("not-a-claim", "this display is empty", whole)
    return numbers


@lru_cache(maxsize=4096)
def _spelt(formula: Formula, number: int) -> Spelt:
    return spelt_in(respelt_tokens(formula, number))


@lru_cache(maxsize=64)
def _outline(givens: tuple[Formula, ...], body: tuple[Formula, ...]) -> Outline:
    formulas = givens + body
    if sum(len(formula.tex) for formula in formulas) > limits.BLOCK_CHARACTERS:
        what = "the length of this block and its hypotheses, in characters,"
        raise limits.exceeded(what, limits.BLOCK_CHARACTERS)
    assumed, claimed = _statements(givens, 0), _statements(body, len(givens))
    spelt = [_spelt(formulas[number], number) for number in assumed + claimed]
    defined = set[str]().union(
        *(x.defined for x in spelt), *(x.equated for x in spelt[: len(assumed)])
    )
    # `x' = …` names a new value, unless `x` has one that could be differentiated or transposed.
    letters = set[str]().union(*(x.letters for x in spelt))
    primed = {name for name in defined if name.endswith("'") and name[:-1] not in letters}
    words = _Words(bare_words(spelt, BARE_FUNCTIONS) | primed, REDEFINABLE & defined)
    hypotheses = [link for n in assumed for link in _given_links(formulas[n], n, words)]
    tokens = [respelt_tokens(formulas[number], number) for number in claimed]
    inline = {number for number in claimed if not formulas[number].display}
    return Outline(*relinked(hypotheses, links_of(tokens, _vocabulary(words), False, inline)))


def outline(problem: Problem) -> Outline:
    return _outline(problem.givens, problem.body or ())


def fingerprint(problem: Problem) -> str:
    """Equal for blocks that differ only in prose, notes and spelling."""
    try:
        givens, body = outline(problem)
        content: object = (
            [_stated(link) for link in givens],
            [_stated(link) for link in body],
            sorted(problem.defined_elsewhere),
        )
    except (MathError, RecursionError):
        content = problem.formulas
    key = (content, problem.body is None, problem.layout, problem.seed)
    return hashlib.sha256(repr(key).encode()).hexdigest()


def _stated(link: Link) -> object:
    beside = [_stated(other) for other in (*link.conditions, *link.others)]
    manner = (link.connective, link.hedged, link.joined_by, link.opens_row, link.quantified)
    return link.tex, link.chain, manner, link.proviso, beside


def relocate(judgement: Judgement, problem: Problem) -> Judgement:
    """Move a judgement onto another problem with the same fingerprint."""
    steps = tuple(
        replace(
            step,
            sign=link.sign.span,
            extent=link.extent,
            diagnostic=step.diagnostic and replace(step.diagnostic, span=link.extent),
        )
        for step, link in zip(judgement.steps, outline(problem).body, strict=True)
    )
    return replace(judgement, steps=steps)


@lru_cache(maxsize=4096)
def opening_names(formula: Formula) -> frozenset[str]:
    """The names with which a formula's chains open, and which it may therefore define."""
    found = set()
    with suppress(MathError, RecursionError):
        # A quick look spares most formulas a parse.
        if _spelt(formula, 0).opens_with_name:
            for link in _outline((), (formula,)).body:
                call = called_with_variables(link.left)
                subject = subject_of(link.left, explicit=False)
                if link.sign.text == "=" and (call or subject):
                    found.add(call[0].base if call else subject.full_key if subject else "")
    return frozenset(found)


@lru_cache(maxsize=4096)
def mentioned_names(formula: Formula) -> frozenset[str]:
    with suppress(MathError, RecursionError):
        links = _outline((), (formula,)).body
        return frozenset[str]().union(
            *(mentions(x) for link in links for x in (link.left, link.right))
        )
    return frozenset()


def has_relation(formula: Formula) -> bool:
    """True also for a formula that cannot be read, since it may hold one."""
    try:
        return states_something(respelt_tokens(formula, 0))
    except MathError:
        return True
