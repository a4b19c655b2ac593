import json

import pytest

from tests.host.sites import Site


class Notes(Site):
    """A folder of notes that is no site."""

    def __init__(self, root):
        self.root = root

    def steps(self, text=None, name="notes.md", *options):
        if text is not None:
            self.write(name, text)
        return json.loads(self.command("audit", ".", "--format", "json", *options).output)["steps"]

    def findings(self, text, name="notes.md"):
        return [step["finding"] for step in self.steps(text, name)]

    def last(self, text):
        return self.steps(text)[-1]

    def read(self, name="notes.md"):
        return (self.root / name).read_bytes().decode()


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("FORCE_COLOR", "NO_COLOR", "GITHUB_WORKSPACE"):
        monkeypatch.delenv(name, raising=False)
    return Notes(tmp_path)
