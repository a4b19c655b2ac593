"""Remainders, congruences and divisibility, as nodes and relations."""

from fractions import Fraction

from mdx_checks.core.context import names
from mdx_checks.core.context.survey import is_integer_set
from mdx_checks.core.graph import dims
from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.signs import CONGRUENT, DIVIDES, Comparison
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.relations import relation_of
from mdx_checks.core.lower.symbols import both_values
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import (
    ADD,
    DIVIDE,
    NEGATE,
    TIMES,
    WHERE_DEFINED,
    shift,
    test,
)
from mdx_checks.core.operators.atoms import is_constant
from mdx_checks.core.operators.elementwise import ABS, POWER
from mdx_checks.core.operators.indexing import SUM
from mdx_checks.core.operators.integers import (
    FIRST_DEFINED,
    IS_PRIME,
    MODULAR_POWER,
    ONLY_WHOLE,
    REMAINDER,
)
from mdx_checks.core.resolve.tree import Expr, Related, tree_node
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Note

_USUAL_INDETERMINATES = ("x", "X", "z")


@tree_node
class Reduced(Expr):
    """`a \\bmod m`"""

    value: Expr
    modulus: Expr


@tree_node
class Modulo(Expr):
    """The right side of a congruence."""

    value: Expr
    modulus: Expr


def _residues(builder: Builder, values: list[Node], modulus: Node, tree: Expr) -> list[Node]:
    """Where all is whole, a quotient or a negative power is by the inverse, if there is one."""
    nodes = reachable([*values, modulus])
    declarations = {node: key for key, node in builder.nodes.items() if node.op is atoms.INPUT}
    reals = [x for x in nodes if x.op is atoms.INPUT and not _is_whole(declarations.get(x))]
    decimals = {node for x, node in builder.nodes_read().items() if "." in x.text}
    if (
        reals
        or not decimals.isdisjoint(nodes)
        or any(is_constant(node, "pi") for node in nodes)
        or not values[0].is_scalar
        or (atoms.rational(modulus) or Fraction(1)).denominator > 1
    ):
        found = [REMAINDER(value, modulus) for value in values]
    else:
        known: dict[Node, Node] = {}
        found = [_residue(value, modulus, known) for value in values]
    unsure = [x.param.name for x in reals if getattr(declarations.get(x), "kind", "") != "set"]
    written = tree.place.unbracketed
    base = written.base.text
    if base in _USUAL_INDETERMINATES and written.sups and not builder.usage.is_declared(base):
        message = f"`{base}` is read as a whole number, but these may be polynomials in it"
        hint = f"if it is a number, add `given: ${base} \\in \\mathbb{{Z}}$`"
    elif unsure and not _is_real(tree.place):
        message = f"`{unsure[0]}` is read as a real number, but may be a whole one"
        hint = f"add `given: ${unsure[0]} \\in \\mathbb{{Z}}$`"
    else:
        return found
    return [builder.doubt(node, tree.place, message, hint) for node in found]


def _is_real(modulus: Syntax) -> bool:
    return modulus.tex == "1" or "\\pi" in modulus.tex


def _is_whole(declaration: object) -> bool:
    space = getattr(declaration, "content", None)
    return space is not None and (is_integer_set(space.base) or space.base.is_bracket("\\{"))


def _residue(node: Node, modulus: Node, known: dict[Node, Node]) -> Node:
    """Reduced part by part, so that numbers stay small, or else as a whole."""
    if node not in known:
        direct = REMAINDER(ONLY_WHOLE(node), modulus)
        reduced = _by_parts(node, modulus, known)
        known[node] = FIRST_DEFINED(reduced, direct) if reduced else direct
    return known[node]


def _by_parts(node: Node, modulus: Node, known: dict[Node, Node]) -> Node | None:
    op, args, number = node.op, node.args, atoms.rational(node)
    if number is not None and number.denominator > 1:
        op, args = DIVIDE, tuple(atoms.constant(node.graph, x) for x in number.as_integer_ratio())
    if not all(arg.is_scalar for arg in args):
        return None

    def reduced(part: Node) -> Node:
        return _residue(part, modulus, known)

    if op in (ADD, TIMES, NEGATE, atoms.NAMED):
        return REMAINDER(op(*map(reduced, args), param=node.param), modulus)
    if op is POWER:
        return MODULAR_POWER(reduced(args[0]), args[1], modulus)
    if op is DIVIDE:
        inverse = MODULAR_POWER(reduced(args[1]), atoms.constant(node.graph, -1), modulus)
        return REMAINDER(TIMES(reduced(args[0]), inverse), modulus)
    return REMAINDER(SUM(*args[:2], reduced(args[2])), modulus) if op is SUM else None


