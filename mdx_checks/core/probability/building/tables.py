"""Which variables get a table, and what values stand in it."""

from functools import reduce
from math import prod

import numpy as np

from mdx_checks.core.context import names
from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, SCALAR
from mdx_checks.core.graph.node import Graph, Node
from mdx_checks.core.graph.sizes import INFERRED, SPARE
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.operators import atoms, indexing, matrix
from mdx_checks.core.operators.arithmetic import shift
from mdx_checks.core.operators.calculus import owner
from mdx_checks.core.operators.elementwise import MINIMUM
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.building.distributions import bounds_of
from mdx_checks.core.probability.building.model import Model
from mdx_checks.core.probability.laws.law_operators import DIGIT, SETTLED
from mdx_checks.core.probability.laws.named_laws import BERNOULLI, CATEGORICAL
from mdx_checks.core.probability.scanning.choices import whole_range
from mdx_checks.core.probability.scanning.passage import varied_in
from mdx_checks.core.probability.scanning.scripted import arguments
from mdx_checks.core.probability.scanning.stated import LawFact
from mdx_checks.core.probability.scanning.totals import INTEGRAL, free_uses
from mdx_checks.core.probability.space.variables import Listed, Random
from mdx_checks.core.probability.wording.phrase import (
    INFORMATION,
    Phrase,
    as_phrase,
    equation,
    has_phrase,
    name_of,
    phrases_in,
    subject_in,
)
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Note

# Whole values in a row always pass the first of these, and the second if the formula names it.
_SURELY_PASSED, _LONGEST_ROW = 2, 64
# Where the values start of a variable that may be any whole number.
_LEAST_INTEGER = -2


def subject_of(model: Model, over: Phrase) -> Syntax:
    """The variable whose values a sum or an integral runs over."""
    name = over.extra[0]
    if model.cast.key(name) in model.parts:
        return name
    found = (equation(x) for x in phrases_in(over.main[0], "event"))
    pairs = [pair for sides in found if sides for pair in (sides, sides[::-1])]
    return next((subject for subject, value in pairs if value.tex == name.tex), name)


