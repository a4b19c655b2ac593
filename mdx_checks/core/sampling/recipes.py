"""What a hypothesis asks of one symbol, and how to build a symbol that grants it."""

from functools import reduce
from typing import NamedTuple

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, Dim, Shape
from mdx_checks.core.graph.node import Node, Symbol, reachable
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.operators import atoms, matrix
from mdx_checks.core.operators.arithmetic import (
    ADD,
    DIVIDE,
    TIMES,
    negate,
    scale,
    shift,
    subtract,
)
from mdx_checks.core.operators.elementwise import ABS, FLOOR, MAXIMUM, MINIMUM, square
from mdx_checks.core.operators.indexing import (
    INDEX,
    PICK,
    as_dim,
    counter,
    kronecker_delta,
    tabulate,
)
from mdx_checks.core.operators.matrix import INVERSE, MATMUL, adjoint, chain, transpose
from mdx_checks.core.operators.norms import inner


class Wish(NamedTuple):
    """What a relation asks of one symbol. `member` is the symbol, or its every entry or member."""

    kind: str
    symbol: Node
    member: Node
    relation: Relation
    other: Node | None = None


def _running(at: Node) -> Node | None:
    """The index with which a place runs over all members. One that counts from 0 is shifted."""
    first = at.args[0] if at.op is ADD else at
    if first.op is not INDEX:
        return None
    is_shifted = as_dim(first.args[0]) == dims.ZERO and at is shift(first, 1)
    return first if first is at or is_shifted else None


def _symbol_of(node: Node, relation: Relation) -> Node | None:
    if relation.guard:
        return None
    whole = node
    if node.op is PICK:
        whole, *at = node.args
        grid = node.graph.sizes.shape(node.param[1])
        running = [_running(x) if relation.subject or x.op is INDEX else None for x in at]
        covered = all(x or count == ONE for x, count in zip(running, grid, strict=True))
        if not covered or running[0] is running[1] or not node.indices:
            return None
    return whole if whole.op is atoms.INPUT and whole.param.role != "optimum" else None


def _orthonormal_member(product: Node, delta: Node) -> Node | None:
    """The `u_j` of `u_i^T u_j = δ_{ij}`."""
    if len(product.indices) != 2 or delta.indices != product.indices:
        return None
    members = [x for x in reachable([product]) if x.op is PICK and x.is_column]
    if len(members) != 2 or members[0].args[0] is not members[1].args[0]:
        return None
    a, b = members
    i, j = a.args[1], b.args[1]
    is_product = product in (MATMUL(adjoint(a), b), inner(a, b))
    is_entry = delta.op is PICK and delta.args[0].op is atoms.IDENTITY
    is_delta = is_entry or delta in (kronecker_delta(i, j), kronecker_delta(j, i))
    return b if is_product and is_delta and product.indices == {i, j} else None


def wishes_of(relation: Relation) -> list[Wish]:
    found = []

    def wish(kind: str, member: Node, other: Node | None = None) -> None:
        symbol = _symbol_of(member, relation)
        fits = other is None or (
            other.indices <= member.indices and other.complex <= member.complex
        )
        if symbol and fits and not (other and member.graph.optima.keys() & reachable([other])):
            found.append(Wish(kind, symbol, member, relation, other))

    left, right, sign = relation.left, relation.right, relation.sign
    if relation.subject:
        wish("option" if relation.options else "whole", relation.subject)
    elif sign in "<≤" and not (left.complex or right.complex):
        wish("above", right, left)
        if not found:
            wish("below", left, right)
    elif sign in "≺⪯":
        wish("definite", right, None if atoms.is_zero(left) else left)
    for a, b in ((left, right), (right, left)) if sign == "=" and not relation.subject else ():
        if a.op is atoms.INPUT or a.op is PICK:
            forms = {"symmetric": transpose(a), "hermitian": adjoint(a)}
            forms["skew"] = negate(transpose(a))
            kind = next((kind for kind, form in reversed(forms.items()) if form is b), "equal")
            if kind != "equal" or not found:
                wish(kind, a, b if kind == "equal" else None)
        elif a.op is MATMUL and b.op is atoms.IDENTITY:
            if a.args[0] is adjoint(a.args[1]):
                wish("columns", a.args[1])
            if a.args[1] is adjoint(a.args[0]):
                wish("rows", a.args[0])
        elif member := _orthonormal_member(a, b):
            wish("orthonormal", member)
        elif a.op is matrix.RANK and as_dim(b):
            wish("rank", a.args[0], b)
    return found


