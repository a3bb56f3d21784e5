PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test setup screenshots

demo: setup
	$(BIN)/smokepair demo

test: setup
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest -q -n 2 --dist worksteal

setup: .venv/.installed

# torch goes first, so that nothing else picks its version.
.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q -x '\.venv' .
	touch $@

screenshots: setup
	xvfb-run -a -s "-screen 0 1920x1080x24" $(BIN)/python docs/make_screenshots.py
