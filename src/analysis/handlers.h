/* Finds the exit handler, thread function, callback or parallel region that made a call and is not on its
 * stack, because the optimiser turned its last call into a jump. */
#pragma once

#include "analysis/case_file.h"

struct handler {
    const char *module;
    const struct source_frame *frames; /* innermost first; borrowed from the source map */
    size_t count;                      /* 0 unless exactly one function of the program fits */
};

/* `callee` is the function that the stack shows as called by a runtime library. */
struct handler handler_behind(struct case_file *file, const struct site *site, const char *callee);
