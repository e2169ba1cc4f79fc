#include <errno.h>
#include <parlens/flow.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/byte_size.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/error.h"
#include "base/exit_status.h"
#include "base/flow_settings.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/luna_start.h"
#include "cli/option_values.h"
#include "debug/assertions/assertion.h"
#include "debug/commands/table.h"
#include "debug/session/root.h"
#include "launch/job.h"
#include "launch/launcher.h"
#include "launch/nodes/orders.h"
#include "launch/probes/probe_shelf.h"
#include "launch/program.h"
#include "launch/run_request.h"
#include "model/mpi/world.h"
#include "report/report.h"

enum {
    RANKS,
    OUTPUT,
    TIMEOUT,
    STALL_AFTER,
    ON_DEADLOCK,
    MPI,
    FAIL_ON,
    SUPPRESSIONS,
    ASSERT,
    DIAL,
    GUARD,
    THOROUGH,
    MAX_SIZE,
    TRANSPORT,
    FAN_OUT,
    THREADS,
    MEMORY_LIMIT,
    DEFINE,
    CPP_DIR,
    CPP_SOURCE,
    BUILD_ONLY,
    COLOR
};
enum {
    DECIMAL = 10,
    LEAST_MAX_SIZE = 1024 * 1024,
    LEAST_MEMORY_LIMIT = 1024 * 1024,
    WIDEST_FAN_OUT = 1024,
};

static const struct option_spec OPTIONS[] = {
    [RANKS] = {"ranks", 'n', "N", NULL, "start N ranks with the mpiexec of the program's own MPI"},
    [OUTPUT] = {"output", 'o', "DIR", NULL,
                "the run directory, new or empty (default: parlens-PROGRAM-DATE-TIME)"},
    [TIMEOUT] = {"timeout", 0, "SECONDS", NULL,
                 "end the job after this long, and say where each rank stands"},
    [STALL_AFTER] = {"stall-after", 0, "SECONDS", "10", "warn of a rank that holds others up for this long"},
    [ON_DEADLOCK] = {"on-deadlock", 0, "kill|hold", "kill",
                     "end a deadlocked job, or keep it for a debugger"},
    [MPI] = {"mpi", 0, "openmpi|mpich", NULL,
             "with -n: the MPI, for a dataflow program or where a script hides it"},
    [FAIL_ON] = {"fail-on", 0, "error|warning|advice|never", "error",
                 "exit with 66 for a finding this grave or worse"},
    [SUPPRESSIONS] = {"suppressions", 0, "FILE", NULL, "set aside the findings that match a rule in FILE"},
    [ASSERT] = {"assert", 0, "CONDITION", NULL,
                "report an error if it does not hold, as in 'x[*] < 50' or 'a before b'"},
    [DIAL] = {"dial", 0, "FILE", NULL, "hand the job, before its start, to `parlens debug --listen FILE`"},
    [GUARD] = {"guard", 0, NULL, NULL, "catch the line that touches a pending nonblocking buffer (slow)"},
    [THOROUGH] = {"thorough", 0, NULL, NULL, "compare ranks over the whole run, however long that takes"},
    [TRANSPORT] = {"transport", 0, "auto|tcp|directory", "auto",
                   "how other nodes report: over TCP, through the run directory, or as they can"},
    [FAN_OUT] = {"fan-out", 0, "N", "32", "how many nodes report straight to each node"},
    [MAX_SIZE] = {"max-size", 0, "SIZE", "1G",
                  "keep the run directory within SIZE, from 1M up, or unlimited"},
    [THREADS] = {"threads", 0, "N", NULL,
                 "dataflow: threads in each rank (default: its share of the node's cores)"},
    [MEMORY_LIMIT] = {"memory-limit", 0, "SIZE", NULL,
                      "dataflow: stop a rank whose graph outgrows SIZE (default: " FLOW_DEFAULT_MEMORY_LIMIT
                      ")"},
    [DEFINE] = DEFINE_OPTION,
    [CPP_DIR] = {"cpp-dir", 0, "DIR[:DIR...]", NULL, "look for a LuNA program's user code in DIR too"},
    [CPP_SOURCE] = {"cpp-source", 0, "FILE[:FILE...]", NULL, "link this C++ or C file into a LuNA program"},
    [BUILD_ONLY] = {"build-only", 0, NULL, NULL,
                    "build a LuNA program, print its executable's path, and stop"},
    [COLOR] = COLOR_OPTION,
};

