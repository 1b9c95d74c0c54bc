.PHONY: build test test-slow test-all vitest lint demo bench fuzz format

build: node_modules/.package-lock.json
	npx tsup --silent

# TESTS narrows any of these three, as in: make test TESTS=test/triage
# Slow tests are in files named *.slow.test.ts: scenarios run live, installs, workflows and huge inputs.
test: node_modules/.package-lock.json
	@$(MAKE) --no-print-directory -j2 vitest lint SUITE=--project=fast

test-slow: node_modules/.package-lock.json
	@$(MAKE) --no-print-directory vitest SUITE=--project=slow

test-all: node_modules/.package-lock.json
	@$(MAKE) --no-print-directory -j2 vitest lint

vitest: build
	npx vitest run $(SUITE) $(TESTS)

lint: node_modules/.package-lock.json
	npm run --silent typecheck
	npm run --silent lint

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
