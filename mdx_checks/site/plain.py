"""A formula as plain text, for a heading's copies in the title bar and contents, and for search."""

import re
import unicodedata
from collections.abc import Iterator
from html.entities import html5

from mdx_checks.core.latex.spellings import NUMBER_SETS

# Most signs have the same name in HTML as in TeX. These do not.
_SIGNS = {
    "ast": "*", "bmod": " mod ", "cdot": "·", "cdots": "⋯", "circ": "∘", "dots": "…",
    "epsilon": "ε", "exists": "∃", "gets": "←", "iff": "⇔", "implies": "⇒", "infty": "∞",
    "intercal": "T", "land": "∧", "ldots": "…", "lnot": "¬", "lor": "∨", "lVert": "‖", "lvert": "|",
    "neg": "¬", "neq": "≠", "partial": "∂", "rVert": "‖", "rvert": "|", "to": "→", "top": "T",
    "varphi": "φ", "|": "‖", "quad": " ", "qquad": " ", ",": " ", ":": " ", ";": " ", " ": " ",
    "\\": " ", "!": "",
}  # fmt: skip
# And these functions have the name of an unrelated sign there.
_WORDS = {"deg", "lg", "Pr", "sup"}
_ACCENTS = {
    "acute": "\u0301", "bar": "\u0304", "breve": "\u0306", "check": "\u030c", "ddot": "\u0308",
    "dot": "\u0307", "grave": "\u0300", "hat": "\u0302", "overline": "\u0305", "tilde": "\u0303",
    "vec": "\u20d7", "widehat": "\u0302", "widetilde": "\u0303",
}  # fmt: skip
_FORMS = {"binom": "C({}, {})", "pmod": " (mod {})", "abs": "|{}|", "norm": "‖{}‖"}
_HIDDEN_ARGUMENT = {"color", "textcolor", "label", "hspace", "phantom", "end"}
_DECORATION = re.compile(
    r"math\w+|text\w*|bm|boldsymbol|operatorname|left|right|[bB]igg?[lr]?|\w+style|(?:no)?limits"
    r"|rm|bf|it|cal|mbox|underline"
)
_SMALL = {
    "^": dict(zip("0123456789+-()Tikn′*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵀⁱᵏⁿ′*", strict=True)),
    "_": dict(zip("0123456789+-()ijkmn", "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ᵢⱼₖₘₙ", strict=True)),
}
_MATRICES = {"bmatrix", "pmatrix"}
_ROW_GAP = re.compile(r"(?<=\\\\)\[-?[\d.]+[a-z]{2}\]")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\s+|.", re.DOTALL)
_ONE_TERM = re.compile(r"[∂d√]? ?(?:[\d.]+|\w[\u0300-\u036f\u20d7]*)[⁰¹²³⁴-ₜᵀᵏᵢⱼ]*|\([^()]*\)")
# No heading is longer, and the limit keeps nesting within Python's stack.
_MOST_TOKENS = 250


def plain(tex: str) -> str:
    found = _TOKEN.findall(_ROW_GAP.sub("", tex))
    tokens = iter(found[:_MOST_TOKENS])
    text = " ".join("".join(_item(token, tokens) for token in tokens).split())
    return f"{text}…" if len(found) > _MOST_TOKENS else text


def _item(token: str, rest: Iterator[str]) -> str:
    if token == "{":
        return "".join(_item(inner, rest) for inner in iter(lambda: next(rest, "}"), "}"))
    if token in _SMALL:
        script, small = _argument(rest), _SMALL[token]
        if all(character in small for character in script):
            return "".join(small[character] for character in script)
        return token + (script if script.isalnum() else _bracketed(script))
    if token.startswith("\\"):
        return _command(token[1:], rest)
    return " " if token in "&~}" else token


def _command(name: str, rest: Iterator[str]) -> str:
    if name.endswith("frac"):
        return f"{_bracketed(_argument(rest))}/{_bracketed(_argument(rest))}"
    if name == "sqrt":
        return _root(rest)
    if name in _ACCENTS:
        return "".join(letter + _ACCENTS[name] for letter in _argument(rest))
    if form := _FORMS.get(name.removeprefix("d").removeprefix("t")):
        return form.format(*(_argument(rest) for _ in range(form.count("{}"))))
    if name == "mathbb":
        return "".join(map(_double_struck, _argument(rest)))
    if name == "not":
        return unicodedata.normalize("NFC", _argument(rest) + "\u0338")
    if name == "begin":
        return _matrix(rest) if _argument(rest) in _MATRICES else ""
    if name in _HIDDEN_ARGUMENT:
        _argument(rest)
        return ""
    return _symbol(name)


def _symbol(name: str) -> str:
    if name in _SIGNS:
        return _SIGNS[name]
    if letter := NUMBER_SETS.get(f"\\{name}"):
        return _double_struck(letter)
    if _DECORATION.fullmatch(name):
        return ""
    return name if name in _WORDS else html5.get(f"{name};", name)


def _root(rest: Iterator[str]) -> str:
    radicand, degree = _argument(rest), ""
    if radicand == "[":
        typed = "".join(iter(lambda: next(rest, "]"), "]"))
        degree, radicand = plain(f"^{{{typed}}}"), _argument(rest)
    return f"{degree}√{_bracketed(radicand)}"


def _matrix(rest: Iterator[str]) -> str:
    rows = [""]
    for token in iter(lambda: next(rest, r"\end"), r"\end"):
        if token == r"\\":
            rows.append("")
        else:
            rows[-1] += _item(token, rest)
    _argument(rest)
    return f"[{'; '.join(row.strip() for row in rows)}]"


def _argument(rest: Iterator[str]) -> str:
    """A font command that stands for an argument takes the next one with it."""
    for token in rest:
        if (text := _item(token, rest).strip()) or token == "{":
            return text
    return ""


def _bracketed(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _double_struck(letter: str) -> str:
    return html5.get(f"{letter}opf;", letter)
