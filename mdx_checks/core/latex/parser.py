"""Tokens to syntax. Juxtaposition stays flat: declarations decide later what `f(x)` is."""

from mdx_checks.core.latex import spellings as spelt
from mdx_checks.core.latex.cases import pieces_of_case
from mdx_checks.core.latex.cursor import STARTS_OPERAND, Cursor, Vocabulary, closer_of
from mdx_checks.core.latex.scripts import accented, letter_name, split_superscript, word_name
from mdx_checks.core.latex.syntax import Syntax, joined, leaf, scripted
from mdx_checks.core.latex.tidy import Token
from mdx_checks.model import limits
from mdx_checks.model.diagnostics import MathError, Span

_POSTFIX = frozenset(("^", "_", "prime", "!"))
_LEAVES = frozenset(("letter", "digit"))


class Parser(Cursor):
    def __init__(self, tokens: list[Token], vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary.respell(tokens, vocabulary))
        self.vocabulary = vocabulary
        self.depth = 0
        self.retries = 0
        # Where the label of the latest brace starts.
        self.label = 0
        # The bars that would close the innermost bracket.
        self.open_bar = ""

    def whole(self) -> Syntax:
        result = self.listing()
        if self.token.kind != "stop":
            raise self.unexpected()
        return result

    def listing(self) -> Syntax:
        """The bar of a condition binds less tightly than any separator."""
        before = self.separated(";,")
        if self.token.kind != "mid":
            return before
        self.advance()
        after = self.separated(";,")
        return Syntax("conditional", "", [before, after], before.span.to(after.span))

    def separated(self, separators: str) -> Syntax:
        if not separators:
            return self.chain()
        items = [self.separated(separators[1:])]
        while self.token.kind == separators[0] or (separators == "," and self.listed_by_dots()):
            if self.token.kind == separators[0]:
                self.advance()
            items.append(self.separated(separators[1:]))
        return joined("list", items, separators[0])

    def listed_by_dots(self) -> bool:
        """The comma after the dots of `1, \\dots n` is often left out."""
        return self.tokens[self.position - 1].kind == "dots" and self.token.kind in _LEAVES

    def chain(self) -> Syntax:
        """After a brace, or where a row goes on with a chain, the first side is `empty`."""
        opens = self.token.kind == "relation" and self.position in (0, self.label)
        parts = [leaf("empty", "", self.token.span) if opens else self.sum()]
        while self.token.kind == "relation":
            sign = self.advance()
            parts += [leaf("sign", sign.text, sign.span), self.sum()]
            if self.token.kind == "modulus":
                self.advance()
                side = [parts[-1], self.argument()]
                parts[-1] = Syntax("modulo", "", side, self.since(parts[-1].span))
        return joined("chain", parts)

    def sum(self) -> Syntax:
        if self.token.kind == ":":
            return leaf("mark", ":", self.advance().span)
        terms = [self.term()]
        while self.token.kind == "plus":
            terms.append(self.term())
        return joined("sum", terms)

    def term(self) -> Syntax:
        first, signs = self.token.span, []
        while self.token.kind == "plus":
            signs.append(self.advance().text)
        product, negative = self.product(), signs.count("-") % 2
        if either := [sign for sign in signs if sign not in "+-"]:
            product = Syntax("minus", either[0], [product], self.since(first))
        if negative or either or product.kind == "product":
            for factor in product.items("product"):
                if factor.kind == "braced" and factor.parts[0].kind in ("sum", "minus"):
                    message = "a brace under a sum does not group it"
                    raise MathError("ambiguous", message, factor.span, "add brackets")
        return Syntax("minus", "", [product], self.since(first)) if negative else product

    def product(self) -> Syntax:
        if self.token.kind == "dots" and self.tokens[self.position - 1].kind == ",":
            return self.atom()
        factors = [self.factor()]
        while True:
            token = self.token
            if token.kind == "times":
                factors.append(leaf("times", self.advance().text, token.span))
                factors.append(self.signed_factor())
            elif token.text == "|" and not self.open_bar and self.ahead().kind == "_":
                self.seek(self.position + 2)
                parts = [joined("product", factors), self.argument()]
                factors = [Syntax("at", "", parts, self.since(factors[0].span))]
            elif token.kind == "plus" and factors[-1].base.kind == "function":
                # \exp -x, \arg\min_x -f(x)
                factors.append(self.term())
            elif token.kind in STARTS_OPERAND and not self.at_closing_bar():
                factors.append(self.factor())
            else:
                return joined("product", factors)

    def signed_factor(self) -> Syntax:
        if self.token.text != "-":
            return self.factor()
        first = self.advance().span
        negated = Syntax("minus", "", [self.factor()], self.since(first))
        return Syntax("bracket", "( )", [negated], negated.span)

    def at_closing_bar(self) -> bool:
        if self.token.kind != "bar":
            return False
        if self.open_bar == "||":
            return self.token.text == self.ahead().text == "|"
        return self.token.text == self.open_bar

    def factor(self) -> Syntax:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise limits.exceeded("the depth of nesting", limits.NESTING, self.token.span)
        node = self.atom()
        while self.token.kind in _POSTFIX:
            if self.token.text == "\\%":
                hundred = leaf("number", "100", self.advance().span)
                node = Syntax("frac", "", [node, hundred], self.since(node.span))
            elif self.token.kind == "!":
                second = self.advance().text if self.ahead().text == "!" else ""
                node = Syntax("factorial", second, [node], node.span.to(self.advance().span))
            else:
                node = self.scripts(node)
        self.depth -= 1
        return node

    def scripts(self, base: Syntax) -> Syntax:
        """A subscript and superscripts look the same in either order."""
        first, sub, sups = base.span, None, []
        if base.kind == "script":
            base, sub, *sups = base.parts
            if sub.kind != "empty" and self.token.kind == "_":
                base, sub, sups = Syntax("script", "", [base, sub, *sups], first), None, []
        while True:
            if self.token.kind == "prime":
                sups.append(leaf("mark", "'", self.advance().span))
            elif self.token.kind == "^":
                self.advance()
                sups += self.superscripts()
            elif self.token.kind == "_" and (sub is None or sub.kind == "empty"):
                self.advance()
                sub = self.subscript()
            else:
                break
        if len(sups) > limits.NESTING:
            raise limits.exceeded("the depth of nesting", limits.NESTING, first)
        sub = sub or leaf("empty", "", first)
        if sub.kind == "empty" and not sups:
            return base
        return Syntax("script", "", [base, sub, *sups], self.since(first))

    def argument(self) -> Syntax:
        opener = self.advance()
        outer, self.open_bar = self.open_bar, ""
        inner = leaf("empty", "", opener.span) if self.token.kind == "}" else self.listing()
        if self.token.kind != "}":
            raise self.unexpected()
        self.advance()
        self.open_bar = outer
        return inner

    def subscript(self) -> Syntax:
        inside = self.argument_tokens()
        span, texts = self.token.span, [token.text for token in inside]
        if inside and (set(texts) <= {"+", "-", "*"} or inside[0].kind == "relation"):
            self.seek(self.position + len(inside) + 2)
            return leaf("mark", " ".join(texts), self.since(span))
        return self.argument()

    def superscripts(self) -> list[Syntax]:
        """Take apart `(i)T`, `(i)^T`, `*2`, `-T` and `''`."""
        inside = self.argument_tokens()
        if not inside:
            self.argument()
            return []
        end = self.position + len(inside) + 2
        marks = []
        self.advance()
        while self.token.kind == "prime" or self.token.text in ("*", "\\dagger", "\\top"):
            marks.append(leaf("mark", self.token.text, self.advance().span))
        if self.token.text in ("+", "-") and self.ahead().kind == "}":
            marks.append(leaf("mark", self.token.text, self.advance().span))
        if self.token.text in ("\\odot", "\\circ"):
            marks.append(leaf("mark", "\\circ", self.advance().span))
        if self.position == end - 1:
            self.advance()
            return marks
        self.seek(self.position - 1)
        return marks + split_superscript(self.argument())

    def atom(self) -> Syntax:
        kind = self.token.kind
        if kind == "letter":
            return self.letters()
        if kind == "digit" or (kind == "." and self.ahead().kind == "digit"):
            return self.number()
        if kind == "open":
            return self.bracket()
        if kind == "bar":
            return self.bars()
        if kind == "_":
            return self.prescripted()
        if kind == "begin":
            return self.environment()
        if kind not in STARTS_OPERAND or kind in ("unchecked", "unknown"):
            raise self.unexpected()
        token = self.advance()
        if kind in ("word", "text"):
            return self.word(token.text.replace(" ", ""), token)
        if kind in ("dots", "mark"):
            return leaf(kind, token.text, token.span)
        first = self.argument()
        if kind == "construct":
            # A habit has made this, and has put each of its parts in braces.
            parts = [first]
            while self.token.kind == "{":
                parts.append(self.argument())
            return Syntax(token.text, "", parts, token.span)
        if kind == "accent":
            return accented(token.text, first, self.since(token.span))
        if kind == "braced":
            self.label = self.position + 1
            label = self.argument()
            if label.kind != "chain" or label.parts[0].kind != "empty":
                raise MathError("syntax", "the label of this brace is not understood", label.span)
            return Syntax(kind, "", [first, label], self.since(token.span))
        return Syntax(kind, "", [first, self.argument()], self.since(token.span))

    def letters(self) -> Syntax:
        token, bare = self.token, self.vocabulary.bare
        run = longest = ""
        while (ahead := self.ahead(len(run))).kind in _LEAVES and len(ahead.text) == 1:
            if ahead.font != token.font or len(run) > 30:
                break
            run += ahead.text
            if run in bare:
                longest = run
        if longest:
            self.seek(self.position + len(longest))
            return self.word(longest, token._replace(span=self.since(token.span)))
        if token.text == "_":
            message = "`\\_` prints an underscore; it does not make a subscript"
            raise MathError("unknown-notation", message, token.span, "write `_`")
        self.advance()
        name = letter_name(token.text, token.font)
        last = name
        if self.token.kind == "letter" and (name in bare or name + self.token.text in bare):
            # \Delta x, \delta x
            last = letter_name(self.token.text, self.advance().font)
            name += " " + last
        if last + "'" in bare:
            kinds = [self.ahead(count).kind for count in range(4)]
            width = 1 if kinds[0] == "prime" else 4 * (kinds == ["^", "{", "prime", "}"])
            self.seek(self.position + width)
            name += "'" * bool(width)
        return leaf("name", name, self.since(token.span))

    def prescripted(self) -> Syntax:
        """`{}_n C_k`"""
        first = self.advance()
        top = self.argument()
        if self.token.text != "C" or self.ahead().kind != "_":
            raise MathError("syntax", "this subscript has nothing to its left", first.span)
        self.seek(self.position + 2)
        return Syntax("binom", "", [top, self.argument()], self.since(first.span))

    def word(self, word: str, token: Token) -> Syntax:
        functions, span = self.vocabulary.functions, token.span
        if word == "arg" and self.token.kind != "open":
            following = self.atom()
            if following.text in ("min", "max"):
                return self.function("arg" + following.text, span.to(following.span))
            raise MathError("unknown-notation", "`\\arg` is read only before min or max", span)
        if word in functions:
            return self.function(functions[word], span)
        if base := {"lg": spelt.BASE_OF_LG, spelt.PLAIN_LOG: spelt.BASE_OF_LOG}.get(word):
            return scripted(self.function("ln", span), leaf("mark", base, span))
        known = word in self.vocabulary.bare and word in spelt.KNOWN_WORDS
        if token.font == "command" and not known and word_name(word) not in spelt.STATISTICAL_NAMES:
            hint = f"define it with `\\newcommand{{\\{word}}}{{…}}`, or in the `macros` setting"
            raise MathError("unknown-notation", f"`\\{word}` has no known meaning", span, hint)
        if word.isascii() and word.replace("_", "").isalnum() and word[0].isalpha():
            return leaf("name", word_name(word), span)
        return leaf("name", f"\\text{{{token.text}}}", span)

    def function(self, name: str, span: Span) -> Syntax:
        node = leaf("function", name, span)
        node.binder = self.vocabulary.binders.get(name)
        return node

    def number(self) -> Syntax:
        first, digits = self.token, ""
        while True:
            token = self.token
            point = token.kind == "." and "." not in digits and self.ahead().kind == "digit"
            thousands = token.gap == spelt.THIN and self.ahead(2).kind == self.ahead().kind
            if digits and token.gap == spelt.MEDIUM:
                thousands = self.is_spaced_thousands(digits)
            if not (token.kind == "digit" or point) or (digits and token.gap and not thousands):
                break
            digits += self.advance().text
        if len(digits) > limits.DIGITS:
            raise limits.exceeded("the length of this number", limits.DIGITS, first.span)
        if self.token.text == "e" and self.is_exponent_of(digits):
            message = "this `e` may be Euler's number, or stand for a power of ten"
            hint = "write `\\times 10^{…}`, or put `\\cdot` before Euler's number"
            raise MathError("ambiguous", message, self.token.span, hint)
        if digits in ("0", "1") and first.font in ("bold", "mathbb"):
            return leaf("name", letter_name(digits, first.font), first.span)
        return leaf("number", digits, self.since(first.span))

    def is_spaced_thousands(self, digits: str) -> bool:
        """`2\\ 000` is one number, since no factor opens with a zero. `2\\ 500` may be two."""
        group = [self.token, self.ahead(), self.ahead(2), self.ahead(3)]
        joins = [x.kind == "digit" and (x is self.token or not x.gap) for x in group]
        if joins != [True, True, True, False]:
            return False
        if self.token.text == "0" or len(digits) > len("999"):
            return True
        message = "this space may group the digits of one number, or part two factors"
        raise MathError("ambiguous", message, self.token.span, "write `\\,` or `\\cdot` for it")

    def is_exponent_of(self, digits: str) -> bool:
        """`5e3`, `1e-8` and `2.5e-3`, as programs write them, but not `2e - 1`."""
        may_have_sign = digits == "1" or "." in digits
        first = self.ahead(1 + (may_have_sign and self.ahead().kind == "plus"))
        return first.kind == "digit" and not self.token.gap

    def bracket(self) -> Syntax:
        opener = self.advance()
        closer = spelt.CLOSERS[opener.text]
        if (
            opener.text == "|"
            and self.token.kind == "open"
            and self.token.text == "|"
            and (norm := self.attempt_double_bars(opener)) is not None
        ):
            return norm
        outer, self.open_bar = self.open_bar, opener.text if closer == opener.text else ""
        if opener.text == "\\{" and self.token.kind == "begin" and self.is_one_sided_brace():
            self.open_bar = outer
            return self.environment(cases=True)
        # Round a matrix that has its own, brackets may be those of a call.
        has_own = self.token.kind == "begin" and self.token.text in spelt.BRACKETED_MATRICES
        inner = self.listing()
        half_open = inner.kind == "list" and {opener.text, self.token.text} <= set("([)]")
        if self.token.text != closer and not half_open:
            raise self.unclosed(opener)
        self.open_bar = outer
        text = f"{opener.text} {self.advance().text}"
        if inner.kind == "matrix" and opener.text in ("(", "[") and not has_own:
            return Syntax("matrix", "", inner.parts, self.since(opener.span))
        return Syntax("bracket", text, [inner], self.since(opener.span))

    def is_one_sided_brace(self) -> bool:
        return self.tokens[closer_of(self.tokens[:-1], self.position) + 1].text != "\\}"

    def bars(self) -> Syntax:
        opener = self.token
        if opener.text == self.ahead().text == "|":
            self.advance()
            if (norm := self.attempt_double_bars(opener)) is not None:
                return norm
            self.seek(self.position - 1)
        return self.bracket()

    def attempt_double_bars(self, opener: Token) -> Syntax | None:
        """`||x||` is a norm if it can be; `||a| - |b||` cannot."""
        start, outer, depth = self.position, self.open_bar, self.depth
        self.retries += 1
        if self.retries > 50 * limits.NESTING:
            raise limits.exceeded("the number of doubled bars", 50 * limits.NESTING, opener.span)
        self.advance()
        self.open_bar = "||"
        try:
            inner = self.sum()
            if self.token.text == self.ahead().text == "|":
                self.seek(self.position + 2)
                return Syntax("bracket", "\\| \\|", [inner], self.since(opener.span))
        except MathError as error:
            if error.diagnostic.code != "syntax":
                raise
        finally:
            self.open_bar, self.depth = outer, depth
        self.seek(start)
        return None

    def environment(self, cases: bool = False) -> Syntax:
        begin = self.advance()
        cases = cases or begin.text in spelt.CASES_ENVIRONMENTS
        if not cases and begin.text not in spelt.MATRIX_ENVIRONMENTS:
            message = f"the environment `{begin.text}` is not understood here"
            raise MathError("unknown-notation", message, begin.span)
        outer, self.open_bar = self.open_bar, ""
        rows = []
        while self.token.kind != "end":
            start = self.token.span
            cells = self.case() if cases else self.cells()
            if any(cell.kind != "empty" for cell in cells):
                rows.append(Syntax("row", "", cells, self.since(start)))
            if self.token.kind == "row":
                self.advance()
            elif self.token.kind != "end":
                raise self.unexpected()
        self.advance()
        self.open_bar = outer
        span = self.since(begin.span)
        if not rows:
            raise MathError("syntax", f"this `{begin.text}` is empty", span)
        grid = Syntax("cases" if cases else "matrix", "", rows, span)
        bars = spelt.MATRIX_ENVIRONMENTS.get(begin.text)
        return Syntax("bracket", f"{bars} {bars}", [grid], span) if bars else grid

    def cells(self) -> list[Syntax]:
        cells = []
        while True:
            blank = self.token.kind in ("&", "row", "end")
            cells.append(leaf("empty", "", self.token.span) if blank else self.separated(","))
            if self.token.kind != "&":
                return cells
            self.advance()

    def case(self) -> list[Syntax]:
        """A value and its condition, which is `empty` for "otherwise"."""
        end = self.position
        while self.tokens[end].kind not in ("row", "end", "stop"):
            if self.tokens[end].kind == "begin":
                end = next(n for n in range(end, len(self.tokens)) if self.tokens[n].kind == "end")
            end += 1
        row = self.tokens[self.position : end]
        self.seek(end)
        parsed = [Parser(x, self.vocabulary).whole() for x in pieces_of_case(row, self.vocabulary)]
        if not parsed:
            return []
        conditions = [part.parts[0] if part.is_bracket("(") else part for part in parsed[1:]]
        otherwise = leaf("empty", "", row[-1].span)
        return [parsed[0], joined("list", conditions, ",") if conditions else otherwise]
