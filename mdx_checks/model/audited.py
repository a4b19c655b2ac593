"""What an audit says of each step, as plain data. Every position is an offset into the page."""

from dataclasses import dataclass
from typing import Literal, get_args

from mdx_checks.model.problem import Counterexample

Status = Literal["confirmed", "suspect", "open", "unread"]
STATUSES: tuple[Status, ...] = get_args(Status)


@dataclass(frozen=True)
class Ground:
    """A fact that a step was judged with, and where the page states it."""

    tex: str
    offset: int


@dataclass(frozen=True)
class Assessment:
    """`reason` is short and the same for like cases, so that they can be counted.

    `presumed` are shapes that the page shows by use. Of two suspects, the one with more
    `strength` is less likely to be a coincidence.
    """

    status: Status
    reason: str
    message: str
    grounds: tuple[Ground, ...] = ()
    presumed: tuple[str, ...] = ()
    edit: str = ""
    counterexample: Counterexample | None = None
    strength: int = 0


@dataclass(frozen=True)
class AuditedStep:
    """`passage` runs over the step's formula and those that continue it, with their delimiters."""

    sign: tuple[int, int]
    extent: tuple[int, int]
    passage: tuple[int, int]
    display: bool
    assessment: Assessment


# The reason of an open step that a block would assume too.
DEFINITION = "definition"
