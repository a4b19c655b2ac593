"""Finds the maths in running text, stepping over code, comments and HTML tags."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from mdx_checks.document import dollars
from mdx_checks.document.delimiters import Delimiters
from mdx_checks.document.margins import INVISIBLE, Line, is_blank
from mdx_checks.document.page import Extent, Fault, Maths

# Outside a block, other environments (`document`, `itemize`) are talk about LaTeX, not maths.
_ENVIRONMENTS = re.compile(
    r"(?:equation|align|aligned|alignat|alignedat|flalign|gather|gathered|multline|multlined|split"
    r"|eqnarray|array|[dr]?cases|[pbBvV]?(?:small)?matrix|CD|prooftree|(?:sub)?numcases"
    r"|empheq|subequations|displaymath|xx?alignat|spreadlines|drcases|[lr]gathered)\*?"
)
_TOKEN = re.compile(
    r"""
      (?P<environment>\\begin\s?\{(?P<name>[A-Za-z]{1,30}\*?)\})
    | (?P<opener>\$\$|\$`|\$|\\\(|\\\[)
    | (?P<stray>\\\)|\\\]|\\end\s?\{[A-Za-z*]{1,30}\}|＄)
    | `(?:\#!|:::)math[ ]++(?P<highlighted>[^`]++)`(?!`)
    | \\(?:eq)?ref\{(?P<reference>[^{}$`<\\]{1,200})\}
    | (?P<code>`+)
    | (?P<comment><!--)
    | <(?P<raw>(?i:pre|code|script|style|textarea))(?=[\s>]|$)
    | <[A-Za-z][\w-]*+(?:\s++[\w:-]++(?:=(?:"[^"<]*+"|'[^'<]*+'|[\w%#.-]++))?)*+\s*+/?>
    | \]\([^\s()\]]*+\)
    | https?://(?:[\x21-\x23\x25-\x3b=?-\x5a_a-z~]|\\[()]|(?<=[/?&=])\$)*+
    | \\.
    """,
    re.VERBOSE,
)
# Each pattern finds its closer as `end`, and steps over whatever could be mistaken for one.
_TEXT = r"\\(?:text[a-z]{0,6}|mbox)\{[^{}]*+\}"
_ESCAPE = r"\\[\\$]"
_CLOSERS = {
    "$$": re.compile(rf"(?P<end>\$\$)|{_TEXT}|{_ESCAPE}"),
    "$`": re.compile(r"(?P<end>`\$)"),
    "$": re.compile(rf"(?P<end>\$)|{_TEXT}|{_ESCAPE}"),
    "\\(": re.compile(rf"(?P<end>\\\))|{_TEXT}|{_ESCAPE}"),
    "\\[": re.compile(rf"(?P<end>\\\])|{_ESCAPE}"),
    "<!--": re.compile("(?P<end>-->)"),
}
_INLINE = ("$", "$`", "\\(")
# How many characters on each side tell what a stray `$$` is.
_NEAR = 80
_DEPTH: dict[str | None, int] = {"again": 1, "end": -1}
_NO_WORDS = re.compile(r"[\W\d]{0,80}")
_LOOKS_LIKE_TEX = re.compile(r"[=^]|\\[A-Za-z]")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")


class Below(NamedTuple):
    """The lines after one that ends at a given offset, as far as each kind of thing can reach."""

    paragraph: Callable[[int], Iterable[Line]]
    display: Callable[[int], Iterable[Line]]
    page: Callable[[int], Iterable[Line]]


class _Enclosed(NamedTuple):
    """The rows between two delimiters, and what is left of the line after the second."""

    rows: list[Extent]
    rest: Line


@lru_cache(maxsize=256)
def _closer(token: str) -> re.Pattern[str]:
    if token in _CLOSERS:
        return _CLOSERS[token]
    if token[0] == "`":
        return re.compile(rf"(?<!`)(?P<end>`{{{len(token)}}})(?!`)")
    if token[0] == "<":
        return re.compile(f"(?P<end></{token[1:]}>)", re.IGNORECASE)
    name = re.escape(token[token.index("{") :])
    return re.compile(rf"(?P<end>\\end\s?{name})|(?P<again>\\begin\s?{name})|{_ESCAPE}")


def _tex(text: str, rows: list[Extent]) -> str:
    return _INVISIBLE.sub(" ", "\n".join([text[start:end] for start, end in rows]))


def maths_of(text: str, extent: Extent, rows: list[Extent], display: bool) -> Maths:
    return Maths(extent, tuple(rows), _tex(text, rows), display)


def stray(extent: Extent, token: str) -> Fault:
    hint = "close the formula, or remove the delimiter"
    if token == "$":
        hint = r"close the formula, or write `\$` for a dollar sign"
    elif token == "$$":
        hint = r"close the display with `$$`, or write `\$\$` for dollar signs"
    elif token == "＄":
        hint = "type the ASCII `$`"
    elif token.startswith("\\begin"):
        hint = "end the environment, and put `$$` round it"
    return Fault("stray-delimiter", f"this `{token}` encloses no formula", extent, (hint,))


class InlineReader:
    """Reads one page. It remembers searches that failed, so that no text is searched twice.

    In prose, `\\eqref` is maths if it cites one of `labels`, and otherwise talk about LaTeX.
    `faults` gathers those that lie outside blocks.
    """

    def __init__(self, text: str, delimiters: Delimiters, labels: Container[str]) -> None:
        self._text, self._delimiters, self._labels = text, delimiters, labels
        self.faults: list[Fault] = []
        self._unclosed_until: dict[tuple[str, bool], int] = {}
        self._prose_lines: dict[int, bool] = {}

    def read(
        self, line: Line, below: Below | None, faults: list[Fault] | None
    ) -> tuple[list[Maths], int]:
        """The maths that opens on a line, and the end of the last line that was used up.

        Without `below`, nothing reaches past the line. In a block, stray delimiters are added to
        `faults`; outside, where that is None, they are text, but for a display left open.
        """
        found = []
        while token := _TOKEN.search(self._text, line.content, line.end):
            whole_line, line = line, Line(line.start, token.end(), line.end)
            if token["opener"] or token["environment"]:
                if faults is None and not self._delimiters.allow(token[0]):
                    line = Line(line.start, token.start() + len(token[0].rstrip("`")), line.end)
                    continue
                if enclosed := self._enclose_maths(token, line, below, faults is not None):
                    found.append(self._maths(token, whole_line, enclosed))
                    line = enclosed.rest
                elif faults is not None:
                    faults.append(stray(Extent(*token.span()), token[0]))
                elif token[0] == "$$" and self._is_left_open(token, whole_line, below):
                    self.faults.append(stray(Extent(*token.span()), token[0]))
            elif token["highlighted"]:
                rows = [Extent(*token.span("highlighted"))]
                found.append(maths_of(self._text, Extent(*token.span()), rows, display=False))
            elif token["reference"] and token["reference"] in self._labels:
                extent = Extent(*token.span())
                found.append(maths_of(self._text, extent, [extent], display=False))
            elif token["stray"] and faults is not None:
                faults.append(stray(Extent(*token.span()), token[0]))
            elif token["code"] or token["comment"] or token["raw"]:
                reach = below and (below.paragraph if token["code"] else below.page)
                if enclosed := self._enclose(token[0], line, reach):
                    line = enclosed.rest
        return found, line.end

    def _is_left_open(self, token: re.Match[str], line: Line, below: Below | None) -> bool:
        text = self._text
        before = text[max(line.content, token.start() - _NEAR) : token.start()]
        after = text[token.end() : min(line.end, token.end() + _NEAR)]
        if before.strip() and not after.strip() and below:
            row = next(iter(below.paragraph(line.end)), None)
            after = text[row.content : min(row.end, row.content + _NEAR)] if row else ""
        return dollars.borders_a_display(before, after)

    def _enclose_maths(
        self, token: re.Match[str], line: Line, below: Below | None, in_block: bool
    ) -> _Enclosed | None:
        text, opener = self._text, token[0]
        if token["environment"] and not _ENVIRONMENTS.fullmatch(token["name"]):
            return None
        before = text[token.start() - 1 : token.start()]
        display = opener not in _INLINE
        at_edge = display and bool(
            _NO_WORDS.fullmatch(text, line.start, token.start()) or is_blank(text, line)
        )
        may_span = at_edge or (display and in_block)
        enclosed = self._enclose(
            opener, line, below and (below.display if may_span else below.paragraph)
        )
        if enclosed and opener == "$$" and dollars.runs_into_prose(_tex(text, enclosed.rows)):
            return None  # Its closer is missing, and this one opens the next display.
        if enclosed is None or opener not in ("$", "\\["):
            return enclosed
        tex = _tex(text, enclosed.rows)
        rest = enclosed.rest
        if opener == "$":
            after = text[rest.content : min(rest.content + 1, rest.end)]
            return enclosed if dollars.is_maths(before, tex, after) else None
        # In prose, `\[1\]` is Markdown's way to write a bracket.
        alone = at_edge and is_blank(text, rest)
        if in_block or alone or _LOOKS_LIKE_TEX.search(tex):
            return enclosed
        self._unclosed_until[opener, below is None] = rest.content
        return None

    def _maths(self, token: re.Match[str], line: Line, enclosed: _Enclosed) -> Maths:
        text, rows = self._text, enclosed.rows
        extent = Extent(token.start(), enclosed.rest.content)
        if token["environment"]:
            rows[0] = Extent(extent.start, rows[0].end)
            rows[-1] = Extent(rows[-1].start, extent.end)
        maths = maths_of(text, extent, rows, token[0] not in _INLINE)
        if token[0] == "$$" and len(rows) == 1:
            if line.start not in self._prose_lines:
                self._prose_lines[line.start] = dollars.has_prose(text[line.content : line.end])
            if self._prose_lines[line.start] and dollars.stays_inline(maths.tex, text, extent.end):
                return maths._replace(display=False)
        return maths

    def _enclose(
        self, opener: str, rest: Line, reach: Callable[[int], Iterable[Line]] | None
    ) -> _Enclosed | None:
        """Look for the closer of `opener` in the rest of its line and the lines within reach."""
        key = (opener, reach is None)
        if rest.content < self._unclosed_until.get(key, 0):
            return None
        lines: Iterator[Line] = chain([rest], reach(rest.end) if reach else ())
        closer, depth, rows = _closer(opener), 1, []
        for line in lines:
            for found in closer.finditer(self._text, line.content, line.end):
                depth += _DEPTH.get(found.lastgroup, 0)
                if depth == 0:
                    rows.append(Extent(line.content, found.start()))
                    return _Enclosed(rows, Line(line.start, found.end(), line.end))
            rows.append(Extent(line.content, line.end))
        self._unclosed_until[key] = rows[-1].end
        return None
