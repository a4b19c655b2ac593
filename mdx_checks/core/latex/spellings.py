"""How people spell things, as data. Function names live with their operators."""

import re

from mdx_checks.core.latex.signs import IDENTICALLY, INDEPENDENTLY, RELATION_SIGNS, SET_TO


def _spelt(table: dict[str, str]) -> dict[str, str]:
    """Invert {meaning: "spelling spelling …"}."""
    return {spelling: meaning for meaning, text in table.items() for spelling in text.split()}


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


GREEK = _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda "
    "mu nu xi omicron pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
LETTERS = {
    **{name: name for name in GREEK | _commands("ell hbar imath jmath")},
    **{"\\var" + name[1:]: name for name in GREEK if name[1].isupper()},
    **_spelt({"\\phi": "ϕ", "\\varphi": "φ", "\\epsilon": "ϵ", "\\varepsilon": "ε"}),
    **_spelt({"\\lambda": "λ", "\\Lambda": "Λ", "\\mu": "µ", "\\ell": "ℓ", "\\Delta": "∆"}),
}

FONTS = _spelt(
    {
        "bold": r"\mathbf \boldsymbol \bm \pmb \bold \symbf \mathbfit \symbfit \mathbfup",
        "upright": r"\mathrm \mathup \symup \mathsf \mathtt \operatorname \operatornamewithlimits",
        "": r"\mathit \mathnormal \symit",
        "mathcal": r"\mathcal",
        "mathscr": r"\mathscr",
        "mathfrak": r"\mathfrak",
        "mathbb": r"\mathbb \Bbb \mathbbm \mathds",
    }
)
FONT_SWITCHES = _spelt(
    {"bold": r"\bf", "upright": r"\rm \sf \tt", "": r"\it \mit", "mathcal": r"\cal"}
)
TEXT_FONTS = _spelt(
    {
        "upright": r"\text \textrm \textsf \texttt \textnormal \textup \mbox \hbox \textit \emph",
        "bold": r"\textbf",
    }
)
NUMBER_SETS = _spelt({"R": r"\R \reals \Reals", "N": r"\N", "Z": r"\Z", "C": r"\C \Complex"})
ACCENTS = _spelt(
    {
        "\\hat": r"\hat \widehat",
        "\\bar": r"\bar \overline",
        "\\tilde": r"\tilde \widetilde",
        "\\vec": r"\vec \overrightarrow \overrightharpoon",
        "\\dot": r"\dot",
        "\\ddot": r"\ddot",
        "\\check": r"\check \widecheck",
        "\\breve": r"\breve",
        "\\mathring": r"\mathring",
        "\\underline": r"\underline",
    }
)

RELATIONS = _spelt({tex: sign.spellings for tex, sign in RELATION_SIGNS.items() if tex != SET_TO})
JOINED_RELATIONS = {
    (":", "="): ":=",
    ("=", ":"): "=:",
    ("<", "="): "\\le",
    (">", "="): "\\ge",
    ("=", "="): "=",
}
LABELLED_EQUALS = _spelt(
    {
        SET_TO: "! set setto let 令 设",
        ":=": r"def def. df \triangle \delta 定义 정의",
        "\\approx": r"approx approx. approximately \approx 近似 근사",
    }
)
LABELLED_TILDES = _spelt({IDENTICALLY: "iid", INDEPENDENTLY: "ind indep independent"})
# Over `=`, `~` or an arrow, these speak of laws or of limits of them, and not of values.
IN_LAW = _set("d law dist p as a ae approx asy asympt w l \\cdot \\bullet")

