PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --prefer-binary --disable-pip-version-check
# More workers than cores, since many tests wait for a server or a queue.
PYTEST := $(BIN)/pytest -n 3 --dist worksteal
LOCK := uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate
# The tests start many processes, and each would compile our code again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo docs test test-browser test-engine test-postgres test-faults test-package lint lock

install: .venv/.local

# The flags come before the download of the editor.
demo: .venv/.base
	POLQUAD_HOME=.demo POLQUAD_MODEL=local $(BIN)/polquad scan --no-rewrite docs/demo-conversation.jsonl
	$(BIN)/python docs/demo_review.py .demo
	POLQUAD_HOME=.demo POLQUAD_MODEL=local $(BIN)/polquad scan --limit 9 docs/demo-conversation.jsonl
	POLQUAD_HOME=.demo $(BIN)/polquad report --all --out .demo/report.html
	@echo
	@echo "To review the demo's weeks in a browser: $(BIN)/polquad console --home .demo"

test: .venv/.dev
	$(PYTEST)

test-browser: .venv/.dev
	$(BIN)/pytest -m browser tests/bot/features/report tests/bot/console

test-engine: .venv/.dev .venv/.local
	$(BIN)/pytest -m engine

test-postgres: .venv/.dev
	$(PYTEST) -m postgres

test-faults: .venv/.dev
	$(PYTEST) -m 'faults and not (postgres or engine)'

test-package: .venv/.dev
	$(BIN)/pytest -m package tests/bot/app

docs: .venv/.base
	$(BIN)/python -m docs.generate

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs uv. Versions that are already locked stay unless pyproject.toml rules them out.
lock:
	$(LOCK) pyproject.toml -o requirements.txt
	$(PYTHON) -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"]["local"], sep="\n")' | $(LOCK) - -c requirements.txt -o requirements-local.txt
	$(LOCK) --group dev -c requirements.txt -c requirements-local.txt -o requirements-dev.txt

.venv/.base: requirements.txt pyproject.toml
	@$(PYTHON) check_machine.py
	$(PYTHON) -m venv .venv
	$(INSTALL) --require-hashes -r requirements.txt
	$(INSTALL) --no-deps --editable .
	@touch $@

.venv/.dev: requirements-dev.txt .venv/.base
	$(INSTALL) --require-hashes -r requirements-dev.txt
	@touch $@

.venv/.local: requirements-local.txt .venv/.base
	$(INSTALL) --require-hashes -r requirements-local.txt
	@touch $@
