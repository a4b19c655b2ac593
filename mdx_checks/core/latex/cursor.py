"""A place in a clause's tokens, and what to say when the token there does not fit."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from mdx_checks.core.latex import spellings as spelt
from mdx_checks.core.latex.binder import Binder
from mdx_checks.core.latex.tidy import Token
from mdx_checks.model.diagnostics import MathError, Span

STARTS_OPERAND = frozenset(
    [
        "letter",
        "digit",
        "word",
        "text",
        "open",
        "bar",
        "frac",
        "binom",
        "root",
        "accent",
        "begin",
        "braced",
        "construct",
        "dots",
        "mark",
        "unchecked",
        "unknown",
    ]
)
ENDS_OPERAND = frozenset(
    ["letter", "digit", "word", "text", "close", "bar", "}", "end", "prime", "!", "mark"]
)
_NESTS = {"open": 1, "{": 1, "begin": 1, "close": -1, "}": -1, "end": -1}


class Vocabulary(NamedTuple):
    """`functions` maps spellings to names. `bare` are the runs of letters that are one word.

    `respell` applies the authors' habits to a clause, before it is parsed.
    """

    functions: Mapping[str, str]
    binders: Mapping[str, Binder]
    respell: Callable[[list[Token], "Vocabulary"], list[Token]]
    bare: frozenset[str] = frozenset()


def not_checked(what: str, span: Span) -> MathError:
    return MathError(
        "unsupported", f"{what} are not checked", span, "move this formula out of the block"
    )


def depths_of(tokens: list[Token]) -> list[int]:
    """How deep each token stands; brackets count as outside themselves."""
    depths, depth = [], 0
    for token in tokens:
        if token.kind not in _NESTS:
            depths.append(depth)
        elif _NESTS[token.kind] > 0:
            depths.append(depth)
            depth += 1
        else:
            depth -= depth > 0
            depths.append(depth)
    return depths


def closer_of(tokens: Sequence[Token], opener: int) -> int:
    """The position of the bracket, brace or `\\end` that matches; else that of the last token."""
    depth = 0
    for position in range(opener, len(tokens)):
        depth += _NESTS.get(tokens[position].kind, 0)
        if depth <= 0:
            return position
    return len(tokens) - 1


class Cursor:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens = (*tokens, Token("stop", "", tokens[-1].span))
        self.position = 0
        self.token = self.tokens[0]

    def advance(self) -> Token:
        token = self.token
        self.seek(self.position + 1)
        return token

    def seek(self, position: int) -> None:
        self.position = position = min(position, len(self.tokens) - 1)
        self.token = self.tokens[position]

    def ahead(self, count: int = 1) -> Token:
        return self.tokens[min(self.position + count, len(self.tokens) - 1)]

    def since(self, first: Span) -> Span:
        return first.to(self.tokens[self.position - 1].span)

    def argument_tokens(self) -> Sequence[Token]:
        """What stands in the argument that opens here."""
        depth, end = 0, self.position
        while depth := depth + {"{": 1, "}": -1}.get(self.tokens[end].kind, 0):
            end += 1
            if end == len(self.tokens):
                raise MathError(
                    "syntax", "the brackets in this script do not match", self.token.span
                )
        return self.tokens[self.position + 1 : end]

    def unexpected(self) -> MathError:
        kind, text, span = self.token[:3]
        if kind == "unchecked":
            return not_checked(spelt.NOT_CHECKED[text], span)
        if kind == "unknown":
            return MathError("unknown-notation", f"`{text}` has no known meaning", span)
        if kind == "close":
            return MathError("syntax", f"this `{text}` closes nothing", span)
        if kind in ("stop", "}", "end"):
            before = self.tokens[self.position - 1]
            return MathError("syntax", f"something is missing after `{before.text}`", before.span)
        return MathError("syntax", f"`{text}` was not expected here", span)

    def unclosed(self, opener: Token) -> MathError:
        if self.token.kind in ("stop", "}", "close", "end", "&", "row"):
            return MathError("syntax", f"this `{opener.text}` is never closed", opener.span)
        return self.unexpected()
