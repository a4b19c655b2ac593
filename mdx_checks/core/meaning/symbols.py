"""The node that a declared, defined or inferred name stands for."""

from functools import partial
from typing import NamedTuple

from mdx_checks.core.graph import dims
from mdx_checks.core.graph.dims import ONE, SCALAR, Shape
from mdx_checks.core.graph.node import Node, Symbol
from mdx_checks.core.graph.sizes import ELASTIC, INFERRED
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.meaning import names
from mdx_checks.core.meaning.reader import Env, Reader, Statement
from mdx_checks.core.meaning.scope import Declaration
from mdx_checks.core.meaning.sets import space_of
from mdx_checks.core.meaning.usage import inference_key
from mdx_checks.core.operators import atoms
from mdx_checks.core.operators.arithmetic import ADD, TIMES
from mdx_checks.core.operators.indexing import counter, tabulate
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import NOWHERE, MathError


class Family(NamedTuple):
    """The `param` of a defined name. All the members are blocks of one matrix."""

    key: str
    member: Shape
    grid: Shape


def fitting(reader: Reader, node: Syntax) -> int | None:
    """The entry of a `0` or `\\mathbf{1}` that takes whatever shape fits."""
    if node.parts or reader.usage.is_declared(node.text):
        return None
    return 0 if node.text in ("0", names.ZERO) else 1 if node.text in names.ONES else None


def whole_value(reader: Reader, node: Syntax, env: Env, like: Node | None = None) -> Node:
    """The value of a whole side, term or block, where `0` need not be a scalar."""
    entry = fitting(reader, node)
    if entry is None:
        return reader.value(node, env)
    if like and like.is_scalar:
        return reader.number(entry)
    sizes = reader.graph.sizes
    shape = like.shape if like else (sizes.fresh(ELASTIC), sizes.fresh(ELASTIC))
    return atoms.filled(reader.graph, shape, entry)


def node_of(reader: Reader, declaration: Declaration, env: Env) -> Node:
    """For a family, the matrix of all its members."""
    if declaration.kind == "value":
        return _defined(reader, declaration, env)
    if declaration not in reader.nodes:
        _enter(reader, declaration)
        try:
            reader.nodes[declaration] = _symbol(reader, declaration)
        finally:
            reader.defining.pop()
    return reader.nodes[declaration]


def layout_of(node: Node) -> tuple[Shape, Shape]:
    """The shape of a family's members, and how many there are down and across."""
    return node.param.member, node.param.grid


def _enter(reader: Reader, declaration: Declaration) -> None:
    if declaration in reader.defining:
        message = f"`{declaration.key}` is defined in terms of itself"
        hint = "give the new value a new name, or declare it and state the equation with `=`"
        raise MathError("definition", message, None, hint)
    if len(reader.defining) > limits.NESTING:
        raise limits.exceeded("the depth of definitions", limits.NESTING)
    reader.defining.append(declaration)


def _symbol(reader: Reader, declaration: Declaration) -> Node:
    graph, is_complex = reader.graph, False
    if declaration.kind == "set" and declaration.content:
        space = space_of(reader, declaration.content, Env(Statement()))
        member, is_complex = space.shape, space.numbers == "complex"
    else:
        member = (
            SCALAR if declaration.kind == "range" else inferred_shape(reader, declaration.subject)
        )
        if member != SCALAR and (reader.usage.is_complex or reader.usage.conjugates):
            place = leaf("name", declaration.key, NOWHERE)
            hint = f"declare it: `given: ${declaration.key} \\in \\mathbb{{C}}^{{…}}$`"
            is_complex = reader.choose(place, "real or as complex", hint, "field")
    if len(declaration.indices) > 2:
        raise MathError("unsupported", "a family with more than two indices is not checked")
    counts = [graph.sizes.fresh(INFERRED) for _ in declaration.indices]
    grid: Shape = (*counts, ONE, ONE)[:2]  # type: ignore[assignment]
    shape = (dims.times(grid[0], member[0]), dims.times(grid[1], member[1]))
    naming = partial(_member_name, reader, declaration) if counts else None
    node = atoms.symbol(graph, Symbol(declaration.key, "value", shape, member, grid, naming))
    if is_complex:
        make_complex(node)
    return node


def make_complex(node: Node) -> None:
    node.complex = True
    node.graph.recipes[node] = complex_raw(node)


