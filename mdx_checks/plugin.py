"""The MkDocs plugin: installs the extension, holds back failing pages and reports once."""

import atexit
import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mkdocs.config.base import ConfigErrors, ConfigWarnings
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.plugins import BasePlugin, event_priority, get_plugin_logger
from mkdocs.structure.files import Files
from mkdocs.structure.pages import Page
from mkdocs.utils import get_relative_url

from mdx_checks.document.source import Source, UnreadableError
from mdx_checks.extension import ChecksExtension
from mdx_checks.model.settings import NAME, SettingsError, parse_settings
from mdx_checks.report import terminal
from mdx_checks.report.findings import Finding, in_order, summary, unreadable
from mdx_checks.running.cache import Cache
from mdx_checks.running.cpu import collect_rarely
from mdx_checks.site import assets
from mdx_checks.site.hosts import HostPage, SnippetWatch, mkdocs_file, mkdocs_page, mkdocs_path
from mdx_checks.site.output import slots
from mdx_checks.site.output.pages import Pages
from mdx_checks.site.outside.bypassed import check_if_bypassed
from mdx_checks.site.outside.site_macros import at_their_lines
from mdx_checks.site.rendering import Renderer

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer  # slow to load, and a build has no server

log = get_plugin_logger(NAME)
_TO_ENCRYPT = "html_to_encrypt"
# MkDocs takes about as long over this many pages as a worker takes to start.
_PAGES_OF_A_BUSY_BUILD = 50


class _Build:
    """What is gathered over one build, which mkdocs-static-i18n runs once for each language."""

    def __init__(self, root: Path) -> None:
        self.renderer = Renderer(Cache(root))
        self.unreadable: dict[Path | None, Finding] = {}
        self.progress = terminal.ProgressLine(sys.stderr, "pages")
        self.pages = self.stages_done = 0
        self.output = Pages(self.renderer)
        # Every page is kept until it is written, and each search for garbage would visit them all.
        self._collect_as_before = collect_rarely()

    def close(self) -> None:
        self.progress.clear()
        self.renderer.close()
        self._collect_as_before()


