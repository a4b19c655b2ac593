"""What moves with the variable of a derivative, though no definition says so.

A symbol stays an input. Only its tangent changes: it is that of the node that it follows.
"""

from collections import defaultdict
from contextlib import suppress
from functools import lru_cache, reduce
from typing import NamedTuple, cast

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.context.subscripts import free_letters
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.graph.node import Node, Operator, reachable, symbols_in
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import SET_TO
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.lower.arbitrary import smooth_function
from mdx_checks.core.lower.builder import Builder, Env, Statement, WrittenDerivative
from mdx_checks.core.lower.symbols import both_values, node_of, read_whole
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import ADD, DIVIDE, TIMES, negate, subtract
from mdx_checks.core.operators.calculus import owner, partials
from mdx_checks.core.resolve.tree import Guess
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError

_TIME = "t"
_NEVER_CONSTANT = frozenset("fghy")
_DOTS = ("\\dot", "\\ddot")
# Never computed. It passes on its operand's tangent, times the slope in its `param`.
_FOLLOWING = Operator(
    "following",
    shape=lambda fit, source: fit.param.shape,
    value=lambda run, node, source: source,
    tangents=(lambda out, change, source: TIMES(out.param, change),),
    example="",
)


class Tie(NamedTuple):
    """An equation without derivatives. A `premise` only says where a step is checked."""

    link: Link
    left: Node
    right: Node


def _declaration_of(builder: Builder, node: Node | None) -> Declaration | None:
    keys = (
        key[0] if isinstance(key, tuple) else key for key, x in builder.nodes.items() if x is node
    )
    return next((key for key in keys if isinstance(key, Declaration)), None)


def note_written(
    builder: Builder, function: Node, variable: Node | None, place: Syntax, env: Env
) -> None:
    """Writing the derivative of a bare name suggests that it varies."""
    symbol, by = owner(function), variable and owner(variable)
    if symbol is None or symbol.op is not atoms.INPUT or symbol is by:
        return
    name, source = _declaration_of(builder, symbol), _declaration_of(builder, by)
    # `dc/dx = 0` alone says that it does not.
    denies = any(x.right.tex == "0" and x.left.span == place.span for x in env.statement.links)
    if denies and name and name.kind == "inferred" and name.key in _NEVER_CONSTANT:
        return
    if name and (source or (variable is None and _equations(builder.usage))):
        builder.written[WrittenDerivative(name, source, "\\partial" in place.tex, denies)] = None


def _has_derivative(usage: Usage, *sides: Syntax) -> bool:
    signs = {"partial", "nabla", "'", *names.DIFFERENTIALS - usage.by_base.keys()}
    return any(
        x.text in signs or x.text.startswith(_DOTS) or x.tex.startswith("\\frac{d")
        for side in sides
        for x in side.walk()
    )


@lru_cache(maxsize=16)
def _equations(usage: Usage) -> list[Link]:
    defining = {declaration.link for declaration in usage.declarations}
    return [
        link
        for link in usage.hypotheses
        if link.sign.text in ("=", SET_TO)
        and link not in defining
        and link not in usage.restrictions
        and not (link.alternatives or _has_derivative(usage, link.left, link.right))
        and usage.free_indices.isdisjoint((*free_letters(link.left), *free_letters(link.right)))
    ]


def _ties(builder: Builder) -> list[Tie]:
    if builder.ties is None:
        # A tie may use a definition with a derivative in it, which then follows no tie.
        builder.ties, found = [], []
        defining, builder.defining = builder.defining, []
        for link in _equations(builder.usage):
            env = Env(Statement())
            with suppress(MathError):
                trees = builder.tree(link.left, env), builder.tree(link.right, env)
                found.append(Tie(link, *both_values(builder, *trees, env)))
        builder.ties, builder.defining = found, defining
    return cast(list[Tie], builder.ties)


def _is_held(builder: Builder, name: str) -> bool:
    held = (f"d {name}", f"\\mathrm{{d}} {name}")
    return any(
        x.left.tex in held and x.right.tex in ("0", names.ZERO) for x in builder.usage.hypotheses
    )


