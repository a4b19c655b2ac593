"""Which page a host is converting. Python-Markdown does not say, but each host leaves a trace."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from mdx_checks.document.origins import UnreadableError, origins_of
from mdx_checks.document.source import SNIPPETS, Source
from mdx_checks.running.configuration import config_file_in
from mdx_checks.running.project import snippet_bases

# The same few are asked for at each stage of each page.
_path = cache(Path)


class HostPage(NamedTuple):
    """`snippets` are the options of `pymdownx.snippets`, if the site has it."""

    path: Path | None = None
    config_file: Path | None = None
    language_of_page: object = None
    language_of_site: object = None
    snippets: Mapping[str, Any] | None = None

    def source(self, text: str) -> Source:
        """Where each line of `text`, the page as Markdown was given it, was typed."""
        try:
            if self.path:
                return Source.read(self.path, self.snippets).changed_to(text.split("\n"))
        except UnreadableError:
            pass  # A plugin made the page, and it has no file.
        return Source.typed(origins_of(self.path or Path("<markdown>"), text))


def host_page(md: Any) -> HostPage:
    if "rendering_context" in md.preprocessors:
        return _zensical_page(md.preprocessors["rendering_context"])
    if "relpath" in md.treeprocessors and hasattr(links := md.treeprocessors["relpath"], "config"):
        return mkdocs_page(links.file, links.config)
    return HostPage()


def mkdocs_page(file: Any, config: Any) -> HostPage:
    meta = getattr(file.page, "meta", {})
    return HostPage(
        mkdocs_path(file, config),
        mkdocs_file(config),
        # mkdocs-static-i18n gives each file a locale.
        meta.get("lang") or getattr(file, "locale", None),
        config.theme.get("language") or config.theme.get("locale"),
        _snippets(config, config.docs_dir, file.src_uri),
    )


def mkdocs_path(file: Any, config: Any) -> Path:
    return _path(file.abs_src_path) if file.abs_src_path else Path(config.docs_dir, file.src_uri)


def mkdocs_file(config: Any) -> Path:
    return _path(config.config_file_path or "mkdocs.yml").absolute()


def _zensical_page(context: Any) -> HostPage:
    config, root = context.config, Path(context.config["root_dir"])
    path = root / config["docs_dir"] / context.page.path
    config_file = config_file_in(root)
    language = config["theme"].get("language")
    snippets = _snippets(config, path)
    return HostPage(path, config_file, context.page.meta.get("lang"), language, snippets)


def _snippets(config: Any, *page: str | Path) -> Mapping[str, Any] | None:
    if SNIPPETS not in config["markdown_extensions"]:
        return None
    options = config["mdx_configs"].get(SNIPPETS, {})
    # MkDocs gives a bare `!relative` its value only while it converts the page.
    bases = [
        str(Path(*page).parent if type(base).__name__ == "RelativeDirPlaceholder" else base)
        for base in snippet_bases(options)
    ]
    # The host does the downloading, and reports a snippet that is missing.
    return {**options, "base_path": bases, "url_download": False, "check_paths": False}


class SnippetWatch:
    """Has a preview server watch every snippet, also one that is first included after start-up."""

    def __init__(self) -> None:
        self._files: set[Path] = set()
        self._server: Any = None

    def add(self, files: Iterable[Path], docs_dir: str) -> None:
        """The host itself watches all of `docs_dir`."""
        self._watch({file for file in files if not file.is_relative_to(docs_dir)})

    def _watch(self, files: set[Path]) -> None:
        new = files - self._files
        self._files |= new
        for file in new if self._server else ():
            self._server.watch(str(file))

    def start(self, server: Any) -> None:
        """The server exists only after the first build."""
        files, self._files, self._server = self._files, set(), server
        self._watch(set(filter(Path.exists, files)))
