"""The value of each kind of phrase."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import mul
from typing import NamedTuple

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, SCALAR
from mdx_checks.core.graph.node import Node
from mdx_checks.core.graph.sizes import INFERRED
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.lower.relations import read_truth
from mdx_checks.core.lower.symbols import read_whole
from mdx_checks.core.operators import atoms, indexing, matrix
from mdx_checks.core.operators.arithmetic import subtract
from mdx_checks.core.operators.calculus import owner
from mdx_checks.core.operators.elementwise import LOG
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.probability.algebra.quantity import Quantity
from mdx_checks.core.probability.averaging.drawn import Drawn, stand_in
from mdx_checks.core.probability.averaging.mean import mean_over
from mdx_checks.core.probability.building.distributions import distribution_of
from mdx_checks.core.probability.building.model import Model
from mdx_checks.core.probability.laws.law_operators import SETTLED
from mdx_checks.core.probability.laws.named_laws import product_of_entries
from mdx_checks.core.probability.scanning.scripted import MEMBERS
from mdx_checks.core.probability.space import questions
from mdx_checks.core.probability.space.joint import Joint
from mdx_checks.core.probability.space.questions import Observed
from mdx_checks.core.probability.space.variables import coincide, outer, shaped
from mdx_checks.core.probability.wording.bracketed import MAIN
from mdx_checks.core.probability.wording.events import NOT
from mdx_checks.core.probability.wording.keys import OR
from mdx_checks.core.probability.wording.phrase import (
    Phrase,
    as_phrase,
    chain,
    equation,
    name_of,
    named,
    phrases_in,
    subject_in,
)
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Note

Mean = Callable[[Node], Node]
# No author writes this name.
_ARGUMENT = "\\argument"


class Query(NamedTuple):
    """A joint law, with its parameters at these values, under these conditions."""

    joint: Joint
    parameters: dict[Node, Node]
    given: list[Observed]

    def _apart(self, ask: Callable[[Callable[[Node], Node]], Node]) -> Node:
        """The law's parameters change, but not the same symbols in what is asked about."""
        changed = {old: new for old, new in self.parameters.items() if old is not new}
        kept = {old: stand_in(old.graph, old.shape) for old in changed}
        found = ask(lambda node: substitute(node, kept))
        return substitute(found, changed | {new: old for old, new in kept.items()})

    def mean(self, body: Node) -> Node:
        return self._apart(
            lambda keep: questions.mean(self.joint, keep(body), _kept(self.given, keep))
        )

    def density(self, targets: Sequence[Observed]) -> Node:
        return self._apart(
            lambda keep: questions.density(
                self.joint, _kept(targets, keep), _kept(self.given, keep)
            )
        )


def _kept(clauses: Sequence[Observed], keep: Callable[[Node], Node]) -> list[Observed]:
    """A subject such as `Xβ + ε` is part of the law, and changes with it."""
    return [
        Observed(subject, keep(value)) if value else Observed(keep(subject))
        for subject, value in clauses
    ]


