"""Gradients, partial derivatives in the three layouts, and differentials."""

from collections.abc import Sequence
from functools import partial, reduce
from itertools import pairwise
from typing import NamedTuple

from mdx_checks.core.graph.node import Node, Symbol, reachable, symbols_in
from mdx_checks.core.latex.syntax import Syntax, joined, scripted
from mdx_checks.core.meaning import names
from mdx_checks.core.meaning.calls import Callee, apply, callee_of, own_arguments, parameter_key
from mdx_checks.core.meaning.names import use_of
from mdx_checks.core.meaning.reader import Env, Reader
from mdx_checks.core.meaning.scope import mentions
from mdx_checks.core.meaning.symbols import Family, make_complex
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import DIVIDE
from mdx_checks.core.operators.calculus import along, owner, partials
from mdx_checks.core.operators.matrix import STACK, TRANSPOSE, beside, transpose
from mdx_checks.model.diagnostics import MathError

_HIGHEST_ORDER = 6


class Derivative(NamedTuple):
    """`variables` are as written, the outermost first. No `function` means an operator."""

    function: Syntax | None
    variables: list[Syntax]


def is_differential(reader: Reader, node: Syntax, env: Env) -> bool:
    use = use_of(node)
    if use is None or use.base not in names.DIFFERENTIALS or use.sub:
        return False
    usage = reader.usage
    taken = "d" in usage.declared or "d" in usage.sizes or usage.d_is_value or env.bound("d")
    return use.base != "d" or not taken


def _order(node: Syntax) -> int:
    sups = node.parts[2:] if node.kind == "script" else ()
    if not sups:
        return 1
    if len(sups) > 1 or sups[0].tex not in map(str, range(1, _HIGHEST_ORDER + 1)):
        message = f"the order of a derivative must be a number up to {_HIGHEST_ORDER}"
        raise MathError("unsupported", message, node.span)
    return int(sups[0].tex)


def _is_sign(reader: Reader, env: Env, node: Syntax) -> bool:
    """`∂`, or a `d` that is not a declared number. In a derivative it may also be a size."""
    if (use := use_of(node)) and use.key() == "d":
        usage = reader.usage
        return not (env.bound("d") or ("d" in usage.declared and "d" not in usage.sizes))
    return node.base.text in ("partial", "\\mathrm{d}")


def with_slashes_as_fractions(reader: Reader, node: Syntax, env: Env) -> tuple[Syntax, ...]:
    """The factors of a product, with `∂y/∂x` and `dy/dx` each made one fraction."""
    items = node.items("product")
    for slash in range(1, len(items) - 2):
        if items[slash].text == "/" and _is_sign(reader, env, items[slash + 1]):
            signs = [n for n in range(slash) if _is_sign(reader, env, items[n])]
            end = slash + 3
            while (
                signs
                and end + 1 < len(items)
                and _is_sign(reader, env, items[end])
                and _order(items[signs[-1]]) > 1
            ):
                end += 2
            if signs:
                parts = [
                    joined("product", x) for x in (items[signs[-1] : slash], items[slash + 1 : end])
                ]
                fraction = Syntax("frac", "", parts, parts[0].span.to(parts[1].span))
                rest = joined("product", [*items[: signs[-1]], fraction, *items[end:]])
                return with_slashes_as_fractions(reader, rest, env)
    return items


