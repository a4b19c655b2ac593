"""Lexemes to the tokens that a reader sees: one spelling each, and no decoration.

Braces remain only round arguments. A reader cannot see any others, so they group nothing.
"""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from mdx_checks.core.latex import spellings as spelt
from mdx_checks.core.latex.lexer import Lexeme, Stream, lex, spelling
from mdx_checks.core.latex.macros import expand
from mdx_checks.core.latex.signs import CONGRUENT
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError, Span
from mdx_checks.model.problem import Formula

_GROUP_ENDS = frozenset(("}", "\\right", "\\end"))
_LENGTH = re.compile(r"-?[\d.]+ ?(?:pt|em|ex|mm|cm|in|mu|px)")
_PIECE = re.compile(r"\\[a-zA-Z]+|:=|.")


class Token(NamedTuple):
    """`gap` is the width of the space typed before the token."""

    kind: str
    text: str
    span: Span
    font: str = ""
    gap: int = spelt.NO_GAP


def tokens_of(formula: Formula, number: int) -> list[Token]:
    tidier = _Tidier(Stream(expand(lex(formula.tex, number), formula.macros)))
    tidier.group("")
    if tidier.stream.rest:
        stray = tidier.stream.rest[-1]
        raise MathError("syntax", f"this `{stray.text}` closes nothing", stray.span)
    return tidier.tokens


def mentions_relation(text: str) -> bool:
    return any(
        piece in spelt.RELATIONS or is_unchecked_relation(piece) for piece in _PIECE.findall(text)
    )


def is_unchecked_relation(text: str) -> bool:
    return text in spelt.NOT_CHECKED and spelt.NOT_CHECKED[text] not in spelt.NOT_CHECKED_OPERATORS


def _words(lexemes: list[Lexeme]) -> str:
    """The text of a label, without fonts and spaces."""
    skipped = (spelt.FONTS, spelt.TEXT_FONTS, spelt.FONT_SWITCHES, spelt.MEANINGLESS, spelt.GAPS)
    return "".join(
        lexeme.text
        for lexeme in lexemes
        if lexeme.text not in ("{", "}", " ") and not any(lexeme.text in table for table in skipped)
    )