class Asking:
    def __init__(self, model: Model) -> None:
        self.model, self.builder, self.graph = model, model.builder, model.graph

    def read(self, node: Syntax, env: Env) -> Node:
        return self.model.resolved(self.builder.read(node, env))

    def subject(self, node: Syntax, env: Env) -> Node:
        return self.read(node, self.model.freed(self.model.freed(env), [node]))

    def clause(self, item: Syntax, env: Env) -> Observed:
        model = self.model
        if sides := equation(item):
            if not model.random_in(sides[0]):
                sides = sides[::-1]
            is_value = (
                not model.random_in(sides[1])
                or sides[1].tex in env.parameters
                or item.tex == sides[1].tex
            )
            if is_value:
                subject = self.subject(sides[0], env)
                value = read_whole(self.builder, sides[1], env, subject)
                self._tie(subject, value)
                self.builder.at(*sides)
                return Observed(subject, shaped(model.resolved(value), subject.shape))
        if model.is_event(item):
            return Observed(self.read(item, env if self._has_free(item, env) else model.freed(env)))
        return Observed(self.subject(item, env), self.read(item, env))

    def _has_free(self, event: Syntax, env: Env) -> bool:
        """In `Σ_y P(X ≤ y) p(y)`, the sum gives `y` its value, since `X` is still random."""
        return any(key not in env.parameters for key in self.model.random_in(event))

    def _tie(self, subject: Node, value: Node) -> None:
        """An index with no limits, given as a variable's value, runs over all of them."""
        variable = self.model.variable_at(subject)
        found = self.builder.ranges.of(value) if value.indices else None
        count = variable and variable.listed and indexing.as_dim(variable.listed.count)
        if found and found.count and count:
            ones = atoms.filled(self.graph, (count, ONE), 1)
            at = (value, self.builder.number(1))
            self.builder.ranges.pick(ones, at, SCALAR, (count, ONE), conditional=False, guards=[])

    def question(self, name: str, items: Sequence[Syntax], env: Env) -> Query:
        """`items` are conditions and parameters."""
        model, given = self.model, []
        parameters = model.implicit(env)
        for item in items:
            if model.random_in(item):
                given.append(self.clause(item, env))
            elif (slot := model.slots.get(model.slot_key(item))) and not model.is_idle(item):
                self.builder.at(item)
                parameters[slot] = shaped(self.builder.read(item, env), slot.shape)
        return Query(model.joints[name], parameters, given)

    def _averaging(self, phrase: Phrase, env: Env) -> tuple[Mean, Env]:
        """How to take the mean that a phrase asks for, and where its argument is read."""
        model = self.model
        if not phrase.under:
            return self.question(MAIN, phrase.given, env).mean, model.freed(env)
        means, inner = list[Mean](), env
        for drawn in phrase.under:
            law = as_phrase(drawn.extra[0], "density", "law") if drawn.extra else None
            written = list(drawn.main) or self._variables_of(law, phrase)
            conditions = [*drawn.given, *(law.given if law else ()), *phrase.given]
            parameters = [x for x in written if not model.random_in(x)]
            written = [subject_in(x) for x in written if x not in parameters]
            if not (law or conditions) and self._is_label(written, phrase):
                written = []
            inner = model.freed(inner, written)
            if law and law.role == "law":
                symbol = self.subject(written[0], env)
                source = Drawn(symbol, distribution_of(model, law, env, symbol))
                means.append(partial(mean_over, source=source))
                continue
            name = model.facts.law_name(law) if law else MAIN
            question = self.question(
                name, [*conditions, *parameters, *(law.extra if law else ())], env
            )
            means.append(self._only(written, question) if written else question.mean)
            inner = inner if written else model.freed(inner)
        return (lambda body: reduce(lambda found, mean: mean(found), means[::-1], body)), inner

    def _is_label(self, subscript: list[Syntax], mean: Phrase) -> bool:
        """The `θ` of `E_θ[X]` may name the law of `X`, and not what the mean is over."""
        inside = self.model.random_in(*mean.main)
        if not (subscript and inside) or set(inside) & set(self.model.random_in(*subscript)):
            return False
        listed = ", ".join(x.tex for x in subscript)
        readings = f"a mean over `{listed}` alone", "over all that is random in it"
        hint = f"if `{listed}` only names the law, drop it"
        return self.builder.choose(mean, *readings, hint, ("label", listed))

    def _variables_of(self, law: Phrase | None, around: Phrase) -> list[Syntax]:
        """Those that a law under a mean is about: its own arguments, or those of its other uses."""
        if law is None or law.main:
            return list(law.main) if law else []
        name = law.sense.name
        own = [x for x in phrases_in(around, "density") if x.main and x.sense.name == name]
        found = own or [
            x for x in self.model.passage.phrases("density") if x.main and x.sense.name == name
        ]
        if owner_ := self.model.facts.values.owners.get(name):
            return [owner_] if len(self.model.facts.values.owners) > 1 else []
        return list({item.tex: item for x in found for item in x.main}.values())

    def _only(self, written: list[Syntax], question: Query) -> Mean:
        """The other variables keep their values, unless the conditions are about them."""
        model = self.model
        keys = set(model.random_in(*written))
        keys |= {key for key, part in model.parts.items() if part.follows in keys}
        others = [v for key, v in model.variables.items() if key not in keys]

        def mean(body: Node) -> Node:
            values: dict[Node, Node] = {}
            for variable in (
                question.joint.used_in(body).union(model.main.used_in(body)).intersection(others)
            ):
                body = substitute(
                    body,
                    {variable.symbol: questions.held(variable.symbol, values, variable.symbol)},
                )
                if variable.is_tabular and variable.axis in body.indices:
                    other = indexing.index("", *variable.axis.args)
                    body, values[other] = substitute(body, {variable.axis: other}), variable.axis
            return substitute(question.mean(body), values)

        return mean

    def mean(self, phrase: Phrase, env: Env) -> Node:
        mean, inner = self._averaging(phrase, env)
        return mean(self.read(phrase.main[0], inner))

    def covariance(self, phrase: Phrase, env: Env) -> Node:
        mean, inner = self._averaging(phrase, env)
        nodes = [self.read(x, inner) for x in (phrase.main[0], phrase.main[-1])]
        if any(x.is_matrix for x in nodes):
            message = "the covariance of a matrix is not checked"
            raise MathError(
                "unsupported",
                message,
                phrase.span,
                "use `\\operatorname{vec}`, or declare it as a vector",
            )
        values: dict[Node, Node] = {}
        columns = list(map(matrix.as_column, nodes))
        centres = [mean(x) for x in columns]
        # A conditional mean is put in afterwards, or it would be averaged over.
        if phrase.given or phrase.under:
            centres = [questions.held(x, values, x) for x in centres]
        a, b = map(subtract, columns, centres)
        found = Quantity(mean(outer(a, b)))
        if phrase.role == "correlation":
            first, second = (Quantity(mean((Quantity(x) * x).node)).sqrt() for x in (a, b))
            found /= outer(first.node, second.node)
        return substitute(found.node, values)

    def density(self, phrase: Phrase, env: Env) -> Node:
        model = self.model
        if not phrase.main:
            raise MathError("syntax", f"`{phrase.tex}` is a law, and has no value", phrase.span)
        if phrase.under:
            mean, inner = self._averaging(phrase, env)
            return mean(reduce(mul, (Quantity(self.read(x, inner)) for x in phrase.main)).node)
        phrase, env, arguments = self._at_fixed_values(phrase, env)
        question = self.question(model.facts.law_name(phrase), [*phrase.given, *phrase.extra], env)
        targets = [self._target(phrase, item, question.joint, env) for item in phrase.main]
        if (
            phrase.given
            and any(model.random_in(x) for x in phrase.given)
            and not question.joint.is_positive
        ):
            self.builder.notes[Note("possible conditions")] = None
        found = substitute(question.density(targets), arguments)
        return self._doubted(found, phrase, question)

    def _at_fixed_values(self, phrase: Phrase, env: Env) -> tuple[Phrase, Env, dict[Node, Node]]:
        """`F_X(Y)` is the function `F_X` at `Y`, not `P(X ≤ Y)`. So `Y` is put in afterwards."""
        items, arguments, inner = [*phrase.main, *phrase.given], dict[Node, Node](), env
        for position, item in enumerate(items[: phrase.sense.paired]):
            relation = event.main[0] if (event := as_phrase(item, "event")) else item
            if relation.kind != "chain":
                continue
            variable, sign, argument = relation.parts
            if self._has_free(argument, env):
                value, name = self.read(argument, env), named(f"{_ARGUMENT}{position}", argument)
                inner = inner.with_parameters({name.text: questions.held(value, arguments, value)})
                fixed = chain(variable, sign.text, name)
                items[position] = event.changed(main=[fixed]) if event else fixed
        count = len(phrase.main)
        return phrase.changed(main=items[:count], given=items[count:]), inner, arguments

    def _target(self, phrase: Phrase, item: Syntax, joint: Joint, env: Env) -> Observed:
        clause = self.clause(item, env)
        if (
            clause.value
            and "=" in item.tex
            and "=" in phrase.tex
            and phrase.sense.head not in ("p", "q", "f")
        ):
            is_continuous = not all(
                questions.is_discrete(joint, v) and not v.is_continuous
                for v in joint.used_in(clause.subject)
            )
            hint = "write a density as `p(x)` or `f_X(x)`"
            if is_continuous and self.builder.choose(
                phrase, "a density", "a probability, which is zero", hint, "point mass"
            ):
                return Observed(self.builder.number(0))
        return clause

    def _doubted(self, node: Node, phrase: Phrase, question: Query) -> Node:
        """A density that leaves out a parameter may be meant not to depend on it."""
        model, joint = self.model, question.joint
        for letter, slot in model.slots.items():
            is_arbitrary = any(v.is_tabular and v not in joint.stated for v in joint.variables)
            if (
                is_arbitrary
                and slot in joint.parameters
                and slot not in question.parameters
                and model.is_varied(letter)
            ):
                message = f"`{phrase.tex}` leaves out `{letter}`, but is read as depending on it"
                self.builder.doubt(
                    node, phrase, message, "give a law that does not depend on it another letter"
                )
        return node

    def law(self, phrase: Phrase, env: Env) -> Node:
        if not phrase.main:
            raise MathError(
                "syntax",
                f"`{phrase.tex}` is a law, and has no value",
                phrase.span,
                "give its density an argument, as in `\\mathcal{N}(x \\mid 0, 1)`",
            )
        at = self.read(phrase.main[0], env)
        return self._source(phrase, env, at).density(at).node

    def _source(self, phrase: Phrase, env: Env, like: Node | None) -> Drawn:
        found = distribution_of(self.model, phrase, env, like)
        is_vector = found.law.total or found.law.parameters[-1].extent == "covariance"
        shape = found.nodes[-1 if found.law.total else 0].shape if is_vector else SCALAR
        if like and not is_vector and not like.is_scalar:
            raise MathError("shapes", f"`{phrase.tex}` is a law of scalars", phrase.span)
        return Drawn(stand_in(self.graph, shape), found)

    def _in_units(self, node: Node, phrase: Phrase, env: Env) -> Node:
        """Of the one logarithm that the block uses."""
        signs = [x for x in self.model.passage.nodes if x.base.text == "ln"]
        inner = {x.base for x in signs if x.kind == "script"}
        bases = {x.sub.tex if x.sub else "e": x.sub for x in signs if x not in inner}
        if len(bases) > 1:
            message = "with logarithms to several bases, the unit of information is not clear"
            raise MathError("ambiguous", message, phrase.span, "write the sum out")
        base = next(iter(bases.values()), None)
        logarithm = f"\\log_{{{base.tex}}}" if base else "\\ln"
        self.builder.notes[Note("information", (logarithm,))] = None
        return (Quantity(node) / LOG(self.builder.read(base, env))).node if base else node

    def _surprise(self, items: Sequence[Syntax], given: Sequence[Syntax], env: Env) -> Node:
        """A condition with a value stays. One without is averaged over."""
        env = self.model.freed(env, [x for x in (*items, *given) if name_of(x)])
        clauses = [Observed(node, node) for node in (self.subject(x, env) for x in items)]
        question = self.question(MAIN, given, env)
        kept = [x for x in given if as_phrase(x, "event") or not self.model.random_in(x)]
        outside = self.question(MAIN, kept, env)
        return (-Quantity(outside.mean(LOG(question.density(clauses))))).node

    def entropy(self, phrase: Phrase, env: Env) -> Node:
        return self._in_units(self._surprise(phrase.main, phrase.given, env), phrase, env)

    def information(self, phrase: Phrase, env: Env) -> Node:
        first, second = (side.parts for side in phrase.main)
        before, after = (
            self._surprise(first, (*more, *phrase.given), env) for more in ((), second)
        )
        return self._in_units(subtract(before, after), phrase, env)

    def divergence(self, phrase: Phrase, env: Env) -> Node:
        model, laws = self.model, [x for x in phrase.main if isinstance(x, Phrase)]
        first = laws[0]
        written = next((list(x.main) for x in laws if x.main), None) or next(
            (
                found
                for x in laws
                if x.role == "density" and (found := self._variables_of(x, phrase))
            ),
            None,
        )
        owners = model.facts.values.owners
        if written is None and any(x.role == "density" for x in laws):
            own = [owners[x.sense.name] for x in laws if x.sense.name in owners]
            written = own[:1] or [part.sample for part in model.parts.values()]
        written = [subject_in(x) for x in written or ()]
        inner = model.freed(env, written)
        mean: Mean
        if first.role == "law":
            source = self._source(first, env, self.subject(written[0], inner) if written else None)
            values, mean = [source.x], lambda body: mean_over(body, source)
        else:
            question = self.question(model.facts.law_name(first), [*first.given, *first.extra], env)
            own = self._arguments(first, written)
            values, mean = [self.subject(x, inner) for x in own], self._only(own, question)

        def log_density(law: Phrase) -> Quantity:
            if law.role == "law":
                return self._source(law, env, values[0]).density(values[0]).log()
            subjects = [self.subject(x, inner) for x in self._arguments(law, written)]
            if len(subjects) != len(values):
                raise MathError(
                    "unsupported", "these two laws are of different variables", phrase.span
                )
            question = self.question(model.facts.law_name(law), [*law.given, *law.extra], env)
            return Quantity(question.density(list(map(Observed, subjects, values)))).log()

        body = (
            -log_density(laws[-1])
            if phrase.role == "cross entropy"
            else log_density(first) - log_density(laws[1])
        )
        return self._in_units(mean(body.node), phrase, env)

    def _arguments(self, law: Phrase, written: list[Syntax]) -> list[Syntax]:
        own = self.model.facts.values.owners.get(law.sense.name)
        return [subject_in(x) for x in law.main] or (
            [own] if own and len(written) == 1 else written
        )

    def event(self, phrase: Phrase, env: Env) -> Node:
        builder, name = self.builder, phrase.sense.name
        if not name:
            found = read_truth(builder, phrase.main[0], env)
            return (
                found if found.is_scalar else product_of_entries(Quantity(matrix.vec(found))).node
            )
        parts = [Quantity(builder.read(x, env)) for x in phrase.main]
        one = Quantity(builder.number(1))
        if name == OR:
            return (1 - reduce(mul, (1 - x for x in parts), one)).node
        return (1 - parts[0] if name == NOT else reduce(mul, parts, one)).node

    def valued(self, phrase: Phrase, env: Env) -> Node:
        chooser, index = (self.builder.read(x, env) for x in phrase.main)
        self._tie(self.subject(phrase.main[0], env), index)
        return coincide(chooser, index)

    def either(self, phrase: Phrase, env: Env) -> Node:
        words = phrase.sense.words
        is_second = bool(words) and self.builder.choose(
            phrase, words[0], words[1], words[2], phrase.sense.name
        )
        return self.builder.read(phrase.main[is_second], env)

    def members(self, phrase: Phrase, env: Env) -> Node:
        """A run of a family's members is the whole family, with the others blanked out."""
        builder = self.builder
        if phrase.sense.name != MEMBERS:
            raise MathError("syntax", f"`{phrase.tex}` is not a value", phrase.span)
        ends = [x.sub for x in (phrase.main[0], phrase.main[-1]) if x.sub]
        family = owner(builder.read(phrase.main[0], env))
        assert family is not None
        count, block = family.param.grid[0], family.param.member
        if family.param.grid == SCALAR:
            count, block = family.shape[0], SCALAR
        low, high = (builder.read(end, env) for end in ends)
        last = indexing.as_dim(high)
        if (
            atoms.rational(low) == 1
            and last
            and dims.as_letter(last)
            and not high.indices
            and self.graph.sizes.align(count, last)
        ):
            return family
        at = indexing.counter(self.graph, count)
        inside = ((Quantity(at) - low).has_sign(0, 1) * (Quantity(high) - at).has_sign(0, 1)).apply(
            SETTLED
        )
        member = indexing.PICK(family, at, builder.number(1), param=(block, (count, ONE)))
        return indexing.tabulate(at, None, (inside * member).node)


def open_size(builder: Builder, phrase: Phrase) -> Node:
    """The length of a vector, or 1. What is used as a vector stays one, even if that fits badly."""
    key = phrase.sense.name
    if ("length", key) not in builder.nodes:
        is_vector = True
        if phrase.sense.head != "certain":
            is_flipped = key in builder.choices.flipped
            is_vector = builder.open_kinds[key] = bool(phrase.sense.head) != is_flipped
        builder.nodes["length", key] = atoms.size(
            builder.graph, builder.graph.sizes.fresh(INFERRED) if is_vector else ONE
        )
    return builder.nodes["length", key]
