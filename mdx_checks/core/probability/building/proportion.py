"""`∝` and `+ const`: the ratio, or the difference, does not vary with the chain's variable."""

from collections.abc import Sequence
from dataclasses import replace

from mdx_checks.core.context import names
from mdx_checks.core.context.heads import called_with_variables
from mdx_checks.core.graph.node import Node
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.link import Link, sides_of
from mdx_checks.core.latex.spellings import GREEK
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.lower.builder import Env
from mdx_checks.core.lower.relations import relation_of
from mdx_checks.core.operators import indexing, matrix
from mdx_checks.core.operators.arithmetic import WHERE_DEFINED
from mdx_checks.core.operators.calculus import owner, partials
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.building.asking import Asking
from mdx_checks.core.probability.scanning.scripted import stem
from mdx_checks.core.probability.scanning.stated import is_listing, without_constant
from mdx_checks.core.probability.space.questions import is_discrete
from mdx_checks.core.probability.space.variables import Random
from mdx_checks.core.probability.wording.phrase import Phrase, equation, phrases_in, value_in
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Note


def _variables(asking: Asking, chain: Sequence[Link], env: Env) -> list[Syntax]:
    model, sides = asking.model, sides_of(chain)
    first = next((x for side in sides for x in phrases_in(side, "density", "law") if x.main), None)
    opening = [x for x in sides[0].items("product") if x.base.kind != "function"]
    call = called_with_variables(joined("product", opening)) if opening else None
    if call and (call[0].base in model.builder.usage.functions or first is None):
        inside = opening[1].parts[0]
        return list(inside.parts[0].items("list") if inside.text == ";" else call[1])
    if first:
        own = [value_in(x) for x in first.main]
        after = [
            x for x in (*first.given, *first.extra) if names.use_of(x) and x.base.text in GREEK
        ]
        is_data = not any(x.base.text in GREEK for x in own)
        if first.role == "density" and after and is_data and _is_likelihood(after, sides[1:]):
            return [stem(x) for x in after]
        return own
    symbols = {
        model.cast.key(x): stem(x)
        for side in sides
        for x in model.cast.symbols(without_constant(side) or side)
    }
    if len(symbols) != 1:
        sign = "`\\propto`" if any(x.sign.text == "\\propto" for x in chain) else "`+ const`"
        message = f"nothing shows which variable this {sign} is about"
        raise MathError(
            "ambiguous",
            message,
            None,
            "open the chain with a density or a function of it, as in `f(x)`",
        )
    return list(symbols.values())


def _is_likelihood(after: list[Syntax], sides: list[Syntax]) -> bool:
    """The other sides keep every factor that has the parameter, and so must mention it."""
    letters = {x for side in sides for x in names.letters_in(side)}
    return all(x.base.text in letters for x in after)


def proportional(asking: Asking, link: Link, chain: Sequence[Link], env: Env) -> list[Relation]:
    builder, is_ratio = asking.builder, link.sign.text == "\\propto"
    sides = [without_constant(x) or x for x in (link.left, link.right)]
    place = link.place
    variables = _variables(asking, chain, env)
    first = next((x for x in phrases_in(chain[0].left, "density") if x.main), None)
    own = [value_in(x) for x in first.main] if first else variables
    is_either = (
        first is not None
        and {x.tex for x in own}.isdisjoint(x.tex for x in variables)
        and not called_with_variables(chain[0].left)
    )
    left, right = (Quantity(asking.read(x, env)) for x in sides)
    builder.at(*sides)
    if not (left.node.is_scalar and right.node.is_scalar):
        raise MathError("unsupported", "this is checked only between scalars", link.extent)
    changes = [_change(asking, x, sides, is_ratio, env) for x in variables]
    shown = ", ".join(x.tex for x in variables)
    if is_either:
        # A density of data given a parameter is also a likelihood. Either sense will do.
        others = [_change(asking, x, sides, is_ratio, env) for x in own]
        changes = [(*_unless(a, b, c, d), "") for a, b, _ in changes for c, d, _ in others]
        note = Note("proportional in either", (", ".join(x.tex for x in own), shown))
    else:
        note = Note("proportional" if is_ratio else "up to a constant", (shown,))
    builder.notes[note] = None
    found = [replace(relation_of("=", a, b, place, env), compares=x) for a, b, x in changes]
    if is_ratio:
        ratio = WHERE_DEFINED((left / right).node, (right / left).node)
        found.append(relation_of("<", builder.number(0), ratio, place, env))
    return found


