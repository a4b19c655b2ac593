"""Calls of the functions that a page defines or declares."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from mdx_checks.diagnostics import MathError
from mdx_checks.graph import dims
from mdx_checks.graph.dims import ONE, SCALAR, Shape
from mdx_checks.graph.node import Node
from mdx_checks.latex.parser import not_checked
from mdx_checks.latex.spellings import STATISTICAL_NAMES
from mdx_checks.latex.syntax import Syntax, joined, leaf
from mdx_checks.meaning import names
from mdx_checks.meaning.lookup import index_value
from mdx_checks.meaning.names import Use, use_of
from mdx_checks.meaning.reader import Env, Reader
from mdx_checks.meaning.scope import Declaration
from mdx_checks.meaning.sets import space_of
from mdx_checks.meaning.statement import is_squared
from mdx_checks.meaning.symbols import definition_env, read_definition
from mdx_checks.operators import atoms
from mdx_checks.operators.arithmetic import ADD, HADAMARD, TIMES
from mdx_checks.operators.calculus import partials
from mdx_checks.operators.elementwise import SIN, SQRT, power
from mdx_checks.operators.indexing import counter, entry, tabulate
from mdx_checks.operators.matrix import MATMUL, RESHAPE, STACK, vec


class Callee(NamedTuple):
    """A function as written: `subscript` is an argument, as in `h_θ`; `sups` are what is left."""

    declaration: Declaration
    subscript: Syntax | None
    sups: tuple[Syntax, ...]


def callee_of(reader: Reader, node: Syntax, env: Env) -> Callee | None:
    use = use_of(node)
    if use is None or env.bound(use.key()):
        return None
    found = []
    for declaration in reader.usage.by_base.get(use.base, ()):
        label, sup = declaration.subject.sub, declaration.sup
        if not declaration.is_function or (label is None) != (use.sub is None):
            continue
        if sup and not (use.sups and use.sups[0].tex == sup.tex):
            continue
        is_argument = _has_subscript_parameter(declaration)
        if label is None or use.sub is None or label.tex == use.sub.tex or is_argument:
            found.append(
                Callee(declaration, use.sub if is_argument else None, use.sups[bool(sup) :])
            )
    return min(found, key=lambda callee: (len(callee.sups), bool(callee.subscript)), default=None)


def _has_subscript_parameter(declaration: Declaration) -> bool:
    label, body = declaration.subject.sub, declaration.content
    if declaration.kind != "function" or label is None or body is None:
        return False
    return all(
        item.kind == "name" and item.text in names.letters_in(body) for item in label.items("list")
    )


def parameter_key(parameter: Syntax) -> str:
    use = use_of(parameter)
    return use.key(use.sups[0] if use.sups else None) if use else parameter.tex


def bind(parameter: Syntax, value: Node) -> dict[str, Node]:
    """A parameter `σ²` also gives `σ` its value."""
    use = use_of(parameter)
    bound = {parameter_key(parameter): value}
    return {**bound, use.key(): SQRT(value)} if use and is_squared(use) else bound


def own_arguments(reader: Reader, callee: Callee, variable: Syntax | None = None) -> list[Syntax]:
    """What a function's bare name is called with."""
    declaration = callee.declaration
    if declaration.kind == "function":
        return declaration.parameters
    if call := reader.usage.calls.get(declaration.subject.base):
        return names.arguments_of(call)
    if variable is None:
        message = f"`{declaration.key}` is a function, and nothing shows what it is applied to"
        raise MathError("undefined", message, None, f"write `{declaration.key}(x)`")
    return [variable.base]


class Application(NamedTuple):
    """A call whose arguments are marked, so that it can be differentiated by them."""

    value: Node
    arguments: list[Node]


def apply(
    reader: Reader, callee: Callee, arguments: list[Syntax], env: Env, *, marked: bool = False
) -> Application:
    declaration = callee.declaration
    reader.called.add(declaration)
    if declaration.kind == "signature":
        return _arbitrary_call(reader, declaration, arguments, env)
    parameters = declaration.parameters
    if len(arguments) != len(parameters):
        message = f"`{declaration.key}` takes {len(parameters)} argument(s), not {len(arguments)}"
        raise MathError("definition", message, arguments[0].span)
    inner = definition_env(reader, declaration, env)
    label = declaration.subject.sub
    if callee.subscript and label:
        for parameter, argument in zip(
            label.items("list"), callee.subscript.items("list"), strict=False
        ):
            inner = _with_subscript(reader, parameter, argument, inner, env)
    values: list[Node] = []
    for parameter, argument in zip(parameters, arguments, strict=True):
        key = parameter_key(parameter)
        if argument.tex == parameter.tex and not env.bound(key) and not marked:
            if len(parameters) > 1 or _takes_as_is(reader, declaration, argument, env):
                continue
        values.append(atoms.NAMED(reader.value(argument, env), param=(declaration.key, key)))
        inner = inner.with_parameters(bind(parameter, values[-1]))
    if len(parameters) == len(values) == 1 and _is_entrywise(
        reader, declaration, values[0], inner, env
    ):

        def of_entry(scalar: Node) -> Node:
            return read_definition(reader, declaration, _given(inner, parameters[0], scalar), env)

        return Application(entrywise(of_entry, values[0]), values)
    return Application(read_definition(reader, declaration, inner, env), values)


