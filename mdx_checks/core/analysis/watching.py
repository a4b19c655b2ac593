"""Which parts of a body show where it has kinks, poles, peaks and waves."""

import math
from typing import NamedTuple

import numpy as np

from mdx_checks.core.analysis.bodies import Problems
from mdx_checks.core.analysis.bound import VARIABLE, infinite_sign, varying_with
from mdx_checks.core.graph.node import Node, depending_on, reachable
from mdx_checks.core.numeric.backend import Array
from mdx_checks.core.numeric.truncation.breakpoints import Signs
from mdx_checks.core.numeric.truncation.estimate import Function
from mdx_checks.core.numeric.truncation.integration import Integrand
from mdx_checks.core.operators.arithmetic import ADD, DIVIDE, NEGATE, TIMES
from mdx_checks.core.operators.atoms import NAMED, constant
from mdx_checks.core.operators.elementwise import (
    COS,
    EXP,
    FLOOR,
    IMAGINARY,
    POWER,
    SIN,
    real,
    whole_exponent,
)
from mdx_checks.core.operators.indexing import GREATEST, INDEX, SUM
from mdx_checks.core.operators.substitution import substitute


class Parts(NamedTuple):
    """A cut goes where a level is zero, an exponent or a term is greatest, or a level least."""

    levels: list[Node]
    exponents: list[Node]
    terms: list[Node]
    phases: list[Node]


def _phase(node: Node) -> Node | None:
    if node.op in (SIN, COS):
        return real(node.args[0])
    return IMAGINARY(node.args[0]) if node.op is EXP and node.complex else None


def _singular_operand(node: Node) -> Node | None:
    """What makes the node jump, bend or blow up where it is zero."""
    if node.op is FLOOR:
        return SIN(TIMES(constant(node.graph, "pi"), node.args[0]))
    if node.op is DIVIDE:
        return node.args[1]
    if node.op is POWER:
        return None if whole_exponent(node) else node.args[0]
    is_rough = node.op.smoothness in ("piecewise", "stepwise") and len(node.args) == 1
    return node.args[0] if is_rough or node.op.domain else None


def _parts(dummy: Node, body: Node) -> Parts:
    nodes = varying_with(dummy, body)
    waves = {node: phase for node in nodes if (phase := _phase(node))}
    # A sum of waves has countless zeros and peaks, and none is narrow.
    wavy = depending_on(waves, nodes)
    steep = depending_on([node for node in nodes if node.op.grows], nodes)
    sums = [node for node in nodes if node.op is ADD and node not in wavy]
    terms = [body, *(x for node in nodes if node.op in (ADD, SUM, GREATEST) for x in node.args)]
    found = Parts(
        [*sums, *filter(None, map(_singular_operand, nodes))],
        [real(node.args[0]) for node in nodes if node.op is EXP and node.args[0] not in wavy],
        [x for x in terms if x in steep and x not in wavy],
        list(waves.values()),
    )
    inner = [node for node in reachable([body]) if node.op.truncates and node.op.binds]
    *watched, phases = (_usable(dummy, inner, kind) for kind in found)
    # The variable itself is zero only at 0, where there is always a cut.
    levels, exponents, terms = ([x for x in kind if x is not dummy] for kind in watched)
    return Parts(levels, exponents, terms, phases)


def _usable(dummy: Node, binders: list[Node], parts: list[Node]) -> list[Node]:
    """A part that also varies with an inner variable is watched at that variable's limits."""
    for binder in binders:
        inner, zero = binder.args[0], constant(dummy.graph, 0)
        ends = [zero if infinite_sign(end) else end for end in binder.args[1:-1]]
        parts = [
            substitute(part, {inner: end}) if inner is not dummy and _is_plain(part) else part
            for part in parts
            for end in ends
        ]
    found = []
    for part in parts:
        while part.op in (NAMED, NEGATE) and part.args[0].op in (VARIABLE, NAMED, NEGATE):
            part = part.args[0]
        if dummy in part.indices and _is_plain(part):
            found.append(part)
    return list(dict.fromkeys(found))


def _is_plain(part: Node) -> bool:
    """Whether it is cheap at any argument: no integral in it varies, nor the length of a sum."""
    return not any(
        (node.op is INDEX or node.op.truncates) and any(x.op is VARIABLE for x in node.indices)
        for node in reachable([part])
    )


def parts_of(node: Node) -> Parts:
    dummy, body = node.args[0], node.args[-1]
    if body not in dummy.param.plans:
        dummy.param.plans[body] = _parts(dummy, body)
    parts: Parts = dummy.param.plans[body]
    return parts


def integrand_of(problems: Problems) -> Integrand:
    parts, gauge = parts_of(problems.node), problems.gauge
    levels, exponents, terms, phases = (problems.function(x) if x else None for x in parts)

    def heights(owners: Array, x: Array) -> Array:
        found = []
        if exponents:
            found.append(gauge.middles(exponents(owners, x)) / math.log(2))
        if terms:
            found.append(gauge.logarithms(terms(owners, x)))
        if levels:
            found.append(-gauge.logarithms(levels(owners, x)))
        return np.concatenate(found, axis=1)

    watched: Function | None = heights if levels or exponents or terms else None
    return Integrand(problems.function(problems.node.args[-1:]), Signs(levels, watched), phases)
