"""A stretch of tokens that the parser makes one node of, such as an integral."""

from collections.abc import Iterable, Sequence

from mdx_checks.core.latex.tidy import Token
from mdx_checks.core.notation.stretches import LAYOUT, braced
from mdx_checks.model.diagnostics import Span

# No expression goes on past one of these.
STOPS = frozenset(("relation", "connective", "condition", ",", ";", ":"))


def construct(kind: str, span: Span, parts: Iterable[Sequence[Token]], gap: int) -> list[Token]:
    """The parser makes one node of this, of that `kind`."""
    tokens = [Token("construct", kind, span, gap=gap)]
    for part in parts:
        tokens += braced(_without_layout(part), span)
    return tokens


def _without_layout(tokens: Sequence[Token]) -> list[Token]:
    kept, environments = [], 0
    for token in tokens:
        environments += (token.kind == "begin") - (token.kind == "end")
        if environments or token.kind not in LAYOUT:
            kept.append(token)
    return kept
