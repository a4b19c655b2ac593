"""Hypotheses on moments that a variable's values can be made to meet exactly."""

from collections.abc import Callable
from functools import partial

from mdx_checks.core.context import names
from mdx_checks.core.graph import dims
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.builder import Env, Statement
from mdx_checks.core.lower.symbols import read_whole
from mdx_checks.core.operators import atoms, indexing, matrix
from mdx_checks.core.operators.arithmetic import CHOOSE
from mdx_checks.core.operators.substitution import substitute
from mdx_checks.core.probability.building.model import Model
from mdx_checks.core.probability.scanning.passage import index_letters
from mdx_checks.core.probability.scanning.scripted import stem
from mdx_checks.core.probability.space.moments import Moments, Target, adjusted
from mdx_checks.core.probability.space.variables import Random, shaped
from mdx_checks.core.probability.wording.phrase import (
    MOMENTS,
    Phrase,
    as_phrase,
    has_phrase,
    name_of,
)
from mdx_checks.model.diagnostics import MathError


def _factors(moment: Phrase) -> list[Syntax]:
    """The one or two names of which it is a first or a second moment."""
    if moment.role == "covariance":
        return [moment.main[0], moment.main[-1]]
    argument = moment.main[0]
    found = argument.factors
    if len(found) == 1 and [sup.tex for sup in argument.sups if not names.is_mark(sup)] == ["2"]:
        return [stem(argument)] * 2
    if len(found) == 2 and names.is_transposed(found[1]):
        return [found[0], stem(found[1])]
    return found


