"""The few sets of facts that a step is tried with, the likeliest first.

A page states too much to assume at once, and some of it only for a moment. So a fact is taken
only if the step cites it, or if it bears on what changes from one side to the other.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mdx_checks.audit import terms
from mdx_checks.audit.chains import Chain
from mdx_checks.audit.facts import EQUALITIES, NOT_FUNCTIONS, Fact, conditions_of, position
from mdx_checks.audit.manuscript import Manuscript, citations_in
from mdx_checks.core.context import names
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax, joined

_MOST_FACTS, _MOST_TRAITS, _MOST_EQUATIONS = 8, 8, 3
# How many facts back a step looks: for what a name stands for, and for what was said in passing.
_MEMORY, _SHORT_MEMORY = 120, 10
_IN_AN_EXAMPLE = re.compile(
    r"(?:[Ff]or (?:example|instance)|e\.g\.|例如|比如|예를 들어|예컨대)[^.。．]*$"
)


class Attempt(NamedTuple):
    """`step` has the values of some of `facts` written in. The others are its `givens`.

    A variant has only a part of the step, or has `renamed` some calls.
    """

    step: Link
    givens: tuple[Fact, ...] = ()
    facts: tuple[Fact, ...] = ()
    is_part: bool = False
    renamed: tuple[tuple[str, str], ...] = ()

    @property
    def is_variant(self) -> bool:
        return self.is_part or bool(self.renamed)

    def without(self, fact: Fact) -> "Attempt":
        givens, facts = (
            tuple(x for x in some if x is not fact) for some in (self.givens, self.facts)
        )
        return self._replace(givens=givens, facts=facts)

    @property
    def ordered(self) -> list[Fact]:
        """All the facts, as a block would have to give them."""
        return list(_in_order(self.facts))

    @property
    def unbalanced(self) -> set[str]:
        """The symbols that stand on one side only, and that no given accounts for."""
        sides = [set(terms.symbols_in(side)) for side in (self.step.left, self.step.right)]
        tied = [x.symbols for x in self.givens if x.kind != "trait"]
        lone = {
            symbol
            for own, other in (sides, sides[::-1])
            for symbol in own - other
            if not any(terms.is_member(x + symbol) and terms.may_be_one(x, symbol) for x in other)
        }
        return lone.difference(terms.bound_in(self.step.left, self.step.right), *tied)


def attempt_with(step: Link, facts: Iterable[Fact]) -> Attempt:
    """What a call or a whole side stands for is written in, so that it need not be understood."""
    used, givens = [], list[Fact]()
    for fact in facts:
        used.append(fact)
        if (written_in := _written_in(step, fact)).tex != step.tex:
            step = written_in
        elif not any(_gives_way(given, fact) for given in givens):
            givens.append(fact)
        else:
            givens = [
                replace(x, link=_written_in(x.link, fact)) if _gives_way(x, fact) else x
                for x in givens
            ]
    return Attempt(step, tuple(_in_order(givens)), tuple(used))


def _gives_way(given: Fact, fact: Fact) -> bool:
    """`f'(x) = 0` becomes an equation in `x` once `f'(x)` is written in."""
    is_set = given.kind == "equation" and is_numeral(given.link.right)
    return is_set and _written_in(given.link, fact).tex != given.link.tex


def _written_in(step: Link, fact: Fact) -> Link:
    old, new = fact.link.left, fact.link.right
    if fact.link.sign.text not in EQUALITIES or fact.kind == "trait" or is_numeral(old):
        return step
    if terms.is_name(old):
        # A name is better given: the judge knows its other members, and what it depends on.
        is_alone = (
            old.tex == step.left.tex and not fact.subjects & terms.symbols_in(step.right).keys()
        )
        return replace(step, left=new) if is_alone else step
    return replace(
        step, left=terms.replaced(step.left, old, new), right=terms.replaced(step.right, old, new)
    )


def _in_order(facts: Sequence[Fact]) -> Iterator[Fact]:
    """Sets first, then each definition before what uses it."""
    sets = [x for x in facts if x.is_declaration]
    values = [x for x in facts if x.kind == "value" or x.defines_function]
    defined = {symbol for x in values for symbol in x.subjects if x.kind == "value"}
    yield from (x for x in sets if not x.subjects & defined)
    rest = [x for x in facts if x not in sets and x not in values]
    while values:
        ready = (x for x in values if not any(_uses(x, other) for other in values))
        values.remove(first := next(ready, values[0]))
        yield first
    yield from rest


def _uses(fact: Fact, other: Fact) -> bool:
    return fact is not other and other.head in terms.symbols_in(fact.link.right)


class Surroundings:
    """What the page has said before a step, the latest first."""

    def __init__(
        self, manuscript: Manuscript, facts: Sequence[Fact], chain: Chain, step: Link
    ) -> None:
        self.step, self.chain, self._formulas = step, chain, manuscript.formulas
        self.written = manuscript.formulas[step.sign.span.formula]
        place = (chain.links[0].sign.span.formula, chain.links[0].chain)
        before = [
            x for x in facts[: bisect_left(facts, place, key=position)] if x.chain is not chain
        ]
        self.cited = self._citing(before, self._own_citations())
        mentioned = self._citing(before, citations_in(self.written.lead_in))
        recent = [x for age, x in enumerate(before[::-1][:_MEMORY]) if self._is_in_force(x, age)]
        earlier = list(
            dict.fromkeys([*self._given_in_blocks(before), *self.cited, *mentioned, *recent])
        )
        restating = {id(x.chain or x) for x in restatements(earlier, step)}
        self.is_restated = bool(restating)
        self.earlier = [x for x in earlier if id(x.chain or x) not in restating]
        self.cited = [x for x in self.cited if x in self.earlier]
        self.beside = conditions_of(manuscript, step)

    def _given_in_blocks(self, facts: list[Fact]) -> list[Fact]:
        own = self.written.block
        return (
            [
                x
                for x in facts[::-1]
                if self._is_option(x) and self._formulas[x.formula].block is own
            ]
            if own
            else []
        )

    def _is_option(self, fact: Fact) -> bool:
        written = self._formulas[fact.formula]
        block = written.block
        return block is not None and block.kind != "given" and written.maths in block.givens

    def _is_in_force(self, fact: Fact, age: int) -> bool:
        """A number, a tie or a condition in a sentence is an example or a case, and soon past."""
        written = self._formulas[fact.formula]
        if self._is_option(fact):
            return False
        if written.maths.display or written.block or fact.is_declaration or not fact.chain:
            return True
        if fact.defines_function and _IN_AN_EXAMPLE.search(written.lead_in):
            return age < _SHORT_MEMORY
        is_case = is_numeral(fact.link.right) or (
            fact.kind == "value" and fact.link.right.kind == fact.link.left.kind == "name"
        )
        if terms.is_head(fact.link.left) and fact.kind != "trait" and not is_case:
            return True
        is_bound = fact.kind == "trait" and any(map(is_numeral, (fact.link.left, fact.link.right)))
        return written.section == self.written.section and (is_bound or age < _SHORT_MEMORY)

    def _own_citations(self) -> list[str]:
        """Those over the sign, or else on the rest of its row."""
        sign, tex = self.step.sign.span, self.written.formula.tex
        row = tex[sign.end :].partition("\\\\")[0]
        return citations_in(tex[sign.start : sign.end]) or citations_in(row.replace("(", ""))

    def _citing(self, facts: list[Fact], labels: list[str]) -> list[Fact]:
        if not labels:
            return []
        return [
            x for x in facts[::-1] if any(y in labels for y in self._formulas[x.formula].labels)
        ]

    def is_displayed(self, fact: Fact) -> bool:
        return self._formulas[fact.formula].maths.display

    def attempts(self) -> Iterator[Attempt]:
        seen = set()
        for facts in self._fact_sets():
            stated = {x.link.left.tex for x in self.beside if x.kind == "value"}
            facts = [x for x in facts if x.kind != "value" or x.link.left.tex not in stated]
            facts = [x for x in facts if not self._is_superseded(x, facts)]
            attempt = attempt_with(self.step, [*self.beside, *facts])
            if idle := [x for x in attempt.givens if self._is_beside_the_point(x, attempt.step)]:
                attempt = attempt_with(self.step, [x for x in attempt.facts if x not in idle])
            key = (attempt.step.tex, frozenset(x.link.tex for x in attempt.givens))
            if key not in seen:
                seen.add(key)
                yield attempt

    def _is_superseded(self, fact: Fact, others: list[Fact]) -> bool:
        """Two values for a name that the step uses may agree only where both vanish."""
        name = fact.link.left
        if fact.kind == "trait" or not terms.is_head(name) or name.tex not in self.step.tex:
            return False
        rivals = (x for x in others if x.link.left.tex == name.tex and x.link.sign.text == "=")
        return fact.link.sign.text == "=" and any(position(x) > position(fact) for x in rivals)

    def _is_beside_the_point(self, fact: Fact, step: Link) -> bool:
        """It bounds what the step runs over, or gives a value that the step does not put in."""
        if fact in self.beside or fact in self.cited or not fact.chain:
            return False
        # Such as `p = q`, found by a derivative in `q`.
        is_tie = fact.kind == "value" and terms.is_name(fact.link.right)
        if fact.kind == "trait" or is_tie:
            is_bound = not (fact.is_declaration or fact.is_law)
            return is_bound and bool(fact.symbols & terms.bound_in(step.left, step.right))
        is_zero = fact.kind == "value" and terms.is_zero(fact.link.right)
        return is_zero and all(
            fact.subjects <= terms.symbols_in(x).keys() for x in (step.left, step.right)
        )

    def _fact_sets(self) -> Iterator[list[Fact]]:
        near = self._bearing(self.earlier, rounds=1)
        has_calls = any(fact.defines_function for fact in near)
        # Without its definition, a call might hold as a product.
        if not has_calls:
            yield [x for x in self._traits([]) if x.widens]
        candidates = [
            self._bearing(self.cited, rounds=2),
            self._bearing(self.earlier, rounds=1, most=1),
            near,
        ]
        if self.written.maths.display or len(self.chain.links) > 1:
            far = self._bearing(self.earlier, rounds=3)
            above = self.previous()
            with_above = self._bearing(self.earlier, rounds=1, start=above) if above else []
            candidates += [above, far, with_above, self._with_equations(near)]
        for facts in candidates:
            if facts:
                yield facts + self._traits(facts)
        if not has_calls:
            yield self._traits([])

    def _traits(self, facts: list[Fact]) -> list[Fact]:
        """Of each symbol, its latest set, and what has been said of it since."""
        symbols = set(terms.symbols_in(self.step.left, self.step.right))
        symbols = symbols.union(*(fact.symbols for fact in facts))
        symbols |= set(map(terms.stem, symbols))
        stems = set(map(terms.stem, symbols))
        # A law makes a step far costlier to judge, and most steps are algebra.
        sides = [self.step.left, self.step.right, *(x.link.right for x in facts)]
        is_random = any(map(speaks_of_chance, sides))
        found: dict[str, Fact] = {}
        declared: set[str] = set()
        for fact in self.earlier:
            if fact.kind != "trait" or not fact.subjects or (fact.is_law and not is_random):
                continue
            if fact.is_declaration:
                if fact.subjects & symbols and self._is_outgrown(fact):
                    continue
                if fact.subjects & symbols and not fact.subjects & declared:
                    found.setdefault(fact.link.tex, fact)
                    declared |= fact.subjects
            elif fact.is_law:
                if stems & set(map(terms.stem, fact.subjects)):
                    found.setdefault(fact.link.tex, fact)
            elif fact.subjects <= symbols and not (fact.chain and fact.subjects <= declared):
                found.setdefault(fact.link.tex, fact)
        return list(found.values())[:_MOST_TRAITS][::-1]

    def _is_outgrown(self, fact: Fact) -> bool:
        """Whether it declares a number, and the step's display uses that letter for an array."""
        is_number = not fact.widens and fact.formula not in self.chain.passage.numbers
        return is_number and not fact.subjects.isdisjoint(self.chain.passage.transposed)

    def _bearing(
        self, among: list[Fact], rounds: int, most: int = _MOST_FACTS, start: Sequence[Fact] = ()
    ) -> list[Fact]:
        """What is said of the terms that change, then of the terms in that, and so on.

        With a row to `start` from, what changes is what differs between that row and the step.
        """
        chosen = list(start)
        heads: set[str] = set()
        for _ in range(rounds):
            attempt = attempt_with(self.step, chosen)
            left, right = (
                _expanded(terms.symbols_in(side), attempt.givens)
                for side in (attempt.step.left, attempt.step.right)
            )
            step = attempt.step
            for row in start:
                step = replace(step, left=_both(row.link), right=_both(self.step))
                left, right = (terms.symbols_in(side) for side in (step.left, step.right))
            for fact in sorted(
                (x for x in among if all(x.chain is not y.chain for y in start)),
                key=lambda x: x.link.left.tex != self.step.left.tex,
            ):
                head = fact.head if fact.kind == "value" else fact.link.left.tex
                if head and head not in heads and _bears(fact, step, left, right):
                    heads.add(head)
                    if not (self._is_disputed(fact) or any(_is_circular(fact, x) for x in chosen)):
                        chosen.append(fact)
        return chosen[:most]

    def _is_disputed(self, fact: Fact) -> bool:
        """Two numbers for one name in one paragraph are cases, or contradict each other."""
        if fact.kind != "value" or not is_numeral(fact.link.right):
            return False
        near = len(self._formulas[fact.formula].lead_in) + len(
            self._formulas[fact.formula].maths.tex
        )
        return any(
            x.link.left.tex == fact.link.left.tex
            and x.chain is not fact.chain
            and is_numeral(x.link.right)
            and x.link.right.tex != fact.link.right.tex
            and abs(x.offset - fact.offset) <= near
            for x in self.earlier
        )

    def previous(self) -> list[Fact]:
        """The relation just before, from which a row of a calculation follows."""
        if self.step.sign is not self.chain.links[0].sign:
            return []
        symbols = terms.symbols_in(self.step.left, self.step.right).keys()
        latest = sorted(self.earlier, key=lambda x: -x.offset)
        stated = (x for x in latest if x.kind != "trait" and self.is_displayed(x))
        last = next(stated, None)
        whole = next((x for x in self.earlier if last and x.chain is last.chain), None)
        if whole is None or whole.chain is None:
            return []
        is_above = whole.chain.passage is self.chain.passage and is_numeral(whole.link.right)
        is_alike = len(whole.symbols & symbols) >= max(len(symbols) - 1, 1)
        return [whole] if is_above or is_alike else []

    def _with_equations(self, facts: list[Fact]) -> list[Fact]:
        """With those that speak of nothing but the step's own symbols."""
        symbols = set(terms.symbols_in(self.step.left, self.step.right))
        symbols = symbols.union(*(fact.symbols for fact in facts))
        chains = {id(fact.chain) for fact in facts}
        found: list[Fact] = []
        for fact in self.earlier:
            is_wanted = fact.kind == "equation" or (
                fact.kind == "inequality" and self.step.sign.text not in EQUALITIES
            )
            is_new = id(fact.chain) not in chains and not terms.is_call(fact.link.left)
            if is_wanted and is_new and fact.symbols and fact.symbols <= symbols:
                chains.add(id(fact.chain))
                found.append(fact)
        return facts + found[:_MOST_EQUATIONS] if found else []