class Uses:
    """How the block treats one variable."""

    def __init__(self, model: Model, key: str) -> None:
        self.model, self.key, cast = model, key, model.cast
        passage = model.passage
        self.laws: list[LawFact] = [
            x for laws in model.facts.laws.values() for x in laws.get(key, ())
        ]
        self.sums = [x for x in passage.phrases("over") if cast.key(subject_of(model, x)) == key]
        self.values = [
            value
            for event in passage.phrases("event")
            if (sides := equation(event))
            for subject, value in (sides, sides[::-1])
            if name_of(subject)
            and cast.key(subject) == key
            and not (name_of(value) and cast.key(value) in model.parts)
        ]
        self.densities = [
            x
            for x in passage.phrases("density")
            if key in model.random_in(*map(subject_in, arguments(x)))
        ]

    @property
    def named(self) -> list[Phrase]:
        return [x.law for x in self.laws if x.law and x.law.role == "law"]

    @property
    def is_continuous(self) -> bool:
        return any(x.sense.name == INTEGRAL for x in self.sums)

    @property
    def has_formula(self) -> bool:
        """One that can be integrated. With an arbitrary function in it, it may diverge."""
        functions = {
            d.subject.base for d in self.model.builder.usage.declarations if d.kind == "signature"
        }
        formulas = [x.formula for x in self.laws if x.formula and not x.value]
        return any(functions.isdisjoint(names.letters_in(x)) for x in formulas)

    @property
    def needs_a_line(self) -> bool:
        """Whether its density must be a function on the real line, and not just a table."""
        return (
            (self.is_continuous and any(map(self._is_off_the_table, self.sums)))
            or any(map(self._varies_its_density, self.model.passage.sides))
            or any(map(self._changes_variable, self.densities))
        )

    def _is_off_the_table(self, over: Phrase) -> bool:
        """Whether this integral is over a part of its range, or has a weight that is no table."""
        model, body = self.model, over.main[0]
        ends = [x and x.tex for x in bounds_of(model, self.key)]
        limits = [x and x.tex for x in names.finite_ends(over.given)]
        densities = [x for x in phrases_in(body, "density") if x in self.densities]
        own = any(self.key in model.random_in(*map(subject_in, x.main)) for x in densities)
        laws = phrases_in(body, "law")
        named = any(x.main and over.extra[0].tex in free_uses(x.main[0]) for x in laws)
        is_arbitrary = not model.builder.usage.functions.isdisjoint(names.letters_in(body))
        return bool(limits and limits != ends) or named or not (own or is_arbitrary)

    def _varies_its_density(self, side: Syntax) -> bool:
        """Whether a derivative or a plain integral is by a letter at which its density is taken."""
        below = (x.parts[3] if x.kind == "integral" else varied_in(x) for x in side.walk())
        letters = {letter for x in below if x for letter in names.letters_in(x)}
        items = [x for y in phrases_in(side, "density") if y in self.densities for x in y.main]
        return any(
            self.key in self.model.random_in(x) and not letters.isdisjoint(names.letters_in(x))
            for x in items
        )

    def _changes_variable(self, density: Phrase) -> bool:
        """As in `f_X(y - x)`, or the density of a name that is defined through it."""
        if density.sense.head not in ("f", "F") and not self.is_continuous:
            return False
        return any(
            self.model.cast.definition(subject) or not (name_of(value) or value.kind == "number")
            for subject, value in filter(None, map(equation, density.main))
            if self.key in self.model.random_in(subject)
        )

    @property
    def is_listed_in_densities(self) -> bool:
        entropies = self.model.passage.phrases(*INFORMATION)
        listed = [
            x
            for phrase in (*self.densities, *entropies)
            for x in arguments(phrase)
            if not as_phrase(x, "event") or equation(x)
        ]
        return self.key in self.model.random_in(*listed)


def _run(low: Node, count: Node) -> Listed:
    return Listed(count, lambda at: (Quantity(at) + shift(low, -1)).node)


def _onwards(low: Node) -> Listed:
    """For whole values with no end: as many as an arbitrary law takes."""
    return _run(low, atoms.size(low.graph, dims.plus(dims.letter(SPARE), dims.whole(2))))


def _with_far_ends(model: Model, values: Listed, is_signed: bool) -> Listed:
    """Move the last value out, and the first if `is_signed`, so that no bound holds by chance.

    A sum over all the values needs them in a row.
    """
    passage, graph = model.passage, model.graph
    numbers = {x: _magnitude(x) for x in passage.nodes}
    if passage.phrases("over") or any(map(names.is_infinite, passage.nodes)):
        if large := next((x for x, size in numbers.items() if size > _LONGEST_ROW), None):
            message = f"a sum over all of a count's values is not tried as far as `{large.tex}`"
            raise MathError("unsupported", message, large.span, "put a letter for this number")
        return values
    is_small = all(size <= _SURELY_PASSED for size in numbers.values())
    if is_small and all(link.sign.text == "=" for link in passage.body):
        return values
    up = Quantity(atoms.whole_steps(graph, SCALAR))
    down = Quantity(atoms.whole_steps(graph, SCALAR)) if is_signed else None

    def value(at: Node) -> Node:
        moved = (Quantity(at) - values.count).has_sign(0, 1).apply(SETTLED) * up + values.value(at)
        if down is not None:
            moved -= (Quantity(at) - 1).has_sign(-1, 0).apply(SETTLED) * down
        return moved.node

    return Listed(values.count, value)


def _magnitude(node: Syntax) -> float:
    """Of a number or a power of one, such as `10^3`. Anything else has none."""
    if node.base.kind != "number" or not all(x.kind == "number" for x in node.sups):
        return 0
    return float(np.power(float(node.base.text), prod(float(x.text) for x in node.sups)))