def derivative_in(reader: Reader, fraction: Syntax, env: Env) -> Derivative | None:
    """Read `\\frac{\\partial y}{\\partial x}` and its like."""
    if fraction.kind != "frac":
        return None
    top, bottom = (part.items("product") for part in fraction.parts)

    is_sign = partial(_is_sign, reader, env)
    if any(item.text == "/" and is_sign(after) for item, after in pairwise(top)):
        return None
    if fraction.parts[0].kind == "sum" and is_sign(bottom[0]) and len(bottom) > 1:
        first = fraction.parts[0].parts[0].items("product")
        if first[0].base.text == "partial" and "partial" not in fraction.parts[0].parts[1].tex:
            # \frac{\partial a + b}{\partial x}
            terms = (
                [joined("product", first[1:]), *fraction.parts[0].parts[1:]] if first[1:] else []
            )
            top = (first[0], joined("sum", terms)) if terms else top
    if not (is_sign(top[0]) and is_sign(bottom[0]) and len(bottom) > 1):
        return None
    order, groups = _order(top[0]), []
    for factor in bottom:
        if is_sign(factor):
            groups.append([factor])
        else:
            groups[-1].append(factor)
    variables = []
    for sign, *factors in groups:
        if not factors:
            raise MathError("syntax", "a variable is missing here", sign.span)
        variable, repeats = joined("product", factors), _order(sign)
        last = variable.parts[-1] if variable.kind == "script" and len(variable.parts) > 2 else None
        if last and last.kind == "number" and order > len(groups) and repeats == 1:
            variable, repeats = scripted(*variable.parts[:-1]), _order(scripted(sign, None, last))
        variables += [variable] * repeats
    if len(variables) != order:
        message = f"this derivative is of order {order} above the line, but {len(variables)} below"
        raise MathError("derivative", message, fraction.span)
    return Derivative(joined("product", top[1:]) if top[1:] else None, variables)


def as_call(reader: Reader, operand: Syntax, env: Env) -> tuple[Callee, list[Syntax] | None] | None:
    """`f(x)`, or a bare `f` with no arguments."""
    name, *rest = operand.items("product")
    callee = callee_of(reader, name, env)
    if callee is None or callee.sups or len(rest) > 1:
        return None
    if not rest:
        return callee, None
    return (callee, names.arguments_of(rest[0])) if rest[0].is_bracket("(", "[") else None


def _operands(
    reader: Reader, operand: Syntax, written: list[Syntax], env: Env
) -> tuple[Node, list[Node]]:
    """The function and the nodes to differentiate it by."""
    call = as_call(reader, operand, env)
    if call is None:
        function = reader.value(operand, env)
        return function, [_variable(reader, x, function, operand, env) for x in written]
    callee, arguments = call[0], call[1] or own_arguments(reader, call[0], written[0])
    slots = [_slot(reader, callee, arguments, variable, env) for variable in written]
    if all(slot is None for slot in slots):
        function = apply(reader, callee, arguments, env).value
        return function, [_variable(reader, x, function, operand, env) for x in written]
    # `∇_θ J(\hat θ)` is the gradient of J, taken at that point.
    function, marked = apply(reader, callee, arguments, env, marked=True)
    at = {
        variable.base.text: marked[slot]
        for variable, slot in zip(written, slots, strict=True)
        if slot is not None
    }
    return function, [reader.value(variable, env.with_parameters(at)) for variable in written]


def _slot(
    reader: Reader, callee: Callee, arguments: list[Syntax], variable: Syntax, env: Env
) -> int | None:
    """The parameter that `variable` names, if the call gives it a value made without it."""
    name = variable.base.text
    parameters = [parameter_key(parameter) for parameter in callee.declaration.parameters]
    if callee.declaration.kind == "signature" and len(arguments) == 1:
        # Its parameter has no name, so only a like letter, as in `∇_x f(x_0)`, can stand for it.
        alike = names.letter_of(arguments[0].base.text) == names.letter_of(name)
        parameters = [name] if alike and not variable.parts else []
        if not alike and variable.kind == "name" and name not in mentions(arguments[0]):
            what = f"a derivative of `{callee.declaration.key}` or of something that lacks `{name}`"
            unrelated = not reader.usage.is_declared(name) or reader.value(
                variable, env
            ) not in reachable([reader.value(arguments[0], env)])
            if unrelated and reader.choose(variable, what, "drop the subscript: `\\nabla f(x)`"):
                parameters = [name]
    if name not in parameters or len(parameters) != len(arguments):
        return None
    slot = parameters.index(name)
    if name in mentions(arguments[slot]) and not _only_labelled(arguments[slot], name):
        return None
    if not reader.usage.is_declared(name) and not env.bound(name):
        return slot
    target = reader.value(variable.base, env)
    return None if target in reachable([reader.value(arguments[slot], env)]) else slot


