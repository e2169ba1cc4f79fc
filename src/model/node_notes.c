#include "model/node_notes.h"

#include "base/containers.h"
#include "base/text.h"

static void name_node(struct run *run, struct node *node, const struct note *note)
{
    char *host = text_printable(run_note_text(run, note));
    node->host = host ? run_intern(run, host) : node->host;
    node->transport = (enum node_transport)(note_value(note, 1) % TRANSPORT_KINDS);
    free(host);
}

/* Slurm kills an agent along with its last rank, whose end is then known from the rank's own last words. */
static void lose_node(struct node *node, const struct note *note)
{
    node->is_lost = note_value(note, 1);
    node->last_heard_ms = note_value(note, 2);
    FOR_EACH (each, node->is_lost ? node->processes : NULL) {
        struct process *process = *each;
        uint64_t time = process->exit.stack ? process->exit.time : process->fault.time;
        if (!process->end.happened && process->stop == STOP_NONE && time)
            process->end = (struct process_end){.happened = true, .time = time};
    }
}

/* Silence is counted up to the moment when the root asked, so that it is the same moment on every node. */
static void date_look(const struct node *node, const struct note *note)
{
    bool is_current = note_value(note, 1);
    uint64_t delay_ms = note_value(note, 2);
    FOR_EACH (process, node->processes) {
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
            lose_node(run->nodes[far], note);
    } else if (note->type == NOTE_NODE_LOST) {
        lose_node(node, note);
    } else if (note->type == NOTE_NODE_LOOKED) {
        date_look(node, note);
    } else {
        node->clock_offset_ns = varint_to_signed(note_value(note, 1));
        node->clock_is_measured = note_value(note, 2) != 0;
        node->clock_error_ns = node->clock_is_measured ? note_value(note, 2) - 1 : UNMEASURED_CLOCK_ERROR_NS;
    }
    return true;
}
