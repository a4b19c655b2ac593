"""Which delimiters mark maths outside blocks. Inside one, all do, so that none goes unchecked."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

ARITHMATEX = "pymdownx.arithmatex"


class Delimiters(NamedTuple):
    """The options of these names that a site gives Arithmatex."""

    inline_syntax: Sequence[str] = ("dollar", "round")
    block_syntax: Sequence[str] = ("dollar", "square", "begin")

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Delimiters":
        return cls(**{name: tuple(options[name] or ()) for name in cls._fields if name in options})

    def allow(self, opener: str) -> bool:
        match opener:
            case "$" | "$`":
                return "dollar" in self.inline_syntax
            case "\\(":
                return "round" in self.inline_syntax
            case "$$":
                return "dollar" in self.block_syntax
            case "\\[":
                return "square" in self.block_syntax
        return "begin" in self.block_syntax


ALL_DELIMITERS = Delimiters()
