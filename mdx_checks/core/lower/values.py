"""One rule for each class of tree node."""

from mdx_checks.core.graph.dims import ONE
from mdx_checks.core.graph.node import Node
from mdx_checks.core.graph.sizes import ELASTIC
from mdx_checks.core.latex.syntax import joined, leaf
from mdx_checks.core.lower.arbitrary import unknown_call_value
from mdx_checks.core.lower.brackets import (
    bars_value,
    blocks_value,
    cases_value,
    inner_product_value,
    make_diagonal_square,
    norm_value,
    stacked_value,
)
from mdx_checks.core.lower.builder import Builder, Env, Rules
from mdx_checks.core.lower.calls import Built, bind, call_value, primed_value
from mdx_checks.core.lower.gradients import derivative_value, differential_value, gradient_value
from mdx_checks.core.lower.matrix_functions import of_whole_matrix
from mdx_checks.core.lower.multiplication import product_value, quotient
from mdx_checks.core.lower.picks import (
    delta_value,
    if_long_enough,
    index_value,
    member_value,
    pick_value,
    terms_of,
)
from mdx_checks.core.lower.powers import marked_value, power_value
from mdx_checks.core.lower.relations import membership, orthogonal, relate, truth_value
from mdx_checks.core.lower.symbols import shape_of, whole_value
from mdx_checks.core.operators import atoms, elementwise
from mdx_checks.core.operators.arithmetic import ADD, negate, ordered
from mdx_checks.core.operators.elementwise import CEILING, FLOOR, SQRT
from mdx_checks.core.operators.indexing import total
from mdx_checks.core.operators.matrix import DETERMINANT
from mdx_checks.core.resolve.tree import (
    Applied,
    At,
    Bars,
    Blocks,
    Call,
    Cases,
    Delta,
    Derivative,
    Differential,
    Doubted,
    Either,
    Expr,
    Filled,
    Fitting,
    Function,
    Gradient,
    Group,
    Guess,
    Index,
    Indicator,
    InnerProduct,
    Labelled,
    Marked,
    Member,
    Negated,
    Norm,
    Noted,
    Number,
    Pick,
    Power,
    Primed,
    Product,
    Progression,
    Quotient,
    Root,
    Size,
    Stacked,
    Sum,
    UnknownCall,
    Unreadable,
    Variable,
)
from mdx_checks.model.diagnostics import MathError


def _either(builder: Builder, tree: Either, env: Env) -> Node:
    question = tree.question
    if isinstance(question, Guess):
        answer = builder.answer(question)
    else:
        answer = question.answer(builder.value(question.subject, env))
    return builder.value(tree.alternative(int(answer)), env)


def _unreadable(builder: Builder, tree: Unreadable, env: Env) -> Node:
    fault = tree.diagnostic
    raise MathError(fault.code, fault.message, fault.span, *fault.hints)


def _doubted(builder: Builder, tree: Doubted, env: Env) -> Node:
    node = builder.value(tree.value, env)
    builder.doubts.setdefault(node, tree.diagnostic)
    return node


def _noted(builder: Builder, tree: Noted, env: Env) -> Node:
    builder.notes[tree.note] = None
    return builder.value(tree.value, env)


def _variable(builder: Builder, tree: Variable, env: Env) -> Node:
    return env.indices.get(tree.name) or env.parameters[tree.name]


def _filled(builder: Builder, tree: Filled, env: Env) -> Node:
    graph = builder.graph
    shape = shape_of(builder, tree.sizes, env) if tree.sizes else (graph.sizes.fresh(ELASTIC), ONE)
    if tree.entry is None:
        return atoms.identity(graph, shape[0], shape[1] if shape[1] != ONE else None)
    return atoms.filled(graph, shape, tree.entry)


def _applied(builder: Builder, tree: Applied, env: Env) -> Node:
    operands = builder.values(tree.operands, env)
    builder.at(*dict.fromkeys([tree.operands[0].place, tree.operands[-1].place]))
    return tree.operator(*operands)


