"""Sums and integrals over all the values of a variable."""

from collections.abc import Collection

from mdx_checks.core.context import names
from mdx_checks.core.context.subscripts import free_subscripts
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined
from mdx_checks.core.probability.scanning.passage import Passage, scoped_uses
from mdx_checks.core.probability.wording.keys import AND
from mdx_checks.core.probability.wording.phrase import (
    Phrase,
    Sense,
    as_phrase,
    equation,
    name_of,
    rewritten,
)
from mdx_checks.model.diagnostics import MathError

SUM, INTEGRAL = "sum", "int"
# Letters for a set of only some values: anywhere, and under an integral.
_EVENTS, _REGIONS = "ABE", "CDS"


def bind_values(passage: Passage) -> None:
    variables, values = set[str | None](), set[str | None]()
    for phrase in passage.phrases("density", "mean", "covariance", "entropy"):
        for item in (*phrase.main * (phrase.role == "density"), *phrase.given):
            sides = equation(item)
            variables.add(name_of(item))
            values.update(name_of(side) for side in sides or ())
    for phrase in passage.phrases("law"):
        variables.update(name_of(at) for at in phrase.main if not _is_plain_scalar(passage))
    binder = _Binder(set(filter(None, variables)), set(filter(None, values)), passage)
    passage.rewrite(binder.rule)


def _is_plain_scalar(passage: Passage) -> bool:
    """With no vector in sight, an integral of named densities is an ordinary one."""
    return not any(
        names.is_bold(part.text)
        or part.text in ("\\Sigma", "\\Lambda")
        or names.is_transposed(part)
        or (part.base.text == "\\mathbb{R}" and part.sups)
        for part in passage.nodes
    )


def _is_a_part(space: Syntax, variable: Syntax, usual_parts: str) -> bool:
    """Whether a set holds only some values, as `A`, `R_1` and `ℝ⁺` do. `a ∈ A` is all of them."""
    letter, sub = names.letter_of(space.base.text), space.sub
    if space.base.text.startswith("\\mathbb"):
        return bool(sub) or any(sup.kind == "mark" for sup in space.sups)
    if space.base.kind != "name":
        is_interval = space.is_bracket("(", "[") and space.parts[0].kind == "list"
        return is_interval or any(
            x.text in ("\\setminus", AND) or x.kind == "minus" for x in space.parts
        )
    if letter.lower() == names.letter_of(variable.base.text).lower():
        return False
    # `R_X` is the range of `X`.
    is_numbered = sub and sub.tex.lower() != variable.tex.lower() and names.is_capital(letter)
    return bool(is_numbered) or letter in usual_parts


def _is_a_space(below: Syntax, variable: Syntax) -> bool:
    """Nothing, the variable, or a name for all its values, such as 𝒳, Θ or ℝⁿ."""
    space = below.parts[-1] if below.kind == "chain" and below.parts[1].text == "\\in" else below
    is_named = name_of(space) or space.base.text.startswith(("\\mathcal", "\\mathbb"))
    is_plain = space.base.text == names.letter_of(space.base.text)
    usual_parts = _EVENTS + _REGIONS * is_plain
    return not below.tex or bool(is_named and not _is_a_part(space, variable, usual_parts))


def _first_of(sign: Syntax) -> list[Syntax]:
    """Where a sum over a variable's values starts, if it says."""
    stated = sign.parts[1].items("list")[-1]
    if stated.kind != "chain":
        return []
    variable, _, space = stated.parts[:3]
    if sign.sups:
        return [space]
    if not _is_a_part(space, variable, _EVENTS):
        return []
    if space.base.text in names.INTEGER_SETS and (least := names.least_whole(space)) is not None:
        return [names.written_number(least, space)]
    message = f"`{space.tex}` may hold only some values, and a sum over those is not checked"
    hint = f"if it holds them all, write `\\sum_{{{variable.tex}}}`"
    raise MathError("unsupported", message, space.span, hint)


def free_uses(node: Syntax) -> set[str]:
    """Names with their labels, but for those that a sum over all values binds."""
    if over := as_phrase(node, "over"):
        return free_uses(over.main[0]) - {over.extra[0].tex}
    if name := name_of(node):
        return {name}
    if node.kind == "script" and (use := names.use_of(node)):
        return {use.key(), *(x for sup in node.sups for x in free_uses(sup))}
    return {name for part in node.parts for name in free_uses(part)}


