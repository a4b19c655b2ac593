"""What the company that a letter keeps shows of it: a scalar, a matrix, or a complex number."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import Declaration, bare_names
from mdx_checks.core.context.known_heads import takes_a_matrix
from mdx_checks.core.context.names import letters_in, subscript_parts
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.signs import LOEWNER_SIGNS, RELATION_SIGNS
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.operators.catalogue import FUNCTIONS

_ON_ANGLES = frozenset(("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh"))
_ON_NUMBERS = frozenset(("ln", "arcsin", "arccos", "arctan"))
_OF_ARRAYS = frozenset(("\\otimes", "\\odot", "\\circ", "\\oslash", "nabla"))
_ARRAY_MARKS = frozenset(("-T", "-H", "+", "*", "\\dagger"))
_OF_WHOLE_MATRICES = frozenset(("tr", "det", "rank", "adj", "vec", "diag"))


class Cues(NamedTuple):
    """Of names without their scripts."""

    # Under a sine, below a fraction bar, or added to a number.
    scalars: frozenset[str] = frozenset()
    # Those of them that stand so by themselves, and not as one factor of several.
    sure_scalars: frozenset[str] = frozenset()
    # Surely transposed. Beside `1 + v^\top u`, a `1 + v u` has lost one.
    vectors: frozenset[str] = frozenset()
    # Under a logarithm or a root, or in an inequality: scalars, where nothing is an array.
    likely_scalars: frozenset[str] = frozenset()
    # Transposed, inverted, traced or given two indices.
    matrices: frozenset[str] = frozenset()
    capitals: frozenset[str] = frozenset()
    # Whole terms of a sum, or their last factors.
    terms: frozenset[str] = frozenset()
    # What shows that the block has a vector or a matrix in it.
    arrays: frozenset[str] = frozenset()


class Kinds(NamedTuple):
    """`either` are the capitals that could be numbers as well as matrices."""

    scalars: frozenset[str] = frozenset()
    either: frozenset[str] = frozenset()
    # Whether anything speaks for numbers.
    favoured: bool = False
    # Whether a plain `I` may be a quantity, such as a current.
    quantity: bool = False
    # Whether more than a capital or a prime shows an array: a shape, a transpose, a bold letter.
    surely_arrays: bool = False
    # Whether a small letter is squared, or every capital has a subscript, as a sequence does.
    hints_at_numbers: bool = False


def kinds_of(links: Sequence[Link], declarations: Sequence[Declaration]) -> Kinds:
    signs = frozenset[str]().union(*map(_signs_in, links))
    return _capitals(links, declarations)._replace(
        surely_arrays="array" in signs,
        hints_at_numbers="square" in signs or "bare capital" not in signs,
    )


@lru_cache(maxsize=4096)
def _signs_in(link: Link) -> frozenset[str]:
    nodes = list(link.walk())
    is_shaped = link.sign.text == "\\in" and any(x.kind != "mark" for x in link.right.sups)
    signs = {
        "array": is_shaped or any(map(_shows_array, nodes)),
        "square": any(
            x.base.kind == "name" and not names.is_capital(x.base.text) and x.sups[0].tex == "2"
            for x in nodes
            if x.sups
        ),
        "bare capital": any(map(names.is_capital, bare_names(link.left, link.right))),
    }
    return frozenset(sign for sign, is_there in signs.items() if is_there)


def _shows_array(node: Syntax) -> bool:
    is_operation = node.kind == "function" and node.text in _OF_WHOLE_MATRICES
    return is_operation or names.is_transposed(node) or names.is_bold(node.text)


def _capitals(links: Sequence[Link], declarations: Sequence[Declaration]) -> Kinds:
    found = Cues(*(frozenset[str]().union(*own) for own in zip(*map(_of_link, links), strict=True)))
    declared = {
        declaration.subject.base for declaration in declarations if declaration.kind != "range"
    }
    scalars = found.scalars - found.matrices - declared - (found.vectors - found.sure_scalars)
    if found.arrays:
        return Kinds(scalars - names.IDENTITIES)
    scalars |= found.likely_scalars - declared
    ranged = {declaration.subject.base for declaration in declarations}
    favoured = not found.capitals.isdisjoint(scalars | ranged - declared)
    # `AI = A` is about matrices, but `P = VI` hardly is.
    others = {x for link in links for x in link.letters} if "I" in found.capitals else set()
    quantity = "I" not in declared and (favoured or (len(others) > 2 and "I" not in found.terms))
    return Kinds(
        scalars,
        found.capitals - scalars - declared,
        favoured or ("I" in found.capitals and quantity),
        quantity,
    )


@lru_cache(maxsize=4096)
def _of_link(link: Link) -> Cues:
    cues: dict[str, set[str]] = {field: set() for field in Cues._fields}
    sign, sides = RELATION_SIGNS.get(link.sign.text), (link.left, link.right)
    if sign is None or sign.compares is None:
        # A declaration says nothing of capitals but that there are arrays.
        is_array = any(x.sups and x.sups[-1].kind != "mark" for x in link.right.walk())
        return Cues(arrays=frozenset([link.tex] * (is_array or link.sign.text == "\\perp")))
    for side, other in (sides, sides[::-1]):
        _look(side, cues)
        if link.sign.text in LOEWNER_SIGNS:
            _of_matrices(side, cues)
        elif sign.bounds:
            cues["likely_scalars"].update(_factors(side))
        if _is_number(other) or _is_inner_product(other) or other.is_bracket("|", "\\|"):
            named = _factors(side)
            is_whole = _is_number(other) or (side.kind != "sum" and len(letters_in(side)) == 1)
            cues["scalars"].update(named if is_whole else named[: side.base.kind == "name"])
    return Cues(*map(frozenset, cues.values()))


def _is_number(node: Syntax) -> bool:
    """Other than 0, which fits any shape."""
    parts = list(node.walk())
    plain = all(x.kind not in ("name", "matrix", "list", "dots") or x.text == "\\pi" for x in parts)
    return plain and node.unsigned.tex not in ("0", "")


def _is_inner_product(node: Syntax) -> bool:
    first, *rest = node.items("product")
    small = [
        x.base.kind == "name" and not names.is_capital(x.base.text) for x in (first, *rest[-1:])
    ]
    return bool(rest) and all(small) and names.is_transposed(first) and not rest[-1].sups


def _factors(node: Syntax) -> list[str]:
    """The names that are whole terms or factors, in terms where nothing is plainly an array."""
    found = []
    for term in node.unbracketed.items("sum"):
        factors = term.unsigned.factors
        # A transpose that ends its term may be a power, as in `1 - γ^T`.
        inner = factors if len(factors) > 1 else []
        if any(x.base.kind == "function" or names.is_bold(x.base.text) for x in factors) or any(
            map(names.is_transposed, inner)
        ):
            continue
        for factor in factors:
            if factor.base.kind == "name":
                found.append(factor.base.text)
            elif factor.base.is_bracket("(", "[") and factor.base.parts[0].kind != "list":
                found += _factors(factor.base)
            elif factor.kind == "frac" and not names.is_derivative(factor):
                found += _factors(factor.parts[0])
    return found


def _of_scalars(node: Syntax, cues: dict[str, set[str]]) -> None:
    cues["scalars"].update(_factors(node))
    cues["sure_scalars"].update(_bare_terms(node))


def _bare_terms(node: Syntax) -> list[str]:
    bases = (term.unsigned.base for term in node.unbracketed.items("sum"))
    return [base.text for base in bases if base.kind == "name"]


def _of_matrices(node: Syntax, cues: dict[str, set[str]]) -> None:
    cues["matrices"].update(filter(names.is_capital, letters_in(node)))
    cues["arrays"].add(node.tex)


def _look(node: Syntax, cues: dict[str, set[str]]) -> None:
    kind, parts = node.kind, node.parts
    if kind == "name":
        if names.is_bold(node.text):
            _of_matrices(node, cues)
        elif names.is_capital(node.text):
            cues["capitals"].add(node.text)
    elif kind == "script":
        parts = _scripts(node, cues)
    elif kind == "product":
        _product(parts, cues)
    elif kind == "sum":
        cues["terms"].update(term.unsigned.items("product")[-1].text for term in parts)
        if any(map(_is_number, parts)):
            _of_scalars(node, cues)
    elif kind == "frac" and not names.is_derivative(node):
        _of_scalars(parts[1], cues)
    elif kind in ("integral", "between"):
        ends = parts[:2] if kind == "integral" else parts[1:]
        if ends[1].tex:
            cues["scalars"].update(x for end in ends for x in _factors(end.items("chain")[-1]))
    elif kind == "root":
        cues["likely_scalars"].update(_factors(parts[1]))
    elif kind == "matrix" or node.text in _OF_ARRAYS or node.is_bracket("\\|", "\\langle"):
        cues["arrays"].add(node.tex)
    for part in parts:
        _look(part, cues)


def _scripts(node: Syntax, cues: dict[str, set[str]]) -> tuple[Syntax, ...]:
    """Returns the parts that are values."""
    base, sups = node.parts[0], node.sups
    capitals = [x for x in letters_in(base) if names.is_capital(x)]
    marked = any(sup.tex in _ARRAY_MARKS or sup.tex in ("-1", "'", "t") for sup in sups)
    if capitals and (marked or names.is_transposed(node)):
        _of_matrices(base, cues)
    elif names.is_transposed(node):
        cues["arrays"].add(node.tex)
        # A plain `T` on a scalar is tried as a power too, and so hides no lost transpose.
        cues["vectors"].update(_bare_terms(base) if sups[-1].tex != "T" else ())
    elif capitals and node.sub and node.sub.kind != "name" and len(subscript_parts(node.sub)) == 2:
        _of_matrices(base, cues)
    powers = [sup for sup in sups if not (is_transpose_sign(sup.unsigned) or names.is_mark(sup))]
    if base.kind == "number":
        cues["scalars"].update(x for sup in powers for x in _factors(sup))
    return (base, *powers) if base.kind != "function" else (base,)


def _product(factors: Sequence[Syntax], cues: dict[str, set[str]]) -> None:
    for position, (factor, following) in enumerate(pairwise(factors)):
        name = factor.base.text
        if takes_a_matrix(factor, following):
            _of_matrices(following.base, cues)
        elif name == "/":
            if following.base.text not in (*names.DIFFERENTIALS, "partial"):
                cues["scalars"].update(_factors(following))
        elif factor.base.kind == "function" and name in FUNCTIONS:
            run = takewhile(lambda x: x.base.kind in ("name", "number"), factors[position + 1 :])
            operand = joined("product", list(run) or [following.base])
            if name in _ON_ANGLES or name in _ON_NUMBERS:
                cues["scalars" if name in _ON_ANGLES else "likely_scalars"].update(
                    _factors(operand)
                )
            elif not FUNCTIONS[name].entrywise and not factor.base.binder:
                _of_matrices(operand, cues)
