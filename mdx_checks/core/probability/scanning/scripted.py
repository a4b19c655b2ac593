"""What a subscript on a random name is: an index, a label, or the number of one of its values."""

from collections import defaultdict
from collections.abc import Callable

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import subjects
from mdx_checks.core.latex.signs import IDENTICALLY, INDEPENDENTLY
from mdx_checks.core.latex.syntax import Syntax, joined, leaf, scripted
from mdx_checks.core.probability.laws.named_laws import NORMAL
from mdx_checks.core.probability.scanning.passage import (
    Passage,
    index_letters,
    restated,
    scoped_uses,
    uses_in,
)
from mdx_checks.core.probability.wording.keys import SLICE
from mdx_checks.core.probability.wording.phrase import (
    INFORMATION,
    MOMENTS,
    Phrase,
    Role,
    Sense,
    as_phrase,
    chain,
    is_map_of_outcomes,
    name_of,
    named,
    rewritten,
)

MEMBERS = "members"
_LISTING: tuple[Role, ...] = ("density", "statement", *INFORMATION, *MOMENTS)
_BUILT_IN = (*names.IDENTITIES, *names.ONES, names.ZERO, "\\delta")
# A place in a sequence: a letter, or "" for none, and a whole number added to it.
Place = tuple[str, int]


def arguments(phrase: Phrase) -> list[Syntax]:
    """The items that stand for variables or conditions."""
    if phrase.role == "information":
        return [*(x for side in phrase.main for x in side.parts), *phrase.given]
    return [*phrase.main * (phrase.role not in MOMENTS), *phrase.given]


def stem(node: Syntax) -> Syntax:
    """A name with its labels, without its powers."""
    use = names.use_of(node)
    keep = bool(
        use and use.sups and (use.mark or (use.sups[0].tex == "'" and not names.is_bold(use.base)))
    )
    return names.without_sups(node, int(keep))


