# Tries the oldest and the newest versions that the package allows, on each system.
name: Platforms

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        versions: [oldest, newest]
        include:
          - { versions: oldest, python: "3.11" }
          - { versions: newest, python: "3.15" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python .ci/try_versions.py ${{ matrix.versions }}
