"""A judged page on its way through the typesetter."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple

from mdx_checks.document.outcome import Failure, Outcome, failures_of
from mdx_checks.document.page import Extent, Fault, Page
from mdx_checks.document.source import Place
from mdx_checks.model.problem import Formula
from mdx_checks.model.settings import Settings
from mdx_checks.report.findings import Finding, Locator
from mdx_checks.running.cache import Cache
from mdx_checks.site import formulas
from mdx_checks.site.formulas import Arithmatex
from mdx_checks.site.marks import Marks
from mdx_checks.site.typeset import TypesetPage, TypesetterError, submit_page
from mdx_checks.site.typeset.prelude import defined_in, despite_physics, self_contained
from mdx_checks.site.wording import WORDINGS

_MARK_FORMULA = re.compile("\0([0-9]+)\0")
# A sign that may come from a macro, or be part of a longer one, is left as it is.
_PLAIN_SIGN = re.compile(r"[=<>≤≥≠]|\\(?:[lg]eq?|neq?|in|(?:succ|prec)(?:eq)?)")


class Style(NamedTuple):
    """All that decides a page's HTML, besides its text."""

    settings: Settings
    language: str
    arithmatex: Arithmatex


class Rendered(NamedTuple):
    """`pieces` has the HTML of each of the page's formulas, and then of each block's mark.

    `preamble` goes before the first of them.
    """

    pieces: list[str]
    css: str
    steps: int
    preamble: str


class Draft:
    def __init__(
        self,
        page: Page,
        style: Style,
        outcomes: Sequence[Outcome],
        locate: Locator,
        config_file: Path,
        cache: Cache,
    ) -> None:
        self._page, self._style, self._outcomes, self._locate = page, style, outcomes, locate
        self._config_file = config_file
        self._words = WORDINGS[style.language]
        self._formulas = [Formula(maths.tex, maths.display) for maths in page.maths]
        marks = Marks(page, self._words, self._mark_formula)
        self._marks = [marks.of(each, list(map(locate, each.failures))) for each in outcomes]
        self._typeset: Future[TypesetPage] | None = None
        if style.settings.typeset and self._formulas:
            settings, shown = style.settings, self._with_wrong_signs_red()
            if "physics" in settings.packages:
                shown = self._changed_where_checked(shown, despite_physics)
            self._typeset = submit_page(
                shown, settings.macros, settings.packages, settings.tags, cache
            )

    def _mark_formula(self, tex: str) -> str:
        self._formulas.append(Formula(tex, display=False))
        return f"\0{len(self._formulas) - 1}\0"

    def _with_wrong_signs_red(self) -> list[Formula]:
        shown = list(self._formulas)
        numbers = {maths.extent: number for number, maths in enumerate(self._page.maths)}
        for outcome in self._outcomes:
            if outcome.first_refuted:
                formula, start, end = outcome.judgement.steps[outcome.first_refuted - 1].sign
                number = numbers[outcome.question.maths[formula].extent]
                tex, display, _ = shown[number]
                if _PLAIN_SIGN.fullmatch(tex, start, end):
                    red = rf"\mathrel{{\color[RGB]{{229,57,53}}{tex[start:end]}}}"
                    shown[number] = Formula(tex[:start] + red + tex[end:], display)
        return shown

    def finish(self) -> tuple[Rendered, list[Finding]]:
        """Wait for the typesetter. The page may be published only if there are no findings."""
        failures, css = list(failures_of(self._page, self._outcomes)), ""
        findings: list[Finding] = []
        settings, _, arithmatex = self._style
        left, macros = self._formulas, list(settings.macros)
        if not settings.typeset:
            left, macros = self._for_the_sites_script()
        pieces = [formulas.arithmatex_markup(each, arithmatex) for each in left]
        if self._typeset:
            try:
                typeset = self._typeset.result()
            except TypesetterError as error:
                failures.append(Failure(Fault("typesetter-stopped", str(error), Extent(0, 0))))
            else:
                failures += self._rejected(typeset)
                findings += self._rejected_macros(typeset)
                css = typeset.css
                pieces = [
                    formulas.typeset_markup(formula, html, self._words)
                    for formula, html in zip(self._formulas, typeset.html, strict=True)
                ]
        marks = [_MARK_FORMULA.sub(lambda at: pieces[int(at[1])], mark) for mark in self._marks]
        steps = sum(len(outcome.judgement.steps) for outcome in self._outcomes)
        preamble = ""
        if self._formulas and not settings.typeset:
            preamble = formulas.hidden_macros(macros, arithmatex)
        rendered = Rendered(pieces[: len(self._page.maths)] + marks, css, steps, preamble)
        return rendered, findings + list(map(self._locate, failures))

    def _for_the_sites_script(self) -> tuple[list[Formula], list[str]]:
        """The formulas and the site's macros. What the checker read brings our shorthands along."""
        page, macros = self._page, self._style.settings.macros
        taken = defined_in([*macros, *(maths.tex for maths in page.maths)])
        left = self._changed_where_checked(self._formulas, lambda tex: self_contained(tex, taken))
        return left, [self_contained(macro, taken) for macro in macros]

    def _changed_where_checked(
        self, shown: Sequence[Formula], change: Callable[[str], str]
    ) -> list[Formula]:
        """That is in blocks, and in their marks, whose formulas follow the page's."""
        page = self._page
        checked = {maths for block in page.blocks for maths in (*block.givens, *block.body)}
        return [
            formula._replace(tex=change(formula.tex))
            if index >= len(page.maths) or page.maths[index] in checked
            else formula
            for index, formula in enumerate(shown)
        ]

    def _rejected(self, typeset: TypesetPage) -> list[Failure]:
        maths = self._page.maths
        # The checker has a better word for a formula that it could not read either.
        reported = {
            each.extent
            for outcome in self._outcomes
            if outcome.failures and outcome.judgement.verdict == "error"
            for each in (*outcome.block.givens, *outcome.block.body)
        }
        hint = r"mend the TeX; if these are dollar signs and not maths, write `\$`"
        faults = [
            Fault("bad-tex", f"MathJax rejects this: {message}", maths[index].extent, (hint,))
            for index, message in typeset.errors
            if index < len(maths) and maths[index].extent not in reported
        ]
        return list(map(Failure, faults))

    def _rejected_macros(self, typeset: TypesetPage) -> list[Finding]:
        macros, place = self._style.settings.macros, Place(self._config_file, 1, 1, "")
        return [
            Finding("bad-macro", f"MathJax rejects the macro `{macros[index]}`: {message}", place)
            for index, message in typeset.macro_errors
        ]
