"""The interpreter of a block with probability in it: its phrases, its steps and its hypotheses."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from mdx_checks.core.graph.node import Node
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import INDEPENDENT, LAW_SIGNS
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.relations import relation_of
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import TIMES, spread, test
from mdx_checks.core.probability.building import implications, law_steps
from mdx_checks.core.probability.building.asking import Asking, open_size
from mdx_checks.core.probability.building.construction import Construction
from mdx_checks.core.probability.building.model import Model
from mdx_checks.core.probability.building.proportion import proportional
from mdx_checks.core.probability.building.showing import exhibits, mending_hypotheses
from mdx_checks.core.probability.building.summing import over_values
from mdx_checks.core.probability.building.targets import Targets
from mdx_checks.core.probability.scanning.stated import Facts, without_constant
from mdx_checks.core.probability.wording.phrase import Phrase, as_phrase

_METHODS: dict[str, Callable[[Asking, Phrase, Env], Node]] = {
    "mean": Asking.mean,
    "covariance": Asking.covariance,
    "correlation": Asking.covariance,
    "density": Asking.density,
    "entropy": Asking.entropy,
    "information": Asking.information,
    "divergence": Asking.divergence,
    "cross entropy": Asking.divergence,
    "law": Asking.law,
    "event": Asking.event,
    "over": over_values,
    "either": Asking.either,
    "valued": Asking.valued,
    "statement": Asking.members,
}


class Probability:
    def __init__(self, facts: Facts, builder: Builder) -> None:
        self.facts, self.builder = facts, builder
        self.model = Model(facts, builder)
        self.asking = Asking(self.model)
        self._free: set[Node] = set()
        builder.interpreter = self
        builder.graph.exhibits = partial(exhibits, self.model)
        self.construction, self.targets = Construction(self.model), Targets(self.model)

    def value(self, node: Syntax, env: Env) -> Node:
        assert isinstance(node, Phrase)
        if node.role == "size":
            return open_size(self.builder, node)
        found = _METHODS[node.role](self.asking, node, env)
        if found.args and node.role != "either":
            self.builder.graph.captions.setdefault(found, node.tex)
        return found

    def relations(
        self,
        link: Link,
        neighbours: Sequence[Link],
        env: Env,
        plainly: Callable[[], list[Relation]],
    ) -> list[Relation]:
        construction, targets = self.construction, self.targets
        is_hypothesis = link in self.builder.usage.hypotheses
        is_separation = any(
            x.link is link and not construction.is_plain(x.first + x.second + x.given)
            for found in self.facts.separations.values()
            for x in found
        )
        if link in targets.met:
            met = targets.met[link]
            value = self.model.grounded(met.member_value if met.is_tabular else met.symbol)
            return [Relation("=", value, value, link.place)]
        if link in construction.restricting or (link in self.facts.stated and not is_separation):
            side = as_phrase(link.left, "statement")
            for subject in side.main if side and link.ranges else ():
                # This ties a family's length to the range that is stated beside its law.
                self.builder.read(subject, env)
            return []
        found = self._unclosed(link, neighbours, env, plainly)
        if is_hypothesis and link in self.facts.pointwise:
            found += implications.surely(self.model, link)
        return [self._closed(relation, is_hypothesis) for relation in found]

    def _unclosed(
        self,
        link: Link,
        neighbours: Sequence[Link],
        env: Env,
        plainly: Callable[[], list[Relation]],
    ) -> list[Relation]:
        sign, side = link.sign.text, as_phrase(link.left, "statement")
        chain = link.chain_among(neighbours)
        if side and sign in LAW_SIGNS:
            return law_steps.has_law(self.asking, link, side, env)
        if side and sign in ("\\perp", INDEPENDENT):
            return law_steps.are_independent(self.asking, link, chain, env)
        if sign in ("\\subseteq", "\\supseteq"):
            left, right = (self.asking.read(x, env) for x in (link.left, link.right))
            part, whole = (left, right) if sign == "\\subseteq" else (right, left)
            return [relation_of("≤", part, whole, link.place, env)]
        has_constant = sign == "=" and any(map(without_constant, (link.left, link.right)))
        is_primitive = any(x.kind == "integral" for y in chain for x in y.walk())
        if sign == "\\propto" or (has_constant and not is_primitive):
            return proportional(self.asking, link, chain, env)
        return plainly()

    def _closed(self, relation: Relation, is_hypothesis: bool) -> Relation:
        """A relation with a random side is for every outcome that can occur."""
        model, joint = self.model, self.model.main
        sides = [model.resolved(x) for x in (relation.left, relation.right)]
        free = joint.used_in(*sides)
        self._free.update(v.symbol for v in free)
        if not free and sides == [relation.left, relation.right]:
            return relation
        if relation.left is relation.right and not relation.subject:
            return relation
        guard = relation.guard
        for variable in free if is_hypothesis and len(free) == 1 else ():
            picks = {pick for side in sides for pick in variable.picks(side)}
            if (
                variable.is_tabular
                and len(picks) == 1
                and not any(x.indices for x in sides if x not in picks)
                and not picks.isdisjoint(sides)
            ):
                # What holds of any member is said of the values, where a recipe can meet it.
                value = variable.member_value
                sides, guard = [value if x in picks else spread(x, value) for x in sides], None
        left, right = map(joint.grounded, sides)
        tabular = {v for v in joint.used_in(left, right) if v.is_tabular}
        has_gaps = (
            not joint.is_positive or joint.restrictions or not tabular.isdisjoint(joint.stated)
        )
        if tabular and has_gaps and not is_hypothesis:
            possible = test(
                joint.grounded(joint.integral(atoms.constant(model.graph, 1), tabular)), 1
            )
            guard = TIMES(guard, possible) if guard else possible
        subject = relation.subject and joint.grounded(relation.subject)
        return replace(
            relation, left=left, right=right, guard=guard and model.grounded(guard), subject=subject
        )

    def suggestions(self, link: Link) -> Iterable[tuple[str, str]]:
        return mending_hypotheses(self.model, link)

    def implied(self) -> list[Relation]:
        """The hypotheses that the laws bring. They are known once everything else has been read."""
        construction = self.construction
        found = implications.implied(self.model, construction, self._free)
        implications.describe(self.model, construction)
        return found