class Labels:
    """`families` are the bases whose scripts are indices. `plain` names were made single names."""

    def __init__(self, passage: Passage) -> None:
        self.passage = passage
        self._spread_tuples()
        self.summed = {x.extra[0].tex for x in passage.phrases("over")}
        self.families = self._families()
        self._spread_runs()
        # The base of each name that has been made a single one.
        self.plain: dict[str, str] = {}
        # The families that are no entries of the name that they are spelt with. What has a
        # power is read as a number, which has no entries.
        self.apart = {x.base.text for x in passage.uses if _is_raised_bare(x)}
        self.vectors = self._vectors()

    def base_of(self, name: str) -> str:
        return self.plain.get(name, name)

    def with_items(self, change: Callable[[list[Syntax]], list[Syntax]]) -> None:
        def rule(node: Syntax) -> Syntax | None:
            phrase = as_phrase(node, *_LISTING)
            if phrase is None or phrase.sense.name == MEMBERS:
                return None
            main, given = (
                [rewritten(x, rule) for x in part] for part in (phrase.main, phrase.given)
            )
            if phrase.role == "information":
                main = [side.with_parts(change(list(side.parts))) for side in main]
            elif phrase.role not in MOMENTS:
                main = change(main)
            return phrase.changed(
                main=main, given=change(given), under=[rewritten(x, rule) for x in phrase.under]
            )

        self.passage.rewrite(rule)

    def _spread_tuples(self) -> None:
        """`D := (x_1, \\dots, x_n)` stands for its members."""
        passage = self.passage
        listed = {x.tex for phrase in passage.phrases("density") for x in arguments(phrase)}
        tuples = {}
        for at, link in enumerate(passage.givens):
            right = link.right
            if (
                link.sign.text in ("=", ":=")
                and link.left.tex in listed
                and right.is_bracket("(", "\\{")
            ):
                items = right.parts[0].items("list")
                if len(items) > 1 and all(name_of(x) or x.kind == "dots" for x in items):
                    tuples[link.left.tex] = items
                    said = Phrase(Sense("statement", "said"), link.left)
                    passage.givens[at] = restated(link, said, said)
        if tuples:
            self.with_items(
                lambda items: [x for item in items for x in tuples.get(item.tex, (item,))]
            )

    def _families(self) -> set[str]:
        passage, found = self.passage, set()
        scripts: dict[str, set[str]] = defaultdict(set)
        listing = {
            x for phrase in passage.phrases("density", *INFORMATION) for x in arguments(phrase)
        }
        for link in passage.links:
            ranged = {stated.parts[0].text for stated in link.ranges}
            is_sample = link.sign.text in (IDENTICALLY, INDEPENDENTLY)
            for side in (link.left, link.right):
                for node, bound, dotted in scoped_uses(side):
                    base, letters = node.base.text, index_letters(node)
                    if not letters or stem(node).tex in self.summed:
                        continue
                    scripts[base].add(stem(node).tex)
                    if (
                        letters & (bound | ranged)
                        or (dotted and node not in listing)
                        or (is_sample and side is link.left and len(getattr(side, "main", ())) == 1)
                    ):
                        found.add(base)
        for link in passage.givens:
            for node in uses_in(link.left):
                letters = index_letters(node)
                others = {
                    x.tex.partition("}^")[0].rstrip("}")
                    for x in passage.uses
                    if x.base.text == node.base.text and x.sub
                }
                is_law = as_phrase(link.left, "statement", *MOMENTS) or not isinstance(
                    link.left, Phrase
                )
                if letters & {"i", "j"} and is_law and len(others) > 1:
                    found.add(node.base.text)
        return found

    def _vectors(self) -> set[str]:
        """After `w ~ Dir(α)`, `w_i` is an entry, unless it has a hypothesis of its own."""
        givens = self.passage.givens
        stated = [x.left for x in givens if _is_law_of_vectors(x.right)]
        bare = {
            x.text
            for side in stated
            if isinstance(side, Phrase)
            for x in side.main
            if x.kind == "name"
        }
        bare -= {
            x.base.text
            for link in givens
            for side in (link.left, *[link.right] * bool(as_phrase(link.right, "law")))
            for x in uses_in(side)
            if x.sub
        }
        return bare & {
            x.base.text for x in self.passage.uses if x.sub and x.sub.tex in tuple("ijk123")
        }

    def _spread_runs(self) -> None:
        """`x_{1:t}` and `x_1, \\dots, x_t` are parted wherever another argument begins or ends."""
        self.with_items(_as_runs)
        items = [x for phrase in self.passage.phrases(*_LISTING) for x in arguments(phrase)]
        if not any(_ends(item) for item in items):
            return

        def parted(item: Syntax) -> list[Syntax]:
            ends = _ends(item)
            if ends is None:
                return [item]
            base = item.base
            if base.text in self.families:
                members = [
                    scripted(base, ends[0]),
                    leaf("dots", "\\cdots", item.span),
                    scripted(base, ends[1]),
                ]
                return [Phrase(Sense("statement", MEMBERS), item, members)]
            first, last = map(names.offset_in, ends)
            if first is None or last is None:
                return [item]
            cuts = {cut for other in items if other.base.text == base.text for cut in _cuts(other)}
            low = max(
                (k for letter, k in cuts if letter == first[0] and k < first[1] + 4), default=0
            )
            high = min(
                (k for letter, k in cuts if letter == last[0] and k > last[1] - 4), default=0
            )
            if first[0] == last[0]:
                return [_member(base, (first[0], k)) for k in range(first[1], last[1] + 1)]
            before = [_member(base, (first[0], k)) for k in range(first[1], low + 1)]
            after = [_member(base, (last[0], k)) for k in range(high + 1, last[1] + 1)]
            middle = chain(_index((first[0], low + 1), base), SLICE, _index((last[0], high), base))
            return [*before, scripted(base, middle), *after]

        self.with_items(lambda items: [x for item in items for x in parted(item)])

    def make_plain(self) -> None:
        """A script that is no index is part of the name: `s_{k-1}` does not involve `k`."""
        passage = self.passage
        wholes = {
            names.plain(x.text)
            for link in passage.givens
            if link.sign.text in ("\\in", ":")
            and any(part.sups for part in link.right.walk() if part.base.kind == "name")
            for x in subjects(link.left)
        }
        wholes |= {
            names.plain(node.base.text)
            for node in passage.uses
            if not node.sub and (names.is_bold(node.base.text) or names.is_transposed(node))
        }
        wholes |= self.vectors
        listed = [
            x
            for phrase in passage.phrases(*_LISTING, "drawn")
            for x in (*arguments(phrase), *phrase.extra)
        ]
        wanted = {x.tex for x in listed if _is_iterate(x)} | self.summed
        calls = {
            head
            for side in passage.sides
            for head, bracket in side.side_by_side()
            if bracket.base.is_bracket("(") and not names.is_capital(head.base.text)
        }
        for phrase in passage.phrases(*_LISTING, "event", "drawn"):
            for node in uses_in(phrase):
                base, own = node.base.text, stem(node)
                is_entry = (
                    names.plain(base) in wholes and node.sub and not names.is_bold(base)
                ) or (base in wholes and node.sub)
                is_transposed = (
                    own.sups and own.sups[0].tex == "'" and own.tex not in {x.tex for x in listed}
                )
                if own.kind == "script" and not (
                    base in (*self.families, *_BUILT_IN)
                    or is_entry
                    or is_transposed
                    or node in calls
                ):
                    wanted.add(own.tex)
        for link in passage.givens:
            if is_map_of_outcomes(link):
                wanted.update(
                    x.tex for x in subjects(link.left) if x.base.text not in self.families
                )

        def rule(node: Syntax) -> Syntax | None:
            if node.kind != "script" or not names.use_of(node):
                return None
            for keep in (1, 0):
                own = names.without_sups(node, keep)
                if own.kind == "script" and own.tex in wanted:
                    self.plain[own.tex] = node.base.text
                    powers = [rewritten(sup, rule) for sup in node.sups[len(own.sups) :]]
                    return scripted(named(own.tex, own), None, *powers)
            return None

        passage.rewrite(rule)


