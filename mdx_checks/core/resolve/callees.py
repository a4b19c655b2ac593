"""Calls: of the functions that a page defines or declares, and of letters that may be one."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from mdx_checks.core.context import names
from mdx_checks.core.context.complex_names import UNITS
from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.context.heads import is_squared
from mdx_checks.core.context.names import Use, undotted, use_of
from mdx_checks.core.latex.cursor import not_checked
from mdx_checks.core.latex.spellings import STATISTICAL_NAMES
from mdx_checks.core.latex.syntax import Syntax, joined, leaf, scripted
from mdx_checks.core.operators.elementwise import power
from mdx_checks.core.resolve.letters.entries import index_of
from mdx_checks.core.resolve.letters.superscripts import Found, finish, raised
from mdx_checks.core.resolve.resolver import Resolver, Scope, doubted
from mdx_checks.core.resolve.tree import Applied, Call, Expr, Guess, Primed, UnknownCall
from mdx_checks.model.diagnostics import NOWHERE, MathError

HIGHEST_ORDER = 6


class Callee(NamedTuple):
    """A function as written: `subscript` is an argument, as in `h_θ`; `sups` are what is left."""

    declaration: Declaration
    subscript: Syntax | None
    sups: tuple[Syntax, ...]
    # For `f_{xy}`: the positions of the parameters that it is differentiated by.
    by: tuple[int, ...] = ()


def callee_of(resolver: Resolver, node: Syntax, scope: Scope) -> Callee | None:
    use = use_of(node)
    if use is None or scope.binds(use.key()):
        return None
    if use.base not in resolver.usage.by_base and (dotted := undotted(use.base)):
        name, order = dotted
        primes = (leaf("mark", "'", node.span),) * order
        return callee_of(
            resolver, scripted(leaf("name", name, node.span), use.sub, *primes, *use.sups), scope
        )
    found = []
    for declaration in resolver.usage.by_base.get(use.base, ()):
        label, sup = declaration.subject.sub, declaration.sup
        keys = [parameter.tex for parameter in declaration.parameters]
        wanted = [part.tex for part in names.subscript_parts(use.sub)] if use.sub else []
        if (
            label is None
            and wanted
            and set(wanted) <= set(keys)
            and not resolver.usage.is_declared(use.key())
        ):
            return Callee(declaration, None, use.sups, tuple(map(keys.index, wanted)))
        if not declaration.is_function or (label is None) != (use.sub is None):
            continue
        if sup and not (use.sups and use.sups[0].tex == sup.tex):
            continue
        is_argument = _has_subscript_parameter(declaration)
        if label is None or use.sub is None or label.tex == use.sub.tex or is_argument:
            found.append(
                Callee(declaration, use.sub if is_argument else None, use.sups[bool(sup) :])
            )
    return min(found, key=lambda callee: (len(callee.sups), bool(callee.subscript)), default=None)


def _has_subscript_parameter(declaration: Declaration) -> bool:
    label, body = declaration.subject.sub, declaration.content
    if declaration.kind != "function" or label is None or body is None:
        return False
    return all(
        item.kind == "name" and item.text in names.letters_in(body) for item in label.items("list")
    )


def parameter_key(parameter: Syntax) -> str:
    use = use_of(parameter)
    return use.full_key if use else parameter.tex


def names_bound_by(parameter: Syntax) -> list[str]:
    """A parameter `σ²` also gives `σ` its value."""
    use = use_of(parameter)
    return [parameter_key(parameter), *([use.key()] if use and is_squared(use) else [])]


def own_arguments(
    resolver: Resolver, callee: Callee, variable: Syntax | None = None
) -> Sequence[Syntax]:
    """What a function's bare name is called with."""
    declaration = callee.declaration
    if declaration.kind == "function":
        return declaration.parameters
    if call := resolver.usage.survey.calls.get(declaration.subject.base):
        return names.arguments_of(call)
    if variable is None and resolver.usage.survey.integrals:
        # In `∫ u dv`, both are functions of `x`.
        return [leaf("name", "x", declaration.link.extent if declaration.link else NOWHERE)]
    if variable is None:
        message = f"`{declaration.key}` is a function, and nothing shows what it is applied to"
        raise MathError("undefined", message, None, f"write `{declaration.key}(x)`")
    owners = resolver.usage.twins(variable.base.text, 2) if variable.kind == "script" else []
    owner = next((name for name in owners if resolver.usage.is_declared(name)), variable.base.text)
    return [leaf("name", owner, variable.span)]


