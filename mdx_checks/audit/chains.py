"""A page's formulas as chains of steps. What the reader refuses costs only its own steps.

The reader takes a formula whole or not at all. So each side that it stops at is replaced by a
stand-in, and the formula is read again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from mdx_checks.audit.manuscript import PageFormula
from mdx_checks.audit.terms import symbol_of
from mdx_checks.core.context.names import is_transposed
from mdx_checks.core.context.words import bare_words, spelt_in
from mdx_checks.core.latex.cursor import Vocabulary, depths_of
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.rows import clauses_of, has_relation, states_something
from mdx_checks.core.latex.signs import CONGRUENT
from mdx_checks.core.latex.spellings import LAYOUT_ENVIRONMENTS
from mdx_checks.core.latex.statements import links_of
from mdx_checks.core.latex.tidy import Token, is_unchecked_relation, mentions_relation, tokens_of
from mdx_checks.core.notation.whole.moduli import with_moduli
from mdx_checks.core.reading.language import BARE_FUNCTIONS, VOCABULARY, respell_formula
from mdx_checks.core.reading.outline import outline
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import Diagnostic, MathError, Span
from mdx_checks.model.problem import Formula, Problem

STAND_IN = "\\aleph"
# Each mending has the formula read again, so there is an end to them.
_MENDINGS = 40
TOO_DEEP = limits.exceeded("the depth of nesting", limits.NESTING).diagnostic


class Chain(NamedTuple):
    links: tuple[Link, ...]
    passage: "Derivation"


@dataclass(eq=False)
class Derivation:
    """A formula and the displays that continue it. `Span.formula` counts the page's formulas.

    `refused` are the stretches that the reader could not take, and `lost` the signs in those that
    are in no chain. What is `omitted` may have been a condition, or the rest of a side.
    """

    numbers: list[int]
    chains: list[Chain] = field(default_factory=list)
    refused: list[tuple[Span, Diagnostic]] = field(default_factory=list)
    lost: list[tuple[Span, Diagnostic]] = field(default_factory=list)
    omitted: list[Span] = field(default_factory=list)

    @cached_property
    def transposed(self) -> set[str]:
        """The symbols that stand transposed by themselves."""
        nodes = (x for chain in self.chains for link in chain.links for x in link.walk())
        return {symbol for x in nodes if is_transposed(x) and (symbol := symbol_of(x))}

    def refusal(self, link: Link) -> Diagnostic | None:
        """Why the step cannot be read, if it cannot."""
        unread = [link.sign.span]
        for side in (link.left, link.right):
            unread += [node.span for node in side.walk() if STAND_IN in node.text]
        return next((why for span, why in self.refused for x in unread if _within(x, span)), None)


def passages_of(formulas: Sequence[PageFormula]) -> Iterator[Derivation]:
    tokens: dict[int, list[Token]] = {}
    passages: list[Derivation] = []
    displayed: Derivation | None = None
    for number, written in enumerate(formulas):
        formula = written.formula
        if not (formula.display or formula.macros or mentions_relation(formula.tex)):
            continue
        passage = Derivation([number])
        found = tokens[number] = _tokens(formula, number, passage)
        if not (found or passage.lost) or not (
            formula.display or passage.lost or states_something(found)
        ):
            continue
        if formula.display and displayed and _continues(found):
            displayed.numbers.append(number)
            displayed.refused += passage.refused
            continue
        passages.append(passage)
        displayed = passage if formula.display else displayed
    for passage in passages:
        links = _links([tokens[number] for number in passage.numbers], passage)
        passage.chains = [
            Chain(tuple(chain), passage) for _, chain in groupby(links, lambda link: link.chain)
        ]
        yield passage


def links_in(formula: Formula) -> list[Link]:
    """None if the formula cannot be read."""
    try:
        return outline(Problem((formula,))).givens
    except (MathError, RecursionError):
        return []


def _continues(tokens: list[Token]) -> bool:
    first = next((x for x in tokens if x.kind not in ("begin", "&", "row")), None)
    return first is not None and _is_sign(first)


def _is_sign(token: Token) -> bool:
    return token.kind == "relation" or is_unchecked_relation(token.text)


def _within(inner: Span, outer: Span) -> bool:
    return inner.formula == outer.formula and outer.start <= inner.start < outer.end


def _tokens(formula: Formula, number: int, passage: Derivation) -> list[Token]:
    """A character that the lexer refuses becomes one that only the parser does."""
    tex, why = formula.tex, TOO_DEEP
    for _ in range(_MENDINGS):
        try:
            return respell_formula(tokens_of(formula._replace(tex=tex), number), VOCABULARY)
        except RecursionError:
            break
        except MathError as error:
            why, span = error.diagnostic, error.diagnostic.span
            if span is None or why.code == "limit":
                break
            passage.refused.append((span, why))
            # What stands over a sign may be refused, and the sign still part two sides.
            is_sign = mentions_relation(tex[span.start : span.end]) and why.code != "syntax"
            mark = ("=" if is_sign else "?").ljust(span.end - span.start)
            tex = tex[: span.start] + mark + tex[span.end :]
    if mentions_relation(formula.tex):
        passage.lost.append((Span(number, 0, 1), why))
    return []


def _links(formulas: list[list[Token]], passage: Derivation) -> list[Link]:
    bare = bare_words(list(map(spelt_in, formulas)), BARE_FUNCTIONS)
    vocabulary, why = VOCABULARY._replace(bare=bare), TOO_DEEP
    for _ in range(_MENDINGS):
        formulas = [tokens for tokens in formulas if tokens]
        try:
            return _congruent(links_of(formulas, vocabulary, given=False), formulas)
        except RecursionError:
            break
        except MathError as error:
            why = error.diagnostic
            mended = why.span and _mended(formulas, vocabulary, why.span, why, passage)
            if not mended or mended == formulas:
                break
            formulas = mended
    passage.lost += [(x.span, why) for tokens in formulas for x in _signs(tokens)]
    return []


def _congruent(links: list[Link], formulas: list[list[Token]]) -> list[Link]:
    """Each `≡` gets the modulus of its chain, since it is judged apart. An `=` stays exact."""
    typed = {token.span for tokens in formulas for token in tokens if token.font == CONGRUENT}
    covered = zip(links, with_moduli(links, ()), strict=True)
    return [wide if link.sign.span in typed else link for link, wide in covered]


def _signs(tokens: list[Token]) -> list[Token]:
    rows = [token for token in tokens if not _arranges(token)]
    return [x for x, depth in zip(rows, depths_of(rows), strict=True) if not depth and _is_sign(x)]


def _arranges(token: Token) -> bool:
    return token.kind in ("begin", "end") and token.text in LAYOUT_ENVIRONMENTS


def _mended(
    formulas: list[list[Token]],
    vocabulary: Vocabulary,
    place: Span,
    why: Diagnostic,
    passage: Derivation,
) -> list[list[Token]]:
    """The formulas with a stand-in for the sign or the side at `place`, or without its clause."""

    def replaced(old: Sequence[Token], *new: Token) -> list[list[Token]]:
        start, end = min(x.span.start for x in old), max(x.span.end for x in old)
        span = Span(old[0].span.formula, start, end)
        earlier = (known for refused, known in passage.refused if _within(place, refused))
        passage.refused.append((span, next(earlier, why)))
        return [_spliced(tokens, span, new) for tokens in formulas]

    def stand_in(token: Token) -> Token:
        return Token("letter", STAND_IN, token.span, gap=token.gap)

    try:
        clauses = [clause.tokens for clause in clauses_of(formulas, vocabulary)]
    except MathError:
        clauses = []
    for clause in clauses:
        at = next((n for n, x in enumerate(clause) if _within(x.span, place)), None)
        if at is None:
            continue
        signs = [clause.index(sign) for sign in _signs(clause)]
        if at in signs and clause[at].kind != "relation":
            return replaced([clause[at]], clause[at]._replace(kind="relation", text="="))
        if at in signs and at in (0, len(clause) - 1):
            pair = (stand_in(clause[at]), clause[at])
            return replaced([clause[at]], *(pair[::-1] if at else pair))
        start = max((n + 1 for n in signs if n < at), default=0)
        side = clause[start : min((n for n in signs if n >= at), default=None)]
        is_stand_in = [token.text for token in side] == [STAND_IN]
        if has_relation(clause) and side and not is_stand_in and why.code != "side-condition":
            return replaced(side, stand_in(side[0]))
        if why.code != "side-condition":
            passage.lost += [(sign.span, why) for sign in _signs(clause)]
        passage.omitted.append(clause[0].span.to(clause[-1].span))
        return replaced(clause)
    stray = [token for tokens in formulas for token in tokens if _within(token.span, place)]
    if stray and why.code in ("side-condition", "syntax"):
        passage.omitted.append(place)
        return replaced(stray)
    return replaced(stray, stand_in(stray[0])) if stray else formulas


def _spliced(tokens: list[Token], span: Span, new: Sequence[Token]) -> list[Token]:
    """An environment that only starts or only ends in the span stays."""
    inside = [n for n, x in enumerate(tokens) if _within(x.span, span)]
    if not inside:
        return tokens
    kept: list[Token] = []
    for token in tokens[inside[0] : inside[-1] + 1]:
        if token.kind == "end" and kept and kept[-1].kind == "begin":
            kept.pop()
        elif token.kind in ("begin", "end"):
            kept.append(token)
    return [*tokens[: inside[0]], *new, *kept, *tokens[inside[-1] + 1 :]]
