"""The sentence for each kind of note on a verdict. `{0}` stands for the note's first formula."""

from typing import NamedTuple


class Sentence(NamedTuple):
    """One that is `in_the_open` shows without opening the mark, and in print."""

    en: str
    zh: str
    ko: str
    in_the_open: bool = False


SENTENCES = {
    "eigenvalues": Sentence(
        "{0} are the eigenvalues, largest first",
        "{0} 指特征值，从大到小排列",
        "{0}: 큰 것부터 차례로 놓은 고윳값",
    ),
    "singular values": Sentence(
        "{0} are the singular values, largest first",
        "{0} 指奇异值，从大到小排列",
        "{0}: 큰 것부터 차례로 놓은 특잇값",
    ),
    "matrix function": Sentence(
        "{0} is the matrix function", "{0} 指矩阵函数", "{0}: 행렬 함수", in_the_open=True
    ),
    "entrywise function": Sentence(
        "{0} applies to each entry", "{0} 逐元素作用", "{0}: 성분마다 적용", in_the_open=True
    ),
    "beta function": Sentence("{0} is the beta function", "{0} 指贝塔函数", "{0}: 베타 함수"),
    "gamma function": Sentence("{0} is the gamma function", "{0} 指伽马函数", "{0}: 감마 함수"),
    "digamma": Sentence("{0} is the digamma function", "{0} 指双伽马函数", "{0}: 디감마 함수"),
    "euler constant": Sentence("{0} is Euler's constant", "{0} 指欧拉常数", "{0}: 오일러 상수"),
    "zeta function": Sentence(
        "{0} is Riemann's zeta function", "{0} 指黎曼 ζ 函数", "{0}: 리만 제타 함수"
    ),
    "upper gamma": Sentence(
        "{0} is the upper incomplete gamma function, not regularised",
        "{0} 指未正则化的上不完全伽马函数",
        "{0}: 정규화하지 않은 상부 불완전 감마 함수",
    ),
    "lower gamma": Sentence(
        "{0} is the lower incomplete gamma function, not regularised",
        "{0} 指未正则化的下不完全伽马函数",
        "{0}: 정규화하지 않은 하부 불완전 감마 함수",
    ),
    "normal distribution function": Sentence(
        "{0} is the standard normal distribution function",
        "{0} 指标准正态分布函数",
        "{0}: 표준정규분포의 누적분포함수",
    ),
    "normal density": Sentence(
        "{0} is the standard normal density", "{0} 指标准正态密度", "{0}: 표준정규분포의 밀도함수"
    ),
    "estimate": Sentence(
        "rests on an estimate of what an integral, series or limit leaves out",
        "积分、级数或极限的截断误差是估计值，未经严格界定",
        "적분·급수·극한의 절단 오차는 추정값입니다",
        in_the_open=True,
    ),
    "converges": Sentence(
        "only where it converges", "仅在收敛处成立", "수렴하는 범위에서만 성립", in_the_open=True
    ),
    "tends": Sentence("taken as {0}", "按 {0} 理解", "적용한 극한: {0}", in_the_open=True),
    "logistic": Sentence(
        "{0} is the logistic function", "{0} 指逻辑斯谛函数", "{0}: 로지스틱 함수"
    ),
}
