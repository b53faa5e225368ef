# `make test` is all that a new machine needs beyond Go. See docs/testing.md.

BENCHMARKS ?= feeds download scheduler tasks ways web
# The property tests draw the same cases on every run.
export RAPID_SEED ?= 20270102

.PHONY: build test test-long lint fuzz bench

build:
	CGO_ENABLED=0 go build -o bin/schedulerd ./cmd/schedulerd

test: build
	scripts/install-tools test
	SCHEDULERD_TEST_BINARY=$(CURDIR)/bin/schedulerd go run ./internal/testbed/withservers go test -race -count=1 -p 3 -parallel 4 ./...

test-long: build
	CI=true scripts/install-tools test
	CI=true SCHEDULERD_TEST_BINARY=$(CURDIR)/bin/schedulerd SCHEDULERD_FAULT_ROUNDS=20 \
		go run ./internal/testbed/withservers go test -count=1 -timeout 30m ./e2e/fault

lint:
	go build -C tools/lint -o $(CURDIR)/bin/golangci-lint github.com/golangci/golangci-lint/v2/cmd/golangci-lint
	bin/golangci-lint run ./...
	go vet ./...

fuzz:
	scripts/fuzz

bench:
	scripts/install-tools bench
	@for name in $(BENCHMARKS); do go run ./bench/$$name $(BENCHFLAGS) || exit; done

include packaging/dist.mk
