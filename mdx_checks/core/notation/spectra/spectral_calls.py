"""`λ_i(A)`, `σ_i(A)`, `ρ(A)` and `κ(A)`: when they are calls, and what they stand for."""

from collections.abc import Sequence
from functools import partial

from mdx_checks.core.context import names
from mdx_checks.core.context.known_heads import is_spectral
from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, SCALAR
from mdx_checks.core.graph.node import Node, reachable, symbols_in
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.lower.builder import Builder, Env, Rules
from mdx_checks.core.notation.spectra.ordered_lists import ORDERED_LISTS
from mdx_checks.core.notation.spectra.symmetry import is_hermitian
from mdx_checks.core.notation.topic import Topic
from mdx_checks.core.operators.arithmetic import NEGATE, ONLY_IF, TIMES, test
from mdx_checks.core.operators.elementwise import ABS, IMAGINARY, REAL
from mdx_checks.core.operators.function import Composite
from mdx_checks.core.operators.indexing import INDEX, as_dim, entry
from mdx_checks.core.operators.matrix import TOTAL
from mdx_checks.core.operators.norms import IF_HERMITIAN, SPECTRAL_FUNCTIONS, greatest_entry
from mdx_checks.core.operators.spectral import (
    CONDITION_NUMBER,
    EIGENVALUES,
    LEAST_SINGULAR_VALUE,
    SPECTRAL_RADIUS,
    singular_values,
    spectrum,
)
from mdx_checks.core.resolve.callees import callee_of, with_scripts_of
from mdx_checks.core.resolve.letters.entries import index_of, is_index_like
from mdx_checks.core.resolve.letters.superscripts import with_superscripts
from mdx_checks.core.resolve.reach import bracket_after
from mdx_checks.core.resolve.resolver import Form, Resolver, Scope
from mdx_checks.core.resolve.tree import Applied, Expr, Function, Norm, Number, Power, tree_node
from mdx_checks.model.problem import Note

_EXTREMES = {**SPECTRAL_FUNCTIONS, "\\sigma_{\\min}": LEAST_SINGULAR_VALUE}
_TO_ORDER = "state that the matrix is symmetric, as in `given: $A = A^T$`"
_USUAL_RANKS = ("r", "p", "q")


@tree_node
class SpectralValue(Expr):
    """The eigenvalue, or the `singular` value, at this place in the order."""

    matrix: Expr
    position: Expr
    singular: bool


@tree_node
class ExtremeEigenvalue(Expr):
    """The greatest, or the `least`. `record` gives it for a Hermitian matrix."""

    matrix: Expr
    record: Composite
    least: bool


def _end_of_call(
    resolver: Resolver, factors: Sequence[Syntax], position: int, scope: Scope
) -> int | None:
    usage, head, bracket = resolver.usage, factors[position], bracket_after(factors, position)
    if bracket is None:
        return None
    use = names.use_of(head)
    if use is None:
        return position + 2 if head.sub else None
    if not is_spectral(use) or callee_of(resolver, head, scope) or scope.binds(use.key()):
        return None
    if use.key() in SPECTRAL_FUNCTIONS:
        return None if usage.is_declared(use.key()) else position + 2
    inner = bracket.parts[0]
    if inner.kind in ("list", "chain", "conditional") or use.mark:
        return None
    is_labelled = use.sub and use.key() not in _EXTREMES and not is_index_like(use.sub)
    if is_labelled and use.base != "\\kappa":
        return None
    if _is_also_a_value(resolver, use) and not _reads_as_call(resolver, use, head, bracket):
        return None
    return position + 2 if resolver.kind_of(resolver.resolve(bracket, scope)) == "matrix" else None


def _is_also_a_value(resolver: Resolver, use: names.Use) -> bool:
    usage = resolver.usage
    keys = (*usage.declared, *usage.alone)
    if use.base in ("\\rho", "\\kappa") or use.key() in _EXTREMES:
        return use.key() in keys
    return any(key.startswith(use.base + "_") and key not in _EXTREMES for key in keys) or any(
        declaration.content and "^" in declaration.content.tex
        for declaration in usage.by_base.get(use.base, ())
    )


def _reads_as_call(resolver: Resolver, use: names.Use, head: Syntax, bracket: Syntax) -> bool:
    """Nobody brackets one name to multiply it, but `λ_i (A - B)` is a product."""
    inner = bracket.parts[0]
    if inner.kind == "sum" or not any(map(names.is_capital, names.letters_in(inner))):
        return False
    if names.use_of(inner):
        return use.sub is not None or not resolver.usage.is_declared(use.key())
    place, hint = joined("product", [head, bracket]), "give the number another letter"
    return use.sub is not None and resolver.choose(place, "a product", "a call", hint, use.base)


def _call(resolver: Resolver, factors: Sequence[Syntax], scope: Scope) -> Expr:
    head, bracket = factors
    name, sub, place = head.base.text, head.sub, joined("product", [head, bracket.base])
    operand = resolver.resolve(bracket.base, scope)
    value: Expr
    if name == "\\lambda" and (record := _EXTREMES.get(names.without_sups(head).tex)):
        value = ExtremeEigenvalue(place, operand, record, "min" in head.tex)
    elif record := _EXTREMES.get(names.without_sups(head).tex):
        value = Applied(place, record, (operand,))
    elif name == "\\rho":
        value = Applied(place, SPECTRAL_RADIUS, (operand,))
    elif name in ("\\lambda", "\\sigma") and sub:
        value = SpectralValue(place, operand, index_of(resolver, sub, scope), name == "\\sigma")
    elif sub is None or sub.tex == "2":
        value = Function(place, CONDITION_NUMBER, operand)
    else:
        inverse = Power(place, operand, operand.place, Number(place, -1))
        norm = partial(Norm, place, order=resolver.resolve(sub, scope))
        value = Applied(place, TIMES, (norm(operand), norm(inverse)))
    raised = with_superscripts(resolver, value, head.sups, head, scope)
    return with_scripts_of(resolver, head, bracket, raised, scope)


