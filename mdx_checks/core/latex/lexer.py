"""LaTeX text to TeX's own tokens: a command or a single character, with its place."""

import re
import unicodedata
from typing import NamedTuple

from mdx_checks.core.latex.spellings import GAPS, GREEK, LETTERS, SIGNS
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError, Span

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|%[^\n]*|[ \t\r\n]+|.", re.DOTALL)
_STYLES = {"BOLD": "\\mathbf", "DOUBLE-STRUCK": "\\mathbb", "SCRIPT": "\\mathcal"}


class Lexeme(NamedTuple):
    text: str
    span: Span


def lex(tex: str, formula: int) -> list[Lexeme]:
    """Comments and invisible characters are dropped; any run of white space is one `" "`."""
    if len(tex) > limits.FORMULA_CHARACTERS:
        raise limits.exceeded(
            "the formula's length, in characters,", limits.FORMULA_CHARACTERS, Span(formula, 0, 1)
        )
    lexemes: list[Lexeme] = []
    plain = tex.isascii()
    script, script_end = "", -1
    for match in _TOKEN.finditer(tex):
        text = match[0]
        span = Span(formula, *match.span())
        if text[0] in " \t\r\n":
            lexemes.append(Lexeme(" ", span))
        elif text[0] == "%":
            continue
        elif plain or text.isascii():
            lexemes.append(Lexeme(text, span))
        else:
            parts = _respell(text)
            if parts[:1] in (["^"], ["_"]):
                # Adjacent raised characters, as in A⁻¹, are one superscript.
                joins = script == parts[0] and script_end == span.start
                script, script_end = parts[0], span.end
                if joins:
                    lexemes.pop()
                    parts = parts[2:]
            lexemes += [Lexeme(part, span) for part in parts]
    return lexemes


def _respell(character: str) -> list[str]:
    """The usual TeX for a character outside ASCII."""
    if character in SIGNS or character in LETTERS or character in GAPS or len(character) > 1:
        return [character]
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if category == "Cf" or name.startswith("VARIATION SELECTOR"):
        return []
    if category == "Zs":
        return [" "]
    if name.startswith("GREEK"):
        letter = name.split()[-1].lower()
        command = "\\" + (letter.title() if "CAPITAL" in name else letter)
        return [command if command in GREEK else character]
    tag = unicodedata.decomposition(character).partition(" ")[0]
    base = unicodedata.normalize("NFKC", character)
    if tag not in ("<super>", "<sub>", "<font>", "<wide>") or len(base) > 1:
        return [character]
    inner = [base] if base.isascii() else _respell(base)
    if tag in ("<super>", "<sub>"):
        return ["^" if tag == "<super>" else "_", "{", *inner, "}"]
    font = next((font for style, font in _STYLES.items() if style in name), None)
    return [font, "{", *inner, "}"] if font else inner


class Stream:
    """Lexemes to be read from the front, where a macro can also put some back."""

    def __init__(self, lexemes: list[Lexeme]) -> None:
        self.rest = lexemes[::-1]
        self.argument_end: Span | None = None

    def push(self, lexemes: list[Lexeme]) -> None:
        self.rest += lexemes[::-1]

    def peek(self) -> str:
        """The next lexeme that is not a space, or `""` at the end."""
        rest = self.rest
        while rest and rest[-1].text == " ":
            rest.pop()
        return rest[-1].text if rest else ""

    def accept(self, text: str) -> bool:
        found = self.peek() == text
        if found:
            self.rest.pop()
        return found

    def argument(self, command: Lexeme) -> list[Lexeme]:
        """One lexeme, or a group without its braces."""
        if self.peek() in ("", "}"):
            raise MathError("syntax", f"`{command.text}` lacks an argument", command.span)
        first = self.rest.pop()
        self.argument_end = first.span
        return self.until("}", first) if first.text == "{" else [first]

    def option(self) -> list[Lexeme] | None:
        return self.until("]", self.rest.pop()) if self.peek() == "[" else None

    def until(self, closer: str, opener: Lexeme) -> list[Lexeme]:
        inside: list[Lexeme] = []
        depth = 0
        while self.rest:
            lexeme = self.rest.pop()
            if depth == 0 and lexeme.text == closer:
                self.argument_end = lexeme.span
                return inside
            depth += (lexeme.text == "{") - (lexeme.text == "}")
            inside.append(lexeme)
        raise MathError("syntax", f"this `{opener.text}` is never closed", opener.span)


def spelling(lexemes: list[Lexeme]) -> str:
    return "".join([lexeme.text for lexeme in lexemes])
