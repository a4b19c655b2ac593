"""Lookalikes among points, vectors and matrices."""

import re
from itertools import pairwise

from mdx_checks.core.context import names
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.notation.lookalikes.record import Lookalikes, Seen

OF_ARRAYS = Lookalikes()
_AXIS = re.compile(r"(?:\\(?:hat|vec|mathbf|boldsymbol)\{)+\\?[ij](?:math)?\}+")
_HATTED_AXIS = re.compile(r"\\hat\{(?:\\mathbf\{)?\\?[ijkxyz](?:math)?\}+")
_BY_ENTRIES = "define each unit vector by its entries"


def _is_pair(node: Syntax) -> bool:
    if node.kind == "matrix":
        return [len(row.parts) for row in node.parts] == [1, 1]
    return node.is_bracket("(", "[") and len(node.parts[0].items("list")) == 2


@OF_ARRAYS.of(
    "bracket",
    "the entries of a vector",
    "write a vector in round brackets",
    r"\langle 3, 4 \rangle \cdot \langle 0, 0 \rangle = 0",
    is_refused=True,
)
def _angled_vector(node: Syntax, seen: Seen) -> bool:
    """In an inner product, a 0 or a 1 may be a vector."""
    entries = node.parts[0].items("list") if node.is_bracket("\\langle") else ()
    numbers = [x for x in entries if x.unsigned.kind == "number"]
    return any(x.text not in ("0", "1") for x in numbers) or len(numbers) == 2


@OF_ARRAYS.of("name", "a unit vector", _BY_ENTRIES, r"\mathbf{i} \cdot \mathbf{j} = 0")
def _axis(node: Syntax, seen: Seen) -> bool:
    return bool(_AXIS.fullmatch(node.text)) and seen.is_undeclared(node)


@OF_ARRAYS.of("script", "a unit vector", _BY_ENTRIES, r"\mathbf{e}_1 \cdot \mathbf{e}_2 = 0")
def _numbered_axis(node: Syntax, seen: Seen) -> bool:
    is_e = names.is_bold(node.base.text) and names.letter_of(node.base.text) == "e"
    return is_e and bool(node.sub and is_numeral(node.sub)) and seen.is_undeclared(node.base)


@OF_ARRAYS.of(
    "product", "unit vectors", _BY_ENTRIES, r"\hat{x} \times \hat{y} = \hat{z}", is_refused=True
)
def _product_of_axes(node: Syntax, seen: Seen) -> bool:
    """They would be taken for numbers."""
    return any(
        sign.text == "\\times"
        and all(_HATTED_AXIS.fullmatch(x.text) and seen.is_undeclared(x) for x in (a, b))
        for a, sign, b in zip(node.parts, node.parts[1:], node.parts[2:], strict=False)
    )


@OF_ARRAYS.of(
    "chain",
    "a pair that is no vector",
    "write `\\gcd`, `\\binom`, `\\det` or two bounds, and no comma in a number",
    "(12, 18) = 6",
)
def _pair_against_a_number(node: Syntax, seen: Seen) -> bool:
    """An interval, a divisor, a binomial, a cross product in the plane, or thousands."""

    def may_be_array(part: Syntax) -> bool:
        is_styled = names.is_capital(part.text) or names.is_bold(part.text)
        return part.kind in ("list", "matrix") or (part.kind == "name" and is_styled)

    return seen.is_clash and any(
        any(map(_is_pair, side.walk())) and not any(map(may_be_array, other.walk()))
        for side, other in seen.sides
    )


@OF_ARRAYS.of(
    "bracket",
    "the length of a vector",
    "write `\\|` for a length",
    r"\begin{vmatrix} 1 \\ 2 \\ 2 \end{vmatrix} = 3",
)
def _bars_round_a_column(node: Syntax, seen: Seen) -> bool:
    inner = node.parts[0].unbracketed
    is_column = inner.kind == "matrix" and all(len(row.parts) == 1 for row in inner.parts)
    return node.is_bracket("|") and is_column


@OF_ARRAYS.of(
    "product",
    "a segment between points",
    "write `B - A`, or `\\|B - A\\|` for its length",
    "A = (0, 0) ⊢ B = (3, 4) ⊢ AB = 5",
)
def _segment(node: Syntax, seen: Seen) -> bool:
    def is_point(name: Syntax) -> bool:
        found = seen.usage.declared.get(name.text)
        value = found and found.kind == "value" and found.content
        return bool(value and value.is_bracket("(") and value.parts[0].text == ",")

    return any(is_point(a) and is_point(b) for a, b in pairwise(node.parts))


@OF_ARRAYS.of(
    "chain",
    "`E` for the identity",
    "write `I`, or add `given: $E := I$`",
    "(E - A)(E + A) = E - A^2",
)
def _lettered_identity(node: Syntax, seen: Seen) -> bool:
    letters = [x for x in node.walk() if x.kind == "name" and names.is_capital(x.text)]
    own = [x for x in letters if names.letter_of(x.text) == "E" and seen.is_undeclared(x)]
    has_matrix = len(own) < len(letters) or any(x.kind == "matrix" for x in node.walk())
    return has_matrix and any(x.text in seen.usage.bare & seen.usage.alone for x in own)


@OF_ARRAYS.of(
    "script",
    "an order statistic",
    "write an entry without brackets, or use `\\min` and `\\max`",
    "x = (5, 1, 3) ⊢ x_{(1)} = 1",
    is_refused=True,
)
def _order_statistic(node: Syntax, seen: Seen) -> bool:
    whole = seen.usage.declared.get(node.base.text)
    is_entry = bool(whole and not seen.usage.is_declared(names.without_sups(node).tex))
    return is_entry and bool(node.sub and node.sub.is_bracket("("))


@OF_ARRAYS.of(
    "chain",
    "a modulus for every entry",
    "put each entry in a congruence of its own",
    r"\begin{pmatrix} 5 \\ 7 \end{pmatrix} \equiv \begin{pmatrix} 2 \\ 1 \end{pmatrix} \pmod{3}",
)
def _congruent_arrays(node: Syntax, seen: Seen) -> bool:
    return "mod" in seen.link.tex and "\\begin{bmatrix}" in seen.link.tex
