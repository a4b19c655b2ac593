"""What can be told of a relation before it is judged, to know where to look."""

from fractions import Fraction
from typing import NamedTuple

from mdx_checks.core.graph.node import Node, depending_on
from mdx_checks.core.graph.program import Run
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.elementwise import POWER
from mdx_checks.core.operators.integers import ARITHMETICAL


class Numbers(NamedTuple):
    """A formula may change at the `named` ones. With `extreme` ones, doubles may see nothing."""

    named: list[float]
    extreme: bool


def numbers_in(run: Run, piecewise: bool) -> Numbers:
    changing = depending_on([x for x in run.values if x.op is atoms.SIZE or x.indices], run.values)
    changing |= run.varying
    numbers, extreme = set(), False
    for node, array in run.values.items():
        if node not in changing and array.size == 1 and node.op is not atoms.FILLED:
            number = abs(array.item())
            numbers.add(number)
            underflowed = number == 0 and node.op.grows and not atoms.is_zero(node)
            extreme |= underflowed or not (number == 0 or 1e-7 < number < 1e7)
    # Small whole numbers and halves are among the usual points already.
    unusual = (
        x
        for x in numbers
        if 1e-30 < x < 1e30 and (x > (1 if piecewise else 4) or 2 * x != int(2 * x))
    )
    return Numbers(sorted(unusual)[:12], extreme)


def is_rational(node: Node) -> bool:
    if node.op is POWER:
        return (atoms.rational(node.args[1]) or Fraction(1, 2)).denominator == 1
    return node.op.smoothness == "rational"


def is_piecewise(relation: Relation) -> bool:
    return any(node.op.smoothness in ("piecewise", "stepwise") for node in relation.operands)


def is_arithmetical(relation: Relation) -> bool:
    """Whether it is about divisors or remainders."""
    return any(node.op in ARITHMETICAL for node in relation.operands)
