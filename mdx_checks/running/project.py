"""Finds a file's site and reads its configuration, without loading MkDocs or running its tags."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from mdx_checks.document.source import SNIPPETS, absolute
from mdx_checks.model.settings import NAME, Settings, SettingsError, parse_settings

CONFIG_NAMES = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml", "zensical.toml")
_DEEPEST_INHERITANCE = 20


class Project(NamedTuple):
    """`snippets` are the options of `pymdownx.snippets`; `excluded` is MkDocs' `exclude_docs`."""

    root: Path
    settings: Settings = Settings()
    snippets: Mapping[str, Any] | None = None
    docs_dir: Path | None = None
    excluded: str = ""

    def publishes(self, path: Path) -> bool:
        """Whether the file is a page of the site, rather than only a part for pages to include."""
        if self.docs_dir is None or not path.is_relative_to(self.docs_dir):
            return False
        from pathspec import GitIgnoreSpec

        patterns = GitIgnoreSpec.from_lines([".*", *self.excluded.splitlines()])
        return not patterns.match_file(path.relative_to(self.docs_dir))


class Projects:
    """Reads each configuration file once."""

    def __init__(self) -> None:
        self._in = cache(_project_in)

    def of(self, path: Path) -> Project:
        """The project of the nearest configuration file above `path`, which is absolute."""
        return next(filter(None, map(self._in, path.parents)), Project(Path.cwd()))


def config_file_in(folder: Path) -> Path | None:
    return next((folder / name for name in CONFIG_NAMES if (folder / name).is_file()), None)


def _project_in(root: Path) -> Project | None:
    file = config_file_in(root)
    if file is None:
        return None
    try:
        config = _load(file)
        extensions = _by_name(config.get("markdown_extensions"))
        options = extensions.get(NAME, {}) | _by_name(config.get("plugins")).get(NAME, {})
        options.pop("enabled", None)
        snippets = extensions.get(SNIPPETS, extensions.get("pymdownx", {}).get("snippets"))
        if snippets is not None:
            bases = snippets.get("base_path", ".")
            bases = bases if isinstance(bases, list) else [bases]
            snippets["base_path"] = [str(root / _expand(str(base), config)) for base in bases]
        docs_dir = absolute(root / str(config.get("docs_dir", "docs")))
        excluded = "\n".join(str(config.get(key) or "") for key in ("exclude_docs", "draft_docs"))
        return Project(root, parse_settings(options), snippets, docs_dir, excluded)
    except (SettingsError, OSError, ValueError) as error:
        raise SettingsError(f"{file}: {error}") from error


def _expand(base: str, config: Mapping[str, Any]) -> str:
    """The folders that MkDocs' `!relative` tag names."""
    return base.replace("$config_dir", ".").replace("$docs_dir", config.get("docs_dir", "docs"))


def _load(file: Path, depth: int = 0) -> dict[str, Any]:
    text = file.read_text(encoding="utf-8-sig")
    if file.suffix == ".toml":
        import tomllib

        config = tomllib.loads(text)
        return dict(config.get("project", config))
    config = _load_yaml(text) or {}
    if not isinstance(config, dict):
        raise SettingsError("this is not a mapping of settings")
    if "INHERIT" not in config:
        return config
    if depth == _DEEPEST_INHERITANCE:
        raise SettingsError("`INHERIT` goes round in a circle")
    from mergedeep import merge

    return dict(merge(_load(file.parent / str(config.pop("INHERIT")), depth + 1), config))


def _load_yaml(text: str) -> Any:
    import yaml
    from yaml_env_tag import construct_env_tag

    class Loader(yaml.SafeLoader):
        """Reads a tag such as `!!python/name:` as the text that it is attached to."""

    Loader.add_constructor("!ENV", construct_env_tag)
    Loader.add_multi_constructor("", lambda _loader, _tag, node: str(node.value))
    try:
        return yaml.load(text, Loader)
    except yaml.YAMLError as error:
        raise SettingsError(str(error)) from error


def _by_name(entries: object) -> dict[str, dict[str, Any]]:
    """Plugins or extensions, which may be a mapping, or a list of names and mappings."""
    found: dict[str, Any] = {}
    for entry in entries if isinstance(entries, list) else [entries]:
        found |= entry if isinstance(entry, dict) else {str(entry): None}
    for name in (NAME, SNIPPETS):
        if not isinstance(found.get(name), dict | None):
            raise SettingsError(f"the settings of `{name}` must be a mapping")
    return {name: options or {} for name, options in found.items()}
