"""Authors' habits that are mended on tokens, before anything is parsed."""

from collections import Counter

from mdx_checks.core.latex import spellings as spelt
from mdx_checks.core.latex.cursor import (
    ENDS_OPERAND,
    STARTS_OPERAND,
    Vocabulary,
    closer_of,
    depths_of,
)
from mdx_checks.core.latex.tidy import Token
from mdx_checks.core.operators.catalogue import FUNCTIONS
from mdx_checks.core.resolve.resolver import Habit

_CELL_ENDS = ("&", "row", "end", "begin")
_WHOLE_AXIS = ("*", "\\cdot", "\\bullet")


def _angle_brackets(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """Read `<u, v>` as an inner product, and leave `a < b, c > 0` alone."""
    tokens, depths = list(tokens), depths_of(tokens)
    for start in (n for n, token in enumerate(tokens) if token.text == "<"):
        commas = 0
        for end in range(start + 1, len(tokens)):
            if depths[end] > depths[start]:
                continue
            commas += tokens[end].kind == ","
            if depths[end] < depths[start] or tokens[end].kind in ("relation", "row", "&"):
                break
        else:
            continue
        following = tokens[end + 1] if end + 1 < len(tokens) else None
        opens = start == 0 or tokens[start - 1].kind not in ENDS_OPERAND
        closes = not following or not (following.kind in STARTS_OPERAND or following.text == "-")
        if tokens[end].text == ">" and commas == 1 and (opens or closes):
            tokens[start] = tokens[start]._replace(kind="open", text="\\langle")
            tokens[end] = tokens[end]._replace(kind="close", text="\\rangle")
    return tokens


def _single_bars(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """Bars that pair up enclose a value. A lone one in a bracket stands before a condition."""
    tokens, levels = list(tokens), [list[int]()]

    def settle(bars: list[int], bracketed: bool) -> None:
        mids = [n for n in bars if tokens[n].kind == "mid"]
        between = [
            n
            for n in bars
            if 0 < n < len(tokens) - 1
            and tokens[n - 1].kind in ENDS_OPERAND
            and tokens[n + 1].kind in STARTS_OPERAND
        ]
        lone = [n for n in between if n in mids] or between
        for n in bars:
            is_lone = bracketed and len(bars) % 2 and n in lone[:1]
            kind, text = ("mid", "\\mid") if is_lone else ("bar", "|")
            tokens[n] = tokens[n]._replace(kind=kind, text=text)

    for position, token in enumerate(tokens):
        if token.kind in ("open", "{", "begin"):
            levels.append([])
        elif token.kind in ("close", "}", "end") and len(levels) > 1:
            settle(levels.pop(), bracketed=token.kind != "end" and token.text != "|")
        elif token.kind == "mid" or (token.kind, token.text) == ("bar", "|"):
            levels[-1].append(position)
    for bars in levels:
        settle(bars, bracketed=False)
    return tokens


def _in_subscripts(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    tokens = list(tokens)
    for start in [n + 1 for n, token in enumerate(tokens[:-1]) if token.kind == "_"]:
        inside = tokens[start + 1 : closer_of(tokens, start)]
        texts = [token.text for token in inside]
        if set(texts) <= {"+", "-", "*"}:
            continue
        for offset, token in enumerate(inside, start + 1):
            if token.kind == "row":
                tokens[offset] = token._replace(kind=",")
            elif (token.text in _WHOLE_AXIS and "," in texts) or (
                token.text in (*_WHOLE_AXIS, ":") and len(texts) == 2
            ):
                tokens[offset] = token._replace(kind="mark", text=":")
    return tokens


def _upright_differentials(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    parted = []
    for token in tokens:
        word, rest = token.text, token.text[1:]
        if (
            token.kind == "word"
            and token.font == "upright"
            and word[0] == "d"
            and (len(rest) == 1 or rest in vocabulary.functions)
            and word not in vocabulary.functions
            and word not in vocabulary.bare
        ):
            parted.append(token._replace(kind="letter", text="d"))
            parted.append(Token("letter" if len(rest) == 1 else "word", rest, token.span))
        else:
            parted.append(token)
    return parted


def _strokes_in_cells(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    kept: list[Token] = []
    environments: list[str] = []
    start = 0
    for token in tokens:
        if token.kind in _CELL_ENDS:
            if environments and environments[-1] in spelt.MATRIX_ENVIRONMENTS:
                kept[start:] = _without_strokes(kept[start:])
            if token.kind == "begin":
                environments.append(token.text)
            elif token.kind == "end":
                del environments[-1:]
            start = len(kept) + 1
        kept.append(token)
    return kept


def _without_strokes(cell: list[Token]) -> list[Token]:
    strokes = [token.text.strip("-—") == "" for token in cell]
    if len(cell) == 1 and cell[0].kind in ("bar", "mid"):
        return []
    if len(cell) > 2 and strokes[0] and strokes[-1] and not all(strokes):
        return cell[strokes.index(False) : len(cell) - strokes[::-1].index(False)]
    return cell


def _blackboard_by_hand(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """`I\\!R` for ℝ."""
    found: list[Token] = []
    for token in tokens:
        letters = token.text.replace(" ", "")
        if (
            found[-1:]
            and found[-1].text == "I"
            and letters in ("R", "N")
            and [x.text for x in found[-2:-1]] == ["\\in"]
        ):
            found[-1] = found[-1]._replace(text=letters, font="mathbb")
        elif letters in ("IR", "IN") and [x.text for x in found[-1:]] == ["\\in"]:
            found.append(token._replace(kind="letter", text=letters[1], font="mathbb"))
        else:
            found.append(token)
    return found


def _one_sided_norms(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    sides = Counter(token.kind for token in tokens if token.text == "\\|")
    if sides["open"] == sides["close"]:
        return tokens
    return [token._replace(kind="bar") if token.text == "\\|" else token for token in tokens]


def _bars_between_columns(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    tokens = list(tokens)
    for start, opener in enumerate(tokens):
        is_matrix = opener.kind == "begin" and opener.text in spelt.MATRIX_ENVIRONMENTS
        if not (
            is_matrix
            or (opener.text == "[" and not (start and tokens[start - 1].kind in ENDS_OPERAND))
        ):
            continue
        inside = tokens[start + 1 : closer_of(tokens, start)]
        level = [n for n, depth in enumerate(depths_of(inside), start + 1) if not depth]
        bars = [n for n in level if tokens[n].kind in ("bar", "mid") and tokens[n].text != "\\|"]
        between = all(
            tokens[n - 1].kind in ENDS_OPERAND | {"dots"} and tokens[n + 1].kind in STARTS_OPERAND
            for n in bars
        )
        # `[a|b|c]` may hold an absolute value.
        paired = len(bars) % 2 == 0 and not any(tokens[n].kind in ("dots", "mid") for n in level)
        if between and not paired and not any(tokens[n].kind in ("relation", ",") for n in level):
            for n in bars:
                tokens[n] = tokens[n]._replace(kind="&" if is_matrix else ",", text=",")
    return tokens


def _spaced_after_operand(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """The space of `\\ln x \\, y` parts the factors as a dot would."""
    found = tokens[:2]
    for word, operand, token in zip(tokens, tokens[1:], tokens[2:], strict=False):
        function = FUNCTIONS.get(vocabulary.functions.get(word.text, ""))
        letters = word.kind == "word" and operand.kind == token.kind == "letter"
        if function and function.entrywise and letters and token.gap and token.text != "d":
            found.append(Token("times", "\\cdot", token.span))
        found.append(token)
    return found


KEYSTROKES = (
    Habit("clause", "word", _spaced_after_operand, r"\ln x \, y - \ln x \, y = 0"),
    Habit("formula", "\\in", _blackboard_by_hand, r"x \in \mathrm{I\!R}^n, x^T x \ge 0"),
    Habit(
        "formula", "\\|", _one_sided_norms, r"\rVert \mathbf{x} \rVert^2 = \mathbf{x}^T \mathbf{x}"
    ),
    Habit("clause", "mid bar", _bars_between_columns, r"[A \mid B]^T = [A^T; B^T]"),
    Habit("formula", ">", _angle_brackets, r"<u, v> = u^T v"),
    Habit("clause", "mid bar", _single_bars, r"\mid x \mid^2 = x^2"),
    Habit(
        "clause",
        "row * \\cdot \\bullet :",
        _in_subscripts,
        r"A \in \R^{m \times n}, A_{1,*} = A_{1,:}",
    ),
    Habit("clause", "word", _upright_differentials, r"\frac{\mathrm{d}}{\mathrm{dx}} x^2 = 2x"),
    Habit(
        "clause",
        "begin",
        _strokes_in_cells,
        r"\begin{bmatrix} - \mathbf{u}^T - \end{bmatrix} = \mathbf{u}^T",
    ),
)