class _Tidier:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self.tokens: list[Token] = []
        self.gap = spelt.NO_GAP
        self.depth = 0

    def emit(self, kind: str, text: str, span: Span, font: str = "") -> None:
        self.tokens.append(Token(kind, text, span, font, self.gap))
        self.gap = spelt.NO_GAP

    def group(self, outer_font: str) -> None:
        """Read up to the end of the enclosing group, which is left in the stream."""
        rest, font, start = self.stream.rest, outer_font, len(self.tokens)
        fraction: Span | None = None
        while rest and rest[-1].text not in _GROUP_ENDS:
            lexeme = rest.pop()
            text = lexeme.text
            if text == " ":
                continue
            if text in spelt.FONT_SWITCHES:
                font = spelt.FONT_SWITCHES[text]
            elif text in spelt.INFIX_FRACTIONS and fraction is None:
                fraction = lexeme.span
                opening = self.tokens[start].span if start < len(self.tokens) else fraction
                kind = spelt.INFIX_FRACTIONS[text]
                self.tokens[start:start] = [Token(kind, kind, opening), Token("{", "{", opening)]
                self.tokens += [Token("}", "}", fraction), Token("{", "{", fraction)]
            elif text == "&" or text in spelt.ROW_BREAKS:
                if fraction:
                    self.emit("}", "}", fraction)
                self.cell_end(lexeme)
                font, start, fraction = outer_font, len(self.tokens), None
            elif font == "upright" and text.isascii() and text.isalpha():
                self.upright_run(lexeme)
            else:
                self.item(lexeme, font)
        if fraction:
            self.emit("}", "}", self.tokens[-1].span)

    def cell_end(self, lexeme: Lexeme) -> None:
        self.emit("&" if lexeme.text == "&" else "row", lexeme.text, lexeme.span)
        rest = self.stream.rest
        if lexeme.text != "&" and rest and rest[-1].text == "[":
            inside, closed, _ = spelling(rest[-2:-14:-1]).partition("]")
            if closed and _LENGTH.fullmatch(inside.strip()):
                self.stream.option()

    def upright_run(self, first: Lexeme) -> None:
        rest, letters, span = self.stream.rest, first.text, first.span
        while (text := self.stream.peek()).isascii() and text.isalpha():
            letters, span = letters + text, span.to(rest.pop().span)
        self.emit("letter" if len(letters) == 1 else "word", letters, span, "upright")

    def item(self, lexeme: Lexeme, font: str) -> None:
        text, span = lexeme
        if len(text) == 1 and text.isascii() and text.isalnum():
            self.emit("letter" if text.isalpha() else "digit", text, span, font)
        elif text in spelt.SIGNS:
            self.sign(*spelt.SIGNS[text], span)
            if text in (CONGRUENT, "≡"):
                # It is `=` unless a modulus follows.
                self.tokens[-1] = self.tokens[-1]._replace(font=CONGRUENT)
            elif text in ("\\div", spelt.OBELUS):
                self.tokens[-1] = self.tokens[-1]._replace(font=spelt.OBELUS)
        elif text in spelt.LETTERS:
            self.emit("letter", spelt.LETTERS[text], span, font)
        elif text in _HANDLERS:
            self.depth += 1
            if self.depth > 3 * limits.NESTING:
                raise limits.exceeded("the depth of nested braces", 3 * limits.NESTING, span)
            _HANDLERS[text](self, lexeme, font)
            self.depth -= 1
        elif text == "\\_":
            self.emit("letter", "_", span, font)
        elif text in spelt.GAPS:
            self.gap += spelt.GAPS[text]
        elif text in spelt.MEANINGLESS:
            pass
        elif text in spelt.NOT_CHECKED:
            self.emit("unchecked", text, span)
        elif text[0] == "\\" and text[1:].isalpha():
            self.emit("word", text[1:], span, "command")
        elif unicodedata.category(text[0]) in ("Lo", "No"):
            self.prose(text, span)
        else:
            self.emit("unknown", text, span)

    def sign(self, kind: str, text: str, span: Span) -> None:
        tokens = self.tokens
        last = tokens[-1] if tokens and not self.gap else None
        # In `<u, v> = w`, the space parts the two signs.
        parted = last and last.text == ">" and last.span.end < span.start
        if last and not parted and (joined := spelt.JOINED_RELATIONS.get((last.text, text))):
            tokens[-1] = last._replace(kind="relation", text=joined, span=last.span.to(span))
        elif last and text == "=" and (last.text == "\\not" or self.is_not_equal(last, span)):
            tokens[-1] = last._replace(kind="relation", text="\\ne", span=last.span.to(span))
        elif last and text in (".", "\\cdot") and [t.text for t in tokens[-2:]] == [text, text]:
            tokens[-2:] = [tokens[-2]._replace(kind="dots", text="\\cdots")]
        else:
            self.emit(kind, text, span)

    def is_not_equal(self, last: Token, equals: Span) -> bool:
        """`a != b`, as against the factorial in `n! = …` and `n!=…`."""
        spaced = len(self.tokens) > 1 and self.tokens[-2].span.end < last.span.start
        return last.text == "!" and last.span.end == equals.start and spaced

    def prose(self, text: str, span: Span) -> None:
        """Chinese or Korean typed without `\\text`."""
        if self.tokens and self.tokens[-1].kind == "text" and not self.gap:
            last = self.tokens[-1]
            self.tokens[-1] = last._replace(text=last.text + text, span=last.span.to(span))
        else:
            self.emit("text", text, span)

    def braces(self, opener: Lexeme, font: str) -> Span:
        self.group(font)
        if self.stream.peek() != "}":
            raise MathError("syntax", "this `{` is never closed", opener.span)
        return self.stream.rest.pop().span

    def inline_argument(self, command: Lexeme, font: str) -> Span:
        """Read an argument in place, and return where it ends."""
        if self.stream.peek() in ("", "&", "^", "_", *_GROUP_ENDS, *spelt.ROW_BREAKS):
            raise MathError("syntax", f"`{command.text}` lacks an argument", command.span)
        first = self.stream.rest.pop()
        if first.text in spelt.FONT_SWITCHES:
            return self.inline_argument(command, spelt.FONT_SWITCHES[first.text])
        if first.text == "{":
            return self.braces(first, font)
        self.item(first, font)
        return self.tokens[-1].span if self.tokens else first.span

    def argument(self, command: Lexeme, font: str) -> None:
        self.emit("{", "{", command.span)
        end = self.inline_argument(command, font)
        self.gap = spelt.NO_GAP
        self.emit("}", "}", end)

    def replay(self, command: Lexeme, lexemes: list[Lexeme], font: str) -> None:
        """Read lexemes that were set aside as an argument."""
        end = lexemes[-1].span if lexemes else command.span
        self.stream.push([Lexeme("{", command.span), *lexemes, Lexeme("}", end)])
        self.argument(command, font)

    def script(self, lexeme: Lexeme, font: str) -> None:
        """In a formula that is all in bold, an index or an exponent is still a plain number."""
        on_operator = bool(self.tokens) and self.tokens[-1].kind == "word"
        self.emit(lexeme.text, lexeme.text, lexeme.span)
        ahead = spelling(self.stream.rest[:-6:-1]).replace(" ", "")
        is_value = on_operator if lexeme.text == "_" else re.match(r"\{-?[^-(\[\d][^}]", ahead)
        self.argument(lexeme, font if is_value else "")

    def fraction(self, lexeme: Lexeme, font: str) -> None:
        self.emit(spelt.FRACTIONS[lexeme.text], lexeme.text, lexeme.span)
        for _ in range(2):
            ahead = spelling(self.stream.rest[:-6:-1]).replace(" ", "")
            self.argument(lexeme, "" if re.match(r"\d|\{\d\}", ahead) else font)

    def root(self, lexeme: Lexeme, font: str) -> None:
        self.emit("root", lexeme.text, lexeme.span)
        self.replay(lexeme, self.stream.option() or [], font)
        self.argument(lexeme, font)

    def accent(self, lexeme: Lexeme, font: str) -> None:
        self.emit("accent", spelt.ACCENTS[lexeme.text], lexeme.span)
        self.argument(lexeme, font)

    def font(self, lexeme: Lexeme, font: str) -> None:
        self.stream.accept("*")
        start, inner = len(self.tokens), spelt.FONTS[lexeme.text]
        # \boldsymbol{\mathrm{x}} is still bold.
        end = self.inline_argument(lexeme, font if (font, inner) == ("bold", "upright") else inner)
        read = self.tokens[start:]
        if inner == "upright" and len(read) > 1 and all(t.kind in ("word", "letter") for t in read):
            words = " ".join(token.text for token in read)
            if words.isascii() and "\\" not in words and read[0].text != "d":
                self.tokens[start:] = read = [read[0]._replace(kind="text", text=words)]
        if len(read) == 1:
            self.tokens[start] = read[0]._replace(span=lexeme.span.to(end))

    def text(self, lexeme: Lexeme, font: str) -> None:
        inside = self.stream.argument(lexeme)
        span = lexeme.span.to(self.stream.argument_end or lexeme.span)
        bold = spelt.TEXT_FONTS[lexeme.text] == "bold"
        content = spelling(inside)
        text = content.strip()
        if not text:
            self.gap += spelt.MEDIUM * len(content)
        elif re.fullmatch("[a-zA-Z]" if not bold else "[a-zA-Z0-9]|[A-Z]+[a-z]?", text):
            for character in text:
                kind = "letter" if character.isalpha() else "digit"
                self.emit(kind, character, span, "bold" if bold else "upright")
        elif content.count("$") % 2 == 0 and mentions_relation("".join(content.split("$")[1::2])):
            self.maths_in_text(lexeme, inside)
        elif text in spelt.SIGNS or text in spelt.LETTERS or re.fullmatch(r"\d+(\.\d+)?", text):
            # MathType sets signs and digits as text.
            for part in inside:
                if part.text != " ":
                    self.item(part, "bold" if bold else font)
        else:
            self.emit("text", text, span, "upright")

    def maths_in_text(self, command: Lexeme, inside: list[Lexeme]) -> None:
        """`\\text{if $x > 0$}` as `\\text{if} x > 0`."""
        opener, closer = Lexeme("{", command.span), Lexeme("}", command.span)
        parted = [command, opener]
        for lexeme in inside:
            in_text = parted.count(command) > parted.count(closer)
            parted += [lexeme] if lexeme.text != "$" else [closer] if in_text else [command, opener]
        self.stream.push([*parted, closer])

    def reference(self, lexeme: Lexeme, _font: str) -> None:
        self.stream.argument(lexeme)
        self.emit("text", "(reference)", lexeme.span)

    def modulus(self, lexeme: Lexeme, font: str) -> None:
        self.emit("open", "(", lexeme.span)
        self.emit("word", "mod", lexeme.span, "upright")
        self.emit("close", ")", self.inline_argument(lexeme, font))

    def number_set(self, lexeme: Lexeme, _font: str) -> None:
        self.emit("letter", spelt.NUMBER_SETS[lexeme.text], lexeme.span, "mathbb")

    def decoration(self, lexeme: Lexeme, _font: str) -> None:
        self.stream.accept("*")
        self.stream.option()
        label = spelling(self.stream.argument(lexeme))
        if lexeme.text == "\\tag" and mentions_relation(label):
            self.emit("text", label, lexeme.span)

    def ornament(self, lexeme: Lexeme, _font: str) -> None:
        is_operand = bool(self.tokens) and self.tokens[-1].kind in ("plus", "times", "relation")
        if lexeme.text == "\\textcircled":
            self.stream.argument(lexeme)
        elif (ahead := self.stream.peek()) in spelt.LETTERS or ahead in spelt.FONTS:
            is_operand = True
        else:
            is_operand |= ahead in ("(", "^") or (ahead.isascii() and ahead.isalpha())
        if is_operand:
            self.emit("unknown", lexeme.text, lexeme.span)

    def spacer(self, lexeme: Lexeme, _font: str) -> None:
        self.stream.accept("*")
        if lexeme.text in spelt.KERNS and self.stream.peek() != "{":
            ahead = _LENGTH.match(spelling(self.stream.rest[:-14:-1]))
            if ahead is None:
                raise MathError("syntax", f"`{lexeme.text}` lacks a length", lexeme.span)
            length = ahead[0]
            del self.stream.rest[-len(length) :]
        else:
            length = spelling(self.stream.argument(lexeme)).strip()
        narrow = re.fullmatch(r"-.*|\d(\.\d*)? ?(pt|mu|px)|0?\.[0-2]\d* ?e[mx]", length)
        self.gap += spelt.THIN if narrow else spelt.WIDE

    def transparent(self, lexeme: Lexeme, font: str) -> None:
        if lexeme.text in ("\\bbox", "\\smash"):
            self.stream.option()
        start = len(self.tokens)
        self.inline_argument(lexeme, font)
        if "cancel" in lexeme.text and any(x.kind == "relation" for x in self.tokens[start:]):
            raise MathError("unsupported", "a struck-out relation is not checked", lexeme.span)

    def delimiter(self, command: Lexeme, side: str) -> None:
        if not self.stream.peek():
            raise MathError("syntax", f"`{command.text}` lacks a bracket", command.span)
        text, span = self.stream.rest.pop()
        if text == ".":
            return
        text = {"<": "\\langle", ">": "\\rangle"}.get(text, text)
        kind, meaning = spelt.SIGNS.get(text, ("unknown", text))
        if kind == "mid":
            kind, meaning = "bar", "|"
        self.emit(side if kind == "bar" else kind, meaning, command.span.to(span))

    def sized(self, lexeme: Lexeme, _font: str) -> None:
        if self.stream.peek() != "{":
            self.delimiter(lexeme, "open" if lexeme.text in spelt.OPENING_SIZES else "close")

    def left(self, lexeme: Lexeme, font: str) -> None:
        is_unseen = self.stream.peek() == "."
        self.delimiter(lexeme, "open")
        self.group(font)
        if self.stream.peek() != "\\right":
            raise MathError("syntax", "this `\\left` has no `\\right`", lexeme.span)
        self.delimiter(self.stream.rest.pop(), "close")
        if is_unseen and self.tokens and self.tokens[-1].text == "|":
            # The bar of `\left. F \right|_a^b` spans all that it applies to.
            self.tokens[-1] = self.tokens[-1]._replace(span=lexeme.span.to(self.tokens[-1].span))

    def environment(self, lexeme: Lexeme, font: str) -> None:
        typed = spelling(self.stream.argument(lexeme)).strip()
        name = typed.rstrip("*")
        if name in spelt.ENVIRONMENTS_WITH_COLUMNS:
            self.stream.option()
            self.stream.argument(lexeme)
        elif spelling(self.stream.rest[:-4:-1]) in ("[t]", "[b]", "[c]") and name.endswith("ed"):
            self.stream.option()
        self.emit("begin", name, lexeme.span)
        self.group(font)
        end = self.stream.rest.pop() if self.stream.peek() == "\\end" else None
        closing = self.stream.argument(end) if end else []
        if end is None or spelling(closing).strip() != typed:
            raise MathError("syntax", f"`\\begin{{{typed}}}` is never ended", lexeme.span)
        self.emit("end", name, end.span.to(self.stream.argument_end or end.span))

    def stacked(self, lexeme: Lexeme, font: str) -> None:
        label = self.stream.argument(lexeme)
        start = len(self.tokens)
        end = self.inline_argument(lexeme, font)
        base = self.tokens[start:]
        if len(base) == 1 and base[0].kind in ("relation", "connective"):
            self.tokens[start] = base[0]._replace(span=lexeme.span.to(end))
            self.label_sign(lexeme, label)
        else:
            kind = "_" if lexeme.text == "\\underset" else "^"
            self.emit(kind, kind, lexeme.span)
            self.replay(lexeme, label, font)

    def long_sign(self, lexeme: Lexeme, _font: str) -> None:
        label = [*(self.stream.option() or []), *self.stream.argument(lexeme)]
        self.emit(*spelt.SIGNS[_LONG_SIGNS[lexeme.text]], lexeme.span)
        self.label_sign(lexeme, label)

    def label_sign(self, command: Lexeme, label: list[Lexeme]) -> None:
        if any(spelt.SIGNS.get(part.text) == ("connective", "\\to") for part in label):
            self.emit("stated limit", "", command.span)
            self.replay(command, label, "")
        else:
            self.tokens[-1] = _labelled(self.tokens[-1], label)

    def brace(self, lexeme: Lexeme, font: str) -> None:
        start = len(self.tokens)
        self.inline_argument(lexeme, font)
        if not self.stream.accept("_" if "under" in lexeme.text else "^"):
            return
        label = self.stream.argument(lexeme)
        if not mentions_relation(" ".join(part.text for part in label)):
            return
        end, span = len(self.tokens), lexeme.span
        self.replay(lexeme, label, font)
        inside = [
            token
            for token in self.tokens[end + 1 : -1]
            if token.kind != "row"
            and not (token.kind == "text" and not mentions_relation(token.text))
        ]
        if not inside or inside[0].kind != "relation":
            message = "this label states a relation, which would go unchecked"
            hint = "open it with the sign, as in `_{= 0}`, or move it to a `given:` line"
            raise MathError("side-condition", message, span, hint)
        opening = [Token("braced", lexeme.text, span), Token("{", "{", span)]
        closing = [
            Token("}", "}", self.tokens[end - 1].span),
            self.tokens[end],
            *inside,
            self.tokens[-1],
        ]
        self.tokens[start:] = [*opening, *self.tokens[start:end], *closing]


