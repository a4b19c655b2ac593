"""The record of a lookalike, and the search of a step for one."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mdx_checks.core.context.names import without_sups
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.model.diagnostics import Diagnostic


class Seen(NamedTuple):
    """`link` is the `step` or a hypothesis. With `is_clash`, the step's shapes disagree."""

    link: Link
    step: Link
    usage: Usage
    is_clash: bool

    @property
    def sides(self) -> tuple[tuple[Syntax, Syntax], ...]:
        """Both ways round."""
        return (self.link.left, self.link.right), (self.link.right, self.link.left)

    def value_of(self, name: Syntax) -> Syntax | None:
        found = self.usage.declared.get(name.tex)
        return found.content if found and found.kind == "value" else None

    def is_declared_member(self, node: Syntax) -> bool:
        """With this very subscript."""
        return self.usage.is_declared(without_sups(node).tex)

    def is_undeclared(self, node: Syntax) -> bool:
        return node.kind == "name" and node.text not in self.usage.by_base


Test = Callable[[Syntax, Seen], object]


class Lookalike(NamedTuple):
    """`example` is true in the other `meaning`, with any hypotheses before a `⊢`.

    It takes a refutation away. If it `is_refused`, the usual reading is nobody's, and it takes a
    tick away too.
    """

    test: Test
    meaning: str
    hint: str
    example: str
    is_refused: bool


class Lookalikes:
    """By the kind of syntax that each is tried on. A whole relation is a `chain`."""

    def __init__(self) -> None:
        self.by_kind: dict[str, list[Lookalike]] = defaultdict(list)

    def of(
        self, kind: str, meaning: str, hint: str, example: str, is_refused: bool = False
    ) -> Callable[[Test], Test]:
        def added(test: Test) -> Test:
            self.by_kind[kind].append(Lookalike(test, meaning, hint, example, is_refused))
            return test

        return added

    def found_in(self, seen: Seen, is_refuted: bool) -> Iterator[Diagnostic]:
        for node in (seen.link.place, *seen.link.walk()):
            for record in self.by_kind.get(node.kind, ()):
                if (is_refuted or record.is_refused) and record.test(node, seen):
                    message = f"`{node.tex}` may involve {record.meaning}, which is not checked"
                    yield Diagnostic("ambiguous", message, node.span, (record.hint,))


def values_in(node: Syntax) -> Iterator[Syntax]:
    """The node and what it is calculated from, but no script, argument or member of a list."""
    yield node
    if node.kind in ("sum", "minus", "frac") or node.is_bracket("("):
        for part in node.parts:
            yield from values_in(part)
    elif node.kind == "product":
        for before, factor in zip((None, *node.parts), node.parts, strict=False):
            if before is None or before.kind in ("number", "times"):
                yield from values_in(factor)


def triples(product: Syntax) -> Iterator[tuple[Syntax, Syntax, Syntax]]:
    """Each three neighbours."""
    return zip(product.parts, product.parts[1:], product.parts[2:], strict=False)
