"""Arguments that are values of a variable: the `x` of `X`, `x'`, `C_1` and `C_2`, or `y - x`."""

from collections import defaultdict
from dataclasses import dataclass, field

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import subjects
from mdx_checks.core.latex.signs import LAW_SIGNS
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.probability.scanning.passage import Passage, index_letters, uses_in
from mdx_checks.core.probability.scanning.scripted import Labels, arguments, stem
from mdx_checks.core.probability.wording.phrase import (
    INFORMATION,
    MOMENTS,
    Phrase,
    Sense,
    as_phrase,
    chain,
    equation,
    is_map_of_outcomes,
    name_of,
    named,
    rewritten,
)
from mdx_checks.model.diagnostics import MathError


@dataclass
class Values:
    # The variables whose values are numbered, and those of them that a sum runs through.
    numbered: set[str] = field(default_factory=set)
    complete: set[str] = field(default_factory=set)
    # For the name of a law after `~`: the variable that has it.
    owners: dict[str, Syntax] = field(default_factory=dict)


def valued(variable: Syntax, value: Syntax) -> Phrase:
    return Phrase(Sense("event"), value, [chain(variable, "=", value)])


def _as_numbers(passage: Passage) -> dict[str, Syntax]:
    """The names that are random in their own right, and not only as arguments of a density."""
    nodes: list[Syntax] = []
    for phrase in passage.phrases(*MOMENTS, *INFORMATION, "statement", "drawn", "event"):
        if phrase.role == "event":
            sides = () if phrase.sense.name else phrase.main[0].parts
            nodes += [x for side in sides for x in uses_in(side) if names.is_capital(x.base.text)]
        else:
            nodes += [x for item in phrase.main for x in uses_in(item) if not _in_density(x, item)]
            nodes += [x for x in phrase.given if name_of(x) and names.is_capital(x.base.text)]
    for link in passage.givens:
        if is_map_of_outcomes(link):
            nodes += subjects(link.left)
    arrays = {
        x.tex
        for link in passage.givens
        if link.sign.text == "\\in" and link.right.sups
        for x in subjects(link.left)
    }
    stated = {x.tex for phrase in passage.phrases("statement") for x in phrase.main}
    return {stem(node).tex: stem(node) for node in nodes if stem(node).tex not in arrays - stated}


def _in_density(node: Syntax, within: Syntax) -> bool:
    return any(as_phrase(x, "density") and node in x.walk() for x in within.walk())


