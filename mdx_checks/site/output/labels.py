"""Keeps equations' anchors apart where one page shows parts of others, as a blog's index does."""

import re
from collections.abc import Iterable
from html import escape, unescape
from urllib.parse import unquote

_ANCHOR = re.compile(r'(?<= id=")mjx-eqn:[^"]*')
_LINK = re.compile(r'(?<= href=")#(mjx-eqn:[^"]*)')


class Guest:
    """`shown` are the pieces that this page has of another, which is at the URL `home`."""

    def __init__(self, number: int, shown: Iterable[str], home: str) -> None:
        self._suffix, self._home = f":{number}", escape(home)
        self._anchors = {unescape(name) for piece in shown for name in _ANCHOR.findall(piece)}

    def moved(self, piece: str) -> str:
        return _LINK.sub(self._link, _ANCHOR.sub(lambda name: name[0] + self._suffix, piece))

    def _link(self, link: re.Match[str]) -> str:
        is_here = unquote(link[1]) in self._anchors
        return link[0] + self._suffix if is_here else self._home + link[0]