/* In one write, so that the job's own output cannot break into it. */
static void write_to_error_output(report_writer *write_report, const struct run_request *request,
                                  const struct diagnosis *diagnosis)
{
    char *text = NULL;
    size_t size = 0;
    FILE *page = open_memstream(&text, &size);
    if (diagnosis->findings || diagnosis->standing)
        fputc('\n', page);
    write_report(page, diagnosis, (struct report_style){.uses_color = request->uses_color});
    fclose(page);
    fwrite(text, 1, size, stderr);
    free(text);
}

static void show_stalls(const struct run_request *request, struct diagnosis *stalls)
{
    policy_apply(&request->policy, stalls);
    if (!stalls->findings)
        return;
    write_to_error_output(report_text_findings, request, stalls);
    tell_user("the job goes on; Ctrl-C ends it with a report");
}

static void show_verdict(const struct run_request *request, struct diagnosis *diagnosis)
{
    policy_apply(&request->policy, diagnosis);
    write_to_error_output(report_text, request, diagnosis);
    struct error err;
    if (policy_save(&request->policy, request->folder, &err) < 0)
        tell_user("%s", err.text);
    tell_user("the run is stored in %s", request->folder);
}

static bool parse_max_size(const struct arguments *arguments, uint64_t *bytes)
{
    const char *text = arguments->values[MAX_SIZE];
    if (strcmp(text, "unlimited") == 0 || (byte_size_parse(text, bytes) && *bytes >= LEAST_MAX_SIZE))
        return true;
    usage_error(arguments->command,
                "--max-size takes a size of at least 1M, such as 500M or 2G, or 'unlimited', not '%s'", text);
    return false;
}

static bool parse_ranks(const struct arguments *arguments, int *ranks)
{
    const char *text = arguments->values[RANKS];
    if (!text)
        return true;
    char *end = NULL;
    long number = strtol(text, &end, DECIMAL);
    if (*end || number < 1 || number > MAX_RANKS) {
        usage_error(arguments->command, "-n takes a number of ranks from 1 to %d, not '%s'", MAX_RANKS, text);
        return false;
    }
    if (is_launcher(arguments->operands[0])) {
        usage_error(arguments->command, "%s is a launcher, so leave out Parlens's own -n",
                    arguments->operands[0]);
        return false;
    }
    *ranks = (int)number;
    return true;
}

/* The runtime reads these from the environment, in which the user may also have put them. */
static bool export_flow_settings(const struct arguments *arguments)
{
    int threads = 0;
    if (!parse_count(arguments, THREADS, PARLENS_FLOW_MAX_THREADS, &threads))
        return false;
    const char *limit = arguments->values[MEMORY_LIMIT];
    uint64_t bytes = 0;
    if (limit && (!byte_size_parse(limit, &bytes) || bytes < LEAST_MEMORY_LIMIT)) {
        usage_error(arguments->command,
                    "--memory-limit takes a size of at least 1M, such as 500M or 8G, not '%s'", limit);
        return false;
    }
    if (threads)
        setenv(FLOW_THREADS_VARIABLE, arguments->values[THREADS], true);
    if (limit)
        setenv(FLOW_MEMORY_LIMIT_VARIABLE, limit, true);
    return true;
}

static bool check_luna_options(const struct arguments *arguments, bool is_luna)
{
    static const size_t ROWS[] = {DEFINE, CPP_DIR, CPP_SOURCE, BUILD_ONLY};
    for (size_t i = 0; i < COUNT_OF(ROWS) && !is_luna; i++) {
        if (arguments->values[ROWS[i]]) {
            usage_error(arguments->command, "--%s is for a LuNA program, and the command runs no .fa file",
                        OPTIONS[ROWS[i]].name);
            return false;
        }
    }
    return true;
}

/* Behind a launcher, the program is the first argument that can be run. */
static const char *program_name(char *const *command)
{
    ptrdiff_t luna_place = luna_program_place(command);
    if (luna_place >= 0)
        return path_leaf(command[luna_place]);
    for (char *const *word = command + 1; is_launcher(command[0]) && *word; word++) {
        if (program_kind_of(*word) != PROGRAM_OTHER && access(*word, X_OK) == 0)
            return path_leaf(*word);
    }
    return path_leaf(command[0]);
}

static char *default_folder(char *const *command)
{
    char stamp[sizeof "20000101-000000"];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime(&(time_t){time(NULL)}));
    char *folder = text_format("parlens-%s-%s", program_name(command), stamp);
    /* Runs that start in the same second must not meet. */
    if (mkdir(folder, ACCESSPERMS) < 0 && errno == EEXIST)
        text_append(&folder, "-%d", getpid());
    return folder;
}

