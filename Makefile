PYTHON ?= python3
BIN := .venv/bin
FOLDERS := ge kernels codegen templates checks cli
READY := .venv/ready

.PHONY: setup demo test lint bench
setup: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	mkdir -p .venv/src/gentask
	for folder in $(FOLDERS); do ln -sfn ../../../$$folder .venv/src/gentask/$$folder; done
	$(BIN)/python -m compileall -q $(FOLDERS)
	touch $@

demo: $(READY)
	$(BIN)/gentask run examples/all_gather_matmul.py
	@echo "This callback has a mistake that would hang an NPU, so the check exits with 1:"
	$(BIN)/gentask check examples/mistakes/vendor_formula.py; test $$? -eq 1
	$(BIN)/gentask generate examples/all_gather_matmul.py -o build/demo
	$(BIN)/gentask verify examples/all_gather_matmul.py

test: $(READY)
	$(BIN)/pytest --quiet --numprocesses auto --dist loadgroup

bench: $(READY)
	$(BIN)/python -m compileall -q $(FOLDERS)
	$(BIN)/python benchmarks/report.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.venv/src $(BIN)/lint-imports --no-cache
