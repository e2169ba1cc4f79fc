#include "launch/nodes/far_node.h"

#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"
#include "log/stream_number.h"

enum {
    /* Time enough to miss a dead parent, to try the root, and to turn to the run directory. */
    LOST_AFTER_MS = LINK_PATIENCE_MS + JOIN_PATIENCE_MS + 3 * MILLISECONDS_PER_SECOND,
    /* Once the job is over, its ranks have waited for their events to arrive, and the user waits for the
     * report. */
    LOST_AT_END_AFTER_MS = 2500,
    NOTE_CLOCK_EVERY_MS = 10 * MILLISECONDS_PER_SECOND
};

static void note_loss(struct far_node *node, bool is_lost, struct journal *journal, uint64_t start_ms)
{
    node->is_lost = is_lost;
    uint64_t heard_ms = node->link.heard_ms > start_ms ? node->link.heard_ms - start_ms : 1;
    journal_note(journal, NOTE_NODE_LOST,
                 VALUES(node->number, is_lost, heard_ms, node->link.heard_ms * NANOSECONDS_PER_MILLISECOND),
                 NULL);
}

void far_node_lose(struct far_node *node, struct journal *journal, uint64_t start_ms)
{
    if (!node->is_lost && !node->label.is_last)
        note_loss(node, true, journal, start_ms);
}

void far_node_update(struct far_node *node, const struct tree_node *link, struct journal *journal,
                     uint64_t start_ms)
{
    bool was_heard = link->heard_ms != node->link.heard_ms;
    node->link = *link;
    if (!node->is_named || node->noted_transport != link->transport)
        journal_note(journal, NOTE_NODE, VALUES(node->number, link->transport), link->host);
    node->is_named = true;
    node->noted_transport = link->transport;
    bool is_hurried = node->job_is_over && link->transport == TRANSPORT_TCP;
    if (node->is_lost && was_heard)
        note_loss(node, false, journal, start_ms);
    else if (clock_milliseconds() - link->heard_ms > (is_hurried ? LOST_AT_END_AFTER_MS : LOST_AFTER_MS))
        far_node_lose(node, journal, start_ms);
}

static void note_clock(struct far_node *node, const struct clock_reading *clock, struct journal *journal)
{
    uint64_t now_ms = clock_milliseconds();
    const struct clock_reading *noted = &node->noted_clock;
    bool is_far_better = clock->is_measured && (!noted->is_measured || 2 * clock->error_ns < noted->error_ns);
    if (node->clock_noted_ms && now_ms - node->clock_noted_ms < NOTE_CLOCK_EVERY_MS && !is_far_better)
        return;
    node->noted_clock = *clock;
    node->clock_noted_ms = now_ms;
    journal_note(journal, NOTE_NODE_CLOCK,
                 VALUES(node->number, varint_from_signed(clock->offset_ns),
                        clock->is_measured ? clock->error_ns + 1 : 0),
                 NULL);
}

static bool take_batch(struct far_node *node, struct cursor in, struct journal *journal)
{
    while (in.at < in.end) {
        struct chunk chunk;
        if (!batch_next(&in, &chunk) || chunk.stream >= STREAMS_PER_FAR_NODE ||
            chunk.process >= STREAMS_PER_FAR_NODE)
            return false;
        while (arrlenu(node->event_ms) <= chunk.stream)
            arrput(node->event_ms, 0);
        node->event_ms[chunk.stream] = node->parcel_ms;
        chunk.stream += first_stream_of_node(node->number);
        chunk.process += first_stream_of_node(node->number);
        memcpy(batch_add(&journal->batches[chunk.lane], &chunk), chunk.bytes, chunk.size);
    }
    return true;
}

/* A hole in a thread's stream shows by itself, but not one in the agent's, nor one at a stream's end. */
static void give_up_record(const struct far_node *node, struct journal *journal)
{
    char *host = text_printable(node->link.host);
    char *gap = text_format("some events from node %s were damaged on their way", host);
    journal_note(journal, NOTE_TROUBLE, NULL, 0, gap);
    for (uint32_t stream = 1; stream < arrlenu(node->event_ms); stream++)
        journal_note(journal, NOTE_UNRECORDED, VALUES(first_stream_of_node(node->number) + stream), NULL);
    free(gap);
    free(host);
}

void far_node_take_parcel(struct far_node *node, const struct tree_event *event, struct journal *journal,
                          struct current_look look)
{
    struct batch batches[LANE_COUNT] = {0};
    node->parcel_ms = clock_milliseconds();
    note_clock(node, &event->clock, journal);
    bool is_sound = parcel_unpack(bytes_cursor(event->body), &node->label, batches);
    for (size_t lane = 0; lane < LANE_COUNT; lane++) {
        is_sound = is_sound && take_batch(node, bytes_cursor(batches[lane].bytes), journal);
        arrfree(batches[lane].bytes);
    }
    if (!is_sound)
        give_up_record(node, journal);
    if (node->label.look)
        journal_note(journal, NOTE_NODE_LOOKED,
                     VALUES(node->number, node->label.look == look.number, node->parcel_ms - look.asked_ms),
                     NULL);
}

uint64_t far_node_quiet_ms(const struct far_node *node, uint32_t stream)
{
    uint32_t local = stream - first_stream_of_node(node->number);
    bool is_known = !node->is_lost && local < arrlenu(node->event_ms) && node->event_ms[local];
    return is_known ? node->parcel_ms - node->event_ms[local] : 0;
}

struct process **far_node_processes(const struct far_node *node, const struct run *run)
{
    return node->number < arrlenu(run->nodes) ? run->nodes[node->number]->processes : NULL;
}
