"""A function that is composed of other operators, and so needs no rules of its own."""

from collections.abc import Callable
from dataclasses import dataclass

from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.model.problem import Requirement


@dataclass(frozen=True, eq=False)
class Composite:
    """Its fields mean what those of `Operator` do. The rest follows from its parts."""

    spellings: tuple[str, ...]
    expand: Callable[..., Node]
    example: str
    arity: int = 1
    domain: Requirement | None = None
    entrywise: bool = False
    inverse: Operator | None = None

    def __call__(self, *operands: Node) -> Node:
        return self.expand(*operands)
