# Needs Python 3.11 or newer, make and a C compiler. The rest is installed into .venv as needed.

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
UV := $(BIN)/uv
INSTALL := $(UV) pip install --quiet --python $(BIN)/python
# Builds share build/lib, so each module is compiled once for the checkout and the wheel alike.
SHARING_BUILDS := DIST_EXTRA_CONFIG=$(CURDIR)/.ci/setuptools.cfg
INSTALL_PROJECT := $(SHARING_BUILDS) $(INSTALL) --no-build-isolation-package topictree --editable
EXTRAS := demo,embed,excel,icu,kafka,mcp,parquet,sklearn,stemming
RELEASES := 0.1.0 0.2.0
COMMIT_OF_0.1.0 := fc2ad89
COMMIT_OF_0.2.0 := 6d473ae
WORKERS ?= auto
MAKERS ?= build/makers
RAY ?= build/ray
TORCH ?= torch==2.13.0
# A file's tests share its servers, so each file goes to one worker.
PYTEST := $(BIN)/pytest --numprocesses $(WORKERS) --maxprocesses 8 --dist loadfile
CYTHON := $(shell find core service -name '*.pyx' -o -name '*.pxd')
BENCH_CYTHON := $(shell find benchmarks -name '*.pyx')
HEADERS := $(shell find core service -name '*.h')

export PATH := $(CURDIR)/$(BIN):$(PATH):$(CURDIR)/$(VENV)/programs/bin

.PHONY: help demo test lint pytest wheel upgrade-test kafka-test firefox-test makers-test ray-test bench format programs clean
.DELETE_ON_ERROR:

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /make \1	/p' Makefile | expand -t 19

demo: $(VENV)/demo.installed build/compiled ## Learn the State of the Union addresses
	@$(BIN)/topictree demo

test: ## Run every check: lint, pytest and wheel
	@$(MAKE) --no-print-directory --jobs 2 programs $(VENV)/dev.installed
	@$(MAKE) --no-print-directory --jobs 2 lint wheel
	@$(MAKE) --no-print-directory pytest

lint: $(VENV)/dev.installed ## Check style, types, the direction of imports and the API
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/cython-lint $(CYTHON) $(BENCH_CYTHON)
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/python .ci/check-layers
	$(BIN)/buf lint proto
	$(BIN)/buf breaking proto --against proto/baseline.binpb
	$(BIN)/python proto/generate.py --check

pytest: programs $(VENV)/dev.installed $(VENV)/node.installed build/benchmarks.compiled ## Run the tests, or those in TESTS=...
	$(PYTEST) $(TESTS)

wheel: $(VENV)/dev.installed build/compiled ## Build dist/ and try the wheel with the oldest dependencies
	rm -rf dist
	find build/lib -type f ! -name '*.so' -delete
	$(SHARING_BUILDS) $(UV) build --quiet --sdist --wheel --no-build-isolation --python $(BIN)/python
	.ci/check-sdist dist/*.tar.gz $(CYTHON) $(HEADERS)
	.ci/check-install dist/*.whl --requirements pyproject.toml --resolution lowest-direct --no-build
	.ci/check-neighbours

upgrade-test: programs $(VENV)/dev.installed build/compiled $(RELEASES:%=build/releases/%/compiled) ## Upgrade from each release
	$(PYTEST) tests/upgrade

kafka-test: $(VENV)/dev.installed build/compiled ## Run consume on a mock Kafka cluster
	$(PYTEST) tests/kafka

firefox-test: $(VENV)/dev.installed build/compiled ## Run the explorer's main flows in Firefox
	@.ci/install-programs $(VENV)/programs firefox geckodriver
	$(PYTEST) tests/firefox

# In an environment of its own, since PyTorch is large.
makers-test: $(MAKERS)/installed build/compiled ## Compare the encoders' vectors with sentence-transformers'
	PYTHONPATH=core:service ORT_DISABLE_TELEMETRY=1 $(MAKERS)/bin/pytest tests/makers

# Likewise, since Ray is large.
ray-test: programs $(RAY)/installed build/compiled ## Back-fill on a local Ray cluster, and kill a node
	PYTHONPATH=$(CURDIR)/core:$(CURDIR)/service $(RAY)/bin/pytest tests/ray

bench: programs $(VENV)/bench.installed build/releases/0.2.0/compiled ## Time it beside its peers on CORPORA=folder
	$(if $(CORPORA),,$(error Name the folder of corpora: make bench CORPORA=folder))
	$(INSTALL) --target build/releases/0.2.0/service --no-deps 'tokenizers>=1'  # As that release needs.
	$(BIN)/python -m benchmarks.speed $(CORPORA)

format: $(VENV)/dev.installed ## Mend what ruff can mend
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

clean: ## Remove the environment and everything built
	rm -rf $(VENV) build dist *.egg-info
	find benchmarks core service -name '*.so' -delete

programs:
	@.ci/install-programs $(VENV)/programs

$(UV):
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("topictree needs Python 3.11 or newer: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check uv

$(VENV)/build.installed: pyproject.toml | $(UV)
	$(INSTALL) --group build
	@touch $@

$(VENV)/demo.installed: $(VENV)/build.installed build/compiled
	$(INSTALL_PROJECT) ".[demo]"
	@touch $@

$(VENV)/dev.installed: $(VENV)/build.installed build/compiled
	$(INSTALL_PROJECT) ".[$(EXTRAS)]" --group dev
	@touch $@

$(VENV)/node.installed: | programs $(UV)
	npm install --prefix $(VENV)/node --loglevel error --no-audit --no-fund --ignore-scripts \
		@grpc/grpc-js@1 @grpc/proto-loader@0.8
	@touch $@

$(MAKERS)/installed: pyproject.toml | $(UV)
	$(PYTHON) -m venv $(MAKERS)
	$(MAKERS)/bin/pip install --quiet $(TORCH)
	$(UV) pip install --quiet --python $(MAKERS)/bin/python --requirements pyproject.toml \
		--extra embed --group makers
	@touch $@

$(RAY)/installed: pyproject.toml | $(UV)
	$(UV) venv --quiet --allow-existing --python $(BIN)/python $(RAY)
	$(UV) pip install --quiet --python $(RAY)/bin/python --requirements pyproject.toml \
		--extra embed --extra ray pytest pytest-timeout
	@touch $@

$(VENV)/bench.installed: $(VENV)/build.installed build/benchmarks.compiled
	$(INSTALL_PROJECT) ".[$(EXTRAS),bench]"
	@touch $@

build/compiled: $(CYTHON) $(HEADERS) setup.py $(VENV)/build.installed
	@echo "Compiling the core. The first time, this takes a few minutes."
	@$(SHARING_BUILDS) $(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@

# Needs the git history: in a shallow clone, run `git fetch --unshallow` first.
build/releases/%/compiled: $(VENV)/build.installed
	rm -rf $(@D)
	mkdir -p $(@D)
	git archive --output $(@D)/source.tar $(COMMIT_OF_$*)
	tar -xf $(@D)/source.tar -C $(@D)
	cd $(@D) && $(CURDIR)/$(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@

build/benchmarks.compiled: $(BENCH_CYTHON) benchmarks/build.py build/compiled
	@$(BIN)/python -m benchmarks.build
	@touch $@
