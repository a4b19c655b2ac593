"""What a reader is told, in English, Chinese and Korean."""

from typing import NamedTuple

from mdx_checks.document.page import Kind
from mdx_checks.model.problem import Layout, Requirement


class Counted(NamedTuple):
    """A phrase for one thing, and a template for any other number of them."""

    one: str
    many: str

    def of(self, count: int) -> str:
        return self.one if count == 1 else self.many.format(count)


class Wording(NamedTuple):
    """In a template, `{}` stands for a number or for typeset maths.

    A Korean particle depends on how the word before it is spoken, so none follows a formula.
    """

    language: str
    labels: dict[Kind, str]
    checked: str
    tried: str
    steps: Counted
    points: Counted
    step_is_wrong: str
    is_wrong: str
    failed: str
    for_the_section: str
    for_the_page: str
    refuted: str
    what_it_means: str
    checked_means: str
    refuted_means: str
    hypotheses: str
    none: str
    shapes: str
    notes: str
    conditions: str
    requirements: dict[Requirement, str]
    layout: str
    layouts: dict[Layout, str]
    assumed: str
    assumed_step: str
    counterexample: str
    witness: str
    compared: str
    coupling: str
    couplings: dict[str, str]
    fails_here: str
    more_outcomes: str
    left: str
    right: str
    shapes_differ: str
    permalink: str
    copy: str
    copied: str
    not_copied: str
    separator: str


