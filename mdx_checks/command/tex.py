"""Has MathJax read a page as the build would, for the TeX that its blocks rest on."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from mdx_checks.command.files import File
from mdx_checks.core.latex.macros import defines_macros
from mdx_checks.document.outcome import Failure, Outcome
from mdx_checks.document.page import Block, Extent
from mdx_checks.document.source import is_notebook
from mdx_checks.report.findings import Finding, locate
from mdx_checks.running.cache import Cache
from mdx_checks.running.cpu import load_core_on_one_thread


class TexCheck:
    """Starts at once, unless the cache knows that MathJax accepts these formulas.

    The whole page is typeset, since macros and labels reach across it. Only the formulas of blocks
    and those that define macros are answered for: other plugins may yet change the rest.
    """

    def __init__(self, file: File, cache: Cache) -> None:
        self._file, self._cache = file, cache
        self._extents: dict[Finding, Extent] = {}
        self._draft = None
        page, project = file.page, file.project
        if not (page.blocks and _is_typeset(file)):
            return
        self._owners: dict[Extent, Block | None] = {
            maths.extent: None for maths in page.maths if defines_macros(maths.tex)
        }
        for block in page.blocks:
            for maths in (*block.title_maths, *block.givens, *block.body):
                self._owners[maths.extent] = block
        formulas = [(each.tex, each.display, each.extent in self._owners) for each in page.maths]
        self._name = f"tex {json.dumps([project.settings, formulas])}"
        if not cache.get(self._name):
            # Imported late: a run that finds every page in the cache needs none of it.
            from mdx_checks.site.draft import Draft, Style
            from mdx_checks.site.formulas import Arithmatex
            from mdx_checks.site.typeset.worker import start_engine

            start_engine()
            load_core_on_one_thread()  # It names the operators that MathJax is taught.
            style = Style(project.settings, "en", Arithmatex())
            self._draft = Draft(
                replace(page, faults=[]),
                style,
                (),
                self._locate,
                project.config_file or file.path,
                cache,
            )

    def _locate(self, failure: Failure) -> Finding:
        finding = locate(failure, self._file.source)
        self._extents[finding] = failure.fault.extent
        return finding

    def finish(self, outcomes: Sequence[Outcome]) -> defaultdict[Block | None, list[Finding]]:
        """What MathJax rejects, by the block that holds it."""
        rejected: defaultdict[Block | None, list[Finding]] = defaultdict(list)
        if self._draft is None:
            return rejected
        from mdx_checks.site.outside.site_macros import at_their_lines

        _, findings = self._draft.finish()
        findings = [f for f in findings if f.code != "bad-tex" or self._extents[f] in self._owners]
        if not findings:
            self._cache.put(self._name, True)
        # As in the build, the checker has the word on a formula that it could not read either.
        unread = {
            maths.extent
            for outcome in outcomes
            if outcome.failures and outcome.judgement.verdict == "error"
            for maths in (*outcome.block.givens, *outcome.block.body)
        }
        for finding in at_their_lines(findings, self._file.project.settings):
            extent = self._extents.get(finding)
            if extent not in unread:
                rejected[self._owners.get(extent) if extent else None].append(finding)
        return rejected


def _is_typeset(file: File) -> bool:
    """Whether a build would give this file to our MathJax. A notebook brings its own.

    A file in no site is taken to be meant for one.
    """
    project = file.project
    in_site = project.has_checks and project.settings.typeset and project.publishes(file.path)
    return (in_site or not project.config_file) and not is_notebook(file.path)
