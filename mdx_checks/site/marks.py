"""The HTML under a block that tells its reader what was checked, and on what that rests."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape

from mdx_checks.document.outcome import Outcome
from mdx_checks.document.page import Block, Heading, Page
from mdx_checks.model.problem import Counterexample, Judgement, Table, Value
from mdx_checks.report.findings import Finding, shown_path
from mdx_checks.report.terminal import excerpt
from mdx_checks.site.notes import SENTENCES
from mdx_checks.site.wording import Wording

_EXPONENT = re.compile(r"(?<=\d)e\+?(-?)0*(\d+)")
_CODE = re.compile("`([^`]+)`")


class Marks:
    """The marks of one page. `maths` turns TeX into the HTML that stands for it."""

    def __init__(self, page: Page, words: Wording, maths: Callable[[str], str]) -> None:
        self._words = words
        self._maths = maths
        self._page_wide = _page_wide(page)

    def of(self, outcome: Outcome, findings: Sequence[Finding]) -> str:
        """`findings` are the block's failures, which only a preview ever shows."""
        if outcome.failures:
            return self._failed(findings)
        if outcome.block.kind == "given":
            return self._assumed(outcome.block)
        if outcome.first_refuted:
            return self._refuted(outcome.judgement, outcome.first_refuted)
        return self._holds(outcome.judgement)

    def _failed(self, findings: Sequence[Finding]) -> str:
        notes = "".join(_finding(each) + self._example(each.counterexample) for each in findings)
        return _mark("failed", f'<p class="mdx-verdict">{self._words.failed}</p>{notes}')

    def _assumed(self, block: Block) -> str:
        words = self._words
        scope = words.for_the_page if block in self._page_wide else words.for_the_section
        layout = [words.layouts[block.layout]] if block.layout else []
        return _mark("assumed", f"<p>{' · '.join([scope, *layout])}</p>")

    def _refuted(self, judgement: Judgement, number: int) -> str:
        words = self._words
        verdict = words.step_is_wrong.format(number) if len(judgement.steps) > 1 else words.is_wrong
        return _mark(
            "refuted",
            f'<p class="mdx-verdict">{verdict}</p>'
            + self._example(judgement.steps[number - 1].counterexample)
            + self._disclosure(judgement, words.refuted, "", words.refuted_means),
        )

    def _holds(self, judgement: Judgement) -> str:
        words = self._words
        steps = sum(step.verdict == "holds" for step in judgement.steps)
        tried = words.tried.format(
            steps=words.steps.of(steps), points=words.points.of(judgement.points)
        )
        return _mark(
            "holds",
            self._disclosure(judgement, words.checked, f"<p>{tried}</p>", words.checked_means),
        )

    def _disclosure(self, judgement: Judgement, label: str, opening: str, meaning: str) -> str:
        """Each mark carries its own explanation, so that it needs no other page and no script."""
        caveats = "".join(
            f' <span class="mdx-caveat">{caveat}</span>' for caveat in self._caveats(judgement)
        )
        facts = _definitions(
            (term, "".join(f"<div>{line}</div>" for line in lines))
            for term, lines in self._facts(judgement)
        )
        about = f"<summary>{self._words.what_it_means}</summary><p>{meaning}</p>"
        return (
            f"<details><summary>{label}{caveats}</summary>{opening}{facts}"
            f'<details class="mdx-about">{about}</details></details>'
        )

    def _caveats(self, judgement: Judgement) -> Iterator[str]:
        """What a reader must see without opening the mark, and on paper."""
        words = self._words
        conditions = [
            words.requirements[condition.requirement].format(self._maths(condition.tex))
            for condition in judgement.conditions
        ]
        if conditions:
            yield words.conditions.format(words.separator.join(conditions))
        yield from self._notes(judgement, in_the_open=True)

    def _notes(self, judgement: Judgement, *, in_the_open: bool) -> Iterator[str]:
        for note in judgement.notes:
            sentence = SENTENCES[note.kind]
            if sentence.in_the_open == in_the_open:
                yield getattr(sentence, self._words.language).format(*map(self._maths, note.tex))

    def _facts(self, judgement: Judgement) -> Iterator[tuple[str, Iterable[str]]]:
        """The rows of an open mark: a term and its lines. A row with no lines is left out."""
        words = self._words
        yield words.hypotheses, list(map(self._maths, judgement.hypotheses)) or [words.none]
        yield words.shapes, map(self._maths, judgement.shapes)
        yield words.notes, self._notes(judgement, in_the_open=False)
        if judgement.layout:
            yield words.layout, [words.layouts[judgement.layout]]
        assumed = [n for n, step in enumerate(judgement.steps, 1) if step.verdict == "assumed"]
        yield words.assumed, map(words.assumed_step.format, assumed)

    def _example(self, example: Counterexample | None) -> str:
        if example is None:
            return ""
        words = self._words
        point = [f"{name} = {size}" for name, size in example.sizes]
        point += [f"{value.name} = {_numbers(value)}" for value in example.values]
        sides = ((words.left, example.left), (words.right, example.right))
        values = _definitions(
            [
                (
                    words.counterexample,
                    self._listed(point) + "".join(map(self._table, example.tables)),
                ),
                (words.compared, example.compares and self._maths(example.compares)),
                *((label, self._maths(_numbers(side))) for label, side in sides if side),
                (words.witness, self._listed(f"{x.name} = {_numbers(x)}" for x in example.witness)),
            ]
        )
        shapes = [self._maths(rf"{tall} \times {wide}") for tall, wide in example.shapes or ()]
        mismatch = f"<p>{words.shapes_differ.format(*shapes)}</p>" if shapes else ""
        return f'<div class="mdx-counterexample">{values}{mismatch}</div>'

    def _table(self, table: Table) -> str:
        words = self._words
        if table.about:
            shares = zip(table.headings, map(_numbers, table.rows[0]), strict=True)
            listed = (f"{words.couplings[name]} {self._maths(x)}" for name, x in shares if x != "0")
            line = words.coupling.format(self._maths(table.about), words.separator.join(listed))
            return f"<p>{line}</p>"
        head = "".join(f'<th scope="col">{self._maths(heading)}</th>' for heading in table.headings)
        rows = []
        for number, row in enumerate(table.rows):
            cells = "".join(f"<td>{self._maths(_numbers(cell))}</td>" for cell in row)
            rows.append(
                f"<tr>{cells}{f'<td>{words.fails_here}</td>' * (number == table.marked)}</tr>"
            )
        more = f"<p>{words.more_outcomes.format(table.omitted)}</p>" * bool(table.omitted)
        return f'<table class="mdx-outcomes"><tr>{head}</tr>{"".join(rows)}</table>{more}'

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


def _page_wide(page: Page) -> set[Block]:
    """The blocks that stand before any heading, or right under the page's last title."""
    untitled: set[Block] = set()
    titled: set[Block] = set()
    level = 0
    for item in page.outline:
        if isinstance(item, Heading):
            level = item.level
            if level == 1:
                titled.clear()
        elif level <= 1:
            (titled if level else untitled).add(item)
    return untitled | titled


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
