"""The usual slips, undone: small edits of one side of a step."""

from collections.abc import Iterator
from typing import NamedTuple

from mdx_checks.latex.parser import is_transpose_sign
from mdx_checks.latex.syntax import Syntax, bracketed, joined, leaf, scripted
from mdx_checks.meaning import names


class Edit(NamedTuple):
    old: Syntax
    new: Syntax
    advice: str


def edits(side: Syntax, has_arrays: bool) -> Iterator[Edit]:
    """The likeliest first."""
    nodes = list(_values(side))
    for node in nodes:
        for position, term in enumerate(node.parts if node.kind == "sum" else ()):
            advice = f"the term `{_short(unsigned(term))}` has the wrong sign"
            yield Edit(node, _with_part(node, position, negated(term)), advice)
    for node in nodes if has_arrays else ():
        yield from _matrix_edits(node)
    for node in nodes:
        for position, term in enumerate(node.parts if node.kind == "sum" else ()):
            for factor in ("2", "\\frac{1}{2}"):
                new = scaled(term, factor)
                yield Edit(node, _with_part(node, position, new), _instead(new, term))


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
        if all(_may_be_array(x) or x.base.kind == "bracket" for x in (first, second)):
            new = node.with_parts([*factors[:position], second, first, *factors[position + 2 :]])
            yield Edit(node, new, _instead(new, node))
    for position, part in enumerate(
        node.parts if node.kind in ("product", "sum", "bracket") else ()
    ):
        if part.kind == "script" and is_transpose_sign(part.parts[-1]):
            new = scripted(*part.parts[:-1])
        elif _may_be_array(part):
            new = scripted(*(part.parts or (part, None)), leaf("mark", "\\top", part.span))
        else:
            continue
        whole = _with_part(node, position, new)
        yield Edit(node, whole, _instead(whole, node))


def _may_be_array(node: Syntax) -> bool:
    name = node.base
    return name.kind == "name" and (
        names.is_capital(name.text) or names.is_bold(name.text) or names.is_transposed(node)
    )


def _with_part(node: Syntax, position: int, part: Syntax) -> Syntax:
    return node.with_parts([*node.parts[:position], part, *node.parts[position + 1 :]])


def unsigned(term: Syntax) -> Syntax:
    return term.parts[0] if term.kind == "minus" else term


def negated(term: Syntax) -> Syntax:
    if term.kind == "minus":
        return term.parts[0]
    return Syntax("minus", "", [bracketed(term) if term.kind == "sum" else term], term.span)


def scaled(term: Syntax, factor: str) -> Syntax:
    """`factor` is a whole number, a letter, or a `\\frac` of those."""
    if term.kind == "minus":
        return term.with_parts([scaled(term.parts[0], factor)])
    words = factor.removeprefix("\\frac{").removesuffix("}").split("}{")
    parts = [leaf("number" if word.isdigit() else "name", word, term.span) for word in words]
    number = parts[0] if len(parts) == 1 else Syntax("frac", "", parts, term.span)
    rest = [bracketed(term)] if term.kind == "sum" else list(term.items("product"))
    dot = [leaf("times", "\\cdot", term.span)] * (rest[0].base.kind in ("number", "frac"))
    return joined("product", [number, *dot, *rest])


def _instead(new: Syntax, old: Syntax) -> str:
    return f"it holds with `{_short(new)}` in place of `{_short(old)}`"


def _short(node: Syntax) -> str:
    return node.tex if len(node.tex) <= 90 else f"{node.tex[:44]} … {node.tex[-44:]}"
