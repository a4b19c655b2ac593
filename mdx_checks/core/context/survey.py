"""One walk over a block's formulas, which notes how each letter is used."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import takewhile
from typing import Literal, NamedTuple, get_args

from mdx_checks.core.context import names
from mdx_checks.core.context.complex_names import UNITS
from mdx_checks.core.context.declarations import LISTED, Declaration
from mdx_checks.core.context.introductions import Setting
from mdx_checks.core.context.known_heads import is_spectral
from mdx_checks.core.context.names import (
    INTEGER_SETS,
    Use,
    is_dots,
    letters_in,
    subscript_parts,
    use_of,
)
from mdx_checks.core.context.sought import OPTIMA, sought_in
from mdx_checks.core.context.subscripts import (
    bound_letters,
    counts_terms,
    free_subscripts,
    index_letters,
    set_named_in,
    starts_at_zero,
)
from mdx_checks.core.context.vectors import Evidence, Vectors, has_capital
from mdx_checks.core.context.whole_letters import (
    arithmetic_in,
    shares_in,
    totient_letters,
    whole_names,
)
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.signs import NAMES_SET, RECURS
from mdx_checks.core.latex.syntax import Syntax, joined

Role = Literal[
    "size",  # in a shape or a limit
    "count",  # in a factorial, a binomial or a power of a matrix: a size, if nothing says otherwise
    "order",  # under `I` or `0`: a size, unless it picks entries elsewhere
    "summed",
    "free index",
    "ranged",  # given its range beside a formula
    "picks",  # in the subscript of an expression
    "bare",  # with no subscript
    "alone",  # not before a bracket
    "in phase",  # in a power of e, or the `i` of `i \sin θ` or `iω`
    "complex set",
    "conjugated",
    "arithmetic",  # not letters, but each congruence, remainder or gcd
    "recurring",  # a sequence that a recurrence defines
    "whole",  # likely a whole number, for what it stands in
    "horizon",  # a `T` or `H` on a base of scalars
    "from zero",  # picked by an index that a sum starts at 0
    "set of indices",  # the S of `\sum_{i \in S} x_i`
    "set of points",  # the S of `\sum_{x \in S} x`
]
USUAL_INDICES = frozenset(("i", "j", "k", LISTED))


class Occurrence(NamedTuple):
    use: Use
    bound: frozenset[str]
    # Whether it stands in a list or a sum with dots.
    dotted: bool


class Survey(NamedTuple):
    """`calls` holds the first bracket that follows each name."""

    letters: Mapping[Role, frozenset[str]] = dict.fromkeys(get_args(Role), frozenset())
    vectors: Mapping[str, Evidence] = {}
    calls: Mapping[str, Syntax] = {}
    occurrences: tuple[Occurrence, ...] = ()
    integrals: tuple[Syntax, ...] = ()


def survey(setting: Setting, scalars: frozenset[str]) -> Survey:
    declarations, hypotheses = setting.context.declarations, setting.context.hypotheses
    steps = [
        link for link in setting.body if link not in hypotheses and link.sign.text != NAMES_SET
    ]
    earlier = _of_hypotheses(hypotheses, declarations, scalars)
    return _Surveyor(declarations, scalars, earlier).of(steps)


@lru_cache(maxsize=64)
def _of_hypotheses(
    links: tuple[Link, ...], declarations: tuple[Declaration, ...], scalars: frozenset[str]
) -> Survey:
    surveyor = _Surveyor(declarations, scalars, Survey())
    for link in links:
        if link.sign.text == "\\in" and is_integer_set(link.right):
            surveyor.letters["count"].update(item.tex for item in link.left.items("list"))
    return surveyor.of(links)


class _Surveyor:
    def __init__(
        self, declarations: tuple[Declaration, ...], scalars: frozenset[str], earlier: Survey
    ) -> None:
        self.declarations, self.scalars = declarations, scalars
        self.declared = {declaration.key: declaration for declaration in declarations}
        self.letters = {role: set(letters) for role, letters in earlier.letters.items()}
        self.vectors = Vectors(self.declared, scalars, self.letters["size"], dict(earlier.vectors))
        self.calls = dict(earlier.calls)
        self.occurrences = list(earlier.occurrences)
        self.integrals = list(earlier.integrals)
        self.seen: set[Syntax] = set()
        # The brackets of calls. A transpose on one says nothing of what is in it.
        self.arguments: set[Syntax] = set()

    def of(self, links: Iterable[Link]) -> Survey:
        for link in links:
            self._link(link, [d for d in self.declarations if d.link is link])
        letters = {role: frozenset(letters) for role, letters in self.letters.items()}
        return Survey(
            letters, self.vectors.found, self.calls, tuple(self.occurrences), tuple(self.integrals)
        )

    def _link(self, link: Link, declarations: list[Declaration]) -> None:
        parameters = frozenset(p.base.text for d in declarations for p in d.parameters)
        if link.sign.text == RECURS:
            self.letters["recurring"].add(link.left.base.text)
        arithmetic = arithmetic_in(link)
        self.letters["arithmetic"].update(node.tex for node in arithmetic)
        self.letters["whole"].update(whole_names(arithmetic), totient_letters(link))
        for stated in link.ranges:
            self.letters["free index"].add(stated.parts[0].text)
            self.letters["ranged"].add(stated.parts[0].text)
            self._size_letters(stated.parts[2], frozenset())
        if link.sign.text in ("\\in", ":"):
            self._space(link.right)
            if len(declarations) < len(link.left.items("list")):
                self._visit(link.left, frozenset(), parameters, dotted=False)
            return
        if link.left.items("product")[0].text == "rank" and link.right.kind == "name":
            self.letters["count"].add(link.right.text)
        defines = [d.content for d in declarations if d.kind in ("value", "function")]
        for side in (link.left, link.right):
            if (not defines or side in defines) and side not in self.seen:
                self.seen.add(side)
                self._visit(side, frozenset(), parameters, dotted=False)

    def _space(self, space: Syntax) -> None:
        for part in space.walk():
            if part.text in ("\\mathbb{C}", "\\mathbb{H}"):
                self.letters["complex set"].add(part.text)
            if part.kind == "script":
                if part.base.is_bracket("\\{", "[", "(") or names.is_capital(part.base.text):
                    for exponent in part.parts[2:]:
                        self._size_letters(exponent, frozenset())
            elif part.is_bracket("\\{", "[") and is_integer_set(part):
                self._size_letters(part, frozenset())

    def _size_letters(self, node: Syntax, bound: frozenset[str], role: Role = "size") -> None:
        use = use_of(node)
        if use is None:
            for part in node.parts:
                self._size_letters(part, bound, role)
        elif use.base not in bound and use.key() != "\\pi":
            self.letters[role].add(use.key())

    def _visit(
        self, node: Syntax, bound: frozenset[str], parameters: frozenset[str], dotted: bool
    ) -> None:
        kind = node.kind
        if use := use_of(node):
            self._name(use, bound, parameters, dotted, called=False)
        elif kind == "product":
            self._product(node, bound, parameters, dotted)
            return
        elif kind == "script":
            self._scripts(node, bound)
        elif kind == "integral":
            self.integrals.append(node)
            # In `∫ sin(nx) sin(mx) dx`, n and m count the waves.
            for wave in _waves_in(node.parts[2]):
                self.letters["count"].update({"m", "n"}.intersection(letters_in(wave)) - bound)
            # The prime of `dt'` is no transpose.
            bound |= {x.base.text for x in node.parts[3].items("list") if "'" in x.tex}
        elif kind == "sum" and _has_coefficient_d(node):
            self.letters["alone"].add("d")
        elif kind == "frac":
            self._fraction(node)
        elif kind == "factorial" or (kind == "binom" and not self._is_stack(node)):
            self._size_letters(node, bound | shares_in(node), "count")
        elif node.is_bracket("\\|", "\\langle"):
            for item in node.parts[0].items("list"):
                self.vectors.held_in(item)
        horizons = {sup.unsigned.text for sup in node.sups} & {"T", "H"}
        if horizons and self._is_of_scalars(node.parts[0]):
            self.letters["horizon"].update(horizons)
        elif kind == "script" and node.parts[-1].text in ("H", "\\mathrm{H}"):
            self.letters["conjugated"].add(node.base.text)
        dotted |= self._dots(node, bound)
        for part in _values_in(node):
            # The lone `d` of `\frac{d}{dx}` is not a value.
            if kind == "frac" and part.base.text == "d" and node.parts[1].tex.startswith("d "):
                continue
            self._visit(part, bound, parameters, dotted)

    def _fraction(self, node: Syntax) -> None:
        """In `∂f/∂x_i` for a bare function `f`, `x` is its argument."""
        top, bottom = (part.items("product") for part in node.parts)
        function = self.declared.get(top[-1].text)
        if len(top) == 2 and function and function.kind == "signature":
            for part in bottom:
                if part.sub:
                    self.letters["bare"].add(part.base.text)
                    self.letters["picks"].update(letters_in(part.sub))

    def _is_stack(self, binomial: Syntax) -> bool:
        letters = letters_in(binomial)
        return names.is_transposed(binomial.parts[0]) or any(map(names.is_bold, letters))

    def _is_of_scalars(self, node: Syntax) -> bool:
        def is_scalar(letter: str) -> bool:
            found = self.declared.get(letter)
            is_array = found and found.content and (found.kind != "set" or found.content.sups)
            return (
                letter in self.scalars or letter in names.CONSTANTS or bool(found and not is_array)
            )

        return node.kind != "matrix" and all(map(is_scalar, letters_in(node)))

    def _dots(self, node: Syntax, bound: frozenset[str]) -> bool:
        """The letters that only the term after the dots has are sizes."""
        items = [part for part in node.parts if part.kind != "times"]
        gaps = [n for n, item in enumerate(items) if is_dots(item)]
        for gap in gaps:
            if 0 < gap < len(items) - 1:
                before = {letter for item in items[:gap] for letter in letters_in(item)}
                self.letters["size"].update(set(letters_in(items[gap + 1])) - before - bound)
        return bool(gaps)

    def _scripts(self, node: Syntax, bound: frozenset[str]) -> None:
        base, sub, *sups = node.parts
        if base.kind == "function":
            return
        if names.is_transposed(node) and base.is_bracket("(", "[") and node not in self.arguments:
            self.vectors.held_in(base.parts[0])
        if base.text in ("0", "1"):
            self._size_letters(sub, bound, "order")
        elif sub.kind != "empty" and not base.is_bracket("\\|", "\\langle"):
            self.letters["picks"].update(letters_in(sub))
            self.letters["free index"].update(set(letters_in(sub)) - bound)
        if base.tex == "(-1)" or (base.kind in ("matrix", "bracket") and has_capital(base)):
            self._exponents(sups, bound)

    def _exponents(self, sups: list[Syntax] | tuple[Syntax, ...], bound: frozenset[str]) -> None:
        for sup in sups:
            if (
                not names.is_mark(sup)
                and sup.tex.lstrip("- ") not in ("T", "H", "t")
                and not is_transpose_sign(sup)
            ):
                self._size_letters(sup, bound, "count")

    def _name(
        self,
        use: Use,
        bound: frozenset[str],
        parameters: frozenset[str],
        dotted: bool,
        called: bool,
    ) -> None:
        if use.base in bound and use.sub is None:
            return
        if (
            names.is_binomial(use)
            and all(d.subject.base != "C" for d in self.declared.values())
            and use.sub
        ):
            for count in (use.sub, *use.sups):
                self._size_letters(count, bound, "count")
            return
        if called and use.sub and is_spectral(use):
            # The `k` of `σ_k(A)` is a whole number, even if only its range is stated.
            self.letters["size"].update(x for x in letters_in(use.sub) if x in self.declared)
            self.letters["free index"].update(set(letters_in(use.sub)) - bound)
        self.occurrences.append(Occurrence(use, bound, dotted))
        is_parameter = use.base in parameters and not names.is_bold(use.base)
        if use.sub is None and not use.mark and not is_parameter:
            self.letters["bare"].add(use.base)
        if not called:
            self.letters["alone"].add(use.key())
        if (
            use.sub
            and use.base in (*names.IDENTITIES, *names.ONES, names.ZERO)
            and not called
            and use.sub.unbracketed.kind != "chain"
            and use.key() not in self.declared
            and not (
                use.base in names.IDENTITIES and len(index_letters(subscript_parts(use.sub))) == 2
            )
        ):
            self._size_letters(use.sub, bound, "order")
        if any(map(is_transpose_sign, use.sups)):
            self.vectors.note(use, "certain")
        elif any(sup.tex == "'" for sup in use.sups) and not called:
            self.vectors.note(use, "likely")
        if names.CONSTANTS.get(use.base) == "e":
            self.letters["in phase"].update(
                letter for sup in use.sups for letter in letters_in(sup)
            )
        if self.vectors.is_matrix(use):
            self._exponents(use.sups, bound)

    def _product(
        self, node: Syntax, bound: frozenset[str], parameters: frozenset[str], dotted: bool
    ) -> None:
        factors = node.parts
        dotted |= self._dots(node, bound)
        for position, factor in enumerate(factors):
            following = factors[position + 1] if position + 1 < len(factors) else None
            use = use_of(factor)
            if factor.text in UNITS and following and following.base.text in ("sin", "\\omega"):
                self.letters["in phase"].add(factor.text)
            if factor.text == "exp" and following:
                self.letters["in phase"].update(letters_in(following))
            if factor.base.kind == "function":
                bound = self._function(factor, factors[position + 1 :], bound, parameters)
            elif use and following and use.base == "d" and following.kind != "times":
                self.letters["bare"].add("d")
            elif use and following and following.base.is_bracket("(", "["):
                called = following.base.parts[0].kind != "matrix"
                if (own := self.declared.get(use.key())) and own.kind == "function":
                    self.arguments.add(following)
                self._name(use, bound, parameters, dotted, called)
                # A bare `f` is `f(x)`, even if `f(x + h)` comes first.
                known = self.calls.get(use.base)
                if known is None or (
                    known.parts[0].kind == "sum" and use_of(following.base.parts[0])
                ):
                    self.calls[use.base] = following.base
                for part in _values_in(factor):
                    self._visit(part, bound, parameters, dotted)
            else:
                self._visit(factor, bound, parameters, dotted)
            if use and position and not use.sups:
                self.vectors.multiplied(factors[position - 1], use, is_last=following is None)

    def _function(
        self,
        function: Syntax,
        rest: tuple[Syntax, ...],
        bound: frozenset[str],
        parameters: frozenset[str],
    ) -> frozenset[str]:
        name, binder = function.base.text, function.base.binder
        sub, *sups = function.parts[1:] if function.kind == "script" else (None,)
        if name in ("diag", "vec") and rest:
            operand = rest[0].parts[0] if rest[0].is_bracket("(", "[") else rest[0]
            if use := use_of(operand):
                self.vectors.note(use, "possible")
        if name in OPTIMA and sub and sub.kind != "empty":
            if not counts_terms(sub, free_subscripts(joined("product", (function.base, *rest)))):
                self._sought(sub, bound, parameters, name.startswith("arg"))
                return bound
        elif binder is None or binder.over == "variable":
            if sub and sub.kind != "empty":
                self._visit(sub, bound, parameters, dotted=False)
                if name != "log" and name != "ln" and (use := use_of(sub)):
                    self.vectors.note(use, "possible")
            return bound
        assert binder is not None
        subscripts = [letter for factor in rest for letter in free_subscripts(factor)]
        named, conditional = bound_letters(sub) if sub else ([], [])
        if not (named or conditional):
            named = [x for x in subscripts if x in USUAL_INDICES] if binder.over == "index" else []
        elif binder.over == "either" and not conditional and sub and sub.kind != "chain":
            named = [letter for letter in named if letter in subscripts]
        running = [x for x in conditional if x in subscripts or x in USUAL_INDICES or x in bound]
        if conditional and not named and not running:
            running = conditional[:1]
        inner = bound | {*named, *running}
        for item in sub.items("list") if sub else ():
            if starts_at_zero(item):
                picked = [x for factor in rest for x in factor.walk() if x.sub]
                self.letters["from zero"].update(
                    x.base.text
                    for x in picked
                    if item.parts[0].text in (y.text for y in subscript_parts(x.parts[1]))
                )
            elif (named_set := set_named_in(item)) and named_set.tex not in self.declared:
                picks = item.parts[0].text in subscripts or item.parts[0].text in USUAL_INDICES
                self.letters["set of indices" if picks else "set of points"].add(named_set.tex)
                self.letters["summed"].update(named * picks)
                return inner
        self.letters["summed"].update(named, running)
        if binder.over == "index" or named or running:
            for limit in filter(None, (sub, *sups)):
                for item in limit.items("list"):
                    on_entries = item.kind == "chain" and any(
                        x.kind == "script" for x in item.parts
                    )
                    if on_entries and item.parts[0].kind != "name":
                        self._visit(item, inner, parameters, dotted=False)
                    else:
                        self._size_letters(item, inner)
        return inner

    def _sought(
        self, sub: Syntax, bound: frozenset[str], parameters: frozenset[str], is_arg: bool
    ) -> None:
        variables, items, _ = sought_in(sub)
        for item in items:
            is_set = item.kind == "chain" and item.parts[1].text == "\\in"
            if is_set:
                self._space(item.parts[2])
            if len(item.parts) == 5 and item.parts[2].text in USUAL_INDICES:
                self._size_letters(item.parts[4], bound)
            else:
                self._visit(item.parts[0] if is_set else item, bound, parameters, dotted=False)
        for variable in variables:
            self._visit(variable, bound, parameters, dotted=False)
            if (use := use_of(variable)) and is_arg and len(variables) == len(items) == 1:
                self.vectors.note(use, "possible")


def _values_in(node: Syntax) -> list[Syntax]:
    """The parts that are values, as against labels, indices and transposes."""
    if node.kind != "script":
        return [] if node.kind == "accent" and node.text != "\\bar" else list(node.parts)
    base, _, *sups = node.parts
    powers = [sup for sup in sups if not is_transpose_sign(sup.unsigned)]
    if base.kind == "name":
        return [sup for sup in powers if not names.is_mark(sup)]
    return [base, *powers]


def _waves_in(body: Syntax) -> Iterator[Syntax]:
    for node in body.walk():
        for at, factor in enumerate(node.parts[:-1] if node.kind == "product" else ()):
            if factor.base.text in ("sin", "cos"):
                following = node.parts[at + 1 :]
                yield from (
                    following[:1]
                    if following[0].parts
                    else takewhile(lambda x: x.kind != "function", following)
                )
        if node.base.text == "e" and {"i", "j", "\\mathrm{i}"} & set(letters_in(node)):
            yield node


def is_integer_set(space: Syntax) -> bool:
    if space.is_bracket("\\{"):
        return any(map(is_dots, space.parts[0].parts))
    if space.is_bracket("["):
        return space.parts[0].kind != "list"
    plain_exponent = space.kind != "script" or all(sup.kind == "mark" for sup in space.parts[2:])
    return space.base.text in INTEGER_SETS and plain_exponent


def _has_coefficient_d(node: Syntax) -> bool:
    """In `c + dx`, `d` is a coefficient; in `x + dx`, it makes a differential."""
    terms = [term.unsigned.items("product") for term in node.parts]
    led = [factors for factors in terms if factors[0].text == "d" and len(factors) > 1]
    after_c = any(
        factors[0].text == "c" and "d" not in (x.text for x in factors) for factors in terms
    )
    whole = {factors[0].text for factors in terms if len(factors) == 1}
    return after_c and any(
        factors[1].text != "c" and factors[1].base.text not in whole for factors in led
    )
