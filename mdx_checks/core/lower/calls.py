"""Calls of the functions that a page defines or declares."""

from dataclasses import replace

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.context.names import use_of
from mdx_checks.core.graph.dims import SCALAR
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.arbitrary import Application, arbitrary_call, entrywise
from mdx_checks.core.lower.builder import Builder, Env, Statement
from mdx_checks.core.lower.symbols import definition_env, read_definition
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.calculus import partials
from mdx_checks.core.operators.elementwise import SQRT
from mdx_checks.core.resolve.callees import names_bound_by, parameter_key
from mdx_checks.core.resolve.tree import Call, Expr, Index, Primed, tree_node
from mdx_checks.model.diagnostics import MathError


@tree_node
class Built(Expr):
    """An argument that is a node already."""

    node: Node


def bind(parameter: Syntax, value: Node) -> dict[str, Node]:
    own, *roots = names_bound_by(parameter)
    return {own: value} | {name: SQRT(value) for name in roots}


def apply(builder: Builder, call: Call, env: Env, *, marked: bool = False) -> Application:
    declaration, arguments = call.declaration, call.arguments
    builder.called.add(declaration)
    if call.by:
        value, point = apply(builder, replace(call, by=()), env, marked=True)
        for position in call.by:
            value = partials(value, point[position])
        return Application(value, point)
    if declaration.kind == "signature":
        return arbitrary_call(builder, declaration, arguments, env)
    parameters = declaration.parameters
    if len(arguments) != len(parameters):
        message = f"`{declaration.key}` takes {len(parameters)} argument(s), not {len(arguments)}"
        raise MathError("definition", message, arguments[0].place.span)
    inner = definition_env(builder, declaration, env)
    for letter, label in call.labels:
        value = builder.value(label, env)
        if isinstance(label, Index):
            inner = inner.with_indices({letter: value})
        else:
            inner = inner.with_parameters({letter: atoms.NAMED(value, param=letter)})
    values: list[Node] = []
    for parameter, argument in zip(parameters, arguments, strict=True):
        key = parameter_key(parameter)
        if (
            argument.place.tex == parameter.tex
            and not env.bound(key)
            and not marked
            and (len(parameters) > 1 or _takes_as_is(builder, declaration, argument, env))
        ):
            continue
        values.append(atoms.NAMED(builder.value(argument, env), param=(declaration.key, key)))
        inner = inner.with_parameters(bind(parameter, values[-1]))
    if len(parameters) == len(values) == 1 and _is_entrywise(
        builder, declaration, values[0], inner, env
    ):

        def of_entry(scalar: Node) -> Node:
            return read_definition(builder, declaration, _given(inner, parameters[0], scalar), env)

        return Application(entrywise(of_entry, values[0]), values)
    return Application(read_definition(builder, declaration, inner, env), values)


def _takes_as_is(builder: Builder, declaration: Declaration, argument: Expr, env: Env) -> bool:
    """`f(x)` with the very letter of the definition needs no binding, unless it is entrywise."""
    use = use_of(argument.place)
    if not use or (not builder.usage.is_declared(use.key()) and not names.is_bold(use.base)):
        return True
    value = builder.value(argument, env)
    return not _is_entrywise(
        builder, declaration, value, definition_env(builder, declaration, env), env
    )


def _given(inner: Env, parameter: Syntax, value: Node) -> Env:
    fresh = inner._replace(statement=Statement())
    return fresh.with_parameters(bind(parameter, value))


def _is_entrywise(
    builder: Builder, declaration: Declaration, argument: Node, inner: Env, env: Env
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
    probe = atoms.raw(builder.graph, SCALAR)
    pending = len(builder.graph.sizes.pending)
    value = read_definition(builder, declaration, _given(inner, parameter, probe), env)
    fits = len(builder.graph.sizes.pending) == pending
    del builder.graph.sizes.pending[pending:]
    return value.is_scalar and fits


def primed_value(builder: Builder, tree: Primed, env: Env) -> Node:
    call, (first, *others) = tree.call, tree.call.arguments

    def at_scalar(point: Node) -> Node:
        held = replace(call, arguments=(Built(first.place, point),))
        value, marked = apply(builder, held, env, marked=True)
        for _ in range(tree.order):
            value = partials(value, marked[0])
        return value

    point = builder.value(first, env)
    if others or not (point.is_scalar or _maps_entries(builder, call.declaration, point, env)):
        message = f"a prime on `{call.declaration.key}` does not say which derivative is meant"
        raise MathError("ambiguous", message, first.place.span, "write `\\nabla` or `\\partial`")
    return entrywise(at_scalar, point)


def _maps_entries(builder: Builder, declaration: Declaration, point: Node, env: Env) -> bool:
    if declaration.kind == "signature":
        return declaration.content is not None and "^" not in declaration.content.tex
    return _is_entrywise(
        builder, declaration, point, definition_env(builder, declaration, env), env
    )