static int run_luna(const struct arguments *arguments, struct run_request *request)
{
    struct luna_start start = {.place = luna_program_place(request->command),
                               .definitions = arguments->lists[DEFINE],
                               .folders = arguments->lists[CPP_DIR],
                               .sources = arguments->lists[CPP_SOURCE],
                               .only_builds = arguments->values[BUILD_ONLY] != NULL};
    int status = luna_start_prepare(&start, request);
    if (status == 0 && arguments->values[BUILD_ONLY])
        puts(request->command[start.place]);
    else if (status == 0)
        status = run_job(request);
    luna_start_free(&start);
    return status;
}

static bool check_assertions(const struct arguments *arguments)
{
    struct error err;
    FOR_EACH (text, arguments->lists[ASSERT]) {
        if (assertion_check_syntax(*text, &err) < 0) {
            usage_error(arguments->command, "--assert '%s': %s", *text, err.text);
            return false;
        }
    }
    return true;
}

static int run_with_debugger(const struct arguments *arguments, struct run_request *request, bool is_luna)
{
    struct session *session = session_create((struct session_plan){.commands = &DEBUG_COMMANDS,
                                                                   .contact_path = arguments->values[DIAL],
                                                                   .assertions = arguments->lists[ASSERT],
                                                                   .set_assertion = assertion_set_for_run});
    request->companion = session_companion(session);
    int status = is_luna ? run_luna(arguments, request) : run_job(request);
    session_destroy(session);
    return status;
}

static int run(const struct arguments *arguments)
{
    if (arguments->operand_count == 0)
        return usage_error(arguments->command, "name the program to run");
    struct run_request request = {.command = arguments->operands,
                                  .holds_on_deadlock = strcmp(arguments->values[ON_DEADLOCK], "hold") == 0,
                                  .transport = transport_choice_named(arguments->values[TRANSPORT]),
                                  .is_thorough = arguments->values[THOROUGH] != NULL,
                                  .policy.fail_on = threshold_named(arguments->values[FAIL_ON]),
                                  .show_stalls = show_stalls,
                                  .show_verdict = show_verdict,
                                  .uses_color = wants_color(arguments->values[COLOR], stderr)};
    bool is_luna = luna_program_place(request.command) >= 0;
    if (!check_luna_options(arguments, is_luna) || !export_flow_settings(arguments) ||
        !parse_ranks(arguments, &request.ranks) || !parse_seconds(arguments, TIMEOUT, &request.timeout_ms) ||
        !parse_seconds(arguments, STALL_AFTER, &request.stall_ms) ||
        !parse_max_size(arguments, &request.max_size) ||
        !parse_count(arguments, FAN_OUT, WIDEST_FAN_OUT, &request.fan_out) || !check_assertions(arguments))
        return EXIT_USAGE;
    if (arguments->values[OUTPUT] && !arguments->values[OUTPUT][0])
        return usage_error(arguments->command, "-o takes the name of a directory");
    if (arguments->values[MPI])
        request.family = mpi_family_named(arguments->values[MPI]);
    if (!read_suppressions(arguments->values[SUPPRESSIONS], &request.policy))
        return EXIT_USAGE;
    job_set_guard(arguments->values[GUARD] != NULL);
    probe_shelf_export();

    char *chosen = arguments->values[OUTPUT] ? NULL : default_folder(request.command);
    request.folder = chosen ? chosen : arguments->values[OUTPUT];
    int status = run_with_debugger(arguments, &request, is_luna);
    if (chosen)
        rmdir(chosen);
    free(chosen);
    policy_free(&request.policy);
    return status;
}

const struct command RUN_COMMAND = {
    .name = "run",
    .operands = "[--] PROGRAM [ARG...]",
    .summary = "Run an MPI or LuNA program and report its errors, hang or crash",
    .details = "Examples:\n"
               "  parlens run -n 4 ./app\n"
               "  parlens run -- mpiexec -n 4 ./app\n"
               "  parlens run -n 4 program.fa 1000\n"
               "  parlens run --fail-on warning --suppressions parlens.supp -- ctest -j2\n\n"
               "The program keeps its input and output; the report goes to standard error.\n"
               "Exit status: 66 for a finding at or above --fail-on; else 124 after --timeout, or 128 plus "
               "the signal\n"
               "that ended the run; else the program's own, but never 0 after a deadlock or a crash. 125 if "
               "Parlens\n"
               "failed or checked nothing, 126 and 127 as in the shell, 2 for a usage error.\n",
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .passes_rest_on = true,
    .run = run,
};
