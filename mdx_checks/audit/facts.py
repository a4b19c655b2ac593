"""What a page states: its declarations, bounds, definitions and equations, and its adjectives."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from mdx_checks.audit import terms
from mdx_checks.audit.adjectives import FORMULA, described
from mdx_checks.audit.chains import Chain, links_in
from mdx_checks.audit.manuscript import Manuscript
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.context.names import is_capital
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import BOUNDS, DEFINING_SIGNS, SET_TO
from mdx_checks.core.latex.spellings import STATISTICAL_NAMES
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.model.problem import Formula

# A `trait` says what kind of thing a symbol is: its set, its bounds, its structure or its law.
FactKind = Literal["trait", "value", "equation", "inequality"]
EQUALITIES = frozenset(("=", SET_TO, *DEFINING_SIGNS))
# `p(x) = …` says nothing of `p(y)`.
NOT_FUNCTIONS = frozenset(
    (
        *STATISTICAL_NAMES,
        "p",
        "q",
        "H",
        "\\mathrm{P}",
        "\\mathrm{H}",
        "\\mathrm{KL}",
        "\\mathrm{Corr}",
    )
)
_DECLARING = frozenset(("\\in", ":", "\\sim"))
_PROPERTIES = frozenset(("\\succ", "\\succeq", "\\perp"))
_TRAITS = _DECLARING | _PROPERTIES
_WIDER = re.compile(r"\} ?\^|\{C\}|\\sim|\\to")
_LAW = re.compile(r"\\sim\b|\\perp\\!")
_EQUIVALENCE = re.compile(r"\\(?:iff|Leftrightarrow|Longleftrightarrow)\b")
# An adjective is about a name or a declaration, which is never longer than this.
_LONGEST_SUBJECT = 80


@dataclass(frozen=True, eq=False)
class Fact:
    """`formula` is the number of the formula that states it.

    One from words, or from beside the step itself, has no `chain`.
    """

    kind: FactKind
    link: Link
    formula: int
    offset: int
    chain: Chain | None = None

    @cached_property
    def symbols(self) -> frozenset[str]:
        return frozenset(terms.symbols_in(self.link.left, self.link.right))

    @cached_property
    def pairs(self) -> list[list[Counter[str]]]:
        """The leaves of its two sides, and of those of each step in its chain."""
        links = dict.fromkeys((self.link, *(self.chain.links if self.chain else ())))
        return [[terms.leaves(link.left), terms.leaves(link.right)] for link in links]

    @cached_property
    def head(self) -> str | None:
        """The symbol that its left side opens with."""
        return terms.symbol_of(self.link.left.items("product")[0])

    @cached_property
    def defines_function(self) -> bool:
        link = self.link
        return (
            self.kind == "equation"
            and terms.defines_function(link.left, link.right)
            and link.left.parts[0].base.tex not in NOT_FUNCTIONS
            and self.head not in terms.symbols_in(link.right)
        )

    @property
    def is_declaration(self) -> bool:
        return self.link.sign.text in _DECLARING or "iid" in self.link.sign.text

    @property
    def is_law(self) -> bool:
        """Whether it gives a distribution, or says that some symbols are independent."""
        return bool(_LAW.search(self.link.sign.text))

    @property
    def widens(self) -> bool:
        """Whether it makes a letter more than the real number that it would be taken for."""
        return self.is_declaration and bool(_WIDER.search(self.link.tex))

    @cached_property
    def subjects(self) -> frozenset[str]:
        """The symbols that it is about."""
        if self.is_declaration or self.kind == "value":
            return frozenset(terms.symbols_in(self.link.left))
        return self.symbols


def facts_of(manuscript: Manuscript, chains: Sequence[Chain]) -> list[Fact]:
    """In reading order. Of those from one chain, the likeliest to be meant comes last."""
    found = list(_from_words(manuscript))
    for chain in chains:
        written = manuscript.formulas[chain.links[0].sign.span.formula]
        if written.block and written.block.kind == "erratum":
            continue
        beside = conditions_of(manuscript, chain.links[0])
        definitions = [x for x in beside if x.link.joined_by != "if" and terms.is_head(x.link.left)]
        found += [
            replace(x, chain=Chain((x.link,), chain.passage))
            for x in definitions
            if not is_numeral(x.link.right)
        ]
        # What holds only in one case, or is one of two alternatives, is no fact of the page.
        is_case = any(x.link.sign.text == "=" and is_numeral(x.link.right) for x in beside)
        # `a ⊥ b ⟺ a · b = 0` says what the sign means, and not that it holds.
        has_property = any(x.links[0].sign.text in _PROPERTIES for x in chain.passage.chains)
        is_case |= has_property and bool(_EQUIVALENCE.search(written.formula.tex))
        for link in _stated(chain) if not is_case else ():
            if not (chain.passage.refusal(link) or link.others or is_alternative(link)):
                found.append(_fact(manuscript, link, chain))
    return sorted(found, key=position)


def conditions_of(manuscript: Manuscript, step: Link) -> list[Fact]:
    """What is written beside a step, after a word such as "if" or "where"."""
    return [_fact(manuscript, link, None) for link in step.conditions]


def is_alternative(link: Link) -> bool:
    return link.joined_by.startswith("or")


def _fact(manuscript: Manuscript, link: Link, chain: Chain | None) -> Fact:
    sign = link.sign.span
    offset = manuscript.formulas[sign.formula].offset(sign.start)
    return Fact(_kind(link), link, sign.formula, offset, chain)


def position(fact: Fact) -> tuple[int, int]:
    """The formula in which the fact's chain starts, and which chain of it that is."""
    first = fact.chain.links[0] if fact.chain else None
    return (first.sign.span.formula, first.chain) if first else (fact.formula, 0)


