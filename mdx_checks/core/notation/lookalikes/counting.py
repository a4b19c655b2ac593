"""Lookalikes in combinatorics, number theory and logic."""

import re
from itertools import pairwise

from mdx_checks.core.context import names
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.notation.lookalikes.record import Lookalikes, Seen

OF_COUNTING = Lookalikes()
_MONOMIAL = re.compile(r"\[[xzt]\^\{.*\}\]")
_SYMMETRIC_GROUP = re.compile(r"\\in (?:S|\\math(?:frak|cal)\{S\})_\{\w\}")
_MULTIPLE = re.compile(r"\d [a-z]\b")
_BITS = ("\\{0, 1\\}", "\\{1, 0\\}")


@OF_COUNTING.of(
    "product",
    "a coefficient of a series",
    "write the derivative at 0 over `n!`",
    "[x^2] (1 + x)^4 = 6",
    is_refused=True,
)
def _coefficient(node: Syntax, seen: Seen) -> bool:
    return any(
        first.is_bracket("[") and first.parts[0].kind == "script" and _MONOMIAL.fullmatch(first.tex)
        for before, first in pairwise((None, *node.parts[:-1]))
        if first and not (before and before.base.kind in ("name", "function"))
    )


@OF_COUNTING.of(
    "script",
    "a sum over permutations",
    "name any other set by another letter",
    r"\sum_{\sigma \in S_3} 1 = 6",
)
def _over_permutations(node: Syntax, seen: Seen) -> bool:
    is_greek = node.sub and node.sub.tex.startswith(("\\sigma", "\\pi", "\\tau"))
    return bool(node.base.binder and is_greek and _SYMMETRIC_GROUP.search(node.tex))


@OF_COUNTING.of(
    "matrix",
    "a permutation in two rows",
    "write its permutation matrix",
    r"\begin{pmatrix} 1 & 2 & 3 \\ 2 & 1 & 3 \end{pmatrix}^{-1}"
    r" = \begin{pmatrix} 1 & 2 & 3 \\ 2 & 1 & 3 \end{pmatrix}",
)
def _two_rows(node: Syntax, seen: Seen) -> bool:
    rows = [sorted(cell.text for cell in row.parts) for row in node.parts]
    counting = sorted(str(n + 1) for n in range(len(rows[0])))
    return rows == [counting, counting] and len(counting) > 2


@OF_COUNTING.of(
    "product",
    "a function that counts primes or divisors",
    "define the function, or write `\\cdot`",
    r"\pi(10) = 4",
)
def _arithmetic_function(node: Syntax, seen: Seen) -> bool:
    is_whole = any(side.text.isdigit() for side, _ in seen.sides)
    return is_whole and any(
        head.text in ("\\pi", "\\sigma")
        and not any(head.text in link.letters for link in seen.usage.hypotheses)
        and after.is_bracket("(")
        and after.parts[0].text.isdigit()
        for head, after in pairwise(node.parts)
    )


@OF_COUNTING.of(
    "chain",
    "a Legendre symbol",
    "write Euler's criterion, or drop the brackets",
    r"\left(\frac{2}{7}\right) = 1",
)
def _legendre_symbol(node: Syntax, seen: Seen) -> bool:
    """Round a fraction that has no power, brackets group nothing."""
    return any(
        all(x.is_bracket("(") and x.parts[0].kind == "frac" for x in side.unsigned.factors)
        and (other.unsigned.text == "1" or "(-1)^" in other.tex)
        for side, other in seen.sides
    )


@OF_COUNTING.of(
    "chain",
    "a quotient and its remainder",
    "write `17 = 3 \\cdot 5 + 2`",
    r"17 \div 5 = 3 \cdots 2",
)
def _remainder_after_dots(node: Syntax, seen: Seen) -> bool:
    kinds = [x.kind for x in seen.link.right.items("product")]
    return "/" in seen.link.left.tex and "dots" in kinds and kinds.count("number") == 2


@OF_COUNTING.of(
    "chain",
    "a Boolean sum",
    'write `\\max` for "or"',
    r"A, B \in \{0, 1\} ⊢ A + AB = A",
)
def _boolean_sum(node: Syntax, seen: Seen) -> bool:
    """Capitals that are bits, with no number and no minus sign."""
    spaces = [seen.usage.declared.get(x) for x in seen.link.letters if names.is_capital(x)]
    is_bits = len(spaces) == len(seen.link.letters) > 0 and all(
        x and x.content and x.content.tex in _BITS for x in spaces
    )
    is_plain = all(x.kind not in ("minus", "frac", "function") for x in node.walk())
    return is_bits and is_plain and any(x.kind == "sum" for x in node.walk())


@OF_COUNTING.of(
    "script",
    "a sequence that is defined by even and odd terms",
    "define `a_n` by cases",
    "a_{2n} := 3^n ⊢ a_4 = 9",
)
def _every_other_term(node: Syntax, seen: Seen) -> bool:
    return bool(node.sub) and any(
        x.kind == "value"
        and x.subject.sub
        and _MULTIPLE.match(x.subject.sub.tex)
        and not seen.is_declared_member(node)
        for x in seen.usage.by_base.get(node.base.text, ())
    )


@OF_COUNTING.of(
    "sum",
    "binomial coefficients round dots",
    "write `\\binom{n}{k}`",
    r"C_n^0 + C_n^1 + \cdots + C_n^n = 2^n",
)
def _dotted_binomials(node: Syntax, seen: Seen) -> bool:
    has_binomial = any(x.base.text == "C" and x.sub and x.sups for x in node.walk())
    return has_binomial and any(map(names.is_dots, node.parts))


@OF_COUNTING.of(
    "script",
    "members that are given one by one",
    "write the sum out, or define a vector of them",
    r"x^{(1)} = 1 ⊢ x^{(2)} = 3 ⊢ \sum_{i=1}^2 x^{(i)} = 4",
)
def _numbered_members(node: Syntax, seen: Seen) -> bool:
    scripts = [x for x in (node.sub, *node.sups) if x and (x is node.sub or names.is_mark(x))]
    is_running = any(seen.usage.summed.intersection(names.letters_in(x)) for x in scripts)
    given = seen.usage.by_base.get(node.base.text, ())
    return (
        is_running
        and not any(x.indices for x in given)
        and any(x.kind in ("value", "function") and re.search(r"\d", x.key) for x in given)
    )


@OF_COUNTING.of("chain", "cycles", "write a product of numbers with `\\cdot`", "(12)(23) = (123)")
def _cycles(node: Syntax, seen: Seen) -> bool:
    def is_cycle(factor: Syntax) -> bool:
        digits = factor.base.unbracketed.text
        is_bracketed = factor.base.is_bracket("(") and digits.isdigit()
        return is_bracketed and "0" not in digits and len(set(digits)) == len(digits) > 1

    return any(
        all(map(is_cycle, side.items("product")))
        and all(is_cycle(x) or x.unbracketed.text in ("1", "e") for x in other.items("product"))
        for side, other in seen.sides
    )
