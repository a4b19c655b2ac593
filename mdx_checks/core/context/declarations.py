"""Declarations, and the context of those that are still in force."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from mdx_checks.core.context.names import INTEGER_SETS, Use, use_of
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax, leaf, scripted

Kind = Literal["set", "range", "value", "function", "signature", "inferred"]
# The index that stands for the members of `x_1, \dots, x_n`.
LISTED = "\\iota"


@dataclass(frozen=True, eq=False)
class Declaration:
    """`content` is the set, the defining expression, or a function's domain and codomain.

    A subscript or superscript is a label until `usage` finds that it holds indices.
    """

    kind: Kind
    subject: Use
    content: Syntax | None = None
    link: Link | None = None
    parameters: tuple[Syntax, ...] = ()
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


def bare_names(*nodes: Syntax) -> set[str]:
    """The names that stand somewhere without a subscript."""
    parts = [part for node in nodes for part in node.walk()]
    labelled = {part.parts[0] for part in parts if part.kind == "script" and part.parts[1].tex}
    return {part.text for part in parts if part.kind == "name" and part not in labelled}


class InForce(NamedTuple):
    link: Link
    mentioned: frozenset[str]


@dataclass(frozen=True, eq=False)
class Context:
    """What has been said so far. Saying more makes a new one, so blocks share their section's."""

    declarations: tuple[Declaration, ...] = ()
    # All that is assumed throughout, definitions included.
    in_force: tuple[InForce, ...] = ()
    # Every name that has come, and those that have come without a subscript.
    used: frozenset[str] = frozenset()
    bare: frozenset[str] = frozenset()

    @property
    def hypotheses(self) -> tuple[Link, ...]:
        return tuple(link for link, _ in self.in_force)

    def declares(self, key: str) -> bool:
        return any(declaration.key == key for declaration in self.declarations)

    def after(self, link: Link) -> "Context":
        """A step is not assumed, but its names are no longer new."""
        used = self.used.union(mentions(link.left), mentions(link.right))
        bare = self.bare | bare_names(link.left, link.right)
        return Context(self.declarations, self.in_force, used, bare)

    def assuming(self, link: Link, declarations: Sequence[Declaration]) -> "Context":
        context, mentioned = self, mentions(link.left) | mentions(link.right)
        for declaration in declarations:
            if declaration.kind != "range":
                context = context._without_earlier(declaration, link)
            mentioned -= {parameter.tex for parameter in declaration.parameters}
            context = replace(context, declarations=(*context.declarations, declaration))
        return Context(
            context.declarations,
            (*context.in_force, InForce(link, frozenset(mentioned))),
            context.used | mentioned,
            context.bare | bare_names(link.left, link.right) & mentioned,
        )

    def _without_earlier(self, new: Declaration, link: Link) -> "Context":
        """Forget an earlier declaration of the name, and the hypotheses that rested on it."""
        old = next((d for d in self.declarations if d.key == new.key), None)
        if old is None or old.link is None:
            return self
        kept = [d for d in self.declarations if d is not old]
        # `k < n, k ∈ ℕ` says two things of one k.
        refines = old.kind == "range" and link.right.base.text in INTEGER_SETS
        if new.kind == "set" and (refines or old.link.sign.span.formula == link.sign.span.formula):
            return replace(self, declarations=tuple(kept))
        gone, in_force = {new.key}, []
        for earlier, mentioned in self.in_force:
            own = [d for d in kept if d.link is earlier]
            if not gone & mentioned:
                in_force.append(InForce(earlier, mentioned))
            elif any(d.kind in ("set", "signature") for d in own):
                # `x, y ∈ S` still declares y.
                others = [item for item in earlier.left.items("list") if item.tex not in gone]
                if len(others) < len(earlier.left.items("list")):
                    earlier = Link(earlier.sign, earlier.left.with_parts(others), earlier.right, 0)
                    mentioned -= gone
                    kept = [replace(d, link=earlier) if d in own else d for d in kept]
                in_force.append(InForce(earlier, mentioned))
            else:
                kept = [d for d in kept if d not in own or d.kind == "range"]
                gone.update(d.key for d in own if d.kind != "range")
        return Context(tuple(kept), tuple(in_force), self.used - gone, self.bare)