# (kind, meaning) of each token that needs no argument.
SIGNS: dict[str, tuple[str, str]] = {
    spelling: (kind, meaning)
    for kind, table in {
        "relation": RELATIONS,
        "plus": _spelt({"+": "+", "-": "- − – ﹣", "\\pm": r"\pm ±", "\\mp": r"\mp ∓"}),
        "times": _spelt(
            {
                "\\cdot": r"\cdot \cdotp \centerdot · ⋅",
                "\\bullet": r"\bullet ∙ •",
                "\\times": r"\times ×",
                "*": r"* \ast ∗",
                "/": r"/ \div ÷ ∕",
                "\\odot": r"\odot ⊙",
                "\\circ": r"\circ ∘",
                "\\oslash": r"\oslash ⊘",
                "\\otimes": r"\otimes ⊗",
            }
        ),
        "open": _spelt(
            {
                "(": r"( \lparen \lgroup",
                "[": r"[ \lbrack",
                "\\{": r"\{ \lbrace",
                "\\langle": r"\langle ⟨ 〈 \lang",
                "\\lfloor": r"\lfloor ⌊",
                "\\lceil": r"\lceil ⌈",
                "|": r"\lvert",
                "\\|": r"\lVert",
            }
        ),
        "close": _spelt(
            {
                ")": r") \rparen \rgroup",
                "]": r"] \rbrack",
                "\\}": r"\} \rbrace",
                "\\rangle": r"\rangle ⟩ 〉 \rang",
                "\\rfloor": r"\rfloor ⌋",
                "\\rceil": r"\rceil ⌉",
                "|": r"\rvert",
                "\\|": r"\rVert",
            }
        ),
        "bar": _spelt({"|": r"| \vert", "\\|": r"\| \Vert \parallel ‖ ∥"}),
        "mid": _spelt({"\\mid": r"\mid ∣"}),
        "connective": _spelt(
            {
                "\\Rightarrow": r"\Rightarrow \Longrightarrow \implies \longrightarrow "
                r"\Rarr \leadsto ⇒ ⟹ ⟶",
                "\\therefore": r"\therefore ∴",
                "\\lor": r"\lor \vee ∨",
                "\\to": r"\to \rightarrow →",
                "\\iff": r"\iff \Leftrightarrow \Longleftrightarrow \leftrightarrow "
                r"\longleftrightarrow ⇔ ⟺ ↔",
                "\\because": r"\because ∵",
                "\\land": r"\land \wedge \& ∧",
            }
        ),
        "condition": _spelt({"\\forall": r"\forall ∀"}),
        "dots": _spelt({"\\cdots": r"\cdots \dots \ldots \dotsc \dotsb \dotsm \dotso … ⋯"})
        | _spelt({"\\vdots": r"\vdots ⋮", "\\ddots": r"\ddots ⋱"}),
        "mark": _spelt(
            {
                "\\top": r"\top \intercal ⊤ ⊺",
                "\\dagger": r"\dagger \dag †",
                "*": r"\star ⋆",
                "\\infty": r"\infty ∞",
                "\\setminus": r"\setminus \backslash",
            }
        ),
        "integral": _spelt(
            {"\\int": r"\int \intop ∫", "\\iint": r"\iint ∬", "\\iiint": r"\iiint ∭"}
        ),
        "side": _spelt({"+": r"\downarrow \searrow ↓", "-": r"\uparrow \nearrow ↑"}),
        "prime": _spelt({"'": r"' \prime ′ ’"}),
        "word": _spelt(
            {"sum": r"\sum ∑", "prod": r"\prod ∏", "nabla": r"∇ \triangledown \bigtriangledown"}
        )
        | {"∂": "partial"},
        ",": _spelt({",": ", 、"}),
        ";": {";": ";"},
        ":": _spelt({":": r": \colon"}),
        ".": _spelt({".": ". 。"}),
        "!": {"!": "!", "\\%": "\\%"},
    }.items()
    for spelling, meaning in table.items()
}
CLOSERS = {
    "(": ")",
    "[": "]",
    "\\{": "\\}",
    "\\langle": "\\rangle",
    "\\lfloor": "\\rfloor",
    "\\lceil": "\\rceil",
    "|": "|",
    "\\|": "\\|",
}

FUNCTION_COMMANDS = _set(
    "sum prod lim nabla partial max min det exp ln sin cos tan cot sec csc sinh cosh tanh coth "
    "arcsin arccos arctan Gamma gcd sup inf"
)

# A `\log` that may not be natural.
PLAIN_LOG = "plain-log"
# The subscripts that stand for the unsaid base of `\lg` and of such a `\log`, and how each prints.
BASE_OF_LG, BASE_OF_LOG = "10 \\text{ or } 2", "e \\text{, } 10 \\text{ or } 2"
UNSAID_BASES = {BASE_OF_LG: "\\lg", BASE_OF_LOG: "\\log"}
OBELUS = "÷"

