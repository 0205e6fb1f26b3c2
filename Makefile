# Every target installs what it needs into a virtual environment in this folder.

PYTHON ?= python3
# The newest XGBoost and shap need Python 3.12. PYENV_VERSION lets pyenv's shim find it.
NEWEST_PYTHON ?= PYENV_VERSION=3.12 python3.12
# The oldest libraries have no wheels for a later Python.
OLDEST_PYTHON ?= 3.11
LESSON ?=
JUPYTER ?=
SEED ?= 4
# Not LANGUAGE, which many systems set for their own messages.
EDITION ?= en

PINNED := .venv/bin
NEWEST := .venv-newest/bin
OLDEST := .venv-oldest/bin
UNIT_TESTS := pytest tests --doctest-modules fi_handcalc
LESSONS := notebooks/$(LESSON)*.ipynb
# A progress bar shows only when a run is slow, so it must not reach a checked output.
# Strictly, a lesson's claim that no longer holds raises; a learner gets a calm sentence instead.
CHECKED := TQDM_DISABLE=1 FI_HANDCALC_STRICT=1

.PHONY: help lab test test-quick test-learner lint outputs pages japanese site test-browser
.PHONY: test-newest test-oldest bench

help:
	@echo "make lab           copy the lessons to my-lessons/ and open them (EDITION=ja for Japanese)"
	@echo "make test          run the unit tests, then check every stored output of the lessons"
	@echo "make test-quick    run the quick part of the unit tests, for everyday work"
	@echo "make test-learner  make each lesson's experiments, and run the released lessons"
	@echo "make lint          run ruff and mypy"
	@echo "make outputs       run the lessons and store their outputs (LESSON=03 for one)"
	@echo "make pages         rewrite the generated pages: the solutions, and the helper's lines"
	@echo "make japanese      run the Japanese lessons in build/ja/, and compare their numbers"
	@echo "make site          build the static site in build/site/, in both languages"
	@echo "make test-browser  test the site, JupyterLab and the install (needs Chromium and Firefox)"
	@echo "make test-newest   run the tests and lessons on the newest libraries (needs Python 3.12)"
	@echo "make test-oldest   run the unit tests on the oldest libraries allowed (needs Python 3.11)"
	@echo "make bench         run the benchmarks on the newest libraries (needs Python 3.12)"

lab: .venv/has-workshop
	$(PINNED)/fi-handcalc lab my-lessons --lang $(EDITION) -- $(JUPYTER)

test: .venv/has-test
	$(PINNED)/$(UNIT_TESTS)
	$(CHECKED) $(PINNED)/pytest --nbval --nbval-current-env $(LESSONS)

test-quick: .venv/has-test
	$(PINNED)/pytest --quiet tests/test_architecture.py tests/model tests/verifying \
	  $(addprefix tests/methods/test_,replay.py shap.py scorers.py) \
	  $(addprefix tests/libraries/test_,xgboost.py lightgbm.py catboost.py) -k "not hundred and not cbm"

test-learner: .venv/has-test
	$(PINNED)/pytest tests/test_lessons_experiments.py

lint: .venv/has-lint
	$(PINNED)/ruff check .
	$(PINNED)/ruff format --check .
	$(PINNED)/mypy

outputs: .venv/has-workshop
	$(CHECKED) $(PINNED)/python tools/store_outputs.py $(LESSONS)

pages: .venv/has-workshop
	$(CHECKED) $(PINNED)/python tools/write_solutions.py
	$(PINNED)/python tools/write_helper_page.py

japanese: .venv/has-workshop
	$(CHECKED) $(PINNED)/python tools/run_japanese.py $(LESSON)

site: japanese .venv/has-site
	rm -rf build/site
	$(CHECKED) $(PINNED)/python -m website build/site
	$(CHECKED) $(PINNED)/python -m website build/site/ja --source build/ja --language ja

test-browser: site .venv/has-test .venv/has-browser
	$(PINNED)/pytest tests/browser

# Other versions print other digits, so the lessons' assertions count here and their outputs do not.
test-newest: .venv-newest/created
	$(NEWEST)/pip install --quiet --upgrade --upgrade-strategy eager --editable ".[test]"
	$(NEWEST)/$(UNIT_TESTS)
	$(CHECKED) $(NEWEST)/pytest --nbval-lax --nbval-current-env $(LESSONS)

# Each direct dependency at its lower bound. Whole lessons are left to the two runs above.
test-oldest: .venv/has-oldest
	$(PINNED)/uv venv --quiet --clear --python $(OLDEST_PYTHON) .venv-oldest
	$(PINNED)/uv pip install --quiet --python $(OLDEST)/python --resolution lowest-direct \
	  --requirements pyproject.toml --extra test --editable .
	$(OLDEST)/$(UNIT_TESTS) --ignore-glob="tests/test_notebooks*" --ignore-glob="tests/test_lessons*"

bench: .venv-newest/created
	$(NEWEST)/pip install --quiet --upgrade --upgrade-strategy eager --editable ".[bench]"
	$(NEWEST)/python benchmarks/speed.py
	$(NEWEST)/python benchmarks/shapes.py $(SEED)

# .venv/has-EXTRA records that an extra of pyproject.toml is installed beside the pinned versions.
.venv/has-%: pyproject.toml .venv/created
	@echo "Installing into .venv. The first time takes a few minutes."
	$(PINNED)/pip install --quiet --editable ".[workshop,$*]"
	@touch $@

.venv/created:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))' || { \
	  echo "The course needs Python 3.11, 3.12 or 3.13, and '$(PYTHON)' is none of them."; \
	  echo "Name one that is, as in: make $(MAKECMDGOALS) PYTHON=python3.12"; exit 1; } >&2
	$(PYTHON) -m venv .venv
	@touch $@

.venv-newest/created:
	@$(NEWEST_PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 12))' || { \
	  echo "The newest libraries need Python 3.12 or later, and '$(NEWEST_PYTHON)' is not that."; \
	  echo "Name one that is, as in: make $(MAKECMDGOALS) NEWEST_PYTHON=python3.13"; exit 1; } >&2
	$(NEWEST_PYTHON) -m venv .venv-newest
	@touch $@
