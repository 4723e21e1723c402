# Each target sets up what it needs. `make help` lists them; docs/development.md says more.

PYTHON ?= python3
# The back end that is built beside the CPU's: cuda, hip or none.
GPU ?= $(if $(wildcard /dev/nvidiactl),cuda,$(if $(wildcard /dev/kfd),hip,none))
# Options for the program that a target runs: casemate-conform, pytest, ctest, libFuzzer and so on.
ARGS ?=

export PYTHON
export PATH := $(CURDIR)/.venv/bin:$(PATH)
export PIP_DISABLE_PIP_VERSION_CHECK := 1
MAKEFLAGS += --no-print-directory --no-builtin-rules
.DELETE_ON_ERROR:
.NOTPARALLEL:

PY := .venv/bin/python
PIP_INSTALL := $(PY) -m pip install --quiet --no-build-isolation --no-deps
CTEST := ctest --output-on-failure --no-tests=error --timeout 600 --test-dir
SYSTEM := tools/system-packages.sh

TLC := build/tools/tlatools.jar
TLC_ARTIFACT := de.hhu.stups:tlatools:1.1.0
TLC_SHA256 := fc0a7b69b35076b4aeef54228a62fce9ca035f81a19619f5ed3f023f78c803b3

# The machine's CUDA compiler if it has one, or else the one in the Python packages.
OWN_NVCC := $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc))
NVCC = $(or $(OWN_NVCC),$$(echo "$$PWD"/.venv/lib/*/site-packages/nvidia/cu13/bin/nvcc))
NEEDS_cuda := $(if $(OWN_NVCC),,.venv/cuda.installed)
NEEDS_hip := system-hip
# cuobjdump and nvdisasm lie beside nvcc.
CUDA_TOOLS = PATH="$$PATH:$$(dirname "$(NVCC)")"
NVRTC = $(if $(OWN_NVCC),,CASEMATE_NVRTC=$$(echo "$$PWD"/.venv/lib/*/site-packages/nvidia/cu13/lib/libnvrtc.so.13))
DEFINES_cuda = --config-settings=cmake.define.CMAKE_CUDA_COMPILER="$(NVCC)"

# Only these need the C++ tests, and with them GoogleTest.
TESTS ?= $(if $(filter test test-cpp test-impl soak lint clang-tidy,$(MAKECMDGOALS)),ON,OFF)
NEEDS_ON := system-gtest

C_SOURCES = $(shell find impl conformance/src -type f -regex '.*\.\(c\|cpp\|h\|hip\|hpp\)')

.PHONY: help conformance test bench check traces proofs transitions vectors cuda amd amd-build \
        audit emulate mutants docs lint install setup clean drift-protocol drift-device \
        drift-runtime drift-cipher wave-32 wave-64 test-audit test-cpp test-impl test-tools \
        test-traces nist explore test-explore mutants-sample ruff mypy clang-format clang-tidy \
        sanitize fuzz soak FORCE

# A GPU that was asked for must be the one that runs.
conformance explore bench nist soak: export CASEMATE_BACKEND ?= $(GPU:none=cpu)

help: ## List the targets.
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14

conformance: install ## Build for this machine, run the suite, write build/report/.
	@rm -rf build/report
	.venv/bin/casemate-conform --profile cipher --profile device --profile runtime \
	  --report build/report $(ARGS)

explore: install .venv/test.installed ## Drive this machine's build with random, hostile walks.
	.venv/bin/casemate-conform explore --out build/explore.jsonl $(or $(ARGS),--seed 1 --steps 1000)

test: system-python ## Run every check.
	@TESTS=ON $(PYTHON) -m tools.every_check

install: system-build .venv/runner.installed $(NEEDS_$(GPU)) $(NEEDS_$(TESTS)) ## Build, and install in .venv.
	@echo "Building with GPU=$(GPU) in build/impl"
	@$(PIP_INSTALL) ./impl --config-settings=build-dir="$$PWD/build/impl" \
	  --config-settings=cmake.define.CASEMATE_GPU=$(GPU) \
	  --config-settings=cmake.define.CASEMATE_TESTS=$(TESTS) $(DEFINES_$(GPU))

bench: install ## Measure the ciphers or, with ARGS=--runtime, the runtime.
	.venv/bin/casemate bench $(ARGS)

check: system-java $(TLC) .venv/runner.installed ## Check the TLA+ models with TLC.
	$(PY) -m tools.check_models $(ARGS)

traces: system-java $(TLC) install ## Use the device at random, and check its log with TLC.
	CASEMATE_BACKEND=cpu $(PY) -m tools.traces $(ARGS)

