"""The style sheets, fonts and script that a page with maths or blocks needs."""

import shutil
from functools import cache
from pathlib import Path
from urllib.parse import quote

from mdx_checks.site import typeset

_HERE = Path(__file__).parent
_SCRIPTS = ("copy.js", "output/references.js", "output/second-mathjax.js")
_SCRIPT_AT = "assets/mdx-checks.js"


def _read(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


@cache
def _style() -> str:
    return typeset.own_css(_read("blocks.css"))


def _script() -> str:
    return "".join(map(_read, _SCRIPTS))


def sheet(css: str, root: str) -> str:
    """It is inlined, since a request would delay the first paint."""
    return f"{typeset.head(css, root)}<style>{_style()}</style>"


def banner_sheet() -> str:
    return f"<style>{_read('output/banner.css')}</style>"


def script(root: str) -> str:
    return f'<script defer src="{quote(root.rstrip("/"), safe="/:%")}/{_SCRIPT_AT}"></script>'


def publish(site_dir: Path, fonts: bool) -> None:
    (site_dir / _SCRIPT_AT).parent.mkdir(parents=True, exist_ok=True)
    (site_dir / _SCRIPT_AT).write_text(_script(), encoding="utf-8")
    for name, file in typeset.assets().items() if fonts else ():
        (site_dir / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, site_dir / name)


def embedded(css: str) -> str:
    """For a host that publishes nothing of ours. Held in attributes, they stay out of search."""
    style = _data_url("text/css", typeset.standalone_css(css) + _style())
    code = _data_url("text/javascript", _script())
    return f'<link rel="stylesheet" href="{style}"><script defer src="{code}"></script>'


def _data_url(kind: str, text: str) -> str:
    return f"data:{kind};charset=utf-8,{quote(text, safe='/+=:;,(){}')}"
