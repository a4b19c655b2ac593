"""What must be true of the scan of any text."""

from itertools import pairwise

from mdx_checks.document.scanner import scan

PIECES = [
    *(
        "/// identity",
        "/// given",
        "/// erratum | $",
        "///",
        "/// note",
        "    given: ",
        "\n",
        "\n\n",
    ),
    *("$", "$$", r"\(", r"\)", r"\[", r"\]", r"\begin{align}", r"\end{align}", "x = x", "\\"),
    *("```", "```math", "`", "<!--", "-->", "<div markdown>", "</div>", "> ", "- ", "    ", "\t"),
    *(
        "# ",
        "---",
        "!!! note",
        "| ",
        "[^1]: ",
        "![",
        "](a)",
        "\u200b",
        "\ufdd0b0\ufdd1",
        "中",
        "~~~",
        "////",
        "<pre>",
        "</pre>",
        "    step: 2",
        "    id: a",
        "$`",
        "`$",
        "\\text{",
        "1. ",
    ),
]


def check_scan(text):
    page = scan(text)
    for extents in ([each.extent for each in found] for found in (page.maths, page.blocks)):
        assert all(0 <= start <= end <= len(text) for start, end in extents)
        assert all(first.end <= second.start for first, second in pairwise(extents))
    for maths in page.maths:
        assert len(maths.tex) == len("\n".join(text[start:end] for start, end in maths.rows))
    for block in page.blocks:
        # Every formula between the fences is one that the block answers for, and no other is.
        start, end = block.extent
        inside = [
            each for each in page.maths if each.extent.end > start and each.extent.start < end
        ]
        assert inside == block.title_maths + block.givens + block.body
        assert all(start <= each.extent.start and each.extent.end <= end for each in inside)
        for maths in block.body:
            assert any(row.start <= maths.extent.start < row.end for row in block.rows)
        assert all(0 <= fault.extent.start <= len(text) for fault in block.faults)
