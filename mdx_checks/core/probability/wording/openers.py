"""Which letters of a block open a mean, a density or an entropy, and which keep their old sense."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import mentions, subjects
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.signs import DEFINING_SIGNS, INDEPENDENT, LAW_SIGNS
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.probability.laws.named_laws import CHI_SQUARED, LAWS
from mdx_checks.core.probability.laws.record import Law
from mdx_checks.core.probability.wording.bracketed import law_name
from mdx_checks.core.probability.wording.phrase import (
    Phrase,
    Role,
    is_map_of_outcomes,
    name_of,
    named,
)
from mdx_checks.core.resolve.reach import ARGUMENT_BRACKETS
from mdx_checks.model.diagnostics import MathError

_WORDS: dict[str, Role] = {
    **dict.fromkeys(("var", "cov"), "covariance"),
    **dict.fromkeys(("corr", "cor"), "correlation"),
    **dict.fromkeys(("pr", "prob"), "density"),
    "kl": "divergence",
}
_FONTED: dict[str, Role] = {
    "\\mathbb{E}": "mean",
    "\\mathbb{V}": "covariance",
    "\\mathbb{P}": "density",
    "\\mathbb{H}": "entropy",
}
PLAIN_LETTERS: dict[str, Role] = {
    **dict.fromkeys(("E", "\\mathbf{E}", "\\mathcal{E}"), "mean"),
    **dict.fromkeys(("V", "D", "\\mathbf{V}", "\\mathbb{D}"), "covariance"),
    **dict.fromkeys(("H", "\\mathrm{H}", "h", "\\mathcal{H}"), "entropy"),
    "I": "information",
}
DENSITY_LETTERS = ("p", "q", "P", "Q", "\\pi", "\\mathbf{P}", "\\mathcal{P}")
# These are a density, or a distribution function, only with a variable in their subscript.
SUBSCRIPTED = ("f", "F")
_CALLIGRAPHIC = {"N": "N", "U": "U", "B": "Bin", "P": "Poisson", "E": "Exp"}
_USUAL_POWERS = frozenset((*"nrs", "\\alpha", "\\beta", "\\gamma", "\\lambda", "\\tau"))


class Opening(NamedTuple):
    head: Syntax
    inside: Syntax
    opener: str
    link: Link
    is_given: bool

    @property
    def items(self) -> tuple[Syntax, ...]:
        return names.items_in(self.inside)

    @property
    def has_bar(self) -> bool:
        return self.inside.kind == "conditional"

    @property
    def has_event(self) -> bool:
        return any(
            part.kind == "chain" or part.text in ("\\cap", "\\cup", "\\setminus", "\\emptyset")
            for part in self.inside.walk()
        )


def word_of(base: Syntax) -> str:
    return names.letter_of(base.text) if base.text.startswith(("\\mathrm{", "\\text{")) else ""


def is_divergence(head: Syntax) -> bool:
    is_letter = names.letter_of(head.base.text) == "D"
    return bool(is_letter and head.sub and "KL" in head.sub.tex.replace(" ", "").upper())


def named_law(head: Syntax, is_due: bool) -> Law | None:
    """Where a law `is_due`, as after `~`, a single letter is enough to name one."""
    base = head.base
    letter = names.letter_of(base.text)
    if base.text == "\\chi" and [sup.tex for sup in head.sups] == ["2"]:
        return CHI_SQUARED
    if base.text.startswith("\\mathcal") and (is_due or letter in "NU"):
        return LAWS.get(_CALLIGRAPHIC.get(letter, ""))
    if base.kind == "function" or base.text == "\\Gamma":
        return LAWS.get(base.text.lstrip("\\").title()) if is_due or base.text == "Gamma" else None
    if base.kind != "name" or not (is_due or len(letter) > 1 or letter == "N"):
        return None
    return LAWS.get(letter) or (LAWS.get(letter.title()) if len(letter) > 2 else None)


def powers_on(head: Syntax, role: Role) -> list[Syntax]:
    """The superscripts of `E²` or `Var^{1/2}`. Any other on a density is a part of its name."""
    powers = []
    for sup in head.sups:
        letters, is_label = names.letters_in(sup), names.is_mark(sup) or sup.kind == "mark"
        if role == "density" and (is_label or (letters and _USUAL_POWERS.isdisjoint(letters))):
            continue
        is_power = not is_label and set(letters) <= set("" if role == "density" else "kmnpr")
        if not (is_power or is_transpose_sign(sup)):
            message = f"`{head.tex}` may be a power, or belong to another law"
            hint = "put a power after the bracket, or give the law its own letter"
            raise MathError("ambiguous", message, head.span, hint)
        powers.append(sup)
    return powers


def calls_in(node: Syntax, link: Link, is_given: bool) -> Iterator[Opening]:
    for head, following in node.side_by_side():
        bracket = following.base
        if head.base.kind in ("name", "function") and bracket.is_bracket(*ARGUMENT_BRACKETS):
            yield Opening(head, bracket.parts[0], bracket.text.split()[0], link, is_given)


class Heads:
    """`roles` holds what each name opens. `is_probabilistic` says that something surely does."""

    def __init__(self, givens: Sequence[Link], body: Sequence[Link]) -> None:
        self.calls: dict[str, list[Opening]] = defaultdict(list)
        self.declared: set[str] = set()
        self.functions: set[str] = set()
        self.roles: dict[str, Role] = {}
        self.is_probabilistic = False
        # The letters that name a law after `~`, and the names that surely are random.
        self.laws: set[str] = set()
        self.random: set[str] = set()
        self._alone: set[str] = set()
        for link in (*givens, *body):
            self._note(link, link in givens)
        self.is_probabilistic |= any(
            map(self._is_sure, (x for c in self.calls.values() for x in c))
        )
        if "E" not in self.declared | self.functions and _always_averages([*givens, *body]):
            self.is_probabilistic = True
        for _ in range(2):
            for base, calls in self.calls.items():
                if role := self._role(base, calls):
                    self.roles[base] = role
                    self.is_probabilistic = True

    def _note(self, link: Link, is_given: bool) -> None:
        sign, right = link.sign.text, link.right
        if sign in LAW_SIGNS and is_law(right, is_given or sign != "\\sim"):
            self.is_probabilistic = True
            self.laws.add(right.items("product")[0].base.text)
            self.random.update(x.base.text for x in subjects(link.left))
        elif is_map_of_outcomes(link) and right.parts[1].base.kind != "function":
            if not any(x.head.base.text == link.left.text for x in self.calls[link.left.text]):
                self.is_probabilistic = True
                self.random.update(x.base.text for x in subjects(link.left))
        elif sign == ":":
            self.functions.update(x.base.text for x in subjects(link.left))
        elif sign == "\\in" or (sign in (*DEFINING_SIGNS, "=") and is_given):
            own = {x.text for x in link.left.items("list") if x.kind == "name"}
            self.declared |= own - set("XYZ") if right.is_bracket("\\{") else own
        is_conditional = right.is_bracket("(") and right.parts[0].kind == "conditional"
        self.is_probabilistic |= sign == INDEPENDENT or (sign == "\\perp" and is_conditional)
        for side in (link.left, link.right):
            called = set()
            for call in calls_in(side, link, is_given):
                self.calls[call.head.base.text].append(call)
                called.add(call.head.base)
            for part in side.walk():
                self.is_probabilistic |= isinstance(part, Phrase) or part.text in (
                    "\\mathbb{E}",
                    "\\propto",
                )
                if part.kind == "name" and part not in called and part is not right:
                    self._alone.add(part.text)

    def _is_sure(self, call: Opening) -> bool:
        base = call.head.base
        if is_divergence(call.head):
            return True
        if word_of(base).lower() in _WORDS or base.text in _FONTED:
            return True
        if named_law(call.head, is_due=False):
            return call.has_bar or call.inside.text == ";"
        return base.text in DENSITY_LETTERS and (call.has_bar or call.has_event)

    def _role(self, base: str, calls: list[Opening]) -> Role | None:
        if not calls:
            return None
        if role := _WORDS.get(word_of(calls[0].head.base).lower()) or _FONTED.get(base):
            return role
        if base in self.functions:
            return None
        if base in DENSITY_LETTERS or base in SUBSCRIPTED or self._is_normalised(calls):
            return "density" if self._is_density(base, calls) else None
        if base in self.laws and not named_law(calls[0].head, is_due=True):
            return "density"
        role = PLAIN_LETTERS.get(base)
        # Beside a number `E`, the `E[X]` of a random `X` is still its mean.
        is_mean = role == "mean" and all(
            call.opener == "[" and not self.random.isdisjoint(mentions(call.inside))
            for call in calls
        )
        if (
            role is None
            or (base in self.declared and not is_mean)
            or any(map(self._defines, calls))
        ):
            return None
        return role if any(self.opens(role, call) for call in calls) else None

    def opens(self, role: Role, call: Opening) -> bool:
        """Whether a plain letter, which might be anything, has its statistical sense here."""
        base, items = call.head.base.text, call.items
        if role == "mean":
            is_marked = call.opener != "(" or call.has_bar
            # With round brackets, a script E is more often a voltage, an energy or an error.
            is_usual = base != "\\mathcal{E}" or not {*"XYZ"}.isdisjoint(mentions(call.inside))
            return self.is_probabilistic or is_marked or (is_usual and base not in self._alone)
        if base in self.random or (call.has_event and role == "information"):
            return False
        capitals = all(
            x.kind == "dots" or (names.is_capital(x.base.text) and name_of(x)) for x in items
        )
        capitals |= self.is_probabilistic and set(names.letters_in(call.inside)) <= set("XYZ")
        about_random = not self.random.isdisjoint(mentions(call.inside))
        if role == "information":
            is_parted = call.inside.text == ";" or (call.has_bar and len(items) > 2)
            return len(items) > 1 and (is_parted or (capitals and self.is_probabilistic))
        if role == "entropy":
            if base == "h" and not all(x.base.text in self.random or capitals for x in items):
                return False
            of_laws = all(x.items("product")[0].base.text in self._law_names(x) for x in items)
            plain = (
                capitals and base != "h" and not self.declared.intersection(mentions(call.inside))
            )
            sure = call.has_bar or of_laws or plain
            return (sure or (self.is_probabilistic and (capitals or about_random))) and (
                base not in self._alone or sure
            )
        has_capital = any(map(names.is_capital, names.letters_in(call.inside)))
        if base in self._alone and not (call.opener == "[" and self.is_probabilistic):
            return False
        return about_random or (has_capital and (self.is_probabilistic or call.opener == "["))

    def owner(self, value: Syntax) -> Syntax:
        """The `X` of `x`, if the block has it."""
        capital = names.capitalised(value.text) if value.kind == "name" else ""
        is_used = any(capital in mentions(x.inside) for own in self.calls.values() for x in own)
        return named(capital, value) if is_used else value

    def names_law(self, item: Syntax) -> bool:
        head, *rest = item.items("product")
        base = head.base.text
        if rest:
            return len(rest) == 1 and bool(
                named_law(head, False) or self.roles.get(base) == "density"
            )
        return (
            base in ("p", "q", *self.laws)
            or self.roles.get(base) == "density"
            or (base in ("P", "Q") and base not in self.random and law_name(base) in self.roles)
        )

    def _law_names(self, item: Syntax) -> set[str]:
        head = item.items("product")[0]
        own = (
            {head.base.text} if named_law(head, is_due=False) and item.kind == "product" else set()
        )
        return ({"p", "q"} | self.laws | own) - self.declared

    def _defines(self, call: Opening) -> bool:
        """Whether it is the head of a definition such as `E(w) = ½ wᵀw`."""
        link, left = call.link, call.link.left.items("product")
        if left[0] is not call.head or len(left) != 2 or call.has_bar or call.has_event:
            return False
        if link.sign.text not in (*DEFINING_SIGNS, "=") or not all(
            names.use_of(x) for x in call.items
        ):
            return False
        own = {x.base.text for x in call.items}
        if all(self.calls.get(letter) for letter in own):
            return False
        is_small = not any(map(names.is_capital, own)) and own.isdisjoint(self.random)
        is_small |= call.head.base.text in SUBSCRIPTED and not call.head.sub
        again = call.head.base.text in names.letters_in(link.right)
        if link.sign.text != "=":
            return is_small and not again
        if again or call.opener != "(" or not own & mentions(link.right):
            return False
        return is_small and not (self.is_probabilistic and call.head.base.text == "E")

    def _is_normalised(self, calls: list[Opening]) -> bool:
        """A hypothesis `∫ g(x) dx = 1` makes any letter a density."""
        for call in calls:
            left, written = call.link.left, f"{call.head.tex} ({call.inside.tex})"
            if call.is_given and call.link.right.tex == "1" and name_of(call.inside):
                if left.kind == "integral" and left.parts[2].tex == written:
                    return True
                sign = left.items("product")[0]
                is_over = sign.base.text == "sum" and sign.sub and not sign.sups
                if is_over and left.tex == f"{sign.tex} {written}":
                    return True
        return False

    def _is_density(self, base: str, calls: list[Opening]) -> bool:
        if any(call.has_bar or call.has_event for call in calls) or base in self.laws:
            return True
        if self._is_normalised(calls):
            return True
        if base in SUBSCRIPTED:
            own = [call.head for call in calls if is_about_variables(call.head)]
            is_known = any(self.random & mentions(head) for head in own)
            is_function = any(self._defines(call) or "'" in call.head.tex for call in calls)
            is_function &= not any(
                x.head.sub and x.head.sub.tex.lower() == x.inside.tex and x.inside.tex in "xyz"
                for x in calls
            )
            return bool(own) and (is_known or self._is_averaged(own) or not is_function)
        if base in self.declared or any("'" in call.head.tex for call in calls):
            return False
        plain = [
            call
            for call in calls
            if all(map(_is_variable_like, call.items))
            or (base not in self._alone and self.random & mentions(call.inside))
        ]
        if not self.is_probabilistic:
            if base == "\\pi" or base in self._alone or any(map(self._defines, calls)):
                return False
            if len(plain) < len(calls) or any(_is_varied(call) for call in calls):
                return False
        return bool(plain) and (base != "\\pi" or base not in self._alone)

    def _is_averaged(self, heads: list[Syntax]) -> bool:
        """Whether the variable in a subscript also stands under `E`, `P` or their like."""
        letters = {x for head in heads if head.sub for x in names.letters_in(head.sub)}
        inside = (
            call.inside for base in self.roles.keys() - SUBSCRIPTED for call in self.calls[base]
        )
        return any(letters & mentions(x) for x in inside)

    def is_density(self, call: Opening) -> bool:
        """`p(1 - p)` is a product, even in a block that has the density `p(x)`."""
        base = call.head.base.text
        if self.roles.get(base) != "density":
            return False
        if (
            base in SUBSCRIPTED
            and base not in self.laws
            and not self._is_normalised(self.calls[base])
        ):
            return is_about_variables(call.head) or call.has_bar
        if call.has_bar or call.has_event or len(call.items) > 1:
            return True
        if base in mentions(call.inside):
            return False
        return (
            base not in self._alone
            or is_about_variables(call.head)
            or _is_variable_like(call.inside)
        )


def _always_averages(links: Sequence[Link]) -> bool:
    """Whether every `E` stands before something about `X`, `Y` or `Z`, as in `E|X|` and `E X²`."""
    uses = {x for link in links for x in link.walk() if x.kind == "name" and x.text == "E"}
    pairs = (pair for link in links for pair in link.place.side_by_side())
    averaging = {head for head, after in pairs if not mentions(after).isdisjoint("XYZ")}
    arrays = (mentions(x.left) for x in links if x.sign.text == "\\in" and x.right.sups)
    return bool(uses) and uses <= averaging and all(x.isdisjoint("XYZ") for x in arrays)


def _is_varied(call: Opening) -> bool:
    """Whether a derivative by its argument shows that it is any function."""
    below = [x.parts[1] for x in call.link.walk() if names.is_derivative(x)]
    return any(call.inside.tex in mentions(x) for x in below)


def _is_variable_like(item: Syntax) -> bool:
    letters = names.letters_in(item)
    is_event = bool(letters) and item.kind == "product" and all(map(names.is_capital, letters))
    is_event |= item.kind == "sum" and len(letters) > 1 and all(x in "ABCDEF" for x in letters)
    return item.kind == "dots" or is_event or names.use_of(item) is not None


def is_about_variables(head: Syntax) -> bool:
    """`f_X`, `f_{X,Y}` and `f_{Y|X}`."""
    letters = names.letters_in(head.sub) if head.sub else []
    return (
        bool(letters)
        and all(names.is_capital(x) or x in "ijn" for x in letters)
        and (names.is_capital(letters[0]))
    )


def is_law(node: Syntax, is_given: bool) -> bool:
    """Whether what follows `~` is a law, and not a function that something is asymptotic to."""
    if isinstance(node, Phrase) or node.kind == "mark":
        return True
    head, *rest = node.items("product")
    if named_law(head, is_due=True):
        return bool(rest or head.sub) and not (
            head.base.kind == "function" and head.base.text != "Gamma"
        )
    if not (is_given and head.base.kind == "name") or len(rest) > 1:
        return False
    base = head.base.text
    is_lawlike = base in DENSITY_LETTERS or names.is_capital(base) or names.is_word(base)
    return is_lawlike or (not rest and base in ("f", "g", "\\mu", "\\nu", "\\rho"))
