"""What stands beside a relation without being a step of its own: conditions and alternatives."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf

from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.rows import side_condition
from mdx_checks.core.latex.signs import ARROWS, BOUNDS
from mdx_checks.core.latex.spellings import NARROWING_WORDS, SUPPOSING_WORDS
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.latex.tidy import Token
from mdx_checks.model.diagnostics import MathError

_CONDITIONAL = ("if", "where", "let")
_LISTED = (",", "\\quad", "and", *_CONDITIONAL)
Chain = list[Link]


def with_alternatives(links: list[Link], given: bool) -> list[Link]:
    """The first of the relations that "or" joins takes the others. They stay, to be numbered."""
    found: list[Link] = []
    first = 0
    for link, following in zip(links, [*links[1:], None], strict=False):
        if not link.joined_by.startswith("or"):
            first = len(found)
            found.append(link)
            continue
        is_alone = not following or (
            following.chain != link.chain and following.joined_by not in (",", "and")
        )
        if (
            not found
            or not is_alone
            or found[first].joined_by in (",", "and")
            or (
                first
                and found[first].sign.text != "="
                and found[first - 1].chain == found[first].chain
            )
        ):
            message = "each alternative must be a single relation"
            raise MathError("unsupported", message, link.sign.span, "check each case by itself")
        found[first] = replace(found[first], others=(*found[first].others, link))
        if link.joined_by == "or" and not given:
            found.append(link)
    return found


def with_provisos(links: list[Link], tokens: Iterable[Token], given: bool) -> list[Link]:
    """Words such as "for even n" are not read, so nothing may rest on their absence."""
    for words in (x for x in tokens if x.kind == "text" and NARROWING_WORDS.search(x.text)):
        place = words.span
        own = [x for x in links if x.sign.span.formula == place.formula]
        # Inside a side, they belong to a case or a limit, which has read or refused them.
        if not own or any(x.extent.start < place.start and place.end < x.extent.end for x in own):
            continue
        if given and any(map(_is_for_all, own)):
            message = f"this would be assumed for every index or argument, not only `{words.text}`"
            raise MathError("unsupported", message, place, "say it as maths, as in `x_{2i} = 0`")
        before = [x for x in own if x.sign.span.start < place.start]
        row = next(row for row in _rows(own) if any((before or own[:1])[-1] in x for x in row))
        chains = {chain[0].chain for chain in row}
        links = [replace(x, proviso=words.text) if x.chain in chains else x for x in links]
    return links


def _is_for_all(hypothesis: Link) -> bool:
    """Whether it speaks of a typical member, or defines a function."""
    left = hypothesis.left
    indices = [
        x for part in left.walk() if part.index and not part.base.binder for x in part.index.walk()
    ]
    head, *rest = left.items("product")
    is_call = head.base.kind == "name" and any(x.is_bracket("(") for x in rest)
    return is_call or any(x.kind == "name" for x in indices)


def require_outright(links: list[Link], tokens: Iterable[Token]) -> None:
    """Each relation of a hypothesis is assumed, so none may hang on another."""
    if len({link.chain for link in links}) < 2:
        return
    supposing = [
        x.span for x in tokens if x.kind in ("text", "word") and SUPPOSING_WORDS.search(x.text)
    ]
    for before, after in pairwise([None, *links, None]):
        start, end = before.extent.end if before else 0, after.extent.start if after else inf
        places = [place for place in supposing if start <= place.start < end]
        if before and after and (after.connective in ARROWS or _is_for_another(after, links)):
            places.append(after.extent)
        if places and not any(_confines(x, link) for x in (before, after) if x for link in links):
            message = "a hypothesis that holds only if another does is not understood"
            hint = "if both hold, put a comma between them; or join the cases by `\\text{or}`"
            raise MathError("unsupported", message, places[0], hint)


def _is_for_another(condition: Link, links: list[Link]) -> bool:
    """In `y = 0 for x > 1`, "for" means "if": it says where no letter of the rest lies."""
    rest = {x.text for link in links if link.chain != condition.chain for x in link.walk()}
    return condition.joined_by == "if" and rest.isdisjoint(condition.letters)


def _confines(condition: Link, link: Link) -> bool:
    """Whether it only says for which indices or arguments the other is stated."""
    if condition.chain == link.chain or any(x.index for x in condition.walk()):
        return False
    slots = [x.index for x in link.walk() if x.index]
    if link.sign.text in ("=", ":=") and _is_for_all(link):
        slots += link.left.items("product")[1:]
    return any(x.text in condition.letters for slot in slots for x in slot.walk())


def with_conditions(links: list[Link]) -> list[Link]:
    """Take the conditions out of the steps, and give each to the chains that it governs."""
    if not any(link.joined_by in _LISTED for link in links):
        return links
    conditions: dict[int, list[Link]] = defaultdict(list)
    steps: list[Link] = []
    lasting: list[Link] = []
    earlier: list[Chain] = []
    for row in _rows(links):
        beside, claims = _parted(row)
        stated = [link for chain in beside for link in chain]
        if not claims and stated[0].joined_by == "let":
            lasting += stated
            continue
        for chain in claims:
            conditions[chain[0].chain] += [
                x for x in lasting if x not in conditions[chain[0].chain]
            ]
        governed = claims or earlier
        if not claims and stated[0].joined_by == "where":
            governed = [
                [x] for x in steps if x.sign.span.formula == stated[0].sign.span.formula
            ] or earlier
        if not governed:
            raise side_condition(stated[0].tex, stated[0].extent)
        for number in {chain[0].chain for chain in governed}:
            conditions[number] += stated
        steps += [link for chain in claims for link in chain]
        earlier = claims or earlier
    return [replace(link, conditions=tuple(conditions[link.chain])) for link in steps]


def _rows(links: list[Link]) -> list[list[Chain]]:
    rows: list[list[Chain]] = []
    for before, link in zip([None, *links], links, strict=False):
        if before is None or link.opens_row or link.sign.span.formula != before.sign.span.formula:
            rows.append([[link]])
        elif link.chain == before.chain:
            rows[-1][-1].append(link)
        else:
            rows[-1].append([link])
    return rows


def _parted(row: list[Chain]) -> tuple[list[Chain], list[Chain]]:
    """A row's conditions, and its claims."""
    conditions: list[Chain] = []
    claims: list[Chain] = []
    is_open = False
    opening = ""
    for chain in row:
        link = chain[0]
        goes_on = is_open and link.joined_by in _LISTED and link.connective in ("", "\\land")
        if goes_on and not claims and chain is row[-1] and row[0][0].joined_by != "where":
            # In `if x > 0, |x| = x`, the last is the claim.
            goes_on = link.joined_by == "and" or (row[0][0].joined_by == "let" and _names_one(link))
        is_open = goes_on or link.joined_by in _CONDITIONAL
        opening = link.joined_by if link.joined_by in _CONDITIONAL else opening
        if goes_on and opening == "if" and link.joined_by in (",", "\\quad") and _may_follow(link):
            conditions.append([replace(x, hedged=True) for x in chain])
        elif is_open or (link.joined_by == "\\quad" and _is_bare_condition(chain, claims, row)):
            conditions.append(chain)
            is_open = True
        elif link.joined_by == "," and _is_bare_condition(chain, claims, row):
            claims.append([replace(x, hedged=True) for x in chain])
        else:
            claims.append(chain)
    return conditions, claims


