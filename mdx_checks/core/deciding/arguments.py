"""Arrows mean what they say: what follows a premise is checked where the premise holds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from mdx_checks.core.advice.repairs import repairs_for
from mdx_checks.core.context import names
from mdx_checks.core.context.introductions import is_update
from mdx_checks.core.deciding.alternatives import is_alternative, ruling_on_alternatives
from mdx_checks.core.deciding.hearing import Hearing, as_premise
from mdx_checks.core.deciding.solutions import if_domain_is_lost, if_solutions
from mdx_checks.core.judging.verdicts import Ruling
from mdx_checks.core.latex.asides import is_plain_bound
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import ARROWS, BOUNDS, SET_TO
from mdx_checks.core.reading.plan import Stage
from mdx_checks.model.diagnostics import Diagnostic

# If one of these makes a step an identity, the step is more likely a slip than an equation.
_USUAL_SLIPS = ("factor", "sign", "order", "transpose", "power")
# The numbers of some steps that are stated together, with no arrow between them.
Group = list[int]


def rulings_on(hearing: Hearing) -> list[Ruling]:
    """For each step of the block."""
    body, rulings = hearing.body, dict[int, Ruling]()
    for passage in _passages(body):
        rulings |= _Argument(hearing, passage).rulings()
    if not body:
        hearing.hear(Stage())
    return [rulings[number] for number in range(len(body))]


def _groups(body: Sequence[Link], numbers: Iterable[int]) -> list[Group]:
    groups: list[Group] = []
    for number in numbers:
        link, before = body[number], body[number - 1]
        is_listed = link.connective == "\\land" or (link.joined_by and not link.connective)
        if not groups or (link.chain != before.chain and not is_listed):
            groups.append([])
        groups[-1].append(number)
    return groups


def _passages(body: Sequence[Link]) -> list[list[Group]]:
    """A new argument begins where a display opens afresh and draws a conclusion of its own."""
    groups = _groups(body, range(len(body)))
    passages: list[list[Group]] = []
    has_arrow = False
    for group, following in zip(groups, [*groups[1:], None], strict=False):
        first, before = body[group[0]], body[group[0] - 1]
        is_argued = following is not None and body[following[0]].connective in ARROWS
        if not passages or (
            has_arrow
            and is_argued
            and not first.connective
            and _is_apart(first, before, passages[-1], body)
        ):
            passages.append([])
            has_arrow = False
        has_arrow |= first.connective in ARROWS
        passages[-1].append(group)
    return passages


def _is_apart(first: Link, before: Link, passage: list[Group], body: Sequence[Link]) -> bool:
    letters = {x for group in passage for n in group for x in body[n].letters}
    return first.sign.span.formula != before.sign.span.formula or letters.isdisjoint(first.letters)


class _Argument:
    """The steps of one passage. Only what stands before its first arrow can be a premise."""

    def __init__(self, hearing: Hearing, groups: list[Group]) -> None:
        self.hearing, self.body, self.groups = hearing, hearing.body, groups
        self.steps = [number for group in groups for number in group]
        # A marked premise lasts to the end of the block.
        self.premises = {
            n: x for n, x in enumerate(self.body[: self.steps[-1] + 1]) if x.sign.text == SET_TO
        }

    def before(self, number: int) -> tuple[Link, ...]:
        return tuple(link for at, link in sorted(self.premises.items()) if at < number)

    def rule(self, steps: Iterable[int]) -> dict[int, Ruling]:
        stages: dict[tuple[Link, ...], list[int]] = defaultdict(list)
        for number in steps:
            stages[self.before(number)].append(number)
        rulings: dict[int, Ruling] = {}
        for premises, numbers in stages.items():
            plain = [
                n for n in numbers if n not in self.premises and not is_alternative(self.body[n])
            ]
            rulings |= self.hearing.rule(plain, premises)
            for number in (n for n in numbers if n not in plain):
                link = self.body[number]
                if number in self.premises:
                    rulings[number] = Ruling("assumed")
                elif link.joined_by == "or":
                    # It stands or falls with the first alternative, which is where a failure shows.
                    rulings[number] = (
                        rulings[number - 1]
                        if rulings[number - 1].verdict in ("holds", "assumed")
                        else Ruling("assumed")
                    )
                else:
                    rulings[number] = ruling_on_alternatives(self.hearing, number, premises)
        return rulings

    def rulings(self) -> dict[int, Ruling]:
        rulings = self.rule(self.steps)
        if self.steps[-1] in self.premises:
            # Nothing follows it, but it must still be readable, and possible.
            self.hearing.hear(Stage(self.before(self.steps[-1] + 1), frozenset()))
        arrows = [
            n
            for n, group in enumerate(self.groups)
            if n and self.body[group[0]].connective in ARROWS
        ]
        if arrows:
            rulings |= self._with_premises(self.groups[arrows[0] - 1], rulings)
        for at in arrows[1:]:
            rulings |= self._perhaps_afresh(self.groups[at - 1], rulings)
        rulings |= if_solutions(self.body, self.groups, rulings)
        return rulings | self._converses(rulings) | _after_updates(self.body, rulings)

    def _with_premises(self, group: Group, rulings: dict[int, Ruling]) -> dict[int, Ruling]:
        body, later = self.body, [number for number in self.steps if number > group[-1]]
        open_ones = [n for n in group if _may_be_premise(body, group, n) and _is_open(rulings[n])]
        is_needed = any(rulings[n].verdict not in ("holds", "assumed") for n in later)
        if not open_ones or not (is_needed or all(_is_plain(body[n]) for n in open_ones)):
            return {}
        found = {n: self._if_slip(n, rulings[n]) or Ruling("assumed") for n in open_ones}
        self.premises |= {n: as_premise(body[n]) for n in open_ones}
        # The steps of the group itself were judged without it.
        return found | self.rule(later)

    def _if_slip(self, number: int, ruling: Ruling) -> Ruling | None:
        link = self.body[number]
        if ruling.judge is None or link.sign.text != "=" or _is_plain(link):
            return None
        repairs = repairs_for(
            self.hearing.problem, ruling.judge, number, ruling.at_face_value or ruling
        )
        repair = next((x for x in repairs if x.kind in _USUAL_SLIPS), None)
        if repair is None or _is_equation_to_solve(link):
            return None
        message = "this is false by itself, and may be a slip that the arrow carries on"
        hints = (repair.advice, f"if it is a premise, mark it with `{SET_TO}`")
        return Ruling(
            "error", Diagnostic("ambiguous", message, link.extent, hints), judge=ruling.judge
        )

    def _perhaps_afresh(self, group: Group, rulings: dict[int, Ruling]) -> dict[int, Ruling]:
        """A row with an arrow of its own may go on from the rows above, or start another case."""
        first = self.body[group[0]]
        if (
            first.connective
            or not first.opens_row
            or not self.premises
            or rulings[group[-1]].verdict != "refuted"
        ):
            return {}
        message = (
            "this does not follow from the premise above, and may be the start of another case"
        )
        hint = "give another case a display of its own"
        doubt = Ruling("error", Diagnostic("ambiguous", message, None, (hint,)))
        return {n: doubt for n in self.steps if n >= group[-1] and rulings[n].verdict == "refuted"}

    def _converses(self, rulings: dict[int, Ruling]) -> dict[int, Ruling]:
        """Once there is a premise, each side of an `\\iff` must give the other without it."""
        found: dict[int, Ruling] = {}
        earlier: tuple[Link, ...] | None = None
        # Whether the group on the left is the premise, or is known to give it back.
        equivalent = False
        for left, right in pairwise(self.groups):
            if stated := [number for number in left if number in self.premises]:
                earlier, equivalent = self.before(stated[0]), True
            first = right[0]
            if not stated and rulings[first].verdict == "holds" and self._undoes(left, right):
                message = "`\\iff` claims that this gives the definition back, which is not checked"
                hint = "write `\\Rightarrow`"
                found[first] = Ruling("error", Diagnostic("unsupported", message, None, (hint,)))
            if self.body[first].connective != "\\iff" or earlier is None:
                equivalent = False
                continue
            if first in self.premises:
                message = "a premise cannot follow `\\iff`"
                found[first] = Ruling("error", Diagnostic("unsupported", message))
            elif all(rulings[number].verdict in ("holds", "assumed") for number in right):
                directions = [(right, left)] + [(left, right)] * (not equivalent)
                failures = (x for pair in directions for x in self._follows(earlier, *pair))
                found |= {first: failure} if (failure := next(failures, None)) else {}
        return found

    def _undoes(self, left: Group, right: Group) -> bool:
        """Whether an `\\iff` stands between a definition and a claim about what it defines."""
        body = self.body
        head = body[left[-1]].chain_among(body)[0]
        return (
            body[right[0]].connective == "\\iff"
            and head in self.hearing.introductions
            and head.sign.text in ("=", ":=")
            and any(head.left.items("product")[0].base.text in body[n].letters for n in right)
        )

    def _follows(
        self, earlier: tuple[Link, ...], stated: Group, required: Group
    ) -> Iterator[Ruling]:
        """The rulings by which what is `required` does not follow from what is `stated`."""
        body, skipped = self.body, self.hearing.introductions
        stated, required = (
            [n for n in x if body[n] not in skipped and body[n].joined_by != "or"]
            for x in (stated, required)
        )
        premises = (*earlier, *(as_premise(body[number]) for number in stated))
        for number in required:
            ruling = self.hearing.rule_instead(number, body[number], premises)
            if ruling.verdict != "holds":
                yield replace(
                    ruling,
                    message=f"`\\iff` fails: its other side can hold without `{body[number].tex}`",
                )
            elif lost := if_domain_is_lost(body[number], ruling):
                yield lost


def _may_be_premise(body: Sequence[Link], group: Group, number: int) -> bool:
    """The last step of a chain, or any sign of a range such as `0 < p < 1`."""
    chain = [n for n in group if body[n].chain == body[number].chain]
    is_range = len(chain) == 2 and all(body[n].sign.text in BOUNDS for n in chain)
    return number == chain[-1] or is_range


def _is_open(ruling: Ruling) -> bool:
    """Whether the step can be read, but is not true by itself."""
    if ruling.verdict == "error":
        return ruling.diagnostic is not None and ruling.diagnostic.code in ("ambiguous", "domain")
    return ruling.verdict == "refuted" and not (ruling.failed and ruling.failed[1].clash)


def _is_plain(link: Link) -> bool:
    """A bound on a letter, or a statement of structure: `A = A^T`, `AB = BA`, `Q^T Q = I`."""
    factors = [x for side in (link.left, link.right) for x in side.unsigned.items("product")]
    simple = all(x.base.kind in ("name", "number") for x in factors)
    return is_plain_bound(link) or (
        simple and len(factors) <= 4 and any(map(names.is_capital, link.letters))
    )


def _is_equation_to_solve(link: Link) -> bool:
    """With no bracket, fraction or function to work out, as in `3x = x + 4`, nothing can slip."""
    parts = list(link.walk())
    return not any(
        x.kind in ("bracket", "frac", "function", "root", "matrix") or x.text == "'" for x in parts
    )


def _after_updates(body: Sequence[Link], rulings: Mapping[int, Ruling]) -> dict[int, Ruling]:
    """After `w := w - g`, a later `w` may be the old value or the new."""
    found = {}
    for at, update in enumerate(body):
        for number, ruling in rulings.items() if is_update(update, [update]) else ():
            link = body[number]
            if (
                number > at
                and link.chain != update.chain
                and ruling.verdict == "refuted"
                and update.left.base.text in link.letters
            ):
                message = f"`{update.left.tex}` may be its value before the update, or after it"
                found[number] = Ruling(
                    "error",
                    Diagnostic("ambiguous", message, None, ("give the new value a new name",)),
                )
    return found
