"""A page's formulas as an audit needs them: with their macros, labels and citations."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from mdx_checks.audit import tex_files
from mdx_checks.audit.dialects import respelt
from mdx_checks.core.latex.macros import defines_macros
from mdx_checks.document.page import Block, Maths, Page
from mdx_checks.document.source import Source
from mdx_checks.model.problem import Formula

_IGNORE = re.compile(r"(?:<!--|%)\s*mdx-checks:\s*ignore\b")
_SECTION = re.compile(r"^#{1,6}[ \t]|\\(?:chapter|(?:sub)*section)\b", re.MULTILINE)
_LABEL = re.compile(r"\\(?:label|tag\*?)\s*\{([^{}]+)\}")
# MyST's `$$ (name)`, Quarto's `$$ {#eq-name}`, and Sphinx's roles and options.
_LABEL_AFTER = re.compile(r"[ \t]*(?:\(([\w:.-]+)\)|\{#([\w:.-]+)[^}\n]*\})|\s*:eqlabel:`([^`]+)`")
_LABEL_OPTION = re.compile(r"^[ \t>]*:?(?:label|name):[ \t]*(\S+)", re.MULTILINE)
_CITATION = re.compile(
    r"\\(?:eq|[cC]|auto)?ref\s*\{([^{}]+)\}|(?:\{eq\}|:eqref:|:eq:)`([^`]+)`|@(eq-[\w-]+)"
    r"|[(（](\d+(?:\.\d+)*)[)）]"
)
# How far back the words that lead up to a formula are read.
_LEAD_IN = 400


class PageFormula(NamedTuple):
    """One formula. `lead_in` is the text of its paragraph, or of the one above, up to it."""

    maths: Maths
    formula: Formula
    labels: tuple[str, ...]
    lead_in: str
    section: int
    block: Block | None
    is_ignored: bool

    def offset(self, index: int) -> int:
        """Where that character of the formula stands in the page."""
        for start, end in self.maths.rows:
            if index <= end - start:
                return start + index
            index -= end - start + 1
        return self.maths.extent.end


class Manuscript(NamedTuple):
    text: str
    formulas: list[PageFormula]


def citations_in(text: str) -> list[str]:
    cited = ("".join(groups) for groups in _CITATION.findall(text))
    return [label.strip() for labels in cited for label in labels.split(",")]


def manuscript_of(source: Source, macros: tuple[str, ...]) -> Manuscript:
    typed = source.text
    if source.origins[0].path.suffix.lower() in (tex_files.SUFFIX, ".sty"):
        page, definitions = tex_files.scan_tex(typed)
        macros = (tex_files.PRELUDE, *macros)
    else:
        page = Source(respelt(typed).split("\n"), source.origins).scan()
        # Pandoc, and so Quarto, also reads a definition that stands on a line of its own.
        definitions = [
            (start, tex)
            for (start, _), tex in tex_files.definitions_in(typed)
            if typed[start - 1 : start] in ("", "\n")
        ]
    return Manuscript(page.text, list(_written(typed, page, macros, definitions[::-1])))


def _written(
    typed: str, page: Page, macros: tuple[str, ...], definitions: list[tuple[int, str]]
) -> Iterator[PageFormula]:
    sections = [found.start() for found in _SECTION.finditer(page.text)]
    blocks = {maths.extent: x for x in page.blocks for maths in (*x.givens, *x.body)}
    silencers = [found.end() for found in _IGNORE.finditer(typed)][::-1]
    display_end = 0
    for maths in page.maths:
        start, end = maths.extent
        while definitions and definitions[-1][0] < start:
            macros += (definitions.pop()[1],)
        # The comment is for the next display, or for a formula that comes straight after it.
        is_ignored = bool(silencers) and silencers[-1] < start
        if is_ignored and not maths.display:
            is_ignored = not typed[silencers[-1] : start].strip("-> \t\n")
        while is_ignored and silencers and silencers[-1] < start:
            silencers.pop()
        lead_in = typed[max(display_end, start - _LEAD_IN) : start].rstrip().rpartition("\n\n")[2]
        yield PageFormula(
            maths,
            Formula(maths.tex, maths.display, macros),
            _labels(typed, maths) if maths.display else (),
            lead_in,
            bisect_right(sections, start),
            blocks.get(maths.extent),
            is_ignored,
        )
        display_end = end if maths.display else display_end
        if defines_macros(maths.tex):
            macros += (maths.tex,)


def _labels(typed: str, maths: Maths) -> tuple[str, ...]:
    start, end = maths.extent
    after = _LABEL_AFTER.match(typed, end)
    labels = [*_LABEL.findall(maths.tex), *_LABEL_OPTION.findall(typed[start:end])]
    return (*labels, *filter(None, after.groups() if after else ()))