def complex_raw(like: Node) -> Node:
    real, imaginary = (atoms.raw(like.graph, like.shape) for _ in "ri")
    return ADD(real, TIMES(atoms.constant(like.graph, "i"), imaginary))


def _member_name(reader: Reader, declaration: Declaration, *position: int) -> str:
    numbers = [
        str(at + reader.guess.origins.get((declaration.key, axis), 1))
        for axis, at in enumerate(position[: len(declaration.indices)])
    ]
    subject, sup = declaration.subject, declaration.sup
    sub = ",".join(numbers[: len(declaration.sub_indices)]) or (subject.sub and subject.sub.tex)
    raised = sup and sup.tex.replace(declaration.sup_index or "\0", numbers[-1])
    return subject.base + (f"_{{{sub}}}" if sub else "") + (f"^{{{raised}}}" if raised else "")


def inferred_shape(reader: Reader, use: names.Use) -> Shape:
    sizes = reader.graph.sizes
    if names.is_capital(use.base):
        return sizes.fresh(INFERRED), sizes.fresh(INFERRED)
    key = inference_key(use.base, use.sub is not None)
    evidence = reader.usage.vectors.get(key)
    is_vector = names.is_bold(use.base) or evidence == "certain"
    if not is_vector:
        is_vector = reader.open_kinds[key] = (evidence is not None) != (key in reader.guess.flipped)
    return (sizes.fresh(INFERRED), ONE) if is_vector else SCALAR


def rests_on(reader: Reader, declaration: Declaration) -> set[str]:
    """The letters that a definition uses, through other definitions too."""
    if declaration in reader.usage.rests_on:
        return reader.usage.rests_on[declaration]
    letters = reader.usage.rests_on[declaration] = set()
    pending, seen = [declaration], {declaration}
    while pending:
        content = pending.pop().content
        for name in names.letters_in(content) if content else ():
            letters.add(_stem(name))
            fresh = set(reader.usage.by_base.get(name, ())) - seen
            seen |= fresh
            pending += [other for other in fresh if other.kind in ("value", "function")]
    return letters


def _stem(key: str) -> str:
    """What a name shares with its entries and its labelled forms."""
    return names.plain(key.split("_")[0].split("^")[0]).lower()


def definition_env(reader: Reader, declaration: Declaration, env: Env) -> Env:
    """Only parameters reach into a definition, and only those that it uses."""
    needed = rests_on(reader, declaration) if env.parameters else set()
    parameters = {key: node for key, node in env.parameters.items() if _stem(key) in needed}
    return Env(Statement(), parameters, {}, env.conditional)


def read_definition(reader: Reader, declaration: Declaration, inner: Env, outer: Env) -> Node:
    assert declaration.content is not None
    _enter(reader, declaration)
    try:
        own = frozenset((*inner.indices, *inner.parameters))
        inner.statement.fixed = own
        # A free index in a definition is the one of the formula that uses it.
        inner.statement.free = {**outer.statement.free, **outer.indices}
        known = set(inner.statement.free)
        value = whole_value(reader, declaration.content, inner)
        for letter in inner.statement.free.keys() - known:
            outer.statement.free[letter] = inner.statement.free[letter]
        outer.statement.asides += inner.statement.asides
        return value
    finally:
        reader.defining.pop()


def _defined(reader: Reader, declaration: Declaration, env: Env) -> Node:
    inner = definition_env(reader, declaration, env)
    key = (declaration, *inner.parameters.items())
    if key in reader.nodes:
        return reader.nodes[key]
    if len(declaration.indices) > 2:
        raise MathError("unsupported", "a family with more than two indices is not checked")
    indices = [reader.ranges.open(letter) for letter in declaration.indices]
    inner = inner.with_indices(dict(zip(declaration.indices, indices, strict=True)))
    member = value = read_definition(reader, declaration, inner, env)
    grid = [ONE, ONE]
    for axis, over in enumerate(indices):
        found = reader.ranges.of(over)
        assert found is not None and found.count is not None
        family = (declaration.key, axis)
        reader.ranges.start(found, reader.guess.origins.get(family, 1), family)
        grid[axis] = found.count
    if indices:
        value = tabulate(indices[0], (*indices, counter(reader.graph, ONE))[1], member)
    node = atoms.NAMED(value, param=Family(declaration.key, member.shape, (grid[0], grid[1])))
    if not node.indices:
        reader.nodes[key] = node
    return node
