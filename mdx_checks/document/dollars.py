"""Tells maths from money and shell variables, and a display from `$$x$$` in a sentence."""

import re
from unicodedata import category

_TEX_SIGN = re.compile(r"[\\^_=<>{≤≥≠∈]")
_PRICE = re.compile(r"\s*+\d[\d,.]*+\s++[^\W\d]{2}")
_WORDS = re.compile(r"[A-Za-z]{3}[,.;:]?\s+[a-z]{2}")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]")
_VARIABLE = re.compile(r"(?:[A-Z][A-Z_]{2,}+|\{\w++\})[/:]")
_ONE_LINE_DISPLAY = re.compile(r"\$\$.*?\$\$")
_LETTER = re.compile(r"[^\W\d_]")
_PROSE_FOLLOWS = re.compile(r"[^\n$|<]{0,8}?[^\W\d_]")
_RELATION = re.compile(r"[=<>≤≥≠]|\\(?:[lg]eq?|neq?|in|succ\w*|prec\w*)\b")
_NEEDS_DISPLAY = re.compile(r"\\(?:tag|label|begin|\\)")


def is_maths(before: str, tex: str, after: str) -> bool:
    """Whether `$tex$` is a formula, given the characters on either side of it."""
    if not tex.strip() or "`" in tex or (_VARIABLE.fullmatch(tex) and after):
        return False
    plain = not _TEX_SIGN.search(tex)
    loose_start, loose_end = tex[0].isspace(), tex[-1].isspace()
    if plain and after.isdigit() and (tex.lstrip()[0].isdigit() or loose_end):
        return False  # $5-$10
    if not (loose_start or loose_end):
        return not (plain and before.isdigit() and tex[-1].isdigit())  # 5$-10$
    if loose_end and not loose_start and _ASCII_WORD.match(after):
        return False  # $HOME and $PATH
    return not (plain and (before.isdigit() or _reads_as_prose(tex)))


def _reads_as_prose(text: str) -> bool:
    # "Lo" is the category of Chinese characters, kana and Hangul, and of no letter used in maths.
    return bool(_PRICE.match(text) or _WORDS.search(text)) or "Lo" in map(category, text)


def has_prose(line: str) -> bool:
    return bool(_LETTER.search(_ONE_LINE_DISPLAY.sub("", line)))


def stays_inline(tex: str, text: str, end: int) -> bool:
    """Whether `$$tex$$`, which shares its line with prose and ends at `end`, is in a sentence."""
    if _NEEDS_DISPLAY.search(tex):
        return False
    return bool(_PROSE_FOLLOWS.match(text, end)) or not _RELATION.search(tex)
