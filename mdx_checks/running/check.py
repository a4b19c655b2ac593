"""The one route from a page to verdicts, under the plugin, the extension and the command line."""

from collections.abc import Iterable

from mdx_checks.document.outcome import Outcome
from mdx_checks.document.page import Page
from mdx_checks.document.problems import questions
from mdx_checks.document.question import Question
from mdx_checks.model.problem import Judgement
from mdx_checks.model.settings import Settings
from mdx_checks.running.workers import Workers


class Check:
    """Questions that are being judged. `to_come` is about how many blocks will follow them."""

    def __init__(self, asked: Iterable[Question], workers: Workers, to_come: int = 0) -> None:
        self._asked, self._workers = list(asked), workers
        problems = [question.problem for question in self._asked if not question.faults]
        self._ticket = workers.submit(problems, to_come)

    def is_ready(self) -> bool:
        return self._ticket.is_ready()

    def outcomes(self) -> list[Outcome]:
        judged = iter(self._workers.collect(self._ticket))
        return [
            Outcome(question, Judgement("error") if question.faults else next(judged))
            for question in self._asked
        ]


def check(page: Page, settings: Settings, seed: int, workers: Workers, to_come: int) -> Check:
    return Check(questions(page, settings, seed), workers, to_come)
