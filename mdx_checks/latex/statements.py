"""Rows, columns, connectives and remarks: from the tokens of a passage to its relations."""

import re
from dataclasses import dataclass, field

from mdx_checks.diagnostics import MathError, Span
from mdx_checks.latex import spellings as spelt
from mdx_checks.latex.parser import ENDS_OPERAND, STARTS_OPERAND, Parser, Vocabulary
from mdx_checks.latex.syntax import Syntax, joined, leaf
from mdx_checks.latex.tidy import Token, is_unchecked_relation, mentions_relation

_NESTS = {"open": 1, "{": 1, "begin": 1, "close": -1, "}": -1, "end": -1}
_SEPARATORS = frozenset((",", ";", "connective", "condition", "remark"))
_BREAKS = _SEPARATORS | {"row"}
_EQUATION_NUMBER = re.compile(r"[(\[](?:[A-Z]\.?)?\d+(?:[.-]\d+)*[a-z']?[)\]]|\(\*+\)")


@dataclass
class Link:
    """One relation sign and its sides. Links of one chain share the sides between them.

    `connective` stands before the chain's first link. `hedged` says that words of unknown
    force stand there, so that the link may be a condition rather than a claim.
    """

    sign: Syntax
    left: Syntax
    right: Syntax
    chain: int
    connective: str = ""
    hedged: bool = False
    ranges: list[Syntax] = field(default_factory=list)

    @property
    def tex(self) -> str:
        ranges = "".join(", \\quad " + span.tex for span in self.ranges)
        return f"{self.left.tex} {self.sign.text} {self.right.tex}{ranges}"

    @property
    def extent(self) -> Span:
        return self.sign.span.to(self.left.span).to(self.right.span)


@dataclass
class _Clause:
    """The tokens between two separators, and the separators before them."""

    tokens: list[Token]
    before: list[Token]


def states_something(tokens: list[Token]) -> bool:
    """False for a mere mention."""
    depth = 0
    for token in _with_angle_brackets(tokens):
        depth += {"{": 1, "}": -1}.get(token.kind, 0)
        worded = token.kind == "text" and mentions_relation(token.text)
        signed = token.kind in ("relation", "connective") or is_unchecked_relation(token.text)
        if token.kind == "braced" or (depth == 0 and (signed or worded)):
            return True
    return False


def links_of(formulas: list[list[Token]], vocabulary: Vocabulary, given: bool) -> list[Link]:
    """Every relation of consecutive formulas, in reading order."""
    tokens: list[Token] = []
    for formula in formulas:
        tokens += _without_layout(_with_angle_brackets(formula))
        tokens.append(Token("row", "", formula[-1].span))
    rows = [_without_notes(row, vocabulary) for row in _split_rows(tokens)]
    return _Linker(vocabulary, given).link(_clauses([row for row in rows if row]))


def _depths(tokens: list[Token]) -> list[int]:
    """How deep each token stands; brackets count as outside themselves."""
    depths, depth = [], 0
    for token in tokens:
        step = _NESTS.get(token.kind, 0)
        depth = max(depth + step, 0)
        depths.append(depth - (step > 0))
    return depths


def _has_relation(tokens: list[Token]) -> bool:
    return any(
        depth == 0 and (token.kind == "relation" or is_unchecked_relation(token.text))
        for token, depth in zip(tokens, _depths(tokens), strict=True)
    )


def _with_angle_brackets(tokens: list[Token]) -> list[Token]:
    """Read `<u, v>` as an inner product, and leave `a < b, c > 0` alone."""
    if not any(token.text == ">" for token in tokens):
        return tokens
    tokens, depths = list(tokens), _depths(tokens)
    for start in (n for n, token in enumerate(tokens) if token.text == "<"):
        commas = 0
        for end in range(start + 1, len(tokens)):
            if depths[end] > depths[start]:
                continue
            commas += tokens[end].kind == ","
            if depths[end] < depths[start] or tokens[end].kind in ("relation", "row", "&"):
                break
        else:
            continue
        following = tokens[end + 1] if end + 1 < len(tokens) else None
        opens = start == 0 or tokens[start - 1].kind not in ENDS_OPERAND
        closes = not following or not (following.kind in STARTS_OPERAND or following.text == "-")
        if tokens[end].text == ">" and commas == 1 and (opens or closes):
            tokens[start] = tokens[start]._replace(kind="open", text="\\langle")
            tokens[end] = tokens[end]._replace(kind="close", text="\\rangle")
    return tokens


