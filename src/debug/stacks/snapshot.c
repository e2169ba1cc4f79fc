#include "debug/stacks/snapshot.h"

#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "base/text_list.h"

static void job_free(struct job_stacks *job)
{
    free(job->key);
    texts_free(job->programs);
    stack_tree_free(&job->tree);
    stack_tree_free(&job->other_threads);
    arrfree(job->busy);
    hmfree(job->homes);
    FOR_EACH (missing, job->missing) {
        free(missing->reason);
        arrfree(missing->ranks);
    }
    arrfree(job->missing);
}

void snapshot_free(struct snapshot *snapshot)
{
    FOR_EACH (job, snapshot->jobs)
        job_free(job);
    arrfree(snapshot->jobs);
    texts_free(snapshot->hosts);
    texts_free(snapshot->leads);
    FOR_EACH (node, snapshot->silent_nodes) {
        free(node->host);
        free(node->reason);
    }
    arrfree(snapshot->silent_nodes);
    *snapshot = (struct snapshot){0};
}

struct job_stacks *snapshot_job(struct snapshot *snapshot, const char *key)
{
    FOR_EACH (job, snapshot->jobs) {
        if (strcmp(job->key, key) == 0)
            return job;
    }
    struct job_stacks job = {
        .key = text_copy(key), .tree = stack_tree_create(), .other_threads = stack_tree_create()};
    arrput(snapshot->jobs, job);
    return &arrlast(snapshot->jobs);
}

void job_add_home(struct job_stacks *job, struct rank_home home)
{
    hmput(job->homes, home.rank, home);
    if (job->size <= home.rank)
        job->size = home.rank + 1;
}

const struct rank_home *job_home_of(const struct job_stacks *job, int rank)
{
    struct home_by_rank *homes = job->homes;
    ptrdiff_t index = homes ? hmgeti(homes, rank) : -1;
    return index < 0 ? NULL : &homes[index].value;
}

void job_add_missing(struct job_stacks *job, int rank, const char *reason)
{
    ptrdiff_t index = 0;
    while (index < arrlen(job->missing) && strcmp(job->missing[index].reason, reason) != 0)
        index++;
    if (index == arrlen(job->missing))
        arrput(job->missing, (struct missing_ranks){.reason = text_copy(reason)});
    arrput(job->missing[index].ranks, rank);
}

static void fold_job(struct job_stacks *job, const struct job_stacks *part, const char *host)
{
    for (ptrdiff_t i = 0; i < hmlen(part->homes); i++) {
        if (job_home_of(job, part->homes[i].key))
            return;
    }
    for (ptrdiff_t i = 0; i < hmlen(part->homes); i++)
        job_add_home(job, (struct rank_home){part->homes[i].key, part->homes[i].value.pid, host});
    if (job->size < part->size)
        job->size = part->size;
    job->uses_mpi |= part->uses_mpi;
    FOR_EACH (program, part->programs)
        texts_add_once(&job->programs, *program);
    stack_tree_fold(&job->tree, &part->tree);
    stack_tree_fold(&job->other_threads, &part->other_threads);
    ranks_gather(&job->busy, part->busy);
    FOR_EACH (missing, part->missing) {
        FOR_EACH (rank, missing->ranks)
            job_add_missing(job, *rank, missing->reason);
    }
}

void snapshot_fold(struct snapshot *snapshot, const struct snapshot *node)
{
    char *host = text_copy(node->hosts[0]);
    arrput(snapshot->hosts, host);
    FOR_EACH (part, node->jobs)
        fold_job(snapshot_job(snapshot, part->key), part, host);
}

bool snapshot_is_complete(const struct snapshot *snapshot)
{
    FOR_EACH (job, snapshot->jobs) {
        if (hmlen(job->homes) < job->size)
            return false;
    }
    return snapshot->jobs != NULL;
}

static int compare_texts(const void *first, const void *second)
{
    return strverscmp(*(char *const *)first, *(char *const *)second);
}

/* Each of these structures starts with the text that names it. */
#define SORT_BY_FIRST_TEXT(vector) \
    ((vector) ? qsort(vector, arrlenu(vector), sizeof *(vector), compare_texts) : (void)0)

static void settle_job(struct job_stacks *job, bool has_silent_nodes)
{
    const char *reason = has_silent_nodes
                             ? "not found on the nodes that answered"
                             : "not found: ended, not yet started, or on a host that --hosts must name";
    for (int rank = 0; rank < job->size; rank++) {
        if (!job_home_of(job, rank))
            job_add_missing(job, rank, reason);
    }
    FOR_EACH (missing, job->missing)
        ranks_settle(&missing->ranks);
    SORT_BY_FIRST_TEXT(job->missing);
    SORT_BY_FIRST_TEXT(job->programs);
    ranks_settle(&job->busy);
    stack_tree_settle(&job->tree);
    stack_tree_settle(&job->other_threads);
}

void snapshot_settle(struct snapshot *snapshot)
{
    bool any_uses_mpi = false;
    FOR_EACH (job, snapshot->jobs)
        any_uses_mpi |= job->uses_mpi;
    for (ptrdiff_t i = arrlen(snapshot->jobs) - 1; i >= 0; i--) {
        if (any_uses_mpi && !snapshot->jobs[i].uses_mpi) {
            job_free(&snapshot->jobs[i]);
            arrdelswap(snapshot->jobs, i);
        }
    }
    FOR_EACH (job, snapshot->jobs)
        settle_job(job, snapshot->silent_nodes != NULL);
    SORT_BY_FIRST_TEXT(snapshot->jobs);
    SORT_BY_FIRST_TEXT(snapshot->silent_nodes);
}
