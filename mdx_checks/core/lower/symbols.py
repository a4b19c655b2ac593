"""The node that a declared, defined or inferred name stands for."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from mdx_checks.core.context import names
from mdx_checks.core.context.declarations import Declaration
from mdx_checks.core.context.subscripts import MOST_INDICES, free_letters
from mdx_checks.core.context.usage import Usage
from mdx_checks.core.context.vectors import inference_key
from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, SCALAR, Dim, Shape
from mdx_checks.core.graph.node import Node, Symbol
from mdx_checks.core.graph.sizes import ELASTIC, INFERRED
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.lower.builder import Builder, Env, Statement
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import ADD, TIMES
from mdx_checks.core.operators.atoms import rational
from mdx_checks.core.operators.indexing import as_dim, counter, tabulate
from mdx_checks.core.resolve.sets import set_in
from mdx_checks.core.resolve.tree import Expr, Fitting, Guess, NumberSet
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import NOWHERE, MathError

# All the undeclared capitals of a block with no sign of an array, which are of one kind.
CAPITALS = "capitals"
# All the undeclared names that are not bold, taken for numbers whatever their use suggests.
NUMBERS = "numbers"
# All the undeclared vectors, taken for rows.
ROWS = "rows"


class Family(NamedTuple):
    """The `param` of a defined name. All the members are blocks of one matrix."""

    key: str
    member: Shape
    grid: Shape


def side_value(builder: Builder, tree: Expr, env: Env) -> Node | None:
    """None for a `0` or `\\mathbf{1}`, which waits for what stands beside it."""
    return None if isinstance(tree, Fitting) else builder.value(tree, env)


def whole_value(builder: Builder, tree: Expr, env: Env, like: Node | None = None) -> Node:
    """The value of a whole side, term or block, where `0` need not be a scalar."""
    if not isinstance(tree, Fitting):
        return builder.value(tree, env)
    if like and like.is_scalar:
        return builder.number(tree.entry)
    sizes = builder.graph.sizes
    shape = like.shape if like else (sizes.fresh(ELASTIC), sizes.fresh(ELASTIC))
    return atoms.filled(builder.graph, shape, tree.entry)


def read_whole(builder: Builder, node: Syntax, env: Env, like: Node | None = None) -> Node:
    return whole_value(builder, builder.tree(node, env), env, like)


def both_values(builder: Builder, first: Expr, second: Expr, env: Env) -> tuple[Node, Node]:
    """Of two that must have one shape."""
    a, b = side_value(builder, first, env), side_value(builder, second, env)
    a = a or whole_value(builder, first, env, b)
    return a, b or whole_value(builder, second, env, a)


def shape_of(builder: Builder, sizes: Sequence[Expr], env: Env) -> Shape:
    rows, columns = (*[_size(builder, size, env) for size in sizes], ONE, ONE)[:2]
    return rows, columns


def _size(builder: Builder, tree: Expr, env: Env) -> Dim:
    value = builder.value(tree, env)
    dim = as_dim(value)
    if dim is None or value.indices or (rational(value) or 1) < 1 or not dim:
        message = f"`{tree.place.tex}` cannot be a size: use letters and whole numbers"
        raise MathError("size", message, tree.place.span)
    return dim


def shape_in(builder: Builder, space: NumberSet, env: Env) -> Shape:
    rows, columns = shape_of(builder, space.sizes, env)
    return rows, rows if space.hermitian and columns == ONE else columns


def node_of(builder: Builder, declaration: Declaration, env: Env) -> Node:
    """For a family, the matrix of all its members."""
    if len(declaration.indices) > MOST_INDICES:
        raise MathError("unsupported", "a family with more than three indices is not checked")
    if declaration.kind == "value":
        return _defined(builder, declaration, env)
    if declaration.kind == "inferred":
        builder.inferred[declaration.key] = declaration
    if declaration not in builder.nodes:
        _enter(builder, declaration)
        try:
            builder.nodes[declaration] = _symbol(builder, declaration)
        finally:
            builder.defining.pop()
    return builder.nodes[declaration]


def layout_of(node: Node) -> tuple[Shape, Shape]:
    """The shape of a family's members, and how many there are down and across."""
    return node.param.member, node.param.grid


def _enter(builder: Builder, declaration: Declaration) -> None:
    if declaration in builder.defining:
        message = f"`{declaration.key}` is defined in terms of itself"
        hint = "give the new value a new name, or declare it and state the equation with `=`"
        raise MathError("definition", message, None, hint)
    if len(builder.defining) > limits.NESTING:
        raise limits.exceeded("the depth of definitions", limits.NESTING)
    builder.defining.append(declaration)


