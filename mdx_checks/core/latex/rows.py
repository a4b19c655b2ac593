"""Rows, columns, connectives and remarks: from the tokens of a passage to its clauses."""

import re
from dataclasses import dataclass

from mdx_checks.core.latex import spellings as spelt
from mdx_checks.core.latex.cursor import ENDS_OPERAND, STARTS_OPERAND, Vocabulary, depths_of
from mdx_checks.core.latex.tidy import Token, is_unchecked_relation, mentions_relation
from mdx_checks.model.diagnostics import MathError, Span

_SEPARATORS = frozenset((",", ";", "connective", "condition", "remark"))
_BREAKS = _SEPARATORS | {"row"}
_OPENS_AS_MATHS = re.compile(r"[$\s]*(?:[+×·/^]|[-−*]\s*(?:[\d$\\]|[a-zA-Z]\b))")
_EQUATION_NUMBER = re.compile(r"[(\[](?:[A-Z]\.?)?\d+(?:[.-]\d+)*[a-z']?[)\]]|\(\*+\)")


@dataclass
class Clause:
    """The tokens between two separators, and the separators before them."""

    tokens: list[Token]
    before: list[Token]
    opens_row: bool = False


def states_something(tokens: list[Token]) -> bool:
    """False for a mere mention."""
    depth = 0
    for token in tokens:
        depth += {"{": 1, "}": -1}.get(token.kind, 0)
        worded = token.kind == "text" and mentions_relation(token.text)
        signed = token.kind in ("relation", "connective") or is_unchecked_relation(token.text)
        if token.kind == "braced" or (depth == 0 and (signed or worded)):
            return True
    return False


def clauses_of(formulas: list[list[Token]], vocabulary: Vocabulary) -> list[Clause]:
    tokens: list[Token] = []
    for formula in formulas:
        tokens += _without_layout(formula)
        tokens.append(Token("row", "", formula[-1].span))
    rows = [_without_notes(row, vocabulary) for row in _split_rows(tokens)]
    return _clauses([row for row in rows if row])


def has_relation(tokens: list[Token]) -> bool:
    return any(
        depth == 0 and (token.kind == "relation" or is_unchecked_relation(token.text))
        for token, depth in zip(tokens, depths_of(tokens), strict=True)
    )


def _without_layout(tokens: list[Token]) -> list[Token]:
    """Dissolve the environments that only arrange rows, and a brace that gathers relations."""
    kept: list[Token] = []
    dissolved: list[bool] = []
    # The depths of the environments whose rows a brace gathers into one system.
    systems: set[int] = set()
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
            systems.discard(len(dissolved))
            if dissolve:
                if braced or token.text in spelt.CASES_ENVIRONMENTS:
                    systems.add(len(dissolved))
                del kept[len(kept) - braced :]
                continue
        elif token.kind == "end" and dissolved.pop():
            continue
        kept.append(token)
        if token.kind == "row" and len(dissolved) in systems:
            following = next(x for x in tokens[position + 1 :] if x.kind != "&")
            if following.kind in STARTS_OPERAND:
                kept.append(Token("connective", "\\land", token.span))
    return kept


def _arranges_relations(tokens: list[Token]) -> bool:
    end = [*depths_of(tokens), 0].index(0, 1)
    inside, after = tokens[1:end], tokens[end + 1 : end + 2]
    is_value = any(token.kind in ("relation", "plus", "times") for token in after)
    return not is_value and has_relation(inside)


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
    row = _without_lead_in(row)
    end = len(row)
    while end and (row[end - 1].kind in (".", ",", ";") or _is_idle(row[end - 1])):
        end -= 1
    start = next((n for n in range(end)[::-1] if row[n].kind == "open"), 0)
    is_number = start and _EQUATION_NUMBER.fullmatch("".join(x.text for x in row[start:end]))
    if is_number and not _is_last_factor(row, start):
        spaced = row[start].gap >= spelt.MEDIUM
        while start > 1 and row[start - 1].kind == "dots" and row[start - 2].kind != "plus":
            start, spaced = start - 1, True
        last = row[start - 1].kind
        if last in (".", ",", "remark") or (spaced and last in ENDS_OPERAND):
            return _without_notes(row[:start], vocabulary)
    return [
        _full_stop(token, following) if token.kind == "." else token
        for token, following in zip(row[:end], [*row[1:], *row[:1]], strict=False)
    ]


