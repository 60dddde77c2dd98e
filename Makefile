# A distribution's own Python comes first: it is built with optimisation, and pyenv's is half as slow again.
PYTHON ?= $(shell for python in /usr/bin/python3.11 python3.11; do \
	$$python -c "import ensurepip" 2>/dev/null && echo $$python && exit; done; echo python3)
PORT ?= 8000
BIN := .venv/bin
PINS := constraints.txt
DRIVER := $(if $(filter postgres%,$(DATABASE_URL)),.venv/.postgres)

.PHONY: run demo install test test-all lint bench translations

run: install
	$(BIN)/wbfpoints serve --port $(PORT)

demo: install
	WBFPOINTS_DATA=.demo DATABASE_URL= REDIS_URL= EMAIL_URL= WBFPOINTS_UPLOADS= WBFPOINTS_URL= \
		$(BIN)/wbfpoints serve --demo --port $(PORT)

install: .venv/.installed $(DRIVER)

# The tests start many processes, and each would compile the whole project.
test test-all: export PYTHONDONTWRITEBYTECODE =
test: MARKED = not server and not slow
test test-all: .venv/.test
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup -m "$(MARKED)" $(ARGS)

bench: .venv/.test
	$(BIN)/python -m tests.bench $(ARGS)

translations: .venv/.test
	$(BIN)/python -m tools.translations

lint translations: export WBFPOINTS_DATA = .venv/lint-data
lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/djlint --check --quiet templates
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/wbfpoints makemigrations --check --dry-run

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml $(PINS) | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint $(PINS) --editable .
	touch $@

.venv/.postgres: .venv/.installed
	$(BIN)/pip install --quiet --constraint $(PINS) --editable ".[postgres]"
	touch $@

.venv/.test: pyproject.toml $(PINS) | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint $(PINS) --editable ".[test,lint]"
	touch .venv/.installed $@