def _symbol(builder: Builder, declaration: Declaration) -> Node:
    graph, is_complex = builder.graph, False
    if declaration.kind == "set" and declaration.content:
        env = Env(Statement())
        space = set_in(builder.resolver, declaration.content, builder.scope_of(env))
        member, is_complex = shape_in(builder, space, env), space.numbers == "complex"
    else:
        member = (
            SCALAR if declaration.kind == "range" else inferred_shape(builder, declaration.subject)
        )
        is_complex = declaration.kind == "inferred" and _is_complex(builder, declaration, member)
    counts = [graph.sizes.fresh(INFERRED) for _ in declaration.indices]
    grid: Shape = (*counts, ONE, ONE)[:2]  # type: ignore[assignment]
    if len(counts) == MOST_INDICES:
        # The members along a third index stand above each other, as one block.
        builder.depths[declaration] = counts[2], member
        member = dims.times(counts[2], member[0]), member[1]
    shape = (dims.times(grid[0], member[0]), dims.times(grid[1], member[1]))
    naming = partial(_member_name, builder, declaration) if counts else None
    node = atoms.symbol(graph, Symbol(declaration.key, "value", shape, member, grid, naming))
    if is_complex:
        make_complex(node)
    return node


def _is_complex(builder: Builder, declaration: Declaration, member: Shape) -> bool:
    usage, base = builder.usage, declaration.subject.base
    if base in usage.complex_names.surely:
        return True
    among_complex = usage.is_complex or usage.survey.letters["conjugated"]
    if base not in usage.complex_names.perhaps and (member == SCALAR or not among_complex):
        return False
    hint = (
        f"declare it: `given: ${declaration.key} \\in \\mathbb{{C}}{'^{…}' * (member != SCALAR)}$`"
    )
    return builder.choose(leaf("name", declaration.key, NOWHERE), "real", "complex", hint, "field")


def make_complex(node: Node) -> None:
    node.complex = True
    node.graph.recipes[node] = complex_raw(node)


def complex_raw(like: Node) -> Node:
    real, imaginary = (atoms.raw(like.graph, like.shape) for _ in "ri")
    return ADD(real, TIMES(atoms.constant(like.graph, "i"), imaginary))


def _member_name(builder: Builder, declaration: Declaration, *position: int) -> str:
    numbers = [
        str(at + builder.choices.origins.get((declaration.key, axis), 1))
        for axis, at in enumerate(position[: len(declaration.indices)])
    ] + [":"] * (len(declaration.indices) == MOST_INDICES)
    subject, sup = declaration.subject, declaration.sup
    sub = ",".join(numbers[: len(declaration.sub_indices)]) or (subject.sub and subject.sub.tex)
    raised = sup and sup.tex.replace(declaration.sup_index or "\0", numbers[-1])
    return subject.base + (f"_{{{sub}}}" if sub else "") + (f"^{{{raised}}}" if raised else "")


def inferred_shape(builder: Builder, use: names.Use) -> Shape:
    sizes, dotted = builder.graph.sizes, names.undotted(use.base)
    if dotted and not use.sub and builder.usage.mentions(dotted[0]):
        return builder.read(leaf("name", dotted[0], NOWHERE), Env(Statement())).shape
    if NUMBERS in builder.choices.flipped and not names.is_bold(use.base):
        return SCALAR
    if names.is_capital(use.base):
        return (
            SCALAR
            if _is_number(builder, use.base)
            else (sizes.fresh(INFERRED), sizes.fresh(INFERRED))
        )
    key = inference_key(use.base, use.sub is not None)
    evidence = builder.usage.vectors.get(key)
    is_vector = names.is_bold(use.base) or evidence == "certain"
    if not is_vector:
        is_vector = builder.open_kinds[key] = (evidence is not None) != (
            key in builder.choices.flipped
        )
    if is_vector and ROWS in builder.choices.flipped:
        return ONE, sizes.fresh(INFERRED)
    return (sizes.fresh(INFERRED), ONE) if is_vector else SCALAR


def _is_number(builder: Builder, capital: str) -> bool:
    kinds = builder.usage.kinds
    if capital not in kinds.either or (capital == "I" and kinds.quantity):
        return capital in kinds.scalars or capital in kinds.either
    if not kinds.favoured and builder.usage.vectors:
        return False
    if not kinds.favoured:
        builder.open_kinds[CAPITALS] = CAPITALS not in builder.choices.flipped
        return not builder.open_kinds[CAPITALS]
    hint = f"add `given: ${capital} \\in \\mathbb{{R}}$`, or give it a shape"
    place = leaf("name", capital, NOWHERE)
    return not builder.answer(Guess(CAPITALS, place, ("a number", "a matrix"), hint, lenient=True))


