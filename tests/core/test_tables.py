"""Every binder, form and habit has a true example."""

import pytest

from mdx_checks import check_latex
from mdx_checks.core.reading.language import ALL_FORMS, BINDERS, HABITS, LOOKALIKES

RECORDS = [*BINDERS.values(), *ALL_FORMS, *HABITS]


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.example)
def test_its_example_holds(record):
    assert check_latex(record.example, given=getattr(record, "given", ())).verdict == "holds"


@pytest.mark.parametrize(
    "record",
    [x for table in LOOKALIKES for records in table.by_kind.values() for x in records],
    ids=lambda record: record.example,
)
def test_a_lookalike_is_named_in_place_of_a_verdict(record):
    *given, tex = record.example.split(" ⊢ ")
    (step,) = check_latex(tex, given=given).steps
    assert step.verdict == "error"
    assert record.meaning in step.diagnostic.message
