PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test bench lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[cluster,dev]'
	touch .venv/installed-core $@

# The demo needs neither the cluster's libraries nor the tools for development.
.venv/installed-core: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable .
	touch $@

demo: .venv/installed-core
	$(BIN)/chartsift demo demo

# Most tests use one core, so two workers of one thread each are quicker than one of two.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

# DATA is the folder of public data sets; ONLY may name parts, such as ONLY="tagging growth".
bench: install
	$(BIN)/python benchmarks/speed/all.py $(DATA) build/bench $(if $(ONLY),--only $(ONLY))

# mypy and import-linter cannot follow setuptools' package map, so they read the package as a wheel lays it out.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/lint build/lib
	$(BIN)/pip install --quiet --no-deps --no-compile --target build/lint .
	cd build/lint && ../../$(BIN)/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p chartsift
	cd build/lint && PYTHONPATH=. ../../$(BIN)/lint-imports --no-cache --config ../../pyproject.toml
