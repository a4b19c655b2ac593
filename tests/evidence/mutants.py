"""The slips that authors make, applied to the text of a formula one at a time."""

import re
from dataclasses import replace
from typing import NamedTuple

from mdx_checks.model.problem import Problem

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
# Notes, labels, spacing and names: a change there would be no change to the maths.
_NOT_MATHS = re.compile(
    rf"\\begin\{{(?:array|alignat\*?|alignedat)\}}\s*{_GROUP}"
    rf"|\\(?:text|textrm|mbox|tag|label|begin|end|[hv]space|[hv]?phantom|color|textcolor"
    rf"|operatorname|mathop|mathbb)\*?\s*{_GROUP}"
    r"|\\mathrm\{[A-Za-z]{2,}\}|(?<!\\)%.*|\\\\\[[^\]]*\]|\\q?quad\s*\{?\([\d.]+\)"
    r"|\\(?:newcommand|def|DeclareMathOperator).*"
    r"|(?<![\\A-Za-z])(?:log|ln|exp|tr|loss|d i s t)"
)
_TURN = r"(?:T|H|\\top|\\intercal|\\math(?:rm|sf)\s*(?:T|\{T\})|\\rm T)"
_TRANSPOSE = re.compile(rf"\^\s*(?:{_TURN}|\{{\s*{_TURN}\s*\}})")
_SUBSCRIPT = re.compile(rf"_\s*(?:{_GROUP}|\w)|\^\{{(?:\(\w\)|\[\w\])\}}")
_INDEX = re.compile(r"(?<![\\A-Za-z])[a-z]{1,2}(?![A-Za-z])")
_GREEK = (
    "alpha|beta|gamma|delta|varepsilon|epsilon|eta|theta|lambda|mu|nu|pi|rho|sigma|tau|phi|psi"
    "|Lambda|Sigma|Phi|Psi|Omega"
)
_STYLE = r"\\(?:mathbf|textbf|boldsymbol|bm|pmb|vec|hat|bar|tilde|overline)"
_LETTER = re.compile(
    rf"{_STYLE}\s*(?:{_GROUP}|\\[A-Za-z]+|\w)|\{{\\bf \w\}}"
    rf"|\\(?:{_GREEK})(?![A-Za-z])|d?[A-Z]|[a-z]"
)
_SCRIPTS = re.compile(rf"(?:\s*[_^]\s*(?:{_GROUP}|\\[A-Za-z]+(?:{_GROUP})?|[\w+*])|')*")
_OPENING = re.compile(r"(?:\\left|\\[bB]igg?l?)?\s*\(")
_BETWEEN_FACTORS = re.compile(r"(?:\s|\\,|\\cdot(?!s)|\\otimes|\\odot|\\circ)*")
_SKIPPED = re.compile(r"\\[A-Za-z]+|\\.|[_^]\s*\w|.", re.DOTALL)


class Mutant(NamedTuple):
    source: str
    kind: str
    original: Problem
    problem: Problem
    change: str

    @property
    def name(self):
        return f"{self.source}: {self.change}"


def dropped_transposes(maths):
    for match in _TRANSPOSE.finditer(maths):
        yield *match.span(), " "
    for match in re.finditer(rf"(?<=\^\{{-){_TURN}", maths):
        yield *match.span(), "1"


def flipped_signs(maths):
    for match in re.finditer(r"(?<!\^)(?<!\^\{)\+|[-−]", maths):
        yield *match.span(), "-" if match[0] == "+" else "+"


def changed_coefficients(maths):
    """Exponents too."""
    for match in re.finditer(r"\d", _SUBSCRIPT.sub(_blank, maths)):
        yield *match.span(), str(int(match[0]) % 9 + 1)


def changed_indices(maths):
    places = []
    for script in _SUBSCRIPT.finditer(maths):
        for run in _INDEX.finditer(maths, *script.span()):
            places += range(*run.span())
            if len(set(run[0])) == 2:
                yield *run.span(), run[0][::-1]
        # The 2 of a norm, and the first term of a sum, are not indices but are as easily mistyped.
        for digit in re.compile(r"\d").finditer(maths, *script.span()):
            yield *digit.span(), "2" if digit[0] == "1" else "1"
    letters = sorted({maths[at] for at in places})
    for at in places if len(letters) > 1 else ():
        yield at, at + 1, letters[letters.index(maths[at]) - 1]


def moved_limits(maths):
    """The start of a series or an integral, by one."""
    for match in re.finditer(r"\\(?:int|sum|prod)_\{?(?:\w\s*(?:=|\\ge)\s*)?(\d)", maths):
        if "int" in match[0] or r"\infty" in maths[match.end() : match.end() + 12]:
            yield *match.span(1), str(int(match[1]) + 1)


