"""From the facts of a block to its variables and joint laws."""

from functools import partial

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import SCALAR
from mdx_checks.core.graph.node import Node, Symbol
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import IDENTICALLY, INDEPENDENTLY
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.builder import Env, Statement
from mdx_checks.core.lower.relations import read_truth
from mdx_checks.core.operators import atoms, matrix
from mdx_checks.core.operators.elementwise import SIN
from mdx_checks.core.operators.indexing import as_dim
from mdx_checks.core.probability.algebra.degrees import Dependence
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.algebra.roots import NoRootsError, crossings
from mdx_checks.core.probability.averaging.drawn import stand_in
from mdx_checks.core.probability.building import tables
from mdx_checks.core.probability.building.distributions import bounds_of, stated_law
from mdx_checks.core.probability.building.model import Model, new_variable
from mdx_checks.core.probability.laws.named_laws import BERNOULLI, BETA, CATEGORICAL, GAMMA, NORMAL
from mdx_checks.core.probability.laws.record import Distribution, distribution
from mdx_checks.core.probability.scanning.scripted import arguments
from mdx_checks.core.probability.scanning.stated import LawFact
from mdx_checks.core.probability.space.independence import Independent
from mdx_checks.core.probability.space.joint import Joint, StatedLaw
from mdx_checks.core.probability.space.variables import Listed, Members, Random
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
    subject_in,
)
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError

_MOST_VARIABLES = 12
_SHORT_LAWS = (BERNOULLI, CATEGORICAL)


