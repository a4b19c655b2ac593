"""Calls of the functions that a page defines or declares."""

from typing import NamedTuple

from mdx_checks.core.graph.dims import SCALAR
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax, leaf, scripted
from mdx_checks.core.meaning import names
from mdx_checks.core.meaning.arbitrary import Application, arbitrary_call, entrywise
from mdx_checks.core.meaning.entries import index_value
from mdx_checks.core.meaning.names import use_of
from mdx_checks.core.meaning.reader import Env, Reader
from mdx_checks.core.meaning.scope import Declaration
from mdx_checks.core.meaning.statement import is_squared
from mdx_checks.core.meaning.symbols import definition_env, read_definition
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.calculus import partials
from mdx_checks.core.operators.elementwise import SQRT, power
from mdx_checks.model.diagnostics import MathError


class Callee(NamedTuple):
    """A function as written: `subscript` is an argument, as in `h_θ`; `sups` are what is left."""

    declaration: Declaration
    subscript: Syntax | None
    sups: tuple[Syntax, ...]
    # For `f_{xy}`: the positions of the parameters that it is differentiated by.
    by: tuple[int, ...] = ()


def callee_of(reader: Reader, node: Syntax, env: Env) -> Callee | None:
    use = use_of(node)
    if use is None or env.bound(use.key()):
        return None
    found = []
    for declaration in reader.usage.by_base.get(use.base, ()):
        label, sup = declaration.subject.sub, declaration.sup
        keys = [parameter.tex for parameter in declaration.parameters]
        wanted = [part.tex for part in names.subscript_parts(use.sub)] if use.sub else []
        if (
            label is None
            and wanted
            and set(wanted) <= set(keys)
            and not reader.usage.is_declared(use.key())
        ):
            return Callee(declaration, None, use.sups, tuple(map(keys.index, wanted)))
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
    return use.full_key if use else parameter.tex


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
    owners = reader.usage.twins(variable.base.text, 2) if variable.kind == "script" else []
    owner = next((name for name in owners if reader.usage.is_declared(name)), variable.base.text)
    return [leaf("name", owner, variable.span)]


def apply(
    reader: Reader, callee: Callee, arguments: list[Syntax], env: Env, *, marked: bool = False
) -> Application:
    declaration = callee.declaration
    reader.called.add(declaration)
    if callee.by:
        value, point = apply(reader, callee._replace(by=()), arguments, env, marked=True)
        for position in callee.by:
            value = partials(value, point[position])
        return Application(value, point)
    if declaration.kind == "signature":
        return arbitrary_call(reader, declaration, arguments, env)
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
        if (
            argument.tex == parameter.tex
            and not env.bound(key)
            and not marked
            and (len(parameters) > 1 or _takes_as_is(reader, declaration, argument, env))
        ):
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
    return reader.value(scripted(held, None, sup), env.with_indices({held.text: value}))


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