class Followers:
    """The node that each symbol follows, for one variable or, with none, for a differential."""

    def __init__(
        self, builder: Builder, variable: Node | None, function: Node, place: Syntax
    ) -> None:
        self.builder, self.place = builder, place
        self.variable = variable and owner(variable)
        self.through: dict[Node, Node] = {}
        self.written: dict[Node, list[WrittenDerivative]] = defaultdict(list)
        for found in builder.choices.written:
            self.written[self._node(found.name)].append(found)
        self.unused = list(_ties(builder))
        if self.written or self.unused or self._is_time:
            self._follow(function)

    def _node(self, declaration: Declaration) -> Node:
        defining, self.builder.defining = self.builder.defining, []
        try:
            return node_of(self.builder, declaration, Env(Statement()))
        finally:
            self.builder.defining = defining

    @property
    def _is_time(self) -> bool:
        return (
            self.variable is not None
            and self.variable.op is atoms.INPUT
            and self.variable.param.name == _TIME
        )

    def _follow(self, function: Node) -> None:
        pending, seen = symbols_in(function), {self.variable}
        for symbol in pending:
            if (
                symbol in seen
                or symbol.param.role != "value"
                or _is_held(self.builder, symbol.param.name)
            ):
                continue
            seen.add(symbol)
            followed = (
                self._by_rate(symbol) or self._by_tie(symbol, function) or self._freely(symbol)
            )
            if followed and symbol not in reachable([followed], self.through):
                self.through[symbol] = followed
                pending += symbols_in(followed)

    def _by_rate(self, symbol: Node) -> Node | None:
        """A hypothesis `dy/dt = …` gives the slope, and so does the name `\\dot{y}`."""
        builder, variable, name = self.builder, self.variable, symbol.param.name
        if variable is None or not variable.is_scalar or variable.op is not atoms.INPUT:
            return None
        rates = [f"\\frac{{{d} {name}}}{{{d} {variable.param.name}}}" for d in names.DIFFERENTIALS]
        stated = next(
            (
                x.right
                for x in builder.usage.hypotheses
                if x.left.tex in rates
                and x.sign.text == "="
                and not _has_derivative(builder.usage, x.right)
            ),
            None,
        )
        dotted = (
            name.replace("\\dot{", "\\ddot{") if name.startswith("\\dot{") else f"\\dot{{{name}}}"
        )
        if (
            stated is None
            and self._is_time
            and (name.startswith("\\dot{") or builder.usage.mentions(dotted))
        ):
            stated = leaf("name", dotted, self.place.span)
        if stated is None:
            return None
        env = Env(Statement())
        return _FOLLOWING(variable, param=read_whole(builder, stated, env, symbol))

    def _by_tie(self, symbol: Node, function: Node) -> Node | None:
        # What only a follower rests on follows too, as `t` does where `x` and `y` are made of it.
        is_written = symbol in self.written or (
            symbol not in reachable([function]) and self.variable is not None
        )
        if not is_written and self.variable is None:
            return None
        for tie in self.unused:
            if tie.link.sign.text == SET_TO and symbol not in self.written:
                continue
            if self._determined_by(tie) not in (symbol, None):
                continue
            followed = _explicit(tie, symbol) or self._implicit(tie, symbol)
            if followed is None or not (is_written or self._moves(followed)):
                continue
            name = symbol.param.name
            readings = f"holding `{name}` fixed", f"letting it follow `{tie.link.tex}`"
            hint = f"define it with `:=` if it follows, or add `given: $d {name} = 0$`"
            if is_written or self.builder.choose(self.place, *readings, hint, "ties"):
                self.unused.remove(tie)
                return followed
        return None

    def _determined_by(self, tie: Tie) -> Node | None:
        """The one symbol that a tie is for, the same in every derivative of the block."""
        sides = [x for x in (tie.left, tie.right) if x is not self.variable and _explicit(tie, x)]
        parts = reachable([tie.left, tie.right])
        written = [x for x in self.written if x in parts and x is not self.variable]
        return next(iter([x for x in sides if x in written] or sides or written[-1:]), None)

    def _moves(self, followed: Node) -> bool:
        explicit = {
            x: y
            for tie in self.unused
            for x in (tie.left, tie.right)
            if x is not self.variable and (y := _explicit(tie, x))
        }
        return self.variable in reachable([followed], explicit)

    def _implicit(self, tie: Tie, symbol: Node) -> Node | None:
        """`x² + y² = 1` gives the slope of `y` by each other symbol."""
        gap = subtract(tie.left, tie.right) if tie.left.is_scalar and tie.right.is_scalar else None
        symbols = symbols_in(gap) if gap else []
        others = [x for x in symbols if x is not symbol]
        if gap is None or symbol not in symbols or not all(x.is_scalar for x in symbols):
            return None
        moving = [x for x in others if x is self.variable or x in self.written]
        is_singled_out = symbol in (*self.written, tie.left, tie.right) or len(others) == 1
        if not (moving and is_singled_out):
            return None
        own = partials(gap, symbol)
        return reduce(
            ADD, [_FOLLOWING(x, param=negate(DIVIDE(partials(gap, x), own))) for x in others]
        )

    def _freely(self, symbol: Node) -> Node | None:
        """As an arbitrary function of the variables that it is differentiated by."""
        written = [x for x in self.written.get(symbol, ()) if x.by and not x.denies]
        if not written or self.variable is None:
            return None
        sources = list(dict.fromkeys(self._node(x.by) for x in written if x.by))
        # Beside ∂f/∂t, df/dt is the total derivative, and f depends on t directly as well.
        is_both = (
            len({x.is_partial for x in written if x.by and self._node(x.by) is self.variable}) > 1
        )
        direct = [
            x
            for x in sources
            if is_both or not any(y is not x and self._rests_on(y, x) for y in sources)
        ]
        if "\\partial" in self.place.tex and self._is_held_by_partial(symbol):
            return None
        name = leaf("name", symbol.param.name, self.place.span)
        hint = (
            f"define it with `:=` if it varies, or add `given: $d {name.text} = 0$` if it does not"
        )
        if self.builder.answer(Guess("varies", name, ("a function", "a constant"), hint)):
            return None
        followed = smooth_function(self.builder, name.text, direct, symbol.shape)
        if any(self._rests_on(source, symbol) for source in sources) or self._is_constrained(
            symbol
        ):
            message = f"nothing says how `{name.text}` depends on what it is differentiated by"
            for weight in reachable([followed]):
                if weight.op is atoms.INPUT and weight.param.role == "raw":
                    self.builder.doubt(weight, self.place, message, "define it with `:=`")
        return followed

    def _is_held_by_partial(self, symbol: Node) -> bool:
        """In `df/dt = ∂f/∂t + ∂f/∂x dx/dt`, the partial derivative by `t` holds `x` fixed."""
        own = [x for x in self.written[symbol] if x.by and self._node(x.by) is self.variable]
        return bool(own) and not any(x.is_partial for x in own)

    def _rests_on(self, node: Node, source: Node, depth: int = limits.NESTING) -> bool:
        parts = reachable([node])
        later = {self._node(x.by) for part in parts for x in self.written.get(part, ()) if x.by}
        if source in parts or source in later:
            return True
        return depth > 0 and any(
            self._rests_on(x, source, min(depth, len(self.written)) - 1) for x in later
        )

    def _is_constrained(self, symbol: Node) -> bool:
        """An equation that it keeps as it moves, such as `Q^T Q = I`, binds its slope too."""
        ties = [
            x
            for x in self.unused
            if not (x.left.is_scalar or _explicit(x, x.left) or _explicit(x, x.right))
        ]
        return any(symbol in reachable([tie.left, tie.right]) for tie in ties)


def _explicit(tie: Tie, symbol: Node) -> Node | None:
    for side, other in ((tie.left, tie.right), (tie.right, tie.left)):
        if side is symbol and side.op is atoms.INPUT and symbol not in reachable([other]):
            return other
    return None