def _only_labelled(argument: Syntax, name: str) -> bool:
    use = use_of(argument)
    return bool(use and use.base == name and (use.sub or use.mark))


def _variable(reader: Reader, written: Syntax, function: Node, operand: Syntax, env: Env) -> Node:
    variable = reader.value(written, env)
    parts = reachable([function])
    target = owner(variable)
    if variable.complex:
        raise MathError(
            "unsupported", "a derivative by a complex variable is not checked", written.span
        )
    if target is None or target in parts:
        return variable
    inputs = {part for part in reachable([target]) if part.op is atoms.INPUT}
    if target.op is atoms.NAMED and isinstance(target.param, Family) and inputs.intersection(parts):
        message = (
            f"`{operand.tex}` is not written in terms of `{written.tex}`, though both vary together"
        )
        raise MathError("derivative", message, operand.span, f"define it through `{written.tex}`")
    symbols = [symbol.param.name for symbol in symbols_in(function)]
    missing = [name for name in symbols if name in reader.inferred]
    missing += [name for name in symbols if (name, written.base.text) in reader.usage.equated]
    if missing:
        message = f"`{missing[0]}` is not defined in terms of `{written.tex}`"
        hint = f"define it (`given: ${missing[0]} := …$`), or declare it if it is constant"
        raise MathError("derivative", message, operand.span, hint)
    return variable


def _partials(function: Node, variable: Node, place: Syntax) -> Node:
    if owner(variable):
        return partials(function, variable)
    # By an expression in one scalar, such as σ²: the ratio of two derivatives.
    inner = [variable]
    while owner(inner[0]) is None and len(inner) == 1:
        inner = list(
            dict.fromkeys(arg for arg in inner[0].args if atoms.rational(arg) is None)
        ) or [variable, variable]
    if len(inner) != 1 or not (variable.is_scalar and inner[0].is_scalar):
        raise MathError(
            "derivative",
            "the variable of a derivative must be a name",
            place.span,
            "define a name for it",
        )
    return DIVIDE(partials(function, inner[0]), partials(variable, inner[0]))


def _column(vector: Node) -> Node:
    return transpose(vector) if vector.is_row else vector


def _in_layout(reader: Reader, function: Node, variable: Node, place: Syntax) -> Node:
    if variable.is_scalar:
        return _partials(function, variable, place)
    across = variable.op is TRANSPOSE and variable.is_row
    if function.is_scalar:
        gradient = _partials(function, variable, place)
        if reader.layout(place) != "numerator":
            return gradient
        if across and not reader.choose(
            place, "a row or a column", "drop the transpose: numerator layout gives a row"
        ):
            return gradient
        return transpose(gradient)
    if function.is_matrix or variable.is_matrix:
        message = "a derivative with a matrix on one side and an array on the other is not checked"
        raise MathError(
            "unsupported",
            message,
            place.span,
            "use `\\operatorname{vec}`, an entry, or a differential",
        )
    jacobian = _partials(_column(function), transpose(_column(variable)), place)
    return jacobian if across or reader.layout(place) != "denominator" else transpose(jacobian)


def differentiate(
    reader: Reader, operand: Syntax, written: list[Syntax], place: Syntax, env: Env
) -> Node:
    function, variables = _operands(reader, operand, written, env)
    value = _repeatedly(reader, function, variables, place)
    reader.captions[value] = ("∂/" + "".join(f"∂{x.tex}" for x in written), function)
    return value


def _repeatedly(reader: Reader, function: Node, variables: list[Node], place: Syntax) -> Node:
    reader.at(place)
    if (
        len(variables) == 2
        and function.is_scalar
        and not any(x.is_scalar or x.is_matrix for x in variables)
    ):
        down, across = sorted(variables, key=lambda variable: variable.is_row)
        if down.is_row != across.is_row or down is across:
            return _hessian(function, down, across, place)
    for variable in variables[::-1]:
        function = _in_layout(reader, function, variable, place)
    return function


def _hessian(function: Node, down: Node, across: Node, place: Syntax) -> Node:
    gradient = _partials(function, _column(down), place)
    return _partials(gradient, transpose(_column(across)), place)