class _Binder:
    def __init__(self, variables: set[str], values: set[str], passage: Passage) -> None:
        self.variables, self.values, self.passage = variables, values, passage

    def rule(self, node: Syntax) -> Syntax | None:
        if node.kind == "sum":
            return self._with_later_terms(node)
        if node.kind == "integral":
            return self._integral(node)
        factors = node.parts if node.kind == "product" else ()
        for at, sign in enumerate(factors[:-1]):
            is_sum = sign.base.kind == "function" and sign.base.text == SUM
            if is_sum and (found := self._sum(sign, joined("product", factors[at + 1 :]))):
                return joined("product", [*(rewritten(x, self.rule) for x in factors[:at]), found])
        return None

    def _summed(self, sign: Syntax, body: Syntax) -> list[Syntax]:
        """The variables under the sign, if it runs over all their values."""
        sub = sign.sub
        if sub is None or (sign.sups and not names.is_infinite(sign.sups[0])):
            return []
        items = [x for item in sub.items("list") for x in item.items("product")]
        if sub.kind == "chain" and sub.parts[1].text in ("\\in", "=" if sign.sups else ""):
            is_range = any(map(names.is_dots, sub.parts[2].walk())) or sub.parts[2].is_bracket(
                "\\{"
            )
            items = (
                [] if is_range or (sub.parts[2].kind == "name" and sign.sups) else [sub.parts[0]]
            )
        elif items[-1].kind == "chain" and items[-1].parts[1].text == "\\in":
            items = [x.parts[0] if x.kind == "chain" else x for x in items]
        picking = set(free_subscripts(body)) - self.variables
        known: Collection[str] = (self.variables | self.values) - picking
        return items if all(name_of(item) in known for item in items) else []

    def _sum(self, sign: Syntax, body: Syntax) -> Syntax | None:
        summed = self._summed(sign, body)
        if not summed:
            return None
        written, found = joined("product", [sign, body]), rewritten(body, self.rule)
        first = _first_of(sign)
        for variable in summed[::-1]:
            found = Phrase(Sense("over", SUM), written, [found], first, [variable])
        return found

    def _integral(self, node: Syntax) -> Syntax | None:
        """`given` holds its limits, unless it runs over everything."""
        low, high, body, written = node.parts
        variables = list(written.items("list")) if written.tex else [low]
        if not all(name_of(x) in self.variables | self.values for x in variables):
            return None
        ends = [x.parts[-1] if x.kind == "chain" else x for x in (low, high)]
        is_everything = not any(names.finite_ends(ends)) or (
            not high.tex and _is_a_space(low, variables[0])
        )
        if not is_everything and (len(variables) > 1 or not high.tex):
            return None
        found = rewritten(body, self.rule)
        for variable in variables:
            limits = [] if is_everything else ends
            found = Phrase(Sense("over", INTEGRAL), node, [found], limits, [variable])
        return found

    def _with_later_terms(self, node: Syntax) -> Syntax | None:
        """A sum takes in the later terms that have its variable, if that is free nowhere else."""
        terms = [rewritten(term, self.rule) for term in node.parts]
        for at, term in enumerate(terms[:-1]):
            over = as_phrase(term.unsigned.items("product")[-1], "over")
            if over is None or over.sense.name != SUM or over is not term:
                continue
            name = over.extra[0].tex
            later = [k for k in range(at + 1, len(terms)) if name in free_uses(terms[k])]
            if later and not self._is_free_elsewhere(name, node):
                body = bracketed(joined("sum", [over.main[0], *terms[at + 1 : later[-1] + 1]]))
                whole = joined("sum", terms[at : later[-1] + 1])
                terms[at : later[-1] + 1] = [
                    Phrase(over.sense, whole, [body], over.given, over.extra)
                ]
                break
        return joined("sum", terms)

    def _is_free_elsewhere(self, name: str, node: Syntax) -> bool:
        for link in self.passage.links:
            sides = (link.left, link.right)
            if any(node in side.walk() for side in sides):
                others = [side for side in sides if node not in side.walk()]
                return any(
                    x.tex == name and name not in bound
                    for side in others
                    for x, bound, _ in scoped_uses(side)
                )
        return False
