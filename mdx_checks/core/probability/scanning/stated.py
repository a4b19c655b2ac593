"""The hypotheses that shape a joint law, sorted by kind."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import subjects
from mdx_checks.core.context.names import letters_in
from mdx_checks.core.latex.link import Link, sides_of
from mdx_checks.core.latex.signs import (
    BOUNDS,
    DEFINING_SIGNS,
    IDENTICALLY,
    INDEPENDENT,
    INDEPENDENTLY,
    LAW_SIGNS,
)
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.probability.scanning.cast import Cast
from mdx_checks.core.probability.scanning.observed import Values
from mdx_checks.core.probability.scanning.passage import index_letters
from mdx_checks.core.probability.scanning.scripted import MEMBERS
from mdx_checks.core.probability.wording.bracketed import MAIN
from mdx_checks.core.probability.wording.keys import ALL_INDEPENDENT
from mdx_checks.core.probability.wording.phrase import (
    MOMENTS,
    Phrase,
    as_phrase,
    equation,
    has_phrase,
    name_of,
    phrases_in,
)
from mdx_checks.model.diagnostics import MathError

_WORDS = ("const", "Const", "const.", "Const.", "constant", "Constant", "cst", "常数", "상수")
CONSTANTS = frozenset(f"\\{font}{{{word}}}" for font in ("mathrm", "text") for word in _WORDS)
# Every order of so many factors is tried as a factorisation.
_MOST_FACTORS = 6
_AT_EACH_OUTCOME = ("=", "\\subseteq", "\\supseteq", "\\ne", *BOUNDS, "\\succ", "\\succeq")


class LawFact(NamedTuple):
    """`subject` has `law`, or the density `formula`, given the other items of the link's left side.

    With a `value`, the formula is the probability of that value alone.
    """

    link: Link
    subject: Syntax
    given: tuple[Syntax, ...]
    law: Phrase | None = None
    formula: Syntax | None = None
    value: Syntax | None = None
    is_logarithm: bool = False
    is_normalised: bool = True


class Separation(NamedTuple):
    link: Link
    first: tuple[Syntax, ...]
    second: tuple[Syntax, ...]
    given: tuple[Syntax, ...] = ()


@dataclass
class Facts:
    """`laws` and `separations` are by the name of the joint law. `stated` links need no more."""

    cast: Cast
    values: Values
    aliases: set[str] = field(default_factory=set)
    laws: dict[str, dict[str, list[LawFact]]] = field(default_factory=lambda: defaultdict(dict))
    separations: dict[str, list[Separation]] = field(default_factory=lambda: defaultdict(list))
    # The sign under which each family got its law.
    samples: dict[str, str] = field(default_factory=dict)
    moments: list[Link] = field(default_factory=list)
    # Hypotheses that hold at every outcome, and those that give a random name its value.
    pointwise: list[Link] = field(default_factory=list)
    equations: dict[str, Link] = field(default_factory=dict)
    listed: dict[str, Syntax] = field(default_factory=dict)
    one_hot: set[str] = field(default_factory=set)
    dummies: dict[str, str] = field(default_factory=dict)
    picking: set[str] = field(default_factory=set)
    stated: set[Link] = field(default_factory=set)

    def law_name(self, phrase: Phrase) -> str:
        name = phrase.sense.name
        return MAIN if name in self.aliases or not name else name


def _spells_out(fact: LawFact, law: Phrase) -> bool:
    """Whether it is a formula such as `f(x) = 2x`, which a later `X ~ f` only names."""
    density = as_phrase(fact.link.left, "density")
    return bool(density and law.role == "density" and density.sense.name == law.sense.name)


def without_constant(side: Syntax) -> Syntax | None:
    """The side, if it has a `+ const`, without that."""
    kept = [term for term in side.items("sum") if term.unsigned.text not in CONSTANTS]
    if len(kept) == len(side.items("sum")):
        return None
    return joined("sum", kept) if kept else Syntax("number", "0", (), side.span)


def facts_of(cast: Cast, values: Values) -> Facts:
    facts, passage = Facts(cast, values), cast.labels.passage
    facts.aliases.update(values.owners)
    own = {x.sense.name for x in passage.phrases("density")}
    if len(own) == 1 and not facts.aliases:
        facts.aliases |= own
    for link in cast.hypotheses:
        if _Sorter(facts, link).is_stated():
            facts.stated.add(link)
    return facts


class _Sorter:
    def __init__(self, facts: Facts, link: Link) -> None:
        self.facts, self.cast, self.link = facts, facts.cast, link

    def is_stated(self) -> bool:
        facts, link, sign = self.facts, self.link, self.link.sign.text
        side = as_phrase(link.left, "statement")
        if side and side.sense.name == "said":
            return True
        if side and sign in LAW_SIGNS:
            return self._law(side)
        if side and sign in ("\\perp", INDEPENDENT):
            return self._independence()
        if self._is_true_of_any_density():
            return True
        if sign in ("=", "\\propto", *DEFINING_SIGNS) and (self._density() or self._completes()):
            return True
        if any(
            d.link is link and d.kind not in ("range", "set") for d in self.cast.usage.declarations
        ):
            return False
        if sign == "=" and any(as_phrase(x, *MOMENTS) for x in (link.left, link.right)):
            facts.moments.append(link)
        elif sign == "\\in":
            return self._membership()
        elif has_phrase(link.place, "density", *MOMENTS):
            return False
        elif random := self.cast.random_in(link.left, link.right):
            return self._pointwise(random)
        return False

    def _add(self, name: str, fact: LawFact) -> None:
        keys = (
            self.cast.random_in(fact.subject)
            if not as_phrase(fact.subject, "statement")
            else [self.cast.key(fact.subject)]
        )
        if len(keys) != 1 or self.cast.definition(fact.subject):
            message = f"a law is assumed only of an undefined symbol, not of `{fact.subject.tex}`"
            raise MathError(
                "unsupported",
                message,
                self.link.extent,
                "give the law to the symbols that it is made of",
            )
        earlier = self.facts.laws[name].get(keys[0], [])
        is_case = fact.value is not None or any(map(_is_case, fact.given))
        kept = [
            x
            for x in earlier
            if is_case
            and (x.value or any(map(_is_case, x.given)))
            and x.link.left.tex != fact.link.left.tex
        ]
        self.facts.laws[name][keys[0]] = [*kept, fact]

    def _law(self, side: Phrase) -> bool:
        facts, link, sign = self.facts, self.link, self.link.sign.text
        law = link.right if isinstance(link.right, Phrase) else None
        name = facts.law_name(side)
        for subject in side.main:
            key = self.cast.key(subject)
            if index_letters(subject) or as_phrase(subject, "statement"):
                facts.samples[key] = (
                    INDEPENDENTLY
                    if facts.samples.get(key) == INDEPENDENTLY and sign == "\\sim"
                    else sign
                )
            is_spelt_out = law and any(_spells_out(x, law) for x in facts.laws[name].get(key, ()))
            if (law or sign == IDENTICALLY) and not is_spelt_out:
                self._add(name, LawFact(link, subject, side.given, law))
        if sign != "\\sim":
            self._mutually(name, [(x,) for x in side.main], side.given)
        return True

    def _mutually(
        self, name: str, sides: list[tuple[Syntax, ...]], given: tuple[Syntax, ...]
    ) -> None:
        for at in range(1, len(sides)):
            before = tuple(x for side in sides[:at] for x in side)
            self.facts.separations[name].append(Separation(self.link, before, sides[at], given))

    def _independence(self) -> bool:
        """`X ⊥ Y ⊥ Z` is mutual."""
        chain = [
            x
            for x in self.cast.hypotheses
            if x.chain == self.link.chain and x.sign.span.formula == self.link.sign.span.formula
        ]
        sides = [x for node in sides_of(chain) if (x := as_phrase(node, "statement"))]
        if not all(
            self.cast.key(x) in self.cast.parts for one in sides for x in (*one.main, *one.given)
        ):
            return False
        keys = [self.cast.key(x) for one in sides for x in one.main]
        if len(set(keys)) < len(keys):
            message = (
                "independence between members of one family is read only as mutual independence"
            )
            hint = f"write `X_1, \\dots, X_n {ALL_INDEPENDENT}`"
            raise MathError("unsupported", message, self.link.extent, hint)
        if self.link is chain[0]:
            self._mutually(MAIN, [one.main for one in sides], sides[-1].given)
        return True

    def _is_true_of_any_density(self) -> bool:
        """`q(z) > 0` and `∫ q(z) dz = 1` only say that `q` is one."""
        link = self.link
        over = as_phrase(link.left, "over")
        density = as_phrase(over.main[0] if over else link.left, "density")
        written = [x.tex for x in density.main] if density else []
        if (
            density is None
            or any("=" in x or "<" in x for x in written)
            or any(map(self._is_event, density.main))
        ):
            return False
        if not all(name_of(x) or equation(x) for x in density.main):
            return False
        if over:
            return (link.sign.text, link.right.tex) == ("=", "1") and written == [over.extra[0].tex]
        return link.sign.text in (">", "\\ge") and link.right.tex == "0"

    def _completes(self) -> bool:
        """`p(C_1) + p(C_2) = 1` and `Σ_k p(C_k) = 1` say that there are no other values."""
        link = self.link
        terms = [term.items("product")[-1] for term in link.left.items("sum")]
        found = [
            equation(x.main[0])
            for term in terms
            if (x := as_phrase(term, "density")) and len(x.main) == 1 and not x.given
        ]
        owners = {sides[0].tex for sides in found if sides}
        if (
            link.right.tex != "1"
            or len(found) < len(terms)
            or len(owners) != 1
            or not owners <= self.facts.values.numbered
        ):
            return False
        mentioned = {
            sides[1].tex
            for x in self.cast.labels.passage.phrases("event")
            if (sides := equation(x)) and sides[0].tex in owners
        }
        if link.left.kind == "sum" and mentioned != {sides[1].tex for sides in found if sides}:
            return False
        self.facts.values.complete |= owners
        return True

    def _density(self) -> bool:
        facts, link = self.facts, self.link
        left, right = link.left, link.right
        factors = left.items("product")
        is_logarithm = len(factors) == 2 and factors[0].text == "ln"
        density = as_phrase(factors[-1] if is_logarithm else left, "density")
        if density is None or not density.main:
            return link.sign.text == "=" and self._factorises(right, left)
        name = facts.law_name(density)
        if any(facts.law_name(x) == name for x in phrases_in(right, "density")):
            return (
                link.sign.text == "="
                and not is_logarithm
                and (self._factorises(left, right) or self._factorises(right, left))
            )
        if link.sign.text == "=" and not is_logarithm and self._named_factors(name, density):
            return True
        if density.sense.head == "F":
            self._refuse_distribution_function(density)
        subject, value = equation(density.main[0]) or (density.main[0], None)
        part = self.cast.parts.get(self.cast.key(subject))
        if len(density.main) > 1 or part is None or not name_of(subject):
            if all(map(name_of, density.main)) and not any(
                self.cast.parts[x].is_event for x in self.cast.random_in(*density.main)
            ):
                message = "a formula for the joint density of several variables is not checked"
                raise MathError(
                    "unsupported",
                    message,
                    link.extent,
                    "give one for each variable, given the earlier ones",
                )
            return False
        if value or part.is_event:
            # Only a probability that varies with something needs building. Others are solved for.
            varying = [
                x for x in (*density.given, *density.extra) if name_of(x) and not self._is_event(x)
            ]
            if (
                not varying
                or part.is_family
                or any(isinstance(x, Phrase) or self._is_event(x) for x in density.given)
            ):
                return False
            value = value or Syntax("number", "1", (), subject.span)
        formula = without_constant(right) if is_logarithm else None
        is_normalised = formula is None and link.sign.text != "\\propto"
        fact = LawFact(
            link,
            subject,
            density.given + density.extra,
            None,
            formula or right,
            value,
            is_logarithm,
            is_normalised,
        )
        self._add(name, fact)
        return True

    def _refuse_distribution_function(self, stated: Phrase) -> None:
        """Its formula would be met at one point only, which is too little for anything else."""
        has_variable = not {*letters_in(self.link.right)}.isdisjoint(letters_in(stated.main[0]))
        asked = self.cast.labels.passage.phrases("density", *MOMENTS)
        if has_variable and any(x.tex != stated.tex for x in asked):
            message = "a law that is given by its distribution function is not checked"
            hint = "give its density, as in `given: $f_X(x) = …$`"
            raise MathError("unsupported", message, self.link.extent, hint)

    def _is_event(self, item: Syntax) -> bool:
        part = self.cast.parts.get(self.cast.key(item))
        return bool(part and part.is_event)

    def _named_factors(self, name: str, density: Phrase) -> bool:
        """`p(μ, τ) = N(μ; 0, 1/τ) Gam(τ; a, b)`, or a product over a family."""
        factors = self.link.right.factors
        is_sample = factors[0].base.text == "prod" and len(factors) == 2
        laws = [x for factor in factors[is_sample:] if (x := as_phrase(factor, "law")) and x.main]
        keys = [self.cast.key(law.main[0]) for law in laws]
        if len(laws) < len(factors) - is_sample or sorted(keys) != sorted(
            map(self.cast.key, density.main)
        ):
            return False
        for law, key in zip(laws, keys, strict=True):
            others = tuple(
                x for x in density.main if self.cast.key(x) in self.cast.random_in(*law.extra)
            )
            self._add(
                name, LawFact(self.link, law.main[0], density.given + density.extra + others, law)
            )
            if is_sample:
                self.facts.samples[key] = INDEPENDENTLY
        for at, law in enumerate(laws):
            used = self.cast.random_in(*law.extra)
            apart = tuple(
                x.main[0]
                for x in laws[:at]
                if self.cast.key(x.main[0]) not in used
                and keys[at] not in self.cast.random_in(*x.extra)
            )
            if apart:
                parents = tuple(x for x in density.main if self.cast.key(x) in used)
                self.facts.separations[name].append(
                    Separation(self.link, law.main, apart, density.given + parents)
                )
        return True

    def _factorises(self, whole: Syntax, product: Syntax) -> bool:
        """Each factor says that its variables do not depend on the earlier ones that it omits."""
        cast, left = self.cast, as_phrase(whole, "density")
        written = product.factors
        is_sample = written[0].base.text == "prod" and len(written) == 2
        factors = [x for node in written[is_sample:] if (x := as_phrase(node, "density"))]
        if left is None or len(factors) < len(written) - is_sample or len(factors) > _MOST_FACTORS:
            return False
        name = self.facts.law_name(left)

        def variables(items: tuple[Syntax, ...]) -> dict[str, Syntax]:
            named = [sides[0] if (sides := equation(x)) and name_of(sides[1]) else x for x in items]
            return {
                cast.key(x): x
                for x in named
                if cast.key(x) in cast.parts or (has_phrase(x) and not as_phrase(x, "statement"))
            }

        items = [x for density in (left, *factors) for x in variables(density.main + density.given)]
        if (
            any(self.facts.law_name(x) != name for x in factors)
            or not set(items) <= cast.parts.keys()
        ):
            return False
        if is_sample:
            (key,), conditions = variables(left.main), variables(factors[0].given)
            is_whole = as_phrase(left.main[0], "statement") or not index_letters(left.main[0])
            if (
                not is_whole
                or variables(factors[0].main).keys() != {key}
                or conditions.keys() != variables(left.given).keys()
                or key in conditions
            ):
                return False
            self.facts.samples[key] = INDEPENDENTLY
            self._add(name, LawFact(self.link, factors[0].main[0], tuple(conditions.values())))
            return True
        if any(key.endswith("_") for key in items):
            return False
        for order in permutations(factors):
            known, found = variables(left.given), []
            for factor in order:
                own, kept = variables(factor.main), variables(factor.given)
                if not kept.keys() <= known.keys() or own.keys() & known.keys():
                    break
                omitted = tuple(x for key, x in known.items() if key not in kept)
                found += [
                    Separation(self.link, tuple(own.values()), omitted, tuple(kept.values()))
                ] * bool(omitted)
                known |= own
            else:
                if known.keys() == variables(left.main + left.given).keys():
                    self.facts.separations[name] += found
                    return True
        return False

    def _membership(self) -> bool:
        link, facts = self.link, self.facts
        keys = [self.cast.key(x) for x in subjects(link.left)]
        if is_listing(link.right):
            facts.listed |= {key: link.right for key in keys if key in self.cast.parts}
        elif link.right.base.kind == "bracket" or link.right.sub or "+" in link.right.tex:
            facts.pointwise += [link] * any(key in self.cast.parts for key in keys)
        return False

    def _pointwise(self, random: list[str]) -> bool:
        link, facts = self.link, self.facts
        key = self.cast.key(link.left)
        if (
            link.sign.text == "="
            and name_of(link.left)
            and key in random
            and key not in self.cast.random_in(link.right)
            and len(random) > 1
        ):
            facts.equations[key] = link
            return True
        factors = link.left.items("product")
        is_count = len(factors) == 2 and factors[0].base.text == "sum" and link.right.tex == "1"
        if is_count and random[0] in facts.listed and facts.listed[random[0]].sups:
            facts.one_hot.add(random[0])
            return True
        if link.sign.text in _AT_EACH_OUTCOME:
            facts.pointwise.append(link)
        return False


def _is_case(item: Syntax) -> bool:
    return isinstance(item, Phrase) and item.sense.name != MEMBERS


def is_listing(space: Syntax) -> bool:
    """A set of whole numbers or of listed values, as against an interval."""
    base = space.base
    if base.kind == "bracket":
        return base.is_bracket("\\{") or (base.is_bracket("[") and base.parts[0].kind != "list")
    return base.text in names.INTEGER_SETS and all(sup.kind == "mark" for sup in space.sups)
