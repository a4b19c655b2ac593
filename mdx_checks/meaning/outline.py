"""A block's relations as syntax, and what can be known of them without judging."""

import hashlib
import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from mdx_checks import limits
from mdx_checks.diagnostics import MathError, Span
from mdx_checks.latex.macros import defines_macros
from mdx_checks.latex.parser import Vocabulary
from mdx_checks.latex.spellings import WORD_NAMES
from mdx_checks.latex.statements import Link, links_of, states_something
from mdx_checks.latex.tidy import Token, tokens_of
from mdx_checks.meaning.statement import called_with_variables, subject_of
from mdx_checks.operators.catalogue import NEVER_BARE, SPELLINGS
from mdx_checks.problem import Formula, Judgement, Problem

_BARE_FUNCTIONS = (frozenset(SPELLINGS) | {"arg"}) - NEVER_BARE
# One character for each token, so that a pattern can find what a formula declares.
_CODES = {"letter": "a", "word": "w", "text": "w", "open": "(", "close": ")", "_": "_", "^": "_"}
_SIGN_CODES = {":=": "D", "\\in": "E", ":": "E", "=": "=", ">": "R", "\\ge": "R"}
_SUBJECT = re.compile(r"(?:^|[,;D=ER])(a+|w)(?:_\{[^}]*\})*(\([^)]*\))?(?=(?:,a)*([DE=R]))")


class Outline(NamedTuple):
    givens: list[Link]
    body: list[Link]


@lru_cache(maxsize=4096)
def _tokens(formula: Formula, number: int) -> list[Token]:
    return tokens_of(formula, number)


@lru_cache(maxsize=4096)
def _given_links(formula: Formula, number: int, bare: frozenset[str]) -> list[Link]:
    return links_of([_tokens(formula, number)], Vocabulary(SPELLINGS, bare), given=True)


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
def _declared_words(formula: Formula, number: int) -> tuple[frozenset[str], frozenset[str]]:
    """The letters that a formula declares, and the words: `loss := …`, `\\text{net} \\in …`."""
    tokens = _tokens(formula, number)
    codes = "".join(
        _SIGN_CODES.get(token.text) or _CODES.get(token.kind) or _other_code(token)
        for token in tokens
    )
    letters, words = set(), set()
    for match in _SUBJECT.finditer(codes):
        name = "".join(token.text for token in tokens[match.start(1) : match.end(1)])
        sign = match[3]
        if match[1] == "a":
            letters.add(name)
        elif match[1] == "w" or (
            name.isalpha()
            and (
                sign == "D"
                or name in WORD_NAMES
                or (sign == "E" and len(name) > 2 and not name.isupper())
                or (sign == "=" and bool(match[2]) and len(name) > 3 and name[1:].islower())
            )
        ):
            words.add(name.replace(" ", ""))
    return frozenset(letters), frozenset(words)


def _other_code(token: Token) -> str:
    if token.kind in ("{", "}", ","):
        return token.kind
    return ";" if token.kind in ("row", "begin", "&", "connective") else "x"


def _bare_words(formulas: tuple[Formula, ...], numbers: list[int]) -> frozenset[str]:
    letters: set[str] = set()
    words: set[str] = set()
    for number in numbers:
        declared = _declared_words(formulas[number], number)
        letters |= declared[0]
        words |= declared[1]
    known = _BARE_FUNCTIONS | words & WORD_NAMES
    hidden = {word for word in known if word[0] in letters and letters.issuperset(word)}
    return (_BARE_FUNCTIONS | words) - hidden


@lru_cache(maxsize=64)
def _outline(givens: tuple[Formula, ...], body: tuple[Formula, ...]) -> Outline:
    formulas = givens + body
    if sum(len(formula.tex) for formula in formulas) > limits.BLOCK_CHARACTERS:
        what = "the length of this block and its hypotheses, in characters,"
        raise limits.exceeded(what, limits.BLOCK_CHARACTERS)
    assumed, claimed = _statements(givens, 0), _statements(body, len(givens))
    bare = _bare_words(formulas, assumed + claimed)
    hypotheses = [link for n in assumed for link in _given_links(formulas[n], n, bare)]
    tokens = [_tokens(formulas[number], number) for number in claimed]
    return Outline(hypotheses, links_of(tokens, Vocabulary(SPELLINGS, bare), given=False))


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
        if "(" in formula.tex or ":" in formula.tex or "def" in formula.tex or "[" in formula.tex:
            for link in _outline((), (formula,)).body:
                call = called_with_variables(link.left)
                subject = call[0] if call else subject_of(link.left)
                if subject and link.sign.text in (("=", ":=") if call else (":=", ":")):
                    names.add(subject.base)
    return frozenset(names)


def has_relation(formula: Formula) -> bool:
    """True also for a formula that cannot be read, since it may hold one."""
    try:
        return states_something(_tokens(formula, 0))
    except MathError:
        return True