NO_GAP, THIN, MEDIUM, WIDE = 0, 1, 2, 4
GAPS = {
    **dict.fromkeys(_commands(", thinspace"), THIN),
    **dict.fromkeys(_commands("; : > space enspace medspace thickspace nobreakspace"), MEDIUM),
    **dict.fromkeys(("~", "\\ ", "\\\n", "\\\t", "\\\r", "\\", "\u00a0"), MEDIUM),
    **dict.fromkeys((*_commands("quad qquad hfill"), "\u3000", "\u2003"), WIDE),
}
MEANINGLESS = _commands(
    "! displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag hline "
    "hdashline strut mathstrut negthinspace negmedspace allowbreak nobreak tiny scriptsize "
    "footnotesize small normalsize large Large LARGE huge Huge middle qed qedhere "
    "checkmark big Big bigg Bigg bigm Bigm biggm Biggm"
)
# They end a proof or number an equation, unless they stand for an operator or an operand.
ORNAMENTS = _commands("blacksquare square Box textcircled")
OPENING_SIZES = _commands("bigl Bigl biggl Biggl")
CLOSING_SIZES = _commands("bigr Bigr biggr Biggr")
# Their first argument is dropped. What follows it, if anything, is read as usual.
DECORATIONS = _commands(
    "label tag color textcolor phantom hphantom vphantom vspace require class cssId style href"
)
SPACERS = _commands("hspace mspace")
KERNS = _commands("kern mkern hskip mskip")
TRANSPARENT = _commands(
    "boxed bbox smash mathop mathbin mathrel mathord mathopen mathclose mathinner mathpunct "
    "mathclap mathllap mathrlap cancel bcancel xcancel substack displaylines lefteqn "
    "eqalign"
)
FRACTIONS = _spelt(
    {"frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac", "binom": r"\binom \dbinom \tbinom"}
)
INFIX_FRACTIONS = {"\\over": "frac", "\\choose": "binom"}
ROW_BREAKS = frozenset(("\\\\", "\\cr", "\\newline"))

LAYOUT_ENVIRONMENTS = frozenset(
    [
        "align",
        "aligned",
        "alignat",
        "alignedat",
        "split",
        "equation",
        "gather",
        "gathered",
        "multline",
        "multlined",
        "eqnarray",
        "flalign",
        "displaymath",
        "subequations",
    ]
)
ENVIRONMENTS_WITH_COLUMNS = frozenset(("array", "subarray", "alignat", "alignedat"))
CASES_ENVIRONMENTS = frozenset(("cases", "dcases", "rcases"))
BRACKETED_MATRICES = ("pmatrix", "bmatrix", "Bmatrix", "psmallmatrix", "bsmallmatrix")
MATRIX_ENVIRONMENTS = {
    **dict.fromkeys(("array", "subarray", "matrix", "smallmatrix", *BRACKETED_MATRICES), ""),
    "vmatrix": "|",
    "Vmatrix": "\\|",
}

NOT_CHECKED = {
    spelling: what
    for what, text in {
        "contour integrals": r"\oint ∮",
        "approximate orders and congruences": r"\cong \lesssim \gtrsim",
        "reverse implications": r"\Leftarrow \Longleftarrow \impliedby",
        "relations between sets": r"\notin \ni ∉",
        "negated orders": r"\nless \ngtr \nleq \ngeq \nprec \nsucc \npreceq \nsucceq \not",
        "existence claims": r"\exists ∃",
    }.items()
    for spelling in text.split()
}
NOT_CHECKED_OPERATORS = frozenset(["contour integrals"])
STATISTICAL_NAMES = _spelt(
    {
        "expectations": r"E \mathbb{E} \mathbf{E}",
        "variances and covariances": r"\mathrm{Var} \mathrm{var} \mathrm{Cov} \mathrm{cov} "
        r"\mathbb{V}",
        "probabilities": r"P \mathbb{P} \mathrm{Pr} \mathrm{Prob} \mathcal{N}",
    }
)

