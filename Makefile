.PHONY: build test quick lint demo bench fuzz format

build: node_modules/.package-lock.json
	npx tsup --silent

# TESTS narrows the run, as in: make test TESTS=test/triage
test: lint build
	npx vitest run $(TESTS)

# The pure folders' tests, which need no build.
quick: node_modules/.package-lock.json
	npx vitest run test/shared/util test/go/source test/triage test/run/scheduler test/select/rules --exclude test/select/rules/rules.test.ts

lint: node_modules/.package-lock.json
	npm run --silent lint
	npm run --silent typecheck

demo: build
	node test/demo.mjs

# BENCH narrows the run, as in: make bench BENCH=flakes
bench: build
	node test/bench/main.mjs $(BENCH)

# FUZZ names one parser, FUZZ_SECONDS is the time for each, and SEED repeats a run: make fuzz FUZZ=stream SEED=7
FUZZ_SECONDS ?= 120
fuzz: node_modules/.package-lock.json
	FUZZ_SECONDS=$(FUZZ_SECONDS) SEED=$${SEED:-$$(date +%s)} npx vitest run --maxWorkers=1 test/fuzz/$(FUZZ)

format: node_modules/.package-lock.json
	npm run --silent format

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --ignore-scripts --include=dev --no-audit --no-fund
