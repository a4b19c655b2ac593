"""The binders that run over indices: sums, products, and the greatest or least of some terms."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

from mdx_checks.core.context import names
from mdx_checks.core.graph.node import Node, Operator
from mdx_checks.core.latex.binder import Binder
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.lower.builder import Builder, Env
from mdx_checks.core.notation.named_sets import run_over
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import NEGATE, all_of, ordered
from mdx_checks.core.operators.indexing import GREATEST, PRODUCT, SUM
from mdx_checks.core.operators.matrix import RANK
from mdx_checks.core.resolve.binders import OverIndices, over_indices
from mdx_checks.core.resolve.tree import Applied
from mdx_checks.model.diagnostics import MathError


def _folded(operator: Operator, builder: Builder, tree: OverIndices, env: Env) -> Node:
    indices, tests, inner = _indices(builder, tree, env)
    conditional = env.conditional or bool(tree.conditions)
    value = builder.value(tree.body, inner._replace(conditional=conditional))
    if operator is not SUM and not value.is_scalar:
        message = f"`\\{tree.binder.name}` is checked only over scalars"
        raise MathError("unsupported", message, tree.place.span)
    tests, always = tests + builder.values(tree.conditions, inner), builder.number(1)
    if operator is GREATEST and ordered(value) and tests and len(indices) > 1:
        message = "a maximum over several indices takes no condition"
        raise MathError("unsupported", message, tree.place.span)
    for depth, over in enumerate(reversed(indices)):
        value = operator(over, all_of(tests) if tests and not depth else always, value)
    return value


def extreme_term(builder: Builder, tree: OverIndices, env: Env, *, least: bool) -> Node:
    body = Applied(tree.body.place, NEGATE, (tree.body,)) if least else tree.body
    greatest = _folded(GREATEST, builder, replace(tree, body=body), env)
    return NEGATE(greatest) if least else greatest


def _is_real(limit: Node) -> bool:
    """A rank is a whole number, whatever it is the rank of."""
    return limit.op is not RANK and (limit.op is atoms.INPUT or any(map(_is_real, limit.args)))


def _indices(builder: Builder, tree: OverIndices, env: Env) -> tuple[list[Node], list[Node], Env]:
    """The indices from the outermost in, whether each is in its set, and the body's env."""
    indices, tests, sign = [], [], tree.place
    for letter, first, last, within in tree.indices:
        if within:
            over, inside, env = run_over(builder, letter, within, env)
            indices.append(over)
            tests.append(inside)
            continue
        low, high = (builder.value(end, env) if end else None for end in (first, last))
        if any(limit and (_is_real(limit) or not limit.is_scalar) for limit in (low, high)):
            message = f"the limits of `{letter}` must be made of sizes, indices and whole numbers"
            hint = "declare its letters with `\\in \\mathbb{N}`"
            raise MathError("size", message, sign.span, hint)
        if high is not None:
            indices.append(builder.ranges.between(letter, low or builder.number(1), high))
        elif low is None or atoms.rational(low) == 1:
            indices.append(builder.ranges.open(letter, sign))
        else:
            raise MathError("index", f"`{letter}` has a lower limit but no upper one", sign.span)
        env = env.with_indices({letter: indices[-1]})
    for condition in tree.conditions:
        compared = [env.indices[x] for x in names.letters_in(condition.place) if x in env.indices]
        for a, b in pairwise(compared):
            builder.ranges.alike(a, b)
    return indices, tests, env


SUMS = (
    Binder(
        ("sum",),
        "index",
        over_indices,
        partial(_folded, SUM),
        r"\sum_{k=1}^n (2k - 1) = n^2",
        yields=False,
        later_terms="up to the last use",
    ),
    Binder(("prod",), "index", over_indices, partial(_folded, PRODUCT), r"\prod_{k=1}^n k = n!"),
)


def sum_sign(like: Syntax) -> Syntax:
    """For a sum that no author wrote."""
    sign = leaf("function", "sum", like.span)
    sign.binder = SUMS[0]
    return sign
