"""A formula as plain text, for a heading's copies in the title bar and the table of contents."""

import re
import unicodedata

_SIGNS = {
    "ast": "*", "cdot": "·", "circ": "∘", "dagger": "†", "ell": "ℓ", "ge": "≥", "geq": "≥",
    "in": "∈", "infty": "∞", "intercal": "T", "langle": "⟨", "le": "≤", "leq": "≤", "lVert": "‖",
    "lvert": "|", "nabla": "∇", "ne": "≠", "neq": "≠", "odot": "⊙", "otimes": "⊗", "partial": "∂",
    "pm": "±", "prod": "∏", "rangle": "⟩", "rVert": "‖", "rvert": "|", "sqrt": "√", "succ": "≻",
    "succeq": "⪰", "sum": "∑", "times": "×", "to": "→", "top": "T", "|": "‖", ",": " ", " ": " ",
}  # fmt: skip
_DECORATION = re.compile(
    r"math\w+|text\w*|bm|boldsymbol|operatorname|left|right|[bB]igg?[lr]?|\w+style|[dt]?frac"
    r"|(?:wide)?(?:hat|tilde)|bar|vec|rm|bf|q?quad|\W"
)
_FRACTION = re.compile(r"\\[dt]?frac\s*\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")
_SCRIPT = re.compile(r"([_^])(?:\{([^{}]*)\}|(.))")
_SMALL = {
    "^": str.maketrans("0123456789+-Tin", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀⁱⁿ"),
    "_": str.maketrans("0123456789ijkn", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₙ"),
}


def plain(tex: str) -> str:
    text = _COMMAND.sub(lambda command: _spell(command[1]), _FRACTION.sub(r"\1/", tex))
    text = _SCRIPT.sub(
        lambda script: (script[2] or script[3] or "").translate(_SMALL[script[1]]), text
    )
    return " ".join(re.sub(r"[{}&~^_]", "", text).split())


def _spell(name: str) -> str:
    if name in _SIGNS:
        return _SIGNS[name]
    if _DECORATION.fullmatch(name):
        return ""
    letter = name.upper().removeprefix("VAR").replace("LAMBDA", "LAMDA")
    try:
        return unicodedata.lookup(
            f"GREEK {'CAPITAL' if name[0].isupper() else 'SMALL'} LETTER {letter}"
        )
    except KeyError:
        return name
