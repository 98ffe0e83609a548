# The first of these Pythons that pyproject.toml allows.
FITS := -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))'
PYTHON ?= $(shell for each in python3 python3.13 python3.12 python3.11; do $$each $(FITS) 2>/dev/null && echo $$each && break; done)
BIN := .venv/bin
TEACHERS := .venv/teachers/bin
PIP_INSTALL := pip install --quiet --disable-pip-version-check --constraint requirements.lock --editable

# A folder of public data, laid out as docs/quality.md says.
DATA ?= data
SEED ?= 0
READER ?= en
LANGS ?= en de es fr it nl pt ru

.PHONY: install demo test lint check-wheel lock chaos evaluate benchmark reader encoders starters teachers

install: .venv/.installed

$(BIN)/pip:
	@$(or $(PYTHON),false) $(FITS) || { echo "Python 3.11, 3.12 or 3.13 is needed. Name one: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing into .venv; the first time takes a minute or two."
	$(BIN)/$(PIP_INSTALL) '.[dev]'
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

check-wheel: | $(BIN)/pip
	.ci/check-wheel $(BIN)/python

# After a change to the dependencies in pyproject.toml. Needs uv, and keeps the versions that still fit.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --extra dev \
		pyproject.toml --output-file requirements.lock

# Takes ten to fifteen minutes. Give it real reviews with FILE=..., and other faults with SEED=...
chaos: install
	$(BIN)/python -m benchmarks.chaos $(FILE) --seed $(SEED)

# PARTS limits these two to some of their tables.
evaluate: teachers
	$(TEACHERS)/python -m benchmarks.quality $(DATA) $(PARTS)

benchmark: install
	$(BIN)/python -m benchmarks.speed $(DATA) $(PARTS)

# English takes about two and a half hours of one core, and READER=multilingual an hour and a half. Each resumes where it
# stopped; delete reader-build in the cache to start anew.
reader: teachers
	$(TEACHERS)/python -m trainer.reader $(DATA) $(READER) models/readers/$(READER).npz

# English takes about half an hour of one core, and each other language two minutes. Run `make starters` afterwards.
encoders: teachers
	$(TEACHERS)/python -m trainer.encoder $(DATA) models/encoders $(LANGS)

starters: teachers
	for lang in $(LANGS); do $(TEACHERS)/python -m trainer.starter $(DATA) $$lang models/starters/$$lang.snapshot || exit; done

# Apart, because spaCy imports PyTorch wherever it is installed, which adds seconds to every start.
teachers: | $(BIN)/pip
	test -x $(TEACHERS)/pip || $(BIN)/python -m venv .venv/teachers
	$(TEACHERS)/$(PIP_INSTALL) '.[teachers]'
