"""The usual slips, undone in numbers: what a place would be worth after each small edit."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from mdx_checks.core.advice import edits
from mdx_checks.core.advice.edits import Edit, Slot, number, short
from mdx_checks.core.context.names import is_transposed
from mdx_checks.core.latex.syntax import Syntax, joined, leaf, negated
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.doubles import DOUBLES
from mdx_checks.model.problem import Slip

# The first must be 2: what doubling a term does tells which factor it lacks, if the side is linear.
FACTORS = tuple(map(Fraction, ("2", "-1", "1/2", "0", "3", "1/3", "4", "1/4", "-2", "-1/2")))
_EXPONENTS = tuple(map(Fraction, ("1", "-1", "2", "1/2", "3", "-2", "-1/2", "4", "-3", "3/2")))
_STEPS = (1, -1, 2, -2)
_LOST_FUNCTIONS = {"ln": np.log, "exp": np.exp, "abs": np.abs}
# What has been lost if a part stands in place of the whole, by the kind of the whole.
_UNWRAPPED: dict[str, Slip] = {
    "script": "power",
    "root": "power",
    "frac": "factor",
    "product": "factor",
    "bracket": "operator",
}


class Pieces(NamedTuple):
    """Parts of the formulas, all of one shape, with their values along the axis of the points."""

    written: list[Syntax]
    values: Array


class Tries(NamedTuple):
    """Values for a place, along the axis of the points, and the edit that gives each."""

    values: Array
    edit: Callable[[int], Edit | None]


class Spot(NamedTuple):
    """A place, its value at one point, and what else could stand in it.

    `parts` are its own operands. The pieces are `scalars`, those `alike` in shape, and the `square`
    matrices that can stand before or after it.
    """

    place: Slot
    value: Array
    parts: list[tuple[Slot, Array]]
    scalars: Pieces | None
    alike: Pieces | None
    square: tuple[Pieces | None, Pieces | None]
    sizes: Mapping[str, int]
    # Whether the step looks like `2x = x + 1`, which a symbol for a number makes an identity.
    is_to_solve: bool


def column(numbers: Sequence[Fraction | int], like: Array) -> Array:
    return np.array(numbers, float).reshape((-1,) + (1,) * (like.ndim - 1))


def stacked(arrays: Sequence[Array]) -> Array:
    shapes = {x.shape[1:] for x in arrays}
    if len(shapes) > 1:
        zeros = np.zeros([max(lengths) for lengths in zip(*shapes, strict=True)])
        arrays = [x + zeros for x in arrays]
    return np.concatenate(arrays)


def tries_for(spot: Spot) -> Iterator[Tries]:
    place, (rows, columns) = spot.place, spot.value.shape[-2:]
    if place.is_term:
        yield from _lost_pieces(spot)
    if place.syntax.kind == "minus":
        return
    yield from _other_letters(spot)
    yield from _unwrapped(spot)
    if np.iscomplexobj(spot.value):
        yield from _conjugates(spot)
    if rows == columns == 1:
        yield from _shifts(spot)
        yield from _powers(spot)
    else:
        yield from _of_an_array(spot)


def rescaled(place: Slot, factor: Fraction, sizes: Mapping[str, int]) -> Iterator[Edit]:
    """A term times `factor`: as a number, and as each size letter that has that value here."""
    term = place.syntax
    what = f"the term {short(term.unsigned)}"
    # In an exponent, and for a bare number, it is clearer to show what should stand there.
    kind: Slip | None = "power" if place.is_in_exponent else None
    kind = kind or ("number" if edits.number_in(term) is not None else None)
    if not factor:
        assert place.parent is not None
        words = f"{what} matches nothing on the left: it is extra here, or was lost there"
        yield Edit(kind or "term", place.parent, edits.without(place), "" if kind else words)
    elif factor == -1:
        words = f"{what} has the wrong sign" if place.parent else "is off by a sign"
        yield Edit("sign", place, negated(term), words)
    else:
        for written in _spellings(factor, term, sizes):
            said = str(factor) if edits.number_in(written) else f"`{written.tex}`"
            words = f"is off by a factor of {said}: multiply it by that"
            words = f"{what} lacks a factor of `{written.tex}`" if place.parent else words
            yield Edit(kind or "factor", place, edits.scaled(term, written), "" if kind else words)


def _spellings(factor: Fraction, near: Syntax, sizes: Mapping[str, int]) -> Iterator[Syntax]:
    yield number(factor, near)
    for name, value in sizes.items():
        if value > 1 and abs(factor) in (value, Fraction(1, value)):
            size = leaf("name", name, near.span)
            size = size if abs(factor) > 1 else edits.fraction(number(1, near), size)
            yield negated(size) if factor < 0 else size


def _other_letters(spot: Spot) -> Iterator[Tries]:
    old, alike = spot.place.syntax, spot.alike
    if alike is None or not (edits.is_symbol(old) or old.kind == "number"):
        return

    def edit(k: int) -> Edit | None:
        new = alike.written[k]
        if not edits.is_symbol(new) or edits.is_fixed(new):
            return None
        if old.kind == "number" and spot.is_to_solve:
            return None
        kind: Slip = "index" if old.base.tex == new.base.tex else "letter"
        return Edit("number" if old.kind == "number" else kind, spot.place, new)

    yield Tries(alike.values, edit)


def _unwrapped(spot: Spot) -> Iterator[Tries]:
    """A power, a factor or an operator that should not be there."""
    place, value = spot.place, spot.value
    kind = _UNWRAPPED.get(place.syntax.kind)
    parts = [
        (x, own) for x, own in spot.parts if own.shape[-2:] == value.shape[-2:] and own is not value
    ]
    if kind and parts:
        is_call = any(x.base.kind == "function" for x in place.syntax.parts)
        lost: Slip = "operator" if is_call else "transpose" if is_transposed(place.syntax) else kind
        yield Tries(
            stacked([own for _, own in parts]), lambda k: Edit(lost, place, parts[k][0].syntax)
        )


def _conjugates(spot: Spot) -> Iterator[Tries]:
    place, old = spot.place, spot.place.syntax
    barred = Syntax("accent", "\\bar", [old], old.span)
    new = barred if edits.is_symbol(old) else edits.applied("conj", old)
    yield Tries(spot.value.conj(), lambda _: Edit("operator", place, new))
    yield Tries(spot.value.real, lambda _: Edit("operator", place, edits.applied("Re", old)))


def _shifts(spot: Spot) -> Iterator[Tries]:
    """Off by one or two, `p` for `1 - p`, or a function that was lost."""
    place, old, value = spot.place, spot.place.syntax, spot.value
    is_count = place.within in ("script", "binom", "factorial") or old.text in spot.sizes
    kind: Slip = "number" if old.kind == "number" else "limit" if is_count else "term"
    yield Tries(
        value + column(_STEPS, value), lambda k: Edit(kind, place, edits.shifted(old, _STEPS[k]))
    )
    if edits.number_in(old) is None:
        yield Tries(
            1 - value, lambda _: Edit("term", place, edits.plus(number(1, old), negated(old)))
        )
        lost = np.concatenate([function(value) for function in _LOST_FUNCTIONS.values()])
        yield Tries(
            lost, lambda k: Edit("operator", place, edits.applied([*_LOST_FUNCTIONS][k], old))
        )


def _powers(spot: Spot) -> Iterator[Tries]:
    place, old = spot.place, spot.place.syntax
    base, value = old, spot.value
    is_power = old.kind == "script" and len(old.parts) == 3 and edits.number_in(old.parts[2])
    if is_power and spot.parts and spot.parts[0][0] is place.children[0]:
        base, value = place.children[0].syntax, spot.parts[0][1]

    def edit(k: int) -> Edit:
        if k >= len(_EXPONENTS):
            size = leaf("name", [*spot.sizes][k - len(_EXPONENTS)], old.span)
            return Edit("power", place, edits.raised(base, size))
        if old.kind == "frac" and _EXPONENTS[k] == -1:
            return Edit("power", place, edits.fraction(*old.parts[::-1]))
        if _EXPONENTS[k] == Fraction(1, 2) and base is old:
            return Edit("power", place, edits.applied("sqrt", old))
        return Edit("power", place, edits.raised(base, number(_EXPONENTS[k], old)))

    if value.shape[-2:] == (1, 1):
        yield Tries(value ** column([*_EXPONENTS, *spot.sizes.values()], value), edit)


def _of_an_array(spot: Spot) -> Iterator[Tries]:
    place, old, value = spot.place, spot.place.syntax, spot.value
    before, after = spot.square
    if place.within == "product" and before:
        yield Tries(
            before.values @ value,
            lambda k: Edit("factor", place, edits.product(before.written[k], old)),
        )
    if place.within == "product" and after:
        yield Tries(
            value @ after.values,
            lambda k: Edit("factor", place, edits.product(old, after.written[k])),
        )
    if place.parent and any(x.text == "\\odot" for x in place.parent.syntax.parts):
        twice = joined("product", [old, leaf("times", "\\odot", old.span), old])
        yield Tries(value * value, lambda _: Edit("power", place, twice))
    is_indexed = place.within == "script" and place.position == 0
    if value.shape[-1] == value.shape[-2] and not is_indexed:
        turned, words = value.swapaxes(-1, -2), "" if place.parent else "is transposed"
        yield Tries(turned, lambda _: Edit("transpose", place, edits.transposed(old), words))
        yield Tries(
            DOUBLES.inverse(value),
            lambda _: Edit("power", place, edits.raised(old, number(-1, old))),
        )
        yield Tries(
            value @ value, lambda _: Edit("power", place, edits.raised(old, number(2, old)))
        )
        # `2A` where `A + A^T` belongs.
        half = number(Fraction(1, 2), old)
        yield Tries(
            (value + turned) / 2,
            lambda _: Edit(
                "transpose", place, edits.product(half, edits.plus(old, edits.transposed(old)))
            ),
        )


def _lost_pieces(spot: Spot) -> Iterator[Tries]:
    """A term or a factor that stands elsewhere in the formulas, and is lost or extra here."""
    place, value, scalars, alike = spot.place, spot.value, spot.scalars, spot.alike
    if scalars and not (spot.is_to_solve and edits.number_in(place.syntax) is not None):
        yield Tries(value * scalars.values, lambda k: _lost_factor(place, scalars.written[k]))
        yield Tries(value / scalars.values, lambda k: _extra_factor(place, scalars.written[k]))
    if alike and place.within != "sum" and place.syntax.kind != "number":
        yield Tries(value + alike.values, lambda k: lost_term(place, alike.written[k]))
        yield Tries(value - alike.values, lambda k: lost_term(place, negated(alike.written[k])))


def _lost_factor(place: Slot, factor: Syntax) -> Edit:
    words = f"{short(place.syntax.unsigned)} lacks a factor of {short(factor)}"
    return Edit("factor", place, edits.scaled(place.syntax, factor), words)


def _extra_factor(place: Slot, factor: Syntax) -> Edit:
    term = place.syntax
    items = term.unsigned.items("product")
    if len(items) > 1 and (twin := next((x for x in items if x.tex == factor.tex), None)):
        rest = joined("product", [x for x in items if x is not twin])
        return Edit("factor", place, rest if term is term.unsigned else negated(rest))
    return _lost_factor(place, edits.fraction(number(1, term), factor))


def lost_term(place: Slot, term: Syntax) -> Edit | None:
    if term.unsigned.tex == place.syntax.unsigned.tex:
        return None
    words = "" if place.parent else f"lacks the term {short(term)}"
    return Edit("term", place, edits.plus(place.syntax, term), words)
