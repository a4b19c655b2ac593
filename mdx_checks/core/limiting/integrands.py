"""What an integral runs over, and the integral as a graph."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from mdx_checks.core.analysis.bound import infinity, variable
from mdx_checks.core.analysis.integrals import integral, over_space
from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import mentions
from mdx_checks.core.context.subscripts import free_letters
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.graph import dims
from mdx_checks.core.graph.node import Node, symbols_in
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import RELATION_SIGNS
from mdx_checks.core.latex.syntax import Syntax, joined, leaf, scripted
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.calls import bind
from mdx_checks.core.lower.relations import read_truth
from mdx_checks.core.lower.symbols import shape_in
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import TIMES
from mdx_checks.core.operators.calculus import partials
from mdx_checks.core.operators.elementwise import MAXIMUM, MINIMUM
from mdx_checks.core.operators.indexing import when
from mdx_checks.core.resolve.sets import set_in
from mdx_checks.core.resolve.tree import NumberSet
from mdx_checks.model.diagnostics import MathError

# In the order in which a reader would take them for the variable.
USUAL_VARIABLES = (*"xtuyzrsvw", "\\theta", "\\phi", "\\varphi", "\\tau", "\\omega")


_USUAL_CONSTANTS = frozenset((*"abckAC", "\\alpha", "\\beta", "\\lambda"))


class Region(NamedTuple):
    """One variable's limits; `length` if it is a vector; and what must hold besides."""

    lows: Sequence[Node] = ()
    highs: Sequence[Node] = ()
    length: dims.Dim | None = None
    conditions: Sequence[Syntax] = ()


def free_names(node: Syntax) -> set[str]:
    return set(free_letters(node))


def free_in(link: Link) -> set[str]:
    return free_names(link.left) | free_names(link.right)


def point_of(end: Syntax) -> tuple[Syntax | None, Syntax]:
    """The name and the value in `r = 0`, or only a value."""
    if end.kind == "chain" and len(end.parts) == 3 and end.parts[1].text == "=":
        return end.parts[0], end.parts[2]
    return None, end


def side_of(point: Syntax) -> tuple[Syntax, int]:
    """`0^+` as 0 and 1, `-1^-` as -1 and -1."""
    if point.kind == "minus":
        inner, side = side_of(point.parts[0])
        return (point.with_parts([inner]), side) if side else (point, 0)
    if point.kind == "script" and point.parts[-1].text in ("+", "-"):
        return scripted(*point.parts[:-1]), 1 if point.parts[-1].text == "+" else -1
    if point.sub and point.sub.text in ("+", "-") and point.base.kind == "number":
        return point.base, 1 if point.sub.text == "+" else -1
    return point, 0


def is_variable(node: Syntax) -> bool:
    """A name, as against the function in `d(x^2)` or `de^x`. `dσ²` is by σ² itself."""
    use = names.use_of(node)
    if use is None or (use.base in names.CONSTANTS and use.sups):
        return False
    is_variance = use.base in ("\\sigma", "\\tau") and [x.tex for x in use.sups] == ["2"]
    return is_variance or all(x.tex == "'" or names.is_mark(x) for x in use.sups)


def likeliest_variable(usage: Usage, node: Syntax) -> list[Syntax]:
    """The letters that may be the variable of this expression: one, if that is plain."""
    letters = sorted(free_names(node) - usage.constants - usage.functions - usage.sizes)
    usual = [x for x in USUAL_VARIABLES if x in letters]
    unknown = [x for x in usual if not usage.is_declared(x)]
    found = unknown or usual or letters
    return [leaf("name", x, node.span) for x in (found[:1] if found[:1] == ["x"] else found)]


@contextmanager
def within(builder: Builder, name: Syntax) -> Iterator[None]:
    """That `x` is not zero under `∫ dx / x` is no condition on the reader's symbols."""
    known = set(builder.conditions)
    yield
    for condition in builder.conditions.keys() - known:
        if (
            name.base.tex
            in condition.tex.replace("{", " ").replace("}", " ").translate(_SPACED).split()
        ):
            del builder.conditions[condition]


_SPACED = str.maketrans(dict.fromkeys("()[]^_-+|!,'", " "))


def variables_of(node: Syntax) -> list[Syntax]:
    low, _, _, written = node.parts
    if written.tex:
        return [x.unbracketed if is_variable(x.unbracketed) else x for x in written.items("list")]
    named = point_of(low)[0] or (low if not node.parts[1].tex and is_variable(low) else None)
    if named is None or names.is_capital(named.base.text):
        message = "nothing shows which variable this integral runs over"
        raise MathError("syntax", message, node.span, "end it with a differential, such as `dx`")
    return [named]


