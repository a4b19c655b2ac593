"""What a letter with its scripts refers to: a label, a family's member, an entry, a constant."""

from typing import NamedTuple

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, SCALAR
from mdx_checks.core.graph.node import Node
from mdx_checks.core.graph.sizes import ELASTIC
from mdx_checks.core.latex.parser import not_checked
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.spellings import STATISTICAL_NAMES
from mdx_checks.core.latex.syntax import Syntax, joined, leaf
from mdx_checks.core.meaning import names
from mdx_checks.core.meaning.entries import Parts, can_pick, index_value
from mdx_checks.core.meaning.names import Use, letters_in, split_subscript, subscript_parts
from mdx_checks.core.meaning.reader import Env, Reader
from mdx_checks.core.meaning.scope import Declaration
from mdx_checks.core.meaning.sets import shape_of
from mdx_checks.core.meaning.symbols import layout_of, node_of
from mdx_checks.core.meaning.usage import inference_key
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.elementwise import SQRT, conjugate
from mdx_checks.core.operators.indexing import kronecker_delta
from mdx_checks.model.diagnostics import MathError


class Found(NamedTuple):
    """A value, and the scripts still to be applied to it: entry indices, then superscripts."""

    node: Node
    entry: Parts
    sups: Parts


class _Match(NamedTuple):
    declaration: Declaration
    indices: Parts
    entry: Parts
    sups: Parts


def look_up(reader: Reader, use: Use, place: Syntax, env: Env) -> Found:
    for sup in (*use.sups[:1], None):
        if node := env.bound(use.key(sup)):
            return Found(node, (), use.sups[bool(sup) :])
    usage = reader.usage
    if use.key() in usage.sizes and not (use.sups and usage.is_declared(use.key(use.sups[0]))):
        if use.sub and any(letter in env.indices for letter in letters_in(use.sub)):
            raise MathError("unsupported", f"a size that varies, `{use.key()}`, is not checked")
        return Found(atoms.size(reader.graph, dims.letter(use.key())), (), use.sups)
    return (
        _declared(reader, use, env)
        or _built_in(reader, use, place, env)
        or _undeclared(reader, use, place, env)
    )


def _match(declaration: Declaration, use: Use) -> _Match | None:
    indices: Parts = ()
    entry: Parts = ()
    label, sup, sups = declaration.subject.sub, declaration.sup, use.sups
    if label is None:
        entry = (use.sub,) if use.sub else ()
    elif use.sub is None:
        return None
    elif declaration.sub_indices:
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


def is_index_like(part: Syntax) -> bool:
    return (
        not any(
            (node.kind == "name" and names.is_word(node.text))
            or (node.kind == "function" and len(node.text) > 2)
            or (node.kind == "mark" and node.text != ":")
            for node in part.walk()
        )
        and len(subscript_parts(part)) <= 2
    )


def _rank(match: _Match) -> tuple[int, int, int]:
    return len(match.sups), len(match.entry), len(match.indices)


def _declared(reader: Reader, use: Use, env: Env) -> Found | None:
    usage = reader.usage
    count = len(subscript_parts(use.sub)) if use.sub else 0
    own = sorted(_matches(reader, use), key=_rank)
    best = own[0] if own else None
    if best and not best.entry and not _is_entry_hypothesis(best.declaration):
        found = _member(reader, best, env)
        if use.sub is None and (members := _members_defined_later(reader, use, best, env)):
            return Found(members, (), use.sups)
        return None if _has_unknown_mark(reader, found, env) else found
    for base in usage.twins(use.base, count) if use.sub else ():
        parameter = env.parameters.get(base)
        if parameter and use.sub and not use.mark:
            candidates = [Found(parameter, (use.sub,), use.sups)]
        else:
            matches = sorted(_matches(reader, use._replace(base=base)), key=_rank)
            candidates = [_member(reader, match, env) for match in matches if match.entry]
        for found in candidates:
            if can_pick(found.node, found.entry) and not _has_unknown_mark(reader, found, env):
                return found
    for name, parameter in env.parameters.items():
        wanted = (use.base, names.capitalised(use.base) if count == 2 else "")
        if use.sub and names.plain(name) in wanted and can_pick(parameter, (use.sub,)):
            return Found(parameter, (use.sub,), use.sups)
    if best and not best.entry:
        return _member(reader, best, env)
    return _whole_family(reader, use, env) if use.sub is None else None


