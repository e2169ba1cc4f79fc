/* A way by which a link reaches its job: straight to the root, or through ssh. */
#pragma once

#include "debug/link/link.h"

struct route;

struct route_methods {
    /* Appends to an array what has come, in order. A "closed" event is the last. Jansson appends nothing for
     * NULL. */
    void (*gather)(struct route *route, json_t *packets);
    /* Returns false if no answer can come any more. */
    bool (*send)(struct route *route, const json_t *request);
    /* Returns for how many milliseconds gather() can wait while none of them is readable. */
    int (*list_descriptors)(struct route *route, int **descriptors);
    void (*destroy)(struct route *route);
};

/* The first member of each kind of route. */
struct route {
    const struct route_methods *methods;
};

enum {
    ROUTE_PATIENCE_MS = 200,
    /* While only the end of a process is awaited, of which no descriptor tells. */
    ROUTE_HASTE_MS = 5
};

struct route *direct_route_open(const struct link_plan *plan, struct error *err);
struct route *ssh_route_open(const struct link_plan *plan, struct error *err);

/* For a job that ended, or never began, without its root's saying so. */
json_t *route_exited_event(int status);
