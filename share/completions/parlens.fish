# Fish completion for parlens.

# Succeeds if the subcommand is one of the arguments. Later words may be those of the user's program.
function __parlens_in
    set -l words (commandline -opc)
    contains -- "$words[2]" $argv
end

complete -c parlens -s h -l help -d 'Show the help'
complete -c parlens -n __fish_use_subcommand -l version -d 'Show the version'
complete -c parlens -n 'not __parlens_in run debug' -f

set -l wants_command '__fish_use_subcommand; or __parlens_in help'
complete -c parlens -n $wants_command -a run -d 'Run an MPI program and report its errors, hang or crash'
complete -c parlens -n $wants_command -a report -d 'Print the report of a recorded run'
complete -c parlens -n $wants_command -a debug -d 'Run a program under the debugger'
complete -c parlens -n $wants_command -a attach -d 'Join a running job, or show where its ranks are'
complete -c parlens -n $wants_command -a dap -d 'Serve an editor as its debug adapter'
complete -c parlens -n $wants_command -a lint -d 'Check the text of a LuNA program'
complete -c parlens -n $wants_command -a xref -d 'List who uses each sub and name of a LuNA program'
complete -c parlens -n $wants_command -a explain -d 'Describe a kind of finding'
complete -c parlens -n $wants_command -a probe -d 'Build a probe for another MPI, or list the probes'
complete -c parlens -n $wants_command -a doctor -d 'Say what this build has and this machine lacks'
complete -c parlens -n $wants_command -a help -d 'Describe a command'

complete -c parlens -n '__parlens_in run debug' -s n -l ranks -x -d 'Start this many ranks'
complete -c parlens -n '__parlens_in run debug' -s o -l output -xa '(__fish_complete_directories)' -d 'Record into this folder'
complete -c parlens -n '__parlens_in run debug' -l timeout -x -d 'End the job after this many seconds'
complete -c parlens -n '__parlens_in run debug' -l stall-after -x -d 'Report a stall after this many seconds without progress'
complete -c parlens -n '__parlens_in run debug' -l on-deadlock -xa 'kill hold' -d 'What to do with a deadlocked job'
complete -c parlens -n '__parlens_in run debug' -l mpi -xa 'openmpi mpich' -d 'Use the launcher of this MPI'
complete -c parlens -n '__parlens_in run debug lint' -l fail-on -xa 'error warning advice never' -d 'Exit with 66 for a finding this grave or worse'
complete -c parlens -n '__parlens_in run debug' -l guard -d 'Catch the line that touches a pending buffer (slow)'
complete -c parlens -n '__parlens_in run debug' -l thorough -d 'Compare ranks over the whole run'
complete -c parlens -n '__parlens_in run debug' -l max-size -xa '100M 1G 10G unlimited' -d 'Keep the run directory within this size'
complete -c parlens -n '__parlens_in run debug' -l transport -xa 'auto tcp directory' -d 'How other nodes report'
complete -c parlens -n '__parlens_in run debug' -l fan-out -x -d 'How many nodes report straight to each node'
complete -c parlens -n '__parlens_in run debug' -l threads -x -d 'Threads in each rank of a dataflow program'
complete -c parlens -n '__parlens_in run debug' -l memory-limit -xa '500M 2G 8G' -d 'Stop a dataflow rank whose graph outgrows this'
complete -c parlens -n '__parlens_in run debug lint xref' -s D -l define -x -d 'Define a macro of a LuNA program'
complete -c parlens -n '__parlens_in run debug' -l cpp-dir -xa '(__fish_complete_directories)' -d 'Look for user code here too'
complete -c parlens -n '__parlens_in run debug' -l cpp-source -rF -d 'Link this C++ or C file'
complete -c parlens -n '__parlens_in run debug' -l assert -x -d 'Report an error if this does not hold'
complete -c parlens -n '__parlens_in run' -l dial -rF -d 'Hand the job to the debugger that wrote this file'
complete -c parlens -n '__parlens_in run' -l build-only -d 'Build a LuNA program and print its path'
complete -c parlens -n '__parlens_in run debug report lint' -l suppressions -rF -d 'Set aside the findings that match this file'
complete -c parlens -n '__parlens_in run debug report lint' -l color -xa 'auto always never' -d 'Colour the report'