def _matches(reader: Reader, use: Use) -> list[_Match]:
    declarations = reader.usage.by_base.get(use.base, ())
    return [m for d in declarations if not d.is_function and (m := _match(d, use))]


def _is_entry_hypothesis(declaration: Declaration) -> bool:
    """`s_i > 0` and `y_i \\in \\{0, 1\\}` speak of entries, if there is a vector to have them."""
    space = declaration.content
    scalar_set = space is not None and (space.kind != "script" or len(space.parts) < 3)
    scalar = declaration.kind == "range" or (declaration.kind == "set" and scalar_set)
    return scalar and declaration.subject.sub is not None


def _has_unknown_mark(reader: Reader, found: Found, env: Env) -> bool:
    """`x^*` and `x^{(1)}` are other names than `x`, unless they are a conjugate or a power."""
    mark = found.sups[0] if found.sups else None
    if mark is None or not names.is_mark(mark):
        return False
    if mark.tex == "*":
        return not found.node.complex and not found.node.is_matrix
    if mark.is_bracket("(") and mark.parts[0].kind not in ("name", "number", "hole"):
        return not (found.node.is_scalar or found.node.is_matrix or found.entry)
    return True


def _member(reader: Reader, match: _Match, env: Env) -> Found:
    declaration = match.declaration
    node = node_of(reader, declaration, env)
    if match.indices:
        at = (*[index_value(reader, part, env) for part in match.indices], reader.number(1))
        node = reader.ranges.pick(
            node,
            (at[0], at[1]),
            *layout_of(node),
            family=declaration.key,
            conditional=env.conditional,
            guards=env.statement.guards,
        )
    return Found(node, match.entry, match.sups)


def _scalar_families(reader: Reader, use: Use, env: Env) -> list[tuple[Declaration, Node]]:
    """The families whose members are the entries of this name."""
    usage, base = reader.usage, names.plain(use.base)
    bases = {use.base, base, base.lower() if names.is_capital(base) else base}
    found = []
    for declaration in (d for name in sorted(bases) for d in usage.by_base.get(name, ())):
        subject = declaration.subject
        arity = 2 if names.is_capital(base) and not names.is_capital(subject.base) else None
        same_mark = (declaration.sup and declaration.sup.tex) == (use.mark and use.mark.tex)
        if (
            declaration.sub_indices
            and same_mark
            and declaration not in reader.defining
            and len(declaration.sub_indices) == (arity or len(declaration.sub_indices))
        ):
            node = node_of(reader, declaration, env)
            if reader.graph.sizes.shape(layout_of(node)[0]) == SCALAR:
                found.append((declaration, node))
    return found


def _members_defined_later(reader: Reader, use: Use, bare: _Match, env: Env) -> Node | None:
    """After `p \\in ℝ^n` and `p_i := …`, `p` is the vector of those."""
    candidates = reader.usage.by_base.get(names.plain(use.base), ())
    if bare.declaration.kind != "set" or not any(d.kind == "value" for d in candidates):
        return None
    declared = node_of(reader, bare.declaration, env)
    for declaration, node in _scalar_families(reader, use, env) if declared.is_column else ():
        if (
            declaration.kind == "value"
            and len(declaration.indices) == 1
            and declaration.content
            and use.base not in letters_in(declaration.content)
        ):
            reader.graph.sizes.unify(node.shape[0], declared.shape[0])
            return node
    return None


def _whole_family(reader: Reader, use: Use, env: Env) -> Found | None:
    if not any(d.sub_indices for ds in reader.usage.by_base.values() for d in ds):
        return None
    if use.base in names.CONSTANTS or use.base in reader.usage.free_indices:
        return None
    families = _scalar_families(reader, use, env)
    return Found(families[0][1], (), use.sups[bool(use.mark) :]) if families else None


