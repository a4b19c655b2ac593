"""The spellings of `mod` and of "divides", and how far a modulus reaches."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mdx_checks.core.context import names
from mdx_checks.core.latex import spellings as spelt
from mdx_checks.core.latex.cursor import ENDS_OPERAND, STARTS_OPERAND, Vocabulary, closer_of
from mdx_checks.core.latex.link import Link
from mdx_checks.core.latex.signs import CONGRUENT, DIVIDES, INCONGRUENT, IS_PRIME_SIGN, NOT_DIVIDING
from mdx_checks.core.latex.syntax import Syntax, leaf
from mdx_checks.core.latex.tidy import Token, tokens_of
from mdx_checks.core.resolve.resolver import Habit
from mdx_checks.model.diagnostics import MathError
from mdx_checks.model.problem import Formula

_MOD = re.compile(r"(?<![a-z])(?:b?mod|modulo)(?![a-z])")
_WORDED_MODULUS = re.compile(r"(\(?)\s*(?:mod|modulo|模)(?![a-z])[\s$]*([^$]{0,12}?)[\s$]*(\)?)")
_PRIME = re.compile(
    r"\(?(?:is |are )?(?:a )?primes?(?: numbers?)?\)?|[是为]?[素质]数|[은는]? ?소수"
)
_ENDS_CLAUSE = frozenset((",", ";", ".", "row", "connective", "condition", "text", "end"))
_AS_CONGRUENCE = {
    "=": CONGRUENT,
    "\\ne": INCONGRUENT,
    CONGRUENT: CONGRUENT,
    INCONGRUENT: INCONGRUENT,
}
_OPENS, _CLOSES = ("open", "{"), ("close", "}")


def _clause_round(tokens: Sequence[Token], position: int) -> tuple[list[int], list[int]]:
    """The places before and after this one, outwards, in its clause and its bracket."""

    def outwards(step: int, inner: tuple[str, ...], outer: tuple[str, ...]) -> list[int]:
        found: list[int] = []
        depth, at = 0, position + step
        while 0 <= at < len(tokens):
            token = tokens[at]
            depth += (token.kind in inner) - (token.kind in outer)
            # A row that opens with a sign goes on with the chain.
            following = next((x.kind for x in tokens[at + 1 : at + 4] if x.kind != "&"), "")
            runs_on = (
                step < 0 and token.kind == "row" and following in ("relation", "plus", "times")
            )
            is_point = token.kind == "." and following == "digit"
            if depth < 0 or (
                not depth and token.kind in _ENDS_CLAUSE and not (runs_on or is_point)
            ):
                break
            if step > 0 and not depth and found and _stands_apart(tokens, at):
                break
            found += [at] * (not depth or (depth == 1 and token.kind in inner))
            at += step
        return found

    return outwards(-1, _CLOSES, _OPENS), outwards(1, _OPENS, _CLOSES)


def _stands_apart(tokens: Sequence[Token], at: int) -> bool:
    token = tokens[at]
    before = tokens[at - 1 - (token.kind in _CLOSES)]
    is_spaced = token.gap >= spelt.WIDE or token.kind == "&"
    following = tokens[at + (token.kind == "&") :][:1]
    starts = all(x.kind in STARTS_OPERAND or x.kind == "&" for x in following)
    return is_spaced and before.kind in ENDS_OPERAND and starts


def _with_mod_tokens(tokens: list[Token]) -> list[Token]:
    found: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        last = found[-2:]
        if token.kind == "text" and (worded := _WORDED_MODULUS.fullmatch(token.text)):
            inside = tokens_of(Formula(f"{worded[1]}\\bmod {worded[2]}{worded[3]}"), 0)
            found += _with_mod_tokens([x._replace(span=token.span) for x in inside])
        elif token.kind == "word" and _MOD.fullmatch(token.text):
            found.append(token._replace(kind="mod"))
        elif [(x.kind, x.text) for x in (*last, token)] == [("letter", x) for x in "mod"]:
            found[-2:] = [last[0]._replace(kind="mod", span=last[0].span.to(token.span))]
        elif token.text == "\\%" and last and following and _is_remainder(last[-1], following):
            found.append(token._replace(kind="mod"))
        else:
            found.append(token)
    return found


def _is_remainder(before: Token, after: Token) -> bool:
    """A programmer's `a \\% b`, as against `50\\% x`."""
    starts = after.kind in ("letter", "digit", "open") and after.gap < spelt.WIDE
    return starts and (before.kind != "digit" or after.kind == "digit")


