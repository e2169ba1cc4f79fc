#!/usr/bin/env bash
# Compiles examples/halo.c and has Parlens diagnose it. Succeeds only if Parlens finds the error.
set -euo pipefail
cd "$(dirname "$0")/.."

BUILD=${PARLENS_BUILD:-build}
RANKS=4
TIME_LIMIT_SECONDS=60
ERROR_FOUND=66

# Prints the compiler of an MPI for which a probe was built.
find_compiler() {
    local mpi
    for mpi in openmpi mpich; do
        if [[ -e $BUILD/lib/parlens/libparlens-$mpi.so ]] && command -v "mpicc.$mpi" >/dev/null; then
            echo "mpicc.$mpi"
            return
        fi
    done
    command -v mpicc
}

show_and_run() {
    printf '\n$ %s\n' "$*"
    "$@"
}

if ! compiler=$(find_compiler); then
    echo "The demo needs mpicc on PATH: install Open MPI or MPICH, or load its module." >&2
    exit 1
fi

set -o allexport
# shellcheck source=scripts/one-machine.env
source scripts/one-machine.env
set +o allexport
if ((EUID == 0)); then
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
fi

# Parlens never overwrites a run, so the last demo has to go.
folder=$BUILD/demo
rm -rf "$folder"
mkdir -p "$folder"

show_and_run "$compiler" -g examples/halo.c -o "$folder/halo"
status=0
show_and_run "$BUILD/bin/parlens" run -n $RANKS -o "$folder/run" --timeout $TIME_LIMIT_SECONDS "$folder/halo" ||
    status=$?
if ((status != ERROR_FOUND)); then
    echo "The demo failed: Parlens exited with $status, not with $ERROR_FOUND for an error found." >&2
    exit 1
fi

printf '\nParlens found the deadlock and exited with %d. Now try your own program:\n' $ERROR_FOUND
printf '  %s run -n %d ./your-program\n' "$BUILD/bin/parlens" $RANKS
