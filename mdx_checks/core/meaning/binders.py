"""Sums, products, maxima and `argmin`: operators that bind an index or a variable."""

from functools import reduce
from itertools import pairwise

from mdx_checks.core.graph.node import Node, Optimum, Symbol, reachable, symbols_in
from mdx_checks.core.latex.syntax import Syntax, bracketed, joined, leaf
from mdx_checks.core.meaning import names
from mdx_checks.core.meaning.arrays import concatenate
from mdx_checks.core.meaning.calls import bind
from mdx_checks.core.meaning.names import is_dots
from mdx_checks.core.meaning.reader import Env, Reader
from mdx_checks.core.meaning.relations import truth
from mdx_checks.core.meaning.sets import space_of
from mdx_checks.core.meaning.statement import is_numeral
from mdx_checks.core.meaning.subscripts import bound_letters, free_subscripts
from mdx_checks.core.meaning.symbols import inferred_shape
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import NEGATE, ONLY_IF, all_of, ordered, shift
from mdx_checks.core.operators.calculus import partials
from mdx_checks.core.operators.catalogue import BINDERS
from mdx_checks.core.operators.elementwise import MAXIMUM, MINIMUM
from mdx_checks.core.operators.indexing import GREATEST, PRODUCT, SUM
from mdx_checks.core.operators.norms import greatest_entry
from mdx_checks.model.diagnostics import MathError

_ASCENDING = {"<": 1, "\\le": 0}


def limits_of(sign: Syntax) -> tuple[Syntax | None, Syntax | None]:
    if sign.kind != "script":
        return None, None
    if len(sign.parts) > 3:
        raise MathError("syntax", "this operator has two upper limits", sign.span)
    return (sign.parts[1] if sign.parts[1].tex else None), (sign.parts[2:] or (None,))[0]


def bind_over(reader: Reader, sign: Syntax, body: Syntax, env: Env) -> Node:
    name = sign.base.text
    sub, _ = limits_of(sign)
    if name.startswith("arg") or (name in ("max", "min") and not _runs_over_index(sub, body)):
        return _optimum(reader, sign, body, env)
    indices, conditions, inner = _indices(reader, sign, body, env)
    value = reader.value(body, inner._replace(conditional=env.conditional or bool(conditions)))
    if name != "sum" and not value.is_scalar:
        raise MathError("unsupported", f"`\\{name}` is checked only over scalars", sign.span)
    value = ordered(value) if name in ("max", "min") else value
    tests = [truth(reader, condition, inner) for condition in conditions]
    always = reader.number(1)
    if name in ("max", "min") and tests and len(indices) > 1:
        raise MathError(
            "unsupported", "a maximum over several indices takes no condition", sign.span
        )
    operator = {"sum": SUM, "prod": PRODUCT}.get(name, GREATEST)
    value = NEGATE(value) if name == "min" else value
    for depth, index in enumerate(reversed(indices)):
        value = operator(index, all_of(tests) if tests and not depth else always, value)
    return NEGATE(value) if name == "min" else value


def _runs_over_index(sub: Syntax | None, body: Syntax) -> bool:
    if sub is None:
        return False
    named, conditional = bound_letters(sub)
    listed = any(is_dots(part) for part in sub.walk())
    return listed or bool({*named, *conditional} & set(free_subscripts(body)))


def _summed_letters(reader: Reader, sub: Syntax | None, body: Syntax, env: Env) -> list[str]:
    usage = reader.usage
    named, conditional = bound_letters(sub) if sub else ([], free_subscripts(body))
    if named:
        return list(dict.fromkeys(named))
    possible = [
        x for x in dict.fromkeys(conditional) if x not in usage.sizes and x not in usage.by_base
    ]
    if sub is None:
        possible = [letter for letter in possible if letter in usage.summed]
    moving = [x for x in possible if not env.bound(x) and x not in env.statement.fixed]
    return moving or possible[:1]


