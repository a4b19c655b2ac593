"""What stands in the brackets and the subscript of a density or a law."""

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import mentions
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.probability.laws.named_laws import (
    CATEGORICAL,
    CHI_SQUARED,
    LAWS,
    MULTINOMIAL,
    STUDENT,
    UNIFORM,
)
from mdx_checks.core.probability.laws.record import Law
from mdx_checks.core.probability.wording.phrase import Phrase, named
from mdx_checks.model.diagnostics import MathError

Items = list[Syntax]
MAIN = "p"
_SUBSCRIPTED_LAWS = (CHI_SQUARED, STUDENT)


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


def law_arguments(law: Law, node: Syntax) -> tuple[Law, Items, Items]:
    """The law that is meant, the point at which its density is taken, and its parameters."""
    head, *rest = node.items("product")
    # `Γ⁻¹`, `N₊` and `U{1, 6}` are other laws. A subscript may only count.
    is_marked = head.sub and (head.sub.kind == "mark" or "," in head.sub.tex)
    is_discrete = law is UNIFORM and rest and rest[0].is_bracket("\\{")
    if is_marked or is_discrete or (head.sups and law is not CHI_SQUARED):
        raise unknown_law(node)
    main, given, extra = parted(rest[0].parts[0]) if rest else ([], [], [])
    at, parameters = (main, given + extra) if given or extra else ([], main)
    if head.sub and law in _SUBSCRIPTED_LAWS:
        at, parameters = main, [head.sub]
    if law is MULTINOMIAL and len(parameters) == 1:
        law = CATEGORICAL
    if len(parameters) != len(law.parameters) or len(at) > 1:
        wanted = ", ".join(parameter.role for parameter in law.parameters)
        message = f"`{head.base.tex}` is read with these parameters: {wanted}"
        raise MathError("unsupported", message, node.span)
    return law, at, parameters


def has_stray_argument(law: Phrase, subject: Syntax) -> bool:
    is_stray = any(x.base.tex.lower() not in subject.tex.lower() for x in law.main)
    return is_stray and law.sense.law in _SUBSCRIPTED_LAWS


def unknown_law(node: Syntax) -> MathError:
    known = ", ".join(dict.fromkeys(law.spellings[0] for law in LAWS.values()))
    hint = f"state its moments or its density instead; the known laws are {known}"
    return MathError("unsupported", f"`{node.tex}` is not a known law", node.span, hint)
