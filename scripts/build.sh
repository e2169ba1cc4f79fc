#!/usr/bin/env bash
# Configures and builds in one folder. Installs nothing.
# usage: [PARLENS_TARGET=NAME] build.sh FOLDER [CMAKE-OPTION...]
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$1
shift

# Configuring every time picks up an optional library that was installed since the last build.
if ! cmake -S . -B "$folder" --log-level=NOTICE "$@"; then
    echo "Parlens could not be configured." >&2
    if ! scripts/packages.sh list build one-mpi; then
        echo "On Debian and Ubuntu, 'make demo' installs them for you." >&2
    fi
    exit 1
fi
if ! scripts/packages.sh list one-mpi; then
    echo "Without an MPI, this build can read stored runs but cannot record one." >&2
fi
# The outer make's variables and job slots mean nothing to the build that CMake generates.
env -u MAKELEVEL MAKEFLAGS=--no-print-directory \
    cmake --build "$folder" --parallel "${JOBS:-$(nproc)}" --target "${PARLENS_TARGET:-all}"
