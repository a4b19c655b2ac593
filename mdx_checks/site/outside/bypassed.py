"""Checks a page that another plugin renders without Python-Markdown, as mkdocs-jupyter does."""

import re
from collections.abc import Iterator
from contextlib import suppress

from mdx_checks.document import fences
from mdx_checks.document.origins import UnreadableError
from mdx_checks.document.page import Extent, Fault, Page
from mdx_checks.document.scanner import scan
from mdx_checks.document.source import Source, is_notebook
from mdx_checks.model.settings import Settings
from mdx_checks.site.draft import Style
from mdx_checks.site.formulas import Arithmatex
from mdx_checks.site.hosts import HostPage
from mdx_checks.site.rendering import Renderer

_PARAGRAPH = re.compile(r"<p>((?:[^<]++|<(?!/?p>))*+)")
_CODE = re.compile(r"<code\b[^<>]*+>[^<]*+")


def check_if_bypassed(
    renderer: Renderer, settings: Settings, host: HostPage, markdown: str, html: str
) -> None:
    """Call it once the host has turned a page's `markdown` into `html`."""
    if renderer.jobs_of(host.path) or not ("///" in markdown or "///" in html):
        return
    page = _scanned(host, markdown)
    shown = list(_fences_in(html))
    if len(shown) > len(page.blocks):
        message = "another plugin renders this page, and it shows a block that was not checked"
        hint = "put the block in a Markdown page, or in a Markdown cell of an `.ipynb` file"
        start = max(page.text.find(shown[-1]), 0)
        extent = Extent(start, min(start + len(shown[-1]), len(page.text)))
        page.faults.append(Fault("unchecked-markup", message, extent, (hint,)))
    if page.blocks or page.faults:
        # Whatever renders the page typesets it too.
        style = Style(settings._replace(typeset=False), "en", Arithmatex())
        renderer.start(renderer.add(page, style, host))


def _scanned(host: HostPage, markdown: str) -> Page:
    if host.path and is_notebook(host.path):
        with suppress(UnreadableError):  # The plugin has reported it, or there is no file.
            return Source.read(host.path).scan()
    return scan(markdown) if host.path and host.path.suffix == ".md" else Page(markdown)


def _fences_in(html: str) -> Iterator[str]:
    """The opening fences that a reader would see as prose."""
    for paragraph in _PARAGRAPH.findall(html):
        for line in _CODE.sub("", paragraph).split("\n") if "///" in paragraph else ():
            if (fence := fences.FENCE.fullmatch(line.strip())) and fences.open_block(fence):
                yield fence[0]
