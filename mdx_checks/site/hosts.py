"""Which page a host is converting. Python-Markdown does not say, but each host leaves a trace."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mdx_checks.document.source import SNIPPETS, Source, UnreadableError, origins_of
from mdx_checks.running.project import config_file_in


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
        Path(file.abs_src_path or Path(config.docs_dir, file.src_uri)),
        mkdocs_file(config),
        # mkdocs-static-i18n gives each file a locale.
        meta.get("lang") or getattr(file, "locale", None),
        config.theme.get("language") or config.theme.get("locale"),
        _snippets(config),
    )


def mkdocs_file(config: Any) -> Path:
    return Path(config.config_file_path or "mkdocs.yml").absolute()


def _zensical_page(context: Any) -> HostPage:
    config, root = context.config, Path(context.config["root_dir"])
    path = root / config["docs_dir"] / context.page.path
    config_file = config_file_in(root)
    language = config["theme"].get("language")
    return HostPage(path, config_file, context.page.meta.get("lang"), language, _snippets(config))


def _snippets(config: Any) -> Mapping[str, Any] | None:
    if SNIPPETS not in config["markdown_extensions"]:
        return None
    # The host does the downloading, and reports a snippet that is missing.
    return {**config["mdx_configs"].get(SNIPPETS, {}), "url_download": False, "check_paths": False}
