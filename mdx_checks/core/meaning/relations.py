"""From a relation sign and its sides to relations between nodes, or to a truth value."""

from functools import reduce

from mdx_checks.core.graph.node import Fit, Node
from mdx_checks.core.graph.relation import Relation, Sign
from mdx_checks.core.latex.spellings import SET_TO
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.meaning.reader import Env, Reader
from mdx_checks.core.meaning.sets import space_of
from mdx_checks.core.meaning.symbols import fitting, whole_value
from mdx_checks.core.operators.arithmetic import TIMES, all_of, spread, subtract, test
from mdx_checks.core.operators.atoms import zeros_like
from mdx_checks.core.operators.elementwise import ABS, FLOOR, real
from mdx_checks.core.operators.indexing import as_dim
from mdx_checks.core.operators.matrix import adjoint, multiply
from mdx_checks.model.diagnostics import MathError

# Each sign, and whether its sides change places.
_SIGNS: dict[str, tuple[Sign, bool]] = {
    **dict.fromkeys(("=", ":=", "=:", SET_TO), ("=", False)),
    "\\ne": ("≠", False),
    "<": ("<", False),
    ">": ("<", True),
    "\\le": ("≤", False),
    "\\ge": ("≤", True),
    "\\prec": ("≺", False),
    "\\succ": ("≺", True),
    "\\preceq": ("⪯", False),
    "\\succeq": ("⪯", True),
}
_TRUE_AT = {"=": (0,), "≠": (1,), "<": (1,), "≤": (0, 1)}


def side_value(reader: Reader, side: Syntax, env: Env) -> Node | None:
    """None for a `0` or `\\mathbf{1}`, which waits for the other side."""
    return reader.value(side, env) if fitting(reader, side) is None else None


def relate(reader: Reader, left: Syntax, sign: Syntax, right: Syntax, env: Env) -> list[Relation]:
    if left.kind == "list" or (right.kind == "list" and sign.text != ":"):
        pairs = [(a, b) for a in left.items("list") for b in right.items("list")]
        return [found for a, b in pairs for found in relate(reader, a, sign, b, env)]
    place = joined("chain", [left, sign, right])
    if sign.text == ":":
        raise MathError("definition", f"`{left.tex}` is not a new name", place.span)
    a = side_value(reader, left, env)
    if sign.text == "\\in":
        return _membership(reader, a or whole_value(reader, left, env), place, env)
    b = side_value(reader, right, env)
    a = a or whole_value(reader, left, env, b)
    b = b or whole_value(reader, right, env, a)
    reader.at(left, right)
    if sign.text == "\\perp":
        product = multiply(adjoint(a), b)
        return [_relation("=", product, zeros_like(product), place, env)]
    meaning, turned = _SIGNS[sign.text]
    if meaning in "≺⪯" and not a.is_matrix:
        meaning = "<" if meaning == "≺" else "≤"
    elif meaning in "<≤" and a.is_matrix and len(set(a.known_shape)) == 1:
        hint = "write `\\succeq` for the Loewner order, or compare entries such as `A_{ij}`"
        if reader.choose(place, "entry by entry or as the Loewner order", hint):
            meaning = "≺" if meaning == "<" else "⪯"
    if turned:
        reader.at(right, left)
    return [_relation(meaning, *((b, a) if turned else (a, b)), place, env)]


def _relation(
    sign: Sign,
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
    for index in sorted(indices, key=lambda node: node.param):
        low, high = index.args
        if index not in env.statement.free.values() or index in env.statement.ranged:
            guards.append(
                TIMES(test(subtract(index, low), 0, 1), test(subtract(high, index), 0, 1))
            )
    guard = all_of(list(dict.fromkeys(guards))) if guards else None
    return Relation(sign, left, right, place, fit.mismatches, guard, subject, options)


def _membership(reader: Reader, value: Node, place: Syntax, env: Env) -> list[Relation]:
    space = space_of(reader, place.parts[2], env)
    reader.at(place.parts[0], place.parts[2])
    fit = Fit(reader.graph)
    shape = value.shape if space.options and not space.options[0].is_scalar else space.shape
    fit.same(value.shape, shape)
    found = []

    def add(sign: Sign, left: Node, right: Node) -> None:
        found.append(_relation(sign, left, right, place, env))

    if fit.mismatches or space.is_whole:
        found.append(Relation("=", value, value, place, fit.mismatches))
    if value.complex and space.numbers != "complex":
        add("=", value, real(value))
    if space.options:
        misses = reduce(TIMES, [subtract(value, spread(x, value)) for x in space.options])
        found.append(
            _relation("=", misses, zeros_like(misses), place, env, value, tuple(space.options))
        )
    if space.numbers == "integer":
        whole = value if as_dim(value) else FLOOR(value)
        found.append(_relation("=", value, whole, place, env, value))
    if space.nonzero:
        add("≠", value, zeros_like(value))
    if space.hermitian and space.low:
        add("≺" if space.low[1] else "⪯", zeros_like(value), value)
    elif space.hermitian:
        add("=", value, adjoint(value))
    elif space.low:
        add("<" if space.low[1] else "≤", spread(space.low[0], value), value)
    if space.high:
        add("<" if space.high[1] else "≤", value, spread(space.high[0], value))
    return found


def truth(reader: Reader, condition: Syntax, env: Env) -> Node:
    """1 where the relations of a chain, or of a list of chains, all hold; else 0."""
    tests = []
    for chain in condition.items("list"):
        if chain.kind != "chain":
            raise MathError("syntax", f"`{chain.tex}` is not a condition", chain.span)
        for position in range(1, len(chain.parts), 2):
            left, sign, right = chain.parts[position - 1 : position + 2]
            for relation in relate(reader, left, sign, right, env):
                if relation.sign not in _TRUE_AT:
                    raise MathError("unsupported", "this condition is not checked", chain.span)
                gap = subtract(relation.right, relation.left)
                distance = ABS(gap) if relation.sign in "=≠" else gap
                tests.append(test(distance, *_TRUE_AT[relation.sign]))
    return all_of(tests)
