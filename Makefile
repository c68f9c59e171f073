PYTHON ?= python3
BIN := .venv/bin

BENCHES := recipes concierge realistic research tables stores cases replies reading interfaces \
	sequences chat guesswhat detector
DATA ?= $(PARLOUR_DATA)

.PHONY: demo test lint pytest soak installs install bench

demo: install
	$(BIN)/parlour demo

# `make --jobs 2 test` lints while the tests run.
test: lint pytest

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

pytest: .venv/.dev
	$(BIN)/pytest --numprocesses 2 --durations 15

# 100 kills and over 10,000 damaged files
soak: .venv/.dev
	PARLOUR_KILLS=10 PARLOUR_SERVER_KILLS=20 PARLOUR_FUZZ=200 $(BIN)/pytest --numprocesses 2 tests/faults

# make installs PYTHONS="python3.11 python3.15"
installs: .venv/.dev
	$(BIN)/python tests/installs.py $(or $(PYTHONS),$(PYTHON))

# make bench DATA=path/to/corpora CONVLAB=path/to/ConvLab-2; or one part, as in make bench-tables
bench: $(BENCHES:%=bench-%)

bench-%: .venv/.dev
	$(BIN)/python bench/$*.py $(or $(DATA),.) $(if $(CONVLAB),--convlab $(CONVLAB))

install: .venv/.base

.venv/.base: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(PIP_FLAGS) --constraint constraints.txt --editable '.[dev]'
	touch .venv/.base $@
