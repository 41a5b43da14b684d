PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Passed on to the command: make run ARGS="--port 8080", make test ARGS="-k thread"
ARGS ?=

.PHONY: run test test-slow lint chaos bench test-live install

run: $(VENV)/.installed
	@exec $(BIN)/python manage.py serve $(ARGS)

test: install
	@# Tests start many processes. With PYTHONDONTWRITEBYTECODE set, each would compile the code again.
	@$(BIN)/python -m compileall -q config social mcp_bridge benchmarks tests/support
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal -m "not slow" $(ARGS)

# The tests that start processes or a browser. Many of them wait, so they get more workers than cores.
test-slow:
	@$(MAKE) --no-print-directory test ARGS="-m slow -n 3 $(ARGS)"

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	@# These two load the settings, and must not touch the developer's own installation.
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && unset DATABASE_URL && \
	export POSTDESK_DATA_DIR="$$folder" POSTDESK_READ_ENV_FILES=false && \
	$(BIN)/mypy && $(BIN)/python manage.py makemigrations --check --dry-run

chaos: install
	$(BIN)/python -m benchmarks.chaos $(ARGS)

bench: install
	@# An installed Postdesk has its bytecode. Compiling at each start would add to the launch and the memory.
	@$(BIN)/python -m compileall -q config social mcp_bridge
	$(BIN)/python -m benchmarks $(ARGS)

test-live: $(VENV)/.installed
	@$(BIN)/python manage.py live_check $(ARGS)

install: $(VENV)/.installed-dev

$(VENV)/.installed: requirements.txt | $(BIN)/pip
	@echo "Installing Postdesk's requirements into $(VENV)"
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	@touch $@

$(VENV)/.installed-dev: requirements-dev.txt $(VENV)/.installed
	@echo "Installing the test tools into $(VENV)"
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "Postdesk needs Python 3.11 or later. Install it, or name yours: make $(MAKECMDGOALS) PYTHON=python3.12" >&2; \
		exit 1; }
	@$(PYTHON) -m venv $(VENV) || { \
		echo "Python could not make a virtual environment. On Debian or Ubuntu: apt install python3-venv" >&2; \
		exit 1; }
