"""What can be told of a step from its syntax: its symbols, and where its sides differ."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from mdx_checks.core.context import names
from mdx_checks.core.context.heads import called_with_variables, is_squared, subject_of
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.scripts import is_transpose_sign
from mdx_checks.core.latex.syntax import Syntax, bracketed, leaf

# As a subscript, these pick a member: `x_i` and `x_j` are the same symbol.
_INDICES = frozenset("ijkl")
_MEMBER = "_{\\bullet}"
_FIXED = frozenset((*names.CONSTANTS, *names.DIFFERENTIALS, *names.IDENTITIES, "\\Gamma"))
_ORDER = re.compile(r"(?:\b[Oo]\}?|\\Theta|\\Omega) (?:\\left)?\(")
_COSTLY = re.compile(r"\\infty|int\b|\\lim")


def symbol_of(node: Syntax) -> str | None:
    """The symbol that a node is, or is a power of."""
    use = names.use_of(node)
    if use is None or use.base in _FIXED:
        return None
    if use.sub and _INDICES.issuperset(x.tex for x in names.subscript_parts(use.sub)):
        return use.base + _MEMBER
    return use.key(use.mark)


def symbols_in(*nodes: Syntax) -> Counter[str]:
    found: Counter[str] = Counter()
    pending = list(nodes)
    while pending:
        node = pending.pop()
        if (use := names.use_of(node)) is None:
            pending += [x for x in node.parts if not (x in node.sups and is_transpose_sign(x))]
            continue
        found.update(filter(None, [symbol_of(node)]))
        pending += [x for x in use.sups if x is not use.mark and not is_transpose_sign(x)]
    return found


def stem(symbol: str) -> str:
    """The letter without its subscript."""
    return symbol.partition("_")[0].partition("^")[0]


def is_member(symbol: str) -> bool:
    return _MEMBER in symbol


def may_be_one(first: str, second: str) -> bool:
    """Whether two symbols are the same, or one may be an entry or a member of the other."""
    if names.plain(stem(first)).lower() != names.plain(stem(second)).lower():
        return False
    return first == second or is_member(first + second) or ("_" in first) != ("_" in second)


def is_plain_call(node: Syntax) -> bool:
    """`f(x, y)`, and not `a(b + c)` or `f'(x)`."""
    return called_with_variables(node) is not None


def is_name(node: Syntax) -> bool:
    return subject_of(node, explicit=False) is not None


def is_zero(node: Syntax) -> bool:
    return node.base.text in ("0", names.ZERO)


def is_squared_name(node: Syntax) -> bool:
    use = names.use_of(node)
    return use is not None and is_squared(use)


def is_call(node: Syntax) -> bool:
    """`f(x + 1)`, `p(y \\mid m)` or `\\log p(y)`, and not a product of brackets."""
    parts = node.parts[node.parts[0].kind == "function" :] if node.kind == "product" else ()
    return len(parts) == 2 and bool(names.use_of(parts[0])) and parts[1].is_bracket("(", "[", "\\{")


def is_head(node: Syntax) -> bool:
    """Whether an equation with this left side may only say what it stands for."""
    return is_name(node) or is_squared_name(node) or is_call(node)


def defines_function(left: Syntax, right: Syntax) -> bool:
    call = called_with_variables(left)
    return call is not None and bool(symbols_in(*call[1]).keys() & symbols_in(right).keys())


def size(node: Syntax) -> int:
    return sum(not part.parts and bool(part.text) for part in node.walk())


def replaced(node: Syntax, old: Syntax, new: Syntax) -> Syntax:
    """`node` with `new` wherever `old` stands for a value of its own."""
    if node.tex == old.tex:
        return new
    if not node.parts or old.tex not in node.tex or names.use_of(node):
        return node
    parts = list(_in_product(node.parts, old, new) if node.kind == "product" else node.parts)
    stands_alone = node.kind in ("bracket", "frac", "root", "row", "list", "binom")
    for position, part in enumerate(parts):
        if part.tex == old.tex and not stands_alone:
            parts[position] = bracketed(new)
        elif part in node.parts:
            parts[position] = replaced(part, old, new)
    return node.with_parts(parts)


def _in_product(factors: tuple[Syntax, ...], old: Syntax, new: Syntax) -> Iterator[Syntax]:
    """A call may stand anywhere among factors, and a sum only last, since it reaches on."""
    wanted = [part.tex for part in old.items("product")]
    position, count = 0, len(wanted)
    while position < len(factors):
        run = factors[position : position + count]
        is_last = position + count == len(factors)
        is_two = is_call(old) and count == 2
        is_raised = is_two and run[-1].kind == "script" and not run[-1].sub
        found = [*(x.tex for x in run[:-1]), (run[-1].base if is_raised else run[-1]).tex]
        reaches = old.parts and old.parts[0].base.kind == "function"
        before = factors[position - 1] if position else None
        if found == wanted and (is_two or (reaches and is_last)) and _is_apart(before):
            if before and names.use_of(before):
                yield leaf("times", "\\cdot", old.span)
            value = bracketed(new)
            yield run[-1].with_parts([value, *run[-1].parts[1:]]) if is_raised else value
            position += count
        else:
            yield factors[position]
            position += 1


def _is_apart(before: Syntax | None) -> bool:
    """False after a `d` or a slash, which would take a bracket otherwise than what it holds."""
    return before is None or before.base.text not in (*names.DIFFERENTIALS, "/", "partial")


def calls_among(node: Syntax) -> Iterator[tuple[Syntax, Syntax]]:
    """Each name among a product's factors that has a bracket after it, with that bracket."""
    for head, after in pairwise(node.parts if node.kind == "product" else ()):
        use = names.use_of(head)
        is_raised = use and any(x is not use.mark and x.tex != "'" for x in use.sups)
        if use and not is_raised and after.base.is_bracket("(", "[", "\\{"):
            yield head, after


