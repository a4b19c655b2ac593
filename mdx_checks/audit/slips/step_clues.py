"""Whether a false step was meant as an identity, and was judged as it was meant."""

import re
from contextlib import suppress

from mdx_checks.audit.slips.clues import VETO, Clues
from mdx_checks.audit.slips.false_step import MIDDLING, SMALL, FalseStep
from mdx_checks.core.context import names
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.latex.signs import CONGRUENT

OF_STEP = Clues[FalseStep]()
# A slip brings in one wrong letter for one right one, and another may cancel.
_MOST_UNBALANCED = 3
_FEW_FACTS = 6
# A decimal that is nearer than this has been rounded.
_ROUNDING = 0.06
_DECIMAL = re.compile(r"\d\.\d|10\^")
_OTHER_ARITHMETIC = re.compile(
    r"mod\b|modul|\\equiv|≡|[取模]模|模意义|同余|합동|\bxor\b|异或|进制",
    re.IGNORECASE,
)
# A percentage, a convolution, a set of numbers as an operand, a coefficient of a series, a
# remainder after dots, and Dirac's delta.
_OTHER_MEANING = re.compile(
    r"\\%|\\ast\b|(?<![\\a-z])[a-z]\s*\\math(?:bb|bf)\s*\{?Z"
    r"|(?:\[|\\lbrack)\s*[xz]\^(?:\{[^{}]*\}|\\?\w+)\s*(?:\\right)?(?:\]|\\rbrack)\s*\\?[\w(]"
    r"|\d[\s&]*\\c?dots\s*\d|\\int.*\\delta\s*(?:\\left)?\([a-z]"
)
_QUATERNION_UNITS = list(map(set, ("ij", "jk", "ik", "ijk")))
# Cycles, an order of growth, and an optimum whose variables the judge may not see.
_NOT_VALUES = re.compile(r"^(?:\(\d+\) ?)+= (?:\(\d+\) ?)+$|O \(|argm")
# Many an author means `a / (b c)` by `a / b \cdot c`.
_SLASH_THEN_DOT = re.compile(r" / [^\s{}]+ \\cdot")


@OF_STEP.worth(8)
def _is_among_rows(false: FalseStep) -> bool:
    return false.is_display and sum(len(x.links) for x in false.around.chain.passage.chains) > 1


@OF_STEP.worth(9)
def _is_on_a_short_page(false: FalseStep) -> bool:
    """There is little context for it to lean on."""
    return len(false.facts) <= _FEW_FACTS


@OF_STEP.worth(6)
def _is_between_numbers(false: FalseStep) -> bool:
    """No fact about a letter could explain it."""
    return is_numeral(false.step.left) and is_numeral(false.step.right)


@OF_STEP.worth(3)
def _is_on_a_tidy_page(false: FalseStep) -> bool:
    return false.is_tidy


@OF_STEP.worth(2)
def _is_before_a_false_step(false: FalseStep) -> bool:
    return false.following is not None


@OF_STEP.worth(-1)
def _opens_its_chain(false: FalseStep) -> bool:
    """It may define its left side."""
    return false.is_first


@OF_STEP.worth(-1)
def _has_many_lone_symbols(false: FalseStep) -> bool:
    return len(false.attempt.unbalanced) > _MOST_UNBALANCED


@OF_STEP.worth(-2)
def _is_tiny(false: FalseStep) -> bool:
    return false.size < SMALL


@OF_STEP.worth(-2)
def _is_small(false: FalseStep) -> bool:
    return false.size < MIDDLING


@OF_STEP.worth(-2)
def _sets_a_value(false: FalseStep) -> bool:
    """It may be an equation to solve."""
    return is_numeral(false.step.right) != is_numeral(false.step.left)


@OF_STEP.worth(-2)
def _has_a_lone_symbol(false: FalseStep) -> bool:
    return bool(false.attempt.unbalanced)


@OF_STEP.worth(-3)
def _has_unknown_calls(false: FalseStep) -> bool:
    return false.unknown_calls(false.step.left) != false.unknown_calls(false.step.right)


@OF_STEP.worth(-3)
def _is_restated(false: FalseStep) -> bool:
    return false.around.is_restated


@OF_STEP.worth(-4)
def _is_modular(false: FalseStep) -> bool:
    return "mod" in false.step.tex


@OF_STEP.worth(-5)
def _is_in_a_sentence(false: FalseStep) -> bool:
    return not (false.is_display or _is_on_a_short_page(false))


@OF_STEP.worth(-5)
def _is_an_inequality(false: FalseStep) -> bool:
    return false.step.sign.text not in ("=", CONGRUENT)


def _may_be_modular(false: FalseStep) -> bool:
    """It has no modulus, but stands near talk of one, or of another base."""
    written = false.around.written
    is_near = _OTHER_ARITHMETIC.search(written.lead_in + written.maths.tex)
    return bool(is_near) and "mod" not in false.step.tex


@OF_STEP.worth(VETO)
def _lacks_a_condition(false: FalseStep) -> bool:
    """Something beside the step qualifies it, and was not judged with it."""
    around, step = false.around, false.step
    omitted = (span.formula == step.sign.span.formula for span in around.chain.passage.omitted)
    return step.hedged or bool(step.others) or any(omitted)


@OF_STEP.worth(VETO)
def _means_something_else(false: FalseStep) -> bool:
    tex = false.around.written.maths.tex
    has_base = "\\log" in tex and ("\\ln" in false.step.left.tex) != (
        "\\ln" in false.step.right.tex
    )
    is_other_arithmetic = is_numeral(false.step.left) and (has_base or _may_be_modular(false))
    is_loose = _OTHER_MEANING.search(tex) or _SLASH_THEN_DOT.search(false.step.tex)
    are_units = {names.letter_of(x) for x in false.step.letters} in _QUATERNION_UNITS
    return (
        bool(is_other_arithmetic or is_loose)
        or are_units
        or bool(_NOT_VALUES.search(false.step.tex))
    )


@OF_STEP.worth(VETO)
def _is_rounded(false: FalseStep) -> bool:
    if not _DECIMAL.search(false.step.tex):
        return False
    example = false.tried.result.counterexample
    if example and example.left and example.right:
        with suppress(ValueError):
            left, right = (
                [complex(x.replace("i", "j")) for row in side.rows for x in row]
                for side in (example.left, example.right)
            )
            gap = max(abs(a - b) for a, b in zip(left, right, strict=True))
            return gap <= _ROUNDING * max(map(abs, left + right))
    return True
