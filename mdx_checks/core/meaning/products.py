"""Juxtaposition: which neighbours are calls, and how far each operator reaches."""

from itertools import groupby, pairwise

from mdx_checks.core.graph.dims import ONE
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax, joined, leaf, scripted
from mdx_checks.core.meaning import derivatives, names
from mdx_checks.core.meaning.arbitrary import may_be_call, undeclared_call
from mdx_checks.core.meaning.binders import bind_over, limits_of
from mdx_checks.core.meaning.calls import call, callee_of, own_arguments
from mdx_checks.core.meaning.dots import Run, expand
from mdx_checks.core.meaning.functions import apply_function
from mdx_checks.core.meaning.lookup import Found
from mdx_checks.core.meaning.multiplication import LOOSE_SIGNS, Factor, combine
from mdx_checks.core.meaning.powers import finish
from mdx_checks.core.meaning.reader import Env, Reader
from mdx_checks.core.meaning.relations import truth
from mdx_checks.core.operators.atoms import filled
from mdx_checks.core.operators.catalogue import BINDERS, DERIVATIVES, ENTRYWISE
from mdx_checks.core.operators.elementwise import factorial
from mdx_checks.core.operators.indexing import PRODUCT
from mdx_checks.core.operators.norms import SPECTRAL_FUNCTIONS
from mdx_checks.model.diagnostics import MathError

_INDICATORS = frozenset((*names.ONES, *names.IDENTITIES, "1", "\\delta", "\\chi"))


def product(reader: Reader, node: Syntax, env: Env) -> Node:
    return _Product(reader, derivatives.with_slashes_as_fractions(reader, node, env), env).value()


def _stands_alone(name: str, node: Syntax) -> bool:
    called = [
        a
        for x in node.walk()
        if x.kind == "product"
        for a, b in pairwise(x.parts)
        if names.is_round(b)
    ]
    heads = {id(head.base) for head in called}
    return any(x.text == name and id(x) not in heads for x in node.walk())


