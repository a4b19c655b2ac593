"""Which relations declare or define a name, in the hypotheses and in a block's body."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import takewhile
from typing import Any, NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.context.complex_names import UNITS
from mdx_checks.core.context.declarations import (
    LISTED,
    Context,
    Declaration,
    Kind,
    bare_names,
    mentions,
    subjects,
)
from mdx_checks.core.context.heads import (
    called_with_variables,
    is_numeral,
    is_squared,
    quantities_in,
    subject_of,
)
from mdx_checks.core.context.known_heads import (
    bounds_a_spectrum,
    is_recurring,
    opens_with_known_call,
)
from mdx_checks.core.context.names import Use, use_of
from mdx_checks.core.context.sought import opens_with_arg
from mdx_checks.core.context.subscripts import free_letters
from mdx_checks.core.latex.link import Link, sides_of
from mdx_checks.core.latex.signs import ARROWS, BOUNDS, DEFINING_SIGNS, NAMES_SET
from mdx_checks.core.latex.syntax import Syntax

_BUILT_IN = frozenset((*names.CONSTANTS, *names.IDENTITIES, "\\Gamma", "\\delta"))


# In a script, these make a family of a name.
_COUNTING = frozenset((*"ijklmnNt", LISTED))


class Setting(NamedTuple):
    """A block's steps in their context. Those that are `assumed` introduce a name."""

    context: Context
    body: tuple[Link, ...]
    chains: Mapping[int, tuple[Link, ...]]
    assumed: frozenset[Link]
    # Steps that would define a name, had it not come in an earlier block of the section.
    stale: frozenset[Link]
    # Makes the `Interpreter` of one reading from its builder, if a topic has prepared the links.
    interpreter: Callable[[Any], Any] | None = None

    def assuming(self, conditions: Iterable[Link]) -> "Setting":
        """With the conditions beside a step. A name that only steps have used is new to them."""
        context = self.context
        for link in conditions:
            said = frozenset[str]().union(*(mentioned for _, mentioned in context.in_force))
            context = replace(context, used=said)
            if link not in context.hypotheses:
                # `if x ∈ [0, 1]` narrows the `x` that there is, and declares no other.
                found = [d for d in _given(context, link) if not context.declares(d.key)]
                context = context.assuming(link, found)
        return self._replace(context=context)


_NOTHING_SAID = Context()


@lru_cache(maxsize=4096)
def _given_in(context: Context, link: Link) -> Context:
    """Cached, so that the blocks of a section read its hypotheses once."""
    return context if link.sign.text == NAMES_SET else context.assuming(link, _given(context, link))


def setting_of(
    givens: Sequence[Link], body: Sequence[Link], defined_elsewhere: frozenset[str]
) -> Setting:
    context = reduce(_given_in, givens, _NOTHING_SAID)
    chains: dict[int, tuple[Link, ...]] = {}
    for link in body:
        chains[link.chain] = (*chains.get(link.chain, ()), link)
    assumed: set[Link] = set()
    stale = set()
    for link, following in zip(body, [*body[1:], None], strict=False):
        chain = chains[link.chain]
        declarations = _introduced(context, link, chain, following)
        if declarations and _must_follow_back(chain, body):
            declarations = []
        if link.sign.text == "=" and any(_name_of(d) in defined_elsewhere for d in declarations):
            stale.add(link)
        elif declarations:
            # Both signs of `0 < p < 1` belong to the declaration.
            assumed.update(chain if link.sign.text in BOUNDS else [link])
        elif link is chain[0] and _opens_with_new_quantity(context, chain):
            assumed.add(link)
        if link in assumed:
            # A recurrence is a hypothesis on its family, and no formula for a member.
            formulas = [d for d in declarations if not _recurs(d.subject, link)]
            context = context.assuming(link, formulas)
        if link.sign.text == NAMES_SET or link.assumed or is_update(link, chain):
            assumed.add(link)
        context = context.after(link)
    setting = Setting(context, tuple(body), chains, frozenset(assumed), frozenset(stale))
    # A definition lasts, and so does what it rests on.
    return setting.assuming(x for link in body if link in assumed for x in link.conditions)


def _name_of(declaration: Declaration) -> str:
    return declaration.subject.base if declaration.is_function else declaration.key