def if_prime(builder: Builder, place: Syntax, env: Env) -> None:
    """In number theory, an undeclared `p` is often a prime, and often an odd one."""
    for letter in ("p", "q"):
        declared = builder.usage.declared.get(letter)
        is_open = letter in builder.usage.sizes and not (declared and declared.kind == "set")
        if is_open and letter in names.letters_in(place) and not env.bound(letter):
            written = next(part for part in place.walk() if part.text == letter)
            hint = f"add `given: ${letter} \\in \\mathbb{{P}}$` if it is a prime"
            if builder.choose(written, "any whole number", "a prime", hint, "prime"):
                number = atoms.size(builder.graph, dims.letter(letter))
                env.statement.guards.append(TIMES(IS_PRIME(number), test(shift(number, -3), 1)))


def remainder_value(builder: Builder, tree: Reduced, env: Env) -> Node:
    value, modulus = builder.values((tree.value, tree.modulus), env)
    builder.require("positive", tree.modulus.place, modulus)
    if_prime(builder, tree.modulus.place, env)
    builder.at(tree.value.place, tree.modulus.place)
    (rest,) = _residues(builder, [value], modulus, tree.modulus)
    if rest.op is not FIRST_DEFINED or _lacks_quotients(value):
        return rest
    message = f"the quotient in `{tree.value.place.tex}` is read as a product with an inverse"
    return builder.doubt(rest, tree.place, message, "write a real remainder with a floor")


def misplaced_modulus(builder: Builder, tree: Modulo, env: Env) -> Node:
    raise MathError("syntax", "a modulus must follow `\\equiv` or `=`", tree.modulus.place.span)


def congruence(builder: Builder, tree: Related, env: Env) -> list[Relation]:
    if not isinstance(tree.right, Modulo):
        message = "this congruence has no modulus"
        raise MathError("ambiguous", message, tree.place.span, "add `\\pmod{m}`")
    written = tree.right.modulus
    sides, modulus = (
        both_values(builder, tree.left, tree.right.value, env),
        builder.value(written, env),
    )
    builder.require("nonzero", written.place, modulus)
    builder.notes[Note("congruence", (written.place.tex,))] = None
    if_prime(builder, tree.place, env)
    builder.at(tree.left.place, tree.right.value.place)
    left, right = _residues(builder, list(sides), ABS(modulus), written)
    _doubt_stranger(builder, tree.left.place, left)
    return [relation_of("=" if tree.sign == CONGRUENT else "≠", left, right, tree.place, env)]


def _doubt_stranger(builder: Builder, side: Syntax, node: Node) -> None:
    """`x ≡ …` may be meant to say what `x` is."""
    uses = [x for x in builder.usage.survey.occurrences if x.use.base == side.text]
    if side.kind == "name" and len(uses) == 1 and side.text not in builder.usage.by_base:
        message = f"nothing else is said of `{side.text}`, so this may define it"
        builder.doubt(node, side, message, "if so, make it a `given:` line")


def divisibility(builder: Builder, tree: Related, env: Env) -> list[Relation]:
    divisor, multiple = builder.values((tree.left, tree.right), env)
    builder.require("nonzero", tree.left.place, divisor)
    if not env.indices:
        if_prime(builder, tree.place, env)
    builder.at(tree.left.place, tree.right.place)
    (rest,) = _residues(builder, [multiple], ABS(divisor), tree.left)
    # One half is no multiple of anything, whatever its residue.
    rest = rest if _lacks_quotients(multiple) else WHERE_DEFINED(rest, ONLY_WHOLE(multiple))
    sign: Comparison = "=" if tree.sign == DIVIDES else "≠"
    return [relation_of(sign, rest, atoms.zeros_like(rest), tree.place, env)]


def _lacks_quotients(node: Node) -> bool:
    return not any(x.op is DIVIDE or (atoms.rational(x) or 0) % 1 for x in reachable([node]))


def primality(builder: Builder, tree: Related, env: Env) -> list[Relation]:
    number = builder.value(tree.left, env)
    return [relation_of("=", IS_PRIME(number), builder.number(1), tree.place, env)]