class Construction:
    """`restricting` are the hypotheses that the tables meet by leaving outcomes out."""

    def __init__(self, model: Model) -> None:
        self.model, self.facts, self.cast = model, model.facts, model.cast
        self.uses = {
            key: tables.Uses(model, key) for key in model.parts if key not in self.facts.equations
        }
        if len(self.uses) > _MOST_VARIABLES:
            raise limits.exceeded("the number of random variables", _MOST_VARIABLES)
        # For a variable with an arbitrary smooth density: which part of a mixture it is from.
        self.components: dict[Random, Random] = {}
        self.restricting: list[Link] = []
        for key in self.uses:
            model.variables[key] = self._variable(key)
        for key, link in self.facts.equations.items():
            model.derived[model.symbol_of(model.parts[key].sample)] = partial(
                model.apart, link.right
            )
        self._share_values()
        densities = model.passage.phrases("density")
        for name in dict.fromkeys([MAIN, *map(self.facts.law_name, densities), *self.facts.laws]):
            model.joints[name] = self._joint(
                name, [x for x in densities if self.facts.law_name(x) == name]
            )

    def _variable(self, key: str) -> Random:
        model, uses = self.model, self.uses[key]
        variable = new_variable(model, model.parts[key])
        if variable.members:
            variable.members = self._members(key)
        for fact in uses.laws:
            if not (name_of(fact.subject) or isinstance(fact.subject, Phrase)):
                self._behind(variable, fact)
            elif isinstance(fact.subject, Phrase) and (last := fact.subject.main[-1].sub):
                count = model.builder.read(last, Env(Statement()))
                if (
                    fact.subject.main[0].sub
                    and fact.subject.main[0].sub.tex == "1"
                    and (dim := as_dim(count))
                ):
                    model.graph.sizes.unify(variable.length, dim)
        is_short = not variable.members and all(x.sense.law in _SHORT_LAWS for x in uses.named)
        is_listed = (
            key in self.facts.listed and self.facts.listed[key].base.kind == "bracket"
        ) or key in self.facts.picking
        variable.is_tabular = (
            is_short
            if uses.named
            else is_listed or model.parts[key].is_event or not uses.has_formula
        )
        if variable.is_tabular:
            variable.listed = tables.listing(model, variable, uses) or tables.from_endless_sum(
                model, uses
            )
            if (
                not (
                    variable.listed
                    or variable.members
                    or (uses.laws and not any(x.law for x in uses.laws))
                )
                and uses.needs_a_line
            ):
                variable.is_tabular = False
            elif not variable.listed:
                tables.pin_values(model, variable, uses)
            variable.is_continuous = (
                variable.is_tabular and uses.is_continuous and not variable.members
            )
        return variable

    def _members(self, key: str) -> Members:
        uses, sign = self.uses[key], self.facts.samples.get(key)
        is_shared = any(x.law and x.law.role != "law" for x in uses.laws)
        if sign == IDENTICALLY or (sign == INDEPENDENTLY and is_shared):
            return "iid"
        if sign == INDEPENDENTLY:
            return "independent"
        if is_shared:
            return "identical"
        return (
            "grid"
            if not uses.named and (uses.is_listed_in_densities or key in self.facts.listed)
            else "joint"
        )

    def _behind(self, variable: Random, fact: LawFact) -> None:
        """After `ln Y ~ F`, the variable is the logarithm, and `Y` is made from it."""
        model, symbol = self.model, variable.symbol
        hidden = atoms.symbol(model.graph, Symbol(fact.subject.tex, "value", symbol.shape))
        try:
            level, function = Quantity(hidden), model.apart(fact.subject)
            roots = crossings(function, level, symbol, Dependence([symbol]))
        except NoRootsError:
            roots = []
        roots = [x for x in roots if Dependence([hidden]).varies(x.node)]
        if len(roots) != 1:
            message = f"the law of `{fact.subject.tex}` does not tell that of `{variable.name}`"
            raise MathError("unsupported", message, fact.subject.span)
        model.derived[symbol] = lambda: roots[0].node
        variable.symbol, variable.name = hidden, fact.subject.tex

    def _arbitrary(self) -> dict[Random, str]:
        """The variables whose law has only a letter, and that letter."""
        laws = self.facts.laws[MAIN].items()
        return {
            self.model.variables[key]: x[0].law.sense.name
            for key, x in laws
            if x[0].law and x[0].law.role != "law" and key in self.model.variables
        }

    def _share_values(self) -> None:
        """One law gives one set of values, and so do laws that are compared."""
        first: dict[str, Random] = {}
        are_compared = bool(self.model.passage.phrases(*COMPARING))
        for variable, name in self._arbitrary().items():
            twin = first.setdefault("" if are_compared else name, variable)
            if twin is not variable and twin.is_tabular and variable.is_tabular:
                variable.twin = twin
                twin.is_continuous |= variable.is_continuous

    def _joint(self, name: str, densities: list[Phrase]) -> Joint:
        model = self.model
        own = {key for x in densities for key in model.random_in(*arguments(x))}
        own |= {
            key
            for x in model.passage.phrases("drawn")
            for key in model.random_in(*x.main)
            if any(law in densities for law in x.extra)
        }
        if any(not x.main for x in densities):
            own = own or set(model.variables)
        variables = [
            v
            for key, v in model.variables.items()
            if name == MAIN or key in own or key in self.facts.laws[name]
        ]
        stated = {
            v: law
            for key, v in model.variables.items()
            if v in variables and (law := self._stated(name, key))
        }
        statements = [
            Independent(
                *(frozenset(model.variables_in(*side)) for side in (x.first, x.second, x.given))
            )
            for x in self.facts.separations[name]
            if self.is_plain((*x.first, *x.second, *x.given))
        ]
        statements = [x for x in statements if x.first and x.second]
        for variable in [v for v in variables if not v.is_tabular and v not in stated]:
            variables, statements = self._as_mixture(name, variable, variables, statements, stated)
        letters = {model.slot_key(item) for x in densities for item in (*x.given, *x.extra)}
        compared = [x for phrase in model.passage.phrases(*COMPARING) for x in phrase.main]
        conditional = [x for x in model.passage.phrases(*MOMENTS) if x.given]
        return Joint(
            variables,
            statements,
            stated,
            [node for letter, node in model.slots.items() if letter in letters],
            self._restrictions(variables, stated),
            is_positive=any(
                x.sense.head not in ("\\mathrm{Pr}", "\\mathbb{P}")
                and any(name_of(y) and not model.is_event(y) for y in x.main)
                for x in densities
            )
            or any(not x.main and x in compared for x in densities),
            needs_density=bool(conditional or model.passage.phrases(*INFORMATION))
            or any(name_of(y) or equation(y) for x in densities for y in arguments(x)),
        )

    def is_plain(self, items: tuple[Syntax, ...]) -> bool:
        """Whether each is a variable, or a fixed name, and no function of variables."""
        subjects = [subject_in(x) for x in items]
        return all(
            (name_of(x) or isinstance(x, Phrase))
            and not as_phrase(x, "event")
            and (self.cast.key(x) in self.model.variables or not self.model.random_in(x))
            for x in subjects
        )

    def _stated(self, name: str, key: str) -> StatedLaw | None:
        model, variable = self.model, self.model.variables[key]
        facts = self.facts.laws[name].get(key, [])
        written = [
            x
            for fact in facts
            for x in (*fact.given, *(fact.law.extra if fact.law else ()), fact.formula)
            if x
        ]
        parents = tuple(v for v in model.variables_in(*written) if v is not variable)
        if facts and (facts[0].formula or (facts[0].law and facts[0].law.role == "law")):
            return StatedLaw(parents, partial(stated_law, model, name, variable, facts))
        if not variable.is_tabular:
            return None
        letters = self._arbitrary() if name == MAIN else {}
        alike = [v for v, letter in letters.items() if letter == letters.get(variable)]
        if len(alike) > 1 or variable.members in ("iid", "independent", "identical"):
            return StatedLaw(parents, like=alike[0] if alike and alike[0] is not variable else None)
        return None

    def _as_mixture(
        self,
        name: str,
        variable: Random,
        variables: list[Random],
        statements: list[Independent[Random]],
        stated: dict[Random, StatedLaw],
    ) -> tuple[list[Random], list[Independent[Random]]]:
        """An arbitrary smooth density is a mixture of two, and depends on others through which."""
        graph = self.model.graph
        if any(variable in x.given for x in statements) or variable.members:
            message = f"a smooth density of `{variable.name}` is not checked under these hypotheses"
            raise MathError("unsupported", message, None, "name its law")
        two = atoms.constant(graph, 2)
        component = Random("", stand_in(graph), listed=Listed(two, lambda at: at))
        self.components[variable] = component
        key = self.model.key_of(variable)
        stated[variable] = StatedLaw(
            (component,), partial(self._component, name, key, component), is_alone=True
        )

        def swapped(side: frozenset[Random]) -> frozenset[Random]:
            return frozenset(component if v is variable else v for v in side)

        return [component, *variables], [Independent(*map(swapped, x)) for x in statements]

    def _component(self, name: str, key: str, component: Random) -> Distribution:
        model = self.model
        x, drivers = model.variables[key].symbol, model.joints[name].parameters
        which = Quantity(component.symbol)

        def varying(shape: dims.Shape) -> Quantity:
            turn = which * atoms.raw(model.graph, shape) + atoms.raw(model.graph, shape)
            for driver in drivers:
                turn += Quantity(
                    matrix.TOTAL((Quantity(driver) * atoms.raw(model.graph, driver.shape)).node)
                )
            return turn.apply(SIN)

        ends = [end and end.tex for end in bounds_of(model, key)]
        if ends == ["0", None]:
            return distribution(GAMMA, (varying(SCALAR) + 3, (2 * varying(SCALAR)).exp()))
        if ends == ["0", "1"]:
            return distribution(BETA, (varying(SCALAR) + 3, varying(SCALAR) + 3))
        if any(ends):
            message = f"a smooth density of `{key}` is checked on ℝ, on (0, ∞) or on [0, 1] only"
            raise MathError("unsupported", message, None, "name its law")
        spread = (2 * varying(SCALAR) - 1).exp()
        if not x.is_scalar:
            root = varying((x.shape[0], x.shape[0]))
            spread = root.apply(
                matrix.MATMUL, matrix.transpose(root.node)
            ) + spread * atoms.identity(model.graph, x.shape[0])
        return distribution(NORMAL, (2 * varying(x.shape), spread))

    def _restrictions(
        self, variables: list[Random], stated: dict[Random, StatedLaw]
    ) -> list[tuple[list[Random], "partial[Node]"]]:
        found = []
        for link in self.facts.pointwise:
            about = self.model.variables_in(link.left, link.right)
            if (
                not about
                or not set(about) <= set(variables)
                or (len(about) == 1 and not about[0].listed)
            ):
                continue
            is_equation = link.sign.text == "=" and not all(v.listed for v in about)
            if len(about) == 1 and (
                about[0] in stated or link.sign.text == "\\in" or about[0].members
            ):
                continue
            if is_equation or any(v in stated or v.members for v in about):
                message = "a hypothesis that ties these random variables together is not checked"
                raise MathError(
                    "unsupported",
                    message,
                    link.extent,
                    "define one of them from the others, with `:=`",
                )
            found.append((about, partial(indicator, self.model, link)))
            self.restricting.append(link)
        return found


def indicator(model: Model, link: Link) -> Node:
    """1 at the outcomes where a hypothesis holds."""

    sign = {"\\subseteq": "\\le", "\\supseteq": "\\ge"}.get(link.sign.text, link.sign.text)
    holds = read_truth(model.builder, chain(link.left, sign, link.right), Env(Statement()))
    return model.resolved(holds)
