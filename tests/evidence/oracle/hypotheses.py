"""Read the hypotheses, and draw points that meet them. Sizes run from 2 to 4."""

import random
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from tests.evidence.oracle import algebra
from tests.evidence.oracle.algebra import UndefinedError, matrix
from tests.evidence.oracle.evaluation import LONGEST, Point
from tests.evidence.oracle.newton import solve
from tests.evidence.oracle.syntax import parse
from tests.evidence.oracle.tokens import UnreadError, split, steps_in, tokenise

_SUBJECT = re.compile(r"(\S+)( [_^] (?:\{ .*? \}|\S+))?(?: \( (.*) \))?")
_ORDERS = ("<", ">", r"\le", r"\ge", r"\succ")


def _is_name(token):
    return token.lstrip("\\")[:1].isalpha() and token not in (r"\frac", r"\sum", r"\pi")


def _bare(script):
    return [token for token in script.split() if token not in "_^{}()"]


class Hypotheses:
    def __init__(self, givens, body, layout):
        self.layout, self.labels, self.families = layout, {}, set()
        self.sets, self.definitions, self.callable = {}, {}, set()
        self.constants, self.conditions = set(), []
        self.text = " ".join(token for tex in (*givens, *body) for token in tokenise(tex))
        self.summed = {*"ijk", *re.findall(r"\\(?:sum|prod) _ (?:\{ )?(\w)", self.text)}
        stated = [step for tex in givens for step in steps_in(tokenise(tex))]
        subjects = (
            re.match(r"(?:(?:[A-Za-z]|\\_)(?: |$)){2,}", " ".join(x[0]))
            for x in stated
            if x[1] in (":=", ">")
        )
        self.words = sorted({match[0].strip() for match in subjects if match}, key=len)[::-1]
        for left, sign, right in stated:
            if not (left and right):
                raise UnreadError("a relation with one side")
            self._state(self._joined(left), sign, right)
        self.definitions = {
            name: (parameters, body if body[0] == "arbitrary" else self.parse(body))
            for name, (parameters, body) in self.definitions.items()
        }
        self.conditions = [(self.parse(a), sign, self.parse(b)) for a, sign, b in self.conditions]
        self._infer()

    def _joined(self, tokens):
        """The letters of a word that a hypothesis introduces, such as `loss`, as one token."""
        text = f" {' '.join(tokens)} "
        for word in self.words:
            text = text.replace(f" {word} ", f" {word.replace(' ', '')} ")
        return tuple(text.split())

    def parse(self, tokens):
        """A name with a declared label, such as `K_0`, first becomes one token."""
        text = f" {' '.join(self._joined(tokens))} "
        for (base, mark, *label), name in self.labels.items():
            spelt = re.escape(" ".join(label))
            script = rf"\{mark} (?:\{{ {spelt} \}}|{spelt})"
            other = r"(\^ (?:\{ [^{}]* \}|\S+) )?" if mark == "_" else "()"
            text = re.sub(
                rf" {re.escape(base)} {other}{script}(?= )",
                lambda match, name=name: f" {name} {match[1] or ''}".rstrip(),
                text,
            )
        # A declared `d` is no differential.
        return parse(
            text.replace(" d ", " { d } " if "d" in self.sets else " d ").split(), self.callable
        )

    def _subject(self, tokens):
        """The name that a declaration or definition introduces, its indices and its parameters."""
        if not (match := _SUBJECT.fullmatch(" ".join(tokens))):
            raise UnreadError(f"the subject {' '.join(tokens)}")
        name, script, listed = match[1], match[2] or "", match[3] or ""
        indices = _bare(script)
        if script and not self.summed.issuperset(indices):
            mark, *label = (token for token in script.split() if token not in "{}")
            self.labels[name, mark, *label] = name + mark + "".join(label)
            name, indices = self.labels[name, mark, *label], []
        return name, indices, [token for token in listed.split() if token not in ",;"]

    def _state(self, left, sign, right):
        is_new = len(left) == 1 and left[0] not in (*self.sets, *right) and left[0].islower()
        if sign == r"\in":
            for subject in split(left, {","})[::2]:
                name, indices, _ = self._subject(subject)
                self.families |= {name} if indices else set()
                self.sets[name] = right
                self.definitions.pop(name, None)
        elif sign == ":":
            (parameter, *_) = re.findall(rf"\b{left[0]} \( (\S+) \)", self.text) or ["x"]
            self.definitions[left[0]] = ([parameter], ("arbitrary", ("name", parameter)))
            self.callable.add(left[0])
        elif sign == ":=" or (sign == "=" and is_new and not right[0].isdigit()):
            name, indices, parameters = self._subject(left)
            self.definitions[name] = (indices or parameters, right)
            self.callable |= {name} if parameters else set()
            self.sets.pop(name, None)
        elif left[0] == "d" and right == ("0",) and len(left) == 2:
            self.constants.add(left[1])
        else:
            self.conditions.append((left, sign, right))
            for side in (left, right) if sign in _ORDERS else ():
                if _is_name(side[0]) and side[1:2] in ((), ("_",)):
                    name, indices, _ = self._subject(side)
                    if name not in self.sets and name not in self._sizes() and sign != r"\succ":
                        self.sets[name] = ("Real",)
                        self.families |= {name} if indices else set()

    def _sizes(self):
        shapes = " ".join(token for right in self.sets.values() for token in right)
        limits = re.findall(r"\\(?:sum|prod) _ \{ [^{}]* \} \^ (?:\{ )?([A-Za-z])\b", self.text)
        return {*re.findall(r"(?<!\S)[A-Za-z](?!\S)", shapes), *limits} - self.sets.keys()

    def _infer(self):
        """An undeclared capital is square; a bold or transposed letter is a column."""
        scripts = r"(?<!\\int )(?<!\\lim )_ (\{ [^{}]* \}|\S+)"
        indices = {x for s in re.findall(scripts, self.text) for x in _bare(s)}
        self.indices = {x for x in indices if len(x) == 1 and x.islower()}
        known = {*self.sets, *self.definitions, *self._sizes(), *"deIT", r"\pi"}
        known |= {base for base, *_ in self.labels}
        for name in sorted({*self.text.split()} - known):
            if re.fullmatch("b?[A-Z]", name):
                self.sets[name] = ("Real", "^", "{", "n", r"\times", "n", "}")
            elif re.fullmatch("b[a-z]", name) or re.search(
                rf" {re.escape(name)} \^ (\{{ )?T", f" {self.text}"
            ):
                if name.isalpha() and len(name) < 3 and name not in self.indices:
                    self.sets[name] = ("Real", "^", "n")
            elif (
                re.fullmatch("[abcxyz]", name)
                and name not in self.indices
                and f"{name} _" not in self.text
            ):
                self.sets[name] = ("Real",)

    def points(self, count):
        """At most `count`, always the same."""
        generator, found = random.Random(0), []
        drawn = (self._draw(generator, scale) for scale in (1, 3, 0.4) * 300)
        for point in islice(filter(None, drawn), 2 * count):
            with suppress(UndefinedError):
                found.append(self._settled(point))
            # Solving is slow.
            if len(found) == (count // 2 if self._equations(point) else count):
                break
        return found

    def _draw(self, generator, scale):
        sizes = {name: matrix(generator.randint(2, 4)) for name in sorted(self._sizes())}
        point = Point(sizes, self.definitions, frozenset(self.families), layout=self.layout)
        point = point.where({x: self._member(x, point, generator, scale) for x in self.sets})
        directions = {
            name: _normal(generator, point.values[name].shape)
            for name, members in self.sets.items()
            if members[0] in ("Real", "setS") and name not in self.constants
        }
        with suppress(UndefinedError):
            self._require([x for x in self.conditions if x not in self._equations(point)], point)
            return replace(point, directions=directions)

    def _equations(self, point):
        return [x for x in self.conditions if x[1] == "=" and self._unknowns(x, point)]

    def _settled(self, point):
        if equations := self._equations(point):
            unknowns = {
                x: point.values[x] for each in equations for x in self._unknowns(each, point)
            }
            point = point.where(solve(lambda x: _residuals(equations, point.where(x)), unknowns))
            self._require(self.conditions, point)
        optima = [name for name, (_, tree) in self.definitions.items() if tree[0] == "argmin"]
        return point.where({name: point(("name", name)) for name in optima})

    def _is_positive(self, name):
        subjects = [a for a, sign, b in self.conditions if sign in (">", r"\succ")]
        subjects += [b for a, sign, b in self.conditions if sign == "<"]
        return any(("name", name) in (tree, tree[1]) for tree in subjects)

    def _member(self, name, point, generator, scale):
        kind, *rest = self.sets[name]
        scripts = [token for token in rest if token not in ("^", "_", "{", "}", "+", r"\times")]
        shape = [LONGEST if name in self.families else 1] * 2
        shape[0] = 1
        if kind in ("[", "setN"):
            options = [*range(1, 5)]
            if kind == "[" and any("dots" in token for token in rest):
                raise UnreadError("a set with dots")
            if kind == "[":
                options = [int("".join(x)) for x in split(rest[:-1], {","})[::2]]
            return matrix([generator.choices(options, k=shape[1])])
        if kind not in ("Real", "setS"):
            raise UnreadError(f"the set {kind}")
        lengths = [int(algebra.number(point(parse([token])))) for token in scripts]
        shape[: len(lengths)] = lengths
        drawn = scale * _normal(generator, shape if kind == "Real" else lengths * 2)
        is_definite = (("name", name), r"\succ", ("number", "0")) in self.conditions
        if is_definite or "+" in rest:
            return drawn @ drawn.T
        if kind == "setS":
            return drawn + drawn.T
        if ((tree := ("name", name)), "=", ("transpose", tree)) in self.conditions:
            return drawn + drawn.T
        return np.abs(drawn) if self._is_positive(name) or scale < 1 else drawn

    def _unknowns(self, condition, point):
        """The free symbols in an equation: its vectors and scalars if it has any."""
        if condition[0][:2] == ("function", "rank"):
            return []
        names = _names_in(condition, self.definitions)
        free = [x for x in self.sets if x in names and self.sets[x][0] == "Real"]
        return [x for x in free if 1 in point.values[x].shape] or free

    def _require(self, conditions, point):
        for left, sign, right in conditions:
            for at in range(1, LONGEST + 1) if self.indices & _names_in((left, right), {}) else [1]:
                here = replace(point, values=dict.fromkeys(self.indices, matrix(at)) | point.values)
                with suppress(IndexError):
                    if not algebra.compare(here(left), sign, here(right)):
                        raise UndefinedError


def _normal(generator, shape):
    return matrix([[generator.gauss(0, 1) for _ in range(shape[1])] for _ in range(shape[0])])


def _residuals(equations, point):
    return [algebra.add(point(a), point(("negate", b))) for a, _, b in equations]


def _names_in(tree, definitions):
    if isinstance(tree, str):
        rest = {name: x for name, x in definitions.items() if name != tree}
        return {tree} | (_names_in(definitions[tree][1], rest) if tree in definitions else set())
    parts = tree if isinstance(tree, tuple | list) else ()
    return set().union(*(_names_in(part, definitions) for part in parts))
