/* The answer to an inquiry: the first few of what may be millions, and counts of them all. It is one item,
 *
 *   {"entries": [ENTRY...], "tally": {NAME: COUNT, or an object of the same form...}}
 *
 * which inspection/inquiry.h merges with those of the other ranks. Each ENTRY has a "key", an array of ints
 * by which they are sorted. The request says in "most" how many are wanted. Equal entries are one, with
 * "times". */
#pragma once

#include "debug/guest/operation.h"

enum {
    /* The key of a datum is its kind, its instance and its indices. */
    DATUM_KEY_KIND = 0,
    DATUM_KEY_INSTANCE = 1,
    DATUM_KEY_INDICES = 2
};

struct listing {
    size_t most;
    struct listed *entries; /* a vector */
    bool has_been_cut;
    int64_t *key; /* a vector, of the entry that is being considered */
    json_t *tally;
};

struct listing listing_begin(const json_t *request);

/* These make the key of the next entry. The first empties it. */
void listing_start_key(struct listing *listing);
void listing_extend_key(struct listing *listing, int64_t number);
void listing_extend_key_by_datum(struct listing *listing, const struct gate_datum *datum);
void listing_extend_key_by_computation(struct listing *listing, const struct gate_computation *computation);

/* Whether an entry with that key could still be among the first, and so is worth describing. */
bool listing_wants(const struct listing *listing);
/* Takes the entry, and gives it the key. */
void listing_add(struct listing *listing, json_t *entry);

/* Adds to one of the counts in an object. */
void tally_add(json_t *tally, const char *name, int64_t count);

/* Makes it the answer, and frees the rest. */
void listing_end(struct listing *listing, struct guest_answer *answer);

json_t *datum_key(const struct gate_datum *datum);

/* The caller frees the vector. */
int64_t *key_from_json(const json_t *key);
