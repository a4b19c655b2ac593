"""Recursive descent over tokens. A tree is a tuple: its kind, then its parts."""

from tests.evidence.oracle import infinite, named
from tests.evidence.oracle.tokens import BRACKETS, FUNCTIONS, RELATIONS, UnreadError, split

_FUNCTIONS = set(FUNCTIONS.split())
_ENTRYWISE = (r"\odot", r"\otimes")
_TIMES = (r"\cdot", r"\times", "*", "/")
_ENDS = {
    None,
    r"\rfloor",
    r"\bmod",
    "+",
    "-",
    ",",
    ";",
    "&",
    *_ENTRYWISE,
    *RELATIONS,
    *BRACKETS.values(),
}
_BARS = ("|", r"\|")


def parse(tokens, callable_names=()):
    parser = _Parser(tokens, callable_names)
    tree = parser.sum()
    if parser.next is not None:
        raise UnreadError(f"stopped at {parser.next}")
    return tree


class _Parser:
    def __init__(self, tokens, callable_names):
        self.rest, self.callable = list(tokens)[::-1], callable_names
        self.bar = None

    @property
    def next(self):
        return self.rest[-1] if self.rest else None

    def take(self, *options):
        return self.rest.pop() if self.next in options else None

    def inner(self, tokens):
        if len(parts := split(tokens, {r"\over"})) == 3:
            return self.fraction(parts[0], parts[2])
        if len(parts := split(tokens, {r"\choose"})) == 3:
            return "binomial", self.inner(parts[0]), self.inner(parts[2])
        if len(parts := split(tokens, RELATIONS)) == 3:
            return "relation", self.inner(parts[0]), parts[1], self.inner(parts[2])
        return parse(tokens, self.callable)

    def enclosed(self):
        """The tokens within the next bracket, or else the next token."""
        if not self.rest:
            raise UnreadError("ended early")
        tokens = [self.rest.pop()]
        if tokens[0].isdigit() and len(tokens[0]) > 1:
            self.rest.append(tokens[0][1:])
            return [tokens[0][0]]
        if tokens == [r"\frac"]:
            return [*tokens, "{", *self.enclosed(), "}", "{", *self.enclosed(), "}"]
        depth = int(tokens[0] in BRACKETS)
        while depth and self.rest:
            tokens.append(self.rest.pop())
            depth += (tokens[-1] in BRACKETS) - (tokens[-1] in BRACKETS.values())
        if depth:
            raise UnreadError("unclosed bracket")
        return tokens[1:-1] if len(tokens) > 1 else tokens

    def scripts(self):
        found = {}
        while self.next in ("_", "^") and self.next not in found:
            mark = self.rest.pop()
            found[mark] = self.enclosed()
        return found

    def sum(self):
        tree = None
        while (sign := self.take("+", "-")) or tree is None:
            term = self.product()
            while self.take(r"\bmod"):
                term = ("known", "bmod", term, self.product())
            while operator := self.take(*_ENTRYWISE):
                term = (operator[1:], term, self.product())
            term = ("negate", term) if sign == "-" else term
            tree = term if tree is None else ("add", tree, term)
        return tree

    def product(self, stops=()):
        tree = self.factor()
        while self.next not in _ENDS and self.next != self.bar and self.next not in stops:
            operator = {"/": "divide", r"\cdot": "dot"}.get(self.take(*_TIMES), "multiply")
            tree = (operator, tree, self.factor())
        return tree

    def factor(self):
        is_bracket, tree = self.next == "[", self.atom()
        while self.next in ("_", "^", "'", "!"):
            if mark := self.take("'", "!"):
                tree = ("prime" if mark == "'" else "factorial", tree)
                continue
            scripts = self.scripts()
            if is_bracket and len(scripts) == 2 and scripts["_"][0] in ("0", "1", "-", "a"):
                return infinite.parse_between(self, tree, scripts)
            raised, lowered = scripts.get("^"), scripts.get("_")
            if raised and raised[0] == "(" and raised[2:3] == [")"] and tree[0] == "name":
                tree = ("pick", tree, self.inner(raised[1:2]))
                raised = [token for token in raised[3:] if token != "^"]
            if (
                raised == ["T"]
                and lowered
                and len(self.indices(lowered)) == 2
                and ":" not in lowered
            ):
                tree, raised = ("transpose", tree), None
            if lowered:
                tree = ("pick", tree, *self.indices(lowered))
            if raised:
                tree = self.raised(tree, raised)
        return tree

    def indices(self, tokens):
        if "," in tokens or {"+", "-"} & {*tokens}:
            parts = split(tokens, {","})[::2]
        else:
            parts = [[x] for token in tokens for x in (token if token.isdigit() else [token])]
        return [None if part == [":"] else self.inner(part) for part in parts]

    def raised(self, tree, tokens):
        if tokens == ["-", "T"]:
            return "power", ("transpose", tree), self.inner(["-", "1"])
        kind = {"T": "transpose", "+": "pseudo_inverse"}.get("".join(tokens))
        return (kind, tree) if kind else ("power", tree, self.inner(tokens))

    def atom(self):
        if self.next in (r"\begin", r"\langle", "("):
            return self.array(self.next, self.enclosed())
        if self.next in BRACKETS:
            return self.inner(self.enclosed())
        if self.next in _ENDS:
            raise UnreadError(f"no operand before {self.next}")
        token = self.rest.pop()
        if token in _BARS:
            return self.bars(token)
        if token[0] in "0123456789":
            return "number", token
        if token in self.callable:
            return self.call(token)
        if token == r"\lfloor":
            tree = self.sum()
            self.take(r"\rfloor")
            return "known", "floor", tree
        if call := named.parse_call(self, token):
            return call
        if token in _FUNCTIONS:
            return self.function(token)
        if token == r"\frac":
            return self.fraction(self.enclosed(), self.enclosed())
        if token == r"\binom":
            return "binomial", self.inner(self.enclosed()), self.inner(self.enclosed())
        if token in (r"\underbrace", r"\overbrace"):
            tree, (label, *_) = self.inner(self.enclosed()), [*self.scripts().values(), [None]]
            return ("labelled", tree, self.inner(label[1:])) if label[0] == "=" else tree
        if token in (r"\int", r"\lim"):
            return (infinite.parse_limit if token == r"\lim" else infinite.parse_integral)(self)
        if token in (r"\sum", r"\prod"):
            return self.fold(token[1:], self.scripts())
        if token in (r"\nabla", r"\partial", "argmin", "argmax"):
            return self.by_variable(token.lstrip("\\"), self.scripts())
        if token == "set1":
            return self.inner(self.enclosed())
        if token == "d" and self.next not in _ENDS:
            return "differential", self.factor()
        return "name", token

    def array(self, opening, tokens):
        if opening == r"\langle":
            return "dot", *map(self.inner, split(tokens, {","})[::2])
        rows = [row for row in split(tokens, {";"})[::2] if row]
        if opening == "(" and len(rows) == 1:
            return self.inner(tokens)
        return "blocks", [list(map(self.inner, split(row, {"&"})[::2])) for row in rows]

    def bars(self, bar):
        outer, self.bar = self.bar, bar
        tree = self.sum()
        self.bar = outer
        if not self.take(bar):
            raise UnreadError("unclosed bar")
        if bar == "|":
            return "bars", tree
        scripts = self.scripts()
        tree = ("norm", tree, "".join(scripts.get("_", [])))
        return self.raised(tree, scripts["^"]) if "^" in scripts else tree

    def arguments(self):
        tokens = self.enclosed()
        return [self.inner(part) for part in split(tokens, {",", ";"})[::2]]

    def call(self, name):
        order = 0
        while self.take("'"):
            order += 1
        return "call", name, order, self.arguments() if self.next in ("(", "[", "{") else None

    def function(self, name):
        if name == "sqrt":
            return "function", name, self.inner(self.enclosed())
        scripts = self.scripts()
        operands = self.arguments() if self.next in ("(", "[") else [self.product(_FUNCTIONS)]
        tree = ("function", name, *operands)
        if "_" in scripts:
            tree = ("divide", tree, ("function", "log", self.inner(scripts["_"])))
            if name != "log":
                raise UnreadError(f"a subscript on {name}")
        return self.raised(tree, scripts["^"]) if "^" in scripts else tree

    def fraction(self, top, bottom):
        if not (top and bottom and top[0] == bottom[0] in (r"\partial", "d")):
            return "divide", self.inner(top), self.inner(bottom)
        variables = split(bottom, {top[0]})[2::2]
        order, top = ("1", top[1:]) if top[1:2] != ["^"] else _order(top[2:])
        if len(variables) == 1 and order != "1" and _order(variables[0][2:])[0] == order:
            variables = [variables[0][:1]] * int(order)
        if str(len(variables)) != order:
            raise UnreadError("the orders of a derivative disagree")
        tree = self.inner(top) if top else self.product()
        if len(variables) == 2 and variables[1][: len(variables[0])] == variables[0]:
            return "nabla", ("nabla", tree, self.inner(variables[0])), self.inner(variables[0])
        for variable in variables:
            tree = ("partial", tree, self.inner(variable))
        return tree

    def by_variable(self, kind, scripts):
        if "_" not in scripts:
            raise UnreadError(f"{kind} with no variable")
        tree, variable = self.product(), self.inner(scripts["_"])
        if scripts.get("^", ["2"]) != ["2"]:
            raise UnreadError("a derivative of higher order")
        for _ in range(1 + ("^" in scripts)):
            tree = (kind, tree, variable)
        return tree

    def fold(self, kind, scripts):
        tree, below = self.product(), scripts.get("_", [])
        if (
            kind == "sum"
            and below[1:2] in (["="], [r"\ge"])
            and scripts.get("^", [r"\infty"]) == [r"\infty"]
            and ("^" in scripts or below[1] != "=")
        ):
            return "infinite", "series", below[0], tree, self.inner(below[2:])
        if below[1:2] == [r"\mid"]:
            zero, multiple = ("number", "0"), self.inner(below[2:])
            divides = ("known", "congruent", multiple, zero, ("name", below[0]))
            term = ("if", divides, tree, zero if kind == "sum" else ("number", "1"))
            return kind, below[0], ("number", "1"), multiple, term
        if below[1:2] == [r"\ne"]:
            differ = ("relation", ("name", below[0]), r"\ne", ("name", below[2]))
            tree = ("if", differ, tree, ("number", "0" if kind == "sum" else "1"))
            # The second letter is summed too only in the usual spelling, `i ≠ j`.
            below = below[::2] if below[::2] == ["i", "j"] else below[:1]
        elif below[:2] == ["1", r"\le"] and below[3::2] == ["<", r"\le"]:
            low = ("add", ("name", below[2]), ("number", "1"))
            tree, scripts["^"] = (kind, below[4], low, self.inner(below[6:]), tree), below[6:]
            below = below[2:3]
        letters, *start = split(below, {"="})[::2]
        low = self.inner(start[0] if start else ["1"])
        high = self.inner(scripts["^"]) if "^" in scripts else None
        for letter in reversed([token for token in letters if token != ","]):
            tree = (kind, letter, low, high, tree)
        return tree


def _order(tokens):
    """A leading exponent, with or without braces, and what follows it."""
    return (
        ("".join(tokens[1:2]), tokens[3:])
        if tokens[:1] == ["{"]
        else ("".join(tokens[:1]), tokens[1:])
    )
