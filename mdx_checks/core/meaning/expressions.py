"""The value of an expression: one reader for each kind of syntax."""

from collections.abc import Callable
from fractions import Fraction

from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax, bracketed, leaf
from mdx_checks.core.meaning import derivatives, names
from mdx_checks.core.meaning.arrays import concatenate, matrix
from mdx_checks.core.meaning.binders import with_whole_objectives
from mdx_checks.core.meaning.calls import bind, callee_of
from mdx_checks.core.meaning.dots import Run, expand
from mdx_checks.core.meaning.lookup import Found, look_up
from mdx_checks.core.meaning.multiplication import quotient
from mdx_checks.core.meaning.names import is_binomial
from mdx_checks.core.meaning.powers import apply_superscripts, finish
from mdx_checks.core.meaning.products import product
from mdx_checks.core.meaning.reader import Env, Reader
from mdx_checks.core.meaning.relations import relate, side_value, truth
from mdx_checks.core.meaning.symbols import fitting, whole_value
from mdx_checks.core.operators import atoms, elementwise, norms
from mdx_checks.core.operators.arithmetic import ADD, CHOOSE, DIVIDE, negate, ordered
from mdx_checks.core.operators.indexing import total
from mdx_checks.core.operators.matrix import DETERMINANT
from mdx_checks.model.diagnostics import MathError


def value(reader: Reader, node: Syntax, env: Env) -> Node:
    read = _READERS.get(node.kind)
    if read is None:
        if node.text == "\\infty":
            raise MathError("unsupported", "infinity is a limit, which is not checked", node.span)
        if node.kind == "dots":
            raise MathError("dots", "these dots stand in no sum, product or list", node.span)
        what = f"`{node.tex}` is not a value" if node.tex else "something is missing here"
        raise MathError("syntax", what, node.span)
    return read(reader, node, env)


def _number(reader: Reader, node: Syntax, env: Env) -> Node:
    return atoms.constant(reader.graph, Fraction(node.text) if "." in node.text else int(node.text))


def _name(reader: Reader, node: Syntax, env: Env) -> Node:
    use = names.use_of(node)
    if use is None:
        return _script(reader, node, env)
    if use.base in reader.usage.functions and callee_of(reader, node, env):
        return product(reader, node, env)
    if use.sub and use.base in (*names.ONES, *names.IDENTITIES) and (stated := _condition(use.sub)):
        return truth(reader, stated, env)
    if is_binomial(use) and not (use.base in reader.usage.by_base or use.base in reader.usage.bare):
        counts = [use.sub or node, use.sups[0]]
        reader.notes[f"{node.tex} = {Syntax('binom', '', counts, node.span).tex}"] = None
        return _binomial(reader, node.with_parts(counts), env)
    return finish(reader, look_up(reader, use, node, env), node, env)


def _condition(sub: Syntax) -> Syntax | None:
    inner = sub.parts[0] if sub.kind == "bracket" else sub
    return inner if inner.kind == "chain" else None


def _script(reader: Reader, node: Syntax, env: Env) -> Node:
    base, sub, *sups = node.parts
    if base.kind == "function":
        return product(reader, node, env)
    if base.is_bracket("\\|") and sub.tex:
        return apply_superscripts(reader, _norm(reader, base, sub, env), sups, node, env)
    if base.is_bracket("\\langle") and sub.tex in ("F", "2"):
        sub = leaf("empty", "", sub.span)
    if sub.tex == "+" and base.kind == "bracket":
        positive_part = elementwise.MAXIMUM(reader.value(base, env), reader.number(0))
        return apply_superscripts(reader, positive_part, sups, node, env)
    if base.text == "1" and (stated := _condition(sub)):
        return truth(reader, stated, env)
    if base.text in ("0", "1") and (sub.tex or names.is_transposed(node)):
        bold = leaf("name", f"\\mathbf{{{base.text}}}", base.span)
        return reader.value(node.with_parts([bold, sub, *sups]), env)
    if base.is_bracket("(", "[") and sub.kind == "chain":
        return apply_superscripts(reader, _at(reader, node, env), sups, node, env)
    found = Found(reader.value(base, env), (sub,) if sub.tex else (), tuple(sups))
    return finish(reader, found, node, env)


