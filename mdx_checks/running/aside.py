"""Has a worker read and judge a whole page, so that a busy host need not load the maths core."""

from typing import NamedTuple

from mdx_checks.document.outcome import Outcome
from mdx_checks.document.page import Fault, Maths, Page
from mdx_checks.document.question import PlacedBlock
from mdx_checks.model.problem import Judgement
from mdx_checks.model.settings import Settings
from mdx_checks.running.cache import Cache
from mdx_checks.running.cpu import load_core
from mdx_checks.running.workers import Crew


class _Answer(NamedTuple):
    """An outcome without its block, of which a worker has only a copy."""

    maths: tuple[Maths, ...]
    faults: tuple[Fault, ...]
    judgement: Judgement


def _answers(task: tuple[Page, Settings], cache: Cache) -> list[_Answer]:
    load_core()
    from mdx_checks.document.problems import questions
    from mdx_checks.running.answers import judgement

    return [
        _Answer(x.maths, x.faults, Judgement("error") if x.faults else judgement(x.problem, cache))
        for x in questions(*task, seed=0)
    ]


class PageWorkers(Crew[tuple[Page, Settings], list[_Answer]]):
    def __init__(self, cache: Cache) -> None:
        super().__init__(_answers, cache, None, eager=True)


class CheckAside:
    """It stands in for a `Check`."""

    def __init__(self, page: Page, settings: Settings, workers: PageWorkers) -> None:
        self._blocks, self._workers = page.blocks, workers
        self._ticket = workers.submit([(page, settings)] if self._blocks else [], to_come=0)

    def is_ready(self) -> bool:
        return self._ticket.is_ready()

    def outcomes(self) -> list[Outcome]:
        answers = [each for page in self._workers.collect(self._ticket) for each in page]
        return [
            Outcome(PlacedBlock(block, maths, faults), judgement)
            for block, (maths, faults, judgement) in zip(self._blocks, answers, strict=True)
        ]
