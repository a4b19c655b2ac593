"""MkDocs hooks that list what a reader can search for, in one file for each language.

Each section, titled block and error code is an entry. The scripts in `assets/search/` search them.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority
from mkdocs.structure.files import Files
from mkdocs.utils import write_file

from mdx_checks.site.plain import plain

FOLDER = "assets/search"
LUNR = resources.files("mkdocs.contrib.search") / "templates/search/lunr.js"

_ARTICLE = re.compile(r"<article\b.*</article>", re.DOTALL)
_TYPESET = re.compile(r"<mjx-container\b.*?</mjx-container>", re.DOTALL)
_CODE_TABLE = re.compile(r"<th>Code</th>.*?</table>", re.DOTALL)
_CODE_ROW = re.compile(r"<tr>(?=\s*<td><code>([\w-]+)</code>)")
_OTHER_NAMES = re.compile(r"\s?[(（](?:or |the |也叫|也称|也译作)?([^)）]+)")
_HEADING = re.compile(r"h[1-4]")
# Listings are mostly TeX, and an excerpt would show a wrong formula without its verdict.
_UNREAD = ".headerlink, pre, .mdx-label, .mdx-mark, .mdx-erratum .mdx-display"

_pages: list[Any] = []


@dataclass
class Entry:
    """`trail` is what the entry stands under, and `names` are the terms that it defines.

    `aliases` are further names that lead to it. Like `names`, they are parted by commas.
    """

    url: str
    language: str
    trail: str
    title: str
    names: str
    text: str
    aliases: str = field(init=False)

    def __post_init__(self) -> None:
        self.aliases = self.url.partition("#")[2]


def on_page_content(html: str, **_: object) -> str:
    """Give each row of a table of error codes an anchor."""
    return _CODE_TABLE.sub(lambda table: _CODE_ROW.sub(r'<tr id="error-\1">', table[0]), html)


# After mkdocs-static-i18n (-100) has chosen the language's files.
@event_priority(-200)
def on_files(files: Files, **_: object) -> None:
    _pages[:] = files.documentation_pages()


def on_post_build(config: MkDocsConfig) -> None:
    """Reads the pages as they were written, so that `--dirty` loses none of them."""
    language, folder = config.theme["language"], Path(config.site_dir, FOLDER)
    entries = [
        entry
        for file in _pages
        if (path := Path(file.abs_dest_path)).exists()  # A page that fails is not written.
        for entry in _entries(path.read_text(encoding="utf-8"), file.url, file.locale)
    ]
    if language != "en":
        _add_english_names(entries, language, folder / "en.json")
    listed = json.dumps(list(map(asdict, entries)), ensure_ascii=False, separators=(",", ":"))
    write_file(listed.encode(), str(folder / f"{language}.json"))
    write_file(LUNR.read_bytes(), str(folder / "lunr.js"))


def _add_english_names(entries: list[Entry], language: str, originals: Path) -> None:
    """Readers of a translation often know a term in English. The anchors are the same."""
    names = {
        f"{language}/{entry['url']}": f"{entry['title']}, {entry['names']}"
        for entry in json.loads(originals.read_bytes())
    }
    for entry in entries:
        if entry.language == language:
            entry.aliases += f", {names.get(entry.url, '')}"


def _entries(html: str, url: str, language: str) -> Iterator[Entry]:
    url, page_title = url.removeprefix("./"), ""
    for heading, body in _sections(_article(html)):
        title = _text(heading)
        place = f"{url}#{heading['id']}" if page_title else url
        trail = f"{page_title} › {title}" if page_title else title
        parts = [
            Entry(f"{url}#{part['id']}" if part.has_attr("id") else place, language, trail, *read)
            for part, *read in _take_titled_parts(body)
        ]
        yield Entry(place, language, page_title, title, _names(body), _text(body))
        yield from parts
        page_title = page_title or title


def _article(html: str) -> BeautifulSoup:
    """What is to be read of a page, with each formula as plain text."""
    article = BeautifulSoup(_TYPESET.sub("", "".join(_ARTICLE.findall(html))), "html.parser")
    for unread in article.select(_UNREAD):
        unread.extract()
    for formula in article.select(".mdx-math"):
        text = plain(str(formula["data-tex"]))
        formula.string = f" {text} " if formula.name == "div" else text
    return article


def _sections(article: BeautifulSoup) -> Iterator[tuple[Tag, Tag]]:
    for heading in article.find_all(_HEADING):
        body = article.new_tag("div")
        while (sibling := heading.next_sibling) and not (
            isinstance(sibling, Tag) and _HEADING.fullmatch(sibling.name)
        ):
            body.append(sibling.extract())
        yield heading, body


def _take_titled_parts(body: Tag) -> Iterator[tuple[Tag, str, str, str]]:
    """Moves them out of their section, and gives each with its title, names and text."""
    for row in body.select("tr[id^=error-]"):
        yield row, f"error[{str(row['id']).removeprefix('error-')}]", "", _text(row.extract())
    for heading in body.select(".mdx-block > .mdx-title"):
        if (block := heading.parent) and (title := _text(heading)):
            heading.extract()
            yield block, title, _names(block), _text(block.extract())


def _names(element: Tag) -> str:
    """A term is in bold where it is defined, and its other names follow in brackets."""
    names: list[str] = []
    for bold in element.select("strong"):
        # Bold that ends in a full stop is a sentence or a label, such as "Proof."
        if not (term := _text(bold)).endswith((".", "。")):
            others = _OTHER_NAMES.match(str(bold.next_sibling))
            names += [term, others[1]] if others else [term]
    return ", ".join(names)


def _text(element: Tag) -> str:
    return " ".join(element.get_text().split())
