"""The style sheets, fonts and script that a page with maths or blocks needs."""

import shutil
from functools import cache
from pathlib import Path
from urllib.parse import quote

from mdx_checks.site import typeset

_STYLE = Path(__file__).with_name("blocks.css")
_SCRIPT = Path(__file__).with_name("copy.js")
_SCRIPT_AT = "assets/mdx-checks.js"


@cache
def _style() -> str:
    return typeset.own_css(_STYLE.read_text(encoding="utf-8"))


def head(css: str, root: str) -> str:
    """For the head of a page; the sheet is inlined, since a request would delay the first paint."""
    script = f'<script defer src="{quote(root.rstrip("/"), safe="/:%")}/{_SCRIPT_AT}"></script>'
    return f"{typeset.head(css, root)}<style>{_style()}</style>{script}"


def publish(site_dir: Path, fonts: bool) -> None:
    files = {_SCRIPT_AT: _SCRIPT} | (typeset.assets() if fonts else {})
    for name, file in files.items():
        (site_dir / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, site_dir / name)


def embedded(css: str) -> str:
    """For a host that publishes nothing of ours. Held in attributes, they stay out of search."""
    sheet = _data_url("text/css", typeset.standalone_css(css) + _style())
    script = _data_url("text/javascript", _SCRIPT.read_text(encoding="utf-8"))
    return f'<link rel="stylesheet" href="{sheet}"><script defer src="{script}"></script>'


def _data_url(kind: str, text: str) -> str:
    return f"data:{kind};charset=utf-8,{quote(text, safe='/+=:;,(){}')}"