def is_costly(step: Link) -> bool:
    """Whether it has an integral, a series or a limit to compute."""
    return bool(_COSTLY.search(step.tex))


def has_dots(node: Syntax) -> bool:
    return any(part.kind == "dots" for part in node.walk())


def hides_dependence(side: Syntax) -> bool:
    """Whether it matters what a call depends on: under a derivative, or beside dots or an `O`."""
    return bool(_ORDER.search(side.tex)) or any(
        node.kind in ("dots", "at")
        or node.base.text in ("partial", "nabla", "\\mathrm{d}")
        or (node.kind == "frac" and node.parts[0].items("product")[0].base.text == "d")
        or (node.base.kind == "bracket" and "'" in (x.tex for x in node.sups))
        for node in side.walk()
    )


def indices_in(*sides: Syntax) -> set[str]:
    """The letters that sums and products run over."""
    nodes = (node for side in sides for node in side.walk())
    limits = [x.sub for x in nodes if x.base.text in ("sum", "prod") and x.sub]
    return {x.text for limit in limits for x in bound_by(limit).walk() if x.kind == "name"}


def bound_by(limit: Syntax) -> Syntax:
    """The `i` of `i = k + 1`; of anything less plain, all of it."""
    is_plain = limit.kind == "chain" and len(limit.parts) == 3 and limit.parts[0].kind == "name"
    return limit.parts[0] if is_plain else limit


def bound_in(*sides: Syntax) -> set[str]:
    """The symbols that a sum, a limit, an integral or a derivative may run over."""
    bound: set[str] = set()
    for node in (part for side in sides for part in side.walk()):
        if node.base.kind == "function" and node.sub and node.base.text != "ln":
            bound.update(symbols_in(bound_by(node.sub)))
        if node.kind == "integral":
            bound.update(symbols_in(node.parts[-1]))
        for before, after in pairwise(node.parts if node.kind == "product" else ()):
            if before.base.text in (*names.DIFFERENTIALS, "partial"):
                bound.update(symbols_in(after))
    return bound


def spelling(node: Syntax) -> list[str]:
    """The letters, numbers and minus signs of an expression, without what groups them."""
    kinds = ("name", "number", "function", "minus", "accent", "mark")
    return [part.text or part.kind for part in node.walk() if part.kind in kinds]


def leaves(node: Syntax) -> Counter[str]:
    """Its spelling, in whatever order."""
    return Counter(spelling(node))