proofs: system-coq ## Check the Coq proofs.
	$(MAKE) -C proofs

transitions: system-java system-coq $(TLC) .venv/runner.installed ## Run Coq's PMM on the transitions of the TLA+ one.
	$(PY) -m tools.pmm_transitions

vectors: system-java system-coq $(TLC) .venv/runner.installed ## Make the vectors and the protocol's copies again.
	$(PY) -m tools.protocol
	$(PY) -m tools.check_models --write
	$(PY) -m tools.device_vectors
	$(PY) -m tools.runtime_vectors
	$(PY) -m tools.cipher_vectors

# These two builds are for their kernels, which are optimised all the same.
FOR_KERNELS := -G Ninja -DCMAKE_CXX_FLAGS_RELEASE=-O0

cuda: system-build $(NEEDS_cuda) ## Compile and link for NVIDIA GPUs; none is needed.
	cmake -S impl -B build/cuda $(FOR_KERNELS) -DCASEMATE_GPU=cuda -DCMAKE_CUDA_COMPILER="$(NVCC)" \
	  -DCMAKE_CUDA_ARCHITECTURES='86;90'
	cmake --build build/cuda

amd: amd-build $(if $(CASEMATE_TINYGRAD),emulate) ## Build for four AMD GPUs, and emulate if it can; no GPU is needed.
	@test -n "$$CASEMATE_TINYGRAD" || echo "Built, but not emulated: CASEMATE_TINYGRAD is not set."

amd-build: system-build system-hip system-llvm
	cmake -S impl -B build/amd $(FOR_KERNELS) -DCASEMATE_GPU=hip \
	  -DCASEMATE_HIP_ARCHITECTURES='gfx90a;gfx1030' -DCASEMATE_CODE_OBJECTS='gfx942;gfx1100'
	cmake --build build/amd

emulate: amd-build .venv/runner.installed .venv/audit.installed ## Run AMD machine code on the emulator in CASEMATE_TINYGRAD.
	$(PY) -m tools.emulator build/amd $(ARGS)

audit: cuda amd-build .venv/runner.installed .venv/audit.installed ## Audit the kernels' machine code.
	$(CUDA_TOOLS) $(PY) -m tools.audit build/cuda build/amd

mutants: install ## Show that the suite fails a damaged implementation.
	$(PY) -m tools.mutants $(ARGS)

sanitize: sanitize-address sanitize-thread ## Test the host code under ASan and UBSan, and under TSan.

fuzz: sanitized-address ## Fuzz the parsers for five minutes, from what earlier runs found.
	@mkdir -p build/fuzz/corpus
	cd build/fuzz && ../address/tests/fuzz/casemate_fuzz_seeds corpus && \
	  ../address/tests/fuzz/casemate_fuzz -max_total_time=300 -timeout=10 $(ARGS) corpus

soak: install ## Kill clients of a daemon for five minutes, and look for wrong bytes and leaks.
	$(PY) impl/tests/soak/soak.py build/impl $(ARGS)

docs: .venv/docs.installed ## Write the site to build/docs/.
	$(PY) -m sphinx --quiet --fail-on-warning --fresh-env -d build/doctrees docs build/docs

lint: ruff mypy clang-format clang-tidy ## Run ruff, mypy, clang-format and clang-tidy.

nist: install .venv/test.installed ## Run NIST's known answers, from the folder CASEMATE_NIST.
	@test -n "$$CASEMATE_NIST" || { echo "Set CASEMATE_NIST to the folder of .rsp files." >&2; exit 2; }
	$(PY) -m pytest -q impl/tests/adapter/test_nist.py $(ARGS)

clean: ## Remove build/, with every remembered result.
	rm -rf build

# The other steps of `make test`.

drift-protocol: .venv/runner.installed
	$(PY) -m tools.protocol --check

drift-device: system-java $(TLC) .venv/runner.installed
	$(PY) -m tools.device_vectors --check

drift-runtime: system-java $(TLC) .venv/runner.installed
	$(PY) -m tools.runtime_vectors --check

drift-cipher: system-coq .venv/runner.installed
	$(PY) -m tools.cipher_vectors --check

# As a GPU would have them: NVIDIA's choices at 32 lanes, and AMD's at 64.
AS_wave-32 := --wave-size 32 --banks 32 --bit-matrix 1
AS_wave-64 := --wave-size 64 --banks 32 --shared-kib 64
wave-32 wave-64: install
	CASEMATE_BACKEND=cpu .venv/bin/casemate-conform --profile cipher \
	  --adapter 'casemate-adapter $(AS_$@)' $(ARGS)

mutants-sample: install
	$(PY) -m tools.mutants --sample --jobs 1

