"""Coverage-guided fuzzing of the maths core, starting from the corpus. Needs `atheris`.

    nice python -m tests.evidence.fuzz_judge FOLDER -max_total_time=600

An input is one formula to a line: hypotheses first, then the claim. FOLDER keeps the inputs that
reached new code, and in `failures/` the shortest input for each kind of failure. The run goes
on after a failure, so a clean run is one that leaves `failures/` empty.
"""

import random
import re
import sys
import time
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mdx_checks.core.latex", "mdx_checks.core.resolve"]):
    from tests.evidence.soundness import judge_soundly
    from tests.evidence.sources import corpus, problem_of

_SLOW_SECONDS = 5
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
SEEDS = [
    "\n".join(" ".join(formula.tex.split()) for formula in problem.formulas)
    for problem in corpus().values()
]


def splice(data, longest, seed):
    """Most changes to single bytes only misspell a command, so mostly move whole tokens."""
    generator = random.Random(seed)
    if generator.random() < 0.2:
        return atheris.Mutate(data, longest)
    tokens = _TOKEN.findall(data.decode(errors="replace"))
    donor = _TOKEN.findall(generator.choice(SEEDS)) if generator.random() < 0.7 else tokens
    at, start = (generator.randint(0, len(x)) for x in (tokens, donor))
    removed, added = (generator.choice((0, 1, 1, 1, 2, 4, 9)) for _ in range(2))
    tokens[at : at + removed] = donor[start : start + added]
    return "".join(tokens).encode()[:longest]


def main():
    folder = Path(sys.argv[1])
    inputs, failures = folder / "inputs", folder / "failures"
    for path in (inputs, failures):
        path.mkdir(parents=True, exist_ok=True)
    for number, text in enumerate(SEEDS):
        (inputs / f"seed-{number}").write_text(text, encoding="utf-8")

    def keep(name, data):
        path = failures / name
        if not path.exists() or len(data) < path.stat().st_size:
            path.write_bytes(data)

    def try_one(data):
        *given, tex = data.decode(errors="replace").split("\n")
        start = time.process_time()
        try:
            judge_soundly(problem_of(tex, given))
        except Exception as error:
            line = traceback.extract_tb(error.__traceback__)[-1].lineno
            keep("-".join([str(line), *re.findall("[A-Za-z]+", str(error))[:14]]), data)
        if (seconds := time.process_time() - start) > _SLOW_SECONDS:
            keep(f"slow-{seconds:.0f}s", data)

    arguments = [sys.argv[0], str(inputs), f"-artifact_prefix={failures}/", "-timeout=60"]
    atheris.Setup([*arguments, *sys.argv[2:]], try_one, custom_mutator=splice)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
