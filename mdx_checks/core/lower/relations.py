"""From a relation sign and its sides to relations between nodes, or to a truth value."""

from collections.abc import Iterable
from functools import reduce

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.node import Fit, Node
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.signs import RELATION_SIGNS, Comparison
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.brackets import align_partitions
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.symbols import both_values, shape_in, whole_value
from mdx_checks.core.operators.arithmetic import TIMES, all_of, shift, spread, subtract, test
from mdx_checks.core.operators.atoms import constant, is_zero, zeros_like
from mdx_checks.core.operators.elementwise import ABS, FLOOR, real
from mdx_checks.core.operators.indexing import INDEX, as_dim
from mdx_checks.core.operators.integers import GCD
from mdx_checks.core.operators.matrix import STACK, TOTAL, adjoint, multiply
from mdx_checks.core.resolve.sets import truth_of
from mdx_checks.core.resolve.tree import Indicator, NumberSet, Related
from mdx_checks.model.diagnostics import MathError

_TRUE_AT = {"=": (0,), "≠": (1,), "<": (1,), "≤": (0, 1)}

# With a letter, the guess whether that count may be 0.
_FROM_ZERO = "from zero"


def relate(builder: Builder, trees: Iterable[Related], env: Env) -> list[Relation]:
    rules = builder.rules.relations
    return [found for x in trees for found in rules.get(x.sign, _compared)(builder, x, env)]


def _compared(builder: Builder, tree: Related, env: Env) -> list[Relation]:
    record, place, sides = RELATION_SIGNS[tree.sign], tree.place, (tree.left, tree.right)
    meaning, (a, b) = record.compares, both_values(builder, *sides, env)
    assert meaning is not None
    align_partitions(builder, *sides, env)
    if meaning in "≺⪯" and not a.is_matrix:
        meaning = "<" if meaning == "≺" else "≤"
    elif meaning in "<≤" and a.is_matrix and a.is_square:
        hint = "write `\\succeq` for the Loewner order, or compare entries such as `A_{ij}`"
        if builder.choose(place, "entry by entry", "as the Loewner order", hint):
            meaning = "≺" if meaning == "<" else "⪯"
    order = -1 if record.turned else 1
    builder.at(*(side.place for side in sides[::order]))
    a, b = (a, b)[::order]
    return [relation_of(meaning, a, b, place, env)]


def orthogonal(builder: Builder, tree: Related, env: Env) -> list[Relation]:
    """Whole numbers are coprime."""
    a, b = both_values(builder, tree.left, tree.right, env)
    builder.at(tree.left.place, tree.right.place)
    is_whole = any(x.op is INDEX or as_dim(x) is not None for x in (a, b))
    hint = f"declare them, as in `given: ${tree.left.place.tex} \\in \\mathbb{{Z}}$`"
    are_numbers = a.is_scalar and b.is_scalar
    # Vectors fit better than real numbers do, or than one of each.
    builder.misfits += (a.is_scalar or b.is_scalar) and not is_whole
    if are_numbers and (is_whole or builder.choose(tree.place, "orthogonal", "coprime", hint)):
        return [relation_of("=", GCD(STACK(a, b)), constant(a.graph, 1), tree.place, env)]
    product = multiply(adjoint(a), b)
    return [relation_of("=", product, zeros_like(product), tree.place, env)]


def relation_of(
    sign: Comparison,
    left: Node,
    right: Node,
    place: Syntax,
    env: Env,
    subject: Node | None = None,
    options: tuple[Node, ...] = (),
) -> Relation:
    fit = Fit(left.graph)
    fit.same(left.shape, right.shape)
    if sign in "≺⪯":
        fit.square(left.shape)
    indices = left.indices | right.indices
    guards = [guard for guard in env.statement.guards if guard.indices <= indices]
    for index in sorted((x for x in indices if x.op is INDEX), key=lambda node: node.param):
        low, high = index.args
        if index not in env.statement.free.values() or index in env.statement.ranged:
            guards.append(
                TIMES(test(subtract(index, low), 0, 1), test(subtract(high, index), 0, 1))
            )
    guard = all_of(list(dict.fromkeys(guards))) if guards else None
    return Relation(sign, left, right, place, fit.mismatches, guard, subject, options)


