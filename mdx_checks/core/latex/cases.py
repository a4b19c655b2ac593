"""A row of `cases`: its value and its conditions, without the words between them."""

from collections.abc import Sequence

from mdx_checks.core.latex import spellings as spelt
from mdx_checks.core.latex.cursor import STARTS_OPERAND, Vocabulary
from mdx_checks.core.latex.tidy import Token
from mdx_checks.model.diagnostics import MathError


def pieces_of_case(row: Sequence[Token], vocabulary: Vocabulary) -> list[list[Token]]:
    pieces: list[list[Token]] = [[]]
    depth = 0
    for token in _with_prose(row, vocabulary):
        depth += (token.kind in ("open", "{", "begin")) - (token.kind in ("close", "}", "end"))
        breaks = token.kind in ("&", ",", ";", "prose", "connective") or token.gap >= spelt.WIDE
        if depth == 0 and breaks:
            if token.kind == "prose" and not spelt.CASE_WORDS.fullmatch(token.text):
                message = f"the condition `{token.text}` is not understood"
                raise MathError("unknown-notation", message, token.span, "write it as maths")
            if token.text in ("\\lor", "\\Rightarrow", "\\iff"):
                message = f"`{token.text}` in the condition of a case is not checked"
                raise MathError("unsupported", message, token.span, "give each condition a row")
            pieces.append([token] if token.kind in STARTS_OPERAND | {"plus"} else [])
        elif not (token is row[-1] and token.kind == "."):
            pieces[-1].append(token)
    return [piece for piece in pieces if piece]


def _with_prose(row: Sequence[Token], vocabulary: Vocabulary) -> list[Token]:
    """Mark the words of a case's condition, with or without `\\text`."""
    marked, position = [], 0
    while position < len(row):
        token, run = row[position], ""
        for ahead in row[position : position + 9]:
            if ahead.kind != "letter":
                break
            run += ahead.text
        word = next((word for word in ("otherwise", "else", "if") if run.startswith(word)), "")
        if word:
            token = token._replace(kind="prose", text=word)
        elif (
            token.kind in ("text", "word")
            and token.font != "command"
            and token.text not in vocabulary.functions
            and token.text not in vocabulary.bare
        ):
            token = token._replace(kind="prose")
        marked.append(token)
        position += len(word) or 1
    return marked
