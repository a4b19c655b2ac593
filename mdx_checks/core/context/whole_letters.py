"""The letters that stand in a congruence, a remainder or a `gcd`, and so are whole numbers."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from mdx_checks.core.context import names
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.signs import ARITHMETICAL_SIGNS
from mdx_checks.core.latex.spellings import GREEK
from mdx_checks.core.latex.syntax import Syntax

_USUAL_FUNCTIONS = frozenset("fghFGHPQT")
_USUAL_WHOLES = frozenset("dkmnpq")


def arithmetic_in(link: Link) -> list[Syntax]:
    """The parts of a link that make sense only for whole numbers."""
    found: list[Syntax] = []
    is_plain = link.sign.text not in ARITHMETICAL_SIGNS
    if is_plain and not any(x in link.tex for x in ("mod", "mid", "gcd", "lcm")):
        return found
    for node in link.place.walk():
        texts = [part.text for part in node.parts]
        if "\\bmod" in texts or (node.kind == "chain" and ARITHMETICAL_SIGNS.intersection(texts)):
            found.append(node)
        elif node.kind == "product":
            found += [b for a, b in pairwise(node.parts) if a.base.text in ("gcd", "lcm")]
    return [node for node in found if not _is_real(node)]


def _is_real(node: Syntax) -> bool:
    """`θ \\bmod 2π`, `x \\bmod 1`"""
    has_fraction = any(part.text == "\\pi" or "." in part.text for part in node.walk())
    return has_fraction or node.tex.endswith(("\\bmod 1", "\\pmod{1}"))


def totient_letters(link: Link) -> set[str]:
    """The `n` of `φ(n)`."""
    pairs = link.place.side_by_side() if "\\varphi" in link.tex else ()
    arguments = [set(names.letters_in(after)) for head, after in pairs if head.text == "\\varphi"]
    return {letter for letters in arguments if letters <= _USUAL_WHOLES for letter in letters}


def shares_in(count: Syntax) -> set[str]:
    """The `p` of `\\binom{n}{pn}` and the `α` of `(αn)!`: only the product is whole."""
    total = count.parts[0].tex if count.kind == "binom" else None
    found: set[str] = set()
    for product in (x for x in count.parts[-1].walk() if x.kind == "product"):
        factors = [x for x in product.parts if names.letters_in(x)]
        is_of_total = any(x.tex == total for x in factors)
        letters = {y for x in factors if len(factors) > 1 for y in names.letters_in(x)}
        found |= {x for x in letters if x != total and (is_of_total or names.letter_of(x) in GREEK)}
    return found


def whole_names(nodes: Sequence[Syntax]) -> Iterator[str]:
    """Latin letters, bare or with a number below, that are not applied to a bracket."""
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        use = names.use_of(node)
        if use is None:
            yield from whole_names(
                node.parts[:1] + node.sups if node.kind == "script" else node.parts
            )
            continue
        is_called = following and names.is_round(following) and use.base in _USUAL_FUNCTIONS
        is_plain = use.sub is None or use.sub.kind == "number"
        if len(use.base) == 1 and is_plain and not is_called and use.base not in names.CONSTANTS:
            yield use.key()
        yield from whole_names([sup for sup in use.sups if not is_transpose_sign(sup)])
