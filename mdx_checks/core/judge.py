"""From a problem to its judgement. Every reading is judged, and they must agree."""

from functools import partial

import numpy as np

from mdx_checks.core.advice.advise import advised
from mdx_checks.core.deciding.arguments import rulings_on
from mdx_checks.core.deciding.conventions import by_other_conventions
from mdx_checks.core.deciding.hearing import Hearing
from mdx_checks.core.deciding.summary import described, summed_up
from mdx_checks.core.deciding.unused import without_unused_names
from mdx_checks.core.judging.verdicts import Judge
from mdx_checks.core.reading.readings import readings_of
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import Diagnostic, MathError
from mdx_checks.model.problem import Judgement, Problem


def judge(problem: Problem, *, advise: bool = True, work: int = limits.WORK) -> Judgement:
    """Without `advise`, a refuted step gets no hints and its counterexample is not shrunk.

    A step that needs more than `work` is an error.
    """
    try:
        with np.errstate(all="ignore"):
            return _judge(problem, advise, limits.Budget(work))
    except MathError as error:
        return Judgement("error", diagnostics=(error.diagnostic,))
    except MemoryError:
        too_large = limits.exceeded("the number of entries in one value", limits.ARRAY_CELLS)
        return Judgement("error", diagnostics=(too_large.diagnostic,))
    except RecursionError:
        too_deep = limits.exceeded(
            "the depth of this block's definitions and nesting", limits.NESTING
        )
        return Judgement("error", diagnostics=(too_deep.diagnostic,))
    except Exception as error:
        # A fault of the checker must fail this block, and leave the others to be judged.
        message = f"the checker failed on this block ({type(error).__name__}: {error})"
        hint = "this is a fault of the checker; please report the block"
        return Judgement("error", diagnostics=(Diagnostic("unjudged", message, None, (hint,)),))


def _judge(problem: Problem, advise: bool, budget: limits.Budget) -> Judgement:
    if problem.body is None:
        plan = readings_of(problem)[0].plan
        plan.try_functions()
        Judge(plan, problem.seed, budget).check_hypotheses([])
        return described(Judgement("holds"), [plan])
    hearing = Hearing(problem, budget)
    rulings = rulings_on(hearing)
    if all(ruling.verdict == "assumed" for ruling in rulings):
        hint = "put a relation such as `=` in the body, or make this a `given` block"
        raise MathError("nothing-to-check", "this block has no step to check", None, hint)
    judgement = without_unused_names(summed_up(hearing.body, rulings), problem)
    signs, again = list(hearing.conventions), partial(_judge, budget=budget)
    if other := by_other_conventions(problem, judgement, signs, again, advise):
        return other
    return advised(judgement, problem, rulings) if advise else judgement
