"""`≈` before a decimal, and `≈` and `∼` under a limit."""

from dataclasses import replace
from fractions import Fraction

from mdx_checks.core.analysis.tending import LARGER
from mdx_checks.core.graph import dims
from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.limiting.motions import Motion, Path, bare_side
from mdx_checks.core.limiting.orders import Rest, is_vanishing, size_of, with_any_rest
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.relations import relation_of
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import (
    ADD,
    CHOOSE,
    DIVIDE,
    NEGATE,
    TIMES,
    scale,
    subtract,
    test,
)
from mdx_checks.core.operators.elementwise import ABS, POWER, SIGN, reciprocal, whole_exponent
from mdx_checks.core.operators.indexing import INDEX, SUM
from mdx_checks.core.operators.matrix import MATMUL, TRANSPOSE


def _last_digits(side: Syntax) -> list[Syntax] | None:
    """The numbers that have been rounded, if the side is a decimal or an array of them."""
    inner = side.unsigned
    factors = inner.items("product")
    is_scientific = (
        len(factors) == 3
        and factors[1].text in ("\\times", "\\cdot")
        and factors[2].base.text == "10"
    )
    is_percent = (
        inner.kind == "frac"
        and inner.parts[1].text == "100"
        and inner.parts[1].span.start > inner.parts[0].span.end - 1
        and inner.parts[0].span.start == inner.span.start
    )
    has_unit = len(inner.sups) == 1 and inner.sups[0].tex in ("T", "\\top", "\\odot", "\\circ")
    if is_scientific or is_percent or has_unit:
        return _last_digits(inner.parts[0])
    if inner.kind in ("matrix", "row", "list") or inner.is_bracket("(", "["):
        found = [_last_digits(part) for part in inner.parts]
        return None if None in found else [x for own in found for x in own or ()]
    return [inner] if inner.kind == "number" else None


def _unit(number: Syntax) -> str:
    """1.41 is known to 0.01, and 1200 to 100."""
    whole, point, decimals = number.text.partition(".")
    if point:
        return "0." + "1".rjust(len(decimals), "0")
    return "1" + "0" * (len(whole) - len(whole.rstrip("0"))) * (int(whole) > 0)


def _units(builder: Builder, side: Syntax, env: Env) -> Node | None:
    if not (numbers := _last_digits(side)):
        return None
    finest = min(map(_unit, numbers), key=Fraction)
    for number in numbers:
        unit = _unit(number) if "." in number.text else finest
        side = side.replacing(number, leaf("number", unit, number.span))
    return ABS(builder.read(side, env))


def is_fixed(value: Node) -> bool:
    sizes, parts = value.graph.sizes, reachable([value])
    has_size = any(x.op is atoms.SIZE and dims.letters(sizes.resolve(x.param)) for x in parts)
    return not (value.indices or has_size or any(x.op is atoms.INPUT for x in parts))


def as_rounded(
    builder: Builder, link: Link, motions: list[Motion], env: Env
) -> list[Relation] | None:
    """None unless one side is a decimal, and the other, or its limit, has no free symbol."""
    sides = [bare_side(link.left), bare_side(link.right)]
    units = [_units(builder, side, env) for side in sides]
    if motions and (units[1] is None or "." not in sides[1].tex):
        return None
    values = [builder.read(side, env) for side in sides]
    if motions:
        path = Path(builder, motions, env, link.left, link.right)
        values[0] = path.limit(builder.read(sides[0], path.env))
    if not any(units) or not all(map(is_fixed, values)) or any(x.complex for x in values):
        return None
    rounded = int(units[1] is not None)
    if all(units) and sides[0].unsigned.kind == sides[1].unsigned.kind == "number":
        rounded = int(Fraction(_unit(sides[1].unsigned)) >= Fraction(_unit(sides[0].unsigned)))
    decimal, exact, unit = values[rounded], values[1 - rounded], units[rounded]
    assert unit is not None
    builder.at(*sides)
    # Away from zero, the value may be up to a whole unit further if it was cut off.
    gap = subtract(exact, decimal)
    is_near = test(subtract(scale(Fraction(1, 2), unit), ABS(gap)), 0, 1)
    is_cut = TIMES(test(subtract(unit, ABS(gap)), 1), test(TIMES(SIGN(gap), decimal), 0, 1))
    values[1 - rounded] = CHOOSE(ADD(is_near, is_cut), decimal, exact)
    return [relation_of("=", values[0], values[1], link.place, env)]


