"""Check the LaTeX of a derivation numerically. `check_latex` is the way in from Python."""

from typing import TYPE_CHECKING

from mdx_checks.model.diagnostics import Diagnostic, Span
from mdx_checks.model.problem import Condition, Counterexample, Judgement, Step, Value

if TYPE_CHECKING:
    from mdx_checks.api import check_latex

__all__ = [
    "Condition",
    "Counterexample",
    "Diagnostic",
    "Judgement",
    "Span",
    "Step",
    "Value",
    "check_latex",
]


def __getattr__(name: str) -> object:
    # NumPy is slow to load, and a run whose verdicts are all cached never needs it.
    if name == "check_latex":
        from mdx_checks.api import check_latex

        return check_latex
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
