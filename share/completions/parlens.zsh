#compdef parlens

local context state state_descr line
local -A opt_args
local -a subcommands=(
    'run:run an MPI program and report its errors, hang or crash'
    'report:print the report of a recorded run'
    'debug:run a program under the debugger'
    'attach:join a running job, or show where its ranks are'
    'dap:serve an editor as its debug adapter'
    'lint:check the text of a LuNA program'
    'xref:list who uses each sub and name of a LuNA program'
    'explain:describe a kind of finding'
    'probe:build a probe for another MPI, or list the probes'
    'doctor:say what this build has and this machine lacks'
    'help:describe a command'
)
local -a findings=(
    deadlock potential-deadlock livelock collective-mismatch type-mismatch truncation
    unmatched-message invalid-argument request-misuse buffer-overlap buffer-overrun buffer-modified
    lifecycle thread-level rma-sync rma-race crash message-race resource-leak stall
    unset-fragment double-assignment use-after-delete runaway unused-fragment assertion
    invalid-program unused-name hidden-definition constant-condition ignored-recommendation
)
local help='[show the help]'
local color='--color=[colour the report]:when:(auto always never)'
local suppressions='--suppressions=[set aside the findings that match this file]:file:_files'
local -a client=(
    '--batch=[run the commands in this file]:file:_files'
    '--json[speak in JSON lines]'
    '--init=[run these commands first]:file:_files'
    '--ssh=[do it on this host]:host:_hosts'
    '--ssh-command=[use this for ssh]:command:_command_names -e'
    '--remote-parlens=[the parlens command on that host]:path:'
    '--remote-shell=[reach other hosts with this command]:command:_command_names -e'
)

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
run | debug)
    local -a own=(
        '--build-only[build a LuNA program and print the path of its executable]'
        '--dial=[hand the job to the debugger that wrote this file]:file:_files'
    )
    [[ $words[1] == debug ]] && own=(
        $client
        '--listen=[write this file, and wait for a job to dial]:file:_files'
        '--input=[the standard input of the program]:file:_files'
        '--chdir=[start the job in this folder]:folder:_directories'
    )
    _arguments -S -A '-*' \
        '(-n --ranks)'{-n+,--ranks=}'[start this many ranks]:ranks:' \
        '(-o --output)'{-o+,--output=}'[record into this folder]:folder:_directories' \
        '--timeout=[end the job after this long]:seconds:' \
        '--stall-after=[report a stall after this long without progress]:seconds:' \
        '--on-deadlock=[what to do with a deadlocked job]:action:(kill hold)' \
        '--mpi=[use the launcher of this MPI]:MPI:(openmpi mpich)' \
        '--fail-on=[exit with 66 for a finding this grave or worse]:severity:(error warning advice never)' \
        '--guard[catch the line that touches a pending buffer (slow)]' \
        '--thorough[compare ranks over the whole run, however long that takes]' \
        '--max-size=[keep the run directory within this size]:size:(100M 1G 10G unlimited)' \
        '--transport=[how other nodes report]:transport:(auto tcp directory)' \
        '--fan-out=[how many nodes report straight to each node]:number:' \
        '--threads=[threads in each rank of a dataflow program]:number:' \
        '--memory-limit=[stop a dataflow rank whose graph outgrows this]:size:(500M 2G 8G)' \
        '*'{-D+,--define=}'[define a macro of a LuNA program]:definition:' \
        '*--cpp-dir=[look for user code in this folder too]:folder:_directories' \
        '*--cpp-source=[link this C++ or C file]:file:_files' \
        '*--assert=[report an error if this does not hold]:condition:' \
        $own \
        $suppressions \
        $color \
        '(- : *)'{-h,--help}$help \
        '(-)1:program:{_command_names -e; _files -g "*.fa"}' \
        '*:argument:_files'
    ;;
report)
    _arguments \
        '--format=[the form of the report]:format:(text json sarif junit suppressions)' \
        '(-o --output)'{-o+,--output=}'[write to this file]:file:_files' \
        '--reanalyse[recompute the findings from the events]' \
        '--source-root=[make SARIF and JUnit paths relative to this folder]:folder:_directories' \
        $suppressions \
        $color \
        '(- : *)'{-h,--help}$help \
        '1:run directory:_directories'
    ;;
attach)
    _arguments \
        '--stacks[merge the call stacks of all ranks]' \
        '--samples=[take so many stacks of each rank]:samples:' \
        '--interval=[the time between samples]:seconds:' \
        '--threads=[which threads to show]:threads:(main all)' \
        '--all-frames[also show the frames inside MPI]' \
        '--timeout=[give up on a node after this long]:seconds:' \
        $client \
        '--hosts=[look on these hosts too]:hosts:_hosts' \
        '--format=[the form of the report]:format:(text json dot)' \
        '(-o --output)'{-o+,--output=}'[write to this file]:file:_files' \
        $color \
        '(- : *)'{-h,--help}$help \
        '1:run directory, Slurm job or process:{_directories; _pids}'
    ;;
lint)
    _arguments \
        '--format=[the form of the report]:format:(text json sarif junit suppressions)' \
        '(-o --output)'{-o+,--output=}'[write to this file]:file:_files' \
        '*'{-D+,--define=}'[define a macro]:definition:' \
        '--fail-on=[exit with 66 for a finding this grave or worse]:severity:(error warning advice never)' \
        '--source-root=[make SARIF and JUnit paths relative to this folder]:folder:_directories' \
        $suppressions \
        $color \
        '(- : *)'{-h,--help}$help \
        '1:LuNA program:_files -g "*.fa"'
    ;;
xref)
    _arguments \
        '--format=[the form of the list]:format:(text json dot)' \
        '(-o --output)'{-o+,--output=}'[write to this file]:file:_files' \
        '*'{-D+,--define=}'[define a macro]:definition:' \
        '(- : *)'{-h,--help}$help \
        '1:LuNA program:_files -g "*.fa"'
    ;;
explain)
    _arguments \
        '--format=[the form of the text]:format:(text markdown)' \
        '(- : *)'{-h,--help}$help \
        "1:finding:($findings)"
    ;;
probe)
    _arguments \
        '--mpicc=[the C compiler wrapper of the MPI]:wrapper:_files' \
        '--cc=[compile with this GCC or Clang]:compiler:_files' \
        '(- : *)'{-h,--help}$help \
        '1:action:(build list)'
    ;;
dap | doctor) _arguments '(- : *)'{-h,--help}$help ;;
help) _describe command subcommands ;;
esac
