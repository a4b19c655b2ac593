"""The sets that can follow `\\in`."""

import itertools
from dataclasses import dataclass, field, replace
from typing import Literal

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, SCALAR, Dim, Shape
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.meaning import names
from mdx_checks.core.meaning.names import is_dots
from mdx_checks.core.meaning.reader import Env, Reader
from mdx_checks.core.operators.atoms import rational
from mdx_checks.core.operators.indexing import as_dim
from mdx_checks.model.diagnostics import MathError

Field = Literal["real", "complex", "integer"]
_FIELDS: dict[str, Field] = {
    "R": "real",
    "C": "complex",
    "N": "integer",
    "Z": "integer",
    "S": "real",
    "H": "complex",
}
# For each decoration of a set, whether it excludes zero.
_POSITIVE = {"+": False, "+ +": True, "> 0": True, "\\ge 0": False, "0": False, "*": True}


@dataclass(frozen=True)
class Space:
    """`low` and `high` are a bound and whether it is excluded."""

    numbers: Field = "real"
    shape: Shape = SCALAR
    low: tuple[Node, bool] | None = None
    high: tuple[Node, bool] | None = None
    options: list[Node] = field(default_factory=list)
    # If so, `low` is meant in the Loewner order.
    hermitian: bool = False
    nonzero: bool = False

    @property
    def is_whole(self) -> bool:
        """Whether any array of its shape and field belongs to it."""
        limited = self.low or self.high or self.options or self.hermitian or self.nonzero
        return not limited and self.numbers != "integer"


def space_of(reader: Reader, node: Syntax, env: Env) -> Space:
    factors = node.items("product")
    if len(factors) == 3 and factors[1].text == "\\setminus" and factors[2].tex in _ORIGINS:
        return replace(space_of(reader, factors[0], env), nonzero=True)
    base, *scripts = node.parts if node.kind == "script" else (node,)
    marks = [script.tex for script in scripts if script.kind == "mark" or script is scripts[0]]
    exponents = [script for script in scripts[1:] if script.kind != "mark"]
    marks = [mark for mark in marks if mark]
    letter = names.letter_of(base.text) if base.kind == "name" else ""
    if len(exponents) > 1 or len(marks) > 1 or any(mark not in _POSITIVE for mark in marks):
        raise _unknown(node)
    shape = shape_of(reader, exponents[0], env) if exponents else SCALAR
    if base.kind == "bracket" and not marks:
        return replace(_listed(reader, base, env), shape=shape)
    if letter not in _FIELDS or base.text in ("C", "N", "Z", "H"):
        raise _unknown(node)
    space = Space(_FIELDS[letter], shape)
    if letter in "SH":
        if not exponents:
            raise _unknown(node)
        space = replace(
            space, shape=(shape[0], shape[0] if shape[1] == ONE else shape[1]), hermitian=True
        )
    if marks == ["*"] and letter != "N":
        return replace(space, nonzero=True)
    if marks or letter == "N":
        mark = marks[0] if marks else "+"
        # ℕ and ℤ₊ start at 1. ℝ⁺ is positive, but ℝ₊ holds zero.
        raised = mark == "+" and any(sup.tex == "+" for sup in scripts[1:])
        excluded = _POSITIVE[mark] or raised or (space.numbers == "integer" and mark == "+")
        return replace(space, low=(reader.number(0), excluded))
    return space


_ORIGINS = ("\\{0\\}", "\\{\\mathbf{0}\\}")


def _unknown(node: Syntax) -> MathError:
    hint = "use ℝ, ℂ, ℕ, ℤ or 𝕊 with a shape, an interval, or a list such as `\\{0, 1\\}`"
    return MathError("unknown-notation", f"`{node.tex}` is not a known set", node.span, hint)


def _listed(reader: Reader, bracket: Syntax, env: Env) -> Space:
    items = bracket.parts[0].items("list")
    if bracket.is_bracket("\\{") and any(map(is_dots, items)):
        first, last = integer_range(reader, bracket.parts[0], env)
        return Space("integer", low=(first, False), high=(last, False) if last else None)
    if bracket.is_bracket("\\{"):
        return Space(options=[reader.value(item, env) for item in items])
    if bracket.is_bracket("[") and len(items) == 1:
        last = reader.value(items[0], env)
        return Space("integer", low=(reader.number(1), False), high=(last, False))
    if not bracket.is_bracket("(", "[") or len(items) != 2:
        raise _unknown(bracket)
    low, high = (
        None if "\\infty" in item.tex else (reader.value(item, env), end in "()")
        for item, end in zip(items, bracket.text.split(), strict=True)
    )
    return Space(low=low, high=high)


def integer_range(reader: Reader, listed: Syntax, env: Env) -> tuple[Node, Node | None]:
    """The ends of `1, 2, \\dots, n`."""
    items = listed.items("list")
    gap = next(position for position, item in enumerate(items) if is_dots(item))
    leading = [reader.value(item, env) for item in items[:gap]]
    steps = [as_dim(node) or dims.ZERO for node in leading]
    if not leading or any(dims.minus(b, a) != ONE for a, b in itertools.pairwise(steps)):
        raise MathError("dots", "a range must count up in ones", listed.span)
    return leading[0], reader.value(items[-1], env) if gap + 1 < len(items) else None


def shape_of(reader: Reader, node: Syntax, env: Env) -> Shape:
    """`n`, `m \\times n`, `m \\times n + 1` or `m, n`."""
    pieces: list[list[Syntax]] = [[]]
    for number, item in enumerate(node.items("list")):
        pieces += [[]] * bool(number)
        for term in item.items("sum"):
            factors: list[Syntax] = []
            for factor in term.items("product"):
                if factor.kind == "times" and factor.text in ("\\times", "*"):
                    pieces[-1] = [*pieces[-1], joined("product", factors)]
                    pieces, factors = [*pieces, []], []
                else:
                    factors.append(factor)
            pieces[-1] = [*pieces[-1], joined("product", factors)]
    if len(pieces) > 2:
        raise MathError("unsupported", "arrays with more than two axes are not checked", node.span)
    rows, *columns = (size_of(reader, joined("sum", piece), env) for piece in pieces)
    return rows, columns[0] if columns else ONE


def size_of(reader: Reader, node: Syntax, env: Env) -> Dim:
    value = reader.value(node, env)
    dim = as_dim(value)
    if dim is None or value.indices or (rational(value) or 1) < 1 or not dim:
        message = f"`{node.tex}` cannot be a size: use letters and whole numbers"
        raise MathError("size", message, node.span)
    return dim
