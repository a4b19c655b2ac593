"""Whether a matrix is Hermitian by its very form, or by a hypothesis. Only then are its
eigenvalues real and in order."""

from collections import Counter
from collections.abc import Hashable

from mdx_checks.core.context import names
from mdx_checks.core.graph.node import Node
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import LOEWNER_SIGNS
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.lower.builder import Builder, Env, Statement
from mdx_checks.core.operators import atoms, matrix, norms, spectral
from mdx_checks.core.operators.arithmetic import ADD, DIVIDE, HADAMARD, NEGATE, TIMES
from mdx_checks.core.operators.elementwise import CONJUGATE
from mdx_checks.core.operators.indexing import PICK, SUM

# The transpose of each of these is the same operator of the transposes.
_COMMUTING = (
    *(NEGATE, TIMES, DIVIDE, HADAMARD, SUM, matrix.KRONECKER),
    *(matrix.INVERSE, matrix.PSEUDO_INVERSE, matrix.ADJUGATE, matrix.MATRIX_POWER),
    *(spectral.MATRIX_EXP, spectral.MATRIX_LOG, spectral.MATRIX_ROOT),
)


def is_hermitian(builder: Builder, node: Node) -> bool:
    forms = _Forms(builder)
    return forms.of(node, False) == forms.of(node, True)


class _Forms:
    """Gives a node and its transpose each a form, in which transposes stand only on names."""

    def __init__(self, builder: Builder) -> None:
        self.symmetric: set[Node] = set()
        self.equal: dict[Node, Node] = {}
        self.found: dict[tuple[Node, bool], Hashable] = {}
        for link in builder.usage.hypotheses:
            self._learn(builder, link)
        self.symmetric.update(
            node for written, node in builder.nodes_read().items() if _mirrors_itself(written)
        )

    def _learn(self, builder: Builder, link: Link) -> None:
        def owner(side: Syntax) -> Node | None:
            use = names.use_of(side)
            declaration = use and {**builder.usage.declared, **builder.inferred}.get(use.key())
            return builder.nodes.get(declaration) if declaration else None

        sign, sides = link.sign.text, (link.left, link.right)
        in_cone = sign == "\\in" and names.letter_of(link.right.base.text) in ("S", "H")
        mirrored = sign == "=" and any(
            names.is_transposed(a) and names.without_sups(a).tex == b.tex
            for a, b in (sides, sides[::-1])
        )
        if in_cone or mirrored or sign in LOEWNER_SIGNS:
            listed = [item for side in sides for item in side.items("list")]
            self.symmetric.update(filter(None, map(owner, listed)))
        elif sign == "=" and not link.left.parts:
            left = owner(link.left)
            if left and left.op is atoms.INPUT and left.is_matrix:
                self.equal[left] = builder.read(link.right, Env(Statement()))

    def of(self, node: Node, turned: bool) -> Hashable:
        if (node, turned) not in self.found:
            # A hypothesis may lead back to the name that it is about.
            self.found[node, turned] = (node, turned)
            self.found[node, turned] = self._form(node, turned)
        return self.found[node, turned]

    def _form(self, node: Node, turned: bool) -> Hashable:
        op, args = node.op, node.args
        whole = args[0] if op is PICK and node.is_matrix else node
        if node.is_scalar or whole in self.symmetric or _is_plainly_symmetric(node):
            return node
        if node in self.equal:
            return self.of(self.equal[node], turned)
        if op in (matrix.TRANSPOSE, CONJUGATE, atoms.NAMED):
            return self.of(args[0], turned != (op is matrix.TRANSPOSE))
        if op in (ADD, matrix.MATMUL):
            parts = [
                x for arg in args[:: -1 if turned else 1] for x in self._parts(arg, turned, op)
            ]
            return op, (frozenset(Counter(parts).items()) if op is ADD else tuple(parts))
        if op in _COMMUTING or op.entrywise:
            return op, tuple(self.of(arg, turned) for arg in args)
        return node, turned

    def _parts(self, node: Node, turned: bool, op: object) -> list[Hashable]:
        form = self.of(node, turned)
        if not (isinstance(form, tuple) and form[0] is op):
            return [form]
        return list(Counter(dict(form[1])).elements() if op is ADD else form[1])


def _is_plainly_symmetric(node: Node) -> bool:
    if node.op in (atoms.IDENTITY, atoms.FILLED):
        return node.is_square
    is_diagonal = node.op is TIMES and any(arg.op is atoms.IDENTITY for arg in node.args)
    return is_diagonal or node.op is norms.HERMITIAN_POWER


def _mirrors_itself(written: Syntax) -> bool:
    """A matrix of numbers or small letters, `diag(a, b)`, or a Hessian."""
    if written.kind == "product" and written.parts[0].base.text == "nabla":
        return [sup.tex for sup in written.parts[0].sups] == ["2"]
    if written.kind == "product":
        cells = written.parts[-1:] if written.parts[0].text == "diag" else ()
        mirrored = len(written.parts) == 2 and "," in written.tex and bool(cells)
    else:
        rows = [[x.tex for x in row.parts] for row in written.parts if written.kind == "matrix"]
        mirrored = bool(rows) and rows == list(map(list, zip(*rows, strict=False)))
    return mirrored and not any(map(names.is_capital, names.letters_in(written)))
