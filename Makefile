# The targets with a GPU in their name need Linux on amd64, gcc and g++, and either
# a CUDA toolkit or micromamba. None of them needs a GPU: see docs/cuda.md.

WITH_CUDA := scripts/with-cuda
BUILD_FLAGS := -ldflags=-s
# Version 2 is needed. One that is on the path wins over fetching it.
LINTER = $(shell command -v golangci-lint || echo $$(scripts/fetch lint 'golangci-lint=2')/bin/golangci-lint)

.PHONY: build test lint gpu test-gpu gpu-bundle test-gpu-bundle

# bin/shoal for the CPU alone.
build:
	go build $(BUILD_FLAGS) -o bin/shoal ./cmd/shoal

test:
	go test ./...

lint:
	@unformatted=$$(gofmt -l $$(go list -f '{{.Dir}}' ./...) | sort -u); \
		test -z "$$unformatted" || { echo "Run gofmt on:"; echo "$$unformatted"; exit 1; }
	go vet ./...
	$(WITH_CUDA) go vet -tags gpu ./...
	$(LINTER) run ./...
	$(WITH_CUDA) $(LINTER) run --build-tags gpu ./...

# bin/shoal for CUDA where there is a GPU, and for the CPU where there is none.
gpu:
	$(WITH_CUDA) go build -tags gpu $(BUILD_FLAGS) -o bin/shoal ./cmd/shoal

# Go's cache of test results cannot see what the tests' child processes read.
test-gpu: gpu
	$(WITH_CUDA) go test -tags gpu -count=1 -timeout 20m ./cuda/...

# dist/gpu-bundle, to copy to a machine with a GPU and run there.
gpu-bundle: gpu
	$(WITH_CUDA) scripts/make-bundle dist/gpu-bundle

# The bundle's own script, in its small mode, on the stand-in driver.
test-gpu-bundle: gpu-bundle
	$(WITH_CUDA) go run ./internal/standin/with-standin dist/gpu-bundle/run --small
