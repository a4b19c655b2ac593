"""Which conditions need not stand beside a mark, since the formula or a hypothesis ensures them."""

from collections.abc import Container
from functools import lru_cache

from mdx_checks.core.context.names import letters_in
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.signs import RELATION_SIGNS
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.operators import arithmetic, atoms, elementwise, indexing
from mdx_checks.model.problem import Requirement

_MET_IF_POSITIVE = ("positive", "nonnegative", "nonzero", "invertible")
_KEEP_POSITIVE = (
    arithmetic.ADD,
    arithmetic.TIMES,
    arithmetic.DIVIDE,
    atoms.NAMED,
    elementwise.SQRT,
)


def goes_without_saying(
    usage: Usage, requirement: Requirement, place: Syntax, node: Node | None
) -> bool:
    if node is None:
        return False
    stated = _stated_positive(usage)
    if not letters_in(place) or (place.tex in stated and requirement in _MET_IF_POSITIVE):
        return True
    return node.is_scalar and _is_positive(node, requirement == "nonnegative", stated)


@lru_cache(maxsize=16)
def _stated_positive(usage: Usage) -> frozenset[str]:
    """The `x` of `x > 0`, the `S` of `S ≻ 0`, and the `m - n` of `m > n`."""
    found = set()
    for link in usage.hypotheses:
        sign = RELATION_SIGNS.get(link.sign.text)
        if sign and sign.compares in ("<", "≺") and not (link.others or link.ranges):
            low, high = (link.right, link.left) if sign.turned else (link.left, link.right)
            found.add(f"{high.tex} - {low.tex}")
            found.update(x.tex for x in high.items("list") if low.kind == "number")
    return frozenset(found)


def _is_positive(node: Node, or_zero: bool, stated: Container[str], depth: int = 8) -> bool:
    op = node.op
    if op is atoms.CONSTANT:
        return not node.complex
    if node.complex or not depth:
        return False
    if op is atoms.INPUT:
        return node.param.name in stated
    if op is elementwise.POWER:
        return _is_positive(node.args[0], or_zero, stated, depth - 1)
    if op in (atoms.SIZE, elementwise.EXP, elementwise.COSH):
        return True
    if or_zero and (op is elementwise.ABS or (op is arithmetic.TIMES and len(set(node.args)) == 1)):
        return True
    if op is indexing.SUM:
        return _is_positive(node.args[-1], or_zero, stated, depth - 1)
    if op not in _KEEP_POSITIVE or any((atoms.rational(arg) or 0) < 0 for arg in node.args):
        return False
    strict = [_is_positive(arg, or_zero, stated, depth - 1) for arg in node.args]
    if op is arithmetic.ADD and any(strict) and not or_zero:
        return all(_is_positive(arg, True, stated, depth - 1) for arg in node.args)
    return all(strict)
