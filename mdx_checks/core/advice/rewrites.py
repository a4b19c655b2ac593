"""The edits that cannot be told from values, and must be read to be tried."""

from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from itertools import combinations, pairwise

from mdx_checks.core.advice import edits
from mdx_checks.core.advice.edits import Edit, Slot
from mdx_checks.core.context import names
from mdx_checks.core.graph.dims import ONE, SCALAR, Shape
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, leaf, negated, scripted
from mdx_checks.model.problem import Slip

_MIXED_UP = (("sin", "cos"), ("sinh", "cosh"), ("min", "max"), ("tr", "det"), ("sum", "prod"))
_TWINS = {a: b for pair in _MIXED_UP for a, b in (pair, pair[::-1])}
# Letters are swapped in pairs only where there are this few.
_SWAPPED_LETTERS = 4
_SIMPLE_DENOMINATOR = 12


def frobenius(side: Slot, matrices: Collection[str]) -> Iterator[Edit]:
    """Many write `\\|X\\|_2` for the root of the sum of the squares of the entries."""
    new, changed = side.syntax, []
    for node in side.syntax.walk():
        is_norm = node.kind == "script" and node.parts[0].is_bracket("\\|")
        if is_norm and node.parts[1].text == "2" and node.parts[0].parts[0].tex in matrices:
            new = new.replacing(node.parts[1], leaf("name", "F", node.span))
            changed.append(node.parts[0].tex)
    if changed:
        words = (
            f"has `{changed[0]}_2`, which of a matrix is its largest singular value; "
            f"it holds with the Frobenius norm, `{changed[0]}_F`"
        )
        yield Edit("operator", side, new, words)


def of_indices(
    places: list[Slot], letters: Collection[str], stray: Collection[str]
) -> Iterator[Edit]:
    """Another index in a subscript, or two the other way round."""
    labels = [x for x in places if x.label and not _is_limit(x)]
    # An index that stands on this side alone, and that nothing binds, is the likeliest to be wrong.
    labels.sort(key=lambda x: x.syntax.text not in stray)
    for place in labels:
        old = place.syntax
        if old.kind in ("product", "list") and len(old.parts) == 2:
            yield Edit("index", place, old.with_parts(old.parts[::-1]))
        elif old.kind == "name" and old.text in letters:
            others = (leaf("name", x, old.span) for x in letters if x != old.text)
            yield from (Edit("index", place, new) for new in others)


def of_limits(places: list[Slot], letters: Collection[str]) -> Iterator[Edit]:
    """A limit or an index that is off by one, or another count for a limit."""
    for place in places:
        old = place.syntax
        if not place.label or old.kind in ("chain", "list", "product"):
            continue
        is_limit = _is_limit(place)
        is_whole = place.within == "script" or (place.within == "chain" and place.position == 2)
        if is_limit and is_whole and (place.within, place.position) != ("script", 1):
            yield from (Edit("limit", place, edits.shifted(old, step)) for step in (-1, 1))
            if old.kind == "name":
                others = (leaf("name", x, old.span) for x in letters if x != old.text)
                yield from (Edit("limit", place, new) for new in others)
    for place in places:
        old = place.syntax
        is_index = old.kind in ("sum", "number") or old.text in letters
        if place.label and place.within == "script" and is_index and not _is_limit(place):
            yield from (Edit("index", place, edits.shifted(old, step)) for step in (-1, 1))


def _is_limit(place: Slot) -> bool:
    while place.label and place.parent:
        place = place.parent
    return place.syntax.base.kind == "function"


def of_order(places: list[Slot]) -> Iterator[Edit]:
    """Two neighbouring factors the other way round."""
    for place in places:
        old = place.syntax
        factors = old.parts if old.kind == "product" and not place.label else ()
        if len(factors) == 3 and factors[1].text == "\\otimes":
            yield Edit("order", place, old.with_parts(factors[::-1]))
        units = _units(factors)
        for at, (first, second) in enumerate(pairwise(units)):
            if _may_be_array(first[-1]) and _may_be_array(second[-1]):
                swapped = (*units[:at], second, first, *units[at + 2 :])
                yield Edit("order", place, old.with_parts([x for unit in swapped for x in unit]))


def of_transposes(places: list[Slot], shapes: Mapping[str, Shape]) -> Iterator[Edit]:
    for place in places:
        old = place.syntax
        is_bare = shapes.get(old.tex, SCALAR) != SCALAR and place.within != "script"
        if not place.label and (names.is_transposed(old) or (is_bare and old.kind != "minus")):
            words = "" if place.parent else "is transposed"
            yield Edit("transpose", place, edits.transposed(old), words)


