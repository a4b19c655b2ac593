"""Known functions such as `\\sin`, `\\log_2` and `\\operatorname{tr}`, applied to an operand."""

from functools import reduce

from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax, joined
from mdx_checks.core.meaning.arrays import concatenate
from mdx_checks.core.meaning.binders import extremum
from mdx_checks.core.meaning.names import is_dots
from mdx_checks.core.meaning.powers import apply_superscripts
from mdx_checks.core.meaning.reader import Env, Reader
from mdx_checks.core.meaning.symbols import whole_value
from mdx_checks.core.operators.arithmetic import DIVIDE, ordered
from mdx_checks.core.operators.catalogue import ENTRYWISE, FUNCTIONS
from mdx_checks.core.operators.elementwise import INVERSE_FUNCTIONS, LOG, power
from mdx_checks.core.operators.matrix import DIAGONAL, block_diagonal
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Requirement

_REQUIREMENTS: dict[str, Requirement] = {
    "ln": "positive",
    "sqrt": "nonnegative",
    "inv": "invertible",
}
_PARTLY_DEFINED = frozenset(
    ["tan", "cot", "sec", "csc", "coth", "arcsin", "arccos", "arcosh", "artanh", "Gamma"]
)


def apply_function(reader: Reader, sign: Syntax, operand: Syntax, env: Env) -> Node:
    name = sign.base.text
    sub, *sups = sign.parts[1:] if sign.kind == "script" else (None,)
    base = sub if sub and sub.tex else None
    if base and name != "ln":
        raise MathError(
            "unknown-notation", f"a subscript on `{name}` has no known meaning", base.span
        )
    if sups and sups[0].tex == "-1" and name in INVERSE_FUNCTIONS:
        name, sups = INVERSE_FUNCTIONS[name].name, sups[1:]
    value = _value(reader, name, operand, env)
    if base:
        value = DIVIDE(value, LOG(reader.value(base, env)))
    for sup in sups:
        if name not in ENTRYWISE:
            value = apply_superscripts(reader, value, [sup], sign, env)
        elif sup.tex in ("'", "-1"):
            message = f"`{sign.tex}` is not understood"
            raise MathError("ambiguous", message, sign.span, "write `\\frac{d}{dx}` or a fraction")
        else:
            value = power(value, reader.value(sup, env))
    return value


def _value(reader: Reader, name: str, operand: Syntax, env: Env) -> Node:
    if name in ("max", "min"):
        return extremum(reader, name, operand, env)
    inner = operand.unbracketed
    if name == "diag" and inner.kind == "list":
        if any(map(is_dots, inner.parts)):
            return DIAGONAL(concatenate(reader, inner.parts, env, down=True))
        return reduce(block_diagonal, [reader.value(item, env) for item in inner.parts])
    if inner.kind == "list" and name in ENTRYWISE:
        raise MathError("syntax", f"`{name}` takes one argument", operand.span)
    argument = (
        reader.value(operand, env) if name in ENTRYWISE else whole_value(reader, operand, env)
    )
    if name in _REQUIREMENTS and not argument.complex:
        reader.require(_REQUIREMENTS[name], operand, argument)
    elif name in _PARTLY_DEFINED:
        reader.require(
            "domain", joined("product", [Syntax("function", name, (), operand.span), operand]), None
        )
    reader.at(operand)
    return FUNCTIONS[name](ordered(argument) if name in ("floor", "ceil") else argument)
