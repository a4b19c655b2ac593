"""Steps that say something of a symbol of which nothing was known, and so are assumed."""

from dataclasses import replace

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import subjects
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import DEFINING_SIGNS, IDENTICALLY, INDEPENDENT, LAW_SIGNS
from mdx_checks.core.latex.syntax import Syntax, leaf, scripted
from mdx_checks.core.probability.scanning.passage import Passage, restated, uses_in
from mdx_checks.core.probability.wording.phrase import (
    MOMENTS,
    Phrase,
    Sense,
    as_phrase,
    name_of,
    phrases_in,
    rewritten,
    subject_in,
)


def _letters(*nodes: Syntax) -> set[str]:
    """A variable and its values have one letter."""
    return {names.plain(x).lower() for node in nodes for x in names.letters_in(node)}


def laws_as_statements(passage: Passage) -> None:
    """`p(x) = N(μ, Σ)`, with no argument on the right, says `x ~ N(μ, Σ)`."""

    def stated(link: Link) -> Link:
        density, law = as_phrase(link.left, "density"), as_phrase(link.right, "law")
        if not (density and law and link.sign.text in ("=", ":=")) or law.main:
            return link
        side = Phrase(Sense("statement", density.sense.name), density, density.main, density.given)
        return restated(link, side, law, "\\sim")

    passage.givens, passage.body = (list(map(stated, x)) for x in (passage.givens, passage.body))
    for at, link in enumerate(passage.body):
        earlier = passage.body[at - 1]
        # In `Y ~ N(a, b) ~ N(c, d)` and `Y ~ N(a, b) = N(c, d)`, each law is that of Y.
        goes_on = at and link.chain == earlier.chain and earlier.sign.text in LAW_SIGNS
        if goes_on and as_phrase(link.right, "law") and link.sign.text in ("=", "\\sim"):
            passage.body[at] = restated(link, earlier.left, link.right, "\\sim")


def populations(passage: Passage) -> None:
    """Beside an iid sample `X_1, …, X_n`, a bare `X` in a moment or event is any one member."""
    samples = [as_phrase(x.left, "statement") for x in passage.givens if x.sign.text == IDENTICALLY]
    bases = {x.base.text for side in samples if side for x in side.main if x.sub}
    bases = {x for x in bases if names.is_capital(x) and not names.is_bold(x)}
    stated = [
        x
        for link in passage.givens
        if not isinstance(link.left, Phrase)
        for x in subjects(link.left)
    ]
    bases -= {x.text for x in stated if x.kind == "name"}
    uses = list(passage.uses)
    bases -= {x.base.text for x in uses if not x.sub and names.is_transposed(x)}

    # The sample's own law already says what `X ~ F` does.
    laws = {x.right.tex for x in passage.givens if x.sign.text == IDENTICALLY}
    for at, link in enumerate(passage.givens):
        if link.sign.text == "\\sim" and link.left.tex in bases and link.right.tex in laws:
            said = Phrase(Sense("statement", "said"), link.left)
            passage.givens[at] = restated(link, said, said, "=")

    def member(node: Syntax) -> Syntax | None:
        if node.base.text not in bases:
            return None
        return scripted(node.base, leaf("number", "1", node.span), *node.sups)

    def rule(node: Syntax) -> Syntax | None:
        moment = as_phrase(node, "event", *MOMENTS)
        own = [x for x in uses_in(node) if x.base.text in bases] if moment else []
        if not (moment and own) or any(x.sub for x in own):
            return None
        return moment.changed(main=[rewritten(x, member) for x in moment.main])

    if bases:
        passage.rewrite(rule)


def assume_premises(passage: Passage) -> None:
    for at, link in enumerate(passage.body):
        earlier = passage.givens + passage.body[:at]
        later = passage.body[at + 1 :]
        is_alone = not (link.assumed or link.conditions or link.others or link.joined_by == "or")
        if is_alone and _is_premise(link, earlier, later):
            passage.givens.append(replace(link, chain=-at - 1))
            passage.body[at] = replace(link, assumed=True)


def _is_premise(link: Link, earlier: list[Link], later: list[Link]) -> bool:
    sign, left = link.sign.text, link.left
    if not isinstance(left, Phrase) or (earlier and earlier[-1].right is left):
        return False
    sides = [side for other in earlier for side in (other.left, other.right)]
    known = _letters(
        *(
            x
            for side in sides
            for phrase in phrases_in(side)
            for x in (*phrase.main, *phrase.given)
            if phrase.role != "law"
        )
    )
    known |= _letters(
        *(
            x.left
            for x in earlier
            if x.sign.text in ("=", *DEFINING_SIGNS) and not isinstance(x.left, Phrase)
        )
    )
    if sign in ("\\perp", INDEPENDENT):
        follows = next((x.connective for x in later if x.connective not in ("", "\\land")), "")
        is_first = not any(x.connective for x in (*earlier, link) if x.connective != "\\land")
        return follows == "\\Rightarrow" and is_first and all(map(name_of, left.main))
    about = [subject_in(x) for x in left.main]
    if not about or not all(name_of(x) or x.kind == "dots" for x in about):
        return False
    own = _letters(*(x.base for x in about))
    if sign in LAW_SIGNS:
        return own.isdisjoint(known) and isinstance(link.right, Phrase)
    rest = [link.right, *(x.right for x in later if x.chain == link.chain)]
    if left.role in MOMENTS and sign == "=":
        return own.isdisjoint(_letters(*sides, *rest, *left.given)) and len(left.main) == len(own)
    if left.role != "density" or sign not in ("=", "\\propto", *DEFINING_SIGNS):
        return False
    others = [x for side in rest for x in phrases_in(side) if x.role not in ("law", "either")]
    return own.isdisjoint(known | _letters(*left.given)) and not others
