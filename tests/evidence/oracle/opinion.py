"""Whether the steps that an edit changed are true."""

from contextlib import suppress
from functools import lru_cache

from tests.evidence.oracle import algebra
from tests.evidence.oracle.algebra import ShapeError, UndefinedError, matrix
from tests.evidence.oracle.evaluation import LONGEST, UnknownNameError
from tests.evidence.oracle.hypotheses import Hypotheses
from tests.evidence.oracle.tokens import UnreadError, split, steps_in, tokenise

POINTS = 12
_ENOUGH = 3


def opinion(givens, layout, true_body, edited_body):
    """`"true"`, `"false"` or `"unread"`. The formulas are tuples of LaTeX strings.

    To have an opinion, the oracle must first find the unedited form of each changed step true.
    """
    before, after = (steps_in(tokenise(" , ".join(body))) for body in (true_body, edited_body))
    try:
        if not all(_is_true(givens, layout, true_body, x) for x in before if x not in after):
            raise UnreadError("a true step seems false")
        changed = [step for step in after if step not in before]
        if not changed:
            raise UnreadError("the edit is lost")
        return "true" if all(_is_true(givens, layout, true_body, x) for x in changed) else "false"
    except UnreadError:
        return "unread"


@lru_cache(maxsize=4)
def _setting(givens, layout, body):
    hypotheses = Hypotheses(givens, body, layout)
    try:
        return hypotheses, hypotheses.points(POINTS)
    except (UnreadError, ShapeError):
        return hypotheses, []


@lru_cache(maxsize=64)
def _is_true(givens, layout, body, step):
    hypotheses, points = _setting(givens, layout, body)
    claim = ("relation", hypotheses.parse(step[0]), step[1], hypotheses.parse(step[2]))
    if moving := _moving_letter(step[2]):
        claim = ("order", claim[1], claim[3], moving)
    elif "'infinite'" in repr((claim, hypotheses.definitions)):
        claim, points = ("roughly", *claim[1:]), points[: 2 * _ENOUGH]
    defined = 0
    for point in points:
        try:
            truths = list(_truths(claim, point, hypotheses.indices))
        except ShapeError:
            return False
        if not all(truths):
            return False
        defined += bool(truths)
    if defined < _ENOUGH:
        raise UnreadError("too few points")
    return True


def _moving_letter(tokens):
    """Of a side that ends in `+ O(h^2)`."""
    last = split(tokens, {"+"})[-1]
    letters = {token for token in last[1:] if token.lstrip("\\").isalpha()}
    return letters.pop() if last[:2] in (["O", "("], ["o", "("]) and len(letters) == 1 else None


def _truths(claim, point, indices):
    """For every value of the free indices at which the claim is defined."""
    try:
        with suppress(UndefinedError, IndexError):
            yield algebra.number(point(claim))
    except UnknownNameError as error:
        if error.args[0] not in indices:
            raise
        for at in range(1, LONGEST + 1):
            yield from _truths(claim, point.where({error.args[0]: matrix(at)}), indices)
