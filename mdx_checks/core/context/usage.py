"""What each letter of a block is: a size, an index, a family, a vector. Found once, then frozen."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from mdx_checks.core.context import names
from mdx_checks.core.context.complex_names import UNITS, ComplexNames, complex_names
from mdx_checks.core.context.cues import Kinds, kinds_of
from mdx_checks.core.context.declarations import LISTED, Declaration, mentions
from mdx_checks.core.context.implied import implied
from mdx_checks.core.context.introductions import Setting
from mdx_checks.core.context.names import Use, letters_in, subscript_parts
from mdx_checks.core.context.subscripts import fills, index_letters, without_members
from mdx_checks.core.context.survey import USUAL_INDICES, Survey, is_integer_set, survey
from mdx_checks.core.context.vectors import Evidence, inference_key
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import BOUNDS, RECURS, SET_TO


@dataclass(frozen=True, eq=False)
class Usage:
    survey: Survey
    hypotheses: tuple[Link, ...]
    declarations: tuple[Declaration, ...]
    kinds: Kinds
    complex_names: ComplexNames = field(default_factory=ComplexNames)
    # Hypotheses among indices alone, such as `i \ne j`. They say which values count.
    restrictions: tuple[Link, ...] = ()
    sizes: frozenset[str] = frozenset()
    free_indices: frozenset[str] = frozenset()
    # (name, "_" or "^") for undeclared names that some use gives an index.
    indexed: frozenset[tuple[str, str]] = frozenset()
    vectors: Mapping[str, Evidence] = field(default_factory=dict)

    @cached_property
    def declared(self) -> Mapping[str, Declaration]:
        return {declaration.key: declaration for declaration in self.declarations}

    @cached_property
    def by_base(self) -> Mapping[str, tuple[Declaration, ...]]:
        found: dict[str, tuple[Declaration, ...]] = {}
        for declaration in self.declarations:
            base = declaration.subject.base
            found[base] = (*found.get(base, ()), declaration)
        return found

    @cached_property
    def functions(self) -> frozenset[str]:
        return frozenset(d.subject.base for d in self.declarations if d.is_function)

    @cached_property
    def constants(self) -> frozenset[str]:
        """Those of `e`, `π` and the like that are not declared as something else."""
        return frozenset(names.CONSTANTS.keys() - self.declared.keys())

    @property
    def summed(self) -> frozenset[str]:
        return self.survey.letters["summed"]

    @property
    def bare(self) -> frozenset[str]:
        """The names that stand somewhere with no subscript."""
        return self.survey.letters["bare"]

    @property
    def alone(self) -> frozenset[str]:
        """The names that stand somewhere not before a bracket."""
        return self.survey.letters["alone"]

    @property
    def is_complex(self) -> bool:
        return bool(self.survey.letters["complex set"])

    def is_declared(self, name: str) -> bool:
        return name in self.declared

    def mentions(self, name: str) -> bool:
        return name in self.by_base or name in self.bare

    def definitions_under(
        self, first: Declaration, letters_of: Callable[[Declaration], set[str]]
    ) -> Iterator[tuple[Declaration, set[str]]]:
        """A definition and each that its letters lead to, with those letters."""
        reached = [first]
        for own in reached:
            letters = letters_of(own)
            yield own, letters
            named = (self.declared.get(letter) for letter in sorted(letters))
            reached += [
                x for x in named if x and x.kind in ("value", "function") and x not in reached
            ]

    def twins(self, name: str, count: int) -> list[str]:
        """The names of which `name` with `count` indices may be an entry."""
        wanted = {name, names.capitalised(name) if count == 2 else name}
        known = sorted({*self.by_base, *self.bare} - {name})
        return [name, *(other for other in known if names.plain(other) in wanted)]

    def is_labelled(self, use: Use) -> bool:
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

    def has_owner(self, use: Use) -> bool:
        count = len(subscript_parts(use.sub)) if use.sub else 0
        return use.base == "\\delta" or any(
            any(d.subject.sub is None and d.kind != "range" for d in self.by_base.get(twin, ()))
            for twin in self.twins(use.base, count)
        )


def usage_of(setting: Setting) -> Usage:
    """Sizes first, then the families that the other letters count, then the free indices."""
    hypotheses, declarations = setting.context.hypotheses, setting.context.declarations
    links = (*hypotheses, *setting.body)
    kinds = kinds_of(links, declarations) if links else Kinds()
    found = survey(setting, kinds.scalars | (kinds.either if kinds.favoured else frozenset()))
    usage = Usage(found, hypotheses, (*declarations, *implied(found, declarations)), kinds)
    uses = [x.use for x in usage.survey.occurrences if x.use.sub and usage.has_owner(x.use)]
    sizes = _sizes(usage, picking=_subscript_letters(uses))
    unlabelled = [use for use in uses if not usage.is_labelled(use)]
    picking = usage.survey.letters["picks"] | _subscript_letters(unlabelled)
    declarations = _with_families(usage, usage.summed | {LISTED} | picking - sizes, sizes)
    sizes -= {d.key for d in declarations if d.indices}
    # `1 ≤ i < j` does not make real numbers of indices.
    indices = (
        picking | USUAL_INDICES & _subscript_letters([x.use for x in found.occurrences])
    ) - sizes
    declarations = tuple(d for d in declarations if d.kind != "range" or d.key not in indices)
    usage = _with_indices(replace(usage, declarations=declarations, sizes=sizes), picking)
    units = UNITS & usage.alone - usage.free_indices - usage.sizes - usage.declared.keys()
    return replace(
        usage,
        complex_names=complex_names(links, units, usage.is_complex),
        restrictions=tuple(link for link in hypotheses if _is_among_indices(usage, link)),
    )


def _is_among_indices(usage: Usage, link: Link) -> bool:
    if link.sign.text not in (*BOUNDS, "\\ne", "=", SET_TO) or "_" in link.tex:
        return False
    letters = link.letters - usage.sizes
    return bool(letters) and letters <= usage.free_indices


def _subscript_letters(uses: list[Use]) -> set[str]:
    return {letter for use in uses if use.sub for letter in letters_in(use.sub)}


def _sizes(usage: Usage, picking: set[str]) -> frozenset[str]:
    letters, declared = usage.survey.letters, usage.declared

    def counts(key: str) -> bool:
        if (declaration := declared.get(key)) is None:
            return "_" not in key and key not in names.CONSTANTS
        indexed = any(f"{{{x}}}" in key or f"({x})" in key for x in usage.summed)
        space = declaration.content if declaration.kind == "set" else None
        return space is not None and not indexed and is_integer_set(space)

    def may_count(key: str) -> bool:
        declaration = declared.get(key)
        if declaration is None or declaration.kind == "range":
            return True
        space = declaration.content if declaration.kind == "set" else None
        return space is not None and (is_integer_set(space) or space.is_bracket("\\{"))

    orders = letters["order"] - picking - usage.summed - {"i", "j"}
    counted = letters["count"] | letters["horizon"] & usage.alone
    sizes = letters["size"].union(filter(counts, counted), orders) - letters["ranged"]
    sizes |= _wholes(usage)
    # The `i` of `(A x)_i = \sum_{j=1}^{i} …` is an index, though it stands in a limit.
    indices = (letters["free index"] & {"i", "j"}) - letters["count"] - declared.keys()
    return frozenset(filter(may_count, sizes - indices))


def _wholes(usage: Usage) -> set[str]:
    """`m_1` is one of them only if `m` has no other subscripts than numbers."""
    letters = usage.survey.letters
    terms = [x.use for x in usage.survey.occurrences if x.use.base in letters["recurring"]]
    steps = {x for use in terms if (slot := use.mark or use.sub) for x in letters_in(slot)}
    wholes = (letters["whole"] | steps & usage.bare) - usage.summed - letters["ranged"]
    if not any("_" in key for key in wholes):
        return set(wholes)
    uses = [*(x.use for x in usage.survey.occurrences), *(d.subject for d in usage.declarations)]
    families = {use.base for use in uses if use.sub and use.sub.kind != "number"}
    families.update(d.key for d in usage.declarations if d.content and d.content.sups)
    return {key for key in wholes if "_" not in key or key[0] not in families}


def _with_families(
    usage: Usage, indices: frozenset[str], sizes: frozenset[str]
) -> tuple[Declaration, ...]:
    declarations = list(usage.declarations)
    # A letter that counts one family's members counts those of the others too: go round again.
    before: list[Declaration] = []
    while before != declarations:
        before = list(declarations)
        counted = _counted_by_users(usage, before)
        for position, declaration in enumerate(declarations):
            labelled = declaration.subject.sub or declaration.sup
            if labelled and not (declaration.is_function or declaration.indices):
                declarations[position] = found = _as_family(
                    usage, declaration, indices | counted[declaration.key]
                )
                indices |= set(found.sub_indices) - sizes
    return without_members(declarations)


def _counted_by_users(usage: Usage, declarations: list[Declaration]) -> dict[str, set[str]]:
    """For `a_n := 2n`, its `n`, if a family `b_n := a_n^2` or a recurrence is made of it."""
    users = [(x.indices, x.content) for x in declarations if x.kind == "value" and x.indices]
    users += [
        (tuple(letters_in(x.left)), x.right) for x in usage.hypotheses if x.sign.text == RECURS
    ]
    counted: dict[str, set[str]] = defaultdict(set)
    for letters, body in users:
        for key in mentions(body) if body else ():
            counted[key].update(letters)
    return counted


def _letters_under(usage: Usage, declaration: Declaration) -> set[str]:
    """Those of its definition, and of the definitions that it uses."""
    reached = usage.definitions_under(
        declaration, lambda own: set(letters_in(own.content) if own.content else ())
    )
    return {x for own, letters in reached for x in letters - {y.tex for y in own.parameters}}


def _as_family(usage: Usage, declaration: Declaration, indices: frozenset[str]) -> Declaration:
    """A label holds indices if one of its letters is one, or the name is used with another."""
    subject, sup = declaration.subject, declaration.sup
    uses = [x.use for x in usage.survey.occurrences if x.use.base == subject.base]
    others = [use for use in uses if not usage.is_labelled(use)]
    if subject.sub and (letters := index_letters(subscript_parts(subject.sub))):
        varied = any(
            use.sub
            and use.sub.tex != subject.sub.tex
            and bool(use.mark) == bool(subject.mark)
            and fills(use.sub, len(letters))
            for use in others
        )
        # `m_c := m_a + m_b` names one more value.
        is_label = (
            declaration.kind == "value"
            and declaration.content
            and _letters_under(usage, declaration).isdisjoint(letters)
        )
        if (varied and not is_label) or indices.intersection(letters):
            declaration = replace(declaration, sub_indices=letters)
            indices |= set(letters) - usage.survey.letters["size"]
    if sup and (letters := index_letters(sup.parts if sup.kind == "bracket" else (sup,))):
        varied = any(use.mark and use.mark.text == sup.text for use in others)
        if varied or letters[0] in indices:
            declaration = replace(declaration, sup_index=letters[0])
    return declaration


def _with_indices(usage: Usage, picking: frozenset[str]) -> Usage:
    free, vectors = set(usage.survey.letters["free index"]), dict(usage.survey.vectors)
    indices = (usage.summed | picking | free | USUAL_INDICES) - usage.sizes - usage.declared.keys()
    indexed = set()
    for use, bound, dotted in usage.survey.occurrences:
        for slot, script in (("_", use.sub), ("^", use.mark)):
            if script is None:
                continue
            letters, declared = set(letters_in(script)), usage.by_base.get(use.base, ())
            family = any(d.sub_indices if slot == "_" else d.sup_index for d in declared)
            counts = letters & bound or (letters & indices and letters <= indices | usage.sizes)
            family |= use.base in usage.survey.letters["recurring"] and script is (
                use.mark or use.sub
            )
            if family or ((dotted or counts) and not usage.is_labelled(use)):
                indexed.add((use.base, slot))
                free |= letters - bound
                is_member = vectors.get(inference_key(use.base, True)) == "certain"
                if slot == "_" and (use.base in usage.bare or use.mark) and not is_member:
                    vectors[use.base] = "certain"
    free_indices = frozenset(free - usage.sizes - usage.declared.keys())
    return replace(usage, free_indices=free_indices, indexed=frozenset(indexed), vectors=vectors)