complete -c parlens -n '__parlens_in debug attach' -l batch -rF -d 'Run the commands in this file'
complete -c parlens -n '__parlens_in debug attach' -l json -d 'Speak in JSON lines'
complete -c parlens -n '__parlens_in debug attach' -l init -rF -d 'Run these commands first'
complete -c parlens -n '__parlens_in debug attach' -l ssh -xa '(__fish_print_hostnames)' -d 'Do it on this host'
complete -c parlens -n '__parlens_in debug attach' -l ssh-command -x -d 'Use this for ssh'
complete -c parlens -n '__parlens_in debug attach' -l remote-parlens -x -d 'The parlens command on that host'
complete -c parlens -n '__parlens_in debug' -l listen -rF -d 'Write this file, and wait for a job to dial'
complete -c parlens -n '__parlens_in debug' -l input -rF -d 'The standard input of the program'
complete -c parlens -n '__parlens_in debug' -l chdir -xa '(__fish_complete_directories)' -d 'Start the job in this folder'

complete -c parlens -n '__parlens_in report attach' -a '(__fish_complete_directories)'
complete -c parlens -n '__parlens_in report lint' -l format -xa 'text json sarif junit suppressions' -d 'The form of the report'
complete -c parlens -n '__parlens_in report lint xref' -s o -l output -rF -d 'Write to this file'
complete -c parlens -n '__parlens_in report' -l reanalyse -d 'Recompute the findings from the events'
complete -c parlens -n '__parlens_in report lint' -l source-root -xa '(__fish_complete_directories)' -d 'Make SARIF and JUnit paths relative to this folder'

complete -c parlens -n '__parlens_in lint xref' -a '(__fish_complete_suffix .fa)'
complete -c parlens -n '__parlens_in xref' -l format -xa 'text json dot' -d 'The form of the list'

complete -c parlens -n '__parlens_in probe' -a 'build list'
complete -c parlens -n '__parlens_in probe' -l mpicc -rF -d 'The C compiler wrapper of the MPI'
complete -c parlens -n '__parlens_in probe' -l cc -rF -d 'Compile with this GCC or Clang'
complete -c parlens -n '__parlens_in attach' -a '(__fish_complete_pids)'
complete -c parlens -n '__parlens_in attach' -l stacks -d 'Merge the call stacks of all ranks'
complete -c parlens -n '__parlens_in attach' -l samples -x -d 'Take so many stacks of each rank'
complete -c parlens -n '__parlens_in attach' -l interval -x -d 'Seconds between samples'
complete -c parlens -n '__parlens_in attach' -l threads -xa 'main all' -d 'Which threads to show'
complete -c parlens -n '__parlens_in attach' -l all-frames -d 'Also show the frames inside MPI'
complete -c parlens -n '__parlens_in attach' -l timeout -x -d 'Give up on a node after this many seconds'
complete -c parlens -n '__parlens_in debug attach' -l remote-shell -x -d 'Reach other hosts with this command'
complete -c parlens -n '__parlens_in attach' -l hosts -xa '(__fish_print_hostnames)' -d 'Look on these hosts too'
complete -c parlens -n '__parlens_in attach' -l format -xa 'text json dot' -d 'The form of the report'
complete -c parlens -n '__parlens_in attach' -s o -l output -rF -d 'Write to this file'
complete -c parlens -n '__parlens_in attach' -l color -xa 'auto always never' -d 'Colour the report'

complete -c parlens -n '__parlens_in explain' -l format -xa 'text markdown' -d 'The form of the text'
set -l findings deadlock potential-deadlock livelock collective-mismatch type-mismatch truncation \
    unmatched-message invalid-argument request-misuse buffer-overlap buffer-overrun buffer-modified \
    lifecycle thread-level rma-sync rma-race crash message-race resource-leak stall \
    unset-fragment double-assignment use-after-delete runaway unused-fragment assertion \
    invalid-program unused-name hidden-definition constant-condition ignored-recommendation
complete -c parlens -n '__parlens_in explain' -a "$findings"
