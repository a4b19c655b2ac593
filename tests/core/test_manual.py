"""The manual keeps up with the code."""

import re
from pathlib import Path

from mdx_checks.model import limits

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/manual/diagnostics.md").read_text(encoding="utf-8")
SOURCE = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "mdx_checks").rglob("*.py"))


def test_codes_and_entries_match():
    documented = set(re.findall(r"^\| `([a-z-]+)` \|", PAGE, re.MULTILINE))
    raised = set(
        re.findall(r'(?:MathError|Diagnostic|Fault|Finding|fault)\(\s*"([a-z-]+)"', SOURCE)
    )
    assert len(raised) > 30
    assert raised <= documented
    assert [code for code in documented if f'"{code}"' not in SOURCE] == []


def test_every_limit_is_stated():
    stated = PAGE.partition("## Limits")[2]
    values = {name: value for name, value in vars(limits).items() if name.isupper()}
    assert [name for name, value in values.items() if f" {value:,}" not in stated] == []
