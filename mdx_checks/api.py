"""Check LaTeX from Python."""

from collections.abc import Iterable

from mdx_checks.core.judge import judge
from mdx_checks.model.problem import LAYOUTS, Formula, Judgement, Layout, Problem


def check_latex(
    tex: str,
    *,
    given: str | Iterable[str] = (),
    layout: Layout | None = None,
    macros: str = "",
    seed: int = 0,
) -> Judgement:
    """Judge one display, written without its delimiters.

    `given` holds hypotheses, and `macros` any `\\newcommand`s. A span in the result counts the
    hypotheses first, then `tex`. Bad LaTeX gives the verdict `error`, not an exception.
    """
    if layout not in (*LAYOUTS, None):
        raise ValueError(f"layout must be one of {', '.join(LAYOUTS)}, not {layout!r}")
    defined = (macros,) if macros else ()
    hypotheses = [given] if isinstance(given, str) else given
    givens = tuple(Formula(hypothesis, True, defined) for hypothesis in hypotheses)
    return judge(Problem(givens, (Formula(tex, True, defined),), layout, seed=seed))
