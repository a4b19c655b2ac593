"""Parameters that stand in each other's place, as in `p_θ` and `p_φ`, or `p_t` and `p_{t-1}`."""

from collections.abc import Callable, Iterator
from itertools import combinations

from mdx_checks.core.context import names
from mdx_checks.core.latex.syntax import Syntax
from mdx_checks.core.probability.scanning.cast import Cast, letter_key
from mdx_checks.core.probability.wording.phrase import Phrase, subject_in


def parameter_key(cast: Cast, item: Syntax) -> str:
    return letter_key(cast, item) if names.use_of(item) else item.tex


def rivals(cast: Cast, is_parameter: Callable[[Syntax], bool]) -> Iterator[tuple[Syntax, Syntax]]:
    """From two densities of one law that speak of the same variable. No density has both."""
    listed = {
        density: {
            parameter_key(cast, x): x for x in (*density.given, *density.extra) if is_parameter(x)
        }
        for density in cast.labels.passage.phrases("density")
    }
    having = [density for density, parameters in listed.items() if parameters]
    for first, second in combinations(having, 2):
        ours = [key for key in listed[first] if key not in listed[second]]
        theirs = [key for key in listed[second] if key not in listed[first]]
        if ours and len(ours) == len(theirs) and _overlap(cast, first, second):
            for own, other in zip(ours, theirs, strict=True):
                if not any(own in keys and other in keys for keys in listed.values()):
                    yield listed[first][own], listed[second][other]


def _overlap(cast: Cast, first: Phrase, second: Phrase) -> bool:
    """A law that is named with no variable speaks of them all."""
    ours, theirs = ({*cast.random_in(*map(subject_in, x.main))} for x in (first, second))
    return first.sense.name == second.sense.name and bool(ours & theirs or not (ours and theirs))