def _extreme_value(builder: Builder, tree: ExtremeEigenvalue, env: Env) -> Node:
    """Of any other matrix it is defined where all the eigenvalues are real, as for `B⁻¹A`."""
    matrix = builder.value(tree.matrix, env)
    builder.at(tree.matrix.place)
    if is_hermitian(builder, matrix):
        return tree.record(matrix)
    values = spectrum(NEGATE(matrix) if tree.least else matrix)
    greatest = ONLY_IF(test(TOTAL(ABS(IMAGINARY(values))), 0), greatest_entry(REAL(values)))
    builder.require("domain", tree.place, None)
    value = NEGATE(greatest) if tree.least else greatest
    return _unordered(builder, value, tree) if symbols_in(matrix) else value


def _unordered(builder: Builder, value: Node, tree: SpectralValue | ExtremeEigenvalue) -> Node:
    written = tree.matrix.place.unbracketed.tex
    message = f"`{written}` is not known to be symmetric, so its eigenvalues have no order"
    return builder.doubt(value, tree.place, message, _TO_ORDER)


def _spectral_value(builder: Builder, tree: SpectralValue, env: Env) -> Node:
    matrix, position = builder.value(tree.matrix, env), builder.value(tree.position, env)
    builder.at(tree.matrix.place)
    is_ordered = tree.singular or is_hermitian(builder, matrix)
    if tree.singular:
        values = _singular_values(builder, matrix, position)
    elif is_ordered:
        values = EIGENVALUES(IF_HERMITIAN(matrix))
    else:
        readings = "one eigenvalue", "another, since only a symmetric matrix has them in order"
        order = builder.choose(tree.place, *readings, _TO_ORDER, "order of eigenvalues")
        values = spectrum(matrix, int(order))
    kind = "singular values" if tree.singular else "eigenvalues"
    if is_ordered:
        builder.notes[Note(kind, (tree.place.parts[0].base.tex + "_i",))] = None
    builder.at(tree.place)
    picked = _picked(builder, values, position, env, tree.singular)
    if not is_ordered and not _runs_over_all(builder, position, values, env):
        _unordered(builder, picked, tree)
    elif tree.singular and (letter := _unexplained_rank(builder, position)):
        message = f"nothing says what `{letter}` is, and it may be the rank"
        hint = (
            f"add `given: $\\operatorname{{rank}} {tree.matrix.place.unbracketed.tex} = {letter}$`"
        )
        builder.doubt(picked, tree.place, message, hint)
    return picked


def _picked(builder: Builder, values: Node, position: Node, env: Env, singular: bool) -> Node:
    """`λ_i(A A^T) = λ_i(A^T A)` is for each `i` that both have, though their counts differ."""
    found, one = builder.ranges.of(position), builder.number(1)
    if found and found.picks and position in env.statement.free.values():
        return entry(values, position, one)
    # How many singular values there are hangs on which size is the lesser.
    conditional, guards = env.conditional or singular, env.statement.guards
    return builder.ranges.pick(
        values, (position, one), SCALAR, values.shape, conditional=conditional, guards=guards
    )


def _lasts(builder: Builder, position: Node) -> list[dims.Dim]:
    """The stated last values of the indices in a position."""
    ranges = [builder.ranges.of(x) for x in reachable([position]) if x.op is INDEX]
    return [found.high for found in ranges if found and found.high and not found.count]


def _singular_values(builder: Builder, matrix: Node, position: Node) -> Node:
    # An undeclared matrix has as many columns as the sum has terms.
    for last in _lasts(builder, position):
        if dims.as_letter(last) in builder.usage.sizes and not _is_tied(builder, last):
            builder.graph.sizes.align(matrix.shape[1], last)
    return singular_values(matrix)


def _is_tied(builder: Builder, count: dims.Dim) -> bool:
    """Whether a hypothesis says something of this letter, beyond that it is a whole number."""
    links = [x for x in builder.usage.hypotheses if x.right.base.text not in names.INTEGER_SETS]
    return any(dims.as_letter(count) in link.letters for link in links)


def _unexplained_rank(builder: Builder, position: Node) -> str | None:
    for last in (*_lasts(builder, position), as_dim(position) or ONE):
        if dims.as_letter(last) in _USUAL_RANKS and not _is_tied(builder, last):
            return dims.as_letter(last)
    return None


def _runs_over_all(builder: Builder, position: Node, values: Node, env: Env) -> bool:
    if not position.indices or not position.indices.isdisjoint(env.statement.free.values()):
        return False
    sizes = builder.graph.sizes
    return all(sizes.align(values.shape[0], last) for last in _lasts(builder, position))


SPECTRA = Topic(
    forms=(
        Form(
            frozenset(("\\lambda", "\\sigma", "\\rho", "\\kappa", "cond")),
            _end_of_call,
            _call,
            r"\sigma_1(A)^2 = \lambda_{\max}(A^T A) = \rho(A^T A)",
        ),
    ),
    habits=(ORDERED_LISTS,),
    rules=Rules({SpectralValue: _spectral_value, ExtremeEigenvalue: _extreme_value}, {}),
)