WORDINGS = {
    "en": Wording(
        language="en",
        notes="How it was read",
        labels={"given": "Given", "erratum": "Mistake"},
        checked="Checked numerically",
        tried="No counterexample to {steps} was found at {points}. This is evidence, not a proof.",
        steps=Counted("this step", "these {} steps"),
        points=Counted("the one point tried", "{} points"),
        step_is_wrong="Step {} is wrong",
        is_wrong="This is wrong",
        failed="This block fails its check",
        for_the_section="Assumed to the end of this section",
        for_the_page="Assumed to the end of this page",
        refuted="Refuted numerically",
        what_it_means="What does this mark mean?",
        checked_means=(
            "When this page was built, the program mdx-checks read these formulas, put in numbers "
            "that meet the hypotheses, and compared the two sides of each step. It found no step "
            "that fails. It reads only the maths, not the words, and it can miss a step that "
            "fails only in rare cases."
        ),
        refuted_means=(
            "The author shows this mistake on purpose. When this page was built, the program "
            "mdx-checks found the counterexample above: it meets the hypotheses, yet the step "
            "fails there. One such case is enough to show that a formula does not hold in general."
        ),
        hypotheses="Hypotheses",
        none="none",
        shapes="Inferred shapes",
        conditions="where {}",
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
        assumed_step="step {}, as a premise or a definition",
        counterexample="Counterexample",
        witness="Witness vector",
        compared="Compared",
        coupling="Coupling of {0}: {1}",
        couplings={x: x for x in ("independent", "monotone", "opposed", "shifted", "mixed")},
        fails_here="← here",
        more_outcomes="and {0} more outcomes",
        left="Left side",
        right="Right side",
        shapes_differ="The shapes {} and {} do not match.",
        permalink="Link to this block",
        copy="Copy LaTeX",
        copied="Copied",
        not_copied="Selected: copy it by hand",
        separator=", ",
    ),
    "zh": Wording(
        language="zh",
        notes="解读方式",
        labels={"given": "已知", "erratum": "错误示例"},
        checked="已通过数值检验",
        tried="用 {points}检验了{steps}，未发现反例。数值检验不等于证明。",
        steps=Counted("这一步", "这 {} 步"),
        points=Counted("1 组数值", "{} 组数值"),
        step_is_wrong="第 {} 步有误",
        is_wrong="此式不成立",
        failed="此处未通过检验",
        for_the_section="以上假设适用至本节末尾",
        for_the_page="以上假设适用至本页末尾",
        refuted="已被数值反例推翻",
        what_it_means="这个标记是什么意思？",
        checked_means=(
            "生成本页时，程序 mdx-checks 读取了这些公式，代入满足假设的数值，逐步比较两边，"
            "没有发现不成立的步骤。它只读公式，不读文字；只在极少数情形下才出错的步骤，可能查不出来。"
        ),
        refuted_means=(
            "这是作者特意展示的错误。生成本页时，程序 mdx-checks 找到了上面的反例："
            "它满足所有假设，这一步却不成立。只要有一个反例，就说明公式并非普遍成立。"
        ),
        hypotheses="假设",
        none="无",
        shapes="推断出的形状",
        conditions="前提是 {}",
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
        assumed_step="第 {} 步是前提或定义",
        counterexample="反例",
        witness="反例向量",
        compared="比较的量",
        coupling="{0} 的耦合：{1}",
        couplings={
            "independent": "独立",
            "monotone": "同向",
            "opposed": "反向",
            "shifted": "错位",
            "mixed": "混合",
        },
        fails_here="← 此处不成立",
        more_outcomes="另有 {0} 个结果",
        left="左边",
        right="右边",
        shapes_differ="形状 {} 与 {} 不匹配。",
        permalink="指向此处的链接",
        copy="复制 LaTeX",
        copied="已复制",
        not_copied="已选中，请手动复制",
        separator="，",
    ),
    "ko": Wording(
        language="ko",
        notes="해석",
        labels={"given": "가정", "erratum": "잘못된 예"},
        checked="수치 검사 통과",
        tried=(
            "{points}에서 {steps}를 검사했으며 반례를 찾지 못했습니다. 수치 검사는 증명이 아닙니다."
        ),
        steps=Counted("이 단계", "{}개 단계"),
        points=Counted("한 점", "{}개의 점"),
        step_is_wrong="{}단계가 틀렸습니다",
        is_wrong="이 식은 성립하지 않습니다",
        failed="검사를 통과하지 못했습니다",
        for_the_section="이 절 끝까지 적용되는 가정입니다",
        for_the_page="이 페이지 끝까지 적용되는 가정입니다",
        refuted="수치 검사에서 반례 발견",
        what_it_means="이 표시는 무슨 뜻인가요?",
        checked_means=(
            "이 페이지를 만들 때 mdx-checks 프로그램이 수식을 읽고, 가정을 만족하는 수를 대입해 "
            "단계마다 양변을 비교했습니다. 틀린 단계는 나오지 않았습니다. 글은 읽지 않고 수식만 "
            "검사하며, 아주 드문 경우에만 틀리는 단계는 놓칠 수 있습니다."
        ),
        refuted_means=(
            "글쓴이가 일부러 보여 주는 틀린 식입니다. 이 페이지를 만들 때 mdx-checks 프로그램이 "
            "위의 반례를 찾았습니다. 가정을 모두 만족하는데도 식이 성립하지 않는 예입니다. "
            "반례가 하나라도 있으면 그 식은 일반적으로 성립하지 않습니다."
        ),
        hypotheses="가정",
        none="없음",
        shapes="추론한 크기",
        conditions="조건: {}",
        requirements={
            "invertible": "{} 가역",
            "nonzero": "{} 값이 0이 아님",
            "positive": "{} 값이 양수",
            "nonnegative": "{} 값이 0 이상",
            "semidefinite": "{} 양의 준정부호",
            "domain": "{} 존재",
        },
        layout="미분 표기",
        layouts={
            "numerator": "분자 중심 표기",
            "denominator": "분모 중심 표기",
            "mixed": "혼합 표기",
        },
        assumed="전제",
        assumed_step="{}단계는 전제 또는 정의입니다",
        counterexample="반례",
        witness="반례 벡터",
        compared="비교한 양",
        coupling="{0}의 결합 방식: {1}",
        couplings={
            "independent": "독립",
            "monotone": "같은 방향",
            "opposed": "반대 방향",
            "shifted": "엇갈림",
            "mixed": "혼합",
        },
        fails_here="← 여기서 불성립",
        more_outcomes="그 밖의 결과 {0}개",
        left="좌변",
        right="우변",
        shapes_differ="크기가 서로 맞지 않습니다: {}, {}",
        permalink="이 블록의 링크",
        copy="LaTeX 복사",
        copied="복사됨",
        not_copied="선택된 수식을 직접 복사하세요",
        separator=", ",
    ),
}


def known_language(locale: object) -> str:
    """The wording's language for a locale such as `zh_CN`; English if there is none."""
    language = str(locale).lower().replace("_", "-").partition("-")[0]
    return language if language in WORDINGS else "en"
