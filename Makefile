PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint docs check-wheel

demo: $(VENV)/.core
	$(BIN)/python examples/digits.py

test: $(VENV)/.dev
	$(BIN)/python -m pytest -q -n auto

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The manual as a site, in site/. A broken link or a page left out of the menu fails the build.
docs: $(VENV)/.dev
	$(BIN)/mkdocs build

# The built wheel, without extras, in a clean environment outside the checkout.
check-wheel: | $(BIN)/python
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && \
	$(BIN)/python -m pip wheel -q --no-deps -w "$$folder" . && \
	$(PYTHON) -m venv --without-pip "$$folder/env" && \
	$(BIN)/python -m pip --python "$$folder/env" install -q --no-compile "$$folder"/*.whl && \
	cd "$$folder" && env/bin/python "$(CURDIR)/tests/installed.py"

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e ".[dev]"
	touch $@
