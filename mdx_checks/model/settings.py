"""The site's settings, whichever interface they came through."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from mdx_checks.model.problem import LAYOUTS, Layout
from mdx_checks.model.suggest import one_of

NAME = "mdx_checks"
LANGUAGES = ("en", "zh", "ko")
TAGS = ("ams", "all", "none")
# MathJax's TeX packages that are off unless asked for.
OPTIONAL_PACKAGES = ("begingroup", "colortbl", "colorv2", "fontsizev3", "physics", "units")
# These may be named too, as they are in a site's settings for MathJax; their commands always work.
_STANDING_PACKAGES = (
    *("action", "ams", "amscd", "autoload", "base", "bbm", "bbox", "boldsymbol", "braket"),
    *("bussproofs", "cancel", "cases", "centernot", "color", "configmacros", "dsfont", "empheq"),
    *("enclose", "extpfeil", "gensymb", "html", "mathtools", "mhchem", "newcommand", "require"),
    *("textcomp", "textmacros", "unicode", "upgreek", "verb"),
)
PACKAGES = (*OPTIONAL_PACKAGES, *_STANDING_PACKAGES)
# As in TeX: letters, or any one character.
_MACRO_NAME = re.compile(r"\\?([A-Za-z]+|[^\s\\{}%#])")
_PARAMETER = re.compile(r"(?<!\\)#([1-9])")


class SettingsError(Exception):
    """The settings cannot be used; the text says why."""


class Settings(NamedTuple):
    """`macros` are TeX definitions. Without `language`, marks follow the page or the theme."""

    layout: Layout | None = None
    macros: tuple[str, ...] = ()
    typeset: bool = True
    language: str | None = None
    packages: tuple[str, ...] = ()
    tags: str = "ams"


def parse_settings(options: Mapping[str, object]) -> Settings:
    for name in options:
        if name not in Settings._fields:
            raise SettingsError(
                f"there is no setting `{name}`: {one_of(str(name), Settings._fields)}"
            )
    layout, language, typeset, tags = map(options.get, ("layout", "language", "typeset", "tags"))
    packages = _packages(options.get("packages"))
    for name, value, choices in (
        ("layout", layout, LAYOUTS),
        ("language", language, LANGUAGES),
        ("value of `tags` called", tags, TAGS),
        *(("package", package, PACKAGES) for package in packages),
    ):
        if value is not None and value not in choices:
            raise SettingsError(f"there is no {name} `{value}`: {one_of(str(value), choices)}")
    if not isinstance(typeset, bool | None):
        raise SettingsError("`typeset` must be true or false")
    return Settings(
        layout=next((known for known in LAYOUTS if known == layout), None),
        macros=_macros(options.get("macros")),
        typeset=typeset is not False,
        language=None if language is None else str(language),
        packages=packages,
        tags=str(tags or "ams"),
    )


def _packages(value: object) -> tuple[str, ...]:
    match value:
        case None:
            return ()
        case str():
            return (value,)
        case list() | tuple():
            return tuple(map(str, value))
    raise SettingsError("`packages` must be a list of names, such as [physics]")


def _macros(value: object) -> tuple[str, ...]:
    match value:
        case None:
            return ()
        case str():
            return (value,)
        case list() | tuple() if all(isinstance(item, str) for item in value):
            return tuple(value)
        case Mapping():
            return tuple(_definition(name, body) for name, body in value.items())
    raise SettingsError("`macros` must be TeX definitions, or a mapping from names to TeX")


def _definition(name: object, value: object) -> str:
    """TeX for an entry in the form that MathJax's and KaTeX's own `macros` settings take."""
    command = _MACRO_NAME.fullmatch(str(name))
    if not command:
        raise SettingsError(f"`{name}` cannot name a macro: use letters, or one other character")
    match value:
        case str(body):
            count = max(map(int, _PARAMETER.findall(body)), default=0)
            arguments = f"[{count}]" if count else ""
        case [str(body), int(count)]:
            arguments = f"[{count}]"
        case [str(body), int(count), str(default)]:
            arguments = f"[{count}][{default}]"
        case _:
            raise SettingsError(f"the macro `{name}` must be TeX, or [TeX, number of arguments]")
    return f"\\newcommand{{\\{command[1]}}}{arguments}{{{body}}}"