def is_update(link: Link, chain: Sequence[Link]) -> bool:
    """`G := G + …` gives a name its next value."""
    subject = subject_of(link.left)
    opens = link is chain[0] and link.sign.text == ":=" and subject is not None
    later = (
        mentions(link.right)
        if subject and (subject.sub or subject.sups)
        else bare_names(link.right)
    )
    return opens and subject is not None and (subject.full_key in later or _recurs(subject, link))


def _is_new(context: Context, use: Use) -> bool:
    key = use.full_key
    # `f^{(2)}` and `h_w` are forms of the functions `f` and `h_θ`.
    for other in context.declarations:
        if other.is_function and other.subject.base == use.base:
            label = other.subject.sub
            if use.key() == other.key or (
                label
                and use.sub
                and label.kind == "name"
                and other.content
                and label.text in mentions(other.content)
            ):
                return False
    if use.sub is None and not use.sups:
        return key not in context.used or _only_labelled(context, use.base)
    return key not in context.used


def _only_labelled(context: Context, base: str) -> bool:
    """Whether `K` has come only as `K_0` and the like, which are other names."""
    return base not in context.bare and any(d.subject.base == base for d in context.declarations)


def _may_be_entry(context: Context, use: Use) -> bool:
    if use.sub is None or names.is_word(use.base):
        return False
    count = len(names.subscript_parts(use.sub))
    owners = {names.plain(use.base), names.capitalised(use.base) if count == 2 else ""}
    if names.is_capital(use.base) and count != 2:
        return False
    return any(
        d.subject.sub is None
        and names.plain(d.subject.base) in owners
        and (
            d.kind == "value"
            or (d.kind == "set" and d.content is not None and _has_exponent(d.content))
        )
        for d in context.declarations
    )


def _given(context: Context, link: Link) -> list[Declaration]:
    sign = link.sign.text
    if link.alternatives:
        return []
    if sign in BOUNDS:
        return _ranged(context, link)
    if sign == "=":
        # In `w^{ridge} = \arg\min …`, the superscript is part of the name.
        declaration = _definition(link, explicit=opens_with_arg(link.right))
        if (
            not declaration
            or bounds_a_spectrum(link)
            or _may_be_entry(context, declaration.subject)
        ):
            return []
        subject = declaration.subject
        bare = subject.sub is None and not subject.sups
        on_right = declaration.key in mentions(link.right) and (
            not bare
            or subject.base in bare_names(link.right)
            or not _only_labelled(context, subject.base)
        )
        is_open = _is_new(context, subject) or _is_awaited(context, declaration)
        return [declaration] if is_open and not (on_right or _recurs(subject, link)) else []
    return _explicit(link)


def _is_awaited(context: Context, new: Declaration) -> bool:
    """After `f = u^2`, `u = a + b` defines `u`: only definitions have used it."""
    defined = {d.link: d for d in context.declarations if d.kind in ("value", "function")}
    users = [link for link, mentioned in context.in_force if new.key in mentioned]
    if context.declares(new.key) or not users or not all(link in defined for link in users):
        return False
    # It must not rest on itself through them.
    reached = mentions(new.content) if new.content else set()
    for _ in defined:
        reached.update(
            *(mentions(d.content) for d in defined.values() if d.content and _name_of(d) in reached)
        )
    return new.kind == "value" and new.key not in reached


def _ranged(context: Context, link: Link) -> list[Declaration]:
    found = []
    for side, other in ((link.left, link.right), (link.right, link.left)):
        for item in subjects(side):
            use = use_of(item)
            if use and is_squared(use):
                use = use._replace(sups=())
            if not use or (use.sups and not use.mark) or len(use.sups) > 1:
                continue
            vector = names.is_bold(use.base) or (use.base in _BUILT_IN and not is_numeral(other))
            scalar_bound = is_numeral(other) or other.kind in ("name", "script")
            if (
                not vector
                and scalar_bound
                and not context.declares(use.full_key)
                and not (names.is_capital(use.base) and _has_structure(context, use.base))
            ):
                found.append(Declaration("range", use, None, link))
    return found


def _has_structure(context: Context, base: str) -> bool:
    """`A = A^T, A > 0` is about a matrix."""
    return any(
        names.is_transposed(part) and part.base.text == base
        for link, _ in context.in_force
        for part in link.walk()
    )