def lost_jacobians(maths):
    """The factor that stands just before a differential."""
    factor = rf"(?:[a-z]'?\(\w\)|(?<=[\s,)])[a-z]|e\^{_GROUP})"
    for match in re.finditer(rf"({factor})\s*(?:\\[,;]\s*)?(?:d|\\mathrm\{{d\}})\s?[a-z\\]", maths):
        if r"\int" in maths[: match.start()]:
            yield *match.span(1), r"\cdot 1"


def lost_boundary_terms(maths):
    limits = rf"_(?:{_GROUP}|\w)\^(?:{_GROUP}|\\\w+|\w)"
    for match in re.finditer(rf"\\left[\[.](?:(?!\\left).)*?\\right[\]|]{limits}", maths):
        yield *match.span(), "0"


def wrong_last_coefficients(maths):
    """Of the term before a remainder or the final dots."""
    for match in re.finditer(
        r"[+-](?=[^+-]*\+\s*(?:[Oo]\(|\\mathcal\{O|\\[cl]?dots\s*(?:=|$)))", maths
    ):
        yield match.end(), match.end(), r" 2 \cdot "


def swapped_factors(maths):
    maths = _SUBSCRIPT.sub(lambda match: "_{" + "#" * (len(match[0]) - 3) + "}"
                           if len(match[0]) > 2 else match[0], maths)  # fmt: skip
    start = 0
    while start < len(maths):
        if middle := _end_of_factor(maths, start):
            second = _BETWEEN_FACTORS.match(maths, middle).end()
            end = _end_of_factor(maths, second)
            if end and maths[start:middle] != "d":
                yield start, end, (slice(second, end), slice(middle, second), slice(start, middle))
        start = (_LETTER.match(maths, start) or _SKIPPED.match(maths, start)).end()


def _end_of_factor(maths, start):
    if letter := _LETTER.match(maths, start):
        return _SCRIPTS.match(maths, letter.end()).end()
    opening = _OPENING.match(maths, start)
    if not opening or maths[start].isspace() or re.search(r"(left|igg?l?)\s*$", maths[:start]):
        return None
    depth = 0
    for at in range(opening.end() - 1, len(maths)):
        depth += (maths[at] == "(") - (maths[at] == ")")
        if not depth:
            return _SCRIPTS.match(maths, at + 1).end()
    return None


def _blank(match):
    return "#" * len(match[0])


def swapped_extremes(maths):
    """The least for the greatest, and a divisor for a multiple."""
    others = {"max": "min", "min": "max", "sup": "inf", "inf": "sup", "gcd": "operatorname{lcm}"}
    for match in re.finditer(r"(?<=\\)(?:max|min|sup|inf|gcd)(?![a-z])", maths):
        yield *match.span(), others[match[0]]


def swapped_spectra(maths):
    """An eigenvalue for a singular value, and the reverse."""
    for match in re.finditer(rf"\\(lambda|sigma)(?=_(?:{_GROUP}|\w)\()", maths):
        yield *match.span(1), "sigma" if match[1] == "lambda" else "lambda"


KINDS = {
    "swap an extreme": swapped_extremes,
    "swap a spectrum": swapped_spectra,
    "move a limit": moved_limits,
    "lose a Jacobian": lost_jacobians,
    "lose a boundary term": lost_boundary_terms,
    "double a last term": wrong_last_coefficients,
    "drop a transpose": dropped_transposes,
    "flip a sign": flipped_signs,
    "swap two factors": swapped_factors,
    "change a coefficient": changed_coefficients,
    "change an index": changed_indices,
}


def mutants_of(source, problem, kinds=KINDS):
    """Each differs from `problem`, and from the others, by more than spaces."""
    for number, formula in enumerate(problem.body):
        tex = formula.tex
        seen = {"".join(tex.split())}
        for kind, edits in kinds.items():
            for start, end, new in edits(_NOT_MATHS.sub(_blank, tex)):
                text = new if isinstance(new, str) else " " + " ".join(tex[x] for x in new) + " "
                changed = tex[:start] + text + tex[end:]
                if (squeezed := "".join(changed.split())) in seen:
                    continue
                seen.add(squeezed)
                body = list(problem.body)
                body[number] = formula._replace(tex=changed)
                before, after = tex[max(0, start - 8) : start], tex[end : end + 8]
                edit = f"«{tex[start:end].strip()}→{text.strip()}»"
                change = " ".join((before + edit + after).split())
                yield Mutant(source, kind, problem, replace(problem, body=tuple(body)), change)
