/* Answers questions from the binaries and source files on disk, which it keeps open. */
#pragma once

#include "source/answer.h"

struct resolver;

struct resolver *resolver_create(void);
void resolver_destroy(struct resolver *resolver);

/* Adds the frames at an address to `answer`: at least one, though it may be blank. */
void resolver_add_frames(struct resolver *resolver, const struct code_address *address,
                         struct answer *answer);

/* Adds the frames that tail calls removed between an address and the answer's callee: usually none. */
void resolver_add_tail_frames(struct resolver *resolver, const struct code_address *address,
                              struct answer *answer);

/* Adds the frames that source_map_find_handler() asks for, or else one blank frame. */
void resolver_add_handler_frames(struct resolver *resolver, const struct code_address *address,
                                 enum entry_kind kind, struct answer *answer);

/* A vector of printable paths. Borrowed. */
char *const *resolver_unavailable_modules(const struct resolver *resolver);
