"""Runs a task in .venv, after installing there the pinned versions of what it needs.

Usage: python run.py {site,serve,test,lint,benchmark} [arguments for the task's last command]
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
MATHJAX = ROOT / "mdx_checks/site/typeset/mathjax"
RECIPES = (
    "pyproject.toml",
    "constraints.txt",
    "hatch_build.py",
    "mdx_checks/site/typeset/everyday.json",
    "mdx_checks/site/typeset/package-lock.json",
)
# The extra that each task needs, and its commands.
TASKS = {
    "site": ("site", ["mkdocs build --strict"]),
    "serve": ("site", ["mkdocs serve"]),
    "test": ("test", ["pytest -n auto --maxprocesses 4 --dist worksteal"]),
    "lint": ("dev", ["ruff check", "ruff format --check", "lint-imports", "mypy"]),
    "benchmark": ("site", ["python -m tests.benchmarks"]),
}


def call(program: str, *arguments: str) -> None:
    # Material otherwise opens each build with a notice about MkDocs 2, which is not used here.
    variables = os.environ | {"NO_MKDOCS_2_WARNING": "1"}
    subprocess.run([PROGRAMS / program, *arguments], cwd=ROOT, env=variables, check=True)


def install(extra: str) -> None:
    recipe = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in RECIPES))
    receipt = ENVIRONMENT / f"installed-{extra}-{recipe.hexdigest()[:16]}"
    if receipt.exists() and MATHJAX.exists():
        return
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    print(f"Installing .[{extra}] into {ENVIRONMENT}", flush=True)
    call("python", "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", f".[{extra}]")
    for old in ENVIRONMENT.glob(f"installed-{extra}-*"):
        old.unlink()
    receipt.touch()


def main(task: str = "", *arguments: str) -> int | str | None:
    if task not in TASKS:
        return __doc__
    extra, (*first, last) = TASKS[task]
    try:
        install(extra)
        for command in first:
            call(*command.split())
        call(*last.split(), *arguments)
    except subprocess.CalledProcessError as error:
        return error.returncode
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
