"""Functions that nothing defines: those declared by a signature, and letters that may be one."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import Declaration, mentions
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, SCALAR, Shape
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.symbols import shape_in
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import ADD, HADAMARD, TIMES, scale
from mdx_checks.core.operators.elementwise import EXP, SIN
from mdx_checks.core.operators.indexing import counter, entry, tabulate
from mdx_checks.core.operators.matrix import MATMUL, RESHAPE, STACK, TOTAL, vec
from mdx_checks.core.resolve.sets import set_in
from mdx_checks.core.resolve.tree import Expr, UnknownCall
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Note


class Application(NamedTuple):
    """A call whose arguments are marked, so that it can be differentiated by them."""

    value: Node
    arguments: list[Node]


def entrywise(function: Callable[[Node], Node], array: Node) -> Node:
    if array.is_scalar:
        return function(array)
    row, column = (counter(array.graph, dim) for dim in array.known_shape)
    return tabulate(row, column, function(atoms.NAMED(entry(array, row, column), param="entry")))


def arbitrary_call(
    builder: Builder, declaration: Declaration, arguments: Sequence[Expr], env: Env
) -> Application:
    assert declaration.content is not None
    domain, codomain = declaration.content.parts
    pieces: list[list[Syntax]] = [[]]
    for factor in domain.items("product"):
        pieces += [[]] if factor.kind == "times" else []
        pieces[-1] += [factor] * (factor.kind != "times")
    *spaces, result = (
        set_in(builder.resolver, space, builder.scope_of(env))
        for space in (*(joined("product", piece) for piece in pieces), codomain)
    )
    *shapes, result_shape = (shape_in(builder, space, env) for space in (*spaces, result))
    if not result.is_whole or result.numbers != "real":
        raise MathError(
            "unsupported", "an arbitrary function must map onto a whole real space", codomain.span
        )
    values = [
        atoms.NAMED(builder.value(x, env), param=(declaration.key, n))
        for n, x in enumerate(arguments)
    ]
    builder.at(arguments[0].place, domain)
    if shapes == [SCALAR] == [result_shape] and len(values) == 1:
        return Application(
            entrywise(lambda x: smooth_function(builder, declaration.key, [x], SCALAR), values[0]),
            values,
        )
    if len(shapes) == 1 < len(values):
        inputs = [reduce(STACK, values)]
    elif len(shapes) == len(values):
        inputs = values
    else:
        raise MathError(
            "definition",
            f"`{declaration.key}` takes {len(shapes)} arguments",
            arguments[0].place.span,
        )
    fitted = [
        HADAMARD(atoms.filled(builder.graph, shape, 1), x)
        for shape, x in zip(shapes, inputs, strict=True)
    ]
    return Application(smooth_function(builder, declaration.key, fitted, result_shape), values)


def smooth_function(builder: Builder, name: str, inputs: list[Node], shape: Shape) -> Node:
    """A random function `W sin(U x + b) + V x`, wide enough for a Hessian of full rank."""
    x = reduce(STACK, map(vec, inputs))
    length, width, height = x.shape[0], dims.plus(x.shape[0], dims.whole(2)), dims.times(*shape)

    def weights(letter: str, rows: dims.Dim, columns: dims.Dim) -> Node:
        key = ("weights", name, letter)
        return builder.nodes.setdefault(key, atoms.raw(builder.graph, (rows, columns)))

    phases = MATMUL(weights("U", width, length), x)
    waves = SIN(ADD(phases, weights("b", width, ONE)))
    value = ADD(MATMUL(weights("W", height, width), waves), MATMUL(weights("V", height, length), x))
    if _must_decay(builder.usage, name):
        builder.notes[Note("decays", (name,))] = None
        value = TIMES(EXP(scale(Fraction(-1, 4), TOTAL(HADAMARD(x, x)))), value)
    else:
        builder.phases[phases] = None
    return RESHAPE(value, param=shape)


def _must_decay(usage: Usage, name: str) -> bool:
    """Whether it is integrated to infinity, with no exponential beside it to hold it down."""
    for integral in usage.survey.integrals:
        low, high, body, _ = integral.parts
        is_endless = "\\infty" in low.tex + high.tex or "\\mathbb{R}" in low.tex
        exponents = [x.tex for x in body.walk() if x.base.text == "e" and x.sups]
        exponents += [body.tex] * ("\\exp" in body.tex)
        is_damped = any(not re.search(r"\b[ij]\b", exponent) for exponent in exponents)
        if is_endless and not is_damped and name in mentions(body):
            return True
    return False


def unknown_call_value(builder: Builder, tree: UnknownCall, env: Env) -> Node:
    values = builder.values(tree.arguments, env)
    value = smooth_function(builder, tree.name.tex, values, SCALAR)
    if len(values) == 1 and (names.is_capital(tree.name.base.text) or not values[0].is_scalar):
        # Nothing tells the shape of the result, so it is that of the product.
        product = builder.value(tree.as_product, env)
        if atoms.rational(values[0]) == 0:
            return smooth_function(builder, tree.name.tex, values, product.shape)
        return TIMES(value, product)
    return value