def _from_one(graph: Graph) -> Listed:
    """As many as what they pick from."""
    return _run(atoms.constant(graph, 1), atoms.size(graph, graph.sizes.fresh(INFERRED)))


def _among(values: Node, count: dims.Dim, member: dims.Shape) -> Listed:
    one = atoms.constant(values.graph, 1)
    return Listed(
        atoms.size(values.graph, count),
        lambda at: indexing.PICK(values, at, one, param=(member, (count, ONE))),
    )


def listing(model: Model, variable: Random, uses: Uses) -> Listed | None:
    graph, key, facts = model.graph, uses.key, model.facts
    one, zero = atoms.constant(graph, 1), atoms.constant(graph, 0)
    records = {x.sense.law for x in uses.named}
    space = facts.listed.get(key)
    if records and space and space.kind == "bracket" and not _suits(space, BERNOULLI in records):
        message = f"this law of `{variable.name}` does not take the values `{space.tex}`"
        hint = "`Bern` takes 0 and 1, and `Cat` 1 to K: define other values with `:=`"
        raise MathError("hypotheses", message, space.span, hint)
    if model.parts[key].is_event or BERNOULLI in records:
        return _run(zero, atoms.constant(graph, 2))
    if CATEGORICAL in records:
        count = dims.times(*model.apart(uses.named[0].extra[0]).shape)
        if space and (ends := whole_range(space)):
            graph.sizes.unify(count, indexing.as_dim(model.apart(ends[1])) or count)
        elif (
            space and space.is_bracket("\\{") and space.parts[0].items("list")[-1].kind == "number"
        ):
            graph.sizes.unify(count, dims.whole(len(space.parts[0].items("list"))))
        return _run(one, atoms.size(graph, count))
    if space is None:
        return _from_one(graph) if key in facts.picking else None
    if key in facts.one_hot:
        length = variable.symbol.shape[0]
        return Listed(atoms.size(graph, length), lambda at: indexing.UNIT(at, param=length))
    each = _listed(model, space.base, space)
    if variable.member_shape == SCALAR or not space.sups or space.base.kind != "bracket":
        return each
    length = variable.member_shape[0]
    entry = indexing.counter(graph, length)
    return Listed(
        (Quantity(each.count) ** atoms.size(graph, length)).node,
        lambda at: indexing.tabulate(
            entry, None, each.value(shift(DIGIT(shift(at, -1), entry, each.count), 1))
        ),
    )


def _suits(space: Syntax, is_binary: bool) -> bool:
    items = space.parts[0].items("list")
    if is_binary:
        return {item.tex for item in items} == {"0", "1"}
    return (
        len(items) == 1
        or items[0].unsigned.kind != "number"
        or (items[0].tex == "1" and names.counts_in_ones(items))
    )


def _listed(model: Model, base: Syntax, space: Syntax) -> Listed:
    graph = model.graph
    if ends := whole_range(base):
        low, high = (model.apart(end) for end in ends)
        return _run(low, (Quantity(high) - low + 1).node)
    items = base.parts[0].items("list") if base.kind == "bracket" else ()
    if not items or names.is_dots(items[-1]):
        if items:
            names.require_ones(items)
            return _with_far_ends(model, _onwards(model.apart(items[0])), is_signed=False)
        least = names.least_whole(space)
        values = _onwards(atoms.constant(graph, _LEAST_INTEGER if least is None else least))
        return _with_far_ends(model, values, is_signed=least is None)
    if any(map(names.is_dots, items)):
        family = model.symbol_of(items[-1])
        last = items[-1].sub and indexing.as_dim(model.apart(items[-1].sub))
        graph.sizes.unify(family.param.grid[0], last or family.param.grid[0])
        return _among(family, family.param.grid[0], family.param.member)
    nodes = [model.apart(item) for item in items]
    return _among(reduce(matrix.STACK, nodes), dims.whole(len(nodes)), nodes[0].shape)


