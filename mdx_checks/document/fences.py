"""The lines that open and close a block, and the options under the opening one."""

import re

from mdx_checks.document.margins import SPACE, TAB_WIDTH, Line, column, ink
from mdx_checks.document.page import KINDS, Block, Extent, Fault
from mdx_checks.model.problem import LAYOUTS
from mdx_checks.model.suggest import nearest, one_of

OPTIONS = ("given", "layout", "id", "step")

# `/// name`, whoever's block it is, or the bare slashes that close one.
FENCE = re.compile(rf"(?P<slashes>[/／]{{3,}}+){SPACE}*+(?P<name>\w[\w-]*+)?{SPACE}*+(?P<rest>.*)")
_SHORT_FENCE = re.compile(rf"(?P<slashes>//)\s*(?P<name>{'|'.join(KINDS)})\s*(?P<rest>\|.*|)", re.I)
_OPTION = re.compile(r"(?P<key>[\w-]++)\s*+[:：](?!=)\s*+")
_FIRST_WORD = re.compile(r"[a-z]+\b")
_STARTS_BODY = re.compile(r"$|\$\$|\\\[|\\begin|```|~~~|///")
_ANCHOR = re.compile(r"[\w.:-]+")
_STEP = re.compile(r"[1-9][0-9]{0,5}")


def match_fence(text: str, line: Line) -> re.Match[str] | None:
    start, end = ink(text, line)
    return FENCE.fullmatch(text, start, end) or _SHORT_FENCE.fullmatch(text, start, end)


def open_block(fence: re.Match[str]) -> Block | None:
    """The block that a fence opens, or None if its name is another extension's."""
    name = (fence["name"] or "").lower()
    kind = nearest(name, KINDS)
    if kind is None:
        return None
    whole = Extent(*fence.span())
    block = Block(kind, whole, whole)
    if name != kind:
        message = f"there is no block named `{fence['name']}`"
        hint = f"did you mean `{kind}`?"
        block.faults.append(Fault("unknown-block", message, Extent(*fence.span("name")), (hint,)))
    if len(fence["slashes"]) < 3:
        message = "a fence needs three or more slashes"
        block.faults.append(Fault("bad-fence", message, whole, (f"write `/// {kind}`",)))
    if fence["rest"].startswith(("|", "｜")):
        block.title = Extent(fence.start("rest") + 1, fence.end("rest"))
    elif fence["rest"]:
        message = "only `| title` may follow a block's name"
        hint = f"write `/// {kind} | Title`, and put options and maths on lines of their own"
        block.faults.append(Fault("bad-fence", message, Extent(*fence.span("rest")), (hint,)))
    return block


def match_option(text: str, line: Line) -> re.Match[str] | None:
    """Match the `key:` at the start of a line; its value runs from there to `endpos`."""
    return _OPTION.match(text, *ink(text, line))


def is_indented_under(text: str, line: Line, fence: Line) -> bool:
    depth = column(text, line) - column(text, fence)
    return depth >= TAB_WIDTH or (depth > 0 and "\t" in text[line.start : ink(text, line).start])


def set_option(block: Block, option: re.Match[str], seen: set[str]) -> None:
    """Record the option on the block, or what is wrong with it."""
    key, place = option["key"].lower(), Extent(option.end(), option.endpos)
    value = option.string[place.start : place.end]

    def reject(code: str, message: str, hint: str) -> None:
        block.faults.append(Fault(code, message, Extent(option.start(), place.end), (hint,)))

    if key not in OPTIONS:
        reject("unknown-option", f"there is no option `{option['key']}`", one_of(key, OPTIONS))
    elif not value:
        reject("bad-option", f"`{key}` has no value", "write the value on the same line")
    elif key == "given":
        block.given_rows[place] = []
    elif key in seen:
        reject("bad-option", f"`{key}` is set twice", "remove one of the two lines")
    elif key == "layout":
        block.layout = next((layout for layout in LAYOUTS if layout == value.lower()), None)
        if block.layout is None:
            reject("bad-option", f"there is no layout `{value}`", one_of(value, LAYOUTS))
    elif key == "id":
        block.anchor = value
        if not _ANCHOR.fullmatch(value):
            reject("bad-option", "this cannot be an anchor", "use letters, digits and hyphens")
    elif block.kind != "erratum":
        reject("bad-option", "only an erratum has a `step`", "remove it, or write `/// erratum`")
    elif _STEP.fullmatch(value):
        block.wrong_step = int(value)
    else:
        reject("bad-option", "`step` must be a whole number", "steps are numbered from 1")
    seen.add(key)


def broken_option(text: str, line: Line, after_option: bool) -> Fault | None:
    """For a line that stands where options do and is none: None if it starts an indented body."""
    content = ink(text, line)
    word = _FIRST_WORD.match(text, *content)
    if word and nearest(word[0], OPTIONS):
        hint = f"write `{nearest(word[0], OPTIONS)}: value`"
    elif after_option and not _STARTS_BODY.match(text, *content):
        hint = "a value ends with its line: repeat `given:`, or unindent this to start the body"
    else:
        return None
    return Fault(
        "bad-option", "this line is indented like an option, but is none", content, (hint,)
    )


def misplaced_option(text: str, line: Line) -> Fault | None:
    """An option in the body would be read as prose, and its hypotheses as claims."""
    option = match_option(text, line)
    if option is None:
        return None
    names_layout = option["key"] == "Layout" and text[option.end() : option.endpos] in LAYOUTS
    # With a capital, such a word more likely starts a sentence.
    if option["key"] not in OPTIONS and not names_layout:
        return None
    message = f"the option `{option['key']}` is not where options are read"
    hint = "put it right under the opening fence, indented by four spaces, with no blank line above"
    return Fault("misplaced-option", message, Extent(option.start(), option.endpos), (hint,))
