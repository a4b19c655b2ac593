"""Reads a site's configuration file, without loading MkDocs or running its tags."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mdx_checks.model.settings import SettingsError

CONFIG_NAMES = ("mkdocs.yml", "mkdocs.yaml", "properdocs.yml", "properdocs.yaml", "zensical.toml")
# Stands for a bare `!relative`, which is the folder of whichever page is being read.
PAGE_FOLDER = "$page_dir"
_DEEPEST_INHERITANCE = 20


def config_file_in(folder: Path) -> Path | None:
    return next((folder / name for name in CONFIG_NAMES if (folder / name).is_file()), None)


def load(file: Path) -> dict[str, Any]:
    *heirs, (_, config) = inheritance(file)
    for _, heir in reversed(heirs):
        from mergedeep import merge

        config = merge(config, heir)
    return config


def inheritance(file: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The file with its own settings, then the one that it inherits from, and so on."""
    for _ in range(_DEEPEST_INHERITANCE):
        config = _load_one(file)
        parent = config.pop("INHERIT", None)
        yield file, config
        if parent is None:
            return
        file = file.parent / str(parent)
    raise SettingsError("`INHERIT` goes round in a circle")


def _load_one(file: Path) -> dict[str, Any]:
    text = file.read_text(encoding="utf-8-sig")
    if file.suffix == ".toml":
        import tomllib

        document = tomllib.loads(text)
        config = document.get("project", document)
    else:
        config = _load_yaml(text) or {}
    if not isinstance(config, dict):
        raise SettingsError("this is not a mapping of settings")
    return config


def _load_yaml(text: str) -> Any:
    import yaml
    from yaml_env_tag import construct_env_tag

    class Loader(yaml.SafeLoader):
        """Reads a tag such as `!!python/name:` as the text that it is attached to."""

    Loader.add_constructor("!ENV", construct_env_tag)
    Loader.add_constructor("!relative", lambda _loader, node: str(node.value) or PAGE_FOLDER)
    Loader.add_multi_constructor("", lambda _loader, _tag, node: str(node.value))
    try:
        return yaml.load(text, Loader)
    except yaml.YAMLError as error:
        raise SettingsError(str(error)) from error
