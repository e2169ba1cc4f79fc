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
        -*) # Each option of run takes a value, and Bash makes a word of the "=" before it.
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

_parlens_run() {
    if _parlens_past_program; then
        return
    fi
    case $previous in
    -n | --ranks | --timeout | --stall-after) compopt +o default ;;
    -o | --output) _parlens_offer -d ;;
    --on-deadlock) _parlens_offer -W 'kill hold' ;;
    --mpi) _parlens_offer -W 'openmpi mpich' ;;
    --color) _parlens_offer -W 'auto always never' ;;
    *)
        if [[ $current == -* ]]; then
            _parlens_offer -W '-n --ranks -o --output --timeout --stall-after --on-deadlock --mpi --color -h --help'
        elif [[ $current != */* ]]; then
            _parlens_offer -c
        fi
        ;;
    esac
}

_parlens_report() {
    case $previous in
    -o | --output) ;;
    --format) _parlens_offer -W 'text json' ;;
    --color) _parlens_offer -W 'auto always never' ;;
    *)
        if [[ $current == -* ]]; then
            _parlens_offer -W '--format -o --output --reanalyse --color -h --help'
        else
            _parlens_offer -d
        fi
        ;;
    esac
}

_parlens() {
    local commands='run report explain doctor help'
    local findings='deadlock collective-mismatch unmatched-message lifecycle crash stall'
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
    run) _parlens_run ;;
    report) _parlens_report ;;
    explain) _parlens_offer -W "$findings -h --help" ;;
    doctor) _parlens_offer -W '-h --help' ;;
    help) _parlens_offer -W "$commands" ;;
    esac
}

complete -o default -o filenames -F _parlens parlens
