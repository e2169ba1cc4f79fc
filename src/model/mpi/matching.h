/* Works out, for a job that stands still, which pending receives have met which unreceived messages.
 *
 * MPI matches in posting order. Where a pending wildcard could have taken any of several messages, the log
 * does not say which, and whatever depends on that choice is contested. It is valid until the model is fed
 * again. */
#pragma once

#include "model/mpi/world.h"

enum match {
    MATCH_MADE,
    MATCH_CONTESTED,
    MATCH_NONE
};

struct matching;

struct matching *matching_create(const struct job *job);
void matching_destroy(struct matching *matching);

/* For a pending receive, or for a probe. */
enum match matching_of_receive(struct matching *matching, const struct operation *receive);
enum match matching_of_send(struct matching *matching, const struct channel *channel, uint64_t ordinal);

/* The ordinal from which no pending receive can take the channel's messages; at least `sent` if there are
 * none. */
uint64_t matching_first_unwanted(struct matching *matching, const struct channel *channel);

/* Vectors. */
struct loose_ends {
    const struct channel **unwanted;   /* channels that hold unwanted messages, by sender and receiver */
    const struct operation **unserved; /* pending receives that have met none */
};

/* Those that name the rank as their sender or their receiver. For PEER_ANY: all unwanted messages, and the
 * receives from any source. */
const struct loose_ends *matching_loose_ends(const struct matching *matching, int rank);