def _without_layout(tokens: list[Token]) -> list[Token]:
    """Dissolve the environments that only arrange rows, and a brace that gathers relations."""
    kept: list[Token] = []
    dissolved: list[bool] = []
    for position, token in enumerate(tokens):
        if token.kind == "begin":
            braced = bool(kept) and kept[-1].text == "\\{"
            before = [t.kind for t in kept[: len(kept) - braced] if t.kind != "&"][-1:]
            opens = not before or before[0] in _BREAKS or before[0] == "text"
            if token.text in spelt.LAYOUT_ENVIRONMENTS:
                dissolve = opens or not braced
            else:
                dissolve = opens and all(dissolved) and _arranges_relations(tokens[position:])
            dissolved.append(dissolve)
            if dissolve:
                del kept[len(kept) - braced :]
                continue
        elif token.kind == "end" and dissolved.pop():
            continue
        kept.append(token)
    return kept


def _arranges_relations(tokens: list[Token]) -> bool:
    end = _depths(tokens).index(0, 1)
    inside, after = tokens[1:end], tokens[end + 1 : end + 2]
    is_value = any(token.kind in ("relation", "plus", "times") for token in after)
    return not is_value and _has_relation(inside)


def _split_rows(tokens: list[Token]) -> list[list[Token]]:
    """A column becomes a wide gap. A row runs on while a bracket is open."""
    rows: list[list[Token]] = [[]]
    environments = arguments = brackets = gap = 0
    for token in tokens:
        kind = token.kind
        if kind in ("row", "&") and not environments and not arguments:
            gap = spelt.WIDE if kind == "&" else 0
            if kind == "row" and (brackets <= 0 or not token.text):
                rows.append([])
                brackets = 0
            continue
        environments += (kind == "begin") - (kind == "end")
        arguments += (kind == "{") - (kind == "}")
        if token.text != "\\{" or token is tokens[-1] or not _opens_cases(tokens, token):
            brackets += (kind == "open") - (kind == "close")
        rows[-1].append(token._replace(gap=gap) if gap else token)
        gap = 0
    return [row for row in rows if row]


def _opens_cases(tokens: list[Token], brace: Token) -> bool:
    return tokens[tokens.index(brace) + 1].kind == "begin"


