"""Which statements declare, define or assume, and which of them are still in force."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from mdx_checks.core.latex.spellings import SET_TO
from mdx_checks.core.latex.statements import Link
from mdx_checks.core.latex.syntax import Syntax, leaf, scripted
from mdx_checks.core.meaning import names
from mdx_checks.core.meaning.names import INTEGER_SETS, Use, use_of
from mdx_checks.core.meaning.outline import Outline
from mdx_checks.core.meaning.statement import (
    RANGES,
    called_with_variables,
    is_numeral,
    is_squared,
    subject_of,
)
from mdx_checks.core.operators.norms import SPECTRAL_FUNCTIONS

Kind = Literal["set", "range", "value", "function", "signature", "inferred"]
_BUILT_IN = frozenset((*names.CONSTANTS, *names.IDENTITIES, "\\Gamma", "\\delta"))
# The index that stands for the members of `x_1, \dots, x_n`.
LISTED = "\\iota"


@dataclass(eq=False)
class Declaration:
    """`content` is the set, the defining expression, or a function's domain and codomain.

    A subscript or superscript is a label until `usage` finds that it holds indices.
    """

    kind: Kind
    subject: Use
    content: Syntax | None = None
    link: Link | None = None
    parameters: list[Syntax] = field(default_factory=list)
    sub_indices: tuple[str, ...] = ()
    sup_index: str | None = None

    @property
    def sup(self) -> Syntax | None:
        return self.subject.sups[0] if self.subject.sups else None

    @property
    def key(self) -> str:
        return self.subject.full_key

    @property
    def indices(self) -> tuple[str, ...]:
        return (*self.sub_indices, *filter(None, [self.sup_index]))

    @property
    def is_function(self) -> bool:
        return self.kind in ("function", "signature")


def mentions(node: Syntax) -> set[str]:
    """Each name, bare and with its labels."""
    found = set()
    for part in node.walk():
        if part.kind == "name":
            found.add(part.text)
        elif use := use_of(part):
            found.update((use.key(), use.full_key))
    return found


def subjects(left: Syntax) -> list[Syntax]:
    """The members of `x, y` or, for `x_1, \\dots, x_n`, the one family that they are."""
    items = list(left.items("list"))
    if not any(item.kind == "dots" for item in items) or items[-1].kind != "script":
        return items
    base, sub, *sups = items[-1].parts
    index = leaf("name", LISTED, left.span)
    if sups and sups[0].is_bracket("(", "[") and sups[0].tex != items[0].parts[-1].tex:
        return [scripted(base, sub, sups[0].with_parts([index]))]
    return [scripted(base, index, *sups)]


class Scope:
    def __init__(self, outline: Outline, defined_elsewhere: frozenset[str]) -> None:
        self.declarations: list[Declaration] = []
        # All that is assumed throughout, definitions included, with the names that each mentions.
        self.in_force: dict[int, tuple[Link, set[str]]] = {}
        self.assumed: set[int] = set()
        self.body = outline.body
        self.chains: dict[int, list[Link]] = defaultdict(list)
        for link in outline.body:
            self.chains[link.chain].append(link)
        self._used: set[str] = set()
        self._bare: set[str] = set()
        for link in outline.givens:
            self._take(link, self._given(link))
        for link in outline.body:
            declarations = self._introduced(link, defined_elsewhere)
            if declarations or id(link) in self.assumed:
                self._take(link, declarations)
            if declarations or link.sign.text == SET_TO:
                self.assumed.add(id(link))
            self._used |= mentions(link.left) | mentions(link.right)
            self._bare |= _bare_names(link.left, link.right)

    @property
    def hypotheses(self) -> list[Link]:
        return [link for link, _ in self.in_force.values()]

    def is_definition(self, link: Link) -> bool:
        return any(d.link is link and d.kind not in ("set", "range") for d in self.declarations)

    def _take(self, link: Link, declarations: list[Declaration]) -> None:
        mentioned = mentions(link.left) | mentions(link.right)
        for declaration in declarations:
            if declaration.kind != "range":
                self._replace(declaration, link)
            mentioned -= {parameter.tex for parameter in declaration.parameters}
            self.declarations.append(declaration)
        self.in_force[id(link)] = (link, mentioned)
        self._used |= mentioned
        self._bare |= _bare_names(link.left, link.right) & mentioned

    def _replace(self, new: Declaration, link: Link) -> None:
        """Forget an earlier declaration of the name, and the hypotheses that rested on it."""
        old = next((d for d in self.declarations if d.key == new.key), None)
        if old is None or old.link is None:
            return
        self.declarations.remove(old)
        gone = {new.key}
        # `k < n, k ∈ ℕ` says two things of one k.
        refines = old.kind == "range" and link.right.base.text in INTEGER_SETS
        if new.kind == "set" and (refines or old.link.sign.span.formula == link.sign.span.formula):
            return
        for number, (earlier, mentioned) in list(self.in_force.items()):
            own = [d for d in self.declarations if d.link is earlier]
            if not gone & mentioned:
                continue
            if any(d.kind in ("set", "signature") for d in own):
                # `x, y ∈ S` still declares y.
                kept = [item for item in earlier.left.items("list") if item.tex not in gone]
                if len(kept) < len(earlier.left.items("list")):
                    shorter = Link(earlier.sign, earlier.left.with_parts(kept), earlier.right, 0)
                    self.in_force[number] = (shorter, mentioned - gone)
                    for declaration in own:
                        declaration.link = shorter
                continue
            del self.in_force[number]
            for declaration in own:
                if declaration.kind != "range":
                    self.declarations.remove(declaration)
                    gone.add(declaration.key)
        self._used -= gone

    def _is_declared(self, use: Use) -> bool:
        key = use.full_key
        return any(declaration.key == key for declaration in self.declarations)

    def _is_new(self, use: Use) -> bool:
        key = use.full_key
        # `f^{(2)}` and `h_w` are forms of the functions `f` and `h_θ`.
        for other in self.declarations:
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
            return key not in self._used or self._only_labelled(use.base)
        return key not in self._used

    def _only_labelled(self, base: str) -> bool:
        """Whether `K` has come only as `K_0` and the like, which are other names."""
        return base not in self._bare and any(d.subject.base == base for d in self.declarations)

    def _may_be_entry(self, use: Use) -> bool:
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
            for d in self.declarations
        )

    def _given(self, link: Link) -> list[Declaration]:
        sign = link.sign.text
        if sign in RANGES:
            return self._ranged(link)
        if sign == "=":
            declaration = _definition(link, explicit=False)
            if (
                not declaration
                or declaration.key in SPECTRAL_FUNCTIONS
                or self._may_be_entry(declaration.subject)
            ):
                return []
            subject = declaration.subject
            bare = subject.sub is None and not subject.sups
            on_right = declaration.key in mentions(link.right) and (
                not bare
                or subject.base in _bare_names(link.right)
                or not self._only_labelled(subject.base)
            )
            recurs = any(
                (use := use_of(part)) and use.base == subject.base and _shares_index(use, subject)
                for part in link.right.walk()
            )
            return [declaration] if self._is_new(subject) and not (on_right or recurs) else []
        return _explicit(link)

    def _ranged(self, link: Link) -> list[Declaration]:
        found = []
        for side, other in ((link.left, link.right), (link.right, link.left)):
            for item in subjects(side):
                use = use_of(item)
                if use and is_squared(use):
                    use = use._replace(sups=())
                if not use or (use.sups and not use.mark) or len(use.sups) > 1:
                    continue
                vector = names.is_bold(use.base) or (
                    use.base in _BUILT_IN and not is_numeral(other)
                )
                scalar_bound = is_numeral(other) or other.kind in ("name", "script")
                if (
                    not vector
                    and scalar_bound
                    and not self._is_declared(use)
                    and not (names.is_capital(use.base) and self._has_structure(use.base))
                ):
                    found.append(Declaration("range", use, None, link))
        return found

    def _has_structure(self, base: str) -> bool:
        """`A = A^T, A > 0` is about a matrix."""
        return any(
            names.is_transposed(part) and part.base.text == base
            for link, _ in self.in_force.values()
            for side in (link.left, link.right)
            for part in side.walk()
        )

    def _introduced(self, link: Link, defined_elsewhere: frozenset[str]) -> list[Declaration]:
        """What a step of the body declares or defines: new names only."""
        chain = self.chains[link.chain]
        if link.sign.text in RANGES:
            return self._introduced_range(link, chain)
        if link.sign.text == "=":
            declaration = _definition(link, explicit=False) if link is chain[0] else None
            if not declaration or declaration.kind != "function":
                return []
            name = declaration.subject.base
            again = any(name in mentions(other.right) for other in chain)
            if (
                again
                or name in defined_elsewhere
                or name in _BUILT_IN
                or declaration.key in SPECTRAL_FUNCTIONS
            ):
                return []
            found = [declaration]
        else:
            found = _explicit(link)
        fresh = all(
            self._is_new(d.subject)
            and not (d.kind == "set" and d.key in _BUILT_IN - {"e", "\\delta", "\\Gamma"})
            and not (self._may_be_entry(d.subject) and not _has_exponent(link.right))
            and not (d.kind == "set" and self._in_family(d.subject))
            and not (d.kind == "set" and d.subject.sups and not d.subject.mark)
            and not (d.content and d.key in mentions(d.content))
            for d in found
        )
        return found if fresh else []

    def _in_family(self, use: Use) -> bool:
        """`x_j` is not new beside `x_i`."""
        scripted_name = use.sub is not None or bool(use.sups)
        return scripted_name and any(
            d.subject.base == use.base and d.subject.sub and names.letters_in(d.subject.sub)
            for d in self.declarations
        )

    def _introduced_range(self, link: Link, chain: list[Link]) -> list[Declaration]:
        if link is not chain[0] or len(chain) > 2 or link.ranges:
            return []
        sides = [chain[0].left, *(other.right for other in chain)]
        named = [side for side in sides if not is_numeral(side)]
        if len(named) != 1 or any(x.sign.text not in RANGES for x in chain):
            return []
        if named[0].kind != "name" or named[0].text in self._used:
            return []
        found = self._ranged(link)
        if found:
            self.assumed.update(id(other) for other in chain)
        return found


def _bare_names(*nodes: Syntax) -> set[str]:
    """The names that stand somewhere without a subscript."""
    parts = [part for node in nodes for part in node.walk()]
    labelled = {part.parts[0] for part in parts if part.kind == "script" and part.parts[1].tex}
    return {part.text for part in parts if part.kind == "name" and part not in labelled}


def _has_exponent(space: Syntax) -> bool:
    return space.kind == "script" and len(space.parts) > 2


def _shares_index(use: Use, subject: Use) -> bool:
    if use.sub is None or subject.sub is None:
        return False
    swapped = sorted(use.sub.tex) == sorted(subject.sub.tex)
    return swapped and bool(names.letters_in(use.sub))


def _definition(link: Link, explicit: bool) -> Declaration | None:
    left, right = (link.right, link.left) if link.sign.text == "=:" else (link.left, link.right)
    if call := called_with_variables(left):
        return Declaration("function", call[0], right, link, call[1])
    subject = subject_of(left, explicit)
    if subject is None or (not explicit and subject.base in names.IDENTITIES):
        return None
    return Declaration("value", subject, right, link)


def _explicit(link: Link) -> list[Declaration]:
    sign = link.sign.text
    if sign in (":=", "=:"):
        definition = _definition(link, explicit=True)
        return [definition] if definition else []
    if sign not in ("\\in", ":"):
        return []
    uses = [subject_of(item) for item in subjects(link.left)]
    kind: Kind = "set" if sign == "\\in" else "signature"
    return [Declaration(kind, use, link.right, link) for use in uses if use and not is_squared(use)]
