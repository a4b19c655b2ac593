"""Lookalikes among points, vectors and matrices."""

import re
from itertools import pairwise

from mdx_checks.core.context import names
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.notation.lookalikes.record import Lookalikes, Seen, triples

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
        for a, sign, b in triples(node)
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
        value = seen.value_of(name)
        return bool(value and value.is_bracket("(") and value.parts[0].text == ",")

    return any(is_point(a) and is_point(b) for a, b in pairwise(node.parts))


@OF_ARRAYS.of(
    "chain",
    "`E` for the identity",
    "write `I`, or declare `E`",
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
    is_entry = bool(whole and not seen.is_declared_member(node))
    return is_entry and bool(node.sub and node.sub.is_bracket("("))


@OF_ARRAYS.of(
    "chain",
    "a modulus for every entry",
    "put each entry in a congruence of its own",
    r"\begin{pmatrix} 5 \\ 7 \end{pmatrix} \equiv \begin{pmatrix} 2 \\ 1 \end{pmatrix} \pmod{3}",
)
def _congruent_arrays(node: Syntax, seen: Seen) -> bool:
    return "mod" in seen.link.tex and "\\begin{bmatrix}" in seen.link.tex


@OF_ARRAYS.of(
    "bracket",
    "the entries of a vector",
    "write a vector in round brackets",
    r"\langle t, t^2 \rangle + \langle t, t^2 \rangle = \langle 2t, 2t^2 \rangle",
)
def _angled_curve(node: Syntax, seen: Seen) -> bool:
    return node.is_bracket("\\langle") and any(
        x.text in ("sin", "cos") or (x.base.text == "t" and x.sups) for x in node.walk()
    )


@OF_ARRAYS.of(
    "chain",
    "the angle between two vectors",
    "write `\\arccos` of their normalised product",
    r"a := (1, 0) ⊢ b := (0, 2) ⊢ \sin \langle a, b \rangle = 1",
)
def _angle(node: Syntax, seen: Seen) -> bool:
    return any(
        head.base.text in ("sin", "cos", "tan") and after.is_bracket("\\langle")
        for head, after in node.side_by_side()
    ) or any(
        side.is_bracket("\\langle") and any(x.text in ("\\pi", "\\circ") for x in other.walk())
        for side, other in seen.sides
    )


@OF_ARRAYS.of(
    "bracket",
    "an inner product",
    "write `\\langle u, v \\rangle`",
    r"u, v \in \mathbb{R}^n ⊢ \frac{(u, v)}{(v, v)} v = \frac{u^T v}{v^T v} v",
)
def _bracketed_inner_product(node: Syntax, seen: Seen) -> bool:
    entries = [x.base.text for x in node.parts[0].items("list") if x.base.kind == "name"]
    is_vectors = all(x in seen.usage.by_base or names.is_bold(x) for x in entries)
    is_small = not any(map(names.is_capital, entries))
    return seen.is_clash and _is_pair(node) and len(entries) == 2 and is_vectors and is_small


@OF_ARRAYS.of(
    "product",
    "a cross product in the plane",
    "write the determinant",
    r"u := (1, 2) ⊢ v := (3, 4) ⊢ u \times v = -2",
)
def _plane_cross_product(node: Syntax, seen: Seen) -> bool:
    values = (seen.value_of(a) for a, sign in pairwise(node.parts) if sign.text == "\\times")
    return seen.is_clash and any(x and _is_pair(x.base) for x in values)


@OF_ARRAYS.of(
    "script",
    "a component along an axis",
    "number the entries, as in `v_1`",
    "v := (3, 4) ⊢ v_x + v_y = 7",
)
def _lettered_component(node: Syntax, seen: Seen) -> bool:
    if not node.sub or node.sub.text not in ("x", "y", "z") or node.sub.text in seen.usage.summed:
        return False
    wholes = (seen.usage.declared.get(x) for x in seen.usage.twins(node.base.text, 1))
    is_new = not seen.is_declared_member(node)
    return is_new and any(x and x.kind in ("value", "set") for x in wholes)


@OF_ARRAYS.of(
    "script",
    "an entry of a power",
    "write `(P^2)_{ij}` or `(P_{ij})^2`",
    r"P := \begin{pmatrix} 0 & 1 \\ 1 & 0 \end{pmatrix} ⊢ P^2_{11} = 1",
)
def _entry_of_a_power(node: Syntax, seen: Seen) -> bool:
    """Of a transition matrix. For any other, `A_{ij}^2` is a squared entry."""
    is_entry = node.base.text == "P" and node.sub and len(node.sub.tex) > 1
    return bool(is_entry and node.sups and seen.usage.is_declared("P"))


@OF_ARRAYS.of(
    "chain",
    "an entry of a power",
    "write `(P^2)_{ij}` or `(P_{ij})^2`",
    r"P := \begin{pmatrix} 0 & 1 \\ 1 & 0 \end{pmatrix} ⊢ P^2_{12} = 0",
    is_refused=True,
)
def _value_of_such_an_entry(node: Syntax, seen: Seen) -> bool:
    return any(_entry_of_a_power(x, seen) and is_numeral(other) for x, other in seen.sides)


@OF_ARRAYS.of(
    "product",
    "a cofactor",
    "write `\\operatorname{cof}(A)_{ij}`",
    r"A \in \mathbb{R}^{2 \times 2} ⊢ a_{11} A_{11} + a_{12} A_{12} = \det A",
)
def _cofactor(node: Syntax, seen: Seen) -> bool:
    return any(
        a.sub
        and b.sub
        and (a.base.text, b.base.text) in (("a", "A"), ("a", "M"), ("a", "C"))
        and len(b.sub.tex) > 1
        and ("\\det" in seen.link.tex or "|" in seen.link.tex or a.base.text == b.base.text.lower())
        for a, b in pairwise(node.parts)
    )


@OF_ARRAYS.of(
    "product",
    "an entry",
    "write an entry with a subscript, and a product with `\\cdot`",
    "x = [1, 2, 0] ⊢ x[2] = 2",
    is_refused=True,
)
def _bracketed_entry(node: Syntax, seen: Seen) -> bool:
    def is_written_out(name: Syntax) -> bool:
        value = seen.value_of(name)
        is_list = value and value.base.kind == "bracket" and value.base.parts[0].kind == "list"
        return bool(value and (is_list or value.base.kind == "matrix") and is_numeral(value))

    return any(
        names.is_round(after)
        and (after.base.parts[0].text.isdigit() or after.base.parts[0].text in ("i", "k", "n"))
        and is_written_out(name)
        for name, after in pairwise(node.parts)
    )


@OF_ARRAYS.of("script", "a squared length", "write `\\|a\\|^2`", r"\vec a = (3, 4) ⊢ \vec a^2 = 25")
def _squared_arrow(node: Syntax, seen: Seen) -> bool:
    is_square = [x.text for x in node.sups] == ["2"] and not node.base.is_bracket("|", "\\|")
    return seen.is_clash and is_square and "\\vec" in node.base.tex


@OF_ARRAYS.of(
    "chain",
    "the length of a segment",
    "give each length one letter",
    "AB = 3 ⊢ BC = 4 ⊢ AC = 5 ⊢ AB^2 + BC^2 = AC^2",
)
def _stated_length(node: Syntax, seen: Seen) -> bool:
    ends, length = seen.link.left.items("product"), seen.link.right
    is_two = len(ends) == 2 and all(x.kind == "name" and names.is_capital(x.text) for x in ends)
    return is_two and seen.link is not seen.step and is_numeral(length) and length.text != "0"


@OF_ARRAYS.of(
    "chain",
    "the lengths of segments",
    "give each length one letter",
    r"\frac{AB}{AC} = \frac{BD}{CD}",
    is_refused=True,
)
def _ratio_of_segments(node: Syntax, seen: Seen) -> bool:
    def is_segment(part: Syntax) -> bool:
        ends = part.items("product")
        return len(ends) == 2 and all(
            seen.is_undeclared(x) and names.is_capital(x.text) for x in ends
        )

    return all(x.kind == "frac" and all(map(is_segment, x.parts)) for x, _ in seen.sides)


@OF_ARRAYS.of(
    "chain",
    "intervals",
    "write two bounds, or the same brackets round both vectors",
    r"(0, 1) \ne [0, 1]",
    is_refused=True,
)
def _intervals(node: Syntax, seen: Seen) -> bool:
    left, right = seen.link.left, seen.link.right
    are_pairs = all(x.kind == "bracket" and _is_pair(x) for x in (left, right))
    return are_pairs and left.text != right.text and seen.link.sign.text in ("=", "\\ne")


@OF_ARRAYS.of(
    "product",
    "a number for a multiple of the identity",
    "write `\\lambda I`",
    r"A \in \mathbb{R}^{2 \times 2} ⊢ \det(A - \lambda) = \det(\lambda - A)",
)
def _shift_by_an_eigenvalue(node: Syntax, seen: Seen) -> bool:
    return seen.is_clash and any(
        head.text == "det" and any(x.unsigned.text == "\\lambda" for x in inside.items("sum"))
        for head, after in pairwise(node.parts)
        for inside in [after.unbracketed]
    )
