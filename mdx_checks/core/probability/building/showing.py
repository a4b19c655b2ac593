"""What a counterexample shows of the laws, and which hypotheses may mend a step."""

from collections.abc import Collection, Iterator
from functools import reduce
from itertools import combinations, islice

from mdx_checks.core.graph.node import Exhibit, Node, reachable
from mdx_checks.core.latex.link import Link
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import TIMES
from mdx_checks.core.probability.building.model import Model
from mdx_checks.core.probability.space.joint import Joint
from mdx_checks.core.probability.space.variables import Random
from mdx_checks.core.probability.wording.bracketed import MAIN
from mdx_checks.core.probability.wording.phrase import has_phrase, phrases_in

_PAIRS, _MEANS = 3, 2


def exhibits(model: Model, nodes: Collection[Node]) -> Iterator[Exhibit]:
    """For the laws that these nodes rest on."""
    inputs = {node for node in nodes if node.op is atoms.INPUT}

    def is_drawn(node: Node) -> bool:
        found = (x for x in reachable([node], model.graph.recipes) if x.op is atoms.INPUT)
        return inputs.issuperset(found)

    def column(variable: Random) -> Node:
        """Values that no formula uses as numbers are just counted."""
        if variable.listed or (variable.has_values and is_drawn(variable.member_value)):
            return variable.value if _is_whole(variable) else variable.member_value
        return variable.axis if _is_whole(variable) else variable.position

    for name, joint in model.joints.items():
        letter = "P" if name == MAIN and not joint.is_positive else name
        tabular = [v for v in joint.parents if v.is_tabular and joint.has_asked(v) and v.name]
        used = [v for v in tabular if is_drawn(joint.table(v).chance) and _counts(joint, v)]
        together = [v for v in used if _is_whole(v) or any(v in joint.parents[x] for x in used)]
        alone = [v for v in used if v not in together]
        if together and is_drawn(chance := _chance(joint, together)):
            headings = [_heading(model, v) for v in together]
            values = [
                v.value if v.is_spread and column(v) is v.member_value else column(v)
                for v in together
            ]
            widths = [v.width for v in together if v.width and is_drawn(v.width)]
            if widths:
                headings.append(
                    "\\text{d}" + "\\,\\text{d}".join(v.name for v in together if v.width)
                )
                values.append(reduce(TIMES, widths))
            yield Exhibit((*headings, letter), (*values, chance))
        for variable in alone:
            members = [variable.member] * (variable.members == "independent")
            headings = ["i"] * len(members) + [variable.name, letter]
            yield Exhibit(
                tuple(headings), (*members, column(variable), joint.table(variable).chance)
            )
        for group in joint.groups if joint.is_coupled else ():
            shares = group.shares
            if all(is_drawn(share.node) for share in shares.values()):
                coupled = ", ".join(factor.variable.name for factor in group.factors)
                yield Exhibit(tuple(shares), tuple(x.node for x in shares.values()), coupled)


def _is_whole(variable: Random) -> bool:
    """Whether its outcomes are shown whole, and not as the law of one member."""
    return variable.members not in ("iid", "independent")


def _counts(joint: Joint, variable: Random) -> bool:
    """A named law is shown by its parameters, unless others depend on it."""
    return joint.table(variable).source is None or len(joint.variables) > 1


def _chance(joint: Joint, variables: list[Random]) -> Node:
    one = atoms.constant(variables[0].symbol.graph, 1)
    widths = [width for v in variables if (width := joint.table(v).width)]
    return reduce(TIMES, widths, joint.grounded(joint.integral(one, variables)))


def _heading(model: Model, variable: Random) -> str:
    if model.parts[model.key_of(variable)].is_event:
        return f"\\mathbb{{1}}_{{{variable.name}}}"
    return f"({variable.name})" if variable.members else variable.name.strip()


def mending_hypotheses(model: Model, link: Link) -> Iterator[tuple[str, str]]:
    """Pairs of a hypothesis that authors often leave unsaid, and the words for it."""
    inside = [
        x
        for side in (link.left, link.right)
        for phrase in phrases_in(side)
        for x in (*phrase.main, *phrase.given)
    ]
    keys = [key for key in model.random_in(*inside) if not model.parts[key].doubt]
    variables, joint = [model.variables[key] for key in keys], model.main
    for variable in variables:
        if variable.members in ("joint", "identical", "grid"):
            yield f"{variable.name} \\text{{ independent}}", "the members are independent"
    unlinked = (
        pair for pair in combinations(variables, 2) if not joint.known.hold(pair[:1], pair[1:])
    )
    for a, b in islice(unlinked, _PAIRS):
        yield f"{a.name} \\perp {b.name}", ""
    if len(variables) == 3:
        yield " \\perp ".join(v.name for v in variables), ""
    is_averaged = has_phrase(link.place, "mean", "covariance")
    for variable in variables[:_MEANS] if is_averaged else ():
        if variable.is_tabular and not variable.listed:
            yield f"\\mathbb{{E}}[{variable.name}] = 0", ""
