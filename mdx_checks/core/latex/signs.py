"""The relation signs, one record each."""

from typing import Literal, NamedTuple

# What two values are compared by. `≺` and `⪯` are the Loewner order.
Comparison = Literal["=", "≠", "<", "≤", "≺", "⪯"]


class RelationSign(NamedTuple):
    """The first spelling is the usual one. A sign that `compares` nothing has a rule of its own."""

    spellings: str
    compares: Comparison | None = None
    # Whether its sides change places first, as those of `>` do.
    turned: bool = False
    # Whether it introduces a name.
    defines: bool = False
    # The signs that may have been meant if this one is a slip, the likeliest first.
    mistaken_for: tuple[str, ...] = ()

    @property
    def bounds(self) -> bool:
        return self.compares in ("<", "≤")


SET_TO = "\\overset{!}{=}"
# The sign of `S = \{1, \dots, m\}`, once the set has been written in wherever its name stands.
NAMES_SET = "\\mathrel{:=}"
INDEPENDENT = "\\perp\\!\\!\\!\\perp"
IDENTICALLY, INDEPENDENTLY = "\\overset{\\text{iid}}{\\sim}", "\\overset{\\text{ind}}{\\sim}"
LAW_SIGNS = ("\\sim", IDENTICALLY, INDEPENDENTLY)
# Signs that a habit puts in place of others. The last two print as `\in` and `=` do.
CONGRUENT, INCONGRUENT, DIVIDES, NOT_DIVIDING = "\\equiv", "\\not\\equiv", "\\mid", "\\nmid"
IS_PRIME_SIGN, RECURS = "\\mathrel{\\in}", "\\mathrel{=}"
ARITHMETICAL_SIGNS = frozenset((CONGRUENT, INCONGRUENT, DIVIDES, NOT_DIVIDING, IS_PRIME_SIGN))
RELATION_SIGNS = {
    sign.spellings.split()[0]: sign
    for sign in (
        RelationSign(r"= \equiv ≡", "=", mistaken_for=("\\le", "\\ge")),
        RelationSign(SET_TO, "="),
        RelationSign(
            r":= \coloneqq \coloneq \triangleq \doteq \defeq ≔ ≜ ≝ "
            r"\leftarrow \gets \longleftarrow ←",
            "=",
            defines=True,
        ),
        RelationSign(r"=: \eqqcolon \eqcolon ≕", "=", defines=True),
        RelationSign(r"\ne \neq ≠", "≠", mistaken_for=("=",)),
        RelationSign(r"< \lt", "<", mistaken_for=("\\le", ">", "\\ge")),
        RelationSign(r"> \gt", "<", turned=True, mistaken_for=("\\ge", "<", "\\le")),
        RelationSign(r"\le \leq \leqslant \leqq ≤ ⩽ ≦", "≤", mistaken_for=("\\ge",)),
        RelationSign(r"\ge \geq \geqslant \geqq ≥ ⩾ ≧", "≤", turned=True, mistaken_for=("\\le",)),
        RelationSign(r"\prec ≺", "≺", mistaken_for=("\\preceq", "\\succ")),
        RelationSign(r"\succ ≻", "≺", turned=True, mistaken_for=("\\succeq", "\\prec")),
        RelationSign(r"\preceq \preccurlyeq ⪯ ≼", "⪯", mistaken_for=("\\succeq",)),
        RelationSign(r"\succeq \succcurlyeq ⪰ ≽", "⪯", turned=True, mistaken_for=("\\preceq",)),
        RelationSign(r"\approx \simeq \approxeq \thickapprox ≈ ≃"),
        RelationSign(r"\to"),
        RelationSign(r"\ll ≪"),
        RelationSign(r"\gg ≫"),
        RelationSign(r"\sim \thicksim ∼"),
        RelationSign(IDENTICALLY),
        RelationSign(INDEPENDENTLY),
        RelationSign(r"\propto \varpropto ∝"),
        RelationSign(r"\subseteq \subset ⊆ ⊂"),
        RelationSign(r"\supseteq \supset ⊇ ⊃"),
        RelationSign(INDEPENDENT + " ⫫"),
        RelationSign(r"\in ∈"),
        RelationSign(r"\perp \bot ⊥"),
    )
}
BOUNDS = frozenset(tex for tex, sign in RELATION_SIGNS.items() if sign.bounds)
LOEWNER_SIGNS = frozenset(tex for tex, x in RELATION_SIGNS.items() if x.compares in ("≺", "⪯"))
DEFINING_SIGNS = frozenset(tex for tex, sign in RELATION_SIGNS.items() if sign.defines)
# The connectives after which a step may rest on a premise.
ARROWS = ("\\Rightarrow", "\\to", "\\iff")
