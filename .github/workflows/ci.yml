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
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          # The last one becomes python3 and runs the pinned versions; 3.12 runs the newest.
          python-version: |
            3.12
            3.11
      - run: bash .ci/run
        env:
          CHROMIUM: google-chrome
