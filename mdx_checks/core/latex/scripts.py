"""The one spelling of a name, and of the accents and superscripts that go with it."""

from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.model.diagnostics import Span


def letter_name(letter: str, font: str) -> str:
    """The one spelling of a letter in a font."""
    if font == "bold":
        return f"\\mathbf{{{letter}}}" if len(letter) == 1 else f"\\boldsymbol{{{letter}}}"
    if font == "upright" and letter in ("d", "e", "i", "j", "T", "H"):
        return f"\\mathrm{{{letter}}}"
    return f"\\{font}{{{letter}}}" if font.startswith("math") else letter


def word_name(word: str) -> str:
    return "\\mathrm{" + word.replace("_", "\\_") + "}"


def accented(accent: str, inner: Syntax, span: Span) -> Syntax:
    """An accent on a letter is part of its name, even if it also covers the letter's index."""
    if inner.kind == "name":
        return leaf("name", f"{accent}{{{inner.text}}}", span)
    if inner.kind == "number" and accent == "\\vec" and inner.text in ("0", "1"):
        return leaf("name", letter_name(inner.text, "bold"), span)
    if inner.kind == "script" and inner.parts[0].kind == "name":
        base, *scripts = inner.parts
        # The mean of a power is not the power of the mean.
        is_mean = accent == "\\bar" and not all(map(_is_label, scripts[1:]))
        if not is_mean and all(power.kind != "number" for power in scripts[1:]):
            return Syntax("script", "", [accented(accent, base, span), *scripts], span)
    return Syntax("accent", accent, [inner], span)


def _is_label(sup: Syntax) -> bool:
    is_word = sup.kind == "name" and sup.text.startswith("\\mathrm")
    return is_word or sup.kind == "mark" or sup.is_bracket("(", "[") or is_transpose_sign(sup)


def is_transpose_sign(power: Syntax) -> bool:
    return power.tex in ("T", "\\top", "\\mathrm{T}", "\\mathbf{T}", "H", "\\mathrm{H}")


def split_superscript(power: Syntax) -> list[Syntax]:
    if (
        power.kind == "minus"
        and power.parts[0].tex not in ("T", "H")
        and is_transpose_sign(power.parts[0])
    ):
        return [power.with_parts([leaf("number", "1", power.span)]), power.parts[0]]
    if power.kind == "script" and power.parts[0].is_bracket("(", "["):
        base, sub, *sups = power.parts
        if sub.kind == "empty" and all(map(is_transpose_sign, sups)):
            return [base, *sups]
    if (
        power.kind == "product"
        and len(power.parts) == 2
        and power.parts[0].is_bracket("(", "[")
        and (is_transpose_sign(power.parts[1]) or power.parts[1].kind == "number")
    ):
        return list(power.parts)
    return [power]
