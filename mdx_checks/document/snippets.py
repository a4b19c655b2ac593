"""Runs `pymdownx.snippets` itself, on lines that remember where they came from."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

from pymdownx.snippets import SnippetExtension, SnippetMissingError, SnippetPreprocessor

from mdx_checks.document.margins import TAB_WIDTH
from mdx_checks.document.origins import (
    Origin,
    UnreadableError,
    absolute,
    matching_lines,
    origins_of,
    read_text,
)


class _Traced(str):
    """A line that keeps its origin when it is indented."""

    origin: Origin

    @classmethod
    def of(cls, text: str, origin: Origin) -> Self:
        line = cls(text)
        line.origin = origin
        return line

    def __radd__(self, indent: str) -> "_Traced":
        return _Traced.of("".join((indent, self)), self.origin)


class _TracingPreprocessor(SnippetPreprocessor):  # type: ignore[misc]
    """Overrides only methods that every version since PyMdown 10.0 has.

    The library finds a file, reads it, selects lines and parses them, in that order. So lines with
    no origin yet come from the file that was found last.
    """

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(config, SimpleNamespace(tab_length=TAB_WIDTH))
        self.files: set[Path] = set()
        self._found: list[Origin] = []

    def get_snippet_path(self, path: str) -> str | None:
        found: str | None = super().get_snippet_path(path)
        if found:
            file = absolute(Path(found))
            self._found = origins_of(file, read_text(file, self.encoding))
            self.files.add(file)
        return found

    def extract_section(self, section: str, lines: list[str]) -> list[str]:
        return list(super().extract_section(section, self._traced(lines)))

    def parse_snippets(self, lines: list[str], *others: Any, **options: Any) -> list[str]:
        return list(super().parse_snippets(self._traced(lines), *others, **options))

    def _traced(self, lines: list[str]) -> list[str]:
        found, self._found = self._found, []
        if not found:
            return lines
        indices = matching_lines([origin.text for origin in found], lines)
        return [_Traced.of(line, found[at]) for line, at in zip(lines, indices, strict=True)]

    def dedent(self, lines: list[str]) -> list[str]:
        return [
            _Traced.of(new, old.origin) if isinstance(old, _Traced) else new
            for old, new in zip(lines, super().dedent(lines), strict=False)
        ]


def include(
    page: Sequence[Origin], options: Mapping[str, Any]
) -> tuple[list[str], list[Origin], set[Path]]:
    """The page's lines with its snippets in place, the origin of each, and the snippets' files."""
    preprocessor = _TracingPreprocessor({**SnippetExtension().getConfigs(), **options})
    try:
        lines = preprocessor.run([_Traced.of(origin.text, origin) for origin in page])
    except (SnippetMissingError, OSError, ValueError) as error:
        raise UnreadableError(page[0].path, OSError(0, str(error))) from error
    origin, origins = page[0], []
    for line in lines or [""]:
        # A downloaded or unescaped line has no origin of its own.
        origin = getattr(line, "origin", origin)
        origins.append(origin)
    return [str(line) for line in lines or [""]], origins, preprocessor.files
