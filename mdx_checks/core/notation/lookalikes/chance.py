"""Lookalikes in probability: what a course takes for granted, and no hypothesis says."""

import re
from itertools import pairwise

from mdx_checks.core.context import names
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import LAW_SIGNS
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.notation.lookalikes.record import Lookalikes, Seen

OF_CHANCE = Lookalikes()
_VARIABLES = frozenset(("X", "Y", "Z", "\\xi", "\\eta", "\\zeta"))
_VALUE_LETTERS = frozenset("xyz")
_MOMENT_LETTERS = ("D", "E", "V", "\\sigma")
_NAMED_MOMENTS = ("\\mu", "\\sigma", "\\rho", "M")
_INFORMATION = re.compile(r"\b(?:H|I|KL)\W* [(\[]")
_NATURAL = re.compile(r"\\ln|\\log(?!_)")
_DENSITY_LETTERS = tuple("pqfP")
_MOMENT = re.compile(r"(?:\\\w+\{)?(?:E|Var|Cov)\b")
_BARE_LETTER = re.compile(r"\b[A-Za-z]\b")
_TOSSES = re.compile(r"\((?:[HT] )+[HT]\)")


def _is_random(written: Link | Syntax) -> bool:
    """Whether it has a mean, a probability or a law."""
    return any(node.kind == "phrase" for node in written.walk())


def _is_tied(name: str, seen: Seen) -> bool:
    return any(_is_random(x) and name in x.tex for x in seen.usage.hypotheses)


@OF_CHANCE.of(
    "chain",
    "a mean or a variance",
    "write `\\mathbb{E}[X]` or `\\operatorname{Var}(X)`",
    r"D\xi = 3 ⊢ D(2\xi) = 12",
    is_refused=True,
)
def _stated_moment(node: Syntax, seen: Seen) -> bool:
    head, *rest = seen.link.left.items("product")
    is_call = len(rest) == 1 and rest[0].unbracketed.text in _VARIABLES
    is_own = all(x.link in (None, seen.link) for x in seen.usage.by_base.get(head.text, ()))
    is_stated = is_numeral(seen.link.right) and seen.link.right.text != "0"
    return is_call and is_own and is_stated and head.text in _MOMENT_LETTERS


@OF_CHANCE.of(
    "product",
    "a mean or a variance",
    "write `\\mathbb{E}[\\xi]` or `\\operatorname{Var}(\\xi)`",
    r"E(\xi + 1) = E\xi + 1",
)
def _bare_moment(node: Syntax, seen: Seen) -> bool:
    return any(
        head.text in ("D", "E") and seen.is_undeclared(head) and x.base.text in ("\\xi", "\\eta")
        for head, x in pairwise(node.parts)
    )


@OF_CHANCE.of(
    "script",
    "a moment of the variable below it",
    "say what it is, as in `\\operatorname{Var}(X) = \\sigma_X^2`",
    r"\sigma_X = 2 ⊢ \operatorname{Var}(X) = 4",
)
def _named_moment(node: Syntax, seen: Seen) -> bool:
    is_named = node.base.text in _NAMED_MOMENTS
    if not (is_named and node.sub and _VARIABLES.intersection(names.letters_in(node.sub))):
        return False
    return _is_random(seen.step) and not _is_tied(names.without_sups(node).tex, seen)


@OF_CHANCE.of(
    "chain",
    "the law of a variable",
    "name the variable, as in `f_X(x) = …` or `\\operatorname{Corr}(X, Y) = …`",
    r"f(x) = 3x^2, 0 < x < 1 ⊢ E[X] = \frac{3}{4}",
)
def _law_of_nothing(node: Syntax, seen: Seen) -> bool:
    name = seen.link.left.items("product")[0].text
    has_law = any(x.sign.text in LAW_SIGNS for x in seen.usage.hypotheses)
    is_density = seen.link.left.tex in ("f (x)", "F (x)") and not has_law
    is_averaged = f"{name} (X" in seen.step.tex or "X" not in seen.step.tex
    is_correlation = name == "\\rho" and seen.link.sign.text in ("=", ":=")
    is_loose = (is_density and not is_averaged) or (is_correlation and not _is_tied(name, seen))
    return seen.link is not seen.step and is_loose and _is_random(seen.step)


