/* The root's view of a far node. Its parcels go into the root's journal, with the streams renumbered. */
#pragma once

#include "agent/journal.h"
#include "agent/parcel.h"
#include "model/run.h"
#include "tree/root.h"

struct far_node {
    uint32_t number;
    struct tree_node link; /* as of the last collection */
    enum node_transport noted_transport;
    bool is_named;
    bool is_lost;
    bool job_is_over;          /* its owner sets it */
    struct parcel_label label; /* of its last parcel */
    uint64_t parcel_ms;        /* when that came; 0 before the first */
    uint64_t *event_ms;        /* a vector, by the stream's number there: when its last events came, or 0 */
    struct clock_reading noted_clock;
    uint64_t clock_noted_ms;
};

/* The look that the root is waiting for. */
struct current_look {
    uint64_t number;
    uint64_t asked_ms;
};

/* Logs its name, its transport, and that it was lost or is back, where these are news. */
void far_node_update(struct far_node *node, const struct tree_node *link, struct journal *journal,
                     uint64_t start_ms);
void far_node_lose(struct far_node *node, struct journal *journal, uint64_t start_ms);

void far_node_take_parcel(struct far_node *node, const struct tree_event *event, struct journal *journal,
                          struct current_look look);

/* For how long the stream is known to have had no event. */
uint64_t far_node_quiet_ms(const struct far_node *node, uint32_t stream);

/* A vector, which is the run's. */
struct process **far_node_processes(const struct far_node *node, const struct run *run);
