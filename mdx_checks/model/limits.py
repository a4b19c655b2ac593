"""The checker's limits. They count work, not time, so a slow machine gives the same verdict."""

from mdx_checks.model.diagnostics import MathError, Span

FORMULA_CHARACTERS = 20_000
BLOCK_CHARACTERS = 400_000
STEPS = 2_000
NESTING = 40
MACRO_TOKENS = 50_000
DIGITS = 1_000
NODES = 30_000
EXPRESSIONS = 40_000
ENTRIES = 16_384
SIZE_LETTERS = 64
TERMS = 10_000
ARRAY_CELLS = 8_000_000
BITS = 16_384
READINGS = 24
UNKNOWNS = 600
WORK = 600_000_000


def exceeded(what: str, limit: int, span: Span | None = None) -> MathError:
    return MathError("limit", f"{what} is past the limit of {limit:,}", span)


class Budget:
    """The work left to one block, in operations on doubles."""

    def __init__(self, work: int = WORK) -> None:
        self.left = work

    def spend(self, work: float) -> None:
        self.left -= int(work)
        if self.left < 0:
            raise exceeded("the work that this block needs, in operations,", WORK)
