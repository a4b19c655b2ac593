"""One step or hypothesis, as syntax."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.model.diagnostics import Span


@dataclass(frozen=True, eq=False)
class Link:
    """One relation sign and its sides. Links of one chain share the sides between them.

    `connective` stands before the chain's first link. `hedged` says that words of unknown
    force stand there, so that the link may be a condition rather than a claim.
    """

    sign: Syntax
    left: Syntax
    right: Syntax
    chain: int
    connective: str = ""
    hedged: bool = False
    ranges: tuple[Syntax, ...] = ()
    # What is assumed beside it, as after `\text{if}`.
    conditions: tuple["Link", ...] = ()
    # The relations that "or" joins to it. Each of those is `joined_by` "or".
    others: tuple["Link", ...] = ()
    # What joins its chain to the relation before: a word's meaning, or `,` or `\quad`.
    joined_by: str = ""
    opens_row: bool = False
    # Whether `\forall` speaks of its indices.
    quantified: bool = False
    # Words beside it, such as "for even n", that may confine it to some values.
    proviso: str = ""
    # How to show a link that a topic has rewritten. One that nobody wrote shows as "".
    caption: str | None = None
    # Whether a topic has taken this step for a premise, and put it among the hypotheses.
    assumed: bool = False

    @property
    def alternatives(self) -> list["Link"]:
        """One for each sign of `±` and each side of "or". None, if it states just one thing."""
        signed = "\\pm " in self._written or "\\mp " in self._written
        if not (signed or self.others):
            return []
        alone = replace(self, others=())
        own = (
            [alone.with_sides(partial(_with_sign, x)) for x in ("\\pm", "\\mp")]
            if signed
            else [alone]
        )
        return own + [x for other in self.others for x in other.alternatives or [other]]

    def with_sides(self, change: Callable[[Syntax], Syntax]) -> "Link":
        if self.conditions or self.others:
            conditions, others = (
                tuple(x.with_sides(change) for x in links)
                for links in (self.conditions, self.others)
            )
            self = replace(self, conditions=conditions, others=others)
        left, right = change(self.left), change(self.right)
        return (
            self
            if left is self.left and right is self.right
            else replace(self, left=left, right=right)
        )

    @property
    def tex(self) -> str:
        return self._written if self.caption is None else self.caption

    @cached_property
    def _written(self) -> str:
        ranges = "".join(", \\quad " + span.tex for span in self.ranges)
        return f"{self.left.tex} {self.sign.text} {self.right.tex}{ranges}"

    def walk(self) -> Iterator[Syntax]:
        """Every node of both sides."""
        yield from self.left.walk()
        yield from self.right.walk()

    @property
    def letters(self) -> set[str]:
        return {node.text for node in self.walk() if node.kind == "name"}

    @property
    def place(self) -> Syntax:
        """The sign with its sides, as one piece of syntax."""
        return joined("chain", [self.left, self.sign, self.right])

    def chain_among(self, links: Iterable["Link"]) -> list["Link"]:
        return [link for link in links if link.chain == self.chain] or [self]

    @property
    def extent(self) -> Span:
        return self.sign.span.to(self.left.span).to(self.right.span)


def sides_of(chain: Sequence[Link]) -> list[Syntax]:
    return [chain[0].left, *(link.right for link in chain)]


def _with_sign(plus: str, side: Syntax) -> Syntax:
    """Upper signs go together, and so do lower ones."""

    def settled(node: Syntax) -> Syntax:
        if not node.is_either_sign:
            return node
        return node.parts[0] if node.text == plus else Syntax("minus", "", node.parts, node.span)

    return side.rewritten(settled)
