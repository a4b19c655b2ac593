"""`x = ±2` and `x = 1 or x = 2`: one must hold at each point, and each must be needed somewhere."""

from dataclasses import replace

from mdx_checks.core.deciding.hearing import Hearing, as_premise
from mdx_checks.core.judging.verdicts import Ruling
from mdx_checks.core.latex.link import Link
from mdx_checks.model.diagnostics import MathError


def is_alternative(link: Link) -> bool:
    return link.joined_by == "or" or bool(link.alternatives)


def ruling_on_alternatives(hearing: Hearing, number: int, premises: tuple[Link, ...]) -> Ruling:
    link = hearing.body[number]
    alternatives = link.alternatives
    each = [hearing.rule_instead(number, x, premises) for x in alternatives]
    unread = next(
        (x for x in each if x.verdict == "error" or (x.failed and x.failed[1].clash)), None
    )
    if unread or all(ruling.verdict == "holds" for ruling in each):
        return unread or each[0]
    together = hearing.rule([number], premises)[number]
    if together.verdict != "holds":
        message = "none of the alternatives holds here"
        return replace(together, message=message) if together.failed else together
    for at, alternative in enumerate(alternatives):
        first, *others = alternatives[:at] + alternatives[at + 1 :]
        rest = replace(first, others=tuple(others))
        # Where the others fail, it is the only one. Assuming it leads the search to rare points.
        places = (premises, (*premises, as_premise(alternative)))
        if each[at].failed and not any(_fails(hearing, number, rest, x) for x in places):
            message = f"the alternative `{alternative.tex}` is never the only one that holds"
            return replace(each[at], message=message)
    return together


def _fails(hearing: Hearing, number: int, rest: Link, premises: tuple[Link, ...]) -> bool:
    try:
        ruling = hearing.rule_instead(number, rest, premises)
    except MathError as error:
        if error.diagnostic.code != "hypotheses":
            raise
        return False
    if ruling.verdict == "error" and ruling.diagnostic and ruling.diagnostic.code != "hypotheses":
        raise MathError(ruling.diagnostic.code, ruling.diagnostic.message, rest.extent)
    return ruling.verdict == "refuted"