def restatements(facts: Iterable[Fact], step: Link) -> list[Fact]:
    """Those whose chain has the step's two sides, however they are arranged."""
    wanted = [terms.leaves(side) for side in (step.left, step.right)]
    return [fact for fact in facts if wanted in fact.pairs or wanted[::-1] in fact.pairs]


def speaks_of_chance(side: Syntax) -> bool:
    """Whether it has an expectation, a probability or a density such as `f_X`."""
    return any(
        node.base.tex in NOT_FUNCTIONS or (node.sub and names.is_capital(node.sub.tex[:1]))
        for parent in side.walk()
        if parent.kind == "product"
        for node in parent.parts[:-1]
    )


def _both(link: Link) -> Syntax:
    return joined("list", [link.left, link.right], ",")


def _expanded(symbols: Counter[str], givens: Sequence[Fact]) -> Counter[str]:
    for fact in givens[::-1]:
        if (head := fact.head) and (count := symbols.pop(head, 0)):
            for symbol, times in terms.symbols_in(fact.link.right).items():
                symbols[symbol] += count * times
    return symbols


def _bears(fact: Fact, step: Link, left: Counter[str], right: Counter[str]) -> bool:
    head = fact.head or ""
    if fact.kind == "value":
        if is_numeral(fact.link.right):
            return (head in left) != (head in right)
        return left[head] != right[head]
    if fact.kind != "equation":
        return False
    tex = fact.link.left.tex
    if step.left.tex.count(tex) != step.right.tex.count(tex):
        return _written_in(step, fact).tex != step.tex or terms.is_squared_name(fact.link.left)
    return fact.defines_function and left[head] != right[head]


def _is_circular(fact: Fact, other: Fact) -> bool:
    return _uses(fact, other) and _uses(other, fact) and "value" in (fact.kind, other.kind)
