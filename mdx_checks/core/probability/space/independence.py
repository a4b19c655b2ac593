"""From statements of independence to the parents of each variable, and never to more than them.

What follows from the statements is found by the semi-graphoid rules. A network whose parents are
the least that those allow implies nothing else (Verma and Pearl). Statements that no order of the
variables can express, as with pairwise independence, are left over for the solver.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, islice, permutations, product
from typing import Generic, NamedTuple, TypeVar

from mdx_checks.model import limits

V = TypeVar("V", bound=Hashable)
_MOST_VARIABLES, _ORDERS = 9, 720


class Independent(NamedTuple, Generic[V]):
    first: frozenset[V]
    second: frozenset[V]
    given: frozenset[V] = frozenset()

    @property
    def variables(self) -> frozenset[V]:
        return self.first | self.second | self.given


def _subsets(items: Sequence[V]) -> Iterator[frozenset[V]]:
    return (frozenset(x) for count in range(len(items) + 1) for x in combinations(items, count))


def _pairs(statement: Independent[V]) -> Iterator[tuple[V, V, frozenset[V]]]:
    for a, b in product(statement.first, statement.second):
        for more in _subsets(list((statement.first | statement.second) - {a, b})):
            yield a, b, statement.given | more


class Consequences(Generic[V]):
    """Every `a ⊥ b | given` about two single variables that the statements imply."""

    def __init__(self, statements: Sequence[Independent[V]]) -> None:
        self.statements = statements
        self.variables = {v for statement in statements for v in statement.variables}
        if len(self.variables) > _MOST_VARIABLES:
            what = "the number of variables in statements of independence"
            raise limits.exceeded(what, _MOST_VARIABLES)
        self._known: set[tuple[V, V, frozenset[V]]] = set()
        pending = [pair for statement in statements for pair in _pairs(statement)]
        while pending:
            a, b, given = found = pending.pop()
            if found in self._known:
                continue
            self._known.add(found)
            pending.append((b, a, given))
            for c in self.variables - {a, b}:
                if c in given and (a, c, given - {c}) in self._known:
                    pending += [(a, b, given - {c}), (a, c, given - {c} | {b})]
                elif c not in given and (a, c, given | {b}) in self._known:
                    pending += [(a, c, given), (a, b, given | {c})]

    def hold(self, first: Iterable[V], second: Iterable[V], given: Iterable[V] = ()) -> bool:
        """By the chain rule, one variable at a time."""
        before, second = frozenset(given), list(second)
        for a in first:
            if any(
                (a, b, before.union(second[:k])) not in self._known for k, b in enumerate(second)
            ):
                return False
            before |= {a}
        return True

    def parents(self, variable: V, earlier: Sequence[V]) -> tuple[V, ...]:
        if variable not in self.variables or not self.variables.issuperset(earlier):
            return tuple(earlier)
        for kept in _subsets(earlier):
            if self.hold([variable], [v for v in earlier if v not in kept], kept):
                return tuple(v for v in earlier if v in kept)
        raise AssertionError("a variable is independent of nothing, given everything")


def ancestors(parents: Mapping[V, Sequence[V]], start: Iterable[V]) -> set[V]:
    """With the variables themselves."""
    found = list(dict.fromkeys(start))
    for variable in found:
        found += [parent for parent in parents[variable] if parent not in found]
    return set(found)


def separates(parents: Mapping[V, Sequence[V]], statement: Independent[V]) -> bool:
    """Whether the network implies the statement: no path in its moral graph avoids `given`."""
    cliques = [{v, *parents[v]} - statement.given for v in ancestors(parents, statement.variables)]
    reached = set(statement.first)
    while joining := [x for x in cliques if x & reached and x - reached]:
        reached.update(*joining)
    return reached.isdisjoint(statement.second)


def network(
    variables: Sequence[V], known: Consequences[V], ruled: Mapping[V, Sequence[V]]
) -> dict[V, tuple[V, ...]]:
    """Parents come first. A `ruled` variable has a stated law, given the parents that it names."""
    settled = ancestors({v: ruled.get(v, ()) for v in variables}, ruled)
    early = [v for v in variables if v in settled or v in known.variables]
    # A variable that has no law and that no law needs can depend on all those that have one.
    early.sort(key=lambda v: (v not in settled, v not in ruled))
    best: tuple[int, dict[V, tuple[V, ...]]] | None = None
    for wanted in islice(permutations(early), _ORDERS):
        parents: dict[V, tuple[V, ...]] = {}
        order = _parents_first(wanted, ruled)
        if any(v in ruled for v in order[len(settled) :]):
            continue
        for variable in order + [v for v in variables if v not in early]:
            earlier = list(parents)
            if variable in ruled:
                parents[variable] = tuple(ruled[variable])
            else:
                stated = [v for v in earlier if v in known.variables or variable not in early]
                # Depending on one that no statement names could pass a dependence along.
                loose = [v for v in earlier if v not in stated]
                kept = known.parents(variable, stated)
                parents[variable] = (*kept, *loose) if len(kept) == len(stated) else kept
        missed = sum(not separates(parents, statement) for statement in known.statements)
        if best is None or missed < best[0]:
            best = (missed, parents)
        if not missed:
            break
    assert best is not None
    return best[1]


def _parents_first(wanted: Sequence[V], ruled: Mapping[V, Sequence[V]]) -> list[V]:
    order: list[V] = []

    def place(variable: V) -> None:
        for parent in ruled.get(variable, ()):
            place(parent)
        if variable not in order:
            order.append(variable)

    for variable in wanted:
        place(variable)
    return order
