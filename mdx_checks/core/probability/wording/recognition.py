"""Finds the phrases in plain syntax."""

from dataclasses import replace

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import mentions
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import INDEPENDENT, LAW_SIGNS
from mdx_checks.core.latex.syntax import Syntax, joined, leaf, scripted
from mdx_checks.core.probability.laws.named_laws import CHI_SQUARED
from mdx_checks.core.probability.wording import openers
from mdx_checks.core.probability.wording.bracketed import (
    MAIN,
    Items,
    as_poisson,
    has_stray_argument,
    is_parameter,
    items_of,
    law_arguments,
    law_name,
    parted,
    unknown_law,
)
from mdx_checks.core.probability.wording.events import NOT, complemented, event_of
from mdx_checks.core.probability.wording.keys import ALL_INDEPENDENT, AND, EMPTY, OR
from mdx_checks.core.probability.wording.openers import Heads, Opening, is_law, named_law
from mdx_checks.core.probability.wording.operands import with_gradients, with_logarithms
from mdx_checks.core.probability.wording.phrase import (
    INFORMATION,
    Phrase,
    Role,
    Sense,
    as_phrase,
    chain,
    name_of,
    named,
)
from mdx_checks.core.resolve.reach import ARGUMENT_BRACKETS
from mdx_checks.model.diagnostics import MathError


