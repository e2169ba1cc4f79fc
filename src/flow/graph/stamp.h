#pragma once

#include <stdint.h>

/* Who wrote a data fragment, or deleted it, and when. */
struct stamp {
    uint64_t run;
    uint32_t time;
    uint32_t kind;
    int32_t reads; /* allowed, or PARLENS_FLOW_UNLIMITED */
    uint32_t output;
};
