/* Who is to write what, in a dataflow job. The graph may be far too large to fetch, so it is learnt from the
 * ranks around each datum that is asked about.
 *
 * A LINK is a computation as guest/inquiries/links.h describes it, with its "ranks". */
#pragma once

#include "debug/session/session.h"

struct wait_graph;

struct writer {
    json_t *link;    /* the graph's; NULL if no unfinished computation can write the datum */
    bool is_certain; /* it names the datum itself, and not just a range around it */
};

struct wait_graph *wait_graph_create(struct session *session);
void wait_graph_destroy(struct wait_graph *graph);

/* Of several it takes the one that is most likely to do it. */
int wait_graph_find_writer(struct wait_graph *graph, const json_t *key, struct writer *writer,
                           struct error *err);

/* Whether some rank has not answered, so that a writer may have been missed. */
bool wait_graph_has_gaps(const struct wait_graph *graph);

/* The text by which a key can be a member of an object. The caller frees it. */
char *key_text(const json_t *key);
