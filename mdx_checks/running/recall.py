"""The outcomes of a whole page, stored so that an unchanged page need not even be parsed."""

import json
from collections.abc import Sequence

from mdx_checks.document.outcome import Outcome
from mdx_checks.document.page import Page
from mdx_checks.document.question import PlacedBlock
from mdx_checks.model.settings import Settings
from mdx_checks.running.cache import Cache
from mdx_checks.running.records import from_json, to_json


class PageMemory:
    """`outcomes` is None unless this very page has been judged with these settings."""

    def __init__(self, page: Page, settings: Settings, seed: int, cache: Cache) -> None:
        self._page, self._cache = page, cache
        self._name = f"outcomes {json.dumps([settings, seed])} {page!r}"
        self.outcomes = self._recall() if page.blocks else []

    def _recall(self) -> list[Outcome] | None:
        if (stored := self._cache.get(self._name)) is None:
            return None
        maths = self._page.maths
        return [
            Outcome(PlacedBlock(block, tuple(maths[n] for n in numbers), ()), from_json(judgement))
            for block, (numbers, judgement) in zip(self._page.blocks, stored, strict=True)
        ]

    def keep(self, outcomes: Sequence[Outcome]) -> None:
        self.outcomes = list(outcomes)
        # An error may be the machine's, such as a lack of memory.
        if all(each.judgement.verdict != "error" for each in outcomes):
            number = {maths.extent: n for n, maths in enumerate(self._page.maths)}
            stored = [
                ([number[maths.extent] for maths in each.question.maths], to_json(each.judgement))
                for each in outcomes
            ]
            self._cache.put(self._name, stored)
