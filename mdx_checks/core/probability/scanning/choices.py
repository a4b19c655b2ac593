"""Variables that take listed values, and names that such a variable picks, as in `μ_z`."""

from itertools import product

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import subjects
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import DEFINING_SIGNS, LAW_SIGNS
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, leaf, scripted
from mdx_checks.core.notation.sums import sum_sign
from mdx_checks.core.probability.laws.named_laws import BERNOULLI, CATEGORICAL
from mdx_checks.core.probability.scanning.passage import Passage
from mdx_checks.core.probability.scanning.scripted import Labels, arguments
from mdx_checks.core.probability.wording.phrase import (
    Phrase,
    Sense,
    as_phrase,
    chain,
    equation,
    name_of,
    named,
    phrases_in,
    rewritten,
)

# Letters for the indices of sums that no author wrote.
_UNWRITTEN = ("\\jmath", "\\imath", "\\varkappa", "\\varpi", "\\varsigma", "\\digamma")


def two_valued_calls(passage: Passage) -> dict[str, str]:
    """After `g(x) ∈ {-1, 1}`, the call is a variable. Gives the name that each is a function of."""
    drawn = {x.tex for phrase in passage.phrases("drawn") for x in phrase.main}
    calls: dict[str, Syntax] = {}
    for link in passage.givens:
        for call in link.left.items("list") if link.right.is_bracket("\\{") else ():
            head, *rest = call.items("product")
            if len(rest) == 1 and rest[0].is_bracket("(") and rest[0].parts[0].tex in drawn:
                calls[head.tex] = call

    def rule(node: Syntax) -> Syntax | None:
        if node.kind != "product":
            return None
        found: list[Syntax] = []
        for part in node.parts:
            call = calls.get(found[-1].tex) if found else None
            if call and part.base.tex == call.parts[1].tex:
                found[-1] = scripted(named(call.tex, found[-1]), None, *part.sups)
            else:
                found.append(rewritten(part, rule))
        return joined("product", found)

    if calls:
        passage.rewrite(rule)
    return {call.tex: call.parts[1].parts[0].tex for call in calls.values()}


def name_dummies(passage: Passage) -> dict[str, str]:
    """In `P(X = k) = f(k)` and `y | z = k ~ N(μ_k, 1)`, the letter stands for any value.

    Gives that letter for each variable, since what is said of it tells the variable's range.
    """
    dummies = {}

    def general(link: Link) -> Link:
        side = as_phrase(link.left, "density", "statement")
        if side is None or link.sign.text not in (*LAW_SIGNS, *DEFINING_SIGNS, "=", "\\propto"):
            return link
        if side.role == "density" and any(as_phrase(x, "density") for x in link.right.walk()):
            return link
        used = {*names.letters_in(link.right), *(x.parts[0].text for x in link.ranges)}
        found = {
            sides[1].text: sides[0]
            for item in arguments(side)
            if (sides := equation(item)) and sides[1].kind == "name" and name_of(sides[0])
            if sides[1].text in used or (item.kind == "phrase" and item.tex == sides[1].tex)
        }
        if not found or (link.sign.text == "=" and any(x.kind == "script" for x in found.values())):
            return link

        def plain(item: Syntax) -> Syntax:
            sides = equation(item)
            return found.get(sides[1].text, item) if sides else item

        dummies.update({variable.tex: letter for letter, variable in found.items()})
        left = side.changed(main=list(map(plain, side.main)), given=list(map(plain, side.given)))
        right = rewritten(
            link.right,
            lambda x: (
                named(found[x.text].tex, x)
                if x.text in found and found[x.text].kind == "name"
                else found.get(x.text)
            ),
        )

        ranges = tuple(x for x in link.ranges if x.parts[0].text not in found)
        for stated in link.ranges:
            if stated not in ranges:
                members = Syntax("bracket", "\\{ \\}", [stated.parts[2]], stated.span)
                sign, variable = leaf("sign", "\\in", stated.span), found[stated.parts[0].text]
                passage.givens.append(
                    Link(sign, variable, members, -len(passage.givens), caption="")
                )
        return Link(link.sign, left, right, link.chain, ranges=ranges, caption=link.tex)

    for at, link in enumerate(list(passage.givens)):
        passage.givens[at] = general(link)
    return dummies


