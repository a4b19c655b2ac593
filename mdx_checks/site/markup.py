"""Carries a scanned page through Python-Markdown, with a token in place of each block and formula.

Markdown never sees TeX, so it cannot mangle any; and it decides only where a block stands.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from html import escape
from xml.etree.ElementTree import Element, SubElement

from markdown import Markdown
from markdown.util import STX, AtomicString

from mdx_checks.document import fences
from mdx_checks.document.page import Block, Extent, Fault
from mdx_checks.site import formulas, headings
from mdx_checks.site.output import slots
from mdx_checks.site.plain import plain
from mdx_checks.site.rendering import Job
from mdx_checks.site.wording import WORDINGS

# Unicode sets these two aside for a program's own use, so no text has a claim to them.
OPEN, CLOSE = "\ufdd0", "\ufdd1"
BLOCK_TOKEN = rf"{OPEN}b(\d+){CLOSE}"
_TOKEN = re.compile(rf"{OPEN}([bfm])(\d+){CLOSE}")
_TOKEN_IN_HTML = re.compile(
    rf"<p>{OPEN}(?P<alone>[fm])(?P<index>\d+){CLOSE}</p>"
    rf"|(?P<literal><(?P<raw>pre|code|script|style|textarea)\b.*?</(?P=raw)>"
    rf"|<[A-Za-z][^<>{OPEN}]*+{OPEN}[^<>]*+>)"
    rf"|{OPEN}(?P<kind>[bfm])(?P<number>\d+){CLOSE}",
    re.DOTALL | re.IGNORECASE,
)
_FORMULA_TOKEN = re.compile(rf"{OPEN}f(\d+){CLOSE}")


class Markup:
    """Tokens are `f` for a formula, `b` for a block and `m` for its mark, each with an index."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._text, self._maths, self._blocks = job.page.text, job.page.maths, job.page.blocks
        self._starts = [maths.extent.start for maths in self._maths]
        self._bodies: list[str] = []
        self._placed: dict[Element, int] = {}
        # The formulas that were asked for before the page was done, by the text given for them.
        self._in_anchors: dict[str, int] = {}

    def outside_blocks(self, preprocess: Callable[[list[str]], list[str]]) -> list[str]:
        """The page's lines. Each body is set aside, once `preprocess` has been through it."""
        parts, start = [], 0
        for index, block in enumerate(self._blocks):
            parts += [
                self._tokenised([Extent(start, block.extent.start)]),
                f"{OPEN}b{index}{CLOSE}",
            ]
            start = block.extent.end
            # The blank line keeps a body's first words from being taken for metadata.
            body = ["", *self._tokenised(block.rows).split("\n")]
            self._bodies.append("\n".join(preprocess(body)).strip("\n"))
        parts.append(self._tokenised([Extent(start, len(self._text))]))
        return "".join(parts).split("\n")

    def _tokenised(self, rows: Iterable[Extent]) -> str:
        """The rows as lines; those that a formula runs over become one."""
        parts: list[str] = []
        done = -1
        for start, end in rows:
            if done < start and parts:
                parts.append("\n")
            done = max(done, start)
            index = bisect_left(self._starts, done)
            while index < len(self._starts) and self._starts[index] < end:
                parts += [self._text[done : self._starts[index]], f"{OPEN}f{index}{CLOSE}"]
                done = self._maths[index].extent.end
                index += 1
            parts.append(self._text[done:end])
        return "".join(parts)

    def place_block(self, parent: Element, index: int) -> None:
        block = self._blocks[index]
        element = SubElement(parent, "div", {"class": f"mdx-block mdx-{block.kind}"})
        if block.anchor:
            element.set("id", block.anchor)
        self._placed[element] = index

    def parse_bodies(self, md: Markdown) -> None:
        """Fill the blocks that have been placed and are still empty."""
        for element, index in list(self._placed.items()):
            if len(element) == 0:
                block = self._blocks[index]
                self._add_header(element, block)
                md.parser.parseChunk(element, self._bodies[index])
                if block.kind == "given" and not block.title:
                    _run_in(element)
                SubElement(element, "p").text = AtomicString(f"{OPEN}m{index}{CLOSE}")

    def _add_header(self, element: Element, block: Block) -> None:
        words = WORDINGS[self.job.style.language]
        title = self._tokenised([block.title]).strip() if block.title else ""
        if title or block.anchor or block.kind in words.labels:
            kind = "mdx-title" if title or block.kind in words.labels else "mdx-only-link"
            heading = _labelled(element, kind, words.labels.get(block.kind), title)
            if block.anchor:
                link = {"href": f"#{block.anchor}", "aria-label": words.permalink}
                SubElement(heading, "a", {"class": "mdx-permalink", **link})
        if block.given_rows:
            givens = words.separator.join(self._tokenised([row]) for row in block.given_rows)
            label = None if block.kind == "given" else words.labels["given"]
            _labelled(element, "mdx-hypotheses", label, givens)

    def review(self, root: Element) -> None:
        """Fault whatever shows as prose though the scanner took it for code, or never saw it."""
        for text in _prose(root):
            for line in text.split("\n") if "///" in text else ():
                fence = fences.FENCE.fullmatch(line.strip())
                if fence and fences.open_block(fence):
                    start = max(self._text.find(fence[0]), 0)
                    self.job.page.faults.append(_unread(Extent(start, start + len(fence[0]))))
        for element, index in self._placed.items():
            block = self._blocks[index]
            if not block.faults and any("$" in text for text in _prose(element)):
                block.faults.append(_unread(block.fence))

    def word_headings(self, md: Markdown, root: Element) -> None:
        """Once anchors are made, have the maths in headings read as plain text."""
        if not self._maths:
            return
        wordings = {
            " ".join(escape(text, quote=False).split()): escape(self._plain(index), quote=False)
            for text, index in self._in_anchors.items()
        }
        headings.reword_contents(md, root, wordings)
        for part in headings.parts_of_headings(root):
            children = list(part)
            part.text, part[:] = self._with_plain_slots(part.text)
            for child in children:
                child.tail, following = self._with_plain_slots(child.tail)
                part.extend([child, *following])

    def _with_plain_slots(self, text: str | None) -> tuple[str | None, list[Element]]:
        """The text up to its first formula, and the rest as elements, which survive a copy."""
        if not text or OPEN not in text:
            return text, []
        first, *rest = _FORMULA_TOKEN.split(text)
        elements = []
        for index, tail in zip(map(int, rest[::2]), rest[1::2], strict=True):
            element = Element("span", {slots.ATTRIBUTE: slots.address(self.job.number, index)})
            element.text, element.tail = AtomicString(self._plain(index)), tail
            elements.append(element)
        return first, elements

    def _plain(self, index: int) -> str:
        return plain(self._maths[index].tex)

    def with_slots(self, html: str, for_anchor: bool) -> str:
        if OPEN not in html:
            return html
        return _TOKEN_IN_HTML.sub(lambda found: self._replace(found, for_anchor), html)

    def _replace(self, found: re.Match[str], for_anchor: bool) -> str:
        if found["literal"]:
            return _TOKEN.sub(lambda token: self._typed(token[1], int(token[2])), found[0])
        kind, index = found["alone"] or found["kind"], int(found["index"] or found["number"])
        if kind == "m":
            return slots.slot("div", slots.address(self.job.number, len(self._maths) + index))
        if kind == "f":
            maths, options = self._maths[index], self.job.style.arithmatex
            text = formulas.wrapped(maths.tex, maths.display, options)
            if for_anchor:
                text = formulas.anchor_text(maths.tex, options)
                self._in_anchors[text] = index
            at = slots.address(self.job.number, index)
            if found["alone"] and maths.display:
                return slots.slot("div", at, text)
            html = slots.slot("span", at, text)
        else:
            html = self._typed(kind, index)
        return f"<p>{html}</p>" if found["alone"] else html

    def _typed(self, kind: str, index: int) -> str:
        """What the author typed, for a token that has ended up in code or in an attribute."""
        if kind == "m":
            return ""
        start, end = (self._maths[index] if kind == "f" else self._blocks[index]).extent
        return escape(self._text[start:end])


