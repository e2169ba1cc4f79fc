/* One thread's stream of calls. Nothing here knows a programming model.
 *
 * Writing takes no lock, makes no system call and allocates nothing. A thread that ends leaves its recorder
 * to the next new one. */
#pragma once

#include "base/clock.h"
#include "probe/recorder/sites.h"

struct recorder {
    struct ring_writer ring;
    uint64_t last_tick;
    uint64_t entries;
    uint64_t progress; /* grows with each call that changes something */

    void *model_state; /* zeroed at first, and kept from thread to thread */
    void *signal_stack;
    struct recorder *next_unused;
    struct site_table sites;
};

extern __thread struct recorder *thread_recorder __attribute__((tls_model("initial-exec")));

/* Joins the agent and starts to watch how the process ends. Returns false if nothing can be recorded. */
bool recording_start(const char *ring_folder, enum programming_model model, size_t model_state_size);

/* After that. */
struct ring_hub *recording_hub(void);
const char *recording_ring_folder(void);

/* Any thread will write as fast as the first, and gets as large a ring. */
void recording_expect_busy_threads(void);

/* Gives the calling thread its recorder. Returns NULL if it cannot have one, which ends the process's record.
 */
struct recorder *recorder_adopt(void);

void recorder_write_repeats(struct recorder *recorder) __attribute__((noinline));

static inline void recorder_write_time(struct recorder *recorder, uint64_t tick)
{
    /* Another core's counter may lag a little. */
    uint64_t delta = tick > recorder->last_tick ? tick - recorder->last_tick : 0;
    recorder->last_tick += delta;
    ring_write_varint(&recorder->ring, LANE_TIMES, delta);
}

static inline void recorder_write_entry(struct recorder *recorder, const struct shape *shape, uint64_t tick)
{
    if (atomic_load_explicit(&recorder->ring.header->repeats, memory_order_relaxed))
        recorder_write_repeats(recorder);
    recorder->entries++;
    recorder_write_time(recorder, tick);
    ring_write_varint(&recorder->ring, LANE_EVENTS, RECORD_FIRST_ENTRY + shape->id);
}

static inline void recorder_write_return(struct recorder *recorder)
{
    recorder_write_time(recorder, clock_ticks());
    ring_write_varint(&recorder->ring, LANE_EVENTS, RECORD_RETURN);
}

/* For a counter with one writer, which needs no locked instruction. */
static inline void count_many(_Atomic uint64_t *counter, uint64_t more)
{
    atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + more,
                          memory_order_relaxed);
}

static inline void count_one(_Atomic uint64_t *counter)
{
    count_many(counter, 1);
}
