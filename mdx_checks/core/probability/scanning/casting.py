"""Which symbols are random, which are fixed, and which might be either."""

from collections.abc import Iterable

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import mentions
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import BOUNDS, INDEPENDENT, LAW_SIGNS
from mdx_checks.core.latex.spellings import GREEK
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.probability.scanning.cast import Cast, letter_key
from mdx_checks.core.probability.scanning.passage import uses_in
from mdx_checks.core.probability.scanning.scripted import Labels, arguments, stem
from mdx_checks.core.probability.wording.phrase import (
    COMPARING,
    INFORMATION,
    MOMENTS,
    Phrase,
    as_phrase,
    equation,
    name_of,
    named,
    phrases_in,
)

_DATA_LETTERS = "xyzXYZ"
_VARIABLE_LETTERS = frozenset("UVWXYZ")


def _is_small_latin(key: str) -> bool:
    letter = names.letter_of(key.split("_")[0])
    return letter.islower() and letter[0] != "\\"


def _is_capital(key: str) -> bool:
    return names.is_capital(key.split("_")[0].split("^")[0])


def cast_of(labels: Labels, usage: Usage, hypotheses: list[Link], spaces: Iterable[Syntax]) -> Cast:
    """`spaces` are the names that were declared as maps from Ω."""
    cast = Cast(labels, usage, hypotheses)
    caster = _Caster(cast)
    for node in spaces:
        cast.add(node)
    caster.stated()
    caster.in_densities()
    caster.alone_in_arguments()
    caster.conditioned()
    caster.by_hypotheses()
    caster.remaining()
    caster.in_constant_arguments()
    compared = [x for phrase in labels.passage.phrases(*COMPARING) for x in phrase.main]
    if not cast.parts and any(as_phrase(x, "density") for x in compared):
        # `KL(p ‖ q)` is about a variable that it does not name.
        cast.add(named("x ", compared[0]))
    return cast


