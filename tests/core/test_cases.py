"""Each line of cases/*.txt is `expected | hypotheses | formula`.

`expected` is a letter for each step (holds, refuted, assumed), or the code of an error.
Hypotheses are separated by `;;`, and may end with `layout: …`.
"""

from pathlib import Path

import pytest

from mdx_checks import check_latex


def cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if line and not line.startswith("#"):
                expected, rest = line.split(" |", 1)
                given, tex = rest.split(" | ", 1)
                yield pytest.param(expected.split(), given, tex, id=f"{path.stem}-{number}")


@pytest.mark.parametrize(("expected", "given", "tex"), list(cases()))
def test_case(expected, given, tex):
    given, _, layout = given.partition("layout: ")
    hypotheses = [part for part in given.split(";;") if part.strip()]
    judgement = check_latex(tex, given=hypotheses, layout=layout or None)
    faults = [*judgement.diagnostics, *(s.diagnostic for s in judgement.steps if s.diagnostic)]
    if judgement.verdict == "error":
        found = [next(x.code for x in faults if x.code != "refuted")]
    else:
        found = [step.verdict[0] for step in judgement.steps]
    assert found == expected, f"{given} ⊢ {tex}: {[fault.message for fault in faults]}"
