"""What a page shows of its letters by the way it uses them, and one step alone does not."""

from collections.abc import Iterable, Iterator

from mdx_checks.audit import terms
from mdx_checks.core.context import names
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.syntax import Syntax


class PageUsage:
    """`functions` never stand without a bracket after them. `numbers` are never like arrays."""

    def __init__(self, sides: Iterable[Syntax]) -> None:
        called: set[str] = set()
        bare: set[str] = set()
        numbers: set[str] = set()
        self.arrays: set[str] = set()
        self._transposed: set[str] = set()
        for side in sides:
            nodes = list(side.walk())
            heads = [head for node in nodes for head, _ in terms.calls_among(node)]
            called.update(terms.symbols_in(*heads))
            bare.update(terms.symbols_in(side) - terms.symbols_in(*heads))
            for node in nodes:
                numbers.update(_as_numbers(node))
                is_inverted = "-1" in (x.tex for x in node.sups) and names.is_capital(node.base.tex)
                if names.is_transposed(node) or node.is_bracket("\\|") or is_inverted:
                    self.arrays.update(terms.symbols_in(node))
                if names.is_transposed(node) and not names.is_capital(node.base.text):
                    self._transposed.add(names.without_sups(node).tex)
        self.functions = called - bare
        self.factors = called & bare
        self.numbers = numbers - self.arrays

    def squared_vectors(self, *sides: Syntax) -> list[str]:
        """Those of the page's vectors that a step has twice running, as `x x` for `x^T x`."""
        pairs = (pair for side in sides for pair in side.side_by_side())
        return sorted({a.tex for a, b in pairs if a.tex == b.tex} & self._transposed)


def _as_numbers(node: Syntax) -> Iterator[str]:
    """The symbols that stand where only a number can: in a limit, a power or a denominator."""
    places = [
        x for x in node.sups if not (is_transpose_sign(x) or names.is_mark(x) or x.tex == "H")
    ]
    places += node.parts[-1:] if node.kind in ("frac", "factorial") else ()
    for term in (x.unsigned for place in places for x in place.items("sum")):
        factors = term.items("product")
        is_plain = all(names.use_of(x) or x.kind == "number" for x in factors)
        if is_plain and not any(x.text in names.DIFFERENTIALS for x in factors):
            yield from terms.symbols_in(*factors)


def counts_in(*sides: Syntax) -> set[str]:
    """The symbols in the limits of sums, which the judge takes for whole numbers by itself."""
    nodes = (node for side in sides for node in side.walk() if node.base.kind == "function")
    return {symbol for node in nodes for symbol in terms.symbols_in(*node.sups)}
