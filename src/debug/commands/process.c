/* process: where a rank runs. */
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/mpi/standing.h"
#include "debug/session/wording.h"
#include "debug/stacks/process_table.h"

static int process(struct invocation *invocation, struct error *err)
{
    int rank = named_rank(invocation, "process 2", err);
    if (rank < 0)
        return -1;
    const struct process *found = job_process(session_job(invocation->session), rank);
    if (!found)
        return fail(err, "rank %d has not been seen yet", rank);
    if (found->end.happened)
        return fail(err, "rank %d has ended", rank);
    const char *host = found->node->host ? found->node->host : own_host_name();
    text_append(&invocation->text, "Rank %d is process %d on %s.\n", rank, found->pid, host);
    json_object_update_new(invocation->data, json_pack("{s:i, s:o, s:i}", "rank", rank, "host",
                                                       json_of_text(host), "pid", found->pid));
    return 0;
}

const struct debug_command PROCESS_DEBUG_COMMAND = {
    .name = "process",
    .usage = "RANK",
    .summary = "tell a rank's host and process id",
    .states = JOB_LIVE,
    .models = FOR_ANY_MODEL,
    .run = process,
};
