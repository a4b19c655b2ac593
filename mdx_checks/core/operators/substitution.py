"""Looking through a graph's names, and building it again with other nodes in some places."""

from collections.abc import Iterable, Mapping

from mdx_checks.core.graph.node import Node, depending_on, reachable
from mdx_checks.core.operators import atoms, indexing


def rebuilt(node: Node, operands: Iterable[Node]) -> Node:
    copy = node.graph.node(node.op, tuple(operands), node.param)
    copy.mismatches = copy.mismatches or node.mismatches
    if node in node.indices:
        copy.indices |= {copy}
    return copy


def substitute(root: Node, replacements: Mapping[Node, Node]) -> Node:
    """All at once. An index is replaced only where it is free, and no binder captures one."""
    done = {old: new for old, new in replacements.items() if old is not new}
    if not done:
        return root
    nodes, wanted = reachable([root]), dict(done)
    free = [old for old in done if old in old.indices]
    changed = depending_on((old for old in done if old not in free), nodes)
    incoming = {index for new in done.values() for index in new.indices}
    for node in nodes:
        if node in done or not (node in changed or not node.indices.isdisjoint(free)):
            continue
        bound = node.args[: node.op.binds]
        if captors := [x for x in bound if x.op is indexing.INDEX and (x in incoming or x in free)]:
            renamed = {index: indexing.index(index.param[1], *index.args) for index in captors}
            done[node] = substitute(
                rebuilt(node, (substitute(x, renamed) for x in node.args)), wanted
            )
        else:
            done[node] = rebuilt(node, (done.get(arg, arg) for arg in node.args))
    return done.get(root, root)


def bare(node: Node) -> Node:
    """Without the names that it was given."""
    while node.op is atoms.NAMED:
        node = node.args[0]
    return node
