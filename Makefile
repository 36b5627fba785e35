VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -s -w -X ackgate/internal/app.version=$(VERSION)
LINT    := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
# Go's race detector needs a C compiler, except on macOS.
RACE    ?= $(if $(filter 1 darwin,$(shell go env CGO_ENABLED GOOS)),-race)

.PHONY: build run test test-kafka chaos bench lint check clean help

build: ## Write bin/ackgate
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o bin/ackgate ./cmd/proxy

run: build ## Serve on 127.0.0.1:8080 with an in-memory broker; ARGS adds flags
	bin/ackgate --dev $(ARGS)

test: ## Run the tests that need only Go
	$(if $(RACE),,@echo 'No C compiler: testing WITHOUT the race detector. Install gcc to have it.')
	go test $(RACE) -p 1 -parallel 6 ./...

test-kafka: ## Run the tests against Apache Kafka; needs a JDK and Maven
	go test $(RACE) -tags kafka -count 1 -timeout 30m -v ./test/kafka

chaos: ## Check millions of records through dozens of faults of Apache Kafka; takes about 10 minutes
	go test -tags kafka -count 1 -timeout 60m -v ./test/chaos $(ARGS)

bench: ## Measure the program's memory and latency; needs Linux
	go test -run '^$$' -bench . -benchtime 1x ./test/bench

lint: ## Check formatting, types, lint and go.mod
	go vet -tags kafka ./...
	$(LINT) run
	go mod tidy -diff

check: lint test ## Do all that needs only Go

clean: ## Remove what was built
	rm -rf bin

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-12s %s\n", $$1, $$2 }' Makefile
