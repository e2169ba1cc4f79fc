/* What the files of debug/ share. It is filled in when a debugger is called for. */
#pragma once

#include "flow/guide.h"
#include "flow/runtime.h"

struct kind_traits {
    bool is_counted; /* its counter is a part of names */
    struct guide_traits guided;
};

struct debugging {
    _Atomic bool is_called_for;
    _Atomic bool has_guest;
    struct gate_kind *kinds;
    struct gate_kind *data_kinds;
    struct kind_traits *traits; /* by kind */
};

static inline struct runtime *gate_runtime(struct gate *gate)
{
    return (struct runtime *)((char *)gate - offsetof(struct runtime, gate));
}
