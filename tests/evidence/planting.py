"""Plant one slip in each true step of the corpus, and count how often a repair undoes it.

Run it as `python -m tests.evidence.planting`.
"""

import random
import tomllib
from collections import Counter
from pathlib import Path

from mdx_checks.core.judge import judge
from mdx_checks.core.latex.syntax import leaf, scripted
from mdx_checks.core.reading.outline import outline
from mdx_checks.model.problem import Formula, Problem

# The algebra: errata, textbook and wild cases, traps, and the normal equation.
_PARTS = ("*errata", "*textbook", "wild", "more-wild", "*traps", "normal-equation")
CORPUS = sorted(
    path for part in _PARTS for path in (Path(__file__).parents[1] / "corpus").glob(f"{part}.toml")
)


def problem_of(case, tex=None, more=()):
    givens = tuple(map(Formula, (*case.get("given", ()), *more)))
    return Problem(givens, (Formula((tex or case["tex"]).strip()),), case.get("layout"))


def cases(expect):
    for path in CORPUS:
        for case in tomllib.loads(path.read_text(encoding="utf-8"))["case"]:
            if case["expect"] == expect:
                yield case


def dropped(node, at):
    rest = node.parts[:at] + node.parts[at + 1 :]
    return rest[0] if len(rest) == 1 else node.with_parts(rest)


def slips(side, letters):
    """Each as its kind, a node of the side, and what to put in its place."""
    subscripts = [x for node in side.walk() if node.kind == "script" for x in node.parts[1].walk()]
    indices = {x.text for x in subscripts if x.kind == "name"}
    for node in side.walk():
        parts = node.parts
        if node.kind == "name" and node.text in letters:
            pool = indices if node.text in indices else letters - indices
            for other in sorted(pool - {node.text}):
                kind = "index" if node.text in indices else "letter"
                yield kind, node, leaf("name", other, node.span)
        elif node.kind == "number" and node.text.isdigit() and node not in subscripts:
            yield "number", node, leaf("number", str(int(node.text) + 1), node.span)
        elif node.kind == "minus":
            yield "sign", node, parts[0]
        elif node.kind == "sum":
            yield from (("term", node, dropped(node, at)) for at in range(len(parts)))
        elif node.kind == "script" and parts[0].kind == "function":
            if len(parts) == 3 and parts[2].kind == "name":
                yield "limit", parts[2], leaf("name", f"{parts[2].text} - 1", node.span)
        elif node.kind == "script" and len(parts) == 3:
            if parts[2].tex in ("2", "3", "-1", "T", "\\top"):
                kind = "transpose" if parts[2].tex in ("T", "\\top") else "power"
                yield kind, node, scripted(*parts[:2])
        elif node.kind == "root" or node.is_bracket("|"):
            yield "operator", node, parts[-1]
        elif node.kind == "product":
            yield from slips_in_a_product(node)


def slips_in_a_product(node):
    for at, part in enumerate(node.parts):
        if part.kind == "function":
            yield "operator", node, dropped(node, at)
        elif part.base.kind in ("name", "number"):
            yield "factor", node, dropped(node, at)
        elif part.is_bracket("(") and part.parts[0].kind == "sum":
            yield "bracket", part, part.parts[0]
        if at and all(x.base.kind == "name" for x in node.parts[at - 1 : at + 1]):
            swapped = (*node.parts[: at - 1], part, node.parts[at - 1], *node.parts[at + 1 :])
            yield "order", node, node.with_parts(swapped)


def planted(every=1):
    """For each kind and true step, one slip on the right side that the checker refutes."""
    generator = random.Random(0)
    for case in list(cases("holds"))[::every]:
        link = generator.choice(outline(problem_of(case)).body)
        if judge(problem_of(case, link.tex)).verdict != "holds":
            continue
        letters = {
            x.text for side in (link.left, link.right) for x in side.walk() if x.kind == "name"
        }
        by_kind = {}
        for kind, old, new in slips(link.right, letters - {"T", "d", "e", "\\mathrm{T}"}):
            by_kind.setdefault(kind, []).append(link.right.replacing(old, new))
        for kind, sides in by_kind.items():
            tex = f"{link.left.tex} {link.sign.text} {generator.choice(sides).tex}"
            judgement = judge(problem_of(case, tex))
            if judgement.verdict == "refuted" and len(judgement.steps) == 1:
                yield kind, case, tex, judgement.steps[0].repairs


if __name__ == "__main__":
    tried, found = Counter(), Counter()
    for kind, _, _, repairs in planted():
        tried[kind] += 1
        found[kind] += any(repair.is_edit for repair in repairs)
    for kind, count in tried.most_common():
        print(f"{kind}: {found[kind]} of {count}")
    print(f"all: {found.total()} of {tried.total()}")
