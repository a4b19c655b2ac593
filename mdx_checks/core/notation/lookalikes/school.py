"""Lookalikes among numbers, units and angles."""

import re
from itertools import pairwise

from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.notation.lookalikes.record import Lookalikes, Seen, triples, values_in

OF_NUMBERS = Lookalikes()
_UNIT = re.compile(r"[kcm]?(?:[mgslLNJWVA]|Hz|Pa|\\Omega)|[hKCF]")
_UPRIGHT = re.compile(r"\\mathrm\{|\}")
_USUAL_ANGLES = frozenset(str(angle) for angle in range(15, 361, 15))
_MODULI = ("\\bmod", "gcd", "lcm")


def _is_in_degrees(node: Syntax) -> bool:
    return any(sup.text == "\\circ" for sup in node.sups)


def _is_percentage(node: Syntax) -> bool:
    return node.kind == "frac" and node.parts[1].text == "100"


def _is_fraction(node: Syntax) -> bool:
    return node.kind == "frac" and all(part.kind == "number" for part in node.parts)


@OF_NUMBERS.of(
    "product", "a mixed number", "write `+` or `\\cdot`", r"33\frac13\% = \frac13", is_refused=True
)
def _mixed_number(node: Syntax, seen: Seen) -> bool:
    return any(
        whole.kind == "number"
        and (
            part.kind == "number"
            or ((_is_percentage(part) or _is_in_degrees(part)) and _is_fraction(part.parts[0]))
        )
        for whole, part in pairwise(node.parts)
    )


@OF_NUMBERS.of(
    "script", "minutes of arc", "write a fraction of a degree", "1' = 60''", is_refused=True
)
def _primed_number(node: Syntax, seen: Seen) -> bool:
    is_array = node.base.text in ("0", "1")
    return node.base.kind == "number" and not is_array and any(x.text == "'" for x in node.sups)


@OF_NUMBERS.of(
    "product", "digits outside their braces", "put braces round all the digits", "2^10 = 1024"
)
def _lost_braces(node: Syntax, seen: Seen) -> bool:
    return any(
        before.kind in ("script", "root")
        and before.parts[-1].text.isdigit()
        and len(before.parts[-1].text) == 1
        and after.kind == "number"
        for before, after in pairwise(node.parts)
    )


@OF_NUMBERS.of(
    "product",
    "a letter that is a sign",
    "write `\\times`, `\\binom{n}{k}`, `\\bmod` or `10^{n}`",
    "1.2E4 = 12000",
)
def _letter_between_numbers(node: Syntax, seen: Seen) -> bool:
    return any(
        before.kind == after.kind == "number" and seen.is_undeclared(letter)
        for before, letter, after in triples(node)
    )


@OF_NUMBERS.of("script", "a count of arrangements", "write it with factorials", "A_5^2 = 20")
def _arrangements(node: Syntax, seen: Seen) -> bool:
    is_lettered = node.base.text in ("A", "P") and seen.is_undeclared(node.base)
    is_alone = seen.link.letters <= {"A", "P", "C", "n", "m", "k", "r"}
    return bool(is_lettered and node.sub and node.sups and is_alone and node.sups[0].text != "T")


@OF_NUMBERS.of(
    "chain",
    "a whole or fractional part",
    "write `\\lfloor x \\rfloor`, or drop the brackets",
    "[2.7] = 2",
    is_refused=True,
)
def _idle_brackets(node: Syntax, seen: Seen) -> bool:
    """Round a lone number or variable, they group nothing."""
    return seen.link.sign.text != "\\in" and any(
        x.is_bracket("[", "\\{") and ("." in x.parts[0].text or x.parts[0].text in ("x", "\\pi"))
        for side, _ in seen.sides
        for x in values_in(side)
    )


@OF_NUMBERS.of("chain", "units", "leave the units out", r"100\,cm = 1\,m")
def _units(node: Syntax, seen: Seen) -> bool:
    """Every letter is in a unit after a number, and not every term has the same one."""
    units = set()
    for term in (x.unsigned for side, _ in seen.sides for x in side.items("sum")):
        letters = [x for x in term.walk() if x.kind == "name"]
        runs = "".join(x.text if x in letters else " " for x in term.walk() if not x.parts).split()
        if letters and term.items("product")[0].base.kind != "number":
            return False
        if not (all(map(seen.is_undeclared, letters)) and all(map(_UNIT.fullmatch, runs))):
            return False
        units.add(tuple(runs))
    return len(units) > 1


