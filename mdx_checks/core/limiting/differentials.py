"""From `\\int_a^b … dx`, wherever its differential stands, to one node with four parts."""

from mdx_checks.core.latex import spellings as spelt
from mdx_checks.core.latex.cursor import ENDS_OPERAND, STARTS_OPERAND, Vocabulary
from mdx_checks.core.latex.tidy import Token
from mdx_checks.core.limiting.constructs import STOPS, construct
from mdx_checks.core.notation.stretches import (
    CLOSERS,
    LAYOUT,
    Tokens,
    after,
    before,
    kind_at,
    scripts_at,
)
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError

_SIGNS = {"\\int": 1, "\\iint": 2, "\\iiint": 3}


def gather_integrals(tokens: Tokens, vocabulary: Vocabulary) -> Tokens:
    """The last sign takes the first differential after it, and so on outwards."""
    tokens = [part for token in tokens for part in _parted(token, vocabulary)]
    signs = [position for position, token in enumerate(tokens) if token.kind == "integral"]
    if len(signs) > 10 * limits.NESTING:
        what = "the number of integrals in a formula"
        raise limits.exceeded(what, 10 * limits.NESTING, tokens[signs[0]].span)
    for position in reversed(signs):
        if kind_at(tokens, position) == "integral":
            tokens = _gathered(tokens, position)
    return tokens


def _parted(token: Token, vocabulary: Vocabulary) -> Tokens:
    """`\\mathrm{dx}`, `\\text{dx}` and `\\mathrm{dxdy}` are one word each until here."""
    word = token.text.replace(" ", "")
    is_word = token.kind in ("word", "text") and token.font == "upright" and word.isascii()
    if is_word and word.isalpha() and not len(word) % 2 and set(word[::2]) == {"d"}:
        return [token._replace(kind="letter", text=letter, font="") for letter in word]
    return [token]


def _is_d(tokens: Tokens, position: int) -> bool:
    return kind_at(tokens, position) == "letter" and tokens[position].text == "d"


def _differential(tokens: Tokens, position: int) -> tuple[Tokens, int] | None:
    """If a differential starts here: its variable, and where it ends."""
    if not _is_d(tokens, position) or tokens[position].font not in ("", "upright"):
        return None
    # The `n` of `d^n x` only repeats the length of x.
    start = after(tokens, position + 2) if kind_at(tokens, position + 1) == "^" else position + 1
    kind, is_upright = kind_at(tokens, start), tokens[position].font == "upright"
    if kind in ("letter", "accent") and not _is_d(tokens, start):
        end = after(tokens, start + 1) if kind == "accent" else start + 1
        while kind_at(tokens, end) in ("_", "^", "prime"):
            end = end + 1 if tokens[end].kind == "prime" else after(tokens, end + 1)
        if [kind_at(tokens, end + n) for n in range(3)] == ["open", "letter", "close"]:
            # `dF(x)`
            end += 3 * (tokens[end + 1].text != tokens[start].text and not tokens[end].gap)
        return tokens[start:end], end
    if kind in ("open", "word", "frac", "root") and start == position + 1:
        # By a function, as in `d(x^2)` or `d \sin x`. A plain `d` may be a factor instead.
        end = _end_of_term(tokens, start)
        if is_upright or not any(_is_d(tokens, at) for at in range(start, end)):
            return tokens[start:end], end
    return None


def _ends_side(tokens: Tokens, position: int) -> bool:
    kind = kind_at(tokens, position)
    if kind == "text":
        return bool(tokens[position].gap) or not tokens[position].text.isalnum()
    return (
        not kind
        or kind in STOPS | CLOSERS
        or (kind == "." and kind_at(tokens, position + 1) != "digit")
    )


def _ends_term(tokens: Tokens, position: int) -> bool:
    if _ends_side(tokens, position) or tokens[position].kind in LAYOUT:
        return True
    is_sign = tokens[position].kind == "plus" and kind_at(tokens, position - 1) in ENDS_OPERAND
    return is_sign or tokens[position].gap >= spelt.WIDE


def _end_of_term(tokens: Tokens, position: int) -> int:
    """A differential ends it too."""
    start = position
    while not (_ends_term(tokens, position) and (position > start or _ends_side(tokens, position))):
        if _is_d(tokens, position) and kind_at(tokens, position + 1) in ("letter", "accent"):
            break
        position = after(tokens, position)
    return position


def _run_of_differentials(tokens: Tokens, position: int) -> list[tuple[int, int]]:
    run = []
    while found := _differential(tokens, position):
        run.append((position, found[1]))
        position = found[1] + (kind_at(tokens, found[1]) == "times" and _is_d(tokens, found[1] + 1))
    return run


def _moved_to_the_end(tokens: Tokens, start: int, end: int, rest: int, filler: bool) -> Tokens:
    """Move `start:end` to the end of the term that goes on at `rest`, and leave a 1 if need be."""
    stop = rest if _ends_term(tokens, rest) else _end_of_term(tokens, rest)
    one = [Token("digit", "1", tokens[start].span)] * filler
    return [*tokens[:start], *one, *tokens[end:stop], *tokens[start:end], *tokens[stop:]]


