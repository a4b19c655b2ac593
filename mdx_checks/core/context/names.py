"""What can be told of a name from its spelling alone."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.syntax import Syntax, leaf, negated, scripted
from mdx_checks.model.diagnostics import MathError

_VECTOR_STYLE = re.compile(r"\\(?:mathbf|boldsymbol|vec|underline)\{(.*)\}")
_LETTER = re.compile(r"(\\[a-zA-Z]+|[^{}\\ ]+)\}*$")
IDENTITIES = frozenset(("I", "\\mathbf{I}", "\\mathbb{I}", "\\mathrm{Id}"))
ONES = frozenset(("\\mathbf{1}", "\\mathbb{1}"))
INDICATORS = ONES | IDENTITIES | {"1"}
INTEGER_SETS = frozenset(("\\mathbb{N}", "\\mathbb{Z}", "\\mathbf{N}", "\\mathbf{Z}"))
ZERO = "\\mathbf{0}"
DIFFERENTIALS = frozenset(("d", "\\mathrm{d}"))
CONSTANTS = {"e": "e", "\\mathrm{e}": "e", "\\pi": "pi", "\\mathrm{i}": "i", "\\mathrm{j}": "i"}


class Use(NamedTuple):
    """A name with its scripts."""

    base: str
    sub: Syntax | None
    sups: tuple[Syntax, ...]

    @property
    def mark(self) -> Syntax | None:
        """The first superscript, if it looks like part of the name."""
        return self.sups[0] if self.sups and is_mark(self.sups[0]) else None

    @property
    def full_key(self) -> str:
        """With the first superscript taken as part of the name."""
        return self.key(self.sups[0] if self.sups else None)

    def key(self, sup: Syntax | None = None) -> str:
        sub = f"_{{{self.sub.tex}}}" if self.sub else ""
        return self.base + sub + (f"^{{{sup.tex}}}" if sup else "")


def use_of(node: Syntax) -> Use | None:
    if node.kind == "name":
        return Use(node.text, None, ())
    if node.kind == "accent":
        return Use(node.tex, None, ())
    if node.kind == "script" and node.parts[0].kind in ("name", "accent"):
        base, sub, *sups = node.parts
        return Use(base.tex, None if sub.kind == "empty" else sub, tuple(sups))
    return None


def without_sups(node: Syntax, keep: int = 0) -> Syntax:
    return scripted(*node.parts[: 2 + keep]) if node.kind == "script" else node


def is_mark(sup: Syntax) -> bool:
    if sup.kind == "name":
        return is_word(sup.text)
    return sup.is_bracket("(", "[") or sup.tex == "*" or sup.kind == "function"


def is_transposed(node: Syntax) -> bool:
    """The `T` of `\\sum_{t=1}^T` is a limit."""
    on_value = node.kind == "script" and not node.base.binder
    return on_value and any(map(is_transpose_sign, node.parts[2:]))


@lru_cache(maxsize=4096)
def letter_of(name: str) -> str:
    found = _LETTER.search(name)
    return found[1] if found else name


def is_word(name: str) -> bool:
    letter = letter_of(name).rstrip("'")
    return "\\text{" in name or (len(letter) > 1 and letter[0] != "\\")


def is_capital(name: str) -> bool:
    return letter_of(name).lstrip("\\")[:1].isupper() and not is_word(name)


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Without bold or arrow: `\\hat{\\mathbf{x}}` gives `\\hat{x}`."""
    return _VECTOR_STYLE.sub(r"\1", name)


def is_bold(name: str) -> bool:
    return plain(name) != name


@lru_cache(maxsize=4096)
def capitalised(name: str) -> str:
    letter = letter_of(name)
    head, _, tail = name.rpartition(letter)
    return head + letter.title() + tail


def subscript_parts(sub: Syntax) -> tuple[Syntax, ...]:
    """`ij`, `1n`, `12` and `i+1, j` have two parts; `i+1` has one."""
    if sub.kind == "list":
        return sub.parts
    parts: list[Syntax] = []
    for factor in sub.items("product"):
        if factor.kind in ("number", "function") and len(factor.text) == 2:
            kind = factor.kind.replace("function", "name")
            parts += [leaf(kind, character, factor.span) for character in factor.text]
        elif factor.kind in ("name", "number", "mark", "script", "bracket", "hole"):
            parts.append(factor)
        else:
            return (sub,)
    return tuple(parts)


def split_subscript(
    sub: Syntax, count: int
) -> tuple[tuple[Syntax, ...], tuple[Syntax, ...]] | None:
    """The first `count` indices and the rest. As one index, `12` is twelve and `2n` is twice n."""
    parts = subscript_parts(sub)
    if count == 1 and sub.kind != "list" and parts[0].kind == "number":
        return (sub,), ()
    return (parts[:count], parts[count:]) if len(parts) >= count else None


def letters_in(node: Syntax) -> list[str]:
    return [part.text for part in node.walk() if part.kind == "name"]


def is_round(node: Syntax) -> bool:
    """A bracket that can hold a function's arguments, perhaps with scripts."""
    return node.base.is_bracket("(", "[")


