CACHE    ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/quern
LINT      = $(CACHE)/bin/golangci-lint
PEERS     = $(CACHE)/peers
PYTHON    = $(CACHE)/python/bin/python
NUMPY     = $(CACHE)/numpy
OUT      ?= $(CACHE)/reproduce
TESTERS  ?= /usr/lib/$(shell $(CC) -print-multiarch)/blas
MODULES   = . kernels/_asm bench/gorgonia
RELEASED  = linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
PORTABLE  = linux/386 linux/riscv64 js/wasm
PLATFORMS ?= $(RELEASED) $(PORTABLE)
TALL      = 20x2,100x3,1000x8,10000x100,100000x1,200000x2,200000x20
WIDE      = 2x20,3x100,8x1000,100x10000,1x100000,2x200000,20x200000
FUZZING   = -fuzztime 60s -fuzzminimizetime 10x
LIBRARIES = $(foreach name,openblas blis mkl_rt dnnl,$(PEERS)/lib/lib$(name).so)
KERNELS   = bin/mnistbench kernels $(addprefix --peer ,$(LIBRARIES))
SKIPPED   = gonum,generic,activations$(shell bin/mnistbench info | grep -q 'Kernels: *avx512' && echo ,avx2)

.PHONY: build train test test-builds test-instruction-sets reference-blas gonum-tests exhaustive long fuzz interop model lint generated cross \
	bench bench-gemm bench-integers bench-encoder bench-tiny bench-scaling bench-jobs bench-backends bench-gonum small-sets reproduce dist

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/...

train: build
	bin/mnistbench

test:
	go test ./...
	go test -C kernels/_asm ./...

# The other ways to build: without assembly, with the race detector, with OpenBLAS, and under gorgonia.
test-builds:
	go test -short -tags purego ./...
	go test -short -race ./kernels/... ./mlp ./rbm ./mnist/... ./internal/pool ./internal/manners
	go test -tags openblas ./kernels/openblas ./cmd/mnistbench -run 'Gemm|Example|Scripts/recipes'
	go test -C bench/gorgonia .

test-instruction-sets:
	scripts/test-instruction-sets

# The reference BLAS's own testers on the drop-in. They are Debian's libblas-test, and this needs a C compiler.
reference-blas:
	go test ./kernels/gonumblas -run ReferenceTesters -count 1 -v -testers $(TESTERS)

# The tests of each of gonum's packages that uses mat, on the drop-in, and gonum's suites with our blocks at their least.
gonum-tests:
	go test ./kernels/gonumblas -run GonumsOwnTests -count 1 -v -gonum

# The activations on all 2^32 inputs.
exhaustive:
	go test ./kernels/internal/vec -run EveryFloat32 -v -timeout 2h -exhaustive

# Every kind of hard matrix up to n = 1000, and short dbn and autoencoder runs against the original code's figures.
long:
	go test ./kernels/gonumlapack -run Ratios -timeout 2h -long
	go test ./cmd/mnistbench -run OriginalCode -v -timeout 2h -long

fuzz:
	for package in mnist mnist/internal/picture mlp rbm; do go test ./$$package -run none -fuzz FuzzLoad $(FUZZING) || exit; done
	go test ./mnist/internal/picture -run none -fuzz FuzzInk $(FUZZING)

# PyTorch and ONNX Runtime on our files, and import on PyTorch's.
interop: build $(PYTHON)
	$(PYTHON) bench/peers/interop.py bin/mnistbench

model:
	scripts/model-kernels

lint: $(LINT)
	for module in $(MODULES); do (cd $$module && go vet ./... && go mod tidy -diff && $(LINT) run) || exit; done
	go vet -tags purego,openblas,xsmm ./...
	$(LINT) run --build-tags purego,openblas,race ./kernels/...

generated:
	fresh=$$(mktemp -d) && go run -C kernels/_asm . -out $$fresh && \
	for file in $$(cd $$fresh && find . -type f); do cmp $$fresh/$$file kernels/$$file || exit; done && rm -r $$fresh