@OF_NUMBERS.of(
    "chain", "degrees with no sign", "put `^\\circ` on every angle in degrees", r"\sin 30 = 0.5"
)
def _unmarked_degrees(node: Syntax, seen: Seen) -> bool:
    angles = {
        after.unbracketed.text
        for head, after in node.side_by_side()
        if head.base.text in ("sin", "cos", "tan")
    }
    is_inverted = any(x.text.startswith("arc") or x.tex.endswith("^{-1}") for x in node.walk())
    is_angle = {seen.link.left.text, seen.link.right.text} & _USUAL_ANGLES
    is_label = any(
        _is_in_degrees(x) for side, _ in seen.sides for x in values_in(side)
    ) and not all(map(_has_measure, (x for side, _ in seen.sides for x in side.items("sum"))))
    return bool(angles & _USUAL_ANGLES or (is_inverted and is_angle) or is_label)


def _has_measure(term: Syntax) -> bool:
    """Whether it is plainly an angle: in degrees, a multiple of π, or a letter."""
    texts = [x.text for x in term.walk()]
    is_converted = "180" in texts and "\\pi" in texts and "\\circ" not in texts
    return not is_converted and ("\\circ" in texts or "\\pi" in texts or not is_numeral(term))


@OF_NUMBERS.of(
    "chain", "a percent sign as a label", "write `\\times 100\\%`", r"0.25 \times 100 = 25\%"
)
def _percent_as_label(node: Syntax, seen: Seen) -> bool:
    return any(
        _is_percentage(side) and other.kind == "product" and other.parts[-1].text == "100"
        for side, other in seen.sides
    )


@OF_NUMBERS.of(
    "chain",
    "polynomials as operands",
    "declare a whole number with `\\in \\mathbb{Z}`",
    r"x^2 \bmod (x - 1) = 1",
)
def _of_polynomials(node: Syntax, seen: Seen) -> bool:
    return any(
        sign.text in _MODULI and any(x.text == "x" and seen.is_undeclared(x) for x in after.walk())
        for sign, after in node.side_by_side()
    )


@OF_NUMBERS.of("chain", "units", "leave the units out", r"g = 9.8\,m/s^2 ⊢ 2g = 19.6")
def _dropped_unit(node: Syntax, seen: Seen) -> bool:
    """A hypothesis gives a measure, and the step a plain number."""
    amount, *rest = seen.link.right.items("product")
    letters = [x for factor in rest for x in factor.walk() if x.kind == "name"]
    is_unit = all(
        seen.is_undeclared(x) and _UNIT.fullmatch(_UPRIGHT.sub("", x.text)) for x in letters
    )
    is_measure = seen.link is not seen.step and amount.kind == "number" and letters and is_unit
    # `n = 2m` is no measure.
    is_plain = len(letters) > 1 or "." in amount.text or _UPRIGHT.search(seen.link.right.tex)
    return bool(is_measure and is_plain) and is_numeral(seen.step.right)


@OF_NUMBERS.of(
    "chain",
    "a complex number",
    "add `given: $z \\in \\mathbb{R}$` or `given: $z \\in \\mathbb{C}$`",
    r"|z|^2 - z^2 = (|z| - z)(|z| + z)",
    is_refused=True,
)
def _modulus_of_z(node: Syntax, seen: Seen) -> bool:
    """Nothing else says that `z` is complex, so it would be taken for a real number."""
    is_plain = seen.link.letters == {"z"} and not any(
        x.kind in ("function", "accent") or x.text.startswith("\\bar") for x in node.walk()
    )
    values = [x.base for side, _ in seen.sides for x in values_in(side)]
    has_modulus = any(x.is_bracket("|") and x.parts[0].text == "z" for x in values)
    return is_plain and has_modulus and any(map(seen.is_undeclared, values))