def _out_of_numerator(tokens: Tokens, fraction: int) -> Tokens | None:
    below = after(tokens, fraction + 1)
    if _is_d(tokens, below + 1) and kind_at(tokens, below + 2) in ("letter", "accent"):
        return None
    position = fraction + 2
    while position < below - 1:
        # `d(1 + x^2)` is a differential if no plain one follows.
        is_by_function = kind_at(tokens, position + 1) == "open"
        if (run := _run_of_differentials(tokens, position)) and not (
            is_by_function and _has_later(tokens, below)
        ):
            filler = tokens[position - 1].kind not in ENDS_OPERAND and run[-1][1] == below - 1
            return _moved_to_the_end(tokens, position, run[-1][1], after(tokens, below), filler)
        position = after(tokens, position)
    return None


def _first_differential(tokens: Tokens, start: int) -> tuple[Tokens, int | None]:
    """Where the integrand ends, once a differential inside or before it has been moved there."""
    position = start
    while not _ends_side(tokens, position):
        if tokens[position].kind == "frac" and (moved := _out_of_numerator(tokens, position)):
            tokens = moved
        elif not _is_factor(tokens, position) and (run := _run_of_differentials(tokens, position)):
            end = run[-1][1]
            is_divided = kind_at(tokens, end) == "times" and tokens[end].text == "/"
            goes_on = not _ends_term(tokens, end) and (
                position == start or is_divided or _is_inner_integral(tokens, end, run)
            )
            if not goes_on or _end_of_term(tokens, end) == end:
                return tokens, position
            filler = (
                is_divided
                and kind_at(tokens, position - 1) not in ENDS_OPERAND - {"}"}
                and position == start
            )
            tokens = _moved_to_the_end(tokens, position, end, end, filler)
            continue
        position = after(tokens, position)
    return tokens, None


def _is_factor(tokens: Tokens, position: int) -> bool:
    """The first `d` of `c + d x \\, dx` or of `d \\, r^{d-1} dr`."""
    is_odd = kind_at(tokens, position - 1) == "plus" or kind_at(tokens, position + 2) == "^"
    is_plain = _is_d(tokens, position) and not tokens[position].font
    return is_plain and is_odd and _has_later(tokens, position)


def _has_later(tokens: Tokens, position: int) -> bool:
    """Whether another differential follows on this side."""
    while not _ends_side(tokens, position := after(tokens, position)):
        if _differential(tokens, position):
            return True
    return False


def _is_inner_integral(tokens: Tokens, position: int, run: list[tuple[int, int]]) -> bool:
    """In `∫ f(x) dx ∫_0^x g(y) dy`, the second integral is part of the first."""
    if tokens[position].text != "integral":
        return False
    letters = {tokens[start + 1].text for start, _ in run}
    parts: list[set[str]] = []
    for _ in range(4):
        position += not parts
        parts.append({token.text for token in tokens[position : after(tokens, position)]})
        position = after(tokens, position)
    return bool(letters & (parts[0] | parts[1] | parts[2] - parts[3]))


def _signs_waiting(tokens: Tokens, position: int) -> int:
    """How many differentials the earlier signs of this term will want."""
    count = 0
    while (position := before(tokens, position)) >= 0:
        token = tokens[position]
        if token.kind in STOPS or (
            token.kind == "{" and kind_at(tokens, position - 1) not in ("_", "^", "frac", "}")
        ):
            break
        if _differential(tokens, position):
            break
        count += _SIGNS[token.text] if token.kind == "integral" else 0
    return count


def _gathered(tokens: Tokens, position: int) -> Tokens:
    sign, (scripts, start) = tokens[position], scripts_at(tokens, position + 1)
    first, wanted = position, _SIGNS[sign.text]
    # `\int\int_D` is `\iint_D`.
    while list(scripts) == ["_"] and kind_at(tokens, first - 1) == "integral":
        first, wanted = first - 1, wanted + _SIGNS[tokens[first - 1].text]
    tokens, found = _first_differential(tokens, start)
    variables: Tokens = []
    if found is None:
        found = end = _end_of_term(tokens, start)
    else:
        run = _run_of_differentials(tokens, found)
        run = run[: max(wanted, len(run) - _signs_waiting(tokens, first))]
        if len(run) < wanted and (len(run) > 1 or "^" in scripts):
            message = "this integral has more signs than differentials"
            raise MathError("syntax", message, sign.span, "write one sign for each variable")
        for at, _ in run:
            variable, end = _differential(tokens, at) or ([], at)
            variables += [Token(",", ",", sign.span)] * bool(variables) + variable
    body = tokens[start:found]
    while body and body[-1].kind in ("times", *LAYOUT):
        body.pop()
    body = body[bool(body) and body[0].kind == "times" :]
    if body and not any(token.kind in STARTS_OPERAND for token in body):
        body.append(Token("digit", "1", sign.span))
    span = tokens[first].span
    for token in tokens[first:end]:
        span = span.to(token.span)
    parts = (scripts.get("_", []), scripts.get("^", []), body, variables)
    return [*tokens[:first], *construct("integral", span, parts, tokens[first].gap), *tokens[end:]]
