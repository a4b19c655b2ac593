"""Small sites on disk, checked and built the way that an author would."""

import io
import json
import os
import re
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from html import unescape
from typing import NamedTuple

import yaml
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort

from mdx_checks.cli import main

TRUE = "x + x = 2x"
FALSE = "x + x = 2x + 1"
EXTENSIONS = [
    "admonition",
    "attr_list",
    "def_list",
    "footnotes",
    "md_in_html",
    "pymdownx.blocks.details",
    "pymdownx.blocks.tab",
    "pymdownx.details",
    "pymdownx.snippets",
    "pymdownx.superfences",
    "pymdownx.tabbed",
]
TICK = 'class="mdx-mark mdx-holds"'


def block(tex, *options, kind="identity"):
    return "\n".join([f"/// {kind}", *(f"    {line}" for line in options), f"$${tex}$$", "///\n"])


def visible_text(html):
    """What is left of a page without its tags, formulas, styles and scripts."""
    html = re.sub(r"(?s)<(mjx-container|style|script)\b.*?</\1>", "", html)
    return unescape(re.sub(r"<[^>]*>", "", html))


def typeset(html):
    """The TeX of each formula that the author typed and the page shows typeset."""
    html = re.sub(rf"(?s){TICK}.*?</details>", "", html)
    found = re.findall(r'data-tex="([^"]*)"[^>]*><mjx-container', html)
    return [" ".join(unescape(tex).split()) for tex in found]


class Run(NamedTuple):
    status: int
    output: str


class Site:
    def __init__(self, root):
        self.root = root
        self.write("theme/main.html", "<head></head><body>{{ page.content }}</body>")
        self.configure()

    def configure(self, settings=None, **config):
        defaults = {
            "site_name": "Test",
            "theme": {"name": None, "custom_dir": "theme"},
            "plugins": [{"mdx_checks": settings or {}}],
            "markdown_extensions": EXTENSIONS,
        }
        self.write("mkdocs.yml", yaml.safe_dump(defaults | config))

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())

    def page(self, text):
        self.write("docs/index.md", text)

    def html(self, name="index.html"):
        return (self.root / "site" / name).read_text(encoding="utf-8")

    def command(self, *arguments):
        output = io.StringIO()
        with redirect_stdout(output), redirect_stderr(output):
            try:
                return Run(main(arguments), output.getvalue())
            except SystemExit as stop:
                return Run(stop.code, output.getvalue())

    def report(self, *arguments):
        output = self.command("check", "docs", "--format", "json", *arguments).output
        return json.JSONDecoder().raw_decode(output)[0]

    def verdicts(self):
        return [block["verdict"] for block in self.report()["blocks"]]

    def errors(self):
        return [(error["code"], error["line"]) for error in self.report()["errors"]]

    def build(self, command="build", dirty=False):
        """In this process, which saves starting MathJax again."""
        config = load_config(str(self.root / "mkdocs.yml"))
        config.plugins.on_startup(command=command, dirty=dirty)
        with redirect_stderr(io.StringIO()) as output:
            try:
                build(config, dirty=dirty)
            except Abort:
                return Run(1, output.getvalue())
        return Run(0, output.getvalue())

    def start(self, module, *arguments, **options):
        return subprocess.Popen(
            [sys.executable, "-m", module, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env=os.environ | {"NO_COLOR": "1", "PYTHONUTF8": "1"},
            **options,
        )

    def run(self, module, *arguments):
        process = self.start(module, *arguments)
        output, _ = process.communicate()
        return Run(process.returncode, output)