def _sum(reader: Reader, node: Syntax, env: Env) -> Node:
    read: list[tuple[Node | None, Syntax]] = []
    for term in expand(reader, with_whole_objectives(reader, node.parts), env):
        if isinstance(term, Run):
            summed = total(term.over, reader.value(term.template, term.env))
            read.append((term.if_long_enough(summed), term.template))
        else:
            fits = fitting(reader, term.unsigned) is not None
            read.append((None if fits else reader.value(term, env), term))
    like = next((known for known, _ in read if known), None)
    result = None
    for position, (known, term) in enumerate(read):
        addend = known or whole_value(reader, term.unsigned, env, like)
        addend = negate(addend) if known is None and term.kind == "minus" else addend
        if result is not None:
            reader.at(read[position - 1][1], term.unsigned)
        result = addend if result is None else ADD(result, addend)
    assert result is not None
    return result


def _fraction(reader: Reader, node: Syntax, env: Env) -> Node:
    found = derivatives.derivative_in(reader, node, env)
    if found is None:
        top, bottom = ((reader.value(part, env), part) for part in node.parts)
        return quotient(reader, top, bottom, node)
    if found.function is None:
        return product(reader, node, env)
    return derivatives.differentiate(reader, found.function, found.variables, node, env)


def _binomial(reader: Reader, node: Syntax, env: Env) -> Node:
    top, bottom = (reader.value(part, env) for part in node.parts)
    if top.is_scalar and bottom.is_scalar:
        return elementwise.binomial(top, bottom)
    return concatenate(reader, node.parts, env, down=True)


def _root(reader: Reader, node: Syntax, env: Env) -> Node:
    degree, written = node.parts
    if written.tex == "-1" and not degree.tex:
        return atoms.constant(reader.graph, "i")
    radicand = reader.value(written, env)
    if not radicand.complex and degree.tex not in ("3", "5", "7"):
        reader.require("nonnegative", written, radicand)
    if degree.tex:
        return elementwise.root(radicand, reader.value(degree, env))
    return elementwise.SQRT(radicand)


def _bracket(reader: Reader, node: Syntax, env: Env) -> Node:
    inner = node.parts[0]
    if node.is_bracket("\\|"):
        return _norm(reader, node, None, env)
    if node.is_bracket("\\langle"):
        return _inner_product(reader, node, env)
    if node.text in ("( ]", "[ )"):
        raise MathError("syntax", "these brackets do not match", node.span)
    if node.is_bracket("[") and inner.kind == "chain":
        return truth(reader, inner, env)
    if inner.kind == "list" and node.is_bracket("(", "["):
        rows = [x if x.kind != "list" else bracketed(x) for x in inner.parts]
        return concatenate(reader, rows, env, down=inner.text == ";")
    content = reader.value(inner, env)
    reader.at(inner)
    if node.is_bracket("|"):
        return _bars(reader, node, content)
    rounding: dict[str, Callable[[Node], Node]] = {
        "\\lfloor \\rfloor": elementwise.FLOOR,
        "\\lceil \\rceil": elementwise.CEILING,
    }
    return rounding[node.text](ordered(content)) if node.text in rounding else content


def _bars(reader: Reader, node: Syntax, content: Node) -> Node:
    declared = reader.usage.declared.get(node.parts[0].tex)
    two_axes = (
        declared
        and declared.kind == "set"
        and declared.content
        and "\\times" in declared.content.tex
    )
    if content.is_matrix or node.parts[0].kind == "matrix" or (two_axes and content.is_scalar):
        return DETERMINANT(content)
    if content.op is atoms.SIZE and names.is_capital(node.parts[0].text or "x"):
        # The number of members of a set, such as `|S|` in a limit.
        return content
    if content.is_scalar:
        return elementwise.ABS(content)
    if "\\vec" in node.tex:
        return norms.euclidean(content)
    reader.strain += 1
    what, hint = "a length or the absolute value of each entry", "write `\\|x\\|` or `|x_i|`"
    return (
        elementwise.ABS(content)
        if reader.choose(node, what, hint, "bars")
        else norms.euclidean(content)
    )


