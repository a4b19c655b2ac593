"""The record of an operator that binds an index or a variable. `notation/` holds the table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, eq=False)
class Binder:
    """`resolve(resolver, sign, body, scope)` gives a `Bound` node, and `build(builder, bound,
    env)` its graph. The first spelling is its name, and `example` a true formula that uses it.
    """

    spellings: tuple[str, ...]
    # One that runs over `either` is an ordinary function where it has no subscript.
    over: Literal["index", "variable", "either"]
    resolve: Callable[..., Any]
    build: Callable[..., Any]
    example: str
    # Whether its body ends before a later binder that has no use for its letter.
    yields: bool = True
    # Which later terms of a sum its body takes in, if one of them uses its letter.
    later_terms: Literal["none", "up to the last use", "all"] = "none"

    @property
    def name(self) -> str:
        return self.spellings[0]
