"""What a letter with its scripts refers to: a label, a family's member, an entry, a constant."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import Declaration, mentions
from mdx_checks.core.context.names import Use, letters_in, split_subscript, subscript_parts
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.context.vectors import inference_key
from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import SCALAR
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.cursor import not_checked
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.spellings import STATISTICAL_NAMES
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.operators.elementwise import SQRT, conjugate
from mdx_checks.core.resolve.letters.constants import built_in
from mdx_checks.core.resolve.letters.entries import (
    Parts,
    can_pick,
    counts_from_zero,
    index_of,
    is_index_like,
)
from mdx_checks.core.resolve.letters.superscripts import Found
from mdx_checks.core.resolve.resolver import Resolver, Scope, doubted
from mdx_checks.core.resolve.tree import Applied, Member, Size, Variable
from mdx_checks.model.diagnostics import MathError


class _Match(NamedTuple):
    declaration: Declaration
    indices: Parts
    entry: Parts
    sups: Parts


def look_up(resolver: Resolver, use: Use, place: Syntax, scope: Scope) -> Found:
    for sup in (*use.sups[:1], None):
        if scope.binds(use.key(sup)):
            found = Found(Variable(place, use.key(sup)), (), use.sups[bool(sup) :])
            if sup or not _is_another_name(resolver, use, found, place):
                return found
    usage = resolver.usage
    if use.key() in usage.sizes and not (use.sups and usage.is_declared(use.key(use.sups[0]))):
        if use.sub and any(letter in scope.indices for letter in letters_in(use.sub)):
            raise MathError("unsupported", f"a size that varies, `{use.key()}`, is not checked")
        return Found(Size(place, dims.letter(use.key())), (), use.sups)
    return (
        _declared(resolver, use, place, scope)
        or built_in(resolver, use, place, scope)
        or _undeclared(resolver, use, place, scope)
    )


def _is_another_name(resolver: Resolver, use: Use, bound: Found, place: Syntax) -> bool:
    """As `x^*` or `x^{(0)}` is, where `x` is a parameter or a running variable."""
    if not use.sups or use.sups[0].kind == "number":
        return False
    if resolver.usage.is_declared(use.full_key):
        return True
    is_label = use.mark and (use.mark.tex == "*" or use.mark.unbracketed.text.isdigit())
    if not (is_label and _has_unknown_mark(resolver, bound)):
        return False
    readings = f"made from `{use.base}`", "another name"
    return resolver.choose(place, *readings, f"declare `{use.full_key}` if it is a name")


def _match(declaration: Declaration, use: Use) -> _Match | None:
    indices: Parts = ()
    entry: Parts = ()
    label, sup, sups = declaration.subject.sub, declaration.sup, use.sups
    if label is None:
        entry = (use.sub,) if use.sub else ()
    elif use.sub is None:
        return None
    elif declaration.sub_indices:
        if use.sub.kind == "number" and declaration.kind == "value" and _starts(declaration, use):
            return None
        split = split_subscript(use.sub, len(declaration.sub_indices))
        if split is None or not all(map(is_index_like, split[0])):
            return None
        indices, entry = split
    elif label.tex != use.sub.tex:
        if use.sub.kind != "list" or use.sub.parts[0].tex != label.tex:
            return None
        entry = use.sub.parts[1:]
    if sup:
        if not sups:
            return None
        if declaration.sup_index and sup.kind == "bracket" and sups[0].text == sup.text:
            indices += sups[0].parts
        elif declaration.sup_index and sup.kind == "name" and not is_transpose_sign(sups[0]):
            indices += sups[:1]
        elif sups[0].tex != sup.tex:
            return None
        sups = sups[1:]
    if not all(map(is_index_like, (*indices, *entry))):
        return None
    return _Match(declaration, indices, entry, sups)


def _starts(family: Declaration, use: Use) -> bool:
    """The `λ_0` of `λ_n := λ_0 + n` is a name of its own."""
    return family.content is not None and use.key() in mentions(family.content)


def _is_one_member(usage: Usage, defined: Declaration, use: Use) -> bool:
    """So is the `x_k` of one update, `x_{k+1} = x_k - g`, if nothing runs over `k`."""
    if use.sub is None or use.sub.kind == "number":
        return use.sub is not None
    counted = usage.summed | usage.survey.letters["ranged"]
    return not defined.indices and counted.isdisjoint(letters_in(use.sub))


def _matches(usage: Usage, use: Use) -> list[_Match]:
    """The closest first."""
    declarations = usage.by_base.get(use.base, ())
    found = [m for d in declarations if not d.is_function and (m := _match(d, use))]
    return sorted(found, key=lambda match: (len(match.sups), len(match.entry), len(match.indices)))


def _member(resolver: Resolver, match: _Match, place: Syntax, scope: Scope) -> Found:
    indices = tuple([index_of(resolver, part, scope) for part in match.indices])
    return Found(Member(place, match.declaration, indices), match.entry, match.sups)


def _with_entries(resolver: Resolver, found: Found) -> Found | None:
    kind = resolver.kind_of(found.value)
    return (
        found._replace(kind=kind)
        if can_pick(kind, found.entry, counts_from_zero(resolver.usage, found.value.place))
        else None
    )


def _declared(resolver: Resolver, use: Use, place: Syntax, scope: Scope) -> Found | None:
    usage = resolver.usage
    best = next(iter(_matches(usage, use)), None)
    if best and best.declaration.kind == "range" and usage.is_declared(use.key() + "^{2}"):
        return None  # `σ > 0` says which root of a defined `σ²` it is.
    if best and not best.entry and not _is_entry_hypothesis(best.declaration):
        if use.sub is None and (
            members := _members_defined_later(resolver, use, best, place, scope)
        ):
            return Found(members, (), use.sups)
        found = _member(resolver, best, place, scope)
        return None if _has_unknown_mark(resolver, found) else found
    if use.sub and (entry := _entry_of_declared(resolver, use, use.sub, place, scope)):
        return entry
    if best and not best.entry:
        return _member(resolver, best, place, scope)
    return _whole_family(resolver, use, place, scope) if use.sub is None else None


def _entry_of_declared(
    resolver: Resolver, use: Use, sub: Syntax, place: Syntax, scope: Scope
) -> Found | None:
    usage, count = resolver.usage, len(subscript_parts(sub))
    for base in usage.twins(use.base, count):
        if base in scope.parameters and not use.mark:
            candidates = [Found(Variable(place, base), (sub,), use.sups)]
        else:
            matches = _matches(usage, use._replace(base=base))
            candidates = [
                _member(resolver, x, place, scope)
                for x in matches
                if x.entry and x.declaration not in scope.defining
            ]
        for candidate in candidates:
            if (found := _with_entries(resolver, candidate)) and not _has_unknown_mark(
                resolver, found
            ):
                return found
    wanted = (use.base, names.capitalised(use.base) if count == 2 else "")
    for name in sorted(x for x in scope.parameters if names.plain(x) in wanted):
        if found := _with_entries(resolver, Found(Variable(place, name), (sub,), use.sups)):
            return found
    return None


def _is_entry_hypothesis(declaration: Declaration) -> bool:
    """`s_i > 0` and `y_i \\in \\{0, 1\\}` speak of entries, if there is a vector to have them."""
    space = declaration.content
    scalar_set = space is not None and (space.kind != "script" or len(space.parts) < 3)
    scalar = declaration.kind == "range" or (declaration.kind == "set" and scalar_set)
    return scalar and declaration.subject.sub is not None


def _has_unknown_mark(resolver: Resolver, found: Found) -> bool:
    """`x^*` and `x^{(1)}` are other names than `x`, unless they are a conjugate or a power."""
    mark = found.sups[0] if found.sups else None
    if mark is None or not names.is_mark(mark):
        return False
    if mark.tex == "*":
        return not resolver.probe(found.value, lambda node: node.complex or node.is_matrix)
    if mark.is_bracket("(") and mark.parts[0].kind not in ("name", "number", "hole"):
        return not found.entry and resolver.kind_of(found.value) in ("column", "row")
    return True


def _scalar_families(resolver: Resolver, use: Use, place: Syntax, scope: Scope) -> Iterator[Member]:
    """The families whose members are the entries of this name."""
    usage, base = resolver.usage, names.plain(use.base)
    bases = {use.base, base, base.lower() if names.is_capital(base) else base}
    for declaration in (d for name in sorted(bases) for d in usage.by_base.get(name, ())):
        subject = declaration.subject
        arity = 2 if names.is_capital(base) and not names.is_capital(subject.base) else None
        same_mark = (declaration.sup and declaration.sup.tex) == (use.mark and use.mark.tex)
        if (
            declaration.sub_indices
            and same_mark
            and declaration not in scope.defining
            and len(declaration.sub_indices) == (arity or len(declaration.sub_indices))
            and resolver.probe(family := Member(place, declaration), _has_scalar_members)
        ):
            yield family


def _has_scalar_members(node: Node) -> bool:
    return node.graph.sizes.shape(node.param.member) == SCALAR


def _members_defined_later(
    resolver: Resolver, use: Use, bare: _Match, place: Syntax, scope: Scope
) -> Member | None:
    """After `p \\in ℝ^n` and `p_i := …`, `p` is the vector of those."""
    candidates = resolver.usage.by_base.get(names.plain(use.base), ())
    if bare.declaration.kind != "set" or not any(d.kind == "value" for d in candidates):
        return None
    if resolver.kind_of(Member(place, bare.declaration)) != "column":
        return None
    for family in _scalar_families(resolver, use, place, scope):
        declaration = family.declaration
        if (
            declaration.kind == "value"
            and len(declaration.indices) == 1
            and declaration.content
            and use.base not in letters_in(declaration.content)
        ):
            return replace(family, fills=bare.declaration)
    return None


def _whole_family(resolver: Resolver, use: Use, place: Syntax, scope: Scope) -> Found | None:
    if use.base in names.CONSTANTS or use.base in resolver.usage.free_indices:
        return None
    family = next(_scalar_families(resolver, use, place, scope), None)
    return Found(family, (), use.sups[bool(use.mark) :]) if family else None


def _undeclared(resolver: Resolver, use: Use, place: Syntax, scope: Scope) -> Found:
    usage, base, sub, mark = resolver.usage, use.base, use.sub, use.mark
    if base in STATISTICAL_NAMES and (len(base) > 1 and base != "\\mathbf{E}"):
        raise not_checked(f"{STATISTICAL_NAMES[base]} in this form", place.span)
    if derived := _derived(resolver, use, place, scope):
        return derived
    if (names.is_word(base) and not _is_quantity(usage, use)) or place.base.kind == "accent":
        hint = f"define it: `given: ${use.key()} := …$`"
        raise MathError("undefined", f"`{use.key()}` is never defined", place.span, hint)
    if (
        sub
        and is_index_like(sub)
        and (entry := _entry_of_undeclared(resolver, use, sub, place, scope))
    ):
        return entry
    if mark and _is_operation(resolver, use, mark, place, scope):
        return look_up(resolver, use._replace(sups=()), place, scope)._replace(sups=use.sups)
    declaration = _inferred(resolver, use, place)
    match = _match(declaration, use) or _Match(declaration, (), (), use.sups[bool(mark) :])
    found = _member(resolver, match, place, scope)
    prefixed = use.base.removeprefix("\\Delta ")
    if names.letter_of(base) == "O" or (prefixed != base and prefixed in usage.functions):
        message = f"`{use.key()}` is not declared, so it is read as any array at all"
        hint = "define it, or write a zero matrix as `0`"
    elif names.is_word(base) and not any(base in link.tex for link in usage.hypotheses):
        message = f"`{use.key()}` is never defined, so it is read as any number at all"
        hint = f"define it: `given: ${use.key()} := …$`"
    elif similar := next(
        (d.key for d in usage.declarations if _is_slip_for(use, d) and d not in scope.defining),
        None,
    ):
        message = f"`{use.key(mark)}` is not declared, and is another name than `{similar}`"
        hint = "declare or define it"
    else:
        return found
    return found._replace(value=doubted(found.value, place, message, hint))


def _is_quantity(usage: Usage, use: Use) -> bool:
    """An abbreviation such as `RSS` is a name like any other, unless it is applied to something."""
    return names.letter_of(use.base).isupper() and use.base not in usage.survey.calls


def _is_slip_for(use: Use, declaration: Declaration) -> bool:
    """Whether an undeclared name may be meant as a declared one, or as made from it."""
    theirs = names.plain(declaration.subject.base)
    own = names.plain(use.base)
    if use.base != declaration.subject.base and own in (theirs, f"\\bar{{{theirs}}}"):
        return True
    scripted = use.sub is not None or use.mark is not None
    is_array = "^" in (declaration.content.tex if declaration.content else "")
    same_letter = theirs in (own, names.capitalised(own))
    return scripted and same_letter and declaration.kind == "set" and is_array


def _is_operation(resolver: Resolver, use: Use, mark: Syntax, place: Syntax, scope: Scope) -> bool:
    """Whether a star is a transpose or a bracket a power, and not part of a new name."""
    usage = resolver.usage
    if not mark.is_bracket("("):
        return (
            mark.tex == "*"
            and names.is_capital(use.base)
            and use.base in usage.bare
            and not use.sub
        )
    if mark.parts[0].kind not in ("name", "number", "hole", "product") and use.base in usage.bare:
        return True
    known = use.base in usage.bare or usage.is_declared(use.key()) or scope.binds(use.key())
    if not (known or use.base in names.CONSTANTS):
        return False
    if resolver.kind_of(look_up(resolver, use._replace(sups=()), place, scope).value) != "scalar":
        return False
    hint = "drop the brackets for a power, or declare the name"
    return use.base in names.CONSTANTS or not resolver.choose(place, "a power", "a name", hint)


def _derived(resolver: Resolver, use: Use, place: Syntax, scope: Scope) -> Found | None:
    """`\\bar z` of a complex `z`, and `σ` where `σ²` is defined."""
    if use.base.startswith("\\bar{") and resolver.usage.complex_names.bar_conjugates:
        if place.base.kind == "accent":
            inner = resolver.resolve(place.base.parts[0], scope)
            found = Found(inner, (use.sub,) if use.sub else (), use.sups)
        else:
            found = look_up(resolver, use._replace(base=use.base[5:-1]), place, scope)
        return found._replace(value=Applied(place, conjugate, (found.value,)))
    squared = use._replace(sups=(leaf("number", "2", place.span),))
    if resolver.usage.is_declared(squared.full_key):
        square = look_up(resolver, squared, place, scope).value
        return Found(Applied(place, SQRT, (square,)), (), use.sups)
    return None


def _entry_of_undeclared(
    resolver: Resolver, use: Use, sub: Syntax, place: Syntax, scope: Scope
) -> Found | None:
    usage, parts = resolver.usage, subscript_parts(sub)
    indexed = (use.base, "_") in usage.indexed
    is_member = usage.vectors.get(inference_key(use.base, True)) == "certain"
    if names.is_capital(use.base):
        owners = [use.base] if len(parts) == 2 and (indexed or use.base in usage.bare) else []
        owners += [x for x in usage.twins(use.base, 2)[1:] if len(parts) == 2 and x in usage.bare]
        owners.sort(key=lambda name: name not in usage.bare)
    elif (
        is_member
        or names.is_bold(use.base)
        or (sub.tex == "0" and not counts_from_zero(usage, place))
    ):
        owners = []
    else:
        owners = [x for x in usage.twins(use.base, len(parts)) if x in usage.bare]
        owners += [use.base] * bool(use.mark and indexed)
    for base in owners:
        if not (indexed or sub.kind == "number" or set(letters_in(sub)) <= usage.sizes):
            break
        whole = use._replace(base=base, sub=None, sups=use.sups[: bool(use.mark)])
        is_open = any(d.key == whole.full_key for d in scope.defining)
        if whole.base in usage.sizes or whole.base in names.CONSTANTS or is_open:
            continue
        found = look_up(resolver, whole, place, scope)
        entry = Found(found.value, (sub,), use.sups[bool(use.mark) :])
        if not found.sups and (fitting := _with_entries(resolver, entry)):
            return fitting
    return None


def _inferred(resolver: Resolver, use: Use, place: Syntax) -> Declaration:
    usage, mark = resolver.usage, use.mark
    subject = use._replace(sups=(mark,) if mark else ())
    sub_indices: tuple[str, ...] = ()
    sup_index = None
    is_start = any(
        d.kind == "value" and _starts(d, use) and _is_one_member(usage, d, use)
        for d in usage.by_base.get(use.base, ())
    )
    if use.sub and (use.base, "_") in usage.indexed and is_index_like(use.sub) and not is_start:
        sub_indices = ("i", "j", "k")[: _index_count(usage, use.base, use.sub)]
        subject = subject._replace(sub=leaf("name", " ".join(sub_indices), place.span))
        if any(d.subject.sub and not d.is_function for d in usage.by_base.get(use.base, ())):
            message = f"`{use.base}` is declared with labels, so `{use.key()}` cannot run over them"
            hint = f"declare the family instead: `given: ${use.base}_i \\in …$`"
            raise MathError("index", message, place.span, hint)
    if mark and mark.kind == "bracket" and (use.base, "^") in usage.indexed:
        sup_index = "l" if sub_indices else "i"
        subject = subject._replace(sups=(mark.with_parts([leaf("name", sup_index, place.span)]),))
    declaration = Declaration("inferred", subject, sub_indices=sub_indices, sup_index=sup_index)
    return resolver.inferred.setdefault(declaration.key, declaration)


def _index_count(usage: Usage, base: str, sub: Syntax) -> int:
    """`x_{2n}` has one index, unless every use of `x` has two."""
    count = len(subscript_parts(sub))
    if sub.kind == "list" or len(letters_in(sub)) == count:
        return count
    subs = [x.use.sub for x in usage.survey.occurrences if x.use.base == base and x.use.sub]
    return count if all(len(subscript_parts(other)) == count for other in subs) else 1
