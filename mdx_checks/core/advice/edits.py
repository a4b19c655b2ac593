"""The usual slips, undone: small edits of one side of a step."""

from collections.abc import Iterator
from typing import NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, leaf, negated, scripted
from mdx_checks.model.problem import Repair, Slip


class Edit(NamedTuple):
    kind: Slip
    old: Syntax
    new: Syntax
    advice: str

    def on(self, side: str) -> "Edit":
        return self._replace(advice=f"on the {side}, {self.advice}")

    @property
    def repair(self) -> Repair:
        return Repair(self.kind, self.advice, self.new.tex, self.old.tex)


class Factor(NamedTuple):
    """`top` and `bottom` are each a whole number or a letter."""

    negative: bool
    top: str
    bottom: str

    @property
    def kind(self) -> Slip:
        return "sign" if self.words == "-1" else "factor" if self.top != "0" else "term"

    @property
    def words(self) -> str:
        return "-" * self.negative + self.top + f"/{self.bottom}" * (self.bottom != "1")


def terms(side: Syntax) -> Iterator[tuple[Syntax, int]]:
    """Each sum or matrix row in a side, with the position of each of its terms."""
    for node in _values(side):
        for position in range(len(node.parts) if node.kind in ("sum", "row") else 0):
            yield node, position


def rescaled(whole: Syntax, position: int, factor: Factor) -> Edit:
    term = whole.parts[position]
    new, advice = scaled(term, factor), f"the term `{_short(term.unsigned)}` "
    if factor.kind == "term":
        new, advice = leaf("number", "0", term.span), f"it holds without the term `{_short(term)}`"
    else:
        advice += (
            "has the wrong sign" if factor.kind == "sign" else f"lacks a factor of `{factor.words}`"
        )
    return Edit(factor.kind, whole, _with_part(whole, position, new), advice)


def squared(whole: Syntax, position: int, factor: Syntax) -> Edit:
    term = whole.parts[position]
    two = leaf("number", "2", factor.span)
    square = (
        scripted(*factor.parts, two)
        if len(factor.parts) == 2 and factor.kind == "script"
        else scripted(factor, None, two)
    )
    new = term.replacing(factor, square)
    return Edit("power", whole, _with_part(whole, position, new), _instead(new, term))


def identities(side: Syntax) -> Iterator[Edit]:
    """A scalar that is added to an array, made a multiple of `I` or `\\mathbf{1}`."""
    for whole, position in terms(side):
        term = whole.parts[position]
        bare = term.unsigned
        for name in (
            ("I", "\\mathbf{1}")
            if bare.kind in ("name", "number") and not _may_be_array(bare)
            else ()
        ):
            unit = leaf("name", name, term.span)
            new = term.replacing(
                bare, unit if bare.text == "1" else joined("product", [bare, unit])
            )
            yield Edit(
                "factor", whole, _with_part(whole, position, new), _instead(new.unsigned, bare)
            )


def rearrangements(side: Syntax) -> Iterator[Edit]:
    """Swapped factors, and a transpose added or dropped."""
    for node in _values(side):
        yield from _matrix_edits(node)


def miscounts(side: Syntax, sizes: frozenset[str]) -> Iterator[Edit]:
    """A count that is off by one, in an exponent, a limit or a denominator."""
    for node in side.walk():
        if node.kind in ("script", "frac") and node.parts[-1].text in sizes:
            count, one = node.parts[-1], leaf("number", "1", node.span)
            for step in (one, negated(one)):
                new = _with_part(node, len(node.parts) - 1, joined("sum", [count, step]))
                yield Edit("limit", node, new, _instead(new, node))


def _values(node: Syntax) -> Iterator[Syntax]:
    """Every node but those in subscripts and labels."""
    yield node
    for position, part in enumerate(node.parts):
        label = node.kind == "script" and (position == 1 or (position > 1 and names.is_mark(part)))
        if not label and node.base.kind != "function":
            yield from _values(part)


def _matrix_edits(node: Syntax) -> Iterator[Edit]:
    factors = node.parts if node.kind == "product" else ()
    for position in range(len(factors) - 1):
        first, second = factors[position : position + 2]
        if second.text == "\\otimes" and len(factors) == 3:
            yield Edit(
                "order",
                node,
                node.with_parts(factors[::-1]),
                "the factors of `\\otimes` are the wrong way round",
            )
        if (
            all(_may_be_array(x) or x.base.kind == "bracket" for x in (first, second))
            and first.tex != second.tex
        ):
            new = node.with_parts([*factors[:position], second, first, *factors[position + 2 :]])
            yield Edit("order", node, new, _instead(new, node))
    for position, part in enumerate(
        node.parts if node.kind in ("product", "sum", "bracket") else ()
    ):
        if (
            part.kind == "script" and len(part.parts) > 2 and is_transpose_sign(part.parts[-1])
        ) or (part.kind == "script" and part.parts[-1].tex == "-1" and node.kind == "sum"):
            new = scripted(*part.parts[:-1])
        elif _may_be_array(part):
            new = scripted(*(part.parts or (part, None)), leaf("mark", "\\top", part.span))
        else:
            continue
        whole = _with_part(node, position, new)
        yield Edit("transpose", node, whole, _instead(whole, node))


def _may_be_array(node: Syntax) -> bool:
    name = node.base
    return name.kind == "name" and (
        names.is_capital(name.text) or names.is_bold(name.text) or names.is_transposed(node)
    )


def _with_part(node: Syntax, position: int, part: Syntax) -> Syntax:
    return node.with_parts([*node.parts[:position], part, *node.parts[position + 1 :]])


def scaled(term: Syntax, factor: Factor) -> Syntax:
    if factor.negative:
        return scaled(negated(term), factor._replace(negative=False))
    if factor.words == "1":
        return term
    if term.kind == "minus":
        return term.with_parts([scaled(term.parts[0], factor)])
    words = (factor.top, factor.bottom)[: 1 + (factor.bottom != "1")]
    parts = [leaf("number" if word.isdigit() else "name", word, term.span) for word in words]
    number = parts[0] if len(parts) == 1 else Syntax("frac", "", parts, term.span)
    rest = [bracketed(term)] if term.kind == "sum" else list(term.items("product"))
    dot = [leaf("times", "\\cdot", term.span)] * (rest[0].base.kind in ("number", "frac"))
    return joined("product", [number, *dot, *rest])


def _instead(new: Syntax, old: Syntax) -> str:
    return f"it holds with `{_short(new)}` in place of `{_short(old)}`"


def _short(node: Syntax) -> str:
    return node.tex if len(node.tex) <= 90 else f"{node.tex[:44]} … {node.tex[-44:]}"
