"""How a block uses each letter: as a size, an index, a vector, a value."""

from collections import defaultdict
from typing import Literal, NamedTuple

from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.spellings import STATISTICAL_NAMES
from mdx_checks.core.latex.statements import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.meaning import names
from mdx_checks.core.meaning.names import (
    INTEGER_SETS,
    Use,
    is_dots,
    letters_in,
    subscript_parts,
    use_of,
)
from mdx_checks.core.meaning.scope import LISTED, Declaration, Scope
from mdx_checks.core.meaning.statement import RANGES
from mdx_checks.core.meaning.subscripts import (
    bound_letters,
    free_subscripts,
    index_letters,
    merge_families,
)
from mdx_checks.core.operators.catalogue import BINDERS

# How firmly a small letter's use makes it a vector. A `likely` one is a scalar only as a second
# reading; a `possible` one is a scalar if nothing else fits.
Evidence = Literal["certain", "likely", "possible"]
_STRENGTH = {"possible": 0, "likely": 1, "certain": 2}
_USUAL_INDICES = frozenset(("i", "j", "k", LISTED))
_USUAL_VECTORS = frozenset([r"x", r"y", r"z", r"u", r"v", r"w", r"b", r"\theta", r"\beta"])
_USUAL_SCALARS = frozenset(
    [
        r"c",
        r"k",
        r"s",
        r"t",
        r"\alpha",
        r"\gamma",
        r"\eta",
        r"\lambda",
        r"\sigma",
        r"\epsilon",
        r"\tau",
    ]
)


class Occurrence(NamedTuple):
    use: Use
    bound: frozenset[str]
    # Whether it stands in a list or a sum with dots.
    dotted: bool


