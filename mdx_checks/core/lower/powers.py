"""Superscripts, given the shape of what they stand on: transposes, inverses, primes and powers."""

from mdx_checks.core.analysis.bound import VARIABLE
from mdx_checks.core.context.names import is_bold
from mdx_checks.core.graph.node import Node, reachable, symbols_in
from mdx_checks.core.latex.syntax import Syntax, leaf, scripted
from mdx_checks.core.lower.brackets import make_diagonal_square
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.matrix_functions import raised_to_matrix
from mdx_checks.core.operators import atoms, norms
from mdx_checks.core.operators.arithmetic import ADD, DIVIDE, NEGATE, TIMES
from mdx_checks.core.operators.calculus import partials
from mdx_checks.core.operators.elementwise import MAXIMUM, conjugate, power, reciprocal
from mdx_checks.core.operators.indexing import INDEX, as_dim
from mdx_checks.core.operators.matrix import (
    INVERSE,
    MATMUL,
    PSEUDO_INVERSE,
    adjoint,
    matrix_power,
    transpose,
)
from mdx_checks.core.operators.norms import HERMITIAN_POWER, IF_HERMITIAN
from mdx_checks.core.resolve.callees import HIGHEST_ORDER
from mdx_checks.core.resolve.letters.superscripts import is_of_scalars
from mdx_checks.core.resolve.tree import Guess, Marked, Power
from mdx_checks.model.diagnostics import MathError

_ORDERS = [str(order) for order in range(1, HIGHEST_ORDER + 1)]
_VARIABLES = ("x", "t")


def marked_value(builder: Builder, tree: Marked, env: Env) -> Node:
    node, operand, mark = builder.value(tree.base, env), tree.operand, tree.mark
    builder.at(operand)
    if mark[-1] in "TH":
        node = _inverse(builder, node, operand) if mark[0] == "-" else node
        return adjoint(node) if mark[-1] == "H" else transpose(node)
    if mark == "†":
        return adjoint(node) if node.complex else PSEUDO_INVERSE(node)
    if mark == "°":
        if not node.is_scalar:
            raise MathError("unknown-notation", "only a number can be in degrees", tree.place.span)
        return TIMES(node, DIVIDE(atoms.constant(builder.graph, "pi"), builder.number(180)))
    whole = scripted(operand, None, leaf("mark", mark, operand.span))
    if mark == "'" and is_of_scalars(node) and (variable := _running_variable(node, env)):
        return partials(node, variable)
    return {"'": _prime, "+": _plus, "*": _star}[mark](builder, node, operand, whole)


def power_value(builder: Builder, tree: Power, env: Env) -> Node:
    node, operand, sup = builder.value(tree.base, env), tree.operand, tree.exponent.place
    make_diagonal_square(builder, tree.base, env)
    whole = scripted(operand, None, sup)
    order = sup.parts[0] if sup.is_bracket("(") and operand.kind == "bracket" else None
    running = order and _running_variable(node, env)
    variables = [running] if running else symbols_in(node) if order else []
    if order and order.text in _ORDERS and node.is_scalar and len(variables) == 1:
        variable = variables[0]
        for _ in range(int(order.text)):
            node = partials(node, variable)
        return node
    value = _power(builder, node, builder.value(tree.exponent, env), operand, whole)
    if order and order.kind == "name":
        message = f"`{whole.tex}` is read as a power, but may be a derivative"
        builder.doubt(value, whole, message, "a derivative's order must be a number")
    return value


def _running_variable(node: Node, env: Env) -> Node | None:
    """A prime is by the variable of an integral or a limit, or else by one that has a value."""
    inside = reachable([node])
    running = [x for x in env.parameters.values() if any(i.op is not INDEX for i in x.indices)]
    bound = [x for x in env.parameters.values() if x.is_scalar and x is not node]
    found = [x for x in running if x in inside] or [x for x in bound if x in inside]
    if len(found) > 1:
        message = "this prime does not say by which variable"
        raise MathError("ambiguous", message, None, "write `\\frac{d}{dx}`")
    return found[0] if found else None


def _inverse(builder: Builder, node: Node, operand: Syntax) -> Node:
    builder.require("nonzero" if node.is_scalar else "invertible", operand, node)
    return reciprocal(node) if node.is_scalar else INVERSE(node)


def _plus(builder: Builder, node: Node, operand: Syntax, whole: Syntax) -> Node:
    """A pseudo-inverse, or the positive part `(x - 1)^+` of a scalar."""
    hint = "write `\\max(x, 0)` for a positive part"
    if node.is_scalar and not node.complex:
        plain = operand.kind == "bracket" and is_of_scalars(node)
        if plain or builder.choose(whole, "a pseudo-inverse", "a positive part", hint, "+"):
            return MAXIMUM(node, builder.number(0))
    if operand.kind == "bracket" and not node.is_matrix:
        return builder.doubt(
            PSEUDO_INVERSE(node), whole, f"`{whole.tex}` is read as a pseudo-inverse", hint
        )
    return PSEUDO_INVERSE(node)


