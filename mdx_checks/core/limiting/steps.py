"""The steps of analysis whose meaning hangs on their chain, or on a limit stated elsewhere."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mdx_checks.core.analysis.bound import MAY_BE_INFINITE
from mdx_checks.core.context import names
from mdx_checks.core.context.names import is_infinite
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import BOUNDS
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.limiting.antiderivatives import is_indefinite, up_to_a_constant
from mdx_checks.core.limiting.approximations import as_rounded, asymptotic, term_by_term
from mdx_checks.core.limiting.dotted import (
    continued,
    ends_in_dots,
    last_shown,
    motions_of_expansion,
)
from mdx_checks.core.limiting.integrands import (
    USUAL_VARIABLES,
    free_in,
    free_names,
    side_of,
    within,
)
from mdx_checks.core.limiting.motions import (
    MOTION_SIGNS,
    Motion,
    Path,
    bare_side,
    motions_in,
    rests_on,
    stated_motions,
)
from mdx_checks.core.limiting.orders import (
    Rest,
    implied_motions,
    needs_a_limit,
    rests_in,
    up_to_a_rest,
    with_any_rest,
)
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.relations import relate, relation_of
from mdx_checks.core.lower.symbols import read_whole
from mdx_checks.core.operators.special_functions import eulers_constant
from mdx_checks.core.resolve.sets import relations_in
from mdx_checks.core.resolve.tree import Related
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Note

_GAMMA = "\\gamma"
_USUALLY_SMALL = ("h", "\\epsilon", "\\varepsilon", "\\Delta x", "\\Delta t", "\\delta")
# A chain with none of these in its TeX needs nothing of this module.
_TELLTALES = (
    "\\int",
    "\\infty",
    "\\cdots",
    "O",
    "o (",
    "o} ",
    "o \\left",
    "\\Theta",
    "\\omicron",
    "\\quad",
)


def analytic_step(
    builder: Builder, link: Link, neighbours: Sequence[Link], env: Env
) -> list[Relation] | None:
    sign, usage = link.sign.text, builder.usage
    if neighbours is usage.hypotheses:
        return _hypothesis(link)
    chain = link.chain_among(neighbours)
    written = " ".join(x.left.tex + x.right.tex for x in (*chain, link))
    if sign not in (*MOTION_SIGNS, "\\sim") and not any(x in written for x in _TELLTALES):
        return None
    link = replace(link, left=bare_side(link.left))
    if is_indefinite(builder, chain):
        return up_to_a_constant(builder, link, chain, env)
    outer, env = env, _with_eulers_constant(builder, link, env)
    stated = stated_motions(usage, link, neighbours)
    rests = _rests(builder, link, link.left), _rests(builder, link, bare_side(link.right))
    if sign == "\\to":
        return _tends(builder, link, rests[0], stated or _by_default(builder, link, chain), env)
    if rests[1] or (rests[0] and sign not in ("\\approx", "\\sim")):
        motions = (
            stated
            or _by_default(builder, link, chain)
            or implied_motions(usage, [*rests[0], *rests[1]], link)
        )
        is_stated = bool(stated) or names.is_dots((rests[1] or rests[0])[0].head)
        return up_to_a_rest(builder, link, rests, motions, is_stated, env)
    if sign == "\\sim":
        return asymptotic(builder, link, rests[0], stated, env) if stated else None
    if sign == "\\approx":
        if not rests[0] and (found := as_rounded(builder, link, stated, env)):
            return found
        if motions := stated or _by_default(builder, link, chain):
            return term_by_term(builder, link, rests[0], motions, env)
        raise _in_what_sense(builder, link)
    if any(is_infinite(bare_side(side)) for x in (*chain, link) for side in (x.left, x.right)):
        return [_extended(builder, x) for x in _usual(builder, link, env)]
    return _usual(builder, link, env) if link.right.kind == "beside" or env is not outer else None


def _with_eulers_constant(builder: Builder, link: Link, env: Env) -> Env:
    """An undeclared `γ` that only one side has, as in `H_n = ln n + γ + O(1/n)`, is no variable."""
    sides = [x for x in (link.left, link.right) if _GAMMA in rests_on(builder.usage, [x])]
    if len(sides) != 1 or _GAMMA in builder.usage.by_base or link.sign.text in BOUNDS:
        return env
    terms = [x.tex for x in bare_side(sides[0]).items("sum") if _GAMMA in x.tex]
    is_plain = terms and not re.search(r"\\(int|sum|prod|lim)|\\gamma([_^]| \()", " ".join(terms))
    if not is_plain or not re.search(r"\\(ln|int)", link.tex):
        return env
    builder.notes[Note("euler constant", (_GAMMA,))] = None
    return env.with_parameters({_GAMMA: eulers_constant(builder.number(1))})


def _hypothesis(link: Link) -> list[Relation] | None:
    """A limit restricts no point. Nor does `x < ∞`, since a point that diverges is undefined."""
    if link.sign.text in MOTION_SIGNS:
        motions_in(link.left, link.sign.text, link.right)
        return []
    return (
        [] if link.sign.text in BOUNDS and any(map(is_infinite, (link.left, link.right))) else None
    )


def _usual(builder: Builder, link: Link, env: Env) -> list[Relation]:
    trees = relations_in(
        builder.resolver, link.left, link.sign, bare_side(link.right), builder.scope_of(env)
    )
    return relate(builder, trees, env)


def _extended(builder: Builder, relation: Relation) -> Relation:
    left = MAY_BE_INFINITE(relation.left)
    if not any(node.op.binds for node in relation.truncated):
        message = "only an integral, a series or a limit can be infinite"
        builder.doubt(left, relation.place, message, "for a limit, write `\\to \\infty`")
    return replace(relation, left=left)


def _rests(builder: Builder, link: Link, side: Syntax) -> list[Rest]:
    is_expansion = ends_in_dots(side) and motions_of_expansion(builder.usage, side)
    if is_expansion and not _is_series(builder, link, side):
        return [Rest(side.parts[-1].unsigned, "o", last_shown(side))]
    return rests_in(builder.usage, side)


def _is_series(builder: Builder, link: Link, side: Syntax) -> bool:
    """`1 + x + x^2/2 + ⋯` shows a pattern, but opens the series of `e^{\\sin x}` too."""
    found = continued(side)
    if not found or link.sign.text != "=" or (len(found.head), found.first) != (3, 1):
        return bool(found)
    other = link.left if side is not link.left else bare_side(link.right)
    if ends_in_dots(other) or "\\sum" in other.tex or rests_in(builder.usage, other):
        return True
    readings = "a pattern that goes on", "the first terms of an expansion"
    return not builder.choose(side, *readings, "write a `\\sum`, or an `O(…)`")


def _by_default(builder: Builder, link: Link, chain: Sequence[Link]) -> list[Motion]:
    """The limit that the remainders of a chain imply, beginning with those of this step."""
    usage = builder.usage
    sides = [bare_side(side) for x in (link, *chain) for side in (x.right, x.left)]
    for side in sides:
        together = sides[:2] if side in sides[:2] else [side]
        rests = [x for own in together for x in rests_in(usage, own) if free_names(x.argument)]
        motions = implied_motions(usage, rests, link) if rests else []
        if motions := motions or (motions_of_expansion(usage, side) if ends_in_dots(side) else []):
            for motion in motions:
                builder.notes[Note("tends", (motion.tex,))] = None
            return motions
    return []


def _in_what_sense(builder: Builder, link: Link) -> MathError:
    letters = free_in(link) - builder.usage.constants - builder.usage.functions
    likely = [x for x in (*_USUALLY_SMALL, *USUAL_VARIABLES, "n") if x in letters]
    if not letters:
        message = "between numbers, `\\approx` is checked only before a rounded decimal"
        return MathError("approximation", message, link.extent, "write the value as a decimal")
    name = leaf("name", (likely or sorted(letters))[0], link.sign.span)
    return needs_a_limit(link, f"nothing says in which limit `{link.sign.text}` is meant", [name])


def _tends(
    builder: Builder, link: Link, rests: list[Rest], motions: list[Motion], env: Env
) -> list[Relation]:
    if not motions:
        raise _in_what_sense(builder, link)
    path, written = Path(builder, motions, env, link.left), side_of(bare_side(link.right))[0]
    with within(builder, motions[0].name):
        value = path.limit(with_any_rest(builder, link.left, rests, path.env))
    target = read_whole(builder, written, path.env, value)
    if path.t in target.indices:
        message = f"a limit cannot depend on `{motions[0].name.tex}`, which moves"
        raise MathError("approximation", message, written.span, "write `\\sim` or `\\approx`")
    builder.at(link.left, written)
    place = link.place
    relation = relation_of("=", value, target, place, env)
    return [_extended(builder, relation) if is_infinite(written) else relation]


def out_of_place(builder: Builder, tree: Related, env: Env) -> list[Relation]:
    message = f"`{tree.sign}` is not checked here"
    hint = "a limit is a hypothesis, as in `given: $h \\to 0$`"
    raise MathError("unsupported", message, tree.place.span, hint)
