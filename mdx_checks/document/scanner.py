"""The one reading of a page, line by line, that serves both checking and rendering."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from mdx_checks.document import fences, margins
from mdx_checks.document.delimiters import ALL_DELIMITERS, Delimiters
from mdx_checks.document.inline import Below, InlineReader, maths_of, stray
from mdx_checks.document.margins import INDENT, QUOTE, Line, Margin, ink, is_blank
from mdx_checks.document.page import Block, Extent, Fault, Heading, Maths, Page

_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?:[ \t]*+(?:#.*+)?\n)*+[\w\"' -]++:.*+\n(?:.*+\n)*?(?:---|\.\.\.)[ \t]*(?=\n)"
)
_CODE_FENCE = re.compile(r"(?P<fence>`{3,}+(?!.*`)|~{3,}+)\s*+(?P<math>\{?\s*+\.?(?i:math)\b)?")
_HEADING = re.compile(r"#{1,6}")
_UNDERLINE = re.compile(r"=++ *|-++ *")
# Most lines have none of the signs of a fence or a heading, and need no closer look.
_MAY_INTERRUPT = re.compile("[/／`~#]")
_OPENS_MATHS = re.compile(r"\$|\\[(\[]|\\begin\b")
_LABEL = re.compile(r"\\label\s*\{([^{}]{1,200})\}")


def scan(text: str, delimiters: Delimiters = ALL_DELIMITERS) -> Page:
    """Find the blocks, headings and maths of Markdown whose lines end in a bare newline."""
    mentioned = set(_LABEL.findall(text))
    page = _Scanner(text, delimiters, mentioned).scan()
    if not mentioned:
        return page
    # A label that stands in code cannot be cited.
    labels = {label for maths in page.maths for label in _LABEL.findall(maths.tex)}
    return page if labels == mentioned else _Scanner(text, delimiters, labels).scan()


@dataclass
class _OpenBlock:
    block: Block
    slashes: int
    # The margins of the body's own left edge, and those to return to after the block.
    margins: list[Margin]
    outer: list[Margin]
    foreign: list[int] = field(default_factory=list)


class _Scanner:
    def __init__(self, text: str, delimiters: Delimiters, labels: set[str]) -> None:
        self.text = text
        self.page = Page(text)
        self.inline = InlineReader(text, delimiters, labels)
        self.below = Below(self._paragraph_below, self._display_below, self._lines_below)
        self.open: _OpenBlock | None = None
        # The containers that are open, counted from the left edge of the page or of the body.
        self.margins: list[Margin] = []
        # How many lines the current paragraph has had; 0 where indented code could start.
        self.paragraph = 0
        self.foreign: list[int] = []
        self.anchors: set[str] = set()
        self.no_fence_until: dict[tuple[str, int], int] = {}

    def scan(self) -> Page:
        front_matter = _FRONT_MATTER.match(self.text)
        end = front_matter.end() if front_matter else -1
        while end < len(self.text):
            end = self._read(margins.line_at(self.text, end + 1, self._body_edge()))
        if self.open:
            self._abandon(self.open, len(self.text))
        self.page.faults += self.inline.faults
        return self.page

    def _read(self, line: Line) -> int:
        """Read a line and whatever runs on from it. Returns the end of the last line read."""
        text = self.text
        if line.content == line.end:
            self.paragraph = 0
            return line.end
        line, present = margins.past_all(text, line, self.margins) if self.margins else (line, [])
        line, opened = margins.past_new(text, line)
        if is_blank(text, line):
            self.paragraph = 0
            if opened:
                self._nest(present, opened)
            return line.end
        if opened or not self.paragraph:
            self._nest(present, opened)
            self.paragraph = 0
            if INDENT.match(text, line.content, line.end):
                return self._indented_code(line)
        if _MAY_INTERRUPT.search(text, line.content, line.end):
            if fence := fences.match_fence(text, line):
                self.paragraph = 0
                return self._fence(fence, line, present + opened)
            if (end := self._fenced_code(line)) is not None:
                self.paragraph = 0
                return end
        return self._prose(line, present + opened)

    def _nest(self, present: list[Margin], opened: list[Margin]) -> None:
        self.margins = (present + opened)[: margins.DEEPEST]

    def _prose(self, line: Line, present: list[Margin]) -> int:
        text = self.text
        self.paragraph += 1
        below: Below | None = self.below
        if hashes := _HEADING.match(text, line.content, line.end):
            self._heading(len(hashes[0]))
            below = Below(lambda _: (), lambda _: (), self._lines_below)
        elif _UNDERLINE.fullmatch(text, line.content, line.end):
            if self.paragraph == 2:
                self._heading(1 if text[line.content] == "=" else 2)
            self.paragraph = 0
        elif margins.opens_panel(text, line):
            self._nest(present, [INDENT])
            self.paragraph = 0
        faults = self.open.block.faults if self.open else None
        if faults is not None and (fault := fences.misplaced_option(text, line)):
            faults.append(fault)
        maths, end = self.inline.read(line, below, faults)
        self._add(maths)
        return end

    def _heading(self, level: int) -> None:
        self.paragraph = 0
        if not self.open:
            self.page.outline.append(Heading(level))

    def _add(self, maths: list[Maths]) -> None:
        self.page.maths += maths
        if self.open:
            self.open.block.body += maths

    def _indented_code(self, line: Line) -> int:
        if self.open:
            faults, content = self.open.block.faults, ink(self.text, line)
            if fault := fences.misplaced_option(self.text, line):
                faults.append(fault)
            elif _OPENS_MATHS.match(self.text, *content):
                message = "this maths is indented so far that Markdown shows it as code"
                hint = "line it up with the rest of the block, or put it in a code fence"
                faults.append(Fault("indented-maths", message, content, (hint,)))
        return line.end

    def _fenced_code(self, line: Line) -> int | None:
        """If the line opens fenced code, step over it; a `math` fence is a display."""
        text, content = self.text, ink(self.text, line)
        opening = _CODE_FENCE.match(text, *content)
        if not opening:
            return None
        fence, depth = opening["fence"], margins.column(text, line)
        rows: list[Extent] = []
        if line.start >= self.no_fence_until.get((fence, depth), 0):
            below = line
            for below in self._lines_below(line.end):
                start, end = ink(text, below)
                if depth and start == below.start < end and text[start:end] != fence:
                    break  # The container has ended.
                if text[start:end] == fence and margins.column(text, below) <= depth:
                    if opening["math"]:
                        self._add([maths_of(text, Extent(content.start, end), rows, True)])
                    return below.end
                rows.append(Extent(below.content, below.end))
            self.no_fence_until[fence, depth] = below.start
        if self.open and opening["math"]:
            self.open.block.faults.append(stray(content, fence))
        return None

    def _fence(self, fence: re.Match[str], line: Line, present: list[Margin]) -> int:
        slashes = len(fence["slashes"])
        if block := fences.open_block(fence):
            if self.open:
                self._abandon(self.open, line.start - 1)
                return line.start - 1
            return self._open(block, slashes, line, present)
        foreign = self.open.foreign if self.open else self.foreign
        if fence["name"]:
            foreign.append(slashes)
            # What follows `/// html` is a selector, and not a title.
            if fence["name"] != "html":
                title = Line(line.start, *fence.span("rest"))
                self._add(self._in_title(title, self.open.block.faults if self.open else None))
        elif fence["rest"]:
            return self._prose(line, present)
        elif foreign and (foreign[-1] == slashes or not self.open):
            foreign.pop()
        elif self.open:
            if slashes != max(self.open.slashes, 3):
                message = f"this fence has {slashes} slashes, and the opening one has "
                hint = "close a block with as many slashes as opened it"
                fault = Fault("bad-fence", f"{message}{self.open.slashes}", ink(self.text, line))
                self.open.block.faults.append(fault._replace(hints=(hint,)))
            self._close(self.open, line.start - 1, line.end)
        else:
            hint = "open the block with `/// identity` on a line of its own, or remove this line"
            extent = ink(self.text, line)
            self.page.faults.append(Fault("stray-fence", "this closes no block", extent, (hint,)))
        return line.end

    def _open(self, block: Block, slashes: int, fence: Line, present: list[Margin]) -> int:
        text = self.text
        self.page.outline.append(block)
        if block.title:
            block.title_maths = self._in_header(block, block.title)
        end = fence.end
        seen: set[str] = set()
        for line in margins.lines_after(text, fence.end, present):
            if not fences.is_indented_under(text, line, fence):
                break
            if option := fences.match_option(text, line):
                fences.set_option(block, option, seen)
            elif fault := fences.broken_option(text, line, after_option=bool(seen)):
                block.faults.append(fault)
            else:
                break
            end = line.end
        for row in block.given_rows:
            # A value with no delimiters is LaTeX as a whole.
            stated = self._in_header(block, row) or [maths_of(text, row, [row], False)]
            block.given_rows[row] = stated
        self.page.maths += block.title_maths + block.givens
        self._claim_anchor(block)
        below = margins.lines_after(text, end, present)
        edge = next((line for line in below if not is_blank(text, line)), fence)
        # A fence that is indented at all stays in its list item, however short the indent.
        outer = self.margins if ink(text, fence).start > fence.content else present
        self.open = _OpenBlock(block, slashes, [*present, *margins.margin_like(text, edge)], outer)
        self.margins = []
        block.extent = Extent(block.fence.start, end)
        return end

    def _in_header(self, block: Block, row: Extent) -> list[Maths]:
        """The maths of a title or of an option, which is never a display."""
        return self._in_title(Line(row.start, *row), block.faults)

    def _in_title(self, line: Line, faults: list[Fault] | None) -> list[Maths]:
        found, _ = self.inline.read(line, None, faults)
        return [maths._replace(display=False) for maths in found]

    def _claim_anchor(self, block: Block) -> None:
        if block.anchor in self.anchors:
            message = f"another block on this page has the id `{block.anchor}`"
            block.faults.append(Fault("bad-option", message, block.fence, ("rename one of them",)))
        elif block.anchor:
            self.anchors.add(block.anchor)

    def _close(self, opened: _OpenBlock, body_end: int, end: int) -> None:
        block = opened.block
        if opened.margins:
            lines = margins.lines_after(self.text, block.extent.end, opened.margins)
            body = takewhile(lambda line: line.start <= body_end, lines)
            block.rows = [Extent(line.content, line.end) for line in body]
        elif block.extent.end < body_end:
            block.rows = [Extent(block.extent.end + 1, body_end)]
        block.extent = Extent(block.extent.start, end)
        self.open, self.margins, self.paragraph = None, opened.outer, 0

    def _abandon(self, opened: _OpenBlock, end: int) -> None:
        block = opened.block
        hint = f"end it with a line of `{'/' * max(opened.slashes, 3)}`; blocks do not nest"
        # Whatever else seems wrong below may be no part of the block.
        block.faults = [fault for fault in block.faults if fault.extent.end <= block.extent.end]
        block.faults.append(
            Fault("unclosed-block", "this block is never closed", block.fence, (hint,))
        )
        self._close(opened, end, end)

    def _lines_below(self, end: int) -> Iterator[Line]:
        return margins.lines_after(self.text, end, self._body_edge() + self.margins)

    def _body_edge(self) -> list[Margin]:
        return self.open.margins if self.open else []

    def _display_below(self, end: int) -> Iterator[Line]:
        """A display may hold blank lines, and rows that look like list items."""
        text, after_blank = self.text, False
        for line in self._lines_below(end):
            if _MAY_INTERRUPT.search(text, line.content, line.end):
                content = ink(text, line)
                inner, _ = margins.past_new(text, line)
                if fences.match_fence(text, inner) or _CODE_FENCE.match(text, *content):
                    return
                if after_blank and _HEADING.match(text, *content):
                    return
            after_blank = is_blank(text, line)
            yield line

    def _paragraph_below(self, end: int) -> Iterator[Line]:
        text = self.text
        for line in self._display_below(end):
            if (
                is_blank(text, line)
                or _HEADING.match(text, line.content, line.end)
                or QUOTE.match(text, line.content, line.end)
                or text.startswith("|", line.start)
                or (INDENT in self.margins and margins.opens_item(text, line))
            ):
                return
            yield line
