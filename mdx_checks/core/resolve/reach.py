"""How far each operator in a product reaches, and which neighbours are a call."""

from collections.abc import Sequence

from mdx_checks.core.context import names
from mdx_checks.core.latex.binder import Binder
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.operators.catalogue import DERIVATIVES
from mdx_checks.core.resolve.callees import callee_of, may_be_call
from mdx_checks.core.resolve.derivatives import derivative_in, is_differential
from mdx_checks.core.resolve.functions import is_entrywise
from mdx_checks.core.resolve.resolver import Form, Resolver, Scope

LOOSE_SIGNS = ("\\otimes", "\\odot", "\\circ", "\\oslash")
_ANGLES = ("\\theta", "\\phi", "\\varphi", "\\psi")
ARGUMENT_BRACKETS = ("(", "[", "\\{")


def bracket_after(factors: Sequence[Syntax], position: int) -> Syntax | None:
    following = factors[position + 1].base if position + 1 < len(factors) else None
    return following if following and following.is_bracket(*ARGUMENT_BRACKETS) else None


class Factors:
    """The items of a product. Each `end_of…` is the position after the last item covered."""

    def __init__(self, resolver: Resolver, items: Sequence[Syntax], scope: Scope) -> None:
        self.resolver, self.items, self.scope = resolver, items, scope

    def between(self, start: int, end: int) -> Syntax:
        return joined("product", self.items[start:end])

    def form_at(self, position: int) -> tuple[Form, int] | None:
        for form in self.resolver.grammar.forms.get(self.items[position].base.text, ()):
            if end := form.end(self.resolver, self.items, position, self.scope):
                return form, end
        return None

    def opens_operator(self, position: int) -> bool:
        item = self.items[position]
        if item.base.kind == "function":
            return True
        if item.kind == "frac":
            found = derivative_in(self.resolver, item, self.scope)
            return found is not None and found.function is None
        return is_differential(self.resolver, item, self.scope)

    def is_derivative(self, position: int) -> bool:
        item = self.items[position]
        return item.base.text in DERIVATIVES or (
            item.kind == "frac" and self.opens_operator(position)
        )

    def binder_at(self, position: int) -> Binder | None:
        sign = self.items[position]
        binder = sign.base.binder
        return binder if binder and (binder.over != "either" or sign.sub) else None

    def is_call(self, position: int) -> bool:
        if self.form_at(position):
            return True
        item, bracket = self.items[position], bracket_after(self.items, position)
        if bracket is None:
            return False
        if callee_of(self.resolver, item, self.scope):
            return True
        use = names.use_of(item)
        return use is not None and may_be_call(self.resolver, use, bracket, self.scope)

    def end_of_one(self, position: int) -> int:
        """Of the factor that starts here."""
        if found := self.form_at(position):
            return found[1]
        if not self.opens_operator(position):
            return position + 1 + self.is_call(position)
        if position + 1 == len(self.items):
            return position + 1
        item = self.items[position]
        if (item.base.binder and item.sub) or self.is_derivative(position):
            return len(self.items)
        if item.base.kind == "function":
            return self.end_of_operand(position)
        return self.end_of_one(position + 1)

    def end_of_operand(self, position: int) -> int:
        sign, first = self.items[position : position + 2]
        scalar_function = is_entrywise(sign)
        enclosed = first.base.is_bracket(*ARGUMENT_BRACKETS) or first.base.kind == "matrix"
        # In `tr (X - Y)^T (X - Y)` the bracket is only the first factor.
        if enclosed and not (
            sign.base.text == "tr" and first.kind == "script" and self.goes_on(position + 2)
        ):
            return position + 2
        end = self.end_of_one(position + 1)
        while self.goes_on(end):
            item = self.items[end]
            following = self.items[end + (item.kind == "times")]
            if scalar_function and is_differential(self.resolver, following, self.scope):
                break
            # `\det X (X^{-1})^T`, `\cos x \cdot 2x` and `\cos θ y` are often meant to stop early.
            detached = item.kind == "times" or (sign.base.text == "det" and names.is_round(item))
            detached |= self.items[end - 1].base.text in _ANGLES and sign.base.text in (
                "sin",
                "cos",
            )
            if (
                detached
                and (scalar_function or sign.base.text == "det")
                and item.text not in LOOSE_SIGNS
            ):
                place = self.between(position, end + 1 + (item.kind == "times"))
                narrow = f"a function of `{self.between(position + 1, end).tex}`"
                hint = "put the function's operand in brackets"
                if self.resolver.choose(
                    place, "a function of the whole product", narrow, hint, "reach"
                ):
                    break
            end += 1
        if sign.base.text == "ln" and end < len(self.items) and self.items[end].text == "exp":
            readings = "a product", "the logarithm of a product"
            hint = "put the logarithm's operand in brackets"
            if self.resolver.choose(self.between(position, end + 1), *readings, hint, "log exp"):
                return self.end_of_one(end)
        return end

    def goes_on(self, position: int) -> bool:
        """Whether an operand runs on here: it ends before the next function name."""
        position += position < len(self.items) and self.items[position].kind == "times"
        if position >= len(self.items):
            return False
        named = self.items[position].base.kind == "function" or self.is_derivative(position)
        return not (named or self.is_call(position))

    def end_of_body(self, position: int, binder: Binder) -> int:
        sign = self.items[position]
        if not binder.yields or sign.kind != "script":
            return len(self.items)
        letters = set(names.letters_in(sign.parts[1])) - self.resolver.usage.sizes
        for end in range(position + 2, len(self.items)):
            rest, before = self.items[end:], self.items[end - 1]
            if rest[0].base.binder and rest[0].kind == "script" and before.base.kind != "function":
                rebound = names.letters_in(rest[0].parts[1])[:1]
                used = {letter for item in rest for letter in names.letters_in(item)}
                if not (letters - set(rebound)) & used:
                    return end - (before.kind == "times")
        return len(self.items)

    def end_of_derivative(self, position: int) -> int:
        sign, items = self.items[position], self.items
        is_nabla = sign.base.text == "nabla"
        narrow = wide = self.end_of_one(position + 1)
        while wide < len(items):
            ahead = wide + (items[wide].kind == "times")
            if self.is_derivative(ahead) and (is_nabla or ahead > wide):
                break
            wide = len(items) if items[ahead].base.binder else ahead + 1
        is_call = self.names_function(position + 1)
        if is_nabla and not sign.sub and is_call:
            return narrow
        enclosed = is_call or items[narrow - 1].base.kind == "bracket"
        if wide > narrow and enclosed and not self.opens_operator(position + 1):
            return narrow if self._stops_early(position, narrow, wide) else wide
        return wide

    def names_function(self, position: int) -> bool:
        callee = callee_of(self.resolver, self.items[position], self.scope)
        return callee is not None or self.is_call(position)

    def _stops_early(self, position: int, narrow: int, wide: int) -> bool:
        """Whether a derivative covers only the call or bracket that follows it."""
        resolver, items = self.resolver, self.items

        def is_scalar(start: int, end: int) -> bool:
            return (
                resolver.kind_of(resolver.resolve(self.between(start, end), self.scope)) == "scalar"
            )

        if not is_scalar(position + 1, narrow):
            return False
        if items[position].base.text == "nabla":
            return not is_scalar(narrow + (items[narrow].kind == "times"), wide)
        last = items[narrow - 1]
        if last.kind == "script" or not last.is_bracket("(", "[") or names.is_round(items[narrow]):
            return False
        readings = "the derivative of the whole product", "of the first factor"
        hint = "put what is differentiated above the line, or in brackets"
        return resolver.choose(self.between(position, wide), *readings, hint)
