"""From a block's plain links to ones with phrases, and all that is known of their symbols."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from mdx_checks.core.context.declarations import Declaration, subjects
from mdx_checks.core.context.introductions import setting_of
from mdx_checks.core.context.usage import usage_of
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import LAW_SIGNS
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.notation.topic import Preparation
from mdx_checks.core.probability.building.links import Probability
from mdx_checks.core.probability.scanning import choices, premises, understood
from mdx_checks.core.probability.scanning.casting import cast_of
from mdx_checks.core.probability.scanning.coverage import require_coverage
from mdx_checks.core.probability.scanning.observed import read_values
from mdx_checks.core.probability.scanning.passage import Passage, restated
from mdx_checks.core.probability.scanning.scripted import Labels
from mdx_checks.core.probability.scanning.stated import facts_of, without_constant
from mdx_checks.core.probability.scanning.totals import bind_values
from mdx_checks.core.probability.wording.openers import Heads
from mdx_checks.core.probability.wording.phrase import Phrase, is_map_of_outcomes
from mdx_checks.core.probability.wording.recognition import Recogniser
from mdx_checks.model.diagnostics import MathError


def prepared(
    givens: Sequence[Link],
    body: Sequence[Link],
    conditions: Sequence[Link],
    not_new: frozenset[str],
) -> Preparation | None:
    assumed = [*givens, *(_as_written(link, body) for link in conditions)]
    heads = Heads(assumed, body)
    if not (heads.is_probabilistic or any(map(_is_up_to_a_constant, body))):
        return None
    recogniser = Recogniser(heads)
    passage = Passage(
        [recogniser.link(link, is_given=True) for link in assumed],
        [recogniser.link(link, is_given=False) for link in body],
    )
    passage.givens += recogniser.laws.values()
    premises.laws_as_statements(passage)
    premises.assume_premises(passage)
    premises.populations(passage)
    follows = choices.two_valued_calls(passage)
    bind_values(passage)
    choices.list_summed_values(passage)
    labels = Labels(passage)
    values = read_values(labels)
    labels.make_plain()
    dummies = choices.name_dummies(passage)
    picking = choices.expand_picks(labels, dummies)
    spaces = _from_outcomes(passage, heads)

    # Each step above keeps the links in their places, and adds any others at the end.
    beside = passage.givens[len(givens) : len(assumed)]
    throughout = [link for link in passage.givens if link not in beside]
    setting = setting_of(throughout, passage.body, not_new).assuming(beside)
    hypotheses = list(setting.context.hypotheses)
    in_force = [x for link in hypotheses for x in spaces.get(link, ())]
    cast = cast_of(labels, usage_of(setting), hypotheses, in_force)
    for part in cast.parts.values():
        part.follows = follows.get(part.key, "")
    require_coverage(cast)
    _require_no_function_as_law([*assumed, *body], setting.context.declarations)
    facts = facts_of(cast, values)
    facts.dummies, facts.picking = dummies, picking

    found = understood.ranges_of_parameters(facts)
    ranges = list({(x.left.tex, x.sign.text, x.right.tex): x for x in found}.values())
    wholes = {x.left.tex for x in ranges if x.sign.text == "\\in"}
    shapes = [x for x in understood.Shapes(facts).declarations() if x.left.tex not in wholes]
    stated, beside = (understood.without_listings(facts, links) for links in (throughout, beside))
    return Preparation(
        [*shapes, *stated, *ranges], passage.body, beside, partial(Probability, facts)
    )


def _require_no_function_as_law(links: Sequence[Link], declarations: Sequence[Declaration]) -> None:
    """In `X ~ f`, an ordinary function `f` may be a density or a distribution function."""
    defined = {x.key for x in declarations if x.kind == "function"}
    for node in (x for link in links for x in link.place.walk()) if defined else ():
        if node.kind == "chain" and node.parts[1].text in LAW_SIGNS:
            law = node.parts[2].items("product")[0]
            if law.tex in defined:
                message = f"`{law.tex}` is defined as a function, and is not read as a law"
                hint = "state the density of `X` as `given: $f_X(x) = …$`, with no `\\sim`"
                raise MathError("unsupported", message, law.span, hint)


def _as_written(condition: Link, body: Sequence[Link]) -> Link:
    """A step that has become a premise comes back as it was prepared."""
    step = next((x for x in body if x.sign.span == condition.sign.span), None)
    if step is None:
        return condition
    is_about_laws = isinstance(condition.left, Phrase) and step.sign.text == "="
    return replace(step, sign=step.sign if is_about_laws else condition.sign, chain=-1 - step.chain)


def _is_up_to_a_constant(link: Link) -> bool:
    return link.sign.text == "\\propto" or any(map(without_constant, (link.left, link.right)))


def _from_outcomes(passage: Passage, heads: Heads) -> dict[Link, list[Syntax]]:
    """`X: Ω → ℝⁿ` declares `X ∈ ℝⁿ`, and makes it random."""
    found = {}
    for links in (passage.givens, passage.body):
        for at, link in enumerate(links):
            is_map = is_map_of_outcomes(link)
            if is_map and link.left.items("list")[0].base.text not in heads.functions:
                links[at] = restated(link, link.left, link.right.parts[1], "\\in")
                found[links[at]] = subjects(link.left)
    return found
