"""The left margins of lines: what quotes, lists, admonitions and tabs put before their content."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mdx_checks.document.page import Extent

Margin = re.Pattern[str]

INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff"
SPACE = rf"[\s{INVISIBLE}]"
TAB_WIDTH = 4
DEEPEST = 64

QUOTE = re.compile(r" {0,3}> ?")
INDENT = re.compile(r" {4}| {0,3}\t")
_SOME_INDENT = re.compile(r" {0,3}\t| {0,4}")
_SPACES = re.compile(f"{SPACE}*")
# A bullet, a number, a definition or a footnote: the content goes on in the same line.
_ITEM = re.compile(r" {0,3}(?:(?:[-+*:]|\d{1,9}[.)])[ \t]+|\[\^[^\]\s]{1,100}\]:[ \t]*)")
_OPENER = re.compile(f"(?P<quote>{QUOTE.pattern})|{_ITEM.pattern}")
# An admonition, a collapsible one or a tab: the content starts on the next line.
_PANEL = re.compile(r' {0,3}(?:(?:!!!|\?\?\?\+?) ?[\w"]|===[!+]{0,2} +")')


class Line(NamedTuple):
    """A line of the page: its margins lie between `start` and `content`."""

    start: int
    content: int
    end: int


def line_at(text: str, start: int, margins: Sequence[Margin]) -> Line:
    """The line that starts there, past `margins`; one that is short or missing is forgiven."""
    content, end = start, text.find("\n", start)
    if end < 0:
        end = len(text)
    for margin in margins:
        if found := (_SOME_INDENT if margin is INDENT else margin).match(text, content, end):
            content = found.end()
    return Line(start, content, end)


def lines_after(text: str, end: int, margins: Sequence[Margin]) -> Iterator[Line]:
    """The lines below the one that ends at `end`, each past as much of `margins` as it has."""
    while end < len(text):
        line = line_at(text, end + 1, margins)
        yield line
        end = line.end


def past_all(text: str, line: Line, margins: Sequence[Margin]) -> tuple[Line, list[Margin]]:
    """Step over the margins up to the first that is missing, and list those that were there."""
    content, present = line.content, []
    for margin in margins:
        if not (found := margin.match(text, content, line.end)):
            break
        content = found.end()
        present.append(margin)
    return Line(line.start, content, line.end), present


def past_new(text: str, line: Line) -> tuple[Line, list[Margin]]:
    """Step over the quotes and list items that open on this line, and list their margins."""
    content = line.content
    opened: list[Margin] = []
    while len(opened) < DEEPEST and (found := _OPENER.match(text, content, line.end)):
        opened.append(QUOTE if found["quote"] else INDENT)
        content = found.end()
    return Line(line.start, content, line.end) if opened else line, opened


def opens_panel(text: str, line: Line) -> bool:
    return bool(_PANEL.match(text, line.content, line.end))


def opens_item(text: str, line: Line) -> bool:
    return bool(_ITEM.match(text, line.content, line.end))


def margin_like(text: str, line: Line) -> list[Margin]:
    """A margin, if one is needed, for up to as much white space as this line starts with."""
    width = ink(text, line).start - line.content
    return [re.compile(f"{SPACE}{{0,{width}}}")] if width else []


def ink(text: str, line: Line) -> Extent:
    """The line's content without the white space round it; empty if the line is blank."""
    spaces = _SPACES.match(text, line.content, line.end)
    start, end = spaces.end() if spaces else line.content, line.end
    while end > start and (text[end - 1].isspace() or text[end - 1] in INVISIBLE):
        end -= 1
    return Extent(start, end)


def is_blank(text: str, line: Line) -> bool:
    return bool(_SPACES.fullmatch(text, line.content, line.end))


def column(text: str, line: Line) -> int:
    """How far from the left edge the line's content starts, as an editor shows it."""
    return len(text[line.start : ink(text, line).start].expandtabs(TAB_WIDTH))
