"""Signs that a false step was never meant as an identity, or was not judged as it was meant."""

import re
from contextlib import suppress

from mdx_checks.audit import terms
from mdx_checks.audit.attempts import Attempt
from mdx_checks.audit.slips.false_step import LARGE, SMALL, FalseStep, size_of
from mdx_checks.audit.trying import Tried
from mdx_checks.core.context.heads import is_numeral

# A slip brings in one wrong letter for one right one, and another may cancel.
_MOST_UNBALANCED = 3
# A decimal that is nearer than this has been rounded.
_ROUNDING = 0.06
_DECIMAL = re.compile(r"\d\.\d|10\^")
_OTHER_ARITHMETIC = re.compile(
    r"mod\b|modul|\\equiv|≡|[取模]模|模意义|同余|합동|\bxor\b|异或|进制", re.IGNORECASE
)
# A percentage, a convolution, a set of numbers as an operand, and a coefficient of a series.
_OTHER_MEANING = re.compile(
    r"\\%|\\ast\b|(?<![\\a-z])[a-z]\s*\\math(?:bb|bf)\s*\{?Z|(?:\[|\\lbrack)\s*[xz]\^"
)
# Many an author means `a / (b c)` by `a / b \cdot c`.
_SLASH_THEN_DOT = re.compile(r" / \S+ \\cdot")


def may_be_slip(false: FalseStep, tried: Tried) -> bool:
    attempt = tried.attempt
    return not (
        false.around.is_restated
        or len(attempt.unbalanced) > _MOST_UNBALANCED
        or _lacks_a_condition(false, attempt)
        or _means_something_else(false)
        or _is_rounded(false, tried)
        or _is_only_an_argument(false, attempt)
        or _takes_call_for_product(attempt)
        or _sets_a_value(false, attempt)
        or (_stands_alone(false, attempt) and _looks_like_a_statement(false, attempt))
    )


def _lacks_a_condition(false: FalseStep, attempt: Attempt) -> bool:
    """Something beside the step qualifies it, and was not judged with it."""
    around, step = false.around, false.around.step
    omitted = (span.formula == step.sign.span.formula for span in around.chain.passage.omitted)
    is_dropped = not set(around.beside) <= set(attempt.facts)
    return step.hedged or bool(step.alternatives) or is_dropped or any(omitted)


def _means_something_else(false: FalseStep) -> bool:
    step, written = false.around.step, false.around.written
    tex = written.maths.tex
    may_be_base_two = is_numeral(step.left) and "\\log" in tex
    return may_be_base_two or bool(
        _OTHER_ARITHMETIC.search(written.lead_in + tex)
        or _OTHER_MEANING.search(tex)
        or _SLASH_THEN_DOT.search(step.tex)
    )


def _is_rounded(false: FalseStep, tried: Tried) -> bool:
    if not _DECIMAL.search(false.around.step.tex):
        return False
    example = tried.result.counterexample
    if example and example.left and example.right:
        with suppress(ValueError):
            left, right = (
                [complex(x.replace("i", "j")) for row in side.rows for x in row]
                for side in (example.left, example.right)
            )
            gap = max(abs(a - b) for a, b in zip(left, right, strict=True))
            return gap <= _ROUNDING * max(map(abs, left + right))
    return True


def _is_only_an_argument(false: FalseStep, attempt: Attempt) -> bool:
    """A function may well have one value at two places."""
    whole, part = false.around.step, attempt.step.left.tex
    calls = (bracket for node in whole.left.walk() for _, bracket in terms.calls_among(node))
    return attempt.is_part and any(
        part in x.tex and x.base.tex not in whole.right.tex for x in calls
    )


def _takes_call_for_product(attempt: Attempt) -> bool:
    """Nobody brackets one letter to multiply by it, but `x(t)` is read so beside a bare `x`."""
    links = [attempt.step, *(fact.link for fact in attempt.givens)]
    nodes = [x for link in links for x in link.walk()]
    calls = [call for node in nodes for call in terms.calls_among(node)]
    single = ("name", "script", "number")
    called = {head.tex for head, bracket in calls if bracket.base.parts[0].kind in single}
    heads = {x for head, _ in calls for x in (head, head.base)}
    return "\\pi" in called or any(x.tex in called and x not in heads for x in nodes)


def _sets_a_value(false: FalseStep, attempt: Attempt) -> bool:
    step = false.around.step
    return is_numeral(step.right) != is_numeral(step.left) and size_of(attempt.step) < SMALL


def _stands_alone(false: FalseStep, attempt: Attempt) -> bool:
    """Neither a link of a derivation, nor a row that was tried as following from the one above."""
    if false.is_in_chain and (false.is_display or false.support):
        return False
    chain = false.around.chain
    above = next((x.chain for x in false.around.previous() if x in attempt.facts), None)
    if above is None or not false.is_display or false.size < SMALL:
        return True
    return above.passage is not chain.passage and chain.links[0].connective in ("", "\\land")


def _looks_like_a_statement(false: FalseStep, attempt: Attempt) -> bool:
    """By itself, a relation is more often a condition, a definition or a new case."""
    step = false.around.step
    sides = (step.left, step.right)
    if false.size >= LARGE and false.is_display:
        return False
    is_condition = step.sign.text != "=" and not (false.is_display and false.size > SMALL)
    is_definition = any(terms.is_name(x) or false.unknown_calls(x, attempt) for x in sides)
    # In a sentence, these are more often a gcd, an interval or a fractional part.
    has_lists = any(x.is_bracket("[", "\\{") or x.kind == "list" for x in step.left.walk())
    is_new_case = any(
        terms.leaves(x.link.left) == terms.leaves(step.left)
        or (x.kind == "equation" and not terms.is_head(x.link.left))
        for x in attempt.facts
    )
    return (
        is_condition
        or is_definition
        or is_new_case
        or (has_lists and not false.is_display)
        or bool(attempt.unbalanced)
        or attempt.is_variant
    )