def _built_in(reader: Reader, use: Use, place: Syntax, env: Env) -> Found | None:
    graph, base, sub = reader.graph, use.base, use.sub
    if base in names.IDENTITIES or base in names.ONES or base == names.ZERO:
        picks = sub is not None and any(
            letter in env.indices or letter in reader.usage.free_indices
            for letter in letters_in(sub)
        )
        pair = [part.tex for part in subscript_parts(sub)] if sub and sub.kind == "product" else []
        if (
            sub
            and not picks
            and len(pair) == 2
            and not pair[0].isdigit()
            and (base == names.ZERO or pair[0] == pair[1])
        ):
            # 0_{mn} and I_{nn} give both sizes.
            shape = shape_of(reader, joined("list", subscript_parts(sub), ","), env)
        elif sub and not picks:
            shape = shape_of(reader, sub, env)
        else:
            shape = (graph.sizes.fresh(ELASTIC), ONE)
        if base in names.IDENTITIES:
            node = atoms.identity(graph, shape[0], shape[1] if shape[1] != ONE else None)
        else:
            node = atoms.filled(graph, shape, int(base != names.ZERO))
        return Found(node, (sub,) if sub and picks else (), use.sups)
    if base == "\\delta" and sub:
        parts = subscript_parts(sub)
        raised = len(parts) == 1 and len(use.sups) == 1 and use.sups[0].kind == "name"
        if raised and env.bound(use.sups[0].text) is None:
            raised = use.sups[0].text in reader.usage.free_indices
        if (len(parts) == 2 or raised) and is_index_like(sub):
            a, b = (index_value(reader, part, env) for part in (*parts, *use.sups)[:2])
            reader.ranges.alike(a, b)
            return Found(kronecker_delta(a, b), (), () if raised else use.sups)
    if sub is None and base in reader.usage.free_indices:
        return Found(index_value(reader, leaf("name", base, place.span), env), (), use.sups)
    if sub is None and (constant := _constant(reader, use, place)):
        return Found(atoms.constant(graph, constant), (), use.sups)
    return None


def _constant(reader: Reader, use: Use, place: Syntax) -> str | None:
    if (
        use.base == "e"
        and reader.usage.vectors.get(use.base) == "certain"
        and not (use.sups and not names.is_transposed(place))
    ):
        message = "an undeclared `e` is Euler's number, but here it is used as a vector"
        raise MathError("ambiguous", message, place.span, "add `given: $e \\in \\mathbb{R}^n$`")
    if use.base != "i":
        return names.CONSTANTS.get(use.base)
    in_exponent = reader.usage.is_complex or "i" in reader.usage.in_phase
    what = "the imaginary unit or a real number"
    hint = "write `\\mathrm{i}` for the unit, or add `given: $i \\in \\mathbb{R}$`"
    if in_exponent or not reader.choose(names.without_sups(place), what, hint):
        reader.notes["i = \\sqrt{-1}"] = None
        return "i"
    return None


def _undeclared(reader: Reader, use: Use, place: Syntax, env: Env) -> Found:
    usage, base, sub = reader.usage, use.base, use.sub
    if base in STATISTICAL_NAMES and (len(base) > 1 and base != "\\mathbf{E}"):
        raise not_checked(STATISTICAL_NAMES[base], place.span)
    if derived := _derived(reader, use, place, env):
        return derived
    if names.is_word(base) or (place.base.kind == "accent"):
        hint = f"define it: `given: ${use.key()} := …$`"
        raise MathError("undefined", f"`{use.key()}` is never defined", place.span, hint)
    if sub and is_index_like(sub) and (entry := _entry_of_undeclared(reader, use, sub, place, env)):
        return entry
    mark = use.mark
    if mark and mark.is_bracket("(") and _is_power(reader, use, mark, place, env):
        return look_up(reader, use._replace(sups=()), place, env)._replace(sups=use.sups)
    if mark and mark.tex == "*" and names.is_capital(base) and base in usage.bare and not sub:
        return look_up(reader, use._replace(sups=()), place, env)._replace(sups=use.sups)
    declaration = _inferred(reader, use, place)
    match = _match(declaration, use) or _Match(declaration, (), (), use.sups[bool(mark) :])
    found = _member(reader, match, env)
    similar = [d.key for d in usage.declared.values() if _is_slip_for(use, d)]
    prefixed = use.base.removeprefix("\\Delta ")
    if names.letter_of(base) == "O" or (prefixed != base and prefixed in usage.functions):
        message = f"`{use.key()}` is not declared, so it is read as any array at all"
        reader.doubt(found.node, place, message, "define it, or write a zero matrix as `0`")
    elif similar:
        message = f"`{use.key(mark)}` is not declared, and is another name than `{similar[0]}`"
        reader.doubt(node_of(reader, declaration, env), place, message, "declare or define it")
    return found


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


