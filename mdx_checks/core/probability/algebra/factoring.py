"""A product taken apart, and its logarithm as a sum."""

from collections.abc import Iterable
from functools import reduce

from mdx_checks.core.graph.node import Graph, Node
from mdx_checks.core.operators import atoms, indexing
from mdx_checks.core.operators.arithmetic import CHOOSE, DIVIDE, HADAMARD, NEGATE, ONLY_IF, TIMES
from mdx_checks.core.operators.elementwise import EXP, LOG, POWER, SQRT, reciprocal, whole_exponent
from mdx_checks.core.operators.substitution import bare
from mdx_checks.core.probability.algebra.degrees import Dependence, folded
from mdx_checks.core.probability.algebra.quantity import Quantity, times

# A higher whole power stays one factor.
_REPEATS = 4


def factors_of(node: Node, dependence: Dependence) -> list[Node]:
    """Their entrywise product is the node. What is a polynomial already is not taken apart."""
    node = bare(node)
    if dependence.degree(node) is not None:
        return [node]
    if node.op in (TIMES, HADAMARD):
        return [factor for arg in node.args for factor in factors_of(arg, dependence)]
    if node.op is NEGATE:
        return [atoms.constant(node.graph, -1), *factors_of(node.args[0], dependence)]
    if node.op is DIVIDE:
        top, bottom = (factors_of(arg, dependence) for arg in node.args)
        for factor in bottom:
            if factor in top:
                top.remove(factor)
            else:
                top.append(reciprocal(factor))
        return top
    if node.op is CHOOSE and node.args[0].is_scalar and atoms.is_zero(node.args[2]):
        return [node.args[0], *factors_of(node.args[1], dependence)]
    if node.op is POWER and (count := whole_exponent(node)) and count <= _REPEATS:
        return factors_of(node.args[0], dependence) * count
    return [node]


def product(graph: Graph, factors: Iterable[Node]) -> Node:
    return reduce(times, factors, atoms.constant(graph, 1))


def logarithm(node: Node, dependence: Dependence) -> Node:
    """Of a positive scalar, with each varying factor a term of its own."""
    node = bare(node)

    def of(part: Node) -> Quantity:
        return Quantity(logarithm(part, dependence))

    op, args = node.op, node.args
    if op is EXP:
        return args[0]
    if not dependence.varies(node):
        return LOG(node)
    if op is TIMES and args[0] is not args[1]:
        return (of(args[0]) + of(args[1])).node
    if op is DIVIDE:
        return (of(args[0]) - of(args[1])).node
    if op is SQRT:
        return (of(args[0]) / 2).node
    if op is TIMES or (op is POWER and (folded(args[0]) or 0) >= 0):
        exponent = args[1] if op is POWER else atoms.constant(node.graph, 2)
        return (of(args[0]) * exponent).node
    if op is ONLY_IF and not dependence.varies(args[0]):
        return ONLY_IF(args[0], of(args[1]).node)
    if op is CHOOSE and not dependence.varies(args[0]) and atoms.is_zero(args[2]):
        return ONLY_IF(args[0], of(args[1]).node)
    if op is indexing.PRODUCT:
        return indexing.SUM(args[0], args[1], of(args[2]).node)
    return LOG(node)
