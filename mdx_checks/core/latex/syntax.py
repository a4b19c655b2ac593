"""The syntax tree: one node type, so that walking, comparing and editing are written once.

| kind | text | parts |
| --- | --- | --- |
| `number`, `name`, `function`, `mark`, `times`, `sign`, `dots`, `text`, `empty` | itself | |
| `sum`, `product` | | terms; factors, with `times` and `function` nodes among them |
| `minus`, `factorial`, `accent` | the accent; `±` or `∓` for a minus; a second `!` | operand |
| `modulo` | | the right side of a congruence, and its modulus |
| `frac`, `binom`, `root` | | two arguments; a root's first is its degree |
| `bracket` | both brackets, with a space between | contents |
| `list` | the separator | items |
| `conditional` | | what stands before `\\mid`, and what after |
| `chain` | | sides, with a `sign` between each two |
| `script` | | base, subscript or `empty`, superscripts |
| `matrix`, `cases`, `row` | | rows; cells |
| `braced`, `at` | | expression, and label or point |
| `integral` | | lower limit or region, upper limit, integrand, variables; any may be `empty` |
| `between` | | expression, lower and upper point |
| `beside` | | a side, and the limits that are stated beside it |
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from mdx_checks.core.latex.binder import Binder
from mdx_checks.core.latex.spellings import FUNCTION_COMMANDS, UNSAID_BASES
from mdx_checks.model.diagnostics import Span


class Syntax:
    __slots__ = ("_below", "_tex", "binder", "kind", "parts", "span", "text")

    def __init__(self, kind: str, text: str, parts: Sequence["Syntax"], span: Span) -> None:
        self.kind, self.text, self.parts, self.span = kind, text, tuple(parts), span
        # Of a `function` that binds.
        self.binder: Binder | None = None
        self._tex: str | None = None
        self._below: list[Syntax] | None = None

    @property
    def tex(self) -> str:
        """One spelling for all the ways to type this; equal trees have equal TeX."""
        if self._tex is None:
            self._tex = self._print() if self.parts else self.text
            if self.kind == "function":
                self._tex = _function_tex(self.text)
        return self._tex

    def walk(self) -> Iterator["Syntax"]:
        """In reading order. Many rules walk the same tree, so the way is kept."""
        if self._below is None:
            self._below, pending = [], list(self.parts[::-1])
            while pending:
                node = pending.pop()
                self._below.append(node)
                if node.parts:
                    pending += node.parts[::-1]
        return iter([self, *self._below])

    def with_parts(self, parts: Sequence["Syntax"]) -> "Syntax":
        return Syntax(self.kind, self.text, parts, self.span)

    def replacing(self, old: "Syntax", new: "Syntax") -> "Syntax":
        if self is old:
            return new
        parts = tuple([part.replacing(old, new) for part in self.parts])
        return self if parts == self.parts else self.with_parts(parts)

    def rewritten(self, rule: Callable[["Syntax"], "Syntax"]) -> "Syntax":
        """With `rule` applied to every node, from the leaves up."""
        parts = tuple([part.rewritten(rule) for part in self.parts])
        return rule(self if parts == self.parts else self.with_parts(parts))

    def items(self, kind: str) -> tuple["Syntax", ...]:
        """The parts of a sum, product or list; anything else is its own one item."""
        return self.parts if self.kind == kind else (self,)

    @property
    def factors(self) -> list["Syntax"]:
        """Of a product, without the signs between them."""
        return [item for item in self.items("product") if item.kind != "times"]

    def side_by_side(self) -> Iterator[tuple["Syntax", "Syntax"]]:
        """Each two neighbours in a product, here or below."""
        return (pair for x in self.walk() if x.kind == "product" for pair in pairwise(x.parts))

    @property
    def sub(self) -> "Syntax | None":
        return self.parts[1] if self.kind == "script" and self.parts[1].tex else None

    @property
    def sups(self) -> tuple["Syntax", ...]:
        return self.parts[2:] if self.kind == "script" else ()

    @property
    def index(self) -> "Syntax | None":
        """The `i` of `x_i` or of `x^{(i)}`."""
        is_raised = self.sups and self.sups[0].is_bracket("(")
        return self.sub or (self.sups[0].parts[0] if is_raised else None)

    @property
    def is_either_sign(self) -> bool:
        """Whether it is a term with `±` or `∓`."""
        return self.kind == "minus" and bool(self.text)

    def is_bracket(self, *openers: str) -> bool:
        return self.kind == "bracket" and self.text.partition(" ")[0] in openers

    @property
    def base(self) -> "Syntax":
        """The node without its scripts."""
        return self.parts[0].base if self.kind == "script" else self

    @property
    def unsigned(self) -> "Syntax":
        """A term without its minus sign."""
        return self.parts[0] if self.kind == "minus" else self

    @property
    def unbracketed(self) -> "Syntax":
        """What stands inside brackets that only group."""
        return self.parts[0] if self.is_bracket("(", "[", "\\{") else self

    def _print(self) -> str:
        kind, text = self.kind, self.text
        parts = [part.tex for part in self.parts]
        if self.is_either_sign:
            return f"{text} {parts[0]}"
        if kind == "sum":
            signed = [
                "- " + tex[1:] if tex.startswith("-") else "+ " * (not term.is_either_sign) + tex
                for term, tex in zip(self.parts[1:], parts[1:], strict=True)
            ]
            return " ".join([parts[0], *signed])
        if kind == "script":
            tex = parts[0] if self.parts[0].kind != "script" else f"{{{parts[0]}}}"
            tex = "\\log" if tex == "\\ln" and parts[1] else tex
            tex += f"_{{{parts[1]}}}" if parts[1] else ""
            tex = UNSAID_BASES.get(parts[1], tex)
            for number, power in enumerate(parts[2:]):
                tex = f"{{{tex}}}" if number else tex
                tex += "'" if power == "'" else f"^{{{power}}}"
            return tex
        if kind == "bracket":
            opener, closer = text.split(" ")
            if any(tall in parts[0] for tall in ("\\frac", "\\sum", "\\begin")):
                opener, closer = "\\left" + opener, "\\right" + closer
            return f"{opener}{' ' * opener[-1].isalpha()}{parts[0]}{closer}"
        if kind in ("matrix", "cases"):
            name, rows = kind.replace("matrix", "bmatrix"), " \\\\ ".join(parts)
            return f"\\begin{{{name}}} {rows} \\end{{{name}}}"
        if kind == "root":
            return f"\\sqrt[{parts[0]}]{{{parts[1]}}}" if parts[0] else f"\\sqrt{{{parts[1]}}}"
        if kind == "integral":
            limits = "".join(f"{mark}{{{x}}}" for mark, x in zip("_^", parts, strict=False) if x)
            measures = "".join(f" \\, d {x.tex}" for x in self.parts[3].items("list") if x.tex)
            return f"\\int{limits} {parts[2]}{measures}"
        if kind in _TEMPLATES:
            return _TEMPLATES[kind].format(*parts, text=text)
        return {"list": text + " ", "row": " & "}.get(kind, " ").join(parts)


_TEMPLATES = {
    "minus": "-{0}",
    "conditional": "{0} \\mid {1}",
    "factorial": "{0}!{text}",
    "modulo": "{0} \\pmod{{{1}}}",
    "accent": "{text}{{{0}}}",
    "frac": "\\frac{{{0}}}{{{1}}}",
    "binom": "\\binom{{{0}}}{{{1}}}",
    "braced": "\\underbrace{{{0}}}_{{{1}}}",
    "between": "\\left[ {0} \\right]_{{{1}}}^{{{2}}}",
    "beside": "{0} \\quad ({1})",
    "at": "\\left. {0} \\right|_{{{1}}}",
}


def _function_tex(name: str) -> str:
    if name in FUNCTION_COMMANDS:
        return "\\" + name
    return f"\\operatorname{'*' * name.startswith('argm')}{{{name}}}"


def leaf(kind: str, text: str, span: Span) -> Syntax:
    return Syntax(kind, text, (), span)


def joined(kind: str, parts: Sequence[Syntax], text: str = "") -> Syntax:
    """A sum, product or list; one part stands for itself."""
    if len(parts) == 1:
        return parts[0]
    return Syntax(kind, text, parts, parts[0].span.to(parts[-1].span))


def bracketed(inner: Syntax) -> Syntax:
    return Syntax("bracket", "( )", [inner], inner.span)


def scripted(base: Syntax, sub: Syntax | None, *sups: Syntax) -> Syntax:
    if not sups and (sub is None or sub.kind == "empty"):
        return base
    return Syntax("script", "", [base, sub or leaf("empty", "", base.span), *sups], base.span)


def negated(term: Syntax) -> Syntax:
    if term.kind == "minus":
        return term.parts[0]
    return Syntax("minus", "", [bracketed(term) if term.kind == "sum" else term], term.span)