def list_summed_values(passage: Passage) -> None:
    """`Σ_i x_i P(X = x_i)` assumes that the `x_i` are all the values of `X`."""
    known = {x for link in passage.givens for x in names.letters_in(link.left)}
    taken = passage.letters
    for node in (x for link in passage.body for x in link.walk()):
        signs = [x for x in node.parts if x.base.text == "sum"] if node.kind == "product" else []
        for sign, event in product(signs, phrases_in(node, "event") if signs else ()):
            variable, value = equation(event) or (event, event)
            if not (sign.sub and value.sub) or variable.kind != "name" or variable.text in known:
                continue
            index = sign.sub.parts[0] if sign.sub.kind == "chain" else sign.sub
            if value.sub.tex != index.tex or value.base.text in known or event.tex == value.tex:
                continue
            last = named(next((x for x in "nmKN" if x not in taken), _UNWRITTEN[-1]), sign)
            last = sign.sups[0] if sign.sups and not names.is_infinite(sign.sups[0]) else last
            ends = [scripted(value.base, x) for x in (leaf("number", "1", sign.span), last)]
            listed = joined("list", [ends[0], leaf("dots", "\\cdots", sign.span), ends[1]], ",")
            space = Syntax("bracket", "\\{ \\}", [listed], sign.span)
            known.add(variable.text)
            member = leaf("sign", "\\in", sign.span)
            passage.givens.append(Link(member, variable, space, -len(passage.givens) - 1))


def whole_range(space: Syntax) -> tuple[Syntax, Syntax] | None:
    """The ends of `{1, …, K}` or `[K]`."""
    items = space.parts[0].items("list") if space.kind == "bracket" else ()
    if space.is_bracket("[") and len(items) == 1:
        return leaf("number", "1", space.span), items[0]
    is_range = space.is_bracket("\\{") and any(map(names.is_dots, items[:-1])) and not items[0].sub
    if is_range:
        names.require_ones(items)
    return (items[0], items[-1]) if is_range else None


def expand_picks(labels: Labels, dummies: dict[str, str]) -> set[str]:
    """`μ_z` becomes `Σ_j [z = j] μ_j`. Gives the variables that do pick."""
    passage, spaces = labels.passage, dict[str, Syntax | None].fromkeys(dummies)
    variables = {
        x.tex for phrase in passage.phrases("density", "statement") for x in arguments(phrase)
    }
    for link in passage.givens:
        law, side = as_phrase(link.right, "law"), as_phrase(link.left, "density", "statement")
        if law and side and law.sense.law in (CATEGORICAL, BERNOULLI):
            two = joined("list", [leaf("number", x, law.span) for x in "01"], ",")
            binary = Syntax("bracket", "\\{ \\}", [two], law.span)
            spaces.setdefault(side.main[0].tex, binary if law.sense.law is BERNOULLI else None)
    for link in passage.givens:
        if link.sign.text == "\\in" and (link.right.is_bracket("\\{") or whole_range(link.right)):
            spaces |= {x.tex: link.right for x in subjects(link.left) if x.tex in variables}
    declared = {
        x.tex
        for link in passage.givens
        if link.sign.text in DEFINING_SIGNS
        for x in subjects(link.left)
    }
    picking: set[str] = set()

    def rule(node: Syntax) -> Syntax | None:
        use = names.use_of(node)
        if use is None or use.sub is None or use.key() in declared:
            return None
        chooser = next((x for x in names.subscript_parts(use.sub) if x.tex in spaces), None)
        is_label = chooser and names.is_capital(chooser.text) and chooser.tex not in dummies
        if chooser is None or is_label:
            return None
        picking.add(chooser.tex)
        space = spaces[chooser.tex]
        ends = space and whole_range(space)

        def at(index: Syntax) -> Syntax:
            member = rewritten(node, lambda x: index if x.tex == chooser.tex else None)
            test = Phrase(
                Sense("valued"), (f"[{chooser.tex} = {index.tex}]", node.span), [chooser, index]
            )
            return joined("product", [test, rewritten(member, rule)])

        if space and not ends:
            expanded = joined("sum", [at(x) for x in space.parts[0].items("list")])
        else:
            labels.families.add(use.base)
            index = named(_UNWRITTEN[sorted(spaces).index(chooser.tex) % len(_UNWRITTEN)], node)
            sign = sum_sign(node)
            sign = (
                scripted(sign, chain(index, "=", ends[0]), ends[1])
                if ends
                else scripted(sign, index)
            )
            expanded = joined("product", [sign, *at(index).parts])
        return Phrase(Sense("either", "pick"), node, [bracketed(expanded)])

    if spaces:
        passage.rewrite(rule)
    return picking
