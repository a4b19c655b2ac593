"""A block's links, and the edits that are made to all of them at once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from mdx_checks.core.context import names
from mdx_checks.core.context.subscripts import bound_letters
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.probability.wording.phrase import Phrase, Role, phrases_in, rewritten


@dataclass
class Passage:
    givens: list[Link]
    body: list[Link]

    @property
    def links(self) -> list[Link]:
        return self.givens + self.body

    @property
    def sides(self) -> list[Syntax]:
        return list(dict.fromkeys(side for link in self.links for side in (link.left, link.right)))

    @property
    def nodes(self) -> Iterator[Syntax]:
        return (node for side in self.sides for node in side.walk())

    @property
    def uses(self) -> Iterator[Syntax]:
        return (use for side in self.sides for use in uses_in(side))

    @property
    def letters(self) -> set[str]:
        return {node.text for node in self.nodes if node.kind == "name"}

    def phrases(self, *roles: Role) -> list[Phrase]:
        return [phrase for side in self.sides for phrase in phrases_in(side, *roles)]

    def rewrite(self, rule: Callable[[Syntax], Syntax | None]) -> None:
        """Each link is still shown as it was written."""
        done = {side: rewritten(side, rule) for side in self.sides}

        def edited(link: Link) -> Link:
            left, right = done[link.left], done[link.right]
            return link if (left, right) == (link.left, link.right) else restated(link, left, right)

        self.givens, self.body = list(map(edited, self.givens)), list(map(edited, self.body))


def restated(link: Link, left: Syntax, right: Syntax, sign: str = "") -> Link:
    new_sign = leaf("sign", sign, link.sign.span) if sign else link.sign
    found = replace(link, left=left, right=right, sign=new_sign)
    return found if found.tex == link.tex else replace(found, caption=link.tex)


def varied_in(node: Syntax) -> Syntax | None:
    """What a derivative or a gradient is taken by."""
    if names.is_derivative(node):
        return node.parts[1]
    return node.sub if node.base.text == "nabla" else None


def implied(left: Syntax, sign: str, right: Syntax, shown: bool = False) -> Link:
    """A hypothesis that the author did not have to write."""
    # Each is a chain of its own, so that no two share a free index.
    number = -1 - abs(hash((left.tex, sign, right.tex)))
    return Link(leaf("sign", sign, left.span), left, right, number, caption=None if shown else "")


def uses_in(node: Syntax) -> Iterator[Syntax]:
    """Each name with its scripts."""
    return (use for use, _, _ in scoped_uses(node))


def scoped_uses(
    node: Syntax, bound: frozenset[str] = frozenset(), dotted: bool = False
) -> Iterator[tuple[Syntax, frozenset[str], bool]]:
    """Each use, the indices bound there, and whether dots stand beside it."""
    if use := names.use_of(node):
        yield node, bound, dotted
        for sup in use.sups:
            if not names.is_mark(sup) and not names.is_transposed(node):
                yield from scoped_uses(sup, bound, dotted)
        return
    dotted |= any(map(names.is_dots, node.parts))
    parts: Sequence[Syntax] = node.parts
    if node.kind == "script":
        parts = [node.parts[0], *(x for x in node.sups if not is_transpose_sign(x))]
    for part in parts:
        if node.kind == "product" and part.base.binder and part.base.binder.over != "variable":
            own = bound_letters(part.sub) if part.sub else (["i", "j", "k"], [])
            bound = bound.union(*own)
        else:
            yield from scoped_uses(part, bound, dotted)


def index_letters(node: Syntax) -> set[str]:
    use = names.use_of(node)
    scripts = (use.sub, use.mark) if use else ()
    return {
        x for script in scripts if script for x in names.letters_in(script) if not names.is_word(x)
    }
