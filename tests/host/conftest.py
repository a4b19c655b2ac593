import signal

import pytest

from mdx_checks.running import answers as verdicts
from tests.host.sites import Site


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("FORCE_COLOR", "NO_COLOR", "GITHUB_WORKSPACE"):
        monkeypatch.delenv(name, raising=False)
    return Site(tmp_path)


@pytest.fixture
def judged(monkeypatch):
    """The problems that reach the maths core from now on."""
    problems, judge = [], verdicts.judge
    monkeypatch.setattr(
        verdicts, "judge", lambda problem: problems.append(problem) or judge(problem)
    )
    return problems


@pytest.fixture(autouse=True, scope="session")
def _interruptible():
    """A shell's background job ignores Ctrl-C, and so would the servers that these tests stop."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
