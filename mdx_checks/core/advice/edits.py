"""The places in one side of a step, and how to put something else in one of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, leaf, negated, scripted
from mdx_checks.model.problem import Slip

# The position of `x_i` in `x_i^2`, which is no node of the syntax.
_BASE = -1
_LONGEST_QUOTE = 90


@dataclass(eq=False)
class Slot:
    """A part of a side. A `label` is in a subscript or a limit, and stands for no value."""

    syntax: Syntax
    parent: "Slot | None" = None
    position: int = 0
    label: bool = False
    children: list["Slot"] = field(default_factory=list)

    @property
    def within(self) -> str:
        return self.parent.syntax.kind if self.parent else ""

    @property
    def is_term(self) -> bool:
        """Whether it is a whole product, with its sign."""
        is_base = self.within == "script" and self.position < 1
        return not is_base and self.within not in ("product", "minus")

    @property
    def is_in_exponent(self) -> bool:
        """Whether it is an exponent, or one of its terms."""
        whole = self.parent if self.parent and self.within == "sum" else self
        return whole.within == "script" and whole.position > 1

    def parent_with(self, new: Syntax) -> Syntax:
        """Brackets are added where the TeX would otherwise be read another way."""
        assert self.parent is not None
        whole, at = self.parent.syntax, self.position
        is_tight = new.base.kind in ("name", "number", "bracket", "accent", "matrix")
        if at == _BASE:
            keeps_scripts = new.kind == "script" and len(new.parts) == 2 and is_tight
            base = new if is_tight and new.kind != "script" else bracketed(new)
            return scripted(*(new.parts if keeps_scripts else (base, None)), *whole.parts[2:])
        if whole.kind == "minus":
            return negated(new)
        parts = [new]
        if whole.kind == "product":
            is_operand = at > 0 and whole.parts[at - 1].base.kind == "function"
            loose = new.kind in ("sum", "minus") or (new.kind == "product" and is_operand)
            parts = [bracketed(new)] if loose else list(new.items("product"))
        elif whole.kind == "sum":
            parts = list(new.items("sum"))
        elif not is_tight and at == 0 and whole.kind in ("script", "factorial"):
            parts = [bracketed(new)]
        return whole.with_parts([*whole.parts[:at], *parts, *whole.parts[at + 1 :]])

    def side_with(self, new: Syntax) -> Syntax:
        return self.parent.side_with(self.parent_with(new)) if self.parent else new


def places_in(side: Syntax) -> list[Slot]:
    """The outermost first."""
    places = [Slot(side)]
    for place in places:
        place.children = list(_children(place))
        places += place.children
    return places


def _children(place: Slot) -> Iterator[Slot]:
    node = place.syntax
    if node.kind == "accent":
        return
    is_script, is_sign = node.kind == "script", node.base.kind == "function"
    has_base = is_script and len(node.parts) > 2 and not is_sign
    if has_base:
        yield Slot(scripted(*node.parts[:2]), place, _BASE, place.label)
    for position, part in list(enumerate(node.parts))[2 * has_base :]:
        if part.kind not in ("empty", "times", "sign", "mark", "dots", "text"):
            is_label = is_script and position > 0 and (position == 1 or is_sign or _is_sign(part))
            yield Slot(part, place, position, place.label or is_label)


def _is_sign(sup: Syntax) -> bool:
    return names.is_mark(sup) or is_transpose_sign(sup)


class Edit(NamedTuple):
    """`words` say what is wrong, if there is more to say than what to put in the place."""

    kind: Slip
    place: Slot
    new: Syntax
    words: str = ""

    def advice(self, side: str) -> str:
        """Words that open with a verb are said of the whole side."""
        if self.words.startswith(("is ", "has ", "lacks ")):
            return f"the {side} side {self.words}"
        old, new = map(short, self.quoted())
        return f"on the {side}, " + (self.words or f"it holds with {new} in place of {old}")

    def quoted(self) -> tuple[Syntax, Syntax]:
        """The old and the new, with enough round them to tell where they stand."""
        place, new = self.place, self.new
        side = place
        while side.parent:
            side = side.parent
        while place.parent and (
            place.label
            or place.within in ("script", "minus")
            or side.syntax.tex.count(place.syntax.tex) > 1
        ):
            place, new = place.parent, place.parent_with(new)
        return place.syntax, new


def short(node: Syntax) -> str:
    tex, half = node.tex, _LONGEST_QUOTE // 2 - 1
    return f"`{tex}`" if len(tex) <= _LONGEST_QUOTE else f"`{tex[:half]} … {tex[-half:]}`"


def number(value: Fraction | int, near: Syntax) -> Syntax:
    top, bottom = (
        leaf("number", str(x), near.span) for x in (abs(value.numerator), value.denominator)
    )
    size = top if bottom.text == "1" else fraction(top, bottom)
    return negated(size) if value < 0 else size


def number_in(node: Syntax) -> Fraction | None:
    """The value of a whole number or of a fraction of two, with its sign."""
    bare = node.unsigned
    parts = bare.parts if bare.kind == "frac" else (bare,)
    if not all(x.kind == "number" and x.text.isdecimal() and len(x.text) < 9 for x in parts):
        return None
    top, bottom = (*(int(x.text) for x in parts), 1)[:2]
    return Fraction(top if bare is node else -top, bottom) if bottom else None


def fraction(top: Syntax, bottom: Syntax) -> Syntax:
    return Syntax("frac", "", [top, bottom.unbracketed], top.span)


def product(*factors: Syntax) -> Syntax:
    items: list[Syntax] = []
    for factor in factors:
        # A function with no brackets would take in the factors that follow it.
        is_open = factor is not factors[-1] and any(
            x.base.kind == "function" for x in factor.items("product")
        )
        own = (
            [bracketed(factor)]
            if is_open or factor.kind in ("sum", "minus")
            else factor.items("product")
        )
        needs_dot = items and own[0].base.kind == "number"
        items += [leaf("times", "\\cdot", factor.span)] * bool(needs_dot) + list(own)
    return joined("product", items)


def scaled(term: Syntax, factor: Syntax) -> Syntax:
    if "minus" in (term.kind, factor.kind):
        scaled_size = scaled(term.unsigned, factor.unsigned)
        return scaled_size if term.kind == factor.kind else negated(scaled_size)
    first, *rest = term.items("product")
    a, b = number_in(first), number_in(factor)
    is_coefficient = not rest or rest[0].kind != "times"
    if a is not None and b is not None and is_coefficient:
        return joined("product", [number(a * b, term)] * (a * b != 1 or not rest) + rest)
    return term if b == 1 else factor if term.text == "1" else product(factor, term)


def shifted(node: Syntax, step: int) -> Syntax:
    """Plus a whole number, which joins one that is there already."""
    *terms, last = node.items("sum")
    known = number_in(last)
    terms, total = (terms, known + step) if known is not None else ([*terms, last], Fraction(step))
    return joined("sum", terms + [number(total, node)] * (total != 0 or not terms))


def plus(node: Syntax, term: Syntax) -> Syntax:
    return joined("sum", [*node.items("sum"), *term.items("sum")])


def raised(base: Syntax, exponent: Syntax) -> Syntax:
    if exponent.text == "1":
        return base
    if (
        exponent.tex == "-1"
        and base.kind == "script"
        and base.parts[2:]
        and base.parts[-1].tex == "-1"
    ):
        return scripted(*base.parts[:-1])
    if base.kind == "script" and len(base.parts) == 2:
        return scripted(*base.parts, exponent)
    is_tight = base.kind in ("name", "number", "accent", "bracket", "matrix")
    return scripted(base if is_tight else bracketed(base), None, exponent)


def marked(base: Syntax, mark: str) -> Syntax:
    return raised(base, leaf("mark" if mark[0] == "\\" else "name", mark, base.span))


def transposed(old: Syntax) -> Syntax:
    if old.kind == "script" and len(old.parts) > 2 and is_transpose_sign(old.parts[-1]):
        return scripted(*old.parts[:-1])
    return marked(old, "\\top")


def applied(function: str, operand: Syntax) -> Syntax:
    inner = operand.unbracketed
    if function == "sqrt":
        return Syntax("root", "", [leaf("empty", "", inner.span), inner], inner.span)
    if function == "abs":
        return Syntax("bracket", "| |", [inner], inner.span)
    return joined("product", [leaf("function", function, inner.span), bracketed(inner)])


def without(place: Slot) -> Syntax:
    """The parent, without this term or factor."""
    assert place.parent is not None
    whole = place.parent.syntax
    return joined(whole.kind, whole.parts[: place.position] + whole.parts[place.position + 1 :])


def is_fixed(node: Syntax) -> bool:
    """To put `I` for a matrix would make many a wrong step true, and say nothing."""
    return node.base.text in names.IDENTITIES | names.ONES


def is_symbol(node: Syntax) -> bool:
    """A name with its subscript or label, and no power."""
    use = names.use_of(node)
    return use is not None and all(map(names.is_mark, use.sups))
