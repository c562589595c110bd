PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.txt
WHEELS := .venv/wheels

.PHONY: demo serve embeddings test test-thorough bench lint requirements

# ARGS passes options on: make demo ARGS="--port 8080"
demo serve: .venv/installed
	$(BIN)/assay $@ $(ARGS)

# Adds gensim, which trains word embeddings. Needs C and C++ compilers.
embeddings: $(WHEELS)/built
	$(INSTALL) --find-links $(WHEELS) --editable '.[embeddings]'

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses=3 --dist=loadfile $(ARGS)

test-thorough: .venv/installed-dev
	$(BIN)/pytest --numprocesses=2 --dist=loadfile -m thorough $(ARGS)

# Beside Potato and Label Studio, which it installs outside the project. Needs Linux and Chromium.
bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed.peers $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings=tests.settings

# Needs uv. Keeps the present pins where it can; ARGS=--upgrade moves them.
requirements:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.14 --quiet \
		--custom-compile-command "make requirements" --output-file requirements.txt $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("Assay needs Python 3.14 or newer. Name one with PYTHON=.")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/pip
	@echo "Installing Assay into .venv. This takes a minute or two, once."
	$(INSTALL) --editable .
	@touch $@

$(WHEELS)/built: scripts/build_gensim.py | $(BIN)/pip
	@echo "Compiling gensim. This takes a minute or two, once."
	$(BIN)/python $< $(WHEELS)
	@touch $@

.venv/installed-dev: pyproject.toml requirements.txt $(WHEELS)/built
	@echo "Installing Assay and its test tools into .venv. This takes a few minutes, once."
	$(INSTALL) --find-links $(WHEELS) --editable '.[dev]'
	@touch $@ .venv/installed