def _stated(chain: Chain) -> Iterator[Link]:
    """A chain of equations says that its first side is each of the others."""
    links = chain.links
    if not all(link.sign.text in EQUALITIES for link in links):
        yield from links
        return
    head, last = links[0].left, links[-1].right
    if links[0].sign.text != "=" and terms.symbol_of(head) in terms.symbols_in(links[0].right):
        return  # An update, such as `w := w - g`, is no equation.
    yield from links[1:][-1:]
    for link in dict.fromkeys((links[0], links[-1])):
        sign = leaf("sign", "=", link.sign.span)
        is_turned = terms.is_head(last) and not terms.is_head(head)
        if is_turned:
            other = head if link is links[0] else link.left
            yield replace(link, left=last, sign=sign, right=other)
        else:
            yield replace(link, left=head, sign=sign)


def _kind(link: Link) -> FactKind:
    left, sign, right = link.left, link.sign.text, link.right
    if sign in EQUALITIES:
        own = terms.symbol_of(left)
        if own and terms.is_name(left) and own not in terms.symbols_in(right):
            return "value"
        is_structure = len(terms.symbols_in(left, right)) == 1 and "^{T}" in link.tex
        return "trait" if is_structure else "equation"
    if sign in _TRAITS or _LAW.search(sign):
        return "trait"
    is_bound = (sign in BOUNDS or sign == "\\ne") and all(map(_is_simple, (left, right)))
    return "trait" if is_bound else "inequality"


def is_statement(link: Link) -> bool:
    """Whether a relation is plainly no step: a definition, a declaration or a bound."""
    sign = link.sign.text
    if sign in EQUALITIES:
        return sign != "=" or is_alternative(link)
    has_names = bool(terms.symbols_in(link.left, link.right))
    return (
        sign in _DECLARING
        or bool(_LAW.search(sign))
        or (has_names and all(map(_is_simple, (link.left, link.right))))
    )


def _is_simple(side: Syntax) -> bool:
    return is_numeral(side) or all(map(terms.is_name, side.items("list")))


def _from_words(manuscript: Manuscript) -> Iterator[Fact]:
    text, formulas = manuscript
    ends = [0, *(written.maths.extent.end for written in formulas)]
    starts = [*(written.maths.extent.start for written in formulas), len(text)]
    prose = FORMULA.join(text[a:b].replace(FORMULA, " ") for a, b in zip(ends, starts, strict=True))
    for adjective, numbers in described(prose):
        named = [x for number in numbers for x in _named(formulas[number].formula)]
        matrices = [name for name in named if is_capital(name.base.tex)]
        stated = [tex.replace("#", name.tex) for name in matrices for tex in adjective.states]
        if not stated and adjective.of_several and len(named) > 1:
            several = adjective.of_several.replace("#1", named[0].tex).replace("#2", named[1].tex)
            stated = [several.replace("#", ", ".join(name.tex for name in named))]
        for tex in stated:
            for link in links_in(Formula(tex, display=False)):
                yield Fact("trait", replace(link, caption=tex), numbers[-1], starts[numbers[-1]])


def _named(formula: Formula) -> list[Syntax]:
    """The symbols of `A`, `A, B`, `A \\in S` or `A = …`."""
    if formula.display or len(formula.tex) > _LONGEST_SUBJECT:
        return []
    links = links_in(formula) or links_in(formula._replace(tex=formula.tex + " \\in S"))
    subjects = links[0].left.items("list") if links else ()
    return list(subjects) if all(terms.is_name(x) or x.kind == "dots" for x in subjects) else []
