"""All the topics' tables, arranged for the stages that they drive."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from mdx_checks.core.context.introductions import Setting, setting_of
from mdx_checks.core.latex.cursor import Vocabulary
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.spellings import KNOWN_WORDS
from mdx_checks.core.latex.tidy import Token
from mdx_checks.core.limiting.analysis_topic import ANALYSIS
from mdx_checks.core.lower.builder import Rules
from mdx_checks.core.notation.lookalikes.chance import OF_CHANCE
from mdx_checks.core.notation.lookalikes.counting import OF_COUNTING
from mdx_checks.core.notation.lookalikes.geometry import OF_ARRAYS
from mdx_checks.core.notation.lookalikes.mappings import OF_FUNCTIONS
from mdx_checks.core.notation.lookalikes.school import OF_NUMBERS
from mdx_checks.core.notation.lookalikes.undeclared import OF_UNDECLARED
from mdx_checks.core.notation.optimal.extremes import OPTIMISATION
from mdx_checks.core.notation.special_calls import SPECIAL_FUNCTIONS
from mdx_checks.core.notation.spectra.spectral_calls import SPECTRA
from mdx_checks.core.notation.topic import ALGEBRA, Topic
from mdx_checks.core.notation.whole.number_theory import WHOLE_NUMBERS
from mdx_checks.core.operators.catalogue import NEVER_BARE, SPELLINGS
from mdx_checks.core.probability.probability_topic import PROBABILITY
from mdx_checks.core.resolve.expressions import RULES
from mdx_checks.core.resolve.resolver import Grammar

# Where two topics read the same thing, the earlier one is asked first.
TOPICS: tuple[Topic, ...] = (
    PROBABILITY,
    OPTIMISATION,
    WHOLE_NUMBERS,
    SPECIAL_FUNCTIONS,
    SPECTRA,
    ANALYSIS,
    ALGEBRA,
)
BINDERS = {binder.name: binder for topic in TOPICS for binder in topic.binders}
HABITS = tuple(habit for topic in TOPICS for habit in topic.habits)
STEP_RULES = tuple(rule for topic in TOPICS for rule in topic.steps)
ALL_FORMS = tuple(form for topic in TOPICS for form in topic.forms)
LOOKALIKES = (OF_NUMBERS, OF_ARRAYS, OF_FUNCTIONS, OF_COUNTING, OF_CHANCE, OF_UNDECLARED)


def _respelt(stage: str) -> Callable[[list[Token], Vocabulary], list[Token]]:
    habits = [(set(x.triggers.split()), x.rule) for x in HABITS if x.stage == stage]

    def respell(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
        present = {token.kind for token in tokens} | {token.text for token in tokens}
        for triggers, rule in habits:
            if not triggers.isdisjoint(present):
                tokens = rule(tokens, vocabulary)
        return tokens

    return respell


def _grammar() -> Grammar:
    habits, forms = defaultdict(list), defaultdict(list)
    for habit in HABITS:
        for kind in habit.triggers.split() if habit.stage == "syntax" else ():
            habits[kind].append(habit)
    for form in ALL_FORMS:
        for head in form.heads:
            forms[head].append(form)
    return Grammar(RULES, dict(habits), dict(forms))


def relinked(givens: list[Link], body: list[Link]) -> tuple[list[Link], list[Link]]:
    tex = " ".join([link.tex for link in (*givens, *body)])
    for habit in HABITS:
        if habit.stage == "links" and habit.triggers in tex:
            givens, body = habit.rule(givens, body)
    return givens, body


def prepared_setting(
    givens: Sequence[Link],
    body: Sequence[Link],
    conditions: Sequence[Link],
    not_new: frozenset[str],
) -> Setting:
    """As the first topic that claims the block has prepared it."""
    for topic in TOPICS:
        if found := topic.prepare and topic.prepare(givens, body, conditions, not_new):
            setting = setting_of(found.givens, found.body, not_new).assuming(found.conditions)
            return setting._replace(interpreter=found.interpreter)
    return setting_of(givens, body, not_new).assuming(conditions)


respell_formula = _respelt("formula")
VOCABULARY = Vocabulary(
    SPELLINGS | {spelling: x.name for x in BINDERS.values() for spelling in x.spellings},
    BINDERS,
    _respelt("clause"),
)
# The functions that are known without a backslash.
BARE_FUNCTIONS = frozenset((*VOCABULARY.functions, *KNOWN_WORDS, "arg")) - NEVER_BARE
GRAMMAR = _grammar()
LOWERING = Rules(
    {kind: rule for topic in TOPICS[::-1] for kind, rule in topic.rules.values.items()},
    {sign: rule for topic in TOPICS[::-1] for sign, rule in topic.rules.relations.items()},
)