class Targets:
    """`met` are the hypotheses that need nothing more. The others are left to the solver."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.wanted: dict[Random, Moments] = {}
        self.met: dict[Link, Random] = {}
        self._pairs: dict[Random, tuple[list[Syntax], Syntax, Link]] = {}
        self._centred: set[Random] = set()
        bounded = {
            v for link in model.facts.pointwise for v in model.variables_in(link.left, link.right)
        }
        self._rigid = bounded | {
            v.twin for v in model.variables.values() if v.twin and not self._is_alike(v)
        }
        found = [x for link in model.facts.moments if (x := self._parts(link))]
        for link, moment, factors, value in sorted(
            found, key=lambda x: (len(x[2]), len({y.tex for y in x[2]}))
        ):
            if variable := self._take(link, moment, factors, value):
                self.met[link] = variable
        for variable, (factors, value, link) in self._pairs.items():
            self._with_pairs(variable, factors, value, link)
        for variable, wanted in self.wanted.items():
            variable.adjust = partial(adjusted, model.main, variable, wanted)
            variable.is_mixed = bool(wanted.others)

    def _is_alike(self, variable: Random) -> bool:
        law = self.model.main.stated.get(variable)
        return bool(law and law.like)

    def _parts(self, link: Link) -> tuple[Link, Phrase, list[Syntax], Syntax] | None:
        left = as_phrase(link.left, *MOMENTS)
        moment, value = (left, link.right) if left else (as_phrase(link.right, *MOMENTS), link.left)
        if moment is None or (moment.role == "correlation" and value.tex != "0") or moment.under:
            return None
        factors = list(moment.main) if moment.role == "correlation" else _factors(moment)
        if len(factors) > 2 or not all(
            name_of(x) and self.model.cast.key(x) in self.model.variables for x in factors
        ):
            return None
        return None if has_phrase(value) else (link, moment, factors, value)

    def _free(self, factor: Syntax) -> Random | None:
        """The variable whose values can be moved to meet the hypothesis."""
        variable = self.model.variables[self.model.cast.key(factor)]
        variable = variable.twin if variable.twin and self._is_alike(variable) else variable
        law = self.model.main.stated.get(variable)
        is_fixed = variable.listed or variable.pinned or variable.twin or (law and law.build)
        is_entry = factor.sub is not None and not (
            index_letters(factor) and len(names.subscript_parts(factor.sub)) == 1
        )
        if not variable.is_tabular or is_fixed or variable in self._rigid or is_entry:
            return None
        return variable

    def _may_mix(self, variable: Random, others: list[Random]) -> bool:
        """Values that follow other variables must not undo an independence, or go round."""
        joint = self.model.main
        for statement in joint.statements:
            if variable in statement.variables:
                partners = statement.second if variable in statement.first else statement.first
                if statement.given or not (
                    set(others) <= partners
                    or joint.known.hold([variable, *others], partners - {*others})
                ):
                    return False
        follows = [v for other in others for v in self.wanted.get(other, Moments()).others]
        return (
            not variable.is_spread
            and variable not in (*others, *follows)
            and not any(variable in wanted.others for wanted in self.wanted.values())
        )

    def _take(
        self, link: Link, moment: Phrase, factors: list[Syntax], value: Syntax
    ) -> Random | None:
        model, variable = self.model, self._free(factors[-1])
        given = model.variables_in(*moment.given)
        is_plain = all(
            name_of(x) and not model.is_event(x) and not model.cast.definition(x)
            for x in moment.given
            if model.random_in(x)
        )
        if not is_plain or not set(model.variables_in(value)) <= set(given):
            return None
        keys = list(map(model.cast.key, factors))
        if len(set(keys)) == 2:
            return (
                None
                if given or value.tex not in ("0", names.ZERO)
                else self._uncorrelated(moment, factors)
            )
        if variable is None or (given and not self._may_mix(variable, given)):
            return None
        wanted = self.wanted.get(variable, Moments())
        is_member = bool(index_letters(factors[0]))
        if len({x.tex for x in factors}) == 2:
            is_centred = moment.role == "covariance" or variable in self._centred
            if (
                (
                    variable.members != "joint"
                    and not (variable.symbol.is_column and not variable.members)
                )
                or given
                or not is_centred
            ):
                return None
            self._pairs[variable] = (factors, value, link)
            return None
        is_entrywise = is_member and not variable.is_spread
        if (variable.members == "grid") or (
            is_entrywise and variable.block != dims.SCALAR and len(factors) == 2
        ):
            return None
        if variable.is_spread and not is_member:
            return None
        target = Target(partial(self._value, variable, factors[0], value), given)
        if len(factors) == 1 and not wanted.mean:
            wanted.mean = target
            self._centred.update([variable] * (value.tex in ("0", names.ZERO)))
        elif len(factors) == 2 and not (wanted.covariance or wanted.square):
            mean = wanted.mean
            if (
                mean
                and mean.given
                and list(mean.given) != given
                and (given or variable not in self._centred)
            ):
                return None
            is_entrywise |= moment.role == "mean" and len(moment.main[0].items("product")) == 1
            wanted.entrywise = is_entrywise
            wanted.covariance, wanted.square = (
                (target, None) if moment.role != "mean" else (None, target)
            )
        else:
            return None
        self.wanted[variable] = wanted
        return variable

    def _uncorrelated(self, moment: Phrase, factors: list[Syntax]) -> Random | None:
        variables = self.model.variables_in(*factors)
        if any(v.members or x.sub for v, x in zip(variables, factors, strict=True)):
            return None
        if moment.role == "mean" and self._centred.isdisjoint(variables):
            return None
        if self.model.main.known.hold(variables[:1], variables[1:]):
            return variables[0]
        order = list(self.model.main.parents)
        for factor, other in sorted(
            zip(factors, variables[::-1], strict=True), key=lambda x: order.index(x[1])
        ):
            variable = self._free(factor)
            wanted = self.wanted.get(variable, Moments()) if variable else Moments()
            is_conditional = len(wanted.others) > len(wanted.uncorrelated) or (
                wanted.square and not wanted.mean
            )
            if variable and not is_conditional and self._may_regress(variable, other):
                wanted.uncorrelated.append(other)
                self.wanted[variable] = wanted
                return variable
        return None

    def _may_regress(self, variable: Random, other: Random) -> bool:
        behind = [other]
        for one in behind:
            behind += [v for v in self.wanted.get(one, Moments()).others if v not in behind]
        return variable not in behind and not any(
            variable in x.variables for x in self.model.main.statements
        )

    def _read(self, value: Syntax, indices: dict[str, Node], like: Node) -> Node:
        builder, env = self.model.builder, Env(Statement(), {}, indices)
        node = self.model.resolved(read_whole(builder, value, env, like))
        builder.at(value)
        return (
            self.model.main.grounded(shaped(node, like.shape))
            if self.model.random_in(value)
            else shaped(node, like.shape)
        )

    def _index(self, variable: Random) -> Node:
        count = variable.length if variable.members else variable.symbol.shape[0]
        builder = self.model.builder
        return builder.ranges.between("", builder.number(1), atoms.size(builder.graph, count))

    def _value(self, variable: Random, factor: Syntax, value: Syntax, like: Node) -> Node:
        letters = index_letters(factor)
        if not letters:
            return self._read(value, {}, like)
        at = self._index(variable)
        member = like if variable.is_spread else atoms.filled(like.graph, variable.block, 0)
        node = self._read(value, dict.fromkeys(letters, at), member)
        if not variable.is_spread:
            return indexing.tabulate(at, None, node)
        if at in node.indices and variable.members != "independent":
            message = "members that share a law cannot have different moments"
            raise MathError("hypotheses", message, value.span)
        return substitute(node, {at: variable.member})

    def _with_pairs(
        self, variable: Random, factors: list[Syntax], value: Syntax, link: Link
    ) -> None:
        """`Cov(X_i, X_j)` gives the covariance matrix: with `i ≠ j`, all but its diagonal."""
        wanted = self.wanted.setdefault(variable, Moments())
        letters = [next(iter(index_letters(x))) for x in factors]
        is_apart = self.model.is_off_diagonal(link, letters)
        if (
            variable.block != dims.SCALAR
            or wanted.square
            or (wanted.covariance and not (wanted.entrywise and is_apart))
        ):
            return
        variances: Callable[[Node], Node] = (
            wanted.covariance.value if wanted.covariance else lambda now: now
        )

        def whole(now: Node) -> Node:
            row, column = self._index(variable), self._index(variable)
            one = row.args[0]
            entry = self._read(value, dict(zip(letters, (row, column), strict=True)), one)
            if is_apart:
                diagonal = indexing.entry(variances(matrix.DIAGONAL(now)), row, one)
                entry = CHOOSE(indexing.kronecker_delta(row, column), diagonal, entry)
            return indexing.tabulate(row, column, entry)

        wanted.covariance, wanted.entrywise = Target(whole), False
        self.met[link] = variable