class Usage:
    def __init__(self, scope: Scope) -> None:
        self.by_base: dict[str, list[Declaration]] = defaultdict(list)
        for declaration in scope.declarations:
            self.by_base[declaration.subject.base].append(declaration)
        self.declared = {declaration.key: declaration for declaration in scope.declarations}
        self.functions = {d.subject.base for d in scope.declarations if d.is_function}
        self.sizes: set[str] = set()
        self.summed: set[str] = set()
        self.free_indices: set[str] = set()
        # Names that stand somewhere with no subscript, and not before a bracket.
        self.alone: set[str] = set()
        self.bare: set[str] = set()
        self.vectors: dict[str, Evidence] = {}
        # (name, "_" or "^") for undeclared names that some use gives an index.
        self.indexed: set[tuple[str, str]] = set()
        self.calls: dict[str, Syntax] = {}
        # The letters in a power of e, and the `i` of `i \\sin θ`.
        self.in_phase: set[str] = set()
        # Pairs (y, x) where a hypothesis `y = …x…` ties y to x without defining it.
        self.equated = {
            (link.left.tex, letter)
            for link in scope.hypotheses
            if link.sign.text == "="
            for letter in letters_in(link.right)
        }
        # Shared by all the readings of the block.
        self.expressions_read = 0
        self.rests_on: dict[Declaration, set[str]] = {}
        self.bounds = [link for link in scope.hypotheses if link.sign.text in RANGES]
        self.d_is_value = False
        self.is_complex = False
        self.conjugates = False
        self.occurrences: list[Occurrence] = []
        self._counts: set[str] = set()
        self._picked: set[str] = set()
        # The letters under `I` and `0`: sizes, unless they pick entries elsewhere.
        self._orders: set[str] = set()
        self._seen: set[int] = set()
        self._ranged: set[str] = set()
        for link in (*scope.hypotheses, *scope.body):
            self._link(link, [d for d in scope.declarations if d.link is link])
        for link in scope.hypotheses:
            if link.sign.text == "\\in" and _is_integer_set(link.right):
                self._counts.update(item.tex for item in link.left.items("list"))
        self._settle_sizes()
        self._settle_families(scope)
        self._settle_indices()

    def is_declared(self, name: str) -> bool:
        return name in self.declared

    def twins(self, name: str, count: int) -> list[str]:
        """The names of which `name` with `count` indices may be an entry."""
        wanted = {name, names.capitalised(name) if count == 2 else name}
        known = sorted({*self.by_base, *self.bare} - {name})
        return [name, *(other for other in known if names.plain(other) in wanted)]

    def _link(self, link: Link, declarations: list[Declaration]) -> None:
        parameters = frozenset(p.base.text for d in declarations for p in d.parameters)
        for stated in link.ranges:
            self.free_indices.add(stated.parts[0].text)
            self._ranged.add(stated.parts[0].text)
            self._size_letters(stated.parts[2], frozenset())
        if link.sign.text in ("\\in", ":"):
            self._space(link.right)
            if len(declarations) < len(link.left.items("list")):
                self._visit(link.left, frozenset(), parameters, dotted=False)
            return
        if link.left.items("product")[0].text == "rank" and link.right.kind == "name":
            self._counts.add(link.right.text)
        defines = [d.content for d in declarations if d.kind in ("value", "function")]
        for side in (link.left, link.right):
            if (not defines or side in defines) and id(side) not in self._seen:
                self._seen.add(id(side))
                self._visit(side, frozenset(), parameters, dotted=False)

    def _space(self, space: Syntax) -> None:
        for part in space.walk():
            self.is_complex |= part.text in ("\\mathbb{C}", "\\mathbb{H}")
            if part.kind == "script":
                if part.base.is_bracket("\\{", "[", "(") or names.is_capital(part.base.text):
                    for exponent in part.parts[2:]:
                        self._size_letters(exponent, frozenset())
            elif part.is_bracket("\\{", "[") and _is_integer_set(part):
                self._size_letters(part, frozenset())

    def _size_letters(
        self, node: Syntax, bound: frozenset[str], into: set[str] | None = None
    ) -> None:
        use = use_of(node)
        if use is None:
            for part in node.parts:
                self._size_letters(part, bound, into)
        elif use.base not in bound and use.key() != "\\pi":
            (self.sizes if into is None else into).add(use.key())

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
        elif kind in ("binom", "factorial"):
            self._size_letters(node, bound, self._counts)
        elif node.is_bracket("\\|", "\\langle"):
            for item in node.parts[0].items("list"):
                self._holds_vectors(item)
        self.conjugates |= kind == "script" and node.parts[-1].text in ("H", "\\mathrm{H}")
        dotted |= self._dots(node, bound)
        for part in _values_in(node):
            # The lone `d` of `\frac{d}{dx}` is not a value.
            if kind == "frac" and part.base.text == "d" and node.parts[1].tex.startswith("d "):
                continue
            self._visit(part, bound, parameters, dotted)

    def _dots(self, node: Syntax, bound: frozenset[str]) -> bool:
        """The letters that only the term after the dots has are sizes."""
        items = [part for part in node.parts if part.kind != "times"]
        gaps = [n for n, item in enumerate(items) if is_dots(item)]
        for gap in gaps:
            if 0 < gap < len(items) - 1:
                before = {letter for item in items[:gap] for letter in letters_in(item)}
                self.sizes.update(set(letters_in(items[gap + 1])) - before - bound)
        return bool(gaps)

    def _scripts(self, node: Syntax, bound: frozenset[str]) -> None:
        base, sub, *sups = node.parts
        if base.kind == "function":
            return
        if names.is_transposed(node) and base.is_bracket("(", "["):
            self._holds_vectors(base.parts[0])
        if sub.kind != "empty" and not base.is_bracket("\\|", "\\langle"):
            self._picked.update(letters_in(sub))
            self.free_indices.update(set(letters_in(sub)) - bound)
        if base.tex == "(-1)" or (base.kind in ("matrix", "bracket") and _has_capital(base)):
            self._exponents(sups, bound)

    def _exponents(self, sups: list[Syntax] | tuple[Syntax, ...], bound: frozenset[str]) -> None:
        for sup in sups:
            if (
                not names.is_mark(sup)
                and sup.tex.lstrip("- ") not in ("T", "H", "t")
                and not is_transpose_sign(sup)
            ):
                self._size_letters(sup, bound, self._counts)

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
        if names.is_binomial(use) and "C" not in self.by_base and use.sub:
            for count in (use.sub, *use.sups):
                self._size_letters(count, bound, self._counts)
            return
        self.occurrences.append(Occurrence(use, bound, dotted))
        if use.sub is None and not use.mark and use.base not in parameters:
            self.bare.add(use.base)
        if not called:
            self.alone.add(use.key())
            self.d_is_value |= use.key() == "d"
        if (
            use.sub
            and use.base in (*names.IDENTITIES, *names.ONES, names.ZERO)
            and not called
            and use.key() not in self.declared
        ):
            self._size_letters(use.sub, bound, self._orders)
        if any(map(is_transpose_sign, use.sups)):
            self._evidence(use, "certain")
        elif any(sup.tex == "'" for sup in use.sups) and not called:
            self._evidence(use, "likely")
        if names.CONSTANTS.get(use.base) == "e":
            self.in_phase.update(letter for sup in use.sups for letter in letters_in(sup))
        if self._is_matrix(use):
            self._exponents(use.sups, bound)

    def _product(
        self, node: Syntax, bound: frozenset[str], parameters: frozenset[str], dotted: bool
    ) -> None:
        factors = node.parts
        dotted |= self._dots(node, bound)
        for position, factor in enumerate(factors):
            following = factors[position + 1] if position + 1 < len(factors) else None
            use = use_of(factor)
            if factor.text == "i" and following and following.text == "sin":
                self.in_phase.add("i")
            if factor.base.kind == "function":
                bound = self._function(factor, factors[position + 1 :], bound, parameters)
            elif use and following and use.base == "d" and following.kind != "times":
                self.bare.add("d")
            elif use and following and following.base.is_bracket("(", "["):
                called = following.base.is_bracket("(") or use.base in STATISTICAL_NAMES
                self._name(use, bound, parameters, dotted, called)
                self.calls.setdefault(use.base, following.base)
                for part in _values_in(factor):
                    self._visit(part, bound, parameters, dotted)
            else:
                self._visit(factor, bound, parameters, dotted)
            if use and position and not use.sups and self._acts_on_vectors(factors[position - 1]):
                letter = names.letter_of(use.base)
                if letter in _USUAL_VECTORS:
                    self._evidence(use, "certain")
                elif following is None and letter not in _USUAL_SCALARS:
                    self._evidence(use, "likely")

    def _function(
        self,
        function: Syntax,
        rest: tuple[Syntax, ...],
        bound: frozenset[str],
        parameters: frozenset[str],
    ) -> frozenset[str]:
        name = function.base.text
        sub, *sups = function.parts[1:] if function.kind == "script" else (None,)
        if name in ("diag", "vec") and rest:
            operand = rest[0].parts[0] if rest[0].is_bracket("(", "[") else rest[0]
            if use := use_of(operand):
                self._evidence(use, "possible")
        if name not in BINDERS or name.startswith("arg"):
            if sub and sub.kind != "empty":
                self._visit(sub, bound, parameters, dotted=False)
                if name != "log" and name != "ln" and (use := use_of(sub)):
                    self._evidence(use, "possible")
            return bound
        subscripts = [letter for factor in rest for letter in free_subscripts(factor)]
        named, conditional = bound_letters(sub) if sub else ([], [])
        if not (named or conditional):
            named = (
                [x for x in subscripts if x in _USUAL_INDICES] if name in ("sum", "prod") else []
            )
        elif name in ("max", "min") and not conditional and sub and sub.kind != "chain":
            named = [letter for letter in named if letter in subscripts]
        running = [x for x in conditional if x in subscripts or x in _USUAL_INDICES or x in bound]
        if conditional and not named and not running:
            running = conditional[:1]
        inner = bound | {*named, *running}
        self.summed.update(named, running)
        if name in ("sum", "prod") or named or running:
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

    def _is_matrix(self, use: Use) -> bool:
        declaration = self.declared.get(use.key(use.mark)) or self.declared.get(use.base)
        if declaration is None:
            return names.is_capital(use.base) and use.sub is None
        if declaration.kind == "value":
            return names.is_capital(use.base)
        content = declaration.content
        is_entry = use.sub is not None and declaration.subject.sub is None
        return bool(
            content and not is_entry and content.kind == "script" and len(content.parts) > 2
        )

    def _acts_on_vectors(self, factor: Syntax) -> bool:
        if names.is_transposed(factor):
            return True
        if use := use_of(factor):
            scalar = use.base in names.IDENTITIES or use.key() in self.sizes
            return names.is_capital(use.base) and self._is_matrix(use) and not scalar
        return (
            factor.base.is_bracket("(", "[")
            and _has_capital(factor)
            and not any(
                part.kind == "function"
                or part.is_bracket("|", "\\|")
                or (names.is_transposed(part) and not names.is_capital(part.base.text))
                for part in factor.walk()
            )
        )

    def _holds_vectors(self, inside: Syntax) -> None:
        """`inside` is transposed, or has a norm."""
        terms = [term.unsigned for term in inside.items("sum")]
        explained = any(
            part.kind == "matrix"
            or (part.kind == "name" and (names.is_capital(part.text) or names.is_bold(part.text)))
            or names.is_transposed(part)
            or (part.kind == "name" and part.text in self.declared)
            for part in inside.walk()
        )
        for term in terms:
            use = use_of(term.items("product")[-1])
            if use and (not use.sups or use.mark) and inside.kind != "list":
                sole = term.kind != "product" and not explained
                self._evidence(use, "possible" if explained else "certain" if sole else "likely")

    def _evidence(self, use: Use, evidence: Evidence) -> None:
        key = inference_key(use.base, use.sub is not None)
        if _STRENGTH[evidence] >= _STRENGTH[self.vectors.get(key, "possible")]:
            self.vectors[key] = evidence

    def _settle_sizes(self) -> None:
        for key in self._counts:
            declaration = self.declared.get(key)
            indexed = any(f"{{{letter}}}" in key or f"({letter})" in key for letter in self.summed)
            if (declaration is None and "_" not in key and key not in names.CONSTANTS) or (
                declaration
                and declaration.content
                and not indexed
                and declaration.kind == "set"
                and _is_integer_set(declaration.content)
            ):
                self.sizes.add(key)
        picking = [x.use.sub for x in self.occurrences if x.use.sub and self._has_owner(x.use)]
        self.sizes |= (
            self._orders - {letter for sub in picking for letter in letters_in(sub)} - self.summed
        )
        self.sizes -= self._ranged
        for key in list(self.sizes):
            declaration = self.declared.get(key)
            if (declaration and declaration.kind not in ("range", "set")) or (
                declaration and declaration.content and not _may_count(declaration.content)
            ):
                self.sizes.remove(key)
        # The `i` of `(A x)_i = \\sum_{j=1}^{i} …` is an index, though it stands in a limit.
        self.sizes -= (self.free_indices & {"i", "j"}) - self._counts - set(self.declared)

    def _settle_families(self, scope: Scope) -> None:
        for use, _, _ in self.occurrences:
            if use.sub and not self._is_labelled(use) and self._has_owner(use):
                self._picked.update(letters_in(use.sub))
        indices = self.summed | {LISTED} | self._picked - self.sizes
        # A letter that counts one family's members counts those of the others too: go round twice.
        for declaration in scope.declarations * (
            1 + any(d.subject.sub for d in scope.declarations)
        ):
            if declaration.is_function or declaration.indices:
                continue
            subject, sup = declaration.subject, declaration.sup
            others = [x.use for x in self.occurrences if x.use.base == subject.base]
            if subject.sub:
                letters = index_letters(subscript_parts(subject.sub))
                undeclared = any(
                    use.sub
                    and not self._is_labelled(use)
                    and use.sub.tex != subject.sub.tex
                    and bool(use.mark) == bool(subject.mark)
                    and (split := names.split_subscript(use.sub, len(letters)))
                    and not split[1]
                    and not any(map(names.is_word, letters_in(use.sub)))
                    for use in others
                )
                if letters and (indices.intersection(letters) or undeclared):
                    declaration.sub_indices = letters
                    indices.update(set(letters) - self.sizes)
            if sup:
                letters = index_letters(sup.parts if sup.kind == "bracket" else (sup,))
                undeclared = any(
                    use.mark and use.mark.text == sup.text and not self._is_labelled(use)
                    for use in others
                )
                if letters and (letters[0] in indices or undeclared):
                    declaration.sup_index = letters[0]
        for declarations in self.by_base.values():
            merge_families(declarations, scope)
        self.declared = {d.key: d for d in scope.declarations}
        self.sizes -= {d.key for d in scope.declarations if d.indices}

    def _is_labelled(self, use: Use) -> bool:
        """Whether its subscript, and its mark if that was declared, are spelt as declared."""
        if use.full_key in self.declared or use.key() in self.declared:
            return True
        return any(
            d.subject.sub is None
            and d.sup
            and use.mark
            and d.sup.tex == use.mark.tex
            and not use.sub
            for d in self.by_base.get(use.base, ())
        )

    def _has_owner(self, use: Use) -> bool:
        count = len(subscript_parts(use.sub)) if use.sub else 0
        return use.base == "\\delta" or any(
            any(d.subject.sub is None and d.kind != "range" for d in self.by_base.get(twin, ()))
            for twin in self.twins(use.base, count)
        )

    def _settle_indices(self) -> None:
        indices = (self.summed | self._picked | self.free_indices | _USUAL_INDICES) - self.sizes
        indices -= set(self.declared)
        for use, bound, dotted in self.occurrences:
            for slot, script in (("_", use.sub), ("^", use.mark)):
                letters = set(letters_in(script)) if script else set()
                family = any(
                    d.sub_indices if slot == "_" else d.sup_index
                    for d in self.by_base.get(use.base, ())
                )
                if not script or (self._is_labelled(use) and not family):
                    continue
                if (
                    family
                    or dotted
                    or letters & bound
                    or (letters and letters <= indices | self.sizes and letters & indices)
                ):
                    self.indexed.add((use.base, slot))
                    self.free_indices.update(letters - bound)
                    is_member = self.vectors.get(inference_key(use.base, True)) == "certain"
                    if slot == "_" and (use.base in self.bare or use.mark) and not is_member:
                        self._evidence(use._replace(sub=None), "certain")
        self.free_indices -= self.sizes | set(self.declared)


def inference_key(base: str, subscripted: bool) -> str:
    """All of `x_1`, `x_i`, … are of one kind, which need not be that of `x`."""
    return base + "_" * subscripted


def _values_in(node: Syntax) -> list[Syntax]:
    """The parts that are values, as against labels, indices and transposes."""
    if node.kind != "script":
        return [] if node.kind == "accent" and node.text != "\\bar" else list(node.parts)
    base, _, *sups = node.parts
    powers = [sup for sup in sups if not is_transpose_sign(sup)]
    if base.kind == "name":
        return [sup for sup in powers if not names.is_mark(sup)]
    return [base, *powers]


def _has_capital(node: Syntax) -> bool:
    return any(names.is_capital(letter) and letter != "T" for letter in letters_in(node))


def _is_integer_set(space: Syntax) -> bool:
    if space.is_bracket("\\{"):
        return any(map(is_dots, space.parts[0].parts))
    if space.is_bracket("["):
        return space.parts[0].kind != "list"
    plain_exponent = space.kind != "script" or all(sup.kind == "mark" for sup in space.parts[2:])
    return space.base.text in INTEGER_SETS and plain_exponent


def _may_count(space: Syntax) -> bool:
    return _is_integer_set(space) or space.is_bracket("\\{")
