"""Which nodes vary with some others, and whether as polynomials."""

from collections.abc import Iterable
from fractions import Fraction

from mdx_checks.core.graph.node import Node, Operator, reachable
from mdx_checks.core.operators import arithmetic, atoms, elementwise, indexing, matrix
from mdx_checks.core.operators.calculus import tangents
from mdx_checks.core.operators.elementwise import whole_exponent
from mdx_checks.core.operators.substitution import bare, rebuilt

# Each of these is linear in the operands at these positions, taken together.
LINEAR: dict[Operator, tuple[int, ...]] = {
    arithmetic.ADD: (0, 1),
    arithmetic.NEGATE: (0,),
    arithmetic.DIVIDE: (0,),
    arithmetic.CHOOSE: (1, 2),
    arithmetic.ONLY_IF: (1,),
    arithmetic.WHERE_DEFINED: (0,),
    atoms.NAMED: (0,),
    elementwise.CONJUGATE: (0,),
    elementwise.REAL: (0,),
    elementwise.IMAGINARY: (0,),
    indexing.SUM: (2,),
    indexing.PICK: (0,),
    indexing.TABULATE: (2,),
    matrix.TRANSPOSE: (0,),
    matrix.TRACE: (0,),
    matrix.RESHAPE: (0,),
    matrix.STACK: (0, 1),
    matrix.TOTAL: (0,),
}
BILINEAR = (arithmetic.TIMES, arithmetic.HADAMARD, matrix.MATMUL, matrix.KRONECKER)
_LONGEST_CHAIN = 8


class Dependence:
    """Answers are kept, since the same nodes are asked about again and again."""

    def __init__(self, sources: Iterable[Node]) -> None:
        # None is "not as a polynomial".
        self._degrees: dict[Node, int | None] = dict.fromkeys(sources, 1)

    def varies(self, node: Node) -> bool:
        return self.degree(node) != 0

    def degree(self, node: Node) -> int | None:
        known, pending = self._degrees, [node]
        while node not in known:
            unknown = [arg for arg in pending[-1].args if arg not in known]
            if unknown:
                pending += unknown
            elif (top := pending.pop()) not in known:
                known[top] = self._combined(top, [known[arg] for arg in top.args])
        return known[node]

    def is_at_most(self, node: Node, degree: int) -> bool:
        found = self.degree(node)
        return found is not None and found <= degree

    def _combined(self, node: Node, found: list[int | None]) -> int | None:
        degrees = [degree for degree in found if degree is not None]
        if len(degrees) < len(found):
            return None
        if not any(degrees):
            return 0
        if node.op in BILINEAR:
            return sum(degrees)
        if node.op in LINEAR:
            moving = {position for position, degree in enumerate(degrees) if degree}
            return max(degrees) if moving <= set(LINEAR[node.op]) else None
        exponent = whole_exponent(node) if node.op is elementwise.POWER else None
        return None if exponent is None else exponent * degrees[0]


def simplified(root: Node, dependence: Dependence) -> Node:
    """The same value, in forms that show a polynomial for what it is."""
    done: dict[Node, Node] = {}
    for node in reachable([root]) if dependence.degree(root) is None else ():
        if dependence.degree(node) is None:
            done[node] = _simpler(rebuilt(node, (done.get(arg, arg) for arg in node.args)))
    return done.get(root, root)


def _simpler(node: Node) -> Node:
    if node.op is arithmetic.WHERE_DEFINED:
        return node.args[0]
    inner = bare(node.args[0])
    if inner.op.domain in ("positive", "nonnegative") and _may_be_negative(inner.args[0]):
        # `e^{\ln x}` and `(√x)²` are not `x` there, but undefined.
        return node
    if {node.op, inner.op} == {elementwise.LOG, elementwise.EXP}:
        return inner.args[0]
    is_square = node.op is arithmetic.TIMES and node.args[0] is node.args[1]
    is_power = node.op in (elementwise.POWER, matrix.MATRIX_POWER)
    exponent = 2 if is_square else (is_power and whole_exponent(node)) or 1
    if node.op is matrix.MATRIX_POWER and 1 < exponent <= _LONGEST_CHAIN:
        return matrix.chain(*[inner] * exponent)
    if exponent % 2 == 0 and (squared := _square_of(inner)):
        return elementwise.power(squared, atoms.constant(node.graph, exponent // 2))
    return node


def _may_be_negative(node: Node) -> bool:
    """Sums of squares cannot, and what is made from arrays is taken for a length."""
    node = bare(node)
    if (number := folded(node)) is not None:
        return number < 0
    if node.op is arithmetic.TIMES and node.args[0] is node.args[1]:
        return False
    if node.op in (arithmetic.ADD, arithmetic.TIMES, arithmetic.DIVIDE):
        return any(map(_may_be_negative, node.args))
    if node.op is elementwise.POWER and (exponent := whole_exponent(node)):
        return exponent % 2 == 1
    is_length = node.op in (matrix.MATMUL, matrix.TOTAL, matrix.TRACE, indexing.SUM)
    return not (is_length or node.op in (elementwise.EXP, elementwise.ABS, elementwise.SQRT))


def _square_of(node: Node) -> Node | None:
    """For a root, a modulus or a length."""
    if node.op is elementwise.SQRT:
        return node.args[0]
    if node.op is elementwise.ABS and not node.args[0].complex:
        return elementwise.square(node.args[0])
    return None


def slope(function: Node, variable: Node, direction: Node | None = None) -> Node | None:
    """The derivative along `direction`, or along all ones. None is exactly zero."""
    one = atoms.constant(variable.graph, 1) if variable.is_scalar else atoms.ones_like(variable)
    return tangents([function], {variable: direction or one})[0]


def gradient(function: Node, column: Node) -> Node:
    """A column; for a `function` that is a row, a matrix with a row for each variable."""
    graph = column.graph
    if column.is_scalar:
        return slope(function, column) or atoms.zeros_like(function)
    at = indexing.counter(graph, column.shape[0])
    change = slope(function, column, indexing.UNIT(at, param=column.shape[0]))
    return indexing.tabulate(at, None, change or atoms.zeros_like(function))


def folded(node: Node) -> Fraction | None:
    """The number, if the node is plain arithmetic on numbers."""
    node = bare(node)
    if node.op is atoms.FILLED:
        return Fraction(node.param[1]) if node.is_scalar else None
    if node.op not in (arithmetic.ADD, arithmetic.NEGATE, arithmetic.TIMES, arithmetic.DIVIDE):
        return atoms.rational(node)
    first = folded(node.args[0])
    if first is None or node.op is arithmetic.NEGATE:
        return first and -first
    second = first if node.args[1] is node.args[0] else folded(node.args[1])
    if second is None:
        return None
    if node.op is arithmetic.DIVIDE:
        return first / second if second else None
    return first + second if node.op is arithmetic.ADD else first * second
