"""Functions that nothing declares, but whose use leaves no doubt of what they are."""

from collections.abc import Iterator, Sequence

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.context.names import Use, letters_in
from mdx_checks.core.context.survey import Survey
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, leaf

LOGISTIC = "\\sigma"
_USUAL_FUNCTIONS = frozenset("fghuvwxyzsrFG")


def implied(found: Survey, declarations: Sequence[Declaration]) -> Iterator[Declaration]:
    declared = {declaration.subject.base for declaration in declarations}
    for base, bracket in found.calls.items():
        uses = [x.use for x in found.occurrences if x.use.base == base]
        if base in declared or base in found.letters["alone"] or any(use.sub for use in uses):
            continue
        subject, span = Use(base, None, ()), bracket.span
        if base == LOGISTIC and _holds_real_number(bracket.parts[0], found):
            argument = leaf("name", "\\xi", span)
            content = joined("product", [leaf("function", "sigmoid", span), bracketed(argument)])
            yield Declaration("function", subject, content, parameters=(argument,))
        elif (
            any(use.sups[0].tex == "'" for use in uses if use.sups)
            and bracket.parts[0].kind not in ("list", "conditional")
            and base in _USUAL_FUNCTIONS
        ):
            # `f'(x)` is the derivative of a function, of which nothing more is known.
            reals = leaf("name", "\\mathbb{R}", span)
            yield Declaration("signature", subject, joined("list", [reals, reals], " \\to"))


def _holds_real_number(argument: Syntax, found: Survey) -> bool:
    """`σ(X)` may be a deviation or a spectrum, and `σ(n)` a sum of divisors or a permutation."""
    letters = letters_in(argument.base)
    whole = found.letters["count"] | found.letters["size"] | found.letters["summed"] | set("nij")
    ends = [term.unsigned.items("product")[-1].base.text for term in argument.items("sum")]
    random = any(map(names.is_capital, ends))
    return argument.kind != "list" and not random and not (letters and whole.issuperset(letters))
