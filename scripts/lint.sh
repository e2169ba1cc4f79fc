#!/usr/bin/env bash
# Runs the linters over all code, tests included, and goes on after a failure. Needs 'make sanitized'.
# usage: lint.sh [clang-format|clang-tidy|ruff|mypy|shellcheck|prettier|eslint|tsc]...
set -uo pipefail
cd "$(dirname "$0")/.." || exit
source scripts/code-tools.sh

SECONDS_PER_FILE=180

# Runs clang-tidy on each file named on standard input. The arguments follow the file's name.
tidy_each() {
    xargs -d '\n' -P "${JOBS:-$(nproc)}" -I '{}' \
        timeout --foreground --verbose $SECONDS_PER_FILE clang-tidy --quiet '{}' "$@" 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}

# A probe's files are compiled once for each MPI. To halve the time, they are checked against one: MPICH, the last.
write_database_with_each_file_once() {
    mkdir -p "$BUILD/tidy"
    "${PYTHON:-python3}" -c 'import json, sys
json.dump(list({entry["file"]: entry for entry in json.load(sys.stdin)}.values()), sys.stdout)' \
        <"$BUILD/sanitize/compile_commands.json" >"$BUILD/tidy/compile_commands.json"
}

# The compilation database holds gcc's options, some of which clang lacks.
tidy_built_files() {
    write_database_with_each_file_once || return
    tidy_each -p "$BUILD/tidy" --extra-arg=-Wno-ignored-optimization-argument
}

# The programs that the demo, the tests and the benchmark compile for themselves are in no compilation
# database. They are checked against MPICH's header, which has all of MPI 4.
tidy_programs() {
    local mpi_options
    read -ra mpi_options < <(pkg-config --cflags-only-I mpich hdf5-mpich starpu-1.3 | sed -E 's/(^| )-I/ -isystem /g')
    tidy_each -- -Wall -Wextra -Iinclude -Iinclude/parlens/luna "${mpi_options[@]}" "$@"
}

check_clang_tidy() {
    local status=0 built_by_cmake='^(src|tests/unit|tests/flow|bench/logs)/'
    files_ending_in c | grep -E "$built_by_cmake" | tidy_built_files || status=1
    files_ending_in c | grep -vE "$built_by_cmake" | tidy_programs -std=gnu11 || status=1
    files_ending_in cpp | tidy_programs -std=gnu++17 -DMPICH_SKIP_MPICXX || status=1
    return $status
}

check_clang_format() {
    c_and_cpp_files | xargs -d '\n' clang-format --dry-run --Werror
}

check_ruff() {
    local status=0
    run_ruff check "${CODE_FOLDERS[@]}" || status=1
    run_ruff format --diff "${CODE_FOLDERS[@]}" || status=1
    return $status
}

check_mypy() {
    files_ending_in py | grep --invert-match '^tests/' | xargs -d '\n' mypy --cache-dir "$BUILD/mypy-cache"
}

check_shellcheck() {
    files_ending_in sh bash | xargs -d '\n' shellcheck --external-sources .ci/run
}

check_prettier() {
    javascript_files | xargs -d '\n' node_modules/.bin/prettier --log-level warn --check
}

check_eslint() {
    javascript_files | xargs -d '\n' node_modules/.bin/eslint --max-warnings 0
}

check_tsc() {
    node_modules/.bin/tsc
}

if (($# == 0)); then
    set -- clang-format ruff mypy shellcheck prettier eslint tsc clang-tidy
fi
failed=()
for linter in "$@"; do
    echo "== $linter"
    "check_${linter//-/_}" || failed+=("$linter")
done
if ((${#failed[@]} > 0)); then
    echo "These found faults: ${failed[*]}" >&2
    exit 1
fi
