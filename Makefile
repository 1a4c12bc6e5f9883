GOLANGCI_LINT := v2.15.0
TOOLS := $(CURDIR)/bin/tools

.PHONY: build run test lint test-tools test-faults bench

build: ## Build bin/nod
	CGO_ENABLED=0 go build -o bin/nod ./cmd/nod

run: build ## Start nod on the embedded store
	@bin/nod serve

test: test-tools lint ## Lint, then run every test with the race detector
	go test -race -parallel 8 -timeout 9m ./...

lint: $(TOOLS)/golangci-lint-$(GOLANGCI_LINT)
	go vet ./...
	$< run --build-tags agents ./...

test-faults: test-tools ## Put 100,000 requests through 100 kills, and more; SEED=n picks another schedule
	go test -v -count 1 -parallel 2 -timeout 1h ./cmd/nod/faults -full -seed $(or $(SEED),1)

test-tools:
	@deploy/install-test-tools.sh

$(TOOLS)/golangci-lint-$(GOLANGCI_LINT):
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT)
	mv $(TOOLS)/golangci-lint $@

bench: build test-tools ## Measure bin/nod; BENCH=word picks figures
	go run ./cmd/nodbench -nod bin/nod $(BENCH)
