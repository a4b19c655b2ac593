"""Teaches MathJax the functions that the checker reads as commands, such as `\\erf`."""

from functools import cache

from mdx_checks.core.latex.spellings import FUNCTION_COMMANDS

# MathJax has these already, or `TYPESETTER_PRELUDE` gives them a form of their own.
_DEFINED = FUNCTION_COMMANDS | {"log", "sup", "inf", "Re", "Im", "vec", "abs", "argmin", "argmax"}


@cache
def function_definitions() -> dict[str, str]:
    """Each such command, with the TeX that defines it."""
    # Imported late: a build that finds every page in the cache never loads NumPy.
    from mdx_checks.core.operators.catalogue import SPELLINGS

    names = sorted(SPELLINGS.keys() - _DEFINED)
    return {rf"\{name}": rf"\DeclareMathOperator{{\{name}}}{{{name}}}" for name in names}
