#include "model/node_notes.h"

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"

static const uint64_t LAST_FAULT_WITHIN_NS = UINT64_C(2) * NANOSECONDS_PER_SECOND;

static void name_node(struct run *run, struct node *node, const struct note *note)
{
    char *host = text_printable(run_note_text(run, note));
    node->host = host ? run_intern(run, host) : node->host;
    node->transport = (enum node_transport)(note_value(note, 1) % TRANSPORT_KINDS);
    free(host);
}

/* When the process's own last words say that it ended, or 0. It may have survived an earlier fault. */
static uint64_t time_of_last_words(const struct run *run, const struct process *process, uint64_t heard_ns)
{
    const struct caught_signal *fault = &process->fault;
    const struct stream *struck = fault->stream ? run_find_stream(run, fault->stream) : NULL;
    if (process->exit.stack)
        return process->exit.time;
    bool went_on = struck && struck->entries > fault->entries;
    return fault->number && !went_on && heard_ns && fault->time + LAST_FAULT_WITHIN_NS > heard_ns
               ? fault->time
               : 0;
}

/* Slurm kills an agent along with its last rank, whose end nobody then witnesses. */
static void lose_node(const struct run *run, struct node *node, const struct note *note)
{
    node->is_lost = note_value(note, 1);
    node->last_heard_ms = note_value(note, 2);
    FOR_EACH (each, node->processes) {
        struct process *process = *each;
        uint64_t time = node->is_lost ? time_of_last_words(run, process, note_value(note, 3)) : 0;
        if (process->end.order == 0 && process->stop == STOP_NONE)
            process->end = (struct process_end){.happened = time != 0, .time = time};
    }
}

/* Silence is counted up to the moment when the root asked, so that it is the same moment on every node. */
static void date_look(const struct node *node, const struct note *note)
{
    bool is_current = note_value(note, 1);
    uint64_t delay_ms = note_value(note, 2);
    FOR_EACH (process, node->processes) {
        /* It stays as it was last seen. */
        if ((*process)->stop != STOP_NONE || (*process)->end.happened)
            continue;
        if (!is_current)
            process_forget_look(*process);
        FOR_EACH (stream, (*process)->streams) {
            struct stream_state *seen = &(*stream)->seen;
            seen->quiet_ms = seen->quiet_ms > delay_ms ? seen->quiet_ms - delay_ms : 0;
        }
    }
}

bool node_note_apply(struct run *run, const struct note *note)
{
    if (note->type < NOTE_NODE || note->type > NOTE_NODE_CLOCK)
        return false;
    if (note_value(note, 0) >= MAX_NODES)
        return true;
    struct node *node = run_node(run, (uint32_t)note_value(note, 0));
    if (note->type == NOTE_NODE) {
        name_node(run, node, note);
    } else if (note->type == NOTE_NODE_LOST && node->number == ROOT_NODE) {
        for (ptrdiff_t far = 1; far < arrlen(run->nodes); far++)
            lose_node(run, run->nodes[far], note);
    } else if (note->type == NOTE_NODE_LOST) {
        lose_node(run, node, note);
    } else if (note->type == NOTE_NODE_LOOKED) {
        date_look(node, note);
    } else {
        node->clock_offset_ns = varint_to_signed(note_value(note, 1));
        node->clock_is_measured = note_value(note, 2) != 0;
        node->clock_error_ns = node->clock_is_measured ? note_value(note, 2) - 1 : UNMEASURED_CLOCK_ERROR_NS;
    }
    return true;
}