def _norm(reader: Reader, node: Syntax, order: Syntax | None, env: Env) -> Node:
    content = reader.value(node.parts[0], env)
    reader.at(node.parts[0])
    label = names.letter_of(order.tex) if order else None
    if label in ("F", "Fro", "fro") or (label is None and not content.is_matrix):
        return norms.euclidean(content)
    if order is None:
        what, hint = "the Frobenius or the spectral norm", "write `\\|A\\|_F` or `\\|A\\|_2`"
        if not reader.choose(node, what, hint, "matrix norm"):
            return norms.euclidean(content)
        return norms.induced_norm(content, reader.number(2))
    if order.tex == "*" and content.is_matrix:
        return norms.nuclear_norm(content)
    if order.tex == "\\max":
        return norms.entrywise_norm(content, None)
    if label == "op":
        return norms.induced_norm(content, reader.number(2))
    p = None if order.tex == "\\infty" else reader.value(order, env)
    if p is not None and not p.is_scalar:
        return norms.weighted_norm(content, p)
    if not content.is_matrix:
        return norms.entrywise_norm(content, p)
    if p is None or atoms.rational(p) == 1:
        what, hint = "the induced norm or the entrywise one", "write out the sum or the maximum"
        if reader.choose(node, what, hint, "induced norm"):
            return norms.entrywise_norm(content, p)
    return norms.induced_norm(content, p)


def _inner_product(reader: Reader, node: Syntax, env: Env) -> Node:
    items = node.parts[0].items("list")
    if len(items) != 2:
        raise MathError(
            "syntax", "an inner product has two entries, with a comma between", node.span
        )
    a, b = (side_value(reader, item, env) for item in items)
    a = a or whole_value(reader, items[0], env, b)
    b = b or whole_value(reader, items[1], env, a)
    reader.at(*items)
    what, hint = "conjugating its first or its second entry", "write `x^H y`"
    if (a.complex or b.complex) and reader.choose(node, what, hint, "inner product"):
        a, b = b, a
    return norms.inner(a, b)


def _cases(reader: Reader, node: Syntax, env: Env) -> Node:
    """Undefined where no case applies."""
    inner = env._replace(conditional=True)
    values = [side_value(reader, row.parts[0], inner) for row in node.parts]
    like = next(filter(None, values), reader.number(0))
    result = DIVIDE(atoms.zeros_like(like), reader.number(0))
    rows = list(zip(node.parts, values, strict=True))
    if any(not row.parts[1].tex for row in node.parts[:-1]):
        raise MathError("syntax", "only the last case can go without a condition", node.span)
    if node.parts[-1].parts[1].tex:
        reader.require("domain", node, None)
    else:
        row, known = rows.pop()
        result = known or whole_value(reader, row.parts[0], inner, like)
    what = "its first or its last case, where the conditions overlap"
    if len(rows) < 2 or not reader.choose(node, what, "make the conditions exclusive", "cases"):
        rows.reverse()
    for row, known in rows:
        chosen = known or whole_value(reader, row.parts[0], inner, like)
        applies = truth(reader, row.parts[1], inner)
        reader.at(row.parts[0], node.parts[-1].parts[0])
        result = CHOOSE(applies, chosen, result)
    return result


def _braced(reader: Reader, node: Syntax, env: Env) -> Node:
    content, label = node.parts
    parts = [content, *label.parts[1:]]
    for position in range(1, len(parts), 2):
        left, sign, right = parts[position - 1 : position + 2]
        env.statement.asides += relate(reader, left, sign, right, env)
    return side_value(reader, content, env) or reader.value(content, env)


def _at(reader: Reader, node: Syntax, env: Env) -> Node:
    """`f|_{x = a}`"""
    bound: dict[str, Node] = {}
    for item in node.parts[1].items("list"):
        if item.kind != "chain" or [part.text for part in item.parts[1::2]] != ["="]:
            raise MathError(
                "unsupported", "a bar is read only with a point, as in `|_{x=0}`", item.span
            )
        variable, _, point = item.parts
        like = reader.value(variable, env) if fitting(reader, point) is not None else None
        bound |= bind(
            variable, atoms.NAMED(whole_value(reader, point, env, like), param=variable.tex)
        )
    return reader.value(node.parts[0], env.with_parameters(bound))


def _list_row(reader: Reader, node: Syntax, env: Env) -> Node:
    return concatenate(reader, node.parts, env, down=False)


_READERS: dict[str, Callable[[Reader, Syntax, Env], Node]] = {
    "number": _number,
    "name": _name,
    "accent": _name,
    "script": _name,
    "hole": lambda reader, node, env: env.indices[node.text],
    "sum": _sum,
    "minus": lambda reader, node, env: negate(reader.value(node.parts[0], env)),
    "product": product,
    "function": product,
    "frac": _fraction,
    "binom": _binomial,
    "root": _root,
    "factorial": lambda reader, node, env: elementwise.factorial(reader.value(node.parts[0], env)),
    "bracket": _bracket,
    "matrix": matrix,
    "row": _list_row,
    "cases": _cases,
    "braced": _braced,
    "at": _at,
}