class Maker:
    """Builds one member of a symbol, or the symbol itself, from raw inputs."""

    def __init__(self, symbol: Node, member: Node) -> None:
        self.symbol, self.member, self.graph = symbol, member, symbol.graph

    def raw(self, shape: Shape, choices: int = 0, real: bool = False) -> Node:
        if self.symbol.complex and not real and not choices:
            unit = atoms.constant(self.graph, "i")
            return ADD(self.raw(shape, real=True), TIMES(unit, self.raw(shape, real=True)))
        grid = self.member.param[1] if self.member is not self.symbol else (ONE, ONE)
        whole = (dims.times(grid[0], shape[0]), dims.times(grid[1], shape[1]))
        node = atoms.symbol(self.graph, Symbol("", "raw", whole, choices=choices))
        return (
            node
            if self.member is self.symbol
            else PICK(node, *self.member.args[1:], param=(shape, grid))
        )

    def whole(self, value: Node) -> Node:
        if self.member is self.symbol:
            return value
        row, column = (_running(x) or counter(self.graph, ONE) for x in self.member.args[1:])
        return tabulate(row, column, value)

    def one_of(self, options: tuple[Node, ...]) -> Node:
        choice = self.raw(
            (ONE, ONE) if not options[0].is_scalar else self.member.shape, len(options)
        )
        return reduce(
            ADD,
            [
                TIMES(kronecker_delta(shift(choice, -n), atoms.zeros_like(choice)), x)
                for n, x in enumerate(options)
            ],
        )

    def definite(self, strict: bool) -> Node:
        order = self.member.shape[0]
        factor = self.raw((order, order))
        gram = MATMUL(factor, adjoint(factor))
        if not strict:
            return gram
        free = self.raw((ONE, ONE), real=True)
        floor = ADD(square(free), kronecker_delta(free, atoms.constant(self.graph, 0)))
        return ADD(gram, TIMES(floor, atoms.identity(self.graph, order)))

    def orthonormal(self, rows: Dim, columns: Dim) -> Node:
        """Cayley's transform, times signs so that reflections come too."""
        free, unit = self.raw((rows, rows)), atoms.identity(self.graph, rows)
        skew = subtract(free, adjoint(free))
        signs = matrix.DIAGONAL(shift(scale(-2, self.raw((rows, ONE), 2)), 1))
        return chain(
            subtract(unit, skew),
            INVERSE(ADD(unit, skew)),
            signs,
            atoms.identity(self.graph, rows, columns),
        )

    def _whole(self, wishes: list[Wish], low: Node | None, high: Node | None) -> Node:
        steps = self.raw(self.member.shape, atoms.WHOLE_STEPS)
        if low is None:
            signs = shift(scale(-2, self.raw(self.member.shape, 2)), 1)
            return subtract(FLOOR(high), steps) if high else TIMES(signs, steps)
        strict = any(w.kind == "above" and w.relation.sign == "<" for w in wishes)
        start = shift(FLOOR(low), int(strict))
        if high:
            count = shift(subtract(FLOOR(high), start), 1)
            steps = subtract(steps, TIMES(count, FLOOR(DIVIDE(steps, count))))
        return ADD(start, steps)

    def bounded(self, wishes: list[Wish]) -> Node:
        lows, highs = (
            [w.other for w in wishes if w.kind == kind and w.other] for kind in ("above", "below")
        )
        low = reduce(MAXIMUM, lows) if lows else None
        high = reduce(MINIMUM, highs) if highs else None
        shape = self.member.shape
        if wishes[0].kind == "whole":
            return self._whole(wishes, low, high)
        free = self.raw(shape)
        if low and high and all(w.relation.sign == "<" for w in wishes if w.kind == "below"):
            return ADD(low, TIMES(subtract(high, low), DIVIDE(ABS(free), shift(ABS(free), 1))))
        if low and high:
            # 2|r| / (1 + r²) reaches both ends of [0, 1].
            share = DIVIDE(scale(2, ABS(free)), shift(square(free), 1))
            return ADD(low, TIMES(subtract(high, low), share))
        if low:
            return ABS(free) if atoms.is_zero(low) else ADD(low, ABS(free))
        assert high is not None
        return subtract(high, ABS(free))
