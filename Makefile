# The commands that people type. CMake builds; scripts/ does the rest. CONTRIBUTING.md lists the goals.

BUILD ?= build
PREFIX ?= /usr/local
PACKAGE_DIR ?= $(BUILD)/package
# Debian's Python modules belong to this interpreter, which need not be the first on PATH.
export PYTHON ?= /usr/bin/python3
export PARLENS_BUILD = $(BUILD)
MAKEFLAGS += --no-print-directory

UNIT_TEST_SECONDS = 300
END_TO_END_SECONDS = 1200
# More than a small machine has cores: while one test waits for a timer, its ranks spin, and others can use that time.
TEST_WORKERS ?= 4
# An interrupt lets pytest stop the job that it is running.
END_TO_END_LIMIT = timeout --foreground --signal=INT --kill-after=30 $(END_TO_END_SECONDS)

.PHONY: all sanitized demo test unit-test end-to-end-test lint format install package bench fuzz clean
# The goals share a build folder and the package manager's lock. Compiling is parallel all the same.
.NOTPARALLEL:

all:
	@scripts/build.sh "$(BUILD)" $(CMAKE_FLAGS)

# Only this build has the unit tests.
sanitized:
	@scripts/build.sh "$(BUILD)/sanitize" $(CMAKE_FLAGS) -DPARLENS_SANITIZE=ON

demo:
	@scripts/packages.sh install build console one-mpi
	@$(MAKE) all
	@scripts/demo.sh

test: unit-test end-to-end-test

unit-test:
	@scripts/packages.sh install build console both-mpis test
	@PARLENS_TARGET=unit_tests $(MAKE) sanitized
	cd "$(BUILD)/sanitize" && ctest -L unit --parallel "$$(nproc)" --no-tests=error --output-on-failure --timeout $(UNIT_TEST_SECONDS)

end-to-end-test:
	@scripts/packages.sh install build console both-mpis package test node
	@scripts/node-modules.sh
	@$(MAKE) all
	PARLENS="$$(realpath "$(BUILD)/bin/parlens")" $(END_TO_END_LIMIT) "$(PYTHON)" -m pytest tests/e2e \
		--numprocesses $(TEST_WORKERS) --dist loadfile $(PYTEST_FLAGS)

lint:
	@scripts/packages.sh install build console both-mpis format lint node
	@scripts/node-modules.sh
	@PARLENS_TARGET=unit_tests $(MAKE) sanitized
	@scripts/lint.sh

format:
	@scripts/packages.sh install format node
	@scripts/node-modules.sh
	@scripts/format.sh

# zsh and dash leave the tilde in PREFIX=~/folder as it is.
install: all
	cmake --install "$(BUILD)" --prefix "$$(echo "$(PREFIX)" | sed "s|^~/|$$HOME/|")"

package:
	@scripts/packages.sh install build console both-mpis package
	@$(MAKE) all
	cpack --config "$(BUILD)/CPackConfig.cmake" -B "$$(realpath -m "$(PACKAGE_DIR)")"

bench:
	@scripts/packages.sh install build console one-mpi bench
	@$(MAKE) all
	@"$(PYTHON)" -m bench --parlens "$(BUILD)/bin/parlens" $(BENCH_FLAGS)

fuzz:
	@scripts/packages.sh install build fuzz
	@scripts/fuzz.sh $(FUZZ_FLAGS)

clean:
	rm -rf -- "$(BUILD)"