def _with_subscript(
    reader: Reader, parameter: Syntax, argument: Syntax, inner: Env, env: Env
) -> Env:
    usage, letter = reader.usage, parameter.text
    if letter in usage.summed or letter in usage.free_indices:
        return inner.with_indices({letter: index_value(reader, argument, env)})
    if argument.tex == letter and not env.bound(letter):
        return inner
    return inner.with_parameters({letter: atoms.NAMED(reader.value(argument, env), param=letter)})


def _takes_as_is(reader: Reader, declaration: Declaration, argument: Syntax, env: Env) -> bool:
    """`f(x)` with the very letter of the definition needs no binding, unless it is entrywise."""
    use = use_of(argument)
    if not use or (not reader.usage.is_declared(use.key()) and not names.is_bold(use.base)):
        return True
    value = reader.value(argument, env)
    return not _is_entrywise(
        reader, declaration, value, definition_env(reader, declaration, env), env
    )


def _given(inner: Env, parameter: Syntax, value: Node) -> Env:
    fresh = inner._replace(statement=type(inner.statement)())
    return fresh.with_parameters(bind(parameter, value))


def _is_entrywise(
    reader: Reader, declaration: Declaration, argument: Node, inner: Env, env: Env
) -> bool:
    """Whether this is a function of a scalar, applied to an array."""
    parameter, body = declaration.parameters[0], declaration.content
    if argument.is_scalar or body is None or names.is_capital(parameter.base.text):
        return False
    name = names.plain(parameter.base.text)
    for part in body.walk():
        use = use_of(part)
        on_arrays = (
            part.is_bracket("\\|", "\\langle") or part.kind == "matrix" or part.text == "\\odot"
        )
        if on_arrays or names.is_transposed(part) or part.text in ("tr", "det", "diag", "sum", "'"):
            return False
        if use and use.sub and names.plain(use.base) == name:
            return False
    probe = atoms.raw(reader.graph, SCALAR)
    pending = len(reader.graph.sizes.pending)
    value = read_definition(reader, declaration, _given(inner, parameter, probe), env)
    fits = len(reader.graph.sizes.pending) == pending
    del reader.graph.sizes.pending[pending:]
    return value.is_scalar and fits


def entrywise(function: Callable[[Node], Node], array: Node) -> Node:
    if array.is_scalar:
        return function(array)
    row, column = (counter(array.graph, dim) for dim in array.known_shape)
    return tabulate(row, column, function(atoms.NAMED(entry(array, row, column), param="entry")))


def _arbitrary_call(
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


def call(reader: Reader, callee: Callee, arguments: list[Syntax], place: Syntax, env: Env) -> Node:
    """With the function's own superscripts: `f'(x)`, `f^{(3)}(x)`, `σ^2(x)`."""
    order, sups = 0, list(callee.sups)
    while sups and (sups[0].tex == "'" or sups[0].is_bracket("(")):
        sup = sups.pop(0)
        if sup.tex != "'" and sup.parts[0].tex not in tuple("0123456"):
            raise MathError(
                "unsupported", "the order of a derivative must be a number up to 6", sup.span
            )
        order += 1 if sup.tex == "'" else int(sup.parts[0].tex)
    if order > 6:
        raise MathError(
            "unsupported", "the order of a derivative must be a number up to 6", place.span
        )
    value = (
        _derivative(reader, callee, arguments, order, env)
        if order
        else apply(reader, callee, arguments, env).value
    )
    for sup in sups:
        if sup.kind != "number" and not names.is_transposed(place):
            message = f"`{place.tex}` may be an inverse function or a power"
            raise MathError("ambiguous", message, place.span, "put the power after the bracket")
        value = (
            power(value, reader.value(sup, env))
            if sup.kind == "number"
            else _turned(reader, value, sup, env)
        )
    return value


def _turned(reader: Reader, value: Node, sup: Syntax, env: Env) -> Node:
    held = leaf("hole", "\\square", sup.span)
    return reader.value(
        Syntax("script", "", [held, leaf("empty", "", sup.span), sup], sup.span),
        env.with_indices({held.text: value}),
    )


def _derivative(
    reader: Reader, callee: Callee, arguments: list[Syntax], order: int, env: Env
) -> Node:
    def at_scalar(point: Node) -> Node:
        held = leaf("hole", "\\square", arguments[0].span)
        value, marked = apply(
            reader,
            callee,
            [held, *arguments[1:]],
            env.with_indices({held.text: point}),
            marked=True,
        )
        for _ in range(order):
            value = partials(value, marked[0])
        return value

    point = reader.value(arguments[0], env)
    scalar_function = point.is_scalar or _maps_entries(reader, callee, point, env)
    if len(arguments) > 1 or not scalar_function:
        message = f"a prime on `{callee.declaration.key}` does not say which derivative is meant"
        raise MathError("ambiguous", message, arguments[0].span, "write `\\nabla` or `\\partial`")
    return entrywise(at_scalar, point)


def _maps_entries(reader: Reader, callee: Callee, point: Node, env: Env) -> bool:
    declaration = callee.declaration
    if declaration.kind == "signature":
        return declaration.content is not None and "^" not in declaration.content.tex
    return _is_entrywise(reader, declaration, point, definition_env(reader, declaration, env), env)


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
    hint = f"define it (`given: ${base}(x) := …$`), or declare it (`given: ${base} \\in \\mathbb{{R}}$`)"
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
