"""`python -m mdx_checks` is the `mdx-checks` command."""

from mdx_checks.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
