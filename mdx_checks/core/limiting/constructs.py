"""What the habits of this folder share: finding stretches of tokens, and putting them in braces."""

from collections.abc import Iterable, Sequence

from mdx_checks.core.latex.cursor import closer_of
from mdx_checks.core.latex.tidy import Token
from mdx_checks.model.diagnostics import Span

OPENERS = frozenset(("open", "{", "begin"))
CLOSERS = frozenset(("close", "}", "end"))
LAYOUT = frozenset(("row", "&"))
# No expression goes on past one of these.
STOPS = frozenset(("relation", "connective", "condition", ",", ";", ":"))


def construct(kind: str, span: Span, parts: Iterable[Sequence[Token]], gap: int) -> list[Token]:
    """The parser makes one node of this, of that `kind`."""
    tokens = [Token("construct", kind, span, gap=gap)]
    for part in parts:
        tokens += [Token("{", "{", span), *_without_layout(part), Token("}", "}", span)]
    return tokens


def _without_layout(tokens: Sequence[Token]) -> list[Token]:
    kept, environments = [], 0
    for token in tokens:
        environments += (token.kind == "begin") - (token.kind == "end")
        if environments or token.kind not in LAYOUT:
            kept.append(token)
    return kept


def kind_at(tokens: Sequence[Token], position: int) -> str:
    return tokens[position].kind if 0 <= position < len(tokens) else ""


def after(tokens: Sequence[Token], position: int) -> int:
    """The next position at the same depth."""
    return (closer_of(tokens, position) if tokens[position].kind in OPENERS else position) + 1


def opener_of(tokens: Sequence[Token], closer: int) -> int:
    depth = 0
    for position in range(closer, -1, -1):
        depth += (tokens[position].kind in CLOSERS) - (tokens[position].kind in OPENERS)
        if depth <= 0:
            return position
    return 0


def before(tokens: Sequence[Token], position: int) -> int:
    """The previous position at the same depth."""
    return (
        opener_of(tokens, position - 1)
        if kind_at(tokens, position - 1) in CLOSERS
        else position - 1
    )


def scripts_at(tokens: Sequence[Token], position: int) -> tuple[dict[str, list[Token]], int]:
    """What stands after `_` and `^` here, and where they end."""
    found: dict[str, list[Token]] = {}
    while (mark := kind_at(tokens, position)) in ("_", "^") and mark not in found:
        end = after(tokens, position + 1)
        found[mark], position = list(tokens[position + 2 : end - 1]), end
    return found, position
