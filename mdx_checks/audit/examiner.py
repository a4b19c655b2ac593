"""The finding on each step of a page."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, zip_longest
from typing import NamedTuple

from mdx_checks.audit import terms
from mdx_checks.audit.attempts import Attempt, Surroundings, speaks_of_chance
from mdx_checks.audit.chains import TOO_DEEP, Chain, Derivation, passages_of
from mdx_checks.audit.facts import EQUALITIES, NOT_FUNCTIONS, Fact, facts_of, is_statement
from mdx_checks.audit.manuscript import Manuscript
from mdx_checks.audit.presuming import PageUsage, counts_in
from mdx_checks.audit.slips.false_step import FalseStep
from mdx_checks.audit.slips.miscopies import Originals
from mdx_checks.audit.slips.suspicion import Suspicion
from mdx_checks.audit.trying import Tried, Trier
from mdx_checks.audit.vacuity import is_vacuous
from mdx_checks.audit.variants import part_of, without_calls
from mdx_checks.core.context import names
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.model import limits
from mdx_checks.model.audited import DEFINITION, Assessment, AuditedStep
from mdx_checks.model.diagnostics import Diagnostic, Span

# After these, other facts would fare no better.
_UNREADABLE = ("unsupported", "unknown-notation", "syntax")
_FINAL = (*_UNREADABLE, "limit")
# A slip can also leave a side with no value, as when a lost sign makes a series diverge.
_VALUELESS = ("dots", "convergence", "undefined-everywhere", "index", "size", "shapes", "ambiguous")
# So many sides before and after a step are searched for what it was copied from.
_NEARBY = 20
# Each function that is not defined doubles the ways to read a step.
_MOST_CALLS = 2
# Most edits mend nothing, so each gets only the likeliest attempts.
_MOST_ATTEMPTS_IF_MENDED, _MOST_LONE_IF_MENDED = 3, 1
_DEFINITION = Assessment("open", DEFINITION, "this declares or defines something")
_UNSTATED = Assessment(
    "open", "unstated", "this step rests on something that the page's maths does not state"
)
_SPECIAL_CASE = Assessment(
    "open",
    "special case",
    "this holds with the page's facts, but they would also hide a slip in it",
)
# A page is tidy if half of its steps are confirmed, or if it has no more than these.
_FEW = 12
_LONGEST_REASON = 60
_QUOTED = re.compile(r"`[^`]*`")


class _Form(NamedTuple):
    """What the attempts at a step share with those at its mended forms, which cost as much."""

    sign: Syntax
    facts: tuple[Fact, ...]
    is_part: bool
    is_renamed: bool


class Examiner:
    def __init__(self, manuscript: Manuscript, trier: Trier) -> None:
        self._manuscript, self._trier = manuscript, trier
        self._passages = list(passages_of(manuscript.formulas))
        self._chains = [chain for passage in self._passages for chain in passage.chains]
        self._facts = facts_of(manuscript, self._chains)
        links = [link for chain in self._chains for link in chain.links]
        self._sides = list(dict.fromkeys(x for link in links for x in (link.left, link.right)))
        self._usage = PageUsage(self._sides)
        self._unreadable: set[Fact] = set()
        self._vacuous: set[Link] = set()
        self._too_costly: set[_Form] = set()
        self._false: dict[Link, tuple[Surroundings, list[Tried]]] = {}

    def steps(self) -> list[AuditedStep]:
        """All are tried first, since a suspect is known partly by the steps round it."""
        said = {link: self._assessed(chain, link) for chain in self._chains for link in chain.links}
        claims = [x for x in said.values() if x.reason != DEFINITION]
        is_tidy = len(claims) <= max(_FEW, 2 * sum(x.status == "confirmed" for x in claims))
        for chain in self._chains:
            self._look_for_slips(chain, said, is_tidy)
        found = []
        for passage in self._passages:
            found += [self._placed(passage, x, x, _unread(why)) for x, why in passage.lost]
            links = (link for chain in passage.chains for link in chain.links)
            found += [self._placed(passage, x.sign.span, x.extent, said[x]) for x in links]
        return sorted(found, key=lambda step: step.sign)

    def _placed(
        self, passage: Derivation, sign: Span, extent: Span, said: Assessment
    ) -> AuditedStep:
        formulas = self._manuscript.formulas
        written = formulas[sign.formula]
        first, last = (formulas[passage.numbers[n]].maths for n in (0, -1))
        return AuditedStep(
            (written.offset(sign.start), written.offset(sign.end)),
            (written.offset(extent.start), written.offset(extent.end)),
            (first.extent.start, last.extent.end),
            written.maths.display,
            said,
        )

    def _assessed(self, chain: Chain, link: Link) -> Assessment:
        if said := self._unjudged(chain, link):
            return said
        try:
            around = Surroundings(self._manuscript, self._facts, chain, link)
            tries = list(self._tries(around, around.attempts()))
        except RecursionError:
            return _unread(TOO_DEEP)
        failed = [x for x in tries if x.is_refuted] or [x for x in tries if x.code in _VALUELESS]
        if failed and not tries[-1].holds:
            self._false[link] = around, failed
        return self._concluded(around, tries)

    def _look_for_slips(self, chain: Chain, said: dict[Link, Assessment], is_tidy: bool) -> None:
        support = sum(said[x].status == "confirmed" for y in chain.passage.chains for x in y.links)
        is_after_suspect = False
        for link, following in zip_longest(chain.links, chain.links[1:]):
            if link in self._false and is_after_suspect:
                message = "this step starts from the suspect expression before it"
                said[link] = Assessment("open", "follows a suspect", message)
            elif link in self._false:
                around, tries = self._false[link]
                next_false = following if following in self._false else None
                failures = [
                    FalseStep(around, tried, self._usage, self._facts, support, is_tidy, next_false)
                    for tried in sorted(tries, key=_remoteness)
                ]
                confirming = partial(self._confirming, chain)
                originals = self._originals(link, tries, following)
                suspicion = Suspicion(failures, self._trier, confirming, originals)
                said[link] = suspicion.assessment() or said[link]
            is_after_suspect = said[link].status == "suspect"

    def _originals(self, step: Link, tries: list[Tried], following: Link | None) -> Originals:
        facts = (x.link for y in tries for x in y.attempt.facts if x.kind != "trait")
        sources = [following.right] if following else []
        sources += [side for link in dict.fromkeys(facts) for side in (link.left, link.right)]
        at = self._sides.index(step.right)
        return Originals(sources, self._sides[max(at - _NEARBY, 0) : at + _NEARBY])

    def _unjudged(self, chain: Chain, link: Link) -> Assessment | None:
        written = self._manuscript.formulas[link.sign.span.formula]
        if written.is_ignored or (written.block and written.block.kind == "erratum"):
            return Assessment("open", "ignored", "this formula is marked to be left alone")
        if why := chain.passage.refusal(link):
            return _unread(why)
        if is_statement(link) or (written.block and written.maths not in written.block.body):
            return _DEFINITION
        return None

    def _tries(self, around: Surroundings, attempts: Iterable[Attempt]) -> Iterator[Tried]:
        """Until one holds."""
        hopeless: set[str] = set()
        for attempt in attempts:
            if _only_names(attempt):
                continue
            for variant in self._variants(attempt):
                form = _Form(
                    around.step.sign, variant.facts, variant.is_part, bool(variant.renamed)
                )
                if variant.step.tex in hopeless or form in self._too_costly or _only_names(variant):
                    continue
                tried = self._tried(variant)
                tried = self._trier.pruned(tried) if tried.holds else tried
                if tried.holds and is_vacuous(tried, around.chain, self._trier):
                    self._vacuous.add(around.step)
                    break
                yield tried
                if tried.holds:
                    return
                if tried.code == "limit":
                    self._too_costly.add(form)
                if tried.code == "limit" or (tried.code in _FINAL and not tried.attempt.givens):
                    hopeless.add(variant.step.tex)

    def _variants(self, attempt: Attempt) -> list[Attempt]:
        """The step itself comes first, unless it is costly to judge."""
        part, usage = part_of(attempt), self._usage
        plain = [without_calls(x, usage.functions, usage.arrays) for x in (attempt, part) if x]
        variants = [x for x in (plain[0], part, *plain[1:]) if x]
        if plain[0] and len({tex.partition(" ")[0] for _, tex in plain[0].renamed}) > _MOST_CALLS:
            return [x for x in plain if x]
        return [*variants, attempt] if terms.is_costly(attempt.step) else [attempt, *variants]

    def _tried(self, attempt: Attempt) -> Tried:
        """Without the facts that the judge cannot read, and if need be with what use shows."""
        for fact in self._unreadable.intersection(attempt.givens):
            attempt = attempt.without(fact)
        vectors = self._usage.squared_vectors(attempt.step.left, attempt.step.right)
        tried = self._trier.tried(attempt, [f"{x} \\in \\mathbb{{R}}^n" for x in vectors])
        if vectors:
            return tried
        why = tried.result.diagnostic
        if (
            why
            and why.span
            and tried.code in _UNREADABLE
            and why.span.formula in range(len(attempt.givens))
        ):
            self._unreadable.add(attempt.givens[why.span.formula])
            return self._tried(attempt)
        if not tried.holds and tried.code not in _FINAL and (presumed := self._presumed(tried)):
            again = self._trier.tried(attempt, presumed)
            return tried if again.result.verdict == "error" else again
        return tried

    def _presumed(self, tried: Tried) -> list[str]:
        """A capital, or a letter before a bracket, is a number if the page uses it as one."""
        step, givens, usage = tried.attempt.step, tried.attempt.givens, self._usage
        sides = [step.left, step.right, *(fact.link.right for fact in givens)]
        if any(map(speaks_of_chance, sides)):
            return []  # Declared, a random variable would be a constant.
        known = counts_in(*sides).union(
            *(x.subjects for x in givens if x.kind == "value" or x.is_declaration)
        )
        heads = [head for side in sides for x in side.walk() for head, _ in terms.calls_among(x)]
        called = terms.symbols_in(*heads).keys()
        factors = usage.factors & called if tried.code == "ambiguous" else ()
        return [
            f"{symbol} \\in \\mathbb{{R}}"
            for symbol in terms.symbols_in(*sides)
            if symbol in usage.numbers and symbol not in known and not terms.is_member(symbol)
            if names.is_capital(terms.stem(symbol)) or symbol in factors
            if symbol not in called or not any(map(terms.hides_dependence, sides))
        ]

    def _concluded(self, around: Surroundings, tries: list[Tried]) -> Assessment:
        if tries and (last := tries[-1]).holds:
            reason = "given facts" if last.attempt.facts else "by itself"
            return Assessment("confirmed", reason, "this step holds", last.grounds, last.presumed)
        if around.is_restated:
            return Assessment("open", "restatement", "this repeats what the page has stated")
        if around.step in self._vacuous:
            return _SPECIAL_CASE
        wholes = [x for x in tries if not x.attempt.is_variant] or tries
        if _only_names(Attempt(around.step)) or all(x.result.verdict == "assumed" for x in wholes):
            return _DEFINITION
        if any(x.is_refuted for x in wholes):
            return _UNSTATED
        errors = [x for x in wholes if x.result.verdict == "error"]
        why = min(errors, key=lambda x: len(x.attempt.givens)).result.diagnostic
        return _unread(why or Diagnostic("unjudged", "this step could not be judged"))

    def _confirming(self, chain: Chain, step: Link) -> Tried | None:
        """How another step in the place of one of the chain's holds, if it does."""
        around = Surroundings(self._manuscript, self._facts, chain, step)
        balanced = (x for x in around.attempts() if len(x.unbalanced) <= _MOST_LONE_IF_MENDED)
        tries = self._tries(around, islice(balanced, _MOST_ATTEMPTS_IF_MENDED))
        return next((tried for tried in tries if tried.holds), None)


