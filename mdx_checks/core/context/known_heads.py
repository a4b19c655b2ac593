"""Calls such as `σ_k(M)` and `Φ(x)`, which open a claim where another name would be defined."""

from collections.abc import Sequence

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import Context
from mdx_checks.core.context.heads import called_with_variables
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import RECURS
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.operators.norms import SPECTRAL_FUNCTIONS

# For each special function, what a formula for it is made with. `φ(x) = x^2` has none of these,
# and so defines another `φ`.
_KINDRED = {
    "B": ("\\Gamma", "\\int", "!", "\\binom", "B ("),
    "\\gamma": ("\\Gamma", "\\int"),
    "\\psi": ("\\Gamma", "\\gamma", "\\psi"),
    "\\zeta": ("\\sum", "\\prod", "\\Gamma", "\\zeta"),
    "\\Phi": ("erf", "\\sqrt{2 \\pi}", "\\varphi", "\\Phi"),
    "\\varphi": ("\\sqrt{2 \\pi}", "\\Phi", "gcd", "\\mid"),
    "\\phi": ("gcd", "\\mid"),
}
_KINDRED["\\mathrm{B}"] = _KINDRED["\\mathrm{Beta}"] = _KINDRED["B"]
_USUAL_MATRICES = frozenset((*"ABCGHJKMQSWX", "\\Sigma"))
_OF_MATRICES = ("\\|", "\\lambda_", "\\sigma_", "{tr}", "\\det", "^{T}", "\\top")
_NO_PARAMETERS = frozenset((*names.CONSTANTS, *names.DIFFERENTIALS, *_KINDRED, "\\Gamma", "\\mu"))


def is_spectral(head: names.Use) -> bool:
    """Whether it is spelt like a function of a matrix's spectrum."""
    if head.base in ("\\lambda", "\\sigma"):
        return head.sub is not None
    return head.base == "\\kappa" or (head.base == "\\rho" and head.sub is None)


def takes_a_matrix(head: Syntax, bracket: Syntax) -> bool:
    """`σ_1(A)` does, but `ρ(T)` may be a density and `λ_1 (A + B)` a product."""
    use = names.use_of(head)
    if not (use and is_spectral(use) and names.is_round(bracket)):
        return False
    letters = {names.letter_of(letter) for letter in names.letters_in(bracket.base)}
    is_product = bracket.base.parts[0].kind == "sum" and use.key() not in SPECTRAL_FUNCTIONS
    return not is_product and not letters.isdisjoint(_USUAL_MATRICES)


def bounds_a_spectrum(link: Link) -> bool:
    """Whether a hypothesis such as `σ_1(A) = 1` is about one matrix, and so defines nothing."""
    call = called_with_variables(link.left)
    if call is None or not is_spectral(call[0]):
        return False
    matrix = call[1][0].base.text
    is_used = matrix in names.letters_in(link.right)
    return call[0].key() in SPECTRAL_FUNCTIONS or (names.is_capital(matrix) and not is_used)


def is_recurring(context: Context, base: str) -> bool:
    return any(x.sign.text == RECURS and x.left.base.text == base for x in context.hypotheses)


def opens_with_known_call(context: Context, chain: Sequence[Link]) -> bool:
    call = called_with_variables(chain[0].left)
    if call is None:
        return False
    head, parameters = call
    sides = [link.right for link in chain]
    if is_spectral(head):
        matrix = parameters[0].base.text
        of_matrices = any(x in side.tex for x in _OF_MATRICES for side in sides)
        is_matrix = names.is_capital(matrix) and (matrix in context.used or of_matrices)
        return head.key() in SPECTRAL_FUNCTIONS or (is_matrix and len(parameters) == 1)
    if head.base == "\\varphi" and parameters[0].sups:
        return True
    own = {parameter.tex for parameter in parameters} | _NO_PARAMETERS
    kindred = _KINDRED.get(head.base, ()) if head.full_key == head.base else ()
    if head.base == "\\psi" and (head.sups or head.sub):
        kindred = (*_KINDRED[head.base], "\\infty")
    is_akin = any(x in side.tex for x in kindred for side in sides)
    return is_akin and all(_free_letters(side) <= own for side in sides)


def _free_letters(side: Syntax) -> set[str]:
    bound = set()
    for part in side.walk():
        if part.kind == "script" and part.base.binder:
            bound.update(names.letters_in(part.parts[1])[:1])
        elif part.kind == "integral":
            bound.update(names.letters_in(part.parts[3]))
    return set(names.letters_in(side)) - bound
