"""Finds the line of the configuration that holds a macro which MathJax rejects."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from mdx_checks.document.origins import Place, absolute
from mdx_checks.model.settings import NAME, Settings, SettingsError
from mdx_checks.report.findings import Finding
from mdx_checks.running.configuration import inheritance
from mdx_checks.site.typeset import TypesetterError, typeset_page

_CODE = "bad-macro"
_DEFINER = r"\\(?:(?:re)?newcommand|providecommand|g?def|let|DeclareMathOperator)(?![A-Za-z])"
_NEXT_DEFINITION = re.compile(rf"(?<=[\s}}])(?={_DEFINER})")
_DEFINED = re.compile(rf"{_DEFINER}\*?\s*\{{?\\([A-Za-z]+|.)")


def at_their_lines(findings: Iterable[Finding], settings: Settings) -> list[Finding]:
    """The findings, with those about the site's macros each moved to its definition."""
    findings = list(findings)
    about_macros = [finding for finding in findings if finding.code == _CODE]
    if about_macros:
        with suppress(OSError, ValueError, SettingsError, TypesetterError):
            about_macros = list(_rejected(settings, about_macros[0].place.path)) or about_macros
    return about_macros + [finding for finding in findings if finding.code != _CODE]


def _rejected(settings: Settings, config_file: Path) -> Iterator[Finding]:
    # One string may hold many definitions, and MathJax says only which string it rejects.
    faulty = {
        index for index, _ in typeset_page([], settings.macros, settings.packages).macro_errors
    }
    definitions = [
        definition.strip()
        for index, tex in enumerate(settings.macros)
        for definition in (_NEXT_DEFINITION.split(tex) if index in faulty else [tex])
    ]
    for index, reason in typeset_page([], definitions, settings.packages).macro_errors:
        message = f"MathJax rejects the macro `{definitions[index]}`: {reason}"
        place = _place_of(definitions[index], config_file)
        typed = (place.column - 1, len(place.row.rstrip()))
        yield Finding(_CODE, message, place, underline=typed, focus=typed)


def _place_of(definition: str, config_file: Path) -> Place:
    """Where the TeX stands as typed, or else the macro's name as a key."""
    first_row = definition.partition("\n")[0]
    # In double quotes, YAML and TOML have each backslash twice.
    patterns = [re.escape(first_row).replace(r"\\", r"\\{1,2}")]
    if defined := _DEFINED.match(definition):
        name = re.escape(defined[1])
        patterns.append(rf"""(?<![\w\\-])["']?\\{{0,2}}{name}["']?\s*[:=]""")
    files = [absolute(file) for file, _ in inheritance(config_file)]
    for pattern in patterns:
        for file in files:
            for number, row in _rows_from_macros(file):
                if found := re.search(pattern, row):
                    return Place(file, number, found.start() + 1, row)
    return Place(config_file, 1, 1, "")


def _rows_from_macros(file: Path) -> Iterator[tuple[int, str]]:
    """The rows from our `macros` setting on, without those that are comments."""
    ours = reached = False
    for number, row in enumerate(file.read_text(encoding="utf-8-sig").split("\n"), 1):
        if not row.lstrip().startswith("#"):
            ours = ours or NAME in row
            reached = reached or (ours and "macros" in row)
            if reached:
                yield number, row
