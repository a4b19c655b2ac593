"""Completes the HTML pages of one build: their slots, style sheets, script and banner."""

from collections.abc import Sequence
from pathlib import Path
from posixpath import relpath

from mdx_checks.report.findings import Finding
from mdx_checks.site import assets, marks
from mdx_checks.site.output import slots
from mdx_checks.site.rendering import Job, Renderer

# Where the content ends, in the themes that say. Instant navigation swaps only what lies within.
_ENDS_OF_CONTENT = ("</main>", "</section>", "</body>")


class Pages:
    """`urls` has each source's URL in the site. `root` is always a page's URL for the site."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self.urls: dict[Path | None, str] = {}
        self.needs_assets = False
        self._written: set[Path] = set()

    def fill(self, html: str, source: Path | None, root: str) -> tuple[str, list[Job]]:
        def home(job: Job) -> str | None:
            path = job.host.path
            return None if path == source else f"{root}/{self.urls.get(path, '')}"

        return self._renderer.fill(html, home)

    def with_own_sheet(self, content: str, source: Path | None, root: str) -> str:
        """For content that will be encrypted: its sheet would tell which symbols it has."""
        content, shown = self.fill(content, source, root)
        self.needs_assets |= bool(shown)
        return content + assets.sheet(self._renderer.css(shown), root) if shown else content

    def complete(
        self, html: str, file: Path, root: str, shown: list[Job], findings: Sequence[Finding]
    ) -> str:
        """`html` has been filled from the jobs in `shown`."""
        self._written.add(file)
        head = ""
        if findings or shown:
            head = assets.sheet(self._renderer.css(shown), root)
            self._renderer.put_away(shown)
        if findings:
            head += assets.banner_sheet()
            html = _with_banner(html, marks.banner(findings))
        # Instant navigation runs only the scripts of the page by which the reader entered.
        if head or any(job.page.maths for job in self._renderer.jobs):
            self.needs_assets = True
            before, tag, after = html.partition("</head>")
            html = before + head + assets.script(root) + tag + after
        return html

    def complete_the_rest(self, site_dir: Path, keep_failing: bool) -> None:
        """The pages that other plugins wrote by themselves, such as the whole site for print."""
        for file in site_dir.rglob("*.html") if self._renderer.jobs else ():
            if file in self._written or slots.ATTRIBUTE.encode() not in file.read_bytes():
                continue
            root = relpath(".", file.parent.relative_to(site_dir).as_posix())
            html, shown = self.fill(file.read_text(encoding="utf-8"), None, root)
            findings = self._renderer.findings(shown)
            if findings and not keep_failing:
                file.unlink()
            elif shown:
                file.write_text(self.complete(html, file, root, shown, findings), encoding="utf-8")


def _with_banner(html: str, banner: str) -> str:
    """A theme may leave every tag out; then the end of the page does as well."""
    end = next((html.rfind(tag) for tag in _ENDS_OF_CONTENT if tag in html), len(html))
    return html[:end] + banner + html[end:]
