"""Keeps what the scanner found, so that a rebuild scans only the pages that have changed."""

from typing import Any

from mdx_checks.document.delimiters import Delimiters
from mdx_checks.document.page import Block, Extent, Heading, Maths, Page
from mdx_checks.document.scanner import scan
from mdx_checks.running.cache import Cache


def scanned(text: str, delimiters: Delimiters, cache: Cache) -> Page:
    name = f"scan {delimiters} {text}"
    if stored := cache.get(name):
        return _restored(text, *stored)
    page = scan(text, delimiters)
    if page.maths and page.is_sound:
        numbers = {maths: number for number, maths in enumerate(page.maths)}
        outline = [x.level if isinstance(x, Heading) else _flat(x, numbers) for x in page.outline]
        cache.put(name, (page.maths, outline))
    return page


def _flat(block: Block, numbers: dict[Maths, int]) -> object:
    """Its formulas are given by their numbers in the page."""
    title, body, *givens = (
        [numbers[maths] for maths in some]
        for some in (block.title_maths, block.body, *block.given_rows.values())
    )
    header = (block.kind, block.layout, block.anchor, block.wrong_step)
    places = (block.fence, block.extent, block.title, block.rows)
    return header, places, title, body, list(zip(block.given_rows, givens, strict=True))


def _restored(text: str, formulas: list[Any], outline: list[Any]) -> Page:
    maths = [
        Maths(Extent(*extent), tuple([Extent(*row) for row in rows]), tex, display)
        for extent, rows, tex, display in formulas
    ]
    items = [Heading(x) if isinstance(x, int) else _block(x, maths) for x in outline]
    return Page(text, maths, items)


def _block(flat: Any, maths: list[Maths]) -> Block:
    (kind, layout, anchor, wrong_step), (fence, extent, title, rows), in_title, body, givens = flat
    return Block(
        kind,
        Extent(*fence),
        Extent(*extent),
        title and Extent(*title),
        layout,
        anchor,
        wrong_step,
        title_maths=[maths[number] for number in in_title],
        given_rows={Extent(*row): [maths[number] for number in some] for row, some in givens},
        rows=[Extent(*row) for row in rows],
        body=[maths[number] for number in body],
    )
