"""What every judgement must satisfy, whatever text it is about."""

from mdx_checks.core.judge import judge


def judge_soundly(problem, advise=True):
    judgement = judge(problem, advise=advise)
    verdicts = {step.verdict for step in judgement.steps}
    faults = [*judgement.diagnostics, *(x.diagnostic for x in judgement.steps if x.diagnostic)]
    if judgement.verdict == "holds":
        assert not faults
        assert problem.body is None or verdicts - {"assumed"} == {"holds"}
    else:
        assert faults
        assert all(fault.code and fault.message for fault in faults)
    # `judge` turns an exception of its own into this code.
    crashes = [fault.message for fault in faults if fault.code == "unjudged"]
    assert not crashes, crashes[0]
    assert all(step.counterexample for step in judgement.steps if step.verdict == "refuted")
    spans = [fault.span for fault in faults if fault.span]
    spans += [span for step in judgement.steps for span in (step.sign, step.extent)]
    for span in spans:
        assert 0 <= span.start <= span.end <= len(problem.formulas[span.formula].tex)
    return judgement