def gradient(reader: Reader, sign: Syntax, operand: Syntax, env: Env) -> Node:
    """`∇_x f`, `∇²_x f`, `∂_x f`, or `∇f(x)` by its one argument."""
    sub = sign.parts[1] if sign.kind == "script" and sign.parts[1].tex else None
    turned = names.is_transposed(sign)
    order = _order(scripted(*sign.parts[:-1]) if turned else sign)
    place = joined("product", [sign, operand])
    if sign.base.text == "partial":
        written = _written_variables(sub, order)
        if not written:
            raise MathError(
                "derivative", "this `\\partial` does not say by which variable", sign.span
            )
        return differentiate(reader, operand, written, place, env)
    if sub and sub.kind == "list" and order == 1:
        function, variables = _operands(reader, operand, list(sub.parts), env)
        groups = [variables]
    elif written := _written_variables(sub, order):
        function, variables = _operands(reader, operand, written, env)
        groups = [[variable] for variable in variables]
    else:
        function, variables = _by_argument(reader, operand, env)
        groups = [variables] * order
    reader.at(place)
    stacked = len(groups) > 1 or len(variables) > 1
    if len(groups) > 2 or (
        stacked and (not function.is_scalar or any(x.is_matrix for x in variables))
    ):
        message = "a Hessian, or a gradient by several variables, must be of a scalar by vectors"
        raise MathError("unsupported", message, place.span)
    if stacked:
        value = reduce(STACK, [_partials(function, _column(x), place) for x in groups[0]])
        for group in groups[1:]:
            value = reduce(beside, [_partials(value, transpose(_column(x)), place) for x in group])
    elif function.is_scalar:
        value = _partials(function, variables[0], place)
    else:
        value = _in_layout(reader, function, variables[0], place)
    reader.captions[value] = (sign.tex, function)
    return transpose(value) if turned else value


def _written_variables(sub: Syntax | None, order: int) -> list[Syntax]:
    if sub is None:
        return []
    several: Sequence[Syntax] = sub.items("list") if sub.kind == "list" else sub.items("product")
    if len(several) == 2 and (order == 2 or several[0].tex == several[1].tex):
        return list(several)
    if sub.kind == "list":
        raise MathError(
            "unsupported", "a gradient by several variables at once is not checked", sub.span
        )
    return [sub] * order


def _by_argument(reader: Reader, operand: Syntax, env: Env) -> tuple[Node, list[Node]]:
    if call := as_call(reader, operand, env):
        arguments = call[1] or own_arguments(reader, call[0])
        function, marked = apply(reader, call[0], arguments, env, marked=True)
        # In `f(x; θ)` and `L(w, b)` with arrays, only a subscript can say which one is meant.
        if len(marked) == 1 or (";" not in operand.tex and all(x.is_scalar for x in marked)):
            return function, marked
    else:
        function = reader.value(operand, env)
        inputs = symbols_in(function)
        if len(inputs) == 1 and inputs[0] is not function:
            return function, inputs
    message = "this gradient does not say by which variable"
    raise MathError("ambiguous", message, operand.span, "add a subscript, as in `\\nabla_x`")


def differential(reader: Reader, sign: Syntax, operand: Syntax, env: Env) -> Node:
    value = reader.value(operand, env)
    for _ in range(_order(sign)):
        varying = [
            part
            for part in reachable([value])
            if part.op is atoms.INPUT and part.param.role == "value"
        ]
        seeds = {part: _direction(reader, part) for part in varying}
        function, value = value, seeds.get(value) or along(value, seeds)
        reader.captions[value] = ("d", function)
    return value


def _direction(reader: Reader, node: Node) -> Node:
    key = ("direction", node)
    if key not in reader.nodes:
        of = node.param
        naming = of.member_name and (lambda *at: "d" + " " + of.member_name(*at))
        direction = Symbol("d " + of.name, "direction", of.shape, of.member, of.grid, naming)
        reader.nodes[key] = atoms.symbol(reader.graph, direction)
        if node.complex:
            make_complex(reader.nodes[key])
    return reader.nodes[key]
