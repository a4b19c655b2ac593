"""A function that is composed of other operators, and so needs no rules of its own."""

from collections.abc import Callable
from typing import NamedTuple

from mdx_checks.graph.node import Node


class Composite(NamedTuple):
    spellings: tuple[str, ...]
    expand: Callable[..., Node]
    example: str
    arity: int = 1

    def __call__(self, *operands: Node) -> Node:
        return self.expand(*operands)
