"""`[F]_a^b` and `F |_a^b`, told from an entry, a norm or an absolute value with two scripts."""

from itertools import pairwise

from mdx_checks.core.latex.cursor import ENDS_OPERAND, Vocabulary
from mdx_checks.core.limiting.constructs import STOPS, construct
from mdx_checks.core.limiting.integrands import USUAL_VARIABLES
from mdx_checks.core.notation.stretches import (
    OPENERS,
    Tokens,
    before,
    kind_at,
    opener_of,
    scripts_at,
)

_ENDS = ("]", ")", "\\}", "|", "\\mid")
_INDEX_LETTERS = frozenset("ijkl")


def gather_evaluations(tokens: Tokens, vocabulary: Vocabulary) -> Tokens:
    position = 0
    while (position := position + 1) < len(tokens) - 1:
        if tokens[position + 1].kind not in ("_", "^") or tokens[position].text not in _ENDS:
            continue
        scripts, end = scripts_at(tokens, position + 1)
        if len(scripts) < 2 or tokens[position].kind not in ("close", "bar", "mid"):
            continue
        if tokens[position].text in ("|", "\\mid"):
            start = _start_of_barred(tokens, position)
            body = tokens[start:position]
        else:
            start = opener_of(tokens, position)
            body = tokens[start + 1 : position]
            start = start if _is_evaluation(tokens, start, body, scripts) else position
        if start < position:
            span, parts = (
                tokens[start].span.to(tokens[end - 1].span),
                (body, *map(scripts.get, "_^")),
            )
            made = construct("between", span, [part or [] for part in parts], tokens[start].gap)
            # A sign that has gone inside leaves a plus to join the whole to the terms before.
            made[:0] = [tokens[start]._replace(text="+")] * (tokens[start].kind == "plus")
            tokens, position = [*tokens[:start], *made, *tokens[end:]], start
    return tokens


def _is_evaluation(tokens: Tokens, start: int, body: Tokens, scripts: dict[str, Tokens]) -> bool:
    low, high = ({token.text for token in scripts[mark]} for mark in "_^")
    if low & {",", ":"} or low <= {"+", "-", "*"} or (low & _INDEX_LETTERS and "=" not in low):
        return False
    if "\\infty" in low | high and not low & _INDEX_LETTERS:
        return True
    if any(token.kind == "integral" or token.text == "integral" for token in tokens):
        return not low & _INDEX_LETTERS and low != {"F"}
    has_arrays = any(token.font == "bold" or token.kind == "begin" for token in body)
    is_point = (
        low in ({"0"}, {"a"})
        or bool(low & {"-", "\\pi"})
        or ("=" in low and not low & _INDEX_LETTERS)
    )
    is_scalar = not any(token.kind == "letter" and token.text.isupper() for token in body)
    is_formula = is_scalar and len(body) > 1 and all(text.isdigit() for text in low)
    return (
        tokens[start].text == "["
        and not has_arrays
        and (is_point or (is_formula and _is_curved(body)))
    )


def _is_curved(body: Tokens) -> bool:
    """`[a + b]_1^2` may be an entry of a vector. With a function or a power it hardly can be."""
    is_call = any(a.kind == "letter" and b.text == "(" for a, b in pairwise(body))
    is_curved = is_call or any(token.kind in ("word", "frac", "root", "^") for token in body)
    return is_curved and not any(token.text in ("nabla", "\\top") for token in body)


def _start_of_barred(tokens: Tokens, bar: int) -> int:
    """Where the expression begins that this bar applies to; `bar` if it closes another."""
    span, start, bars, terms = tokens[bar].span, bar, 0, []
    if span.start < tokens[bar - 1].span.start and tokens[bar].kind == "close":
        while start and span.start <= tokens[start - 1].span.start < span.end:
            start -= 1
        if start < bar:
            return start
    while start and tokens[start - 1].kind not in STOPS | OPENERS:
        start = before(tokens, start)
        bars += tokens[start].kind in ("bar", "mid") and tokens[start].text != "\\|"
        if (
            tokens[start].kind == "plus"
            and kind_at(tokens, start - 1) in ENDS_OPERAND | {"&", "row"}
            and not bars % 2
        ):
            terms.append(start)
    if bars % 2 or (start and tokens[start - 1].text == "|" and tokens[bar].kind == "close"):
        return bar
    while start < bar and tokens[start].kind in ("&", "row"):
        start += 1
    # It takes in the terms before it that have its variable, and no bar or integral of their own.
    edges = [bar, *(term for term in terms if term > start), start]
    own = {token.text for token in tokens[edges[1] : bar]} & set(USUAL_VARIABLES)
    reach = edges[1]
    for end, begin in pairwise(edges[1:]):
        texts = {token.text for token in tokens[begin:end]}
        if texts & {"between", "integral"} or any(x.kind == "integral" for x in tokens[begin:end]):
            break
        reach = begin if texts & own else reach
    return reach