def _is_last_factor(row: list[Token], start: int) -> bool:
    """The `(1)` of `n! = n (n - 1) \\cdots (1)`, as against a number that dots lead up to."""
    before = row[max(start - 4, 0) : start]
    falls = [token.kind for token in before] == ["plus", "digit", "close", "dots"]
    is_tight = not any(token.gap for token in row[start - 1 : start + 1])
    return falls and is_tight and any(token.text == "!" for token in row)


def _full_stop(stop: Token, following: Token) -> Token:
    """Inside a row, it is a decimal point, a product (`a.b`), or the end of a sentence."""
    if following.kind == "digit":
        return stop
    if following.span.start == stop.span.end and following.kind in ("letter", "open", "frac"):
        return stop._replace(kind="times", text="\\cdot")
    return stop._replace(kind=",")


def _without_lead_in(row: list[Token]) -> list[Token]:
    """Drop the number that opens `(3) ⇒ …` or `(3) \\quad …`."""
    start = int(row[0].kind == "remark")
    end = next((n + 1 for n, token in enumerate(row[:12]) if token.kind == "close"), len(row))
    if end < len(row) and _EQUATION_NUMBER.fullmatch("".join(x.text for x in row[start:end])):
        following = row[end]
        if following.kind == "connective" or (
            following.gap >= spelt.WIDE and following.kind in STARTS_OPERAND
        ):
            return row[end:]
    return row


def _is_idle(token: Token) -> bool:
    """A remark that cannot introduce anything on the next row."""
    return token.kind == "remark" and not (
        spelt.CONDITION_WORDS.fullmatch(token.text) or opening_of(token) == "if before"
    )


def opening_of(token: Token) -> str:
    """What a separator says of the relation after it; nothing, if its words are not known."""
    if token.kind == "remark":
        return next(
            (x for x, words in spelt.OPENING_WORDS.items() if words.fullmatch(token.text)), ""
        )
    return {"\\forall": "if", "(": "where", "\\lor": "or", "\\land": "and"}.get(token.text, "")


