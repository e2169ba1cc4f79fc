/* The one interface between a debugger and a runtime. Unused, it costs one predictable branch for each event.
 *
 * The runtime owns the gate and tells of events. A debugger in the same process installs an observer and arms
 * the gate, from any thread. While anything is paused or held, the runtime takes its silence for no hang. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum gate_event_code {
    /* Of a computation. */
    GATE_CREATED,
    GATE_ABOUT_TO_RUN,
    GATE_FINISHED,
    /* Of data. */
    GATE_COMPUTED,
    GATE_TRANSFERRED,
    GATE_USED,
    GATE_DESTROYED,
    GATE_EVENT_CODES
};

/* Borrowed until the observer returns. */
struct gate_event {
    enum gate_event_code code;
    void *computation; /* NULL for an event of data alone */
    unsigned kind;
    int32_t counter;
    const uint8_t *ancestors; /* a trail, as in log/task_events.h */
    size_t ancestors_size;
    const void *key; /* these two are of the runtime's public types, or NULL */
    const void *value;
};

enum gate_verdict {
    GATE_GO_ON,
    GATE_HOLD /* only for GATE_ABOUT_TO_RUN: the debugger keeps the computation until it releases it */
};

struct gate {
    _Atomic bool is_armed;
    _Atomic bool is_paused; /* what is running finishes, and nothing new begins */

    /* Called on the runtime's threads, several at once and under its locks, so it must not wait for them. */
    enum gate_verdict (*observe)(void *debugger, const struct gate_event *event);
    void *debugger;

    /* The computation is about to run once more. */
    void (*release)(struct gate *gate, void *computation);
};

static inline bool gate_is_armed(const struct gate *gate)
{
    return __builtin_expect(atomic_load_explicit(&gate->is_armed, memory_order_acquire), 0);
}