class _Product:
    def __init__(self, reader: Reader, items: tuple[Syntax, ...], env: Env) -> None:
        self.reader, self.items, self.env = reader, items, env

    def value(self) -> Node:
        if any(item.kind == "dots" for item in self.items[1:]) and not self.opens_operator(0):
            return self.with_dots()
        groups: list[list[Factor]] = [[]]
        signs: list[Syntax] = []
        position = 0
        while position < len(self.items):
            item = self.items[position]
            if item.kind == "times":
                if not groups[-1]:
                    raise MathError("syntax", f"`{item.text}` was not expected here", item.span)
                groups.append([])
                signs.append(item)
                position += 1
                continue
            node, end = self.factor(position)
            before = groups[-1][-1][0] if groups[-1] else node
            if item.text == "1" and end == position + 1 and (before.is_row or before.is_matrix):
                # Nobody multiplies by the number 1: `A1` and `x^T 1` mean a vector of ones.
                node = filled(node.graph, (before.shape[1], ONE), 1)
            groups[-1].append((node, self.between(position, end)))
            position = end
        if not groups[-1]:
            raise MathError(
                "syntax", f"something is missing after `{signs[-1].text}`", signs[-1].span
            )
        return combine(self.reader, groups, signs)[0]

    def between(self, start: int, end: int) -> Syntax:
        return joined("product", self.items[start:end])

    def with_dots(self) -> Node:
        reader, env = self.reader, self.env
        groups = [
            list(group)
            for is_sign, group in groupby(self.items, lambda x: x.text in ("\\cdot", "\\times"))
            if not is_sign
        ]
        factors = [item for group in groups for item in group]
        if any(len(group) == 1 and group[0].kind == "dots" for group in groups):
            # The written signs show where each factor begins.
            factors = [joined("product", group) for group in groups]
        if len(factors) == 1 or any(item.kind == "times" for item in factors):
            raise MathError("dots", "these dots stand in no sum, product or list", factors[0].span)
        held: dict[str, Node] = {}
        parts = []
        for item in expand(reader, factors, env):
            if not isinstance(item, Run):
                parts.append(item)
                continue
            term = reader.value(item.template, item.env)
            if not term.is_scalar:
                raise MathError("unsupported", "a product of matrices with dots is not checked")
            name = f"\\square_{{{len(env.indices) + len(held)}}}"
            held[name] = item.if_long_enough(PRODUCT(item.over, reader.number(1), term))
            parts.append(leaf("hole", name, item.template.span))
        return reader.value(joined("product", parts), env.with_indices(held))

    def factor(self, position: int) -> tuple[Node, int]:
        """One factor's value, and where the next one starts."""
        reader, env, item = self.reader, self.env, self.items[position]
        following = self.items[position + 1] if position + 1 < len(self.items) else None
        if self.opens_operator(position):
            if following is None or following.kind == "times":
                raise MathError("syntax", f"`{item.tex}` has nothing to act on", item.span)
            return self.operator(position)
        bracket = following.base if following else None
        if following and bracket and bracket.is_bracket("(", "[", "\\{"):
            value = self.call(item, bracket)
            if value is not None:
                return self.with_scripts_of(following, value, position), position + 2
        if callee := callee_of(reader, item, env):
            powers = tuple(sup for sup in callee.sups if sup.tex != "'")
            primed = callee._replace(sups=callee.sups[: len(callee.sups) - len(powers)])
            value = call(reader, primed, own_arguments(reader, callee), item, env)
            return finish(reader, Found(value, (), powers), item, env), position + 1
        return reader.value(item, env), position + 1

    def call(self, item: Syntax, bracket: Syntax) -> Node | None:
        reader, env = self.reader, self.env
        if callee := callee_of(reader, item, env):
            # In `σ(1 - σ)` the name stands alone as a value, so this is a product.
            if item.kind == "name" and _stands_alone(item.text, bracket):
                return None
            return call(reader, callee, names.arguments_of(bracket), item, env)
        if item.text in _INDICATORS and bracket.parts[0].items("list")[0].kind == "chain":
            return truth(reader, bracket.parts[0], env)
        use = names.use_of(item)
        if use is None or reader.usage.is_declared(use.key()):
            return None
        if use.key() == "\\Gamma" and "\\Gamma" not in reader.usage.alone:
            function = scripted(leaf("function", "Gamma", item.span), None, *use.sups)
            return apply_function(reader, function, bracket, env)
        spectral = SPECTRAL_FUNCTIONS.get(use.key())
        if spectral:
            value = spectral(reader.value(bracket, env))
            return finish(reader, Found(value, (), use.sups), item, env)
        if may_be_call(reader, use, bracket, env):
            return undeclared_call(reader, item, bracket, env)
        return None

    def with_scripts_of(self, bracket: Syntax, value: Node, position: int) -> Node:
        """The scripts of `f(x)^T` belong to the whole call."""
        if bracket.kind == "factorial":
            return factorial(self.with_scripts_of(bracket.parts[0], value, position))
        if bracket.kind != "script":
            return value
        base, sub, *sups = bracket.parts
        value = self.with_scripts_of(base, value, position)
        place = scripted(joined("product", [self.items[position], base]), sub, *sups)
        return finish(
            self.reader, Found(value, (sub,) if sub.tex else (), tuple(sups)), place, self.env
        )

    def opens_operator(self, position: int) -> bool:
        item = self.items[position]
        if item.base.kind == "function":
            return True
        if item.kind == "frac":
            found = derivatives.derivative_in(self.reader, item, self.env)
            return found is not None and found.function is None
        return derivatives.is_differential(self.reader, item, self.env)

    def is_derivative(self, position: int) -> bool:
        item = self.items[position]
        return item.base.text in DERIVATIVES or (
            item.kind == "frac" and self.opens_operator(position)
        )

    def operator(self, position: int) -> tuple[Node, int]:
        reader, env, sign = self.reader, self.env, self.items[position]
        name = sign.base.text
        if self.is_derivative(position):
            return self.derivative(position)
        if sign.base.kind != "function":
            end = self.end_of_one(position + 1)
            return derivatives.differential(reader, sign, self.between(position + 1, end), env), end
        if name in BINDERS and (name not in ("max", "min") or limits_of(sign)[0]):
            end = self.end_of_body(position)
            return bind_over(reader, sign, self.between(position + 1, end), env), end
        end = self.end_of_operand(position)
        operand = self.between(position + 1, end)
        if end == position + 2 and self.scripts_apply_after(sign, operand):
            value = apply_function(reader, sign, operand.base, env)
            return self.with_scripts_of(operand, value, position), end
        return apply_function(reader, sign, operand, env), end

    def scripts_apply_after(self, sign: Syntax, operand: Syntax) -> bool:
        """`\\det(A)^2` is a power of the determinant; `\\log(x)^2` is used for both."""
        if operand.kind != "script" or not operand.base.is_bracket("(", "[", "\\{"):
            return False
        inverted_trace = sign.base.text == "tr" and operand.parts[-1].tex == "-1"
        if not inverted_trace and (sign.base.text != "ln" or operand.parts[-1].tex == "'"):
            return True
        place = joined("product", [sign, operand])
        what = "a power of the function or the function of a power"
        return self.reader.choose(place, what, "add brackets round what is meant", "log power")

    def end_of_one(self, position: int) -> int:
        """Where the factor that starts here ends."""
        if self.opens_operator(position):
            if position + 1 == len(self.items):
                return position + 1
            item = self.items[position]
            if (item.base.text in BINDERS and limits_of(item)[0]) or self.is_derivative(position):
                return len(self.items)
            if item.base.kind == "function":
                return self.end_of_operand(position)
            return self.end_of_one(position + 1)
        return position + 1 + self.is_call(position)

    def is_call(self, position: int) -> bool:
        if position + 1 == len(self.items) or not self.items[position + 1].base.is_bracket(
            "(", "[", "\\{"
        ):
            return False
        reader, item = self.reader, self.items[position]
        if (
            callee_of(reader, item, self.env)
            or item.text == "\\Gamma"
            or item.tex in SPECTRAL_FUNCTIONS
        ):
            return True
        use = names.use_of(item)
        return use is not None and may_be_call(reader, use, self.items[position + 1].base, self.env)

    def end_of_operand(self, position: int) -> int:
        sign, first = self.items[position : position + 2]
        scalar_function = sign.base.text in ENTRYWISE
        enclosed = first.base.is_bracket("(", "[", "\\{") or first.base.kind == "matrix"
        # In `tr (X - Y)^T (X - Y)` the bracket is only the first factor.
        if enclosed and not (
            sign.base.text == "tr" and first.kind == "script" and self.goes_on(position + 2)
        ):
            return position + 2
        end = self.end_of_one(position + 1)
        while self.goes_on(end):
            item = self.items[end]
            following = self.items[end + (item.kind == "times")]
            if scalar_function and derivatives.is_differential(self.reader, following, self.env):
                break
            # `\det X (X^{-1})^T` and `\cos x \cdot 2x` are often meant to stop early.
            detached = item.kind == "times" or (sign.base.text == "det" and names.is_round(item))
            if (
                detached
                and (scalar_function or sign.base.text == "det")
                and item.text not in LOOSE_SIGNS
            ):
                place = self.between(position, end + 1 + (item.kind == "times"))
                what = (
                    f"a function of `{self.between(position + 1, end).tex}` or of the whole product"
                )
                if self.reader.choose(
                    place, what, "put the function's operand in brackets", "reach"
                ):
                    break
            end += 1
        return end

    def goes_on(self, position: int) -> bool:
        """Whether an operand runs on here: it ends before the next function name."""
        position += position < len(self.items) and self.items[position].kind == "times"
        if position >= len(self.items):
            return False
        named = self.items[position].base.kind == "function" or self.is_derivative(position)
        return not (named or self.is_call(position))

    def end_of_body(self, position: int) -> int:
        """A product or maximum stops before another that does not use its index."""
        sign = self.items[position]
        if sign.base.text == "sum" or sign.kind != "script":
            return len(self.items)
        letters = set(names.letters_in(sign.parts[1])) - self.reader.usage.sizes
        for end in range(position + 2, len(self.items)):
            rest = self.items[end:]
            if (
                rest[0].base.text in BINDERS
                and rest[0].kind == "script"
                and self.items[end - 1].base.kind != "function"
            ):
                rebound = names.letters_in(rest[0].parts[1])[:1]
                if not (letters - set(rebound)) & {
                    x for item in rest for x in names.letters_in(item)
                }:
                    return end - (self.items[end - 1].kind == "times")
        return len(self.items)

    def derivative(self, position: int) -> tuple[Node, int]:
        sign, items = self.items[position], self.items
        if sign.text == items[position + 1].text == "nabla" and position + 2 < len(items):
            twice = scripted(sign, None, leaf("number", "2", sign.span))
            rest = _Product(self.reader, (twice, *items[position + 2 :]), self.env)
            value, end = rest.derivative(0)
            return value, position + 1 + end
        is_nabla = sign.base.text == "nabla"
        narrow = wide = self.end_of_one(position + 1)
        while wide < len(items):
            ahead = wide + (items[wide].kind == "times")
            if self.is_derivative(ahead) and (is_nabla or ahead > wide):
                break
            wide = len(items) if items[ahead].base.text in BINDERS else ahead + 1
        last = items[narrow - 1]
        is_call = self.is_call(position + 1) or callee_of(
            self.reader, items[position + 1], self.env
        )
        if is_nabla and not limits_of(names.without_sups(sign))[0] and is_call:
            end = narrow
        elif (
            wide > narrow
            and (is_call or last.base.kind == "bracket")
            and not self.opens_operator(position + 1)
        ):
            end = narrow if self.stops_early(position, narrow, wide) else wide
        else:
            end = wide
        if end == narrow and is_nabla and is_call and names.is_transposed(last):
            # ∇f(x)^T is the transposed gradient.
            plain = joined("product", [*items[position + 1 : end - 1], scripted(*last.parts[:-1])])
            value = self.differentiated(sign, plain)
            return finish(self.reader, Found(value, (), last.parts[-1:]), last, self.env), end
        return self.differentiated(sign, self.between(position + 1, end)), end

    def stops_early(self, position: int, narrow: int, wide: int) -> bool:
        """Whether a derivative covers only the call or bracket that follows it."""
        reader, items = self.reader, self.items
        first = reader.value(self.between(position + 1, narrow), self.env)
        if not first.is_scalar:
            return False
        rest = self.between(narrow + (items[narrow].kind == "times"), wide)
        if items[position].base.text == "nabla":
            return not reader.value(rest, self.env).is_scalar
        last = items[narrow - 1]
        if last.kind == "script" or not last.is_bracket("(", "[") or names.is_round(items[narrow]):
            return False
        place = self.between(position, wide)
        what = "the derivative of the first factor or of the whole product"
        return reader.choose(
            place, what, "put what is differentiated above the line, or in brackets"
        )

    def differentiated(self, sign: Syntax, operand: Syntax) -> Node:
        found = derivatives.derivative_in(self.reader, sign, self.env)
        if found is None:
            return derivatives.gradient(self.reader, sign, operand, self.env)
        place = joined("product", [sign, operand])
        return derivatives.differentiate(self.reader, operand, found.variables, place, self.env)
