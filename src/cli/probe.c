#include <string.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/exit_status.h"
#include "base/mpi_family.h"
#include "base/text.h"
#include "cli/command.h"
#include "launch/installation.h"
#include "launch/probes/probe_build.h"
#include "launch/probes/probe_shelf.h"

enum {
    MPICC,
    CC
};

static const struct option_spec OPTIONS[] = {
    [MPICC] = {"mpicc", 0, "PATH", "mpicc", "with build: the MPI's C compiler wrapper"},
    [CC] = {"cc", 0, "PATH", NULL, "with build: a GCC or Clang to use instead of the wrapper's compiler"},
};

static int build(const struct arguments *arguments)
{
    for (size_t row = 0; row < COUNT_OF(OPTIONS); row++) {
        if (text_equal(arguments->values[row], ""))
            return usage_error(arguments->command, "--%s takes the path or the name of a compiler, not ''",
                               OPTIONS[row].name);
    }
    struct error err;
    if (probe_build(arguments->values[MPICC], arguments->values[CC], &err) == 0)
        return 0;
    tell_user("%s", err.text);
    return EXIT_PARLENS_FAILED;
}

static int list(void)
{
    static const char ROW[] = "%-10s%s\n";
    for (size_t i = 0; i < MPI_FAMILY_COUNT; i++) {
        char *path = installed_library(MPI_FAMILIES[i].name);
        if (access(path, R_OK) == 0)
            printf(ROW, "built-in", MPI_FAMILIES[i].title);
        free(path);
    }
    struct probe_record *records = probe_shelf_list();
    FOR_EACH (record, records) {
        char *description = probe_record_describe(record);
        printf(ROW, record->state == PROBE_READY ? "ready" : "stale", description);
        free(description);
    }
    probe_records_free(records);
    return 0;
}

static int probe(const struct arguments *arguments)
{
    const char *action = arguments->operands[0];
    if (!action)
        return usage_error(arguments->command, "say build or list");
    if (strcmp(action, "build") != 0 && strcmp(action, "list") != 0)
        return usage_error(arguments->command, "probe takes build or list, not '%s'", action);
    if (arguments->operand_count > 1)
        return usage_error(arguments->command, "unexpected '%s'; name a compiler wrapper with --mpicc",
                           arguments->operands[1]);
    return strcmp(action, "build") == 0 ? build(arguments) : list();
}

const struct command PROBE_COMMAND = {
    .name = "probe",
    .operands = "build|list",
    .summary = "Build a probe for another MPI, or list the probes",
    .details = "Example:\n"
               "  parlens probe build --mpicc /opt/mpich/bin/mpicc\n\n"
               "A probe is the part of Parlens that runs in the ranks. Yours are kept in\n"
               "$PARLENS_PROBE_DIR, or else in parlens/probes under $XDG_DATA_HOME or\n"
               "~/.local/share. Every node must see that folder.\n"
               "The exit status is 125 if a build fails.\n",
    .options = OPTIONS,
    .option_count = COUNT_OF(OPTIONS),
    .run = probe,
};