def _function(builder: Builder, tree: Function, env: Env) -> Node:
    record, written = tree.record, tree.operand.place
    operand = (
        builder.value(tree.operand, env)
        if record.entrywise
        else whole_value(builder, tree.operand, env)
    )
    if of_matrix := of_whole_matrix(builder, record, operand, tree.place):
        return of_matrix
    if record.domain == "domain":
        name = leaf("function", record.spellings[0], written.span)
        builder.require("domain", joined("product", [name, written]), None)
    elif record.domain and not operand.complex:
        builder.require(record.domain, written, operand)
    if record is DETERMINANT:
        make_diagonal_square(builder, tree.operand, env)
    builder.at(written)
    return record(ordered(operand) if record in (FLOOR, CEILING) else operand)


def _sum(builder: Builder, tree: Sum, env: Env) -> Node:
    def term_value(term: Expr) -> Node | None:
        if isinstance(term, Progression):
            over, member = terms_of(builder, term, env)
            return if_long_enough(over, total(over, member))
        return None if isinstance(_unsigned(term), Fitting) else builder.value(term, env)

    terms, values = tree.terms, list(map(term_value, tree.terms))
    like, result = next(filter(None, values), None), None
    for position, (term, known) in enumerate(zip(terms, values, strict=True)):
        addend = known or whole_value(builder, _unsigned(term), env, like)
        addend = negate(addend) if known is None and isinstance(term, Negated) else addend
        builder.at(terms[position - 1].place, term.place.unsigned)
        result = addend if result is None else ADD(result, addend)
    assert result is not None
    return result


def _unsigned(term: Expr) -> Expr:
    return term.value if isinstance(term, Negated) else term


def _quotient(builder: Builder, tree: Quotient, env: Env) -> Node:
    top, bottom = ((builder.value(part, env), part.place) for part in (tree.top, tree.bottom))
    return quotient(builder, top, bottom, tree.place)


def _root(builder: Builder, tree: Root, env: Env) -> Node:
    radicand, degree = builder.value(tree.radicand, env), tree.degree
    if not degree and (of_matrix := of_whole_matrix(builder, SQRT, radicand, tree.place)):
        return of_matrix
    if not radicand.complex and not (degree and degree.place.tex in ("3", "5", "7")):
        builder.require("nonnegative", tree.radicand.place, radicand)
    return elementwise.root(radicand, builder.value(degree, env)) if degree else SQRT(radicand)


def _labelled(builder: Builder, tree: Labelled, env: Env) -> Node:
    env.statement.asides += relate(builder, tree.relations, env)
    return builder.value(tree.value, env)


def _at(builder: Builder, tree: At, env: Env) -> Node:
    bound: dict[str, Node] = {}
    for variable, point in tree.points:
        like = builder.value(variable, env) if isinstance(point, Fitting) else None
        value = atoms.NAMED(whole_value(builder, point, env, like), param=variable.place.tex)
        bound |= bind(variable.place, value)
    return builder.value(tree.body, env.with_parameters(bound))


BUILT_IN_RULES = Rules(
    {
        Either: _either,
        Unreadable: _unreadable,
        Doubted: _doubted,
        Noted: _noted,
        Built: lambda builder, tree, env: tree.node,
        Number: lambda builder, tree, env: atoms.constant(builder.graph, tree.value),
        Fitting: lambda builder, tree, env: builder.value(tree.otherwise, env),
        Variable: _variable,
        Size: lambda builder, tree, env: atoms.size(builder.graph, tree.dim),
        Index: index_value,
        Member: member_value,
        Filled: _filled,
        Delta: delta_value,
        Pick: pick_value,
        Group: lambda builder, tree, env: builder.value(tree.value, env),
        Applied: _applied,
        Function: _function,
        Sum: _sum,
        Negated: lambda builder, tree, env: negate(builder.value(tree.value, env)),
        Product: product_value,
        Quotient: _quotient,
        Root: _root,
        Marked: marked_value,
        Power: power_value,
        Bars: bars_value,
        Norm: norm_value,
        InnerProduct: inner_product_value,
        Stacked: stacked_value,
        Blocks: blocks_value,
        Cases: cases_value,
        At: _at,
        Call: call_value,
        Primed: primed_value,
        UnknownCall: unknown_call_value,
        Derivative: derivative_value,
        Gradient: gradient_value,
        Differential: differential_value,
        Indicator: truth_value,
        Labelled: _labelled,
    },
    {"\\in": membership, "\\perp": orthogonal},
)
