"""The typed tree. Names are resolved in it, and each operator holds just what it covers.

It is the same for every reading of a block: where there are several, it holds an `Either`.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple, TypeVar, dataclass_transform

from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.graph.dims import Dim
from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.core.latex.binder import Binder
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.operators.function import Composite
from mdx_checks.model.diagnostics import Diagnostic
from mdx_checks.model.problem import Note

_Class = TypeVar("_Class")


@dataclass_transform(eq_default=False, frozen_default=True)
def tree_node(cls: type[_Class]) -> type[_Class]:
    """Frozen, and compared by identity."""
    return dataclass(frozen=True, eq=False, repr=False)(cls)


@tree_node
class Expr:
    """`place` is what was written."""

    place: Syntax


# What is open or in doubt


@tree_node
class Either(Expr):
    """One alternative for each answer to the question. Each is resolved when it is first wanted."""

    question: "Guess | Probe"
    alternative: Callable[[int], Expr]


class Guess(NamedTuple):
    """A place that a reader may take in several ways. Each is judged, and they must agree.

    Guesses with one `key` go together, as an author keeps to one convention.
    """

    key: Hashable
    place: Syntax
    readings: tuple[str, ...]
    # The line to write that would settle it.
    hint: str
    # If so, a reading counts only where its shapes fit and it can be judged.
    lenient: bool = False


class Probe(NamedTuple):
    """A question that only shapes can answer, such as whether `x` has entries."""

    subject: Expr
    answer: Callable[[Node], int]


@tree_node
class Unreadable(Expr):
    """An error, which counts only if a reading comes to it."""

    diagnostic: Diagnostic


@tree_node
class Doubted(Expr):
    """If a step that rests on this value fails, that may come from a misreading."""

    value: Expr
    diagnostic: Diagnostic


@tree_node
class Noted(Expr):
    """`note` tells the reader how this was read: in TeX, or in a sentence."""

    value: Expr
    note: str | Note


# Names and numbers


@tree_node
class Number(Expr):
    """A rational, or one of `"pi"`, `"e"` and `"i"`."""

    value: Fraction | int | str


@tree_node
class Fitting(Expr):
    """A `0` or `\\mathbf{1}`. As a whole side, term or block, it takes the shape that fits."""

    entry: int
    otherwise: Expr


@tree_node
class Variable(Expr):
    """An index or a parameter that the scope binds."""

    name: str


@tree_node
class Size(Expr):
    """A size letter as a number."""

    dim: Dim


@tree_node
class Index(Expr):
    """A subscript. The formula is for all values of its `free` letters."""

    value: Expr
    free: tuple[str, ...]


@tree_node
class Member(Expr):
    """A declared, defined or inferred name. Of a family: one member, or with no indices, all."""

    declaration: Declaration
    indices: tuple[Expr, ...] = ()
    # The vector whose entries the members define.
    fills: Declaration | None = None


@tree_node
class Filled(Expr):
    """All ones or zeros, or with no `entry`, the identity. Its sizes may be left open."""

    entry: int | None
    sizes: tuple[Expr, ...]


@tree_node
class Delta(Expr):
    """Kronecker's."""

    indices: tuple[Expr, Expr]


@tree_node
class Pick(Expr):
    """An entry; with None for an index, a row or a column. A `minor` lacks that row and column."""

    whole: Expr
    row: Expr | None
    column: Expr | None
    minor: bool = False
    # The number of the first entry.
    first: int = 1


# Operations


@tree_node
class Group(Expr):
    """The same value in a wider place, such as its brackets."""

    value: Expr


@tree_node
class Applied(Expr):
    """An operator that needs no thought: its operands' values go to `operator`."""

    operator: Callable[..., Node]
    operands: tuple[Expr, ...]


@tree_node
class Function(Expr):
    """A known function, with what it needs in order to be defined."""

    record: Operator | Composite
    operand: Expr


@tree_node
class Progression(Expr):
    """Terms in a pattern: `template`, with each hole going from its first to its last value."""

    template: Expr
    holes: tuple["Hole", ...]
    # One less than the number of terms, if the holes do not go in steps of one.
    steps: Dim | None


class Hole(NamedTuple):
    name: str
    first: Expr
    last: Expr
    step: int


@tree_node
class Sum(Expr):
    """Some terms may be progressions."""

    terms: tuple[Expr, ...]


