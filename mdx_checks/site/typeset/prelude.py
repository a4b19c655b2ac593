"""Teaches MathJax the commands that the checker reads and it lacks, such as `\\erf`."""

import re
from collections.abc import Iterable
from functools import cache

from mdx_checks.core.latex.spellings import FUNCTION_COMMANDS, TYPESETTER_PRELUDE
from mdx_checks.running.cache import Cache

# MathJax has these already, or `TYPESETTER_PRELUDE` gives them a form of their own.
_DEFINED = FUNCTION_COMMANDS | {"log", "sup", "inf", "Re", "Im", "vec", "abs", "argmin", "argmax"}
_DEFINER = r"\\(?:(?:re)?newcommand|providecommand|g?def|let|DeclareMathOperator)(?![A-Za-z])"
_NAME = re.compile(rf"{_DEFINER}\*?\s*\{{?(\\[A-Za-z]+)")
_OPERATOR = re.compile(r"\\DeclareMathOperator(\*?)(\{\\\w+\})(.*)")
_COMMAND = re.compile(r"\\(?:[A-Za-z]+|.)")
_FUNCTIONS = FUNCTION_COMMANDS | {"log"}
_SQUARE_ARGUMENT = re.compile(r"(\\[a-z]+)(?=\s*\[)")
_DIVISION = re.compile(r"\\div(?![A-Za-z])")


@cache
def prelude() -> str:
    # Imported late: a build that finds every page in the cache never loads NumPy.
    from mdx_checks.core.operators.catalogue import SPELLINGS

    names = sorted(SPELLINGS.keys() - _DEFINED)
    return TYPESETTER_PRELUDE + "".join(rf"\DeclareMathOperator{{\{n}}}{{{n}}}" for n in names)


def stored_prelude(store: Cache) -> str:
    """Working it out takes NumPy, which a build may have no other use for."""
    if (text := store.get("prelude")) is None:
        store.put("prelude", text := prelude())
    return str(text)


@cache
def _definitions() -> dict[str, str]:
    """By command, and in a form that KaTeX reads too."""
    return {
        name[1]: _OPERATOR.sub(r"\\newcommand\2{\\operatorname\1\3}", definition)
        for definition in re.split(f"(?={_DEFINER})", prelude())
        if (name := _NAME.match(definition))
    }


def despite_physics(tex: str) -> str:
    """TeX as the checker reads it. To physics, `\\div` is a divergence and `\\sin[2]` a square."""

    def kept_apart(command: re.Match[str]) -> str:
        is_function = command[0][1:] in _FUNCTIONS
        return rf"{command[0]}\relax" if is_function else command[0]

    return _SQUARE_ARGUMENT.sub(kept_apart, _DIVISION.sub(r"\\divisionsymbol", tex))


def defined_in(texs: Iterable[str]) -> set[str]:
    return {name for tex in texs for name in _NAME.findall(tex)}


def self_contained(tex: str, taken: set[str]) -> str:
    """TeX for a site's own script, with the prelude's commands that it uses, but those `taken`.

    They get private names, since the site may have macros of its own under the usual ones.
    """
    used: dict[str, str] = {}

    def renamed(command: re.Match[str]) -> str:
        name = command[0]
        if name in taken or name not in _definitions():
            return name
        if name not in used:
            used[name] = ""  # Its definition names it too.
            used[name] = _COMMAND.sub(renamed, _definitions()[name])
        return rf"\mdx{name[1:]}"

    tex = _COMMAND.sub(renamed, tex)
    return "".join(used.values()) + tex
