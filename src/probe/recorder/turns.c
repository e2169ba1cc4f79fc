#include "probe/recorder/turns.h"

struct turns turns = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

void turns_expect_threads(void)
{
    turns.threaded = true;
}

void turn_take_over(struct recorder *recorder)
{
    const struct recorder *last = turns.last;
    if (last)
        ring_write_note(&recorder->ring, NOTE_AFTER, VALUES(last->ring.stream, last->turn_end), NULL);
    turns.last = recorder;
}
