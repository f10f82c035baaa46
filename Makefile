# The targets with a GPU in their name need Linux on amd64, gcc and g++, and either
# a CUDA toolkit or micromamba. None of them needs a GPU: see docs/cuda.md.

WITH_CUDA := scripts/with-cuda
BUILD_FLAGS := -ldflags=-s
# Version 2 is needed. One that is on the path wins over fetching it.
LINTER = $(shell command -v golangci-lint || echo $$(scripts/fetch lint 'golangci-lint=2')/bin/golangci-lint)
# The speed peer, and the checkers of Python with what they look into.
PYTHON_BIN = $(shell scripts/fetch jax python=3.12 jax=0.9.0 'jaxlib=0.9.0=cpu*' gymnasium ruff mypy)/bin
NEWER_JAX_BIN = $(shell scripts/fetch jax-newer python=3.12 jax=0.10.2 'jaxlib=0.10.2=cpu*')/bin
NVDISASM = $(shell scripts/fetch disassembler cuda-version=12.9 cuda-nvdisasm)/bin/nvdisasm

.PHONY: build test test-race test-long test-arm test-slurm test-install test-tutorial test-image test-peer dist lint lint-python gpu test-gpu gpu-bundle test-gpu-bundle bench bench-scaling bench-kernels

# bin/shoal for the CPU alone.
build:
	go build $(BUILD_FLAGS) -o bin/shoal ./cmd/shoal

test:
	go test ./...

# It leaves out tests of much arithmetic, which the detector slows tenfold and
# whose concurrency the others share.
test-race:
	go test -race -short ./graph ./cpu ./study/... ./cli \
		-skip 'Conformance|SameBits|Population|Edge|LaterPrices|DependOnNothing|Exported|Graphviz|Shipped|Scripts/(prices|report|submit|init|describe|failure)'

# The long learning checks. LunarLander needs SHOAL_PYTHON.
test-long:
	go test -tags long -timeout 3h ./...

# The NEON kernels, under Debian's qemu-user.
test-arm:
	scripts/test-arm

# A sharded study on a real Slurm of one node: see docs/slurm.md.
test-slurm:
	go test -tags slurm -count=1 -run Slurm ./cli

test-install:
	scripts/test-install

# The commands of docs/tutorial.md, which must print what the page shows.
test-tutorial:
	go test -tags tutorial -count=1 -run Tutorial ./internal/testing/manual

# Dockerfile.cuda, built and run without Docker. It needs root, buildah and debootstrap.
test-image:
	scripts/test-image

# The speed peer, in small form, on two versions of JAX.
test-peer:
	scripts/test-peer "$(PYTHON_BIN)/python" "$(NEWER_JAX_BIN)/python"

# Archives and their checksums, in dist/. That of Linux on amd64 has GPU support.
dist:
	scripts/make-dist dist linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

lint-python:
	"$(PYTHON_BIN)/ruff" check . && "$(PYTHON_BIN)/ruff" format --check . && "$(PYTHON_BIN)/mypy"

lint:
	@unformatted=$$(find . -path './.*' -prune -o -name '*.go' -exec gofmt -l {} +); \
		test -z "$$unformatted" || { echo "Run gofmt on:"; echo "$$unformatted"; exit 1; }
	go vet ./...
	$(WITH_CUDA) go vet -tags gpu,long,slurm,tutorial ./...
	"$(LINTER)" run ./...
	$(WITH_CUDA) "$(LINTER)" run --build-tags gpu,long,slurm,tutorial ./...

# bin/shoal for CUDA where there is a GPU, and for the CPU where there is none.
gpu:
	$(WITH_CUDA) go build -tags gpu $(BUILD_FLAGS) -o bin/shoal ./cmd/shoal

# Go's cache of test results cannot see what the tests' child processes read.
test-gpu: gpu
	$(WITH_CUDA) go test -tags gpu -count=1 -timeout 20m ./cuda/...

# dist/gpu-bundle, to copy to a machine with a GPU and run there.
gpu-bundle: gpu
	$(WITH_CUDA) scripts/make-bundle dist/gpu-bundle

# Every check and timing of the bundle, in small form, away from the checkout and on the stand-in driver.
test-gpu-bundle: gpu-bundle
	PYTHON="$(PYTHON_BIN)/python" $(WITH_CUDA) scripts/test-bundle dist/gpu-bundle

# shoal beside its JAX peer on one core. BENCH takes further flags: see go run ./bench --help.
bench: build
	go run ./bench --python "$(PYTHON_BIN)/python" $(BENCH)

# Two cores against one, and 2,000 seeds against 200.
bench-scaling: build
	go run ./bench --scaling --only ppo-64,dqn-64 --seeds 200 --steps 32768 $(BENCH)

# What ptxas and the code generator can tell of the CUDA kernels without a GPU.
bench-kernels:
	$(WITH_CUDA) go run -tags gpu ./bench --kernels --nvdisasm "$(NVDISASM)" --only ppo-64,dqn-64,tabular --width 16,64,256 $(BENCH)
