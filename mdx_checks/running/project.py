"""Finds a file's site: its settings, its snippets and which files are its pages."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mdx_checks.document.delimiters import ALL_DELIMITERS, ARITHMATEX, Delimiters
from mdx_checks.document.origins import absolute
from mdx_checks.document.source import SNIPPETS, is_notebook
from mdx_checks.model.settings import NAME, Settings, SettingsError, parse_settings
from mdx_checks.running.configuration import PAGE_FOLDER, config_file_in, load

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_GROUPS = ("group", "material/group")
_JUPYTER = "mkdocs-jupyter"
_TEMPLATES = "templates"


class Project(NamedTuple):
    """`has_checks` says that the site's build runs mdx_checks.

    `snippets` are the options of `pymdownx.snippets`, and `jupyter` those of mkdocs-jupyter.
    `generated` is the folder that the site is built into.
    """

    root: Path
    config_file: Path | None = None
    settings: Settings = Settings()
    has_checks: bool = False
    delimiters: Delimiters = ALL_DELIMITERS
    snippets: Mapping[str, Any] | None = None
    jupyter: Mapping[str, Any] | None = None
    docs_dir: Path | None = None
    generated: Path | None = None
    exclude_docs: str = ""
    draft_docs: str = ""

    def publishes(self, path: Path) -> bool:
        """Whether a file is a page of the site, or a folder is one that the site's pages are in."""
        if self.docs_dir is None or not path.is_relative_to(self.docs_dir):
            return False
        if self.jupyter and is_notebook(path) and not _converts(self.jupyter, path):
            return False
        parts = path.relative_to(self.docs_dir).parts
        if not parts:
            return True
        name = "/".join(parts) + "/" * path.is_dir()
        if self.draft_docs and _patterns(self.draft_docs).match_file(name):
            return False
        if not self.exclude_docs:  # MkDocs' own two patterns, without the time to load pathspec.
            return parts[:1] != (_TEMPLATES,) and not any(part[0] == "." for part in parts)
        return not _patterns(f".*\n/{_TEMPLATES}/\n{self.exclude_docs}").match_file(name)

    def leaves_out(self, path: Path) -> bool:
        """Whether the file is among the site's sources or its output, and yet is no page."""
        folders = filter(None, (self.docs_dir, self.generated))
        return any(map(path.is_relative_to, folders)) and not self.publishes(path)

    def snippets_for(self, page: Path) -> Mapping[str, Any] | None:
        if self.snippets is None:
            return None
        bases = [
            page.parent if base == PAGE_FOLDER else base for base in self.snippets["base_path"]
        ]
        return {**self.snippets, "base_path": bases}


class Projects:
    """Reads each configuration file once. With `config_file`, every file belongs to that site."""

    def __init__(self, config_file: Path | None = None) -> None:
        self._in = cache(_project_in)
        self.chosen = None
        if config_file:
            # `mkdocs build -f` looks for snippets from the working folder.
            file = absolute(config_file)
            self.chosen = _project_of(file, snippet_roots=(Path.cwd(), file.parent))

    def of(self, path: Path) -> Project:
        """The project of the nearest configuration file above `path`, which is absolute."""
        found = filter(None, map(self._in, path.parents))
        return self.chosen or next(found, None) or Project(Path.cwd())


def snippet_bases(options: Mapping[str, Any]) -> list[Any]:
    bases = options.get("base_path", ".")
    return list(bases) if isinstance(bases, list | tuple) else [bases]


@cache
def _patterns(lines: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(lines.splitlines())


def _converts(jupyter: Mapping[str, Any], notebook: Path) -> bool:
    def listed(option: str, default: list[str]) -> bool:
        return any(notebook.match(str(glob)) for glob in jupyter.get(option) or default if glob)

    return listed("include", ["*"]) and not listed("ignore", [])


def _project_in(root: Path) -> Project | None:
    file = config_file_in(root)
    return _project_of(file, snippet_roots=(root,)) if file else None


def _project_of(file: Path, snippet_roots: Sequence[Path]) -> Project:
    try:
        config, root = load(file), file.parent
        extensions = _by_name(_entries(config.get("markdown_extensions")))
        plugins = _by_name(_plugins(config.get("plugins")))
        if file.suffix == ".toml" and NAME in plugins and NAME not in extensions:
            raise SettingsError(
                f"Zensical never runs `{NAME}` as a plugin, so its build checks nothing: "
                f"move the settings to `[project.markdown_extensions.{NAME}]`"
            )
        options = extensions.get(NAME, {}) | plugins.get(NAME, {})
        options.pop("enabled", None)
        docs_dir = absolute(root / str(config.get("docs_dir", "docs")))
        snippets = _pymdownx(extensions, SNIPPETS)
        if snippets is not None:
            bases = snippet_bases(snippets)
            snippets["base_path"] = list(_folders(bases, snippet_roots, root, docs_dir))
        project = Project(
            root,
            file,
            parse_settings(options),
            has_checks=NAME in extensions or NAME in plugins,
            delimiters=Delimiters.of(_pymdownx(extensions, ARITHMATEX) or {}),
            snippets=snippets,
            jupyter=plugins.get(_JUPYTER),
            docs_dir=docs_dir,
            generated=absolute(root / str(config.get("site_dir", "site"))),
            exclude_docs=str(config.get("exclude_docs") or ""),
            draft_docs=str(config.get("draft_docs") or ""),
        )
        # Use the patterns once here, so that a malformed one is blamed on the configuration.
        project.publishes(docs_dir / "index.md")
    except (SettingsError, OSError, TypeError, ValueError) as error:
        raise SettingsError(f"{file}: {error}") from error
    return project


def _pymdownx(extensions: Mapping[str, dict[str, Any]], name: str) -> dict[str, Any] | None:
    """In TOML, a name with a dot and no quotes makes a table within a table."""
    return extensions.get(name, extensions.get("pymdownx", {}).get(name.partition(".")[2]))


def _folders(
    bases: list[Any], roots: Sequence[Path], config_dir: Path, docs_dir: Path
) -> Iterator[str]:
    """The folders that `base_path` names, some of them with MkDocs' `!relative` tag."""
    for base in map(str, bases):
        path = base.replace("$config_dir", str(config_dir)).replace("$docs_dir", str(docs_dir))
        yield from [base] if base == PAGE_FOLDER else (str(root / path) for root in roots)


def _entries(listed: object) -> Iterator[tuple[str, Any]]:
    """Plugins or extensions, which may be a mapping, or a list of names and mappings."""
    for entry in listed if isinstance(listed, list) else [listed]:
        yield from entry.items() if isinstance(entry, dict) else [(str(entry), None)]


def _plugins(listed: object) -> Iterator[tuple[str, Any]]:
    """With those in Material's groups. A group that is off yields first, and so is overruled."""
    entries = list(_entries(listed))
    groups = [options for name, options in entries if name in _GROUPS and isinstance(options, dict)]
    yield from (entry for group in groups if not group.get("enabled") for entry in _grouped(group))
    yield from entries
    yield from (entry for group in groups if group.get("enabled") for entry in _grouped(group))


def _grouped(group: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    return _entries(group.get("plugins"))


def _by_name(entries: Iterator[tuple[str, Any]]) -> dict[str, dict[str, Any]]:
    found = dict(entries)
    for name in (NAME, SNIPPETS, ARITHMATEX, _JUPYTER, "pymdownx"):
        if not isinstance(found.get(name), dict | None):
            raise SettingsError(f"the settings of `{name}` must be a mapping")
    return {name: options or {} for name, options in found.items()}
