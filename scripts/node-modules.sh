#!/usr/bin/env bash
# Installs the npm packages that the tests and the linters use, unless they are there. The product needs none.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
    npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier
fi