def integral_of(builder: Builder, node: Syntax, env: Env) -> Node:
    written = variables_of(node)
    if len(written) > 1 and not all(map(is_variable, written)):
        raise MathError("unsupported", "these differentials must be of names", node.parts[3].span)
    return _nested(builder, node, written[::-1], env, [])


def _nested(
    builder: Builder, node: Syntax, written: list[Syntax], env: Env, conditions: list[Syntax]
) -> Node:
    """The variables come outermost first."""
    if not written:
        return _integrand(builder, node.parts[2], env, conditions)
    name, measure = written[0], None
    if not is_variable(name) or name.tex in builder.usage.functions:
        measure, name = name, _variable_of_measure(builder, name)
    region = _region(builder, node, name, env)

    def body(value: Node) -> Node:
        marked = atoms.NAMED(value, param=name.tex)
        inner = env.with_parameters(bind(name, marked))
        with within(builder, name):
            found = _nested(builder, node, written[1:], inner, [*conditions, *region.conditions])
            if measure:
                return TIMES(found, partials(builder.read(measure, inner), marked))
        return found

    if region.length:
        value = over_space(builder.graph, region.length, body)
    else:
        x, graph = variable(builder.graph, name.tex), builder.graph
        low, high = infinity(graph, -1), infinity(graph)
        for position, end in enumerate(region.lows):
            low = MAXIMUM(low, end) if position else end
        for position, end in enumerate(region.highs):
            high = MINIMUM(high, end) if position else end
        inside = body(x)
        doubt_if_constant(builder, x, name, inside, node.parts[2])
        builder.at(node)
        value = integral(x, low, high, inside)
    return _unless_tied(builder, node, name, value)


def doubt_if_constant(builder: Builder, x: Node, name: Syntax, value: Node, body: Syntax) -> None:
    """Whoever writes `∫ v dt` or `lim p` hardly means that nothing in it varies."""
    for symbol in symbols_in(value) if x not in value.indices else ():
        letter = symbol.param.name
        if letter in builder.inferred and letter not in _USUAL_CONSTANTS:
            message = f"`{letter}` is read as a constant, but may vary with `{name.tex}`"
            builder.doubt(value, body, message, f"define it through `{name.tex}`, or declare it")


def _integrand(builder: Builder, body: Syntax, env: Env, conditions: list[Syntax]) -> Node:
    value = builder.read(body, env) if body.tex else builder.number(1)
    for condition in dict.fromkeys(conditions):
        value = when(read_truth(builder, condition, env), value)
    return value


def _variable_of_measure(builder: Builder, measure: Syntax) -> Syntax:
    declared = builder.usage.declared.get(measure.tex)
    call = builder.usage.survey.calls.get(measure.tex)
    if declared and (declared.parameters or call):
        measure = (
            joined("list", declared.parameters, ",") if declared.parameters else call or measure
        )
    found = likeliest_variable(builder.usage, measure) or [leaf("name", "x", measure.span)]
    if len(found) != 1:
        message = f"nothing shows which letter of `{measure.tex}` is the variable"
        raise MathError(
            "ambiguous", message, measure.span, "write the differential as `g'(x) \\, dx`"
        )
    return found[0]


def _unless_tied(builder: Builder, node: Syntax, name: Syntax, value: Node) -> Node:
    """After `u = x^2`, the `x` of `∫ x du` is no constant, though it is read as one."""
    for link in builder.usage.hypotheses:
        if link.sign.text in ("=", ":=") and link.left.kind == "name":
            tied = {link.left.text} if name.tex in mentions(link.right) else set()
            if (
                builder.usage.is_declared(link.left.text)
                and builder.usage.declared[link.left.text].kind == "value"
            ):
                tied = set()
            if link.left.tex == name.tex:
                tied = free_names(link.right) & set(USUAL_VARIABLES)
            if others := sorted(tied & free_names(node.parts[2]) - {name.tex}):
                message = (
                    f"`{others[0]}` is tied to `{name.tex}`, but is held fixed in this integral"
                )
                return builder.doubt(
                    value, node, message, f"write the integrand in `{name.tex}` alone"
                )
    return value


