/* What the ranks of a job have written down of its graph, decoded. Lists are vectors, and everything belongs
 * to the evidence. A note that makes no sense is left out, and the evidence is then not complete. */
#pragma once

#include "model/tasks/fragment.h"
#include "model/tasks/jobs.h"
#include "model/tasks/keys.h"

enum {
    NO_FRAGMENT = -1
};

/* `fragment` is an index into the evidence's, here and below. */
struct fragment_key {
    struct data_key key;
    int fragment;
};

struct input_value {
    struct data_key key;
    int fragment;
    const char *words; /* NULL if unknown */
};

struct foreseen_write {
    struct key_pattern pattern;
    int fragment;
};

struct double_write {
    struct data_key key;
    int first; /* either may be NO_FRAGMENT */
    int second;
    bool first_was_freed;
};

struct stated_failure {
    const struct worker *worker;
    const char *message;
};

struct excess {
    int rank;
    enum task_limit limit;
    uint64_t bytes_allowed;
    uint64_t bytes_held;
};

struct output_use {
    int statement;
    uint32_t output;
    bool was_used;
    uint64_t unread;
    bool has_example;
    struct data_key example;
};

struct holding {
    int statement;
    uint64_t unfinished;
    uint64_t values;
    uint64_t bytes;
};

struct evidence {
    bool is_complete; /* every rank has written its last note, and all of them make sense */
    bool shows_hang;
    struct fragment *fragments;
    struct fragment *entered; /* from each worker's latest entry, which may have returned */

    /* Of waiting fragments. */
    struct fragment_key *missing_inputs;
    struct fragment_key *promised_outputs;
    struct foreseen_write *foreseen_writes;
    struct key_run *runs;
    uint32_t *forgotten; /* declarations, each once */

    struct input_value *input_values; /* of failing fragments */
    struct fragment_key *unset_outputs;
    struct double_write *double_writes;
    struct stated_failure *failures;
    struct excess *excesses;
    struct holding *holdings;
    struct output_use *uses;

    void **blocks; /* hold the trails, indices and texts */
    size_t room_in_block;
};

struct evidence *evidence_read(const struct task_job *job);
void evidence_destroy(struct evidence *evidence);

bool evidence_has_forgotten(const struct evidence *evidence, uint32_t declaration);
