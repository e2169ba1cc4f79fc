# Bash completion for parlens. Where it offers nothing, Bash falls back on file names.

# Offers what compgen finds, with the given options, for the word under the cursor.
_parlens_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}

# Succeeds if the cursor is past the program's name, where the words are no longer ours.
_parlens_past_program() {
    local index=2
    while ((index < COMP_CWORD)); do
        case ${COMP_WORDS[index]} in
        --)
            ((index + 1 < COMP_CWORD))
            return
            ;;
        --guard | --thorough | --build-only | --json | -D?*) ((index += 1)) ;;
        -*) # Each other option of run takes a value, and Bash makes a word of the "=" before it.
            if [[ ${COMP_WORDS[index + 1]} == = ]]; then
                ((index += 1))
            fi
            ((index += 2))
            ;;
        *) return 0 ;;
        esac
    done
    return 1
}

# Succeeds if the previous word is an option of the debugger's client, and offers its values.
_parlens_client_value() {
    case $previous in
    --batch | --init | --remote-parlens) ;;
    --ssh) _parlens_offer -A hostname ;;
    --ssh-command | --remote-shell) _parlens_offer -c ;;
    *) return 1 ;;
    esac
    return 0
}

# For run and debug. The argument is the options that only one of them has.
_parlens_run() {
    if _parlens_past_program || _parlens_client_value; then
        return
    fi
    case $previous in
    -n | --ranks | --timeout | --stall-after | --threads | --memory-limit | -D | --define | --assert) compopt +o default ;;
    -o | --output | --cpp-dir | --chdir) _parlens_offer -d ;;
    --on-deadlock) _parlens_offer -W 'kill hold' ;;
    --transport) _parlens_offer -W 'auto tcp directory' ;;
    --mpi) _parlens_offer -W 'openmpi mpich' ;;
    --fail-on) _parlens_offer -W 'error warning advice never' ;;
    --suppressions | --cpp-source | --dial | --listen | --input) ;;
    --color) _parlens_offer -W 'auto always never' ;;
    *)
        if [[ $current == -* ]]; then
            _parlens_offer -W "-n --ranks -o --output --timeout --stall-after --on-deadlock --mpi
                --fail-on --suppressions --guard --thorough --max-size --transport --fan-out
                --threads --memory-limit -D --define --cpp-dir --cpp-source --assert $1 --color -h --help"
        elif [[ $current != */* ]]; then
            _parlens_offer -c
            mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -X '!*.fa' -- "$current")
        fi
        ;;
    esac
}

_parlens_report() {
    case $previous in
    -o | --output | --suppressions) ;;
    --source-root) _parlens_offer -d ;;
    --format) _parlens_offer -W 'text json sarif junit suppressions' ;;
    --color) _parlens_offer -W 'auto always never' ;;
    *)
        if [[ $current == -* ]]; then
            _parlens_offer -W '--format -o --output --reanalyse --suppressions --source-root --color -h --help'
        else
            _parlens_offer -d
        fi
        ;;
    esac
}

_parlens_attach() {
    if _parlens_client_value; then
        return
    fi
    case $previous in
    -o | --output) ;;
    --samples | --interval | --timeout) compopt +o default ;;
    --threads) _parlens_offer -W 'main all' ;;
    --hosts) _parlens_offer -A hostname ;;
    --format) _parlens_offer -W 'text json dot' ;;
    --color) _parlens_offer -W 'auto always never' ;;
    *)
        if [[ $current == -* ]]; then
            _parlens_offer -W "$client_options --stacks --samples --interval --threads --all-frames --timeout
                --hosts --format -o --output --color -h --help"
        else
            _parlens_offer -d
        fi
        ;;
    esac
}

# Offers the given options, or else LuNA programs and folders.
_parlens_offer_luna() {
    if [[ $current == -* ]]; then
        _parlens_offer -W "$1"
    else
        _parlens_offer -o plusdirs -f -X '!*.fa'
    fi
}

_parlens_lint() {
    case $previous in
    -o | --output | --suppressions) ;;
    -D | --define) compopt +o default ;;
    --source-root) _parlens_offer -d ;;
    --format) _parlens_offer -W 'text json sarif junit suppressions' ;;
    --fail-on) _parlens_offer -W 'error warning advice never' ;;
    --color) _parlens_offer -W 'auto always never' ;;
    *) _parlens_offer_luna '--format -o --output -D --define --fail-on --suppressions --source-root --color -h --help' ;;
    esac
}

_parlens_xref() {
    case $previous in
    -o | --output) ;;
    -D | --define) compopt +o default ;;
    --format) _parlens_offer -W 'text json dot' ;;
    *) _parlens_offer_luna '--format -o --output -D --define -h --help' ;;
    esac
}

_parlens() {
    local commands='run report debug attach dap lint xref explain probe doctor help'
    local client_options='--batch --json --init --ssh --ssh-command --remote-parlens --remote-shell'
    local findings='deadlock potential-deadlock livelock collective-mismatch type-mismatch truncation
        unmatched-message invalid-argument request-misuse buffer-overlap buffer-overrun buffer-modified
        lifecycle thread-level rma-sync rma-race crash message-race resource-leak stall
        unset-fragment double-assignment use-after-delete runaway unused-fragment assertion
        invalid-program unused-name hidden-definition constant-condition ignored-recommendation'
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    # Treat "--option=value" like "--option value".
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _parlens_offer -W "$commands -h --help --version"
        return
    fi
    case ${COMP_WORDS[1]} in
    run) _parlens_run '--build-only --dial' ;;
    debug) _parlens_run "$client_options --listen --input --chdir" ;;
    report) _parlens_report ;;
    attach) _parlens_attach ;;
    lint) _parlens_lint ;;
    xref) _parlens_xref ;;
    explain)
        if [[ $previous == --format ]]; then
            _parlens_offer -W 'text markdown'
        else
            _parlens_offer -W "$findings --format -h --help"
        fi
        ;;
    probe)
        if [[ $previous != --mpicc && $previous != --cc ]]; then
            _parlens_offer -W 'build list --mpicc --cc -h --help'
        fi
        ;;
    dap | doctor) _parlens_offer -W '-h --help' ;;
    help) _parlens_offer -W "$commands" ;;
    esac
}

complete -o default -o filenames -F _parlens parlens