class _Caster:
    def __init__(self, cast: Cast) -> None:
        self.cast, self.passage = cast, cast.labels.passage
        self.densities = self.passage.phrases("density")
        self.moments = self.passage.phrases(*MOMENTS)
        self.relations = [x.main[0] for x in self.passage.phrases("event") if not x.sense.name]
        averaged = [x for phrase in self.moments for x in phrase.main] + self.relations
        inside = {part for node in averaged for part in node.walk()}
        self.outside = {
            cast.key(x)
            for link in self.passage.body
            for side in (link.left, link.right)
            for x in uses_in(side)
            if x not in inside
        }
        # Moments, and the parameters of laws.
        settled = [x for phrase in self.passage.phrases("law") for x in phrase.extra]
        settled += [x.right for x in cast.hypotheses if as_phrase(x.left, *MOMENTS, "density")]
        settled += [
            x.left for x in cast.hypotheses if as_phrase(x.right, *MOMENTS) and x.sign.text == "="
        ]
        # So are the values at which a density is taken, unless they are random in their own right.
        events = self.passage.phrases("event")
        settled += [sides[1] for x in events if (sides := equation(x)) and x.tex == sides[1].tex]
        self.settled = {cast.key(x) for node in settled for x in cast.symbols(node)}

    def _is_declared(self, node: Syntax) -> bool:
        declaration = self.cast.declaration(node)
        if declaration is None:
            return False
        is_bounded = declaration.kind == "range" or (
            declaration.content and declaration.content.kind == "bracket"
        )
        return not (is_bounded and _is_capital(self.cast.key(node)))

    def _add(self, item: Syntax) -> None:
        if self._is_event(item):
            self.cast.add(item, is_event=True)
        else:
            self._add_all(item)

    def _add_all(self, item: Syntax) -> None:
        """An item that is surely random: a name, or an expression with only one."""
        cast = self.cast
        if (name_of(item) and not cast.definition(item)) or as_phrase(item, "statement"):
            cast.add(item)
        elif not isinstance(item, Phrase) and item.kind != "dots" and not cast.random_in(item):
            found = {cast.key(x): x for x in cast.symbols(item)}
            free = [
                x
                for key, x in found.items()
                if not self._is_declared(x) and key not in self.settled
            ]
            capitals = [x for x in free if _is_capital(cast.key(x))]
            for choice in (list(found.values()), free, capitals):
                if len(choice) == 1:
                    return cast.add(choice[0])
        return None

    def stated(self) -> None:
        cast = self.cast
        for link in self.passage.links:
            sides = [x for side in (link.left, link.right) if (x := as_phrase(side, "statement"))]
            is_law = link.sign.text in LAW_SIGNS and sides
            if is_law and (link in cast.hypotheses or name_of(sides[0].main[0])):
                for item in sides[0].main:
                    self._add_all(item)
        for link in self.passage.links:
            if link.sign.text in ("\\perp", INDEPENDENT):
                for side in filter(
                    None, (as_phrase(x, "statement") for x in (link.left, link.right))
                ):
                    for item in arguments(side):
                        self._add(item)
        parameters = {x.tex for phrase in self.densities for x in phrase.extra} | self.settled
        for drawn in self.passage.phrases("drawn"):
            for item in drawn.main:
                if drawn.extra or item.tex not in parameters or item.tex in cast.parts:
                    self._add_all(item)

    def _is_event(self, item: Syntax) -> bool:
        """A capital that has a probability, and that nothing uses as a number or sums over."""
        cast, key = self.cast, self.cast.key(item)
        if not name_of(item) or not _is_capital(key) or names.is_bold(item.base.text):
            return False
        if any(
            x.sense.name == "name" and cast.key(x.main[0]) == key
            for x in self.passage.phrases("event")
        ):
            return True
        heads = [x.sense.head for x in self.densities if key in map(cast.key, arguments(x))]
        if not heads or any(head in ("p", "q", "f") for head in heads) or key in cast.labels.summed:
            return False
        numbers = [*(x for phrase in self.moments for x in phrase.main), *self.relations]
        numbers += [x for phrase in self.passage.phrases(*INFORMATION, "law") for x in phrase.main]
        numbers += [
            x.left
            for x in cast.hypotheses
            if x.sign.text in (*LAW_SIGNS, "\\in")
            or (x.sign.text == ":=" and as_phrase(x.left, "density"))
        ]
        indicators = {
            part for x in self.passage.phrases("event") if x.sense.name for part in x.walk()
        }
        return not any(
            cast.key(x) == key and x not in indicators for node in numbers for x in uses_in(node)
        )

    def in_densities(self) -> None:
        cast = self.cast
        for event in self.passage.phrases("event"):
            if event.sense.name == "name":
                cast.add(event.main[0], is_event=True)
        for phrase in self.passage.phrases("density", *INFORMATION):
            for item in phrase.main if phrase.role == "density" else arguments(phrase):
                self._add(item)
        for relation in self.relations:
            found = {cast.key(x): x for x in cast.symbols(relation)}
            if (sides := equation(relation)) and name_of(sides[0]) and not cast.random_in(relation):
                is_turned = _is_capital(cast.key(sides[1])) and not _is_capital(cast.key(sides[0]))
                self._add_all(sides[is_turned and cast.key(sides[1]) not in self.settled])
            for key, node in found.items():
                is_free = not self._is_declared(node) and key not in self.settled | cast.usage.sizes
                if (
                    _is_capital(key)
                    and is_free
                    and not (key in self.outside and cast.random_in(relation))
                ):
                    cast.add(node)
            if not cast.random_in(relation):
                self._add_all(relation.parts[2] if len(relation.parts) == 5 else relation.parts[0])

    def alone_in_arguments(self) -> None:
        cast, lone = self.cast, dict[str, Syntax]()
        for phrase in self.moments:
            for argument in phrase.main:
                found = {cast.key(x): x for x in cast.symbols(argument)}
                if len(found) == 1 and not self._only_says_constant(phrase):
                    lone |= found
        described = {
            cast.key(x)
            for link in cast.hypotheses
            if (said := as_phrase(link.left, *MOMENTS))
            for x in said.main
        }
        sure = {
            key
            for key in lone
            if key in described
            or (key not in self.settled and (_is_capital(key) or key not in self.outside))
        }
        has_capitals = any(map(_is_capital, (*sure, *cast.parts)))
        sure = {
            key for key in sure if key in described or not (has_capitals and _is_small_latin(key))
        }
        for key in sorted(lone, key=lambda key: key not in sure):
            if key in sure or not (cast.parts or key in self.settled):
                cast.add(lone[key])
            elif key not in self.settled and not (
                has_capitals and self._is_declared(lone[key]) and key in self.outside
            ):
                cast.add(lone[key], doubt=_either(lone[key]))

    def _only_says_constant(self, phrase: Phrase) -> bool:
        """`E[c] = c` and `Var(c) = 0`, of a declared small letter."""
        argument = phrase.main[0]
        wanted = argument.tex if phrase.role == "mean" else "0"
        is_small = (
            argument.kind == "name"
            and not _is_capital(argument.text)
            and self._is_declared(argument)
        )
        pairs = ((x.left, x.right)[::turn] for x in self.passage.body for turn in (1, -1))
        return is_small and any(side is phrase and other.tex == wanted for side, other in pairs)

    def conditioned(self) -> None:
        cast = self.cast
        asking = [*self.moments, *self.densities, *self.passage.phrases(*INFORMATION)]
        for phrase in self.moments:
            for item in phrase.given:
                key = cast.key(item)
                is_always = all(
                    key in map(cast.key, x.given) for x in asking if x.role != "density"
                )
                may_be_fixed = all(
                    self._is_declared(x) or cast.key(x) in self.settled or x.base.text in GREEK
                    for x in cast.symbols(item)
                )
                if self._is_event(item):
                    cast.add(item, is_event=True)
                elif not (is_always and may_be_fixed):
                    self._add_all(item)
        conditions = [
            (x, item) for x in self.densities for item in x.given if not isinstance(item, Phrase)
        ]
        for phrase, item in conditions:
            if self._is_event(item):
                cast.add(item, is_event=True)
            elif name_of(item) and not cast.definition(item) and cast.key(item) not in cast.parts:
                self._after_the_bar(phrase, item)
        extras = [item for phrase in self.densities for item in phrase.extra]
        for item in extras + [item for _, item in conditions]:
            if (names.use_of(item) and not cast.random_in(item)) or (
                cast.key(item) in cast.parts and cast.parts[cast.key(item)].doubt
            ):
                cast.parameters.setdefault(letter_key(cast, item), []).append(item)

    def _after_the_bar(self, phrase: Phrase, item: Syntax) -> None:
        """A parameter, unless it is summed over. If a density leaves it out, that is in doubt."""
        cast, key, letter = self.cast, self.cast.key(item), letter_key(self.cast, item)
        if item.tex in cast.labels.summed:
            return cast.add(item)

        def has_it(density: Phrase) -> bool:
            return any(letter_key(cast, x) == letter for x in (*density.given, *density.extra))

        values = {
            x.tex
            for density in self.densities
            for x in (*density.given, *density.extra)
            if letter_key(cast, x) == letter
        }
        own = [x for x in self.densities if x.sense.name == phrase.sense.name and x.main]
        # A hypothesis of independence leaves it out too.
        is_apart = item.base.text not in GREEK and any(
            x.sign.text in ("\\perp", INDEPENDENT) and key not in mentions(x.right)
            for x in cast.hypotheses
        )
        is_everywhere = all(map(has_it, own)) and not is_apart
        if is_everywhere or len(values) > 1 or key.endswith("_") or self._is_declared(item):
            return None
        if key in {
            cast.key(x)
            for law in self.passage.phrases("law")
            for y in law.extra
            for x in cast.symbols(y)
        }:
            return None
        sides = [
            [has_it(x) for x in phrases_in(side, "density") if x in own]
            for side in self.passage.sides
        ]
        is_assumed = is_apart or any(phrase in x.left.walk() for x in cast.hypotheses)
        if letter in _DATA_LETTERS and (is_assumed or any(len(set(found)) > 1 for found in sides)):
            return cast.add(item)
        hint = f"put it after `;`, or add `given: ${item.tex}: \\Omega \\to \\mathbb{{R}}$`"
        return cast.add(item, doubt=("a variable", "a parameter that is left out elsewhere", hint))

    def by_hypotheses(self) -> None:
        """A name alone on the left of a hypothesis, with something random on the right."""
        cast = self.cast
        for link in cast.hypotheses:
            if (
                link.sign.text in ("=", *BOUNDS)
                and name_of(link.left)
                and not cast.definition(link.left)
            ):
                key, random = cast.key(link.left), cast.random_in(link.right)
                is_bound = (
                    link.sign.text != "=" and not _is_capital(key) and any(map(_is_capital, random))
                )
                if random and not is_bound and key not in self.settled:
                    cast.add(link.left)

    def remaining(self) -> None:
        cast = self.cast
        has_capitals = any(_is_capital(key) for key, part in cast.parts.items() if not part.doubt)
        transposed = {cast.key(x) for x in self.passage.uses if names.is_transposed(x)}
        bounds = {
            cast.key(x)
            for link in cast.hypotheses
            if link.sign.text in (*BOUNDS, "\\in")
            for side in (link.left, link.right)
            for x in cast.symbols(side)
            if cast.random_in(link.left, link.right)
        }
        averaged = [x for phrase in self.moments for x in phrase.main]
        for node in (x for argument in averaged + self.relations for x in cast.symbols(argument)):
            key = cast.key(node)
            if key in cast.parts:
                continue
            is_small, is_outside = not _is_capital(key), key in self.outside
            is_matrix = (
                key in transposed
                or names.is_bold(node.base.text)
                or (bool(cast.parts) and not has_capitals)
            )
            is_level = not any(key in map(cast.key, cast.symbols(x)) for x in averaged)
            if (
                self._is_declared(node)
                or key in self.settled | cast.usage.sizes
                or (
                    is_small
                    and (
                        is_outside
                        or key in bounds
                        or is_level
                        or (has_capitals and _is_small_latin(key))
                    )
                )
                or (is_matrix and is_outside)
                or letter_key(cast, node) in cast.parameters
            ):
                cast.fixed[key] = stem(node)
            else:
                cast.add(node, doubt=_either(node))

    def in_constant_arguments(self) -> None:
        """Were nothing in it random, `Var(X + Y) = Var(X - Y)` would hold for no good reason."""
        cast, is_empty = self.cast, not self.cast.parts
        arguments = [x for phrase in self.moments for x in phrase.main] + self.relations
        for argument in [x for x in arguments if not (cast.random_in(x) or name_of(x))]:
            symbols = list(cast.symbols(argument))
            doubted = list(filter(self._is_named_as_a_variable, symbols))
            if is_empty and not doubted:
                doubted = [x for x in symbols if cast.key(x) not in cast.usage.sizes][-1:]
            for node in doubted:
                cast.fixed.pop(cast.key(node), None)
                cast.add(node, doubt=_either(node, self._set_of(node)))

    def _set_of(self, node: Syntax) -> Syntax | None:
        declaration = self.cast.declaration(node)
        return declaration.content if declaration and declaration.kind == "set" else None

    def _is_named_as_a_variable(self, node: Syntax) -> bool:
        """A number with such a name, whose declaration may only say where its values lie."""
        space = self._set_of(node)
        is_number = bool(space and all(sup.kind == "mark" for sup in space.sups))
        return is_number and node.base.text in _VARIABLE_LETTERS


def _either(node: Syntax, space: Syntax | None = None) -> tuple[str, str, str]:
    """`space` is where a declaration has put its values."""
    name, reals = stem(node).tex, "\\mathbb{R}"
    if_fixed = " if it is random" if space else f" or `given: ${name} \\in {reals}$`"
    hint = f"add `given: ${name}: \\Omega \\to {space.tex if space else reals}$`{if_fixed}"
    return "random", "fixed", hint