def _indices(
    reader: Reader, sign: Syntax, body: Syntax, env: Env
) -> tuple[list[Node], list[Syntax], Env]:
    """The indices from the outermost in, the conditions on them, and where the body is read."""
    sub, top = limits_of(sign)
    if sub and sub.kind == "number":
        # \sum_1^n
        name = leaf("name", "".join(_summed_letters(reader, None, body, env)[:1]), sub.span)
        sub = joined("chain", [name, leaf("sign", "=", sub.span), sub]) if name.text else None
    letters = _summed_letters(reader, sub, body, env)
    if not letters or (sub is None and len(letters) > 1):
        raise MathError(
            "index",
            "nothing shows which index this runs over",
            sign.span,
            "write it below: `\\sum_i`",
        )
    if "\\infty" in sign.tex:
        raise MathError("unsupported", "infinite sums are limits, which are not checked", sign.span)
    items = _limit_items(sub)
    conditions = [item for item in items if item.kind == "chain" and not _is_start(item, letters)]
    for item in items:
        if item.kind != "chain" and any(part.kind != "name" for part in item.items("product")):
            raise MathError("index", f"`{item.tex}` cannot be an index", item.span)
    indices: list[Node] = []
    for letter in letters:
        low, high, extra = _bounds(reader, letter, letters, items, env)
        high = reader.value(top.parts[-1] if top.kind == "chain" else top, env) if top else high
        if any(limit and (symbols_in(limit) or not limit.is_scalar) for limit in (low, high)):
            message = f"the limits of `{letter}` must be made of sizes, indices and whole numbers"
            raise MathError(
                "size", message, sign.span, "declare its letters with `\\in \\mathbb{N}`"
            )
        if high is None:
            index = reader.ranges.open(letter, sign)
        else:
            index = reader.ranges.between(letter, low or reader.number(1), high)
        if high is None and low is not None and atoms.rational(low) != 1:
            raise MathError("index", f"`{letter}` has a lower limit but no upper one", sign.span)
        conditions = [condition for condition in conditions if condition is not extra]
        indices.append(index)
        env = env.with_indices({letter: index})
    for condition in conditions:
        compared = [env.indices[x] for x in names.letters_in(condition) if x in env.indices]
        for a, b in pairwise(compared):
            reader.ranges.alike(a, b)
    return indices, conditions, env


def _limit_items(sub: Syntax | None) -> list[Syntax]:
    """Keep `i = 1, \\dots, n` in one piece."""
    items = list(sub.items("list")) if sub else []
    if any(map(is_dots, items)) and items[0].kind == "chain":
        name, equals, first = items[0].parts[:3]
        listed = Syntax(
            "bracket", "\\{ \\}", [joined("list", [first, *items[1:]], ",")], first.span
        )
        return [joined("chain", [name, Syntax("sign", "\\in", (), equals.span), listed])]
    return items


def _is_start(item: Syntax, letters: list[str]) -> bool:
    return (
        len(item.parts) == 3
        and item.parts[0].text in letters
        and item.parts[1].text in ("=", "\\in")
    )


def _bounds(
    reader: Reader, letter: str, letters: list[str], items: list[Syntax], env: Env
) -> tuple[Node | None, Node | None, Syntax | None]:
    """A letter's stated limits, and the condition that they use up, if any."""
    later = False
    for item in items:
        later |= item.text == letter
        if item.kind != "chain":
            continue
        first, sign, last = item.parts[0], item.parts[1].text, item.parts[-1]
        if _is_start(item, letters) and (first.text == letter or later):
            if sign == "=":
                return reader.value(last, env), None, None
            space = space_of(reader, last, env)
            if space.numbers != "integer" or not (space.low and space.high):
                raise MathError(
                    "unsupported", "an index must run over a range of whole numbers", last.span
                )
            return space.low[0], space.high[0], None
        signs = [part.text for part in item.parts[1::2]]
        inside = [part.text for part in item.parts[::2]]
        if letter in inside and last.text not in letters and all(x in _ASCENDING for x in signs):
            low = (
                None
                if first.text in letters
                else shift(reader.value(first, env), _ASCENDING[signs[0]])
            )
            high = shift(reader.value(last, env), -_ASCENDING[signs[-1]])
            return low, high, item if len(set(inside) & set(letters)) == 1 else None
    return None, None, None


def extremum(reader: Reader, name: str, operand: Syntax, env: Env) -> Node:
    """`\\max(a, b)`, `\\max\\{x_1, \\dots, x_n\\}`, or the greatest entry of a vector."""
    items = operand.unbracketed.items("list")
    if len(items) > 1 and not any(map(is_dots, items)):
        values = [reader.value(item, env) for item in items]
        reader.at(items[0], items[-1])
        return reduce(MAXIMUM if name == "max" else MINIMUM, values)
    entries = ordered(concatenate(reader, items, env, down=True))
    if entries.is_scalar:
        raise MathError(
            "ambiguous", f"this `\\{name}` does not say over what", operand.span, "add a subscript"
        )
    return greatest_entry(entries) if name == "max" else NEGATE(greatest_entry(NEGATE(entries)))


