# shellcheck shell=bash
# Shared by lint.sh and format.sh, which run from the top folder: which files are code, and where ruff is.

BUILD=${PARLENS_BUILD:-build}
CODE_FOLDERS=(src include tests examples bench scripts share editors)
# A minor release of ruff may format differently.
RUFF_RELEASE=0.16

# Prints the files that have one of the given endings, one on each line.
files_ending_in() {
    local ending
    for ending in "$@"; do
        find "${CODE_FOLDERS[@]}" -type f -name "*.$ending"
    done | sort
}

c_and_cpp_files() {
    files_ending_in c h cpp hpp
}

javascript_files() {
    files_ending_in js
    echo eslint.config.js
}

# Runs the ruff on PATH. Debian 12 has none, so the fallback is conda-forge's, kept in the build folder.
run_ruff() {
    local prefix
    prefix=$(realpath -m "$BUILD/tools")
    if command -v ruff >/dev/null; then
        ruff "$@"
        return
    fi
    if [[ ! -x $prefix/bin/ruff ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "ruff is missing: put it on PATH (pipx install ruff), or install micromamba to fetch it." >&2
            return 1
        fi
        micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
            --no-deps "ruff=$RUFF_RELEASE" || return
    fi
    "$prefix/bin/ruff" "$@"
}
