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
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_INLINE_FORMULA = re.compile(r"\$[^$]+\$")
_FORMULA_SIGN = re.compile(r"[=^≤≥]|\\[A-Za-z]|_\{")
_SENTENCE_END = re.compile(r"[^\W\d_]{2}[.:,。：，]\s*$")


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


def borders_a_display(before: str, after: str) -> bool:
    """Whether a `$$` with no partner was meant for a display, given the text on each side."""
    if not before.strip():
        return not after.strip() or bool(_FORMULA_SIGN.search(after))
    parts = _FORMULA_SIGN.split(after if after.strip() else before)
    # No words may stand between it and a sign of TeX.
    return len(parts) > 1 and not _reads_as_prose(parts[0 if after.strip() else -1])


def runs_into_prose(tex: str) -> bool:
    """Whether a paragraph of words, not of TeX, follows a blank line in what seems a display."""
    first, *others = _BLANK_LINE.split(tex)
    if first.count("{") > first.count("}"):
        return False
    words = (_INLINE_FORMULA.sub(" ", paragraph) for paragraph in others)
    return any(
        not _TEX_SIGN.search(text)
        and not text.lstrip().startswith("%")
        and (_reads_as_prose(text) or _SENTENCE_END.search(text))
        for text in words
    )


def has_prose(line: str) -> bool:
    return bool(_LETTER.search(_ONE_LINE_DISPLAY.sub("", line)))


def stays_inline(tex: str, text: str, end: int) -> bool:
    """Whether `$$tex$$`, which shares its line with prose and ends at `end`, is in a sentence."""
    if _NEEDS_DISPLAY.search(tex):
        return False
    return bool(_PROSE_FOLLOWS.match(text, end)) or not _RELATION.search(tex)
