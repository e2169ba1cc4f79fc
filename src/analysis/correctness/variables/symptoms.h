/* A wrong buffer also trips other checks at its call: it runs into another buffer, or its message does not
 * suit the other end. Their findings become a part of the one that names the variable. */
#pragma once

#include <stddef.h>

#include "analysis/case_file.h"

struct buffer_cause {
    size_t finding;
    bool is_misplaced; /* it covers other bytes than the variable's own elements */
};

/* `causes` is a vector, in the order of their findings. Earlier findings may be removed. */
void absorb_symptoms(struct case_file *file, const struct buffer_cause *causes);