def _is_power(reader: Reader, use: Use, mark: Syntax, place: Syntax, env: Env) -> bool:
    if (
        mark.parts[0].kind not in ("name", "number", "hole", "product")
        and use.base in reader.usage.bare
    ):
        return True
    known = use.base in reader.usage.bare or reader.usage.is_declared(use.key())
    if (use.base in names.CONSTANTS or env.bound(use.key()) or known) and look_up(
        reader, use._replace(sups=()), place, env
    ).node.is_scalar:
        hint = "drop the brackets for a power, or declare the name"
        return use.base in names.CONSTANTS or not reader.choose(place, "a power or a name", hint)
    return False


def _derived(reader: Reader, use: Use, place: Syntax, env: Env) -> Found | None:
    """`\\bar z` of a complex `z`, and `σ` where `σ²` is defined."""
    if use.base.startswith("\\bar{") and reader.usage.is_complex:
        inner = place.base.parts[0] if place.base.kind == "accent" else None
        if inner:
            return Found(
                conjugate(reader.value(inner, env)), (use.sub,) if use.sub else (), use.sups
            )
        found = look_up(reader, use._replace(base=use.base[5:-1]), place, env)
        return found._replace(node=conjugate(found.node))
    squared = use._replace(sups=(leaf("number", "2", place.span),))
    if reader.usage.is_declared(squared.key(squared.sups[0])):
        return Found(SQRT(look_up(reader, squared, place, env).node), (), use.sups)
    return None


def _entry_of_undeclared(
    reader: Reader, use: Use, sub: Syntax, place: Syntax, env: Env
) -> Found | None:
    usage, parts = reader.usage, subscript_parts(sub)
    indexed = (use.base, "_") in usage.indexed
    is_member = usage.vectors.get(inference_key(use.base, True)) == "certain"
    if names.is_capital(use.base):
        owners = [use.base] if len(parts) == 2 and (indexed or use.base in usage.bare) else []
        owners += [x for x in usage.twins(use.base, 2)[1:] if len(parts) == 2 and x in usage.bare]
        owners.sort(key=lambda name: name not in usage.bare)
    elif is_member or names.is_bold(use.base) or sub.tex == "0":
        owners = []
    else:
        owners = [x for x in usage.twins(use.base, len(parts)) if x in usage.bare]
        owners += [use.base] * bool(use.mark and indexed)
    for base in owners:
        if not (indexed or sub.kind == "number" or set(letters_in(sub)) <= usage.sizes):
            break
        whole = use._replace(base=base, sub=None, sups=use.sups[: bool(use.mark)])
        if whole.base in usage.sizes or whole.base in names.CONSTANTS:
            continue
        found = look_up(reader, whole, place, env)
        if not found.sups and can_pick(found.node, (sub,)):
            return Found(found.node, (sub,), use.sups[bool(use.mark) :])
    return None


def _inferred(reader: Reader, use: Use, place: Syntax) -> Declaration:
    usage, mark = reader.usage, use.mark
    subject = use._replace(sups=(mark,) if mark else ())
    declaration = Declaration("inferred", subject)
    if use.sub and (use.base, "_") in usage.indexed and is_index_like(use.sub):
        several = use.sub.kind == "list" or len(letters_in(use.sub)) == len(use.sub.parts) == 2
        count = 2 if (several and use.sub.kind != "sum") or _has_two_indices(reader, use) else 1
        declaration.sub_indices = ("i", "j")[:count]
        subject = subject._replace(sub=leaf("name", " ".join(declaration.sub_indices), place.span))
        if any(d.subject.sub and not d.is_function for d in usage.by_base.get(use.base, ())):
            message = f"`{use.base}` is declared with labels, so `{use.key()}` cannot run over them"
            hint = f"declare the family instead: `given: ${use.base}_i \\in …$`"
            raise MathError("index", message, place.span, hint)
    if mark and mark.kind == "bracket" and (use.base, "^") in usage.indexed:
        declaration.sup_index = "k" if declaration.sub_indices else "i"
        sup = mark.with_parts([leaf("name", declaration.sup_index, place.span)])
        subject = subject._replace(sups=(sup,))
    declaration.subject = subject
    return reader.inferred.setdefault(declaration.key, declaration)


def _has_two_indices(reader: Reader, use: Use) -> bool:
    subs = [x.use.sub for x in reader.usage.occurrences if x.use.base == use.base and x.use.sub]
    return all(len(subscript_parts(sub)) == 2 for sub in subs)
