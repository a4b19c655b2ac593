"""Gradients, partial derivatives in the three layouts, and differentials."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import mentions
from mdx_checks.core.context.names import use_of
from mdx_checks.core.graph.node import Node, Symbol, reachable, symbols_in
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.calls import apply
from mdx_checks.core.lower.dependence import Followers, note_written
from mdx_checks.core.lower.symbols import Family, make_complex
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import DIVIDE
from mdx_checks.core.operators.calculus import along, owner, partials
from mdx_checks.core.operators.matrix import STACK, TRANSPOSE, as_column, beside, transpose
from mdx_checks.core.resolve.callees import parameter_key
from mdx_checks.core.resolve.tree import Call, Derivative, Differential, Expr, Gradient
from mdx_checks.model.diagnostics import MathError

# Under a derivative that lacks its variable, one of these may well be meant to vary.
_FUNCTION_LETTERS = frozenset((*"fghuv", "\\phi", "\\varphi", "\\psi"))
# So may one of these, beside a name that does vary.
_VARIABLE_LETTERS = _FUNCTION_LETTERS.union("wxyz")
_SIGNS = ("partial", *names.DIFFERENTIALS)


def _operands(
    builder: Builder, operand: Expr, written: Sequence[Expr], place: Syntax, env: Env
) -> tuple[Node, list[Node]]:
    """The function and the nodes to differentiate it by."""
    slots = {
        variable.place.base.text: slot
        for variable in written
        if isinstance(operand, Call)
        and (slot := _slot(builder, operand, variable, place, env)) is not None
    }
    if not (slots and isinstance(operand, Call)):
        function = builder.value(operand, env)
        variables = builder.values(written, env)
        for variable, tree in zip(variables, written, strict=True):
            note_written(builder, function, variable, place, env)
            _check_variable(builder, variable, tree.place, function, operand.place, env)
        return function, variables
    # `∇_θ J(\hat θ)` is the gradient of J, taken at that point.
    function, marked = apply(builder, operand, env, marked=True)
    at = env.with_parameters({name: marked[slot] for name, slot in slots.items()})
    return function, [builder.read(variable.place, at) for variable in written]


def _slot(builder: Builder, call: Call, written: Expr, place: Syntax, env: Env) -> int | None:
    """The parameter that the variable names, if the call gives it a value made without it."""
    declaration, variable = call.declaration, written.place
    name, arguments = variable.base.text, [argument.place for argument in call.arguments]
    parameters = [parameter_key(parameter) for parameter in declaration.parameters]

    def is_made_with(target: Node, slot: int) -> bool:
        return target in reachable([builder.value(call.arguments[slot], env)])

    if declaration.kind == "signature" and len(arguments) == 1:
        # Its parameter has no name, so only a like letter, as in `∇_x f(x_0)`, can stand for it.
        alike = names.letter_of(arguments[0].base.text) == names.letter_of(name)
        parameters = [name] if alike and not variable.parts else []
        if not alike and variable.kind == "name" and name not in mentions(arguments[0]):
            related = builder.usage.is_declared(name) and is_made_with(
                builder.value(written, env), 0
            )
            readings = f"a derivative of what lacks `{name}`", f"of `{declaration.key}`"
            hint = "drop the subscript: `\\nabla f(x)`"
            if not related and builder.choose(variable, *readings, hint):
                parameters = [name]
    if name not in parameters or len(parameters) != len(arguments):
        return None
    slot = parameters.index(name)
    if arguments[slot].tex == name and "\\partial" in place.tex and not env.bound(name):
        own = builder.value(call.arguments[slot], env)
        if any(is_made_with(own, other) for other in range(len(arguments)) if other != slot):
            readings = "a total derivative", "holding the other arguments fixed"
            hint = f"write `\\frac{{d}}{{d{name}}}` or `{declaration.key}_{name}`"
            return slot if builder.choose(place, *readings, hint, "partial") else None
    if name in mentions(arguments[slot]) and not _only_labelled(arguments[slot], name):
        return None
    if not builder.usage.is_declared(name) and not env.bound(name):
        return slot
    return None if is_made_with(builder.read(variable.base, env), slot) else slot


def _only_labelled(argument: Syntax, name: str) -> bool:
    use = use_of(argument)
    return bool(use and use.base == name and (use.sub or use.mark))


def _check_variable(
    builder: Builder, variable: Node, written: Syntax, function: Node, operand: Syntax, env: Env
) -> None:
    """A derivative that is zero only because nothing was said is an error."""
    parts, target = reachable([function]), owner(variable)
    if variable.complex:
        message = "a derivative by a complex variable is not checked"
        raise MathError("unsupported", message, written.span)
    if target is None or target in parts:
        return
    inputs = {part for part in reachable([target]) if part.op is atoms.INPUT}
    if target.op is atoms.NAMED and isinstance(target.param, Family) and inputs.intersection(parts):
        message = (
            f"`{operand.tex}` is not written in terms of `{written.tex}`, though both vary together"
        )
        raise MathError("derivative", message, operand.span, f"define it through `{written.tex}`")
    missing = _unexplained(builder, variable, written, function, env)
    if missing and not builder.choices.is_scouting:
        builder.lacks_dependence = True
        message = f"`{missing[0]}` is not defined in terms of `{written.tex}`"
        hint = f"define it: `given: ${missing[0]} := …$`"
        raise MathError("derivative", message, operand.span, hint)


def _unexplained(
    builder: Builder, variable: Node, written: Syntax, function: Node, env: Env
) -> list[str]:
    """The names in a function that lacks its variable which cannot be taken for constants."""
    symbols = [symbol.param.name for symbol in symbols_in(function)]
    varying = {x.name.key for x in (*builder.written, *builder.choices.written)}
    unknown = [
        name
        for name in symbols
        if name in builder.inferred and name not in varying
        if not builder.usage.mentions(f"\\dot{{{name}}}")
    ]
    # A label makes another symbol of its letter, as in `w_\text{out}`. An index does not.
    name = written.tex if written.sub and variable is owner(variable) else written.base.tex
    # A bare name cannot be tried as a function of an integral's variable.
    if (own := owner(function)) and own.op is atoms.INPUT and env.bound(name):
        return unknown
    if _is_a_value(name, env.statement.links):
        is_curve = name == "x" and variable.is_scalar and not _has_partials(env.statement.links)
        return [x for x in unknown if x in _FUNCTION_LETTERS or (is_curve and x == "y")]
    return [x for x in unknown if x in _VARIABLE_LETTERS or varying.isdisjoint(symbols)]


def _has_partials(links: Sequence[Link]) -> bool:
    return any("\\partial" in link.tex for link in links)


def _is_a_value(name: str, links: Sequence[Link]) -> bool:
    """Whether it stands in the chain other than after a `d` or `∂`, or in a subscript."""

    def tokens(node: Syntax) -> Iterator[str]:
        if not node.parts or node.tex == name:
            yield node.tex if node.parts else node.text
            return
        unread = node.parts[3] if node.kind == "integral" else node.sub
        yield from (x for part in node.parts if part is not unread for x in tokens(part) if x)

    sides = (side for link in links for side in (link.left, link.right))
    pairs = (pair for side in sides for pair in pairwise(["", *tokens(side)]))
    return any(x == name and before not in _SIGNS for before, x in pairs)


def _partials(builder: Builder, function: Node, variable: Node, place: Syntax) -> Node:
    if owner(variable):
        return partials(function, variable, Followers(builder, variable, function, place).through)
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
    return DIVIDE(_partials(builder, function, inner[0], place), partials(variable, inner[0]))


def _in_layout(builder: Builder, function: Node, variable: Node, place: Syntax) -> Node:
    if variable.is_scalar:
        return _partials(builder, function, variable, place)
    across = variable.op is TRANSPOSE and variable.is_row
    if function.is_scalar:
        gradient = _partials(builder, function, variable, place)
        if builder.layout(place) != "numerator":
            return gradient
        if across and not builder.choose(
            place, "a row", "a column", "drop the transpose: numerator layout gives a row"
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
    jacobian = _partials(builder, as_column(function), transpose(as_column(variable)), place)
    return jacobian if across or builder.layout(place) != "denominator" else transpose(jacobian)


def derivative_value(builder: Builder, tree: Derivative, env: Env) -> Node:
    function, variables = _operands(builder, tree.function, tree.variables, tree.place, env)
    value = _repeatedly(builder, function, variables, tree.place)
    builder.captions[value] = ("∂/" + "".join(f"∂{x.place.tex}" for x in tree.variables), function)
    return value


def _repeatedly(builder: Builder, function: Node, variables: list[Node], place: Syntax) -> Node:
    builder.at(place)
    if (
        len(variables) == 2
        and function.is_scalar
        and not any(x.is_scalar or x.is_matrix for x in variables)
    ):
        down, across = sorted(variables, key=lambda variable: variable.is_row)
        if down.is_row != across.is_row or down is across:
            return _hessian(builder, function, down, across, place)
    for variable in variables[::-1]:
        function = _in_layout(builder, function, variable, place)
    return function


def _hessian(builder: Builder, function: Node, down: Node, across: Node, place: Syntax) -> Node:
    gradient = _partials(builder, function, as_column(down), place)
    return _partials(builder, gradient, transpose(as_column(across)), place)


def gradient_value(builder: Builder, tree: Gradient, env: Env) -> Node:
    place, written = tree.place, [variable for group in tree.groups for variable in group]
    if written:
        function, variables = _operands(builder, tree.function, written, place, env)
        groups = [variables] if len(tree.groups) == 1 else [[x] for x in variables]
    else:
        function, variables = _by_argument(builder, tree.function, env)
        groups = [variables] * len(tree.groups)
    builder.at(place)
    stacked = len(groups) > 1 or len(variables) > 1
    if len(groups) > 2 or (
        stacked and (not function.is_scalar or any(x.is_matrix for x in variables))
    ):
        message = "a Hessian, or a gradient by several variables, must be of a scalar by vectors"
        raise MathError("unsupported", message, place.span)
    if stacked:
        value = reduce(
            STACK, [_partials(builder, function, as_column(x), place) for x in groups[0]]
        )
        for group in groups[1:]:
            value = reduce(
                beside, [_partials(builder, value, transpose(as_column(x)), place) for x in group]
            )
    elif function.is_scalar:
        value = _partials(builder, function, variables[0], place)
    else:
        value = _in_layout(builder, function, variables[0], place)
    builder.captions[value] = (tree.sign.tex, function)
    return value


def _by_argument(builder: Builder, operand: Expr, env: Env) -> tuple[Node, list[Node]]:
    if isinstance(operand, Call):
        function, marked = apply(builder, operand, env, marked=True)
        # In `f(x; θ)` and `L(w, b)` with arrays, only a subscript can say which one is meant.
        if len(marked) == 1 or (";" not in operand.place.tex and all(x.is_scalar for x in marked)):
            return function, _without_time(builder, operand, marked)
    else:
        function = builder.value(operand, env)
        inputs = symbols_in(function)
        if len(inputs) == 1 and inputs[0] is not function:
            return function, inputs
    message = "this gradient does not say by which variable"
    raise MathError("ambiguous", message, operand.place.span, "add a subscript, as in `\\nabla_x`")


def _without_time(builder: Builder, call: Call, marked: list[Node]) -> list[Node]:
    """The `∇` of a field `u(x, t)` is by space alone."""
    letters = [x.tex for x in call.declaration.parameters or (y.place for y in call.arguments)]
    if {"x", "t"} <= {*letters} and len(letters) == len(marked):
        readings = "varying in space and time", "in space alone"
        if builder.choose(call.place, *readings, "write the partial derivatives", "time"):
            return [x for x, letter in zip(marked, letters, strict=True) if letter != "t"]
    return marked


def differential_value(builder: Builder, tree: Differential, env: Env) -> Node:
    value = builder.value(tree.value, env)
    for _ in range(tree.order):
        note_written(builder, value, None, tree.place, env)
        through = Followers(builder, None, value, tree.place).through
        seeds = {
            part: _direction(builder, part)
            for part in reachable([value], through)
            if part.op is atoms.INPUT and part.param.role == "value"
            if not part.param.choices and part not in through
        }
        function, value = value, seeds.get(value) or along(value, seeds, through)
        builder.captions[value] = ("d", function)
    return value


def _direction(builder: Builder, node: Node) -> Node:
    key = ("direction", node)
    if key not in builder.nodes:
        of = node.param
        naming = of.member_name and (lambda *at: "d" + " " + of.member_name(*at))
        direction = Symbol("d " + of.name, "direction", of.shape, of.member, of.grid, naming)
        builder.nodes[key] = atoms.symbol(builder.graph, direction)
        if node.complex:
            make_complex(builder.nodes[key])
    return builder.nodes[key]
