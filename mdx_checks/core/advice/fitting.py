"""Find the edits that make an equation true at one point, without reading anything again.

Each place is given, in one batch, every value that a usual repair would give it, and only what
depends on that place is computed again.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from mdx_checks.core.advice import edits, slips
from mdx_checks.core.advice.edits import Edit, Slot, number
from mdx_checks.core.advice.slips import Pieces, Spot
from mdx_checks.core.context.names import is_infinite
from mdx_checks.core.graph.node import Node, depending_on
from mdx_checks.core.graph.program import Run
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.judging.traits import is_rational
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.syntax import Syntax, leaf, scripted
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.operators.arithmetic import ADD, DIVIDE, TIMES
from mdx_checks.core.operators.atoms import CONSTANT, is_zero
from mdx_checks.core.operators.indexing import INDEX, PICK
from mdx_checks.core.operators.matrix import MATMUL

_CLOSE = 1e-9
# The places of a side that are tried, the pieces that are tried in them, and a piece's length.
_PLACES, _PIECES, _LONGEST_PIECE = 120, 24, 70
# In operations, numbers and symbols.
_SMALL_EQUATION = 12
_LARGEST_DENOMINATOR, _LARGEST_COEFFICIENT = 64, 6
Leg = Callable[[Array], Array]


class Route(NamedTuple):
    """How a change of `node` reaches the side: one leg for each enclosing place, outwards.

    `indices` are those that it meets on the way.
    """

    node: Node
    legs: tuple[Leg, ...]
    indices: frozenset[Node]


def _key(written: Syntax) -> tuple[str, int, int]:
    return written.tex, written.span.formula, written.span.start


def with_bases(read: Mapping[Syntax, Node]) -> dict[Syntax, Node]:
    """Add the `x` of each `x^2` or `x^T`, which is read in one piece with its superscript."""
    found = dict(read)
    for written, node in read.items():
        if written.kind == "script" and len(written.parts) == 3:
            base, sup = scripted(*written.parts[:2]), written.parts[2]
            operands = {x for x in node.args if x.op is not CONSTANT}
            is_plain = edits.number_in(sup) is not None or is_transpose_sign(sup)
            if is_plain and len(operands) == 1 and edits.is_symbol(base) and node.op is not PICK:
                found.setdefault(base, operands.pop())
    return found


class Fitter:
    """`run` is at one point where `relation` fails. `derivatives` do not follow their operands."""

    def __init__(
        self,
        relation: Relation,
        run: Run,
        read: Mapping[Syntax, Node],
        derivatives: Collection[Node],
        sizes: Mapping[str, int],
    ) -> None:
        self.relation, self.run, self.derivatives, self.sizes = relation, run, derivatives, sizes
        self.read = {x: node for x, node in read.items() if node in run.values}
        self.routes: dict[Slot, Route] = {}
        self._node_of = {_key(x): node for x, node in self.read.items()}
        self._parts: dict[Slot, list[tuple[Slot, Node]]] = {}
        self._pieces: dict[tuple[frozenset[Node], tuple[int, ...]], Pieces | None] = {}

    def follow(self, places: list[Slot], root: Node) -> None:
        """Turn to one side, and find the places whose values can be changed on their own."""
        relation, values = self.relation, self.run.values
        self.places, self.root = places, root
        self.wanted = values[relation.left if root is relation.right else relation.right]
        scales = (np.fmax.reduce(np.abs(x), axis=None) for x in (self.wanted, values[root]))
        self._tolerance = _CLOSE * (next(scales) or next(scales))
        self.routes[places[0]] = Route(root, (), relation.left.indices | relation.right.indices)
        for place in places[:_PLACES]:
            if route := self.routes.get(place):
                parts = self._parts[place] = list(self._read_below(place))
                operands = [node for _, node in parts]
                between = _between(route.node, operands) if parts else []
                for child, node in parts:
                    stale = depending_on([node], between)
                    nodes = [x for x in between if x in stale]
                    if route.node not in stale or any(map(self._hides, nodes)):
                        continue
                    leg: Leg | None = partial(self.run.recomputed, nodes, node)
                    if operands.count(node) > 1:
                        leg = self._one_of_twins(child, node, route.node, nodes)
                    if leg:
                        indices = route.indices.union(node.indices, *(x.indices for x in nodes))
                        legs = (leg, *route.legs) if nodes else route.legs
                        self.routes[child] = Route(node, legs, indices)

    def covers(self, place: Slot) -> bool:
        """Whether the usual slips in this place have been tried, or it holds no value."""
        parent = place.parent
        is_folded = edits.number_in(place.syntax) is not None or place.position < 0
        if place.label or place in self.routes or parent is None:
            return True
        is_of_array = parent in self.routes and not self.routes[parent].node.is_scalar
        return is_folded and self.covers(parent) and not (is_of_array and place.is_in_exponent)

    def _hides(self, node: Node) -> bool:
        """Whether its value cannot be had from the new values of its operands."""
        return node in self.derivatives or node.op is INDEX or node.op.truncates

    def _one_of_twins(self, place: Slot, node: Node, whole: Node, nodes: list[Node]) -> Leg | None:
        """Equal operands are one node, as in `a + a`, so the change of one is worked out."""
        old, known = self.run.values[node], self.run.values[whole]
        operators = {x.op for x in nodes}
        if place.within == "sum" and operators == {ADD}:
            return lambda new: known + (new - old)
        if place.within == "product" and node.is_scalar and operators <= {TIMES, MATMUL}:
            return lambda new: known * (new / old)
        if place.within == "frac" and nodes == [whole] and whole.op is DIVIDE:
            return (lambda new: old / new) if place.position else (lambda new: new / old)
        return None

    def _read_below(self, place: Slot) -> Iterator[tuple[Slot, Node]]:
        for child in place.children:
            if not child.label and child.syntax.base.kind != "function":
                node = self._node_of.get(_key(child.syntax))
                yield from [(child, node)] if node else self._read_below(child)

    def _sides_with(self, route: Route, values: Array) -> Array:
        for leg in route.legs:
            values = leg(values)
        return values

    def _matches(self, sides: Array) -> list[int]:
        gaps = np.abs(sides - self.wanted)
        if guard := self.relation.guard:
            gaps = np.where(self.run.values[guard] == 0, np.nan, gaps)
        largest = np.fmax.reduce(gaps.reshape(len(gaps), -1), axis=1)
        return list((largest <= self._tolerance).nonzero()[0])

    def _followed(self) -> Iterator[tuple[Slot, Route]]:
        for place in self.places[:_PLACES]:
            if (route := self.routes.get(place)) and not is_zero(route.node):
                yield place, route

    def rescalings(self) -> Iterator[Edit]:
        """A term with the wrong sign or the wrong number before it, or one too many."""
        values = self.run.values
        side, factors = values[self.root], slips.column(slips.FACTORS, self.wanted)
        for place, route in self._followed():
            if place.is_term:
                sides = self._sides_with(route, factors * values[route.node])
                found = [slips.FACTORS[k] for k in self._matches(sides)]
                # What is missing on the right is never struck out on the left.
                may_drop = place.within == "sum" and self.root is self.relation.right
                for factor in found or _simple((self.wanted - side) / (sides[:1] - side) + 1):
                    if factor or may_drop:
                        yield from slips.rescaled(place, factor, self.sizes)

    def others(self) -> Iterator[Edit]:
        for place, route in self._followed():
            if tries := list(slips.tries_for(self._spot(place, route))):
                sides = self._sides_with(route, slips.stacked([x.values for x in tries]))
                for match in self._matches(sides):
                    for values, edit in tries:
                        if 0 <= match < len(values) and (found := edit(match)):
                            yield found
                        match -= len(values)
        yield from self._cross_terms()
        yield from self._alternating_signs()

    def _spot(self, place: Slot, route: Route) -> Spot:
        values, axes = self.run.values, [self.run.axes[x] for x in route.indices]
        # Indices that never meet may share an axis, and a piece must not make them meet.
        indices = route.node.indices.union(
            x for x in route.indices if axes.count(self.run.axes[x]) == 1
        )
        rows, columns = shape = values[route.node].shape[-2:]
        before, after = (self.pieces(indices, (n, n)) if n > 1 else None for n in (rows, columns))
        own = (x for x in self._parts[place] if x[1].indices <= route.node.indices)
        parts = [(part, values[node]) for part, node in own]
        scalars, alike = self.pieces(indices, (1, 1)), self.pieces(indices, shape)
        return Spot(
            place,
            values[route.node],
            parts,
            scalars,
            alike,
            (before, after),
            self.sizes,
            self._is_to_solve,
        )

    @cached_property
    def _is_to_solve(self) -> bool:
        operands = self.relation.operands
        is_plain = all(map(is_rational, operands)) and not any(
            x in self.derivatives for x in operands
        )
        return is_plain and len(operands) <= _SMALL_EQUATION

    def _alternating_signs(self) -> Iterator[Edit]:
        """`(-1)^n` is lost only where `n` is odd."""
        side = self.places[0]
        if self.sizes and self._matches(-self.run.values[self.root]):
            for name in self.sizes:
                sign = edits.raised(number(-1, side.syntax), leaf("name", name, side.syntax.span))
                yield Edit("sign", side, edits.scaled(side.syntax, sign), f"lacks `{sign.tex}`")

    def _cross_terms(self) -> Iterator[Edit]:
        """A lost term that is a small number times one piece or two."""
        side, lack = self.places[0], self.wanted - self.run.values[self.root]
        pieces = self.pieces(frozenset(), (1, 1))
        if not pieces or lack.size > 1 or is_zero(self.root):
            return
        flat = np.append(pieces.values, 1)
        halves = np.triu(2 * lack.item() / np.outer(flat, flat))[:-1]
        whole = np.rint(halves.real)
        fits = (np.abs(halves - whole) < _CLOSE) & (np.abs(whole) <= 2 * _LARGEST_COEFFICIENT)
        for first, second in np.argwhere(fits & (whole != 0)).tolist():
            factors = pieces.written[first : first + 1] + pieces.written[second : second + 1]
            square = edits.raised(factors[0], number(2, side.syntax))
            term = square if first == second else edits.product(*factors)
            coefficient = number(Fraction(int(whole[first, second]), 2), term)
            if edit := slips.lost_term(side, edits.scaled(term, coefficient)):
                yield edit

    @cached_property
    def _candidates(self) -> list[tuple[Syntax, Node]]:
        """What was read, in its shortest spelling. To copy a whole side is no small edit."""
        sides = {side.tex for side in self.relation.place.parts[::2]}
        found: dict[Node, Syntax] = {}
        for written, node in sorted(self.read.items(), key=lambda item: len(item[0].tex)):
            is_piece = written.kind not in ("minus", "list", "chain", "number")
            is_piece &= not any(map(is_infinite, written.items("sum")))
            is_short = len(written.tex) <= _LONGEST_PIECE and written.tex not in sides
            if is_piece and (is_short or edits.is_symbol(written)) and node.op is not INDEX:
                found.setdefault(node, written)
        return [(written, node) for node, written in found.items()]

    def pieces(self, indices: frozenset[Node], shape: tuple[int, ...]) -> Pieces | None:
        """The shortest first. Each varies with `indices` only."""
        if (indices, shape) not in self._pieces:
            values, span = self.run.values, self.relation.place.span
            found = {
                x.tex: (x, values[node])
                for x, node in self._candidates
                if node.indices <= indices and values[node].shape[-2:] == shape
            }
            fitting = list(found.values())[:_PIECES]
            for name, size in self.sizes.items() if shape == (1, 1) else ():
                if name not in found:
                    fitting.append((leaf("name", name, span), slips.column([size], self.wanted)))
            written, arrays = [x for x, _ in fitting], [x for _, x in fitting]
            self._pieces[indices, shape] = (
                Pieces(written, slips.stacked(arrays)) if fitting else None
            )
        return self._pieces[indices, shape]


def _between(top: Node, bottom: list[Node]) -> list[Node]:
    """The nodes from which `top` is made, down to those of `bottom`, in order."""
    seen, found = set(bottom), [top] * (top not in bottom)
    for node in found:
        for operand in node.args:
            if operand.args and operand not in seen:
                seen.add(operand)
                found.append(operand)
    return sorted(found, key=lambda node: node.number)


def _simple(ratios: Array) -> list[Fraction]:
    """The simple fraction that all the entries agree on, if it is not 1."""
    ratios = ratios[np.isfinite(ratios)]
    if not len(ratios) or not 1e-3 < abs(first := ratios[0].real) < 1e4:
        return []
    ratio = Fraction(first).limit_denominator(_LARGEST_DENOMINATOR)
    return [ratio] if ratio != 1 and np.abs(ratios - float(ratio)).max() < _CLOSE else []