def _may_follow(link: Link) -> bool:
    """Whether, after `if x > 0,`, it may be the conclusion and not one more condition."""
    return not (is_plain_bound(link) or (_names_one(link) and is_number(link.right)))


def _names_one(link: Link) -> bool:
    return link.left.base.kind == "name" and not link.left.sups


def _is_bare_condition(chain: Chain, claims: list[Chain], row: list[Chain]) -> bool:
    """Such as the `x > 0` after an identity in `x`, with no word to say that it is one."""
    if not claims or any(x[0].connective for x in row) or not all(map(is_plain_bound, chain)):
        return False
    if all(map(is_plain_bound, claims[-1])):
        return False
    letters = {letter for link in chain for letter in link.letters}
    used = {x.text for claim in claims for link in claim for x in link.walk()}
    # After `p = …`, `0 < p < 1` says something of the result.
    return bool(letters & used) and not any(claim[0].left.text in letters for claim in claims)


def bounds_if_shared(links: Sequence[Link]) -> list[Link]:
    """What `c < a, b < 1` also says, if it bounds both letters on both sides."""
    found = []
    for first, second in pairwise(links):
        if (
            second.joined_by == ","
            and run_one_way(first.sign, second.sign)
            and first.right.base.kind == second.left.base.kind == "name"
            and len({x.tex for x in (first.left, first.right, second.left, second.right)}) == 4
        ):
            found += [replace(first, right=second.left), replace(second, left=first.right)]
    return found


def run_one_way(*signs: Syntax) -> bool:
    written = {sign.text for sign in signs}
    return written <= {"<", "\\le"} or written <= {">", "\\ge"}


def is_number(side: Syntax) -> bool:
    return all(x.kind != "name" or x.text in ("\\pi", "\\mathbf{0}") for x in side.walk())


def is_plain_bound(link: Link) -> bool:
    """Whether it only says where a letter lies: `x > 0`, `|x| < 1`, `i \\ne j`, `x \\in S`."""

    def is_letter(side: Syntax) -> bool:
        inner = side.parts[0] if side.is_bracket("|") else side
        return all(x.base.kind == "name" and not x.sups for x in inner.items("list"))

    if link.sign.text == "\\in":
        return is_letter(link.left)
    sides = (link.left, link.right)
    is_bound = link.sign.text in (*BOUNDS, "\\ne", "\\succ", "\\succeq")
    return (
        is_bound and any(map(is_letter, sides)) and all(is_letter(x) or is_number(x) for x in sides)
    )
