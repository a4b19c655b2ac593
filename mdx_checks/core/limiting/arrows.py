"""Which arrows mean "tends to", and the limits that are stated beside a formula or over a sign."""

import re

from mdx_checks.core.latex import spellings as spelt
from mdx_checks.core.latex.cursor import Vocabulary
from mdx_checks.core.latex.tidy import Token, tokens_of
from mdx_checks.core.limiting.constructs import STOPS, construct
from mdx_checks.core.notation.stretches import (
    CLOSERS,
    LAYOUT,
    OPENERS,
    Tokens,
    after,
    before,
    kind_at,
    opener_of,
)
from mdx_checks.model.problem import Formula

_MOTIONS = ("\\to", "\\ll", "\\gg")
# A stated limit is of use only beside one of these.
_NEED_A_LIMIT = frozenset(
    ("\\to", "\\approx", "\\sim", "\\Rightarrow", "O", "o", "\\Theta", "\\Omega", "\\cdots")
)
_INTRODUCES = re.compile(r"[\s,(]*(?:as|when|for|if|with|while|当|當|若)?[\s,]*", re.IGNORECASE)
_FOLLOWS = re.compile(r"[\s,.)]*(?:时|時|일 ?때|이면)?[\s,.)]*")
_INSIDE_TEXT = re.compile(r"([^$]*)\$([^$]+)\$([^$]*)")


def read_arrows(tokens: Tokens, vocabulary: Vocabulary) -> Tokens:
    tokens = _in_subscripts([part for token in tokens for part in _out_of_text(token)])
    while label := next((n for n, x in enumerate(tokens) if x.kind == "stated limit"), None):
        tokens = _from_label(tokens, label)
    stated = False
    while (moved := _from_remark(tokens)) is not None:
        tokens, stated = moved, True
    return [
        token._replace(kind="relation", text="\\to") if _tends(tokens, position, stated) else token
        for position, token in enumerate(tokens)
    ]


def _out_of_text(token: Token) -> Tokens:
    """`\\text{as $n \\to \\infty$}`"""
    parts = _INSIDE_TEXT.fullmatch(token.text) if token.kind == "text" else None
    if (
        not parts
        or not re.search(r"\\to|\\rightarrow", parts[2])
        or not _FOLLOWS.fullmatch(parts[3])
    ):
        return [token]
    inside = [x._replace(span=token.span) for x in tokens_of(Formula(parts[2]), 0)]
    return [token._replace(text=parts[1].strip() or "as"), *inside]


def _is_arrow(token: Token) -> bool:
    return token.kind == "side" or (
        token.kind == "connective" and token.text in ("\\to", "\\Rightarrow")
    )


def _as_motion(tokens: Tokens) -> Tokens:
    """With a relation for an arrow, and a superscript for the side of `x ↓ 0` or `x → 0+`."""
    texts, side = [token.text for token in tokens], []
    if len(tokens) > 3 and texts[-1] in ("+", "-"):
        tokens, side = tokens[:-1], tokens[-1:]
    elif len(tokens) > 4 and texts[-1] == "0" and texts[-2] in ("+", "-"):
        tokens, side = tokens[:-2], tokens[-2:-1]
    elif "\\infty" not in texts:
        side = [token._replace(kind="plus") for token in tokens if token.kind == "side"]
    arrow = next((n for n, token in enumerate(tokens) if _is_arrow(token)), None)
    if arrow is None:
        return tokens
    span, target = tokens[arrow].span, tokens[arrow + 1 :]
    if side:
        target = (
            [Token("open", "(", span), *target, Token("close", ")", span)]
            if len(target) > 1
            else target
        )
        target += [Token("^", "^", span), Token("{", "{", span), *side, Token("}", "}", span)]
    rest = [x._replace(kind="relation", text="\\to") if _is_arrow(x) else x for x in target]
    return [*tokens[:arrow], Token("relation", "\\to", span), *rest]


def _in_subscripts(tokens: Tokens) -> Tokens:
    for position in range(len(tokens) - 2, 0, -1):
        is_under_limit = tokens[position].kind == "_" and tokens[position - 1].text[-3:] in (
            "lim",
            "sup",
            "inf",
            "m",
        )
        if is_under_limit or tokens[position].kind == "stated limit":
            end = after(tokens, position + 1) - 1
            tokens[position + 2 : end] = _as_motion(tokens[position + 2 : end])
    return tokens


def _end_of_side(tokens: Tokens, position: int) -> int:
    while kind_at(tokens, position) not in {"", "text", "row", *STOPS, *CLOSERS}:
        if tokens[position].kind == "." and kind_at(tokens, position + 1) != "digit":
            break
        position = after(tokens, position)
        if kind_at(tokens, position) and tokens[position].gap >= spelt.WIDE:
            break
    return position


def _wrapped(tokens: Tokens, start: int, motion: Tokens) -> Tokens:
    """With the limit attached to the side that starts here."""
    end = _end_of_side(tokens, start)
    if end == start:
        return tokens
    span = tokens[start].span.to(tokens[end - 1].span)
    return [
        *tokens[:start],
        *construct("beside", span, (tokens[start:end], motion), 0),
        *tokens[end:],
    ]


