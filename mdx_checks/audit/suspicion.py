"""Whether a false step is a slip, or only leans on something that the page does not state.

Most false steps are the second kind. One is a suspect only on evidence that chance would rarely
give: a small edit that makes it hold, or rows on both sides of it that agree with each other.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass

from mdx_checks.audit import terms
from mdx_checks.audit.attempts import NOT_FUNCTIONS, Attempt, Surroundings, restatements
from mdx_checks.audit.chains import Passage, links_in
from mdx_checks.audit.facts import Fact
from mdx_checks.audit.presuming import PageUsage
from mdx_checks.audit.trying import Tried, Trier
from mdx_checks.core.context import names
from mdx_checks.core.context.heads import is_numeral
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.model.audited import Assessment
from mdx_checks.model.problem import Counterexample, Formula, Repair, RepairKind

_MOST_ADVISED = 3
# A slip brings in one wrong letter for one right one, and another may cancel.
_MOST_UNBALANCED = 3
# In symbols and numbers. A smaller step is one edit from many things, and a large one from few.
_SMALL, _MIDDLING, _LARGE = 6, 10, 24
# A decimal that is nearer than this has been rounded.
_ROUNDING = 0.06
_OTHER_ARITHMETIC = re.compile(
    r"mod\b|modul|\\equiv|≡|[取模]模|模意义|同余|합동|\bxor\b|异或|进制", re.IGNORECASE
)
# A percentage, a convolution, a set of numbers as an operand, and a coefficient of a series.
_OTHER_MEANING = re.compile(
    r"\\%|\\ast\b|(?<![\\a-z])[a-z]\s*\\math(?:bb|bf)\s*\{?Z|(?:\[|\\lbrack)\s*[xz]\^"
)
# Many an author means `a / (b \\cdot c)` by it.
_SLASH_THEN_DOT = re.compile(r" / \S+ \\cdot")
_DECIMAL = re.compile(r"\d\.\d|10\^")
# An author means to drop a term or to rename a letter far more often than to do these.
_TELLING = ("sign", "number", "power", "limit")
_OFTEN_MEANT = ("term", "letter", "index")
# In formulas: a name that has had several values keeps the latest for this long.
_NEAR = 6
_ROW = "the expressions before and after its right side agree with each other, and it with neither"
_NEIGHBOUR_STRENGTH = 20


@dataclass(frozen=True)
class Suspicion:
    """`facts` are all the page's, later ones too. `support` counts the chain's confirmed steps.

    On a page that `is_tidy`, few steps are false, so that one which is stands out.
    """

    trier: Trier
    usage: PageUsage
    facts: Sequence[Fact]
    around: Surroundings
    support: int
    is_tidy: bool

    def assessment(
        self, tries: list[Tried], bridged: Callable[[], Tried | None]
    ) -> Assessment | None:
        """None if the step is simply open.

        `bridged` tries its left side against the right side of the next step.
        """
        likely = [x for x in tries if x.is_refuted and not any(self._doubts(x))]
        likely.sort(
            key=lambda x: (len(x.attempt.unbalanced), x.attempt.is_variant, len(x.attempt.facts))
        )
        for tried in likely[: 1 if terms.is_costly(self.around.step) else _MOST_ADVISED]:
            advised = self.trier.tried(tried.attempt, tried.presumed, advise=True)
            repairs = advised.result.repairs
            if other := next((x for x in repairs if x.kind in ("hypothesis", "layout")), None):
                return Assessment(
                    "open", other.kind, f"the page does not say so, but {other.advice}"
                )
            if repairs and repairs[0].is_edit and (found := self._by_edit(advised, repairs[0])):
                return found
        whole = next((x for x in likely if not x.attempt.is_variant and x.code == "refuted"), None)
        if whole and is_numeral(self.around.step.left) and is_numeral(self.around.step.right):
            return self._by_arithmetic(whole)
        return self._by_neighbours(whole, bridged) if whole else None

    @property
    def _is_weak(self) -> bool:
        """Whether nothing but the edit says that the step was meant to be a plain identity."""
        return not (self.support or self.is_tidy or _size(self.around.step) >= _LARGE)

    def _by_edit(self, tried: Tried, repair: Repair) -> Assessment | None:
        attempt = tried.attempt
        mended = next(iter(links_in(Formula(repair.mended))), None)
        if mended is None or any(self._edit_doubts(attempt, repair.kind, mended)):
            return None
        # Only the facts that the mended step needs have a part in the finding.
        needed = self.trier.pruned(tried._replace(attempt=attempt._replace(step=mended))).attempt
        is_telling = (
            repair.kind in _TELLING
            and len(self.around.chain.links) > 1
            and _size(self.around.step) > _SMALL
        )
        shaky = [fact for fact in needed.facts if not self._is_firm(fact)]
        if shaky and not (is_telling and all(map(self.around.is_displayed, shaky))):
            return None
        is_plain = self.is_tidy and _size(self.around.step) >= _MIDDLING
        is_leaning = any(x.kind != "trait" and x not in self.around.cited for x in needed.facts)
        if repair.kind in _OFTEN_MEANT and is_leaning and not (self.support or is_plain):
            return None
        tried = tried._replace(attempt=needed._replace(step=attempt.step))
        return self._suspect(tried, repair.kind, repair.advice)

    def _by_arithmetic(self, tried: Tried) -> Assessment | None:
        """Between numbers, the edit is to write the right one."""
        step = tried.attempt.step
        has_lists = any(x.kind == "list" for x in step.left.walk()) != any(
            x.kind == "list" for x in step.right.walk()
        )
        if step.sign.text != "=" or has_lists or _size(step) < 3:
            return None
        return self._suspect(tried, "number", "")

    def _by_neighbours(
        self, tried: Tried, bridged: Callable[[], Tried | None]
    ) -> Assessment | None:
        """If the rows before and after agree by calculation, and with no further facts."""
        attempt = tried.attempt
        is_new = attempt.unbalanced & terms.symbols_in(attempt.step.right).keys()
        if (
            is_new
            or self._defining(attempt.unbalanced)
            or is_numeral(attempt.step.right)
            or not (bridge := bridged())
        ):
            return None
        step = bridge.attempt.step
        is_calculated = terms.spelling(step.left) != terms.spelling(step.right)
        if (
            is_calculated
            and not is_numeral(step.right)
            and {*bridge.attempt.facts} <= {*attempt.facts}
        ):
            return self._suspect(tried, "row", _ROW)
        return None

    def _defining(self, symbols: Set[str]) -> list[Fact]:
        """What the page says anywhere that these stand for, which may make the difference."""
        values = (x for x in self.facts if x.kind == "value" and not is_numeral(x.link.right))
        return [fact for fact in values if fact.subjects & symbols]

    def _doubts(self, tried: Tried) -> Iterator[bool]:
        """Signs that the step was never meant as an identity, or was not judged as it was meant."""
        around, attempt = self.around, tried.attempt
        step, chain, written = around.step, around.chain, around.written
        yield around.is_restated or step.hedged or bool(step.alternatives)
        yield not set(around.beside) <= set(attempt.facts)
        yield any(span.formula == step.sign.span.formula for span in chain.passage.omitted)
        yield len(attempt.unbalanced) > _MOST_UNBALANCED
        yield bool(_OTHER_ARITHMETIC.search(written.lead_in + written.maths.tex))
        yield bool(_OTHER_MEANING.search(written.maths.tex))
        yield is_numeral(step.left) and "\\log" in written.maths.tex  # Its base may be 2.
        yield bool(_DECIMAL.search(step.tex)) and _is_rounded(tried.result.counterexample)
        yield attempt.is_part and _is_argument(attempt.step, step)
        yield bool(_SLASH_THEN_DOT.search(step.tex))
        yield _takes_call_for_product(attempt)
        is_set_to = is_numeral(step.right) != is_numeral(step.left)
        yield is_set_to and _size(attempt.step) < _SMALL
        is_chained = len(chain.links) > 1 and (written.maths.display or self.support)
        if not (is_chained or self._follows_on(attempt)):
            yield from self._doubts_alone(attempt)

    def _follows_on(self, attempt: Attempt) -> bool:
        """Whether the step is a row of a calculation, and was tried as following the row above."""
        around = self.around
        above = [fact for fact in around.previous() if fact in attempt.facts]
        if not (above and above[0].chain and around.written.maths.display):
            return False
        is_arrowed = around.chain.links[0].connective not in ("", "\\land")
        is_below = above[0].chain.passage is around.chain.passage
        return (is_arrowed or is_below) and _size(around.step) >= _SMALL

    def _doubts_alone(self, attempt: Attempt) -> Iterator[bool]:
        """With no chain round it, a relation is more often a condition or a new case."""
        step, is_display = self.around.step, self.around.written.maths.display
        if _size(step) >= _LARGE and is_display:
            return
        yield step.sign.text != "=" and not (is_display and _size(step) > _SMALL)
        yield bool(attempt.unbalanced) or attempt.is_variant
        yield any(map(terms.is_name, (step.left, step.right)))
        yield any(self._unknown_calls(side, attempt) for side in (step.left, step.right))
        yield (
            any(x.is_bracket("[", "\\{") or x.kind == "list" for x in step.left.walk())
            and not is_display
        )
        for fact in attempt.facts:
            is_said_again = terms.leaves(fact.link.left) == terms.leaves(step.left)
            yield is_said_again or (fact.kind == "equation" and not terms.is_head(fact.link.left))

    def _is_firm(self, fact: Fact) -> bool:
        """Whether a fact is surely meant to hold here, and was not said of another case."""
        around = self.around
        if fact.link.sign.text == "\\perp" and fact.chain:
            return bool(fact.symbols & self.usage.arrays)  # Of numbers, it says "coprime".
        if (
            fact in (*around.cited, *around.beside)
            or fact.kind == "trait"
            or fact in around.previous()
        ):
            return True
        if fact.kind == "inequality" or not terms.is_head(fact.link.left):
            return False
        is_case = is_numeral(fact.link.right) or terms.is_name(fact.link.right)
        if is_case and not (around.is_displayed(fact) or self.is_tidy):
            return False
        rivals = {id(x.chain) for x in around.earlier if x.link.left.tex == fact.link.left.tex}
        is_near = around.step.sign.span.formula - fact.formula <= _NEAR
        return len(rivals) == 1 or (is_near and not is_numeral(fact.link.right))

    def _edit_doubts(self, attempt: Attempt, kind: RepairKind, mended: Link) -> Iterator[bool]:
        """Signs that the edit only undoes what the author meant to do in this step."""
        step = attempt.step
        is_left = step.left.tex != mended.left.tex
        old, new = (step.left, mended.left) if is_left else (step.right, mended.right)
        before, after = terms.symbols_in(old), terms.symbols_in(new)
        yield kind == "relation" and not (
            step.sign.text != "=" and self.support and self.around.written.maths.display
        )
        has_arrays = any(x in self.usage.arrays or names.is_bold(x) for x in before)
        yield kind in ("order", "transpose") and not (has_arrays or attempt.givens)
        if self._is_weak:
            is_plain = kind in _TELLING or (kind == "factor" and before == after)
            is_among_rows = (
                self.around.written.maths.display and _count(self.around.chain.passage) > 1
            )
            yield _size(step) < _MIDDLING and not (is_among_rows and kind in ("sign", "number"))
            yield not is_plain and len(self.around.chain.links) == 1
            yield kind in _OFTEN_MEANT and before.keys() != after.keys()
        # Its letters may be whole numbers, and a factor of 0 mends anything.
        yield "\\lfloor" in step.tex and kind not in _TELLING
        yield (
            kind == "number"
            and terms.leaves(new)["0"] > terms.leaves(old)["0"]
            and "matrix" not in old.tex
        )
        yield kind == "operator" and (
            attempt.is_part or bool(names.IDENTITIES & terms.leaves(old).keys())
        )
        yield _cancels(new) and not _cancels(old)
        yield kind == "factor" and terms.size(new) - terms.size(old) > _SMALL // 2
        yield kind == "operator" and new.tex.count("|") > old.tex.count("|")
        yield terms.size(new) - terms.size(old) > _SMALL
        # The mended step would say nothing.
        yield terms.spelling(mended.left) == terms.spelling(mended.right) and kind not in _TELLING
        yield terms.spelling(mended.left) == terms.spelling(mended.right) and not self.support
        is_rearranged = terms.leaves(mended.left) == terms.leaves(mended.right)
        yield is_rearranged and (kind in _OFTEN_MEANT or _size(step) < _SMALL)
        yield kind in _OFTEN_MEANT and _size(self.around.step) <= _SMALL
        yield bool(restatements(attempt.givens, mended))
        is_set_to_zero = "0" in (step.left.tex, step.right.tex) and bool(before)
        yield (
            is_set_to_zero
            and (kind not in ("sign", "power") or not attempt.facts)
            and not self.support
        )
        # The left side is then a fact's own text, and the step may be another case of it.
        yield is_left and any(
            x.link.left.tex in self.around.step.left.tex
            for x in attempt.facts
            if x not in attempt.givens
        )
        yield self._unknown_calls(mended.left, attempt) != self._unknown_calls(
            mended.right, attempt
        )
        if kind in ("letter", "index"):
            changed = {*(before - after), *(after - before)}
            yield any(
                changed <= fact.symbols for fact in self._defining(changed & attempt.unbalanced)
            )
            yield _is_substitution(before - after, after - before)
            yield is_left and bool(
                before.keys() - after.keys() - terms.symbols_in(step.right).keys()
            )
        else:
            # A symbol that comes or goes may be 0 or 1.
            yield bool((before.keys() ^ after.keys()) & attempt.unbalanced) or bool(
                after.keys() - terms.symbols_in(step.left, step.right).keys()
            )

    def _unknown_calls(self, side: Syntax, attempt: Attempt) -> set[str]:
        """If the sides differ in these, the step rests on what the functions are."""
        known = {
            terms.stem(x) for fact in attempt.facts if fact.kind != "trait" for x in fact.symbols
        }
        return {
            head.tex + bracket.base.tex
            for node in side.walk()
            for head, bracket in terms.calls_among(node)
            if terms.symbol_of(head) in self.usage.functions or bracket.base.is_bracket("[")
            if head.base.tex not in NOT_FUNCTIONS and head.base.tex not in known
        }

    def _suspect(self, tried: Tried, reason: str, edit: str) -> Assessment:
        attempt = tried.attempt
        for number, call in attempt.renamed:
            edit = edit.replace(number, call)
        message = "this step is false"
        if attempt.is_part:
            message = f"the sides differ only in `{attempt.step.tex}`, which is false"
        message += "".join(f", with `{number}` for `{call}`" for number, call in attempt.renamed)
        strength = min(_size(attempt.step), _LARGE) + _NEIGHBOUR_STRENGTH * min(self.support, 2)
        strength -= _SMALL * (len(attempt.facts) + attempt.is_variant + (reason in _OFTEN_MEANT))
        return Assessment(
            "suspect",
            reason,
            message,
            tried.grounds,
            tried.presumed,
            edit,
            tried.result.counterexample,
            strength,
        )


def _count(passage: Passage) -> int:
    return sum(len(chain.links) for chain in passage.chains)


def _size(step: Link) -> int:
    return terms.size(step.left) + terms.size(step.right)


def _is_substitution(gone: Counter[str], come: Counter[str]) -> bool:
    """A mean for its members, or an estimate for what it estimates, is seldom a slip."""
    if any(map(terms.is_member, gone)) != any(map(terms.is_member, come)):
        return True
    letters = [{names.letter_of(terms.stem(x)) for x in side} for side in (gone, come)]
    styles = [{(terms.stem(x), "^{*}" in x) for x in side} for side in (gone, come)]
    return letters[0] == letters[1] and styles[0] != styles[1]


def _cancels(side: Syntax) -> bool:
    """Whether a term is both added and taken away."""
    sums = ([x.tex for x in node.parts] for node in side.walk() if node.kind == "sum")
    return any("-" + term in written for written in sums for term in written)


def _takes_call_for_product(attempt: Attempt) -> bool:
    """Nobody brackets one letter to multiply by it, but `x(t)` is read so beside a bare `x`."""
    links = [attempt.step, *(fact.link for fact in attempt.givens)]
    nodes = [x for link in links for side in (link.left, link.right) for x in side.walk()]
    calls = [call for node in nodes for call in terms.calls_among(node)]
    called = {
        head.tex
        for head, bracket in calls
        if bracket.base.parts[0].kind in ("name", "script", "number")
    }
    heads = {head for head, _ in calls}
    heads |= {head.base for head in heads}
    return "\\pi" in called or any(x.tex in called and x not in heads for x in nodes)


def _is_argument(part: Link, whole: Link) -> bool:
    """A function may well have one value at two places."""
    calls = (bracket for node in whole.left.walk() for _, bracket in terms.calls_among(node))
    return any(part.left.tex in x.tex and x.base.tex not in whole.right.tex for x in calls)


def _is_rounded(example: Counterexample | None) -> bool:
    if example and example.left and example.right:
        with suppress(ValueError):
            left, right = (
                [complex(x.replace("i", "j")) for row in side.rows for x in row]
                for side in (example.left, example.right)
            )
            gap = max(abs(a - b) for a, b in zip(left, right, strict=True))
            return gap <= _ROUNDING * max(map(abs, left + right))
    return True
