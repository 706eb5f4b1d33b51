PYTHON ?= python3
CLIENTS ?= $(CURDIR)/.venv/clients
BIN := $(CURDIR)/.venv/bin

.PHONY: docs picture test demo lint format interop browser clients

test: .venv/ready
	$(BIN)/pytest -q -n auto --dist worksteal

demo: .venv/ready
	PATH="$(BIN):$$PATH" sh examples/demo.sh

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/ready
	$(BIN)/python docs/generate.py

picture: .venv/ready
	$(BIN)/python docs/picture.py

format: .venv/ready
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format --quiet .

# Checks against other programs, which it downloads. Needs Node.js and npm.
interop: .venv/ready
	$(BIN)/pytest -q -n auto --dist worksteal -m interop

# The dashboard, in the Chromium on PATH.
browser: .venv/ready
	$(BIN)/pytest -q -m browser tests/web

# The real coding agents against a scripted model, in a network namespace with only loopback. Needs Linux and npm.
# With RECORD=1 it also rewrites the hook inputs that `make test` replays.
clients: .venv/ready $(CLIENTS)/ready
	CLIENTS="$(CLIENTS)" unshare --net $$(test "$$(id -u)" = 0 || echo --map-root-user) \
		sh -c 'ip link set lo up && $(BIN)/pytest -q -m clients tests/clients'

$(CLIENTS)/ready: tests/clients/versions.txt
	npm install --prefix "$(CLIENTS)" --no-audit --no-fund $$(cat $<)
	touch $@

.venv/ready: pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit("mem needs Python 3.11 or later: set PYTHON" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
