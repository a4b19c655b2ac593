"""Typesets a page, and reads what a screen reader would be given."""

from xml.etree import ElementTree

from mdx_checks.model.problem import Formula
from mdx_checks.site.typeset import typeset_page


def page(*texs, display=True, **settings):
    return typeset_page([Formula(tex, display) for tex in texs], **settings)


def mathml(html):
    return ElementTree.fromstring(html).find("mjx-assistive-mml/math")


def spoken(html):
    return "".join(mathml(html).itertext()).replace("\xa0", " ")