# Nothing is run, and compiling without optimisation saves a third of the time.
cross: export GOFLAGS += '-gcflags=all=-N -l -dwarf=false'
cross:
	for target in $(PLATFORMS); do \
		export CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/}; go build ./... && go vet ./... || exit; \
	done

# The figures of docs/performance.md. Keep the machine otherwise idle.
bench:
	$(MAKE) -j1 bench-gemm bench-integers bench-encoder bench-tiny bench-scaling bench-jobs bench-backends bench-gonum

bench-gemm: build $(PEERS)
	$(KERNELS) --rounds 3 --shapes 20x500x784,100x784x500:NT,256x256x256,1024x1024x1024 --threads 1
	$(KERNELS) --rounds 15 --skip $(SKIPPED) --svg docs/gemm.svg
	$(KERNELS) --rounds 9 --skip $(SKIPPED) --shapes varied,random
	$(KERNELS) --rounds 9 --skip $(SKIPPED) --precision 64
	go run -tags noasm,purego ./cmd/mnistbench kernels --rounds 3 --threads 1 --skip activations
	go test ./kernels -run none -bench Callers -count 5

bench-integers: build $(PEERS)
	$(KERNELS) --rounds 9 --skip $(SKIPPED) --precision int16 --shapes large
	$(KERNELS) --rounds 9 --skip $(SKIPPED) --precision int8 --shapes inference
	go test ./mlp -run none -bench Predict -count 3

bench-encoder: $(PYTHON)
	go build -o bin/ ./bench/encoder
	$(PYTHON) bench/peers/encoder.py bin/encoder

# libxsmm is Debian's libxsmm-dev, and needs a C compiler.
bench-tiny:
	go run -tags xsmm ./bench/tiny

bench-scaling:
	go run ./bench/scaling

bench-jobs: build $(PYTHON)
	$(PYTHON) bench/peers/jobs.py bin/mnistbench

bench-backends: build $(PEERS)
	runs=$$(mktemp -d) && for recipe in mlp quick; do \
		for backend in quern $(LIBRARIES); do \
			bin/mnistbench train $$recipe --epochs 11 --backend $$backend --out $$runs/$$recipe-$${backend##*/} >/dev/null || exit; \
		done; bin/mnistbench compare $$runs/$$recipe-*; \
	done && rm -r $$runs
	for round in $$(seq 11); do go test ./mlp -run none -bench Regression -benchtime 150ms || exit; done

bench-gonum: $(NUMPY)-openblas $(NUMPY)-mkl
	go run ./bench/gonum -pythons $(NUMPY)-openblas/bin/python,$(NUMPY)-mkl/bin/python
	go run ./bench/gonum -turn 10ms -sizes 2,3,4,6,8,12,16,24,32,50,100,200,500,1000,2000
	go run ./bench/gonum -turn 10ms -sizes $(TALL),$(WIDE)
	go test -C bench/gorgonia -run none -bench . -count 3

# quick beside scikit-learn, for docs/results.md.
small-sets: build $(PYTHON)
	$(PYTHON) bench/peers/small_sets.py bin/mnistbench

# The full runs of docs/results.md, which take hours, or those that RUNS names. Keep the machine otherwise idle.
reproduce: build
	python3 bench/reproduce.py bin/mnistbench $(OUT) $(RUNS)

dist:
	rm -rf dist
	for target in $(RELEASED); do \
		name=quern-$${target%/*}-$${target#*/}; \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} go build -trimpath -o dist/$$name/ ./cmd/... && \
		cp -R README.md LICENSE CHANGELOG.md docs dist/$$name && \
		tar -C dist -czf dist/$$name.tar.gz $$name && rm -r dist/$$name || exit; \
	done

$(LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

$(PEERS):
	micromamba create -y -p $@ -c conda-forge openblas blis onednn mkl-devel

$(PYTHON):
	micromamba create -y -p $(CACHE)/python -c conda-forge pytorch-cpu 'onnxruntime=*=*cpu*' onnx safetensors numpy scikit-learn pandas

$(NUMPY)-%:
	micromamba create -y -p $@ -c conda-forge numpy scipy 'libblas=*=*$*'
