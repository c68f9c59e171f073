PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test install bench bench-sequences bench-tables

demo: install
	$(BIN)/parlour demo

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

# make bench MULTIWOZ=path/to/download CONVLAB=path/to/ConvLab-2
bench: .venv/.dev
	$(BIN)/python bench/concierge.py $(MULTIWOZ) $(if $(CONVLAB),--convlab $(CONVLAB))

# make bench-sequences DATA=path/to/corpora
bench-sequences: .venv/.dev
	$(BIN)/python bench/sequences.py $(DATA)
	$(BIN)/python bench/sequences.py $(DATA) --recipes

bench-tables: .venv/.dev
	$(BIN)/python bench/tables.py

install: .venv/.base

.venv/.base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.dev: .venv/.base
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
