"""One reading of a whole block: its hypotheses and claims, as relations between nodes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from mdx_checks.core.context.declarations import subjects
from mdx_checks.core.context.introductions import Setting
from mdx_checks.core.context.names import letters_in
from mdx_checks.core.context.subscripts import free_letters, free_subscripts
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, Dim, Shape
from mdx_checks.core.graph.node import Node, reachable
from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.graph.sizes import ELASTIC, is_open
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.builder import Builder, Choices, Env, Statement
from mdx_checks.core.lower.calls import apply
from mdx_checks.core.lower.ranges import StartsEarlierError
from mdx_checks.core.lower.relations import any_of, relate
from mdx_checks.core.lower.symbols import Family, node_of
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import all_of
from mdx_checks.core.reading.language import LOWERING, STEP_RULES
from mdx_checks.core.resolve.resolver import Resolver, Scope
from mdx_checks.core.resolve.sets import integer_range, relations_in, truth_of
from mdx_checks.core.resolve.tree import Call
from mdx_checks.model.diagnostics import Diagnostic, MathError
from mdx_checks.model.problem import LAYOUTS, Condition, Layout

_SPARE_LETTERS = "nmpqrsklabcuvw"


class Stage(NamedTuple):
    """Some steps, by their numbers from 0, and what is assumed for them beside the hypotheses."""

    conditions: tuple[Link, ...] = ()
    steps: frozenset[int] | None = None


@dataclass
class Claim:
    """A step. One that is `assumed` introduces a name, or belongs to another stage."""

    link: Link
    assumed: bool = False
    relations: list[Relation] = field(default_factory=list)
    error: Diagnostic | None = None


class Plan:
    def __init__(
        self,
        setting: Setting,
        stage: Stage,
        resolver: Resolver,
        layout: Layout | None,
        choices: Choices,
    ) -> None:
        self.setting, self.stage, self.usage = setting, stage, resolver.usage
        self.layout, self.choices = layout, choices
        self.builder = Builder(resolver, LOWERING, layout, choices)
        self.graph = self.builder.graph
        self.hypotheses: list[Relation] = []
        # The values of definitions, whose shapes must agree even if no step uses them.
        self.defined: list[Node] = []
        self.claims: list[Claim] = []
        self._envs: dict[tuple[int, int], Env] = {}
        # What stopped the reading of the block as a whole.
        self.error: MathError | None = None
        try:
            interpreter = setting.interpreter and setting.interpreter(self.builder)
            for link in self.usage.hypotheses:
                self._assume(link)
            self._read_claims()
            self.hypotheses += interpreter.implied() if interpreter else []
            self.settle()
        except MathError as error:
            if error.diagnostic.code == "limit":
                raise
            self.error = error
        self.graph.sizes.freeze()

    @property
    def trouble(self) -> int:
        """How badly this reading fits."""
        errors = sum(claim.error is not None for claim in self.claims) + 100 * bool(self.error)
        return 4 * errors + 2 * len(self.graph.sizes.pending) + min(self.builder.misfits, 1)

    @property
    def firm_answers(self) -> frozenset[object]:
        """What sets this reading apart from others, lenient guesses aside."""
        guesses, answers = self.builder.guesses, self.choices.answers
        firm = [
            key
            for key, answer in answers.items()
            if answer and not (key in guesses and guesses[key].lenient)
        ]
        return frozenset((*((key, answers[key]) for key in firm), *self.choices.flipped))

    def env_of(self, link: Link, is_body: bool) -> Env:
        key = (link.chain, -1 if is_body else link.sign.span.formula)
        if key not in self._envs:
            chain = (
                self.setting.chains[link.chain]
                if is_body
                else [x for x in self.usage.hypotheses if (x.chain, x.sign.span.formula) == key]
            )
            env = self._envs[key] = Env(_statement(chain, is_body))
            for stated in {x.tex: x for other in chain for x in other.ranges}.values():
                self._limit(stated, env)
        return self._envs[key]

    def _limit(self, stated: Syntax, env: Env) -> None:
        builder, letter = self.builder, stated.parts[0].text
        first, last = integer_range(builder.resolver, stated.parts[2], builder.scope_of(env))
        if last is None or letter not in self.usage.free_indices:
            message = f"`{stated.tex}` must give an index a first and a last value"
            raise MathError("index", message, stated.span)
        index = env.statement.free[letter] = builder.ranges.between(
            letter, *builder.values((first, last), env)
        )
        env.statement.ranged.append(index)

    def _assume(self, link: Link) -> None:
        if link in self.usage.restrictions:
            return
        own = [d for d in self.usage.declarations if d.link is link]
        beside = _restrictions_on(link, self.usage)
        env = self.env_of(link, is_body=False)
        try:
            if all(d.kind in ("set", "range") for d in own):
                for subject in subjects(link.left):
                    if link.left.kind == "list" and not link.ranges:
                        # In `x_i, y_i ∈ S`, nothing says that both have as many members.
                        env = Env(Statement())
                    self.hypotheses += self._restricted(
                        self._relate(subject, link, env), beside, env
                    )
            self.defined += [node_of(self.builder, d, env) for d in own if d.kind == "value"]
        except MathError as error:
            raise error.at(link.extent) from None
        self.hypotheses += env.statement.asides
        env.statement.asides.clear()

    def try_functions(self) -> None:
        """Read the functions that nothing calls, for their errors."""
        for declaration in self.usage.declarations:
            if declaration.kind == "function" and declaration not in self.builder.called:
                arguments = self.builder.resolver.each(declaration.parameters, Scope())
                call = Call(declaration.parameters[0], declaration, arguments)
                apply(self.builder, call, Env(Statement()))

    def _relate(self, left: Syntax, link: Link, env: Env) -> list[Relation]:
        if alternatives := link.alternatives:
            each = [self._relate(x.left, x, env) for x in alternatives]
            return [any_of(each, link.place, env)]
        hypotheses = self.usage.hypotheses
        neighbours = hypotheses if link in hypotheses else self.setting.body
        plainly = partial(self._relate_plainly, left, link, neighbours, env)
        interpreter = self.builder.interpreter
        return interpreter.relations(link, neighbours, env, plainly) if interpreter else plainly()

    def _relate_plainly(
        self, left: Syntax, link: Link, neighbours: Sequence[Link], env: Env
    ) -> list[Relation]:
        for rule in STEP_RULES:
            if (found := rule(self.builder, link, neighbours, env)) is not None:
                return found
        resolver, scope = self.builder.resolver, self.builder.scope_of(env)
        return relate(self.builder, relations_in(resolver, left, link.sign, link.right, scope), env)

    def relations_of(self, link: Link) -> list[Relation]:
        env = self.env_of(link, is_body=True)
        try:
            relations = self._relate(link.left, link, env) + env.statement.asides
            return self._restricted(relations, self.usage.restrictions, env)
        finally:
            env.statement.asides.clear()

    def _restricted(
        self, relations: list[Relation], restrictions: Iterable[Link], env: Env
    ) -> list[Relation]:
        """Only the values of the indices that meet the restrictions count."""
        builder = self.builder
        for link in restrictions:
            letters = link.letters - self.usage.sizes
            if letters <= env.statement.free.keys():
                truth = truth_of(builder.resolver, link.place, builder.scope_of(env))
                guard = builder.value(truth, env)
                relations = [
                    replace(x, guard=all_of([guard, x.guard] if x.guard else [guard]))
                    if guard.indices <= x.left.indices | x.right.indices
                    else x
                    for x in relations
                ]
        return relations

    def reread(self, link: Link) -> list[Relation]:
        """Read an edited step, with the shapes that the block already has."""
        self.graph.sizes.pending.clear()
        try:
            relations = self.relations_of(link)
        except StartsEarlierError as early:
            raise MathError("index", "the edit moves the start of a family") from early
        if self.graph.sizes.has_grown:
            self.settle()
            self.graph.sizes.freeze()
        return relations

    def _read_claims(self) -> None:
        setting, steps = self.setting, self.stage.steps
        for number, link in enumerate(setting.body):
            claim = Claim(
                link, link in setting.assumed or (steps is not None and number not in steps)
            )
            self.claims.append(claim)
            try:
                if not claim.assumed:
                    claim.relations = self.relations_of(link)
                if not claim.assumed and link in setting.stale:
                    raise _not_new(link)
            except MathError as error:
                claim.error = error.at(link.extent).diagnostic
                if claim.error.code == "limit":
                    raise

    def settle(self) -> None:
        sizes = self.graph.sizes
        sizes.settle()
        self.builder.ranges.settle()
        sizes.settle()
        loose = [n for n in self.graph.nodes.values() if n.op in (atoms.IDENTITY, atoms.FILLED)]
        for node in loose:
            if not atoms.is_zero(node) and self._is_loose(node.shape[0]):
                self._size_by_default(node, loose)
        for node in loose:
            for dim in node.shape[:: 1 if atoms.is_zero(node) else -1]:
                shared = (
                    any(not atoms.is_zero(x) and dim in x.known_shape[:1] for x in loose)
                    if self._is_loose(dim)
                    else True
                )
                if not shared and not any(
                    sizes.resolve(dim) == x.known_shape[0] for x in self.builder.doubts
                ):
                    sizes.align(dim, ONE)
                    sizes.settle()

    def _is_loose(self, dim: Dim) -> bool:
        name = dims.as_letter(self.graph.sizes.resolve(dim))
        return name is not None and name[0] == ELASTIC and self.graph.sizes.is_free(name)

    def _size_by_default(self, node: Node, alike: list[Node]) -> None:
        """An `I` that nothing sizes is as large as the others, or as the block's one size."""
        sizes = self.graph.sizes
        known = {x.known_shape[0] for x in alike if x.op is node.op and not atoms.is_zero(x)}
        known = {dim for dim in known if not self._is_loose(dim) and dim != ONE}
        known = known or {dims.letter(name) for name in self.usage.sizes}
        waiting = any(
            dims.letters(node.known_shape[0])[0] in dims.letters(sizes.resolve(dim))
            for pair in sizes.pending
            for dim in pair
        )
        if len(known) == 1 and not waiting:
            sizes.align(node.shape[0], known.pop())
            return
        message = "nothing fixes the size of an `I` or `\\mathbf{1}` here"
        self.builder.doubts[node] = Diagnostic(
            "ambiguous", message, None, ("give it a subscript, as in `I_n`",)
        )

    def size_names(self) -> dict[str, str]:
        """Letters for the sizes that inference left open."""
        found: dict[str, None] = {}
        for node in self.graph.nodes.values():
            if node.op in (atoms.INPUT, atoms.IDENTITY, atoms.FILLED, atoms.SIZE):
                for dim in (node.param,) if node.op is atoms.SIZE else node.shape:
                    found.update(dict.fromkeys(dims.letters(self.graph.sizes.resolve(dim))))
        unnamed = [name for name in found if is_open(name) or name[0] == "^"]
        if not unnamed:
            return {}
        taken = {
            x
            for link in (*self.usage.hypotheses, *self.setting.body)
            for side in (link.left, link.right)
            for x in letters_in(side)
        }
        spare = [letter for letter in _SPARE_LETTERS if letter not in taken]
        return {
            name: spare[k] if k < len(spare) else f"n_{{{k}}}" for k, name in enumerate(unnamed)
        }

    def shape_tex(self, shape: Shape, names: dict[str, str]) -> list[str]:
        return [dims.tex(dim, names) for dim in self.graph.sizes.shape(shape)]

    @property
    def layout_taken(self) -> Layout:
        return self.layout or LAYOUTS[self.choices.answers.get("layout", 0)]

    def conditions(self) -> list[Condition]:
        """What must be so for the formulas to be defined, leaving out unused definitions."""
        found = self.builder.conditions
        if all(None in within for within in found.values()):
            return list(found)
        relations = [*self.hypotheses, *(x for claim in self.claims for x in claim.relations)]
        roots = [
            *(node for x in relations for node in x.nodes),
            *(node for x in self.graph.optima.values() for node in x.nodes),
        ]
        used = {node.param.key for node in reachable(roots) if isinstance(node.param, Family)}
        return [x for x, within in found.items() if any(d is None or d.key in used for d in within)]

    def hypotheses_tex(self) -> list[str]:
        """What is assumed, with a chain such as `0 < p < 1` in one piece."""
        lines: list[str] = []
        last = None
        for link in (x for x in self.usage.hypotheses if x.tex):
            if last and last.right is link.left and not last.ranges:
                lines[-1] += link.tex.removeprefix(link.left.tex)
            else:
                lines.append(" \\text{ or } ".join(x.tex for x in (link, *link.others)))
            last = link
        return list(dict.fromkeys(lines))

    def origins(self, place: tuple[Syntax, ...]) -> list[str]:
        """Where the names in these expressions got their shapes."""
        written = {letter for part in place for letter in letters_in(part)}
        declared = [d.link for d in self.usage.declarations if d.link and d.subject.base in written]
        inferred = [d.key for d in self.builder.inferred.values() if d.subject.base in written]
        guessed = [x for x in self.inferred_shapes() if x.partition(" \\in")[0] in inferred]
        lists = {
            "given": dict.fromkeys(link.tex for link in declared),
            "inferred from use": guessed,
        }
        return [
            f"{title}: " + ", ".join(f"`{x}`" for x in list(found)[:6])
            for title, found in lists.items()
            if found
        ]

    def inferred_shapes(self) -> list[str]:
        builder, lines = self.builder, []
        names = self.size_names() if builder.inferred else {}
        ranged = [d for d in self.usage.declarations if d.kind == "range"]
        for declaration in (*ranged, *builder.inferred.values()):
            if node := builder.nodes.get(declaration):
                rows, columns = self.shape_tex(node.param.member, names)
                exponent = f"{rows} \\times {columns}" if columns != "1" else rows
                lines.append(
                    f"{declaration.key} \\in \\mathbb{{R}}" + f"^{{{exponent}}}" * (exponent != "1")
                )
        return lines + [note for note in builder.notes if isinstance(note, str)]