def _remoteness(tried: Tried) -> tuple[int, bool, int]:
    attempt = tried.attempt
    return len(attempt.unbalanced), attempt.is_variant, len(attempt.facts)


def _only_names(attempt: Attempt) -> bool:
    """Whether a side is a name or a call that nothing else speaks of, so that it cannot hold."""
    step = attempt.step
    told = set[str]().union(*(x.symbols for x in attempt.givens if x.kind != "trait"))
    if step.sign.text not in EQUALITIES:
        told = told.union(*(x.symbols for x in attempt.givens))
    for side, other in ((step.left, step.right), (step.right, step.left)):
        is_call = terms.is_call(side) and len(side.parts) == 2 and side is step.left
        is_new = (
            is_call and side.parts[0].base.tex not in NOT_FUNCTIONS and terms.is_plain_call(side)
        )
        name = terms.symbol_of(side.parts[0] if is_new else side)
        if name and not any(
            terms.may_be_one(x, name) for x in told | terms.symbols_in(other).keys()
        ):
            return True
    return False


def _unread(why: Diagnostic) -> Assessment:
    message = why.message
    if why.code == "limit" and f"{limits.WORK:,}" in message:
        message = "this step needs more work than an audit gives to one"
    keeps_quote = why.code == "unknown-notation" and len(message) < _LONGEST_REASON
    reason = message if keeps_quote else _QUOTED.sub("…", message)
    return Assessment("unread", f"{why.code}: {reason}", message)
