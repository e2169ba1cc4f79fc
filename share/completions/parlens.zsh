#compdef parlens

local context state state_descr line
local -A opt_args
local -a subcommands=(
    'run:run an MPI program and explain its hang or crash'
    'report:print the report of a recorded run'
    'explain:describe a kind of finding'
    'doctor:say what this build has and this machine lacks'
    'help:describe a command'
)
local -a findings=(deadlock collective-mismatch unmatched-message lifecycle crash stall)
local help='[show the help]'
local color='--color=[colour the report]:when:(auto always never)'

_arguments \
    '(- : *)'{-h,--help}$help \
    '(- : *)--version[show the version]' \
    '1:command:->command' \
    '*::argument:->argument' && return

if [[ $state == command ]]; then
    _describe command subcommands
    return
fi

case $words[1] in
run)
    _arguments -S -A '-*' \
        '(-n --ranks)'{-n+,--ranks=}'[start this many ranks]:ranks:' \
        '(-o --output)'{-o+,--output=}'[record into this folder]:folder:_directories' \
        '--timeout=[end the job after this long]:seconds:' \
        '--stall-after=[report a stall after this long without progress]:seconds:' \
        '--on-deadlock=[what to do with a deadlocked job]:action:(kill hold)' \
        '--mpi=[use the launcher of this MPI]:MPI:(openmpi mpich)' \
        $color \
        '(- : *)'{-h,--help}$help \
        '(-)1:program:_command_names -e' \
        '*:argument:_files'
    ;;
report)
    _arguments \
        '--format=[the form of the report]:format:(text json)' \
        '(-o --output)'{-o+,--output=}'[write to this file]:file:_files' \
        '--reanalyse[recompute the findings from the events]' \
        $color \
        '(- : *)'{-h,--help}$help \
        '1:run directory:_directories'
    ;;
explain) _arguments '(- : *)'{-h,--help}$help "1:finding:($findings)" ;;
doctor) _arguments '(- : *)'{-h,--help}$help ;;
help) _describe command subcommands ;;
esac
