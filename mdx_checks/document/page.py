"""What the scanner finds. Every position is an offset into the text of the page."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from mdx_checks.model.problem import Layout

Kind = Literal["identity", "erratum", "given"]
KINDS: tuple[Kind, ...] = ("identity", "erratum", "given")


class Extent(NamedTuple):
    start: int
    end: int


class Fault(NamedTuple):
    """A diagnostic placed in the page. `focus` is the part of `extent` that it points at."""

    code: str
    message: str
    extent: Extent
    hints: tuple[str, ...] = ()
    focus: Extent | None = None


class Maths(NamedTuple):
    """One formula. `extent` includes the delimiters; `tex` is `rows` joined by newlines."""

    extent: Extent
    rows: tuple[Extent, ...]
    tex: str
    display: bool


@dataclass(eq=False)
class Block:
    """`extent` runs from fence to fence. `rows` are the body, cut round its margins."""

    kind: Kind
    fence: Extent
    extent: Extent
    title: Extent | None = None
    layout: Layout | None = None
    anchor: str | None = None
    wrong_step: int = 1
    title_maths: list[Maths] = field(default_factory=list)
    given_rows: dict[Extent, list[Maths]] = field(default_factory=dict)
    rows: list[Extent] = field(default_factory=list)
    body: list[Maths] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    @property
    def givens(self) -> list[Maths]:
        """The maths of the `given` options."""
        return [maths for stated in self.given_rows.values() for maths in stated]


class Heading(NamedTuple):
    level: int


@dataclass
class Page:
    """`maths` is all of it, in blocks or not, in reading order. `faults` belong to no block."""

    text: str
    maths: list[Maths] = field(default_factory=list)
    outline: list[Block | Heading] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    @property
    def blocks(self) -> list[Block]:
        return [item for item in self.outline if isinstance(item, Block)]

    @property
    def is_sound(self) -> bool:
        return not (self.faults or any(block.faults for block in self.blocks))
