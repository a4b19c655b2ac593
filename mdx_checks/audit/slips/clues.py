"""What tells for or against a slip, each with its points. A suspect needs `ENOUGH` in all.

The points follow a logistic regression on false steps of public notes, some with a slip planted
in them. `tests/audit` has the scripts that measure the outcome.
"""

from collections.abc import Callable
from typing import Generic, TypeVar

Subject = TypeVar("Subject")
Test = Callable[[Subject], object]
ENOUGH = 9
# So many points against that nothing makes up for them.
VETO = -100


class Clues(Generic[Subject]):
    def __init__(self) -> None:
        self.points: dict[Test[Subject], int] = {}

    def worth(self, points: int) -> Callable[[Test[Subject]], Test[Subject]]:
        def added(test: Test[Subject]) -> Test[Subject]:
            self.points[test] = points
            return test

        return added

    def total(self, subject: Subject) -> int:
        return sum(points for test, points in self.points.items() if test(subject))
