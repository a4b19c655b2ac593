"""What the habits on tokens share: finding their way among brackets, and adding some."""

from collections.abc import Sequence

from mdx_checks.core.latex.cursor import closer_of
from mdx_checks.core.latex.tidy import Token
from mdx_checks.model.diagnostics import Span

Tokens = list[Token]

OPENERS = frozenset(("open", "{", "begin"))
CLOSERS = frozenset(("close", "}", "end"))
LAYOUT = frozenset(("row", "&"))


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


def braced(tokens: Sequence[Token], span: Span) -> list[Token]:
    return [Token("{", "{", span), *tokens, Token("}", "}", span)]
