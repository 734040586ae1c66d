PYTHON ?= python3
CORES ?= all
SCALE ?= standard
# At least three jobs. Studies take turns, so with two jobs a core would idle during each third seed.
# A timed replicate runs alone whatever this is.
ALL_JOBS = $(shell $(BIN)/python -c 'from snakemake.utils import available_cpu_count as n; print(max(3, n()))')
BIN := .venv/bin
READY := .venv/.ready
OFFLINE := { echo "Set-up failed. If the network is gone: it fetches the packages in requirements.lock, once. \
Connect and run make again, or download them elsewhere (pip download -r requirements.lock setuptools cython) \
and name their folder in PIP_FIND_LINKS and UV_FIND_LINKS, with UV_OFFLINE=1."; exit 1; }

.PHONY: run help test quick figures paper live gpu setup lint docs lock pins

run: $(READY) ## Measure the studies, except those on request, and write the report (the default)
	$(BIN)/snakemake --cores $(patsubst all,$(ALL_JOBS),$(CORES)) --config scale=$(SCALE)

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-8s %s\n", $$1, $$2 }' Makefile
	@echo 'To measure at another scale, add SCALE=smoke or SCALE=paper.'

test: $(READY) ## Run every test
	$(BIN)/python -m pytest --numprocesses auto

quick: $(READY) ## Run the tests that are not marked slow or network
	$(BIN)/python -m pytest --numprocesses auto -m "not slow and not network"

figures: $(READY) ## Redraw the figures from the logbook
	$(BIN)/snakemake --cores 1 figures

paper: SCALE = paper
paper: run ## Measure at paper scale, in hours

live: $(READY) ## Run the live studies on a CPU
	$(BIN)/snakemake --cores $(CORES) live --config scale=$(SCALE)

gpu: ## Run the live studies and `hardware` on a GPU
	@$(PYTHON) -m studies.shared.live.preflight 1
	@$(MAKE) --no-print-directory setup
	$(BIN)/snakemake --cores $(CORES) --profile workflow/profiles/gpu live hardware --config scale=$(SCALE)

setup: $(READY) ## Install the locked packages and this checkout into .venv

lint: $(READY) ## Run ruff, mypy and import-linter
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY) ## Write the plan reference, its schema, and the figures that the docs quote
	$(BIN)/python -m hashedcontext.lab.plans.reference docs
	$(BIN)/python docs/fill.py

pins: $(READY) ## Record what each mode sends, after a change made on purpose
	$(BIN)/python -m tests.promises.pins

lock: ## Write requirements.lock, after a change to the dependencies
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header \
		--no-annotate pyproject.toml --output-file requirements.lock

# Bytecode is compiled up front: without it every job takes three times as long to start.
# Ours is checked against a hash of its source, so no edit can be missed.
$(READY): requirements.lock pyproject.toml setup.py $(wildcard hashrope/*)
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed. Name one: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@echo "Installing the packages in requirements.lock into .venv"
	@$(BIN)/python -m pip install --quiet --constraint requirements.lock uv || $(OFFLINE)
	@$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --requirement requirements.lock --reinstall-package hashedcontext --editable . || $(OFFLINE)
	@$(BIN)/python -m compileall -q --invalidation-mode checked-hash hashedcontext studies baselines corpora
	touch $@
