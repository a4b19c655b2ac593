"""The declarations that probability notation implies: shapes, and the ranges of parameters."""

from collections.abc import Iterator
from dataclasses import replace

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import subjects
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import BOUNDS, LOEWNER_SIGNS
from mdx_checks.core.latex.syntax import Syntax, joined, leaf, scripted
from mdx_checks.core.probability.scanning.cast import typical
from mdx_checks.core.probability.scanning.choices import whole_range
from mdx_checks.core.probability.scanning.passage import implied, restated, uses_in
from mdx_checks.core.probability.scanning.scripted import stem
from mdx_checks.core.probability.scanning.stated import Facts, is_listing
from mdx_checks.core.probability.wording.phrase import (
    Phrase,
    Sense,
    as_phrase,
    equation,
    name_of,
    named,
)

_REALS = "\\mathbb{R}"
_OF_ARRAYS = (
    "tr",
    "det",
    "diag",
    "rank",
    "vec",
    "\\Sigma",
    "\\Lambda",
    "\\Psi",
    "\\succ",
    "\\succeq",
)


class Shapes:
    """Names that must have one shape form a group, which is of scalars or of vectors."""

    def __init__(self, facts: Facts) -> None:
        self.facts, self.cast, self.usage = facts, facts.cast, facts.cast.usage
        self.passage = self.cast.labels.passage
        self.samples = {key: part.sample for key, part in self.cast.parts.items()}
        self.groups = {key: key for key in self.samples}
        # The covariance matrices of each key's group, and the evidence on its kind.
        self.squares: dict[str, str] = {}
        self.vectors: set[str] = set()
        self.scalars = {key for key, part in self.cast.parts.items() if part.is_event}
        self.scalars |= {x for x in facts.values.numbered if not names.is_bold(x.strip())}
        self._gather()

    def _note(self, node: Syntax) -> str | None:
        """The key of a name that stands by itself."""
        if pick := as_phrase(node, "either"):
            return self._note(pick.main[0].unbracketed.items("sum")[0].items("product")[-1])
        members = as_phrase(node, "statement")
        node = members.main[0] if members else node
        if not name_of(node) or (
            node.base.text in (names.ZERO, *names.ONES, *names.IDENTITIES)
            and self.cast.key(node) not in self.samples
        ):
            return None
        key = self.cast.key(node)
        if not key.endswith("_") and key != node.tex:
            return None
        self.samples.setdefault(key, typical(node) if key.endswith("_") else node)
        self.groups.setdefault(key, key)
        return key

    def _root(self, key: str) -> str:
        while self.groups[key] != key:
            key = self.groups[key]
        return key

    def _join(self, *nodes: Syntax) -> str | None:
        keys = [key for key in map(self._note, nodes) if key]
        for key in keys[1:]:
            self.groups[self._root(key)] = self._root(keys[0])
        return keys[0] if keys else None

    def _gather(self) -> None:
        facts, passage = self.facts, self.passage
        stated = {
            fact.law: fact.subject
            for laws in facts.laws.values()
            for found in laws.values()
            for fact in found
        }
        for law in passage.phrases("law"):
            self._of_law(law, [*law.main, *filter(None, [stated.get(law)])])
        for link in passage.links:
            moment = as_phrase(link.left, "mean", "covariance")
            if moment and link in facts.moments and name_of(moment.main[0]):
                if moment.role == "mean":
                    self._join(moment.main[0], link.right)
                elif len(moment.main) == 1:
                    self._spread_of(self._note(moment.main[0]), link.right)
        for phrase in passage.phrases("event"):
            if (
                (sides := equation(phrase))
                and name_of(sides[0])
                and sides[1].tex not in self.usage.free_indices | self.usage.summed
            ):
                self._join(*sides)
            elif not phrase.sense.name:
                self.scalars.update(map(self.cast.key, filter(name_of, phrase.main[0].parts[::2])))
        for values in self.cast.parameters.values():
            self._join(
                *(x for x in values if x.text in self.cast.labels.plain),
                *(x for x in values if x.kind == "name"),
            )
        for text in self.cast.labels.plain:
            self._note(named(text, passage.sides[0]))
        # A capital in a law only suggests a vector, but a transpose or a bold letter shows one.
        self.suggested, self.vectors = self.vectors, set()
        for side in passage.sides:
            self._evidence_in(side)

    def _of_law(self, law: Phrase, subjects_: list[Syntax]) -> None:
        assert law.sense.law is not None
        record, roles = law.sense.law, law.sense.law.parameters
        if roles[-1].extent == "covariance":
            self._spread_of(self._join(*subjects_, law.extra[0]), law.extra[1])
            return
        own = self._join(
            *subjects_,
            *(x for x, role in zip(law.extra, roles, strict=True) if role.vector and record.total),
        )
        (self.vectors if record.total else self.scalars).update(filter(None, [own]))
        for parameter, role in zip(law.extra, roles, strict=True):
            # `Bern(π)` has a parameter, but `U(0, π)` a number.
            is_constant = parameter.text in self.usage.constants
            if is_constant and role.extent not in ("probability", "simplex"):
                continue
            if role.extent != "count" and (key := self._note(parameter)):
                (self.vectors if role.vector else self.scalars).add(key)

    def _spread_of(self, key: str | None, covariance: Syntax) -> None:
        square = self._note(covariance)
        if key is None:
            return
        if square and not names.is_capital(
            self.cast.labels.plain.get(square, self.samples[square].base.text)
        ):
            self.scalars.add(key)
        elif square:
            self.squares[square] = key
        if self._is_matrix(covariance.items("sum")[0]):
            self.vectors.add(key)

    def _is_matrix(self, term: Syntax) -> bool:
        """Not a quadratic form, and with a capital that is not known to be a scalar."""
        first = next(
            (
                x
                for x in term.items("product")
                if names.is_transposed(x) or names.is_capital(x.base.text)
            ),
            None,
        )
        if first and names.is_transposed(first) and not names.is_capital(first.base.text):
            return False
        found = [
            x for x in uses_in(term) if names.is_capital(self.cast.labels.base_of(x.base.text))
        ]
        return any(
            x.base.text not in self.usage.sizes
            and not self._is_declared_scalar(x)
            and self.cast.key(x) not in self.cast.parts
            and not any(sup.tex == "2" for sup in x.sups)
            for x in found
        )

    def _is_declared_scalar(self, node: Syntax) -> bool:
        found = self.cast.declaration(node)
        return bool(
            found
            and (
                found.kind == "range"
                or (found.kind == "set" and found.content and not found.content.sups)
            )
        )

    def _evidence_in(self, side: Syntax) -> None:
        for node in uses_in(side):
            key = self.cast.key(node)
            if key not in self.groups or (
                not key.endswith("_") and node.sub and key != stem(node).tex
            ):
                self.vectors.update([key] * (key in self.groups))
                continue
            base = self.cast.labels.base_of(node.base.text).strip()
            evidence = self.usage.vectors.get(
                base + "_" * key.endswith("_")
            ) or self.usage.vectors.get(key)
            if (
                names.is_bold(base)
                or names.is_transposed(node)
                or (
                    evidence == "certain"
                    and not key.endswith("_")
                    and base not in self.cast.labels.families
                )
            ):
                self.vectors.add(key)
            elif any(sup.kind == "number" for sup in node.sups) and key not in self.squares:
                self.scalars.add(key)
        for before, factor in side.side_by_side():
            if name_of(factor) and self.cast.key(factor) in self.cast.parts and self._acts(before):
                self.vectors.add(self.cast.key(factor))
        for node in side.walk():
            if node.is_bracket("\\|") or self._is_transposed_sum(node):
                self.vectors.update(map(self.cast.key, self._summands(node.base)))

    def _is_transposed_sum(self, node: Syntax) -> bool:
        """`(X - μ)^T`, but not the power `(1 - p)^T`."""
        if not (names.is_transposed(node) and node.base.parts):
            return False
        has_number = any(x.unsigned.kind == "number" for x in node.base.parts[0].items("sum"))
        is_power = node.sups[0].tex in self.usage.alone or has_number
        return not is_power and any(map(self._is_variable, self._summands(node.base)))

    def _summands(self, node: Syntax) -> Iterator[Syntax]:
        """The names that give it its shape, through sums, means and the factors before them."""
        if name_of(node):
            yield node
        elif mean := as_phrase(node, "mean"):
            yield from self._summands(mean.main[0])
        elif node.kind in ("sum", "minus") or node.is_bracket("(", "[", "\\|"):
            yield from (x for part in node.parts for x in self._summands(part))
        elif node.kind == "product" and not any(x.base.kind == "function" for x in node.parts):
            yield from filter(self._is_variable, self._summands(node.parts[-1]))

    def _is_variable(self, name: Syntax) -> bool:
        return self.cast.key(name) in self.cast.parts

    def _acts(self, factor: Syntax) -> bool:
        """Whether it is surely a matrix, or a row."""
        if names.is_transposed(factor):
            return True
        found = self.cast.declaration(factor) if name_of(factor) else None
        if found and found.content and found.kind == "set":
            return "\\times" in found.content.tex
        transposed = (x for x in self.passage.uses if names.is_transposed(x))
        return (
            names.is_capital(factor.text)
            and self.cast.key(factor) not in self.cast.parts
            and any(x.base.text == factor.text for x in transposed)
        )

    @property
    def has_arrays(self) -> bool:
        return (
            bool(self.vectors or self.suggested)
            or any(
                names.is_bold(x.text)
                or names.is_transposed(x)
                or x.text in _OF_ARRAYS
                or x.kind == "matrix"
                or (x.base.text == _REALS and any(sup.kind != "mark" for sup in x.sups))
                for x in self.passage.nodes
            )
            or any(link.sign.text in LOEWNER_SIGNS for link in self.passage.links)
        )

    def declarations(self) -> Iterator[Link]:
        has_arrays, cast = self.has_arrays, self.cast
        members: dict[str, list[str]] = {}
        for key in self.groups:
            members.setdefault(self._root(self.squares.get(key, key)), []).append(key)
        matrices = self._used_as_matrices()
        for root, keys in members.items():
            own = [key for key in keys if key not in self.squares]
            found = [
                d for key in own if (d := cast.declaration(self.samples[key])) and d.kind != "value"
            ]
            declared = next(
                (
                    d.content.sups
                    for d in found
                    if d.content and d.content.sups and d.content.sups[0].kind != "mark"
                ),
                None,
            )
            is_scalar = (
                not has_arrays
                or (found and not declared)
                or (
                    not self.scalars.isdisjoint(own)
                    and not declared
                    and not any(names.is_bold(x) for x in own)
                )
            )
            evidence = "" if self.suggested.isdisjoint(own) else "likely"
            evidence = evidence if self.vectors.isdisjoint(own) else "certain"
            for key in keys:
                sample = self.samples[key]
                if (
                    cast.declaration(sample)
                    or (
                        key in self.usage.sizes | self.usage.free_indices | self.usage.summed
                        and key not in cast.parts
                    )
                    or key in matrices - self.squares.keys()
                ):
                    continue
                size = (
                    declared[0]
                    if declared
                    else Phrase(Sense("size", root, evidence), ("n", sample.span))
                )
                size = (
                    joined("product", [size, leaf("times", "\\times", sample.span), size])
                    if key in self.squares
                    else size
                )
                yield implied(
                    sample, "\\in", scripted(named(_REALS, sample), None, *[size] * (not is_scalar))
                )
        if not has_arrays:
            yield from self._scalar_capitals()

    def _used_as_matrices(self) -> set[str]:
        """Under a trace, or transposed in one place and just before another name in another."""
        found = set()
        for before, factor in (x for side in self.passage.sides for x in side.side_by_side()):
            inner = factor.unbracketed
            if before.text in ("tr", "det", "rank") and name_of(names.without_sups(inner)):
                found.add(self.cast.key(inner))
            elif names.is_capital(before.text) and name_of(factor) and before.tex != factor.tex:
                found |= {self.cast.key(before)} & self.vectors
        return found

    def _scalar_capitals(self) -> Iterator[Link]:
        """Beside random scalars, a capital is one too."""
        usage, seen = self.usage, set(self.groups)
        for side in self.passage.sides:
            for node in self.cast.symbols(side, closed=False):
                key, use = self.cast.key(node), names.use_of(node)
                if (
                    names.is_capital(node.base.text)
                    and key not in seen
                    and not self.cast.declaration(node)
                    and not (use and names.is_binomial(use))
                ):
                    seen.add(key)
                    if (
                        key not in usage.sizes
                        and node.base.text not in usage.survey.calls
                        and key != "C"
                    ):
                        yield implied(
                            typical(node) if key.endswith("_") else stem(node),
                            "\\in",
                            named(_REALS, node),
                        )


