"""Lookalikes whose undeclared letters are read as real numbers, and may be something else.

Numbers commute, pass through one another and are their own conjugates. Maps, vectors, operators
and complex numbers do not.
"""

import re

from mdx_checks.core.context import names
from mdx_checks.core.context.complex_names import UNITS
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.notation.lookalikes.record import Lookalikes, Seen, triples

OF_UNDECLARED = Lookalikes()
# Before `∘`, the first are maps whatever follows. The others also name arrays.
_SURE_MAPS = frozenset(("f", "\\phi", "\\varphi", "\\psi"))
_USUAL_MAPS = _SURE_MAPS.union("ghFGLRST", ("\\Phi", "\\Psi", "\\sigma", "\\tau", "\\pi"))
_DIFFERENCES = ("\\Delta", "\\delta", "D")
_OPERATOR = re.compile(r"\b[A-Z]\b|\\hat|\\dagger|\\sigma_")
_VARIABLES = frozenset("xt")
_CROSSED = frozenset("uvw")


def _is_taken_for_a_number(node: Syntax, seen: Seen) -> bool:
    is_small = not (names.is_capital(node.text) or names.is_bold(node.text))
    return seen.is_undeclared(node) and is_small and node.text not in seen.usage.vectors


@OF_UNDECLARED.of(
    "chain",
    "a composition of unknown functions",
    "declare each, as in `given: $g: \\mathbb{R} \\to \\mathbb{R}$`; for a product, write `\\odot`",
    r"(f \circ g)^{-1} = g^{-1} \circ f^{-1}",
    is_refused=True,
)
def _unknown_composition(node: Syntax, seen: Seen) -> bool:
    """Without definitions, `∘` is read as an entrywise product, whose factors commute."""

    def is_function(name: Syntax) -> bool:
        return name.base.text in seen.usage.functions

    def is_unknown(name: Syntax) -> bool:
        declared = seen.usage.by_base.get(name.base.text, ())
        is_plain = name.base.kind == "name" and not names.is_bold(name.base.text)
        # To define `L_0` leaves `L_1` unknown.
        own = names.without_sups(name).tex
        return is_plain and all(x.is_function and x.key != own for x in declared)

    def is_map(name: Syntax) -> bool:
        is_inverted = any(x.tex == "-1" for x in name.sups)
        return is_function(name) or is_inverted or name.base.text in _USUAL_MAPS

    def is_applied(product: Syntax) -> bool:
        return any(
            head.base.is_bracket("(")
            and head.base.parts[0] is product
            and after.is_bracket("(")
            and after.parts[0].kind != "sum"
            for head, after in node.side_by_side()
        )

    def is_doubtful(f: Syntax, g: Syntax, product: Syntax) -> bool:
        if f.text in _SURE_MAPS and is_unknown(f):
            return True
        is_open = any(map(is_unknown, (f, g))) and all(
            is_unknown(x) or is_function(x) for x in (f, g)
        )
        return is_open and (is_function(f) or is_applied(product) or (is_map(f) and is_map(g)))

    return any(
        sign.text == "\\circ" and is_doubtful(f, g, product)
        for product in node.walk()
        if product.kind == "product"
        for f, sign, g in triples(product)
    )


@OF_UNDECLARED.of(
    "chain",
    "a difference, a variation or a derivative",
    "write out what it stands for, or declare the letter as a number",
    r"\Delta (x y) = x \Delta y + y \Delta x + \Delta x \Delta y",
    is_refused=True,
)
def _operator_letter(node: Syntax, seen: Seen) -> bool:
    """It stands before a bracket, and before a letter from that bracket."""
    return any(
        sign.text in _DIFFERENCES
        and seen.is_undeclared(sign)
        and bracket.is_bracket("(", "[")
        and not (sign.text == "D" and {*names.letters_in(bracket)}.isdisjoint("fg"))
        and any(f"{sign.text} {letter}" in node.tex for letter in names.letters_in(bracket))
        for sign, bracket in node.side_by_side()
    )


