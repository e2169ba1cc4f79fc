#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/exit_status.h"
#include "base/memory.h"
#include "cli/command.h"
#include "debug/console/gdb_command.h"
#include "debug/link/relay.h"
#include "debug/link/ssh_command.h"

enum {
    ATTACH,
    LISTEN,
    INPUT,
    CHDIR,
    GDB,
    HOST,
    SLURM_JOB,
    REMOTE_SHELL
};

static const struct option_spec OPTIONS[] = {
    [ATTACH] = {"attach", 0, "RUN", NULL, "join this job, and launch none"},
    [LISTEN] = {"listen", 0, "FILE", NULL, "wait for a job, and launch none"},
    [INPUT] = {"input", 0, "FILE", NULL, "the program's standard input"},
    [CHDIR] = {"chdir", 0, "DIR", NULL, "start the job in DIR"},
    [GDB] = {"gdb", 0, "PID", NULL, "relay nothing, and open this process in gdb"},
    [HOST] = {"host", 0, "HOST", NULL, "where that process is"},
    [SLURM_JOB] = {"slurm-job", 0, "JOBID", NULL, "reach that host with srun"},
    [REMOTE_SHELL] = {"remote-shell", 0, "COMMAND", NULL, "reach that host with this"},
};

static int become_gdb(const struct arguments *arguments)
{
    struct gdb_visit visit = {.host = arguments->values[HOST],
                              .pid = arguments->values[GDB],
                              .slurm_job = arguments->values[SLURM_JOB],
                              .remote_shell = arguments->values[REMOTE_SHELL],
                              .gdb_words = arguments->operands,
                              .has_terminal = isatty(STDIN_FILENO)};
    struct error err;
    char **command = gdb_command(&visit, NULL, &err);
    if (!command) {
        tell_user("%s", err.text);
        return EXIT_PARLENS_FAILED;
    }
    execvp(command[0], command);
    tell_user("cannot run %s: %s", command[0], strerror(errno));
    return EXIT_NOT_FOUND;
}

static int relay(const struct arguments *arguments)
{
    const char *const *values = arguments->values;
    if (values[GDB] && values[HOST])
        return become_gdb(arguments);
    struct link_plan plan = {.way = LINK_LAUNCH,
                             .run_words = arguments->operands,
                             .folder = values[CHDIR],
                             .input_path = values[INPUT],
                             .run_folder = values[ATTACH],
                             .contact_path = values[LISTEN]};
    if (values[ATTACH] || values[LISTEN])
        plan.way = values[ATTACH] ? LINK_ATTACH : LINK_LISTEN;
    else if (arguments->operand_count == 0)
        return usage_error(arguments->command,
                           "this command is not for typing: `parlens debug --ssh` starts it");
    signal(SIGPIPE, SIG_IGN);
    struct error err;
    struct link *link = link_open(&plan, &err);
    if (!link) {
        tell_user("%s", err.text);
        return EXIT_PARLENS_FAILED;
    }
    relay_serve(link);
    link_close(link);
    return 0;
}

const struct command DEBUG_RELAY = {
    .name = RELAY_COMMAND_NAME,
    .operands = "[-- WORD...]",
    .summary = "Serve a debugger's client that has come through ssh",
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .passes_rest_on = true,
    .run = relay,
};
