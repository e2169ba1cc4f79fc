#include "model/mpi/polling.h"

#include "base/containers.h"
#include "base/text.h"

enum {
    SHORTEST_POLLING_MS = 1000,
    /* The model stops listing a thread's polls beyond this many. */
    MOST_POLLS = 4096,
    /* What an empty loop and the probe may take for each poll. */
    IDLE_LOOP_NS = 500,
    IDLE_SCRIPT_LOOP_NS = 5000,
    IDLE_NS_PER_REQUEST = 50,
};

bool thread_is_polling(const struct mpi_thread *thread)
{
    return thread->stream->seen.is_polling && arrlen(thread->polls) > 0;
}

static bool is_in_script(const struct site *site)
{
    FOR_EACH (frame, site->frames) {
        if (frame->script_function)
            return true;
    }
    return false;
}

/* The probe reads a call's list of requests before it starts the call's clock. */
static uint64_t idle_ns_per_poll(const struct mpi_thread *thread)
{
    uint64_t listed = 0;
    FOR_EACH (poll, thread->polls)
        listed += poll_needs_all(poll) || operation_is(&poll->operation, TRAIT_ANY);
    uint64_t loop_ns = is_in_script(thread->polls[0].operation.site) ? IDLE_SCRIPT_LOOP_NS : IDLE_LOOP_NS;
    return loop_ns + listed * IDLE_NS_PER_REQUEST;
}

static bool has_read_clock(const struct mpi_thread *thread)
{
    FOR_EACH (site, thread->stream->sites) {
        if (*site && text_equal((*site)->function, "MPI_Wtime"))
            return true;
    }
    return false;
}

enum polling_manner polling_manner_of(const struct mpi_thread *thread)
{
    const struct stream_state *seen = &thread->stream->seen;
    if (!thread_is_polling(thread) || !seen->polls_are_measured)
        return POLLS_UNJUDGED;
    if (seen->work_per_poll_ns > idle_ns_per_poll(thread))
        return POLLS_BESIDE_WORK;
    if (seen->queries_between_polls && has_read_clock(thread))
        return POLLS_BY_THE_CLOCK;
    return seen->quiet_ms < SHORTEST_POLLING_MS || arrlen(thread->polls) > MOST_POLLS ? POLLS_UNJUDGED
                                                                                      : POLLS_IDLY;
}

bool poll_needs_all(const struct poll *poll)
{
    return text_equal(poll->operation.site->function, "MPI_Testall");
}
