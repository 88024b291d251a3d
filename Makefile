PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test test-slow test-wheel test-windows benchmarks

demo: .venv/installed
	$(BIN)/gazehouse demo

test: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 3 --dist worksteal -m "not slow"

test-slow: .venv/installed-test
	$(BIN)/pytest --numprocesses 3 --dist worksteal -m slow

test-wheel: | $(BIN)/python
	$(BIN)/python -m benchmarks.installation wheel

test-windows:
	rm -rf .wine/prefix/drive_c/demo
	tests/wine.sh -m orchestration demo --home 'C:\demo\Zoë at home'
	tests/wine.sh -m pytest tests/store tests/test_processes.py tests/ingest/test_loading.py tests/ingest/test_erasing.py \
		$(patsubst %,tests/orchestration/test_%.py,faults history instance listen schedules sql)

benchmarks: .venv/installed
	$(INSTALL) ".[benchmarks]"
	$(BIN)/python -m benchmarks.ingest

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-test: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[test,lstm,dask]"
	$(BIN)/python -m pip install --quiet --upgrade --no-deps --target .venv/duckdb-1.4 duckdb==1.4.0
	touch $@ .venv/installed
