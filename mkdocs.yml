site_name: The normal equation
site_description: Least squares from first principles, with every step of every derivation checked.
site_url: !ENV SITE_URL

nav:
  - Home: index.md
  - Foundations:
      - least-squares.md
      - layouts.md
      - vector-derivatives.md
      - trace-lemmas.md
  - Proofs:
      - trace-proof.md
      - numerator-proof.md
      - denominator-proof.md
  - In practice:
      - existence.md
      - likelihood.md
      - estimate.md
      - svd.md
      - mistakes.md
      - formula-sheet.md
  - Plugin manual:
      - manual/tutorial.md
      - manual/blocks.md
      - manual/typesetting.md
      - manual/notation.md
      - manual/probability.md
      - manual/analysis.md
      - manual/diagnostics.md
      - manual/audit.md
      - manual/ci.md
      - manual/hosts.md
      - manual/trust.md
      - manual/performance.md
      - manual/architecture.md

exclude_docs: |
  /theme/
  /assets/words.yml

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  custom_dir: docs/theme
  font: false # Material's default fonts come from another host.
  favicon: assets/icon.svg
  icon:
    logo: material/angle-right
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: { icon: material/weather-night, name: Switch to dark mode }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: { icon: material/weather-sunny, name: Switch to light mode }

extra_css:
  - assets/textbook.css
  - assets/search/search.css
  - assets/fit/figure.css

extra_javascript:
  - { path: assets/languages.js, type: module }
  - { path: assets/search/dialog.js, type: module }

markdown_extensions:
  - admonition
  - attr_list
  - md_in_html
  - smarty:
      smart_dashes: false
  - tables
  - toc:
      permalink: true
  - pymdownx.highlight
  - pymdownx.superfences

hooks:
  - docs/theme/hooks.py
  - docs/theme/search_index.py

plugins:
  - mdx_checks
  - i18n:
      docs_structure: folder
      languages:
        - locale: en
          name: English
          default: true
        - locale: zh
          name: 中文
          site_name: 正规方程
          site_description: 从头讲起的最小二乘法，每个推导的每一步都经过检验。
          nav_translations:
            Home: 首页
            Foundations: 基础
            Proofs: 证明
            In practice: 应用
            Plugin manual: 插件手册（英文）
          theme:
            palette:
              - toggle: { name: 切换到深色模式 }
              - toggle: { name: 切换到浅色模式 }
        - locale: ko
          name: 한국어
          site_name: 정규방정식
          site_description: 기초부터 설명하는 최소제곱법. 모든 유도의 모든 단계를 검사합니다.
          nav_translations:
            Home: 홈
            Foundations: 기초
            Proofs: 증명
            In practice: 활용
            Plugin manual: 플러그인 설명서(영문)
          theme:
            palette:
              - toggle: { name: 어두운 화면으로 전환 }
              - toggle: { name: 밝은 화면으로 전환 }
