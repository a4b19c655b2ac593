// KaTeX's spellings that MathJax lacks. Names of one letter are left out: on a MathJax site, \P or
// \H is a macro that the author has yet to list, and should be told of.

const KATEX_SYNONYMS = {
  alef: "aleph", alefsym: "aleph", bull: "bullet", clubs: "clubsuit", coloncolon: "dblcolon",
  coloncolonapprox: "Colonapprox", coloncolonequals: "Coloneqq", coloncolonsim: "Colonsim",
  colonequals: "coloneqq", copyright: "textcopyright", Dagger: "ddagger", ddag: "ddagger",
  darr: "downarrow", dArr: "Downarrow", Darr: "Downarrow", diamonds: "diamondsuit", dotsx: "dots",
  empty: "emptyset", enskip: "enspace", equalscolon: "eqqcolon", equalscoloncolon: "Eqqcolon",
  exist: "exists", gdef: "def", harr: "leftrightarrow", hArr: "Leftrightarrow",
  Harr: "Leftrightarrow", hearts: "heartsuit", htmlClass: "class", htmlData: "data",
  htmlId: "cssId", htmlStyle: "style", image: "Im", infin: "infty", isin: "in", larr: "leftarrow",
  lArr: "Leftarrow", Larr: "Leftarrow", lrarr: "leftrightarrow", lrArr: "Leftrightarrow",
  Lrarr: "Leftrightarrow", mathellipsis: "ldots", mathsterling: "textsterling",
  overgroup: "overparen", plusmn: "pm", pounds: "textsterling", rarr: "rightarrow",
  rArr: "Rightarrow", ratio: "vcentercolon", real: "Re", sdot: "cdot", sect: "S",
  spades: "spadesuit", sub: "subset", sube: "subseteq", supe: "supseteq", textmd: "textrm",
  thetasym: "vartheta", uarr: "uparrow", uArr: "Uparrow", Uarr: "Uparrow", underbar: "underline",
  undergroup: "underparen", varvdots: "vdots", vcentcolon: "vcentercolon", weierp: "wp",
  xrightleftarrows: "xtofrom",
};
const KATEX_CAPITALS = {
  Alpha: "A", Beta: "B", Chi: "X", Epsilon: "E", Eta: "H", Iota: "I", Kappa: "K", Mu: "M", Nu: "N",
  Omicron: "O", Rho: "P", Tau: "T", Zeta: "Z",
};
const KATEX_FUNCTIONS = ["arcctg", "arctg", "ch", "cosec", "cotg", "ctg", "cth", "sh", "tg", "th"];
const KATEX_COLOURS = ["blue", "gray", "green", "orange", "pink", "purple", "red"];
const KATEX_BRACKETS = {
  "\\lang": "⟨", "\\rang": "⟩", "\\llbracket": "⟦", "\\rrbracket": "⟧", "\\lBrace": "⦃",
  "\\rBrace": "⦄",
};

function provideCommand(parser, command) {
  const name = parser.GetArgument(command).trim();
  const defined = parser.contains("macro", name.slice(1));
  parser.string = `\\newcommand{${defined ? "\\unprovided" : name}}${parser.string.slice(parser.i)}`;
  parser.i = 0;
}

const KATEX = [
  ...Object.entries(KATEX_SYNONYMS).map(([name, same]) => `\\def\\${name}{\\${same}}`),
  ...Object.entries(KATEX_CAPITALS).map(([name, like]) => `\\def\\${name}{\\mathrm{${like}}}`),
  ...KATEX_FUNCTIONS.map((name) => `\\def\\${name}{\\operatorname{${name}}}`),
  ...KATEX_COLOURS.map((name) => `\\def\\${name}#1{\\textcolor{${name}}{#1}}`),
  String.raw`\def\global{}\def\relax{}\def\cnums{\mathbb{C}}\def\natnums{\mathbb{N}}
    \def\mapsfrom{\mathrel{↤}}\def\notni{\mathrel{∌}}\def\lq{‘}\def\rq{’}
    \def\minuso{\mathbin{⦵}}\def\KaTeX{\text{KaTeX}}\def\plim{\operatorname*{plim}}
    \def\Overrightarrow#1{\overset{\Rightarrow}{#1}}\def\utilde#1{\underset{\sim}{#1}}
    \def\overleftharpoon#1{\overset{\leftharpoonup}{#1}}\def\raisebox#1#2{\raise#1{\text{#2}}}
    \def\sout#1{\enclose{horizontalstrike}{#1}}\def\phase#1{\enclose{phasorangle}{#1}}
    \def\angl#1{\enclose{actuarial}{#1}}\def\angln{\angl{n}}\def\url#1{\href{#1}{\texttt{#1}}}
    \def\textcircled#1{\enclose{circle}{\text{#1}}}`,
].join("");
