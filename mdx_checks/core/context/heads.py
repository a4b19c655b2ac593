"""The forms that a declaration or a definition can take."""

from mdx_checks.core.context.names import (
    CONSTANTS,
    ONES,
    ZERO,
    Use,
    arguments_of,
    is_capital,
    use_of,
)
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.syntax import Syntax


def subject_of(node: Syntax, explicit: bool = True) -> Use | None:
    """The name that `node` could introduce.

    Only an `explicit` sign (`:=`, `∈`) makes a power part of a name, as in `C_n^k` or `σ²`.
    """
    use = use_of(node)
    if use is None or len(use.sups) > 1 or (use.base in (*ONES, ZERO) and not explicit):
        return None
    if not use.sups or use.mark:
        return use
    sup = use.sups[0]
    if is_transpose_sign(sup) or sup.kind == "minus" or sup.tex == "\\dagger":
        return None
    customary = use.key(sup) == "R^{2}" or (sup.tex in ("+", "-") and not is_capital(use.base))
    return use if explicit or customary else None


def is_squared(use: Use) -> bool:
    return len(use.sups) == 1 and use.sups[0].tex == "2"


def called_with_variables(node: Syntax) -> tuple[Use, tuple[Syntax, ...]] | None:
    """The name and parameters of `J(w, b)`."""
    if node.kind != "product" or len(node.parts) != 2 or not node.parts[1].is_bracket("(", "["):
        return None
    name, parameters = subject_of(node.parts[0], explicit=False), arguments_of(node.parts[1])
    uses = [subject_of(parameter) for parameter in parameters if parameter.kind != "dots"]
    if name is None or not all(
        use and (not use.sups or use.mark or is_squared(use)) for use in uses
    ):
        return None
    distinct = len({parameter.tex for parameter in parameters}) == len(parameters)
    return (name, parameters) if distinct else None


def is_numeral(node: Syntax) -> bool:
    """Made of numbers and constants only."""
    return all(part.kind != "name" or part.text in CONSTANTS for part in node.walk())


def quantities_in(node: Syntax) -> list[Use] | None:
    """The names of a product, quotient, power or logarithm of names, such as `2S` or `1/R`."""
    if use := use_of(node):
        powers = use.sups[bool(use.mark) :]
        plain = all(sup.unsigned.kind == "number" and sup.tex != "0" for sup in powers)
        return [use._replace(sups=use.sups[: bool(use.mark)])] if plain else None
    if node.kind in ("number", "times") or node.text in ("ln", "log"):
        return None if node.text == "0" else []
    if node.kind not in ("product", "frac", "minus"):
        return None
    found = [quantities_in(part) for part in node.parts]
    return None if None in found else [use for uses in found for use in uses or ()]