def membership(builder: Builder, tree: Related, env: Env) -> list[Relation]:
    value, space, place = whole_value(builder, tree.left, env), tree.right, tree.place
    assert isinstance(space, NumberSet)
    shape, options = shape_in(builder, space, env), builder.values(space.options, env)
    low, high = (end and builder.value(end[0], env) for end in (space.low, space.high))
    builder.at(place.parts[0], place.parts[2])
    fit = Fit(builder.graph)
    fit.same(value.shape, value.shape if options and not options[0].is_scalar else shape)
    found = []

    def add(sign: Comparison, left: Node, right: Node) -> None:
        found.append(relation_of(sign, left, right, place, env))

    if fit.mismatches or space.is_whole:
        found.append(Relation("=", value, value, place, fit.mismatches))
    if value.complex and space.numbers != "complex":
        add("=", value, real(value))
    if options:
        misses = reduce(TIMES, [subtract(value, spread(x, value)) for x in options])
        found.append(
            relation_of("=", misses, zeros_like(misses), place, env, value, tuple(options))
        )
    if space.numbers == "integer":
        whole = value if as_dim(value) else FLOOR(value)
        found.append(relation_of("=", value, whole, place, env, value))
    if space.nonzero:
        add("≠", value, zeros_like(value))
    if space.hermitian and space.low:
        add("≺" if space.low[1] else "⪯", zeros_like(value), value)
    elif space.hermitian:
        add("=", value, adjoint(value))
    elif place.parts[2].tex == "\\mathbb{N}" and _starts_at_zero(builder, value):
        add("≤", zeros_like(value), value)
    elif space.low and low:
        add("<" if space.low[1] else "≤", spread(low, value), value)
    if space.high and high:
        add("<" if space.high[1] else "≤", value, spread(high, value))
    return found


def truth_value(builder: Builder, tree: Indicator, env: Env) -> Node:
    relations = relate(builder, tree.relations, env)
    for relation in relations:
        _if_zero_counts(builder, relation)
    return all_of([_truth(relation) for relation in relations])


def _letter(count: Node) -> str | None:
    return dims.as_letter(as_dim(count) or dims.ONE)


def _starts_at_zero(builder: Builder, count: Node) -> bool:
    return bool(builder.choices.answers.get((_FROM_ZERO, _letter(count))))


def _if_zero_counts(builder: Builder, condition: Relation) -> None:
    """A count starts at 1, but whoever writes a case for `n = 0` may start at 0."""
    name = _letter(condition.left)
    if name in builder.usage.sizes and condition.sign in "=≤" and is_zero(condition.right):
        hint = f"add `given: ${name} \\in \\mathbb{{N}}_0$` or `given: ${name} \\ge 1$`"
        readings = "a case that never arises", "one that does"
        if builder.choose(condition.place, *readings, hint, (_FROM_ZERO, name)):
            builder.graph.sizes.from_zero.add(name)


def read_truth(builder: Builder, condition: Syntax, env: Env) -> Node:
    return builder.value(truth_of(builder.resolver, condition, builder.scope_of(env)), env)


def _truth(relation: Relation) -> Node:
    if relation.sign not in _TRUE_AT:
        raise MathError("unsupported", "this condition is not checked", relation.place.span)
    gap = subtract(relation.right, relation.left)
    return test(ABS(gap) if relation.sign in "=≠" else gap, *_TRUE_AT[relation.sign])


def any_of(alternatives: list[list[Relation]], place: Syntax, env: Env) -> Relation:
    """The product of how far each is from holding is zero."""

    def miss(relations: list[Relation]) -> Node:
        first = relations[0]
        if first.mismatches or (not first.left.is_scalar and (first.sign != "=" or relations[1:])):
            raise MathError("unsupported", "these alternatives are not checked", place.span)
        if first.sign != "=" or relations[1:]:
            return shift(all_of([_truth(relation) for relation in relations]), -1)
        gap = subtract(first.left, first.right)
        return gap if gap.is_scalar else TOTAL(ABS(gap))

    misses = all_of([miss(relations) for relations in alternatives])
    return relation_of("=", misses, zeros_like(misses), place, env)
