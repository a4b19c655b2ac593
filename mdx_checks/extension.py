"""The Python-Markdown extension. The plugin installs it; other hosts can use it alone."""

import re
import sys
from collections.abc import Callable
from contextlib import closing
from typing import Any
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.blockprocessors import BlockProcessor
from markdown.postprocessors import Postprocessor
from markdown.preprocessors import Preprocessor
from markdown.treeprocessors import Treeprocessor

from mdx_checks.core.latex.macros import defines_macros
from mdx_checks.document.delimiters import Delimiters
from mdx_checks.document.scanner import scan
from mdx_checks.model.settings import parse_settings
from mdx_checks.report import terminal
from mdx_checks.report.findings import counted, in_order
from mdx_checks.running.cache import Cache
from mdx_checks.running.scans import scanned
from mdx_checks.site import assets
from mdx_checks.site.draft import Style
from mdx_checks.site.formulas import Arithmatex
from mdx_checks.site.hosts import HostPage, host_page
from mdx_checks.site.markup import BLOCK_TOKEN, CLOSE, OPEN, Markup
from mdx_checks.site.outside.site_macros import at_their_lines
from mdx_checks.site.rendering import Job, Renderer
from mdx_checks.site.wording import known_language

_RESERVED = re.compile(f"[{OPEN}{CLOSE}\0]")


class ChecksError(Exception):
    """A page fails its checks. The details have been printed."""


