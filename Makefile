PLUGIN := bin/kubectl-release
PREFIX ?= $(HOME)/.local

.PHONY: build install demo test lint clean

build: ## Build the plugin
	go build -o $(PLUGIN) ./cmd/kubectl-release

install: build ## Put the plugin in PREFIX/bin, where kubectl finds it if that is on PATH
	install -d "$(PREFIX)/bin"
	install $(PLUGIN) "$(PREFIX)/bin/"

demo: build ## Show the plugin on a throwaway cluster
	go build -o bin/demo ./internal/demo
	@bin/demo $(PLUGIN) examples/shop

# The end-to-end tests build the plugin, which Go's test cache cannot see.
test: ## Run all tests, those on a real control plane included
	go test -count=1 -parallel=6 -timeout=20m ./...

lint: ## Run go vet and golangci-lint
	go vet ./...
	golangci-lint run

clean:
	rm -rf bin dist