def _star(builder: Builder, node: Node, operand: Syntax, whole: Syntax) -> Node:
    if node.is_scalar:
        return conjugate(node)
    if not node.complex:
        message = f"`{whole.tex}` is read as a transpose, but a star may mean something else"
        return builder.doubt(
            transpose(node), whole, message, "define the starred name, or use `adj`"
        )
    readings = "the conjugate transpose", "the conjugate"
    second = builder.answer(
        Guess("*", whole, readings, "write `A^H` or `\\overline{A}`", lenient=True)
    )
    return conjugate(node) if second else adjoint(node)


def _usual_variable(builder: Builder, node: Node) -> Node | None:
    """The `x` of `C e^{2x}`, if nothing shows arrays or that a prime is a transpose."""
    symbols, usage = symbols_in(node), builder.usage
    usual = [x for x in symbols if x.param.name in _VARIABLES]
    if len(usual) != 1:
        return None
    variable, written = usual[0], {x.param.name for x in symbols}
    sups = [(x.use.base, sup) for x in usage.survey.occurrences for sup in x.use.sups]
    has_array = any(
        is_bold(x.param.name) or (usage.is_declared(x.param.name) and not x.is_scalar)
        for x in symbols
    )
    if has_array or any(sup.text == "'" and base in written for base, sup in sups):
        return None
    is_raised = any(sup.kind == "number" and base == variable.param.name for base, sup in sups)
    curved = [x for x in reachable([node]) if x.op.smoothness != "rational"]
    return variable if is_raised or variable in reachable(curved) else None


def _may_be_derivative(builder: Builder, node: Node) -> bool:
    """Whether it has a letter that is only likely a vector, or is a formula in `x` or `t`."""
    for symbol in symbols_in(node):
        name = symbol.param.name
        if name in builder.open_kinds and builder.usage.vectors.get(name) == "likely":
            return True
        may_be_number = symbol.is_scalar or name in builder.choices.flipped
        if name in _VARIABLES and symbol is not node and may_be_number:
            return True
    return False


def _prime(builder: Builder, node: Node, operand: Syntax, whole: Syntax) -> Node:
    # A second prime is by the variable of the first.
    if variable := builder.nodes.get(("primed", node)) or _usual_variable(builder, node):
        if variable.is_scalar:
            builder.nodes["primed", slope := partials(node, variable)] = variable
            return slope
        hint = f"add `given: ${variable.param.name} \\in \\mathbb{{R}}$`, or write `^T`"
        message = f"the prime in `{whole.tex}` may be a derivative or a transpose"
        raise MathError("ambiguous", message, whole.span, hint)
    if not is_of_scalars(node):
        if _may_be_derivative(builder, node):
            message = f"the prime in `{whole.tex}` is read as a transpose, but may be a derivative"
            return builder.doubt(adjoint(node), whole, message, "write `^T` or `\\frac{d}{dx}`")
        return adjoint(node)
    variables = symbols_in(node)
    if len(variables) == 1 and variables[0] is not node:
        return partials(node, variables[0])
    # The `n'` beside a count `n` is another name, and no derivative of a constant.
    if not (variables or node.indices or any(x.op is atoms.SIZE for x in reachable([node]))):
        return atoms.zeros_like(node)
    message = (
        f"`{whole.tex}` is a derivative, but `{operand.tex}` is not a function of one variable"
    )
    hint = "write `\\frac{d}{dx}`, or declare the primed name"
    raise MathError("ambiguous", message, whole.span, hint)


def _is_whole(exponent: Node) -> bool:
    """Also where it is made of the counter of a series, which is no size."""
    if exponent.op in (ADD, TIMES, NEGATE, atoms.NAMED) and exponent.indices:
        return all(map(_is_whole, exponent.args))
    return as_dim(exponent) is not None or (exponent.op is VARIABLE and exponent.param.whole)


def _power(builder: Builder, node: Node, exponent: Node, operand: Syntax, whole: Syntax) -> Node:
    builder.at(operand)
    number = atoms.rational(exponent)
    if number == -1 and not (node.is_column or node.is_row):
        return _inverse(builder, node, operand)
    if node.is_scalar:
        if exponential := raised_to_matrix(builder, node, exponent, whole):
            return exponential
        if number is not None and number < 0:
            builder.require("nonzero" if number.denominator == 1 else "positive", operand, node)
        elif (
            (number.denominator > 1) if number is not None else not _is_whole(exponent)
        ) and not node.complex:
            builder.require("nonnegative", operand, node)
        return norms.raised(node, exponent)
    if not node.is_matrix:
        builder.misfits += 1
        hint = "entry by entry, write `x \\odot x`; the squared length is `\\|x\\|^2`"
        second = builder.choose(whole, "a power of each entry", "a mistake", hint, "vector power")
        return MATMUL(node, node) if second else power(node, exponent)
    if number is not None and number.denominator > 1:
        builder.require("semidefinite", operand, node)
        return HERMITIAN_POWER(IF_HERMITIAN(node), exponent)
    if number is not None and number < 0:
        builder.require("invertible", operand, node)
    if not _is_whole(exponent) and symbols_in(exponent):
        message = "the power of a matrix must be a whole number or a plain fraction"
        raise MathError("unsupported", message, whole.span, "add `given: $k \\in \\mathbb{N}$`")
    return matrix_power(node, exponent)
