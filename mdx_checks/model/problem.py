"""What the maths core is asked and what it answers: plain data, free of NumPy and Markdown."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from mdx_checks.model.diagnostics import Diagnostic, Span

Layout = Literal["numerator", "denominator", "mixed"]
LAYOUTS: tuple[Layout, ...] = ("numerator", "denominator", "mixed")
Verdict = Literal["holds", "refuted", "error"]
StepVerdict = Literal["holds", "refuted", "error", "assumed"]
Requirement = Literal["invertible", "nonzero", "positive", "nonnegative", "semidefinite", "domain"]
# The usual slips in a formula, commonest first, and the repairs that leave its sides as they are.
Slip = Literal[
    "letter",
    "index",
    "factor",
    "term",
    "power",
    "operator",
    "sign",
    "limit",
    "bracket",
    "order",
    "transpose",
    "relation",
    "number",
]
RepairKind = Slip | Literal["hypothesis", "layout", "premise"]


class Formula(NamedTuple):
    """LaTeX without its delimiters; an environment keeps its `\\begin` and `\\end`.

    `macros` holds, in order, the TeX of everything before it that defines a macro.
    """

    tex: str
    display: bool = True
    macros: tuple[str, ...] = ()


@dataclass(frozen=True)
class Problem:
    """One block. With `body=None` the question is whether `givens` can be read and met.

    `givens` are the hypotheses that bear on it, in order. `defined_elsewhere` holds those
    of the body's `opening_names` that an earlier block of the section mentions.
    """

    givens: tuple[Formula, ...] = ()
    body: tuple[Formula, ...] | None = None
    layout: Layout | None = None
    defined_elsewhere: frozenset[str] = frozenset()
    seed: int = 0
    # The signs with two standard meanings, such as `\exp` of a matrix, that have their second.
    conventions: frozenset[str] = frozenset()
    # Whether a failure refutes even if it rests on a doubt, such as a function that is not defined.
    at_face_value: bool = False

    @property
    def formulas(self) -> tuple[Formula, ...]:
        """What `Span.formula` counts."""
        return self.givens + (self.body or ())


@dataclass(frozen=True)
class Value:
    """A named number or matrix. `name` is TeX; entries read as `3`, `-0.5`, `1.2e-9` or `1+2i`."""

    name: str
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Table:
    """The outcomes of a law, one to a row, with its probability last. An entry may read `1/3`.

    `headings` are TeX. The step fails at the row `marked`, if its sides are random. With `about`,
    the one row has the share of each coupling of those variables, and the headings name couplings.
    """

    headings: tuple[str, ...]
    rows: tuple[tuple[Value, ...], ...]
    about: str = ""
    marked: int | None = None
    omitted: int = 0


@dataclass(frozen=True)
class Counterexample:
    """A point at which a step fails.

    Either both sides have values, or `shapes` holds the two that disagree, such as `(2, 1)` and
    `(1, 2)`. Against the Loewner order, `witness` is a vector and the quadratic form along it.
    """

    sizes: tuple[tuple[str, int], ...] = ()
    values: tuple[Value, ...] = ()
    left: Value | None = None
    right: Value | None = None
    shapes: tuple[tuple[int, int], tuple[int, int]] | None = None
    witness: tuple[Value, ...] = ()
    tables: tuple[Table, ...] = ()
    # TeX for what the two values are of, where they are not the sides as written.
    compares: str = ""


@dataclass(frozen=True)
class Repair:
    """A change with which a refuted step is judged to hold. `advice` says it in words.

    An edit puts the TeX `new` in place of `old`, which gives the step `mended`. For any other
    repair, `new` is the layout to set, the hypotheses to add, or the step marked as a premise.
    """

    kind: RepairKind
    advice: str
    new: str
    old: str = ""
    mended: str = ""

    @property
    def is_edit(self) -> bool:
        return self.kind in get_args(Slip)


@dataclass(frozen=True)
class Step:
    """`sign` is the relation sign, and `extent` the step with as much of its sides as is near."""

    sign: Span
    extent: Span
    verdict: StepVerdict
    diagnostic: Diagnostic | None = None
    counterexample: Counterexample | None = None
    # Each is enough by itself, and is also among the hints. An edit comes first.
    repairs: tuple[Repair, ...] = ()


@dataclass(frozen=True)
class Condition:
    """What `tex` must be for the formula to be defined; for `domain`, `tex` must itself exist."""

    requirement: Requirement
    tex: str


@dataclass(frozen=True)
class Note:
    """Something that a verdict rests on. The mark has a sentence for each `kind`, about `tex`."""

    kind: str
    tex: tuple[str, ...] = ()


@dataclass(frozen=True)
class Judgement:
    """The answer. `diagnostics` are the faults that belong to no one step.

    `hypotheses` and `shapes` are TeX with macros expanded: what was in force, and what was
    inferred. `layout` is set if a derivative followed it. `points` counts the points tried.
    """

    verdict: Verdict
    steps: tuple[Step, ...] = ()
    diagnostics: tuple[Diagnostic, ...] = ()
    hypotheses: tuple[str, ...] = ()
    shapes: tuple[str, ...] = ()
    conditions: tuple[Condition, ...] = ()
    layout: Layout | None = None
    points: int = 0
    notes: tuple[Note, ...] = ()
