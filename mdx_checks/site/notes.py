"""The sentence for each kind of note on a verdict. `{0}` stands for the note's first formula."""

from typing import NamedTuple


class Sentence(NamedTuple):
    """One that is `in_the_open` shows without opening the mark, and in print."""

    en: str
    zh: str
    ko: str
    in_the_open: bool = False


SENTENCES = {
    "logistic": Sentence(
        "{0} is the logistic function", "{0} 指逻辑斯谛函数", "{0}: 로지스틱 함수"
    ),
}