def _introduced(
    context: Context, link: Link, chain: Sequence[Link], following: Link | None
) -> list[Declaration]:
    """What a step of the body declares or defines: new names only."""
    if link.alternatives or link.joined_by == "or" or is_update(link, chain):
        return []
    arrows = [link.connective, following.connective if following else ""]
    is_argued = _is_argued(chain, following)
    if link.sign.text in BOUNDS:
        return [] if is_argued and link.connective else _introduced_range(context, link, chain)
    if link.sign.text == "=":
        declaration = _definition(link, explicit=False) if link is chain[0] else None
        if not declaration or not _opens_definition(context, declaration, chain):
            return []
        if not declaration.is_function and (
            link.connective == "\\because" or (is_argued and arrows != ["", "\\Rightarrow"])
        ):
            return []
        found = [declaration]
    else:
        found = _explicit(link)
    fresh = all(
        _is_new(context, d.subject)
        and not (d.kind == "set" and d.key in _BUILT_IN - {"e", "\\delta", "\\Gamma"})
        and not (_may_be_entry(context, d.subject) and not _has_exponent(link.right))
        and not (d.kind == "set" and _in_family(context, d.subject))
        and not (d.kind == "set" and d.subject.sups and not d.subject.mark)
        and not (d.content and d.key in mentions(d.content))
        for d in found
    )
    return found if fresh else []


def _must_follow_back(chain: Sequence[Link], body: Sequence[Link]) -> bool:
    """The `x > 0` of `x > 0 \\iff …` declares nothing, since the other side must give it."""
    later = body[body.index(chain[-1]) + 1 :]
    stated = takewhile(lambda x: x.connective in ("", "\\land") and not x.opens_row, later)
    arrow = later[len(list(stated)) :][:1]
    is_interval = chain[0].sign.text == "\\in" and chain[0].right.kind == "bracket"
    is_bound = is_interval or chain[0].sign.text in BOUNDS
    return is_bound and any(x.connective == "\\iff" for x in arrow)


def _is_argued(chain: Sequence[Link], following: Link | None) -> bool:
    """Beside an arrow, a lone relation is a premise or a conclusion."""
    beside = (chain[0], following or chain[0])
    return len(chain) == 1 and any(link.connective in ARROWS for link in beside)


def _opens_with_new_quantity(context: Context, chain: Sequence[Link]) -> bool:
    """`2S = … = …` and `σ² = … = …` say what `S` and `σ` are, as `S = …` would."""
    first = chain[0]
    if first.sign.text != "=" or len(chain) == 1 or first.connective or first.joined_by == "or":
        return False
    uses = quantities_in(first.left) or []
    return (
        bool(uses)
        and not first.alternatives
        and len({use.base for use in uses}) == len(uses)
        and all(
            _is_new(context, use)
            and use.base not in (*_BUILT_IN, *names.DIFFERENTIALS)
            and _opens_definition(context, Declaration("value", use), chain)
            for use in uses
        )
    )


def _opens_definition(context: Context, head: Declaration, chain: Sequence[Link]) -> bool:
    """Whether the head of a chain has no meaning of its own, and does not come again."""
    subject, sides = head.subject, [link.right for link in chain]
    later = set[str]().union(*map(mentions, sides))
    # An accent over a whole expression makes no name.
    if _is_made_from_known(context, subject.base) or chain[0].left.base.kind == "accent":
        return False
    if is_recurring(context, subject.base):
        return False
    if head.is_function:
        return not (
            subject.base in later
            or subject.base in _BUILT_IN
            or opens_with_known_call(context, chain)
        )
    # `I` is the usual name of an integral.
    arrays = {
        d.subject.base for d in context.declarations if d.content and _has_exponent(d.content)
    }
    is_integral = subject.base == "I" and "\\int" in sides[0].tex and arrays.isdisjoint(later)
    if (
        subject.base in _BUILT_IN - {"\\Gamma", "\\delta"} and not is_integral
    ) or subject.base in UNITS:
        # A residual `e` has other letters in it, and Euler's number has none.
        return (
            subject.base == "e"
            and "e" not in later
            and not is_numeral(sides[0])
            and not any(x.binder for x in sides[0].walk())
        )
    if subject.sub is None and not subject.sups:
        return subject.base not in later
    for other in (d for d in context.declarations if d.subject.base == subject.base):
        scripts = [x for x in (other.subject.sub, other.sup) if x]
        if other.is_function or any(
            x in _COUNTING for script in scripts for x in names.letters_in(script)
        ):
            return False
    owners = {names.plain(subject.base), names.capitalised(names.plain(subject.base))}
    bare = bare_names(*sides)
    if subject.mark and _has_only_iterates(subject.base, sides):
        bare.discard(subject.base)
    is_entry = any(
        names.plain(name) in owners
        for name in bare
        | (context.bare if subject.sub and names.letters_in(subject.sub) else set())
        if not context.declares(name) or name in later
    )
    # `x_{t+1} = x_t + …` is an update, if the chain goes on to check something.
    is_member = subject.base in later and len(chain) == 1
    return head.key not in later and not is_entry and not is_member and subject.base != "\\delta"


