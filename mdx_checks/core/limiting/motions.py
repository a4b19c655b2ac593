"""Which symbols tend where: under `\\lim`, in a hypothesis, beside a formula, or by default."""

from collections.abc import Sequence
from typing import NamedTuple

from mdx_checks.core.analysis.bound import infinity, variable
from mdx_checks.core.analysis.tending import LIMIT, Way, limit
from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import mentions
from mdx_checks.core.context.names import is_infinite
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.graph.node import Node, Operator, reachable, symbols_in
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import RELATION_SIGNS
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.limiting.endless import picks, refuse_families, undefined_sequence
from mdx_checks.core.limiting.integrands import (
    doubt_if_constant,
    free_in,
    free_names,
    is_variable,
    side_of,
)
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.calls import bind
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import ADD, NEGATE, TIMES, WHERE_DEFINED
from mdx_checks.core.operators.elementwise import ABS, SIN
from mdx_checks.model.diagnostics import MathError

MOTION_SIGNS = ("\\to", "\\ll", "\\gg", "\\approx")
_USUAL_COUNTS = frozenset("nmkNKM")
# While a limit is read, this parameter is its distance from the target.
DISTANCE = "\\to"


class Motion(NamedTuple):
    """`side` is 1 from above, -1 from below, and 0 from both. `|x| → ∞` goes `outwards`."""

    name: Syntax
    target: Syntax
    side: int = 0
    outwards: bool = False

    @property
    def tex(self) -> str:
        return f"{self.name.tex} \\to {self.target.tex}" + ("", "^{+}", "^{-}")[self.side]


def to_zero(name: Syntax, side: int = 0) -> Motion:
    return Motion(name, leaf("number", "0", name.span), side)


def to_infinity(name: Syntax) -> Motion:
    return Motion(name, leaf("mark", "\\infty", name.span))


def motions_in(left: Syntax, sign: str, right: Syntax) -> list[Motion]:
    """Of `x → a`, `h, k → 0`, `|h| ≪ 1`, `n ≫ 1` or `x ≈ 0`."""
    found = []
    if right.kind == "beside":
        found, right = stated_beside(right), right.parts[0]
    if sign in ("\\ll", "\\gg") and not any(map(is_variable, left.walk())):
        left, sign, right = right, "\\ll" if sign == "\\gg" else "\\gg", left
    for item in left.items("list"):
        is_barred = item.base.is_bracket("|", "\\|")
        name = item.base.parts[0] if is_barred else item
        is_small = sign == "\\ll" or (sign == "\\to" and right.tex == "0")
        if (
            is_small
            and name.kind == "sum"
            and len(name.parts) == 2
            and name.parts[1].kind == "minus"
        ):
            found += motions_in(name.parts[0], "\\to", name.parts[1].unsigned)
            continue
        if is_small and (name.kind == "frac" or [x.text for x in name.parts[1:-1]] == ["/"]):
            # `v/c ≪ 1` is `v ≪ c`.
            name = name.parts[0]
        is_plain = not is_barred or sign != "\\to" or right.tex == "0" or is_infinite(right)
        if not is_variable(name) or sign not in MOTION_SIGNS or not is_plain:
            message = f"`{left.tex} {sign} {right.tex}` does not say where one symbol tends"
            raise MathError("unsupported", message, left.span, "write it like `h \\to 0`")
        if sign == "\\ll":
            found.append(to_zero(name, int(not is_barred)))
        else:
            motion = to_infinity(name) if sign == "\\gg" else Motion(name, *side_of(right))
            found.append(motion._replace(outwards=is_barred and is_infinite(motion.target)))
    return found


def motions_of(stated: Syntax) -> list[Motion]:
    """Of what stands under `\\lim` or beside a formula."""
    found, waiting = [], []
    for item in stated.items("list"):
        if item.kind != "chain":
            waiting.append(item)
            continue
        for name in (*waiting, item.parts[0]):
            found += motions_in(
                name, item.parts[1].text if len(item.parts) == 3 else "", item.parts[2]
            )
        waiting = []
    if waiting:
        raise MathError(
            "syntax", "this does not say what tends where", stated.span, "write it like `x \\to 0`"
        )
    return found


def stated_beside(side: Syntax) -> list[Motion]:
    return (
        [*stated_beside(side.parts[0]), *motions_of(side.parts[1])] if side.kind == "beside" else []
    )


def bare_side(side: Syntax) -> Syntax:
    return bare_side(side.parts[0]) if side.kind == "beside" else side


def rests_on(usage: Usage, nodes: Sequence[Syntax]) -> set[str]:
    """The names that are free in these, or in the definitions that they use."""
    found = set().union(*map(free_names, nodes))
    pending = list(found)
    for name in pending:
        for declaration in usage.by_base.get(name, ()):
            if declaration.kind in ("value", "function") and declaration.content:
                own = {x.base.text for x in declaration.parameters}
                pending += free_names(declaration.content) - own - set(pending)
    return set(pending)


def stated_motions(usage: Usage, link: Link, body: Sequence[Link]) -> list[Motion]:
    """The nearest that move something in this step: beside it, beside its chain, or given."""
    used = rests_on(usage, [link.left, bare_side(link.right)])
    later = [x for x in body if x.chain == link.chain and x.sign.span > link.sign.span]
    around = [x for x in body if x.sign.span.formula == link.sign.span.formula]
    given = [x for x in usage.hypotheses if x.sign.text in MOTION_SIGNS]
    candidates = [stated_beside(x.right) for x in (link, *later, *around)]
    candidates.append([m for x in given for m in motions_in(x.left, x.sign.text, x.right)])
    for motions in candidates:
        if moving := {x.name.tex: x for x in motions if x.name.base.text in used}:
            return list(moving.values())
    return []


