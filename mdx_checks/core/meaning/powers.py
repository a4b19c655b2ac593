"""Superscripts: transposes, inverses, conjugates, primes and powers."""

from collections.abc import Sequence

from mdx_checks.core.graph.dims import SCALAR, letter
from mdx_checks.core.graph.node import Node, symbols_in
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.syntax import Syntax, scripted
from mdx_checks.core.meaning.entries import pick_entry
from mdx_checks.core.meaning.lookup import Found
from mdx_checks.core.meaning.reader import Env, Reader
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import DIVIDE, TIMES
from mdx_checks.core.operators.calculus import partials
from mdx_checks.core.operators.elementwise import MAXIMUM, conjugate, power, reciprocal
from mdx_checks.core.operators.indexing import as_dim
from mdx_checks.core.operators.matrix import (
    INVERSE,
    MATMUL,
    PSEUDO_INVERSE,
    adjoint,
    matrix_power,
    transpose,
)
from mdx_checks.core.operators.norms import HERMITIAN_POWER, IF_HERMITIAN, raised
from mdx_checks.model.diagnostics import MathError


def finish(reader: Reader, found: Found, place: Syntax, env: Env) -> Node:
    """Pick the entry and apply the superscripts. `A^T_{ij}` is an entry of `A^T`."""
    node, sups = found.node, list(found.sups)
    if found.entry:
        is_slice = any(part.tex == ":" for index in found.entry for part in index.walk())
        while sups and node.is_matrix and not is_slice and _comes_first(reader, sups[0], place):
            node = _superscript(reader, node, sups.pop(0), place.base, env)
        reader.at(place)
        node = pick_entry(reader, node, found.entry, env)
    return apply_superscripts(reader, node, sups, place, env)


def _comes_first(reader: Reader, sup: Syntax, place: Syntax) -> bool:
    if sup.tex == "-1" and place.base.kind == "name":
        what = "an entry of the inverse or the reciprocal of an entry"
        return not reader.choose(place, what, "write `(A^{-1})_{ij}` or `1/A_{ij}`")
    return sup.kind == "mark" or is_transpose_sign(sup) or sup.tex == "-1"


def apply_superscripts(
    reader: Reader, node: Node, sups: Sequence[Syntax], place: Syntax, env: Env
) -> Node:
    """`sups` are the last superscripts of `place`."""
    for position, sup in enumerate(sups):
        kept = len(place.parts) - len(sups) + position
        operand = scripted(*place.parts[:kept]) if place.kind == "script" and kept > 1 else place
        node = _superscript(reader, node, sup, operand, env)
    return node


def _superscript(reader: Reader, node: Node, sup: Syntax, operand: Syntax, env: Env) -> Node:
    reader.at(operand)
    text = sup.tex
    whole = scripted(operand, None, sup)
    if text == "'":
        return _prime(reader, node, operand, whole)
    if text == "\\odot" and node.is_scalar:
        return TIMES(node, DIVIDE(atoms.constant(reader.graph, "pi"), reader.number(180)))
    if text == "+":
        return _plus(reader, node, operand, whole)
    if (
        sup.is_bracket("(")
        and sup.parts[0].text in tuple("123456")
        and operand.kind == "bracket"
        and node.is_scalar
    ):
        variables = symbols_in(node)
        if len(variables) == 1:
            for _ in range(int(sup.parts[0].text)):
                node = partials(node, variables[0])
            return node
    if text == "\\dagger" and not node.complex:
        return PSEUDO_INVERSE(node)
    if text == "\\dagger":
        return adjoint(node)
    if text == "*":
        return _star(reader, node, whole)
    if text in ("-T", "-H") and not _is_exponent(reader, node, sup.parts[0], whole, env):
        inverted = _inverse(reader, node, operand)
        return transpose(inverted) if text == "-T" else adjoint(inverted)
    ranged = reader.usage.declared.get(operand.tex)
    if text in ("T", "H") and ranged and ranged.kind == "range" and text not in reader.usage.sizes:
        # In `γ^T` with `0 < γ < 1`, T is more likely a horizon than a transpose.
        hint = f"add `given: ${text} \\in \\mathbb{{N}}$`, or drop the transpose"
        if not reader.usage.is_declared(text) and reader.choose(
            whole, "a transpose or a power", hint
        ):
            return power(node, atoms.size(reader.graph, letter(text)))
    if (is_transpose_sign(sup) or text == "t") and not _is_exponent(reader, node, sup, whole, env):
        return adjoint(node) if "H" in text else transpose(node)
    if sup.kind == "mark":
        raise MathError(
            "unknown-notation", f"the superscript `{text}` has no known meaning", sup.span
        )
    factors = sup.items("product")
    if len(factors) == 2 and factors[0].text == "\\odot":
        return power(node, reader.value(factors[1], env))
    value = _power(reader, node, reader.value(sup, env), operand, whole)
    if sup.is_bracket("(") and sup.parts[0].kind == "name" and operand.kind == "bracket":
        message = f"`{whole.tex}` is read as a power, but may be a derivative"
        reader.doubt(value, whole, message, "a derivative's order must be a number")
    return value


