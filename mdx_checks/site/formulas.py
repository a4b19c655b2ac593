"""The HTML round a formula: typeset, or left in Arithmatex's markup for the site's own script."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

from mdx_checks.model.problem import Formula
from mdx_checks.site.wording import Wording


class Arithmatex(NamedTuple):
    """The options of the site's `pymdownx.arithmatex` that its script relies on."""

    generic: bool = True
    tex_inline_wrap: Sequence[str] = (r"\(", r"\)")
    tex_block_wrap: Sequence[str] = (r"\[", r"\]")
    preview: bool = True

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Arithmatex":
        return cls(**{name: options[name] for name in cls._fields if name in options})


def typeset_markup(formula: Formula, html: str, words: Wording) -> str:
    """Not of class `arithmatex`, so that a script which the site still loads leaves it alone."""
    if not html:
        return ""
    attributes = f'data-tex="{escape(formula.tex.strip())}" data-search-exclude="1"'
    if not formula.display:
        return f'<span class="mdx-math" {attributes}>{html}</span>'
    labels = f'data-copy="{words.copy}" data-copied="{words.copied}"'
    labels += f' data-not-copied="{words.not_copied}"'
    return f'<span class="mdx-math mdx-display" {attributes} {labels}>{html}</span>'


def wrapped(tex: str, display: bool, options: Arithmatex) -> str:
    opener, closer = options.tex_block_wrap if display else options.tex_inline_wrap
    return f"{opener}{tex}{closer}"


def anchor_text(tex: str, options: Arithmatex) -> str:
    """The text of Arithmatex's markup for inline maths. A preview repeats the TeX."""
    return wrapped(tex, False, options) if options.generic else tex * (1 + options.preview)


def arithmatex_markup(formula: Formula, options: Arithmatex) -> str:
    if options.generic:
        content = escape(wrapped(formula.tex, formula.display, options), quote=False)
    else:
        mode = "; mode=display" if formula.display else ""
        # A script's text is not unescaped, and must not be able to close it.
        tex = re.sub("<(?=[/!])", "< ", formula.tex)
        content = f'<script type="math/tex{mode}">{tex}</script>'
    return f'<span class="arithmatex" data-search-exclude="1">{content}</span>'


def as_block(markup: str) -> str:
    """The markup of a display that has a paragraph to itself, where it may be a `div`."""
    if not markup.startswith("<span"):
        return markup
    return f"<div{markup.removeprefix('<span').removesuffix('span>')}div>"


def hidden_macros(macros: Sequence[str], options: Arithmatex) -> str:
    """Definitions for the site's own MathJax, so that it reads the macros that the checker read."""
    if not macros:
        return ""
    definitions = arithmatex_markup(Formula("\n".join(macros), display=False), options)
    return f"<span hidden>{definitions}</span>"
