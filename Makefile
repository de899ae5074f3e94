# The front door to the CMake build. Each target first installs the Debian packages that are missing.
#
#   make             the programs, in build/bin/
#   make demo        finds the corners of a photograph and draws them
#   make test        the tests
#   make test-full   the slow checks: huge inputs, sanitizers and the installed package
#   make bench       the benchmarks
#   make install     the library and the command, under PREFIX
#   make lint        clang-format, clang-tidy, ruff and mypy; `make format` rewrites the files
#   make clean       removes the builds
#
# Options go to CMake, as in `make CMAKE_OPTIONS=-DMUSTER_CUDA=OFF`, and stay set until `make clean`.

PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_OPTIONS ?=

BUILD = cmake --build --parallel $(JOBS) --preset
TEST = ctest --parallel $(JOBS) --preset

.PHONY: all configure demo test test-full test-huge test-sanitize test-install test-gpu-sanitize \
        bench install lint format clean
.NOTPARALLEL:

all: configure
	$(BUILD) release

configure:
	@tools/install-packages
	cmake --preset release --log-level=NOTICE $(CMAKE_OPTIONS)

demo: configure
	$(BUILD) release --target muster-cli
	build/bin/muster keypoints samples/rocket.jpg --draw build/demo.png -o build/demo.csv
	@echo "The picture is build/demo.png, and its points are in build/demo.csv."

test: all
	$(TEST) release

test-full: test-huge test-install test-sanitize test-gpu-sanitize

test-huge: all
	MUSTER_TEST_HUGE=1 $(TEST) release

test-install: all
	tools/check-install build

test-sanitize:
	@tools/install-packages
	cmake --preset sanitize --log-level=NOTICE
	$(BUILD) sanitize
	$(TEST) sanitize

test-gpu-sanitize: all
	tools/sanitize-gpu build/bin/muster-tests

bench: configure
	$(BUILD) release --target muster-bench
	build/bin/muster-bench

install: configure
	$(BUILD) release --target muster muster-cli
	cmake --install build --prefix "$(PREFIX)"

lint: configure .venv/installed
	.venv/bin/python tools/lint.py --jobs $(JOBS)

format: .venv/installed
	.venv/bin/python tools/lint.py --format

.venv/installed: tools/lint-requirements.txt
	@tools/install-packages git python3-venv
	python3 -m venv .venv
	.venv/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

clean:
	rm -rf build build-sanitize
