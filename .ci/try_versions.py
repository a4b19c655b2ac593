"""Runs the tests that lean on other packages, in a new environment made by the running Python.

Usage: python .ci/try_versions.py {oldest,newest} [wheel]

`oldest` installs the lowest version of each dependency that pyproject.toml allows, and `newest`
the versions in constraints.txt.
"""

import os
import re
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLS = ("jsonschema", "pytest")
TESTS = (
    "tests/core/test_cases.py",
    "tests/host/test_agreement.py",
    "tests/host/test_cache.py",
    "tests/host/test_command_line.py",
    "tests/host/test_hosts.py",
    "tests/host/test_notebooks.py",
    "tests/host/test_scope.py",
    "tests/typeset/test_worker.py",
)
LOWEST = re.compile(r"([\w-]+)>=([\d.]+)")


def oldest_versions() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = []
    for dependency in project["dependencies"]:
        if not (lowest := LOWEST.match(dependency)):
            sys.exit(f"pyproject.toml gives no lowest version of {dependency}")
        pins.append("==".join(lowest.groups()))
    return pins


def main(end: str = "", package: str = ".") -> int | str | None:
    if end not in ("oldest", "newest"):
        return __doc__
    versions = oldest_versions() if end == "oldest" else ["--constraint=constraints.txt"]
    print(f"The {end} versions, on Python {sys.version.split()[0]}", flush=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        python = Path(folder, "Scripts" if os.name == "nt" else "bin", "python")
        for command in (
            ["pip", "install", "-q", package, *TOOLS, *versions],
            ["pytest", "-q", *TESTS],
        ):
            if status := subprocess.run([python, "-m", *command], cwd=ROOT).returncode:
                return status
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
