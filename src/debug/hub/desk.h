/* An agent's end of its ranks' guests, as its owner sees it. question.h has what a question may use. */
#pragma once

#include "agent/agent.h"
#include "debug/hub/question.h"

struct desk_owner {
    /* While the desk waits. Returns false if it should give up. */
    bool (*tend)(void *context);
    /* Takes an event of job.h, whose time is by this node's clock. */
    void (*take_event)(void *context, json_t *event);
    void *context;
};

/* It has no guests until it is opened. */
struct desk *desk_create(struct agent *agent, struct desk_owner owner);

/* Calls for the guests, as gate/summons.h describes. They wait for the first orders. */
int desk_open(struct desk *desk, struct error *err);

/* Lets all guests go, so that their ranks run on. */
void desk_close(struct desk *desk);
void desk_destroy(struct desk *desk);

void desk_list_descriptors(const struct desk *desk, int **descriptors);
void desk_serve(struct desk *desk);

/* Returns when the guests that are here have them. It keeps them for those that come later. */
void desk_give_orders(struct desk *desk, json_t *orders);

/* The caller releases these: the ranks that have a guest, and those whose guest has failed to answer since
 * the last call. */
json_t *desk_ranks(const struct desk *desk);
json_t *desk_take_silent_ranks(struct desk *desk);