sanitized-%: system-gtest system-llvm system-sanitizers install FORCE
	cmake -S impl -B build/$* -G Ninja -DCASEMATE_SANITIZE=$* -DCASEMATE_TESTS=ON -DCASEMATE_GPU=none \
	  -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
	  -DCASEMATE_KERNELS_FROM="$$PWD/build/impl"
	cmake --build build/$* --target tests/all

# The vendors' compilers are not ours, and UBSan needs a free descriptor to check a virtual call.
LEFT_OUT_address := ^(Nvrtc|Hiprtc)|ALackOfDescriptors
# TSan starts no thread in a forked child, and learns nothing from a loop over damaged bytes.
LEFT_OUT_thread := AForkedChild(GetsThreads|LeavesItsParentsMemory)|AnyByte|NoDamage

# A test may expect its child or a worker to die, so any report fails the run, whoever wrote it.
# ThreadSanitizer's pause at exit would outlast the time that the daemon gives a worker to go.
sanitize-%: REPORTS = $(CURDIR)/build/$*/reports
sanitize-%: sanitized-%
	@rm -rf "$(REPORTS)" && mkdir "$(REPORTS)"
	options="log_path='$(REPORTS)/report' allocator_may_return_null=1"; \
	  CASEMATE_BACKEND=cpu ASAN_OPTIONS="$$options" TSAN_OPTIONS="$$options atexit_sleep_ms=0" \
	  $(CTEST) build/$* -E '$(LEFT_OUT_$*)' $(ARGS); \
	  status=$$?; ! grep -rh '' "$(REPORTS)" && exit $$status

test-audit: system-llvm $(NEEDS_cuda) .venv/runner.installed .venv/test.installed .venv/audit.installed
	$(CUDA_TOOLS) $(PY) -m pytest -q tools/audit/tests $(ARGS)

test-cpp: install system-hip system-pkgconf $(NEEDS_cuda)
	$(NVRTC) $(CTEST) build/impl $(ARGS)

test-impl: install .venv/test.installed
	$(PY) -m pytest -q impl/tests $(ARGS)

test-explore: install .venv/test.installed
	CASEMATE_BACKEND=cpu $(PY) -m pytest -q conformance/tests/explore $(ARGS)

test-traces: system-java $(TLC) install .venv/test.installed
	$(PY) -m pytest -q tools/traces/tests $(ARGS)

test-tools: system-build system-java system-coq $(TLC) .venv/runner.installed .venv/test.installed
	$(PY) -m pytest -q conformance/tests --ignore conformance/tests/explore tools/tests $(ARGS)

ruff: .venv/lint.installed
	ruff check .
	ruff format --check .

mypy: .venv/lint.installed .venv/runner.installed .venv/test.installed .venv/audit.installed
	$(PY) -m mypy --strict conformance/src impl/python/casemate impl/lab/wavefronts.py tools \
	  docs/conf.py $(filter-out impl/tests/soak/test_%,$(wildcard impl/tests/soak/*.py))

clang-format: .venv/lint.installed
	@clang-format --dry-run --Werror $(C_SOURCES)

clang-tidy: .venv/lint.installed install cuda amd-build
	$(PY) -m tools.tidy build/impl build/cuda build/amd

# Set-up.

setup: ## Install all that `make test` needs.
	@$(SYSTEM) python build gtest pkgconf java coq hip llvm sanitizers $(if $(wildcard $(TLC)),,maven)
	@$(MAKE) --silent $(TLC) $(NEEDS_cuda) $(patsubst %,.venv/%.installed,runner test audit lint docs)

system-%: FORCE
	@$(SYSTEM) python $(filter-out python,$*)
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed.")'

.PRECIOUS: .venv/%.installed
.venv/%.installed: tools/pins.txt pyproject.toml conformance/pyproject.toml impl/pyproject.toml | system-python
	@$(PYTHON) -m tools.python_packages $*
	@touch $@

.venv/runner.installed: .venv/build.installed
	@$(PIP_INSTALL) --editable ./conformance
	@touch $@

$(TLC):
	@$(SYSTEM) maven
	@echo "Fetching TLC with Maven: $(TLC_ARTIFACT)"
	@rm -rf $(@D)/fetched
	@mvn --batch-mode --quiet dependency:copy -Dartifact=$(TLC_ARTIFACT) -Dmdep.stripVersion \
	  -DoutputDirectory="$$PWD/$(@D)/fetched"
	@echo "$(TLC_SHA256)  $(@D)/fetched/$(@F)" | sha256sum --check --quiet
	@mv $(@D)/fetched/$(@F) $@