def _region(builder: Builder, node: Syntax, name: Syntax, env: Env) -> Region:
    low, high = node.parts[:2]
    if low.tex and high.tex:
        ends = []
        for named, point in map(point_of, (low, high)):
            if named and named.tex != name.tex:
                message = f"this limit is of `{named.tex}`, but the integral is over `{name.tex}`"
                raise MathError(
                    "ambiguous",
                    message,
                    named.span,
                    "put the differentials in the order of the signs",
                )
            ends.append([builder.read(side_of(point)[0], env)])
        return Region(ends[0], ends[1])
    if high.tex:
        raise MathError("syntax", "this integral has an upper limit but no lower one", node.span)
    own = [x.tex for x in variables_of(node)]
    if not low.tex or all(x.tex in own for x in low.unbracketed.items("list")):
        return _declared_region(builder, name, env)
    if low.kind == "chain" and low.parts[1].text == "\\in" and len(low.parts) == 3:
        low = low.parts[2]
    elif low.items("list")[0].kind == "chain":
        return _vector_or_line(builder, name, env)._replace(conditions=[low])
    factors = [x for x in low.items("product") if x.text != "\\times"]
    if len(factors) == len(own) > 1:
        return _of_set(builder, factors[own.index(name.tex)], env)
    is_shared = len(own) > 1 and _vector_or_line(builder, name, env).length is None
    return _of_set(builder, low, env, len(own) if is_shared else 0, name)


def _of_set(
    builder: Builder, written: Syntax, env: Env, sharing: int = 0, name: Syntax | None = None
) -> Region:
    """Each of the variables that are `sharing` it, as in `∬_{ℝ²} dx dy`, has one of its axes."""
    try:
        space = set_in(builder.resolver, written, builder.scope_of(env))
    except MathError:
        space = NumberSet(written, "integer")
    if space.numbers != "real" or space.options or space.hermitian or len(space.sizes) > 1:
        message = f"an integral over `{written.tex}` is not checked"
        raise MathError("unsupported", message, written.span, "give its limits, as in `\\int_a^b`")
    lows, highs = ([builder.value(end[0], env)] if end else [] for end in (space.low, space.high))
    length = shape_in(builder, space, env)[0] if space.sizes else None
    if length and sharing:
        if builder.graph.sizes.resolve(length) != dims.whole(sharing):
            message = (
                f"`{written.tex}` does not have one axis for each of these {sharing} variables"
            )
            hint = f"give it the exponent {sharing}, or declare the variables as vectors"
            raise MathError("shapes", message, written.span, hint)
        length = None
    if length and (lows or highs):
        message = "an integral over a vector must run over all of its space"
        raise MathError("unsupported", message, written.span, "write one integral for each entry")
    if length and name and _vector_or_line(builder, name, env).length:
        builder.graph.sizes.unify(builder.read(name, env).shape[0], length)
    return Region(lows, highs, length)


def _vector_or_line(builder: Builder, name: Syntax, env: Env) -> Region:
    usage, base = builder.usage, name.base.text
    declared = usage.declared.get(name.tex)
    may_be_array = names.is_bold(base) or usage.vectors.get(base) == "certain"
    if not (declared.kind == "set" if declared else may_be_array) or name.tex in usage.sizes:
        return Region()
    like = builder.read(name, env)
    if like.complex or not (like.is_scalar or like.is_column):
        message = "an integral over a matrix or a complex number is not checked"
        raise MathError("unsupported", message, name.span)
    return Region(length=None if like.is_scalar else like.shape[0])


def _declared_region(builder: Builder, name: Syntax, env: Env) -> Region:
    """All the values that the hypotheses allow."""
    lows: list[Node] = []
    highs: list[Node] = []
    region, conditions = _vector_or_line(builder, name, env), []
    for link in builder.usage.hypotheses:
        sign, sides = RELATION_SIGNS.get(link.sign.text), (link.left, link.right)
        listed = [name.tex in [x.tex for x in side.items("list")] for side in sides]
        if link.sign.text == "\\in" and listed[0]:
            found = _of_set(builder, link.right, env)
            lows, highs = [*lows, *found.lows], [*highs, *found.highs]
        elif sign and sign.bounds and any(listed) and not region.length:
            other = sides[listed[0]]
            if not names.is_infinite(other):
                (highs if listed[0] != sign.turned else lows).append(builder.read(other, env))
        elif sign and sign.bounds and name.tex in free_in(link):
            conditions.append(link.place)
    return Region(lows, highs, region.length, conditions)
