/* why, for an MPI program: the chain of waits from a rank to its root. */
#include "base/json_file.h"
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/language/rank_ranges.h"
#include "debug/mpi/standing.h"
#include "debug/mpi/wait_chain.h"
#include "debug/session/wording.h"

/* By rank, as wait_chain_follow() takes it. */
static char **list_stops(const json_t *positions, int size)
{
    char **stops = (char **)allocate((size_t)size, sizeof *stops);
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(positions, "items"), place, entry) {
        const json_t *computation = json_object_get(entry, "item");
        const char *state = member_text(computation, "state");
        if (text_equal(state, "running"))
            continue;
        char *call = computation_words(computation);
        size_t range_place = 0;
        json_t *range = NULL;
        json_array_foreach (json_object_get(entry, "ranks"), range_place, range) {
            json_int_t last = json_integer_value(json_array_get(range, 1));
            for (json_int_t rank = json_integer_value(json_array_get(range, 0)); rank <= last && rank < size;
                 rank++)
                stops[rank] = stops[rank] ? stops[rank] : text_format("%s %s", stop_words(state), call);
        }
        free(call);
    }
    return stops;
}

static void reply_with_chain(struct invocation *invocation, const struct job *job, int rank,
                             char *const *stops)
{
    const struct root_facilities *facilities = session_facilities(invocation->session);
    struct case_file file = case_file_open(facilities->fleet->replay, facilities->sources);
    struct wait_chain chain = wait_chain_follow(&file, job, rank, stops);
    FOR_EACH (sentence, chain.sentences)
        text_append(&invocation->text, "%s\n", *sentence);
    json_object_update_new(invocation->data,
                           json_pack("{s:o, s:o, s:b}", "chain", json_from_ranks(chain.ranks), "roots",
                                     ranks_of_set(chain.roots), "cycle", chain.is_cycle));
    arrfree(chain.sentences);
    arrfree(chain.ranks);
    arrfree(chain.roots);
    diagnosis_destroy(case_file_close(&file));
}

static int why(struct invocation *invocation, struct error *err)
{
    int rank = named_rank(invocation, "why 2", err);
    if (rank < 0)
        return -1;
    json_t *positions =
        job_ask_guests(session_job(invocation->session), json_pack("{s:s}", "op", "position"), NULL);
    const struct job *job = standing_job(invocation->session, err);
    if (job) {
        char **stops = list_stops(positions, job->size);
        reply_with_chain(invocation, job, rank, stops);
        for (int each = 0; each < job->size; each++)
            free(stops[each]);
        free((void *)stops);
    }
    json_decref(positions);
    return job ? 0 : -1;
}

const struct debug_command MPI_WHY_DEBUG_COMMAND = {
    .name = "why",
    .usage = "RANK",
    .summary = "follow what a rank waits for to its root",
    .details = "The chain ends at ranks that wait for nobody, or that wait for one another.\n"
               "  why 2\n",
    .states = JOB_LIVE,
    .models = FOR_MPI,
    .run = why,
};
