name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    strategy:
      fail-fast: false
      matrix:
        # Tags and manual runs get the slow checks too.
        script: ${{ fromJSON((github.ref_type == 'tag' || github.event_name == 'workflow_dispatch') && '["run", "release"]' || '["run"]') }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/${{ matrix.script }}

  packages:
    if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install build "cibuildwheel>=3.1"
      - run: python -m build --sdist
      - run: cibuildwheel --output-dir dist dist/*.tar.gz
      - run: pip install dist/*-cp311-*.whl
      - run: .ci/export-models dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: [checks, packages]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
