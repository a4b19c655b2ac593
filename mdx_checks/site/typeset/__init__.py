"""Real MathJax at build time: TeX in, HTML and CSS out, so that pages need no script."""

from mdx_checks.site.typeset.elements import own_css
from mdx_checks.site.typeset.publish import assets, head, standalone_css
from mdx_checks.site.typeset.worker import TypesetPage, TypesetterError, submit_page, typeset_page

__all__ = [
    "TypesetPage",
    "TypesetterError",
    "assets",
    "head",
    "own_css",
    "standalone_css",
    "submit_page",
    "typeset_page",
]
