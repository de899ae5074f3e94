# The front door to the CMake build. Each target first installs the Debian packages that are missing.
#
#   make             the programs, in build/bin/
#   make demo        finds the corners of a photograph and draws them
#   make python      the Python package, in build/python/; `make wheel` makes one for other machines, in dist/
#   make test        the tests
#   make test-full   the slow checks: huge inputs, the installed package, mutants, fuzzing and sanitizers
#   make test-hardware   all that needs a real GPU: random cases, streams, memory, Turing's code and compute-sanitizer
#   make bench       the benchmarks; `make bench-check` times muster-check, and `make bench-python` the package
#   make install     the library and the commands, under PREFIX
#   make lint        clang-format, clang-tidy, ruff and mypy; `make format` rewrites the files
#   make clean       removes the builds
#
# Options go to CMake, as in `make CMAKE_OPTIONS=-DMUSTER_CUDA=OFF`, and stay set until `make clean`.

PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_OPTIONS ?=
FUZZ_SECONDS ?= 30
MUTATE ?=
PYTHON ?= .venv/bin/python

BUILD = cmake --build --parallel $(JOBS) --preset
TEST = ctest --parallel $(JOBS) --preset
WITH_CHECKER = @test -x build/bin/muster-check || { echo "Skipped $@: muster-check needs CUDA 13 to build."; exit; };
WITH_GPU = @build/bin/muster devices 2>/dev/null | grep -q ^cuda || { echo "Skipped $@: there is no GPU."; exit; };

.PHONY: all configure configure-python python wheel demo test test-full test-huge test-sanitize test-install test-hardware \
        test-targets test-checker test-mutants test-fuzz bench bench-units bench-cli bench-check bench-python \
        install lint format clean
.NOTPARALLEL:

all: configure
	$(BUILD) release --target all muster-extras

configure:
	@tools/install-packages
	cmake --preset release --log-level=NOTICE $(CMAKE_OPTIONS)

configure-python: .venv/installed
	@tools/install-packages
	cmake --preset release --log-level=NOTICE -DMUSTER_BUILD_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/.venv/bin/python" \
	    $(CMAKE_OPTIONS)

python: configure-python
	$(BUILD) release --target muster-python

wheel: .venv/installed
	@tools/install-packages g++ libhwy-dev libtbb-dev
	tools/build-wheel "$(PYTHON)" dist

demo: configure
	$(BUILD) release --target muster-cli
	build/bin/muster keypoints samples/rocket.jpg --draw build/demo.png -o build/demo.csv
	@echo "The picture is build/demo.png, and its points are in build/demo.csv."

test: configure-python
	$(BUILD) release
	$(TEST) release

test-full: test-huge test-targets test-install test-checker test-mutants test-fuzz test-sanitize test-hardware

test-huge: configure-python all
	MUSTER_TEST_HUGE=1 $(TEST) release -E check

test-targets: all
	$(TEST) release -C full -R library.every_target

test-install: configure-python all
	tools/check-install build
	.venv/bin/python -B -m pytest -rfEs -p no:cacheprovider --durations=0 tests/install

test-checker: all
	$(WITH_CHECKER) $(BUILD) release --target muster-check-full-corpus && $(TEST) release -C full -L 'corpus|full'

test-mutants: all
	$(WITH_CHECKER) python3 tests/check/mutants/mutate.py build/bin/muster-check build $(MUTATE)

test-fuzz:
	tools/fuzz-parsers $(FUZZ_SECONDS)

test-sanitize:
	@tools/install-packages
	cmake --preset sanitize --log-level=NOTICE
	$(BUILD) sanitize
	$(TEST) sanitize

test-hardware: all
	$(WITH_GPU) cmake --preset portable --log-level=NOTICE && $(BUILD) portable && \
	    python3 tools/hardware_suite.py build/bin/muster-tests build-portable/bin/muster-tests --jobs $(JOBS)

bench: configure
	$(BUILD) release --target muster-bench
	build/bin/muster-bench

bench-cli: configure
	$(BUILD) release --target muster-cli muster-bench-decode
	python3 bench/cli/folder.py build/bin/muster build/bin/muster-bench-decode
	python3 bench/cli/terrain.py build/bin/muster

bench-units: configure
	$(BUILD) release --target muster-bench
	python3 bench/units.py build/bin/muster-bench

bench-check: all
	$(WITH_CHECKER) python3 bench/check/measure.py build/bin/muster-check build/bin/muster-check-workloads

bench-python: configure-python
	$(BUILD) release --target muster-python muster-bench-calls
	PYTHONPATH=build/python .venv/bin/python bench/python/tables.py --calls build/bin/muster-bench-calls

install: configure
	$(BUILD) release --target muster-installed
	cmake --install build --prefix "$(PREFIX)"

lint: configure-python
	.venv/bin/python tools/lint.py --jobs $(JOBS)

format: .venv/installed
	.venv/bin/python tools/lint.py --format

.venv/installed: tools/requirements.txt
	@tools/install-packages git python3-dev python3-venv
	python3 -m venv .venv
	.venv/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

clean:
	rm -rf build build-sanitize build-portable dist