def _is_raised_bare(use: Syntax) -> bool:
    return not use.sub and any(sup.unsigned.kind == "number" for sup in use.sups)


def _is_law_of_vectors(node: Syntax) -> bool:
    law = as_phrase(node, "law")
    if law is None or law.sense.law is None:
        return False
    has_matrix = any(map(names.is_capital, names.letters_in(law.extra[-1])))
    return bool(law.sense.law.total) or (law.sense.law is NORMAL and has_matrix)


def _is_iterate(item: Syntax) -> bool:
    """`θ^t` and `θ^{t+1}`, as whole arguments, are values of a parameter and no powers."""
    use = names.use_of(item)
    return bool(
        use
        and len(use.sups) == 1
        and not use.mark
        and names.letters_in(use.sups[0])
        and not names.is_transposed(item)
    )


def _as_runs(items: list[Syntax]) -> list[Syntax]:
    """`x_1, x_2, \\dots, x_n` becomes `x_{1:n}`."""
    found: list[Syntax] = []
    for at, item in enumerate(items):
        if at and items[at - 1].kind == "dots" and item.sub and len(found) > 1:
            found.pop()
            run = [found.pop()]
            while found and found[-1].base.text == item.base.text and found[-1].sub:
                run.insert(0, found.pop())
            first, written = run[0], [x.sub for x in run if x.sub]
            if not names.counts_in_ones(written[::-1]):
                names.require_ones(written)
            if first.sub and first.base.text == item.base.text:
                ends = [first.sub, item.sub]
                ends = ends[::-1] if ends[1].kind == "number" and ends[0].kind != "number" else ends
                item = Syntax(
                    "script",
                    "",
                    [item.base, chain(ends[0], SLICE, ends[1])],
                    first.span.to(item.span),
                )
            else:
                found += [first, items[at - 1]]
        found.append(item)
    return found


def _ends(item: Syntax) -> tuple[Syntax, Syntax] | None:
    sub = item.sub if names.use_of(item) else None
    is_slice = sub and sub.kind == "chain" and sub.parts[1].text == SLICE
    return (sub.parts[0], sub.parts[2]) if sub and is_slice else None


def _cuts(item: Syntax) -> list[Place]:
    """The places after which the item begins and ends."""
    first, last = _ends(item) or (item.sub, item.sub)
    start, end = (x and names.offset_in(x) for x in (first, last))
    return [(start[0], start[1] - 1), end] if start and end else []


def _index(place: Place, like: Syntax) -> Syntax:
    offset = names.written_number(place[1], like)
    if not place[0]:
        return offset
    return joined("sum", [named(place[0], like), *[offset] * bool(place[1])])


def _member(base: Syntax, place: Place) -> Syntax:
    return scripted(base, _index(place, base))