def _moduli(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """Each `mod` becomes the operator `\\bmod`, or the modulus of the relation before it."""
    tokens = _with_mod_tokens(tokens)
    for position in range(len(tokens))[::-1]:
        if position < len(tokens) and tokens[position].kind == "mod":
            tokens = _placed(tokens, position)
    has_relation = any(token.kind == "relation" for token in tokens)
    for token in tokens:
        if has_relation and token.kind == "text" and _MOD.search(token.text):
            message = "this remark may name a modulus, which would go unread"
            raise MathError("unknown-notation", message, token.span, "write it as `\\pmod{m}`")
    if not any(token.kind == "modulus" for token in tokens):
        return tokens
    return [x._replace(text=_AS_CONGRUENCE[x.text]) if x.font == CONGRUENT else x for x in tokens]


def _placed(tokens: list[Token], position: int) -> list[Token]:
    mod, is_bracketed = tokens[position], position > 0 and tokens[position - 1].text in ("(", "[")
    start = position - is_bracketed
    if is_bracketed:
        end = closer_of(tokens, start) + 1
        modulus = tokens[position + 1 : end - 1]
    else:
        after = _clause_round(tokens, position)[1]
        end = after[-1] + 1 if after else position + 1
        end = closer_of(tokens, end - 1) + 1 if after and tokens[end - 1].kind in _OPENS else end
        modulus = tokens[position + 1 : end]
    while start and tokens[start - 1].kind in ("&", ","):
        start -= 1
    before = _clause_round(tokens, start)[0]
    signs = [at for at in before if tokens[at].kind == "relation"]
    written = [tokens[at] for at in before[::-1]]
    if not (
        modulus and signs and _is_modulus(written, modulus, tokens[end : end + 1], is_bracketed)
    ):
        operator = mod._replace(kind="times", text="\\bmod", gap=spelt.NO_GAP)
        opener = [tokens[position - 1]._replace(gap=spelt.NO_GAP)] * is_bracketed
        rest = [x._replace(gap=spelt.NO_GAP) for x in tokens[position + 1 : position + 2]]
        return [*tokens[:start], operator, *opener, *rest, *tokens[position + 2 :]]
    sign = tokens[signs[0]]
    head = [*tokens[: signs[0]], sign._replace(text=_AS_CONGRUENCE[sign.text])]
    argument = [Token("{", "{", mod.span), *modulus, Token("}", "}", tokens[end - 1].span)]
    trailing = [Token("modulus", "\\pmod", mod.span), *argument]
    return [*head, *tokens[signs[0] + 1 : start], *trailing, *tokens[end:]]


def _is_modulus(
    before: list[Token], modulus: list[Token], after: list[Token], is_bracketed: bool
) -> bool:
    signs = [token for token in before if token.kind == "relation"]
    if signs[-1].text not in _AS_CONGRUENCE or any(x.kind in ("plus", "times") for x in after):
        return False
    if any(token.kind in ("relation", "modulus") or token.text == "\\bmod" for token in modulus):
        return False
    if any(sign.font == CONGRUENT for sign in signs):
        return True
    # After `=`, a remainder is meant if the chain has another, or if it gives a name its value.
    if any(x.kind == "mod" or x.text in ("\\lfloor", "\\rfloor", "\\rceil") for x in before):
        return False
    first = before.index(signs[0])
    is_named = (
        first > 0 and before[0].kind == "letter" and all(x.kind in "_}" for x in before[1:first])
    )
    is_residue = all(token.kind in ("digit", "plus") for token in before[first + 1 :])
    return is_bracketed or not is_named or is_residue


def _divisors(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """A lone bar is "divides" in a clause of its own, under a sum, or in Iverson's bracket."""
    tokens = list(tokens)
    for position in range(len(tokens))[::-1]:
        token = tokens[position]
        is_bar = token.kind == "mid" or (token.kind, token.text) == ("bar", "|")
        if (token.kind, token.text) == ("word", "nmid"):
            tokens[position] = token._replace(kind="relation", text=NOT_DIVIDING)
        elif is_bar and position and tokens[position - 1].text == "\\not":
            tokens[position - 1 : position + 1] = [Token("relation", NOT_DIVIDING, token.span)]
        elif is_bar and 0 < position < len(tokens) - 1 and _divides(tokens, position):
            tokens[position] = token._replace(kind="relation", text=DIVIDES)
    return tokens


def _divides(tokens: list[Token], position: int) -> bool:
    if tokens[position - 1].kind not in ENDS_OPERAND - {"bar"}:
        return False
    if tokens[position + 1].kind not in ("letter", "digit", "open", "word", "frac", "binom"):
        return False
    before, after = _clause_round(tokens, position)
    clause = [tokens[at] for at in (*before, *after)]
    for token in clause:
        is_other_sign = token.kind == "relation" and token.text not in ("=", DIVIDES, NOT_DIVIDING)
        is_letter = token.kind == "letter" and len(token.text) == 1 and not token.font
        is_function = token.text in ("\\varphi", "\\phi")
        if is_other_sign or token.kind in ("bar", "mid", "unchecked"):
            return False
        if token.kind == "letter" and not (is_letter or is_function):
            return False
    if len(clause) == 2 and any(token.text in "XYZxyz" for token in clause):
        return False
    opener, depth = position, 0
    while opener >= 0 and depth >= 0:
        opener -= 1
        depth += (tokens[opener].kind in _CLOSES) - (tokens[opener].kind in _OPENS)
    if opener < 0:
        return True
    outside = [token.text for token in tokens[max(opener - 2, 0) : opener]]
    if tokens[opener].text == "[":
        # Not `E[a \mid b]`, and not the columns of `[A \mid b]`.
        is_random = any(token.text in ("E", "P", "Pr", "Var") for token in tokens[:opener])
        return not is_random and all(x.text in "dijklmnpq" for x in clause if x.kind == "letter")
    letters = {token.text for token in clause}
    return outside in (["sum", "_"], ["prod", "_"]) and letters.isdisjoint("XYZxyz")


def _primes(tokens: list[Token], vocabulary: Vocabulary) -> list[Token]:
    """`p \\text{ prime}` is `p \\in \\mathbb{P}`."""
    found: list[Token] = []
    for token in tokens:
        if (
            token.kind == "text"
            and found
            and found[-1].kind == "letter"
            and _PRIME.fullmatch(token.text)
        ):
            found += [
                Token("relation", "\\in", token.span),
                Token("letter", "P", token.span, "mathbb"),
            ]
        else:
            found.append(token)
    return found


def _covered(givens: Sequence[Link], body: Sequence[Link]) -> tuple[list[Link], list[Link]]:
    hypotheses = [x for link in with_moduli(givens, ()) for x in _of_primes(link, declares=True)]
    return hypotheses, [x for link in with_moduli(body, givens) for x in _of_primes(link, False)]


def _of_primes(link: Link, declares: bool) -> list[Link]:
    if link.sign.text != "\\in" or link.right.text != "\\mathbb{P}":
        return [link]
    span = link.right.span
    whole = replace(link, right=leaf("name", "\\mathbb{N}", span))
    sign = leaf("sign", IS_PRIME_SIGN, link.sign.span)
    return [whole] * declares + [
        replace(link, sign=sign, right=leaf("text", link.right.text, span))
    ]


def with_moduli(links: Sequence[Link], earlier: Sequence[Link]) -> list[Link]:
    """A modulus covers its chain, and a `≡` beside it that has none of its own."""
    stated = [n for n, link in enumerate(links) if link.right.kind == "modulo"]
    found = list(links)
    for number, link in enumerate(links) if stated else ():
        if link.sign.text not in _AS_CONGRUENCE:
            found[number] = replace(link, left=_plain(link.left))
            continue
        formula = link.sign.span.formula
        near = [n for n in stated if links[n].sign.span.formula == formula]
        own = [n for n in stated if links[n].chain == link.chain]
        if not own and link.sign.text in (CONGRUENT, INCONGRUENT):
            own = near if len({links[n].right.parts[1].tex for n in near}) == 1 else []
        if not own or _defines(link, [*earlier, *links[:number]]):
            continue
        modulus = links[next((n for n in own if n >= number), own[-1])].right.parts[1]
        right = Syntax("modulo", "", [_plain(link.right), modulus], link.right.span)
        sign = leaf("sign", _AS_CONGRUENCE[link.sign.text], link.sign.span)
        found[number] = replace(link, sign=sign, left=_plain(link.left), right=right)
    return found


def _plain(side: Syntax) -> Syntax:
    return side.parts[0] if side.kind == "modulo" else side


def _defines(link: Link, earlier: Sequence[Link]) -> bool:
    """`R = … ≡ …` gives a new name its exact value."""
    use = names.use_of(link.left)
    if link.sign.text != "=" or use is None or use.sups:
        return False
    return use.base not in set(names.letters_in(link.right)).union(*(x.letters for x in earlier))


MODULI = (
    Habit(
        "formula",
        "bmod mod modulo text o \\%",
        _moduli,
        r"3^4 \equiv 1 \quad (\text{mod } 5)",
    ),
    Habit("formula", "mid | nmid", _divisors, r"6 \mid n^3 - n"),
    Habit("formula", "text", _primes, r"p \mid 2^p - 2", (r"p \text{ prime}",)),
    Habit("links", "", _covered, r"10^3 = 1000 = 1 \pmod{9}"),
)
