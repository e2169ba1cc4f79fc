/* Who is to write what, in a dataflow job. The graph may be far too large to fetch, so it is learnt from the
 * ranks around each datum that is asked about.
 *
 * A LINK is a computation as guest/inquiries/links.h describes it, with its "ranks". */
#pragma once

#include "debug/session/session.h"

struct writer_map;

struct writer {
    json_t *link;    /* the map's; NULL if no unfinished computation can write the datum */
    bool is_certain; /* it names the datum itself, and not just a range around it */
};

struct writer_map *writer_map_create(struct session *session);
void writer_map_destroy(struct writer_map *map);

/* Of several it takes the one that is most likely to do it. */
int writer_map_find_writer(struct writer_map *map, const json_t *key, struct writer *writer,
                           struct error *err);

/* Whether some rank has not answered, so that a writer may have been missed. */
bool writer_map_has_gaps(const struct writer_map *map);

/* The text by which a key can be a member of an object. The caller frees it. */
char *key_as_member(const json_t *key);