def ranges_of_parameters(facts: Facts) -> Iterator[Link]:
    """Only for a parameter that is a name, which then needs no searching for."""
    cast, passage = facts.cast, facts.cast.labels.passage
    claimed = {x.right for x in passage.body if x.sign.text == "\\sim" and not x.assumed}
    for law in passage.phrases("law"):
        assert law.sense.law is not None
        for parameter, role in zip(law.extra, law.sense.law.parameters, strict=True):
            if (
                law not in claimed
                or role.extent in ("count", "positive", "probability")
                or _is_sigma(parameter)
            ):
                yield from _range(facts, parameter, role.extent, law.extra[0], shown=True)
    for link in facts.moments:
        moment = as_phrase(link.left, "covariance")
        if moment and len({x.tex for x in moment.main}) == 1 and not cast.random_in(link.right):
            yield from _range(facts, link.right, "spread", link.right, shown=False)
        elif (mean := as_phrase(link.left, "mean")) and link.right.kind == "name":
            first, *rest = mean.main[0].items("product")
            if len(rest) == 1 and names.is_transposed(rest[0]) and stem(rest[0]).tex == first.tex:
                yield from _range(facts, link.right, "covariance", link.right, shown=False)


def _is_sigma(node: Syntax) -> bool:
    return names.letter_of(node.base.text.split("_")[0]) == "\\sigma" and [
        sup.tex for sup in node.sups
    ] == ["2"]


