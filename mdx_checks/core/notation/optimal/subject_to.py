"""Constraints after "s.t.", or in a set's braces, are moved under the sign that they belong to."""

import re
from itertools import pairwise

from mdx_checks.core.latex import spellings as spelt
from mdx_checks.core.latex.cursor import ENDS_OPERAND, STARTS_OPERAND, Vocabulary, closer_of
from mdx_checks.core.latex.tidy import Token
from mdx_checks.core.notation.stretches import CLOSERS, LAYOUT, after, braced
from mdx_checks.core.resolve.resolver import Habit
from mdx_checks.model.diagnostics import MathError

_SIGN = re.compile(r"(?:arg ?)?(?:min|max|sup|inf)|m(?:in|ax)imi[sz]e")
_SUBJECT_TO = re.compile(
    r"s\. ?t\.?:?|s t|subject to:?|such that|使得|满足|约束[为于]?[:：]?", re.I
)
_AND = re.compile(r"and|for(?: all| each)?|且|그리고")


def _is_sign(token: Token) -> bool:
    return token.kind in ("word", "text") and bool(_SIGN.fullmatch(token.text))


def _with_markers(tokens: list[Token]) -> list[Token]:
    """One token for "s.t.", and one spelling for "minimize"."""
    found: list[Token] = []
    for token in tokens:
        if token.kind == "text" and _SUBJECT_TO.fullmatch(token.text):
            found.append(token._replace(kind="subject to"))
        elif [x.text for x in (*found[-3:], token)] == list("s.t."):
            found[-3:] = [token._replace(kind="subject to", span=found[-3].span.to(token.span))]
        elif _is_sign(token) and "imi" in token.text:
            found.append(token._replace(kind="word", text=token.text[:3]))
        else:
            found.append(token)
    return found


def _level(tokens: list[Token], start: int) -> list[int]:
    """The places from here on that are in no inner bracket, up to the end of this one."""
    places, at = [], start
    while at < len(tokens) and tokens[at].kind not in CLOSERS:
        places.append(at)
        at = after(tokens, at)
    return [*places, at]


def _constraints(tokens: list[Token]) -> list[Token]:
    """As a list with commas. An index's range `i = 1, …, m` becomes the bounds `1 ≤ i ≤ m`."""
    items: list[list[Token]] = [[]]
    places = _level(tokens, 0)
    for at, following in pairwise(places):
        token, current = tokens[at], items[-1]
        is_worded = token.kind == "text" and _AND.fullmatch(token.text)
        is_apart = token.gap >= spelt.WIDE or (at and tokens[at - 1].kind in LAYOUT)
        is_complete = current and current[-1].kind in ENDS_OPERAND
        if token.kind in (",", ";", "condition") or token.text == "\\land" or is_worded:
            items.append([])
        elif (
            is_apart
            and is_complete
            and token.kind in STARTS_OPERAND | {"plus"}
            and _relates(current)
        ):
            items.append(tokens[at:following])
        elif token.kind not in LAYOUT and (token.kind != "." or following < places[-1]):
            current += tokens[at:following]
    # A lone `i` is what is left of `\forall i`.
    items = [
        x for x in items if x and not (len(x) == 1 and x[0].kind == "letter" and x[0].text in "ijk")
    ]
    for at in range(len(items))[::-1]:
        if items[at][0].kind == "dots":
            start = next((n for n in range(at)[::-1] if _relates(items[n])), at)
            last = items[at][1:] or [x for item in items[at + 1 : at + 2] for x in item]
            if [x.kind for x in items[start][:2]] == ["letter", "relation"] and last:
                letter, bound = items[start][0], items[start][1]._replace(text="\\le")
                items[start : at + 1 + (len(items[at]) == 1)] = [
                    [*items[start][2:], bound, letter, bound, *last]
                ]
                break
    return [x for item in items for x in (Token(",", ",", item[0].span), *item)][1:]


def _relates(tokens: list[Token]) -> bool:
    return any(tokens[at].kind == "relation" for at in _level(tokens, 0)[:-1])


def _scripted(tokens: list[Token], sign: int) -> tuple[list[Token], int]:
    """What is under the sign, and where the objective starts."""
    if [token.kind for token in tokens[sign + 1 : sign + 3]] != ["_", "{"]:
        return [], sign + 1
    end = closer_of(tokens, sign + 2)
    return tokens[sign + 3 : end], end + 1


