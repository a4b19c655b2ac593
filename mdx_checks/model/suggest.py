"""Hints for a name that is nearly right."""

from collections.abc import Sequence
from typing import TypeVar

Name = TypeVar("Name", bound=str)
_LONGEST = 40


def nearest(word: str, names: Sequence[Name]) -> Name | None:
    """The name that `word` is, or is a slip for."""
    if word in names:
        return names[names.index(word)]
    from difflib import get_close_matches

    close = get_close_matches(word[:_LONGEST].lower(), names, n=1, cutoff=0.75)
    return next((name for name in names if name in close), None)


def one_of(word: str, names: Sequence[str]) -> str:
    if name := nearest(word, names):
        return f"did you mean `{name}`?"
    return "use one of " + ", ".join(f"`{name}`" for name in names)
