"""Functions that nothing defines: those declared by a signature, and letters that may be one."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, SCALAR, Shape
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.parser import not_checked
from mdx_checks.core.latex.spellings import STATISTICAL_NAMES
from mdx_checks.core.latex.syntax import Syntax, joined, leaf
from mdx_checks.core.meaning import names
from mdx_checks.core.meaning.names import Use
from mdx_checks.core.meaning.reader import Env, Reader
from mdx_checks.core.meaning.scope import Declaration
from mdx_checks.core.meaning.sets import space_of
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import ADD, HADAMARD, TIMES
from mdx_checks.core.operators.elementwise import SIN
from mdx_checks.core.operators.indexing import counter, entry, tabulate
from mdx_checks.core.operators.matrix import MATMUL, RESHAPE, STACK, vec
from mdx_checks.model.diagnostics import MathError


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
    reader: Reader, declaration: Declaration, arguments: list[Syntax], env: Env
) -> Application:
    assert declaration.content is not None
    domain, codomain = declaration.content.parts
    pieces: list[list[Syntax]] = [[]]
    for factor in domain.items("product"):
        pieces += [[]] if factor.kind == "times" else []
        pieces[-1] += [factor] * (factor.kind != "times")
    shapes = [space_of(reader, joined("product", piece), env).shape for piece in pieces]
    result = space_of(reader, codomain, env)
    if not result.is_whole or result.numbers != "real":
        raise MathError(
            "unsupported", "an arbitrary function must map onto a whole real space", codomain.span
        )
    values = [
        atoms.NAMED(reader.value(x, env), param=(declaration.key, n))
        for n, x in enumerate(arguments)
    ]
    reader.at(arguments[0], domain)
    if shapes == [SCALAR] == [result.shape] and len(values) == 1:
        return Application(
            entrywise(lambda x: _smooth(reader, declaration.key, [x], SCALAR), values[0]), values
        )
    if len(shapes) == 1 < len(values):
        inputs = [reduce(STACK, values)]
    elif len(shapes) == len(values):
        inputs = values
    else:
        raise MathError(
            "definition", f"`{declaration.key}` takes {len(shapes)} arguments", arguments[0].span
        )
    fitted = [
        HADAMARD(atoms.filled(reader.graph, shape, 1), x)
        for shape, x in zip(shapes, inputs, strict=True)
    ]
    return Application(_smooth(reader, declaration.key, fitted, result.shape), values)


def _smooth(reader: Reader, name: str, inputs: list[Node], shape: Shape) -> Node:
    """A random function `W sin(U x + b) + V x`, wide enough for a Hessian of full rank."""
    x = reduce(STACK, map(vec, inputs))
    length, width, height = x.shape[0], dims.plus(x.shape[0], dims.whole(2)), dims.times(*shape)

    def weights(letter: str, rows: dims.Dim, columns: dims.Dim) -> Node:
        key = ("weights", name, letter)
        return reader.nodes.setdefault(key, atoms.raw(reader.graph, (rows, columns)))

    waves = SIN(ADD(MATMUL(weights("U", width, length), x), weights("b", width, ONE)))
    value = ADD(MATMUL(weights("W", height, width), waves), MATMUL(weights("V", height, length), x))
    return RESHAPE(value, param=shape)


def may_be_call(reader: Reader, use: Use, bracket: Syntax, env: Env) -> bool:
    """Whether an undeclared letter before a bracket might be a function."""
    usage, base = reader.usage, use.base
    known = (
        names.IDENTITIES,
        names.ONES,
        names.CONSTANTS,
        usage.sizes,
        usage.free_indices,
        usage.by_base,
    )
    if env.bound(use.key()) or use.key() in usage.alone or any(base in table for table in known):
        return False
    if base in STATISTICAL_NAMES and not use.sups:
        raise not_checked(STATISTICAL_NAMES[base], bracket.span)
    is_entry = use.sub is not None and any(
        twin in usage.by_base or twin in usage.alone or twin in env.parameters
        for twin in usage.twins(base, 2)
    )
    plain_power = any(sup.tex != "'" and not names.is_mark(sup) for sup in use.sups)
    indexed = (base, "_") in usage.indexed or (base, "^") in usage.indexed
    obvious = is_entry or plain_power or indexed or names.is_bold(base) or names.is_word(base)
    return bracket.is_bracket("(") and not obvious


def undeclared_call(reader: Reader, name: Syntax, bracket: Syntax, env: Env) -> Node | None:
    """The reading as an arbitrary function, or None for the reading as a product."""
    whole = joined("product", [name, bracket])
    base, arguments = name.base.text, names.arguments_of(bracket)
    hint = f"add `given: ${base}(x) := …$`, or `given: ${base} \\in \\mathbb{{R}}$`"
    message = f"`{base}` is never defined, so `{whole.tex}` may be a call or a product"
    if name.kind == "script" and "'" in name.tex:
        raise MathError("undefined", f"`{base}` is never defined", whole.span, hint)
    if len(arguments) == 1 and not reader.choose(
        whole, "a call or a product", hint, ("call", base)
    ):
        reader.doubt(reader.value(name, env), whole, message, hint)
        return None
    values = [reader.value(argument, env) for argument in arguments]
    value = _smooth(reader, name.tex, values, SCALAR)
    if len(values) == 1 and (names.is_capital(base) or not values[0].is_scalar):
        # Nothing tells the shape of the result, so it is that of the product.
        value = TIMES(
            value,
            reader.value(
                joined("product", [name, leaf("times", "\\cdot", name.span), bracket]), env
            ),
        )
    return reader.doubt(value, whole, message, hint)
