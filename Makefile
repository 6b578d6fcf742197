PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: report test lint notebooks benchmarks

# `report` exits as `theorems check` does: not 0 unless every claim came out as expected.
report: $(VENV)/.installed
	$(BIN)/theorems report -o report

test: $(VENV)/.with-test
	$(BIN)/pytest -n auto --dist worksteal

lint: $(VENV)/.with-lint $(VENV)/.with-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

notebooks: $(VENV)/.with-notebooks
	$(BIN)/jupyter lab notebooks

benchmarks: $(VENV)/.with-benchmarks
	$(BIN)/python benchmarks/run.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
