"""MkDocs hooks that fit Material's search and language switcher to this site."""

import logging
from functools import partial
from typing import Any

import jieba
from mkdocs.config.defaults import MkDocsConfig

jieba.setLogLevel(logging.WARNING)
# Guessing at unknown words glues one-character terms such as 迹 to their neighbours.
jieba.cut = partial(jieba.dt.cut, HMM=False)


def on_page_content(html: str, **_: object) -> str:
    """Keep the manual's code listings, which are mostly TeX, out of search results."""
    return html.replace("<pre>", '<pre data-search-exclude="1">')


def on_page_context(_context: object, page: Any, config: Any, **_: object) -> None:
    """Make the home pages' switcher relative like the others', so that any sub-path works."""
    # The i18n plugin adds both `alternate` and `alternates` as plain attributes.
    for alternate in config.extra.alternate:
        alternate["link"] = page.file.alternates[alternate["lang"]].url


def on_post_build(config: MkDocsConfig) -> None:
    """Keep the English 404 page, which each later language would overwrite."""
    config.theme.static_templates.discard("404.html")