def items_in(inside: Syntax) -> tuple[Syntax, ...]:
    """`a, b; c` has three, and so has `a, b \\mid c`."""
    halves = inside.items("conditional")
    return tuple(
        item for half in halves for group in half.items("list") for item in group.items("list")
    )


def arguments_of(bracket: Syntax) -> tuple[Syntax, ...]:
    return items_in(bracket.parts[0])


def is_dots(node: Syntax) -> bool:
    """Dots in place of a term, an item, or a whole row."""
    if node.kind == "row":
        return any(cell.text in ("\\vdots", "\\ddots") for cell in node.parts) or all(
            cell.kind in ("dots", "empty") for cell in node.parts
        )
    return node.unsigned.kind == "dots"


def is_infinite(node: Syntax) -> bool:
    """`±∞` itself, and not `T_∞`."""
    return node.unsigned.text == "\\infty"


def is_derivative(node: Syntax) -> bool:
    """Whether it is a fraction with `d` or `∂` below the line."""
    sign = node.parts[1].items("product")[0].base.text if node.kind == "frac" else ""
    return sign in DIFFERENTIALS or sign == "partial"


def _with_offset(index: Syntax) -> tuple[list[Syntax], int]:
    """Its terms that are no whole numbers, and the sum of those that are."""
    terms = index.items("sum")
    wholes = [x for x in terms if x.unsigned.text.isdigit()]
    offset = sum(int(x.unsigned.text) * (-1 if x.kind == "minus" else 1) for x in wholes)
    return [x for x in terms if x not in wholes], offset


def offset_in(index: Syntax) -> tuple[str, int] | None:
    """`k + 1` as the letter and 1, and a plain number with "" for its letter."""
    others, offset = _with_offset(index)
    is_plain = len(others) < 2 and all(x.kind == "name" for x in others)
    return ("".join(x.text for x in others), offset) if is_plain else None


def counts_in_ones(items: Sequence[Syntax]) -> bool:
    """Whether the items that stand together, on either side of some dots, each add 1."""
    pairs = [(a, b) for a, b in pairwise(items) if not (is_dots(a) or is_dots(b))]
    return all(
        [x.tex for x in before] == [x.tex for x in after] and high == low + 1
        for (before, low), (after, high) in (map(_with_offset, pair) for pair in pairs)
    )


def counts_down(first: Syntax, last: Syntax) -> bool:
    """Whether a range with these ends runs backwards, as `n, …, 1` does and `k, …, 10` does not."""
    a, b = offset_in(first), offset_in(last)
    if a and b and a[0] == b[0]:
        return a[1] > b[1]
    return (
        last.tex in ("0", "1", "2")
        and bool(letters_in(first))
        and first.items("sum")[0].kind != "minus"
    )


def require_ones(items: Sequence[Syntax]) -> None:
    if not counts_in_ones(items):
        raise MathError("dots", "a range must count up in ones", items[0].span.to(items[-1].span))


def least_whole(space: Syntax) -> int | None:
    """Of `ℕ` or `ℤ` with its marks, such as `ℕ_0` or `ℤ_{≥2}`. All of `ℤ` has none."""
    marks = [x.tex for x in (space.sub, *space.sups) if x and (x is space.sub or x.kind == "mark")]
    mark, is_natural = "".join(marks).replace(" ", ""), letter_of(space.base.text) == "N"
    if bound := re.fullmatch(r"(>|\\ge|(?=0$))(-?\d+)", mark):
        return int(bound[2]) + (bound[1] == ">")
    if mark in ("+", "++") or (is_natural and mark in ("", "*", "1")):
        return 1
    if mark in ("0+", "+0"):
        return 0
    if mark:
        hint = "give the least value, as in `\\mathbb{Z}_{\\ge 2}`"
        raise MathError("unknown-notation", f"`{space.tex}` is not a known set", space.span, hint)
    return None


def written_number(number: int, like: Syntax) -> Syntax:
    digits = leaf("number", str(abs(number)), like.span)
    return negated(digits) if number < 0 else digits


def is_binomial(use: Use) -> bool:
    """Whether it is spelt like `C_n^k`."""
    if use.base != "C" or use.sub is None or len(use.sups) != 1 or use.mark:
        return False
    top, bottom = use.sub, use.sups[0]
    plain = bottom.kind in ("name", "number", "sum") and not is_transpose_sign(bottom)
    return plain and top.kind != "list" and (len(subscript_parts(top)) == 1 or top.tex[0].isdigit())


def undotted(name: str) -> tuple[str, int] | None:
    """The name under Newton's dots, and their number."""
    for order, accent in enumerate(("\\dot{", "\\ddot{"), 1):
        if name.startswith(accent):
            return name[len(accent) : -1], order
    return None


def finite_ends(ends: Sequence[Syntax]) -> list[Syntax | None]:
    """None for a lower end of `-∞` and an upper one of `∞`. The other way round, they stay."""
    return [
        None if is_infinite(end) and (end.kind == "minus") != is_upper else end
        for is_upper, end in zip((False, True), ends, strict=False)
    ]