def read_values(labels: Labels) -> Values:
    passage, found = labels.passage, Values()
    numbers = _as_numbers(passage)
    for link in passage.givens:
        law, side = as_phrase(link.right, "density"), as_phrase(link.left, "statement")
        if link.sign.text in LAW_SIGNS and law and side and len(side.main) == 1:
            found.owners.setdefault(law.sense.name, side.main[0])
    densities = passage.phrases("density")
    items = [item for phrase in densities for item in arguments(phrase)]
    items += [x.main[0] for x in passage.phrases("event") if x.sense.name == "name"]
    bare = {item.text for item in items if item.kind == "name"}
    targets = {item.base.text for phrase in densities for item in phrase.main}
    variables = _numbered(
        labels, densities, items, {x.base.text for x in numbers.values() if x.parts}, targets
    )
    labels.apart.update(variables)
    taken = {x.base.text for x in passage.uses if not x.sub}

    def variable_of(item: Syntax, is_target: bool) -> Syntax | None:
        use = names.use_of(item)
        if use is None or name_of(item) is None or item.tex in numbers:
            return None
        base = use.base.rstrip("'")
        capital = names.capitalised(base)
        if use.sub and (twin := numbers.get(use._replace(base=capital).key())) and capital != base:
            return twin
        is_primed = item.tex.endswith("'") and not use.sub
        if not (item.kind == "name" or is_primed or base in variables):
            return None
        if capital != base and capital in numbers:
            owner = numbers[capital]
        elif is_primed and (base in targets or is_target):
            owner = named(base, item)
        elif base in variables and item.kind == "script":
            # The space keeps it apart from a vector of the same letter.
            owner = named(base if base in bare or base not in taken else base + " ", item)
        else:
            return None
        if base in variables and item.kind == "script":
            found.numbered.add(owner.tex)
            found.complete.update([owner.tex] * variables[base])
        return owner

    def expression(phrase: Phrase, item: Syntax) -> Syntax:
        """In `p(y - x)`, the other uses of the law tell of which variable it is a value."""
        own = [
            x.main
            for x in densities
            if x.sense.name == phrase.sense.name and len(x.main) == len(phrase.main)
        ]
        position = phrase.main.index(item)
        known = {x.tex: x for main in own if name_of(x := main[position])}
        letters = {x.tex: x for x in uses_in(item)}
        candidates = (
            [x for tex, x in known.items() if tex in letters or len(known) == 1]
            or [x for tex, x in (numbers if not known else {}).items() if len(numbers) == 1]
            or list(letters.values())
        )
        if len(candidates) != 1:
            message = f"nothing tells of which variable `{item.tex}` is a value"
            raise MathError(
                "ambiguous", message, item.span, "name it in a subscript, as in `p_X(…)`"
            )
        return variable_of(candidates[0], True) or candidates[0]

    def rule(node: Syntax) -> Syntax | None:
        if (event := as_phrase(node, "event")) and event.sense.name == "name":
            owner = variable_of(event.main[0], False)
            return valued(owner, event.main[0]) if owner and owner.tex in found.numbered else node
        phrase = as_phrase(node, "density", *MOMENTS)
        if phrase is None:
            return None

        def item_of(item: Syntax, is_target: bool) -> Syntax:
            owner = variable_of(item, is_target)
            is_listed = isinstance(item, Phrase) or item.kind == "dots"
            stated = found.owners.get(phrase.sense.name)
            if (
                is_target
                and not is_listed
                and stated
                and len(phrase.main) == 1
                and not phrase.given
            ):
                is_own = item.tex in numbers and all(
                    x.tex != item.tex for x in found.owners.values()
                )
                first = stated.main[0] if isinstance(stated, Phrase) else stated
                is_member = first.kind == "script" and first.base.text == item.base.text
                owner = owner if is_own or is_member or item.tex == stated.tex else stated
                owner = (
                    variable_of(item, True)
                    if len(found.owners) == 1 and item.tex in bare and len(bare) > 1
                    else owner
                )
            if is_target and not (is_listed or owner or name_of(item)):
                owner = expression(phrase, item)
            return valued(owner, item) if owner else rewritten(item, rule)

        main = [
            item_of(x, True) if phrase.role == "density" else rewritten(x, rule)
            for x in phrase.main
        ]
        under = [rewritten(x, rule) for x in phrase.under]
        return phrase.changed(
            main=main, given=[item_of(x, False) for x in phrase.given], under=under
        )

    passage.rewrite(rule)
    return found


def _numbered(
    labels: Labels,
    densities: list[Phrase],
    items: list[Syntax],
    random: set[str],
    targets: set[str],
) -> dict[str, bool]:
    """The bases whose scripts number one variable's values, and whether a sum takes all of them."""
    scripts: dict[str, set[str]] = defaultdict(set)
    for item in items:
        if item.kind == "script" and name_of(item) and item.tex not in labels.summed:
            scripts[item.base.text].add(item.tex)
    found = {
        base
        for base, own in scripts.items()
        if (len(own) > 1 or base in labels.families) and base in targets
    } - random
    for phrase in densities:
        own = [x for item in arguments(phrase) if not equation(item) for x in uses_in(item)]
        found -= {
            a.base.text for a in own for b in own if a.base.text == b.base.text and a.tex != b.tex
        }
        found -= {x.base.text for x in own if x.tex in labels.summed and x.kind == "script"}
    complete = set()
    for node in labels.passage.nodes:
        for at, sign in enumerate(node.parts if node.kind == "product" else ()):
            if sign.base.text == "sum" and sign.sub:
                letters = set(names.letters_in(sign.sub))
                weights = filter(None, (as_phrase(x, "density") for x in node.parts[at + 1 :]))
                complete |= {
                    x.base.text for y in weights for x in y.main if index_letters(x) & letters
                }
    return {base: base in complete for base in found}