class Recogniser:
    def __init__(self, heads: Heads) -> None:
        self.heads = heads
        self._done: dict[Syntax, Syntax] = {}
        self._link: Link | None = None
        calls = [call for calls in heads.calls.values() for call in calls]
        self._has_inner_powers = any(
            heads.roles.get(call.head.base.text) == "mean"
            and call.inside.kind == "script"
            and call.inside.base.kind == "bracket"
            for call in calls
        )
        # Hypotheses that the notation implies.
        self.laws: dict[str, Link] = {}

    def link(self, link: Link, is_given: bool) -> Link:
        link = replace(link, others=tuple(self.link(x, is_given) for x in link.others))
        self._link = link
        sign, left, right = link.sign.text, link.left, link.right
        if sign in LAW_SIGNS and is_law(right, is_given or sign != "\\sim"):
            law = right if right.text == ALL_INDEPENDENT else self.law(as_poisson(left, right))
            # The `λ` of `X ~ χ²_k(λ)` is no argument.
            if isinstance(law, Phrase) and has_stray_argument(law, left):
                raise unknown_law(right)
            self._done[right] = law
            return replace(link, left=self._side(left), right=law)
        if sign in ("\\perp", INDEPENDENT) and self.heads.is_probabilistic:
            return replace(link, left=self._side(left), right=self._side(right))
        is_about_sets = any(
            x.text in (AND, OR, EMPTY) for side in (left, right) for x in side.items("product")
        )
        is_about_sets = sign in ("\\subseteq", "\\supseteq") or (is_about_sets and sign != "\\in")
        if is_about_sets and self._is_event(joined("list", [left, right], ",")):
            return replace(link, left=self.event(left), right=self.event(right))
        if sign in ("=", ":=") and right.is_bracket("\\{") and right.parts[0].kind == "chain":
            return replace(link, right=self.event(right))
        return replace(link, left=self.value(left), right=self.value(right))

    def _side(self, node: Syntax) -> Syntax:
        """Of a statement: some variables, and what they are given."""
        if node not in self._done or not as_phrase(self._done[node], "statement", "law"):
            inner = node.parts[0] if node.is_bracket("(") else node
            if as_phrase(node, "statement", "law"):
                return node
            main, given, extra = ([self._item(x) for x in items] for items in parted(inner))
            tex = inner.tex if inner.kind == "conditional" else node.tex
            return Phrase(Sense("statement"), (tex, node.span), main, given, extra)
        return self._done[node]

    def value(self, node: Syntax) -> Syntax:
        if node not in self._done:
            self._done[node] = self._value(node)
        return self._done[node]

    def _value(self, node: Syntax) -> Syntax:
        if isinstance(node, Phrase) or not node.parts:
            return node
        if node.kind == "product":
            return joined("product", self._factors(list(node.parts)))
        if (
            node.base.text in names.INDICATORS
            and node.sub
            and not node.sups
            and self._is_event(node.sub)
        ):
            return Phrase(Sense("event", AND), node, [self.event(node.sub)])
        parts = tuple([self.value(part) for part in node.parts])
        return node if parts == node.parts else node.with_parts(parts)

    def _is_event(self, node: Syntax) -> bool:
        found = names.letters_in(node)
        if not found or not all(map(names.is_capital, found)) or node.unbracketed.kind == "chain":
            return False
        calls = (
            x for base, calls in self.heads.calls.items() if law_name(base) == MAIN for x in calls
        )
        probable = {name for call in calls for name in mentions(call.inside)}
        return not probable.isdisjoint(found) or any(x.text in (AND, OR) for x in node.walk())

    def _factors(self, factors: Items) -> Items:
        found: Items = []
        position = 0
        while position < len(factors):
            phrase, position = self._phrase_at(factors, position) or (
                self.value(factors[position]),
                position + 1,
            )
            found.append(phrase)
        return with_gradients(with_logarithms(found))

    def _call(self, head: Syntax, bracket: Syntax) -> Opening:
        assert self._link is not None
        return Opening(head, bracket.parts[0], bracket.text.split()[0], self._link, False)

    def _phrase_at(self, factors: Items, position: int) -> tuple[Syntax, int] | None:
        head, following = factors[position], factors[position + 1 : position + 2]
        if (
            not following
            or following[0].kind == "times"
            or head.base.kind not in ("name", "function", "number")
        ):
            return None
        role = self._role(head)
        if not following[0].base.is_bracket(*ARGUMENT_BRACKETS):
            return self._unbracketed(factors, position, role)
        bracket = following[0].base
        call, written = self._call(head, bracket), joined("product", [head, bracket])
        phrase: Phrase | None = None
        if (
            named_law(head, is_due=False)
            and len(call.items) > 1
            and head.base.text not in self.heads.functions
        ):
            is_density = call.has_bar or call.inside.text == ";"
            if is_density or (
                self.heads.is_probabilistic
                and head.base.kind == "name"
                and head.base.text not in self.heads.declared
            ):
                phrase = self.law(written)
        elif (
            (call.has_bar or call.inside.text == ";") and not role and named_law(head, is_due=True)
        ):
            phrase = self.law(written) if head.base.text not in self.heads.functions else None
        elif head.text in names.INDICATORS and not role and self._is_event(call.inside):
            phrase = Phrase(Sense("event", AND), written, [self.event(call.inside)])
        elif role == "density":
            phrase = (
                self._density(head, call.inside, written) if self.heads.is_density(call) else None
            )
        elif role == "mean":
            return self._mean_at(factors, position)
        elif role and (
            head.base.text not in openers.PLAIN_LETTERS
            or self.heads.opens(role, call)
            or role == "divergence"
        ):
            phrase = self._other(role, head, call.inside, written)
        if phrase is None:
            return None
        return self._scripted(self._raised(phrase, head), following[0]), position + 2

    def _role(self, head: Syntax) -> Role | None:
        base = head.base.text
        if openers.is_divergence(head):
            return "divergence"
        if base == "\\mathbb{E}" or openers.word_of(head.base).lower() == "var":
            return "mean" if base == "\\mathbb{E}" else "covariance"
        return self.heads.roles.get(base)

    def _raised(self, phrase: Phrase, head: Syntax) -> Syntax:
        powers = openers.powers_on(head, phrase.role) if phrase.sense.law is not CHI_SQUARED else []
        return scripted(phrase, None, *powers)

    def _scripted(self, phrase: Syntax, bracket: Syntax) -> Syntax:
        if bracket.kind != "script":
            return phrase
        return Syntax(
            "script",
            "",
            [phrase, *map(self.value, bracket.parts[1:])],
            phrase.span.to(bracket.span),
        )

    def _unbracketed(
        self, factors: Items, position: int, role: Role | None
    ) -> tuple[Syntax, int] | None:
        """`E X²` takes the rest of the product, up to a sign or the next phrase."""
        head, heads = factors[position], self.heads
        following = factors[position + 1]
        # `E|X|` and `E e^{tX}` are about a letter inside the factor.
        is_wrapped = following.base.is_bracket("|", "\\|") or following.base.text in names.CONSTANTS
        is_wrapped |= following.base.kind in ("number", "frac", "root")
        first = names.letters_in(following) if is_wrapped else []
        is_random = any(
            names.is_capital(x) or x in heads.random for x in first or [following.base.text]
        )
        if head.text in ("E", "D") and head.text not in heads.declared | heads.random:
            is_known = (
                role
                or (heads.is_probabilistic and head.text == "E")
                or following.base.text in heads.random
            )
            role = openers.PLAIN_LETTERS[head.text] if is_known and is_random else None
        elif head.base.text in openers.PLAIN_LETTERS and not (
            role == "mean" and (head.sub or is_random)
        ):
            return None
        if role not in ("mean", "covariance"):
            return None
        end = position + 2
        while (
            end < len(factors)
            and factors[end].kind != "times"
            and (
                factors[end - 1].base.kind == "function"
                or not (
                    factors[end].text in ("E", "D")
                    or self._role(factors[end]) in ("mean", "covariance")
                )
            )
        ):
            end += 1
        inside = joined("product", factors[position + 1 : end])
        phrase = self._other(role, head, inside, joined("product", factors[position:end]))
        return self._raised(phrase, head), end

    def _mean_at(self, factors: Items, position: int) -> tuple[Syntax, int]:
        """`E(X - μ)²` and `E(X - μ)(Y - ν)` are often meant to take in what follows the bracket."""
        head, bracket = factors[position : position + 2]
        inner = bracket.base.parts[0]
        phrase = self._other("mean", head, inner, joined("product", [head, bracket.base]))
        narrow, end = self._scripted(self._raised(phrase, head), bracket), position + 2
        if inner.kind != "sum":
            return narrow, end
        after = factors[end] if end < len(factors) else None
        goes_on = bool(after and after.base.is_bracket("(") and after.base.parts[0].kind == "sum")
        goes_on &= bracket.base.is_bracket("(")
        if (
            not goes_on
            and "2" not in [sup.tex for sup in bracket.sups]
            and not (
                bracket.sups
                and bracket.sups[0].kind in ("name", "number")
                and not names.is_transposed(bracket)
            )
        ):
            return narrow, end
        end += goes_on
        written = joined("product", factors[position:end])
        whole = self._other("mean", head, joined("product", factors[position + 1 : end]), written)
        wide, last = self._raised(whole, head), self.value(inner.parts[-1])
        subtracted = last.unsigned.base
        is_centred = last.kind == "minus" and (
            as_phrase(subtracted, "mean") or subtracted.text.startswith(("\\mu", "\\bar"))
        )
        if is_centred:
            return wide, end
        if self._has_inner_powers or not bracket.base.is_bracket("("):
            return narrow, position + 2
        narrow = joined("product", [narrow, *map(self.value, factors[position + 2 : end])])
        words = (
            "the mean of the bracket",
            "the mean of all of it",
            "put square brackets round what is averaged",
        )
        return Phrase(Sense("either", "mean reach", words=words), written, [narrow, wide]), end

    def _other(self, role: Role, head: Syntax, inside: Syntax, written: Syntax) -> Phrase:
        if role in INFORMATION and head.sub:
            message = f"the subscript of `{head.tex}` may be a base, an order or a law"
            raise MathError("ambiguous", message, head.span, "drop it, or write the sum out")
        if role == "information":
            before, *after = inside.parts if inside.kind == "conditional" else (inside,)
            if len(before.items("list")) != 2:
                message = "a mutual information has two sides, with a semicolon between"
                raise MathError("syntax", message, written.span)
            sides = [
                Syntax("list", ",", [self._item(x) for x in items_of(side)], side.span)
                for side in before.parts
            ]
            return Phrase(
                Sense(role),
                written,
                sides,
                [self._item(x) for side in after for x in items_of(side)],
            )
        main, given, extra = parted(inside)
        if role == "divergence" or (role == "entropy" and all(map(self.heads.names_law, main))):
            if len(main + extra) not in ((2,) if role == "divergence" else (1, 2)) or given:
                raise MathError("syntax", "this needs two laws, with `\\|` between", written.span)
            if role == "divergence" and (found := self._as_information(main + extra, written)):
                return found
            laws = [self.law(item) for item in main + extra]
            return Phrase(Sense("cross entropy" if role == "entropy" else role), written, laws)
        if extra or (
            role != "entropy"
            and len(main) not in {"mean": (1,), "covariance": (1, 2)}.get(role, (2,))
        ):
            raise MathError(
                "syntax", f"`{head.base.tex}` has the wrong number of arguments", written.span
            )
        values = [self._item(x) if role == "entropy" else self.value(x) for x in main]
        under = self._under(head.sub) if head.sub and role != "entropy" else []
        return Phrase(Sense(role), written, values, [self._item(x) for x in given], (), under)

    def _as_information(self, laws: Items, written: Syntax) -> Phrase | None:
        """`KL(p(x, y) ‖ p(x) p(y))`."""
        factors = [x for law in laws for x in self.value(law).items("product")]
        found = [x for x in factors if isinstance(x, Phrase) and x.sense.name == MAIN]
        if len(found) != 3 or len(factors) != 3 or any(x.given or x.extra for x in found):
            return None
        whole, first, second = ([item.tex for item in x.main] for x in found)
        sides = [
            Syntax("list", ",", list(map(self.heads.owner, x.main)), x.span) for x in found[1:]
        ]
        is_parted = sorted(whole) == sorted(first + second)
        return Phrase(Sense("information"), written, sides) if is_parted else None

    def _under(self, sub: Syntax) -> list[Phrase]:
        """`x ~ p`, `x, y ~ p`, `x ~ p, y ~ q`, `q(z | x)`, `q`, `z` or `Y | X`."""
        if self.heads.names_law(sub):
            return [Phrase(Sense("drawn"), sub, extra=[self.law(sub)])]
        found, waiting = [], list[Syntax]()
        main, given, _ = parted(sub)
        for item in main:
            if item.kind == "chain" and item.parts[1].text in LAW_SIGNS:
                variables = [*waiting, *items_of(item.parts[0].unbracketed)]
                found.append(
                    Phrase(Sense("drawn"), item, variables, extra=[self.law(item.parts[2])])
                )
                waiting = []
            else:
                waiting += (
                    item.items("product") if all(map(name_of, item.items("product"))) else [item]
                )
        if not all(map(name_of, waiting)):
            raise MathError("unknown-notation", "this subscript names no variable or law", sub.span)
        return found + [
            Phrase(Sense("drawn"), sub, waiting, [self._item(x) for x in given])
        ] * bool(waiting)

    def law(self, node: Syntax) -> Phrase:
        """A named law or its density, or the name of an arbitrary one."""
        if isinstance(node, Phrase):
            return node
        head, *rest = node.items("product")
        inside = rest[0].parts[0] if len(rest) == 1 and rest[0].kind == "bracket" else None
        law = (
            named_law(head, is_due=True)
            if (rest or head.sub) and self.heads.roles.get(head.base.text) != "density"
            else None
        )
        if len(rest) > (inside is not None) or not (law or head.base.kind == "name"):
            raise unknown_law(node)
        if law is None:
            is_variables = inside is None or all(
                names.use_of(x) or x.kind == "chain" for part in parted(inside) for x in part
            )
            if (
                names.is_word(head.base.text)
                or not is_variables
                or (
                    inside
                    and law_name(head.base.text) not in ("p", "q", "\\pi")
                    and head.base.text not in self.heads.roles
                )
            ):
                raise unknown_law(node)
            return self._density(head, inside, node)
        law, at, parameters = law_arguments(law, node)
        sense = Sense("law", head=head.base.tex, law=law)
        return Phrase(
            sense, node, [self.value(x) for x in at], (), [self.value(x) for x in parameters]
        )

    def _density(self, head: Syntax, inside: Syntax | None, written: Syntax) -> Phrase:
        base, sub = head.base.text, head.sub
        main, given, extra = parted(inside) if inside else ([], [], [])
        name, under, paired = law_name(base), list[Phrase](), 0
        if sub and sub.kind == "chain":
            under = self._under(sub)
        elif sub and self._names_variables(head, main):
            name = MAIN if base in openers.SUBSCRIPTED else name
            variables, conditions, _ = parted(sub)
            variables = (
                [x for item in variables for x in item.items("product")]
                if len(main) > len(variables)
                else variables
            )
            if inside and (len(variables) != len(main) or len(conditions) > len(given)):
                raise MathError(
                    "syntax",
                    "this density needs a value for each variable in its subscript",
                    written.span,
                )
            sign = "\\le" if base == "F" else "="
            paired = len(main) + len(conditions) if inside else 0
            main = [chain(x, sign, at) for x, at in zip(variables, main, strict=False)] or variables
            given[: len(conditions)] = [
                chain(x, "=", at) for x, at in zip(conditions, given, strict=False)
            ]
        elif sub and all(is_parameter(item) for item in items_of(sub)):
            extra += items_of(sub)
        elif sub:
            name += f"_{{{sub.tex}}}"
        powers = openers.powers_on(head, "density")
        name += "".join(f"^{{{sup.tex}}}" for sup in head.sups if sup not in powers)
        if any(sup.tex in ("'", "-1") for sup in head.sups):
            message = "the prime and the inverse of a density are not read"
            hint = "write a derivative with `\\frac{d}{dx}`, and a reciprocal as a fraction"
            raise MathError("unsupported", message, written.span, hint)
        main, given = ([self._item(x, base != "p") for x in items] for items in (main, given))
        sense = Sense("density", name, base, paired=paired)
        return Phrase(sense, written, main, given, [self.value(x) for x in extra], under)

    def _names_variables(self, head: Syntax, main: Items) -> bool:
        assert head.sub is not None
        own = {x.tex for x in main}
        is_same = all(
            x.tex in own for x in parted(head.sub)[0]
        ) or head.sub.base.text in self.heads.random - {"\\theta"}
        return openers.is_about_variables(head) or is_same

    def _are_events(self, total: Syntax) -> bool:
        """`A - B` and `A + BC`."""
        return all(x in "ABCDEF" and x not in self.heads.random for x in names.letters_in(total))

    def _item(self, node: Syntax, is_probability: bool = False) -> Syntax:
        """An argument of a density, or a condition."""
        is_composed = node.kind == "sum" and is_probability and self._are_events(node)
        is_composed |= any(
            x.text in (AND, OR, NOT, EMPTY, "\\setminus", "\\Omega")
            or x.kind == "chain"
            or complemented(x)
            for x in node.unbracketed.items("product")
        )
        factors = node.items("product")
        is_meeting = len(factors) > 1 and all(
            names.is_capital(x.base.text) and x.base.text not in self.heads.random for x in factors
        )
        if (
            is_composed
            or is_meeting
            or (
                node.kind == "bracket"
                and any(x.kind == "chain" for x in node.walk())
                and not node.is_bracket("|")
            )
        ):
            return self.event(node)
        return self.value(node)

    def _with_variable(self, relation: Syntax) -> Syntax:
        """In `P(χ²₃ > 1)`, the name of a law stands for a variable that has it."""
        first = relation.parts[0]
        if first.base.text != "\\chi" or not (first.sub and named_law(first, is_due=True)):
            return relation
        variable = named(first.tex, first)
        side = Phrase(Sense("statement"), variable, [variable])
        self.laws[first.tex] = Link(
            leaf("sign", "\\sim", first.span), side, self.law(first), -1, caption=""
        )
        return relation.with_parts([variable, *relation.parts[1:]])

    def event(self, node: Syntax) -> Syntax:
        return event_of(node, lambda relation: self.value(self._with_variable(relation)))