def _from_label(tokens: Tokens, label: int) -> Tokens:
    sign, end = tokens[label - 1], after(tokens, label + 1)
    if sign.kind == "connective":
        sign = sign._replace(kind="relation", text="\\to")
    motion = [token for token in tokens[label + 2 : end - 1] if token.kind != "text"]
    return _wrapped([*tokens[: label - 1], sign, *tokens[end:]], label, motion)


def _start_of_name(tokens: Tokens, arrow: int) -> int | None:
    """Of the `x`, `Δx` or `|x|` that stands before an arrow."""
    start = arrow - 1
    is_barred = start > 1 and tokens[start].text in ("|", "\\|")
    start -= is_barred
    if kind_at(tokens, start) != "letter":
        return None
    start -= start > 0 and tokens[start - 1].text in ("\\Delta", "\\delta")
    return start - is_barred


def _from_remark(tokens: Tokens) -> Tokens | None:
    """Take out one `as n → ∞`, `(h → 0)` or leading `x → 0,` and attach it to the last side."""
    depth, depths = 0, []
    for token in tokens:
        depth += (token.kind == "{") - (token.kind == "}")
        depths.append(depth)
    for arrow in range(len(tokens) - 2, 0, -1):
        is_motion = tokens[arrow].text in _MOTIONS or tokens[arrow].kind == "side"
        first = _start_of_name(tokens, arrow) if is_motion and not depths[arrow] else None
        if first is None:
            continue
        last = _end_of_side(tokens, arrow + 1)
        extent = _remark_round(tokens, first, last)
        if extent is None or kind_at(tokens, last) == "relation":
            continue
        rest = [*tokens[: extent[0]], *tokens[extent[1] :]]
        # The chain that it follows, or else the last one.
        reach = (
            extent[0]
            if any(x.kind == "relation" or _is_arrow(x) for x in rest[: extent[0]])
            else len(rest)
        )
        sign = _last_sign(rest, reach)
        if sign is not None and any(token.text in _NEED_A_LIMIT for token in rest):
            return _wrapped(rest, sign + 1, _as_motion(tokens[first:last]))
    return None


def _remark_round(tokens: Tokens, first: int, last: int) -> tuple[int, int] | None:
    """The stated limit with its words and brackets, if it does stand apart."""
    start, end = first, last
    if kind_at(tokens, start - 1) == "text" and _INTRODUCES.fullmatch(
        tokens[start - 1].text.replace("and", "")
    ):
        start -= 1
    if kind_at(tokens, end) == "text" and _FOLLOWS.fullmatch(tokens[end].text):
        end += 1
    if kind_at(tokens, end) == "close" and opener_of(tokens, end) == start - 1:
        start, end = start - 1, end + 1
    opens = all(token.kind in ("begin", *LAYOUT) for token in tokens[:start])
    if opens:
        # What opens a formula is a claim, unless another follows to which it can apply.
        while kind_at(tokens, end) in (",", ":", "connective", "row"):
            end += 1
        return (start, end) if end > last or kind_at(tokens, end) else None
    is_apart = (
        start < first
        or tokens[start].gap >= spelt.MEDIUM
        or kind_at(tokens, start - 1) in (",", ";", "&")
    )
    if not is_apart or kind_at(tokens, start - 1) in ("relation", "plus", "times"):
        return None
    while kind_at(tokens, start - 1) in (",", ";", *LAYOUT):
        start -= 1
    return start, end


def _last_sign(tokens: Tokens, end: int) -> int | None:
    depth = 0
    for position in range(end - 1, -1, -1):
        token = tokens[position]
        depth += (token.kind in ("}", "close")) - (token.kind in ("{", "open"))
        if not depth and (token.kind == "relation" or _is_arrow(token)):
            return position
    return None


def _tends(tokens: Tokens, arrow: int, is_stated: bool) -> bool:
    """An arrow between two relations joins them, and after a colon it gives a function's range."""
    token = tokens[arrow]
    if token.kind != "connective" or token.text not in ("\\to", "\\Rightarrow"):
        return False
    left, position = set(), arrow
    while position and tokens[position - 1].kind not in {*OPENERS, ",", ";", "connective"}:
        position = before(tokens, position)
        left.add(tokens[position].kind)
    if ":" in left or not left:
        return is_stated and not left
    has_relation = False
    position = arrow + 1
    while kind_at(tokens, position) not in {"", ",", ";", "connective", "text", "row", *CLOSERS}:
        has_relation |= tokens[position].kind == "relation"
        position = after(tokens, position)
    if token.text == "\\Rightarrow":
        return is_stated and not has_relation and kind_at(tokens, position) != "connective"
    ends_row = kind_at(tokens, arrow + 1) == "row"
    opens_row = kind_at(tokens, arrow - 1 - (kind_at(tokens, arrow - 1) == "&")) == "row"
    if has_relation:
        return is_stated or not ("relation" in left or "text" in left or opens_row)
    is_listed = kind_at(tokens, position) == "," and position == arrow + 2 and "relation" in left
    return (
        not ends_row
        and (is_stated or not is_listed)
        and (kind_at(tokens, position) != "row" or _next_row_is_apart(tokens, position, left))
    )


def _next_row_is_apart(tokens: Tokens, row: int, left: set[str]) -> bool:
    """In `a = b → c \\\\ = d`, the arrow still joins two relations."""
    following = next((x for x in tokens[row:] if x.kind not in LAYOUT), None)
    return "relation" not in left or following is None or following.kind != "relation"