def with_whole_objectives(reader: Reader, terms: tuple[Syntax, ...]) -> tuple[Syntax, ...]:
    """In `\\min_x f(x) + g(x)`, the objective takes in the later terms that use the variable."""
    for position, term in enumerate(terms[:-1]):
        signed = term.unsigned
        factors = signed.items("product")
        for start, sign in enumerate(factors[:-1]):
            if sign.kind != "script" or sign.base.text not in ("min", "max", "argmin", "argmax"):
                continue
            body, name = (
                joined("product", factors[start + 1 :]),
                names.letters_in(sign.parts[1])[:1],
            )
            later = [
                n for n in range(position + 1, len(terms)) if set(name) & _free_letters(terms[n])
            ]
            if not later or _runs_over_index(limits_of(sign)[0], body):
                continue
            end = len(terms) if sign.base.text.startswith("arg") else later[-1] + 1
            has_own_value = (
                name[0] in reader.usage.declared
                and end == later[-1] + 1
                and len(sign.base.text) == 3
            )
            what = "an optimum of the first term or of the later ones too"
            if has_own_value and reader.choose(signed, what, "put the objective in brackets"):
                continue
            objective = bracketed(joined("sum", [body, *terms[position + 1 : end]]))
            whole = term.replacing(signed, joined("product", [*factors[: start + 1], objective]))
            return (*terms[:position], whole, *terms[end:])
    return terms


def _free_letters(term: Syntax) -> set[str]:
    binders = [x for x in term.walk() if x.kind == "script" and x.base.text in BINDERS]
    return set(names.letters_in(term)) - {
        x for sign in binders for x in names.letters_in(sign.parts[1])
    }


def _optimum(reader: Reader, sign: Syntax, body: Syntax, env: Env) -> Node:
    name = sign.base.text
    sub, top = limits_of(sign)
    if sub is None or top:
        raise MathError(
            "ambiguous",
            f"this `{name}` does not say over which variable",
            sign.span,
            "add a subscript",
        )
    variable = sub.parts[0] if sub.kind == "chain" and sub.parts[1].text == "\\in" else sub
    space = space_of(reader, sub.parts[-1], env) if variable is not sub else None
    use = names.use_of(variable)
    if use is None or (space and not space.is_whole) or _runs_over_index(sub, body):
        message = f"`{name}` is checked only over one real variable with no constraint"
        raise MathError(
            "unsupported", message, sub.span, "state the conditions for an optimum as hypotheses"
        )
    key = ("optimum", sign.tex, body.tex, *env.parameters.items(), *env.indices.items())
    if key not in reader.nodes:
        known = (
            reader.usage.is_declared(use.key())
            or use.key() in reader.usage.bare
            or env.bound(use.key())
        )
        like = None if space or not known else reader.value(variable, env)
        shape = space.shape if space else like.shape if like else inferred_shape(reader, use)
        if (space and space.numbers != "real") or (like and like.complex):
            raise MathError(
                "unsupported", f"`{name}` over complex numbers is not checked", sub.span
            )
        point = atoms.symbol(
            reader.graph, Symbol(f"{variable.tex}^\\star", "optimum", shape, shape)
        )
        inner = env.with_parameters(bind(variable, point))
        value = reader.value(body, inner)
        if not ordered(value).is_scalar or value.indices or point not in reachable([value]):
            message = (
                f"`{name}` needs a scalar that depends on `{variable.tex}` and has no free index"
            )
            raise MathError("unsupported", message, body.span)
        objective = NEGATE(value) if name.endswith("max") else value
        # A range that is given for the variable is where the optimum must lie.
        for link in reader.usage.bounds if point.is_scalar else ():
            if variable.tex in (link.left.tex, link.right.tex) and (
                is_numeral(link.left) or is_numeral(link.right)
            ):
                inside = truth(reader, joined("chain", [link.left, link.sign, link.right]), inner)
                objective = ONLY_IF(inside, objective)
        place = joined("product", [sign, body])
        reader.require("domain", place, None)
        reader.graph.optima[point] = Optimum(objective, partials(objective, point), place)
        reader.nodes[key] = point if name.startswith("arg") else value
    return reader.nodes[key]
