PLUGIN := bin/kubectl-release
PREFIX ?= $(HOME)/.local
VERSION := $(shell sed -n 's/^version: *//p' plugin.yaml)

.PHONY: build install uninstall dist demo picture bench bench-growth sweep test test-stalls test-faults test-losses test-leaks test-helm test-race fuzz lint docs clean

build: ## Build the plugin
	go build -o $(PLUGIN) ./cmd/kubectl-release

install: build ## Put the plugin in PREFIX/bin, where kubectl finds it if that is on PATH
	install -d "$(PREFIX)/bin"
	install $(PLUGIN) "$(PREFIX)/bin/"
	ln -sf kubectl-release "$(PREFIX)/bin/kubectl_complete-release"

uninstall:
	rm -f "$(PREFIX)/bin/kubectl-release" "$(PREFIX)/bin/kubectl_complete-release"

dist: ## Build the archives with goreleaser; TARGET=linux_amd64 builds one
	sed '$(if $(TARGET),s/targets: .*/targets: [$(TARGET)]/)' .goreleaser.yaml | \
		VERSION=$(VERSION) goreleaser release --config - --snapshot --clean --timeout 2h

demo: build ## Show the plugin on a throwaway cluster
	go build -o bin/demo ./test/demo
	@bin/demo $(PLUGIN) examples/shop $(PICTURES)

picture: ## Take the manual's pictures of the demo
	$(MAKE) demo PICTURES=docs

bench: build ## Time the plugin beside helmfile; BENCH=-help lists the options
	go build -o bin/ ./test/bench ./test/bench/stopwatch
	@bin/bench $(BENCH)

bench-growth: ## Time each thing that a user can grow, at a size and at ten times that size
	go test -vet=off -timeout=1h -run '^$$' -bench Growth -benchtime 3x ./test/e2e ./internal/tui

sweep: build ## Hold plans against the charts in the folder CHARTS; SWEEP=-help lists the options
	go build -o bin/ ./test/sweep
	@bin/sweep $(SWEEP) $(PLUGIN) $(CHARTS)

# The end-to-end tests build the plugin, which Go's test cache cannot see. Vetting
# is left to lint, so that every dependency is not analysed twice.
test: ## Run all tests, those on a real control plane included
	go test -count=1 -vet=off -parallel=6 -timeout=20m ./...

test-stalls: ## Wait for each limit of time on a server or a program
	go test -count=1 -vet=off -parallel=10 ./test/e2e -run WhatStalls -stalls

test-faults: ## Break every write of an apply in every way
	go test -count=1 -parallel=6 -timeout=30m ./test/e2e -run Fault -all-faults

SEEDS ?= 200
test-losses: ## Look for unnamed deletions in SEEDS random histories
	go test -count=1 -vet=off -parallel=4 -timeout=2h ./test/e2e -run NothingIsLost -loss-seeds $(SEEDS)

test-leaks: ## Look for printed secrets in SEEDS random charts
	go test -count=1 -vet=off -parallel=4 -timeout=2h ./test/e2e -run NoSecretIsPrinted -leak-seeds $(SEEDS)

test-helm: ## Compare SEEDS random releases with what Helm 3 and Helm 4 make of them
	go test -count=1 -vet=off -timeout=4h ./test/e2e -run HelmIsTheOracle -helm-seeds $(SEEDS)

# Through GOFLAGS, the plugin that the tests build gets the detector too.
test-race: ## Run all tests under the race detector
	GOFLAGS="$(GOFLAGS) -race" go test -count=1 -parallel=4 -timeout=60m ./...

FUZZTIME ?= 3m
FUZZ = go test -run '^$$' -fuzztime $(FUZZTIME) -fuzzminimizetime 20x -fuzz
fuzz: ## Fuzz each of our parsers for FUZZTIME
	$(FUZZ) FuzzManifest ./internal/manifest
	$(FUZZ) FuzzVariables ./internal/manifest
	$(FUZZ) FuzzPath ./internal/plan/diff
	$(FUZZ) FuzzSavedPlan ./cmd/kubectl-release

docs: ## Write the generated pages of docs
	go test ./docs ./cmd/kubectl-release ./internal/tui -run Page -update

lint: ## Run go vet, golangci-lint and actionlint
	go vet ./...
	golangci-lint run
	actionlint .github/workflows/*.yaml examples/ci/workflow.yaml

clean:
	rm -rf bin dist kubectl-release
