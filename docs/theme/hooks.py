"""MkDocs hooks that fit Material to a site in three languages."""

from pathlib import Path
from typing import Any

import yaml
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority
from mkdocs.utils import write_file

WORDS = yaml.safe_load((Path(__file__).parents[1] / "assets/words.yml").read_bytes())


# After mkdocs-static-i18n (-100) has set the language.
@event_priority(-200)
def on_config(config: MkDocsConfig) -> None:
    config.extra["words"] = WORDS
    config.mdx_configs["toc"]["permalink_title"] = WORDS[config.theme["language"]]["permalink"]


def on_page_context(_context: object, page: Any, config: Any, **_: object) -> None:
    """Make the home pages' switcher relative like the others', so that any sub-path works."""
    # The i18n plugin adds both `alternate` and `alternates` as plain attributes.
    for alternate in config.extra.alternate:
        alternate["link"] = page.file.alternates[alternate["lang"]].url


def on_post_template(output: str, template_name: str, config: MkDocsConfig) -> str:
    """Put a translated 404 page in its language's folder, and not over the English one."""
    language = config.theme["language"]
    if template_name != "404.html" or language == "en":
        return output
    write_file(output.encode(), str(Path(config.site_dir, language, template_name)))
    return ""
