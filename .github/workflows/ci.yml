name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0  # a test runs the released lessons, which it takes from the history
      - uses: actions/setup-python@v7
        with:
          # The last one becomes python3 and runs the pinned versions; 3.12 runs the newest.
          python-version: |
            3.12
            3.11
      - run: bash .ci/run
        env:
          CHROMIUM: google-chrome
          FIREFOX: firefox

  # Other platforms may print other digits, so the lessons' claims count here and their outputs do not.
  elsewhere:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - if: runner.os == 'macOS'
        run: brew install libomp
      - run: python -m pip install --editable ".[workshop,test]"
      - run: fi-handcalc doctor
      - run: pytest tests --doctest-modules fi_handcalc
      - run: pytest --nbval-lax --nbval-current-env notebooks
        env:
          TQDM_DISABLE: "1"
          FI_HANDCALC_STRICT: "1"
