"""The HTML round a formula: typeset, or left in Arithmatex's markup for the site's own script."""

import re
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from mdx_checks.core.latex.spellings import TYPESETTER_PRELUDE
from mdx_checks.model.problem import Formula
from mdx_checks.site.typeset.prelude import function_definitions
from mdx_checks.site.wording import Wording

_DEFINED = re.compile(r"\\(?:newcommand|def|DeclareMathOperator\*?)\s*\{?(\\[A-Za-z]+)")
_COMMAND = re.compile(r"\\[A-Za-z]+")


class Arithmatex(NamedTuple):
    """The options of the site's `pymdownx.arithmatex` that its script relies on."""

    generic: bool = True
    tex_inline_wrap: Sequence[str] = (r"\(", r"\)")
    tex_block_wrap: Sequence[str] = (r"\[", r"\]")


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


def arithmatex_markup(formula: Formula, options: Arithmatex) -> str:
    if options.generic:
        opener, closer = options.tex_block_wrap if formula.display else options.tex_inline_wrap
        content = escape(f"{opener}{formula.tex}{closer}", quote=False)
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


def hidden_macros(macros: Sequence[str], formulas: Sequence[Formula], options: Arithmatex) -> str:
    """Definitions for the site's own MathJax, so that it reads the macros that the checker read."""
    used = set(_COMMAND.findall(" ".join([*macros, *(formula.tex for formula in formulas)])))
    macros = [*(tex for name, tex in function_definitions().items() if name in used), *macros]
    if used.intersection(_DEFINED.findall(TYPESETTER_PRELUDE)):
        macros = [TYPESETTER_PRELUDE, *macros]
    if not macros:
        return ""
    definitions = arithmatex_markup(Formula("\n".join(macros), display=False), options)
    return f"<span hidden>{definitions}</span>"
