"""A piece of probability notation, which the rest of the reader takes as one value."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from mdx_checks.core.context import names
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.probability.laws.record import Law
from mdx_checks.model.diagnostics import Span

Role = Literal[
    "mean",
    "covariance",
    "correlation",
    "density",  # also the probability of events
    "entropy",
    "information",  # its main items are two lists
    "divergence",
    "cross entropy",
    "law",  # a named law; with a main item, its density there
    "drawn",  # in the subscript of a mean: the variables, and as `extra` their law
    "event",  # `name` is the operation, or "" for one relation
    "over",  # a sum or an integral over all the values of the `extra` item
    "either",  # two readings of one place
    "valued",  # 1 if the first main item equals the second
    "size",  # the length of a vector that nothing declares
    "statement",  # one side of a hypothesis or claim about laws
]
MOMENTS: tuple[Role, ...] = ("mean", "covariance", "correlation")
INFORMATION: tuple[Role, ...] = ("entropy", "information")
COMPARING: tuple[Role, ...] = ("divergence", "cross entropy")


@dataclass(frozen=True)
class Sense:
    """`name` tells a density's law from others, and `head` is the letter as it was written."""

    role: Role
    name: str = ""
    head: str = ""
    law: Law | None = None
    # For two readings: what each is, and how to settle it.
    words: tuple[str, ...] = ()
    # How many of its first items pair a subscript's variable with an argument, as in `F_X(x)`.
    paired: int = 0


class Phrase(Syntax):
    """Its parts are four lists: the main items, those after the bar, parameters, and `under`."""

    __slots__ = ("sense",)

    def __init__(
        self,
        sense: Sense,
        written: "Syntax | tuple[str, Span]",
        main: Sequence[Syntax] = (),
        given: Sequence[Syntax] = (),
        extra: Sequence[Syntax] = (),
        under: Sequence[Syntax] = (),
    ) -> None:
        tex, span = (written.tex, written.span) if isinstance(written, Syntax) else written
        lists = [Syntax("list", ",", items, span) for items in (main, given, extra, under)]
        super().__init__("phrase", "phrase", lists, span)
        self.sense, self._tex = sense, tex

    @property
    def role(self) -> Role:
        return self.sense.role

    @property
    def main(self) -> tuple[Syntax, ...]:
        return self.parts[0].parts

    @property
    def given(self) -> tuple[Syntax, ...]:
        return self.parts[1].parts

    @property
    def extra(self) -> tuple[Syntax, ...]:
        return self.parts[2].parts

    @property
    def under(self) -> tuple["Phrase", ...]:
        return tuple(part for part in self.parts[3].parts if isinstance(part, Phrase))

    def with_parts(self, parts: Sequence[Syntax]) -> "Phrase":
        """An edit shows in the TeX, in which each item stands as it prints."""
        tex = self.tex
        for old, new in zip(self.parts, parts, strict=True):
            for before, after in zip(old.parts, new.parts, strict=False):
                if before.tex != after.tex:
                    tex = after.tex.join(tex.rsplit(before.tex, 1))
        return Phrase(self.sense, (tex, self.span), *(part.parts for part in parts))

    def changed(self, **lists: Sequence[Syntax]) -> "Phrase":
        """With other items, but printed as before."""
        own = {"main": self.main, "given": self.given, "extra": self.extra, "under": self.under}
        return Phrase(self.sense, self, **(own | lists))


def as_phrase(node: Syntax, *roles: Role) -> Phrase | None:
    return node if isinstance(node, Phrase) and node.role in roles else None


def phrases_in(node: Syntax, *roles: Role) -> Iterator[Phrase]:
    return (x for x in node.walk() if isinstance(x, Phrase) and (not roles or x.role in roles))


def has_phrase(node: Syntax, *roles: Role) -> bool:
    return next(phrases_in(node, *roles), None) is not None


def rewritten(node: Syntax, rule: Callable[[Syntax], Syntax | None]) -> Syntax:
    """From the top down. What the rule gives is final."""
    if found := rule(node):
        return found
    parts = tuple([rewritten(part, rule) for part in node.parts])
    if parts == node.parts:
        return node
    if isinstance(node, Phrase):
        return Phrase(node.sense, node, *(part.parts for part in parts))
    return node.with_parts(parts)


def name_of(node: Syntax) -> str | None:
    """The whole spelling of a name with its labels and primes, but not of a power of one."""
    use = names.use_of(node)
    if use is None or any(not (names.is_mark(sup) or sup.tex == "'") for sup in use.sups):
        return None
    return node.tex


def named(text: str, like: Syntax) -> Syntax:
    return leaf("name", text, like.span)


def chain(left: Syntax, sign: str, right: Syntax) -> Syntax:
    return Syntax(
        "chain", "", [left, leaf("sign", sign, left.span), right], left.span.to(right.span)
    )


def equation(node: Syntax) -> tuple[Syntax, Syntax] | None:
    """The sides of `X = x`, also as an event."""
    if (event := as_phrase(node, "event")) and not event.sense.name:
        node = event.main[0]
    is_equation = node.kind == "chain" and [x.text for x in node.parts[1::2]] == ["="]
    return (node.parts[0], node.parts[2]) if is_equation else None


def subject_in(item: Syntax) -> Syntax:
    """The `X` of `X = x`, or the item itself."""
    return (equation(item) or (item,))[0]


def value_in(item: Syntax) -> Syntax:
    """The `x` of `X = x`, or the item itself."""
    return (equation(item) or (item,))[-1]


def is_map_of_outcomes(link: Link) -> bool:
    """`X: Ω → ℝⁿ`"""
    return link.sign.text == ":" and link.right.parts[0].text == "\\Omega"
