"""What stands under `min`, `max` or their `arg`: the variables, and the constraints on them."""

from collections.abc import Iterator
from typing import NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.context.heads import is_numeral, is_squared
from mdx_checks.core.latex.syntax import Syntax, leaf

OPTIMA = frozenset(("min", "max", "inf", "sup", "argmin", "argmax"))
# Where one side of a constraint has several letters, the first of these groups with any is sought.
_USUAL_VARIABLES = (
    frozenset(("x", "y", "z")),
    frozenset(("u", "v", "w", "p", "q", "\\theta", "\\beta", "\\alpha")),
    frozenset(("Q", "R", "U", "V", "W", "X", "Z")),
)


class Sought(NamedTuple):
    """`variables` are as listed, or else as the constraints suggest; they are `certain` if no
    other letter could be meant. Of `items`, a bare name shares the bound that follows it."""

    variables: list[Syntax]
    items: tuple[Syntax, ...]
    certain: bool


def sought_in(sub: Syntax) -> Sought:
    groups = sub.parts if sub.kind == "list" and sub.text == ";" else (sub,)
    items = tuple(item for group in groups for item in group.unbracketed.items("list"))
    listed: list[Syntax] = []
    for item in groups[0].unbracketed.items("list"):
        subject = item.parts[0] if item.kind == "chain" else item
        is_bound = item.kind == "chain" and item.parts[1].text != "\\in"
        if is_bound and not (listed and len(item.parts) == 3 and subject.kind == "name"):
            break
        listed += names.arguments_of(subject) if subject.is_bracket("(") else [subject]
        if is_bound:
            break
    if listed:
        return Sought(list({x.tex: x for x in listed}.values()), items, True)
    found: dict[str, Syntax] = {}
    certain = True
    for item in items:
        letters = {x.tex: x for side in _varying_sides(item) for x in _names_in(side)}
        if len(letters) > 1:
            usual = (
                {k: x for k, x in letters.items() if names.letter_of(x.base.text) in group}
                for group in _USUAL_VARIABLES
            )
            letters = next(filter(None, usual), letters)
            certain &= len(letters) == 1
        found |= letters
    return Sought(list(found.values()), items, certain)


def opens_with_arg(side: Syntax) -> bool:
    return side.items("sum")[0].items("product")[0].base.text in ("argmin", "argmax")


def _varying_sides(item: Syntax) -> tuple[Syntax, ...]:
    if item.kind != "chain":
        return (item,)
    sides = item.parts[::2]
    if len(sides) > 2:
        return sides[:-1] if item.parts[1].text == "=" else sides[1:-1]
    return sides[1:] if is_numeral(sides[0]) else sides[:1]


def _names_in(node: Syntax) -> Iterator[Syntax]:
    """`x_i` counts as `x`, but `x_1` is a name of its own."""
    use = names.use_of(node)
    if use is None:
        for part in node.parts[:1] if node.kind == "script" else node.parts:
            yield from _names_in(part)
    elif use.base in ("\\sigma", "\\tau") and is_squared(use):
        yield node
    elif use.sub and use.sub.kind == "number" and use.base not in names.ONES:
        yield names.without_sups(node)
    elif use.base not in (*names.CONSTANTS, *names.ONES, *names.IDENTITIES, *"ijk"):
        yield leaf("name", use.base, node.span)