class ChecksPlugin(BasePlugin):  # type: ignore[type-arg,no-untyped-call]
    _serving = _dirty = False
    _build: _Build
    _extension: ChecksExtension

    def __init__(self) -> None:
        self._snippets = SnippetWatch()

    def load_config(
        self, options: dict[str, Any], config_file_path: str | None = None
    ) -> tuple[ConfigErrors, ConfigWarnings]:
        """The settings are read by the same code for the plugin, the extension and the command."""
        self.config = options
        try:
            parse_settings(options)
        except SettingsError as error:
            return [(NAME, error)], []
        return [], []

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._serving, self._dirty = command == "serve", dirty
        atexit.register(gc.freeze)  # Spares a last search for garbage, as the process ends.

    def on_config(self, config: MkDocsConfig) -> None:
        if not _in_another_language(config):
            self._build = _Build(mkdocs_file(config).parent)
        self._extension = ChecksExtension(**{**config.mdx_configs.get(NAME, {}), **self.config})
        self._extension.renderer = self._build.renderer
        others = [
            extension
            for extension in config["markdown_extensions"]
            if extension != NAME and not isinstance(extension, ChecksExtension)
        ]
        # In place, since markdown-exec may have kept the list.
        config["markdown_extensions"][:] = [*others, self._extension]

    @event_priority(-200)
    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        build, pages = self._build, files.documentation_pages()
        build.pages, build.stages_done = len(pages), 0
        # A server loads the maths core once, and then judges an edit sooner than a new worker.
        build.renderer.host_is_busy = len(pages) >= _PAGES_OF_A_BUSY_BUILD and not self._serving
        for file in pages:
            if not file.abs_src_path or file.generated_by:
                continue
            host = mkdocs_page(file, config)
            # `--dirty` looks only at a page's own file, but its verdicts rest on the settings and
            # on its snippets too. A page that has not been written is always built.
            if self._must_rebuild(host, config.docs_dir) and self._dirty:
                Path(file.abs_dest_path).unlink(missing_ok=True)

    def _must_rebuild(self, host: HostPage, docs_dir: str) -> bool:
        assert host.path
        try:
            source = Source.read(host.path, host.snippets)
        except UnreadableError as error:
            self._build.unreadable[host.path] = unreadable(error)
            return True
        self._snippets.add(source.included, docs_dir)
        return "///" in source.text

    @event_priority(100)
    def on_pre_page(self, page: Page, /, *, config: MkDocsConfig, files: Files) -> None:
        path = mkdocs_path(page.file, config)
        if path in self._build.unreadable:
            # MkDocs would stop here with a traceback. Other plugins still expect a path.
            page.file.content_string, page.file.abs_src_path = "", str(path)

    @event_priority(-200)
    def on_page_markdown(
        self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files
    ) -> None:
        host = mkdocs_page(page.file, config)
        self._extension.turn_to(host)
        self._build.output.urls[host.path] = page.url
        self._build.renderer.pages_left = max(self._build.pages - self._build.stages_done - 1, 0)

    @event_priority(-100)
    def on_page_content(self, html: str, /, *, page: Page, config: MkDocsConfig, **_: Any) -> None:
        host, settings = mkdocs_page(page.file, config), self._extension.settings
        check_if_bypassed(self._build.renderer, settings, host, page.markdown or "", html)
        self._extension.turn_to(None)
        self._advance()

    # Before search plugins read the content, and before mkdocs-encryptcontent seals its copy.
    @event_priority(100)
    def on_page_context(
        self, context: Any, /, *, page: Page, config: MkDocsConfig, **_: Any
    ) -> None:
        page.content = page.content and slots.without_tex(page.content)
        secret = getattr(page, "encryptcontent", {})
        if content := secret.get(_TO_ENCRYPT):
            path, root = mkdocs_path(page.file, config), get_relative_url(".", page.url)
            secret[_TO_ENCRYPT] = self._build.output.with_own_sheet(content, path, root)

    @event_priority(100)
    def on_post_page(self, output: str, /, *, page: Page, config: MkDocsConfig) -> str:
        build, path = self._build, mkdocs_path(page.file, config)
        file, root = Path(page.file.abs_dest_path), get_relative_url(".", page.url).rstrip("/")
        output, shown = build.output.fill(output, path, root)
        findings = build.renderer.findings([*shown, *build.renderer.jobs_of(path)])
        findings += [build.unreadable[path]] if path in build.unreadable else []
        self._advance()
        if findings and not self._serving:
            file.unlink(missing_ok=True)
            return ""
        return build.output.complete(output, file, root, shown, findings)

    def _advance(self) -> None:
        """Each page is counted half when it is read and half when it is written."""
        self._build.stages_done += 1
        self._build.progress(self._build.stages_done // 2, self._build.pages)

    # After mkdocs-static-i18n (-100) has built the other languages.
    @event_priority(-200)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        build, renderer = self._build, self._build.renderer
        build.progress.clear()
        if _in_another_language(config):
            return
        # Text with no page of its own, such as a blog's excerpt, repeats that of a page.
        jobs = list(
            {(job.host.path, job.name): job for job in renderer.jobs if job.host.path}.values()
        )
        findings = renderer.findings(jobs) or renderer.findings(renderer.jobs)
        findings = at_their_lines(findings, self._extension.settings)
        findings = in_order([*findings, *build.unreadable.values()])
        build.output.complete_the_rest(Path(config.site_dir), keep_failing=self._serving)
        build.close()
        if build.output.needs_assets:
            assets.publish(Path(config.site_dir), fonts=self._extension.settings.typeset)
        terminal.write_findings(findings, sys.stderr)
        blocks = sum(len(job.page.blocks) for job in jobs)
        steps = sum(job.steps or 0 for job in jobs)
        line = summary(blocks, steps, len(findings), renderer.seconds)
        if findings and not self._serving:
            raise PluginError(line)
        log.info(line)  # A warning would stop `mkdocs serve --strict`.

    def on_build_error(self, *, error: Exception) -> None:
        self.on_shutdown()

    def on_shutdown(self) -> None:
        if hasattr(self, "_build"):
            self._build.close()

    def on_serve(self, server: "LiveReloadServer", /, **_: Any) -> None:
        self._snippets.start(server)


def _in_another_language(config: MkDocsConfig) -> bool:
    return bool(getattr(config.plugins.get("i18n"), "building", False))
