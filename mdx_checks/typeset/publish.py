"""What a site must serve, and a page's head must hold, for typeset maths to show."""

import re
from pathlib import Path
from urllib.parse import quote

_MATHJAX = Path(__file__).with_name("mathjax")
_FONTS = _MATHJAX / "@mathjax/mathjax-newcm-font/chtml/woff2"
_PUBLISHED_AT = "assets/mathjax"


def assets() -> dict[str, Path]:
    """The files to publish, by their path in the site."""
    files = [*sorted(_FONTS.iterdir()), _MATHJAX / "mathjax/LICENSE"]
    return {f"{_PUBLISHED_AT}/{file.name}": file for file in files}


def head(css: str, root: str) -> str:
    """HTML for the head of a page, given its `TypesetPage.css` and its URL for the site's root."""
    if not css:
        return ""
    folder = f"{quote(root.rstrip('/'), safe='/:%')}/{_PUBLISHED_AT}"
    # The sheet names only fonts that the page uses. Fetched early, they do not shift the layout.
    preloads = "".join(
        f'<link rel="preload" href="{folder}/{name}" as="font" type="font/woff2" crossorigin>'
        for name in re.findall(r'url\("FONTS/([^"]+)"', css)
    )
    sheet = css.replace('url("FONTS/', f'url("{folder}/')
    return f"{preloads}<style>{sheet}</style>"
