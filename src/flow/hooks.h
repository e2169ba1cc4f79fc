/* Tells the gate of the runtime's events. */
#pragma once

#include "flow/runtime.h"

/* Any of the last three may be NULL. */
static __attribute__((cold, noinline, unused)) enum gate_verdict
hook_tell(struct runtime *runtime, enum gate_event_code code, struct fragment *fragment,
          const struct key *key, const struct parlens_flow_value *value)
{
    struct gate_event event = {.code = code, .computation = fragment, .value = value};
    struct parlens_flow_key public_key;
    if (key) {
        public_key = key_unpack(key);
        event.key = &public_key;
    }
    if (fragment) {
        event.kind = fragment->kind;
        event.counter = fragment->counter;
        event.ancestors = fragment_ancestors(fragment);
        event.ancestors_size = fragment->ancestors_size;
    }
    return runtime->gate.observe(runtime->gate.debugger, &event);
}

static inline enum gate_verdict hook_computation(struct runtime *runtime, enum gate_event_code code,
                                                 struct fragment *fragment)
{
    return gate_is_armed(&runtime->gate) ? hook_tell(runtime, code, fragment, NULL, NULL) : GATE_GO_ON;
}

static inline void hook_data(struct runtime *runtime, enum gate_event_code code, struct fragment *fragment,
                             const struct key *key, const struct parlens_flow_value *value)
{
    if (gate_is_armed(&runtime->gate))
        hook_tell(runtime, code, fragment, key, value);
}
