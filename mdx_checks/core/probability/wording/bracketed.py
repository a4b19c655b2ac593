"""What stands in the brackets and the subscript of a density or a law."""

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import mentions
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.probability.laws.named_laws import LAWS
from mdx_checks.core.probability.wording.phrase import named
from mdx_checks.model.diagnostics import MathError

Items = list[Syntax]
MAIN = "p"


def law_name(base: str) -> str:
    """`P`, `Pr` and `p` are one law, and so are `Q` and `q`."""
    letter = names.letter_of(base)
    if letter in ("Pr", "Prob", "pr", "prob"):
        return MAIN
    return letter if letter[0] == "\\" else letter.lower()


def items_of(node: Syntax) -> Items:
    return [item for group in node.items("list") for item in group.items("list")]


def parted(inside: Syntax) -> tuple[Items, Items, Items]:
    """What stands before the bar, after it, and after a semicolon."""
    before, *after = inside.parts if inside.kind == "conditional" else (inside,)
    last = after[0] if after else before
    first, *rest = last.parts if last.kind == "list" and last.text == ";" else (last,)
    extra = [item for group in rest for item in items_of(group)]
    return (items_of(before), items_of(first), extra) if after else (items_of(first), [], extra)


def is_parameter(item: Syntax) -> bool:
    """In the subscript of a density: anything made of letters, as against a word or a number."""
    letter = item.base.text
    is_spelt = item.kind == "product" and all(
        x.kind == "name" and len(x.text) == 1 for x in item.parts
    )
    return (
        item.kind != "number"
        and not is_spelt
        and not (item.base.kind == "name" and names.is_word(letter))
    )


def as_poisson(subject: Syntax, law: Syntax) -> Syntax:
    """`X ~ P(λ)` and `X ~ π(3)`."""
    head, *rest = law.items("product")
    if head.text not in ("P", "\\pi") or len(rest) != 1 or not rest[0].is_bracket("("):
        return law
    inside = rest[0].parts[0]
    is_rate = inside.kind == "number" or "\\lambda" in mentions(inside) - mentions(subject)
    if not is_rate or inside.kind in ("conditional", "list"):
        return law
    return joined("product", [named("\\mathrm{Poisson}", head), *rest])


def unknown_law(node: Syntax) -> MathError:
    known = ", ".join(dict.fromkeys(law.spellings[0] for law in LAWS.values()))
    hint = f"state its moments or its density instead; the known laws are {known}"
    return MathError("unsupported", f"`{node.tex}` is not a known law", node.span, hint)