@OF_CHANCE.of(
    "chain",
    "the values of a variable and their chances",
    "write the variable as a capital `X`, and the chance of `x_i` as `P(X = x_i)`",
    r"E[X] = \sum_{i=1}^n x_i p_i",
)
def _untied_values(node: Syntax, seen: Seen) -> bool:
    """A bare `x` and its `x_i` are read as a vector and its entries, and `p_i` as any numbers."""
    phrases = [x for x in node.walk() if x.kind == "phrase"]
    densities = [x.tex for x in phrases if x.tex.startswith(_DENSITY_LETTERS)]
    moments = " ".join(x.tex for x in phrases if _MOMENT.match(x.tex))
    averaged = set(_BARE_LETTER.findall(moments))
    members = {x.base.text for x in node.walk() if x.sub and x.base.kind == "name"}
    # Even `p_i := P(X = x_i)` does not say that the `x_i` are all the values.
    contents = (x.content for x in seen.usage.by_base.get("p", ()))
    has_weights = "p" in members and all(x and _is_random(x) for x in contents)
    return any(
        (has_weights and (letter in averaged or letter.upper() in averaged))
        or (letter in averaged and any(f"{letter}_" in tex for tex in densities))
        for letter in members & _VALUE_LETTERS
    )


@OF_CHANCE.of(
    "chain",
    "a standard normal `Z`",
    "add `given: $Z \\sim \\mathcal{N}(0, 1)$`",
    r"X \sim N(3, 4) ⊢ P(X > 5) = P(Z > 1)",
)
def _standard_normal(node: Syntax, seen: Seen) -> bool:
    stated = [x.tex for x in seen.usage.hypotheses if _is_random(x) or x.sign.text in ("=", ":=")]
    is_normal = any("N (" in x or "{N}" in x for x in stated)
    return is_normal and "(Z " in seen.link.tex and not any("Z" in x for x in stated)


@OF_CHANCE.of(
    "chain",
    "a run of tosses",
    "give each toss an event of its own, as in `H_1 \\cap H_2`",
    "P(H) = 0.6 ⊢ P(HH) = 0.36",
    is_refused=True,
)
def _tosses(node: Syntax, seen: Seen) -> bool:
    return any(x.kind == "phrase" and _TOSSES.search(x.tex) for x in node.walk())


@OF_CHANCE.of(
    "chain",
    "parameters that change places",
    "write them in one order, or define the density",
    r"p(x; a, b) \ne p(x; b, a)",
    is_refused=True,
)
def _swapped_parameters(node: Syntax, seen: Seen) -> bool:
    """An unknown density goes by the names of its parameters, so their order would be lost."""
    calls = (x.tex for x in node.walk() if x.kind == "phrase")
    lists = (tex.partition("; ")[2] for tex in calls if tex.startswith(_DENSITY_LETTERS))
    orders = {tuple(parameters.removesuffix(")").split(", ")) for parameters in lists}
    return len(set(map(frozenset, orders))) < len(orders)


@OF_CHANCE.of(
    "script",
    "a subscript with a value to put in",
    "write the same subscript in both places",
    r"z_{0.025} = 1.96 ⊢ \alpha = 0.05 ⊢ z_{\alpha/2} - 1 = 0.96",
)
def _computed_label(node: Syntax, seen: Seen) -> bool:
    if not node.sub or seen.is_declared_member(node):
        return False
    labels = (x.subject.sub for x in seen.usage.by_base.get(node.base.text, ()))
    return any(x and "." in x.tex for x in labels) and not is_numeral(node.sub)


@OF_CHANCE.of(
    "chain",
    "an entropy in bits",
    "logarithms are natural here: write `\\log 2` for each bit",
    r"X \sim \mathrm{Bern}(1/2) ⊢ H(X) = 1",
)
def _entropy_in_bits(node: Syntax, seen: Seen) -> bool:
    return any(
        _INFORMATION.search(side.tex) and _is_random(seen.link) and _may_count_bits(other)
        for side, other in seen.sides
    )


def _may_count_bits(side: Syntax) -> bool:
    is_number = is_numeral(side) and not _is_random(side)
    return is_number and side.text != "0" and not _NATURAL.search(side.tex)