def _has_only_iterates(base: str, sides: Sequence[Syntax]) -> bool:
    """Whether the name always has a counter, as in `x^{(k)}`."""
    parts = [part for side in sides for part in side.walk()]
    counted = {x.base for x in parts if x.sups and x.sups[0].is_bracket("(")}
    return all(x in counted for x in parts if x.kind == "name" and x.text == base)


def _is_made_from_known(context: Context, name: str) -> bool:
    """`\\ddot{x}`, `\\Delta f` and `\\bar{z}` follow from a defined `x`, `f` or a complex `z`."""
    for declaration in context.declarations:
        base, content = declaration.subject.base, declaration.content
        if declaration.kind in ("value", "function", "signature") and name in (
            f"\\dot{{{base}}}",
            f"\\ddot{{{base}}}",
        ):
            return True
        if declaration.is_function and name == f"\\Delta {base}":
            return True
        if (
            name == f"\\bar{{{base}}}"
            and content
            and not {"\\mathbb{C}", *UNITS}.isdisjoint(free_letters(content))
        ):
            return True
    return False


def _in_family(context: Context, use: Use) -> bool:
    """`x_j` is not new beside `x_i`."""
    scripted_name = use.sub is not None or bool(use.sups)
    return scripted_name and any(
        d.subject.base == use.base and d.subject.sub and names.letters_in(d.subject.sub)
        for d in context.declarations
    )


def _introduced_range(context: Context, link: Link, chain: Sequence[Link]) -> list[Declaration]:
    if link is not chain[0] or len(chain) > 2 or link.ranges:
        return []
    sides = sides_of(chain)
    named = [side for side in sides if not is_numeral(side)]
    if len(named) != 1 or any(x.sign.text not in BOUNDS for x in chain):
        return []
    if named[0].kind != "name" or named[0].text in context.used:
        return []
    return _ranged(context, link)


def _has_exponent(space: Syntax) -> bool:
    return space.kind == "script" and len(space.parts) > 2


def _recurs(subject: Use, link: Link) -> bool:
    """Whether other members of its family make it, as in `s_t = β s_{t-1}` or `a_{ij} = a_{ji}`."""
    uses = filter(None, map(use_of, link.right.walk()))
    return any(use.base == subject.base and _shares_index(use, subject) for use in uses)


def _shares_index(use: Use, subject: Use) -> bool:
    if use.sub is None or subject.sub is None:
        # As in `s^{(t)} = β s^{(t-1)}`.
        own, other = subject.mark, use.mark
        if not (own and other and own.is_bracket("(")) or own.tex == other.tex:
            return False
        return own.parts[0].text in names.letters_in(other)
    swapped = sorted(use.sub.tex) == sorted(subject.sub.tex)
    shifted = subject.sub.kind == "name" and subject.sub.text in names.letters_in(use.sub)
    return (swapped or shifted) and bool(names.letters_in(use.sub))


def _definition(link: Link, explicit: bool) -> Declaration | None:
    left, right = (link.right, link.left) if link.sign.text == "=:" else (link.left, link.right)
    if call := called_with_variables(left):
        return Declaration("function", call[0], right, link, call[1])
    subject = subject_of(left, explicit)
    # `I` is the usual name of an integral, and the identity only otherwise.
    if subject is None or (
        not explicit and subject.base in names.IDENTITIES and "\\int" not in right.tex
    ):
        return None
    return Declaration("value", subject, right, link)


def _explicit(link: Link) -> list[Declaration]:
    sign = link.sign.text
    if sign in DEFINING_SIGNS:
        definition = _definition(link, explicit=True)
        return [definition] if definition else []
    if sign not in ("\\in", ":"):
        return []
    uses = [subject_of(item) for item in subjects(link.left)]
    kind: Kind = "set" if sign == "\\in" else "signature"
    return [Declaration(kind, use, link.right, link) for use in uses if use and not is_squared(use)]
