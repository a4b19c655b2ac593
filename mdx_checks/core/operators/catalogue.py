"""Every operator and function, gathered from the modules that define them."""

from mdx_checks.core.graph.node import Operator
from mdx_checks.core.operators import (
    arithmetic,
    atoms,
    elementwise,
    indexing,
    integers,
    learning,
    matrix,
    norms,
    sequences,
    special_functions,
    spectral,
)
from mdx_checks.core.operators.function import Composite

_MODULES = (
    *(atoms, learning, arithmetic, elementwise, indexing, matrix, norms),
    *(special_functions, spectral, integers, sequences),
)
RECORDS: tuple[Operator | Composite, ...] = tuple(
    dict.fromkeys(
        record
        for module in _MODULES
        for record in (*vars(module).values(), *norms.SPECTRAL_FUNCTIONS.values())
        if isinstance(record, Operator | Composite)
    )
)
FUNCTIONS = {record.spellings[0]: record for record in RECORDS if record.spellings}
DERIVATIVES = frozenset(("nabla", "partial"))
SPELLINGS = {
    **{spelling: name for name, record in FUNCTIONS.items() for spelling in record.spellings},
    **{name: name for name in DERIVATIVES},
}
# Typed without a backslash, these are more likely to be products of letters.
NEVER_BARE = frozenset(
    ("Re", "Im", "rk", "tg", "sum", "prod", "asin", "acos", "atan", "inv", "sup", "inf")
)
