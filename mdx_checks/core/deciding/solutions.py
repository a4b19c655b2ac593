"""An equation in one unknown and its solutions, as they are written at school."""

from collections.abc import Mapping, Sequence

from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.context.names import INTEGER_SETS
from mdx_checks.core.judging.verdicts import Ruling
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import ARROWS
from mdx_checks.model.diagnostics import Diagnostic

_COUNTERS = frozenset("kn")


def if_solutions(
    body: Sequence[Link], groups: Sequence[Sequence[int]], rulings: Mapping[int, Ruling]
) -> dict[int, Ruling]:
    """In place of the refutations that only come of reading a solution as a claim."""
    found: dict[int, Ruling] = {}
    for at, group in enumerate(groups[1:], 1):
        links = [body[number] for number in group]
        first, unknown = links[0], links[0].left.base.text
        earlier = [n for other in groups[:at] for n in other if body[n].letters == {unknown}]
        if first.sign.text != "=" or not earlier:
            continue
        if first.connective == "\\therefore" and is_numeral(first.right):
            doubted, hint = [*earlier, *group], "write `\\Rightarrow` after an equation to solve"
        elif first.connective in ARROWS and _is_list_of_roots(links):
            doubted, hint = list(group), "join the values of one letter by `\\text{or}`"
        elif first.connective in ARROWS and _is_general(links):
            doubted, hint = list(group), "put the solution into the equation, as a step of its own"
        else:
            continue
        message = f"this may give the solutions for `{unknown}`, and as a claim it is false"
        doubt = Ruling("error", Diagnostic("ambiguous", message, None, (hint,)))
        found |= {n: doubt for n in doubted if rulings[n].verdict == "refuted"}
    return found


def _is_list_of_roots(links: Sequence[Link]) -> bool:
    """`x_1 = 2, x_2 = 3`"""
    heads = [x.left.base.text for x in links if x is links[0] or x.joined_by in (",", "\\quad")]
    return len(heads) > 1 and len(set(heads)) == 1


def _is_general(links: Sequence[Link]) -> bool:
    """`x = kπ`, for some whole `k`."""
    letters = links[0].letters
    is_whole = "\\pi" in letters or any(x.right.base.text in INTEGER_SETS for x in links)
    return is_whole and not _COUNTERS.isdisjoint(letters)


def if_domain_is_lost(link: Link, ruling: Ruling) -> Ruling | None:
    """`ln x < 0` holds where it is defined, given `x < 1`. But their solutions differ."""
    for trial in ruling.trials:
        inputs = trial.domain.inputs
        if len(inputs) == 1 and inputs[0].is_scalar and any(x.undefined for x in trial.cases):
            message = f"`\\iff` fails: its other side can hold where `{link.tex}` is undefined"
            hint = "add the domain to that side, or on a `given:` line"
            return Ruling("error", Diagnostic("domain", message, None, (hint,)))
    return None