def pin_values(model: Model, variable: Random, uses: Uses) -> None:
    """A value whose probability is asked for must be one that the variable can take."""
    builder = model.builder
    bound = {x.extra[0].tex for x in model.passage.phrases("over")}
    bound |= {x.tex for d in builder.usage.declarations for x in d.parameters}
    running = builder.usage.summed | builder.usage.free_indices
    pins: dict[Node, Syntax] = {}
    for value in uses.values:
        letters = free_uses(value)
        if value.tex in running and (listed := _through_a_sum(model, variable, value)):
            variable.listed = listed
            return
        if (
            not letters.isdisjoint(running)
            or model.random_in(value)
            or has_phrase(value)
            or (not letters.isdisjoint(bound) and not _is_free(model, value))
        ):
            continue
        node = model.apart(value)
        node = (
            (owner(node) or node)
            if node.indices or (value.base.text in model.cast.labels.families and value.sub)
            else node
        )
        if not node.indices and (
            node.op is atoms.INPUT or node.known_shape == variable.member_shape
        ):
            pins.setdefault(node, value)
    variable.pinned = list(pins)
    variable.is_told_apart |= bool(pins)
    is_complete = variable.name in model.facts.values.complete
    if (
        len(pins) > 1
        and not is_complete
        and all(
            x.kind == "number" or variable.name in model.facts.values.numbered
            for x in pins.values()
        )
    ):
        written = ", ".join(x.tex for x in pins.values())
        hint = f"if it does, add `given: ${variable.name.strip()} \\in \\{{{written}\\}}$`"
        if variable.name in model.facts.values.numbered:
            chances = " + ".join(f"p({x.tex})" for x in pins.values())
            hint = f"if it does, add `given: ${chances} = 1$`"
        readings = "taking other values too", f"taking only `{written}`"
        is_complete = builder.choose(
            model.parts[uses.key].sample, *readings, hint, ("values", uses.key)
        )
    elif is_complete and pins:
        builder.notes[Note("all values", (", ".join(x.tex for x in pins.values()),))] = None
    if is_complete and pins:
        count = dims.plus(*map(variable.room_for, pins))
        variable.listed = _among(reduce(matrix.STACK, pins), count, variable.member_shape)


def _is_free(model: Model, value: Syntax) -> bool:
    """Whether a letter that a sum binds somewhere also stands outside any."""
    return any(
        free_uses(value) <= free_uses(side)
        for link in model.passage.body
        for side in (link.left, link.right)
    )


def _through_a_sum(model: Model, variable: Random, value: Syntax) -> Listed | None:
    """`Σ_{k=1}^K P(Z = k)` suggests that these are the values, but there may be one more."""
    for sign in model.passage.nodes:
        sub = sign.sub if sign.base.text == "sum" else None
        if sub and sign.sups and sub.kind == "chain" and sub.parts[0].tex == value.tex:
            low, high = (model.apart(x) for x in (sub.parts[2], sign.sups[0]))
            if (
                indexing.as_dim(low) is None
                or indexing.as_dim(high) is None
                or low.indices
                or high.indices
            ):
                continue
            listed = f"{sub.parts[2].tex}, \\dots, {sign.sups[0].tex}"
            hint = f"add `given: ${variable.name} \\in \\{{{listed}\\}}$`"
            has_more = model.builder.choose(
                sign,
                f"running over all the values of `{variable.name}`",
                "over some",
                hint,
                ("values", variable.name),
            )
            return _run(low, (Quantity(high) - low + (1 + has_more)).node)
    return _from_one(model.graph)


def from_endless_sum(model: Model, uses: Uses) -> Listed | None:
    """`Σ_{k=0}^∞ P(X = k)` is about a variable with whole values from there on."""
    firsts = [x.given[0] for x in uses.sums if x.sense.name != INTEGRAL and x.given]
    if any(names.is_infinite(first) for first in firsts):
        return _onwards(atoms.constant(model.graph, _LEAST_INTEGER))
    return _onwards(reduce(MINIMUM, dict.fromkeys(map(model.apart, firsts)))) if firsts else None
