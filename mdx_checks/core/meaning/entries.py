"""Indices, and the entries, rows and columns that they pick."""

from mdx_checks.core.graph.dims import ONE
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.meaning.names import letters_in, split_subscript, subscript_parts
from mdx_checks.core.meaning.reader import Env, Reader
from mdx_checks.core.operators.matrix import transpose, without_row
from mdx_checks.model.diagnostics import MathError

Parts = tuple[Syntax, ...]


def index_value(reader: Reader, part: Syntax, env: Env) -> Node:
    """A letter that nothing binds or declares is a free index: the formula is for all of them."""
    usage, free = reader.usage, env.statement.free
    unknown = [
        letter
        for letter in letters_in(part)
        if not (env.bound(letter) or letter in usage.sizes or letter in usage.by_base)
    ]
    for letter in unknown:
        if letter not in free:
            free[letter] = reader.ranges.open(letter)
    node = reader.value(part, env.with_indices({x: free[x] for x in unknown}) if unknown else env)
    if not node.is_scalar:
        raise MathError(
            "index", f"`{part.tex}` is not a number, so it cannot be an index", part.span
        )
    return node


def _entry_indices(node: Node, entry: Parts) -> Parts | None:
    count = 2 if node.is_matrix else 1
    if len(entry) != 1:
        return entry if len(entry) == 2 else None
    split = split_subscript(entry[0], count)
    if split and not split[1]:
        return split[0]
    return subscript_parts(entry[0]) if len(subscript_parts(entry[0])) == 2 else None


def can_pick(node: Node, entry: Parts) -> bool:
    indices = None if node.is_scalar else _entry_indices(node, entry)
    if indices and len(indices) == 2 and not node.is_matrix:
        return indices[node.is_column].tex == "1"
    return bool(indices) and entry[0].tex != "0"


def pick_entry(reader: Reader, node: Node, entry: Parts, env: Env) -> Node:
    """An entry, a row `A_{i,:}`, a column `A_{:,j}`, or the minor's matrix `A_{-i,-j}`."""
    indices = _entry_indices(node, entry)
    if indices is None or node.is_scalar:
        what = "a scalar has no entries" if node.is_scalar else "these indices do not fit the shape"
        raise MathError(
            "index", what, entry[0].span, "write a row as `A_{i,:}`, a column as `A_{:,j}`"
        )
    if len(indices) == 2 and all(part.kind == "minus" for part in indices):
        row, column = (index_value(reader, part.parts[0], env) for part in indices)
        pick_entry(reader, node, tuple(part.parts[0] for part in indices), env)
        return transpose(without_row(transpose(without_row(node, row)), column))
    whole: list[Syntax | None] = list(indices)
    if len(whole) == 1:
        whole.insert(int(node.is_column), None)
    shape = node.known_shape
    sliced = [part is None or part.tex == ":" for part in whole]
    at = [
        reader.number(1) if part is None or all_of_it else index_value(reader, part, env)
        for part, all_of_it in zip(whole, sliced, strict=True)
    ]
    block = [shape[axis] if sliced[axis] else ONE for axis in (0, 1)]
    grid = [ONE if sliced[axis] else shape[axis] for axis in (0, 1)]
    return reader.ranges.pick(
        node,
        (at[0], at[1]),
        (block[0], block[1]),
        (grid[0], grid[1]),
        conditional=env.conditional,
        guards=env.statement.guards,
    )
