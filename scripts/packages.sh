#!/usr/bin/env bash
# Lists or installs what is missing from groups of packages.txt. Silent when nothing is.
# usage: packages.sh list|install GROUP...
set -euo pipefail

TABLE=$(dirname "$0")/packages.txt
LOCK_WAIT_SECONDS=120

have() {
    command -v "$1" >/dev/null
}

on_debian() {
    have apt-get && have dpkg-query
}

found() {
    local kind=$1 name=$2
    case $kind in
    command) have "$name" ;;
    debian) ! on_debian || have "$name" ;; # a command that only Debian and Ubuntu need
    library) pkg-config --exists "$name" ;;
    header) "${CC:-cc}" -E -include "$name" -x c /dev/null ;;
    clang) clang -E -include "$name" -x c /dev/null ;; # a header for clang alone
    python) "${PYTHON:-/usr/bin/python3}" -c "import $name" ;;
    esac
}

row_is_met() {
    local kind=$1 alternatives=$2 package=$3 name
    for name in ${alternatives//,/ }; do
        if found "$kind" "$name" &>/dev/null; then
            return 0
        fi
    done
    # Without pkg-config or a compiler, an installed library looks absent.
    on_debian && [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]]
}

# Fills `packages` and `descriptions` for the given groups.
find_missing() {
    local group kind alternatives package
    packages=()
    descriptions=()
    while read -r group kind alternatives package; do
        if [[ " $* " == *" $group "* ]] && ! row_is_met "$kind" "$alternatives" "$package"; then
            packages+=("$package")
            descriptions+=("$kind ${alternatives//,/ or } (Debian's $package)")
        fi
    done <"$TABLE"
}

list_missing() {
    echo "These are missing:"
    printf '  %s\n' "${descriptions[@]}"
    if on_debian; then
        echo "Install them, as root, with: apt-get install ${packages[*]}"
    else
        echo "Install them with this system's package manager, with the development files of each library."
        echo "A library is found through pkg-config: load its module, or set PKG_CONFIG_PATH."
    fi
}

install_missing() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o "DPkg::Lock::Timeout=$LOCK_WAIT_SECONDS")
    if ((EUID != 0)); then
        have sudo || return 1
        apt=(sudo "${apt[@]}")
    fi
    echo "Installing ${packages[*]}"
    # One broken source fails the update, though the others may hold all that is needed.
    "${apt[@]}" update || true
    "${apt[@]}" install --yes --no-install-recommends --no-remove "${packages[@]}"
}

if (($# < 2)) || [[ $1 != list && $1 != install ]]; then
    echo "usage: $0 list|install GROUP..." >&2
    exit 2
fi
action=$1
shift
find_missing "$@"
if ((${#packages[@]} == 0)); then
    exit 0
fi
if [[ $action == install ]] && on_debian && install_missing; then
    exit 0
fi
list_missing >&2
exit 1
