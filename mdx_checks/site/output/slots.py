"""A slot is an element that stands for a formula or a mark until the page is written.

Meanwhile the typesetter works in parallel. A plugin that takes its copy of the page earlier, as for
a feed, finds each formula as Arithmatex would have left it.
"""

import re
from html import escape

ATTRIBUTE = "data-mdx-slot"
# Another plugin may have put links or other elements into the text.
SLOT = re.compile(
    rf'<(?P<tag>span|div) (?P<tex>class="arithmatex" )?{ATTRIBUTE}="(?P<job>\d{{1,9}})-'
    r'(?P<piece>\d{1,9})"[^<>]*+>(?:[^<]++|<(?!/?(?P=tag)\b))*+</(?P=tag)>'
)


def address(job: int, piece: int) -> str:
    return f"{job}-{piece}"


def slot(tag: str, at: str, tex: str = "") -> str:
    kind = 'class="arithmatex" ' if tex else ""
    return f'<{tag} {kind}{ATTRIBUTE}="{at}">{escape(tex, quote=False)}</{tag}>'


def without_tex(html: str) -> str:
    """For a search index."""

    def emptied(found: re.Match[str]) -> str:
        tag, tex, job, piece = found.groups()
        return f'<{tag} {ATTRIBUTE}="{job}-{piece}"></{tag}>' if tex else found[0]

    return SLOT.sub(emptied, html)
