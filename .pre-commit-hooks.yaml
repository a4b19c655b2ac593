# The whole folder is checked, since an edit to a snippet or to the settings can break any page.
- id: mdx-checks
  name: mdx-checks
  description: Checks every step of the LaTeX derivations in the site's Markdown.
  entry: mdx-checks check
  args: [docs]
  language: python
  files: \.(md|markdown|ipynb|ya?ml|toml)$
  pass_filenames: false
