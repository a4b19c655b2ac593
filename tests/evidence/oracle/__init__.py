"""A second, small interpreter of LaTeX, to give an opinion on the checker's verdicts.

It imports nothing from `mdx_checks`, and works differently at each stage: it tidies by regular
expressions, evaluates the syntax tree directly in mpmath at 80 digits, takes derivatives by central
differences, and compares with a tolerance. What it cannot read, it says so.
"""