class ChecksExtension(Extension):
    """Alone, it finishes each page as it is converted, and raises `ChecksError` at a failing one.

    The plugin sets `renderer`, calls `turn_to`, and fills the slots and reports failures itself.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__()
        self.settings = parse_settings(options)
        self.renderer: Renderer | None = None
        self.current_page: HostPage | None = None
        # What the current page defines, for text that is converted apart and then shown in it.
        self.page_macros: tuple[str, ...] = ()

    def turn_to(self, page: HostPage | None) -> None:
        self.current_page, self.page_macros = page, ()

    def extendMarkdown(self, md: Markdown) -> None:
        md.registerExtension(self)  # So that markdown-exec hands us its output.
        run = _Conversion(md, self)
        if "$" not in md.ESCAPED_CHARS:
            md.ESCAPED_CHARS = [*md.ESCAPED_CHARS, "$"]
        # After snippets are included (32), and before any fenced code is hidden (31.05).
        md.preprocessors.register(run, "mdx_checks", 31.5)
        # A block at the left edge ends a table or a list; an indented one waits for its list item.
        md.parser.blockprocessors.register(_PlaceBlock(run, ""), "mdx_checks_edge", 76)
        md.parser.blockprocessors.register(_PlaceBlock(run, ".*?"), "mdx_checks", 11)
        # A body may hold a footnote and a footnote a block, so on both sides of footnotes (50).
        md.treeprocessors.register(_OnTree(run.parse_bodies), "mdx_checks_bodies", 60)
        md.treeprocessors.register(_OnTree(run.parse_bodies), "mdx_checks_footnote_bodies", 40)
        # After inline Markdown (20), and then after all the rest.
        md.treeprocessors.register(_OnTree(run.review), "mdx_checks_review", 19)
        # After headings (5) and tabs (4) get their anchors, and before the title is taken (1).
        md.treeprocessors.register(_OnTree(run.word_headings), "mdx_checks_headings", 3.5)
        md.treeprocessors.register(_OnTree(run.end_of_tree), "mdx_checks_end", -100)
        # After raw HTML is put back (30), since that can hold maths too.
        md.postprocessors.register(_OnHtml(run.finish), "mdx_checks", 5)


class _Conversion(Preprocessor):
    """The state of the document that one `Markdown` is converting."""

    def __init__(self, md: Markdown, extension: ChecksExtension) -> None:
        super().__init__(md)
        self.extension = extension
        self.markup: Markup | None = None
        self.renderer = Renderer(Cache(None))
        self.tree_is_done = False

    def run(self, lines: list[str]) -> list[str]:
        self.markup, self.tree_is_done = None, False
        options = self._take_over_from_arithmatex()
        text = _RESERVED.sub("\ufffd", re.sub("\r\n?", "\n", "\n".join(lines)))
        delimiters, shared = Delimiters.of(options), self.extension.renderer
        page = scanned(text, delimiters, shared.cache) if shared else scan(text, delimiters)
        if not (page.maths or page.blocks or page.faults or "///" in text):
            return lines
        settings = self.extension.settings
        settings = settings._replace(macros=settings.macros + self.extension.page_macros)
        if self.extension.current_page:
            defining = (maths.tex for maths in page.maths if defines_macros(maths.tex))
            self.extension.page_macros += tuple(defining)
        host = self.extension.current_page or host_page(self.md)
        language = known_language(
            host.language_of_page or settings.language or host.language_of_site
        )
        self.renderer = shared or Renderer(Cache(host.config_file and host.config_file.parent))
        style = Style(settings, language, Arithmatex.of(options))
        self.markup = Markup(self.renderer.add(page, style, host))
        return self.markup.outside_blocks(self._preprocess_body)

    def _take_over_from_arithmatex(self) -> dict[str, Any]:
        """Gives its options. What the scanner leaves is prose, so it must find no maths there."""
        self.md.inlinePatterns.deregister("arithmatex-inline", strict=False)
        self.md.parser.blockprocessors.deregister("arithmatex-block", strict=False)
        for extension in self.md.registeredExtensions:
            if type(extension).__name__ == "ArithmatexExtension":
                return extension.getConfigs()
        return {}

    def _preprocess_body(self, lines: list[str]) -> list[str]:
        preprocessors = list(self.md.preprocessors)
        for later in preprocessors[preprocessors.index(self) + 1 :]:
            lines = later.run(lines)
        return lines

    def parse_bodies(self, _root: Element) -> None:
        if self.markup:
            self.markup.parse_bodies(self.md)

    def review(self, root: Element) -> None:
        if self.markup:
            self.markup.review(root)
            self.renderer.start(self.markup.job)

    def word_headings(self, root: Element) -> None:
        if self.markup:
            self.markup.word_headings(self.md, root)

    def end_of_tree(self, _root: Element) -> None:
        self.tree_is_done = True

    def finish(self, html: str) -> str:
        """Also called for a heading's text, while the tree is still being worked on."""
        if self.markup is None:
            return html
        html = self.markup.with_slots(html, for_anchor=not self.tree_is_done)
        if self.extension.renderer or not self.tree_is_done:
            return html
        return self._finish_alone(html, self.markup.job)

    def _finish_alone(self, html: str, job: Job) -> str:
        with closing(self.renderer):
            css = self.renderer.finish(job).css
        if findings := in_order(at_their_lines(job.findings, self.extension.settings)):
            terminal.write_findings(findings, sys.stderr)
            raise ChecksError(f"mdx_checks found {counted(len(findings), 'error')}, listed above")
        html, used = self.renderer.fill(html)
        # Anything before the title would be a section of its own to a search index.
        start = html.find("</h1>") + len("</h1>") if html.startswith("<h1") else 0
        return f"{html[:start]}{assets.embedded(css)}\n{html[start:]}" if used else html


class _PlaceBlock(BlockProcessor):
    def __init__(self, conversion: _Conversion, margin: str) -> None:
        super().__init__(conversion.md.parser)
        self._conversion = conversion
        self._token = re.compile(f"^{margin}{BLOCK_TOKEN}$", re.MULTILINE)

    def test(self, parent: Element, block: str) -> bool:
        return OPEN in block and bool(self._conversion.markup and self._token.search(block))

    def run(self, parent: Element, blocks: list[str]) -> None:
        assert self._conversion.markup
        before, index, after = self._token.split(blocks.pop(0), maxsplit=1)
        if before.strip():
            self.parser.parseBlocks(parent, [before.rstrip("\n")])
        self._conversion.markup.place_block(parent, int(index))
        if after.strip():
            blocks.insert(0, after.lstrip("\n"))


class _OnTree(Treeprocessor):
    def __init__(self, step: Callable[[Element], None]) -> None:
        super().__init__()
        self._step = step

    def run(self, root: Element) -> None:
        self._step(root)


class _OnHtml(Postprocessor):
    def __init__(self, step: Callable[[str], str]) -> None:
        super().__init__()
        self._step = step

    def run(self, text: str) -> str:
        return self._step(text)
