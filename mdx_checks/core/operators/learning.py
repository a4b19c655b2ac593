"""The functions of machine learning. A page that defines one of these names keeps its own."""

from mdx_checks.core.graph.node import Node
from mdx_checks.core.operators.arithmetic import DIVIDE, NEGATE, shift
from mdx_checks.core.operators.atoms import constant
from mdx_checks.core.operators.elementwise import EXP, LOG, MAXIMUM, reciprocal
from mdx_checks.core.operators.function import Composite
from mdx_checks.core.operators.matrix import TOTAL
from mdx_checks.model.diagnostics import MathError


def _softmax(a: Node) -> Node:
    return DIVIDE(EXP(_of_vector(a)), TOTAL(EXP(a)))


def _of_vector(a: Node) -> Node:
    if a.is_matrix:
        message = "of a matrix, this may act on each row, on each column or on all the entries"
        raise MathError("ambiguous", message, None, "apply it to one row, such as `A_{i,:}`")
    return a


SIGMOID = Composite(
    ("sigmoid", "Sigmoid"),
    lambda a: reciprocal(shift(EXP(NEGATE(a)), 1)),
    r"\operatorname{sigmoid}(x) + \operatorname{sigmoid}(-x) = 1",
    entrywise=True,
)
SOFTPLUS = Composite(
    ("softplus", "Softplus"),
    lambda a: LOG(shift(EXP(a), 1)),
    r"\operatorname{softplus}(x) - \operatorname{softplus}(-x) = x",
    entrywise=True,
)
RELU = Composite(
    ("ReLU", "relu", "Relu", "RELU"),
    lambda a: MAXIMUM(a, constant(a.graph, 0)),
    r"\operatorname{ReLU}(x) - \operatorname{ReLU}(-x) = x",
    entrywise=True,
)
SOFTMAX = Composite(
    ("softmax", "Softmax"), _softmax, r"\mathbf{1}^T \operatorname{softmax}(\mathbf{x}) = 1"
)
LOG_SUM_EXP = Composite(
    ("logsumexp", "LogSumExp"),
    lambda a: LOG(TOTAL(EXP(_of_vector(a)))),
    r"\nabla \operatorname{logsumexp}(\mathbf{x}) = \operatorname{softmax}(\mathbf{x})",
)
REDEFINABLE = frozenset(
    spelling for x in (SIGMOID, SOFTPLUS, RELU, SOFTMAX, LOG_SUM_EXP) for spelling in x.spellings
)
