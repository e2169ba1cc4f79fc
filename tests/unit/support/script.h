/* Writes the streams of an imagined MPI job as its probes would, and feeds them to a model. */
#pragma once

#include "analysis/diagnosis.h"
#include "model/replay.h"

enum {
    WORLD = 1,
    SELF = 2
};

struct script_rank {
    uint8_t *bytes;
    size_t fed;
    uint64_t last_request;
};

struct script {
    int size;
    struct script_rank *ranks;
    struct replay *replay;
    uint8_t **batches; /* all that was fed */
};

/* Every rank has called MPI_Init. */
struct script *script_create(int size);
void script_destroy(struct script *script);

void script_note(struct script *script, int rank, unsigned type, const uint64_t *values, size_t count);

/* Defines a site and a shape of that id. */
void script_define(struct script *script, int rank, uint64_t id, const char *function, enum mpi_kind kind,
                   unsigned traits, const uint64_t *fields, size_t count);

/* These write a call's entry. A nonblocking one also returns, with the request's number. */
void script_enter_init(struct script *script, int rank);
void script_enter_send(struct script *script, int rank, int destination, int tag);
void script_enter_receive(struct script *script, int rank, int source, int tag);
void script_enter_bcast(struct script *script, int rank, int root);
void script_enter_barrier(struct script *script, int rank);
uint64_t script_isend(struct script *script, int rank, int destination, int tag);
uint64_t script_irecv(struct script *script, int rank, int source, int tag);
void script_wait(struct script *script, int rank, uint64_t request);
void script_return(struct script *script, int rank);
void script_finalize(struct script *script, int rank);

/* Feeds all that is new. Each step takes a random rank's next few records. */
void script_feed(struct script *script);
void script_feed_bytes(struct script *script, int rank, size_t size);

/* The first leaves out the checks that need the history. */
struct diagnosis *script_diagnose(struct script *script);
struct diagnosis *script_diagnose_fully(struct script *script);