def _unless(a: Node, b: Node, c: Node, d: Node) -> tuple[Node, Node]:
    """Equal if `a = b` or `c = d`."""
    first, second = (Quantity(matrix.TOTAL(x)) for x in (c, d))
    return (first * a + second * b).node, (first * b + second * a).node


def _table_of(asking: Asking, value: Syntax) -> Random | None:
    """The `Y` of `P(Y = y)`, if it has a table: its density is then no smooth function of `y`."""
    model = asking.model
    events = filter(None, map(equation, model.passage.phrases("event")))
    keys = (model.cast.key(subject) for subject, own in events if own.tex == value.tex)
    found = next((model.variables[key] for key in keys if key in model.variables), None)
    return found if found and found.is_tabular and value.kind == "name" else None


def _change(
    asking: Asking, written: Syntax, sides: list[Syntax], is_ratio: bool, env: Env
) -> tuple[Node, Node, str]:
    """Two nodes that are equal if the sides change alike, and what they are."""
    model = asking.model
    node = asking.read(written, env)
    variable = model.variable_at(node)

    def sides_at(value: Node | None) -> list[Quantity]:
        moved = env.with_parameters({written.tex: value}) if value else env
        return [Quantity(asking.read(x, moved)) for x in sides]

    def gap_of(first: Quantity, second: Quantity) -> Node:
        return (first / second if is_ratio else first - second).node

    left, right = sides_at(None)
    gap = gap_of(left, right)
    top, bottom = (x.tex for x in sides)
    shown = f"\\frac{{{top}}}{{{bottom}}}" if is_ratio else f"{top} - ({bottom})"
    if isinstance(written, Phrase):
        message = f"nothing shows which variable of `{written.tex}` the sides are compared in"
        raise MathError("ambiguous", message, written.span, "write the constant out")
    if model.is_event(written):
        opposite = gap_of(*sides_at((1 - Quantity(node)).node))
        return gap, opposite, f"{shown}, \\quad {written.tex} \\to {written.tex}^c"
    if variable and variable.is_tabular:
        here = model.grounded(gap)
        return here, substitute(here, {variable.axis: variable.axis.args[0]}), shown
    if owned := _table_of(asking, written):
        at, each = owned.at_any_position(lambda x: gap_of(*sides_at(x)), node.shape)
        return each, substitute(each, {at: at.args[0]}), shown
    is_whole = (
        indexing.as_dim(node)
        or (variable and is_discrete(model.main, variable))
        or node in model.whole_values
    )
    is_whole = is_whole or any(
        x.left.tex == written.tex and x.sign.text == "\\in" and is_listing(x.right)
        for x in model.cast.hypotheses
    )
    if is_whole and node.is_scalar:
        first, second = sides_at((Quantity(node) + 1).node)
        # Past the end of the support, there is nothing to compare.
        later = WHERE_DEFINED(gap_of(first, second), (1 / first if is_ratio else first).node)
        return gap, later, f"{shown}, \\quad {written.tex} \\to {written.tex} + 1"
    if owner(node) is None:
        raise MathError(
            "ambiguous",
            f"`{written.tex}` is no variable that the sides can be compared in",
            written.span,
        )
    slopes = [Quantity(partials(model.grounded(x.node), node)) for x in (left, right)]
    if is_ratio:
        slopes = [slopes[0] / model.grounded(left.node), slopes[1] / model.grounded(right.node)]
    by = f"\\frac{{\\partial}}{{\\partial {written.tex}}}"
    return slopes[0].node, slopes[1].node, by + " \\ln" * is_ratio
