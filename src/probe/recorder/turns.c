#include "probe/recorder/turns.h"

struct turns turns = {.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

void turns_expect_threads(struct recorder *first)
{
    turn_lock();
    if (!turns.threaded)
        turns.last = first;
    turns.threaded = true;
    turn_unlock();
}

void turn_lock(void)
{
    pthread_mutex_lock(&turns.lock);
}

void turn_take(struct recorder *recorder)
{
    const struct recorder *last = turns.last;
    if (last && last != recorder)
        ring_write_note(&recorder->ring, NOTE_AFTER,
                        VALUES(last->ring.stream, last->ring.header->head[LANE_EVENTS]), NULL);
    turns.last = recorder;
}

void turn_unlock(void)
{
    pthread_mutex_unlock(&turns.lock);
}
