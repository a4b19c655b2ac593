"""The evidence that an undeclared small letter is a vector."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Literal

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.context.names import Use, letters_in, use_of
from mdx_checks.core.latex.syntax import Syntax

# How firmly a small letter's use makes it a vector. A `likely` one is a scalar only as a second
# reading; a `possible` one is a scalar if nothing else fits.
Evidence = Literal["possible", "likely", "certain"]
_STRENGTHS = ("possible", "likely", "certain")
_USUAL_VECTORS = frozenset((*"xyzuvwb", "\\theta", "\\beta"))
_USUAL_SCALARS = frozenset(
    (*"ckst", "\\alpha", "\\gamma", "\\eta", "\\lambda", "\\sigma", "\\epsilon", "\\tau")
)


@dataclass
class Vectors:
    """Gathers the evidence, by `inference_key`, while a survey walks a block."""

    declared: Mapping[str, Declaration]
    scalars: frozenset[str]
    sizes: Container[str]
    found: dict[str, Evidence]

    def multiplied(self, before: Syntax, use: Use, is_last: bool) -> None:
        if self._acts_on_vectors(before):
            letter = names.letter_of(use.base)
            if letter in _USUAL_VECTORS:
                self.note(use, "certain")
            elif is_last and letter not in _USUAL_SCALARS:
                self.note(use, "likely")

    def is_matrix(self, use: Use) -> bool:
        declaration = self.declared.get(use.key(use.mark)) or self.declared.get(use.base)
        if declaration is None:
            return names.is_capital(use.base) and use.sub is None and use.base not in self.scalars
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
            return names.is_capital(use.base) and self.is_matrix(use) and not scalar
        return (
            factor.base.is_bracket("(", "[")
            and has_capital(factor)
            and not any(
                part.kind == "function"
                or part.is_bracket("|", "\\|")
                or (names.is_transposed(part) and not names.is_capital(part.base.text))
                for part in factor.walk()
            )
        )

    def held_in(self, inside: Syntax) -> None:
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
            *before, last = term.items("product")
            use = use_of(last)
            if use and (not use.sups or use.mark) and inside.kind != "list":
                # A number is written before a matrix, but for the time in `At`.
                is_acted_on = before and use.base != "t" and self._acts_on_vectors(before[-1])
                if explained and not is_acted_on:
                    self.note(use, "possible")
                else:
                    self.note(use, "likely" if before else "certain")

    def note(self, use: Use, evidence: Evidence) -> None:
        if use.base in self.scalars:
            return
        key = inference_key(use.base, use.sub is not None)
        self.found[key] = max(evidence, self.found.get(key, evidence), key=_STRENGTHS.index)


def inference_key(base: str, subscripted: bool) -> str:
    """All of `x_1`, `x_i`, … are of one kind, which need not be that of `x`."""
    return base + "_" * subscripted


def has_capital(node: Syntax) -> bool:
    return any(names.is_capital(letter) and letter != "T" for letter in letters_in(node))