def _is_exponent(reader: Reader, node: Node, sup: Syntax, whole: Syntax, env: Env) -> bool:
    """Whether a plain `T`, `H` or `t` is a number here."""
    usage, name = reader.usage, sup.tex
    if name not in ("T", "H", "t"):
        return False
    is_number = name in usage.sizes or name in usage.free_indices or bool(env.bound(name))
    if not is_number and (usage.is_declared(name) or name in usage.alone):
        is_number = reader.value(sup, env).is_scalar
    if name == "t" and not is_number:
        return node.is_scalar and not _has_arrays(node)
    if not is_number or len(set(node.known_shape)) > 1:
        return False
    if node.is_scalar and not _has_arrays(node):
        return True
    if name == "t":
        return True
    return reader.choose(whole, "a transpose or a power", "write a transpose as `^\\top`", name)


def _has_arrays(node: Node) -> bool:
    return any(part.graph.sizes.shape(part.param.member) != SCALAR for part in symbols_in(node))


def _inverse(reader: Reader, node: Node, operand: Syntax) -> Node:
    reader.require("nonzero" if node.is_scalar else "invertible", operand, node)
    return reciprocal(node) if node.is_scalar else INVERSE(node)


def _plus(reader: Reader, node: Node, operand: Syntax, whole: Syntax) -> Node:
    """A pseudo-inverse, or the positive part `(x - 1)^+` of a scalar."""
    hint = "write `\\max(x, 0)` for a positive part"
    if node.is_scalar and not node.complex:
        plain = operand.kind == "bracket" and not _has_arrays(node)
        if plain or reader.choose(whole, "a pseudo-inverse or a positive part", hint, "+"):
            return MAXIMUM(node, reader.number(0))
    if operand.kind == "bracket" and not node.is_matrix:
        return reader.doubt(
            PSEUDO_INVERSE(node), whole, f"`{whole.tex}` is read as a pseudo-inverse", hint
        )
    return PSEUDO_INVERSE(node)


def _star(reader: Reader, node: Node, whole: Syntax) -> Node:
    if node.is_scalar:
        return conjugate(node)
    if not node.complex:
        message = f"`{whole.tex}` is read as a transpose, but a star may mean something else"
        return reader.doubt(
            transpose(node), whole, message, "define the starred name, or use `adj`"
        )
    what = "the conjugate transpose or the conjugate"
    second = reader.choose(whole, what, "write `A^H` or `\\overline{A}`", "*")
    return conjugate(node) if second else adjoint(node)


def _prime(reader: Reader, node: Node, operand: Syntax, whole: Syntax) -> Node:
    if not node.is_scalar or _has_arrays(node):
        guessed = [x.param.name for x in symbols_in(node) if x.param.name in reader.open_kinds]
        if guessed and reader.usage.vectors.get(guessed[0]) == "likely":
            message = f"the prime in `{whole.tex}` is read as a transpose, but may be a derivative"
            return reader.doubt(adjoint(node), whole, message, f"declare or define `{guessed[0]}`")
        return adjoint(node)
    variables = symbols_in(node)
    if len(variables) == 1 and variables[0] is not node:
        return partials(node, variables[0])
    if not variables:
        return atoms.zeros_like(node)
    message = (
        f"`{whole.tex}` is a derivative, but `{operand.tex}` is not a function of one variable"
    )
    hint = "write `\\frac{d}{dx}`, or declare the primed name"
    raise MathError("ambiguous", message, whole.span, hint)


def _power(reader: Reader, node: Node, exponent: Node, operand: Syntax, whole: Syntax) -> Node:
    reader.at(operand)
    number = atoms.rational(exponent)
    if number == -1 and not (node.is_column or node.is_row):
        return _inverse(reader, node, operand)
    if node.is_scalar:
        if exponent.is_matrix and len(set(exponent.known_shape)) == 1:
            message = f"`{whole.tex}` may be the matrix exponential, which is not checked"
            raise MathError("ambiguous", message, whole.span, "entry by entry, it is `\\exp(A)`")
        if number is not None and number < 0:
            reader.require("nonzero" if number.denominator == 1 else "positive", operand, node)
        elif (
            (number.denominator > 1) if number is not None else as_dim(exponent) is None
        ) and not node.complex:
            reader.require("nonnegative", operand, node)
        return raised(node, exponent)
    if not node.is_matrix:
        reader.strain += 1
        hint = "entry by entry, write `x \\odot x`; the squared length is `\\|x\\|^2`"
        second = reader.choose(whole, "a power of each entry or a mistake", hint, "vector power")
        return MATMUL(node, node) if second else power(node, exponent)
    if number is not None and number.denominator > 1:
        reader.require("semidefinite", operand, node)
        return HERMITIAN_POWER(IF_HERMITIAN(node), exponent)
    if number is not None and number < 0:
        reader.require("invertible", operand, node)
    if as_dim(exponent) is None and symbols_in(exponent):
        message = "the power of a matrix must be a whole number or a plain fraction"
        raise MathError("unsupported", message, whole.span, "add `given: $k \\in \\mathbb{N}$`")
    return matrix_power(node, exponent)
