# Every goal does its own set-up. The machine needs Python 3.11 or later, and make.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed.stamp
LOCK := requirements.lock
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

ROOT_WITH_APT := [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null
APT_INSTALL := apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends
BROWSER_RUNS := $(BIN)/python -c "import subprocess; from scraper_agent.fetch.chromium.executable import find_browser; \
	subprocess.run([find_browser(), '--version'], check=True)" 2>/dev/null

PEERS := benchmarks/peers
FRONT_ENDS := tests/front_ends
HAS_POSTGRES := { command -v initdb || ls /usr/lib/postgresql/*/bin/initdb; } >/dev/null 2>&1
TARGETS ?= 1000
NEWEST ?= $(shell for minor in $$(seq 20 -1 12); do python3.$$minor -c "" 2>/dev/null && echo python3.$$minor && break; done)
TESTS ?= -n 2

.PHONY: help demo test test-full test-newest test-oldest test-live bench bench-healing bench-fleet lint format lock schemas browser front-ends postgres npm compiled

help: ## List the goals
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "make %-12s %s\n", $$1, $$2}'

demo: browser ## Learn a local site, survive an outage, heal a redesign, escalate a hopeless change
	$(BIN)/python -m fixtures_sites.demo

test: lint browser front-ends compiled ## Lint, check types and run the tests
	$(BIN)/python -m pytest -n 2 -m "not full and not live"

test-full: lint browser front-ends compiled ## The same, with the long sweeps
	$(BIN)/python -m pytest -n 2 -m "not live"

test-newest: ## Run TESTS, by default all of make test's, on the newest Python on PATH, or on NEWEST
	@[ -n "$(NEWEST)" ] || { echo "No Python after 3.11 is on PATH. Name one, as in: make $@ NEWEST=python3.15" >&2; exit 2; }
	@venv=.venv-$$($(NEWEST) -c "import sys; print('%d.%d' % sys.version_info[:2])") && \
		$(MAKE) --no-print-directory browser front-ends compiled PYTHON=$(NEWEST) VENV=$$venv && $$venv/bin/python --version && \
		$$venv/bin/python -m pytest -m "not full and not live" $(TESTS)

test-oldest: browser front-ends compiled ## Run TESTS with the oldest version that pyproject.toml allows of each dependency
	$(PIP_INSTALL) uv
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python .venv-oldest
	$(BIN)/uv pip compile --quiet pyproject.toml --extra all --resolution lowest-direct --no-deps --only-binary :all: \
		--python .venv-oldest --output-file .venv-oldest/oldest.txt
	$(BIN)/uv pip install --quiet --python .venv-oldest --constraint .venv-oldest/oldest.txt --editable ".[all,dev]" \
		httpx  # for the test client of older FastAPI
	.venv-oldest/bin/python -m pytest -m "not full and not live" --ignore tests/packaging/test_lock.py $(TESTS)

test-live: browser ## Test against the real model that SCRAPER_LIVE_MODEL names
	@[ -n "$$SCRAPER_LIVE_MODEL" ] || { echo "Set SCRAPER_LIVE_MODEL, and OPENAI_API_KEY or OPENAI_BASE_URL." >&2; exit 2; }
	$(BIN)/python -m pytest -m live -s tests/live

bench: browser compiled $(PEERS)/.venv/installed.stamp ## Time healthy runs beside Playwright, Scrapy and Crawlee
	$(BIN)/python -m benchmarks.speed $(PEERS)/.venv/bin/python $(if $(PLOT),--plot $(PLOT))

bench-healing: browser ## Measure healing on seeded redesigns, and what each part of the agent adds
	$(BIN)/python -m benchmarks.mutations
	$(BIN)/python -m benchmarks.ablation "$$(mktemp -d)/ablation.jsonl"

bench-fleet: browser postgres ## Run TARGETS targets on two workers, through a kill and a database restart
	$(BIN)/python -m benchmarks.fleet $(TARGETS)

lint: $(INSTALLED) ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED) ## Format the code
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

lock: | $(BIN)/pip ## Bring requirements.lock in line with pyproject.toml. UPGRADE=1 takes the newest releases
	$(PIP_INSTALL) uv
	$(BIN)/uv pip compile --quiet pyproject.toml --extra all --extra dev --universal --python-version 3.11 \
		--only-binary :all: --no-annotate --custom-compile-command "make lock" \
		$(if $(UPGRADE),--upgrade) --output-file $(LOCK)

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

# Tests that lack one of these are skipped, or fail where CI=true. So a failed install does not stop make.
front-ends: | $(BIN)/pip ## Install the third-party sites and widgets that the tests scrape
	@$(MAKE) --no-print-directory --silent --keep-going $(FRONT_ENDS)/.venv/installed.stamp \
		$$(command -v npm >/dev/null && echo $(FRONT_ENDS)/node_modules/installed.stamp) || \
		echo "Some front-ends could not be installed. Their tests will be skipped." >&2

$(FRONT_ENDS)/.venv/installed.stamp $(PEERS)/.venv/installed.stamp: %/.venv/installed.stamp: %/requirements.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

$(FRONT_ENDS)/node_modules/installed.stamp: $(FRONT_ENDS)/package.json
	cd $(FRONT_ENDS) && npm install --no-audit --no-fund --no-package-lock --ignore-scripts --loglevel=error
	@touch $@

postgres: ## Find PostgreSQL's programs, or install Debian's
	@$(HAS_POSTGRES) || ! { $(ROOT_WITH_APT); } || { $(APT_INSTALL) postgresql; }
	@$(HAS_POSTGRES) || { echo "Install PostgreSQL, and put its initdb on PATH. No server need run." >&2; exit 1; }

# Under PYTHONDONTWRITEBYTECODE, each command that a test starts would compile the package again.
compiled: $(INSTALLED)
	@$(BIN)/python -m compileall -q scraper_agent fixtures_sites benchmarks/*.py

npm:
	@command -v npm >/dev/null || ! { $(ROOT_WITH_APT); } || { $(APT_INSTALL) npm; }
	@command -v npm >/dev/null || { echo "Install Node.js and npm." >&2; exit 1; }

$(INSTALLED): pyproject.toml $(LOCK) | $(BIN)/pip
	$(PIP_INSTALL) --no-deps --requirement $(LOCK)
	$(PIP_INSTALL) --no-deps --no-build-isolation --editable .
	@touch $@

# Debian's Python comes without the part of venv that installs pip.
$(BIN)/pip:
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11))" || \
		{ echo "Python 3.11 or later is needed. Name one, as in: make test PYTHON=python3.12" >&2; exit 1; }
	@$(PYTHON) -c "import ensurepip" 2>/dev/null || ! { $(ROOT_WITH_APT); } || { $(APT_INSTALL) python3-venv; }
	$(PYTHON) -m venv $(VENV)
