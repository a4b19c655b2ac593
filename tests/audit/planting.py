"""Plants one slip in a confirmed step, in the page's own text, and audits the page again.

    python -m tests.audit.planting FOLDER... [--every N] [--slips N]

It lists each slip that is still confirmed, to be read: it must be true.
"""

import random
import re
from collections import Counter, defaultdict

from mdx_checks.audit.jobs import audit_page
from mdx_checks.document.source import Source
from mdx_checks.running.cache import Cache
from tests.audit.shares import arguments, audited, in_long_displays

# Where a change would be no slip in the maths: in words, labels, lengths and names of commands.
NOT_MATHS = re.compile(
    r"\\(?:text\w*|mathrm|mathbb|mathcal|operatorname\*?|label|tag|eqref|ref|color|[hv]?phantom|hspace|end)"
    r"\s*\{[^{}]*\}?|\\begin\{\w+\*?\}(?:\{[rlc|]+\})?|\\\\\[.*?\]|%.*|\\[A-Za-z]+"
)
TRANSPOSE = r"\^(?:T|\\top|\{\\top\}|\{T\}|\\mathrm\{T\}|\{\\mathrm\{T\}\})"


def slips(side, step):
    """For each kind, the places in a side, each with what to put there."""
    hidden = NOT_MATHS.sub(lambda found: "§" * len(found[0]), side)

    def at(pattern, change, text=hidden):
        return [
            (*x.span(), new) for x in re.finditer(pattern, text) if (new := change(x[0])) != x[0]
        ]

    letters = sorted(set(re.findall(r"[a-ce-z]", NOT_MATHS.sub(" ", step))))
    called = re.findall(r"([a-z])\s*(?:\\left)?[(\[]", step)
    values = [x for x in letters if x not in ("e", "i", "j", "k", *called)]

    def other(pool):
        return lambda old: pool[(pool.index(old) + 1) % len(pool)] if old in pool else old

    return {
        "sign": at(r"[+-](?!\s*§+\s*[+-])(?<!\^\{-)", {"+": "-", "-": "+"}.get),
        "number": at(r"(?<![\d.^_])(?<![\^_]\{)[1-8](?![\d.])", lambda x: str(int(x) + 1)),
        "power": at(r"\^\s*(?:2|\{2\}|\{-1\})", lambda _: " "),
        "factor": at(r"\\[dt]?frac\s*\{1\}\s*\{[2nmN]\}(?=\s*[\\(a-zA-Z])", lambda _: " ", side)
        + at(r"(?<=[\s+-])2(?=\s*[a-zA-Z(])", lambda _: " "),
        "letter": at(r"(?<![_^])(?<![a-z]{2})[a-z](?![a-z]{2})", other(values)),
        "index": at(r"(?:(?<=_)|(?<=_\{))[ijk](?!\s*=)", other([x for x in letters if x in "ijk"])),
        "term": at(
            r"(?<=[\w})])\s*[+-](?:(?!\\right|\\end|\\\\)[^+\-(){}\[\]|&$,\n])*\w\s*(?=[+\-)]|\\right|$)",
            lambda _: " ",
            side,
        ),
        "transpose": at(TRANSPOSE, lambda _: " ", side),
    }


def planted(job, step, chance):
    """The page with one slip on the right of the step, and the kind of slip; or None."""
    text, start, end = job.source.text, step.sign[1], step.extent[1]
    kinds = {k: v for k, v in slips(text[start:end], text[slice(*step.extent)]).items() if v}
    if not kinds:
        return None
    kind = chance.choice(sorted(kinds))
    first, last, new = chance.choice(kinds[kind])
    # Spaces and line breaks keep every offset as it was.
    new += re.sub(r"[^\n]", " ", text[start + first + len(new) : start + last])
    changed = text[: start + first] + new + text[start + last :]
    return Source(changed.split("\n"), job.source.origins), kind


def finding_on(source, job, step, cache):
    steps = audit_page(job._replace(source=source), cache)
    return next((x.assessment for x in steps if x.sign == step.sign), None)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--slips", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="also list those left open or unread")
    options = parser.parse_args()
    cache, chance = Cache(options.cache), random.Random(options.seed)
    confirmed = [
        (job, step)
        for folder in options.folders
        for job, steps in audited(folder, options.every, cache)
        for step in in_long_displays(steps)
        if step.assessment.status == "confirmed"
    ]
    chance.shuffle(confirmed)
    tally, total = defaultdict(Counter), Counter()
    for job, step in confirmed:
        if total.total() < options.slips and (slip := planted(job, step, chance)):
            source, kind = slip
            said = finding_on(source, job, step, cache)
            status = said.status if said else "unread"
            tally[kind][status] += 1
            total[status] += 1
            if status == "confirmed" or (options.misses and status != "suspect"):
                place = source.place(step.sign[0])
                print(f"{status} ({said and said.reason}): {kind} at {place.path}:{place.line}")
                for text in (job.source.text, source.text):
                    print("   ", " ".join(text[slice(*step.extent)].split()))
                print("    given", [ground.tex for ground in said.grounds] if said else [])
    cache.save()
    for kind, counts in (*sorted(tally.items()), ("all", total)):
        print(f"{kind}: {counts['suspect'] / counts.total():.0%} of {counts.total()}", dict(counts))


if __name__ == "__main__":
    main()
