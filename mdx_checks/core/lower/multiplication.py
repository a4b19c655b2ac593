"""What a product or a quotient of two values is, given their shapes."""

from functools import reduce

from mdx_checks.core.graph.dims import ONE
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.picks import if_long_enough, terms_of
from mdx_checks.core.operators.arithmetic import ADD, DIVIDE, HADAMARD, TIMES, divide
from mdx_checks.core.operators.atoms import filled, ones_like, rational
from mdx_checks.core.operators.indexing import PRODUCT
from mdx_checks.core.operators.matrix import CROSS, KRONECKER, MATMUL, multiply, transpose
from mdx_checks.core.operators.norms import inner
from mdx_checks.core.resolve.reach import LOOSE_SIGNS
from mdx_checks.core.resolve.tree import Expr, Product, Progression
from mdx_checks.model.diagnostics import MathError

Factor = tuple[Node, Syntax]


def product_value(builder: Builder, tree: Product, env: Env) -> Node:
    groups: list[list[Factor]] = []
    for group in tree.groups:
        groups.append([])
        for factor in group:
            node = _factor(builder, factor, env)
            before = groups[-1][-1][0] if groups[-1] else node
            if factor.place.text == "1" and (before.is_row or before.is_matrix):
                # Nobody multiplies by the number 1: `A1` and `x^T 1` mean a vector of ones.
                node = filled(node.graph, (before.shape[1], ONE), 1)
            groups[-1].append((node, factor.place))
    return combine(builder, groups, list(tree.signs))[0]


def _factor(builder: Builder, tree: Expr, env: Env) -> Node:
    if not isinstance(tree, Progression):
        return builder.value(tree, env)
    over, term = terms_of(builder, tree, env)
    if not term.is_scalar:
        raise MathError("unsupported", "a product of matrices with dots is not checked")
    return if_long_enough(over, PRODUCT(over, builder.number(1), term))


def quotient(builder: Builder, top: Factor, bottom: Factor, place: Syntax) -> Node:
    (a, above), (b, below) = top, bottom
    builder.require("nonzero", below, b)
    builder.at(above, below)
    if b.is_scalar:
        return divide(a, b)
    if b.is_matrix and b.is_square:
        message = f"`{place.tex}` divides by a square matrix, entry by entry or by its inverse"
        raise MathError("ambiguous", message, place.span, "write `^{-1}` or `\\oslash`")
    builder.misfits += 1
    if a.is_scalar:
        hint = "entry by entry, write `\\mathbf{1} \\oslash x`"
        if not builder.choose(
            place, "the reciprocal of each entry", "a mistake", hint, "reciprocal"
        ):
            return DIVIDE(a, b)
    return DIVIDE(HADAMARD(a, ones_like(b)), b)


def combine(builder: Builder, groups: list[list[Factor]], signs: list[Syntax]) -> Factor:
    """Juxtaposition binds tightest, then `·`, `×` and `/`, then `⊗` and `⊙`."""
    loose = [n for n, sign in enumerate(signs) if sign.text in LOOSE_SIGNS]
    if loose:
        split = loose[-1]
        left = combine(builder, groups[: split + 1], signs[:split])
        return _join(
            builder, left, signs[split], combine(builder, groups[split + 1 :], signs[split + 1 :])
        )
    result = _juxtapose(builder, groups[0])
    for sign, group in zip(signs, groups[1:], strict=True):
        if sign.text == "/" and len(group) > 1 and _divides_by_first(builder, result, sign, group):
            result = _juxtapose(builder, [_join(builder, result, sign, group[0]), *group[1:]])
        else:
            result = _join(builder, result, sign, _juxtapose(builder, group))
    return result


def _divides_by_first(builder: Builder, top: Factor, sign: Syntax, group: list[Factor]) -> bool:
    if not group[0][0].is_scalar:
        return False
    if not _juxtapose(builder, group)[0].is_scalar:
        return True
    place = joined("product", [top[1], sign, *(written for _, written in group)])
    readings = "a division by all the factors", "by the first"
    return builder.choose(place, *readings, "use `\\frac`, or add brackets")


def _join(builder: Builder, left: Factor, sign: Syntax, right: Factor) -> Factor:
    (a, before), (b, after) = left, right
    place = joined("product", [before, sign, after])
    if sign.text == "/":
        return quotient(builder, left, right, place), place
    builder.at(before, after)
    if sign.text in LOOSE_SIGNS:
        if sign.text == "\\oslash":
            builder.require("nonzero", after, b)
            return DIVIDE(HADAMARD(a, ones_like(b)), b), place
        return (KRONECKER if sign.text == "\\otimes" else HADAMARD)(a, b), place
    if a.is_scalar or b.is_scalar:
        return TIMES(a, b), place
    alike = (a.is_column and b.is_column) or (a.is_row and b.is_row)
    if alike and sign.text in ("\\cdot", "\\bullet"):
        return inner(a, b), place
    if sign.text == "\\bullet" and a.known_shape == b.known_shape:
        hint = "drop the dot, or write `\\langle A, B \\rangle`"
        if builder.choose(place, "a matrix product", "an inner product", hint, "bullet"):
            return inner(a, b), place
    if alike and sign.text == "\\times":
        return (CROSS(a, b) if a.is_column else transpose(CROSS(transpose(a), transpose(b)))), place
    if sign.text == "*" and a.known_shape == b.known_shape:
        hint = "write `\\odot` for the entrywise product"
        if builder.choose(place, "a matrix product", "an entrywise one", hint, "star"):
            return HADAMARD(a, b), place
    return MATMUL(a, b), place


def _juxtapose(builder: Builder, factors: list[Factor]) -> Factor:
    """Scalars commute with the rest, as does a 1×1 product: the `x^T y` of `A x^T y`."""
    if len(factors) == 1:
        return factors[0]
    (whole, before), (part, after) = factors[:2]
    if (
        before.kind == "number"
        and after.kind == "frac"
        and 0 < (rational(part) or 0) < 1
        and all(x.kind == "number" for x in after.parts)
    ):
        place = joined("product", [before, after])
        if builder.choose(place, "a product", "a mixed number", "write `\\cdot` or `+`"):
            return _juxtapose(builder, [(ADD(whole, part), bracketed(place)), *factors[2:]])
    scalars = [node for node, _ in factors if node.is_scalar]
    arrays = [factor for factor in factors if not factor[0].is_scalar]
    last_column = max((n for n, (node, _) in enumerate(arrays) if node.is_column), default=0)
    chains: list[Factor] = []
    for position, (node, written) in enumerate(arrays):
        closed = position < last_column
        if not chains or (node.is_row and not chains[-1][0].is_column and closed):
            chains.append((node, written))
            continue
        left, before = chains.pop()
        builder.at(before, written)
        value = multiply(left, node)
        if value.is_scalar:
            scalars.append(value)
        else:
            chains.append((value, joined("product", [*before.items("product"), written])))
    builder.at(*(written for _, written in chains))
    values = [reduce(TIMES, scalars)] if scalars else []
    values += [reduce(MATMUL, [node for node, _ in chains])] if chains else []
    return reduce(TIMES, values), joined("product", [written for _, written in factors])
