"""From clauses to relations: chains, lists of names, ranges and signatures."""

import re
from collections.abc import Container
from dataclasses import replace
from itertools import takewhile

from mdx_checks.core.latex import spellings as spelt
from mdx_checks.core.latex.asides import (
    is_number,
    require_outright,
    run_one_way,
    with_alternatives,
    with_conditions,
    with_provisos,
)
from mdx_checks.core.latex.cursor import Vocabulary, depths_of
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.parser import Parser
from mdx_checks.core.latex.rows import Clause, clauses_of, has_relation, opening_of, side_condition
from mdx_checks.core.latex.syntax import Syntax, joined, leaf
from mdx_checks.core.latex.tidy import Token
from mdx_checks.model.diagnostics import MathError


def links_of(
    formulas: list[list[Token]], vocabulary: Vocabulary, given: bool, inline: Container[int] = ()
) -> list[Link]:
    """Every relation of consecutive formulas, in reading order. `inline` numbers those in prose."""
    links = _Linker(vocabulary, given, inline).link(clauses_of(formulas, vocabulary))
    tokens = [token for formula in formulas for token in formula]
    links = with_provisos(links, tokens, given)
    if given:
        require_outright(links, tokens)
    links = with_alternatives(links, given)
    return links if given else with_conditions(links)


