"""Jekyll's, MyST's and Quarto's ways to type maths, respelt as the scanner knows them.

Each change keeps the length of the text, so that every offset still points at what was typed.
"""

import re

# kramdown takes one backslash off, so `\\(` is `\(`, and `\\\\` ends a row.
_DOUBLED = re.compile(
    r"(?<!\\)\\\\\((?:(?!\n\n|\\\\\()[^$`]){1,2000}?\\\\\)"
    r"|(?<!\\)\\\\\[(?![\d.-]+[a-z]{2}\])(?:(?!\n\n)[^$`]){1,8000}?\\\\\]"
)
_ESCAPED = re.compile(r"\\(\\\\\\|\\.|[_*])")
_ROLE = re.compile(r"\{math\}`([^`\n]+)`")
# With a label after it, a display would seem to stand in a sentence.
_LABEL = re.compile(r"(?<=\$\$)[ \t]*(?:\([\w:.-]+\)|\{#[^{}\n]*\})(?=[ \t]*$)", re.MULTILINE)
_FENCE = re.compile(
    r"^(?P<margin>[ \t>]*)(?P<fence>`{3,}|~{3,}|:{3,})[ \t]*"
    r"(?:\{(?P<directive>[\w:-]+)\})?(?P<rest>.*)$",
    re.MULTILINE,
)
# MyST's directives that hold Markdown. Any other fence, such as Quarto's `{python}`, holds code.
_HOLDS_MARKDOWN = re.compile(
    r"prf:\w+|admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning"
    r"|card|div|dropdown|epigraph|exercise|margin|proof|sidebar|solution|tab-item|tab-set|toggle"
    r"|topic|(?:exercise|solution)-(?:start|end)"
)
_OPTIONS = re.compile(r"(?:\n[ \t>]*:[\w-]+:.*)+|\n[ \t>]*---\n(?:.*\n){1,9}?[ \t>]*---")


def respelt(text: str) -> str:
    text = _DOUBLED.sub(lambda found: _ESCAPED.sub(_unescaped, found[0]), text)
    text = _ROLE.sub(lambda found: f"${found[1]}$".rjust(len(found[0])), text)
    text = _LABEL.sub(lambda found: blanked(found[0]), text)
    return _without_directives(text) if "{" in text else text


def blanked(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _unescaped(found: re.Match[str]) -> str:
    if found[1] == "\\" * 3:
        return "\\\\  "
    return f" {found[1]}" if found[1][0] == "\\" else f"{found[1]} "


def _without_directives(text: str) -> str:
    """`{math}` becomes a display, and the fences round Markdown go."""
    letters = list(text)

    def put(start: int, end: int, new: str) -> None:
        letters[start:end] = new + blanked(text[start + len(new) : end])

    # The fences that are open, each with what replaces its closer; None for code.
    opened: list[tuple[str, str | None]] = []
    for found in _FENCE.finditer(text):
        fence, directive, start = found["fence"], found["directive"], found.start("fence")
        is_bare = not (directive or found["rest"].strip())
        if opened and is_bare and fence.startswith(opened[-1][0]):
            if (closer := opened.pop()[1]) is not None:
                put(start, found.end(), closer)
        elif opened and opened[-1][1] is None:
            continue
        elif directive == "math":
            put(start, found.start("rest"), "$$")
            if options := _OPTIONS.match(text, found.end()):
                put(*options.span(), "")
            opened.append((fence, "$$"))
        elif directive and _HOLDS_MARKDOWN.fullmatch(directive):
            put(start, found.end(), "")
            opened.append((fence, ""))
        elif fence[0] != ":" and "`" not in found["rest"]:
            opened.append((fence, None))
    return "".join(letters)
