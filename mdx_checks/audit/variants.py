"""Simpler steps that imply a step. If one holds, so does the step; if it fails, nothing follows."""

from collections import Counter
from collections.abc import Container
from dataclasses import replace
from string import ascii_lowercase

from mdx_checks.audit import terms
from mdx_checks.audit.attempts import Attempt
from mdx_checks.audit.summands import summands
from mdx_checks.core.context import names
from mdx_checks.core.latex.syntax import Syntax, joined, leaf, scripted

# What these are applied to may be rewritten, whether or not they can be computed.
_BIG_OPERATORS = frozenset(("sum", "prod", "lim"))
_CLOSED = ("bracket", "frac", "root", "integral")
_MOST_INDICES = 2


def part_of(attempt: Attempt) -> Attempt | None:
    """The one place at which the sides of an equation differ."""
    step = attempt.step
    left, right = step.left, step.right
    is_plain = step.sign.text == "=" and not step.alternatives
    while is_plain and (inner := _differing(left, right) or summands(left, right)):
        left, right = inner
    # What is left may stand under a sum or an integral, whose variable no fact speaks of.
    bound = terms.bound_in(step.left, step.right)
    if left is step.left or any(bound & x.symbols for x in attempt.givens if x.kind != "trait"):
        return None
    if any(bound & x.subjects for x in attempt.givens):
        return None
    return attempt._replace(step=replace(step, left=left, right=right, ranges=()), is_part=True)


def _differing(left: Syntax, right: Syntax) -> tuple[Syntax, Syntax] | None:
    if (left.kind, left.text) != (right.kind, right.text) or names.use_of(left):
        return None
    if left.kind == "sum":
        ours, theirs = (Counter(x.tex for x in side.parts) for side in (left, right))
        own = [x for x in left.parts if ours[x.tex] != theirs[x.tex]]
        others = [x for x in right.parts if ours[x.tex] != theirs[x.tex]]
        is_smaller = 0 < len(own) < len(left.parts) and others and not terms.has_dots(left)
        return (joined("sum", own), joined("sum", others)) if is_smaller else None
    pairs = [(a, b) for a, b in zip(left.parts, right.parts, strict=False) if a.tex != b.tex]
    if len(left.parts) == len(right.parts) and len(pairs) == 1:
        first, second = pairs[0]
        if left.kind in (*_CLOSED, "minus") and _is_value(first) and _is_value(second):
            return first, second
        if first.base.kind in _CLOSED and (first.kind, first.text) == (second.kind, second.text):
            return pairs[0] if _differing(first, second) else None
    return _operands(left, right) if left.kind == "product" else None


def _is_value(part: Syntax) -> bool:
    """A bracket may hold a list or an event, and an integral may lack a part."""
    return part.kind not in ("list", "conditional", "chain", "empty")


def _operands(left: Syntax, right: Syntax) -> tuple[Syntax, Syntax] | None:
    """What follows the same sum, product or limit, after the same factors."""
    for position, (a, b) in enumerate(zip(left.parts[:-1], right.parts[:-1], strict=False)):
        if a.tex != b.tex or a.text == "/":
            return None
        if a.base.kind == "function":
            if a.base.text not in _BIG_OPERATORS:
                return None
            return (
                joined("product", left.parts[position + 1 :]),
                joined("product", right.parts[position + 1 :]),
            )
    return None


def without_calls(
    attempt: Attempt, functions: Container[str], arrays: Container[str]
) -> Attempt | None:
    """With a number of its own for each call of a function that the page does not define."""
    step = attempt.step
    sides = (step.left, step.right)
    known = set[str]().union(*(x.symbols for x in attempt.givens if x.kind != "trait"))
    indices, variables = terms.indices_in(*sides), terms.bound_in(*sides)
    numbers: dict[str, Syntax] = {}

    def number_for(head: Syntax, bracket: Syntax) -> Syntax | None:
        symbol, plain = terms.symbol_of(head), bracket.base
        if symbol is None or symbol not in functions or symbol in known:
            return None
        letters = sorted({x.text for part in (head, plain) for x in part.walk()} & indices)
        is_array = symbol in arrays or names.is_bold(symbol) or names.is_transposed(bracket)
        varies = (variables - indices) & terms.symbols_in(head, plain).keys()
        if is_array or varies or bracket.sub or len(letters) > _MOST_INDICES:
            return None
        tex = f"{head.tex} {plain.tex}"
        if tex not in numbers and len(numbers) < len(ascii_lowercase):
            name = leaf("name", f"\\mathfrak{{{ascii_lowercase[len(numbers)]}}}", head.span)
            picked = [leaf("name", letter, head.span) for letter in letters]
            numbers[tex] = scripted(name, joined("list", picked, ",") if picked else None)
        number = numbers.get(tex)
        return number and scripted(number.base, number.sub, *bracket.sups)

    def rewritten(node: Syntax) -> Syntax:
        if not node.parts or names.use_of(node):
            return node
        parts: list[Syntax] = []
        calls = dict(terms.calls_among(node))
        rest = iter(node.parts)
        for part in rest:
            if part in calls and (number := number_for(part, calls[part])):
                next(rest)
                parts.append(number)
            else:
                is_new_factor = (
                    parts and "\\mathfrak" in parts[-1].tex and part.base.kind == "bracket"
                )
                parts += [leaf("times", "\\cdot", part.span)] if is_new_factor and calls else []
                parts.append(rewritten(part))
        return joined("product", parts) if node.kind == "product" else node.with_parts(parts)

    if "\\mathfrak" in step.tex or step.others or any(map(terms.hides_dependence, sides)):
        return None
    left, right = map(rewritten, sides)
    if not numbers:
        return None
    renamed = tuple((number.tex, tex) for tex, number in numbers.items())
    return attempt._replace(step=replace(step, left=left, right=right), renamed=renamed)
