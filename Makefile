PYTHON ?= python3
BIN := .venv/bin
FOLDERS := ge kernels codegen templates checks cli
READY := .venv/ready
OLDEST := .venv-oldest
# Every command, the pytest plugin, and each use of a dependency.
QUICK_TESTS := tests/cli/test_each_command.py tests/cli/test_check_command.py \
	tests/cli/test_explain_command.py tests/cli/test_simulate_command.py \
	tests/cli/test_import_and_new_commands.py tests/checks/test_pytest_plugin.py \
	tests/ge tests/kernels/test_functions.py tests/kernels/test_signatures.py

.PHONY: setup demo test test-oldest lint bench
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

# Each `name>=version` of pyproject.toml becomes a constraint `name==version`, outside `dev`.
$(OLDEST)/ready: pyproject.toml
	$(PYTHON) -m venv --clear $(OLDEST)
	sed -n '/^dependencies = /,/^dev = /p' pyproject.toml \
		| grep -oE '[A-Za-z0-9_-]+>=[0-9.]+' | sed 's/>=/==/' > $(OLDEST)/bounds.txt
	$(OLDEST)/bin/python -m pip install --quiet --disable-pip-version-check \
		--constraint $(OLDEST)/bounds.txt --editable '.[test,numpy]' hypothesis pytest-xdist
	touch $@

test-oldest: $(OLDEST)/ready
	$(OLDEST)/bin/pytest --quiet --numprocesses auto --dist loadgroup $(QUICK_TESTS)

# CHECKOUTS="OPS_NN OPS_TRANSFORMER" times those two repositories in place of made-up trees.
bench: $(READY)
	$(BIN)/python -m compileall -q $(FOLDERS)
	$(BIN)/python benchmarks/report.py $(CHECKOUTS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.venv/src $(BIN)/lint-imports --no-cache