def _labelled(sign: Token, label: list[Lexeme]) -> Token:
    words = _words(label)
    if sign.text == "=" and words.lower() in spelt.LABELLED_EQUALS:
        return sign._replace(text=spelt.LABELLED_EQUALS[words.lower()])
    letters = words.lower().replace(".", "")
    if sign.text == "\\sim" and letters in spelt.LABELLED_TILDES:
        return sign._replace(text=spelt.LABELLED_TILDES[letters])
    is_about_laws = sign.text in ("\\sim", "\\to", "\\Rightarrow") or (sign.text, letters) == (
        "=",
        "d",
    )
    if is_about_laws and letters in spelt.IN_LAW:
        message = "convergence, equality and approximation in distribution are not checked"
        raise MathError("unsupported", message, sign.span, "move this formula out of the block")
    if mentions_relation(spelling(label)):
        raise MathError(
            "side-condition",
            "a relation written over a sign would go unchecked",
            sign.span,
            f"if it is a hypothesis, add the line `given: ${spelling(label).strip()}$`",
        )
    return sign


_LONG_SIGNS = {
    "\\xlongequal": "=",
    "\\xrightarrow": "\\Rightarrow",
    "\\xRightarrow": "\\Rightarrow",
    "\\xLeftrightarrow": "\\iff",
}
_HANDLERS: dict[str, Callable[[_Tidier, Lexeme, str], object]] = {
    "{": _Tidier.braces,
    "\\sqrt": _Tidier.root,
    "\\pmod": _Tidier.modulus,
    "\\left": _Tidier.left,
    "\\begin": _Tidier.environment,
    **dict.fromkeys("^_", _Tidier.script),
    **dict.fromkeys(spelt.FRACTIONS, _Tidier.fraction),
    **dict.fromkeys(spelt.ACCENTS, _Tidier.accent),
    **dict.fromkeys(spelt.FONTS, _Tidier.font),
    **dict.fromkeys(spelt.TEXT_FONTS, _Tidier.text),
    **dict.fromkeys(spelt.NUMBER_SETS, _Tidier.number_set),
    **dict.fromkeys(spelt.DECORATIONS, _Tidier.decoration),
    **dict.fromkeys(spelt.ORNAMENTS, _Tidier.ornament),
    **dict.fromkeys(spelt.SPACERS | spelt.KERNS, _Tidier.spacer),
    **dict.fromkeys(spelt.TRANSPARENT, _Tidier.transparent),
    **dict.fromkeys(spelt.OPENING_SIZES | spelt.CLOSING_SIZES, _Tidier.sized),
    **dict.fromkeys(_LONG_SIGNS, _Tidier.long_sign),
    **dict.fromkeys(("\\eqref", "\\ref"), _Tidier.reference),
    **dict.fromkeys(("\\overset", "\\stackrel", "\\underset"), _Tidier.stacked),
    **dict.fromkeys(
        ("\\underbrace", "\\overbrace", "\\underbracket", "\\overbracket"), _Tidier.brace
    ),
}
