"""Gives typeset maths element names of its own.

A site may still load MathJax in the browser. Its style sheet has other rules for the same names,
and would draw each letter twice.
"""

import re

_THEIRS, _OURS = "mjx-", "tex-"
# Sites style the first two, and MathJax knows to pass over the third.
_SHARED = ("container", "math", "assistive-mml")
_SELECTOR = re.compile(rf"{_THEIRS}(?<![./\w-]{_THEIRS})(?!(?:{'|'.join(_SHARED)})\b)")
_ANY_CONTAINER = re.compile(r"mjx-container(?!\[jax=)")
_THEIR_MARK, _OUR_MARK = 'jax="CHTML"', 'jax="built"'


def own_html(html: str) -> str:
    for bracket in ("<", "</"):
        html = html.replace(bracket + _THEIRS, bracket + _OURS)
        for name in _SHARED:
            html = html.replace(bracket + _OURS + name, bracket + _THEIRS + name)
    return html.replace(_THEIR_MARK, _OUR_MARK, 1)


def own_css(css: str) -> str:
    """A sheet that is written with MathJax's names, for the HTML that `own_html` gives."""
    css = _ANY_CONTAINER.sub(f"mjx-container:where([{_THEIR_MARK}])", _SELECTOR.sub(_OURS, css))
    return css.replace(_THEIR_MARK, _OUR_MARK)
