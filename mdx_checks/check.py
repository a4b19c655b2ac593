"""The one route from pages to verdicts, under the plugin, the extension and the command line."""

from collections.abc import Sequence
from itertools import chain, islice

from mdx_checks.cache import Cache
from mdx_checks.document.page import Page
from mdx_checks.document.problems import questions
from mdx_checks.document.question import Question
from mdx_checks.outcome import Outcome
from mdx_checks.problem import Judgement
from mdx_checks.settings import Settings
from mdx_checks.verdicts import judgements
from mdx_checks.workers import Progress


def check(
    pages: Sequence[tuple[Page, Settings]],
    cache: Cache,
    seed: int = 0,
    workers: int = 1,
    progress: Progress | None = None,
) -> list[list[Outcome]]:
    """The outcome of every block, page by page."""
    asked = [list(questions(page, settings, seed)) for page, settings in pages]
    outcomes = iter(answer(list(chain.from_iterable(asked)), cache, workers, progress))
    return [list(islice(outcomes, len(page))) for page in asked]


def answer(
    asked: Sequence[Question], cache: Cache, workers: int = 1, progress: Progress | None = None
) -> list[Outcome]:
    problems = [question.problem for question in asked if not question.faults]
    judged = iter(judgements(problems, cache, workers, progress))
    return [
        Outcome(question, Judgement("error") if question.faults else next(judged))
        for question in asked
    ]
