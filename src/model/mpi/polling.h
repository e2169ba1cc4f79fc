/* Whether a thread that polls in vain is only waiting, by the last look. */
#pragma once

#include "model/mpi/world.h"

enum polling_manner {
    POLLS_UNJUDGED, /* too briefly so far, or for more than the model keeps */
    POLLS_IDLY,
    POLLS_BESIDE_WORK,
    POLLS_BY_THE_CLOCK, /* it may have set itself a time limit */
};

bool thread_is_polling(const struct mpi_thread *thread);
enum polling_manner polling_manner_of(const struct mpi_thread *thread);

/* Whether the call succeeds only if all of its requests are complete. */
bool poll_needs_all(const struct poll *poll);
