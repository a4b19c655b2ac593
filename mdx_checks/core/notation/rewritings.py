"""Authors' habits that show only in a block as a whole. Each rewrites the block's links."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from mdx_checks.core.context import names
from mdx_checks.core.context.heads import subject_of
from mdx_checks.core.context.names import is_dots, letters_in
from mdx_checks.core.context.subscripts import free_letters
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.signs import NAMES_SET
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, leaf, negated, scripted
from mdx_checks.core.resolve.resolver import Habit

_COUNTERS = frozenset(("t", "k", "n", "i", "l", "\\ell"))
_USUAL_VARIABLES = frozenset((*"xyztrsuv", "\\theta"))
_REALS = "\\mathbb{R}"
Links = Sequence[Link]


def _everywhere(links: Links, rule: Callable[[Syntax], Syntax]) -> list[Link]:
    """Two links that share a side still do."""
    rewritten = cache(lambda side: side.rewritten(rule))
    return [link.with_sides(rewritten) for link in links]


def _nodes(links: Links) -> Iterator[Syntax]:
    return (node for link in links for node in link.walk())


def _declared(links: Links) -> dict[str, Syntax]:
    """Each name's set."""
    members = [link for link in links if link.sign.text == "\\in"]
    return {name.tex: link.right for link in members for name in link.left.items("list")}


def _listed_sets(links: Links) -> list[Link]:
    """After `S = \\{1, \\dots, m\\}`, `S` is that set, and `|S|` its size."""
    sets = {
        link.left.tex: link
        for link in links
        if link.sign.text in ("=", ":=")
        and names.use_of(link.left)
        and link.right.is_bracket("\\{")
        and any(map(is_dots, link.right.parts[0].parts))
    }

    def spelt_out(node: Syntax) -> Syntax:
        if node.is_bracket("|") and (found := sets.get(node.parts[0].tex)):
            # The members of `\{x_1, \dots, x_n\}` are counted by their subscripts.
            items = [x.sub or x for x in found.right.parts[0].parts]
            names.require_ones(items)
            first, last = items[0], items[-1]
            one = leaf("number", "1", node.span)
            return (
                last if first.text == "1" else bracketed(joined("sum", [last, negated(first), one]))
            )
        if node.kind == "chain" and node.parts[-2].text == "\\in" and node.parts[-1].tex in sets:
            return node.with_parts([*node.parts[:-1], sets[node.parts[-1].tex].right])
        return node

    def member(link: Link) -> Link:
        found = sets.get(link.right.tex) if link.sign.text == "\\in" else None
        return replace(link, right=found.right) if found else link

    return [
        replace(link, sign=leaf("sign", NAMES_SET, link.sign.span))
        if link in sets.values()
        else new
        for link, new in zip(links, _everywhere([member(x) for x in links], spelt_out), strict=True)
    ]


def _square_brackets(links: Links) -> list[Link]:
    """`x[n]` of a declared array is `x_n`."""
    arrays = {
        name
        for name, space in _declared(links).items()
        if space.sups and space.sups[-1].kind != "mark"
    }

    def picked(node: Syntax) -> Syntax:
        factors: list[Syntax] = []
        for factor in node.parts if node.kind == "product" else ():
            inner = factor.base.parts[0] if factor.base.is_bracket("[") else None
            if (
                inner
                and factors
                and factors[-1].base.text in arrays
                and not factors[-1].sub
                and _is_whole(inner, arrays)
            ):
                name = factors.pop()
                factor = scripted(name.base, inner, *name.sups, *factor.sups)
            factors.append(factor)
        return joined("product", factors) if 0 < len(factors) < len(node.parts) else node

    return _everywhere(links, picked)


def _is_whole(node: Syntax, arrays: set[str]) -> bool:
    """Whether it could be an index, or two."""
    return all(
        x.text in "ijklmnpqrstNM" and x.text not in arrays
        if x.kind == "name"
        else x.kind in ("number", "sum", "minus", "product", "list")
        for x in node.walk()
    )


