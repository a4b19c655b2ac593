"""Probability's habits on tokens. Every run loads this, so it imports none of the maths."""

import re

from mdx_checks.core.latex.cursor import Vocabulary, closer_of, depths_of
from mdx_checks.core.latex.signs import IDENTICALLY, INDEPENDENT, INDEPENDENTLY
from mdx_checks.core.latex.tidy import Token
from mdx_checks.core.resolve.resolver import Habit

SLICE = "\\colon"
AND, OR, EMPTY = "\\cap", "\\cup", "\\emptyset"
ALL_INDEPENDENT = "\\text{independent}"
# Typed without a backslash before a bracket. Only names that no product is likely to spell.
_WORDS = re.compile(
    r"Bern(oulli)?|Ber|Bin(om(ial)?)?|Pois(s(on)?)?|Poi|Cat(egorical)?|Mult(inomial)?|Unif(orm)?|"
    r"Exp(onential)?|Gam(ma)?|Beta|Dir(ichlet)?|Laplace|Normal|Gaussian|[Cc]orr|Prob|Pr|KL"
)
_SETS = {"cap": AND, "cup": OR, "emptyset": EMPTY, "varnothing": EMPTY, "neg": "\\neg"}
_SETS |= {"∩": AND, "∪": OR, "∅": EMPTY, "lnot": "\\neg", "complement": "\\complement"}
_LOGIC = {"\\land": AND, "and": AND, "\\lor": OR, "\\vee": OR, "or": OR, "且": AND, "或": OR}
_IID = re.compile(r"\W*(are )?(i\.? ?i\.? ?d|独立同分布)\W*", re.IGNORECASE)
_MUTUAL = re.compile(
    r"\W*((are )?(mutually |jointly )?(independent|indep|ind)|"
    r"(相互|互相)?独立|[는은]? ?(서로 )?독립)\W*"
)
_PROBABILITIES = frozenset(("P", "p", "Pr", "Prob"))


