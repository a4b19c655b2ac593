"""CPU time to judge labelled cases, start-up aside."""

import time
import tomllib

from mdx_checks.core.judge import judge
from mdx_checks.model.problem import Formula, Problem

WARM_UP = (r"\cos(2u) = 1 - 2\sin(u)^2", r"(AB)^T = A^T B^T")


def judge_cases(path):
    """For each `[[case]]`: the case, its judgement and the CPU seconds of its first judging."""
    for tex in WARM_UP:
        judge(Problem(body=(Formula(tex),)))
    for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]:
        problem = Problem(
            givens=tuple(Formula(tex, display=False) for tex in case.get("given", [])),
            body=(Formula(case["tex"].strip()),),
            layout=case.get("layout"),
        )
        start = time.process_time()
        judgement = judge(problem)
        yield case, judgement, time.process_time() - start
