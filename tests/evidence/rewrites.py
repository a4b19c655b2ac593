"""Pairs of equal, well-shaped expressions: random ones, rewritten by true rules at every level.

A rule is two templates and the shape of their value. A hole such as `<A rk>` stands for one
expression of shape r×k; on the left it gets the first form of a pair, and on the right the second.
"""

import re

from hypothesis import strategies as st

SIZES = "mn1"
# Two symbols of each shape.
_SYMBOLS = {
    "mm": "PQ", "mn": "AB", "nm": "CE", "nn": "RS", "m1": "uv", "n1": "xy", "11": "ab",
}  # fmt: skip
GIVEN = [
    ", ".join(names) + r" \in \mathbb{R}" + rf"^{{{shape[0]} \times {shape[1]}}}" * (shape != "11")
    for shape, names in _SYMBOLS.items()
]
RULES = [
    ("rc", r"<A rc> + <B rc>", r"<B rc> + <A rc>"),
    ("rc", r"<A rc> - <B rc>", r"-(<B rc> - <A rc>)"),
    ("rc", r"<A rk> (<B kc> + <C kc>)", r"<A rk> <B kc> + <A rk> <C kc>"),
    ("rc", r"(<A rk> <B kl>) <C lc>", r"<A rk> (<B kl> <C lc>)"),
    ("rc", r"(<A ck> <B kr>)^T", r"<B kr>^T <A ck>^T"),
    ("rc", r"<s 11> <A rc>", r"<A rc> <s 11>"),
    ("rc", r"0.3 <A rc> + \frac{7}{10} <A rc>", r"<A rc>"),
    ("rc", r"<A rc> \odot (<B rc> + <C rc>)", r"(<B rc> \odot <A rc>) + (<C rc> \odot <A rc>)"),
    # Only for a matrix: on a bracketed scalar, `^+` is the positive part.
    ("mn", r"<A rc> <A rc>^+ <A rc>", r"<A rc>"),
    (
        "rc",
        r"(I_{<r>} + <A rc> <A rc>^T)^{-1} <A rc>",
        r"<A rc> (I_{<c>} + <A rc>^T <A rc>)^{-1}",
    ),
    (
        "rc",
        r"\begin{bmatrix} <A rk> & <B rl> \end{bmatrix}"
        r"\begin{bmatrix} <C kc> \\ <D lc> \end{bmatrix}",
        r"<A rk> <C kc> + <B rl> <D lc>",
    ),
    ("11", r"\operatorname{tr}(<A kl> <B lk>)", r"\operatorname{tr}(<B lk> <A kl>)"),
    ("11", r"\|<A kl>\|_F^2", r"\operatorname{tr}(<A kl>^T <A kl>)"),
    ("11", r"\det(<A kk> <B kk>)", r"\det(<B kk>) \det(<A kk>^T)"),
    (
        "11",
        r"\operatorname{tr}(<A kk> \otimes <B ll>)",
        r"\operatorname{tr}(<A kk>) \operatorname{tr}(<B ll>)",
    ),
    (
        "11",
        r"(\operatorname{vec} <A kl>)^T \operatorname{vec} <B kl>",
        r"\operatorname{tr}(<A kl> <B kl>^T)",
    ),
    ("11", r"(<s 11> + <t 11>)^2", r"<s 11>^2 + 2 <s 11> <t 11> + <t 11>^2"),
    ("11", r"\sin(2 <s 11>)", r"2 \sin(<s 11>) \cos(<s 11>)"),
    ("11", r"\sqrt{<s 11>^2}", r"\max(<s 11>, -<s 11>)"),
    ("11", r"\ln((1 + <s 11>^2)^3)", r"3 \ln(<s 11>^2 + 1)"),
]
_HOLE = re.compile(r"<(\w) (\w\w)>|<(\w)>")


@st.composite
def equal_pairs(draw, shape, depth):
    if depth == 0:
        stored = shape if shape in _SYMBOLS else shape[::-1]
        symbol = draw(st.sampled_from(_SYMBOLS[stored])) + "^T" * (stored != shape)
        return symbol, symbol
    _, *templates = draw(st.sampled_from([rule for rule in RULES if rule[0] in ("rc", shape)]))
    sizes = {"r": shape[0], "c": shape[1], "1": "1"}
    sizes |= {letter: draw(st.sampled_from(SIZES)) for letter in "kl"}
    holes = {
        name: draw(equal_pairs(sizes[own[0]] + sizes[own[1]], draw(st.integers(0, depth - 1))))
        for name, own in dict(hole[:2] for hole in _HOLE.findall(templates[0])).items()
        if name
    }

    def filled(template, side):
        return _HOLE.sub(
            lambda hole: f"({holes[hole[1]][side]})" if hole[1] else sizes[hole[3]], template
        )

    left, right = draw(st.permutations(templates))
    return filled(left, 0), filled(right, 1)


@st.composite
def identities(draw, depth=3):
    """(left, right, a symbol of their shape)."""
    shape = draw(st.sampled_from(SIZES)) + draw(st.sampled_from(SIZES))
    pair = draw(equal_pairs(shape, draw(st.integers(1, depth))))
    # On a scalar, `^T` may be a power.
    return tuple(x.replace("^T", r"^{\top}") for x in (*pair, draw(equal_pairs(shape, 0))[0]))
