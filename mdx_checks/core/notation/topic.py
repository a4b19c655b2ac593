"""What one field of maths adds to the notation."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mdx_checks.core.graph.relation import Relation
from mdx_checks.core.latex.binder import Binder
from mdx_checks.core.latex.link import Link
from mdx_checks.core.lower.builder import Builder, Env, Interpreter, Rules
from mdx_checks.core.lower.values import BUILT_IN_RULES
from mdx_checks.core.notation.applications import APPLICATIONS
from mdx_checks.core.notation.forms import FORMS
from mdx_checks.core.notation.keystrokes import KEYSTROKES
from mdx_checks.core.notation.lookalikes.typed import TYPED
from mdx_checks.core.notation.named_sets import SIZE_OF_SET, Cardinality, cardinality_value
from mdx_checks.core.notation.phrases import PHRASES
from mdx_checks.core.notation.rewritings import REWRITINGS
from mdx_checks.core.notation.sums import SUMS
from mdx_checks.core.resolve.resolver import Form, Habit

# For a link whose meaning hangs on its neighbours, which are all the steps of the body, or all the
# hypotheses. It gives None to leave the link to the rule of its sign.
StepRule = Callable[[Builder, Link, Sequence[Link], Env], list[Relation] | None]


class Preparation(NamedTuple):
    """A block's links as a topic wants them read. The body keeps its number of steps."""

    givens: list[Link]
    body: list[Link]
    conditions: list[Link]
    interpreter: Callable[[Builder], Interpreter]


Prepare = Callable[
    [Sequence[Link], Sequence[Link], Sequence[Link], frozenset[str]], Preparation | None
]


class Topic(NamedTuple):
    """`rules` build the classes of tree node, and the relation signs, that it brings."""

    binders: Sequence[Binder] = ()
    forms: Sequence[Form] = ()
    habits: Sequence[Habit] = ()
    rules: Rules = Rules({}, {})
    steps: Sequence[StepRule] = ()
    # Gets the hypotheses, the steps, the conditions of a stage, and the names that are not new.
    prepare: Prepare | None = None


ALGEBRA = Topic(
    SUMS,
    FORMS,
    (*TYPED, *KEYSTROKES, *REWRITINGS, *PHRASES, *APPLICATIONS, SIZE_OF_SET),
    BUILT_IN_RULES._replace(values={**BUILT_IN_RULES.values, Cardinality: cardinality_value}),
)
