"""Every binder, form and habit has a true example."""

import pytest

from mdx_checks import check_latex
from mdx_checks.core.reading.language import ALL_FORMS, BINDERS, HABITS

RECORDS = [*BINDERS.values(), *ALL_FORMS, *HABITS]


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.example)
def test_its_example_holds(record):
    assert check_latex(record.example, given=getattr(record, "given", ())).verdict == "holds"