def of_scalar_terms(places: list[Slot]) -> Iterator[Edit]:
    """A scalar that is added to an array, made a multiple of `I` or `\\mathbf{1}`."""
    for place in places:
        term = place.syntax.unsigned
        if place.within == "sum" and term.kind in ("name", "number") and not place.label:
            for name in ("I", "\\mathbf{1}") if not names.is_capital(term.text) else ():
                unit = leaf("name", name, term.span)
                yield Edit("factor", place, edits.scaled(unit, place.syntax))


def of_shapes(
    places: list[Slot], shapes: Mapping[str, Shape], symbols: list[Syntax]
) -> Iterator[Edit]:
    """Where shapes disagree: a letter of another shape, or a lost factor or operator."""
    known = [(x, shapes[x.syntax.tex]) for x in places if x.syntax.tex in shapes and not x.label]
    for place, shape in known:
        if edits.is_symbol(place.syntax):
            others = (x for x in symbols if shapes[x.tex] != shape and not edits.is_fixed(x))
            yield from (Edit("letter", place, other) for other in others)
    arrays = [(x, shapes[x.tex]) for x in symbols if shapes[x.tex] != SCALAR]
    arrays += [(edits.transposed(x), (columns, rows)) for x, (rows, columns) in arrays]
    for place, (rows, columns) in known:
        old = place.syntax
        if place.within == "script" or old.kind == "minus" or (rows, columns) == SCALAR:
            continue
        if old.kind != "product":
            for array, (height, width) in (x for x in arrays if len(set(x[1])) == 2):
                if height == columns:
                    yield Edit("factor", place, edits.product(old, array))
                if width == rows:
                    yield Edit("factor", place, edits.product(array, old))
        if place.within == "product":
            assert place.parent is not None
            yield Edit("factor", place.parent, edits.without(place))
        for function in ("tr", "det") if rows == columns else ("diag",) if columns == ONE else ():
            yield Edit("operator", place, edits.applied(function, old))


def _units(factors: tuple[Syntax, ...]) -> list[tuple[Syntax, ...]]:
    """A function and its bracket move together."""
    units: list[tuple[Syntax, ...]] = []
    for factor in factors:
        is_call = (
            units and units[-1][-1].base.kind == "function" and factor.base.is_bracket("(", "[")
        )
        units.append((*units.pop(), factor) if is_call else (factor,))
    return units


def of_other_shapes(places: list[Slot], matrices: Collection[str]) -> Iterator[Edit]:
    """A matrix for another of any shape, where only a scalar comes of it."""
    for place in places:
        old = place.syntax
        if old.text in matrices and place.within == "bracket":
            yield from (
                Edit("letter", place, leaf("name", x, old.span)) for x in matrices if x != old.text
            )


def of_decimals(places: list[Slot]) -> Iterator[Edit]:
    """A decimal that stands for a simple fraction, or that was rounded the wrong way."""
    for place in places:
        text = place.syntax.text
        if place.syntax.kind == "number" and text.replace(".", "", 1).isdecimal() and "." in text:
            simple = Fraction(text).limit_denominator(_SIMPLE_DENOMINATOR)
            if simple and simple != Fraction(text) and abs(simple / Fraction(text) - 1) < 0.02:
                yield Edit("number", place, edits.number(simple, place.syntax))
            decimal = Decimal(text)
            for step in (1, -1) if len(text) > len("0.00") else ():
                moved = decimal + Decimal(step).scaleb(-len(text.partition(".")[2]))
                yield Edit("number", place, leaf("number", f"{moved:f}", place.syntax.span))


def _may_be_array(node: Syntax) -> bool:
    return node.base.kind in ("name", "accent", "matrix") or node.base.is_bracket("(", "[")