class _Linker:
    def __init__(self, vocabulary: Vocabulary, given: bool, inline: Container[int]) -> None:
        self.vocabulary, self.given, self.inline = vocabulary, given, inline
        self.links: list[Link] = []
        self.chains = 0
        # The link that a row opening with a relation sign continues.
        self.open: Link | None = None
        self.displayed: Link | None = None
        self.in_aside = False
        # The ranges that open a row, for the claim that follows them on it.
        self.leading: list[Syntax] = []

    def parse(self, tokens: list[Token]) -> Syntax:
        return Parser(tokens, self.vocabulary).whole()

    def sides(self, tokens: list[Token]) -> list[Syntax]:
        """The sides of a chain, with its signs between them."""
        parsed = self.parse(tokens)
        if parsed.kind != "chain":
            raise MathError("syntax", "a relation between bars is not understood", parsed.span)
        return list(parsed.parts)

    def link(self, clauses: list[Clause]) -> list[Link]:
        position = 0
        while position < len(clauses):
            # Clauses joined by commas, as in `x, y \in S` and `i = 1, \dots, n`.
            end = position + 1
            while end < len(clauses) and [t.kind for t in clauses[end].before] == [","]:
                end += 1
            run = clauses[position : min(end, position + 64)]
            position += (
                self.signature(clauses[position : position + len(run) + 1])
                or self.range(run, clauses[position:])
                or self.chain(run)
            )
        return self.links

    def signature(self, clauses: list[Clause]) -> int:
        """`f: A \\to B` or `f, g: A \\to B`"""
        listed = next((n for n, clause in enumerate(clauses) if len(clause.tokens) > 1), 0)
        names, clauses = clauses[:listed], clauses[listed:]
        tokens = clauses[0].tokens
        depths = depths_of(tokens)
        colon = next((n for n, t in enumerate(tokens) if t.kind == ":" and not depths[n]), 0)
        if not colon or colon == len(tokens) - 1 or len(clauses) < 2:
            return 0
        if [token.kind for token in clauses[1].before] != ["connective"]:
            return 0
        sets = [self.parse(tokens[colon + 1 :]), self.parse(clauses[1].tokens)]
        self.chains += 1
        sign, name = leaf("sign", ":", tokens[colon].span), self.parse(tokens[:colon])
        subjects = joined("list", [*(self.parse(clause.tokens) for clause in names), name], ",")
        self.links.append(Link(sign, subjects, joined("list", sets, " \\to"), self.chains))
        return listed + 2

    def range(self, run: list[Clause], onwards: list[Clause]) -> int:
        """`i = 1, \\dots, n` or `i, j = 1, \\dots, n`, or a bare `\\forall i`."""
        kinds = [[token.kind for token in clause.tokens] for clause in run]
        names = next((n for n, clause in enumerate(kinds) if clause != ["letter"]), len(run))
        if names == len(run) and _is_conditional(run[0]):
            words = " ".join(token.text for token in run[0].before)
            if not re.search("forall|for|对|모든", words):
                return 0
            return self.quantify(names)
        if names and _is_conditional(run[0]) and self.names_again(run[:names], run[names]):
            return self.quantify(names)
        if names == len(run) or kinds[names][:2] != ["letter", "relation"]:
            return 0
        if run[names].tokens[1].text != "=":
            return 0
        dots = next((n for n in range(names, len(run)) if "dots" in kinds[n][:4]), None)
        if dots is None or any("relation" in clause for clause in kinds[names + 1 : dots + 1]):
            return 0
        # Only a recurrence can have a range with no end.
        end = min(dots + 1 + (kinds[dots][-1] == "dots"), len(run))
        if dots == names and kinds[dots][2:4] != ["digit", "dots"]:
            return 0
        tokens: list[Token] = []
        for clause in run[names:end]:
            tokens += [*clause.before[-1:] * bool(tokens), *clause.tokens]
        values = self.parse(_with_commas(tokens[2:]))
        formula = tokens[0].span.formula
        links = self.links
        governed = [n for n, link in enumerate(links) if link.sign.span.formula == formula]
        rest_of_row = takewhile(lambda clause: not clause.opens_row, onwards[end:])
        is_leading = bool(links) and run[0].opens_row and any(map(_is_claim, rest_of_row))
        for clause in run[: names + 1]:
            name, sign = self.parse(clause.tokens[:1]), leaf("sign", "=", tokens[1].span)
            stated = joined("chain", [name, sign, values])
            if is_leading:
                self.leading.append(stated)
                continue
            if not links:
                self.chains += 1
                members = Syntax("bracket", "\\{ \\}", [values], values.span)
                links.append(Link(leaf("sign", "\\in", sign.span), name, members, self.chains))
            for n in governed or [n for n, x in enumerate(links) if x.chain == links[-1].chain]:
                if all(other.parts[0].tex != name.tex for other in links[n].ranges):
                    links[n] = replace(links[n], ranges=(*links[n].ranges, stated))
        return end

    def names_again(self, names: list[Clause], clause: Clause) -> bool:
        """In `\\forall x, x^2 \\ge 0` a claim follows the names, and not their set."""
        return any(token.text == names[0].tokens[0].text for token in clause.tokens)

    def quantify(self, clauses: int) -> int:
        """Every claim is for all values anyway."""
        self.links[-1:] = [replace(link, quantified=True) for link in self.links[-1:]]
        return clauses

    def chain(self, run: list[Clause]) -> int:
        listed = next((n for n, clause in enumerate(run) if has_relation(clause.tokens)), None)
        first = run[0]
        if self.links and not has_relation(first.tokens) and _opening(first) == "or":
            # `x = 1 or 2`
            last = self.links[-1]
            sign = leaf("sign", last.sign.text, first.before[-1].span)
            self.add([last.left, sign, self.parse(first.tokens)], first, None, "or value")
            return 1
        if listed is None:
            raise self.not_a_claim(first)
        tokens = run[listed].tokens
        continues = tokens[0].kind == "relation"
        if continues and tokens[0].span.formula not in self.inline:
            # A display goes on from the last display, past any aside in the prose between.
            self.open = self.displayed or self.open
        if continues and (listed or self.open is None):
            raise MathError("syntax", f"`{tokens[0].text}` has no left side", tokens[0].span)
        if continues and self.open:
            parts = [self.open.right, *self.sides(tokens)[1:]]
        else:
            parts = self.sides(tokens)
        opening = "" if continues else _opening(first)
        if _is_conditional(first) and not opening and not continues:
            words = first.before[-1]
            if not self.given:
                raise side_condition(joined("chain", parts).tex, tokens[0].span.to(tokens[-1].span))
            if re.search(r"\b(or|not|unless)\b|或|또는", words.text):
                raise MathError("unsupported", "these words are not understood", words.span)
        if listed:
            names = [self.parse(clause.tokens) for clause in run[:listed]]
            subjects = all(name.base.kind in ("name", "dots") for name in [*names, parts[0]])
            if parts[1].text in ("=", ":=") or not subjects:
                raise self.not_a_claim(first)
            parts[0] = joined("list", [*names, parts[0]], ",")
        self.add(parts, first, self.open.chain if continues and self.open else None, opening)
        return listed + 1

    def add(self, parts: list[Syntax], clause: Clause, chain: int | None, opening: str) -> None:
        before = clause.before
        connective = next((t.text for t in before if t.kind == "connective"), "")
        if opening.startswith("\\"):
            connective, opening = opening, ""
        on_one_row = bool(self.links) and all(token.kind != "row" for token in before)
        is_reason = connective == "\\because" and before[-1].kind == "remark"
        hedged = is_reason or (
            (chain is None and on_one_row and not opening)
            and any(
                token.kind == "remark" and not spelt.JOINING_WORDS.search(token.text)
                for token in before[-1:]
                if token.gap < spelt.WIDE or token.text[-1:] not in ")）"
            )
        )
        if self.given and [token.kind for token in before] == [","]:
            self.share_bounds(parts)
        if chain is None and not (opening or connective or clause.opens_row):
            is_wide = clause.tokens[0].gap >= spelt.WIDE
            opening = "\\quad" if is_wide else "," * any(token.kind == "," for token in before)
        is_aside = opening in ("if", "where") or connective == "\\because"
        if chain is None:
            chain = self.chains = self.chains + 1
        for position in range(1, len(parts), 2):
            left, sign, right = parts[position - 1 : position + 2]
            opens_row = clause.opens_row and position == 1
            link = Link(sign, left, right, chain, connective, hedged, tuple(self.leading))
            self.links.append(replace(link, joined_by=opening, opens_row=opens_row))
            connective = opening = ""
        self.leading.clear()
        # A row that opens with a sign goes on from the claim, past its reason or its condition.
        if self.open is None or not (is_aside or (self.in_aside and not clause.opens_row)):
            self.open = self.links[-1]
            if self.open.sign.span.formula not in self.inline:
                self.displayed = self.open
        self.in_aside = is_aside and not clause.opens_row

    def share_bounds(self, parts: list[Syntax]) -> None:
        """`0 < p, q < 1` bounds both letters on both sides."""
        if not self.links:
            return
        last = self.links[-1]
        names = [last.right, *parts[0].items("list")]
        if (
            run_one_way(last.sign, parts[1])
            and is_number(last.left)
            and all(name.base.kind == "name" for name in names)
        ):
            parts[0] = joined("list", names, ",")
            self.links[-1] = replace(last, right=parts[0])

    def not_a_claim(self, clause: Clause) -> MathError:
        span = clause.tokens[0].span.to(clause.tokens[-1].span)
        stated = self.parse(clause.tokens)
        if _is_conditional(clause):
            return side_condition(stated.tex, span)
        if any(token.text == "\\to" for token in clause.before):
            return MathError("unsupported", "limits and maps are not checked", span)
        return MathError(
            "not-a-claim",
            "this has no relation sign, so it claims nothing",
            span,
            "give it a relation, start its row with an operator, or move it out of the block",
        )


def _is_claim(clause: Clause) -> bool:
    """As against a further range or bound, which opens with a letter and its sign."""
    kinds = [token.kind for token in clause.tokens[:2]]
    return has_relation(clause.tokens) and kinds != ["letter", "relation"]


def _opening(clause: Clause) -> str:
    """The last separator that is known to mean something, unless unknown words follow it."""
    for token in clause.before[::-1]:
        if (opening := opening_of(token)) or token.kind == "remark":
            return opening
    return ""


def _is_conditional(clause: Clause) -> bool:
    return any(
        token.kind == "condition"
        or (token.kind == "remark" and spelt.CONDITION_WORDS.search(token.text) and last)
        for token, last in ((token, token is clause.before[-1]) for token in clause.before)
    )


def _with_commas(tokens: list[Token]) -> list[Token]:
    """`0 \\dots n - 1` is the list `0, \\dots, n - 1`."""
    found = tokens[:1]
    for token, depth in zip(tokens[1:], depths_of(tokens)[1:], strict=True):
        kinds = {found[-1].kind, token.kind}
        if not depth and "dots" in kinds and "," not in kinds:
            found.append(Token(",", ",", token.span))
        found.append(token)
    return found
