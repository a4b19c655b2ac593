"""What a reader is told, in English, Chinese and Korean."""

from typing import NamedTuple

from mdx_checks.document.page import Kind
from mdx_checks.model.problem import Layout, Requirement


class Wording(NamedTuple):
    """In a template, `{}` stands for a number or for typeset maths."""

    labels: dict[Kind, str]
    checked: str
    one_step_holds: str
    steps_hold: str
    not_proof: str
    step_is_wrong: str
    is_wrong: str
    failed: str
    in_force: str
    refuted: str
    hypotheses: str
    no_hypotheses: str
    shapes: str
    conditions: str
    requirements: dict[Requirement, str]
    layout: str
    layouts: dict[Layout, str]
    assumed: str
    assumed_steps: str
    counterexample: str
    left: str
    right: str
    shapes_differ: str
    permalink: str
    copy: str
    copied: str
    separator: str


WORDINGS = {
    "en": Wording(
        labels={"given": "Given", "erratum": "Mistake"},
        checked="Checked numerically",
        one_step_holds="No counterexample to this step was found at {points} points.",
        steps_hold="No counterexample to these {steps} steps was found at {points} points.",
        not_proof=" This is evidence, not a proof.",
        step_is_wrong="Step {} is wrong",
        is_wrong="This is wrong",
        failed="This block fails its check",
        in_force="Assumed to the end of this section",
        refuted="Refuted numerically",
        hypotheses="Hypotheses",
        no_hypotheses="none",
        shapes="Inferred shapes",
        conditions="Defined when",
        requirements={
            "invertible": "{} is invertible",
            "nonzero": "{} is not zero",
            "positive": "{} is positive",
            "nonnegative": "{} is not negative",
            "semidefinite": "{} is positive semidefinite",
            "domain": "{} exists",
        },
        layout="Layout",
        layouts={
            "numerator": "numerator layout",
            "denominator": "denominator layout",
            "mixed": "mixed layout",
        },
        assumed="Assumed",
        assumed_steps="step {}, as a premise or a definition",
        counterexample="Counterexample",
        left="Left side",
        right="Right side",
        shapes_differ="The shapes {} and {} do not match.",
        permalink="Link to this block",
        copy="Copy LaTeX",
        copied="Copied",
        separator=", ",
    ),
    "zh": Wording(
        labels={"given": "已知", "erratum": "错误示例"},
        checked="已通过数值检验",
        one_step_holds="用 {points} 组数值检验了这一步，未发现反例。",
        steps_hold="用 {points} 组数值检验了这 {steps} 步，未发现反例。",
        not_proof="数值检验不等于证明。",
        step_is_wrong="第 {} 步有误",
        is_wrong="此式不成立",
        failed="此处未通过检验",
        in_force="以上假设适用至本节末尾",
        refuted="数值检验不成立",
        hypotheses="假设",
        no_hypotheses="无",
        shapes="推断出的形状",
        conditions="表达式有意义的条件",
        requirements={
            "invertible": "{} 可逆",
            "nonzero": "{} 不为零",
            "positive": "{} 为正",
            "nonnegative": "{} 非负",
            "semidefinite": "{} 半正定",
            "domain": "{} 存在",
        },
        layout="求导布局",
        layouts={"numerator": "分子布局", "denominator": "分母布局", "mixed": "混合布局"},
        assumed="未经检验",
        assumed_steps="第 {} 步是前提或定义",
        counterexample="反例",
        left="左边",
        right="右边",
        shapes_differ="形状 {} 与 {} 不匹配。",
        permalink="此处的链接",
        copy="复制 LaTeX",
        copied="已复制",
        separator="，",
    ),
    "ko": Wording(
        labels={"given": "가정", "erratum": "잘못된 예"},
        checked="수치 검사 통과",
        one_step_holds="{points}개의 점에서 이 단계를 검사했으며 반례를 찾지 못했습니다.",
        steps_hold="{points}개의 점에서 {steps}개 단계를 검사했으며 반례를 찾지 못했습니다.",
        not_proof=" 수치 검사는 증명이 아닙니다.",
        step_is_wrong="{}번째 단계가 틀렸습니다",
        is_wrong="이 식은 성립하지 않습니다",
        failed="검사를 통과하지 못했습니다",
        in_force="이 절이 끝날 때까지 가정합니다",
        refuted="수치 검사로 반증됨",
        hypotheses="가정",
        no_hypotheses="없음",
        shapes="추론한 크기",
        conditions="식이 정의될 조건",
        requirements={
            "invertible": "{}: 가역",
            "nonzero": "{}: 0이 아님",
            "positive": "{}: 양수",
            "nonnegative": "{}: 0 이상",
            "semidefinite": "{}: 양의 준정부호",
            "domain": "{}: 존재함",
        },
        layout="미분 표기",
        layouts={
            "numerator": "분자 중심 표기",
            "denominator": "분모 중심 표기",
            "mixed": "혼합 표기",
        },
        assumed="전제",
        assumed_steps="{}번째 단계는 전제 또는 정의입니다",
        counterexample="반례",
        left="좌변",
        right="우변",
        shapes_differ="크기가 서로 맞지 않습니다: {}, {}",
        permalink="이 블록의 링크",
        copy="LaTeX 복사",
        copied="복사됨",
        separator=", ",
    ),
}


def known_language(locale: object) -> str:
    """The wording's language for a locale such as `zh_CN`; English if there is none."""
    language = str(locale).lower().replace("_", "-").partition("-")[0]
    return language if language in WORDINGS else "en"