def is_whole(usage: Usage, name: Syntax) -> bool:
    declared = usage.declared.get(name.tex)
    is_usual = name.tex in _USUAL_COUNTS and (declared is None or declared.kind == "range")
    return name.tex in usage.sizes or is_usual


def _allowed_side(usage: Usage, motion: Motion) -> int:
    """Given `x > 0`, x can tend to 0 only from above."""
    for link in usage.hypotheses:
        sign, sides = RELATION_SIGNS.get(link.sign.text), [link.left.tex, link.right.tex]
        if sign and sign.bounds and sorted(sides) == sorted([motion.name.tex, motion.target.tex]):
            return 1 if (sides[0] == motion.name.tex) == sign.turned else -1
        if link.sign.text == "\\in" and sides[0] == motion.name.tex:
            ends = (
                [x.tex for x in link.right.parts[0].items("list")]
                if link.right.is_bracket("(", "[")
                else ["0"] * ("+" in link.right.tex)
            )
            if motion.target.tex in ends:
                return -1 if ends.index(motion.target.tex) else 1
    return 0


class Path:
    """The symbols of some motions as functions of one variable, which tends to 0 or to ∞.

    One scalar is the variable itself. Several, or a vector, move along the line through a point
    that is drawn as usual.
    """

    def __init__(
        self, builder: Builder, motions: Sequence[Motion], env: Env, *written: Syntax
    ) -> None:
        self.builder, self.motions, self.outer = builder, motions, env
        usage, first = builder.usage, motions[0]
        self.is_far = is_infinite(first.target)
        if any(is_infinite(x.target) != self.is_far for x in motions):
            message = f"`{first.tex}` and `{motions[-1].tex}` do not say which moves faster"
            raise MathError("ambiguous", message, first.name.span, "state only one of these limits")
        for side in written if self.is_far else ():
            if any(picks(usage, motion.name.tex, side) for motion in motions):
                raise undefined_sequence(side)
        self.written = written
        whole = self.is_far and any(is_whole(usage, x.name) for x in motions)
        self.t = variable(builder.graph, first.name.tex, whole)
        self.side = first.side or _allowed_side(usage, first)
        self.moving: set[Node] = set()
        self.env = self.at(self.t)

    def at(self, t: Node) -> Env:
        builder = self.builder
        bound: dict[str, Node] = {}
        for motion in self.motions:
            name, like = motion.name, self._like(motion.name)
            step = t
            like = like or (builder.read(name, self.outer) if motion.outwards else None)
            if like and (motion.outwards or like.complex or not like.is_scalar):
                step, self.side = TIMES(t, like), 1
            elif len(self.motions) > 1:
                drawn = like or builder.read(name, self.outer)
                side = motion.side or self.is_far or _allowed_side(builder.usage, motion)
                step, self.side = (
                    TIMES(t, drawn if not side else ABS(drawn) if side > 0 else NEGATE(ABS(drawn))),
                    1,
                )
            if self.is_far:
                step = NEGATE(step) if motion.target.kind == "minus" else step
            elif motion.target.tex not in ("0", names.ZERO):
                step = ADD(builder.read(motion.target, self.outer), step)
            value = atoms.NAMED(step, param=name.tex)
            self.moving.add(value)
            bound |= bind(name, value)
        distance = atoms.NAMED(t, param=self.is_far)
        return self.outer.with_parameters(bound | {DISTANCE: distance})

    def _like(self, name: Syntax) -> Node | None:
        usage, base = self.builder.usage, name.base.text
        declared = usage.declared.get(name.tex)
        is_array = (
            names.is_bold(base)
            or usage.vectors.get(base) == "certain"
            or (names.is_capital(base) and not self.is_far and base != "T")
        )
        if name.tex in usage.sizes or not (declared.kind == "set" if declared else is_array):
            return None
        return self.builder.read(name, self.outer)

    def limit(self, body: Node, operator: Operator = LIMIT) -> Node:
        name = self.motions[0].name
        refuse_families(self.t, body, name)
        if self.written:
            doubt_if_constant(self.builder, self.t, name, body, self.written[0])
        target = infinity(self.builder.graph) if self.is_far else self.builder.number(0)
        if operator is LIMIT:
            value = limit(self.t, target, body, self.side)
        else:
            value = operator(self.t, target, body, param=Way(self.side))
        # Far out, a random function grows as a line does, and an arbitrary one in any way. So each
        # argument must settle, which it does if its sine does.
        for phase in self.builder.phases:
            if self.t in phase.indices <= body.indices and phase in reachable([body]):
                value = WHERE_DEFINED(value, limit(self.t, target, SIN(phase), self.side))
        return self._checked(value)

    def _checked(self, value: Node) -> Node:
        """A symbol cannot move alone if it is the length of an array, or an equation ties it."""
        usage = self.builder.usage
        for motion in self.motions:
            name = motion.name
            for link in usage.hypotheses:
                own = [d for d in usage.declarations if d.link is link]
                is_definition = any(
                    d.kind in ("value", "function") and d.key != name.tex for d in own
                )
                sized = (
                    link.sign.text == "\\in"
                    and name.tex in usage.sizes
                    and any(name.tex in mentions(x) for x in link.right.sups)
                )
                tied = (
                    link.sign.text in ("=", ":=")
                    and not is_definition
                    and name.tex in free_in(link)
                )
                others = free_in(link) - {name.tex}
                used = {x.param.name for x in symbols_in(value)}
                if (sized or tied) and (
                    others & used or (tied and any(x.op is atoms.SIZE for x in reachable([value])))
                ):
                    message = f"`{name.tex}` cannot move by itself, given `{link.tex}`"
                    raise MathError(
                        "unsupported",
                        message,
                        name.span,
                        "state the limit of the symbol that the others are defined by",
                    )
        return value
