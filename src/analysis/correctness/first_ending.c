#include "analysis/correctness/first_ending.h"

#include "base/clock.h"
#include "base/containers.h"

/* How late an agent may notice a death, when the node is busy, and when it is not. */
static const uint64_t LONGEST_NOTICE_NS = UINT64_C(200) * NANOSECONDS_PER_MILLISECOND;
static const uint64_t USUAL_NOTICE_NS = UINT64_C(5) * NANOSECONDS_PER_MILLISECOND;

/* From the likeliest cause to the likeliest consequence. */
enum suspicion {
    BY_PROGRAM,
    BY_LIBRARY,
    BY_DEATH, /* a kill, or a library that gave up without saying why */
    BY_OTHERS
};

static bool is_own_doing(const struct ending *ending)
{
    return ending->kind >= ENDING_FAULT || ending->kind == ENDING_UNTIMELY;
}

bool may_follow_from_network(const struct ending *ending)
{
    if (process_ran_out_of_memory(ending->process))
        return false;
    if (ending->kind == ENDING_MPI_ERROR)
        return !ending->mpi->abort.names_violation;
    return ending->kind == ENDING_KILLED || ending->kind == ENDING_DISMISSED ||
           (ending->kind == ENDING_FAULT && ending->is_inside_mpi);
}

/* MPI has no class for it that the libraries agree on. */
static bool tells_of_broken_link(const char *error)
{
    static const char *const WORDS[] = {"connect",      "socket",      "communication error",
                                        "unreachable",  "timeout",     "timed out",
                                        "process fail", "PROC_FAILED", "MPI_ERR_INTERN"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        if (strcasestr(error, WORDS[i]))
            return true;
    }
    return false;
}

static enum suspicion suspicion_of(const struct ending *ending)
{
    if (!may_follow_from_network(ending))
        return BY_PROGRAM;
    if (ending->kind == ENDING_DISMISSED || died_of_broken_pipe(ending))
        return BY_OTHERS;
    if (ending->kind == ENDING_MPI_ERROR && ending->mpi->abort.error)
        return tells_of_broken_link(ending->mpi->abort.error) ? BY_OTHERS : BY_LIBRARY;
    return ending->kind == ENDING_FAULT && ending->process->fault.code > 0 ? BY_LIBRARY : BY_DEATH;
}

static uint64_t weighted_time(const struct ending *ending, uint64_t clock_doubt_ns)
{
    enum suspicion suspicion = suspicion_of(ending);
    /* A launcher kills nobody for a rank that gives up until that rank has died. */
    bool goes_by_death =
        suspicion == BY_DEATH && ending->kind != ENDING_KILLED && ending->process->end.happened;
    uint64_t time = goes_by_death ? ending->process->end.time : ending->time;
    return time + suspicion * clock_doubt_ns + (suspicion == BY_OTHERS ? LONGEST_NOTICE_NS : 0);
}

static uint64_t clock_doubt_between(const struct ending *first, const struct ending *second)
{
    return first->process->node->clock_error_ns + second->process->node->clock_error_ns;
}

static bool precedes(const struct ending *first, const struct ending *second)
{
    if (first->process->node != second->process->node) {
        uint64_t doubt_ns = clock_doubt_between(first, second);
        return weighted_time(first, doubt_ns) < weighted_time(second, doubt_ns);
    }
    /* The agent may notice a kill long after the launcher has acted on it, so there the order of deaths
     * decides. */
    bool involves_kill = first->kind == ENDING_KILLED || second->kind == ENDING_KILLED;
    if (involves_kill && !is_own_doing(first) && !is_own_doing(second) && first->process->end.happened &&
        second->process->end.happened)
        return first->process->end.order < second->process->end.order;
    return first->time < second->time;
}

static const struct ending *earlier(const struct ending *so_far, const struct ending *next)
{
    return !so_far || (next && precedes(next, so_far)) ? next : so_far;
}

/* The first of each node's first. NULL if none qualifies. */
static const struct ending *first_of(const struct ending *endings, bool own_doing_only)
{
    const struct ending **by_node = NULL;
    FOR_EACH (ending, endings) {
        uint32_t node = ending->process->node->number;
        while (arrlenu(by_node) <= node)
            arrput(by_node, NULL);
        if (!own_doing_only || is_own_doing(ending))
            by_node[node] = earlier(by_node[node], ending);
    }
    const struct ending *first = NULL;
    FOR_EACH (candidate, by_node)
        first = earlier(first, *candidate);
    arrfree(by_node);
    return first;
}

struct ending first_ending(const struct ending *endings)
{
    const struct ending *first = first_of(endings, false);
    /* A failing status makes the launcher kill ranks, but makes none of them abort or exit. */
    const struct ending *own = first->kind == ENDING_BAD_STATUS ? first_of(endings, true) : NULL;
    return own ? *own : *first;
}

const struct ending *rival_of_kill(const struct ending *endings, const struct ending *kill)
{
    const struct ending *rival = NULL;
    FOR_EACH (ending, kill->kind == ENDING_KILLED && may_follow_from_network(kill) ? endings : NULL) {
        if (ending->kind == ENDING_KILLED && ending->signal == kill->signal &&
            ending->process->node != kill->process->node &&
            ending->time < kill->time + clock_doubt_between(ending, kill) + USUAL_NOTICE_NS)
            rival = earlier(rival, ending);
    }
    return rival;
}