@lru_cache(maxsize=256)
def _rests_on(usage: Usage, declaration: Declaration) -> frozenset[str]:
    """The letters that a definition uses, through other definitions too."""
    letters = set()
    pending, seen = [declaration], {declaration}
    while pending:
        content = pending.pop().content
        for name in names.letters_in(content) if content else ():
            letters.add(_stem(name))
            fresh = set(usage.by_base.get(name, ())) - seen
            seen |= fresh
            pending += [other for other in fresh if other.kind in ("value", "function")]
    return frozenset(letters)


def _stem(key: str) -> str:
    """What a name shares with its entries and its labelled forms."""
    return names.plain(key.split("_")[0].split("^")[0]).lower()


def definition_env(builder: Builder, declaration: Declaration, env: Env) -> Env:
    """Only parameters reach into a definition, and only those that it uses."""
    _refuse_captured(builder, declaration, env)
    needed = _rests_on(builder.usage, declaration) if env.parameters else ()
    parameters = {key: node for key, node in env.parameters.items() if _stem(key) in needed}
    return Env(Statement(), parameters, {}, env.conditional)


def read_definition(builder: Builder, declaration: Declaration, inner: Env, outer: Env) -> Node:
    assert declaration.content is not None
    _enter(builder, declaration)
    try:
        own = frozenset((*inner.indices, *inner.parameters))
        inner.statement.fixed = own
        # A free index in a definition is the one of the formula that uses it.
        inner.statement.free = {**outer.statement.free, **outer.indices}
        known = set(inner.statement.free)
        value = read_whole(builder, declaration.content, inner)
        for letter in inner.statement.free.keys() - known:
            outer.statement.free[letter] = inner.statement.free[letter]
            if letter in builder.usage.summed:
                message = f"`{declaration.key}` is defined with an index `{letter}` that it lacks"
                hint = f"if that holds for each `{letter}`, first declare `{declaration.key}`"
                builder.doubt(value, declaration.content, message, hint)
        outer.statement.asides += inner.statement.asides
        return value
    finally:
        builder.defining.pop()


def _refuse_captured(builder: Builder, declaration: Declaration, env: Env) -> None:
    """In `\\sum_k a`, the `k` of `a := k^2` may be the index, or a number outside the sum."""
    running = {*env.indices, *env.statement.free} - builder.usage.free_indices
    for own, letters in builder.usage.definitions_under(declaration, _unbound) if running else ():
        if letter := min(running & letters, default=None):
            message = f"`{own.key}` is defined with `{letter}`, which is an index here"
            hint = f"if it varies with `{letter}`, define `{own.subject.base}_{letter}`"
            raise MathError("ambiguous", message, None, hint)


def _unbound(declaration: Declaration) -> set[str]:
    """The letters of a definition that its left side does not bind."""
    label = declaration.subject.sub if declaration.is_function else None
    bound = (x for part in (*declaration.parameters, label) if part for x in names.letters_in(part))
    free = free_letters(declaration.content) if declaration.content else ()
    return set(free).difference(declaration.indices, bound)


def _defined(builder: Builder, declaration: Declaration, env: Env) -> Node:
    inner = definition_env(builder, declaration, env)
    key = (declaration, *inner.parameters.items())
    if key in builder.nodes:
        return builder.nodes[key]
    indices = [builder.ranges.open(letter) for letter in declaration.indices]
    inner = inner.with_indices(dict(zip(declaration.indices, indices, strict=True)))
    member = value = read_definition(builder, declaration, inner, env)
    grid = [ONE, ONE, ONE]
    for axis, over in enumerate(indices):
        found = builder.ranges.of(over)
        assert found is not None and found.count is not None
        family = (declaration.key, axis)
        builder.ranges.start(found, builder.choices.origins.get(family, 1), family)
        grid[axis] = found.count
    if len(indices) == MOST_INDICES:
        builder.depths[declaration] = grid[2], member.shape
        member = tabulate(indices[2], None, member)
    if indices:
        value = tabulate(indices[0], (*indices, counter(builder.graph, ONE))[1], member)
    node = atoms.NAMED(value, param=Family(declaration.key, member.shape, (grid[0], grid[1])))
    if not node.indices:
        builder.nodes[key] = node
    return node
