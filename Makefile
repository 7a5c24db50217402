PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
KATEX := .venv/katex/node_modules/katex/dist
export PATH := $(BIN):$(PATH)

.PHONY: paper test lint lab export notebooks site check-site bench

paper: .venv ## Rerun both papers into results/
	$(BIN)/cnhmm reproduce

.venv: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch .venv

test: .venv ## Run the tests, which also execute every notebook
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

lint: .venv
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

lab: .venv ## Open the notebooks; numba gets an empty cache for their cells
	$(BIN)/python -c "from tests.notebooks import open_lab; open_lab()"

export: .venv ## Write the package from the notebooks
	$(BIN)/ruff format
	$(BIN)/nbdev-export

notebooks: export ## Store the outputs of a full run; ONLY=path limits it to some notebooks
	$(BIN)/python -m tests.notebooks $(ONLY)

$(KATEX): | .venv
	npm install --silent --no-save --prefix .venv/katex katex@0.16.22

site: .venv $(KATEX) ## Build the site into _docs/; needs Quarto and npm; ONLY=path previews some notebooks
	@command -v quarto >/dev/null || { echo "Install Quarto first: https://quarto.org" >&2; exit 1; }
	$(BIN)/python -m tests.site.build $(KATEX) $(ONLY)

check-site: .venv ## Open every built page in Chromium, wide and narrow
	$(BIN)/python -m tests.site.check $(ONLY)

bench: .venv ## Measure beside the real peers, and refresh the performance page; ONLY=name limits it
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m tests.benchmarks $(ONLY)
	$(BIN)/python -m tests.notebooks nbs/guide/20_performance.ipynb
