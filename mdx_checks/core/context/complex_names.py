"""Whether a bar is a conjugate, and which undeclared names are complex numbers."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from mdx_checks.core.context.names import letters_in
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax, leaf

UNITS = frozenset(("i", "j", "\\mathrm{i}", "\\mathrm{j}"))
_USUALLY_COMPLEX = frozenset("zw")
_BAR = "\\bar{"


class ComplexNames(NamedTuple):
    bar_conjugates: bool = False
    surely: frozenset[str] = frozenset()
    perhaps: frozenset[str] = frozenset()


def complex_names(
    links: Sequence[Link], units: Collection[str], has_complex_set: bool
) -> ComplexNames:
    """`units` are the letters that may be the imaginary unit in this block."""
    marked = [x for x in links if any(sign in x.tex for sign in (_BAR, "{Re}", "{Im}"))]
    if not marked:
        return ComplexNames(has_complex_set)
    nodes = [node for link in links for node in link.walk()]
    sides = [side for link in links for side in (link.left, link.right)]
    parts = [b.base for side in sides for a, b in side.side_by_side() if a.text in ("Re", "Im")]
    barred = [x.parts[0] for x in nodes if x.kind == "accent" and x.text == "\\bar"]
    barred += [
        leaf("name", x.text[len(_BAR) : -1], x.span) for x in nodes if x.text.startswith(_BAR)
    ]
    moduli = {
        x.tex
        for bars in nodes
        if bars.is_bracket("|") and _BAR not in bars.tex
        for x in _unlabelled(bars)
    }
    measured = any(moduli.intersection(letters_in(x)) for x in barred)
    conjugates = bool(has_complex_set or parts or units or measured)
    surely, perhaps = set(), set()
    for operand in (x.unbracketed for x in (*parts, *barred * conjugates)):
        letters = set(letters_in(operand))
        if operand.base.kind == "name":
            surely.add(operand.base.text)
        else:
            # In `a + bi` and `e^{iθ}`, the letters are the real parts that make a complex number.
            perhaps |= letters if letters.isdisjoint(units) else letters & _USUALLY_COMPLEX
    return ComplexNames(conjugates, frozenset(surely), frozenset(perhaps))


def _unlabelled(node: Syntax) -> Iterator[Syntax]:
    """`|z|` speaks of the `z` of `\\bar z`, but `|x_i|` not of a mean `\\bar x`."""
    if node.kind == "name":
        yield node
    elif not node.sub:
        for part in node.parts:
            yield from _unlabelled(part)
