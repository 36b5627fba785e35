VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -s -w -X ackgate/internal/app.version=$(VERSION)
PREFIX  ?= /usr/local
BUILD   := CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)'
LINT    := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
# Go's race detector needs a C compiler, except on macOS.
RACE    ?= $(if $(filter 1 darwin,$(shell go env CGO_ENABLED GOOS)),-race)

BENCH   ?= .
CHART   ?= bin/performance.svg
MEASURE := go test -tags kafka -run '^$$' -benchtime 1x -timeout 60m ./test/bench -profiles '$(abspath bin/profiles)'

HELM      ?= helm
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# A VERSION such as v1.2.3 also numbers the chart and its image tag.
RELEASE   := $(shell echo '$(VERSION)' | sed -nE 's/^v?([0-9]+\.[0-9]+\.[0-9]+)$$/\1/p')

.PHONY: build run install dist test test-kafka test-clients test-deploy chaos bench pgo lint check clean help

build: ## Write bin/ackgate
	$(BUILD) -o bin/ackgate ./cmd/proxy

run: build ## Serve on 127.0.0.1:8080 with an in-memory broker; ARGS adds flags
	bin/ackgate --dev $(ARGS)

install: build ## Put the program in PREFIX/bin, below DESTDIR if that is set
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 bin/ackgate '$(DESTDIR)$(PREFIX)/bin/ackgate'

dist: ## Write archives, the packaged chart and their checksums to dist/; needs Helm
	@command -v $(HELM) >/dev/null || { echo 'make dist needs Helm to package the chart: install it, or set HELM to its path.' >&2; exit 1; }
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
	  name=ackgate_$(VERSION)_$${platform%/*}_$${platform#*/}; \
	  GOOS=$${platform%/*} GOARCH=$${platform#*/} $(BUILD) -o dist/$$name/ackgate ./cmd/proxy; \
	  cp -R LICENSE README.md CONTRIBUTING.md openapi.yaml openapi-compat.yaml docs dist/$$name; \
	  tar -C dist -czf dist/$$name.tar.gz $$name; \
	  rm -r dist/$$name; \
	done
	$(HELM) package deploy/helm/ackgate --destination dist $(if $(RELEASE),--version $(RELEASE) --app-version $(RELEASE))
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz *.tgz > SHA256SUMS

test: ## Run the tests that need only Go
	$(if $(RACE),,@echo 'No C compiler: testing WITHOUT the race detector. Install gcc to have it.')
	go test $(RACE) -pgo=off -p 1 -parallel 6 ./...

test-kafka: ## Run the tests against Apache Kafka; needs a JDK, Maven and the KDC from .ci/install
	go test $(RACE) -tags kafka -count 1 -timeout 30m -v ./test/realkafka

test-clients: ## Test the examples, the manual and other people's clients; needs curl, jq, Python, Node.js with npm, a JDK, Maven, and Java 21, syslog-ng, Alertmanager and Chromium from .ci/install
	go test -tags clients -count 1 -p 1 -parallel 6 -timeout 20m -v ./test/clients ./test/manual $(ARGS)

test-deploy: ## Test the chart, image, alerts, rollout and releases; needs what .ci/install installs
	go test -tags deploy -count 1 -p 1 -timeout 30m -v ./test/deploy/...

chaos: ## Check millions of records through dozens of faults of Apache Kafka; takes about 10 minutes
	go test -tags kafka -count 1 -timeout 60m -v ./test/chaos $(ARGS)

bench: ## Measure speed, latency and memory; BENCH picks some, ARGS adds flags; needs Linux, wrk, a JDK and Maven
	$(MEASURE) -bench '$(BENCH)' -chart '$(abspath $(CHART))' $(ARGS)

pgo: ## Renew cmd/proxy/default.pgo, the profile that guides the compiler; needs Linux and wrk
	$(MEASURE) -bench '^BenchmarkProfile$$' -seconds 20 $(ARGS)
	cp bin/profiles/merged.pprof cmd/proxy/default.pgo

lint: ## Check formatting, types, lint and go.mod
	go vet -tags kafka,deploy,clients ./...
	$(LINT) run
	go mod tidy -diff

check: lint test ## Do all that needs only Go

clean: ## Remove what was built
	rm -rf bin dist

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-12s %s\n", $$1, $$2 }' Makefile
