#include "debug/mpi/standing.h"

#include "base/text.h"
#include "debug/language/rank_ranges.h"

const struct job *standing_job(struct session *session, struct error *err)
{
    const struct root_facilities *facilities = session_facilities(session);
    diagnosis_destroy(facilities->judge(facilities->supervisor));
    struct debug_job *job = session_job(session);
    for (int rank = 0; rank < job_size(job); rank++) {
        const struct process *process = job_process(job, rank);
        const struct mpi_process *mpi = process ? process->model_state : NULL;
        if (mpi && mpi->job)
            return mpi->job;
    }
    fail(err, "no rank has come back from MPI_Init yet; `where` shows what they do");
    return NULL;
}

static int last_rank(const json_t *ranks)
{
    return (int)json_integer_value(json_array_get(json_array_get(ranks, json_array_size(ranks) - 1), 1));
}

json_t *named_ranks(const struct invocation *invocation, const char *example, struct error *err)
{
    if (!*invocation->words == !invocation->ranks) {
        fail(err, "name the rank%s, as in `%s`", invocation->ranks ? " only once" : "", example);
        return NULL;
    }
    json_t *ranks = invocation->ranks ? json_deep_copy(invocation->ranks) : NULL;
    char *words = ranks ? NULL : session_expand(invocation->session, invocation->words, err);
    if (words)
        ranks = ranks_parse(words, err);
    free(words);
    int size = job_size(session_job(invocation->session));
    if (ranks && size > 0 && last_rank(ranks) >= size) {
        fail(err, "there is no rank %d; the last is %d", last_rank(ranks), size - 1);
        json_decref(ranks);
        return NULL;
    }
    return ranks;
}

int named_rank(const struct invocation *invocation, const char *example, struct error *err)
{
    json_t *ranks = named_ranks(invocation, example, err);
    if (!ranks)
        return -1;
    int rank = ranks_count(ranks) == 1 ? last_rank(ranks) : fail(err, "name one rank, as in `%s`", example);
    json_decref(ranks);
    return rank;
}

const char *stop_words(const char *state)
{
    if (text_equal(state, "held"))
        return "held before";
    if (text_equal(state, "broken"))
        return "stopped at a fatal error in";
    return text_equal(state, "done") ? "paused after" : "paused before";
}

json_t *ranks_of_set(const int *set)
{
    json_t *ranks = json_array();
    for (ptrdiff_t first = 0, last = 0; first < arrlen(set); first = ++last) {
        while (last + 1 < arrlen(set) && set[last + 1] == set[last] + 1)
            last++;
        json_array_append_new(ranks, json_pack("[i, i]", set[first], set[last]));
    }
    return ranks;
}
