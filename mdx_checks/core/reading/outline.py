"""A block's relations as syntax, and what can be known of them without judging."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from mdx_checks.core.context.heads import called_with_variables, subject_of
from mdx_checks.core.context.words import Spelt, bare_words, spelt_in
from mdx_checks.core.latex.cursor import ENDS_OPERAND, Vocabulary, closer_of
from mdx_checks.core.latex.macros import defines_macros
from mdx_checks.core.latex.rows import states_something
from mdx_checks.core.latex.signs import DEFINING_SIGNS
from mdx_checks.core.latex.statements import Link, links_of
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
def _tokens(formula: Formula, number: int) -> list[Token]:
    return respell_formula(tokens_of(formula, number), VOCABULARY)


@lru_cache(maxsize=4096)
def _given_links(formula: Formula, number: int, words: _Words) -> list[Link]:
    return links_of([_tokens(formula, number)], _vocabulary(words), given=True)


def _statements(formulas: tuple[Formula, ...], first: int) -> list[int]:
    """The numbers of the formulas that are neither mentions nor only macro definitions."""
    numbers = []
    for number, formula in enumerate(formulas, first):
        tokens = _tokens(formula, number)
        if states_something(tokens) or (formula.display and tokens):
            numbers.append(number)
        elif formula.display and not defines_macros(formula.tex):
            whole = Span(number, 0, len(formula.tex))
            raise MathError("not-a-claim", "this display is empty", whole)
    return numbers


@lru_cache(maxsize=4096)
def _spelt(formula: Formula, number: int) -> Spelt:
    return spelt_in(_tokens(formula, number))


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
    tokens = [_tokens(formulas[number], number) for number in claimed]
    inline = {number for number in claimed if not formulas[number].display}
    return Outline(*relinked(hypotheses, links_of(tokens, _vocabulary(words), False, inline)))


def outline(problem: Problem) -> Outline:
    return _outline(problem.givens, problem.body or ())


def fingerprint(problem: Problem) -> str:
    """Equal for blocks that differ only in prose, notes and spelling."""
    try:
        givens, body = outline(problem)
        opened = {call[0].base for link in body if (call := called_with_variables(link.left))}
        content: object = (
            [(link.tex, link.chain) for link in givens],
            [(link.tex, link.chain, link.connective, link.hedged) for link in body],
            sorted(opened & problem.defined_elsewhere),
        )
    except (MathError, RecursionError):
        content = problem.formulas
    key = (content, problem.body is None, problem.layout, problem.seed)
    return hashlib.sha256(repr(key).encode()).hexdigest()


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
def defined_names(formula: Formula) -> frozenset[str]:
    """The names that a formula may define or declare."""
    names = set()
    with suppress(MathError, RecursionError):
        if _may_define(_tokens(formula, 0)):
            for link in _outline((), (formula,)).body:
                call = called_with_variables(link.left)
                subject = call[0] if call else subject_of(link.left)
                if subject and link.sign.text in (("=", ":=") if call else (":=", ":")):
                    names.add(subject.base)
    return frozenset(names)


def _may_define(tokens: list[Token]) -> bool:
    """A quick look, which spares most formulas a parse: `:=`, `:`, or `(x, y) =`."""
    for position, token in enumerate(tokens):
        if token.text in (*DEFINING_SIGNS, ":"):
            return True
        if token.kind == "open" and position and tokens[position - 1].kind in ENDS_OPERAND:
            after = tokens[closer_of(tokens, position) + 1 :]
            if next((x.text for x in after if x.kind not in ("&", "row")), "") == "=":
                return True
    return False


def has_relation(formula: Formula) -> bool:
    """True also for a formula that cannot be read, since it may hold one."""
    try:
        return states_something(_tokens(formula, 0))
    except MathError:
        return True