def _inverse_sizes(
    node: Node, path: Path, known: dict[Node, Node], is_factor: bool = False
) -> Node:
    """The sum of the reciprocal sizes of its terms, multiplied out: about that of the smallest."""
    if node not in known:
        known[node] = _of_terms(node, path, known, is_factor) or reciprocal(size_of(node))
    return known[node]


def _of_terms(node: Node, path: Path, known: dict[Node, Node], is_factor: bool) -> Node | None:
    op, args = node.op, node.args

    def inner(part: Node, is_factor: bool = True) -> Node:
        return _inverse_sizes(part, path, known, is_factor)

    if path.t not in node.indices or node in path.moving:
        return None
    if op in (NEGATE, TRANSPOSE, atoms.NAMED):
        return inner(args[0], is_factor)
    if op is ADD:
        # As x tends to 4, the factor `x - 4` is small, and its terms are not.
        moved = [x.args[0] if x.op is NEGATE else x for x in args]
        if (
            is_factor
            and not path.is_far
            and any(x in path.moving and x.args[0].op is ADD for x in moved)
        ):
            return None
        return LARGER(inner(args[0], False), inner(args[1], False))
    if op in (TIMES, MATMUL):
        return TIMES(inner(args[0]), inner(args[1]))
    if op is DIVIDE and args[1].is_scalar:
        return TIMES(inner(args[0]), ABS(args[1]))
    if op is POWER and whole_exponent(node):
        return POWER(inner(args[0]), args[1])
    if op is SUM and path.t not in args[0].indices:
        return SUM(args[0], args[1], inner(args[2], False))
    return None


def _sides(builder: Builder, link: Link, rests: list[Rest], path: Path) -> tuple[Node, Node]:
    right = builder.read(bare_side(link.right), path.env)
    left = with_any_rest(builder, bare_side(link.left), rests, path.env, right)
    builder.at(link.left, link.right)
    return left, right


def term_by_term(
    builder: Builder, link: Link, rests: list[Rest], motions: list[Motion], env: Env
) -> list[Relation]:
    path = Path(builder, motions, env, link.left, link.right)
    left, right = _sides(builder, link, rests, path)
    error = size_of(subtract(left, right))
    weight = LARGER(_inverse_sizes(right, path, {}), reciprocal(size_of(right)))
    is_counted = any(x.op is INDEX and path.t in x.indices for x in reachable([right]))
    if path.t in left.indices and path.t in right.indices and not is_counted:
        # At the square of the distance, the right side is as good as at its limit.
        nearer = builder.read(bare_side(link.right), path.at(TIMES(path.t, ABS(path.t))))
        weight = LARGER(weight, reciprocal(size_of(subtract(right, nearer))))
    failure = "the error does not vanish beside the smallest term of the right side"
    return [is_vanishing(path, link, TIMES(error, weight), failure)]


def asymptotic(
    builder: Builder, link: Link, rests: list[Rest], motions: list[Motion], env: Env
) -> list[Relation]:
    path = Path(builder, motions, env, link.left, link.right)
    left, right = _sides(builder, link, rests, path)
    if not right.is_scalar:
        ratio = DIVIDE(size_of(subtract(left, right)), size_of(right))
        return [is_vanishing(path, link, ratio, "the error does not vanish beside the right side")]
    relation = is_vanishing(
        path, link, DIVIDE(left, right), "the ratio of the sides tends to {}, not 1"
    )
    return [replace(relation, right=builder.number(1))]
