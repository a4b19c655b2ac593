"""The maths: a `Problem` in, a `Judgement` out. It has never heard of Markdown."""
