#include "imagined_job.h"

#include <signal.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "log/stream_number.h"

enum {
    RANKS_PER_NODE = 64,
    STEPS_PER_REPORT = 8,
    FULL_BATCH_SIZE = 256 * 1024, /* as in the agent's journal */
    QUIET_MS = 1000,
    END_TIME = NANOSECONDS_PER_SECOND
};

struct imagined_job {
    const struct job_script *script;
    batch_taker *take;
    void *context;
    struct imagined_rank *ranks;
    int nodes;
    uint64_t *agent_positions; /* by node */
    struct batch batches[LANE_COUNT];
};

static uint32_t node_of_rank(int rank)
{
    return (uint32_t)(rank / RANKS_PER_NODE);
}

/* As its own node numbers it. */
static uint32_t local_stream(int rank)
{
    return (uint32_t)(1 + rank % RANKS_PER_NODE);
}

static void store(struct imagined_job *job)
{
    const enum lane order[] = {LANE_TIMES, LANE_EVENTS};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        struct batch *batch = &job->batches[order[i]];
        if (arrlen(batch->bytes) > 0)
            job->take(job->context, order[i], batch);
        ARRAY_CLEAR(batch->bytes);
    }
}

static void add_chunk(struct imagined_job *job, struct chunk chunk, const uint8_t *bytes, uint64_t *position)
{
    chunk.position = *position;
    chunk.size = arrlenu(bytes);
    if (chunk.size > 0)
        memcpy(batch_add(&job->batches[chunk.lane], &chunk), bytes, chunk.size);
    *position += chunk.size;
    if (arrlen(job->batches[LANE_EVENTS].bytes) + arrlen(job->batches[LANE_TIMES].bytes) > FULL_BATCH_SIZE)
        store(job);
}

static void agent_note(struct imagined_job *job, uint32_t node, enum note_type type, const uint64_t *values,
                       size_t count, const char *text)
{
    uint8_t *bytes = NULL;
    bytes_add_note(&bytes, type, values, count, text);
    add_chunk(job, (struct chunk){.stream = first_stream_of_node(node)}, bytes, &job->agent_positions[node]);
    arrfree(bytes);
}

static void drain(struct imagined_job *job, struct imagined_rank *rank)
{
    uint32_t stream = first_stream_of_node(node_of_rank(rank->rank)) + local_stream(rank->rank);
    for (enum lane lane = 0; lane < LANE_COUNT; lane++) {
        add_chunk(job, (struct chunk){.stream = stream, .process = stream, .lane = lane}, rank->lanes[lane],
                  &rank->drained[lane]);
        ARRAY_CLEAR(rank->lanes[lane]);
    }
}

static void start_rank(struct imagined_job *job, int number)
{
    uint32_t node = node_of_rank(number);
    if (number % RANKS_PER_NODE == 0) {
        char *host = text_format("node%u", node);
        agent_note(job, ROOT_NODE, NOTE_NODE,
                   VALUES(node, node == ROOT_NODE ? TRANSPORT_NONE : TRANSPORT_TCP), host);
        free(host);
    }
    agent_note(job, node, NOTE_COMMAND_LINE, VALUES(local_stream(number)), "imagined");
    rank_start(&job->ranks[number], number, job->script->ranks);
    if (job->script->pattern->set_up)
        job->script->pattern->set_up(&job->ranks[number]);
}

/* The finale counts as one more step. */
static void report_rank(struct imagined_job *job, int number, int round)
{
    const struct job_script *script = job->script;
    struct imagined_rank *rank = &job->ranks[number];
    int end = (round + 1) * STEPS_PER_REPORT - number % 2;
    if (round == 0)
        start_rank(job, number);
    for (int step = round ? end - STEPS_PER_REPORT : 0; step < end && step <= script->steps; step++) {
        if (step < script->steps)
            script->pattern->step(rank, step);
        else
            script->finale->play(rank);
    }
    drain(job, rank);
}

static void report_round(struct imagined_job *job, int round)
{
    for (int turn = 0; turn < job->nodes; turn++) {
        int first = shuffled(turn, job->nodes, round) * RANKS_PER_NODE;
        for (int number = first; number < first + RANKS_PER_NODE && number < job->script->ranks; number++)
            report_rank(job, number, round);
    }
}

static void stop_for_hang(struct imagined_job *job)
{
    agent_note(job, ROOT_NODE, NOTE_LOOK, VALUES(QUIET_MS, QUIET_MS), NULL);
    for (int rank = 0; rank < job->script->ranks; rank++) {
        uint32_t node = node_of_rank(rank);
        agent_note(job, node, NOTE_STREAM_STATE, VALUES(local_stream(rank), QUIET_MS), NULL);
        agent_note(job, node, NOTE_TASK_STATE, VALUES(local_stream(rank), (uint64_t)rank + 1, TASK_HAD_TIME),
                   NULL);
    }
    agent_note(job, ROOT_NODE, NOTE_STOP, VALUES(END_TIME, STOP_HANG), NULL);
}

static void end_ranks(struct imagined_job *job, bool has_crashed)
{
    int stray = stray_rank(job->script->ranks);
    for (int rank = 0; rank < job->script->ranks; rank++) {
        int signal = rank == stray ? SIGSEGV : SIGKILL;
        uint64_t status = has_crashed ? (uint64_t)W_EXITCODE(0, signal) : 0;
        uint64_t place = rank == stray ? 1 : local_stream(rank) + 1;
        agent_note(job, node_of_rank(rank), NOTE_ENDED,
                   VALUES(local_stream(rank), END_TIME + place, place, status + 1), NULL);
    }
    agent_note(job, ROOT_NODE, NOTE_COMMAND_END, VALUES(END_TIME, (uint64_t)W_EXITCODE(has_crashed, 0)),
               NULL);
}

void imagine_job(const struct job_script *script, batch_taker *take, void *context)
{
    struct imagined_job job = {.script = script, .take = take, .context = context};
    job.nodes = (int)node_of_rank(script->ranks - 1) + 1;
    job.ranks = allocate((size_t)script->ranks, sizeof *job.ranks);
    job.agent_positions = allocate((size_t)job.nodes, sizeof *job.agent_positions);
    for (int round = 0; round * STEPS_PER_REPORT <= script->steps + 1; round++)
        report_round(&job, round);
    if (script->finale->fate == FATE_HANGS)
        stop_for_hang(&job);
    else
        end_ranks(&job, script->finale->fate == FATE_CRASHES);
    store(&job);

    for (int rank = 0; rank < script->ranks; rank++)
        rank_free(&job.ranks[rank]);
    for (enum lane lane = 0; lane < LANE_COUNT; lane++)
        arrfree(job.batches[lane].bytes);
    free(job.agent_positions);
    free(job.ranks);
}
