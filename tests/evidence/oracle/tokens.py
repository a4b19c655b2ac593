"""From LaTeX to tokens, and from tokens to steps. A styled letter is one token, such as `bx`."""

import re
from itertools import pairwise

RELATIONS = {
    "=",
    ":=",
    "<",
    ">",
    r"\le",
    r"\ge",
    r"\ne",
    r"\succ",
    r"\succeq",
    r"\preceq",
    r"\in",
    ":",
}
BRACKETS = {"(": ")", "[": "]", "{": "}", r"\langle": r"\rangle", r"\begin": r"\end"}
FUNCTIONS = "tr det adj rank vec diag log ln exp sin cos tan sinh cosh tanh sqrt max min Gamma"
_WORDS = "argmin|argmax|trace|diag|log|ln|exp|sin|cos|tr"
_GROUP = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_END = r"(?![A-Za-z])"
_LETTER = r"(?:\\[A-Za-z]+|\w|«[^»]*»)"
_ARGUMENT = rf"\s*(?:\{{\s*({_LETTER})\s*\}}|({_LETTER}))"


def _styled(prefix):
    return lambda match: f"«{prefix}{(match[1] or match[2]).strip('«»')}»"


_REWRITES = [
    (r"(?<!\\)%.*", ""),
    (rf"\\(?:label|tag|(?:text)?color|hphantom){_GROUP}|\\qquad\s*\{{?\([\d.]+\)\}}?", " "),
    (r"\\(?:overset|stackrel)\{\\text\{(?!def|set)[^}]*\}\}\{([^}]*)\}", r" \1 "),
    (r"\\begin\{array\}\{[a-z|]*\}", r"\\begin{matrix}"),
    (r"\\end\{array\}", r"\\end{matrix}"),
    (r"\\(begin|end)\{(?:align|split|equation|gather)[a-z]*\*?\}", " "),
    (r"\\begin\{vmatrix\}", r"|\\begin "),
    (r"\\end\{vmatrix\}", r"\\end |"),
    (r"\\(begin|end)\{[pb]?matrix\}", r"\\\1 "),
    (r"\\?arg(?:\s|\\,)*\\?(min|max)", r"arg\1"),
    (rf"\\underset({_GROUP})\{{(?:\\text\{{(argm..)\}}|(argm..) ?)\}}", r" \2\3_\1"),
    (r"\\\\|\\cr(?![a-z])|[，。；]|~~+|\\hspace\{\w*\.?\w*\}", " , "),
    (r"\\text(?:rm)?\{(Tr|tr|vec)\}|\\mathop\{\\mathrm\{(trace)\}\}", r"«\1\2»"),
    (rf"\(\\text{_GROUP}\)|\\(?:text|textrm|mbox){_GROUP}", " , "),
    (r"(?<=\\lim)\s*(_\{[^{}]*?)\\rightarrow", r"\1\\to"),
    (r"\\left\.(.*?)\\right\|(?=_)", r"[\1]"),
    (r"\\mathcal\{O\}", "O"),
    (r"\\gcd(?![a-z])", "«gcd»"),
    (rf"\\(?:q?quad|Rightarrow|implies|[lL]ongrightarrow|rightarrow|therefore){_END}", " , "),
    (rf"\|\||‖|\\[lr]?Vert{_END}", r"\\|"),
    (rf"\\[lr]?vert{_END}", "|"),
    (r"\\[,;! ]|\{\}|\.(?!\d)", " "),
    (rf"\\(?:left|right|[bB]igg?[lr]?|limits|(?:display|text)style|large){_END}", " "),
    (rf"\\(?:nonumber|notag|hline|space|cancel){_END}", " "),
    (r"(?<=\\in)\s*\\mathbf\{R\}|(?<=\\in) R(?=\^)|\\mathbb\{R\}", " «Real»"),
    (r"\\mathbb\{([NSI1])\}", r"«set\1»"),
    (r"\\\{|\\lbrace", "["),
    (r"\\\}|\\rbrace", "]"),
    (r"\\[tdc](frac|binom)", r"\\\1"),
    (r"\\(?:operatorname\*?|mathrm|mathop)\{([A-Za-z]{2,})\}", r"«\1»"),
    (rf"\\({FUNCTIONS.replace(' ', '|').replace('vec|', '')}){_END}", r"«\1»"),
    (rf"(?<![\\A-Za-z«])({_WORDS})(?![A-Za-z»])", r"«\1»"),
    (rf"\\(?:mathrm|mathsf){_ARGUMENT}", lambda match: " " + (match[1] or match[2])),
    (rf"\\(?:rm|sf|mit){_END}", " "),
    (rf"\\(?:top|intercal){_END}", " T"),
    (r"\\prime\s*", "'"),
    (r"\^\{('+)\}|\^(')", r"\1\2"),
    ("ᵀ", "^T"),
    ("²", "^2"),
    (r"\{\\bf (\w)\}", r"«b\1»"),
    (rf"\\(?:mathbf|textbf|boldsymbol|bm|pmb|vec){_END}{_ARGUMENT}", _styled("b")),
    (rf"\\mathcal{_ARGUMENT}", _styled("cal")),
    (rf"\\hat{_ARGUMENT}", _styled("hat")),
    (rf"\\tilde{_ARGUMENT}", _styled("tilde")),
    (rf"\\(?:bar|overline){_END}{_ARGUMENT}", _styled("bar")),
    (rf"(?<![_^])\{{\s*({_LETTER})\s*\}}(?=\s*_)|\{{\s*\{{?(d)\}}?\s*\}}(?=\w|\}}\{{)", r" \1\2"),
]
_SPELLINGS = (
    r"( （, ) ）, = ＝, - −, < \lt, > \gt, \le ≤ \leq \leqslant, \ge ≥ >= \geq \geqslant",
    r":= \triangleq, \infty ∞, \odot \circ, \cdot \bullet, + \dagger, * \ast \star, \cdots \dots",
    r"\nabla ∇ \triangledown, I bI, 0 b0, tr Tr trace, log ln, diag Diag",
)
_SYNONYMS = {
    other: usual
    for usual, *others in map(str.split, ", ".join(_SPELLINGS).split(", "))
    for other in others
}
_TOKEN = re.compile(r"«([^»]*)»|(\\[A-Za-z]+|\\.|:=|>=|\d*\.\d+|\d+|\S)")


