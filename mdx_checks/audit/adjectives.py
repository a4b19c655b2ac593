"""The plain words beside a symbol that count as facts, in English, Chinese and Korean."""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Adjective(NamedTuple):
    """`states` is TeX about a matrix `#`, and `of_several` about a list of other symbols."""

    words: str
    states: tuple[str, ...] = ()
    of_several: str = ""


# Of two that match at one place, the earlier is meant.
ADJECTIVES = (
    Adjective(r"positive[ -]semi-?definite|半正定|양의 ?준정부호|양의 ?준정치", (r"# \succeq 0",)),
    Adjective(r"positive[ -]definite|正定|양의 ?정부호|양정치", (r"# \succ 0",)),
    Adjective(r"(?:skew|anti)-?symmetric|反对称|반대칭", (r"# = -#^T",)),
    Adjective(r"symmetric|对称|대칭", (r"# = #^T",)),
    Adjective(r"invertible|non-?singular|可逆|非奇异|가역", (r"\det # \ne 0",)),
    Adjective(r"orthogonal|正交|직교", (r"#^T # = I", r"# #^T = I"), r"#1 \perp #2"),
    Adjective(r"independent|独立|독립", of_several=r"# \text{ independent}"),
)
# Stands for a formula in the text that is searched.
FORMULA = "\ufffc"

_ANY = "|".join(f"(?<![a-z-])(?:{adjective.words})" for adjective in ADJECTIVES)
_SIZE = rf"{FORMULA}(?:-dimensional)?"
_FILLER = (
    r"an?|the|both|all|also|and|real|square|mutually|statistically|stochastically|two|known"
    r"|random|variables?|vectors?|matrix|matrices|covariance|precision|events?"
)
_EASTERN_FILLER = (
    "一个|两个|相互|互相|都|均|实|且|的|矩阵|方阵|阵|随机变量|事件|서로|모두|행렬|이고|인|한"
)
_GAP = rf"(?:[\s,、*_]|\b(?:{_FILLER})\b|{_EASTERN_FILLER})"
_SYMBOLS = rf"{FORMULA}(?:\s*(?:,? and|,|、|和|与|와|과)\s*{FORMULA})*+"
_QUALITIES = rf"(?:(?:{_ANY}){_GAP}*+)++"
# "$A$ is a real symmetric matrix", and "an invertible $n \times n$ matrix $A$".
_AFTER = re.compile(
    rf"(?P<symbols>{_SYMBOLS})\s*(?:is|are|be|[都均]?[是为]|[은는이가](?=\s)|(?=相互|独立|可逆|正定))"
    rf"(?:{_GAP}|{_SIZE})*+(?P<qualities>{_QUALITIES})"
    r"(?!\s*(?:of|to|from|given|about|around|if|only|conditional)\b|[이하]지|[이가] 아)",
    re.IGNORECASE,
)
_BEFORE = re.compile(
    rf"(?P<qualities>{_QUALITIES})(?:{_SIZE}\s*matri(?:x|ces)\s*)?(?P<symbols>{_SYMBOLS})",
    re.IGNORECASE,
)
_DENIED = re.compile(
    r"(?:\b(?:not|non|never|linearly|pairwise|conditionally|necessarily)[\s-]*(?:an? )?"
    r"|[不非反负半]是?|线性|条件|两两|비|선형 ?|조건부 ?)$",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"(?:\band|,|、|且|이고)[\s*_]*(?:(?:an?|the|also)\b.*)?$")
_LINK = re.compile(r"\[|\]\([^()\s]*\)")
_MENTIONS = re.compile(_ANY, re.IGNORECASE)


def described(prose: str) -> Iterator[tuple[Adjective, range]]:
    """Each adjective, with the numbers of the formulas that it is said of."""
    if not _MENTIONS.search(prose):
        return
    prose = _LINK.sub(lambda link: FORMULA * link[0].count(FORMULA), prose)
    for found in (*_AFTER.finditer(prose), *_BEFORE.finditer(prose)):
        start = found.start("qualities")
        is_next_clause = found.re is _BEFORE and _CLAUSE_END.search(found["qualities"])
        if is_next_clause or _DENIED.search(prose, max(start - 20, 0), start):
            continue
        first = prose.count(FORMULA, 0, found.start("symbols"))
        for word in _MENTIONS.findall(found["qualities"]):
            adjective = next(x for x in ADJECTIVES if re.fullmatch(x.words, word, re.IGNORECASE))
            yield adjective, range(first, first + found["symbols"].count(FORMULA))
