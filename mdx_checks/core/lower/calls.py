"""Calls of the functions that a page defines or declares."""

from dataclasses import replace

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.context.implied import LOGISTIC
from mdx_checks.core.context.names import use_of
from mdx_checks.core.graph.dims import SCALAR
from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.arbitrary import Application, arbitrary_call, entrywise
from mdx_checks.core.lower.builder import Builder, Env, Statement
from mdx_checks.core.lower.confining import confined
from mdx_checks.core.lower.symbols import Family, definition_env, read_definition, whole_value
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.calculus import partials
from mdx_checks.core.operators.elementwise import SQRT
from mdx_checks.core.operators.matrix import transpose
from mdx_checks.core.resolve.callees import names_bound_by, parameter_key
from mdx_checks.core.resolve.tree import Call, Expr, Fitting, Index, Primed, tree_node
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Note

# Signs that mean one thing for a number and another for a vector.
_OF_VECTORS_TOO = ("\\cdot", "*", "\\dagger")


@tree_node
class Built(Expr):
    """An argument that is a node already."""

    node: Node


def bind(parameter: Syntax, value: Node) -> dict[str, Node]:
    own, *roots = names_bound_by(parameter)
    return {own: value} | {name: SQRT(value) for name in roots}


def apply(builder: Builder, call: Call, env: Env, *, marked: bool = False) -> Application:
    """With `marked`, each argument is a node of its own, to differentiate against."""
    declaration = call.declaration
    builder.called.add(declaration)
    if declaration.link is None:
        return _implied(builder, call, env, marked=marked)
    return _applied(builder, call, env, marked=marked)


def call_value(builder: Builder, call: Call, env: Env) -> Node:
    """With its own variables, a function is a name like any other, to differentiate against."""
    declaration, written = call.declaration, [argument.place.tex for argument in call.arguments]
    is_own = written == [x.tex for x in declaration.parameters] and not (call.by or call.labels)
    if not is_own or env.parameters or env.indices:
        return apply(builder, call, env).value
    if (declaration, "own") not in builder.nodes:
        value = apply(builder, call, env).value
        if value.indices:
            return value
        builder.nodes[declaration, "own"] = atoms.NAMED(
            value, param=Family(declaration.key, value.shape, SCALAR)
        )
    return builder.nodes[declaration, "own"]


def _implied(builder: Builder, call: Call, env: Env, *, marked: bool) -> Application:
    found, name = _applied(builder, call, env, marked=marked), call.declaration.key
    if name == LOGISTIC:
        builder.notes[Note("logistic", (name,))] = None
    if name != LOGISTIC or not found.value.is_scalar:
        message = f"`{name}` is never defined, and this fails for the function that was assumed"
        hint = (
            f"add `given: ${name}(x) := …$`, or `given: ${name}: \\mathbb{{R}} \\to \\mathbb{{R}}$`"
        )
        for node in reachable([found.value]):
            if node.op is atoms.INPUT and node.param.role == "raw":
                builder.doubt(node, call.place, message, hint)
        builder.doubt(found.value, call.place, message, hint)
    return found


def _applied(builder: Builder, call: Call, env: Env, *, marked: bool) -> Application:
    declaration, arguments = call.declaration, call.arguments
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
        # In `f(0)`, the zero has the shape of the parameter.
        is_array = builder.usage.is_declared(key) or names.is_bold(key)
        like = builder.read(parameter, env) if isinstance(argument, Fitting) and is_array else None
        value = whole_value(builder, argument, env, like) if like else builder.value(argument, env)
        values.append(atoms.NAMED(value, param=(declaration.key, key)))
        inner = inner.with_parameters(bind(parameter, values[-1]))

    def read(bound: Env) -> Node:
        value = read_definition(builder, declaration, bound, env)
        is_own = all(x.place.tex == y.tex for x, y in zip(arguments, parameters, strict=True))
        # The hypotheses themselves keep its own letters in the domain.
        is_free = is_own and not any(env.bound(x.tex) for x in parameters)
        within = value if is_free else confined(builder, declaration, value, bound)
        if within is not value and not is_own and any(names.letters_in(x.place) for x in arguments):
            builder.require("domain", call.place, None)
        return within

    if len(parameters) == len(values) == 1 and _is_entrywise(
        builder, declaration, values[0], inner, env
    ):

        def of_entry(scalar: Node) -> Node:
            return read(_given(inner, parameters[0], scalar))

        value = entrywise(of_entry, values[0])
        if hint := _if_of_the_whole(builder, declaration, values[0]):
            message = f"`{declaration.key}` may act on each entry, or on the whole array"
            builder.doubt(value, call.place, message, hint)
        return Application(value, values)
    return Application(read(inner), values)


def _if_of_the_whole(builder: Builder, declaration: Declaration, argument: Node) -> str | None:
    """What to write for the other meaning that the definition has at such an array, if any."""
    if declaration.link is None or declaration.content is None:
        return None
    if argument.is_matrix and argument.is_square:
        return "define a function of a matrix by a capital, as in `f(X) := X^2 + I`"
    parts = list(declaration.content.walk())
    called = [builder.usage.declared.get(x.text) for x in parts if x.kind == "name"]
    if argument.is_column and (
        any(x.is_bracket("|") or x.text in _OF_VECTORS_TOO for x in parts)
        or any(x and x.is_function for x in called)
    ):
        return "define a function of a vector by `\\|x\\|` or `x^T x`"
    return None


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
            part.is_bracket("\\|", "\\langle")
            or part.kind == "matrix"
            or part.text in ("\\odot", "\\circ")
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
    if not others and tree.order == 1 and point.is_column:
        value, marked = apply(builder, call, env, marked=True)
        if value.is_scalar:
            gradient = partials(value, marked[0])
            return transpose(gradient) if builder.layout(tree.place) == "numerator" else gradient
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
