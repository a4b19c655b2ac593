"""The random and the fixed symbols of a block."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import LISTED, Declaration
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax, scripted
from mdx_checks.core.probability.scanning.passage import scoped_uses
from mdx_checks.core.probability.scanning.scripted import Labels, stem
from mdx_checks.core.probability.wording.phrase import (
    COMPARING,
    INFORMATION,
    MOMENTS,
    Phrase,
    Role,
    as_phrase,
    named,
    phrases_in,
)

# The phrases whose value is the same at every outcome, but for what they are given.
_CLOSED: tuple[Role, ...] = (*MOMENTS, *INFORMATION, "density", *COMPARING)
_BUILT_IN = (*names.CONSTANTS, *names.ONES, names.ZERO, "\\mathrm{d}", "\\mathrm{const}")


@dataclass
class Part:
    """A random symbol. `sample` is how it is written: for a family, with a typical index."""

    key: str
    sample: Syntax
    is_event: bool = False
    # If it may also be fixed: the readings, and the hint that settles it.
    doubt: tuple[str, str, str] | None = None
    # For a function of a random variable that is treated as one itself: that variable.
    follows: str = ""

    @property
    def is_family(self) -> bool:
        return self.key.endswith("_")


@dataclass
class Cast:
    labels: Labels
    usage: Usage
    hypotheses: list[Link]
    parts: dict[str, Part] = field(default_factory=dict)
    fixed: dict[str, Syntax] = field(default_factory=dict)
    # For each letter that is a parameter of densities: its values as they are written.
    parameters: dict[str, list[Syntax]] = field(default_factory=dict)

    def key(self, node: Syntax) -> str:
        """One key for all the members of a family, and for a vector and its entries."""
        if (members := as_phrase(node, "statement")) and members.main:
            return self.key(members.main[0])
        own, use, usage = stem(node), names.use_of(node), self.usage
        if use is None:
            return node.tex
        if use.sub or use.mark:
            whole = use._replace(sub=None).key(use.mark)
            for twin in (
                usage.twins(use.base, 1) if use.sub and not usage.is_declared(own.tex) else ()
            ):
                declared = usage.declared.get(twin)
                if (declared and declared.kind != "range" and not declared.is_function) or (
                    names.is_bold(twin) and twin in usage.bare and not names.is_bold(use.base)
                ):
                    return twin if not use.mark else whole
            is_vector = (
                use.base in usage.bare
                and use.sub
                and not names.is_capital(use.base)
                and not names.is_bold(use.base)
            )
            if (
                is_vector
                and use.base in self.labels.families - self.labels.apart
                and not any(d.subject.sub for d in usage.by_base.get(use.base, ()))
            ):
                return use.base
            if use.sub and use.base in self.labels.vectors:
                return use.base
            if use.base in self.labels.families:
                return use.base + "_"
        elif (
            use.base in self.labels.families
            and not usage.is_declared(use.base)
            and use.base + "_" in self.parts
        ):
            return use.base + "_"
        return use.key(use.mark) if own.sups and own.sups[0].tex == "'" else own.tex

    def declaration(self, node: Syntax) -> Declaration | None:
        key = self.key(node)
        found = self.usage.by_base.get(node.base.text, ()) if key.endswith("_") else ()
        member = next((d for d in found if d.subject.sub or d.sup), None)
        squared = self.usage.declared.get(names.without_sups(node, 1).tex) if node.sups else None
        return member or squared or self.usage.declared.get(key)

    def definition(self, node: Syntax) -> Syntax | None:
        found = self.declaration(node)
        return found.content if found and found.kind in ("value", "function") else None

    def symbols(
        self, node: Syntax, closed: bool = True, seen: tuple[Syntax, ...] = ()
    ) -> Iterator[Syntax]:
        """The names in it and in its definitions. If `closed`, not those that are averaged over."""
        hidden = {
            part
            for phrase in (phrases_in(node, *_CLOSED) if closed else ())
            for item in phrase.main * (phrase.role != "density" or _is_about_events(phrase))
            for part in item.walk()
        }
        bound_names = {x.extra[0].tex for x in phrases_in(node, "over")}
        for use, bound, _ in scoped_uses(node):
            base = use.base.text
            if use in hidden or (use.kind == "name" and (base in bound or base in bound_names)):
                continue
            declaration, content = self.declaration(use), self.definition(use)
            if declaration and content and content not in seen:
                own = {x.tex for x in declaration.parameters} | set(declaration.indices)
                yield from (
                    x for x in self.symbols(content, closed, (*seen, content)) if x.tex not in own
                )
            elif not self._is_idle(use, declaration):
                yield use

    def _is_idle(self, use: Syntax, declaration: Declaration | None) -> bool:
        """Whether the name is a function, an index, a size or a constant."""
        base, usage = use.base.text, self.usage
        if self.key(use) in self.parts:
            return False
        if declaration:
            return declaration.is_function
        if use.sub is None and (base in usage.free_indices or base in usage.sizes):
            return True
        if use.sub is None and base in usage.survey.calls and self.key(use) not in usage.alone:
            return True
        is_identity = base in names.IDENTITIES and base not in self.labels.families
        return base in _BUILT_IN or is_identity or (base == "\\delta" and bool(use.sub))

    def random_in(self, *nodes: Syntax) -> list[str]:
        keys = (self.key(x) for node in nodes for x in self.symbols(node))
        return list(dict.fromkeys(key for key in keys if key in self.parts))

    def add(
        self, node: Syntax, is_event: bool = False, doubt: tuple[str, str, str] | None = None
    ) -> None:
        node = members.main[0] if (members := as_phrase(node, "statement")) else node
        key = self.key(node)
        if key in self.parts or self.definition(node) or not names.use_of(node):
            return
        sample = stem(node) if stem(node).tex == key else named(key, node)
        self.parts[key] = Part(key, typical(node) if key.endswith("_") else sample, is_event, doubt)


def typical(member: Syntax) -> Syntax:
    """The member of a family at an index that no author writes."""
    use, index = names.use_of(member), named(LISTED, member)
    assert use is not None
    if use.mark and use.mark.kind == "bracket":
        return scripted(member.base, use.sub, use.mark.with_parts([index]))
    return scripted(member.base, index, *filter(None, [use.mark]))


def _is_about_events(density: Phrase) -> bool:
    return any(isinstance(item, Phrase) for item in density.main)


def letter_key(cast: Cast, node: Syntax) -> str:
    """What `θ`, `θ'`, `θ^{(t)}` and `\\hat θ` have in common."""
    base = cast.labels.base_of(node.base.text)
    return names.letter_of(base.rstrip("'"))
