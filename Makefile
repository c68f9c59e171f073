PYTHON ?= python3
BIN := .venv/bin

BENCHES := recipes concierge tables cases reading interfaces sequences chat guesswhat
DATA ?= $(PARLOUR_DATA)

.PHONY: demo test soak installs install bench

demo: install
	$(BIN)/parlour demo

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

# 100 kills and over 10,000 damaged files
soak: .venv/.dev
	PARLOUR_KILLS=10 PARLOUR_SERVER_KILLS=20 PARLOUR_FUZZ=200 $(BIN)/pytest --numprocesses 2 --dist loadgroup tests/faults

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

.venv/.dev: .venv/.base
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
