"""The sentence for each kind of note on a verdict. `{0}` stands for the note's first formula."""

from typing import NamedTuple


class Sentence(NamedTuple):
    """One that is `in_the_open` shows without opening the mark, and in print."""

    en: str
    zh: str
    ko: str
    in_the_open: bool = False


# What the parameters of each named law are.
_PARAMETERS = {
    "mean, variance": ("mean and variance", "均值和方差", "평균과 분산"),
    "mean, covariance": ("mean and covariance matrix", "均值和协方差矩阵", "평균과 공분산 행렬"),
    "shape, rate": ("shape and rate", "形状和率", "형상과 비율"),
    "shape, scale": ("shape and scale", "形状和尺度", "형상과 척도"),
    "rate": ("rate", "率", "비율"),
    "degrees of freedom": ("degrees of freedom", "自由度", "자유도"),
    "shape, shape": ("two shapes", "两个形状参数", "두 형상 모수"),
    "lower end, upper end": ("two ends", "区间的两个端点", "구간의 양 끝"),
    "location, scale": ("location and scale", "位置和尺度", "위치와 척도"),
    "trials, probability": (
        "number of trials and chance of success",
        "试验次数和成功概率",
        "시행 횟수와 성공 확률",
    ),
    "probability": ("chance of success", "成功概率", "성공 확률"),
    "probabilities": ("probabilities of 1, 2, …", "取 1、2、…… 的概率", "1, 2, …의 확률"),
    "trials, probabilities": (
        "number of trials and probabilities",
        "试验次数和各类概率",
        "시행 횟수와 범주별 확률",
    ),
    "concentrations": ("concentrations", "浓度参数", "집중 모수"),
}
SENTENCES = {
    **{
        f"law: {roles}": Sentence(
            f"{{0}} is given by its {en}", f"{{0}} 的参数是{zh}", f"{{0}}의 모수: {ko}"
        )
        for roles, (en, zh, ko) in _PARAMETERS.items()
    },
    "random": Sentence("random: {0}", "随机变量：{0}", "확률변수: {0}"),
    "events": Sentence("events: {0}", "事件：{0}", "사건: {0}"),
    "fixed": Sentence("fixed: {0}", "非随机：{0}", "상수: {0}"),
    "random or fixed": Sentence(
        "tried both as random and as fixed: {0}",
        "按随机和非随机两种情形检验：{0}",
        "확률변수인 경우와 상수인 경우를 모두 검사: {0}",
    ),
    "discrete": Sentence("discrete: {0}", "离散：{0}", "이산형: {0}"),
    "continuous": Sentence("continuous: {0}", "连续：{0}", "연속형: {0}"),
    "all values": Sentence(
        "{0} are all the values of one variable",
        "{0} 是同一变量的全部取值",
        "{0}: 한 변수가 갖는 값 전체",
        in_the_open=True,
    ),
    "in support": Sentence(
        "for {0} among the values of {1}",
        "{0} 限于 {1} 的取值范围",
        "{0}의 범위는 {1}의 값으로 한정",
        in_the_open=True,
    ),
    "possible conditions": Sentence(
        "where each condition has a positive probability",
        "各条件的概率须为正",
        "각 조건의 확률이 양수일 때",
    ),
    "information": Sentence(
        "information is measured with {0}", "信息量按 {0} 计算", "정보량에 쓴 로그: {0}"
    ),
    "proportional": Sentence(
        "proportional as functions of {0}",
        "作为 {0} 的函数成正比",
        "{0}의 함수로서 비례",
        in_the_open=True,
    ),
    "proportional in either": Sentence(
        "proportional as functions of {0}, or as likelihoods of {1}",
        "作为 {0} 的函数，或作为 {1} 的似然函数成正比",
        "{0}의 함수로서, 또는 {1}의 가능도로서 비례",
        in_the_open=True,
    ),
    "up to a constant": Sentence(
        "the constant does not depend on {0}",
        "常数项与 {0} 无关",
        "상수항은 {0}에 의존하지 않음",
        in_the_open=True,
    ),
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
    "congruence": Sentence(
        "equalities are modulo {0}", "等式按模 {0} 理解", "등식은 법 {0}에 대한 합동"
    ),
    "totient": Sentence("{0} is Euler's totient function", "{0} 指欧拉函数", "{0}: 오일러 피 함수"),
    "moebius": Sentence("{0} is the Möbius function", "{0} 指莫比乌斯函数", "{0}: 뫼비우스 함수"),
    "primes": Sentence("{0} runs over primes", "{0} 取遍素数", "{0}: 소수만 취함"),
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
    "decays": Sentence(
        "{0} vanishes rapidly at infinity",
        "假定 {0} 在无穷远处迅速衰减",
        "{0}: 무한대에서 빠르게 0으로 감소한다고 가정",
        in_the_open=True,
    ),
    "tends": Sentence("taken as {0}", "按 {0} 理解", "적용한 극한: {0}", in_the_open=True),
    "logistic": Sentence(
        "{0} is the logistic function", "{0} 指逻辑斯谛函数", "{0}: 로지스틱 함수"
    ),
}
