"""What a site must serve, and a page's head must hold, for typeset maths to show."""

import re
from base64 import b64encode
from functools import cache
from pathlib import Path
from urllib.parse import quote

_MATHJAX = Path(__file__).with_name("mathjax")
_LICENCES = (_MATHJAX / "mathjax/LICENSE", Path(__file__).with_name("FONT-LICENSE.txt"))
_PUBLISHED_AT = "assets/mathjax"
# These two are tiny, and would shift the layout if they came late.
_FONTS_OF_LAYOUT = ("mjx-ncm-zero.woff2", "mjx-ncm-brk.woff2")
_FONT_URL = re.compile(r'FONTS/([^"]+)')


@cache
def _fonts() -> dict[str, Path]:
    return {file.name: file for file in sorted(_MATHJAX.glob("@mathjax/*/chtml/woff2/*"))}


def assets() -> dict[str, Path]:
    """The files to publish, by their path in the site."""
    files = [*_fonts().values(), *_LICENCES]
    return {f"{_PUBLISHED_AT}/{file.name}": file for file in files}


def head(css: str, root: str) -> str:
    """HTML for the head of a page, given its `TypesetPage.css` and its URL for the site's root."""
    if not css:
        return ""
    folder = f"{quote(root.rstrip('/'), safe='/:%')}/{_PUBLISHED_AT}"
    # The sheet names only fonts that the page uses. Those that only draw give way to the theme's
    # own sheet, without which nothing is shown, and arrive while the page is parsed.
    preloads = "".join(
        f'<link rel="preload" href="{folder}/{name}" as="font" type="font/woff2" crossorigin'
        + (">" if name in _FONTS_OF_LAYOUT else ' fetchpriority="low">')
        for name in _FONT_URL.findall(css)
    )
    sheet = _FONT_URL.sub(lambda font: f"{folder}/{font[1]}", css)
    return f"{preloads}<style>{sheet}</style>"


def standalone_css(css: str) -> str:
    """A `TypesetPage.css` with its fonts inside it, for a host that cannot publish `assets`."""

    def inlined(font: re.Match[str]) -> str:
        return f"data:font/woff2;base64,{b64encode(_fonts()[font[1]].read_bytes()).decode()}"

    return _FONT_URL.sub(inlined, css)
