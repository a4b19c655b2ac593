"""Sort the hypotheses: rules on sizes, structures that can be built directly, and the rest."""

from collections import defaultdict
from collections.abc import Hashable
from functools import reduce
from typing import Any, NamedTuple

from mdx_checks.graph import dims
from mdx_checks.graph.dims import ONE, Dim, Shape
from mdx_checks.graph.node import Graph, Node, Symbol, reachable
from mdx_checks.graph.relation import Relation
from mdx_checks.operators import atoms, matrix
from mdx_checks.operators.arithmetic import (
    ADD,
    DIVIDE,
    TIMES,
    negate,
    scale,
    shift,
    subtract,
)
from mdx_checks.operators.elementwise import ABS, FLOOR, MAXIMUM, MINIMUM, square
from mdx_checks.operators.indexing import INDEX, PICK, as_dim, counter, kronecker_delta, tabulate
from mdx_checks.operators.matrix import INVERSE, MATMUL, adjoint, chain, transpose


class SizeRule(NamedTuple):
    """`dim` compared with zero: `=`, `≠` or `≥`."""

    sign: str
    dim: Dim


class Assumptions:
    """Writes recipes into the graph. `built` holds the relations that they make true."""

    def __init__(self, graph: Graph, hypotheses: list[Relation]) -> None:
        self.graph = graph
        self.rules: list[SizeRule] = []
        # Size letters that may be zero or negative.
        self.signed: set[str] = set()
        self.relations = [relation for relation in hypotheses if not self._is_rule(relation)]
        self.built: set[Relation] = set()
        # Bounds that a recipe keeps, but for points at their very edge.
        self.bounds: set[Relation] = set()
        # Work that domains under these hypotheses can share.
        self.solvers: dict[Hashable, Any] = {}
        self.samples: dict[Hashable, Any] = {}
        wishes: dict[Node, list[_Wish]] = defaultdict(list)
        for relation in self.relations:
            for wish in _wishes(relation):
                wishes[wish.symbol].append(wish)
        for symbol, own in wishes.items():
            self._build(
                symbol,
                sorted(own, key=lambda wish: (_PRIORITY.index(wish.kind), wish.other is None)),
            )

    def _is_rule(self, relation: Relation) -> bool:
        if relation.left is relation.right and relation.subject is None:
            return relation.sign == "="
        left, right = as_dim(relation.left), as_dim(relation.right)
        if left is None or right is None or relation.left.indices or relation.right.indices:
            return False
        gap = dims.minus(right, left)
        name = dims.as_letter(right)
        if (
            relation.subject is not None
            and (name := dims.as_letter(as_dim(relation.subject) or ONE))
        ) or (
            name
            and relation.sign in "<≤"
            and (dims.as_whole(left) or 0) <= 0
            and not dims.letters(left)
        ):
            self.signed.add(name)
        if relation.sign == "=":
            self._equate(left, right)
        else:
            strict = relation.sign in "<≺"
            self.rules.append(
                SizeRule("≠", gap)
                if relation.sign == "≠"
                else SizeRule("≥", dims.minus(gap, ONE) if strict else gap)
            )
        return True

    def _equate(self, left: Dim, right: Dim) -> None:
        for a, b in ((left, right), (right, left)):
            name = dims.as_letter(a)
            if name and name not in dims.letters(b) and dims.letters(b):
                self.graph.sizes.bound[name] = b
                self.rules += [SizeRule("≥", dims.minus(b, ONE))] * (name not in self.signed)
                return
        self.rules.append(SizeRule("=", dims.minus(left, right)))

    def _at_least(self, a: Dim, b: Dim) -> None:
        self.rules.append(SizeRule("≥", dims.minus(a, b)))

    def _build(self, symbol: Node, wishes: list["_Wish"]) -> None:
        recipes = self.graph.recipes
        usable = [w for w in wishes if not (w.other and symbol in reachable([w.other], recipes))]
        if not usable:
            return
        first = usable[0]
        maker = _Maker(symbol, first.member)
        same = [w for w in usable if not w.other or w.other.indices <= first.member.indices]
        if first.kind in ("above", "below", "whole"):
            value = maker.bounded(same)
            self.built.update(w.relation for w in same if w.kind == "whole")
            self.bounds.update(w.relation for w in same)
        else:
            value = self._structure(maker, first)
            implied = ("hermitian",) if first.kind == "definite" and not first.other else ()
            self.built.update(w.relation for w in usable if w.kind in implied)
            if first.kind == "definite" and first.other:
                self.bounds.update(
                    w.relation for w in usable if w.kind == "definite" and not w.other
                )
            if first.kind != "rank":
                self.built.add(first.relation)
        if value is not None:
            recipes[symbol] = maker.whole(value)

    def _structure(self, maker: "_Maker", wish: "_Wish") -> Node | None:
        rows, columns = maker.member.known_shape
        if wish.kind == "equal":
            return wish.other
        if wish.kind == "option":
            return maker.one_of(wish.relation.options)
        if wish.kind in ("hermitian", "symmetric", "skew"):
            free = maker.raw((rows, rows))
            turned = adjoint(free) if wish.kind == "hermitian" else transpose(free)
            return subtract(free, turned) if wish.kind == "skew" else ADD(free, turned)
        if wish.kind == "definite":
            excess = maker.definite(strict=wish.relation.sign == "≺")
            return ADD(wish.other, excess) if wish.other else excess
        if wish.kind == "columns":
            self._at_least(rows, columns)
            return maker.orthonormal(rows, columns)
        if wish.kind == "rows":
            self._at_least(columns, rows)
            return adjoint(maker.orthonormal(columns, rows))
        rank = as_dim(wish.other) if wish.other else None
        if not rank:
            return None
        self._at_least(rows, rank)
        self._at_least(columns, rank)
        return (
            None
            if rank in (rows, columns)
            else MATMUL(maker.raw((rows, rank)), maker.raw((rank, columns)))
        )