def _labelled(parent: Element, kind: str, label: str | None, text: str) -> Element:
    paragraph = SubElement(parent, "p", {"class": kind})
    if label is None:
        paragraph.text = text
    else:
        span = SubElement(paragraph, "span", {"class": "mdx-label", "data-search-exclude": "1"})
        span.text, span.tail = AtomicString(label), text and f" {text}"
    return paragraph


def _run_in(block: Element) -> None:
    """Move a bare label to the start of the first paragraph, as a textbook sets it."""
    # A paragraph that opens with STX stands for code or raw HTML.
    if len(block) > 1 and block[1].tag == "p" and not (block[1].text or "").startswith(STX):
        heading, paragraph = block[:2]
        block.remove(heading)
        heading[-1].tail, paragraph.text = f" {paragraph.text or ''}", None
        paragraph[:0] = list(heading)


def _prose(root: Element) -> Iterator[str]:
    for element in root.iter():
        code = element.tag in ("code", "pre")
        for text in (None if code else element.text, None if element is root else element.tail):
            if text and not isinstance(text, AtomicString):
                yield text


def _unread(extent: Extent) -> Fault:
    message = "the page would show a block, or maths in one, that was not checked"
    hint = "look for an unclosed comment, backtick or code fence above, or a wrong indent"
    return Fault("unchecked-markup", message, extent, (hint,))
