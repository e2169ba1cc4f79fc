/* The keys of data fragments, and sets of them. Indices are borrowed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct data_key {
    uint64_t instance;
    uint32_t declaration;
    uint32_t count;
    const int32_t *indices;
};

/* `length` keys from `first` on, whose last index goes up by `stride`. */
struct key_run {
    struct data_key first;
    int64_t length;
    int64_t stride;
    int writer;            /* a statement, or NO_STATEMENT if they were deleted and never written */
    int deleter;           /* likewise, if they were not deleted */
    int64_t reads_allowed; /* below zero for any number */
    bool is_freed;
};

/* The keys with one index in each range, and if `is_open` also those with further indices. */
struct key_pattern {
    struct data_key lowest;
    const int32_t *highest;
    bool is_open;
};

bool keys_share_name(const struct data_key *first, const struct data_key *second);

/* By name, then by the number of indices, then by the indices. */
int key_compare(const struct data_key *first, const struct data_key *second);

/* These take a run whose keys have an index. */
int64_t key_run_start(const struct key_run *run);
int64_t key_run_end(const struct key_run *run);
bool key_run_has_index(const struct key_run *run, int64_t last_index);

bool key_pattern_covers(const struct key_pattern *pattern, const struct data_key *key);
bool key_pattern_is_one_key(const struct key_pattern *pattern);
int key_pattern_compare(const struct key_pattern *first, const struct key_pattern *second);