_PRIORITY = [
    "equal",
    "option",
    "columns",
    "rows",
    "definite",
    "hermitian",
    "symmetric",
    "skew",
    "rank",
    "whole",
    "above",
    "below",
]


class _Wish(NamedTuple):
    """What a relation asks of one symbol. `member` is the symbol, or its every entry or member."""

    kind: str
    symbol: Node
    member: Node
    relation: Relation
    other: Node | None = None


def _symbol_of(node: Node, relation: Relation) -> Node | None:
    if relation.guard:
        return None
    whole = node
    if node.op is PICK:
        whole, *at = node.args
        grid = node.graph.sizes.shape(node.param[1])
        covered = all(x.op is INDEX or count == ONE for x, count in zip(at, grid, strict=True))
        if not covered or at[0] is at[1] or not node.indices:
            return None
    return whole if whole.op is atoms.INPUT and whole.param.role != "optimum" else None


def _wishes(relation: Relation) -> list[_Wish]:
    found = []

    def wish(kind: str, member: Node, other: Node | None = None) -> None:
        symbol = _symbol_of(member, relation)
        fits = other is None or (
            other.indices <= member.indices and other.complex <= member.complex
        )
        if symbol and fits and not (other and member.graph.optima.keys() & reachable([other])):
            found.append(_Wish(kind, symbol, member, relation, other))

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
        elif a.op is matrix.RANK and as_dim(b):
            wish("rank", a.args[0], b)
    return found


class _Maker:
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
        row, column = (
            x if x.op is INDEX else counter(self.graph, ONE) for x in self.member.args[1:]
        )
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

    def _whole(self, wishes: list[_Wish], low: Node | None, high: Node | None) -> Node:
        steps = self.raw(self.member.shape, 256)
        if low is None:
            signs = shift(scale(-2, self.raw(self.member.shape, 2)), 1)
            return subtract(FLOOR(high), steps) if high else TIMES(signs, steps)
        strict = any(w.kind == "above" and w.relation.sign == "<" for w in wishes)
        start = shift(FLOOR(low), int(strict))
        if high:
            count = shift(subtract(FLOOR(high), start), 1)
            steps = subtract(steps, TIMES(count, FLOOR(DIVIDE(steps, count))))
        return ADD(start, steps)

    def bounded(self, wishes: list[_Wish]) -> Node:
        lows, highs = (
            [w.other for w in wishes if w.kind == kind and w.other] for kind in ("above", "below")
        )
        low = reduce(MAXIMUM, lows) if lows else None
        high = reduce(MINIMUM, highs) if highs else None
        shape = self.member.shape
        if wishes[0].kind == "whole":
            return self._whole(wishes, low, high)
        free = self.raw(shape)
        if low and high:
            # 2|r| / (1 + r²) reaches both ends of [0, 1].
            share = DIVIDE(scale(2, ABS(free)), shift(square(free), 1))
            return ADD(low, TIMES(subtract(high, low), share))
        if low:
            return ABS(free) if atoms.is_zero(low) else ADD(low, ABS(free))
        assert high is not None
        return subtract(high, ABS(free))
