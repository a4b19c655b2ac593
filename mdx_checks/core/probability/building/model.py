"""The variables and joint laws of one reading."""

from collections.abc import Callable, Iterable
from functools import cached_property

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import LISTED
from mdx_checks.core.graph.dims import ONE, SCALAR
from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.builder import Builder, Env, Statement
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.calculus import owner
from mdx_checks.core.operators.substitution import bare, substitute
from mdx_checks.core.probability.averaging.drawn import stand_in
from mdx_checks.core.probability.scanning.cast import Part
from mdx_checks.core.probability.scanning.passage import (
    index_letters,
    scoped_uses,
    uses_in,
    varied_in,
)
from mdx_checks.core.probability.scanning.rivals import parameter_key, rivals
from mdx_checks.core.probability.scanning.stated import Facts
from mdx_checks.core.probability.space.joint import Joint
from mdx_checks.core.probability.space.variables import Random
from mdx_checks.core.probability.wording.bracketed import MAIN
from mdx_checks.core.probability.wording.phrase import (
    COMPARING,
    INFORMATION,
    MOMENTS,
    Phrase,
    as_phrase,
    chain,
    equation,
    name_of,
)
from mdx_checks.model.diagnostics import MathError


class Model:
    """`variables` and `joints` are filled in by `construction`, and are lazy within."""

    def __init__(self, facts: Facts, builder: Builder) -> None:
        self.facts, self.cast, self.builder, self.graph = facts, facts.cast, builder, builder.graph
        self.passage = facts.cast.labels.passage
        self.parts = {key: part for key, part in self.cast.parts.items() if self._is_random(part)}
        self.variables: dict[str, Random] = {}
        self.joints: dict[str, Joint] = {}
        # Symbols whose value a hypothesis gives in terms of the variables.
        self.derived: dict[Node, Callable[[], Node]] = {}
        # Hypotheses that the laws bring with them.
        self.relations: list[Relation] = []
        # Fixed symbols that stand for a value of a variable with whole values.
        self.whole_values: set[Node] = set()

    def _is_random(self, part: Part) -> bool:
        return not (
            part.doubt and self.builder.choose(part.sample, *part.doubt, ("random", part.key))
        )

    @property
    def main(self) -> Joint:
        return self.joints[MAIN]

    def random_in(self, *nodes: Syntax) -> list[str]:
        """With a symbol that an equation gives replaced by those that it is made of."""
        found: list[str] = []
        pending = self.cast.random_in(*nodes)
        for key in pending:
            if link := self.facts.equations.get(key):
                pending += [x for x in self.cast.random_in(link.right) if x not in pending]
            elif key in self.parts:
                found.append(key)
        return found

    def variables_in(self, *nodes: Syntax) -> list[Random]:
        return [self.variables[key] for key in self.random_in(*nodes)]

    def variable_at(self, node: Node) -> Random | None:
        """The variable that this node just is."""
        return next((v for v in self.variables.values() if v.symbol is bare(node)), None)

    def key_of(self, variable: Random) -> str:
        return next(key for key, v in self.variables.items() if v is variable)

    def is_event(self, node: Syntax) -> bool:
        part, content = (
            self.parts.get(self.cast.key(node)),
            name_of(node) and self.cast.definition(node),
        )
        return bool(
            as_phrase(node, "event")
            or (part and part.is_event)
            or (content and as_phrase(content, "event"))
        )

    def is_averaged(self, key: str) -> bool:
        """Whether anything asks more of the variable than its stated density."""
        for phrase in self.passage.phrases(*MOMENTS, *INFORMATION, *COMPARING):
            if phrase.role in COMPARING or key in self.random_in(*phrase.main):
                return True
        for phrase in self.passage.phrases("density"):
            events = [x for x in phrase.main if as_phrase(x, "event") and not equation(x)]
            if key in self.random_in(*events):
                return True
        return False

    def is_off_diagonal(self, link: Link, letters: list[str]) -> bool:
        """Whether `i ≠ j`, or `i < j`, goes with this hypothesis."""
        return any(
            {x.left.tex, x.right.tex} == set(letters) and x.sign.text in ("\\ne", "<", ">")
            for x in self.cast.hypotheses
            if x.sign.span.formula == link.sign.span.formula or "delta" not in link.right.tex
        )

    def is_varied(self, letter: str) -> bool:
        """Whether a parameter has several values, or a derivative is taken by it."""
        below = map(varied_in, self.passage.nodes)
        letters = {names.letter_of(name) for x in below if x for name in names.letters_in(x)}
        return letter in letters or len({x.tex for x in self._parameters[letter]}) > 1

    @staticmethod
    def place(node: Syntax) -> Syntax:
        """For a relation that nobody wrote."""
        return chain(node, "=", node)

    def apart(self, node: Syntax) -> Node:
        """Read outside any formula, with each index in it running over what it picks."""
        usage, ranges = self.builder.usage, self.builder.ranges
        letters = {x for use, bound, _ in scoped_uses(node) for x in index_letters(use) - bound}
        running = {x for x in letters if x == LISTED or x in usage.summed}
        return self.builder.read(node, Env(Statement(), {}, {x: ranges.open(x) for x in running}))

    def symbol_of(self, sample: Syntax) -> Node:
        found = owner(self.apart(sample))
        if found is None or found.op is not atoms.INPUT or found.complex:
            message = f"`{sample.tex}` cannot be a random variable here"
            raise MathError(
                "unsupported", message, sample.span, "give it a real set, or another letter"
            )
        return found

    def slot_key(self, item: Syntax) -> str:
        """The same for all the values of one parameter."""
        having = (
            key for key, values in self._parameters.items() if item.tex in (x.tex for x in values)
        )
        return next(having, parameter_key(self.cast, item))

    @cached_property
    def _parameters(self) -> dict[str, list[Syntax]]:
        """Those of the cast, with rivals taken for values of one."""
        found = {letter: list(values) for letter, values in self.cast.parameters.items()}
        merged: dict[str, str] = {}
        for pair in rivals(self.cast, self._is_parameter):
            first, second = (merged.get(x, x) for y in pair for x in [parameter_key(self.cast, y)])
            if first != second and self._are_one(*pair):
                found[first] = [*found.get(first, ()), *found.pop(second, ()), *pair]
                merged = {x: first if to == second else to for x, to in merged.items()}
                merged[second] = first
        return found

    def _is_parameter(self, item: Syntax) -> bool:
        is_value = not isinstance(item, Phrase) and item.kind not in ("dots", "chain")
        return is_value and not (self.random_in(item) or self.is_idle(item))

    def _are_one(self, first: Syntax, second: Syntax) -> bool:
        if set(names.letters_in(first)) & set(names.letters_in(second)):
            return True
        readings = f"another value of `{first.tex}`", "a parameter of its own"
        hint = f"write `{first.tex}'` for another value, or give each density both parameters"
        return not self.builder.choose(second, *readings, hint, "rival parameters")

    @cached_property
    def slots(self) -> dict[str, Node]:
        """For each parameter of the densities, the node that they are built in terms of."""
        found = {}
        for letter, values in self._parameters.items():
            values = [x for x in values if not self.random_in(x) and not self.is_idle(x)]
            plain = sorted(
                (x for x in values if x.kind == "name" and not self.cast.definition(x)),
                key=lambda x: len(x.text),
            )
            node = self.apart((plain or values)[0]) if values else None
            if node:
                found[letter] = node if node.op is atoms.INPUT else stand_in(self.graph, node.shape)
        return found

    def is_idle(self, parameter: Syntax) -> bool:
        """`σ²`, or the bare letter of a family, only recalls what a law is made of."""
        is_bare = parameter.kind == "name" and parameter.text in self.cast.labels.families
        is_power = any(sup.kind == "number" for sup in parameter.sups)
        return (
            (
                is_bare
                and not self.cast.declaration(parameter)
                and self.cast.key(parameter) != self._member_key(parameter)
            )
            or (is_power and self.cast.key(parameter) in self._in_laws)
            or (is_bare and parameter.text in self._indexed_in_laws)
        )

    def _member_key(self, name: Syntax) -> str:
        members = (x for x in self.passage.uses if x.sub and x.base.text == name.text)
        return next(map(self.cast.key, members), "")

    @cached_property
    def _law_uses(self) -> list[Syntax]:
        facts = [
            fact for laws in self.facts.laws.values() for found in laws.values() for fact in found
        ]
        stated = [x for fact in facts for x in (fact.law, fact.formula) if x]
        return [use for node in stated for use in uses_in(node)]

    @cached_property
    def _in_laws(self) -> set[str]:
        return set(map(self.cast.key, self._law_uses))

    @cached_property
    def _indexed_in_laws(self) -> set[str]:
        return {x.base.text for x in self._law_uses if x.sub}

    def implicit(self, env: Env) -> dict[Node, Node]:
        """A call binds the parameters of the stated laws too, though no formula names them."""
        uses = {
            x.tex: x for x in map(names.without_sups, self._law_uses) if x.tex in env.parameters
        }
        bound = {
            self.apart(x): env.parameters[tex]
            for tex, x in uses.items()
            if self.cast.key(x) not in self.parts
        }
        return {old: new for old, new in bound.items() if old.op is atoms.INPUT}

    def resolved(self, node: Node) -> Node:
        """In terms of the variables alone."""
        for _ in self.derived:
            present = self.derived.keys() & reachable([node])
            node = substitute(node, {symbol: self.derived[symbol]() for symbol in present})
        return node

    def grounded(self, node: Node) -> Node:
        return self.main.grounded(self.resolved(node))

    def freed(self, env: Env, nodes: Iterable[Syntax] | None = None) -> Env:
        """Under a mean, a variable is random again, even if a sum outside has given it a value."""
        symbols = {variable.symbol for variable in self.variables.values()}
        wanted = None if nodes is None else {x.tex for x in nodes}
        kept = {
            name: node
            for name, node in env.parameters.items()
            if not (
                (name in self.parts if wanted is None else name in wanted)
                and symbols.isdisjoint(reachable([node]))
            )
        }
        return env if len(kept) == len(env.parameters) else env._replace(parameters=kept)


def new_variable(model: Model, part: Part) -> Random:
    symbol = model.symbol_of(part.sample)
    variable = Random(part.sample.tex.replace(LISTED, "i"), symbol)
    grid = symbol.param.grid
    if grid != SCALAR or part.key in model.facts.samples:
        variable.members = "joint"
        variable.length, variable.block = (
            (grid[0], symbol.param.member) if grid != SCALAR else (symbol.shape[0], SCALAR)
        )
        if (
            grid[1] != ONE or (grid == SCALAR and not symbol.is_column)
        ) and part.key in model.facts.samples:
            message = "a law for the members of a family with two indices is not checked"
            raise MathError("unsupported", message, part.sample.span)
    return variable