def of_brackets(places: list[Slot]) -> Iterator[Edit]:
    """Brackets round a sum that should not be there, or that were lost."""
    for place in places:
        old = place.syntax
        if old.kind != "sum" or place.label:
            continue
        *early, last = old.parts
        if place.within == "script" and all(x.kind == "name" for x in old.parts):
            yield Edit("operator", place, edits.product(*old.parts))
        if last.unsigned.kind == "script" and len(last.unsigned.parts) == 3:
            base = last.replacing(last.unsigned, scripted(*last.unsigned.parts[:2]))
            inner = bracketed(joined("sum", [*early, base]))
            yield Edit("bracket", place, edits.raised(inner, last.unsigned.parts[2]))
        for start, first in enumerate(early):
            *outside, inside = first.unsigned.items("product")
            for end in (
                sorted({start + 2, len(old.parts)}) if outside or first.kind == "minus" else ()
            ):
                inner = bracketed(joined("sum", [inside, *old.parts[start + 1 : end]]))
                term = joined("product", [*outside, inner])
                term = negated(term) if first.kind == "minus" else term
                yield Edit(
                    "bracket", place, joined("sum", [*old.parts[:start], term, *old.parts[end:]])
                )
        inside, *outside = last.unsigned.items("product")
        if outside and inside.base.kind != "function":
            inner = bracketed(joined("sum", [*early, last.replacing(last.unsigned, inside)]))
            yield Edit("bracket", place, joined("product", [inner, *outside]))
    for place in places:
        term = place.syntax.unsigned
        *before, last = term.items("product")
        inner = last.unbracketed
        if place.is_term and inner.kind == "sum" and inner is not last and place.syntax is not last:
            first = joined("product", [*before, *inner.parts[0].unsigned.items("product")])
            if (inner.parts[0].kind == "minus") != (place.syntax.kind == "minus"):
                first = negated(first)
            yield Edit("bracket", place, joined("sum", [first, *inner.parts[1:]]))


def of_names(places: list[Slot], symbols: Collection[str]) -> Iterator[Edit]:
    """One function for its twin, `^T` for `^H`, and two letters that have changed places."""
    side = places[0]
    for place in places:
        old = place.syntax
        if old.kind == "function" and old.text in _TWINS:
            yield Edit("operator", place, leaf("function", _TWINS[old.text], old.span))
    leaves = [x for x in side.syntax.walk() if x.kind == "name" and x.text in symbols]
    letters = list(dict.fromkeys(x.text for x in leaves))
    for a, b in combinations(letters, 2) if len(letters) <= _SWAPPED_LETTERS else ():
        new = side.syntax
        for old in leaves:
            if old.text in (a, b):
                new = new.replacing(old, leaf("name", a if old.text == b else b, old.span))
        yield Edit("letter", side, new, f"has `{a}` and `{b}` in each other's places")


def of_fractions(places: list[Slot]) -> Iterator[Edit]:
    """A fraction upside down, but for its coefficient."""
    for place in places:
        if place.syntax.kind == "frac":
            top, bottom = place.syntax.parts
            first, *rest = top.items("product")
            if rest and first.kind == "number" and rest[0].kind != "times":
                turned = edits.fraction(edits.product(first, bottom), joined("product", rest))
                yield Edit("power", place, turned)


def of_conjugates(places: list[Slot]) -> Iterator[Edit]:
    for place in places:
        old = place.syntax
        if old.kind == "script" and len(old.parts) == 3 and is_transpose_sign(old.parts[2]):
            other = "H" if old.parts[2].tex.strip("\\") in ("T", "top") else "\\top"
            yield Edit("transpose", place, edits.marked(scripted(*old.parts[:2]), other))


def of_values(places: list[Slot], symbols: Collection[str]) -> Iterator[Edit]:
    """The commonest slips, for the places whose values cannot be changed on their own."""
    for place in places:
        old = place.syntax
        if place.within == "sum":
            yield Edit("sign", place, negated(old))
        if old.kind == "number" and edits.number_in(old) is not None:
            kind: Slip = "power" if place.within == "script" else "number"
            yield from (Edit(kind, place, edits.shifted(old, step)) for step in (-1, 1))
    for place in places:
        old = place.syntax
        if old.kind == "name" and old.text in symbols:
            alike = (
                x
                for x in symbols
                if x != old.text and names.is_capital(x) == names.is_capital(old.text)
            )
            yield from (Edit("letter", place, leaf("name", x, old.span)) for x in alike)


def of_bounds(places: list[Slot], sizes: Collection[str]) -> Iterator[Edit]:
    """For an inequality: a rounded number, a root too many, or a number where a size belongs."""
    yield from of_decimals(places)
    for place in places:
        old = place.syntax
        if old.kind == "root" and old.parts[1].text in sizes:
            yield Edit("power", place, old.parts[1])
        elif edits.number_in(old) and place.within in ("product", "root") and not place.label:
            for name in sizes:
                size = leaf("name", name, old.span)
                yield Edit(
                    "number", place, size if place.within == "root" else edits.applied("sqrt", size)
                )