def _law_words(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    found: list[Token] = []
    for token in tokens:
        start = len(found)
        while token.kind == "open" and start and _is_plain(found[start - 1]):
            start -= 1
        for first in range(start, len(found) - 1):
            if _WORDS.fullmatch(word := "".join(x.text for x in found[first:])):
                span = found[first].span.to(found[-1].span)
                found[first:] = [Token("word", word, span, "upright", found[first].gap)]
                break
        found.append(token)
    return found


def _is_plain(token: Token) -> bool:
    return token.kind == "letter" and len(token.text) == 1 and not token.font


def _set_signs(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    return [
        token._replace(kind="mark", text=_SETS[token.text], font="")
        if token.text in _SETS and (token.font == "command" or token.kind == "unknown")
        else token
        for token in tokens
    ]


def _head_before(tokens: list[Token], bracket: int) -> int:
    """The position of what a bracket follows, past its scripts."""
    at = bracket - 1
    while at > 0 and tokens[at].kind == "}":
        depth = 0
        while depth := depth + (tokens[at].kind == "}") - (tokens[at].kind == "{"):
            at -= 1
        at -= 2 if tokens[at - 1].kind in "_^" else 0
        if tokens[at].kind == "{":
            break
    return max(at, 0)


def _enclosed(tokens: list[Token]) -> list[Token]:
    first, last = tokens[0].span, tokens[-1].span
    return [Token("open", "(", first, gap=tokens[0].gap), *tokens, Token("close", ")", last)]


def _in_brackets(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    tokens = list(tokens)
    for start in [n for n, token in enumerate(tokens) if token.kind == "open" and n][::-1]:
        head, end = _head_before(tokens, start), closer_of(tokens, start)
        name, inside = tokens[head].text, tokens[start + 1 : end]
        if name in ("KL", "D") and (parted := _parted_laws(inside)):
            tokens[start + 1 : end] = parted
            if name == "D" and head == start - 1:
                tokens[head] = tokens[head]._replace(kind="word", text="KL", font="upright")
        elif name in _PROBABILITIES or name in ("q", "H", "I", "E"):
            inside = _slices(inside)
            tokens[start + 1 : end] = _joined_events(inside) if name in _PROBABILITIES else inside
    return tokens


def _parted_laws(inside: list[Token]) -> list[Token] | None:
    """The `‖` of `KL(p ‖ q)` becomes a comma."""
    depths = depths_of(inside)
    bars = [n for n, x in enumerate(inside) if x.kind in ("bar", "mid") and not depths[n]]
    is_double = len(bars) == 2 and bars[1] == bars[0] + 1 and inside[bars[0]].text != "\\|"
    if not (is_double or (len(bars) == 1 and inside[bars[0]].text == "\\|")):
        return None
    return [*inside[: bars[0]], Token(",", ",", inside[bars[0]].span), *inside[bars[-1] + 1 :]]


def _slices(inside: list[Token]) -> list[Token]:
    """The colon of `x_{1:t}` binds as loosely as a relation."""
    return [
        token._replace(kind="relation", text=SLICE)
        if token.kind == ":"
        and depth
        and inside[n - 1].kind not in "{,"
        and inside[(n + 1) % len(inside)].kind not in "},"
        else token
        for n, (token, depth) in enumerate(zip(inside, depths_of(inside), strict=True))
    ]


def _joined_events(inside: list[Token]) -> list[Token]:
    """In `X > a or Y > b`, each relation gets brackets, and the word becomes a sign."""
    found: list[Token] = []
    piece: list[Token] = []
    is_joined = False

    def close(joins: bool) -> None:
        depths = depths_of(piece)
        states = any(
            x.kind == "relation" and not depth for x, depth in zip(piece, depths, strict=True)
        )
        found.extend(_enclosed(piece) if states and joins else piece)
        piece.clear()

    for token, depth in zip(inside, depths_of(inside), strict=True):
        sign = _LOGIC.get(token.text.strip(), token.text) if token.kind != "letter" else ""
        if sign in (AND, OR):
            token = token._replace(kind="mark", text=sign, font="")
        if depth or not (sign in (AND, OR) or token.kind in (",", "mid")):
            piece.append(token)
            continue
        close(is_joined or sign in (AND, OR))
        is_joined = sign in (AND, OR)
        found.append(token)
    close(is_joined)
    return found


def _statements(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """The doubled `⊥`, and the words `iid` and `independent`, become signs."""
    found: list[Token] = []
    pending = ""
    for position, token in enumerate(tokens):
        last, is_text = found[-1] if found else token, token.kind in ("text", "word")
        if token.text == last.text == "\\perp" and found:
            found[-1] = last._replace(text=INDEPENDENT, span=last.span.to(token.span))
        elif is_text and (_IID.fullmatch(token.text) or _MUTUAL.fullmatch(token.text)):
            sign = IDENTICALLY if _IID.fullmatch(token.text) else INDEPENDENTLY
            laws = [n for n, x in enumerate(found) if x.text == "\\sim"]
            rest = tokens[position + 1 :]
            if laws:
                found[laws[-1]] = found[laws[-1]]._replace(text=sign)
                if [x.kind for x in found[-2:]] == ["_", "{"]:
                    del found[-2:]
                    pending = "}"
            elif rest and rest[0].text == "\\sim":
                pending = sign
            elif sign == IDENTICALLY and rest and rest[0].kind in ("letter", "word"):
                found.append(Token("relation", sign, token.span))
            elif found and not any(x.kind == "relation" for x in found):
                found.append(Token("relation", sign, token.span))
                found.append(Token("mark", ALL_INDEPENDENT, token.span))
            else:
                found.append(token)
        elif pending:
            found += [] if pending == "}" else [token._replace(text=pending)]
            pending = ""
        else:
            found.append(token)
    return found


def _conditions(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """`y | x ~ F` and `X ⊥ Y | Z` get brackets round the side that has the bar."""
    tokens = list(tokens)
    laws = ("\\sim", IDENTICALLY, INDEPENDENTLY)
    for at in [n for n, x in enumerate(tokens) if x.text in (*laws, "\\perp", INDEPENDENT)][::-1]:
        step = -1 if tokens[at].text in laws else 1
        depths, end, bars = depths_of(tokens), at + step, list[int]()
        while 0 <= end < len(tokens) and depths[end] >= depths[at]:
            token, is_level = tokens[end], depths[end] == depths[at]
            is_past = bool(bars) == (step < 0) and token.kind == ","
            is_past &= step > 0 or any(x.kind == "relation" for x in tokens[:end])
            if is_level and (is_past or token.kind in ("row", "connective", "condition", "text")):
                break
            if is_level and token.kind == "relation" and token.text != "=":
                break
            bars += [end] * (is_level and token.text in ("|", "\\mid"))
            end += step
        first, last = sorted((at, end))
        if len(bars) == 1 and first + 1 < bars[0] < last - 1:
            side = [x for x in tokens[first + 1 : last] if x.kind != "&"]
            while side[-1].kind in (",", "."):
                side.pop()
            tokens[first + 1 : last] = _enclosed(side)
    return tokens


def _open_places(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """The dot of `a ~ π(· | s)` is the variable. Elsewhere it is one that has no name."""
    tokens = list(tokens)
    for at in range(1, len(tokens) - 1):
        before, dot, after = tokens[at - 1 : at + 2]
        if (before.text, dot.text) == ("(", "\\cdot") and after.text in ("|", "\\mid"):
            head = _head_before(tokens, at - 1)
            head -= 2 * (head > 1 and tokens[head - 1].kind in "_^")
            is_drawn = head > 1 and tokens[head - 1].text == "\\sim"
            if is_drawn and tokens[head - 2].kind == "letter":
                tokens[at] = tokens[head - 2]._replace(span=dot.span)
            elif not is_drawn:
                tokens[at] = Token("letter", "\\varsigma", dot.span)
    return tokens


def _sigma_as_sum(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """A covariance has no equation in its subscript."""
    return [
        token._replace(kind="word", text="sum", font="command")
        if token.text == "\\Sigma" and [x.text for x in tokens[n + 1 : n + 5]][::3] == ["_", "="]
        else token
        for n, token in enumerate(tokens)
    ]


HABITS = (
    Habit("formula", "\\Sigma", _sigma_as_sum, r"\Sigma_{k=1}^n k = n (n + 1) / 2"),
    Habit(
        "formula",
        "\\cdot",
        _open_places,
        r"\mathbb{E}_{a \sim \pi(\cdot \mid s)}[a] = \sum_a \pi(a \mid s) \, a",
    ),
    Habit("formula", "B C D E G K L M N P U c", _law_words, r"X \sim Bern(p), E[X] = p"),
    Habit("formula", " ".join(_SETS), _set_signs, r"P(A \cap B) \le P(A \cup B)"),
    Habit(
        "formula",
        "\\| | mid : \\land \\lor \\vee text \\cap \\cup cap cup",
        _in_brackets,
        r"P(X < 0 \text{ or } X \ge 0) = 1",
    ),
    Habit(
        "formula", "\\perp text word", _statements, "E[XY] = E[X] E[Y]", (r"X \perp\!\!\!\perp Y",)
    ),
    Habit(
        "formula",
        f"\\sim \\perp {IDENTICALLY} {INDEPENDENTLY}",
        _conditions,
        r"I(X; Y \mid Z) = 0",
        (r"X \perp Y \mid Z",),
    ),
)
