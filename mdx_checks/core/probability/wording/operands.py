"""How far a logarithm reaches over densities, and by what a bare gradient is taken."""

from collections.abc import Sequence

from mdx_checks.core.context import names
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, scripted
from mdx_checks.core.probability.wording.phrase import Phrase, Sense, as_phrase, name_of


def with_logarithms(factors: list[Syntax]) -> list[Syntax]:
    """`log p(x | z) p(z)` is the logarithm of the product. Before anything else, it is in doubt."""
    for at, sign in enumerate(factors[:-2]):
        first = as_phrase(factors[at + 1].base, "density", "law")
        if sign.base.text != "ln" or first is None:
            continue
        end = at + 2
        while end < len(factors) and _goes_on(factors, end):
            end += 1
        end -= factors[end - 1].kind == "times"
        if end == at + 2:
            continue
        covered = factors[at + 1 : end]
        wide = joined("product", [sign, bracketed(joined("product", covered))])
        narrow = joined("product", [sign, bracketed(covered[0]), *covered[1:]])
        written = joined("product", factors[at:end])
        if _is_chain_rule([x for x in covered if x.kind != "times"]):
            phrase = Phrase(Sense("either"), written, [wide])
        else:
            words = (
                "the logarithm of the product",
                "of its first factor",
                "put the logarithm's operand in brackets",
            )
            phrase = Phrase(Sense("either", "reach", words=words), written, [wide, narrow])
        return [*factors[:at], phrase, *with_logarithms(factors[end:])]
    return factors


def with_gradients(factors: list[Syntax]) -> list[Syntax]:
    """A bare `∇` before a density is by its one parameter, or else by its one variable."""
    rest = [x for x in factors if x.base.text not in ("nabla", "ln")]
    density = as_phrase(rest[0].unbracketed, "density") if rest else None
    own = density and (density.extra or density.main)
    if not own or len(own) > 1 or not name_of(own[0]):
        return factors
    return [
        scripted(x.base, own[0], *x.sups) if x.base.text == "nabla" and not x.sub else x
        for x in factors
    ]


def _goes_on(factors: list[Syntax], at: int) -> bool:
    factor = factors[at]
    return factor.base.kind != "function" and factor.base.text not in names.DIFFERENTIALS


def _is_chain_rule(factors: Sequence[Syntax]) -> bool:
    densities = [x for factor in factors if (x := as_phrase(factor, "density"))]
    if len(densities) < len(factors) or len({x.sense.name for x in densities}) > 1:
        return False
    targets = [item.tex for x in densities for item in x.main]
    conditions = {item.tex for x in densities for item in x.given}
    return len(set(targets)) == len(targets) and not conditions.isdisjoint(targets)