def _iteration_counters(links: Links) -> list[Link]:
    """Beside `x^{t+1}`, `x^t` is `x^{(t)}`, unless `x` could be raised to a power."""
    declared, nodes = _declared(links), list(_nodes(links))
    raised: dict[str, list[Syntax]] = defaultdict(list)
    for node in nodes:
        if node.sups and node.base.kind == "name" and not is_transpose_sign(node.sups[0]):
            raised[node.base.text].append(node.sups[0])
    uses = Counter(node.text for node in nodes if node.kind == "name")
    has_arrays = any(
        x.is_bracket("\\|", "\\langle") or names.is_transposed(x) or x.text == "nabla"
        for x in nodes
    )

    def counts(name: str, sups: list[Syntax]) -> bool:
        letters = {letter for sup in sups for letter in letters_in(sup)}
        steps = {
            sup.tex
            for sup in sups
            if sup.items("sum")[0].text in letters
            and all(x.unsigned.kind == "number" for x in sup.items("sum")[1:])
        }
        if (
            len(letters) != 1
            or not letters <= _COUNTERS
            or len(steps) < 2
            or name in names.CONSTANTS
        ):
            return False
        space = declared.get(name)
        is_vector = space.sups and "\\times" not in space.tex if space else names.is_bold(name)
        if is_vector and not names.is_capital(name):
            return True
        # With no update and no array in sight, `x^{n+1} / x^n` has powers.
        if not (has_arrays or any(link.left.base.text == name for link in links)):
            return False
        return uses[name] == len(sups) and all(sup.tex in steps or sup.tex == "0" for sup in sups)

    counted = {name for name, sups in raised.items() if counts(name, sups)}

    counters = {letter for name in counted for sup in raised[name] for letter in letters_in(sup)}
    counted |= {
        name
        for name, sups in raised.items()
        if uses[name] == len(sups)
        and name not in names.CONSTANTS
        and all(sup.items("sum")[0].text in counters for sup in sups)
    }

    def marked(node: Syntax) -> Syntax:
        if (
            not (node.sups and node.parts[0].text in counted)
            or is_transpose_sign(node.sups[0])
            or names.is_mark(node.sups[0])
        ):
            return node
        if node.sups[0].kind == "number" and node.sups[0].tex != "0":
            return node
        return node.with_parts([*node.parts[:2], bracketed(node.sups[0]), *node.sups[1:]])

    return _everywhere(links, marked) if counted else list(links)


def _typical_members(links: Links) -> list[Link]:
    """`p_1, \\dots, p_j, \\dots, p_k` runs from the first to the last."""

    def shortened(node: Syntax) -> Syntax:
        items = list(node.parts) if node.kind in ("list", "sum", "row", "matrix") else []
        for at in range(len(items) - 3, 1, -1):
            between = is_dots(items[at - 1]) and is_dots(items[at + 1]) and not is_dots(items[at])
            if between and _differ_in_one_letter(items[at], items[at + 2]):
                del items[at : at + 2]
                return node.with_parts(items)
        return node

    return _everywhere(links, shortened)


def _differ_in_one_letter(a: Syntax, b: Syntax) -> bool:
    pairs = list(zip(a.walk(), b.walk(), strict=False))
    changes = {
        (x.text, y.text)
        for x, y in pairs
        if (x.kind, x.text, len(x.parts)) != (y.kind, y.text, len(y.parts))
    }
    return (
        len(changes) == 1
        and all(text.isalpha() for text in min(changes))
        and min(changes)[0] in "ijkl"
    )


def _subscript_derivatives(givens: list[Link], body: list[Link]) -> tuple[list[Link], list[Link]]:
    """`u_{xy}` is a derivative, where `u` is a scalar formula in `x` and `y`."""
    stated = [x for x in (*givens, *body) if x.sign.text in ("=", ":=")]
    variables = {
        link.left.text: _USUAL_VARIABLES.intersection(free_letters(link.right))
        for link in stated
        if link.left.kind == "name" and _is_scalar_formula(link, _declared(givens))
    }
    named = {x.left.tex for x in stated if x in givens or x.sign.text == ":="}

    def differentiated(node: Syntax) -> Syntax:
        own = variables.get(node.base.text) if node.sub else None
        if not (own and node.sub) or names.without_sups(node).tex in named:
            return node
        by = names.subscript_parts(node.sub)
        if not all(x.text in own for x in by):
            return node
        value, sign = node.base, leaf("function", "partial", node.span)
        for variable in by:
            parts = [joined("product", [sign, x]) for x in (value, variable)]
            value = bracketed(Syntax("frac", "", parts, node.span))
        return scripted(value, None, *node.sups)

    return givens, _everywhere(body, differentiated) if any(variables.values()) else body