def _unwrapped(row: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """Open a bracket that ends the row and holds a remark, a reason, a range or a condition."""
    end = len(row) - 1 - (row[-1].kind in (".", ","))
    if end < 1 or row[end].text not in (")", "]"):
        return row
    depths = depths_of(row)
    start = next((n for n in range(end)[::-1] if depths[n] == 0), 0)
    inside = row[start + 1 : end]
    if not inside or not start or row[start].kind != "open":
        return row
    opener, before = row[start], row[start - 1]
    spaced = opener.gap >= spelt.MEDIUM or before.kind in (",", ".")
    if inside[0].text == "\\because":
        return (
            [*row[:start], *inside]
            if has_relation(inside) or any(mentions_relation(x.text) for x in inside)
            else row[:start]
        )
    is_range = [token.text for token in inside[1:2]] == ["="] and any(
        x.kind == "dots" for x in inside
    )
    spaced |= inside[0].kind == "condition" or (inside[0].kind == "text" and " " in inside[0].text)
    if (spaced or is_range) and has_relation(inside) and before.font not in ("mathbb", "bold"):
        is_reason = inside[0].kind == "text" and not opening_of(inside[0]._replace(kind="remark"))
        if is_reason and _is_prose(inside[0], vocabulary):
            return [*row[:start], Token("connective", "\\because", opener.span), *inside]
        return [*row[:start], Token("condition", "(", opener.span), *inside]
    worded = any(
        token.kind == "text" and _is_prose(token, vocabulary) and depth == 0
        for token, depth in zip(inside, depths_of(inside), strict=True)
    )
    if (
        worded
        and not has_relation(inside)
        and (spaced or len(inside) == 1)
        and before.kind in ENDS_OPERAND | {",", "."}
    ):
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
    for position, (token, depth) in enumerate(zip(row, depths_of(row), strict=True)):
        text = token.text
        plain_word = token.kind == "word" and token.font == "upright"
        keyword = spelt.CONDITION_WORDS.search(text) or spelt.JOINING_WORDS.search(text)
        if depth or not (token.kind == "text" or (plain_word and keyword)):
            marked.append(token)
            continue
        if mentions_relation(text):
            stated = re.search(r"\$(.+)\$", text)
            raise side_condition(stated[1] if stated else text, token.span)
        if _OPENS_AS_MATHS.match(text):
            message = "this text reads as part of the formula, and would go unchecked"
            raise MathError("unknown-notation", message, token.span, "take it out of `\\text`")
        after = row[position + 1] if position + 1 < len(row) else None
        due = bool(marked) and marked[-1].kind in ("relation", "plus", "times")
        one_word = text.isascii() and text.isalpha() and not keyword
        applied = after and not after.gap and after.kind in ("open", "^", "_", "relation", "plus")
        is_name = due or (one_word and applied) or not _is_prose(token, vocabulary)
        marked.append(token if is_name else token._replace(kind="remark"))
    return marked


def side_condition(tex: str, span: Span) -> MathError:
    return MathError(
        "side-condition",
        "this may be a condition, but it is not clear what it says or to which formula",
        span,
        f"take it out, and add the line `given: ${tex}$` under the block's opening fence",
    )


def _clauses(rows: list[list[Token]]) -> list[Clause]:
    clauses = [Clause([], [])]

    def separate(token: Token) -> None:
        if opening_of(token) == "if before":
            clauses[-1].before.append(Token("condition", "\\forall", token.span))
            token = token._replace(text="then")
        if clauses[-1].tokens:
            clauses.append(Clause([], []))
        clauses[-1].before.append(token)

    for row in rows:
        depths, opens_row = depths_of(row), True
        row = _with_colon_as_then(row, depths)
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
            clauses[-1].opens_row |= opens_row and not clauses[-1].tokens
            clauses[-1].tokens.append(token)
            opens_row = False
    if not clauses[-1].tokens:
        for token in clauses.pop().before:
            if token.kind in ("connective", "condition"):
                raise MathError("syntax", f"something is missing after `{token.text}`", token.span)
    return clauses


def _with_colon_as_then(row: list[Token], depths: list[int]) -> list[Token]:
    """The colon of `\\forall x > 0: …` ends the condition."""
    if opening_of(row[0]) != "if" or any(token.text == "\\to" for token in row):
        return row
    return [
        token._replace(kind="remark", text="then") if token.kind == ":" and not depth else token
        for token, depth in zip(row, depths, strict=True)
    ]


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


def _continues_side(clauses: list[Clause], ahead: list[Token]) -> bool:
    """Whether a row goes on with the side that a mere remark interrupted."""
    if len(clauses) < 2 or any(token.kind != "remark" for token in clauses[-1].before):
        return False
    return not _starts_afresh(clauses[-2].tokens, ahead, new_row=True) and (
        ahead[0].kind != "relation" or not has_relation(clauses[-2].tokens)
    )


def _starts_afresh(current: list[Token], ahead: list[Token], new_row: bool) -> bool:
    first = ahead[0]
    if current[-1].kind not in ENDS_OPERAND or first.kind in ("times", "^", "_"):
        return False
    if first.kind == "relation":
        return new_row and has_relation(current)
    if first.kind == "plus":
        return has_relation(ahead) and has_relation(current) and (new_row or first.text == "-")
    return new_row or (has_relation(current) and has_relation(ahead))