# Words in \text. Chinese and Korean ones need no space round them.
CONDITION_WORDS = re.compile(
    r"\b(?:if|iff|where|when|whenever|for|with|provided|given|assuming|unless|subject to|"
    r"such that|s\.t|or|otherwise|else|let|not)\b|"
    "其中|如果|若|当|假设|对于|对任意|对所有|或|令|设|여기서|^단|만약|일 ?때|이면|또는|모든",
    re.IGNORECASE,
)
# What a remark says of the relation after it, if it says no more than that.
OPENING_WORDS = {
    opening: re.compile(rf"[\s,.:(（，：]*(?:{words})[\s,.:)），：]*", re.IGNORECASE)
    for opening, words in {
        "if": r"(?:and |only |valid )?(?:if|when|whenever|provided(?: that)?|given|assuming|"
        r"for(?: all| any| each| every)?)|如果|若|当|假设|对于?(?:任意|所有)?的?|만약|모든",
        "where": r"where|with|其中|这里|여기서|단",
        "let": r"let|set|setting|put|令|设",
        "then": r"then|we have|则|有|那么",
        "or": r"or|或者?|또는|혹은",
        "and": r"and|且|和|与|及|并且|그리고|및|이고",
        "\\Rightarrow": r"(?:which )?implies",
        "\\iff": r"iff|if and only if|当且仅当",
        # Chinese and Korean put these after the condition.
        "if before": r"时|일 ?때|이면|인 경우",
    }.items()
}
# Words after which a relation is only supposed, as against the "for" that says where a letter lies.
SUPPOSING_WORDS = re.compile(
    r"\b(?:if|when|whenever|provided)\b|如果|若|当|时$|만약|일 ?때|이면|인 경우", re.IGNORECASE
)
# Words that confine a formula to some values, in a way that is not read.
NARROWING_WORDS = re.compile(
    r"\b(?:for|if|when|whenever)\b.*\b(?:some|even|odd|prime|large|small|at least one|"
    r"(?:non-?)?(?:positive|negative)(?!.{1,6}definite))\b|\bexcept\b|"
    r"^\W*(?:[a-z]\W+)?(?:is )?(?:even|odd|prime)\W*$|"
    "[为是][奇偶]数|对于?某|充分[大小]|[짝홀]수일|어떤|충분히",
    re.IGNORECASE,
)
JOINING_WORDS = re.compile(
    r"\b(?:and|so|hence|thus|therefore|then|since|because|i\.e|that is|gives|implies|whence)\b|"
    "且|和|与|及|故|即|则|得|所以|因此|因为|从而|于是|그리고|및|이고|따라서|그러므로|즉|이므로",
    re.IGNORECASE,
)
CASE_WORDS = re.compile(
    r"[\s,.(]*(?:if|for|when|and|otherwise|else|elsewhere|o\.w|如果|若|当|时|且|否则|其他|其它|"
    r"其他情况|만약|일 ?때|이면|인 경우|그 ?외|그 ?밖)[\s,.)]*",
    re.IGNORECASE,
)
# With no backslash and in any font, these are still one name, unless each letter is declared.
KNOWN_WORDS = _set("Var var VAR Cov cov COV Corr corr const Const mod Prob")
WORD_NAMES = frozenset(
    ["loss", "Loss", "cost", "Cost", "MSE", "RSS", "SSE", "TSS", "SSR", "SST", "net", "out", "err"]
)

# What the checker reads and MathJax lacks. The checker itself expands `SHORTHANDS`.
SHORTHANDS = (
    r"\newcommand{\norm}[1]{\left\lVert#1\right\rVert}"
    r"\newcommand{\abs}[1]{\left\lvert#1\right\rvert}"
    r"\newcommand{\dd}{\mathrm{d}}"
)
TYPESETTER_PRELUDE = "".join(
    [
        SHORTHANDS,
        *(
            rf"\newcommand{{\{name}}}[1]{{\{font}{{#1}}}}"
            for name, font in {
                "bm": "boldsymbol",
                "bold": "mathbf",
                "mathbbm": "mathbb",
                "mathds": "mathbb",
                "emph": "textit",
            }.items()
        ),
        *(rf"\newcommand{{{name}}}{{\mathbb{{{letter}}}}}" for name, letter in NUMBER_SETS.items()),
        r"\DeclareMathOperator*{\argmin}{arg\,min}\DeclareMathOperator*{\argmax}{arg\,max}",
        r"\newcommand{\operatornamewithlimits}{\operatorname*}",
        r"\newcommand{\nicefrac}{\tfrac}\newcommand{\sfrac}{\tfrac}\newcommand{\dag}{\dagger}",
        r"\newcommand{\lang}{\langle}\newcommand{\rang}{\rangle}\newcommand{\Rarr}{\Rightarrow}",
        r"\newcommand{\defeq}{\triangleq}\newcommand{\qed}{\square}",
        r"\newcommand{\qedhere}{}",
    ]
)
