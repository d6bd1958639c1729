# Each target sets up what it needs in .venv. Paths stay relative, so spaces in them do no harm.
PYTHON ?= python3
PYTEST_ARGS ?= -n 4 --dist loadgroup
BUF_VERSION := 1.76.0

BIN := .venv/bin
BUF := .tools/buf-$(BUF_VERSION)/node_modules/.bin/buf
# An editable install points at this folder, so a moved checkout is installed again.
INSTALLED := .venv/installed-$(firstword $(shell pwd -P | cksum))

.PHONY: help demo compiled test test-quick tutorial bench linters lint stubs
.NOTPARALLEL:

help:
	@echo "make demo        play mason against random, then verify the record"
	@echo "make test        run the tests"
	@echo "make test-quick  run those that are not marked slow"
	@echo "make tutorial    run the tutorial's commands"
	@echo "make bench       measure speed; BENCH=NAME picks others (docs/performance.md)"
	@echo "make lint        check style, types, layers and stubs (needs every kit's toolchain)"
	@echo "make stubs       generate the stubs again after a change in proto/"

demo: $(INSTALLED)-base
	@mkdir -p records
	@n=1; while [ -e records/demo-$$n.jsonl ]; do n=$$((n + 1)); done; \
	record=records/demo-$$n.jsonl; \
	echo "$(BIN)/referee match mason random --out $$record" && \
	$(BIN)/referee match mason random --out $$record && \
	echo "$(BIN)/referee verify $$record" && \
	$(BIN)/referee verify $$record

# The tests start hundreds of processes, which must not each compile the sources again.
compiled:
	@$(BIN)/python -m compileall -q referee sdk/python sample_bots/python/spades_bots

# Collecting compiles the search library and the tests, for which every worker would else wait.
# Meanwhile the packages get their bytecode: pip would use one core, and do their own tests too.
$(INSTALLED)-collected: $(INSTALLED)-test
	@PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest --collect-only >/dev/null & \
	$(BIN)/python -m compileall -qq -j0 -x '/site-packages/.*/tests/' .venv/lib; wait
	@touch $@

test: $(INSTALLED)-collected compiled
	$(BIN)/python -m pytest $(PYTEST_ARGS)

test-quick: $(INSTALLED)-collected compiled
	$(BIN)/python -m pytest -n 2 --dist loadgroup -m "not slow"

tutorial: $(INSTALLED)-collected compiled
	$(BIN)/python -m scripts.check_tutorial

# An editable install hides costs, so this measures a wheel, away from the sources.
bench:
	test -d .tools/bench/venv || "$(PYTHON)" -m venv .tools/bench/venv
	.tools/bench/venv/bin/pip install --quiet --disable-pip-version-check ".[test]"
	rm -rf .tools/bench/benchmarks && cp -r benchmarks .tools/bench/
	cd .tools/bench && venv/bin/python -m benchmarks $(BENCH)

linters: $(INSTALLED)-dev $(BUF)

lint: linters
	$(BIN)/python -m ruff check .
	$(BIN)/python -m ruff format --check .
	$(BIN)/python -m mypy
	$(BIN)/python -m mypy --platform win32 --cache-dir .mypy_cache/win32 --follow-imports silent \
		--exclude "referee/(ladder|sandbox)/|reaper.py" referee
	$(BIN)/lint-imports
	$(BUF) lint proto
	$(BIN)/python -m scripts.stubs --check
	for script in scripts/lint/*.sh; do sh "$$script" || exit; done

stubs: $(INSTALLED)-dev
	$(BIN)/python -m scripts.stubs

$(INSTALLED)-base: PACKAGE := .
$(INSTALLED)-test: PACKAGE := .[test]
$(INSTALLED)-test: PIP_FLAGS := --no-compile
$(INSTALLED)-dev: PACKAGE := .[dev]
$(INSTALLED)-base $(INSTALLED)-test $(INSTALLED)-dev: pyproject.toml
	@sh scripts/create_venv.sh "$(PYTHON)"
	$(BIN)/python -m pip install --quiet --disable-pip-version-check $(PIP_FLAGS) --editable "$(PACKAGE)"
	@touch $@

$(BUF):
	@command -v npm >/dev/null || \
		{ echo "make lint gets buf through npm; install Node.js, which includes it." >&2; exit 1; }
	npm install --prefix .tools/buf-$(BUF_VERSION) --no-save --no-package-lock --no-audit \
		--no-fund --loglevel error @bufbuild/buf@$(BUF_VERSION)
