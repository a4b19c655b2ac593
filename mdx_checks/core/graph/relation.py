"""A relation between two nodes: a hypothesis or a claim."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from mdx_checks.core.graph.dims import Dim
from mdx_checks.core.graph.node import Mismatch, Node, Operator, reachable
from mdx_checks.core.latex.signs import Comparison
from mdx_checks.core.latex.syntax import Syntax

STRICT = ("≠", "<", "≺")


# Computes nothing. It tells a program that the indices of two sides meet when they are compared.
_MEETING = Operator(
    "meeting",
    lambda fit, a, b: a,
    lambda run, node, a, b: a,
    (None, None),
    "",
    smoothness="rational",
)


@dataclass(frozen=True, eq=False)
class Relation:
    """It holds for every value of its free indices at which `guard` is not zero.

    A discrete set also tells how to draw from it: `subject` is one of `options`, or whole if
    there are none.
    """

    sign: Comparison
    left: Node
    right: Node
    place: Syntax
    mismatches: tuple[Mismatch, ...] = ()
    guard: Node | None = None
    subject: Node | None = None
    options: tuple[Node, ...] = ()
    # TeX for what both sides are values of, where they are not the sides that were written.
    compares: str = ""
    # If the sides are not the author's own, what a failure means. `{}` is the left one's value.
    failure: str = ""

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        """What must be evaluated: the two sides first."""
        apart = self.left.indices != self.right.indices
        extra = (self.guard, _MEETING(self.left, self.right) if apart else None)
        return (self.left, self.right, *filter(None, extra))

    @property
    def written_sides(self) -> tuple[Node, Node]:
        """The left and the right side as they stand on the page."""
        turned = self.place.parts[1].text in (">", "\\ge", "\\succ", "\\succeq")
        return (self.right, self.left) if turned else (self.left, self.right)

    @cached_property
    def operands(self) -> list[Node]:
        """Every node that the sides are computed from, and the sides themselves."""
        return reachable(self.nodes)

    @cached_property
    def truncated(self) -> list[Node]:
        """The integrals, series, limits and infinities that the sides rest on."""
        recipes = self.left.graph.recipes
        nodes = reachable(self.nodes, recipes) if recipes else self.operands
        return [node for node in nodes if node.op.truncates]

    def clashes(self, size: Callable[[Dim], int]) -> list[Mismatch]:
        """The mismatches that show at these sizes."""
        return [x for x in self.all_mismatches if size(x.sizes[0]) != size(x.sizes[1])]

    @cached_property
    def all_mismatches(self) -> list[Mismatch]:
        """The pairs of sizes in it that inference could not show to be equal."""
        resolve = self.left.graph.sizes.resolve
        found = (*(x for node in self.operands for x in node.mismatches), *self.mismatches)
        return [x for x in found if resolve(x.sizes[0]) != resolve(x.sizes[1])]
