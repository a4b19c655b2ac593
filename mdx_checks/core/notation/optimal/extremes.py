"""The binders that seek an optimum, or the point at which it is reached."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Literal

from mdx_checks.core.context import names
from mdx_checks.core.context.sought import opens_with_arg
from mdx_checks.core.context.subscripts import free_subscripts
from mdx_checks.core.graph.dims import ONE, Shape
from mdx_checks.core.graph.node import Node, Optimum, Symbol, reachable
from mdx_checks.core.graph.relation import STRICT, Relation
from mdx_checks.core.graph.sizes import INFERRED
from mdx_checks.core.latex.binder import Binder
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.lower.builder import Builder, Env, Statement
from mdx_checks.core.lower.calls import bind
from mdx_checks.core.lower.relations import relate, relation_of
from mdx_checks.core.lower.symbols import Family, inferred_shape, shape_in
from mdx_checks.core.notation.optimal.subject_to import SUBJECT_TO
from mdx_checks.core.notation.optimal.unknowns import OverVariables, Unknown, over_either
from mdx_checks.core.notation.sums import extreme_term
from mdx_checks.core.notation.topic import Topic
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import (
    ADD,
    CHOOSE,
    NEGATE,
    ONLY_IF,
    ordered,
    subtract,
    test,
)
from mdx_checks.core.operators.catalogue import FUNCTIONS
from mdx_checks.core.operators.elementwise import ABS, MINIMUM
from mdx_checks.core.operators.indexing import GREATEST, at_greatest, total, when
from mdx_checks.core.operators.matrix import DETERMINANT, MATMUL, STACK, TOTAL, transpose, vec
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.resolve.binders import OverIndices
from mdx_checks.core.resolve.sets import chained
from mdx_checks.model.diagnostics import MathError


def _extreme(
    builder: Builder, tree: OverIndices | OverVariables, env: Env, *, least: bool, arg: bool = False
) -> Node:
    if isinstance(tree, OverIndices):
        value = extreme_term(builder, tree, env, least=least)
        return _place_of(value.args[0] if least else value) if arg else value
    key = (
        "optimum",
        tree.place.tex,
        tree.body.place.tex,
        *env.parameters.items(),
        *env.indices.items(),
    )
    if key not in builder.nodes:
        builder.nodes[key] = _optimum(builder, tree, env, least, arg)
    return builder.nodes[key]


def _place_of(greatest: Node) -> Node:

    index, _, body = greatest.args
    if body.op is GREATEST:
        raise MathError("unsupported", "an `arg` over several indices is not checked")
    return at_greatest(greatest, index)


def _optimum(builder: Builder, tree: OverVariables, env: Env, least: bool, arg: bool) -> Node:
    graph, body = builder.graph, tree.body.place
    inner, points, values = env, [], []
    cones: dict[Syntax, Node] = {}
    for unknown in tree.unknowns:
        written, shape = unknown.outside.place, _shape_of(builder, tree, unknown, env)
        cone = next((x for x in tree.constraints if _is_cone(x, written)), None)
        name = f"\\text{{factor of }} {written.tex}^\\star" if cone else f"{written.tex}^\\star"
        point = atoms.symbol(graph, Symbol(name, "optimum", shape, shape))
        points.append(point)
        values.append(_in_cone(point, cone) if cone else point)
        cones |= {cone: point} if cone else {}
        inner = inner.with_parameters(bind(written, values[-1]))
    value = ordered(builder.value(tree.body, inner))
    if not value.is_scalar or value.indices or not set(points) & set(reachable([value])):
        listed = ", ".join(x.outside.place.tex for x in tree.unknowns)
        message = (
            f"`{tree.binder.name}` needs a scalar that depends on `{listed}` and has no free index"
        )
        raise MathError("unsupported", message, body.span)
    objective = value if least else NEGATE(value)
    is_attained = arg or tree.binder.name not in ("sup", "inf")
    zeros: list[Node] = []
    nonnegatives: list[Node] = []
    positives: list[Node] = []
    for relation in _relations(builder, [x for x in tree.constraints if x not in cones], inner):
        gap = subtract(relation.right, relation.left)
        if relation.subject or relation.sign in "≺⪯" or gap.complex:
            message = "an optimum under this kind of constraint is not checked"
            raise MathError("unsupported", message, relation.place.span)
        if relation.sign == "<" and is_attained and _is_range(relation, points):
            objective = ONLY_IF(test(gap, 1), objective)
        elif relation.sign != "≠":
            guarded = when(relation.guard, gap) if relation.guard else gap
            (zeros if relation.sign == "=" else nonnegatives).append(guarded)
        if relation.sign in STRICT and is_attained:
            room = TOTAL(ABS(gap)) if relation.sign == "≠" else gap
            positives.append(
                CHOOSE(relation.guard, room, atoms.ones_like(room)) if relation.guard else room
            )
    positives += [
        ABS(DETERMINANT(x)) for cone, x in cones.items() if is_attained and _is_definite(cone)
    ]
    answer = values[0] if len(values) == 1 else reduce(STACK, map(vec, values))
    place = joined("product", [tree.place, body])
    builder.require("domain", place, None)
    # A name for "the" minimiser stands for any of them.
    is_single = arg and not builder.defining
    optimum = Optimum(
        tuple(points),
        answer,
        objective,
        tuple(zeros),
        tuple(nonnegatives),
        tuple(positives),
        place,
        is_single,
    )
    graph.optima.update(dict.fromkeys(points, optimum))
    for point in points if tree.doubt else ():
        builder.doubt(point, tree.place, *(tree.doubt or ()))
    if arg and len(values) > 1 and not all(x.is_scalar for x in values):
        builder.doubt(
            answer, place, "the variables are read as stacked in one column", "stack them"
        )
    return answer if arg else value


def _shape_of(builder: Builder, tree: OverVariables, unknown: Unknown, env: Env) -> Shape:
    usage, use, space = builder.usage, names.use_of(unknown.outside.place), unknown.space
    assert use is not None
    has_shape = space and (
        space.sizes or not (space.low or space.high) or not usage.is_declared(use.key())
    )
    known = usage.is_declared(use.key()) or use.key() in usage.bare or env.bound(use.key())
    like = builder.value(unknown.outside, env) if known and not has_shape else None
    if (space and space.numbers == "complex") or (like and like.complex):
        message = f"`{tree.binder.name}` over complex numbers is not checked"
        raise MathError("unsupported", message, tree.place.parts[1].span)
    if like:
        return like.shape
    if space and has_shape:
        return shape_in(builder, space, env)
    if use.sub is None and (use.base, "_") in usage.indexed and not names.is_capital(use.base):
        return builder.graph.sizes.fresh(INFERRED), ONE
    return inferred_shape(builder, use)


def _is_cone(chain: Syntax, variable: Syntax) -> bool:
    """`X ⪰ 0`, or `X` among the symmetric matrices."""
    subject, sign, other = chain.parts[:3]
    if subject.tex != variable.tex or not names.is_capital(variable.base.text):
        return False
    if sign.text == "\\in":
        return names.letter_of(other.base.text) == "S"
    return sign.text in ("\\succ", "\\succeq") and other.tex in ("0", names.ZERO)


def _is_definite(cone: Syntax) -> bool:
    return cone.parts[1].text == "\\succ" or "+ +" in cone.tex


def _in_cone(point: Node, cone: Syntax) -> Node:
    """A recipe, as for a hypothesis. It has a name, so that it can be differentiated by."""
    is_plain = cone.parts[1].text == "\\in" and "+" not in cone.parts[2].tex
    point.graph.sizes.unify(*point.shape)
    made = ADD(point, transpose(point)) if is_plain else MATMUL(point, transpose(point))
    return atoms.NAMED(made, param=cone.parts[0].tex)


def _is_range(relation: Relation, points: list[Node]) -> bool:
    """`0 < p` for a scalar. The search need only stay where it holds."""
    sides = (relation.left, relation.right)
    is_plain = any(x in points for x in sides) and any(atoms.rational(x) in (0, 1) for x in sides)
    return is_plain and len(points) == 1 and points[0].is_scalar


def _relations(builder: Builder, chains: Sequence[Syntax], outer: Env) -> list[Relation]:
    """A constraint with a free index holds for all its values."""
    env, stated = outer._replace(statement=Statement()), []
    letters = {x for chain in chains for x in free_subscripts(chain)} - builder.usage.sizes
    if letters & {*outer.indices, *outer.statement.free}:
        raise MathError("unsupported", "an optimum that varies with an index is not checked")
    for chain in chains:
        signs = [sign.text for sign in chain.parts[1::2]]
        if signs == ["\\le", "\\le"] and (letter := chain.parts[2].text) in letters:
            ends = (builder.read(end, env) for end in chain.parts[::4])
            env.statement.free[letter] = builder.ranges.between(letter, *ends)
        else:
            stated.append(chain)
    scope = builder.scope_of(env)
    found = relate(
        builder, [x for chain in stated for x in chained(builder.resolver, chain.parts, scope)], env
    )
    return [x for x in found if x.subject or x.left is not x.right]


def _compared_points(
    builder: Builder, link: Link, neighbours: Sequence[Link], env: Env
) -> list[Relation] | None:
    """Two `arg`s are equal as sets: a random point of each must be optimal in the other."""
    if link.sign.text != "=" or not (opens_with_arg(link.left) or opens_with_arg(link.right)):
        return None
    sides = [builder.read(side, env) for side in (link.left, link.right)]
    by_answer = {optimum.answer: optimum for optimum in builder.graph.optima.values()}
    first, second = (by_answer.get(_ungrouped(side)) for side in sides)
    place = link.place
    builder.at(link.left, link.right)
    if not (first and second):
        optimum, other = (first, sides[1]) if first else (second, sides[0])
        if optimum and len(optimum.variables) > 1 and other.is_row:
            left, right = (x if x is other else transpose(x) for x in sides)
            return [relation_of("=", left, right, place, env)]
        return None
    if [x.param.name for x in first.variables] != [x.param.name for x in second.variables] and len(
        first.variables
    ) > 1:
        return None
    pairs = list(zip(first.variables, second.variables, strict=False))
    sizes = builder.graph.sizes
    fits = all(sizes.align(m, n) for a, b in pairs for m, n in zip(a.shape, b.shape, strict=True))
    if not fits or first.answer.op is not second.answer.op:
        return None
    there, back = _excess(first, dict(pairs)), _excess(second, {b: a for a, b in pairs})
    relation = relation_of("=", STACK(there[0], back[0]), STACK(there[1], back[1]), place, env)
    return [replace(relation, failure="an optimal point of one side is not optimal for the other")]


def _ungrouped(node: Node) -> Node:
    return (
        _ungrouped(node.args[0])
        if node.op is atoms.NAMED and isinstance(node.param, Family)
        else node
    )


def _excess(optimum: Optimum, other: dict[Node, Node]) -> tuple[Node, Node]:
    """The objective at its own optimum and at the `other` point, where misses count against it."""
    moved = partial(substitute, replacements=other)
    misses = [moved(x) for x in optimum.zeros]
    misses += [MINIMUM(moved(x), atoms.zeros_like(x)) for x in optimum.nonnegatives]
    value = ABS(subtract(moved(optimum.objective), optimum.objective))
    for miss in misses:
        indices = sorted(miss.indices, key=lambda x: -x.number)
        value = ADD(value, reduce(lambda body, over: total(over, body), indices, TOTAL(ABS(miss))))
    return optimum.objective, ADD(optimum.objective, value)


def _binder(spellings: tuple[str, ...], example: str, *, least: bool) -> Binder:
    arg = spellings[0].startswith("arg")
    build = partial(_extreme, least=least, arg=arg)
    reach: Literal["all", "up to the last use"] = "all" if arg else "up to the last use"
    over: Literal["either", "variable"] = "either" if spellings[0] in FUNCTIONS else "variable"
    return Binder(spellings, over, over_either, build, example, later_terms=reach)


OPTIMISATION = Topic(
    binders=(
        _binder(("max",), r"\max_{\|x\| \le 1} a^T x = \|a\|", least=False),
        _binder(("min",), r"\min_i |x_i| \le \|\mathbf{x}\|", least=True),
        _binder(("sup",), r"\sup_{0 < x < 1} x^2 = 1", least=False),
        _binder(("inf",), r"\inf_{x > 1} x = 1", least=True),
        _binder(("argmax",), r"\arg\max_x \, 2x - x^2 = 1", least=False),
        _binder(("argmin",), r"\arg\min_x |x - a| = a", least=True),
    ),
    habits=(SUBJECT_TO,),
    steps=(_compared_points,),
)