def _under(sign: Token, variables: list[Token], constraints: list[Token]) -> list[Token]:
    between = [Token(";", ";", sign.span)] * bool(variables and constraints)
    inside = [*variables, *between, *_constraints(constraints)]
    return [sign, Token("_", "_", sign.span), *braced(inside, sign.span)]


def _moved(tokens: list[Token], sign: int) -> list[Token]:
    below, start = _scripted(tokens, sign)
    splits = [n for n in _level(below, 0)[:-1] if below[n].kind in (":", "mid", "subject to")]
    if splits:
        under = _under(tokens[sign], below[: splits[0]], below[splits[0] + 1 :])
        return [*tokens[:sign], *under, *tokens[start:]]
    if start < len(tokens) and tokens[start].text == "\\{":
        *inside, end = _level(tokens, start + 1)
        if marks := [n for n in inside if tokens[n].kind in (":", "mid", "subject to")]:
            under = _under(tokens[sign], below, tokens[marks[0] + 1 : end])
            return [*tokens[:sign], *under, *tokens[start : marks[0]], *tokens[end:]]
    *places, end = _level(tokens, start)
    mark = next((n for n in places if tokens[n].kind == "subject to"), None)
    if mark is None:
        return tokens
    for at in places:
        following = next((x.kind for x in tokens[at + 1 : at + 4] if x.kind != "&"), "")
        goes_on = tokens[at].kind == "row" and following == "relation"
        if at > mark and (
            goes_on or (tokens[at].kind == "connective" and tokens[at].text != "\\land")
        ):
            end = at
            break
    before = mark
    while before > start and tokens[before - 1].kind in (*LAYOUT, ",", ";"):
        before -= 1
    stop = next((n for n in places if n < before and tokens[n].kind == "relation"), before)
    objective = [x._replace(gap=spelt.NO_GAP) for x in tokens[start:stop]]
    while objective and objective[0].kind == "&":
        objective.pop(0)
    span = tokens[sign].span
    bracketed = [Token("open", "(", span), *objective, Token("close", ")", span)]
    under = _under(tokens[sign], below, tokens[mark + 1 : end])
    _refuse_shared(tokens, sign, mark)
    return [*tokens[:sign], *under, *bracketed, *tokens[stop:before], *tokens[end:]]


def _refuse_shared(tokens: list[Token], sign: int, mark: int) -> None:
    """In `min f = min g s.t. …`, the constraints may be meant for both."""
    before = [x for x in tokens[:sign] if x.kind == "subject to" or _takes_variable(tokens, x)]
    signs = [x.text for x in tokens[:sign] if x.kind == "relation"]
    if before and before[-1].kind != "subject to" and signs[-1:] == ["="]:
        below = _scripted(tokens, tokens.index(before[-1]))[0]
        if not any(token.kind == "relation" and token.text != "\\in" for token in below):
            message = "these constraints may belong to the earlier optimum too"
            raise MathError("ambiguous", message, tokens[mark].span, "write them under each sign")


def _takes_variable(tokens: list[Token], token: Token) -> bool:
    """As against `\\max(a, b)` and `\\max_i`."""
    if not _is_sign(token):
        return False
    at = tokens.index(token)
    below, start = _scripted(tokens, at)
    if below:
        return (below[0].text not in "ijk" and below[0].kind != "digit") or (
            _relates(below) and all(x.text not in "ijk" for x in below)
        )
    opens = start < len(tokens) and tokens[start].kind == "open"
    is_label = at > 1 and tokens[at - 2].kind == "_"
    return not is_label and not (
        opens
        and any(tokens[n].kind == "," for n in _level(tokens, start + 1)[:-1])
        and not any(tokens[n].kind == "relation" for n in _level(tokens, start + 1)[:-1])
    )


def _subject_to(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    if not any(map(_is_sign, tokens)):
        return tokens
    marked = _with_markers(tokens)
    if not any(token.kind in (":", "mid", "subject to") for token in marked):
        return marked
    for sign in [token for token in marked if _takes_variable(marked, token)][::-1]:
        if sign in marked:
            marked = _moved(marked, marked.index(sign))
    # An "s.t." that belongs to no optimum is a condition, as it was.
    return [x._replace(kind="text", text="s.t.") if x.kind == "subject to" else x for x in marked]


SUBJECT_TO = Habit(
    "formula",
    "min max sup inf argmin argmax minimize maximize minimise maximise text",
    _subject_to,
    r"\frac12 = \min_{x, y} x^2 + y^2 \quad \text{s.t.} \quad x + y = 1",
)
