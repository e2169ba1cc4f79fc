/* lifecycle: calls outside MPI's lifetime. An exit without MPI_Finalize is one of the endings in failures.c.
 */
#include "analysis/correctness/lifecycle.h"

#include <sys/wait.h>

#include "analysis/checks.h"
#include "analysis/places.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"

struct untimely_call untimely_call_of(const struct mpi_process *process)
{
    if (!process || process->uses_sessions || process->process->is_unrecorded)
        return (struct untimely_call){0};
    if (process->untimely.site)
        return process->untimely;
    /* This library does not allow the call there, if the process exited inside it. */
    const struct process_end *end = &process->process->end;
    bool exited = process->process->exit.stack || (end->has_status && WIFEXITED(end->wait_status));
    return end->happened && exited ? process->unfinished_untimely : (struct untimely_call){0};
}

static void describe(struct case_file *file, struct finding *finding, struct untimely_call call,
                     const int *ranks)
{
    const char *who = phrase(file, "%s %s %s", phrase_ranks(file, ranks), for_ranks(ranks, "calls", "call"),
                             place_of(file, call.site)->call);
    if (call.phase == PHASE_BEFORE_INIT) {
        finding->message = text_format("%s before MPI_Init", who);
        finding->fix = text_copy("call MPI_Init first; constructors of global objects run before main.");
    } else if (call.phase == PHASE_OPEN || call.site->kind == KIND_FINALIZE) {
        finding->message = text_format("%s a second time", who);
        finding->fix =
            text_copy("call it once; MPI_Initialized and MPI_Finalized say whether that has happened.");
    } else {
        finding->message = text_format("%s after MPI_Finalize", who);
        finding->fix =
            text_copy("move the call before MPI_Finalize; exit handlers and destructors may run after it.");
    }
}

static bool same_fault(struct case_file *file, const struct mpi_process *process, struct untimely_call call)
{
    struct untimely_call own = untimely_call_of(process);
    return own.site && own.phase == call.phase && same_place(file, own.site, call.site);
}

static void report(struct case_file *file, struct untimely_call call)
{
    struct finding *finding = diagnosis_add_finding(file->diagnosis, FINDING_LIFECYCLE);
    FOR_EACH (process, file->mpi->processes) {
        if (same_fault(file, *process, call))
            locations_add(file, &finding->locations, untimely_call_of(*process).site, (*process)->rank, NULL);
    }
    describe(file, finding, call, finding->locations[0].ranks);
    FOR_EACH (process, file->mpi->processes) {
        const struct site *boundary =
            call.phase == PHASE_AFTER_FINALIZE ? (*process)->finalize : (*process)->init;
        if (boundary && same_fault(file, *process, call))
            locations_add(file, &finding->locations, boundary, (*process)->rank,
                          call.phase == PHASE_BEFORE_INIT ? "comes later" : "came earlier");
    }
}

void check_lifecycle(struct case_file *file)
{
    const struct mpi_process **reported = NULL;
    FOR_EACH (process, file->mpi->processes) {
        struct untimely_call call = untimely_call_of(*process);
        bool is_new = call.site != NULL;
        FOR_EACH (earlier, is_new ? reported : NULL)
            is_new &= !same_fault(file, *earlier, call);
        if (is_new) {
            report(file, call);
            arrput(reported, *process);
        }
    }
    arrfree(reported);
}