def _restrictions_on(link: Link, usage: Usage) -> list[Link]:
    """Those in its own formula. `q_i^T q_j = 0` and `i \\ne j` also go together on two lines."""
    own = [x for x in usage.restrictions if x.sign.span.formula == link.sign.span.formula]
    if own or not usage.restrictions or link.right.tex != "0":
        return own
    taken = {x.sign.span.formula for x in usage.hypotheses if x not in usage.restrictions}
    apart = [x for x in usage.restrictions if x.sign.span.formula not in taken]
    later = usage.hypotheses[usage.hypotheses.index(link) + 1 :]
    return list(takewhile(apart.__contains__, later)) or apart


def _statement(chain: Sequence[Link], is_body: bool) -> Statement:
    sides = dict.fromkeys(side for link in chain for side in (link.left, link.right))
    fixed = frozenset(letter for side in sides for letter in free_letters(side))
    signs = [x for side in sides for x in side.walk() if x.base.binder]
    # Beside `\sum_{j \ne i} x_j`, the `x_i` of `\sum_i x_i - x_i` is outside its sum.
    excluded = {
        x.sub.parts[2].text
        for x in signs
        if x.sub and [y.text for y in x.sub.parts[1::2]] == ["\\ne"]
    }
    fixed |= {x for side in sides for x in free_subscripts(side) if x in excluded}
    # An author who writes sums has no convention that leaves them out.
    if (
        not is_body
        or signs
        or any(link.ranges or link.quantified or link.conditions for link in chain)
    ):
        return Statement(fixed=fixed, links=tuple(chain))
    terms = Counter(
        x for side in sides for term in side.items("sum") for x in set(letters_in(term))
    )
    return Statement(
        fixed=fixed, lone=frozenset(x for x in fixed if terms[x] == 1), links=tuple(chain)
    )


def _not_new(link: Link) -> MathError:
    message = f"`{link.left.tex}` came earlier in this section, but nothing in force defines it"
    hint = f"move its definition to a `given` block, or write `{link.left.tex} := …` here"
    return MathError("undefined", message, link.left.span, hint)


def plan(
    setting: Setting, stage: Stage, resolver: Resolver, layout: Layout | None, choices: Choices
) -> Plan:
    """Read the block, again if a family turns out to start before 1, or a symbol to vary."""
    while True:
        try:
            found = scout = Plan(setting, stage, resolver, layout, choices)
            if found.builder.lacks_dependence:
                # In `d(uv)/dx = v du/dx + u dv/dx`, only the right side says that they vary.
                scout = Plan(setting, stage, resolver, layout, choices._replace(is_scouting=True))
        except StartsEarlierError as early:
            choices = choices._replace(origins={**choices.origins, early.family: early.origin})
            continue
        unforeseen = tuple(x for x in scout.builder.written if x not in choices.written)
        if not unforeseen:
            return found
        choices = choices._replace(written=choices.written + unforeseen)
