"""`exp`, `log` and `√` of a square matrix: of the matrix as a whole, or of each entry."""

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.builder import Builder
from mdx_checks.core.operators.arithmetic import TIMES
from mdx_checks.core.operators.atoms import is_constant
from mdx_checks.core.operators.elementwise import EXP, LOG, SQRT
from mdx_checks.core.operators.spectral import MATRIX_EXP, MATRIX_LOG, MATRIX_ROOT

_OF_A_MATRIX: dict[object, tuple[Operator, str]] = {
    EXP: (MATRIX_EXP, "\\exp"),
    LOG: (MATRIX_LOG, "\\log"),
    SQRT: (MATRIX_ROOT, "\\sqrt{\\cdot}"),
}


def _may_be_square(node: Node) -> bool:
    rows, columns = node.known_shape
    letters = dims.letters(dims.minus(rows, columns))
    return node.is_matrix and (rows == columns or any(map(node.graph.sizes.is_free, letters)))


def of_whole_matrix(
    builder: Builder, function: object, operand: Node, place: Syntax
) -> Node | None:
    """None where the function goes entry by entry."""
    if function not in _OF_A_MATRIX or not _may_be_square(operand):
        return None
    operator, name = _OF_A_MATRIX[function]
    if not builder.follows(name, "entrywise function", "matrix function"):
        return None
    if function is not EXP:
        builder.require("domain", place, None)
    builder.at(place)
    return operator(operand)


def raised_to_matrix(builder: Builder, base: Node, exponent: Node, place: Syntax) -> Node | None:
    """`e^A` is the matrix exponential, if `A` is known to be square."""
    if not _may_be_square(exponent):
        return None
    exponent = exponent if is_constant(base, "e") else TIMES(LOG(base), exponent)
    if exponent.is_square:
        return MATRIX_EXP(exponent)
    return of_whole_matrix(builder, EXP, exponent, place)
