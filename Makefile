PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo test lint lock

install: $(INSTALLED)

$(INSTALLED): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@echo "Installing into .venv; the first time takes a minute or two."
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/aspectstream demo

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# After a change to the dependencies in pyproject.toml. Needs uv, and keeps the versions that still fit.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --extra dev \
		pyproject.toml --output-file requirements.lock

# Takes ten to fifteen minutes. Give it real reviews with FILE=..., and other faults with SEED=...
.PHONY: chaos
chaos: install
	$(BIN)/python -m benchmarks.chaos $(FILE) --seed $(or $(SEED),0)

# DATA is a folder of public data, laid out as docs/quality.md says. PARTS limits a run to some of its tables.
.PHONY: evaluate benchmark starters teachers
DATA ?= data

evaluate: teachers
	$(BIN)/python -m benchmarks.quality $(DATA) $(PARTS)

benchmark: install
	$(BIN)/python -m benchmarks.speed $(DATA) $(PARTS)

starters: teachers
	for lang in en ru; do $(BIN)/python -m trainer.starter $(DATA)/corpora $$lang models/starters/$$lang.snapshot; done

teachers: install
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock --editable '.[teachers]'
