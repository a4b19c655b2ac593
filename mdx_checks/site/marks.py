"""The HTML under a block that tells its reader what was checked, and on what that rests."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape

from mdx_checks.document.outcome import Outcome
from mdx_checks.model.problem import Counterexample, Value
from mdx_checks.report.findings import Finding, shown_path
from mdx_checks.report.terminal import excerpt
from mdx_checks.site.wording import Wording

_EXPONENT = re.compile(r"(?<=\d)e\+?(-?)0*(\d+)")
_CODE = re.compile("`([^`]+)`")


class Marks:
    """`maths` turns TeX into the HTML that stands for it."""

    def __init__(self, words: Wording, maths: Callable[[str], str]) -> None:
        self._words = words
        self._maths = maths

    def of(self, outcome: Outcome, findings: Sequence[Finding]) -> str:
        """`findings` are the block's failures, which only a preview ever shows."""
        words, block, judgement = self._words, outcome.block, outcome.judgement
        if outcome.failures:
            notes = "".join(
                _finding(each) + self._example(each.counterexample) for each in findings
            )
            return _mark("failed", f'<p class="mdx-verdict">{words.failed}</p>{notes}')
        if block.kind == "given":
            layout = [words.layouts[block.layout]] if block.layout else []
            return _mark("assumed", f"<p>{' · '.join([words.in_force, *layout])}</p>")
        facts = _definitions(self._facts(outcome))
        if outcome.first_refuted:
            step = judgement.steps[outcome.first_refuted - 1]
            wrong = words.step_is_wrong if len(judgement.steps) > 1 else words.is_wrong
            verdict = wrong.format(outcome.first_refuted)
            return _mark(
                "refuted",
                f'<p class="mdx-verdict">{verdict}</p>{self._example(step.counterexample)}'
                f"<details><summary>{words.refuted}</summary>{facts}</details>",
            )
        steps = sum(step.verdict == "holds" for step in judgement.steps)
        tried = words.one_step_holds if steps == 1 else words.steps_hold
        tried = tried.format(steps=steps, points=judgement.points) + words.not_proof
        return _mark(
            "holds", f"<details><summary>{words.checked}</summary><p>{tried}</p>{facts}</details>"
        )

    def _facts(self, outcome: Outcome) -> Iterator[tuple[str, str]]:
        words, judgement = self._words, outcome.judgement
        yield words.hypotheses, self._listed(judgement.hypotheses) or words.no_hypotheses
        yield words.shapes, self._listed(judgement.shapes)
        conditions = (
            words.requirements[condition.requirement].format(self._maths(condition.tex))
            for condition in judgement.conditions
        )
        yield words.conditions, words.separator.join(conditions)
        if judgement.layout:
            yield words.layout, words.layouts[judgement.layout]
        assumed = (
            words.assumed_steps.format(number)
            for number, step in enumerate(judgement.steps, 1)
            if step.verdict == "assumed"
        )
        yield words.assumed, "<br>".join(assumed)

    def _example(self, example: Counterexample | None) -> str:
        if example is None:
            return ""
        words = self._words
        point = [f"{name} = {size}" for name, size in example.sizes]
        point += [f"{value.name} = {_numbers(value)}" for value in example.values]
        sides = ((words.left, example.left), (words.right, example.right))
        values = _definitions(
            [
                (words.counterexample, self._listed(point)),
                *((label, self._maths(_numbers(side))) for label, side in sides if side),
            ]
        )
        shapes = [self._maths(rf"{tall} \times {wide}") for tall, wide in example.shapes or ()]
        mismatch = f"<p>{words.shapes_differ.format(*shapes)}</p>" if shapes else ""
        return f'<div class="mdx-counterexample">{values}{mismatch}</div>'

    def _listed(self, formulas: Iterable[str]) -> str:
        return self._words.separator.join(map(self._maths, formulas))


def banner(findings: Iterable[Finding]) -> str:
    """Everything that is wrong with a page, for its author to see in the preview."""
    items = "".join(
        f"<li><code>{escape(shown_path(each.place.path))}:{each.place.line}</code> "
        f"{_prose(each.message)}</li>"
        for each in findings
    )
    return f'<ul class="mdx-banner" role="alert" lang="en">{items}</ul>'


def _mark(state: str, content: str) -> str:
    return f'<div class="mdx-mark mdx-{state}" data-search-exclude="1">{content}</div>'


def _definitions(rows: Iterable[tuple[str, str]]) -> str:
    items = "".join(f"<dt>{term}</dt><dd>{meaning}</dd>" for term, meaning in rows if meaning)
    return items and f"<dl>{items}</dl>"


def _finding(finding: Finding) -> str:
    before, left, focus, right, after = map(escape, excerpt(finding))
    hints = "".join(f"<br>Hint: {_prose(hint)}" for hint in finding.hints)
    return (
        f'<p lang="en">Line {finding.place.line}: {_prose(finding.message)}{hints}</p>'
        f'<p class="mdx-row">{before}<u>{left}<mark>{focus}</mark>{right}</u>{after}</p>'
    )


def _prose(message: str) -> str:
    return _CODE.sub(r"<code>\1</code>", escape(message))


def _numbers(value: Value) -> str:
    rows = [_EXPONENT.sub(r" \\times 10^{\1\2}", " & ".join(row)) for row in value.rows]
    if len(rows) == 1 and len(value.rows[0]) == 1:
        return rows[0]
    return r"\begin{bmatrix}" + r" \\ ".join(rows) + r"\end{bmatrix}"
