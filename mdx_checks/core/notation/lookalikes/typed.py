"""Lookalikes that are refused before any step is judged, most for their spacing or words."""

import re
from itertools import pairwise

from mdx_checks.core.latex import spellings as spelt
from mdx_checks.core.latex.cursor import ENDS_OPERAND, Vocabulary, closer_of, depths_of
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.tidy import Token
from mdx_checks.core.resolve.resolver import Habit
from mdx_checks.model.diagnostics import MathError

_ROUNDED = re.compile(r"\b(?:d\.?p|s\.?f)\b|decimal places?|rounded|nearest|保留|반올림")
_BITS = re.compile(r"\W*(?:bits?|比特|비트)\W*")
_UNIT = re.compile(r"[a-zA-Z/]{1,8}")
# Short words that follow a number, and are no unit.
_JOINING = re.compile(r"and|or|if|for|so|then|when|where|with|as|by|at|in|to|is|mod|thus|hence|but")
_IN_NUMBERS = ("digit", ".", "plus")


def _refused(token: Token, message: str, hint: str) -> MathError:
    return MathError("ambiguous", message, token.span, hint)


def _spaced_row(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    for start, opener in enumerate(tokens):
        if opener.kind != "open" or opener.text not in "([":
            continue
        inside = tokens[start + 1 : closer_of(tokens, start)]
        level = [x for x, depth in zip(inside, depths_of(inside), strict=True) if not depth]
        is_numbers = all(x.kind in _IN_NUMBERS for x in level)
        if not is_numbers and any(x.kind in ("plus", "relation", ",", "text") for x in level):
            continue
        is_argument = start > 0 and tokens[start - 1].kind in ENDS_OPERAND
        least = spelt.MEDIUM if opener.text == "[" and not is_argument else spelt.WIDE
        for before, token in pairwise(level):
            is_entry = token.kind in ("letter", "digit") or (is_numbers and token.text == "-")
            if before.kind in ("letter", "digit", "}") and is_entry and token.gap >= least:
                message = "this space may part the entries of a row, or two factors"
                raise _refused(token, message, "write a comma or `\\cdot`")
    return tokens


def _divided_fractions(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    for start in (n for n, token in enumerate(tokens) if token.font == spelt.OBELUS):
        after = next((x for x in tokens[start + 1 :] if x.kind not in ("digit", "letter")), None)
        if after and after.text == "/" and after.font != spelt.OBELUS:
            message = "this may divide by a fraction, or divide twice"
            raise _refused(tokens[start], message, "write `\\frac`")
    return tokens


def _repeating_decimal(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    for four in zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False):
        if [x.kind for x in four] == ["digit", ".", "open", "digit"] and four[0].text == "0":
            raise _refused(four[1], "a repeating decimal is not checked", "write a fraction")
    return tokens


def _words_after_numbers(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """Words are not read, so `1 km = 1 cm` would hold."""
    units = {
        after.text: after
        for before, after in pairwise(tokens)
        if before.kind == "digit" and after.kind in ("text", "word") and after.font == "upright"
        if _UNIT.fullmatch(after.text) and not _JOINING.fullmatch(after.text.lower())
        if after.gap < spelt.WIDE and after.text not in vocabulary.functions
    }
    if len(units) > 1 and any(x.kind == "text" for x in units.values()):
        message = "these look like different units, and units are not checked"
        raise _refused([*units.values()][1], message, "convert to one unit, or write the factor")
    is_natural = any(
        (x.text in ("log", "ln") and after.kind != "_") or (x.text, after.kind) == ("H", "open")
        for x, after in pairwise(tokens)
    )
    for words in (x for x in tokens if is_natural and x.kind == "text" and _BITS.fullmatch(x.text)):
        raise _refused(
            words, "logarithms are natural here, so this is not in bits", "write `\\log_2`"
        )
    is_exact = not any(x.text == "\\approx" for x in tokens)
    for words in (x for x in tokens if is_exact and x.kind == "text" and _ROUNDED.search(x.text)):
        raise _refused(words, "`=` is exact, though these words say rounded", "write `\\approx`")
    return tokens


def _value_for_each_sign(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """`(5 ± 1)/2 = 3 or 2`"""
    signs = [n for n, token in enumerate(tokens) if token.kind == "relation"]
    either = spelt.OPENING_WORDS["or"]
    if signs and any(x.text == "\\pm" for x in tokens[max([0, *signs[:-1]]) : signs[-1]]):
        for word in (x for x in tokens[signs[-1] :] if either.fullmatch(x.text)):
            message = "a value for each sign of ± is not checked"
            raise _refused(word, message, "state each value by itself")
    return tokens


def _school_logarithm(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """Among plain numbers, or as a power of 10, `\\log` is seldom natural."""
    texts = [x.text for x in tokens]
    is_plain = not any(x.kind == "letter" or x.text in spelt.BRACKETED_MATRICES for x in tokens)
    is_raised = any(texts[n : n + 5] == ["1", "0", "^", "{", "log"] for n in range(len(texts)))
    if not (is_plain or is_raised):
        return tokens
    return [
        x._replace(text=spelt.PLAIN_LOG) if x.text == "log" and after.kind != "_" else x
        for x, after in zip(tokens, [*tokens[1:], tokens[-1]], strict=True)
    ]


def _defined_sign(givens: list[Link], body: list[Link]) -> tuple[list[Link], list[Link]]:
    """`a * b := …` would also bear on the blocks that have none of its letters."""
    for link in (*givens, *body):
        kinds = [x.kind for x in link.left.items("product")]
        if link.sign.text == ":=" and kinds == ["name", "times", "name"]:
            message = f"`{link.left.tex}` may define a new operation, which is not checked"
            hint = "define a function of two arguments, as in `f(a, b) := …`"
            raise MathError("ambiguous", message, link.left.span, hint)
    return givens, body


TYPED = (
    Habit("links", ":=", _defined_sign, "f(2, 3) = 5", ("f(a, b) := a + b",)),
    Habit("formula", "( [", _spaced_row, r"[a \, b] = ab"),
    Habit("formula", "/", _divided_fractions, r"1/2 \div (1/4) = 2"),
    Habit("formula", ".", _repeating_decimal, r"0.5(3) = 1.5"),
    Habit("formula", "text", _words_after_numbers, r"2 + 3 = 5 \text{ km}"),
    Habit("formula", "\\pm", _value_for_each_sign, r"(1 \pm 1)^2 = 2 \pm 2"),
    Habit("formula", "log", _school_logarithm, r"\log 6 = \log 2 + \log 3"),
)
