"""Which page a host is converting. Python-Markdown does not say, but each host leaves a trace."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mdx_checks.document.source import SNIPPETS, Source, UnreadableError, origins_of


class HostPage(NamedTuple):
    """`root` is the folder of the site's configuration; `snippets` are those options, if any."""

    path: Path | None = None
    root: Path | None = None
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
        site_root(config),
        # mkdocs-static-i18n gives each file a locale.
        meta.get("lang") or getattr(file, "locale", None),
        config.theme.get("language") or config.theme.get("locale"),
        _snippets(config),
    )


def site_root(config: Any) -> Path:
    return Path(config.config_file_path or "mkdocs.yml").absolute().parent


def _zensical_page(context: Any) -> HostPage:
    config, root = context.config, Path(context.config["root_dir"])
    path = root / config["docs_dir"] / context.page.path
    language = config["theme"].get("language")
    return HostPage(path, root, context.page.meta.get("lang"), language, _snippets(config))


def _snippets(config: Any) -> Mapping[str, Any] | None:
    if SNIPPETS not in config["markdown_extensions"]:
        return None
    # The host does the downloading, and reports a snippet that is missing.
    return {**config["mdx_configs"].get(SNIPPETS, {}), "url_download": False, "check_paths": False}
