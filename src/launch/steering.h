/* The supervisor's dealings with the root's companion. Without one, none of these does anything.
 *
 * A rank that the companion keeps back is silent through no fault of the program's. So no verdict rests on
 * the time in which it steers, nor on a silence that began then. */
#pragma once

#include "launch/companion.h"

struct steering {
    const struct root_companion *companion; /* NULL unless it has begun */
    struct root_facilities facilities;
    uint64_t checked_ms;
    uint64_t last_steered_ms; /* 0 if it never has */
    uint64_t steered_ms;      /* in all */
};

/* The facilities must be filled in. `companion` may be NULL. */
int steering_begin(struct steering *steering, const struct root_companion *companion, struct error *err);
/* Returns the exit status. */
int steering_end(struct steering *steering, const struct diagnosis *diagnosis, int exit_status);

void steering_list_descriptors(const struct steering *steering, int **descriptors);

/* Gives the companion its turn. Returns false if that wants the job ended. */
bool steering_serve(struct steering *steering);

bool steering_is_active(const struct steering *steering);

/* Whether the ranks have been left to themselves for so long. */
bool steering_has_rested(const struct steering *steering, uint64_t for_ms);

bool steering_keeps_hung_job(const struct steering *steering);