@OF_UNDECLARED.of("chain", "a derivative", "write `\\frac{d}{dx}`", r"D \sin x = \cos x")
def _derivative_letter(node: Syntax, seen: Seen) -> bool:
    """A `D` opens one side, which has no other capital, and is missing from the other."""
    return any(
        side.kind == "product"
        and side.parts[0].base.text == "D"
        and seen.is_undeclared(side.parts[0].base)
        and sum(map(names.is_capital, names.letters_in(side))) == 1
        and not _VARIABLES.isdisjoint(names.letters_in(side))
        and "D" not in names.letters_in(other)
        for side, other in seen.sides
    )


@OF_UNDECLARED.of(
    "product",
    "a cross or a tensor product",
    "declare its factors, as in `given: $u, v \\in \\mathbb{R}^3$`",
    r"u \times v = -v \times u",
    is_refused=True,
)
def _product_of_vectors(node: Syntax, seen: Seen) -> bool:
    """As numbers, they would commute."""
    return any(
        (sign.text == "\\otimes" or (sign.text == "\\times" and {a.text, b.text} <= _CROSSED))
        and all(_is_taken_for_a_number(x, seen) for x in (a, b))
        for a, sign, b in triples(node)
    )


@OF_UNDECLARED.of(
    "product",
    "a cross product",
    "declare its factors, as in `given: $a, b \\in \\mathbb{R}^3$`",
    r"a \times b = -b \times a",
)
def _cross_product(node: Syntax, seen: Seen) -> bool:
    """Of plain letters: beside a dot, between bars, or turned round."""
    tex = seen.step.tex
    return seen.link is seen.step and any(
        sign.text == "\\times"
        and a.tex != b.tex
        and all(seen.is_undeclared(x) and not names.is_bold(x.text) for x in (a, b))
        and seen.usage.sizes.isdisjoint((a.text, b.text))
        and any(x in tex for x in ("\\cdot ", f"|{node.tex}", f"{b.tex} \\times {a.tex}"))
        for a, sign, b in triples(node)
    )


@OF_UNDECLARED.of("chain", "a commutator", "write `AB - BA`", "[A, B] = AB - BA")
def _commutator(node: Syntax, seen: Seen) -> bool:
    def is_commutator(factor: Syntax) -> bool:
        is_square_or_curly = factor.is_bracket("[", "\\{") and factor.parts[0].kind == "list"
        items = factor.parts[0].parts if is_square_or_curly else ()
        if len(items) != 2:
            return False
        is_turned = f"[{items[1].tex}, {items[0].tex}]" in node.tex and "-" in node.tex
        return is_turned or "\\hbar" in node.tex or all(_OPERATOR.search(x.tex) for x in items)

    terms = (term.unsigned for side, _ in seen.sides for term in side.items("sum"))
    return any(is_commutator(term.items("product")[-1]) for term in terms)


@OF_UNDECLARED.of(
    "script",
    "a conjugate or an adjoint",
    "declare its letters, as in `given: $z, w \\in \\mathbb{C}$`",
    "(z w)^* = z^* w^*",
    is_refused=True,
)
def _conjugate(node: Syntax, seen: Seen) -> bool:
    """Of real numbers, it would do nothing. Those in `a + bi` are meant to be real."""
    marks = {x.text for x in node.sups}
    if not ("\\dagger" in marks or ("*" in marks and node.base.is_bracket("(", "["))):
        return False
    letters = [x for x in node.base.walk() if x.kind == "name"]
    is_open = all(_is_taken_for_a_number(x, seen) and x.text not in UNITS for x in letters)
    return bool(letters) and is_open


@OF_UNDECLARED.of(
    "script", "a conjugate", "add `given: $z \\in \\mathbb{C}$`", r"z + z^* = 2 \operatorname{Re} z"
)
def _starred_letter(node: Syntax, seen: Seen) -> bool:
    """Undeclared, `z^*` is a name of its own."""
    letter = node.base.text
    is_starred = any(x.text == "*" for x in node.sups) and seen.is_undeclared(node.base)
    measured = rf"(?<!\\)\|{re.escape(letter)}\||{{Re}}|{{Im}}"
    return is_starred and bool(re.search(measured, seen.link.tex))
