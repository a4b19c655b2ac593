"""Runs `pymdownx.snippets` itself, on lines that remember where they came from."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Self

from pymdownx.snippets import SnippetExtension, SnippetMissingError, SnippetPreprocessor

from mdx_checks.document.margins import TAB_WIDTH
from mdx_checks.document.source import Origin, UnreadableError, read_origins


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
    def read_lines(self, path: str) -> list[str]:
        origins = read_origins(Path(path), self.encoding)
        lines: list[str] = [_Traced.of(origin.text, origin) for origin in origins]
        return [] if lines == [""] else lines

    def dedent(self, lines: list[str]) -> list[str]:
        return [
            _Traced.of(new, old.origin) if isinstance(old, _Traced) else new
            for old, new in zip(lines, super().dedent(lines), strict=False)
        ]


def include(page: Sequence[Origin], options: Mapping[str, Any]) -> tuple[list[str], list[Origin]]:
    """The page's lines with its snippets in place, and the origin of each."""
    config = {**SnippetExtension().getConfigs(), **options}
    try:
        lines = _TracingPreprocessor(config, SimpleNamespace(tab_length=TAB_WIDTH)).run(
            [_Traced.of(origin.text, origin) for origin in page]
        )
    except (SnippetMissingError, OSError, ValueError) as error:
        raise UnreadableError(page[0].path, OSError(0, str(error))) from error
    origin, origins = page[0], []
    for line in lines or [""]:
        # A downloaded or unescaped line has no origin of its own.
        origin = getattr(line, "origin", origin)
        origins.append(origin)
    return [str(line) for line in lines or [""]], origins