@tree_node
class Negated(Expr):
    """A term with a minus sign."""

    value: Expr


@tree_node
class Product(Expr):
    """`signs` stand between the groups of factors that are side by side."""

    groups: tuple[tuple[Expr, ...], ...]
    signs: tuple[Syntax, ...] = ()


@tree_node
class Quotient(Expr):
    """A fraction."""

    top: Expr
    bottom: Expr


@tree_node
class Root(Expr):
    """With no `degree`, the square root."""

    radicand: Expr
    degree: Expr | None


@tree_node
class Marked(Expr):
    """A superscript that is no number: `T`, `H`, `-T`, `-H`, `'`, `+`, `*`, `†` or `°`."""

    base: Expr
    operand: Syntax
    mark: str


@tree_node
class Power(Expr):
    """`operand` is the base as it was written."""

    base: Expr
    operand: Syntax
    exponent: Expr


@tree_node
class Bars(Expr):
    """An absolute value, a length or a determinant."""

    inner: Expr


@tree_node
class Norm(Expr):
    """`order` is the subscript: a label such as `F`, a number, or a weight."""

    inner: Expr
    order: Expr | None


@tree_node
class InnerProduct(Expr):
    """In angle brackets."""

    first: Expr
    second: Expr


@tree_node
class Stacked(Expr):
    """Items above or beside each other. Some may be progressions."""

    items: tuple[Expr, ...]
    down: bool


@tree_node
class Blocks(Expr):
    """A matrix written out, with no dots."""

    rows: tuple[tuple[Expr, ...], ...]


@tree_node
class Cases(Expr):
    """Pairs of a value and its condition. Undefined where none applies."""

    rows: tuple[tuple[Expr, Expr], ...]
    otherwise: Expr | None


@tree_node
class At(Expr):
    """`f|_{x = a}`, with pairs of a variable and its value."""

    body: Expr
    points: tuple[tuple[Expr, Expr], ...]


@tree_node
class Bound(Expr):
    """What a binder makes. Its record knows how to build it."""

    binder: Binder


# Calls and derivatives


@tree_node
class Call(Expr):
    """Of a defined or declared function. `labels` give the parameters in its subscript."""

    declaration: Declaration
    arguments: tuple[Expr, ...]
    labels: tuple[tuple[str, Expr], ...] = ()
    # For `f_{xy}`: the positions of the parameters that it is differentiated by.
    by: tuple[int, ...] = ()


@tree_node
class Primed(Expr):
    """`f'(x)` or `f^{(3)}(x)`."""

    call: Call
    order: int


@tree_node
class UnknownCall(Expr):
    """An undeclared letter, taken as an arbitrary function."""

    name: Syntax
    arguments: tuple[Expr, ...]
    as_product: Expr


@tree_node
class Derivative(Expr):
    """`∂f/∂x`, with the outermost variable first. It follows the layout."""

    function: Expr
    variables: tuple[Expr, ...]


@tree_node
class Gradient(Expr):
    """`∇`, once for each group of variables. An empty group stands for the function's own."""

    function: Expr
    groups: tuple[tuple[Expr, ...], ...]
    sign: Syntax


@tree_node
class Differential(Expr):
    """`d(…)`."""

    value: Expr
    order: int


# Relations and sets


@tree_node
class Related(Expr):
    """Two sides and the sign between them. After `\\in`, the right side is a `NumberSet`."""

    left: Expr
    sign: str
    right: Expr


@tree_node
class Indicator(Expr):
    """1 where the relations all hold, else 0."""

    relations: tuple[Related, ...]


@tree_node
class Labelled(Expr):
    """An expression under a brace whose label states relations."""

    value: Expr
    relations: tuple[Related, ...]


@tree_node
class NumberSet(Expr):
    """`low` and `high` are a bound and whether it is excluded."""

    numbers: Literal["real", "complex", "integer"] = "real"
    sizes: tuple[Expr, ...] = ()
    low: tuple[Expr, bool] | None = None
    high: tuple[Expr, bool] | None = None
    options: tuple[Expr, ...] = ()
    # If so, `low` is meant in the Loewner order.
    hermitian: bool = False
    nonzero: bool = False

    @property
    def is_whole(self) -> bool:
        """Whether any array of its shape and field belongs to it."""
        limited = self.low or self.high or self.options or self.hermitian or self.nonzero
        return not limited and self.numbers != "integer"
