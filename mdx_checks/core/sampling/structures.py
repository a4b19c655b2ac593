"""Sort the hypotheses: rules on sizes, structures that can be built directly, and the rest."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any, NamedTuple

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, Dim
from mdx_checks.core.graph.node import Graph, Node, reachable
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.graph.sizes import is_open
from mdx_checks.core.operators.arithmetic import ADD, subtract
from mdx_checks.core.operators.indexing import as_dim
from mdx_checks.core.operators.matrix import MATMUL, RESHAPE, adjoint, transpose
from mdx_checks.core.sampling.recipes import Maker, Wish, wishes_of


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
        for name in sorted(graph.sizes.from_zero - self.signed):
            self.signed.add(name)
            self.rules.append(SizeRule("≥", dims.letter(name)))
        self.built: set[Relation] = set()
        # Bounds that a recipe keeps, but for points at their very edge.
        self.bounds: set[Relation] = set()
        # Work that domains under these hypotheses can share.
        self.solvers: dict[Hashable, Any] = {}
        self.samples: dict[Hashable, Any] = {}
        wishes: dict[Node, list[Wish]] = defaultdict(list)
        for relation in self.relations:
            for wish in wishes_of(relation):
                wishes[wish.symbol].append(wish)
        for symbol, own in wishes.items():
            self._build(
                symbol,
                sorted(own, key=lambda wish: (_PRIORITY.index(wish.kind), wish.other is None)),
            )

    def resolved_rules(self) -> list[SizeRule]:
        return [rule._replace(dim=self.graph.sizes.resolve(rule.dim)) for rule in self.rules]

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

    def _build(self, symbol: Node, wishes: list[Wish]) -> None:
        recipes = self.graph.recipes
        usable = [w for w in wishes if not (w.other and symbol in reachable([w.other], recipes))]
        if not usable:
            return
        first = usable[0]
        if first.kind == "orthonormal":
            self._orthonormal_family(first)
            return
        maker = Maker(symbol, first.member)
        same = [w for w in usable if not w.other or w.other.indices <= first.member.indices]
        if first.kind in ("above", "below", "whole"):
            value: Node | None = maker.bounded(same)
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

    def _orthonormal_family(self, wish: Wish) -> None:
        """Unless something says how many members there are, they are a whole basis."""
        sizes, symbol = self.graph.sizes, wish.symbol
        length, count = wish.member.known_shape[0], sizes.resolve(symbol.param.grid[0])
        if (name := dims.as_letter(count)) and is_open(name) and count != length:
            sizes.bound[name] = count = length
        for reach in sizes.greatest.get(dims.as_letter(count) or "", [count]):
            self._at_least(length, reach)
        columns = Maker(symbol, symbol).orthonormal(length, count)
        self.graph.recipes[symbol] = RESHAPE(columns, param=symbol.shape)
        self.built.add(wish.relation)

    def _structure(self, maker: Maker, wish: Wish) -> Node | None:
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
    "orthonormal",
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
