"""A function that is composed of other operators, and so needs no rules of its own."""

from collections.abc import Callable
from dataclasses import dataclass

from mdx_checks.core.graph.node import Node


@dataclass(frozen=True, eq=False)
class Composite:
    spellings: tuple[str, ...]
    expand: Callable[..., Node]
    example: str
    arity: int = 1

    def __call__(self, *operands: Node) -> Node:
        return self.expand(*operands)
