"""How far a stretch of a side stands, token for token, in the maths round it."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

Tokens = tuple[str, ...]

# The usual powers, and a word with its font, are each one token.
_TOKEN = re.compile(
    r"\^\{(?:2|-1|\\top)\}|\\(?:left|right)[.|]"
    r"|\\(?:math(?!bf)\w+|text|operatorname\*?|begin|end)\{[^{}]*\}|\\[a-zA-Z]+|\\.|[\d.]+|\S"
)
_SIZING = re.compile(r"\\(?:left|right)(?=[()\[\]])|\\,")
_TRANSPOSE = re.compile(r"\^\{(?:T|\\top|\\mathrm\{T\})\}")
# Stands before and after each side, so that an end counts as something in common.
END = "$"
# Each stretch that is looked for takes so many tokens before a place, and so many after it.
_REACHES = ((1, 1), (2, 2), (4, 4), (8, 8), (4, 1), (1, 4))
_ONE_SIDED = ((1, 0), (0, 1), (2, 0), (0, 2), (8, 0), (0, 8))


@lru_cache(maxsize=1024)
def tokens_of(tex: str) -> Tokens:
    return (END, *_TOKEN.findall(_TRANSPOSE.sub(r"^{\\top}", _SIZING.sub(" ", tex))), END)


class Echoes:
    """Each token becomes one character, so that a search of a string finds a stretch."""

    def __init__(self, side: Tokens, others: Iterable[Tokens]) -> None:
        self._characters: dict[str, str] = {}
        self._side = self._encoded(side)
        self._others = "\0".join(map(self._encoded, others))

    def _encoded(self, tokens: Sequence[str]) -> str:
        known = self._characters
        return "".join([known.setdefault(token, chr(len(known) + 1)) for token in tokens])

    def with_tokens(self, start: int, end: int, new: Sequence[str]) -> int:
        """How many stretches round a place stand elsewhere, once `new` is written there."""
        before, middle, after = self._side[:start], self._encoded(new), self._side[end:]
        return sum(
            before[max(start - back, 0) :] + middle + after[:on] in self._others
            for back, on in (_REACHES + _ONE_SIDED if new else _REACHES)
        )
