# Every goal does its own set-up. The machine needs Python 3.11 or later, and make.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed.stamp

ROOT_WITH_APT := [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null
APT_INSTALL := apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends
BROWSER_RUNS := $(BIN)/python -c "import subprocess; from scraper_agent.web.discovery import find_browser; \
	subprocess.run([find_browser(), '--version'], check=True)" 2>/dev/null

.PHONY: help demo test test-full lint format schemas browser

help: ## List the goals
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "make %-10s %s\n", $$1, $$2}'

demo: browser ## Learn a local site, survive an outage, heal a redesign, escalate a hopeless change
	$(BIN)/python -m fixtures_sites.demo

test: lint browser ## Lint, check types and run the tests
	$(BIN)/python -m pytest -n 2 -m "not full"

test-full: lint browser ## The same, with the long sweeps
	$(BIN)/python -m pytest -n 2

lint: $(INSTALLED) ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED) ## Format the code
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

schemas: $(INSTALLED) ## Write schemas/*.schema.json again from the models
	$(BIN)/python schemas/generate.py

browser: $(INSTALLED) ## Find a browser, or install one
	@$(BROWSER_RUNS) || $(BIN)/python -m playwright install --only-shell chromium || true
	@$(BROWSER_RUNS) >/dev/null || ! { $(ROOT_WITH_APT); } || \
		{ $(APT_INSTALL) chromium-headless-shell fonts-liberation && $(BROWSER_RUNS); } || \
		$(BIN)/python -m playwright install-deps chromium || true
	@$(BROWSER_RUNS) >/dev/null || { \
		echo "No browser runs here. As root: $(BIN)/python -m playwright install --with-deps --only-shell chromium"; \
		echo "Or install Chromium, or set SCRAPER_BROWSER to the path of a Chromium or Chrome."; exit 1; } >&2

$(INSTALLED): pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[all,dev]"
	@touch $@

# Debian's Python comes without the part of venv that installs pip.
$(BIN)/pip:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11))" || \
		{ echo "Python 3.11 or later is needed. Name one, as in: make test PYTHON=python3.12" >&2; exit 1; }
	@$(PYTHON) -c "import ensurepip" 2>/dev/null || ! { $(ROOT_WITH_APT); } || { $(APT_INSTALL) python3-venv; }
	$(PYTHON) -m venv $(VENV)
