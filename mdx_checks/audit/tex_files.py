"""A `.tex` file with its `\\input`s and macros. Nothing in it is run."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from mdx_checks.audit.dialects import blanked
from mdx_checks.document import margins
from mdx_checks.document.delimiters import ALL_DELIMITERS
from mdx_checks.document.inline import Below, InlineReader
from mdx_checks.document.margins import Line
from mdx_checks.document.origins import Origin, UnreadableError, absolute, origins_of, read_text
from mdx_checks.document.page import Extent, Page
from mdx_checks.document.source import Source

SUFFIX = ".tex"

_UNSEEN = re.compile(
    r"""(?P<seen>\\[\\%])
    | %[^\n]*
    | \\verb\*?(?P<bar>[^A-Za-z\s])[^\n]*?(?P=bar)
    | \\begin\{(?P<name>[Vv]erbatim\*?|comment|lstlisting|minted|tikzpicture)\}
      .*?(?:\\end\{(?P=name)\}|\Z)
    | \\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)
    | \\end\{document\}.*
    | `""",
    re.VERBOSE | re.DOTALL,
)
_INPUT = re.compile(
    r"\\(?P<command>input|include|subfile|usepackage)\b\s*(?:\[[^\]]*\])?"
    r"(?:\{(?P<names>[^{}#\\]+)\}|(?P<name>[\w./-]+))"
)
_DEFINER = re.compile(
    r"\\(?P<definer>(?:re)?newcommand|providecommand|DeclareRobustCommand|DeclareMathOperator"
    r"|DeclarePairedDelimiter|[gex]?def)\*?\s*(?:\{\s*(?P<braced>\\[A-Za-z]+)\s*\}"
    r"|(?P<bare>\\[A-Za-z]+))(?P<arguments>(?:\s*(?:\[[^\]\n]*\]|#\d))*)\s*(?=\{)"
    r"|\\let\s*\\[A-Za-z]+\s*=?\s*\\[A-Za-z]+"
)
_BRACE = re.compile(r"\\.|[{}]")
_SWITCH = re.compile(r"\{\s*\\(begin|end)\s*\{(?:equation|align|eqnarray|gather)\*?\}\s*\}")
_LONGEST_MACRO = 5_000
# What LaTeX's own macros, and its commonest packages', come to in a formula.
PRELUDE = (
    r"\newcommand{\ensuremath}[1]{#1}\newcommand{\xspace}{}\newcommand{\intertext}[1]{\\}"
    r"\newcommand{\shortintertext}[1]{\\}"
)


def read_tex(path: Path) -> tuple[Source, list[UnreadableError]]:
    """The file with what it inputs, and those of its inputs that cannot be read."""
    seen, errors = {path}, []

    def lines_of(file: Path) -> Iterator[Origin]:
        text = read_text(file)
        for origin, visible in zip(origins_of(file, text), _visible(text).split("\n"), strict=True):
            yield origin
            for other in _inputs(visible, path.parent, file.parent):
                if other not in seen:
                    seen.add(other)
                    try:
                        yield from lines_of(other)
                    except UnreadableError as error:
                        errors.append(error)

    source = Source.typed(list(lines_of(path)))
    source.included = seen - {path}
    return source, errors


def _inputs(line: str, *folders: Path) -> Iterator[Path]:
    """Only TeX is followed. A file that is not at hand is taken to be part of TeX itself."""
    for found in _INPUT.finditer(line):
        suffix = ".sty" if found["command"] == "usepackage" else SUFFIX
        for name in (found["names"] or found["name"]).split(","):
            files = [folder / (name.strip().removesuffix(suffix) + suffix) for folder in folders]
            yield from [absolute(file) for file in files if file.is_file()][:1]


def _visible(text: str) -> str:
    return _UNSEEN.sub(lambda found: found["seen"] or blanked(found[0]), text)


def definitions_in(text: str) -> Iterator[tuple[Extent, str]]:
    """The macros that are defined in running text, each as the reader knows definitions."""
    end = 0
    while found := _DEFINER.search(text, end):
        definer, name = found["definer"] or "", found["braced"] or found["bare"]
        end = _past_group(text, found.end()) if definer else found.end()
        body = text[found.end() : end]
        if not definer:
            tex = found[0]
        elif definer == "DeclarePairedDelimiter":
            middle, end = end, _past_group(text, end)
            closer = text[middle:end].strip()[1:-1]
            tex = f"\\def{name}#1{{\\left{body[1:-1]} #1 \\right{closer}}}"
        elif definer == "DeclareMathOperator":
            tex = f"\\{definer}{{{name}}}{body}"
        else:
            usual = "def" if definer.endswith("def") else "newcommand"
            tex = f"\\{usual}{name}{found['arguments']}{body}"
        yield Extent(found.start(), end), tex


def _past_group(text: str, start: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(text, start, start + _LONGEST_MACRO):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth <= 0:
            return brace.end()
    return start


def scan_tex(typed: str) -> tuple[Page, list[tuple[int, str]]]:
    """The maths of a document, and its macros with their offsets."""
    text = _visible(typed)
    definitions = list(definitions_in(text))
    letters = list(text)
    for (start, end), _ in definitions:
        letters[start:end] = blanked(text[start:end])
    text = "".join(letters)
    for _, tex in definitions:
        text = _with_switch(text, tex)

    def below(end: int) -> Iterator[Line]:
        return margins.lines_after(text, end, [])

    def paragraph(end: int) -> Iterator[Line]:
        # A line that held only a comment ends no paragraph.
        return takewhile(lambda line: not margins.is_blank(typed, line), below(end))

    page, reader, end = Page(text), InlineReader(text, ALL_DELIMITERS, ()), -1
    while end < len(text):
        line = margins.line_at(text, end + 1, [])
        maths, end = reader.read(line, Below(paragraph, paragraph, below), [])
        page.maths += maths
    return page, [(extent.start, tex) for extent, tex in definitions]


def _with_switch(text: str, definition: str) -> str:
    """Respell a macro that stands for `\\begin{equation}` or its end."""
    found = re.fullmatch(rf"\\[a-z]+(\\[A-Za-z]+){_SWITCH.pattern}", definition)
    if not found:
        return text
    delimiter = ("\\[" if found[2] == "begin" else "\\]").ljust(len(found[1]))
    return re.sub(rf"{re.escape(found[1])}(?![A-Za-z])", lambda _: delimiter, text)