def _range(
    facts: Facts, parameter: Syntax, extent: str, first: Syntax, shown: bool
) -> Iterator[Link]:
    cast, zero = facts.cast, names.written_number(0, parameter)
    if pick := as_phrase(parameter, "either"):
        for term in pick.main[0].unbracketed.items("sum"):
            yield from _range(facts, term.items("product")[-1], extent, first, shown)
        return
    if extent in ("covariance", "spread") and parameter.kind in ("product", "frac"):
        factors = parameter.parts
        if (
            sum(
                names.is_capital(x.base.text) and x.base.text not in names.IDENTITIES
                for x in factors
            )
            < 2
        ):
            for factor in factors:
                yield from _range(facts, factor, extent, first, shown)
        return
    use = names.use_of(parameter)
    powers = [sup.tex for sup in parameter.sups if not names.is_mark(sup)]
    if (
        use is None
        or (use.base in (*names.IDENTITIES, *names.CONSTANTS) and not cast.declaration(parameter))
        or powers not in ([], ["2"], ["-1"], ["-2"])
    ):
        return
    name, key = stem(parameter), cast.key(parameter)
    has_law = any(key in laws and laws[key][0].law for laws in facts.laws.values())
    if (
        has_law
        or cast.definition(parameter)
        or extent == "real"
        or (key != name.tex and not key.endswith("_"))
    ):
        return
    if key in cast.usage.sizes | cast.usage.summed and extent != "count":
        return
    said = {
        x.sign.text
        for x in cast.hypotheses
        for side in (x.left, x.right)
        for y in subjects(side)
        if cast.key(y) == key
    }
    sets = [
        x.right
        for x in cast.hypotheses
        if x.sign.text == "\\in" and key in map(cast.key, subjects(x.left))
    ]
    is_square = "2" in "".join(powers)
    if extent == "count":
        if not sets:
            yield implied(name, "\\in", named("\\mathbb{N}", name), shown)
    elif (
        extent in ("covariance", "spread")
        and not is_square
        and names.is_capital(cast.labels.base_of(use.base))
    ):
        if said.isdisjoint(BOUNDS | LOEWNER_SIGNS) and not any("mathbb{S}" in x.tex for x in sets):
            yield implied(name, "\\succ" if extent == "covariance" else "\\succeq", zero, shown)
    elif extent == "probability" and not powers:
        yield implied(zero, "\\le", name, shown)
        yield implied(name, "\\le", names.written_number(1, name), shown)
    elif extent == "above first":
        yield implied(first, "<", parameter, shown)
    elif extent == "spread" and not _is_sigma(parameter):
        if not is_square:
            yield implied(name, "\\ge", zero)
    elif (
        extent != "simplex"
        and not (extent == "spread" and said & set(BOUNDS))
        and not any(x.tex == f"{name.tex} > 0" for x in cast.hypotheses)
    ):
        yield implied(name, ">", zero, shown or extent == "spread")


def without_listings(facts: Facts, links: list[Link]) -> list[Link]:
    """A random symbol is no size letter, though it is whole. Its table has the listed values."""
    found = []
    for link in links:
        keys = [facts.cast.key(x) for x in subjects(link.left)]
        if (
            link.sign.text == "\\in"
            and link not in facts.stated
            and all(key in facts.listed for key in keys)
            and is_listing(link.right)
        ):
            space = link.right
            exponent = [sup for sup in space.sups if sup.kind != "mark"]
            options = space.base.parts[0].items("list") if space.base.kind == "bracket" else ()
            ends = whole_range(space.base)
            listed = (
                [ends[0], leaf("dots", "\\cdots", space.span), ends[1]] if ends else list(options)
            )
            said = Phrase(Sense("statement", "said"), space, listed)
            found.append(restated(link, link.left, scripted(named(_REALS, space), None, *exponent)))
            found.append(replace(implied(said, "=", said), chain=link.chain))
            facts.stated.add(found[-1])
        else:
            found.append(link)
    return found
