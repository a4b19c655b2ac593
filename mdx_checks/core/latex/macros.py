"""Macro definitions and their expansion. Expanded text takes the place of the macro's use."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from mdx_checks.core.latex.lexer import Lexeme, Stream, lex, spelling
from mdx_checks.core.latex.spellings import FUNCTION_COMMANDS, LETTERS, SHORTHANDS, SIGNS
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError

_DEFINERS = (
    "newcommand",
    "renewcommand",
    "providecommand",
    "def",
    "gdef",
    "let",
    "DeclareMathOperator",
)
_DEFINER_COMMANDS = frozenset("\\" + name for name in _DEFINERS)
_DEFINITION = re.compile(rf"\\(?:{'|'.join(_DEFINERS)})(?![a-zA-Z])")


class Macro(NamedTuple):
    body: list[str]
    arity: int = 0
    default: list[Lexeme] | None = None
    # `\let` copies a meaning, so its body is not expanded again.
    final: bool = False


def defines_macros(tex: str) -> bool:
    return _DEFINITION.search(tex) is not None


def expand(lexemes: list[Lexeme], definitions: tuple[str, ...]) -> list[Lexeme]:
    """Apply the macros of `definitions`, and those that `lexemes` define on the way."""
    return _expand(lexemes, dict(_table(definitions)))


@lru_cache(maxsize=64)
def _table(definitions: tuple[str, ...]) -> dict[str, Macro]:
    macros: dict[str, Macro] = {}
    for tex in (SHORTHANDS, *definitions):
        # A faulty definition is reported where it stands, not at every later formula.
        with suppress(MathError):
            _expand(lex(tex, 0), macros)
    return macros


def _expand(lexemes: list[Lexeme], macros: dict[str, Macro]) -> list[Lexeme]:
    stream, expanded, produced = Stream(lexemes), [], 0
    while stream.rest:
        lexeme = stream.rest.pop()
        if lexeme.text in _DEFINER_COMMANDS:
            _define(lexeme, stream, macros)
        elif (macro := macros.get(lexeme.text)) is None:
            expanded.append(lexeme)
        elif macro.final:
            expanded.append(Lexeme(macro.body[0], lexeme.span))
        else:
            replacement = _substitute(macro, lexeme, stream, limits.MACRO_TOKENS - produced)
            produced += len(replacement) + 1
            stream.push(replacement)
    return expanded


def _substitute(macro: Macro, use: Lexeme, stream: Stream, room: int) -> list[Lexeme]:
    arguments = []
    if macro.default is not None:
        given = stream.option()
        default = [Lexeme(part.text, use.span) for part in macro.default]
        arguments.append(default if given is None else given)
    while len(arguments) < macro.arity:
        arguments.append(stream.argument(use))
    replacement: list[Lexeme] = []
    body = iter([*macro.body, " "])
    for text in body:
        if text != "#":
            replacement.append(Lexeme(text, use.span))
        elif (number := next(body)) == "#":
            replacement.append(Lexeme("#", use.span))
        elif number in "123456789"[: len(arguments)]:
            replacement += arguments[int(number) - 1]
        else:
            raise MathError("macro", f"`{use.text}` has no argument `#{number}`", use.span)
        if len(replacement) > room:
            what = f"the expansion of `{use.text}`, in tokens,"
            raise limits.exceeded(what, limits.MACRO_TOKENS, use.span)
    return replacement[:-1]


def _define(definer: Lexeme, stream: Stream, macros: dict[str, Macro]) -> None:
    stream.accept("*")
    name = spelling(stream.argument(definer)).strip()
    if not re.fullmatch(r"\\(?:[a-zA-Z]+|.)", name):
        raise MathError("macro", f"`{name}` cannot be the name of a macro", definer.span)
    arity, default = "0", None
    if definer.text == "\\let":
        stream.accept("=")
        target = spelling(stream.argument(definer))
        macros[name] = macros.get(target) or Macro([target], final=True)
        return
    if definer.text in ("\\def", "\\gdef"):
        while stream.accept("#"):
            arity = spelling(stream.argument(definer))
        if stream.peek() != "{":
            raise MathError("macro", "a `\\def` with delimited arguments is not read", definer.span)
    elif (count := stream.option()) is not None:
        arity, default = spelling(count).strip(), stream.option()
    if not re.fullmatch("[0-9]", arity):
        raise MathError("macro", f"`{name}` must take 0 to 9 arguments", definer.span)
    body = [lexeme.text for lexeme in stream.argument(definer)]
    if definer.text == "\\DeclareMathOperator":
        body = ["\\operatorname", "{", *body, "}"]
    known = name in macros or name in SIGNS or name in LETTERS or name[1:] in FUNCTION_COMMANDS
    if definer.text != "\\providecommand" or not known:
        macros[name] = Macro(body, int(arity), default)