def _without_notes(row: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """Drop a row's number and end punctuation, and mark its remarks."""
    row = _with_remarks(_unwrapped(row, vocabulary), vocabulary)
    end = len(row)
    while end and (row[end - 1].kind in (".", ",", ";") or _is_idle(row[end - 1])):
        end -= 1
    start = next((n for n in range(end)[::-1] if row[n].kind == "open"), 0)
    if start and _EQUATION_NUMBER.fullmatch("".join(token.text for token in row[start:end])):
        spaced = row[start].gap >= spelt.MEDIUM
        while start > 1 and row[start - 1].kind == "dots" and row[start - 2].kind != "plus":
            start, spaced = start - 1, True
        last = row[start - 1].kind
        if last in (".", ",", "remark") or (spaced and last in ENDS_OPERAND):
            return _without_notes(row[:start], vocabulary)
    return [
        token._replace(kind=",") if token.kind == "." and following.kind != "digit" else token
        for token, following in zip(row[:end], [*row[1:], *row[:1]], strict=False)
    ]


def _is_idle(token: Token) -> bool:
    """A remark that cannot introduce anything on the next row."""
    return token.kind == "remark" and not spelt.CONDITION_WORDS.fullmatch(token.text)


def _unwrapped(row: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """Open a bracket that ends the row and holds a remark, a reason, a range or a condition."""
    end = len(row) - 1 - (row[-1].kind in (".", ","))
    if end < 1 or row[end].text not in (")", "]"):
        return row
    depths = _depths(row)
    start = next((n for n in range(end)[::-1] if depths[n] == 0), 0)
    inside = row[start + 1 : end]
    if not inside or not start or row[start].kind != "open":
        return row
    opener, before = row[start], row[start - 1]
    spaced = opener.gap >= spelt.MEDIUM or before.kind in (",", ".")
    if inside[0].text == "\\because":
        return [*row[:start], *inside]
    if spaced and _has_relation(inside) and before.font not in ("mathbb", "bold"):
        return [*row[:start], Token("condition", "(", opener.span), *inside]
    worded = any(
        token.kind == "text" and _is_prose(token, vocabulary) and depth == 0
        for token, depth in zip(inside, _depths(inside), strict=True)
    )
    if worded and not _has_relation(inside) and (spaced or len(inside) == 1):
        if before.kind in ENDS_OPERAND | {",", "."}:
            text = " ".join(token.text for token in inside)
            return [*row[:start], Token("text", f"({text})", opener.span, gap=spelt.WIDE)]
    return row


def _is_prose(token: Token, vocabulary: Vocabulary) -> bool:
    word = token.text.replace(" ", "")
    return word not in vocabulary.functions and word not in vocabulary.bare and word != "arg"


def _with_remarks(row: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """Text is a remark between complete expressions, and a name where an operand is due."""
    if not any(token.kind in ("text", "word") and token.font != "command" for token in row):
        return row
    marked = []
    for position, (token, depth) in enumerate(zip(row, _depths(row), strict=True)):
        text = token.text
        plain_word = token.kind == "word" and token.font == "upright"
        keyword = spelt.CONDITION_WORDS.search(text) or spelt.JOINING_WORDS.search(text)
        if depth or not (token.kind == "text" or (plain_word and keyword)):
            marked.append(token)
            continue
        if mentions_relation(text):
            stated = re.search(r"\$(.+)\$", text)
            raise _side_condition(stated[1] if stated else text, token.span)
        after = row[position + 1] if position + 1 < len(row) else None
        due = bool(marked) and marked[-1].kind in ("relation", "plus", "times")
        one_word = text.isascii() and text.isalpha() and not keyword
        applied = after and not after.gap and after.kind in ("open", "^", "_", "relation", "plus")
        is_name = due or (one_word and applied) or not _is_prose(token, vocabulary)
        marked.append(token if is_name else token._replace(kind="remark"))
    return marked


def _side_condition(tex: str, span: Span) -> MathError:
    return MathError(
        "side-condition",
        "a condition beside a formula is not read as a hypothesis",
        span,
        f"take it out, and add the line `given: ${tex}$` under the block's opening fence",
    )


def _clauses(rows: list[list[Token]]) -> list[_Clause]:
    clauses = [_Clause([], [])]

    def separate(token: Token) -> None:
        if clauses[-1].tokens:
            clauses.append(_Clause([], []))
        clauses[-1].before.append(token)

    for row in rows:
        depths = _depths(row)
        for position, token in enumerate(row):
            if depths[position] == 0 and token.kind in _SEPARATORS:
                separate(token)
                continue
            current = clauses[-1].tokens
            if position == 0 or (token.gap >= spelt.WIDE and depths[position] == 0):
                ahead = _stretch(row, depths, position)
                if not current and _continues_side(clauses, ahead):
                    clauses.pop()
                elif current and _starts_afresh(current, ahead, new_row=position == 0):
                    separate(Token("row", "", token.span))
            clauses[-1].tokens.append(token)
    if not clauses[-1].tokens:
        for token in clauses.pop().before:
            if token.kind in ("connective", "condition"):
                raise MathError("syntax", f"something is missing after `{token.text}`", token.span)
    return clauses


def _stretch(row: list[Token], depths: list[int], start: int) -> list[Token]:
    """The tokens from `start` to the next separator, or to a gap between operands."""
    for end in range(start + 1, len(row)):
        token = row[end]
        apart = token.gap >= spelt.WIDE and token.kind in STARTS_OPERAND
        if depths[end] == 0 and (
            token.kind in _SEPARATORS or (apart and row[end - 1].kind in ENDS_OPERAND)
        ):
            return row[start:end]
    return row[start:]


def _continues_side(clauses: list[_Clause], ahead: list[Token]) -> bool:
    """Whether a row goes on with the side that a mere remark interrupted."""
    if len(clauses) < 2 or any(token.kind != "remark" for token in clauses[-1].before):
        return False
    return not _starts_afresh(clauses[-2].tokens, ahead, new_row=True) and (
        ahead[0].kind != "relation" or not _has_relation(clauses[-2].tokens)
    )


def _starts_afresh(current: list[Token], ahead: list[Token], new_row: bool) -> bool:
    first = ahead[0]
    if current[-1].kind not in ENDS_OPERAND or first.kind in ("times", "^", "_"):
        return False
    if first.kind == "relation":
        return new_row and _has_relation(current)
    if first.kind == "plus":
        return _has_relation(ahead) and _has_relation(current) and (new_row or first.text == "-")
    return new_row or (_has_relation(current) and _has_relation(ahead))


class _Linker:
    def __init__(self, vocabulary: Vocabulary, given: bool) -> None:
        self.vocabulary, self.given = vocabulary, given
        self.links: list[Link] = []
        self.chains = 0
        # The link that a row opening with a relation sign continues.
        self.open: Link | None = None

    def parse(self, tokens: list[Token]) -> Syntax:
        return Parser(tokens, self.vocabulary).whole()

    def link(self, clauses: list[_Clause]) -> list[Link]:
        position = 0
        while position < len(clauses):
            # Clauses joined by commas, as in `x, y \in S` and `i = 1, \dots, n`.
            end = position + 1
            while end < len(clauses) and [t.kind for t in clauses[end].before] == [","]:
                end += 1
            run = clauses[position : min(end, position + 64)]
            position += self.signature(clauses[position:][:2]) or self.range(run) or self.chain(run)
        return self.links

    def signature(self, clauses: list[_Clause]) -> int:
        """`f: A \\to B`"""
        tokens = clauses[0].tokens
        depths = _depths(tokens)
        colon = next((n for n, t in enumerate(tokens) if t.kind == ":" and not depths[n]), 0)
        if not colon or colon == len(tokens) - 1 or len(clauses) < 2:
            return 0
        if [token.kind for token in clauses[1].before] != ["connective"]:
            return 0
        sets = [self.parse(tokens[colon + 1 :]), self.parse(clauses[1].tokens)]
        self.chains += 1
        sign, name = leaf("sign", ":", tokens[colon].span), self.parse(tokens[:colon])
        self.links.append(Link(sign, name, joined("list", sets, " \\to"), self.chains))
        return 2

    def range(self, run: list[_Clause]) -> int:
        """`i = 1, \\dots, n` or `i, j = 1, \\dots, n`, or a bare `\\forall i`."""
        kinds = [[token.kind for token in clause.tokens] for clause in run]
        names = next((n for n, clause in enumerate(kinds) if clause != ["letter"]), len(run))
        if names == len(run) and _is_conditional(run[0]):
            words = " ".join(token.text for token in run[0].before)
            return names if re.search("forall|for|对|모든", words) else 0
        if names == len(run) or kinds[names][:2] != ["letter", "relation"]:
            return 0
        if run[names].tokens[1].text != "=":
            return 0
        dots = next((n for n in range(names, len(run)) if "dots" in kinds[n][:4]), None)
        if dots is None or any("relation" in clause for clause in kinds[names + 1 : dots + 1]):
            return 0
        end = dots + 1 + (kinds[dots][-1] == "dots")
        if end > len(run) or (dots == names and kinds[dots][2:4] != ["digit", "dots"]):
            return 0
        tokens: list[Token] = []
        for clause in run[names:end]:
            tokens += [*clause.before[-1:] * bool(tokens), *clause.tokens]
        listed = self.parse(tokens[2:])
        values = joined("list", [x for item in listed.items("list") for x in _dotted(item)], ",")
        formula = tokens[0].span.formula
        governed = [link for link in self.links if link.sign.span.formula == formula]
        for clause in run[: names + 1]:
            name, sign = self.parse(clause.tokens[:1]), leaf("sign", "=", tokens[1].span)
            stated = joined("chain", [name, sign, values])
            if not governed and not self.links:
                self.chains += 1
                self.links.append(Link(leaf("sign", "\\in", sign.span), name, values, self.chains))
                self.links[-1].right = Syntax("bracket", "\\{ \\}", [values], values.span)
            for link in governed or [x for x in self.links if x.chain == self.links[-1].chain]:
                if all(other.parts[0].tex != name.tex for other in link.ranges):
                    link.ranges.append(stated)
        return end

    def chain(self, run: list[_Clause]) -> int:
        listed = next((n for n, clause in enumerate(run) if _has_relation(clause.tokens)), None)
        first = run[0]
        if listed is None:
            raise self.not_a_claim(first)
        tokens = run[listed].tokens
        continues = tokens[0].kind == "relation"
        if continues and (listed or self.open is None):
            raise MathError("syntax", f"`{tokens[0].text}` has no left side", tokens[0].span)
        if continues and self.open:
            stand_in = Token("digit", "0", tokens[0].span)
            parts = [self.open.right, *self.parse([stand_in, *tokens]).parts[1:]]
        else:
            parts = list(self.parse(tokens).parts)
        if _is_conditional(first) and not self.given and not continues:
            raise _side_condition(joined("chain", parts).tex, tokens[0].span.to(tokens[-1].span))
        if self.given and any(
            re.search(r"\b(or|not|unless)\b|或|또는", t.text) for t in first.before
        ):
            raise MathError("unsupported", "alternatives are not checked", first.before[-1].span)
        if listed:
            names = [self.parse(clause.tokens) for clause in run[:listed]]
            subjects = all(name.base.kind in ("name", "dots") for name in [*names, parts[0]])
            if parts[1].text in ("=", ":=") or not subjects:
                raise self.not_a_claim(first)
            parts[0] = joined("list", [*names, parts[0]], ",")
        self.add(parts, first.before, self.open.chain if continues and self.open else None)
        return listed + 1

    def add(self, parts: list[Syntax], before: list[Token], chain: int | None) -> None:
        connective = next((t.text for t in before if t.kind == "connective"), "")
        on_one_row = bool(self.links) and all(token.kind != "row" for token in before)
        hedged = (chain is None and on_one_row) and any(
            token.kind == "remark" and not spelt.JOINING_WORDS.search(token.text)
            for token in before[-1:]
            if token.gap < spelt.WIDE or token.text[-1:] not in ")）"
        )
        if self.given and [token.kind for token in before] == [","]:
            self.share_bounds(parts)
        if chain is None:
            chain = self.chains = self.chains + 1
        for position in range(1, len(parts), 2):
            left, sign, right = parts[position - 1 : position + 2]
            self.links.append(Link(sign, left, right, chain, connective, hedged))
            connective = ""
        if not any(token.text == "\\because" for token in before):
            self.open = self.links[-1]

    def share_bounds(self, parts: list[Syntax]) -> None:
        """`0 < p, q < 1` bounds both letters on both sides."""
        last, ascending = self.links[-1] if self.links else None, ("<", "\\le")
        if last and last.left.kind == "number" and last.right.base.kind == "name":
            if last.sign.text in ascending and parts[1].text in ascending:
                if parts[0].base.kind == "name":
                    last.right = parts[0] = joined("list", [last.right, parts[0]], ",")

    def not_a_claim(self, clause: _Clause) -> MathError:
        span = clause.tokens[0].span.to(clause.tokens[-1].span)
        stated = self.parse(clause.tokens)
        if _is_conditional(clause):
            return _side_condition(stated.tex, span)
        if any(token.text == "\\to" for token in clause.before):
            return MathError("unsupported", "limits and maps are not checked", span)
        return MathError(
            "not-a-claim",
            "this has no relation sign, so it claims nothing",
            span,
            "give it a relation, start its row with an operator, or move it out of the block",
        )


def _is_conditional(clause: _Clause) -> bool:
    return any(
        token.kind == "condition"
        or (token.kind == "remark" and spelt.CONDITION_WORDS.search(token.text) and last)
        for token, last in ((token, token is clause.before[-1]) for token in clause.before)
    )


def _dotted(item: Syntax) -> tuple[Syntax, ...]:
    """`1 \\dots n` typed without commas."""
    parts = item.items("product")
    return parts if any(part.kind == "dots" for part in parts) else (item,)
