"""Maths in a heading keeps the anchor that Arithmatex gave it, and reads as plain text in copies.

Markdown makes a heading's anchor and its entry in the contents from one text. So it is given
Arithmatex's text, and the entries are reworded afterwards.
"""

from collections.abc import Iterator, Mapping
from typing import Any
from xml.etree.ElementTree import Element

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}


def parts_of_headings(root: Element) -> list[Element]:
    """Each heading, and every element in one."""
    return [part for element in root.iter() if element.tag in _HEADINGS for part in element.iter()]


def reword_contents(md: Any, root: Element, wordings: Mapping[str, str]) -> None:
    """Replace each key of `wordings` by its value, wherever Markdown has put the contents."""

    def reworded(text: str) -> str:
        for typed in sorted(wordings, key=len, reverse=True):
            text = text.replace(typed, wordings[typed])
        return text

    if not (wordings and hasattr(md, "toc_tokens")):
        return
    anchors = set()
    for entry in _entries(md.toc_tokens):
        entry["name"] = reworded(entry["name"])
        anchors.add(f"#{entry['id']}")
    md.toc = reworded(md.toc)
    for link in root.iter("a"):  # Where the page has `[TOC]`.
        if link.text and link.get("href") in anchors:
            link.text = reworded(link.text)


def _entries(tokens: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for token in tokens:
        yield token
        yield from _entries(token["children"])