def arguments_for(callee: Callee, inside: Syntax) -> Sequence[Syntax]:
    """A function of several numbers may be given them as one column."""
    count = len(callee.declaration.parameters)
    cells = [cell for row in inside.parts for cell in row.parts]
    if inside.kind == "matrix" and 1 < count == len(inside.parts) == len(cells):
        return cells
    return names.items_in(inside)


def takes_matrix(resolver: Resolver, name: Syntax) -> bool:
    """Whether the brackets of a matrix after a function's name are also those of a call."""
    readings = "applied to the matrix after it", "its factor"
    hint = "put the matrix in a second pair of brackets, or write `\\cdot` before it"
    return not resolver.guess(Guess(("matrix", name.tex), name, readings, hint, lenient=True))


def running_argument(resolver: Resolver, callee: Callee, scope: Scope) -> Sequence[Syntax]:
    """In `∫ u v' dt` and `[uv]_a^b`, an arbitrary function is one of the variable."""
    declaration, survey = callee.declaration, resolver.usage.survey
    domain = (
        declaration.content.parts[0]
        if declaration.kind == "signature" and declaration.content
        else None
    )
    if domain is None or domain.kind != "name":
        return ()
    variables = [*(x.parts[3] for x in survey.integrals), leaf("name", "x", domain.span)]
    return [x for x in variables if x.tex in scope.parameters][:1]


def plain_call(
    resolver: Resolver, callee: Callee, arguments: Sequence[Syntax], place: Syntax, scope: Scope
) -> Call:
    usage, label, labels = resolver.usage, callee.declaration.subject.sub, []
    if callee.subscript and label:
        pairs = zip(label.items("list"), callee.subscript.items("list"), strict=False)
        for parameter, argument in pairs:
            letter = parameter.text
            if letter in usage.summed or letter in usage.free_indices:
                labels.append((letter, cast(Expr, index_of(resolver, argument, scope))))
            elif argument.tex != letter or scope.binds(letter):
                labels.append((letter, resolver.resolve(argument, scope)))
    values = resolver.each(arguments, scope)
    return Call(place, callee.declaration, values, tuple(labels), callee.by)


def order_in(sup: Syntax, lowest: int = 1) -> int:
    if sup.tex not in map(str, range(lowest, HIGHEST_ORDER + 1)):
        raise too_high(sup)
    return int(sup.tex)


def too_high(place: Syntax) -> MathError:
    message = f"the order of a derivative must be a number up to {HIGHEST_ORDER}"
    return MathError("unsupported", message, place.span)


def derivative_marks(sups: Sequence[Syntax]) -> tuple[int, list[Syntax]]:
    """The order that the primes or the `(3)` on a function's name give, and the other scripts."""
    order, rest = 0, list(sups)
    while rest and (rest[0].tex == "'" or rest[0].is_bracket("(")):
        sup = rest.pop(0)
        order += 1 if sup.tex == "'" else order_in(sup.parts[0], lowest=0)
    return order, rest


def inverse_or_power(head: Syntax) -> MathError:
    message = f"`{head.tex}` may be an inverse function or a power"
    return MathError("ambiguous", message, head.span, "put the power after the bracket")