class UnreadError(Exception):
    """The oracle has no opinion."""


def tokenise(tex):
    tex = re.sub(r"(?<=\\\\)\[[\d.]+\w\w\]", "", tex)
    # A row break inside a matrix is no separator of relations.
    tex = re.sub(
        r"(?s)\\begin\{(\w?matrix|array)\}.*?\\end\{\1\}",
        lambda match: match[0].replace("\\\\", " ; "),
        tex,
    )
    for pattern, replacement in _REWRITES:
        tex = re.sub(pattern, replacement, tex)
    found = (name or other for name, other in _TOKEN.findall(tex))
    return [_SYNONYMS.get(token, token) for token in found]


def split(tokens, separators):
    """Parts and separators in turn, for the separators that are outside all brackets."""
    parts, depth = [[]], 0
    for token in tokens:
        depth += (token in BRACKETS) - (token in BRACKETS.values())
        if not depth and token in separators:
            parts += [token, []]
        else:
            parts[-1].append(token)
    return parts


def steps_in(tokens):
    """Each relation sign with its two sides."""
    tokens = [token for part in split(tokens, {"&"})[::2] for token in part]
    chains = []
    for row in filter(None, split(tokens, {","})[::2]):
        if not chains:
            chains.append(row)
        elif not RELATIONS & {*chains[-1]} and row[0] not in {*RELATIONS, "+", "-"}:
            chains[-1] += [",", *row]
        elif RELATIONS & {chains[-1][-1], row[0]} or len(split(row, RELATIONS)) == 1:
            chains[-1] += row
        else:
            chains.append(row)
    steps = []
    for chain in chains:
        parts = split(chain, RELATIONS)
        for sign, (left, right) in zip(parts[1::2], pairwise(parts[::2]), strict=True):
            steps.append((tuple(left), sign, tuple(right)))
    return steps
