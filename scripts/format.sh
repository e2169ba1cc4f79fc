#!/usr/bin/env bash
# Formats all C, C++, Python and JavaScript files in place.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/code-tools.sh

c_and_cpp_files | xargs -d '\n' clang-format -i
run_ruff check --quiet --select I --fix "${CODE_FOLDERS[@]}"
run_ruff format "${CODE_FOLDERS[@]}"
javascript_files | xargs -d '\n' node_modules/.bin/prettier --log-level warn --write