def _is_scalar_formula(link: Link, declared: dict[str, Syntax]) -> bool:
    """The `v_x` of a vector is a component, and the `x_t` of `x = a_t` a member."""
    return not any(
        x.kind in ("matrix", "list")
        or x.sub
        or names.is_bold(x.text)
        or (x.tex in declared and declared[x.tex].sups)
        for x in _nodes([link])
    )


def _tuple_members(link: Link) -> list[Link]:
    """`(x, y) ∈ S^2` and `(x, y) ∈ S × T` declare each of the two."""
    whole, space = link.left, link.right
    if link.sign.text != "\\in" or not (whole.kind == "matrix" or whole.is_bracket("(", "[")):
        return [link]
    rows = [x.parts for x in whole.parts] if whole.kind == "matrix" else [whole.parts[0].parts]
    entries = [entry for row in rows for entry in row]
    if len(entries) < 2 or not all(is_dots(x) or subject_of(x, explicit=False) for x in entries):
        return [link]
    factors = space.items("product")
    if {x.text for x in factors[1::2]} == {"\\times"} and len(factors[::2]) == len(entries):
        return [replace(link, left=x, right=y) for x, y in zip(entries, factors[::2], strict=True)]
    sizes = [x.tex for x in space.sups if x.kind != "mark"]
    last = entries[-1].sub
    if any(map(is_dots, entries)):
        # Real entries need no declaring, and their list also gives a length.
        fitting = [last.tex] if last and len(rows) == 1 and space.base.text != _REALS else []
    else:
        fitting = [str(len(entries)), f"{len(rows)} \\times {len(rows[0])}"]
    if len(sizes) != 1 or sizes[0] not in fitting:
        return [link]
    each = scripted(space.base, space.sub, *(x for x in space.sups if x.kind == "mark"))
    return [replace(link, left=joined("list", entries, ","), right=each)]


def _declared_tuples(givens: list[Link], body: list[Link]) -> tuple[list[Link], list[Link]]:
    """Of new names only, since a declaration would replace what has been said of the others."""
    found: list[Link] = []
    for link in givens:
        members = _tuple_members(link)
        is_new = members[0] is link or not any(
            x.letters.intersection(letters_in(link.left)) for x in found
        )
        found += members if is_new else [link]
    return found, body


def _habit(trigger: str, rule: Callable[[Links], list[Link]], example: str) -> Habit:
    """For a rule that treats hypotheses and steps alike, and keeps their number."""

    def relinked(givens: list[Link], body: list[Link]) -> tuple[list[Link], list[Link]]:
        links = rule([*givens, *body])
        return links[: len(givens)], links[len(givens) :]

    return Habit("links", trigger, relinked, example)


REWRITINGS = (
    Habit("links", "\\in", _declared_tuples, "x y \\ge 1", (r"(x, y) \in \mathbb{N}^2",)),
    Habit("links", "_{", _subscript_derivatives, r"u := x^2 y, u_{xy} = 2x"),
    _habit("= \\{", _listed_sets, r"S := \{1, \dots, m\}, \sum_{k \in S} 1 = |S|"),
    _habit(" [", _square_brackets, r"x \in \R^n, \sum_k x[k]^2 = x^T x"),
    _habit(
        " 1}",
        _iteration_counters,
        r"\mathbf{x}^{t+1} := 2 \mathbf{x}^t, \|\mathbf{x}^{t+1}\| = 2 \|\mathbf{x}^t\|",
    ),
    _habit("dots", _typical_members, r"x_1 + \dots + x_j + \dots + x_n = \sum_{k=1}^n x_k"),
)