def call_of(
    resolver: Resolver, callee: Callee, arguments: Sequence[Syntax], place: Syntax, scope: Scope
) -> Expr:
    """With the function's own superscripts: `f'(x)`, `f^{(3)}(x)`, `σ^2(x)`."""
    order, sups = derivative_marks(callee.sups)
    if order > HIGHEST_ORDER:
        raise too_high(place)
    call = plain_call(resolver, callee, arguments, place, scope)
    value: Expr = Primed(place, call, order) if order else call
    for sup in sups:
        if sup.kind == "number":
            value = Applied(place, power, (value, resolver.resolve(sup, scope)))
        elif names.is_transposed(place):
            value = raised(resolver, value, sup, place.base, scope)
        else:
            raise inverse_or_power(place)
    return value


def with_scripts_of(
    resolver: Resolver, head: Syntax, bracket: Syntax, value: Expr, scope: Scope
) -> Expr:
    """The scripts of `f(x)^T` belong to the whole call."""
    if bracket.kind != "script":
        return value
    base, sub, *sups = bracket.parts
    value = with_scripts_of(resolver, head, base, value, scope)
    place = scripted(joined("product", [head, base]), sub, *sups)
    return finish(resolver, Found(value, (sub,) if sub.tex else (), tuple(sups)), place, scope)


def may_be_call(resolver: Resolver, use: Use, bracket: Syntax, scope: Scope) -> bool:
    """Whether an undeclared letter before a bracket might be a function."""
    usage, base = resolver.usage, use.base
    known = (
        names.IDENTITIES,
        names.ONES,
        names.CONSTANTS,
        usage.sizes,
        usage.free_indices,
        usage.by_base,
        UNITS & usage.survey.letters["in phase"],
    )
    if scope.binds(use.key()) or use.key() in usage.alone or any(base in table for table in known):
        return False

    if base in STATISTICAL_NAMES and not use.sups:
        raise not_checked(f"{STATISTICAL_NAMES[base]} in this form", bracket.span)
    is_entry = use.sub is not None and any(
        twin in usage.by_base or twin in usage.alone or twin in scope.parameters
        for twin in usage.twins(base, 2)
    )
    plain_power = any(sup.tex != "'" and not names.is_mark(sup) for sup in use.sups)
    indexed = (base, "_") in usage.indexed or (base, "^") in usage.indexed
    # Hardly anybody writes a product as `x_1(0)` or `T_i(x)`.
    is_lone = bracket.parts[0].kind in ("number", "name")
    is_value = (is_entry or indexed or names.is_bold(base)) and not is_lone
    obvious = is_value or plain_power or names.is_word(base)
    return bracket.is_bracket("(", "[") and bracket.parts[0].kind != "conditional" and not obvious


def undeclared_call(resolver: Resolver, name: Syntax, bracket: Syntax, scope: Scope) -> Expr | None:
    """The reading as an arbitrary function, or None for the reading as a product."""
    whole = joined("product", [name, bracket])
    base, arguments = name.base.text, names.arguments_of(bracket)
    if name.kind == "script" and "'" in name.tex:
        raise MathError("undefined", f"`{base}` is never defined", whole.span, _to_define(base))
    if len(arguments) == 1 and not resolver.choose(
        whole, "a product", "a call", _to_define(base), ("call", base)
    ):
        return None
    product = joined("product", [name, leaf("times", "\\cdot", name.span), bracket])
    call = UnknownCall(
        whole, name, resolver.each(arguments, scope), resolver.resolve(product, scope)
    )
    return maybe_called(call, name, bracket)


def maybe_called(value: Expr, name: Syntax, bracket: Syntax) -> Expr:
    whole, base = joined("product", [name, bracket]), name.base.text
    message = f"`{base}` is never defined, so `{whole.tex}` may be a call or a product"
    return doubted(value, whole, message, _to_define(base))


def _to_define(base: str) -> str:
    return f"add `given: ${base}(x) := …$`, or `given: ${base} \\in \\mathbb{{R}}$`"
